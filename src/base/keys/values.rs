//! Values that can be written in more than one way.
//!
//! A function is for `deserialize_with`. A module is for `with`, since its value is also written
//! in a way of its own.

use std::time::Duration;

use serde::de::{Error, IntoDeserializer};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_untagged::UntaggedEnumVisitor;

use super::Layer;
use crate::base::model::{ExitRule, Mode, Pattern, Protocol, RunMode, Scoring, Verdict};
use crate::base::units;

/// Text, or a number read as text.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Scalar(pub String);

/// One value, or a list of them.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct OneOrMany<T>(pub Vec<T>);

/// A value that is read and written as its spelling.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Word<T>(pub T);

pub trait Spelt: Sized {
    fn parse(text: &str) -> Result<Self, String>;
    fn spelling(&self) -> String;
}

/// A fixed set of words, read in any letter case. A value is written as its first.
pub trait Vocabulary: Copy + PartialEq + 'static {
    const WORDS: &[(&str, Self)];
}

impl<T: Vocabulary> Spelt for T {
    fn parse(text: &str) -> Result<Self, String> {
        let same = |(word, _): &&(&str, Self)| word.eq_ignore_ascii_case(text.trim());
        Self::WORDS.iter().find(same).map(|w| w.1).ok_or_else(|| {
            let words = Vec::from_iter(Self::WORDS.iter().map(|(word, _)| *word));
            format!("{text:?} is not one of {}", words.join(", "))
        })
    }

    fn spelling(&self) -> String {
        Self::WORDS.iter().find(|(_, value)| value == self).map_or("", |found| found.0).to_owned()
    }
}

impl Vocabulary for Mode {
    const WORDS: &[(&str, Self)] = Self::NAMED;
}

impl Vocabulary for RunMode {
    const WORDS: &[(&str, Self)] =
        &[("pipe", Self::Pipe), ("terminal", Self::Terminal), ("call", Self::Call)];
}

impl Vocabulary for Protocol {
    const WORDS: &[(&str, Self)] =
        &[("testlib", Self::Testlib), ("kattis", Self::Kattis), ("cms", Self::Cms)];
}

impl Vocabulary for Scoring {
    const WORDS: &[(&str, Self)] = &[("each", Self::Each), ("all", Self::All), ("min", Self::Min)];
}

impl Vocabulary for Verdict {
    const WORDS: &[(&str, Self)] = &[
        ("AC", Self::Ac),
        ("WA", Self::Wa),
        ("RE", Self::Re),
        ("TLE", Self::Tle),
        ("MLE", Self::Mle),
        ("OLE", Self::Ole),
        ("CE", Self::Ce),
    ];
}

impl Spelt for ExitRule {
    fn parse(text: &str) -> Result<Self, String> {
        let rule = match text.trim().to_lowercase().as_str() {
            "nonzero" | "non-zero" => Ok(Self::Nonzero),
            "any" => Ok(Self::Any),
            "waiting" => Ok(Self::Waiting),
            words => match words.strip_suffix(" or output") {
                Some(number) => number.parse().map(Self::Suffices),
                None => words.parse().map(Self::Code),
            },
        };
        rule.map_err(|_| {
            format!(
                "{text:?} is not an exit code; write 0 to 255, \"nonzero\", \"any\" or \"waiting\""
            )
        })
    }

    fn spelling(&self) -> String {
        match self {
            Self::Code(code) => code.to_string(),
            Self::Suffices(code) => format!("{code} or output"),
            word => format!("{word:?}").to_lowercase(),
        }
    }
}

impl Spelt for Pattern {
    fn parse(text: &str) -> Result<Self, String> {
        Self::new(text)
    }

    fn spelling(&self) -> String {
        self.as_str().to_owned()
    }
}

impl Spelt for Duration {
    fn parse(text: &str) -> Result<Self, String> {
        units::parse_duration(text)
    }

    fn spelling(&self) -> String {
        units::show_duration(*self).replace(' ', "")
    }
}

/// For an `Option` of anything that is [`Spelt`].
pub mod spelt {
    use super::*;

    pub fn deserialize<'de, D: Deserializer<'de>, T: Spelt>(
        from: D,
    ) -> Result<Option<T>, D::Error> {
        parsed(from, T::parse).map(Some)
    }

    pub fn serialize<S: Serializer, T: Spelt>(value: &Option<T>, to: S) -> Result<S::Ok, S::Error> {
        value.as_ref().map(T::spelling).serialize(to)
    }
}

pub mod size {
    use super::*;

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Option<u64>, D::Error> {
        parsed(from, units::parse_size).map(Some)
    }

    pub fn serialize<S: Serializer>(size: &Option<u64>, to: S) -> Result<S::Ok, S::Error> {
        size.map(spelling).serialize(to)
    }

    pub fn spelling(bytes: u64) -> String {
        match bytes.is_multiple_of(units::MIB) {
            true => format!("{}MiB", bytes / units::MIB),
            false => format!("{bytes}B"),
        }
    }
}

pub fn parse_tolerance(text: &str) -> Result<f64, String> {
    non_negative(text)
        .ok_or_else(|| format!("{text:?} is not a tolerance; write a number from 0 up, like 1e-6"))
}

fn parse_points(text: &str) -> Result<f64, String> {
    let points = non_negative(text).filter(|&points| points <= 1e9);
    points.ok_or_else(|| format!("{text:?} is not a number of points from 0 to a billion"))
}

fn non_negative(text: &str) -> Option<f64> {
    let number = text.trim().parse::<f64>().ok();
    number.filter(|number| number.is_finite() && *number >= 0.0)
}

pub fn tolerance<'de, D: Deserializer<'de>>(from: D) -> Result<Option<f64>, D::Error> {
    parsed(from, parse_tolerance).map(Some)
}

pub fn points<'de, D: Deserializer<'de>>(from: D) -> Result<Option<f64>, D::Error> {
    parsed(from, parse_points).map(Some)
}

pub fn factor<'de, D: Deserializer<'de>>(from: D) -> Result<Option<f64>, D::Error> {
    let parse = |text: &str| {
        let factor = non_negative(text).filter(|factor| (0.01..=100.0).contains(factor));
        factor.ok_or_else(|| format!("{text:?} is not a factor from 0.01 to 100"))
    };
    parsed(from, parse).map(Some)
}

/// Arguments: a list, or one text that is split as a shell would split it.
pub fn words<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Vec<String>>, D::Error> {
    let open = || Error::custom("a quote is left open; write a list of words");
    let words = UntaggedEnumVisitor::new()
        .expecting("a list of words, such as [\"--sum\", \"4\"]")
        .string(|text| shlex::split(text).ok_or_else(open))
        .seq(|list| Ok(list.deserialize::<Vec<Scalar>>()?.into_iter().map(|word| word.0).collect()))
        .deserialize(from)?;
    match words.iter().any(|word| word.contains('\0')) {
        true => Err(Error::custom("an argument cannot hold a zero byte")),
        false => Ok(Some(words)),
    }
}

pub fn command<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Vec<String>>, D::Error> {
    match words(from)? {
        Some(words) if !words.is_empty() => Ok(Some(words)),
        _ => Err(Error::custom("a command needs at least a program's name")),
    }
}

/// Parses inside the visitor, so that an error carries the value's own line.
pub fn parsed<'de, D: Deserializer<'de>, T>(
    from: D,
    parse: fn(&str) -> Result<T, String>,
) -> Result<T, D::Error> {
    let parse = |text: &str| parse(text).map_err(Error::custom);
    UntaggedEnumVisitor::new()
        .expecting("text or a number")
        .string(parse)
        .bool(|value| parse(&value.to_string()))
        .i128(|number| parse(&number.to_string()))
        .f64(|number| parse(&format!("{number:?}")))
        .deserialize(from)
}

impl<'de> Deserialize<'de> for Scalar {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        parsed(from, |text| Ok(Self(text.to_owned())))
    }
}

impl<'de, T: Spelt> Deserialize<'de> for Word<T> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        parsed(from, T::parse).map(Self)
    }
}

impl<T: Spelt> Serialize for Word<T> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        self.0.spelling().serialize(to)
    }
}

impl<T> Default for OneOrMany<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: Clone> Layer for OneOrMany<T> {
    fn is_unset(&self) -> bool {
        self.0.is_empty()
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for OneOrMany<T> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let one = |value| vec![value];
        UntaggedEnumVisitor::new()
            .expecting("a value or a list of values")
            .unit(|| Ok(Vec::new()))
            .string(|text| T::deserialize(text.into_deserializer()).map(one))
            .i64(|number| T::deserialize(number.into_deserializer()).map(one))
            .f64(|number| T::deserialize(number.into_deserializer()).map(one))
            .seq(|list| list.deserialize())
            .deserialize(from)
            .map(Self)
    }
}

/// A table, or the text that is short for one.
pub fn text_or_table<'de, D, T>(from: D) -> Result<Option<T>, D::Error>
where
    D: Deserializer<'de>,
    T: Deserialize<'de> + for<'a> From<&'a str>,
{
    UntaggedEnumVisitor::new()
        .expecting("a path, or { program = \"PATH\", protocol = \"NAME\" }")
        .string(|text| Ok(text.into()))
        .map(|table| table.deserialize())
        .deserialize(from)
        .map(Some)
}
