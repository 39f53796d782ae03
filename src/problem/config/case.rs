//! The keys of a `[[cases]]` table.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::value::MapAccessDeserializer;
use serde::de::{Deserializer, Error, MapAccess, Visitor};

use super::rules::table_with_rules;
use super::values::{self, Scalar};

table_with_rules! {
    /// A case of its own, or what is added to the case on disk that has its name.
    pub struct CaseSettings {
        pub name: Option<Scalar>,
        pub description: Option<String>,
        pub input: Option<Content>,
        pub files: BTreeMap<String, Content>,
        pub expected: Option<Content>,
        pub expected_files: BTreeMap<String, Content>,
        #[serde(deserialize_with = "values::points")]
        pub points: Option<f64>,
        /// The program that prints the input, and its arguments.
        #[serde(deserialize_with = "values::command")]
        pub generate: Option<Vec<String>>,
    }
}

/// What an input or a file holds.
#[derive(Clone, Debug, PartialEq)]
pub enum Content {
    Text(String),
    From(PathBuf),
}

impl CaseSettings {
    /// Makes its paths relative to the folder of the file that it was read from.
    pub(super) fn anchor(&mut self, folder: &Path) {
        let streams = self.input.iter_mut().chain(&mut self.expected);
        let files = (self.files.values_mut()).chain(self.expected_files.values_mut());
        for content in streams.chain(files) {
            if let Content::From(path) = content {
                *path = folder.join(&path);
            }
        }
    }
}

impl<'de> Deserialize<'de> for Content {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_any(TextOrFrom)
    }
}

struct TextOrFrom;

impl<'de> Visitor<'de> for TextOrFrom {
    type Value = Content;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("text in quotes, or { from = \"PATH\" }")
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Content, E> {
        Ok(Content::Text(text.to_owned()))
    }

    /// A whole number has one spelling. `1.50` and `true` would lose theirs, so they need quotes.
    fn visit_i64<E: Error>(self, number: i64) -> Result<Content, E> {
        Ok(Content::Text(format!("{number}\n")))
    }

    fn visit_map<A: MapAccess<'de>>(self, table: A) -> Result<Content, A::Error> {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Table {
            from: PathBuf,
        }
        let table = Table::deserialize(MapAccessDeserializer::new(table))?;
        Ok(Content::From(table.from))
    }
}
