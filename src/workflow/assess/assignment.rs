//! Checks the assignment before its failures are charged to the class.

use std::collections::BTreeSet;

use super::Judged;
use crate::base::model::{CaseResult, Outcome, Reason, Source, State, Verdict};
use crate::engine::{Engine, Job, Options};
use crate::problem::Problem;
use crate::view::words::Doubt;

fn passes_a_case(outcome: &Outcome) -> bool {
    outcome.cases.iter().any(|case| case.verdict == Verdict::Ac)
}

fn is_charged(case: &CaseResult) -> bool {
    case.verdict.is_failure() && case.verdict != Verdict::Je
}

fn has_failure(outcome: &Outcome) -> bool {
    matches!(outcome.state, State::CompileError(_)) || outcome.cases.iter().any(is_charged)
}

pub fn check(engine: &Engine, problem: &Problem, programs: &mut [Judged]) -> Vec<Doubt> {
    let judge = |reference| {
        engine.run(&[Job::judging(problem, reference)], Options::CACHED, &mut |_| {}).remove(0)
    };
    let reference = problem
        .jury
        .reference
        .clone()
        .filter(|_| !problem.cases.is_empty())
        .map(judge)
        .filter(|outcome| outcome.state != State::Unfinished);
    let mut doubts = Vec::new();
    if let Some(reference) = &reference {
        let failed = reference.cases.iter().filter(|case| case.verdict.is_failure());
        let failed = Vec::from_iter(failed.map(|case| (case.name.clone(), case.verdict)));
        doubts.extend(reference.state.message().map(|why| Doubt::ReferenceUnbuilt(why.to_owned())));
        doubts.extend((!failed.is_empty()).then_some(Doubt::ReferenceFails(failed)));
        let is_hopeless = has_failure(reference)
            && !passes_a_case(reference)
            && !programs.iter().any(|program| passes_a_case(program.outcome));
        // A folder gets a built-in reference by its name alone, which proves nothing about its cases.
        let is_built_in = problem
            .jury
            .reference
            .as_ref()
            .is_some_and(|own| matches!(own.source, Source::Builtin(..)));
        if is_hopeless && !is_built_in {
            programs.iter_mut().for_each(|program| void(program.outcome));
        }
    }
    // Unit tests are listed by running the reference, which has proved them.
    if problem.cases.is_empty() {
        return doubts;
    }
    let outcomes = programs.iter().map(|program| &*program.outcome).chain(&reference);
    let proven: BTreeSet<_> = outcomes
        .filter(|outcome| passes_a_case(outcome))
        .map(|outcome| &outcome.language)
        .collect();
    let in_doubt = programs.iter().filter(|program| {
        has_failure(program.outcome) && !proven.contains(&program.outcome.language)
    });
    let unproven = in_doubt.filter(|program| !has_known_right(engine, problem, program));
    let languages: BTreeSet<String> =
        unproven.flat_map(|program| program.outcome.language.clone()).collect();
    doubts.extend(languages.into_iter().map(Doubt::Unproven));
    doubts
}

/// The engine's own proof says nothing of the teacher's files that are built with a program.
fn has_known_right(engine: &Engine, problem: &Problem, program: &Judged) -> bool {
    let spec = engine.solution_spec(problem, program.solution);
    let is_known = |spec: std::sync::Arc<crate::engine::compile::BuildSpec>| {
        spec.language().is_some_and(|language| language.known_right().is_some())
    };
    let building = &problem.building;
    building.driver.is_none() && building.provide.is_empty() && spec.is_ok_and(is_known)
}

fn void(outcome: &mut Outcome) {
    if let State::CompileError(words) = &outcome.state {
        outcome.state = State::Fault(format!("{}\n{words}", Reason::NothingPasses));
    }
    for case in outcome.cases.iter_mut().filter(|case| is_charged(case)) {
        (case.verdict, case.message) = (Verdict::Je, Some(Reason::NothingPasses));
    }
}
