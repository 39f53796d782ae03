//! All that `run` and `grade` do with programs: judge them, make sure of the failures, explain them.

mod assignment;
mod checks;
mod explain;
mod extras;
mod hints;
mod learner;
mod rivals;
mod suites;

pub use extras::list_tests;
pub use suites::readable;

use super::rerun;
use super::session::Session;
use crate::base::diagnostic::Diagnostic;
use crate::base::model::{Decision, Event, Outcome, State};
use crate::base::text;
use crate::engine::{Job, Options, Pick, Task};
use crate::problem::Solution;
use crate::view::words::Doubt;

#[derive(Clone, Copy, PartialEq)]
pub enum Audience {
    /// One program, whose author is waiting and is worth a few more runs.
    Learner,
    /// Marks depend on it.
    Class,
}

pub struct Assessment {
    /// One for each job.
    pub outcomes: Vec<Outcome>,
    pub diagnostics: Vec<Diagnostic>,
}

/// One program, and what has become of it so far.
struct Judged<'a> {
    solution: &'a Solution,
    outcome: &'a mut Outcome,
    /// The reading that unit tests and checks are run on, where there are several.
    pick: Option<Pick>,
}

/// Every job must judge a solution on its problem's own cases.
pub fn assess(
    session: &Session,
    jobs: &[Job],
    options: Options,
    audience: Audience,
    listen: &mut dyn FnMut(Event),
) -> Assessment {
    let (engine, mut warnings) = (&session.engine, Vec::new());
    // Where there are only unit tests, the files need not make a program of their own.
    let with_cases: Vec<Job> = jobs.iter().filter(|job| !job.cases.is_empty()).cloned().collect();
    let mut judged = engine.run(&with_cases, options, listen).into_iter();
    let outcome = |job: &Job| match job.cases.is_empty() {
        true => Outcome { state: State::Judged, limits: job.limits, ..Outcome::default() },
        false => judged.next().unwrap_or_default(),
    };
    let mut outcomes: Vec<Outcome> = jobs.iter().map(outcome).collect();
    for problem in &session.suite.problems {
        let mut programs = Vec::new();
        for (job, outcome) in jobs.iter().zip(&mut outcomes) {
            if let Task::Judge(solution) = &job.task
                && job.problem.name == problem.name
            {
                programs.push(Judged { solution, outcome, pick: None });
            }
        }
        let mut doubts = Vec::from_iter(record_clean_inputs(&mut programs));

        hints::add(
            engine,
            problem,
            programs.iter_mut().map(|program| &mut *program.outcome).collect(),
        );
        explain::add(engine, problem, &mut programs, audience);
        let is_partial =
            jobs.iter().any(|job| job.only.is_some() && job.problem.name == problem.name);
        extras::add(engine, problem, &mut programs, options, !is_partial, listen);
        if audience == Audience::Class {
            doubts.extend(assignment::check(engine, problem, &mut programs));
        }
        for Judged { solution, outcome, .. } in programs {
            if audience == Audience::Learner {
                learner::add(engine, problem, solution, outcome);
            }
            rerun::add(problem, solution, &session.typed, outcome);
        }
        warnings.extend(
            doubts.iter().map(|doubt| Diagnostic::stored(format!("{}: {doubt}", problem.name))),
        );
    }
    Assessment { outcomes, diagnostics: warnings }
}

/// A pass on an input's clean form is a choice made for the student, so it is written down.
fn record_clean_inputs(programs: &mut [Judged]) -> Option<Doubt> {
    let mut helped = 0;
    for Judged { outcome, .. } in programs {
        let cleaned = outcome.cases.iter().filter(|case| case.clean_input);
        let names = text::listed(cleaned.map(|case| &case.name));
        if !names.is_empty() {
            helped += 1;
            outcome.decisions.push(Decision {
                about: "input".into(),
                chose: format!("the clean form of {names}"),
                why: "the program fails only on the file's CRLF line ends, byte-order mark or \
                      UTF-16"
                    .into(),
            });
        }
    }
    (helped > 0).then_some(Doubt::CleanInputs { programs: helped })
}
