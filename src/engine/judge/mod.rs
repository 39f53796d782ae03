//! Runs a solution on a case, and turns what happened into a verdict.

mod action;
mod call;
mod facts;
mod files;
mod interact;
mod judged;
mod protocol;
mod relay;
mod tools;
mod trial;
mod worker;

use std::io;

use anyhow::{Context, Result, bail};

pub use action::{Action, Ready};
use protocol::Ruling;
pub use tools::{Built, Interrupted, Tools};
pub use trial::OVERRUN;
use trial::{Trial, open};
use worker::Station;
pub use worker::Worker;

use crate::base::model::{Reason, Verdict};
use crate::base::{caps, fs, text};
use crate::problem::Case;
use facts::Facts;
use judged::Judged;
use protocol::NEXT_PASS;
use relay::Transcript;
use tools::{INPUT, OUTPUT, ToolFolder};
use trial::Head;

fn judge(worker: &mut Worker, trial: &Trial) -> Result<Judged> {
    let (case, tools) = (trial.case, trial.tools);
    if !case.has_expected && !case.ignores_output && trial.judging.needs_expected() {
        let place = case.answer_place();
        bail!("there is no expected output {}; {}", place.display(), how_to_answer(case));
    }
    files::ensure_answers(case)?;
    let is_for_checker = !tools.checkers.is_empty() && !case.ignores_output;
    let mut judged = match tools.interactor.is_some() || is_for_checker {
        true => with_tools(worker, trial)?,
        false => by_comparison(worker, trial)?,
    };
    if judged.ruling.verdict == Verdict::Ac && !case.scene.expected_files.is_empty() {
        let folder = worker.solution.launcher_for(trial.program)?.folder();
        files::check(&mut judged, trial, &folder)?;
    }
    Ok(judged)
}

/// The command names the case and a program, since a learner has no `./cases` and no reference.
fn how_to_answer(case: &Case) -> String {
    let cases = match &case.scene.entry {
        Some(table) => fs::parent(&table.file),
        None => &case.input,
    };
    format!(
        "write it, or take it from a program that you trust with `casejudge regen --missing {} -s PROGRAM`",
        text::shell_path(cases)
    )
}

fn by_comparison(worker: &mut Worker, trial: &Trial) -> Result<Judged> {
    let (case, rule) = (trial.case, trial.case.options.rule());
    let expected = (!case.ignores_output).then(|| open(&case.expected)).transpose()?;
    let (facts, output_bytes, (mismatch, head)) =
        trial.produce_counted(&mut worker.solution, open(&case.input)?, |output| {
            let mut head = Head { inner: output, start: Vec::new() };
            let mismatch = expected.map_or(Ok(None), |expected| rule.check(&expected, &mut head));
            Ok((mismatch, head.finish()?))
        })?;
    let (fault, unwritten) = (trial.fault(&facts), facts.unwritten.clone());
    let mut judged = Judged { head, output_bytes, ..Judged::bare(facts, Ruling::accept()) };
    // A fault of the expected text comes first, so that it is never charged to a program.
    match (fault, mismatch?, unwritten) {
        (Some(fault), ..) => judged.ruling = Ruling::failed(fault),
        (None, Some(_), Some(name)) => {
            judged.ruling = Ruling::failed((Verdict::Wa, Reason::NoOutputFile(name)));
        }
        (None, Some(mismatch), None) => {
            judged.ruling = Ruling::new(Verdict::Wa, mismatch.message);
            judged.show(mismatch.difference, &case.expected);
            judged.differs_plainly = rule.is_plain();
        }
        (None, None, _) => {}
    }
    Ok(judged)
}

fn with_tools(worker: &mut Worker, trial: &Trial) -> Result<Judged> {
    let mut folder = ToolFolder::new(
        &mut worker.tool,
        trial.case,
        trial.program.limits.output_for(trial.case.expected_bytes()),
    )?;
    let (mut transcript, mut head, mut most) =
        (Transcript::default(), Vec::new(), Facts::default().execution);
    for pass in 1.. {
        let (mut facts, mut ruling) = match &trial.tools.interactor {
            Some(interactor) => interact::run(
                &mut worker.solution,
                &mut folder,
                trial,
                interactor,
                &mut transcript,
            )?,
            None => {
                let mut file = folder.create(OUTPUT)?;
                let (facts, _) =
                    trial.produce(&mut worker.solution, folder.file(INPUT)?, |output| {
                        io::copy(output, &mut file)
                    })?;
                head = fs::read_start(&folder.path.join(OUTPUT), caps::WHOLE_OUTPUT_BYTES + 1)?;
                let ruling = trial.fault(&facts).map_or_else(Ruling::accept, Ruling::failed);
                (facts, ruling)
            }
        };
        if ruling.verdict == Verdict::Ac && !trial.tools.checkers.is_empty() {
            ruling = folder.check(&trial.tools.checkers, trial.judging, trial.case)?;
        }
        // The limits hold for each pass, so the largest figures are the ones that count.
        let run = &mut facts.execution;
        (run.cpu, run.wall, run.memory_bytes) = (
            run.cpu.max(most.cpu),
            run.wall.max(most.wall),
            run.memory_bytes.max(most.memory_bytes),
        );
        most = run.clone();
        if ruling.verdict != Verdict::Ac || !folder.path.join(NEXT_PASS).exists() {
            return Ok(Judged {
                head,
                transcript: transcript.text(),
                ..Judged::bare(facts, ruling)
            });
        }
        if pass >= trial.judging.passes {
            break;
        }
        std::fs::rename(folder.path.join(NEXT_PASS), folder.path.join(INPUT))
            .context("cannot take the next pass's input")?;
    }
    bail!(
        "the checker asks for more than {} passes; raise validation_passes, or `passes` in problem.toml",
        trial.judging.passes
    )
}
