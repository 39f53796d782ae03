//! Rewrites expected outputs from a solution. A file changes only after a clean run, all at once.

use std::fs::File;
use std::io::{self, Seek};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use anyhow::{Context, Result, ensure};

use crate::compare;
use crate::engine::Engine;
use crate::fs::Staged;
use crate::judge::{self, Interrupted, OVERRUN, Trial, Worker};
use crate::model::{Comparison, Difference, Mode, Verdict};
use crate::problem::{Case, Problem, Solution};

#[derive(Clone, Copy)]
pub struct Request {
    /// Nothing is written.
    pub check: bool,
    /// Only cases without an expected file are run.
    pub missing: bool,
}

pub enum Change {
    None,
    Added,
    /// The old file is the difference's expected side.
    Replaced(Difference),
    Failed {
        verdict: Verdict,
        message: String,
        stderr: String,
    },
    Skipped,
}

/// What became of each case, in case order.
pub fn regenerate(
    engine: &Engine,
    problem: &Problem,
    solution: &Solution,
    request: Request,
    progress: &(dyn Fn(usize) + Sync),
) -> Result<Vec<Change>> {
    ensure!(
        problem.interactor.is_none() && problem.passes == 1,
        "{} is interactive or multi-pass, so no single output is its answer",
        problem.origin().display()
    );
    ensure!(
        problem.archive.is_none() || request.check,
        "files within {} cannot be rewritten; unpack it first",
        problem.origin().display()
    );
    let (program, tools) = engine.with_worker(|worker| {
        anyhow::Ok((
            engine.program(worker, problem, solution)?,
            engine.tools(worker, problem)?,
        ))
    })?;
    let done = AtomicUsize::new(0);
    Ok(engine.map(&problem.cases, |worker, case| {
        progress(done.fetch_add(1, Relaxed));
        if engine.cancel.is_set() || (request.missing && case.has_expected) {
            return Change::Skipped;
        }
        let trial = Trial {
            problem,
            case,
            tools: &tools,
            program: &program,
            args: &solution.args,
            overrun: OVERRUN,
        };
        renew(worker, &trial, request).unwrap_or_else(|error| match error.is::<Interrupted>() {
            true => Change::Skipped,
            false => Change::Failed {
                verdict: Verdict::Je,
                message: format!("{error:#}"),
                stderr: String::new(),
            },
        })
    }))
}

fn renew(worker: &mut Worker, trial: &Trial, request: Request) -> Result<Change> {
    let case = trial.case;
    let mut fresh = tempfile::tempfile()
        .context("cannot make a temporary file; set TMPDIR to a folder with room")?;
    let old_bytes = case.expected.metadata().map_or(0, |meta| meta.len());
    let (facts, _) = trial.produce(
        &mut worker.solution,
        judge::open(&case.input)?,
        old_bytes,
        |output| io::copy(output, &mut fresh),
    )?;
    let change = match judge::fault(&facts, trial.program.limits) {
        Some((Verdict::Skip, _)) => return Ok(Change::Skipped),
        Some((verdict, message)) => {
            return Ok(Change::Failed {
                verdict,
                message,
                stderr: facts.execution.stderr,
            });
        }
        None if case.has_expected => staleness(worker, trial, &mut fresh)?,
        None => Change::Added,
    };
    if !request.check && !matches!(change, Change::None) {
        replace(case, &mut fresh)
            .with_context(|| format!("cannot write {}", case.expected.display()))?;
    }
    Ok(change)
}

/// A file is not stale for its line ends alone, nor for being another answer that the checker takes.
fn staleness(worker: &mut Worker, trial: &Trial, fresh: &mut File) -> Result<Change> {
    let own = trial.case.options.comparison;
    let is_strict = matches!(
        own.mode,
        Mode::Exact
            | Mode::Kattis {
                space_change_sensitive: true,
                ..
            }
    );
    fresh.rewind()?;
    let comparison = Comparison {
        mode: if is_strict { Mode::Exact } else { Mode::Lines },
        ..own
    };
    let Some(mismatch) =
        compare::compare(judge::open(&trial.case.expected)?, &*fresh, &comparison)?
    else {
        return Ok(Change::None);
    };
    if trial.tools.checkers.is_empty() {
        return Ok(Change::Replaced(mismatch.difference));
    }
    fresh.rewind()?;
    let accepts = judge::rule_on(worker, trial, fresh)?.verdict == Verdict::Ac;
    Ok(if accepts {
        Change::None
    } else {
        Change::Replaced(mismatch.difference)
    })
}

fn replace(case: &Case, fresh: &mut File) -> io::Result<()> {
    let staged = Staged::new(&case.expected)?;
    fresh.rewind()?;
    io::copy(fresh, &mut staged.file())?;
    // A crash of the machine must not leave an empty file under the old name.
    staged.file().sync_data()?;
    staged.commit()
}
