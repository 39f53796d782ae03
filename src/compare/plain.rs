//! The comparison written plainly, on whole texts, to check the streaming one against.

use std::io::{self, Read};

use super::{compare, is_blank, is_space, number, numbers};
use crate::base::caps::NUMBER_BYTES;
use crate::base::model::{Comparison, Mode};

/// Panics unless both comparisons agree, and the result is the same for reads of `step` bytes.
pub fn check(expected: &[u8], actual: &[u8], comparison: &Comparison, step: usize) {
    let whole = compare(expected, actual, comparison).unwrap();
    let dripped = compare(Drip(expected, step), Drip(actual, step), comparison).unwrap();
    assert_eq!(whole, dripped);
    if super::encoding_shown(expected).or(super::encoding_shown(actual)).is_none() {
        assert_eq!(whole.is_none(), matches(expected, actual, comparison), "{whole:?}");
    }
}

struct Drip<'a>(&'a [u8], usize);

impl Read for Drip<'_> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let size = into.len().min(self.1);
        self.0.read(&mut into[..size])
    }
}

fn matches(expected: &[u8], actual: &[u8], comparison: &Comparison) -> bool {
    let (expected, actual) = (pieces(expected, comparison), pieces(actual, comparison));
    expected.len() == actual.len()
        && (expected.iter().zip(&actual)).all(|(e, a)| piece_matches(e, a, comparison))
}

/// The words of a text, and the runs of white space that count.
fn pieces(text: &[u8], comparison: &Comparison) -> Vec<Vec<u8>> {
    let mut text = text.to_vec();
    if comparison.mode == Mode::Lines {
        let mut lines: Vec<Vec<u8>> = text.split(|&b| b == b'\n').map(Vec::from).collect();
        for line in &mut lines {
            while line.pop_if(|byte| is_blank(*byte)).is_some() {}
        }
        while lines.pop_if(|line| line.is_empty()).is_some() {}
        text = lines.join(&b'\n');
    }
    let spaces_count = match comparison.mode {
        Mode::Tokens => false,
        Mode::Kattis { space_change_sensitive, .. } => space_change_sensitive,
        _ => true,
    };
    let runs = text.chunk_by(|&a, &b| is_space(a) == is_space(b));
    let counted = runs.filter(|run| spaces_count || !is_space(run[0]));
    counted.map(Vec::from).collect()
}

fn piece_matches(expected: &[u8], actual: &[u8], comparison: &Comparison) -> bool {
    let value =
        |word: &[u8]| number::parse(word, comparison.mode).filter(|_| word.len() <= NUMBER_BYTES);
    let same_text = match comparison.mode {
        Mode::Kattis { case_sensitive: false, .. } => expected.eq_ignore_ascii_case(actual),
        _ => expected == actual,
    };
    let values = value(expected).zip(value(actual));
    let is_close = |(e, a)| number::within_tolerance(e, a, comparison);
    if same_text || values.is_some() || matches!(comparison.mode, Mode::Kattis { .. }) {
        return same_text || values.is_some_and(is_close);
    }
    let (expected, actual) = (parts(expected), parts(actual));
    let fits = |(e, a): (&Fragment, &Fragment)| e.0 == a.0 || e.1.zip(a.1).is_some_and(is_close);
    expected.len() == actual.len() && expected.iter().zip(&actual).all(fits)
}

/// A number in a word with its value, or any other byte.
type Fragment<'a> = (&'a [u8], Option<f64>);

fn parts(word: &[u8]) -> Vec<Fragment<'_>> {
    let (mut parts, mut at) = (Vec::new(), 0);
    while at < word.len() {
        let number = numbers::around(word, at).filter(|span| span.start == at);
        let span = number.clone().unwrap_or(at..at + 1);
        at = span.end;
        parts.push((&word[span], number.and_then(|span| numbers::quantity(word, span))));
    }
    parts
}
