//! Short hashes of the first cases and tests. Two gradings of one assignment have most in common.

use std::path::Path;

use crate::base::fs;
use crate::base::store::Hasher;
use crate::problem::{Case, Problem};

/// How many cases of a problem count, and how many lines of a file of tests.
const FIRST: usize = 32;

pub fn of(problems: &[Problem]) -> Vec<String> {
    let cases = problems.iter().flat_map(|problem| problem.cases.iter().take(FIRST));
    let suites = problems.iter().flat_map(|problem| &problem.suites);
    let tests = suites.flat_map(|suite| &suite.settings.files).flat_map(|file| of_tests(file));
    cases.map(of_case).chain(tests).collect()
}

fn of_case(case: &Case) -> String {
    let mut hasher = Hasher::new("fingerprint");
    for path in case.paths() {
        hasher.bytes(start(path));
    }
    short(hasher.value((&case.name, &case.options.args)))
}

/// A corrected test changes few lines of its file.
fn of_tests(file: &Path) -> Vec<String> {
    let source = start(file);
    let lines = source.split(|&byte| byte == b'\n').filter(|line| line.trim_ascii().len() > 20);
    lines.take(FIRST).map(|line| short(Hasher::new("fingerprint").bytes(line))).collect()
}

fn start(file: &Path) -> Vec<u8> {
    fs::read_start(file, 1 << 16).unwrap_or_default()
}

fn short(hasher: &Hasher) -> String {
    hasher.finish().to_string()[..8].to_owned()
}
