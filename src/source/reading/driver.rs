//! Keeps a student's own `main` and trial code out of the way of the teacher's driver.
//!
//! Code is blanked, not cut, so that every line keeps its number.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use anyhow::Result;

use super::Copies;
use super::facts::{self, Family, MAIN};
use super::item::Item;
use crate::base::{caps, fs, text};
use crate::source::language::Language;
use crate::source::lexer::{self, Syntax, Token};

/// At the top of a script, these only try out its functions.
const TRIAL_WORDS: [&str; 7] = ["console", "assert", "test", "describe", "echo", "printf", "read"];

/// Bytes of a source, and what takes their place. `None` blanks them.
type Edit = (Range<usize>, Option<String>);

pub fn make_way(
    items: &mut [Item],
    driver: &Item,
    language: &Arc<Language>,
    copies: &Copies,
) -> Result<()> {
    let family = Family::of(language);
    let packages: HashSet<String> = items
        .iter()
        .filter(|item| item.is_in(language) && !item.facts.is_test)
        .map(|item| item.facts.java.package.clone())
        .collect();
    // An IDE puts every class into a package, where a driver that has none cannot see it.
    let drops_package = packages.len() == 1
        && driver.facts.java.package.is_empty()
        && !packages.iter().any(|package| {
            driver.facts.imports.contains(package.split('.').next().unwrap_or_default())
        });
    for item in items.iter_mut().filter(|item| item.is_code()) {
        if family.is_linked() && item.name == driver.name {
            // The student's functions may lie in a file of that name.
            item.name.set_extension(format!("own.{}", fs::extension(&item.name)));
        }
        let is_c = family == Family::C
            && item.language.as_ref().is_none_or(|own| Family::of(own) == Family::C);
        if !item.is_in(language) && !is_c {
            continue;
        }
        let edits = |code: &[Token]| match family {
            Family::Java => java(code, driver, drops_package),
            Family::Script => trial_statements(code, language),
            // Its statements are told apart while it is imported.
            Family::Python => Vec::new(),
            _ => mains(code, language),
        };
        edit(item, language, copies, &edits)?;
    }
    Ok(())
}

fn edit(
    item: &mut Item,
    language: &Arc<Language>,
    copies: &Copies,
    edits: &dyn Fn(&[Token]) -> Vec<Edit>,
) -> Result<()> {
    let Ok(mut bytes) = fs::read_bounded(&item.file.path, caps::SOURCE_TEXT_BYTES) else {
        return Ok(());
    };
    if text::sniff(&bytes).is_some() {
        bytes = text::decode(&bytes).into_owned().into_bytes();
    }
    // Each byte keeps its place, whatever the encoding is.
    let masked: String =
        bytes.iter().map(|&byte| if byte.is_ascii() { byte as char } else { '_' }).collect();
    let edits = edits(&lexer::code(&masked, Syntax::of(&language.name)));
    if edits.is_empty() {
        return Ok(());
    }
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
    edited.extend(&bytes[done..]);
    item.file.path = copies.holding(&edited)?;
    let own = item.language.clone();
    item.read_as(own.as_ref().unwrap_or(language));
    item.language = own;
    Ok(())
}

fn blank(token: &Token) -> Edit {
    (token.start..token.end(), None)
}

fn mains(code: &[Token], language: &Language) -> Vec<Edit> {
    let depths = facts::depths(code);
    let mut edits = Vec::new();
    for function in lexer::functions(code, Syntax::of(&language.name)) {
        let name = &code[function.name_at];
        if name.text != MAIN || depths[function.name_at] > 0 {
            continue;
        }
        if Family::of(language) == Family::Go {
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
fn java(code: &[Token], driver: &Item, drops_package: bool) -> Vec<Edit> {
    let mut edits = Vec::new();
    if drops_package && code.first().is_some_and(|token| token.text == "package") {
        let length = code.iter().position(|token| token.text == ";").map_or(0, |end| end + 1);
        edits.extend(code[..length].iter().map(blank));
    }
    let is_taken = |token: &&Token| driver.facts.java.types.iter().any(|name| name == token.text);
    let renamed = |token: &Token| (token.start..token.end(), Some(format!("{}_", token.text)));
    edits.extend(code.iter().filter(is_taken).map(renamed));
    edits
}

/// Statements at the top of a script that print, or that only call one of its own functions.
fn trial_statements(code: &[Token], language: &Language) -> Vec<Edit> {
    let functions = lexer::functions(code, Syntax::of(&language.name));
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
