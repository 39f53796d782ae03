//! Keeps a student's own `main` and trial code out of the way of the teacher's driver.
//!
//! Code is blanked, not cut, so that every line keeps its number.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use anyhow::Result;

use super::copies::Copies;
use crate::base::model::Decision;
use crate::base::{caps, fs, text};
use crate::source::language::Language;
use crate::source::lexer::{self, Family, Token};
use crate::source::node::Node;
use crate::source::outline::{self, MAIN};

/// At the top of a script, these only try out its functions.
const TRIAL_WORDS: [&str; 7] = ["console", "assert", "test", "describe", "echo", "printf", "read"];

/// Bytes of a source, and what takes their place. `None` blanks them.
type Edit = (Range<usize>, Option<String>);

/// Returns what was done, if anything was.
pub fn make_way(
    nodes: &mut [Node],
    teachers: &[Node],
    language: &Language,
    copies: &Copies,
) -> Result<Option<Decision>> {
    let (family, mut edited) = (language.family(), Vec::new());
    let moves = package_moves(nodes, teachers);
    let driver = teachers.last().map_or(&[][..], |driver| &driver.outline().java.types);
    for node in nodes.iter_mut().filter(|node| node.family() == Some(family) && !node.is_outside) {
        let package = moves.get(&node.outline().java.package);
        let edits = |code: &[Token]| match family {
            Family::Java => java(code, driver, package),
            Family::Script => trial_statements(code, language),
            // Its statements are told apart while it is imported.
            Family::Python => Vec::new(),
            _ => mains(code, language),
        };
        if (node.is_in(language) || family == Family::C)
            && let Some(bytes) = edit(node, language, &edits)
        {
            node.refill(copies.holding(&bytes)?);
            edited.push(node.label());
        }
    }
    let why = match family {
        Family::Java => "a package line or a class's name was changed to suit the problem's files",
        _ => "the student's own `main` or trial statements were taken out",
    };
    Ok((!edited.is_empty()).then(|| Decision::new("edited", text::listed(edited), why)))
}

/// An IDE puts classes into a package of its choosing, where the teacher's cannot see them.
fn package_moves(nodes: &[Node], teachers: &[Node]) -> HashMap<String, String> {
    let mut moves = HashMap::new();
    for user in teachers.iter().map(Node::outline) {
        for name in user.wants.difference(&user.offers) {
            let own = nodes.iter().filter(|node| !node.is_outside).map(|node| &node.outline().java);
            let packages = Vec::from_iter(
                own.filter(|java| java.types.contains(name)).map(|java| &java.package),
            );
            if !packages.iter().any(|package| user.sees(package)) {
                moves.extend(
                    packages
                        .into_iter()
                        .map(|package| (package.clone(), user.java.package.clone())),
                );
            }
        }
    }
    moves
}

fn edit(
    node: &Node,
    language: &Language,
    edits: &dyn Fn(&[Token]) -> Vec<Edit>,
) -> Option<Vec<u8>> {
    let mut bytes = fs::read_bounded(&node.file.path, caps::SOURCE_TEXT_BYTES).ok()?;
    if text::sniff(&bytes).is_some() {
        bytes = text::decode(&bytes).into_owned().into_bytes();
    }
    // Each byte keeps its place, whatever the encoding is.
    let masked: String =
        bytes.iter().map(|&byte| if byte.is_ascii() { byte as char } else { '_' }).collect();
    let edits =
        Some(edits(&lexer::code(&masked, language.syntax))).filter(|edits| !edits.is_empty())?;
    let (mut edited, mut done) = (Vec::new(), 0);
    for (range, replacement) in edits {
        if range.start < done {
            continue;
        }
        edited.extend(&bytes[done..range.start]);
        done = range.end;
        match replacement {
            Some(text) => edited.extend(text.bytes()),
            None => edited
                .extend(bytes[range].iter().map(|&byte| if byte == b'\n' { byte } else { b' ' })),
        }
    }
    Some([&edited, &bytes[done..]].concat())
}

fn blank(token: &Token) -> Edit {
    (token.start..token.end(), None)
}

fn mains(code: &[Token], language: &Language) -> Vec<Edit> {
    let depths = outline::depths(code);
    let mut edits = Vec::new();
    for function in lexer::functions(code, language.syntax) {
        let name = &code[function.name_at];
        if name.text != MAIN || depths[function.name_at] > 0 {
            continue;
        }
        if language.family() == Family::Go {
            // Go refuses imports that nothing uses, and takes any number of functions of this name.
            edits.push((name.start..name.end(), Some("_".into())));
        } else {
            edits
                .extend(code[function.whole].iter().filter(|token| !token.in_directive).map(blank));
        }
    }
    edits
}

/// A class that has the name of the driver's gets another.
fn java(code: &[Token], driver: &[String], package: Option<&String>) -> Vec<Edit> {
    let mut edits = Vec::new();
    if let (Some(package), [first, ..]) = (package, code) {
        let line = package.strip_suffix('.').map(|name| format!("package {name}; "));
        edits.push((first.start..first.start, line));
        let end =
            code.iter().position(|token| token.text == ";").filter(|_| first.text == "package");
        edits.extend(code[..end.map_or(0, |end| end + 1)].iter().map(blank));
    }
    let is_taken = |token: &&Token| driver.iter().any(|name| name == token.text);
    let renamed = |token: &Token| (token.start..token.end(), Some(format!("{}_", token.text)));
    edits.extend(code.iter().filter(is_taken).map(renamed));
    edits
}

/// Statements at the top of a script that print, or that only call one of its own functions.
fn trial_statements(code: &[Token], language: &Language) -> Vec<Edit> {
    let functions = lexer::functions(code, language.syntax);
    let own: HashSet<&str> = functions.iter().map(|function| function.name).collect();
    let definitions: HashSet<usize> = functions.iter().map(|function| function.name_at).collect();
    let partners = lexer::partners(code);
    let (mut edits, mut at) = (Vec::new(), 0);
    while let Some(first) = code.get(at) {
        let start = at;
        loop {
            at = partners[at].unwrap_or(at).max(at) + 1;
            let goes_on = code.get(at).is_some_and(|next| {
                !next.starts_line
                    || next.text == "."
                    || ["=", "=>", "+", ",", "|", "&&", "||"].contains(&code[at - 1].text)
            });
            if !goes_on || code[at - 1].text == ";" {
                break;
            }
        }
        let is_changed = code.get(start + 1).is_some_and(|next| ["=", "."].contains(&next.text));
        let is_call = own.contains(first.text) && !is_changed;
        if first.column == 0
            && !definitions.contains(&start)
            && (is_call || TRIAL_WORDS.contains(&first.text))
        {
            edits.push((first.start..code[at - 1].end(), None));
        }
    }
    edits
}
