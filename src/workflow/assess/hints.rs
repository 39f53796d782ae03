//! Names a submission's mistake, when it fails exactly as a declared wrong solution does.

use std::collections::{BTreeSet, HashSet};

use crate::base::model::{CaseResult, Outcome, Verdict};
use crate::engine::Options;
use crate::problem::{Declared, Problem};
use crate::workflow::planner::{Order, Planner};

/// Less than this is chance as often as not: cases compared, and wrong outputs among them.
const FEWEST_CASES: usize = 5;
const FEWEST_WRONG: usize = 2;

/// Adds hints to outcomes of this problem. It runs nothing unless some outcome could get one.
pub fn add(planner: &Planner, problem: &Problem, outcomes: Vec<&mut Outcome>) {
    let all = outcomes.iter().map(|outcome| &outcome.cases[..problem.cases.len()]);
    let telling: Vec<&[CaseResult]> = all.filter(|cases| is_telling(cases)).collect();
    let mistakes = likely_mistakes(planner, problem, &telling);
    for outcome in outcomes {
        let fails_alike = |theirs: &Outcome| {
            let mut pairs = outcome.cases.iter().zip(&theirs.cases);
            pairs.all(|(own, their)| own.verdict == Verdict::Skip || alike(own, their))
                && is_telling(&outcome.cases[..problem.cases.len()])
        };
        let fitting = mistakes.iter().filter(|(_, theirs)| fails_alike(theirs));
        let named: HashSet<&String> = fitting.flat_map(|(declared, _)| &declared.hint).collect();
        outcome.hints = match named.len() {
            1 => named.into_iter().cloned().collect(),
            _ => Vec::from_iter(shared_hint(&outcome.cases[..problem.cases.len()])),
        };
    }
}

/// The declared mistakes that begin to fail as one of these submissions does, with their outcomes.
fn likely_mistakes<'p>(
    planner: &Planner,
    problem: &'p Problem,
    submissions: &[&[CaseResult]],
) -> Vec<(&'p Declared, Outcome)> {
    if submissions.is_empty() {
        return Vec::new();
    }
    let run = |mistakes: Vec<&'p Declared>, only: Option<Vec<usize>>| {
        let job = |declared: &&Declared| {
            Order::judging(problem, declared.solution.clone()).only(only.clone())
        };
        let jobs: Vec<Order> = mistakes.iter().map(job).collect();
        mistakes.into_iter().zip(planner.run(&jobs, Options::CACHED, &mut |_| {}))
    };
    // Most fall out on the first wrong cases, which is far less work than all cases.
    let first_wrong = |cases| wrong(cases).take(FEWEST_WRONG);
    let firsts: BTreeSet<usize> = submissions.iter().flat_map(|cases| first_wrong(cases)).collect();
    let begins_alike = |theirs: &Outcome| {
        submissions.iter().any(|own| first_wrong(own).all(|at| alike(&own[at], &theirs.cases[at])))
    };
    let hinted = problem.jury.solutions.iter().filter(|declared| declared.hint.is_some());
    let tried = run(hinted.collect(), Some(Vec::from_iter(firsts)));
    let likely = tried.filter(|(_, theirs)| begins_alike(theirs));
    run(likely.map(|(declared, _)| declared).collect(), None).collect()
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
    let outcomes: HashSet<_> =
        judged.clone().map(|case| (case.verdict, &case.output_digest)).collect();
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
