//! `compare = "contains"`: each expected line occurs in the output, in that order.

use super::numbers::cuts_number;
use super::whole::{Miss, cuts_word, fold, quote};
use crate::base::text::among;

const DENIALS: &str =
    "not no never isn't isn’t aren't aren’t nicht kein keine non pas não niet geen не";
/// One of these may stand between a denial and what it denies.
const FILLERS: &str = "a an the ein eine un une um es è é";

/// If it `heeds_denials`, `prime` does not occur in `not prime`.
pub fn compare(
    expected: &str,
    actual: &str,
    ignores_case: bool,
    heeds_denials: bool,
) -> Option<Miss> {
    let folded = ignores_case.then(|| [expected, actual].map(|text| fold(text, |_| true)));
    let (wanted, output) = match &folded {
        Some([wanted, output]) => (wanted.as_str(), output.as_str()),
        None => (expected, actual),
    };
    let (mut line_start, mut from) = (0, 0);
    for raw in wanted.split_inclusive('\n') {
        let (line, start) = (raw.trim(), line_start + raw.len() - raw.trim_start().len());
        line_start += raw.len();
        if line.is_empty() {
            continue;
        }
        match find(output, from, line, |at| !(heeds_denials && ends_in_denial(&output[..at]))) {
            Some(at) => from = at + line.len(),
            None => {
                let shown = quote(&expected[start..start + line.len()]);
                return Some(explain(line, &shown, start, output, from));
            }
        }
    }
    None
}

/// `3` does not occur in `13`, `-3` or `3.5`, nor `valid` in `invalid`.
fn find(
    output: &str,
    mut from: usize,
    line: &str,
    counts: impl Fn(usize) -> bool,
) -> Option<usize> {
    loop {
        let at = from + output[from..].find(line)?;
        let end = at + line.len();
        if !cuts_number(output, at, end)
            && !cuts_word(output, at)
            && !cuts_word(output, end)
            && counts(at)
        {
            return Some(at);
        }
        // The next match may overlap this one, but cannot start within the same digits.
        let digits = output[at..].bytes().take_while(u8::is_ascii_digit).count();
        from = output.ceil_char_boundary(at + digits.max(1));
    }
}

/// `line` lies at `start` in the expected text, and was sought in the output from `from` on.
fn explain(line: &str, shown: &str, start: usize, output: &str, from: usize) -> Miss {
    if let Some(at) = find(output, from, line, |_| true) {
        return Miss::at(start, at, format!("expected {shown}, but the output denies it"));
    }
    if find(output, 0, line, |_| true).is_some() {
        return Miss::nowhere(format!(
            "expected {shown} after the lines before it; the output has it only earlier"
        ));
    }
    let missing = format!("the output does not contain {shown}");
    let small = |text| fold(text, |_| true);
    if let Some(at) = find(&small(output), from, &small(line), |_| true) {
        return Miss::at(start, at, format!("{missing}; it differs in letter case"));
    }
    let rest = &output[from..];
    if let Some(at) = rest.find(line) {
        return Miss::at(start, from + at, format!("{missing}, except in a longer word or number"));
    }
    // The longest start of the line that does occur shows where the two part.
    let ends = Vec::from_iter(line.char_indices().map(|(at, c)| at + c.len_utf8()));
    let shared = ends.partition_point(|&end| rest.contains(&line[..end]));
    let is_telling = shared >= 4 && shared * 2 >= ends.len();
    let length = if is_telling { ends[shared - 1] } else { 0 };
    match rest.find(&line[..length]).filter(|_| is_telling) {
        Some(at) => Miss::at(start + length, from + at + length, missing),
        None => Miss::nowhere(missing),
    }
}

fn ends_in_denial(before: &str) -> bool {
    let near = before[before.ceil_char_boundary(before.len().saturating_sub(32))..].to_lowercase();
    let line = near.rsplit('\n').next().unwrap_or_default();
    let mut words = line.trim_end().rsplit(|c: char| !c.is_alphabetic() && !"'’".contains(c));
    let denial = words.find(|word| !among(FILLERS, word));
    before.ends_with([' ', '\t']) && denial.is_some_and(|word| among(DENIALS, word))
}

/// What an expected text denies, in lower case: `prime` for `7 is not prime`.
pub fn denied(expected: &str) -> impl Iterator<Item = String> {
    let starts = expected.match_indices(' ').map(|(at, _)| at + 1);
    let rests = starts.filter(|&at| ends_in_denial(&expected[..at])).map(|at| &expected[at..]);
    rests.flat_map(|rest| rest.lines().next()).map(phrase).filter(|phrase| !phrase.is_empty())
}

/// A line as [`denied`] would give it.
pub fn phrase(line: &str) -> String {
    line.trim_matches(|c: char| !c.is_alphanumeric()).to_lowercase()
}
