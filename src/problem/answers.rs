//! A case's answers, one by one: its expected output and its expected files, on disk or inline.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};

use super::{Case, CaseOptions, SceneFile};
use crate::base::fs;
use crate::base::model::{Mode, Way};
use crate::base::units::KIB;
use crate::compare::{Mismatch, Rule};
use crate::problem::config;

/// A longer answer belongs in a file of its own.
const INLINE_ANSWER_BYTES: usize = 64 * KIB as usize;

impl<'a> From<&'a CaseOptions> for Rule<'a> {
    fn from(options: &'a CaseOptions) -> Self {
        Self {
            comparison: options.comparison,
            ignores_case: options.ignores_case,
            extract: options.extract.as_ref(),
        }
    }
}

impl Case {
    /// A case for each thing that this one expects, which is then its only answer.
    pub fn answers(&self) -> Vec<Self> {
        let output = (!self.ignores_output).then(|| self.clone());
        let files = self.scene.expected_files.iter().map(|file| Self {
            expected: file.path.clone(),
            has_expected: file.path.exists(),
            ignores_output: false,
            answer_file: Some(file.name.clone()),
            options: Arc::new(self.options_for_files()),
            ..self.clone()
        });
        output.into_iter().chain(files).collect()
    }

    /// A file holds no prompts, so what forgives them applies only where it can mean nothing else.
    pub fn options_for_files(&self) -> CaseOptions {
        let mut options = CaseOptions::clone(&self.options);
        if !self.selects_in_files {
            options.extract = None;
            if options.comparison.mode.is_selective() {
                options.comparison.mode = Mode::Lines;
            }
        }
        options
    }

    /// Whether it cannot be judged until an expected output or file is written.
    pub fn lacks_answer(&self) -> bool {
        let is_absent = |file: &SceneFile| !file.path.exists();
        (!self.has_expected && !self.ignores_output)
            || self.scene.expected_files.iter().any(is_absent)
    }

    /// Whether its expected text says what to look for, so that no output can take its place.
    pub fn is_only_checked(&self) -> bool {
        self.options.comparison.mode.way() == Way::Sought
    }

    /// How `output` differs from its expected text, by its own comparison.
    pub fn mismatch(&self, output: &Path) -> Result<Option<Mismatch>> {
        (self.options.rule()).check(&File::open(&self.expected)?, &mut File::open(output)?)
    }

    pub fn is_answer_inline(&self) -> bool {
        self.is_inline(&self.expected)
    }

    /// Where its answer is written, for people to read.
    pub fn answer_place(&self) -> PathBuf {
        let Some(entry) = self.scene.entry.as_ref().filter(|_| self.is_answer_inline()) else {
            return self.expected.clone();
        };
        let file = self.answer_file.as_ref().map_or(String::new(), |name| format!(", {name}"));
        format!("{} ({}{file})", entry.file.display(), self.name).into()
    }

    /// Makes the content of `fresh` its answer in `problem.toml`, and leaves the rest as it is.
    pub fn write_inline_answer(&self, fresh: &Path) -> Result<()> {
        let entry = self.scene.entry.as_ref().context("it is not in problem.toml")?;
        let bytes = fs::read_start(fresh, INLINE_ANSWER_BYTES + 1)?;
        let text = (bytes.len() <= INLINE_ANSWER_BYTES).then(|| String::from_utf8(bytes).ok());
        let text = text.flatten().ok_or_else(|| {
            anyhow!(
                "the answer is too long for problem.toml, or is not UTF-8; write {{ from = \
                 \"PATH\" }} for it"
            )
        })?;
        config::write_answer(&entry.file, entry.index, self.answer_file.as_deref(), &text)
    }
}
