//! All that casejudge has to say besides verdicts. Each message states what it does to the marks.

use std::fmt;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::model::{CaseId, ProblemId, StudentId};
use super::text;

/// As an error, it is one that refuses.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Diagnostic {
    /// Its kind, for scripts and for the code, since the words may change.
    pub code: String,
    pub about: Box<About>,
    pub effect: Effect,
    /// It names what it is about, and reads whole without `about`.
    pub message: String,
    /// What to do, starting in lower case. A note may have none.
    pub remedy: String,
}

/// Each part that is given narrows it, so an empty one is about everybody's work.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct About {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub student: Option<StudentId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub problem: Option<ProblemId>,
    /// Only those who fail it are in doubt.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub case: Option<CaseId>,
    /// Where the cause lies. It narrows nothing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Effect {
    /// No mark can be wrong because of it.
    Note,
    /// The work that it is about has no mark until the remedy is applied.
    Withholds,
    /// Nothing can be judged truly.
    Refuses,
}

impl Diagnostic {
    pub fn note(code: &str, message: impl Into<String>) -> Self {
        Self {
            code: code.to_owned(),
            about: Box::default(),
            effect: Effect::Note,
            message: message.into(),
            remedy: String::new(),
        }
    }

    /// A warning of an earlier release, which stored only its words.
    pub fn stored(words: impl fmt::Display) -> Self {
        Self::note("stored", words.to_string())
    }

    pub fn withholds(code: &str, message: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { effect: Effect::Withholds, ..Self::note(code, message) }.remedy(remedy)
    }

    pub fn refuses(code: &str, message: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { effect: Effect::Refuses, ..Self::note(code, message) }.remedy(remedy)
    }

    pub fn remedy(self, remedy: impl Into<String>) -> Self {
        Self { remedy: remedy.into(), ..self }
    }

    pub fn student(mut self, student: &StudentId) -> Self {
        self.about.student = Some(student.clone());
        self
    }

    pub fn problem(mut self, problem: &ProblemId) -> Self {
        self.about.problem = Some(problem.clone());
        self
    }

    pub fn case(mut self, case: &CaseId) -> Self {
        self.about.case = Some(case.clone());
        self
    }

    pub fn file(mut self, file: &Path) -> Self {
        self.about.file = Some(text::name(file));
        self
    }
}

/// Fails with the first that refuses.
pub fn refuse_on(diagnostics: &[Diagnostic]) -> Result<(), Diagnostic> {
    diagnostics.iter().find(|one| one.effect == Effect::Refuses).cloned().map_or(Ok(()), Err)
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        match self.remedy.is_empty() {
            true => Ok(()),
            false => write!(f, "; {}", self.remedy),
        }
    }
}

impl std::error::Error for Diagnostic {}
