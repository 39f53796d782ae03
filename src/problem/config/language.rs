//! The keys of a `[languages.NAME]` table.

use std::collections::BTreeMap;
use std::path::{Component, Path};
use std::time::Duration;

use serde::de::Error;
use serde::{Deserialize, Deserializer};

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
    pub known_right: Option<KnownRight>,
}

impl LanguageSettings {
    /// These settings, with what they leave out taken from `base`.
    pub fn over(self, mut base: Self) -> Self {
        base.env.extend(self.env);
        Self {
            title: self.title.or(base.title),
            extensions: self.extensions.or(base.extensions),
            interpreters: self.interpreters.or(base.interpreters),
            compile: self.compile.or(base.compile),
            run: self.run.or(base.run),
            env: base.env,
            entry: self.entry.or(base.entry),
            entry_words: self.entry_words.or(base.entry_words),
            home: self.home.or(base.home),
            version: self.version.or(base.version),
            slow_version: self.slow_version.or(base.slow_version),
            time_factor: self.time_factor.or(base.time_factor),
            extra_time: self.extra_time.or(base.extra_time),
            memory_factor: self.memory_factor.or(base.memory_factor),
            extra_memory: self.extra_memory.or(base.extra_memory),
            compile_time_limit: self.compile_time_limit.or(base.compile_time_limit),
            compile_memory_limit: self.compile_memory_limit.or(base.compile_memory_limit),
            warmup: self.warmup.or(base.warmup),
            known_right: self.known_right.or(base.known_right),
        }
    }
}

/// A program that reads a line and prints `ok`. Where it fails, the fault is not a student's.
#[derive(Clone, Debug, Deserialize)]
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
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Warmup {
    /// It pays from this many builds on.
    pub from: usize,
    /// It serves only a program whose sources all begin so, apart from comments and spacing.
    pub begins: String,
    #[serde(deserialize_with = "inner_files")]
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
    let is_inner = |part| matches!(part, Component::Normal(_) | Component::CurDir);
    if Path::new(name).components().all(is_inner) {
        return Ok(());
    }
    Err(E::custom(format!(
        "{name:?} leads out of the warm-up's folder; give a name with no `..` and no `/` at its start"
    )))
}
