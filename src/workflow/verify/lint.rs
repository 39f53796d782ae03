//! What is odd in a problem's files, though not wrong.

use std::collections::{BTreeMap, HashMap};
use std::io::{BufRead, BufReader};
use std::path::Path;

use crate::problem::{Case, Problem};
use crate::store::Hasher;
use crate::{caps, fs, text};

/// Programs get an input's bytes as they are, and these trip many of them.
pub fn input_hazards(problem: &Problem) -> Vec<String> {
    grouped(problem, |case| {
        let start = fs::read_start(&case.input, 4096).unwrap_or_default();
        match text::sniff(&start) {
            Some((encoding, _)) if encoding != encoding_rs::UTF_8 => {
                Some("inputs in UTF-16, which programs get as they are; save them as UTF-8")
            }
            Some(_) => Some(
                "inputs with a byte-order mark, which programs get as it is; save them without one",
            ),
            None => start.contains(&b'\r').then_some(
                "inputs with CRLF line ends, which programs get as they are; save them with LF",
            ),
        }
    })
}

pub fn all(problem: &Problem) -> Vec<String> {
    let mut warnings = input_hazards(problem);
    warnings.extend(grouped(problem, |case| odd_spacing(&case.input)));
    warnings.extend(grouped(problem, |case| {
        passes_a_neighbour(case).filter(|_| problem.checkers.is_empty())
    }));
    let mut first = HashMap::new();
    let repeats = problem
        .cases
        .iter()
        .filter(|case| !case.input.is_symlink())
        .filter_map(|case| {
            let key = Hasher::new("input")
                .file(&case.input)
                .ok()?
                .value((&case.options.args, &case.options.files))
                .finish();
            let earlier = *first.entry(key).or_insert(&case.name);
            (*earlier != case.name).then(|| format!("{} = {earlier}", case.name))
        });
    let repeats = text::listed(repeats);
    warnings.extend(
        (!repeats.is_empty()).then(|| format!("{}: duplicate inputs: {repeats}", problem.name)),
    );
    warnings
}

/// One warning for each finding, with the cases that have it.
fn grouped(problem: &Problem, find: impl Fn(&Case) -> Option<&'static str>) -> Vec<String> {
    let mut found = BTreeMap::<&str, Vec<String>>::new();
    for (finding, case) in problem
        .cases
        .iter()
        .filter_map(|case| Some((find(case)?, case)))
    {
        found.entry(finding).or_default().push(text::name(
            case.input
                .strip_prefix(&problem.folder)
                .unwrap_or(&case.input),
        ));
    }
    found
        .into_iter()
        .map(|(finding, names)| format!("{}: {finding}: {}", problem.name, text::listed(names)))
        .collect()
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
        absolute
            .unwrap_or(0.0)
            .max(relative.unwrap_or(0.0) * number.unsigned_abs() as f64)
            >= 1.0
    };
    let found = text::decode(&start)
        .split_whitespace()
        .flat_map(str::parse)
        .any(is_loose);
    found.then_some("the tolerance is so wide that a neighbour of an expected integer passes")
}
