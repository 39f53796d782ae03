//! Decides whether an output matches the expected one, in one pass and in constant memory.
//!
//! Equal bytes match in every mode, so they are skipped at the speed of `memcmp`. A mode's rules
//! are consulted only where the two sides part, and either bring them together again or not.
//! The comparisons that pick parts out of an output need all of it, and start from [`Rule`].

mod call;
pub mod contains;
mod describe;
pub mod diff;
mod extract;
mod number;
mod numbers;
mod prompts;
mod rule;
mod stream;
pub mod vpl;
mod whole;
mod window;

#[cfg(any(test, fuzzing))]
pub mod plain;
#[cfg(test)]
mod tests;

use std::io::{self, Read};

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::base::caps::NUMBER_BYTES;
use crate::base::model::{Comparison, Difference, Manner, Mode, Spacing};
pub use call::CallReport;
pub use prompts::Dialogue;
pub use rule::Rule;
use stream::{Stream, common_prefix, is_blank, is_space};

#[derive(Clone, Debug, PartialEq)]
pub struct Mismatch {
    /// One line, which quotes both sides.
    pub message: String,
    /// Empty where no one place is at fault, as for a pattern.
    pub difference: Difference,
}

impl From<String> for Mismatch {
    fn from(message: String) -> Self {
        Self { message, difference: Difference::default() }
    }
}

/// Returns the first difference that counts. After one, the rest of `actual` is left unread.
pub fn compare(
    mut expected: impl Read,
    mut actual: impl Read,
    comparison: &Comparison,
) -> io::Result<Option<Mismatch>> {
    let (mut expected, mut actual) = (Stream::new(&mut expected), Stream::new(&mut actual));
    if comparison.mode == Mode::Exact {
        return Cursors::new(expected, actual, comparison).first_mismatch();
    }
    let saved_as = encoding_shown(expected.ahead(4)?);
    let printed_as = encoding_shown(actual.ahead(4)?);
    let is_kattis = matches!(comparison.mode, Mode::Kattis { .. });
    if let Some((encoding, mark)) = printed_as
        && encoding == UTF_8
        && (!is_kattis || saved_as == printed_as)
    {
        actual.drop_start(mark);
    }
    match saved_as {
        Some((encoding, mark)) if encoding == UTF_8 => expected.drop_start(mark),
        // When both sides look like UTF-16, those bytes are what the problem asks for.
        Some((encoding, mark)) if saved_as != printed_as => {
            expected.drop_start(mark);
            let mut decoded =
                DecodeReaderBytesBuilder::new().encoding(Some(encoding)).build(expected);
            return Cursors::new(Stream::new(&mut decoded), actual, comparison).first_mismatch();
        }
        _ => {}
    }
    Cursors::new(expected, actual, comparison).first_mismatch()
}

/// The encoding that an output's first bytes show, and the length of its byte-order mark.
/// Stored cases may be in UTF-16 with no mark, which shows in the zero halves of their characters.
fn encoding_shown(start: &[u8]) -> Option<(&'static Encoding, usize)> {
    Encoding::for_bom(start).or(match start {
        [1..=127, 0, 1..=127, 0, ..] => Some((UTF_16LE, 0)),
        [0, 1..=127, 0, 1..=127, ..] => Some((UTF_16BE, 0)),
        _ => None,
    })
}

struct Cursors<'e, 'a> {
    expected: Stream<'e>,
    actual: Stream<'a>,
    comparison: Comparison,
    spacing: Spacing,
    ignores_case: bool,
    has_tolerance: bool,
}

impl<'e, 'a> Cursors<'e, 'a> {
    fn new(expected: Stream<'e>, actual: Stream<'a>, comparison: &Comparison) -> Self {
        let spacing = match comparison.mode.way() {
            Manner::Whole(spacing) => spacing,
            _ => Spacing::LineEnds,
        };
        let ignores_case = matches!(comparison.mode, Mode::Kattis { case_sensitive: false, .. });
        Self {
            expected,
            actual,
            comparison: *comparison,
            spacing,
            ignores_case,
            has_tolerance: comparison.has_tolerance(),
        }
    }

    fn first_mismatch(&mut self) -> io::Result<Option<Mismatch>> {
        loop {
            let (expected, actual) = self.skip_equal()?;
            if expected.is_none() && actual.is_none() {
                return Ok(None);
            }
            let forgiven = match self.in_words(expected, actual) {
                true => self.has_tolerance && self.skip_close_numbers()?,
                false => self.skip_spacing()?,
            };
            if !forgiven {
                return self.mismatch().map(Some);
            }
        }
    }

    /// Moves to where the sides part, and returns the next byte of each.
    #[inline]
    fn skip_equal(&mut self) -> io::Result<(Option<u8>, Option<u8>)> {
        loop {
            let (expected, actual) = (self.expected.ahead(1)?, self.actual.ahead(1)?);
            let mut shared = common_prefix(expected, actual);
            if self.ignores_case {
                let rest = expected[shared..].iter().zip(&actual[shared..]);
                let same = rest.take_while(|(e, a)| e.eq_ignore_ascii_case(a));
                // Bounded, so that the fast path takes over again after a lone capital.
                shared += same.take(256).count();
            }
            let next = (expected.get(shared).copied(), actual.get(shared).copied());
            self.expected.advance(shared);
            self.actual.advance(shared);
            let parted = matches!(next, (Some(e), Some(a)) if !e.eq_ignore_ascii_case(&a));
            if parted || shared == 0 {
                return Ok(next);
            }
        }
    }

    /// Whether two words differ here, rather than the white space around words.
    #[inline]
    fn in_words(&self, expected: Option<u8>, actual: Option<u8>) -> bool {
        let is_word = |byte: Option<u8>| byte.is_some_and(|byte| !is_space(byte));
        match is_word(self.expected.behind().last().copied()) {
            true => is_word(expected) || is_word(actual),
            false => is_word(expected) && is_word(actual),
        }
    }

    /// Moves past both words if they are numbers within the tolerance.
    fn skip_close_numbers(&mut self) -> io::Result<bool> {
        let Some([(expected, expected_rest), (actual, actual_rest)]) = self.numbers()? else {
            return Ok(false);
        };
        let close = number::within_tolerance(expected, actual, &self.comparison);
        if close {
            self.expected.advance(expected_rest);
            self.actual.advance(actual_rest);
        }
        Ok(close)
    }

    /// The value of the number at each cursor, and how many of its bytes lie ahead.
    fn numbers(&mut self) -> io::Result<Option<[(f64, usize); 2]>> {
        let mode = self.comparison.mode;
        let read = |side: &mut Stream| {
            let (word, rest) = side.word(NUMBER_BYTES + 1)?;
            let value = (word.len() <= NUMBER_BYTES).then(|| number::parse(word, mode));
            io::Result::Ok(value.flatten().map(|value| (value, rest)))
        };
        let both = read(&mut self.expected)?.zip(read(&mut self.actual)?);
        if both.is_some() || matches!(mode, Mode::Kattis { .. }) {
            return Ok(both.map(<[_; 2]>::from));
        }
        // Next to a bracket, a comma or a unit.
        let read = |side: &mut Stream| {
            let (word, rest) = side.word(numbers::REACH + 1)?;
            let at = word.len() - rest;
            io::Result::Ok(numbers::around(word, at).and_then(|span| {
                let value = numbers::quantity(word, span.clone())?;
                Some((at - span.start, (value, span.end - at)))
            }))
        };
        let both = read(&mut self.expected)?.zip(read(&mut self.actual)?);
        let in_step = both.filter(|(e, a)| e.0 == a.0 && e.1.1 + a.1.1 > 0);
        Ok(in_step.map(|(expected, actual)| [expected.1, actual.1]))
    }

    /// Moves past white space that does not count. Otherwise leaves each cursor on the fault.
    #[inline]
    fn skip_spacing(&mut self) -> io::Result<bool> {
        let parted = (self.expected.offset(), self.actual.offset());
        if self.spacing == Spacing::Exact {
            return Ok(false);
        }
        if self.spacing != Spacing::Any {
            let (expected, actual) = (self.expected.skip(is_blank)?, self.actual.skip(is_blank)?);
            let line_ends = |byte| matches!(byte, None | Some(b'\n'));
            if expected == Some(b'\n') && actual == Some(b'\n') {
                return Ok(true);
            }
            if self.spacing == Spacing::WithinLines && !line_ends(expected) && !line_ends(actual) {
                return Ok(true);
            }
            if expected.is_some() && actual.is_some() {
                // Against the end of a line, the fault is the word and not the blanks before it.
                if !line_ends(actual) {
                    self.expected.rewind(parted.0);
                }
                if !line_ends(expected) {
                    self.actual.rewind(parted.1);
                }
                return Ok(false);
            }
        }
        let (expected, actual) = (self.expected.skip(is_space)?, self.actual.skip(is_space)?);
        match (expected, actual) {
            (None, Some(_)) => self.expected.rewind(parted.0),
            (Some(_), None) => self.actual.rewind(parted.1),
            _ => return Ok(true),
        }
        Ok(false)
    }
}
