//! Reduces a program to what a disguise leaves alone.

use std::collections::{HashMap, HashSet};

use super::program::ComparedFile;
use super::unused::{self, Sketch};
use crate::source::lexer::{Kind, Token};

#[derive(Clone, Copy)]
pub struct Symbol {
    /// What it is when all names, all numbers and all strings are alike.
    pub shape: u32,
    /// As `shape`, but numbers, strings and the library's functions are told apart.
    pub detail: u32,
    /// For a name, how many symbols back it last stood. Renaming keeps this pattern.
    pub last_seen: Option<usize>,
    /// Symbols of one function share this number. No run crosses from one part to the next.
    pub part: usize,
    pub is_used: bool,
    pub is_starter: bool,
    pub file: usize,
    pub line: usize,
}

pub fn of(files: &[ComparedFile]) -> Vec<Symbol> {
    let mut sketches = sketches(files);
    unused::mark_definitions(&mut sketches);
    reduce(&sketches, &unused::lone_names(&sketches))
}

/// As [`of`], for code whose variables a student has yet to use.
pub fn with_idle_variables(files: &[ComparedFile]) -> Vec<Symbol> {
    reduce(&sketches(files), &HashSet::new())
}

fn sketches(files: &[ComparedFile]) -> Vec<Sketch<'_>> {
    files.iter().map(|file| Sketch::new(&file.text, file.syntax)).collect()
}

fn reduce(sketches: &[Sketch], lone_names: &HashSet<&str>) -> Vec<Symbol> {
    let defined = defined_names(sketches);
    let mut symbols = Vec::new();
    let mut last_places = HashMap::new();
    let parts = sketches
        .iter()
        .enumerate()
        .flat_map(|(file, sketch)| sketch.parts.iter().map(move |part| (file, sketch, part)));
    for (number, (file, sketch, part)) in parts.enumerate() {
        for statement in statements(&sketch.code[part.tokens.clone()], sketch) {
            if is_import(statement) || unused::is_idle(statement, lone_names) {
                continue;
            }
            for (at, token) in statement.iter().enumerate().filter(|(_, token)| counts(token)) {
                let is_called = statement.get(at + 1).is_some_and(|next| next.text == "(");
                let (shape, detail) = spell(token, is_called && !defined.contains(token.text));
                let is_name = token.kind == Kind::Name;
                let last_place = is_name.then(|| last_places.insert(token.text, symbols.len()));
                symbols.push(Symbol {
                    shape,
                    detail,
                    last_seen: last_place.flatten().map(|place| symbols.len() - place),
                    part: number,
                    is_used: part.is_used,
                    is_starter: false,
                    file,
                    line: token.line,
                });
            }
        }
    }
    symbols
}

/// The functions, macros and classes that the author named, and so may have renamed.
fn defined_names<'a>(sketches: &[Sketch<'a>]) -> HashSet<&'a str> {
    let mut names = HashSet::new();
    for sketch in sketches {
        names.extend(sketch.parts.iter().filter_map(|part| part.name));
        for pair in sketch.code.windows(2) {
            if matches!(
                pair[0].text,
                "class" | "struct" | "record" | "def" | "function" | "fn" | "fun"
            ) {
                names.insert(pair[1].text);
            }
        }
    }
    names
}

fn statements<'t, 'a>(
    code: &'t [Token<'a>],
    sketch: &Sketch,
) -> impl Iterator<Item = &'t [Token<'a>]> {
    let lines_end_them = !sketch.syntax.has_semicolons;
    code.chunk_by(move |token, next| {
        let line_ends_it = lines_end_them || token.in_directive || next.in_directive;
        !(matches!(token.text, ";" | "{" | "}") || (next.starts_line && line_ends_it))
    })
}

fn is_import(statement: &[Token]) -> bool {
    let first = &statement[0];
    match first.kind {
        Kind::Keyword => {
            matches!(first.text, "import" | "from" | "package" | "using" | "use" | "mod")
        }
        Kind::Directive => !first.text.ends_with("define"),
        _ => false,
    }
}

/// Braces, modifiers and the choice between `int` and `long` are changed without any thought.
fn counts(token: &Token) -> bool {
    match token.kind {
        Kind::Sign => !matches!(token.text, "{" | "}" | ";"),
        Kind::Keyword => !matches!(
            token.text,
            "public"
                | "private"
                | "protected"
                | "static"
                | "final"
                | "const"
                | "inline"
                | "pub"
                | "mut"
                | "let"
                | "var"
                | "val"
                | "auto"
                | "void"
                | "int"
                | "long"
                | "short"
                | "unsigned"
                | "signed"
                | "float"
                | "double"
                | "char"
                | "bool"
                | "boolean"
        ),
        _ => true,
    }
}

/// A token's shape and detail.
fn spell(token: &Token, is_library_call: bool) -> (u32, u32) {
    let shape = match token.kind {
        Kind::Name => hash("<name>"),
        Kind::Number => hash("<number>"),
        Kind::Text => hash("<text>"),
        _ => hash(token.text),
    };
    let detail = match token.kind {
        Kind::Name if !is_library_call => shape,
        Kind::Text => hash(token.text.trim_matches(['"', '\''])),
        _ => hash(token.text),
    };
    (shape, detail)
}

/// FNV-1a.
fn hash(text: &str) -> u32 {
    let step = |hash: u32, byte: u8| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
    text.bytes().fold(0x811c_9dc5, step)
}
