//! What the runner announces while it works.

use super::{CaseInfo, CaseResult, SubmissionResult};

/// `Started` and `Case` come in report order, whatever order the work is done in.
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
    /// A submission's cases follow. `result` has no verdict or score yet.
    Started {
        result: &'a SubmissionResult,
        cases: &'a [CaseInfo],
    },
    Case(&'a CaseResult),
}
