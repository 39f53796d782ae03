//! Puts a mismatch into words.

use std::io;

use super::window::{Vicinity, tail};
use super::{Cursors, Mismatch, Spacing, is_blank, is_space};
use crate::base::model::{Difference, Marks};
use crate::base::text;

/// How much of a word is quoted on each side of the difference.
const QUOTED_BYTES: usize = 24;

impl Cursors<'_, '_> {
    /// Describes the fault that the cursors stand on.
    #[cold]
    pub(super) fn mismatch(&mut self) -> io::Result<Mismatch> {
        let next =
            (self.expected.ahead(1)?.first().copied(), self.actual.ahead(1)?.first().copied());
        let in_words = self.in_words(next.0, next.1) && self.share_word()?;
        let error = match in_words && self.has_tolerance {
            true => self.numbers()?.map(|[(e, _), (a, _)]| (e - a).abs()),
            false => None,
        };
        self.expected.align()?;
        self.actual.align()?;
        let mut expected = Vicinity::of(&mut self.expected)?;
        let mut actual = Vicinity::of(&mut self.actual)?;

        let strict = self.spacing == Spacing::Exact;
        let what = match in_words {
            true => words(&expected, &actual, error),
            false => {
                format!("expected {}, got {}", thing(&expected, strict), thing(&actual, strict))
            }
        };
        let printed_nothing = !in_words
            && has_ended(&actual, strict)
            && actual.place.offset == actual.behind.len() as u64
            && actual.behind.iter().all(|&byte| is_space(byte));
        if !in_words && !strict {
            settle_end(&mut expected, &actual);
            settle_end(&mut actual, &expected);
        }
        let (line, column) = (actual.place.line + 1, actual.place.column + 1);
        let message = match printed_nothing && !strict
            || actual.place.offset == 0 && actual.ahead.is_empty()
        {
            true => format!("no output: expected {}", thing(&expected, strict)),
            false => format!("line {line}, column {column}: {what}"),
        };
        Ok(Mismatch { message, difference: self.difference(&expected, &actual) })
    }

    /// Whether the cursors still stand in step, at the same place in a word of each side.
    fn share_word(&mut self) -> io::Result<bool> {
        let (expected, ahead) = self.expected.word(1)?;
        let started = expected.len() > ahead;
        let (actual, ahead) = self.actual.word(1)?;
        Ok(!actual.is_empty() && started == (actual.len() > ahead))
    }

    fn difference(&self, expected: &Vicinity, actual: &Vicinity) -> Difference {
        let strict = self.spacing == Spacing::Exact;
        let window = |side: &Vicinity, other: &Vicinity| {
            let mut window = side.window(!strict);
            // Only the line end itself can show that the other side lacks it.
            if strict && other.ahead.is_empty() && side.ahead.starts_with(b"\n") {
                window.lines[window.focus].push('\n');
            }
            window
        };
        Difference {
            line: actual.place.line + 1,
            column: actual.place.column + 1,
            expected: window(expected, actual),
            actual: window(actual, expected),
            marks: match self.spacing {
                _ if self.has_tolerance || self.ignores_case => Marks::First,
                Spacing::Any | Spacing::WithinLines => Marks::Words,
                Spacing::LineEnds | Spacing::Exact => Marks::Text,
            },
        }
    }
}

fn has_ended(side: &Vicinity, strict: bool) -> bool {
    side.ends && side.ahead.iter().all(|&byte| !strict && is_space(byte))
}

/// When a side has ended and the other starts a new line, it is that whole line which is missing.
fn settle_end(side: &mut Vicinity, other: &Vicinity) {
    let starts_line = other.line_so_far().iter().all(|&byte| is_blank(byte));
    if has_ended(side, false) && starts_line {
        side.step_past_end();
    }
}

fn words(expected: &Vicinity, actual: &Vicinity, error: Option<f64>) -> String {
    let (wanted, got) = (word(expected), word(actual));
    let quoted = format!("expected \"{wanted}\", got \"{got}\"");
    if let Some(error) = error {
        let error = match error {
            1e-4..1e6 => format!("{}", (error * 1e7).round() / 1e7),
            _ => format!("{error:.1e}"),
        };
        format!("{quoted}, which is off by {error}, outside the tolerance")
    } else if let Some(name) = unseen(actual) {
        format!("{quoted}, which has {name}")
    } else if let Some(name) = unseen(expected) {
        format!("{quoted}; the expected output has {name}")
    } else if wanted != got && wanted.to_lowercase() == got.to_lowercase() {
        format!("{quoted}, which differs only in letter case")
    } else {
        quoted
    }
}

/// The word around the cursor.
fn word(side: &Vicinity) -> String {
    let start = side.behind.rsplit(|&byte| is_space(byte)).next();
    let rest = side.ahead.split(|&byte| is_space(byte)).next();
    tail(start.unwrap_or(&[]), QUOTED_BYTES) + &text::excerpt(rest.unwrap_or(&[]), QUOTED_BYTES)
}

/// What stands at the cursor, where the sides differ in white space or one has ended.
fn thing(side: &Vicinity, strict: bool) -> String {
    let mut rest = side.ahead.iter();
    let name = match side.ahead.first() {
        _ if has_ended(side, strict) => "the end of the output",
        _ if !strict && rest.find(|&&byte| !is_blank(byte)) == Some(&b'\n') => {
            "the end of the line"
        }
        Some(b'\n') => "a newline",
        Some(b'\r') => "a carriage return",
        Some(b'\t') => "a tab",
        Some(b' ') => "a space",
        _ => return unseen(side).map_or_else(|| format!("\"{}\"", word(side)), str::to_owned),
    };
    name.to_owned()
}

/// Names the character at the cursor, if a reader could not see it.
fn unseen(side: &Vicinity) -> Option<&'static str> {
    if side.place.offset == 0 && matches!(side.ahead[..], [0xff, 0xfe, ..] | [0xfe, 0xff, ..]) {
        return Some("a UTF-16 byte-order mark");
    }
    let chunk = side.ahead[..side.ahead.len().min(4)].utf8_chunks().next()?;
    match chunk.valid().chars().next() {
        None => Some("a byte that is not UTF-8"),
        Some(' ' | '\t' | '\r' | '\n') => None,
        Some('\0') => Some("a NUL byte"),
        Some('\x1b') => Some("a terminal escape code"),
        Some('\u{a0}' | '\u{202f}') => Some("a no-break space"),
        Some('\u{feff}') => Some("a byte-order mark"),
        Some(c) => text::is_invisible(c).then_some("an invisible character"),
    }
}
