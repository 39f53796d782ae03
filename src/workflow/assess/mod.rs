//! All that `run` and `grade` do with programs: choose one reading of each, judge it on every part,
//! make sure of the failures, and explain them.

mod assignment;
mod checks;
mod explain;
mod hints;
mod learner;
mod parts;
mod stage;
mod suites;

use anyhow::Result;
pub use parts::Audience;
pub use stage::Stage;
pub use suites::{list_tests, readable};

use super::planner::field::{self, Choice, Field};
use super::planner::{Order, Planner};
use super::rerun;
use super::session::Session;
use crate::base::diagnostic::Diagnostic;
use crate::base::model::{CaseResult, Event, Outcome, State, Status, Verdict};
use crate::engine::compile::{Failure, Planned};
use crate::engine::{FailFast, Options};
use crate::marks;
use crate::problem::{Case, Problem, Solution};
use parts::{Assessed, PartResults};
use stage::Entrant;

pub struct Assessment {
    /// One for each order.
    pub outcomes: Vec<Outcome>,
    pub diagnostics: Vec<Diagnostic>,
}

/// Every order must judge a solution on its problem's own cases.
pub fn assess(
    session: &Session,
    orders: &[Order],
    options: Options,
    audience: Audience,
    listen: &mut dyn FnMut(Event),
) -> Result<Assessment> {
    let (planner, is_class) = (&session.planner, audience == Audience::Class);
    let options = Options { trusts_own_commands: is_class, ..options };
    let stages = stages(session);
    let mut references = Vec::new();
    for stage in &stages {
        let reference = stage.problem.jury.reference.clone().filter(|_| is_class);
        let order = Vec::from_iter(reference.map(|own| Order::judging(stage.problem, own)));
        let options = Options { fail_fast: FailFast::Never, ..options };
        let outcome = judge(planner, &stages, &order, options, &mut |_| {}).pop();
        references.push(assignment::usable_reference(stage.problem, outcome)?);
    }

    let mut outcomes = judge(planner, &stages, orders, options, listen);
    let mut diagnostics = Vec::new();
    for (stage, reference) in stages.iter().zip(references) {
        let problem = stage.problem;
        let own = orders
            .iter()
            .zip(&mut outcomes)
            .filter(|(order, _)| order.problem.name == problem.name);
        let mut programs = Vec::from_iter(own.filter_map(|(order, outcome)| {
            Some(Assessed { solution: order.solution()?, outcome })
        }));
        diagnostics.extend(assignment::remarks(problem, &mut programs, audience));
        hints::add(planner, problem, programs.iter_mut().map(|own| &mut *own.outcome).collect());
        if !problem.cases.is_empty() {
            explain::add(planner, problem, &mut programs, audience);
        }
        if is_class {
            diagnostics.extend(assignment::check(
                planner,
                problem,
                reference.as_ref(),
                &mut programs,
            ));
        }
        for Assessed { solution, outcome } in programs {
            if !is_class {
                learner::add(planner, problem, solution, outcome);
            }
            rerun::add(problem, solution, &session.typed, outcome);
        }
    }
    Ok(Assessment { outcomes, diagnostics })
}

pub fn stages(session: &Session) -> Vec<Stage<'_>> {
    session.set.problems.iter().map(|problem| Stage::new(&session.planner, problem)).collect()
}

/// The outcome of each order's solution on all parts of its problem. Each verdict is announced once.
pub fn judge(
    planner: &Planner,
    stages: &[Stage],
    orders: &[Order],
    options: Options,
    listen: &mut dyn FnMut(Event),
) -> Vec<Outcome> {
    let stage_of =
        |order: &Order| stages.iter().find(|stage| stage.problem.name == order.problem.name);
    let asked = Vec::from_iter(
        orders.iter().filter_map(|order| Some((order, stage_of(order)?, order.solution()?))),
    );
    let read = planner.map(&asked, |_, (_, stage, solution)| stage.field(planner, solution));
    let (mut entrants, mut fields, mut unread) = (Vec::new(), Vec::new(), Vec::new());
    for (&(order, stage, solution), field) in asked.iter().zip(read) {
        unread.push(field.as_ref().err().cloned());
        if let Ok(field) = field {
            entrants.push(Entrant { stage, solution, order: on_trial(order, stage, &field) });
            fields.push(field);
        }
    }

    // Results are announced as they come, unless a later one could replace them or come between.
    let is_live = entrants.iter().all(|own| !own.order.extent.runs_all)
        && stages
            .iter()
            .all(|stage| stage.problem.parts().count() == 1 && !stage.problem.cases.is_empty());
    let options = match options.fail_fast {
        FailFast::All if !is_live => Options { fail_fast: FailFast::Job, ..options },
        _ => options,
    };
    let mut choices = field::settle(fields, |due| {
        let due = Vec::from_iter(due.iter().map(|&(at, reading)| (&entrants[at], reading)));
        stage::judge(planner, &due, options, &mut |event| {
            if is_live || event.is_progress() {
                listen(event)
            }
        })
    })
    .into_iter();

    let mut outcomes = Vec::new();
    for ((order, stage, solution), unread) in asked.into_iter().zip(unread) {
        let choice = match unread {
            Some(failure) => Choice { trial: Err(failure), unsure: None, decisions: Vec::new() },
            None => choices.next().expect("each field has one"),
        };
        let mut outcome = conclude(planner, stage, solution, choice);
        if !is_live {
            leave_out_what_was_not_asked(order, options.fail_fast, &mut outcome);
            announce(order, &outcome, listen);
        }
        outcomes.push(outcome);
    }
    outcomes
}

/// Where results are evidence, no filter, shard or early failure may bear on the choice.
fn on_trial<'a>(order: &Order<'a>, stage: &Stage, field: &Field) -> Order<'a> {
    let mut order = order.clone();
    if !field.is_certain() || field.readings[0].iter().any(|ways| ways.len() > 1) {
        (order.extent.runs_all, order.extent.only) = (true, None);
        let is_telling = |case: &&Case| stage.telling.names.contains(&case.name);
        for case in order.problem.left_out.iter().filter(is_telling) {
            order.cases.to_mut().push(case.clone());
        }
    }
    order
}

fn conclude(
    planner: &Planner,
    stage: &Stage,
    solution: &Solution,
    choice: Choice<PartResults>,
) -> Outcome {
    let remember = |problem: &Problem, spec: Planned| {
        if !problem.cases.is_empty() && !planner.cancel.is_set() {
            _ = planner.subject(problem, solution).choice.set(spec);
        }
    };
    let mut outcome = match choice.trial {
        Ok(trial) => {
            trial[0].spec.iter().for_each(|spec| remember(stage.problem, spec.clone()));
            stage.join(&trial)
        }
        Err(failure) => {
            let failure = if planner.cancel.is_set() { Failure::Cancelled } else { failure };
            remember(stage.problem, Err(failure.clone()));
            marks::unrun(&stage.info, failure.into())
        }
    };
    if let Some(hold) = choice.unsure
        && !outcome.passes_all()
        && marks::status(&outcome) == Status::Final
    {
        outcome.state = State::Held(hold);
    }
    // A rival that was cut short might have done better.
    if planner.cancel.is_set() && choice.decisions.iter().any(|one| one.about == "entry") {
        outcome.state = State::Unfinished;
    }
    outcome.decisions.splice(..0, choice.decisions);
    outcome
}

fn leave_out_what_was_not_asked(order: &Order, fail_fast: FailFast, outcome: &mut Outcome) {
    let mut has_failed = false;
    for (at, result) in outcome.cases.iter_mut().enumerate() {
        let is_anothers = order.extent.only.as_ref().is_some_and(|only| !only.contains(&at));
        if is_anothers && outcome.state == State::Judged {
            outcome.state = State::Unfinished;
        }
        if is_anothers || (has_failed && fail_fast != FailFast::Never) {
            *result = CaseResult::skipped(&result.name);
        }
        has_failed |= result.verdict.is_failure();
    }
}

fn announce(order: &Order, outcome: &Outcome, listen: &mut dyn FnMut(Event)) {
    listen(Event::Started {
        problem: &order.problem.name,
        program: order.program_name(),
        limits: outcome.limits,
        cases: outcome.cases.iter().map(|case| &case.name).collect(),
    });
    let ran = outcome.cases.iter().filter(|case| case.verdict != Verdict::Skip);
    ran.for_each(|case| listen(Event::Case(case)));
}
