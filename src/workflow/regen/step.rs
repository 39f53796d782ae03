//! What is to become of one input or answer.

use std::path::PathBuf;

use crate::base::model::{CaseResult, Kept, Verdict};
use crate::problem::Case;
use crate::view::regen::Change;

#[derive(Clone, Copy, Default)]
pub struct Aim {
    /// Nothing is written.
    pub check: bool,
    /// Only files that do not exist are made.
    pub missing: bool,
    /// Answers that `regen` did not write are replaced too.
    pub force: bool,
}

pub struct FileStep {
    /// For an answer, the case that expects nothing else.
    pub case: Case,
    pub file: PathBuf,
    /// How it is called, since an answer may stand in `problem.toml`.
    pub place: PathBuf,
    pub change: Change,
    /// What it is to hold.
    pub fresh: Option<PathBuf>,
    /// The digest of what it holds now, if that is `regen`'s work.
    pub own: Option<blake3::Hash>,
    /// Keeps a temporary `fresh` in being.
    _kept: Option<Kept>,
}

impl FileStep {
    pub fn on(case: &Case, file: PathBuf, change: Change) -> Self {
        let (case, place) = (case.clone(), file.clone());
        Self { case, file, place, change, fresh: None, own: None, _kept: None }
    }

    /// No change to the answer of a case that has only one.
    pub fn of_answer(case: &Case) -> Self {
        Self { place: case.answer_place(), ..Self::on(case, case.expected.clone(), Change::None) }
    }

    /// It is to hold what a run has printed. `command` names the run, should it have failed.
    pub fn after(self, run: CaseResult, command: String) -> Self {
        match run.output.clone() {
            Some(kept) => Self { fresh: Some(kept.to_path_buf()), _kept: Some(kept), ..self },
            None => Self { change: Change::Failed(command, run), ..self },
        }
    }

    pub fn fail(&mut self, cause: String) {
        let result = CaseResult::new(&self.case.name, Verdict::Je, Some(cause.into()));
        self.change = Change::Failed(String::new(), result);
    }

    pub fn writes(&self) -> bool {
        matches!(self.change, Change::Added | Change::Replaced(_))
    }

    pub fn is_inline(&self) -> bool {
        self.file == self.case.expected && self.case.is_answer_inline()
    }
}
