//! Recognises the ways in which a nearly right output goes wrong, whatever the problem.
//!
//! A wrong hint is worse than none, so each test asks for more than chance would give.

use std::collections::BTreeSet;

use crate::base::text;

/// How a rejected output differs from the expected one as a whole. It quotes neither.
pub fn explain(expected: &[u8], actual: &[u8]) -> Option<&'static str> {
    let (expected, actual) = (text::decode(expected), text::decode(actual));
    let [wanted, got] =
        [&expected, &actual].map(|text| text.split_whitespace().collect::<Vec<_>>());
    if wanted.is_empty() || got.is_empty() {
        return None;
    }
    let [wanted_lines, got_lines] = [&expected, &actual].map(|text| {
        let lines = text.lines().map(str::trim);
        lines.filter(|line| !line.is_empty()).collect::<Vec<_>>()
    });
    Some(if expected == actual {
        "The output differs only in its encoding or byte-order mark."
    } else if wanted == got || (wanted.len().max(got.len()) > 3 && same_but_for_gaps(&wanted, &got))
    {
        "The output differs only in spacing or line breaks."
    } else if all_match(&wanted, &got, |w, g| w.to_lowercase() == g.to_lowercase()) {
        "The output differs only in upper and lower case."
    } else if is_reordered(&wanted_lines, &got_lines) {
        "The output has the right lines in another order."
    } else if is_reordered(&wanted, &got) {
        "The output has the right values in another order."
    } else if all_match(&wanted, &got, |w, g| w == g || is_rounded(w, g)) {
        "The numbers differ only in rounding or in how they are written. Check the digits asked for."
    } else if is_cut_short(&wanted, &got) {
        "The output is right as far as it goes, but it stops early."
    } else if has_text_around(&wanted_lines, &got_lines) {
        "The right answer is there, with other text around it. Remove prompts, and print debug text to standard error."
    } else {
        return None;
    })
}

fn all_match(wanted: &[&str], got: &[&str], matches: impl Fn(&str, &str) -> bool) -> bool {
    wanted.len() == got.len() && wanted.iter().zip(got).all(|(w, g)| matches(w, g))
}

/// Separators were left out or added; `1 23` for `12 3` is another answer.
fn same_but_for_gaps(wanted: &[&str], got: &[&str]) -> bool {
    wanted.len().abs_diff(got.len()) > 1 && wanted.concat() == got.concat()
}

/// Two values that repeat, such as yes and no, come out in equal numbers by chance.
fn is_reordered(wanted: &[&str], got: &[&str]) -> bool {
    let [mut wanted, mut got] = [wanted.to_vec(), got.to_vec()];
    wanted.sort_unstable();
    got.sort_unstable();
    wanted == got && wanted.iter().collect::<BTreeSet<_>>().len() >= wanted.len().min(3)
}

fn is_rounded(wanted: &str, got: &str) -> bool {
    let (Some((a, a_unit)), Some((b, b_unit))) = (decimal(wanted), decimal(got)) else {
        return false;
    };
    let is_whole = |word: &str| !word.contains(['.', 'e', 'E']);
    if is_whole(wanted) && is_whole(got) {
        return false;
    }
    let (error, unit) = ((a - b).abs(), a_unit.max(b_unit));
    if a_unit == b_unit {
        error <= (unit * 1.5).min(a.abs() * 0.005) || error <= a.abs() * 1e-9
    } else {
        error < unit && error <= a.abs() * 0.1
    }
}

/// A number's value, and that of its last digit.
fn decimal(word: &str) -> Option<(f64, f64)> {
    let value = word.parse().ok().filter(|value: &f64| value.is_finite())?;
    let (digits, exponent) = word.split_once(['e', 'E']).unwrap_or((word, "0"));
    let decimals = digits.split_once('.').map_or(0, |(_, after)| after.len());
    Some((value, 10f64.powf(exponent.parse::<f64>().ok()? - decimals as f64)))
}

fn is_cut_short(wanted: &[&str], got: &[&str]) -> bool {
    let Some((last, whole)) = got.split_last() else {
        return false;
    };
    let is_start = wanted.starts_with(whole)
        && wanted.get(whole.len()).is_some_and(|word| word.starts_with(last));
    // One word, or a last word that is a little shorter, is just as likely another answer.
    is_start && ((got.len() >= 2 && got.len() < wanted.len()) || last.len() >= 20)
}

/// Every expected line is there in order, and all else reads like words for a person.
fn has_text_around(wanted: &[&str], got: &[&str]) -> bool {
    let found_in = |holds: fn(&str, &str) -> bool, is_extra: fn(&str) -> bool| {
        let mut wanted = wanted.iter().peekable();
        let mut explained =
            |line: &&str| wanted.next_if(|w| holds(line, w)).is_some() || is_extra(line);
        got.iter().all(&mut explained) && wanted.next().is_none()
    };
    // Where the answer has to be picked out of a line, a number elsewhere could be the real one.
    found_in(|line, answer| line == answer, is_prose) || found_in(is_labelled, is_prompt)
}

fn is_labelled(line: &str, answer: &str) -> bool {
    let stands_alone = |(at, _): (usize, &str)| {
        let (before, after) = (&line[..at], &line[at + answer.len()..]);
        let joins = |c: char| c.is_alphanumeric() || c == '-';
        let around = format!("{before} {after}");
        let negates = words(&around).any(|word| ["not", "no"].contains(&&*word.to_lowercase()));
        !before.ends_with(joins)
            && !before.ends_with('.')
            && !after.starts_with(joins)
            && !negates
            && is_prompt(&around)
    };
    // The ends of the line are the likely places, and looking no further bounds the work.
    let places = line.match_indices(answer).take(1).chain(line.rmatch_indices(answer).take(1));
    line == answer || places.into_iter().any(stands_alone)
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty())
}

fn is_prompt(text: &str) -> bool {
    is_prose(text) && !text.contains(|c: char| c.is_ascii_digit())
}

/// A lone word could be a surplus answer, unless it is punctuated or is a well-known leftover.
fn is_prose(text: &str) -> bool {
    let is_leftover = |word: &str| {
        text::among("debug dbg here done answer ans result output", &word.to_lowercase())
    };
    (words(text).next().is_some() && text.contains([':', '=', '?', '>', '[']))
        || words(text).any(is_leftover)
        || words(text).filter(|word| word.len() > 2).count() > 1
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn near_misses_are_named() {
        let table = [
            ("YES\nNO\n", "Yes\nno\n", "lower case"),
            ("1\n2\n", "1 2\n", "spacing"),
            ("1 2\n", "1\u{a0}2\n", "spacing"),
            ("1 2 3 4\n", "1234\n", "spacing"),
            ("a 1\nb 2\n", "b 2\na 1\n", "lines in another order"),
            ("1 2 3\n", "3 2 1\n", "values in another order"),
            ("3.14159\n", "3.14\n", "rounding"),
            ("2.50 7\n", "2.5 7.0\n", "rounding"),
            ("0.667\n", "0.666\n", "rounding"),
            ("1234567\n", "1.23457e+06\n", "rounding"),
            ("1\n2\n3\n", "1\n2\n", "stops early"),
            ("10 20 30 40\n", "10 20 3", "stops early"),
            ("9\n", "Enter n: 9\n", "text around"),
            ("9\n", "Enter two numbers\nThe answer is 9.\n", "text around"),
            ("9\n8\n", "debug i=1\n9\ndebug i=2\n8\n", "text around"),
        ];
        for (expected, actual, words) in table {
            let hint = explain(expected.as_bytes(), actual.as_bytes());
            assert!(hint.is_some_and(|hint| hint.contains(words)), "{actual:?}: {hint:?}");
        }
    }

    #[test]
    fn weak_evidence_gets_no_hint() {
        let table = [
            ("9", "8"),
            ("9", ""),
            ("12", "1"),
            ("1 2", "12"),
            ("1 2", "1"),
            ("1 2 34", "1 2 3"),
            ("3", "1 2 3"),
            ("3", "Answer: -3"),
            ("3", "Answer: 13"),
            ("3", "Answer: 3.5"),
            ("3", "i = 3\nanswer: 4"),
            ("3", "debug\n3\n4"),
            ("YES", "NO\nYES"),
            ("prime", "the number is not prime"),
            ("YES\nNO\nNO", "NO\nYES\nNO"),
            ("0.5", "0.6"),
            ("0.5", "0"),
            ("100000000000000000001", "100000000000000000002"),
        ];
        for (expected, actual) in table {
            assert_eq!(explain(expected.as_bytes(), actual.as_bytes()), None, "{actual:?}");
        }
    }
}
