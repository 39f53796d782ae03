//! What became of one program on one problem: facts and verdicts, but no mark.

use serde::{Deserialize, Serialize};

use super::{CaseId, CaseResult, Cause, Decision, Hold, Limits, Verdict};

#[derive(Clone, Debug, Default)]
pub struct Outcome {
    pub state: State,
    /// One for each of the problem's cases, in their order.
    pub cases: Vec<CaseResult>,
    pub language: Option<String>,
    /// The problem's limits, with the language's allowance.
    pub limits: Limits,
    /// Likely causes of the failures. Safe to show to the author.
    pub hints: Vec<String>,
    pub decisions: Vec<Decision>,
    pub sources: Vec<SourceText>,
    /// Why it does not compile.
    pub cause: Option<Cause>,
    /// What the compiler warned of, kept for a program that fails.
    pub warnings: String,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum State {
    /// Every case that was meant to run has a verdict.
    Judged,
    /// It was interrupted, or its other cases are another shard's.
    #[default]
    Unfinished,
    /// With the compiler's words.
    CompileError(String),
    Held(Hold),
    /// The machine, the settings or the problem kept it from being run.
    Fault(String),
    /// Certainly nothing was handed in.
    Missing,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SourceText {
    pub name: String,
    pub text: String,
    /// The file goes on past this text.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub cut: bool,
}

impl State {
    /// Why nothing ran, if there are words for it.
    pub fn message(&self) -> Option<&str> {
        match self {
            Self::CompileError(words) | Self::Fault(words) => Some(words),
            Self::Held(hold) => Some(&hold.finding),
            Self::Judged | Self::Unfinished | Self::Missing => None,
        }
    }

    pub fn has_run(&self) -> bool {
        matches!(self, Self::Judged | Self::Unfinished)
    }
}

impl Outcome {
    pub fn passes_a_case(&self) -> bool {
        self.cases.iter().any(|case| case.verdict == Verdict::Ac)
    }

    pub fn passes_all(&self) -> bool {
        self.state == State::Judged && self.cases.iter().all(|case| case.verdict == Verdict::Ac)
    }

    /// Whether it passes this case and is otherwise right. A program that always prints one thing may
    /// pass a wrong case by luck.
    pub fn vouches_for(&self, name: &CaseId) -> bool {
        let failures = self.cases.iter().filter(|case| case.verdict.is_failure()).count();
        failures <= self.cases.len() / 10
            && self.cases.iter().any(|case| case.name == *name && case.verdict == Verdict::Ac)
    }

    pub fn slowest_ms(&self) -> f64 {
        self.cases.iter().map(|case| case.cpu_ms).fold(0.0, f64::max)
    }

    /// What went wrong that is not the author's doing, if anything did.
    pub fn fault(&self) -> Option<String> {
        match &self.state {
            State::Fault(cause) => Some(cause.clone()),
            _ => self.cases.iter().find(|case| case.verdict == Verdict::Je).map(CaseResult::words),
        }
    }
}
