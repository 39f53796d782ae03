//! The keys of a `[languages.NAME]` table.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};

use crate::base::fs;
use crate::base::keys::{keys, values};

keys! {
    /// What a table leaves out stays as the built-in language has it.
    pub struct LanguageSettings {
        pub title: Option<String>,
        pub extensions: Option<Vec<String>>,
        pub interpreters: Option<Vec<String>>,
        pub compile: Option<Vec<String>>,
        pub run: Option<Vec<String>>,
        pub env: BTreeMap<String, String>,
        pub entry: Option<Vec<String>>,
        pub entry_words: Option<String>,
        pub home: Option<Vec<String>>,
        pub version: Option<Vec<String>>,
        pub slow_version: Option<bool>,
        #[serde(deserialize_with = "values::factor")]
        pub time_factor: Option<f64>,
        #[serde(with = "values::spelt")]
        pub extra_time: Option<Duration>,
        #[serde(deserialize_with = "values::factor")]
        pub memory_factor: Option<f64>,
        #[serde(with = "values::size")]
        pub extra_memory: Option<u64>,
        #[serde(with = "values::spelt")]
        pub compile_time_limit: Option<Duration>,
        #[serde(with = "values::size")]
        pub compile_memory_limit: Option<u64>,
        pub warmup: Option<Warmup>,
        pub known_right: Option<KnownRight>,
    }
}

/// A program that reads a line and prints `ok`. Where it fails, the fault is not a student's.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct KnownRight {
    #[serde(deserialize_with = "file_name")]
    pub file: String,
    pub source: String,
}

fn file_name<'de, D: Deserializer<'de>>(input: D) -> Result<String, D::Error> {
    let name = String::deserialize(input)?;
    if name.is_empty() || name.starts_with('.') || name.contains(['/', '\0']) {
        return Err(D::Error::custom(
            "give the file a plain name with no folder, such as \"ok.rb\"",
        ));
    }
    Ok(name)
}

/// One run of the compiler on files of our own, whose leavings make later runs quicker.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Warmup {
    /// It pays from this many builds on.
    pub from: usize,
    #[serde(deserialize_with = "inner_files")]
    pub files: BTreeMap<String, String>,
    /// What `{sources}` and `{output}` stand for in the warm-up.
    pub sources: Vec<String>,
    pub output: Option<String>,
    /// Added to later runs. `{shared}` is the folder that the warm-up left.
    pub flags: Vec<String>,
    /// A folder that it left, of which each later run gets a copy.
    #[serde(deserialize_with = "inner_folder")]
    pub copy: Option<String>,
}

fn inner_files<'de, D: Deserializer<'de>>(input: D) -> Result<BTreeMap<String, String>, D::Error> {
    let files = BTreeMap::<String, String>::deserialize(input)?;
    files.keys().try_for_each(|name| stays_inside(name))?;
    Ok(files)
}

fn inner_folder<'de, D: Deserializer<'de>>(input: D) -> Result<Option<String>, D::Error> {
    let name = String::deserialize(input)?;
    stays_inside(&name)?;
    Ok(Some(name))
}

/// The grader itself writes under these names, and it is not confined.
fn stays_inside<E: Error>(name: &str) -> Result<(), E> {
    if fs::stays_inside(Path::new(name.trim_start_matches("./"))) {
        return Ok(());
    }
    Err(E::custom(format!(
        "{name:?} leads out of the warm-up's folder; give a name with no `..` and no `/` at its start"
    )))
}
