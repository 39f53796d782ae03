//! Names a submission's mistake, when it fails exactly as a declared wrong solution does.

use std::collections::{BTreeSet, HashSet};

use super::{Engine, Job, Manner};
use crate::model::{CaseResult, SubmissionResult, Verdict};
use crate::problem::{Declared, Problem};

/// Less than this is chance as often as not: cases compared, and wrong outputs among them.
const FEWEST_CASES: usize = 5;
const FEWEST_WRONG: usize = 2;

impl Engine {
    /// Adds hints to this problem's results. It runs nothing unless some result could get one.
    pub fn add_hints(&self, problem: &Problem, results: &mut [&mut SubmissionResult]) {
        let is_telling: Vec<bool> = results
            .iter()
            .map(|result| is_telling(&result.cases))
            .collect();
        let telling = || {
            results
                .iter()
                .zip(&is_telling)
                .filter(|(_, telling)| **telling)
                .map(|(result, _)| &result.cases)
        };
        // Most candidates fall out on the first wrong cases, which is far less work than all cases.
        let firsts: BTreeSet<usize> = telling()
            .flat_map(|cases| wrong(cases).take(FEWEST_WRONG))
            .collect();
        let mut candidates: Vec<&Declared> = problem
            .solutions
            .iter()
            .filter(|declared| declared.hint.is_some() && !firsts.is_empty())
            .collect();
        let mut known = Vec::new();
        for only in [Some(Vec::from_iter(firsts)), None] {
            let job = |declared: &&Declared| Job {
                only: only.clone(),
                ..Job::new(problem, declared.solution.clone())
            };
            let jobs: Vec<Job> = candidates.iter().map(job).collect();
            let judged = self.judge(
                &jobs,
                Manner {
                    reuse: true,
                    ..Manner::default()
                },
                &mut |_| {},
            );
            let fits = |(_, theirs): &(&Declared, SubmissionResult)| {
                telling().any(|own| {
                    wrong(own)
                        .take(FEWEST_WRONG)
                        .all(|at| alike(&own[at], &theirs.cases[at]))
                })
            };
            known = candidates.into_iter().zip(judged).filter(fits).collect();
            candidates = known.iter().map(|(declared, _)| *declared).collect();
        }
        for (result, is_telling) in results.iter_mut().zip(is_telling) {
            let matches = |theirs: &SubmissionResult| {
                result
                    .cases
                    .iter()
                    .zip(&theirs.cases)
                    .all(|(own, their)| own.verdict == Verdict::Skip || alike(own, their))
            };
            let named: HashSet<&String> = known
                .iter()
                .filter(|(_, theirs)| is_telling && matches(theirs))
                .flat_map(|(declared, _)| &declared.hint)
                .collect();
            let hint = if named.len() == 1 {
                named.into_iter().next().cloned()
            } else {
                shared_hint(&result.cases)
            };
            result.hints = Vec::from_iter(hint);
        }
    }
}

fn wrong(cases: &[CaseResult]) -> impl Iterator<Item = usize> {
    (0..cases.len())
        .filter(|&at| cases[at].verdict == Verdict::Wa && cases[at].output_digest.is_some())
}

fn alike(own: &CaseResult, theirs: &CaseResult) -> bool {
    own.verdict == theirs.verdict && own.output_digest == theirs.output_digest
}

/// One and the same output on every case says nothing of its cause.
fn is_telling(cases: &[CaseResult]) -> bool {
    let judged = cases.iter().filter(|case| case.verdict != Verdict::Skip);
    let outcomes: HashSet<_> = judged
        .clone()
        .map(|case| (case.verdict, &case.output_digest))
        .collect();
    judged.count() >= FEWEST_CASES && wrong(cases).count() >= FEWEST_WRONG && outcomes.len() > 1
}

/// How the outputs differ, if every wrong one differs in the same way.
fn shared_hint(cases: &[CaseResult]) -> Option<String> {
    let mut hints = cases
        .iter()
        .filter(|case| case.verdict == Verdict::Wa)
        .flat_map(|case| &case.detail)
        .map(|detail| &detail.hint);
    let first = hints.next().filter(|hint| !hint.is_empty())?;
    hints.all(|hint| hint == first).then(|| first.clone())
}
