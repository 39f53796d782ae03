//! What the comparisons that read both sides whole have in common.

use std::sync::LazyLock;

use regex::Regex;

use super::Mismatch;
use super::window::Vicinity;
use crate::base::model::{Difference, Marks};
use crate::base::text;

/// How much of a line or a pattern a message quotes.
const QUOTED_BYTES: usize = 100;

/// Why two texts do not match.
pub struct Miss {
    pub what: String,
    /// The offsets at which the expected text and the output part, if there is such a place.
    pub at: Option<(usize, usize)>,
}

impl Miss {
    pub fn at(expected: usize, actual: usize, what: String) -> Self {
        Self { what, at: Some((expected, actual)) }
    }

    pub fn nowhere(what: String) -> Self {
        Self { what, at: None }
    }

    pub fn into_mismatch(self, expected: &str, actual: &str) -> Mismatch {
        let Some((expected_at, actual_at)) = self.at.filter(|_| !actual.trim().is_empty()) else {
            let lead = if actual.trim().is_empty() { "no output: " } else { "" };
            return format!("{lead}{}", self.what).into();
        };
        let (expected, actual) =
            (Vicinity::within(expected, expected_at), Vicinity::within(actual, actual_at));
        let (line, column) = (actual.place.line + 1, actual.place.column + 1);
        Mismatch {
            message: format!("line {line}, column {column}: {}", self.what),
            difference: Difference {
                line,
                column,
                expected: expected.window(true),
                actual: actual.window(true),
                marks: Marks::First,
            },
        }
    }
}

pub fn fixed(pattern: &str) -> Regex {
    Regex::new(pattern).expect("a fixed pattern")
}

/// The text without the codes that colour a terminal or move its cursor.
pub fn uncoloured(text: String) -> String {
    static CODE: LazyLock<Regex> = LazyLock::new(|| fixed(r"\x1b\[[ -?]*[@-~]"));
    if text.contains('\x1b') { CODE.replace_all(&text, "").into_owned() } else { text }
}

/// Whether an offset lies within a word, as in `in|valid`, `non-|prime` and `can|'t`.
pub fn cuts_word(text: &str, at: usize) -> bool {
    // The scripts from Thai on put no spaces around their words.
    let is_letter =
        |c: char| c.is_alphabetic() && matches!(c, ..'\u{e00}' | '\u{1e00}'..'\u{2000}');
    let (before, after) = text.split_at(at);
    match before.ends_with(is_letter) {
        true => after.starts_with(is_letter) || after.starts_with("'t"),
        false => before.ends_with("non-") || before.ends_with("Non-"),
    }
}

pub fn quote(text: &str) -> String {
    format!("\"{}\"", text::excerpt(text.as_bytes(), QUOTED_BYTES))
}

/// Lower case, with every letter at the offset that it had. `ẞ` and the like therefore stay.
pub fn fold(text: &str, is_folded: impl Fn(char) -> bool) -> String {
    let lower = |letter: char| {
        // Greek has a second small sigma for the end of a word.
        let letter = if letter == 'ς' { 'σ' } else { letter };
        let lower = letter.to_lowercase().next().unwrap_or(letter);
        match is_folded(letter) && lower.len_utf8() == letter.len_utf8() {
            true => lower,
            false => letter,
        }
    };
    text.chars().map(lower).collect()
}
