//! What a command asks for, in the terms of a problem. The planner makes a job of it.

use std::borrow::Cow;

use crate::engine::Extent;
use crate::problem::{Case, Problem, Solution, Tool};

#[derive(Clone)]
pub enum Task {
    /// Run a solution, and rule on what it does.
    Judge(Solution),
    /// Run a solution, and keep its output.
    Answer(Solution),
    /// Run one of the problem's own programs on each case's input and arguments, and keep its output.
    Call(Tool),
    Validate(Tool),
    /// Rule on the output that comes with each case.
    Check,
}

/// One task on some cases.
#[derive(Clone)]
pub struct Order<'a> {
    pub problem: &'a Problem,
    pub task: Task,
    pub cases: Cow<'a, [Case]>,
    pub extent: Extent,
}

impl<'a> Order<'a> {
    pub fn new(problem: &'a Problem, task: Task, cases: impl Into<Cow<'a, [Case]>>) -> Self {
        let limits = match task {
            Task::Judge(_) | Task::Answer(_) => problem.limits,
            Task::Call(_) | Task::Validate(_) | Task::Check => problem.judging.tool_limits,
        };
        Self { problem, task, cases: cases.into(), extent: Extent::whole(limits) }
    }

    pub fn judging(problem: &'a Problem, solution: Solution) -> Self {
        Self::new(problem, Task::Judge(solution), &problem.cases)
    }

    /// Makes new answers for these cases. The old ones only widen the output limit.
    pub fn answering(problem: &'a Problem, solution: Solution, cases: &[Case]) -> Self {
        let largest = cases.iter().map(Case::expected_bytes).max().unwrap_or(0);
        let unanswered = Vec::from_iter(cases.iter().map(Case::unanswered));
        let mut order = Self::new(problem, Task::Answer(solution), unanswered);
        order.extent.limits.output_bytes = Some(problem.limits.output_for(largest));
        order
    }

    pub fn only(mut self, places: Option<Vec<usize>>) -> Self {
        self.extent.only = places;
        self
    }

    pub fn solution(&self) -> Option<&Solution> {
        match &self.task {
            Task::Judge(solution) | Task::Answer(solution) => Some(solution),
            Task::Call(_) | Task::Validate(_) | Task::Check => None,
        }
    }

    pub fn program_name(&self) -> &str {
        match &self.task {
            Task::Judge(solution) | Task::Answer(solution) => &solution.name,
            Task::Call(tool) | Task::Validate(tool) => &tool.name,
            Task::Check => "the checker",
        }
    }
}
