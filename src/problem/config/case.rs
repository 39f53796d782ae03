//! The keys of a `[[cases]]` table.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_untagged::UntaggedEnumVisitor;

use super::rules::table_with_rules;
use super::values::{self, Scalar};
use crate::base::keys::Layer;

const MOST_COUNTED: usize = 10_000;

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
        /// So many generated cases, which differ in `{seed}`.
        pub count: Option<usize>,
        #[serde(deserialize_with = "values::words")]
        pub checker_args: Option<Vec<String>>,
    }
}

/// What an input or a file holds.
#[derive(Clone, Debug, PartialEq)]
pub enum Content {
    Text(String),
    From(PathBuf),
}

impl CaseSettings {
    /// The names of the cases that it stands for; none if it leaves its case to be numbered.
    pub fn names(&self) -> Vec<String> {
        match (&self.name, self.count) {
            (Some(name), Some(count)) => {
                (1..=count.min(MOST_COUNTED)).map(|number| format!("{}-{number}", name.0)).collect()
            }
            (name, _) => name.iter().map(|name| name.0.clone()).collect(),
        }
    }

    /// Why its `count` cannot stand.
    pub fn fault_of_count(&self) -> Option<String> {
        let has_seed = self.generate.iter().flatten().any(|word| word.contains("{seed}"));
        Some(if !(1..=MOST_COUNTED).contains(&self.count?) {
            format!("`count` must be from 1 to {MOST_COUNTED}")
        } else if !has_seed {
            "these cases would all be alike; write `generate` with {seed} among its arguments"
                .into()
        } else if self.expected.is_some() || !self.expected_files.is_empty() {
            "these cases cannot share one answer; remove `expected` and `expected_files`".into()
        } else {
            return None;
        })
    }

    /// The files and folders that it names with `from`.
    pub fn drawn(&self) -> impl Iterator<Item = &Path> {
        let files = self.files.values().chain(self.expected_files.values());
        self.input.iter().chain(&self.expected).chain(files).filter_map(|content| match content {
            Content::From(path) => Some(&**path),
            Content::Text(_) => None,
        })
    }

    /// The paths that it names with `from`, to be made relative to its file.
    pub(super) fn drawn_mut(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        let files = self.files.values_mut().chain(self.expected_files.values_mut());
        self.input.iter_mut().chain(&mut self.expected).chain(files).filter_map(|content| {
            match content {
                Content::From(path) => Some(path),
                Content::Text(_) => None,
            }
        })
    }
}

impl<'de> Deserialize<'de> for Content {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        UntaggedEnumVisitor::new()
            .expecting("text in quotes, or { from = \"PATH\" }")
            .string(|text| Ok(Self::Text(text.to_owned())))
            // A whole number has one spelling. `1.50` and `true` would lose theirs, so they need quotes.
            .i64(|number| Ok(Self::Text(format!("{number}\n"))))
            .map(|table| table.deserialize().map(|Drawn { from }| Self::From(from)))
            .deserialize(from)
    }
}

impl Serialize for Content {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Text(text) => text.serialize(to),
            Self::From(path) => Drawn { from: path.clone() }.serialize(to),
        }
    }
}

impl Layer for Content {
    fn is_unset(&self) -> bool {
        false
    }
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct Drawn {
    from: PathBuf,
}
