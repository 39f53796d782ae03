//! What the runner announces while it works.

use super::{CaseResult, ProblemInfo, SubmissionResult};

/// `Started`, `Case` and `Finished` come in report order, whatever order the work is done in.
#[derive(Clone, Copy, Debug)]
pub enum Event<'a> {
    /// Comes first.
    Planned {
        submissions: usize,
        cases: usize,
    },
    /// So many cases are done by now, in any order.
    Progress {
        cases: usize,
    },
    /// A submission's build is over. `result` has no cases, verdict or score yet.
    Started {
        problem: &'a ProblemInfo,
        result: &'a SubmissionResult,
    },
    Case(&'a CaseResult),
    Finished(&'a SubmissionResult),
}
