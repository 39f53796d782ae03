//! The class at a glance. All of it follows from the results alone.

use serde::{Deserialize, Serialize};

use super::{CaseId, ProblemId, StudentId, Verdict};

/// Two or more submissions that fail one problem in the same way.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cluster {
    pub problem: ProblemId,
    pub verdict: Verdict,
    pub submissions: Vec<StudentId>,
    /// How many cases each of them fails.
    pub failed_cases: usize,
    /// The failed case with the smallest input.
    pub smallest_case: CaseId,
    /// The likely causes that all of them share.
    pub hints: Vec<String>,
}

/// A case whose expected file may be wrong.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SuspectCase {
    pub problem: ProblemId,
    pub case: CaseId,
    /// The otherwise right submissions that print one and the same other answer.
    pub agreeing: Vec<StudentId>,
    /// How many submissions are otherwise right, `agreeing` included.
    pub otherwise_right: usize,
}
