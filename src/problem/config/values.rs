//! Values that can be written in more than one way.

use std::fmt;
use std::marker::PhantomData;
use std::time::Duration;

use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{
    Deserialize, Deserializer, Error, IntoDeserializer, MapAccess, SeqAccess, Visitor,
};

use crate::base::model::{ExitRule, Mode, Pattern, Protocol, RunMode, Scoring, Verdict};
use crate::base::units;

/// Text, or a number read as text.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scalar(pub String);

/// One value, or a list of them.
#[derive(Clone, Debug, PartialEq)]
pub struct OneOrMany<T>(pub Vec<T>);

/// A word from a fixed set, in any letter case.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Word<T>(pub T);

pub trait Vocabulary: Copy + 'static {
    const WORDS: &[(&str, Self)];

    fn parse(text: &str) -> Result<Self, String> {
        let same = |(word, _): &&(&str, Self)| word.eq_ignore_ascii_case(text.trim());
        Self::WORDS.iter().find(same).map(|w| w.1).ok_or_else(|| {
            let words: Vec<&str> = Self::WORDS.iter().map(|(word, _)| *word).collect();
            format!("{text:?} is not one of {}", words.join(", "))
        })
    }
}

impl Vocabulary for Mode {
    const WORDS: &[(&str, Self)] = &[
        ("lines", Self::Lines),
        ("tokens", Self::Tokens),
        ("exact", Self::Exact),
        ("line-tokens", Self::LineTokens),
        ("numbers", Self::Numbers),
        ("contains", Self::Contains),
        ("pattern", Self::Pattern),
    ];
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

pub fn parse_mode(text: &str) -> Result<Mode, String> {
    Mode::parse(text)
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

pub fn duration<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Duration>, D::Error> {
    from.deserialize_any(Parsed(units::parse_duration)).map(Some)
}

pub fn size<'de, D: Deserializer<'de>>(from: D) -> Result<Option<u64>, D::Error> {
    from.deserialize_any(Parsed(units::parse_size)).map(Some)
}

pub fn tolerance<'de, D: Deserializer<'de>>(from: D) -> Result<Option<f64>, D::Error> {
    from.deserialize_any(Parsed(parse_tolerance)).map(Some)
}

pub fn points<'de, D: Deserializer<'de>>(from: D) -> Result<Option<f64>, D::Error> {
    from.deserialize_any(Parsed(parse_points)).map(Some)
}

pub fn factor<'de, D: Deserializer<'de>>(from: D) -> Result<Option<f64>, D::Error> {
    let parse = |text: &str| {
        let factor = non_negative(text).filter(|factor| (0.01..=100.0).contains(factor));
        factor.ok_or_else(|| format!("{text:?} is not a factor from 0.01 to 100"))
    };
    from.deserialize_any(Parsed(parse)).map(Some)
}

pub fn pattern<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Pattern>, D::Error> {
    from.deserialize_any(Parsed(Pattern::new)).map(Some)
}

pub fn exit_code<'de, D: Deserializer<'de>>(from: D) -> Result<Option<ExitRule>, D::Error> {
    let parse = |text: &str| match text.trim().to_lowercase().as_str() {
        "nonzero" | "non-zero" => Ok(ExitRule::Nonzero),
        "any" => Ok(ExitRule::Any),
        number => number.parse().map(ExitRule::Code).map_err(|_| {
            format!("{text:?} is not an exit code; write 0 to 255, \"nonzero\" or \"any\"")
        }),
    };
    from.deserialize_any(Parsed(parse)).map(Some)
}

/// Arguments: a list, or one text that is split as a shell would split it.
pub fn words<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Vec<String>>, D::Error> {
    let words = from.deserialize_any(Words)?;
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

struct Words;

impl<'de> Visitor<'de> for Words {
    type Value = Vec<String>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a list of words, such as [\"--sum\", \"4\"]")
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Vec<String>, E> {
        shlex::split(text).ok_or_else(|| E::custom("a quote is left open; write a list of words"))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Vec<String>, A::Error> {
        let words = Vec::<Scalar>::deserialize(SeqAccessDeserializer::new(list))?;
        Ok(words.into_iter().map(|word| word.0).collect())
    }
}

/// Parses inside the visitor, so that an error carries the value's own line.
struct Parsed<T>(fn(&str) -> Result<T, String>);

impl<T> Visitor<'_> for Parsed<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("text or a number")
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<T, E> {
        self.0(text).map_err(E::custom)
    }

    fn visit_bool<E: Error>(self, value: bool) -> Result<T, E> {
        self.visit_str(&value.to_string())
    }

    fn visit_i64<E: Error>(self, number: i64) -> Result<T, E> {
        self.visit_str(&number.to_string())
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<T, E> {
        self.visit_str(&number.to_string())
    }

    fn visit_f64<E: Error>(self, number: f64) -> Result<T, E> {
        self.visit_str(&format!("{number:?}"))
    }
}

impl<'de> Deserialize<'de> for Scalar {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_any(Parsed(|text| Ok(Self(text.to_owned()))))
    }
}

impl<'de, T: Vocabulary> Deserialize<'de> for Word<T> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_any(Parsed(T::parse)).map(Self)
    }
}

impl<T> Default for OneOrMany<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for OneOrMany<T> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_any(Many(PhantomData)).map(Self)
    }
}

struct Many<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for Many<T> {
    type Value = Vec<T>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a value or a list of values")
    }

    fn visit_unit<E: Error>(self) -> Result<Vec<T>, E> {
        Ok(Vec::new())
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Vec<T>, E> {
        T::deserialize(text.into_deserializer()).map(|one| vec![one])
    }

    fn visit_i64<E: Error>(self, number: i64) -> Result<Vec<T>, E> {
        T::deserialize(number.into_deserializer()).map(|one| vec![one])
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<Vec<T>, E> {
        T::deserialize(number.into_deserializer()).map(|one| vec![one])
    }

    fn visit_f64<E: Error>(self, number: f64) -> Result<Vec<T>, E> {
        T::deserialize(number.into_deserializer()).map(|one| vec![one])
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Vec<T>, A::Error> {
        Vec::deserialize(SeqAccessDeserializer::new(list))
    }
}

/// A table, or the text that is short for one.
pub fn text_or_table<'de, D, T>(from: D) -> Result<Option<T>, D::Error>
where
    D: Deserializer<'de>,
    T: Deserialize<'de> + for<'a> From<&'a str>,
{
    from.deserialize_any(TextOrTable(PhantomData)).map(Some)
}

struct TextOrTable<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de> + for<'a> From<&'a str>> Visitor<'de> for TextOrTable<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a path, or { program = \"PATH\", protocol = \"NAME\" }")
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<T, E> {
        Ok(text.into())
    }

    fn visit_map<A: MapAccess<'de>>(self, table: A) -> Result<T, A::Error> {
        T::deserialize(MapAccessDeserializer::new(table))
    }
}
