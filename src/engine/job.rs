//! What a workflow asks of the engine: one program, some cases and limits. It knows no problem.

use super::compile::Planned;
use super::judge::{Action, OVERRUN};
use crate::base::model::{Limits, ProblemId};
use crate::problem::{Building, Case, Judging};

#[derive(Clone)]
pub struct Job<'a> {
    /// What the problem and the program are called in events.
    pub names: (&'a ProblemId, &'a str),
    pub action: Action,
    /// `None` for [`Action::Check`].
    pub program: Option<Planned>,
    pub args: &'a [String],
    /// With it, a failure counts only once a known-right program has passed under these settings.
    pub proven_under: Option<&'a Building>,
    pub judging: &'a Judging,
    /// The builds of `judging`'s tools, in their order. Empty where no output is ruled on.
    pub tools: Vec<Planned>,
    pub cases: &'a [Case],
    pub extent: Extent,
}

/// How far a job is taken.
#[derive(Clone)]
pub struct Extent {
    /// Before the language's allowance.
    pub limits: Limits,
    /// The cases to run, by their place and in order. The others are `SKIP`.
    pub only: Option<Vec<usize>>,
    /// How many time limits the program may run for.
    pub overrun: f64,
    /// Once it has been stopped for its time, its later cases are not run.
    pub until_timeout: bool,
    /// Its results are evidence, so no failure ends it early.
    pub runs_all: bool,
}

/// How a batch of jobs is run.
#[derive(Clone, Copy)]
pub struct Options {
    /// Results are taken from the cache, and added to it. Builds always are.
    pub reuse: bool,
    pub fail_fast: FailFast,
    /// The user's own commands may suit only this assignment's programs. The caller will weigh their
    /// proof against who has passed, so the engine voids nothing for them.
    pub trusts_own_commands: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum FailFast {
    Never,
    /// A failure ends its own job.
    Job,
    All,
}

impl Options {
    pub const CACHED: Self =
        Self { reuse: true, fail_fast: FailFast::Never, trusts_own_commands: false };
    pub const FRESH: Self = Self { reuse: false, ..Self::CACHED };
}

impl Extent {
    pub fn whole(limits: Limits) -> Self {
        Self { limits, only: None, overrun: OVERRUN, until_timeout: false, runs_all: false }
    }
}

impl<'a> Job<'a> {
    /// A program that needs no checker, no arguments and no proof.
    pub fn new(
        names: (&'a ProblemId, &'a str),
        action: Action,
        program: Planned,
        judging: &'a Judging,
        cases: &'a [Case],
        limits: Limits,
    ) -> Self {
        Self {
            names,
            action,
            program: Some(program),
            args: &[],
            proven_under: None,
            judging,
            tools: Vec::new(),
            cases,
            extent: Extent::whole(limits),
        }
    }

    pub(super) fn wants(&self, at: usize) -> bool {
        self.extent.only.as_ref().is_none_or(|only| only.binary_search(&at).is_ok())
    }

    pub(super) fn fail_fast(&self, of_batch: FailFast) -> FailFast {
        if self.extent.runs_all { FailFast::Never } else { of_batch }
    }
}
