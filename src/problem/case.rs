//! One case. Its serialised form is its key in the cache, so every field is part of that key.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use serde::Serialize;
use tempfile::TempDir;

use crate::base::fs;
use crate::base::model::{CaseId, Comparison, ExitRule, OwnLimits, Pattern, RunMode};
use crate::base::store::{by_content, by_content_if_any};
use crate::compare::Rule;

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
    /// It is judged by its exit code and its files alone.
    pub ignores_output: bool,
    /// Its `compare` and `extract` are meant for its expected files.
    pub selects_in_files: bool,
    /// The file that is kept as the program's answer, in place of what it prints.
    pub answer_file: Option<String>,
    /// An output to put to the checker, in place of a program's.
    #[serde(serialize_with = "by_content_if_any")]
    pub output: Option<PathBuf>,
    /// It decides who sees a result, not what the result is.
    #[serde(skip)]
    pub hidden: bool,
    pub options: Arc<CaseOptions>,
    pub scene: Arc<Scene>,
}

/// What a `[[cases]]` table gives a case besides its input, its expected output and its options.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Scene {
    /// In the working folder before the run.
    pub files: Vec<SceneFile>,
    pub expected_files: Vec<SceneFile>,
    /// These three have no bearing on a result.
    #[serde(skip)]
    pub description: String,
    #[serde(skip)]
    pub points: Option<f64>,
    #[serde(skip)]
    pub entry: Option<CaseTable>,
}

#[derive(Clone, Debug, Serialize)]
pub struct SceneFile {
    /// Its path within the working folder.
    pub name: String,
    #[serde(serialize_with = "by_content")]
    pub path: PathBuf,
}

/// Where a case's table stands.
#[derive(Clone, Debug)]
pub struct CaseTable {
    pub file: PathBuf,
    pub index: usize,
    /// It has the key `expected`, though perhaps for a file that is yet to be written.
    pub names_expected: bool,
    /// Holds a file for each text of the tables, for as long as a case needs one.
    pub texts: Arc<TempDir>,
}

/// Settings that can differ between the cases of one problem.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct CaseOptions {
    pub mode: RunMode,
    pub comparison: Comparison,
    pub ignores_case: bool,
    pub extract: Option<Pattern>,
    pub exit_code: ExitRule,
    pub limits: OwnLimits,
    /// Advice for those who fail, which has no bearing on a result.
    #[serde(skip)]
    pub hint: String,
    /// Arguments for the submission.
    pub args: Vec<String>,
    pub checker_args: Vec<String>,
    /// By the validator's name; the empty name stands for all.
    pub validator_args: BTreeMap<String, Vec<String>>,
    /// Its contents are copied into the working folder.
    #[serde(serialize_with = "by_content_if_any")]
    pub files: Option<PathBuf>,
}

impl CaseOptions {
    pub fn rule(&self) -> Rule<'_> {
        Rule {
            comparison: self.comparison,
            ignores_case: self.ignores_case,
            extract: self.extract.as_ref(),
            is_call: self.mode == RunMode::Call,
        }
    }

    /// Whether all of an output counts, as it is printed.
    pub fn is_plain(&self) -> bool {
        self.rule().is_plain()
    }
}

impl Case {
    pub fn new(name: &str, input: PathBuf, expected: PathBuf, options: &Arc<CaseOptions>) -> Self {
        static BARE: LazyLock<Arc<Scene>> = LazyLock::new(Arc::default);
        Self {
            name: name.into(),
            input_bytes: fs::size(&input),
            input,
            expected,
            has_expected: true,
            ignores_output: false,
            selects_in_files: false,
            answer_file: None,
            scene: Arc::clone(&BARE),
            output: None,
            hidden: false,
            options: Arc::clone(options),
        }
    }

    /// Every file and folder that judging it reads.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        let optional = self.output.iter().chain(&self.options.files);
        let files = self.scene.files.iter().chain(&self.scene.expected_files);
        [&self.input, &self.expected]
            .into_iter()
            .chain(optional)
            .chain(files.map(|file| &file.path))
            .map(PathBuf::as_path)
    }

    /// Whether a path is the temporary copy of a text in `problem.toml`.
    pub(super) fn is_inline(&self, path: &Path) -> bool {
        let entry = self.scene.entry.as_ref();
        entry.is_some_and(|entry| path.starts_with(entry.texts.path()))
    }

    pub fn is_input_inline(&self) -> bool {
        self.is_inline(&self.input)
    }

    /// Its input's path or, for a case that is written inline, the one that its name would give it.
    pub fn place(&self) -> PathBuf {
        match self.scene.entry.as_ref().filter(|_| self.is_input_inline()) {
            Some(entry) => entry.file.with_file_name(&*self.name),
            None => self.input.clone(),
        }
    }

    /// Whether the program is given files, or must leave some.
    pub fn uses_files(&self) -> bool {
        self.options.files.is_some()
            || !self.scene.files.is_empty()
            || !self.scene.expected_files.is_empty()
    }

    /// The same input for one of the problem's own programs, which nothing else of the case is meant for.
    pub fn for_tool(&self) -> Self {
        let options = CaseOptions {
            validator_args: self.options.validator_args.clone(),
            files: self.options.files.clone(),
            ..CaseOptions::default()
        };
        Self { options: Arc::new(options), ..self.clone() }
    }

    pub fn expected_bytes(&self) -> u64 {
        fs::size(&self.expected)
    }

    /// The same input with no answer, so that making one does not depend on the old one.
    pub fn unanswered(&self) -> Self {
        Self { expected: PathBuf::new(), has_expected: false, ..self.clone() }
    }

    pub fn with_input(&self, input: &Path) -> Self {
        Self { input: input.to_owned(), input_bytes: fs::size(input), ..self.clone() }
    }

    pub fn with_output(&self, output: &Path) -> Self {
        Self { output: Some(output.to_owned()), ..self.clone() }
    }
}
