//! What the engine announces while it works.

use super::{CaseId, CaseResult, Limits, Outcome, ProblemId};

/// `Started`, `Case` and `Ended` come in the jobs' order, whatever order the work is done in.
#[derive(Clone, Debug)]
pub enum Event<'a> {
    /// Comes first.
    Planned {
        cases: usize,
    },
    /// So many cases are done by now, in any order.
    Progress {
        cases: usize,
    },
    Started {
        problem: &'a ProblemId,
        program: &'a str,
        limits: Limits,
        cases: Vec<&'a CaseId>,
    },
    Case(&'a CaseResult),
    /// The job at this place is over.
    Ended(usize, &'a Outcome),
}

impl Event<'_> {
    /// Whether it only says how far the work has come.
    pub fn is_progress(&self) -> bool {
        matches!(self, Self::Planned { .. } | Self::Progress { .. })
    }
}
