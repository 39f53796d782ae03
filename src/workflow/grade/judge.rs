//! Has the engine judge every program of the class, and gives each student an entry.

use super::{Enrolled, Request};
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
    rows: &[Enrolled],
    diagnostics: &mut Vec<Diagnostic>,
) -> anyhow::Result<Vec<Entry>> {
    let problems = &session.set.problems;
    let infos: Vec<ProblemInfo> = problems.iter().map(Problem::info).collect();
    let programs = rows.iter().flat_map(|row| row.programs().zip(problems));
    let jobs = Vec::from_iter(
        programs.filter_map(|(program, problem)| Some(Order::judging(problem, program.ok()?))),
    );
    let fail_fast = if request.fail_fast { FailFast::Job } else { FailFast::Never };
    let mut live = Live::new(&context.console, true);
    let options = Options { fail_fast, ..Options::CACHED };
    let assessment =
        assess(session, &jobs, options, Audience::Class, &mut |event| live.hear(event));
    context.console.end();
    let assessment = assessment?;
    diagnostics.splice(..0, assessment.diagnostics);
    let mut judged = assessment.outcomes.into_iter();

    let entry = |row: &Enrolled| {
        row.entry(&infos, |_, program| {
            let mut outcome = with_sources(session, program, judged.next().unwrap_or_default());
            let doubt = row.submission.hand_in.doubt_on(&outcome, program.entry.is_some());
            if let Some(doubt) = doubt.filter(|_| marks::status(&outcome) == Status::Final) {
                outcome.state = State::Held(doubt);
            }
            outcome
        })
    };
    Ok(rows.iter().map(entry).collect())
}

fn with_sources(session: &Session, solution: &Solution, mut outcome: Outcome) -> Outcome {
    if let Some(files) = solution.source.files()
        && let Ok(copies) = session.planner.builder.copied(files.to_vec())
    {
        outcome.sources = compile::shown_sources(&copies);
    }

    outcome
}
