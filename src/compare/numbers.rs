//! `compare = "numbers"`: the numbers on both sides, in order, whatever text surrounds them.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::number;
use crate::base::text::among;

use super::whole::{Miss, fixed, quote};
use crate::base::model::Comparison;
use crate::base::units::count;

/// How far a number in a word is followed each way.
pub const REACH: usize = 400;

pub fn compare(expected: &str, actual: &str, comparison: &Comparison) -> Option<Miss> {
    let (mut wanted, mut printed) = (numbers(expected), numbers(actual));
    let counts = || {
        let (wanted, printed) = (numbers(expected).count(), numbers(actual).count());
        let has = count(printed, "number");
        (wanted != printed).then(|| format!("; the output has {has}, and should have {wanted}"))
    };
    for place in 1usize.. {
        let (wanted, printed) = (wanted.next(), printed.next());
        let what = match (&wanted, &printed) {
            (None, None) => break,
            (Some(wanted), Some(printed)) if wanted.matches(printed, comparison) => continue,
            (Some(wanted), Some(printed)) => {
                let (wanted, printed) = (quote(wanted.text), quote(printed.text));
                format!("expected {wanted} as number {place}, got {printed}")
            }
            (Some(wanted), None) => format!("expected the number {}", quote(wanted.text)),
            (None, Some(printed)) => format!("the number {} is one too many", quote(printed.text)),
        };
        return Some(Miss::at(
            wanted.map_or(expected.len(), |number| number.start),
            printed.map_or(actual.trim_end().len(), |number| number.start),
            what + &counts().unwrap_or_default(),
        ));
    }
    None
}

pub fn starts(text: &str) -> impl Iterator<Item = usize> {
    numbers(text).map(|number| number.start)
}

/// The answer in an output that states it of the input's numbers, as `1 + 2 = 3` and `100 F is 37.78 C`
/// do. Without such a link, those numbers could be items too many of the answer itself.
pub fn after_echo<'a>(output: &'a str, input: &str) -> Option<&'a str> {
    let (mut printed, mut end) = (numbers(output), None);
    for given in numbers(input) {
        let own = printed.next().filter(|own| given.matches(own, &Comparison::default()))?;
        end = Some(own.start + own.text.len());
    }
    let (gap, answer) = output[end?..].split_at(printed.next()?.start - end?);
    let links = |word: &str| among("is are equals", &word.trim_end_matches(':').to_lowercase());
    let is_linked = gap.trim_end().ends_with('=') || gap.split(' ').any(links);
    (is_linked && !gap.contains('\n')).then_some(answer)
}

/// The number that an offset lies in or touches.
pub fn around(text: &[u8], at: usize) -> Option<Range<usize>> {
    let belongs = |byte: &&u8| matches!(byte, b'0'..=b'9' | b'.' | b'e' | b'E' | b'+' | b'-');
    let before = text[..at].iter().rev().take(REACH).take_while(belongs).count();
    let after = text[at..].iter().take(REACH).take_while(belongs).count();
    // What stands before a point tells whether it starts a number.
    let start = at - before - usize::from(text[..at - before].last().is_some_and(u8::is_ascii));
    let run = str::from_utf8(&text[start..at + after]).ok().filter(|_| before + after < REACH)?;
    let mut spans = numbers(run).map(|one| start + one.start..start + one.start + one.text.len());
    spans.find(|span| span.start <= at && at <= span.end)
}

/// The value of a number in a word, unless it is part of a name such as `item12`.
pub fn quantity(word: &[u8], span: Range<usize>) -> Option<f64> {
    let is_name = word[..span.start].last().is_some_and(u8::is_ascii_alphabetic)
        && !word[span.clone()].contains(&b'.');
    number::parse(&word[span], Default::default()).filter(|_| !is_name)
}

/// What a comma between digits is taken for.
#[derive(Clone, Copy, PartialEq)]
pub enum Comma {
    Thousands,
    Decimal,
    /// Thousands where it can be.
    Either,
}

/// The text with `1,234.50` and `1234,50` written as plain numbers. `1,2,3` can be neither.
pub fn joined(text: &str, comma: Comma) -> Cow<'_, str> {
    static FORMS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
        [
            r"[0-9]+(?:[.,'’\u{a0}\u{202f}][0-9]+)+",
            r"^[1-9][0-9]{0,2}(?:[^.0-9][0-9]{3})+(?:\.[0-9]+)?$",
            r"^(?:[0-9]+|[1-9][0-9]{0,2}(?:[^,0-9][0-9]{3})+),[0-9]+$",
        ]
        .map(fixed)
    });
    let [run, grouped, decimal] = &*FORMS;
    run.replace_all(text, |found: &Captures| {
        let run = &found[0];
        let point = match (grouped.is_match(run), decimal.is_match(run), comma) {
            (_, true, Comma::Decimal) | (false, true, Comma::Either) => ',',
            (true, ..) => '.',
            _ => return run.to_owned(),
        };
        run.replace(|c: char| !c.is_ascii_digit() && c != point, "").replace(',', ".")
    })
}

/// Whether `text[start..end]` begins or ends within a longer number.
pub fn cuts_number(text: &str, start: usize, end: usize) -> bool {
    let bytes = text.as_bytes();
    let digit = |at: usize| bytes.get(at).is_some_and(u8::is_ascii_digit);
    let starts_within = digit(start) && {
        let before = &bytes[..start];
        matches!(before, [.., b'0'..=b'9'] | [.., b'0'..=b'9', b'.']) || minus(before) > 0
    };
    let ends_within = digit(end - 1) && (digit(end) || has_fraction(&bytes[end..]));
    starts_within || ends_within
}

fn has_fraction(rest: &[u8]) -> bool {
    matches!(rest, [b'.', b'0'..=b'9', ..])
}

struct Numeral<'a> {
    start: usize,
    /// With its sign.
    text: &'a str,
    is_negative: bool,
    unsigned: &'a str,
}

fn numbers(text: &str) -> impl Iterator<Item = Numeral<'_>> {
    let (bytes, mut end) = (text.as_bytes(), 0);
    let digits =
        |from: usize| from + bytes[from..].iter().take_while(|b| b.is_ascii_digit()).count();
    std::iter::from_fn(move || {
        let first = end + bytes[end..].iter().position(u8::is_ascii_digit)?;
        // A point after a word or a number ends a sentence or joins parts, as in `1.2.3`.
        let has_bare_point = matches!(
            bytes[..first],
            [b'.']
                | [.., b' ' | b'\t' | b'\n' | b'-' | b'+' | b'=' | b':' | b'(' | b'[' | b'$', b'.']
        );
        let start = first - usize::from(has_bare_point);
        end = digits(first);
        if !has_bare_point && has_fraction(&bytes[end..]) {
            end = digits(end + 1);
        }
        end = match bytes[end..] {
            [b'e' | b'E', b'0'..=b'9', ..] => digits(end + 1),
            [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => digits(end + 2),
            _ => end,
        };
        let sign = minus(&bytes[..start]);
        Some(Numeral {
            start: start - sign,
            text: &text[start - sign..end],
            is_negative: sign > 0,
            unsigned: &text[start..end],
        })
    })
}

/// The length of the minus sign that ends `before`. In `3-4` and `----4` it is only a dash,
/// and in `-$4` it stands before the currency.
fn minus(before: &[u8]) -> usize {
    if let Some(rest) = ["$", "€", "£"].iter().find_map(|sign| before.strip_suffix(sign.as_bytes()))
        && rest.ends_with(b"-")
        && minus(rest) > 0
    {
        return before.len() - rest.len() + 1;
    }
    match before {
        [.., b'0'..=b'9' | b'-', b'-'] => 0,
        [.., b'-'] => 1,
        _ if before.ends_with("−".as_bytes()) => "−".len(),
        _ => 0,
    }
}

impl Numeral<'_> {
    fn matches(&self, printed: &Self, comparison: &Comparison) -> bool {
        if self.text == printed.text || self.exact().is_some_and(|v| Some(v) == printed.exact()) {
            return true;
        }
        match (self.rounded(), printed.rounded()) {
            (Some(wanted), Some(printed)) => number::within_tolerance(wanted, printed, comparison),
            _ => false,
        }
    }

    /// Sign, digits and power of ten: equal for `7`, `07` and `7.0`, and exact at any length.
    fn exact(&self) -> Option<(bool, String, i64)> {
        let (mantissa, power) =
            (self.unsigned.split_once(['e', 'E'])).unwrap_or((self.unsigned, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let all = format!("{whole}{fraction}");
        let digits = all.trim_start_matches('0');
        let leading_zeros = all.len() - digits.len();
        let power =
            i64::from(power.parse::<i32>().ok()?) + whole.len() as i64 - leading_zeros as i64;
        Some(match digits.trim_end_matches('0') {
            "" => (false, String::new(), 0),
            digits => (self.is_negative, digits.to_owned(), power),
        })
    }

    fn rounded(&self) -> Option<f64> {
        let size = self.unsigned.parse().ok().filter(|size: &f64| size.is_finite())?;
        Some(if self.is_negative { -size } else { size })
    }
}
