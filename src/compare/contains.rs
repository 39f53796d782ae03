//! `compare = "contains"`: each expected line occurs in the output, in that order.

use super::numbers::cuts_number;
use super::whole::{Miss, cuts_word, fold, quote};

pub fn compare(expected: &str, actual: &str, ignores_case: bool) -> Option<Miss> {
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
        match find(output, from, line) {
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
fn find(output: &str, mut from: usize, line: &str) -> Option<usize> {
    loop {
        let at = from + output[from..].find(line)?;
        let end = at + line.len();
        if !cuts_number(output, at, end) && !cuts_word(output, at) && !cuts_word(output, end) {
            return Some(at);
        }
        // The next match may overlap this one, but cannot start within the same digits.
        let digits = output[at..].bytes().take_while(u8::is_ascii_digit).count();
        from = output.ceil_char_boundary(at + digits.max(1));
    }
}

/// `line` lies at `start` in the expected text, and was sought in the output from `from` on.
fn explain(line: &str, shown: &str, start: usize, output: &str, from: usize) -> Miss {
    if find(output, 0, line).is_some() {
        return Miss::nowhere(format!(
            "expected {shown} after the lines before it; the output has it only earlier"
        ));
    }
    let missing = format!("the output does not contain {shown}");
    let small = |text| fold(text, |_| true);
    if let Some(at) = find(&small(output), from, &small(line)) {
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
