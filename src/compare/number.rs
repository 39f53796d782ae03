//! Which words are numbers, and when two numbers match.

use crate::base::model::{Comparison, Mode};

/// The value of a word that is a finite number. `nan` and `inf` stay text.
pub fn parse(word: &[u8], mode: Mode) -> Option<f64> {
    let word = str::from_utf8(word).ok()?;
    let value = match (word.parse(), mode) {
        (Ok(value), _) => value,
        (Err(_), Mode::Kattis { .. }) => scanned(&word.to_ascii_lowercase())?,
        (Err(_), _) => return None,
    };
    value.is_finite().then_some(value)
}

pub fn within_tolerance(expected: f64, actual: f64, comparison: &Comparison) -> bool {
    let error = (expected - actual).abs();
    let within = |tolerance: f64| match comparison.mode {
        Mode::Kattis { .. } => error <= tolerance,
        // An error of exactly the tolerance must pass, although in binary 0.4 - 0.3 > 0.1. The
        // allowance is the rounding of the two values, and never a visible part of the tolerance.
        _ => {
            error
                <= tolerance
                    + (f64::EPSILON * expected.abs().max(actual.abs())).min(tolerance / 1024.0)
        }
    };
    let relative = comparison.relative_tolerance.map(|r| r * expected.abs());
    comparison.absolute_tolerance.is_some_and(within) || relative.is_some_and(within)
}

/// The further forms that Kattis's validator takes, because it reads with glibc's `scanf`:
/// hexadecimal, and an exponent that has no digits.
fn scanned(word: &str) -> Option<f64> {
    let unsigned = word.strip_prefix(['+', '-']).unwrap_or(word);
    let Some(digits) = unsigned.strip_prefix("0x") else {
        let (mantissa, exponent) = word.split_once('e')?;
        return is_empty_exponent(exponent).then(|| mantissa.parse().ok())?;
    };
    let sign = if word.starts_with('-') { -1.0 } else { 1.0 };
    Some(sign * hexadecimal(digits)?)
}

fn is_empty_exponent(exponent: &str) -> bool {
    matches!(exponent, "" | "+" | "-")
}

fn hexadecimal(word: &str) -> Option<f64> {
    let (digits, exponent) = word.split_once('p').unwrap_or((word, ""));
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    if whole.is_empty() && fraction.is_empty() {
        return None;
    }
    let mut scale = -4.0 * fraction.len() as f64;
    if !is_empty_exponent(exponent) {
        let unsigned = exponent.strip_prefix(['+', '-']).unwrap_or(exponent);
        unsigned.bytes().all(|b| b.is_ascii_digit()).then_some(())?;
        scale += exponent.parse::<f64>().ok()?;
    }
    let mut mantissa = 0u128;
    for digit in whole.chars().chain(fraction.chars()) {
        let digit = u128::from(digit.to_digit(16)?);
        if mantissa >> 120 == 0 {
            mantissa = mantissa << 4 | digit;
        } else {
            scale += 4.0;
        }
    }
    // In two steps, since the power alone can be out of range where the product is not.
    let scale = scale.clamp(-2000.0, 2000.0) as i32;
    Some(mantissa as f64 * 2f64.powi(scale / 2) * 2f64.powi(scale - scale / 2))
}
