//! What is odd in a problem's files, though not wrong.

use std::collections::{BTreeMap, HashMap};
use std::io::{BufRead, BufReader};
use std::path::Path;

use crate::base::store::Hasher;
use crate::base::{caps, fs, text};
use crate::problem::{Case, Problem};
use crate::view::words::{Oddity, Remark};

/// Programs get an input's bytes as they are, and these trip many of them.
pub fn input_hazards(problem: &Problem) -> Vec<Remark> {
    grouped(problem, |case| {
        let start = fs::read_start(&case.input, 4096).unwrap_or_default();
        match text::sniff(&start) {
            Some((encoding, _)) if encoding != encoding_rs::UTF_8 => Some(Oddity::Utf16),
            Some(_) => Some(Oddity::ByteOrderMark),
            None => start.contains(&b'\r').then_some(Oddity::Crlf),
        }
    })
}

pub fn all(problem: &Problem) -> Vec<Remark> {
    let mut warnings = input_hazards(problem);
    warnings.extend(grouped(problem, |case| {
        odd_spacing(&case.input).filter(|_| !case.is_input_inline())
    }));
    warnings.extend(grouped(problem, |case| {
        passes_a_neighbour(case).filter(|_| problem.judging.checkers.is_empty())
    }));
    let mut first = HashMap::new();
    let repeats = problem.cases.iter().filter(|case| !case.input.is_symlink()).filter_map(|case| {
        let key = Hasher::new("input")
            .file(&case.input)
            .ok()?
            .value((&case.options.args, &case.options.files))
            .finish();
        let earlier = *first.entry(key).or_insert(&case.name);
        (*earlier != case.name).then(|| format!("{} = {earlier}", case.name))
    });
    let repeats: Vec<String> = repeats.collect();
    warnings.extend((!repeats.is_empty()).then_some(Remark::Odd(Oddity::Duplicate, repeats)));
    warnings
}

/// One warning for each finding, with the cases that have it.
fn grouped(problem: &Problem, find: impl Fn(&Case) -> Option<Oddity>) -> Vec<Remark> {
    let mut found = BTreeMap::<Oddity, Vec<String>>::new();
    for (finding, case) in problem.cases.iter().filter_map(|case| Some((find(case)?, case))) {
        found
            .entry(finding)
            .or_default()
            .push(text::name(case.input.strip_prefix(&problem.folder).unwrap_or(&case.input)));
    }
    found.into_iter().map(|(finding, names)| Remark::Odd(finding, names)).collect()
}

fn odd_spacing(input: &Path) -> Option<Oddity> {
    let (mut reader, mut before) = (BufReader::new(std::fs::File::open(input).ok()?), [0, 0]);
    while let chunk = reader.fill_buf().ok()?
        && !chunk.is_empty()
    {
        for &byte in chunk.iter().filter(|&&byte| byte != b'\r') {
            match (before[1], byte) {
                (b' ', b'\n') => return Some(Oddity::BlankAtLineEnd),
                (_, b'\t') | (0xc2, 0xa0) => {
                    return Some(Oddity::TabOrNoBreakSpace);
                }
                _ => before = [before[1], byte],
            }
        }
        let length = chunk.len();
        reader.consume(length);
    }
    match before {
        [b'\n', b'\n'] => Some(Oddity::EmptyLastLine),
        [_, 0 | b'\n'] => None,
        _ => Some(Oddity::NoLastLineEnd),
    }
}

fn passes_a_neighbour(case: &Case) -> Option<Oddity> {
    let comparison = case.options.comparison;
    let (absolute, relative) = (comparison.absolute_tolerance, comparison.relative_tolerance);
    absolute.or(relative)?;
    let start = fs::read_start(&case.expected, caps::WHOLE_OUTPUT_BYTES).ok()?;
    let is_loose = |number: i128| {
        absolute.unwrap_or(0.0).max(relative.unwrap_or(0.0) * number.unsigned_abs() as f64) >= 1.0
    };
    let found = text::decode(&start).split_whitespace().flat_map(str::parse).any(is_loose);
    found.then_some(Oddity::WideTolerance)
}
