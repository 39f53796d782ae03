//! Puts the results of unit tests and checks after those of the ordinary cases.

use anyhow::{Result, bail};

use super::rivals::{Contest, Trial};
use super::suites::{self, Harness};
use super::{Judged, checks};
use crate::base::model::{CaseResult, Event, Outcome, ProblemInfo, State};
use crate::engine::judge::Interrupted;
use crate::engine::{Engine, FailFast, Options};
use crate::problem::{Problem, Solution, Test};
use crate::workflow::session::Session;

/// Finds out which unit tests there are: from the reference, so that no submission can change the list.
/// A learner who has no reference gets the tests that a kit lists, or else those that `own` shows.
pub fn list_tests(session: &mut Session, own: Option<&Solution>) -> Result<()> {
    for problem in &mut session.suite.problems {
        let (reference, mut listings) = (problem.jury.reference.as_ref(), Vec::new());

        for suite in &problem.extras.suites {
            if reference.is_none() && own.is_some() && !suite.listed.is_empty() {
                listings.push(Ok(suite.listed.iter().map(|test| Test::new(suite, test)).collect()));
                continue;
            }
            let Some(solution) = reference.or(own) else {
                bail!(
                    "{} has [[tests]] but no `reference`; name a right solution in its \
                     problem.toml, since the list of tests comes from running it",
                    problem.origin().display()
                );
            };
            let harness = Harness::new(&session.engine, problem, suite);
            listings.push(
                match harness.and_then(|harness| harness.list(solution, reference.is_some())) {
                    Err(error) if error.is::<Interrupted>() => return Err(error),
                    listed => listed.map_err(|error| {
                        format!("the tests {:?} cannot be run: {error:#}", suite.name)
                    }),
                },
            );
        }
        problem.extras.listings = Some(listings);
    }
    Ok(())
}

/// `are_due` is false where they are another shard's.
pub fn add(
    engine: &Engine,
    problem: &Problem,
    programs: &mut [Judged],
    options: Options,
    are_due: bool,
    listen: &mut dyn FnMut(Event),
) {
    let is_over = |program: &Judged| {
        options.fail_fast != FailFast::Never
            && program.outcome.cases.iter().any(|case| case.verdict.is_failure())
    };
    let can_run =
        |program: &Judged| are_due && program.outcome.state == State::Judged && !is_over(program);
    let info = problem.info();
    let all = &info.cases;
    let each = Options { fail_fast: FailFast::Never, ..options };
    let mut progress = |event: Event| {
        if matches!(event, Event::Planned { .. } | Event::Progress { .. }) {
            listen(event)
        }
    };
    let mut judge = |programs: &mut [Judged]| {
        for listed in problem.extras.listed() {
            let mut due = Vec::from_iter(programs.iter_mut().filter(|program| can_run(program)));
            suites::add(engine, problem, listed, &mut due, each, &mut progress);
        }
        for check in &problem.extras.checks {
            let mut due = Vec::from_iter(programs.iter_mut().filter(|program| can_run(program)));
            checks::add(engine, problem, check, &mut due, each);
        }
    };
    let mut contests = Vec::new();
    for (at, program) in programs.iter_mut().enumerate() {
        if all.len() > problem.cases.len()
            && can_run(program)
            && let Some(contest) = Contest::of(engine, problem, &info, program)
        {
            program.pick = Some(contest.likeliest().clone());
            contests.push((at, contest, program.outcome.clone()));
        }
    }
    judge(programs);
    for (at, contest, before) in contests {
        hold_contest(&contest, &info, &mut programs[at], &before, &mut judge);
    }
    for Judged { outcome, solution, .. } in programs {
        let first = problem.cases.len();
        if !are_due && all.len() > first && outcome.state == State::Judged {
            outcome.state = State::Unfinished;
        }
        outcome
            .cases
            .extend(all[outcome.cases.len()..].iter().map(|case| CaseResult::skipped(&case.name)));
        if first == 0 {
            let cases = all.iter().map(|case| &case.name).collect();
            listen(Event::Started {
                problem: &problem.name,
                program: &solution.name,
                limits: outcome.limits,
                cases,
            });
        }
        outcome.cases[first..].iter().for_each(|case| listen(Event::Case(case)));
    }
}

/// Judges the other readings of a hand-in, each from the outcome `before` any test, and keeps the one that counts.
fn hold_contest(
    contest: &Contest,
    info: &ProblemInfo,
    program: &mut Judged,
    before: &Outcome,
    judge: &mut dyn FnMut(&mut [Judged]),
) {
    let mut trials =
        vec![Trial { pick: contest.likeliest().clone(), outcome: program.outcome.clone() }];
    trials.extend(
        contest
            .others(program.outcome)
            .into_iter()
            .map(|pick| Trial { pick, outcome: before.clone() }),
    );
    let mut others = Vec::from_iter(trials[1..].iter_mut().map(|trial| Judged {
        solution: program.solution,
        pick: Some(trial.pick.clone()),
        outcome: &mut trial.outcome,
    }));
    judge(&mut others);
    *program.outcome = contest.settle(info, trials);
}
