//! What is odd in a problem's files, though not wrong.
//!
//! Each is a note: a program that fails on a flawed input is tried on a clean one.

use std::collections::{BTreeMap, HashMap};
use std::io::{BufRead, BufReader};
use std::path::Path;

use crate::base::diagnostic::Diagnostic;
use crate::base::store::{Hasher, Key};
use crate::base::{caps, fs, text};
use crate::problem::{Case, Problem};

/// A note on a problem, which it names.
pub fn note(problem: &Problem, code: &str, remark: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::note(code, format!("{}: {remark}", problem.name)).problem(&problem.name)
}

/// Programs get an input's bytes as they are, and these trip many of them.
pub fn input_hazards(problem: &Problem) -> Vec<Diagnostic> {
    let hazards = grouped(problem, "input-encoding", |case| {
        let start = fs::read_start(&case.input, 4096).unwrap_or_default();
        match text::sniff(&start) {
            Some((encoding, _)) if encoding != encoding_rs::UTF_8 => Some("inputs in UTF-16"),
            Some(_) => Some("inputs with a byte-order mark"),
            None => start.contains(&b'\r').then_some("inputs with CRLF line ends"),
        }
    });
    hazards.into_iter().map(|one| one.remedy("save them as plain UTF-8 with LF")).collect()
}

pub fn all(problem: &Problem) -> Vec<Diagnostic> {
    let mut notes = input_hazards(problem);
    notes.extend(grouped(problem, "input-spacing", |case| {
        odd_spacing(&case.input).filter(|_| !case.is_input_inline())
    }));
    notes.extend(grouped(problem, "wide-tolerance", |case| {
        passes_a_neighbour(case).filter(|_| problem.judging.checkers.is_empty())
    }));
    notes.extend(duplicates(problem));
    notes
}

/// Cases that give a program the same input, arguments and files.
fn duplicates(problem: &Problem) -> Option<Diagnostic> {
    let mut first = HashMap::new();
    let repeats = problem.cases.iter().filter(|case| !case.input.is_symlink()).filter_map(|case| {
        let (options, mut given) = (&case.options, Hasher::new("input"));
        given.file(&case.input).ok()?;
        if let Some(folder) = &options.files {
            given.tree(folder).ok()?;
        }
        let key = given.value((&options.args, Key::of(&case.scene.files).ok()?)).finish();
        let earlier = *first.entry(key).or_insert(&case.name);
        (*earlier != case.name).then(|| format!("{} = {earlier}", case.name))
    });
    let repeats = Vec::from_iter(repeats);
    let remark = format!("duplicate inputs: {}", text::listed(&repeats));
    (!repeats.is_empty()).then(|| note(problem, "duplicate-inputs", remark))
}

/// One note for each oddity, with the cases that have it.
fn grouped(
    problem: &Problem,
    code: &str,
    find: impl Fn(&Case) -> Option<&'static str>,
) -> Vec<Diagnostic> {
    let mut found = BTreeMap::<&str, Vec<String>>::new();
    for (oddity, case) in problem.cases.iter().filter_map(|case| Some((find(case)?, case))) {
        found.entry(oddity).or_default().push(text::name_below(&case.place(), &problem.folder));
    }
    let remarks = found.iter().map(|(oddity, names)| format!("{oddity}: {}", text::listed(names)));
    remarks.map(|remark| note(problem, code, remark)).collect()
}

fn odd_spacing(input: &Path) -> Option<&'static str> {
    let (mut reader, mut before) = (BufReader::new(std::fs::File::open(input).ok()?), [0, 0]);
    while let chunk = reader.fill_buf().ok()?
        && !chunk.is_empty()
    {
        for &byte in chunk.iter().filter(|&&byte| byte != b'\r') {
            match (before[1], byte) {
                (b' ', b'\n') => return Some("odd white space, a blank at the end of a line"),
                (_, b'\t') | (0xc2, 0xa0) => {
                    return Some("odd white space, a tab or a no-break space");
                }
                _ => before = [before[1], byte],
            }
        }
        let length = chunk.len();
        reader.consume(length);
    }
    match before {
        [b'\n', b'\n'] => Some("odd white space, an empty line at the end"),
        [_, 0 | b'\n'] => None,
        _ => Some("odd white space, no line end after the last line"),
    }
}

fn passes_a_neighbour(case: &Case) -> Option<&'static str> {
    let comparison = case.options.comparison;
    let (absolute, relative) = (comparison.absolute_tolerance, comparison.relative_tolerance);
    absolute.or(relative)?;
    let start = fs::read_start(&case.expected, caps::WHOLE_OUTPUT_BYTES).ok()?;
    let is_loose = |number: i128| {
        absolute.unwrap_or(0.0).max(relative.unwrap_or(0.0) * number.unsigned_abs() as f64) >= 1.0
    };
    let found = text::decode(&start).split_whitespace().flat_map(str::parse).any(is_loose);
    found.then_some("the tolerance is so wide that a neighbour of an expected integer passes")
}
