//! One case. Its serialised form is its key in the cache, so every field is part of that key.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Serialize;

use crate::model::{CaseId, Comparison};
use crate::store::{by_content, by_content_if_any};

#[derive(Clone, Debug, Serialize)]
pub struct Case {
    pub name: CaseId,
    #[serde(serialize_with = "by_content")]
    pub input: PathBuf,
    pub input_bytes: u64,
    /// Where the expected output lies or, if there is none, where `regen` would put it.
    #[serde(serialize_with = "by_content")]
    pub expected: PathBuf,
    pub has_expected: bool,
    /// An output to put to the checker, in place of a program's.
    #[serde(serialize_with = "by_content_if_any")]
    pub output: Option<PathBuf>,
    /// It decides who sees a result, not what the result is.
    #[serde(skip)]
    pub hidden: bool,
    pub options: Arc<CaseOptions>,
}

/// Settings that can differ between the cases of one problem.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct CaseOptions {
    pub comparison: Comparison,
    /// Arguments for the submission.
    pub args: Vec<String>,
    pub checker_args: Vec<String>,
    /// By the validator's name; the empty name stands for all.
    pub validator_args: BTreeMap<String, Vec<String>>,
    /// Its contents are copied into the working folder.
    #[serde(serialize_with = "by_content_if_any")]
    pub files: Option<PathBuf>,
}

impl Case {
    pub fn new(name: &str, input: PathBuf, expected: PathBuf, options: &Arc<CaseOptions>) -> Self {
        Self {
            name: name.into(),
            input_bytes: input.metadata().map_or(0, |meta| meta.len()),
            input,
            expected,
            has_expected: true,
            output: None,
            hidden: false,
            options: Arc::clone(options),
        }
    }

    /// Every file and folder that judging it reads.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        let optional = self.output.iter().chain(&self.options.files);
        [&self.input, &self.expected]
            .into_iter()
            .chain(optional)
            .map(PathBuf::as_path)
    }

    pub fn expected_bytes(&self) -> u64 {
        self.expected.metadata().map_or(0, |meta| meta.len())
    }

    /// The same input with no answer, so that making one does not depend on the old one.
    pub fn unanswered(&self) -> Self {
        Self {
            expected: PathBuf::new(),
            has_expected: false,
            ..self.clone()
        }
    }

    pub fn with_output(&self, output: &Path) -> Self {
        Self {
            output: Some(output.to_owned()),
            ..self.clone()
        }
    }
}
