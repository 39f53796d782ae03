//! What the steps of an assessment hand to each other.

use crate::base::model::{CaseInfo, CaseResult, Detail, Outcome, Verdict};
use crate::engine::compile::Planned;
use crate::problem::Solution;

#[derive(Clone, Copy, PartialEq)]
pub enum Audience {
    /// One program, whose author is waiting and is worth a few more runs.
    Learner,
    /// Marks depend on it.
    Class,
}

/// One program, and what has become of it so far.
pub struct Assessed<'a> {
    pub solution: &'a Solution,
    pub outcome: &'a mut Outcome,
}

/// What became of one reading on one part.
pub struct PartResult {
    /// The way that it was built, where the part builds it.
    pub spec: Option<Planned>,
    pub outcome: Outcome,
}

/// One for each part, in their order.
pub type PartResults = Vec<PartResult>;

pub fn unbuilt(cases: &[CaseInfo], words: &str, said: &str) -> Vec<CaseResult> {
    let result = |case: &CaseInfo| CaseResult {
        detail: Some(Box::new(Detail { stderr: said.to_owned(), ..Detail::default() })),
        ..CaseResult::new(&case.name, Verdict::Ce, Some(words.to_owned().into()))
    };
    cases.iter().map(result).collect()
}
