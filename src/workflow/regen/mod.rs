//! `regen`: makes inputs and expected outputs. A file changes only to what a clean run has produced.

mod answers;
mod inline;
mod inputs;
pub mod plan;
mod record;
pub mod runs;
mod save;
mod step;
pub mod validation;

use anyhow::{Context as _, Result, ensure};

use super::session::{Machine, Selection};
use super::{Context, UNSAVED, given_or_reference};

use crate::base::model::{Exit, Verdict};
use crate::problem::Solution;
use crate::view::regen::{Change, ChangeLog};
use plan::Planning;
pub use record::LIST;
pub use step::Aim;

pub struct Request {
    pub selection: Selection,
    pub machine: Machine,
    /// `None` takes each problem's reference.
    pub solution: Option<Solution>,
    pub aim: Aim,
}

pub fn run(request: &Request, context: &Context) -> Result<Exit> {
    let (console, given, aim) = (&context.console, request.solution.as_ref(), request.aim);
    let loaded = request.selection.load()?;
    let mut starts = Vec::new();
    for problem in &loaded.set.problems {
        let origin = problem.origin().display();
        let has_answers = !problem.judging.is_dialogue() || problem.jury.answers_by_interactor;
        ensure!(
            has_answers || problem.jury.is_regenerated || !problem.jury.origins.is_empty(),
            "{origin} is interactive or multi-pass, so no single output is its answer"
        );
        ensure!(
            problem.archive.is_none() || aim.check,
            "files within {origin} cannot be rewritten; unpack it first"
        );
        let solution = has_answers.then(|| given_or_reference(given, problem)).transpose()?;
        starts.push((solution, inline::InlineCases::read(problem)?));
    }
    // No time limit is derived here, since the answers may be stale.
    loaded.check_language(given)?;
    loaded.show_warnings(console);
    let session = loaded.start(&request.machine, context)?;
    let (mut tally, mut exit) = (ChangeLog::new(console, aim.check), Exit::Passed);
    for (problem, (solution, tables)) in session.set.problems.iter().zip(starts) {
        let planning = Planning::new(&session.planner, console, problem, aim)?;
        let steps = planning.steps(solution.as_ref())?;
        let mut moved = Vec::new();
        if !aim.check {
            moved = save::all(problem, &planning.record, &tables, &steps).context(UNSAVED)?;
        }
        for step in &steps {
            tally.show(&step.place, &step.change);
            exit = exit.max(exit_for(&step.change, aim));
        }
        moved.iter().for_each(|note| console.tell(note));
    }
    tally.finish();
    Ok(exit)
}

fn exit_for(change: &Change, aim: Aim) -> Exit {
    match change {
        Change::None => Exit::Passed,
        Change::Added | Change::Replaced(_) | Change::Removed if !aim.check => Exit::Passed,
        Change::Failed(_, run) if run.verdict == Verdict::Je => Exit::JudgeError,
        _ => Exit::Failed,
    }
}
