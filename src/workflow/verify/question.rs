//! What a check works with, and what it gives back.

use crate::base::diagnostic::Diagnostic;
use crate::base::model::Check;
use crate::problem::Problem;
use crate::view::Console;
use crate::workflow::planner::Planner;

pub struct Inquiry<'a> {
    pub planner: &'a Planner,
    pub console: &'a Console,
    pub problem: &'a Problem,
    /// What its reader found that would withhold marks.
    pub doubts: Vec<Diagnostic>,
}

#[derive(Default)]
pub struct Response {
    pub faults: Vec<String>,
    /// Why the question could not be settled.
    pub open: Option<String>,
    /// One of the problem's programs could not be built or run.
    pub breakdown: Option<anyhow::Error>,
    pub notes: Vec<Diagnostic>,
}

/// A cause that several checks meet, such as a checker that does not build, is told once.
pub fn once(cause: &str, earlier: &[Check]) -> String {
    let tells_it = |check: &&Check| check.faults().iter().any(|fault| fault.contains(cause));
    let first = earlier.iter().find(tells_it);
    first.map_or(cause.to_owned(), |check| format!("the cause is given under \"{}\"", check.name))
}
