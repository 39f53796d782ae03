//! The class at a glance. All of it follows from the results alone.

use serde::{Deserialize, Serialize};

use super::{CaseId, ProblemId, StudentId, Verdict};

/// Two or more submissions that fail one problem in the same way.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cluster {
    pub problem: ProblemId,
    pub verdict: Verdict,
    pub submissions: Vec<StudentId>,
    /// What went wrong for all of them, where more is known than the verdict.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<String>,
    /// How many cases each of them fails; 0 where they do not compile.
    pub failed_cases: usize,
    /// The failed case with the smallest input; empty where they do not compile.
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
