//! A case's answers, one by one: its expected output and its expected files, on disk or inline.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;

use super::{Case, CaseOptions, SceneFile};
use crate::base::fs;
use crate::base::model::{Manner, Mode};
use crate::compare::{CallReport, Mismatch, Rule};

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
        self.options.comparison.mode.way() == Manner::Sought
    }

    /// How `output` differs from its expected text, by its own comparison.
    pub fn mismatch(&self, output: &Path) -> Result<Option<Mismatch>> {
        let rule = self.options.rule();
        // Any function that does nothing meets a bare `None`.
        if rule.is_call && fs::read_start(&self.expected, 8)?.trim_ascii() == b"None" {
            let fresh = std::fs::read_to_string(output)?;
            if CallReport::of(&fresh).is_some_and(|call| call.has_effects()) {
                return Rule::default().check_text("None", &fresh);
            }
        }
        rule.check(&File::open(&self.expected)?, &mut File::open(output)?)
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
}
