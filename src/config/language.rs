//! The keys of a `[languages.NAME]` table.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::values;

/// What a table leaves out stays as the built-in language has it.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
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
    #[serde(deserialize_with = "values::duration")]
    pub extra_time: Option<Duration>,
    #[serde(deserialize_with = "values::factor")]
    pub memory_factor: Option<f64>,
    #[serde(deserialize_with = "values::size")]
    pub extra_memory: Option<u64>,
    #[serde(deserialize_with = "values::duration")]
    pub compile_time_limit: Option<Duration>,
    #[serde(deserialize_with = "values::size")]
    pub compile_memory_limit: Option<u64>,
    pub warmup: Option<Warmup>,
}

/// One run of the compiler on files of our own, whose leavings make later runs quicker.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Warmup {
    /// It pays from this many builds on.
    pub from: usize,
    /// It serves only a program whose sources all begin so, apart from comments and spacing.
    pub begins: String,
    pub files: BTreeMap<String, String>,
    /// What `{sources}` and `{output}` stand for in the warm-up.
    pub sources: Vec<String>,
    pub output: Option<String>,
    /// Added to later runs. `{shared}` is the folder that the warm-up left.
    pub flags: Vec<String>,
    /// A command that runs after the compiler, in the same folder.
    pub then: Vec<String>,
    /// Put first among the arguments that run a program.
    pub run_flags: Vec<String>,
    /// A folder that it left, of which each later run gets a copy.
    pub copy: Option<String>,
}
