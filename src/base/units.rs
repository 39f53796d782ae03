//! Durations and sizes, as people write and read them.

use std::time::Duration;

pub const KIB: u64 = 1024;
pub const MIB: u64 = 1024 * KIB;
pub const GIB: u64 = 1024 * MIB;

/// Larger limits are surely mistakes, and would overflow sums of limits.
const LONGEST: Duration = Duration::from_secs(7 * 24 * 3600);
const LARGEST: u64 = 1 << 50;

/// Reads `2s`, `500ms` or `1m`; a bare number is seconds. Zero is refused.
pub fn parse_duration(text: &str) -> Result<Duration, String> {
    let text = text.trim();
    let duration = match text.parse::<f64>() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => text
            .to_ascii_lowercase()
            .parse::<jiff::SignedDuration>()
            .ok()
            .and_then(|signed| Duration::try_from(signed).ok()),
    };
    duration.filter(|duration| (Duration::from_millis(1)..=LONGEST).contains(duration)).ok_or_else(
        || format!("{text:?} is not a time from 1 ms to a week; write it like 2s, 1.5s or 500ms"),
    )
}

/// Reads `256MiB`, `64k` or `1GB`; a bare number is MiB. Zero is refused.
///
/// `MB` means `MiB`, as it does in every problem statement.
pub fn parse_size(text: &str) -> Result<u64, String> {
    let text = text.trim();
    let lower = text.to_ascii_lowercase();
    let unit = lower.trim_end_matches('b');
    let binary = if text.parse::<f64>().is_ok() {
        format!("{text}MiB")
    } else if unit.ends_with(['k', 'm', 'g', 't']) {
        format!("{unit}ib")
    } else {
        lower
    };
    binary
        .parse::<bytesize::ByteSize>()
        .ok()
        .map(|size| size.as_u64())
        .filter(|bytes| (1..=LARGEST).contains(bytes))
        .ok_or_else(|| format!("{text:?} is not a size above zero; write it like 256MiB or 64KiB"))
}

pub fn millis(duration: Duration) -> f64 {
    duration.as_micros() as f64 / 1000.0
}

/// A measured time: `0.9 ms`, `340 ms`, `1.25 s`.
pub fn show_millis(ms: f64) -> String {
    if ms < 99.95 {
        format!("{ms:.1} ms")
    } else if ms < 999.5 {
        format!("{ms:.0} ms")
    } else {
        format!("{:.2} s", ms / 1000.0)
    }
}

/// A limit, without padding zeros: `2 s`, `1.5 s`, `500 ms`.
pub fn show_duration(duration: Duration) -> String {
    match duration.as_millis() {
        ms @ ..1000 => format!("{ms} ms"),
        ms => format!("{} s", ms as f64 / 1000.0),
    }
}

/// `512 MiB`, `1.7 MiB`, `12 B`.
pub fn show_size(bytes: u64) -> String {
    let shown = bytesize::ByteSize(bytes).display().iec().to_string();
    shown.replace(".0 ", " ")
}

/// A mark with at most two decimals: `100`, `33.33`.
pub fn show_score(score: f64) -> String {
    // Adding zero turns a negative zero into a plain one.
    ((score * 100.0).round() / 100.0 + 0.0).to_string()
}

/// `1 case`, `3 cases`.
pub fn count(number: usize, noun: &str) -> String {
    let plural = if number == 1 { "" } else { "s" };
    format!("{number} {noun}{plural}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn durations_read_as_people_write_them() {
        for (text, ms) in [("2", 2000), ("0.5", 500), ("500ms", 500), ("1.5 S", 1500)] {
            assert_eq!(parse_duration(text), Ok(Duration::from_millis(ms)));
        }
        for text in ["0", "0s", "-1", "-1s", "nan", "inf", "fast", "", "1e30"] {
            assert!(parse_duration(text).is_err(), "{text}");
        }
    }

    #[test]
    fn sizes_are_binary_whatever_the_spelling() {
        for text in ["256", "256MiB", "256 MB", "256m", "0.25GiB", "262144kb"] {
            assert_eq!(parse_size(text), Ok(256 * MIB), "{text}");
        }
        assert_eq!(parse_size("100B"), Ok(100));
        for text in ["0", "0MiB", "-5", "lots", "", "nan", "99999999TiB"] {
            assert!(parse_size(text).is_err(), "{text}");
        }
    }
}
