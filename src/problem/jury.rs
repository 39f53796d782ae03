//! The programs with which a problem is made and checked. They bear on no submission's verdict.

use globset::GlobMatcher;

use super::{Case, Tool};
use crate::model::{Source, Verdict, folders_of};

#[derive(Clone, Debug, Default)]
pub struct Jury {
    pub reference: Option<Solution>,
    pub solutions: Vec<Declared>,
    /// Called with `SEED SIZE`.
    pub generator: Option<Tool>,
    pub validators: Vec<Tool>,
    /// Knows the inputs' form, and so makes them simpler faster than `stress` alone can.
    pub shrinker: Option<Tool>,
    /// The command that draws how an input's answer comes about.
    pub trace_command: Option<String>,
    /// Cases that test the validators and the checker, not solutions.
    pub probes: Vec<Probe>,
    /// An expected file may hold data for the checker, and need not be a right output itself.
    pub answers_are_data: bool,
}

/// With an `output` in its case, the checker is tested; without one, the validators.
#[derive(Clone, Debug)]
pub struct Probe {
    pub case: Case,
    pub is_valid: bool,
}

/// How the time limit stands to the declared solutions' times.
#[derive(Clone, Copy, Debug)]
pub struct Timing {
    /// No limit was given: it is the slowest right time by `above_right`, rounded up to this step.
    pub derive_step_ms: Option<u64>,
    pub above_right: f64,
    /// A too-slow solution should take this many times the limit.
    pub below_slow: f64,
}

impl Default for Timing {
    fn default() -> Self {
        Self {
            derive_step_ms: None,
            above_right: 2.0,
            below_slow: 1.5,
        }
    }
}

/// A program to be judged, and how to build and call it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Solution {
    pub name: String,
    pub source: Source,
    pub args: Vec<String>,
    pub language: Option<String>,
    pub entry: Option<String>,
}

impl Solution {
    pub fn new(name: impl Into<String>, source: Source) -> Self {
        Self {
            name: name.into(),
            source,
            args: Vec::new(),
            language: None,
            entry: None,
        }
    }
}

/// A solution that the problem ships, with what is expected of it.
#[derive(Clone, Debug)]
pub struct Declared {
    pub solution: Solution,
    pub expectations: Vec<Expectation>,
    /// Names its mistake, for submissions that fail as it does.
    pub hint: Option<String>,
}

#[derive(Clone, Debug, Default)]
pub struct Expectation {
    /// The cases or folders that it is about; all without one.
    pub cases: Option<GlobMatcher>,
    /// Some case must get one of these; empty asks for none.
    pub required: Vec<Verdict>,
    /// Every case must get one of these; empty permits all.
    pub permitted: Vec<Verdict>,
    /// The lowest and the highest.
    pub score: Option<(f64, f64)>,
    /// The problem's grader accepts it, with less than the best score.
    pub partial: bool,
    /// The checker must say this of some case.
    pub message: Option<String>,
    /// Its times bound the time limit from below.
    pub bounds_limit: bool,
}

impl Expectation {
    pub fn covers(&self, case: &str) -> bool {
        let matches = |glob: &GlobMatcher| {
            glob.is_match(case) || folders_of(case).any(|folder| glob.is_match(folder))
        };
        self.cases.as_ref().is_none_or(matches)
    }

    pub fn is_right(&self) -> bool {
        self.cases.is_none() && self.permitted == [Verdict::Ac]
    }
}

impl Jury {
    pub fn owns(&self, source: &Source) -> bool {
        let declared = self.solutions.iter().map(|declared| &declared.solution);
        declared
            .chain(&self.reference)
            .any(|own| own.source == *source)
    }
}
