//! `compare = "numbers"`: the numbers on both sides, in order, whatever text surrounds them.

use super::number;
use super::whole::{Miss, quote};
use crate::base::model::Comparison;
use crate::base::units::count;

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

pub fn has_number(text: &str) -> bool {
    numbers(text).next().is_some()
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

struct Number<'a> {
    start: usize,
    /// With its sign.
    text: &'a str,
    is_negative: bool,
    unsigned: &'a str,
}

fn numbers(text: &str) -> impl Iterator<Item = Number<'_>> {
    let (bytes, mut end) = (text.as_bytes(), 0);
    let digits =
        |from: usize| from + bytes[from..].iter().take_while(|b| b.is_ascii_digit()).count();
    std::iter::from_fn(move || {
        let first = end + bytes[end..].iter().position(u8::is_ascii_digit)?;
        // A point after a word or a number ends a sentence or joins parts, as in `1.2.3`.
        let has_bare_point = matches!(
            bytes[..first],
            [b'.'] | [.., b' ' | b'\t' | b'\n' | b'-' | b'+' | b'=' | b':' | b'(' | b'$', b'.']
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
        Some(Number {
            start: start - sign,
            text: &text[start - sign..end],
            is_negative: sign > 0,
            unsigned: &text[start..end],
        })
    })
}

/// The length of the minus sign that ends `before`. In `3-4` and `----4` it is only a dash.
fn minus(before: &[u8]) -> usize {
    match before {
        [.., b'0'..=b'9' | b'-', b'-'] => 0,
        [.., b'-'] => 1,
        _ if before.ends_with("−".as_bytes()) => "−".len(),
        _ => 0,
    }
}

impl Number<'_> {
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
