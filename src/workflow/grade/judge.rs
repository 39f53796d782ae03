//! Has the engine judge every program of the class, and gives each student an entry.

use super::class::{HandIn, Task};
use super::{Request, Row};
use crate::base::diagnostic::Diagnostic;
use crate::base::model::{Entry, Outcome, ProblemInfo, State, Status};
use crate::engine::compile;
use crate::engine::{FailFast, Options};
use crate::marks;
use crate::problem::{Problem, Solution};
use crate::view::terminal::Live;
use crate::workflow::Context;
use crate::workflow::assess::{Audience, assess};
use crate::workflow::planner::Order;
use crate::workflow::session::Session;

pub fn entries(
    request: &Request,
    context: &Context,
    session: &Session,
    rows: &[Row],
    diagnostics: &mut Vec<Diagnostic>,
) -> anyhow::Result<Vec<Entry>> {
    let problems = &session.suite.problems;
    let infos: Vec<ProblemInfo> = problems.iter().map(Problem::info).collect();
    let tasks = || rows.iter().flat_map(|row| row.tasks.iter().enumerate());
    let job = |(at, task): (usize, &Task)| match &task.hand_in {
        HandIn::Program(solution) => Some(Order::judging(&problems[at], solution.clone())),
        HandIn::Settled(_) => None,
    };
    let jobs: Vec<Order> = tasks().filter_map(job).collect();
    let fail_fast = if request.fail_fast { FailFast::Job } else { FailFast::Never };
    let mut live = Live::new(&context.console, true);
    let options = Options { fail_fast, ..Options::CACHED };
    let assessment =
        assess(session, &jobs, options, Audience::Class, &mut |event| live.hear(event));
    context.console.end();
    let assessment = assessment?;
    diagnostics.splice(..0, assessment.diagnostics);
    let mut judged = assessment.outcomes.into_iter();

    let mut outcomes = Vec::new();
    for (at, task) in tasks() {
        let outcome = match &task.hand_in {
            HandIn::Program(solution) => {
                with_sources(session, solution, judged.next().unwrap_or_default())
            }
            HandIn::Settled(state) => marks::unrun(&infos[at], state.clone()),
        };
        outcomes.push(with_intake(task, outcome));
    }

    let mut outcomes = outcomes.into_iter();
    Ok(rows
        .iter()
        .map(|row| row.entry(&infos, outcomes.by_ref().take(infos.len()).collect()))
        .collect())
}

/// Adds what intake chose, and holds work that fell short while a part of it could not be read.
fn with_intake(task: &Task, mut outcome: Outcome) -> Outcome {
    outcome.decisions.splice(..0, task.decisions.iter().cloned());
    for decision in &outcome.decisions {
        log::debug!("{decision:?}");
    }
    if let Some(doubt) = task.doubt(&outcome)
        && marks::status(&outcome) == Status::Final
    {
        outcome.state = State::Held(doubt);
    }
    outcome
}

fn with_sources(session: &Session, solution: &Solution, mut outcome: Outcome) -> Outcome {
    if let Some(files) = solution.source.files()
        && let Ok(copies) = session.planner.builder.copied(files.to_vec())
    {
        outcome.sources = compile::shown_sources(&copies);
    }

    outcome
}
