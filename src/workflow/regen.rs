//! `regen`: rewrites expected outputs. A file changes only to what a clean run has produced.

use std::fs::File;
use std::io;
use std::path::Path;

use anyhow::{Result, ensure};

use super::session::{Machine, Selection};
use super::{Context, given_or_reference, must_have_run};
use crate::engine::{Engine, Job, Options, Task};
use crate::fs::Staged;
use crate::model::{CaseResult, Comparison, Event, Exit, Mode, Verdict};
use crate::problem::{Case, Problem, Solution};
use crate::view::regen::{Change, Tally};
use crate::view::terminal::Live;
use crate::{caps, compare};

pub struct Request {
    pub selection: Selection,
    pub machine: Machine,
    /// `None` takes each problem's reference.
    pub solution: Option<Solution>,
    /// Nothing is written.
    pub check: bool,
    /// Only cases without an expected file are run.
    pub missing: bool,
}

pub fn run(request: &Request, context: &Context) -> Result<Exit> {
    let (console, given, mut loaded) = (
        &context.console,
        request.solution.as_ref(),
        request.selection.load()?,
    );
    let mut solutions = Vec::new();
    for problem in &mut loaded.suite.problems {
        let origin = problem.origin().display();
        ensure!(
            !problem.judging.is_dialogue(),
            "{origin} is interactive or multi-pass, so no single output is its answer"
        );
        ensure!(
            problem.archive.is_none() || request.check,
            "files within {origin} cannot be rewritten; unpack it first"
        );
        solutions.push(given_or_reference(given, problem)?);
        problem
            .cases
            .retain(|case| !(request.missing && case.has_expected));
        // A limit cannot be derived from answers that may be stale.
        if problem.timing.derive_step_ms.is_some() {
            problem.limits.time_ms = caps::DERIVING_SECONDS * 1000;
        }
    }
    loaded.check_language(given)?;
    loaded.show_warnings(console);
    let session = loaded.start(&request.machine, context)?;
    let (mut live, mut tally) = (Live::new(console, true), Tally::new(console, request.check));
    for (problem, solution) in session.suite.problems.iter().zip(solutions) {
        let answers = answer(&session.engine, problem, solution, &mut |event| {
            live.hear(event)
        })?;
        let changes = changes(&session.engine, problem, &answers)?;
        console.end();
        for ((case, answer), mut change) in problem.cases.iter().zip(&answers).zip(changes) {
            if let (Change::Added | Change::Replaced(_), Some(fresh), false) =
                (&change, &answer.output, request.check)
                && let Err(error) = replace(&case.expected, fresh)
            {
                change = broken(case, format!("cannot write it: {error}"));
            }
            tally.show(&case.expected, change);
        }
    }
    Ok(tally.finish())
}

fn answer(
    engine: &Engine,
    problem: &Problem,
    solution: Solution,
    listen: &mut dyn FnMut(Event),
) -> Result<Vec<CaseResult>> {
    let job = [Job::answering(problem, solution, &problem.cases)];
    let name = job[0].program_name();
    let answers = must_have_run(name, engine.run(&job, Options::CACHED, listen).remove(0))?.cases;
    let is_empty = |answer: &CaseResult| {
        answer
            .output
            .as_ref()
            .is_some_and(|output| output.metadata().is_ok_and(|meta| meta.len() == 0))
    };
    ensure!(
        !answers.iter().all(is_empty)
            || problem.cases.iter().all(|case| case.expected_bytes() == 0),
        "{name} prints nothing on any case of {}, so no answer is replaced; if it writes a file, set output_file, \
         and if the answers are meant to be empty, remove the old ones first",
        problem.origin().display()
    );
    Ok(answers)
}

/// A file is not stale for being another answer that the checker takes.
fn changes(engine: &Engine, problem: &Problem, answers: &[CaseResult]) -> Result<Vec<Change>> {
    let pairs = Vec::from_iter(problem.cases.iter().zip(answers));
    let mut changes = engine.map(&pairs, |_, &(case, answer)| match &answer.output {
        None => Change::Failed(answer.clone()),
        Some(_) if !case.has_expected => Change::Added,
        Some(fresh) => difference(case, fresh)
            .unwrap_or_else(|error| broken(case, format!("cannot read it: {error}"))),
    });
    let is_in_doubt = |at: &usize| {
        matches!(changes[*at], Change::Replaced(_)) && !problem.judging.checkers.is_empty()
    };
    let doubtful: Vec<usize> = (0..changes.len()).filter(is_in_doubt).collect();
    let with_output =
        |&at: &usize| Some(problem.cases[at].with_output(answers[at].output.as_ref()?));
    let job = Job::new(
        problem,
        Task::Check,
        Vec::from_iter(doubtful.iter().filter_map(with_output)),
    );
    let rulings = must_have_run(
        &problem.name,
        engine.run(&[job], Options::CACHED, &mut |_| {}).remove(0),
    )?;
    for (at, ruling) in doubtful.into_iter().zip(rulings.cases) {
        if ruling.verdict == Verdict::Ac {
            changes[at] = Change::None;
        }
    }
    Ok(changes)
}

/// Line ends alone make no difference, unless the comparison counts them.
fn difference(case: &Case, fresh: &Path) -> io::Result<Change> {
    let own = case.options.comparison;
    let mode = match own.mode {
        Mode::Exact
        | Mode::Kattis {
            space_change_sensitive: true,
            ..
        } => Mode::Exact,
        _ => Mode::Lines,
    };
    let mismatch = compare::compare(
        File::open(&case.expected)?,
        File::open(fresh)?,
        &Comparison { mode, ..own },
    )?;
    Ok(mismatch.map_or(Change::None, |mismatch| {
        Change::Replaced(mismatch.difference)
    }))
}

fn broken(case: &Case, cause: String) -> Change {
    Change::Failed(CaseResult::new(&case.name, Verdict::Je, Some(cause.into())))
}

fn replace(expected: &Path, fresh: &Path) -> io::Result<()> {
    let staged = Staged::new(expected)?;
    io::copy(&mut File::open(fresh)?, &mut staged.file())?;
    // A crash of the machine must not leave an empty file under the old name.
    staged.file().sync_data()?;
    staged.commit()
}
