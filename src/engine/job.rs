//! What a workflow asks of the engine.

use std::borrow::Cow;

use crate::base::model::Limits;
use crate::engine::compile::Planned;
use crate::engine::judge::OVERRUN;
use crate::problem::{Case, Problem, Solution, Tool};

#[derive(Clone)]
pub enum Task {
    /// Run a solution, and rule on what it does.
    Judge(Solution),
    /// Run a solution, and keep its output.
    Answer(Solution),
    /// Run a solution, and keep the text that it reports, however it ends.
    Capture(Solution),
    /// Run one of the problem's own programs on each case's input and arguments, and keep its output.
    Call(Tool),
    Validate(Tool),
    /// Rule on the output that comes with each case.
    Check,
}

/// One task on some cases.
#[derive(Clone)]
pub struct Job<'a> {
    pub problem: &'a Problem,
    pub task: Task,
    pub cases: Cow<'a, [Case]>,
    /// The cases to run, by their place and in order. The others are `SKIP`.
    pub only: Option<Vec<usize>>,
    /// Before the language's allowance.
    pub limits: Limits,
    /// How many time limits the program may run for.
    pub overrun: f64,
    /// Once it has been stopped for its time, its later cases are not run.
    pub until_timeout: bool,
    /// The build to run, in place of the one that is chosen for the task's solution.
    pub program: Option<Planned>,
}

/// How a batch of jobs is run.
#[derive(Clone, Copy)]
pub struct Options {
    /// Results are taken from the cache, and added to it. Builds always are.
    pub reuse: bool,
    pub fail_fast: FailFast,
}

#[derive(Clone, Copy, PartialEq)]
pub enum FailFast {
    Never,
    /// A failure ends its own job.
    Job,
    All,
}

impl Options {
    pub const CACHED: Self = Self { reuse: true, fail_fast: FailFast::Never };
    pub const FRESH: Self = Self { reuse: false, ..Self::CACHED };
}

impl<'a> Job<'a> {
    pub fn new(problem: &'a Problem, task: Task, cases: impl Into<Cow<'a, [Case]>>) -> Self {
        let limits = match task {
            Task::Judge(_) | Task::Answer(_) | Task::Capture(_) => problem.limits,
            Task::Call(_) | Task::Validate(_) | Task::Check => problem.judging.tool_limits,
        };
        Self {
            problem,
            task,
            cases: cases.into(),
            only: None,
            limits,
            overrun: OVERRUN,
            until_timeout: false,
            program: None,
        }
    }

    pub fn judging(problem: &'a Problem, solution: Solution) -> Self {
        Self::new(problem, Task::Judge(solution), &problem.cases)
    }

    /// Makes new answers for these cases. The old ones only widen the output limit.
    pub fn answering(problem: &'a Problem, solution: Solution, cases: &[Case]) -> Self {
        let largest = cases.iter().map(Case::expected_bytes).max().unwrap_or(0);
        let unanswered = Vec::from_iter(cases.iter().map(Case::unanswered));
        let mut job = Self::new(problem, Task::Answer(solution), unanswered);
        job.limits.output_bytes = Some(job.limits.output_for(largest));
        job
    }

    pub fn program_name(&self) -> &str {
        match &self.task {
            Task::Judge(solution) | Task::Answer(solution) | Task::Capture(solution) => {
                &solution.name
            }
            Task::Call(tool) | Task::Validate(tool) => &tool.name,
            Task::Check => "the checker",
        }
    }

    pub(super) fn wants(&self, at: usize) -> bool {
        self.only.as_ref().is_none_or(|only| only.binary_search(&at).is_ok())
    }
}
