//! The problem's own checkers and interactors, built.

use super::facts::{Facts, fault};
use crate::base::model::Reason;
use crate::engine::compile::Program;
use crate::exec::Execution;
use crate::problem::Tool;

/// Names in a checker's working folder.
pub const INPUT: &str = "case.in";
pub const ANSWER: &str = "case.ans";
pub const OUTPUT: &str = "program.out";
pub const FEEDBACK: &str = "feedback/";

/// What judging needs of a problem, built.
#[derive(Clone, Default)]
pub struct Tools {
    pub checkers: Vec<Built>,
    pub interactor: Option<Built>,
}

#[derive(Clone)]
pub struct Built {
    pub tool: Tool,
    pub program: Program,
}

/// Returned in place of a ruling when the work is interrupted.
#[derive(Debug)]
pub struct Interrupted;

impl std::fmt::Display for Interrupted {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("interrupted")
    }
}

impl std::error::Error for Interrupted {}

impl Built {
    /// How it failed, if it did not end by itself within its limits.
    pub fn breakdown(&self, execution: &Execution) -> Option<Reason> {
        let ended = Execution { exit_code: execution.exit_code.map(|_| 0), ..execution.clone() };
        fault(&Facts { execution: ended, ..Facts::default() }, self.program.limits)
            .map(|(_, how)| how)
    }
}
