//! Runs a solution on a case, and rules on its output and on the files that it leaves.

use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use super::facts::Facts;
use super::files::{excerpt, open, open_left};
use super::interact;
use super::judged::Judged;
use super::protocol::{NEXT_PASS, Ruling};
use super::tool_folder::ToolFolder;
use super::tools::{INPUT, OUTPUT};
use super::trial::Trial;
use super::worker::Worker;
use crate::base::model::{Reason, RunMode, Verdict};
use crate::base::units::MIB;
use crate::base::{caps, fs, text};
use crate::exec::Transcript;
use crate::problem::Case;

pub fn judge(worker: &mut Worker, trial: &Trial) -> Result<Judged> {
    let (case, tools) = (trial.case, trial.tools);
    if !case.has_expected && !case.ignores_output && trial.judging.needs_expected() {
        let place = case.answer_place();
        bail!("there is no expected output {}; {}", place.display(), how_to_answer(case));
    }
    ensure_answers(case)?;
    let is_for_checker = !tools.checkers.is_empty() && !case.ignores_output;
    let mut judged = match tools.interactor.is_some() || is_for_checker {
        true => with_tools(worker, trial)?,
        false => stopping_floods(worker, trial)?,
    };
    if judged.ruling.verdict == Verdict::Ac && !case.scene.expected_files.is_empty() {
        let folder = worker.solution.launcher_for(trial.program)?.folder();
        check_files(&mut judged, trial, &folder)?;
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

/// Gives the output little room at first. One that outgrows it after a wrong start can earn nothing,
/// and any other is run again with the whole limit.
fn stopping_floods(worker: &mut Worker, trial: &Trial) -> Result<Judged> {
    let (case, mut program) = (trial.case, trial.program.clone());
    let room = MIB + case.expected_bytes().saturating_mul(16);
    let is_streamed = case.options.mode == RunMode::Pipe
        && case.options.rule().is_plain()
        && case.answer_file.is_none()
        && trial.judging.output_file.is_none()
        && !case.ignores_output;
    if !is_streamed || room >= program.limits.output_for(case.expected_bytes()) {
        return Judged::by_comparison(worker, trial);
    }
    program.limits.output_bytes = Some(room);
    let judged = Judged::by_comparison(worker, &Trial { program: &program, ..*trial })?;
    if judged.facts.overflowed.is_none() {
        return Ok(judged);
    }
    let mut start = Unfinished { rest: &judged.head, is_exhausted: false };
    let mismatch = case.options.rule().check(&open(&case.expected)?, &mut start)?;
    if mismatch.is_none() || start.is_exhausted || judged.output_bytes <= room {
        return Judged::by_comparison(worker, trial);
    }
    Ok(judged)
}

/// The start of an output, which tells whether a reader wanted more.
struct Unfinished<'a> {
    rest: &'a [u8],
    is_exhausted: bool,
}

impl Read for Unfinished<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.is_exhausted = self.rest.is_empty();
        self.rest.read(buffer)
    }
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

/// Fails a run that was right so far at the first expected file that is missing or wrong.
fn check_files(judged: &mut Judged, trial: &Trial, folder: &Path) -> Result<()> {
    let options = trial.case.options_for_files();
    for file in &trial.case.scene.expected_files {
        let expected = open(&file.path)?;
        let limit = trial.program.limits.output_for(expected.metadata()?.len());
        let Some(written) = open_left(folder, &file.name) else {
            let others = other_files(trial, folder);
            let missing = Reason::NoOutputFile(file.name.clone());
            judged.ruling = match others.is_empty() {
                true => Ruling::failed((Verdict::Wa, missing)),
                false => Ruling::new(
                    Verdict::Wa,
                    format!("{missing}; its folder holds {}", text::listed(others)),
                ),
            };
            judged.unmet = excerpt(&file.path);
            return Ok(());
        };
        if written.metadata()?.len() > limit {
            judged.ruling = Ruling::failed((Verdict::Ole, Reason::Output { limit }));
            return Ok(());
        }
        let mismatch = options.rule().check(&expected, &mut written.take(limit));
        if let Some(mismatch) =
            mismatch.with_context(|| format!("the expected file {}", file.name))?
        {
            judged.ruling =
                Ruling::new(Verdict::Wa, format!("the file {}: {}", file.name, mismatch.message));
            judged.show(mismatch.difference, &file.path);
            return Ok(());
        }
    }
    Ok(())
}

/// Before anything is run, so that a missing answer is never the program's failure.
fn ensure_answers(case: &Case) -> Result<()> {
    for file in &case.scene.expected_files {
        ensure!(
            file.path.exists(),
            "there is no expected file {}; {}",
            file.path.display(),
            how_to_answer(case)
        );
    }
    Ok(())
}

/// What lies in the working folder besides the case's own files, as a misnamed one would.
fn other_files(trial: &Trial, folder: &Path) -> Vec<String> {
    let scene = &trial.case.scene;
    let is_known = |name: &String| {
        let mut known = scene.files.iter().chain(&scene.expected_files);
        known.any(|file| Path::new(&file.name).starts_with(name))
    };
    let paths = fs::list(folder).unwrap_or_default();
    let names = paths.iter().flat_map(|path| path.file_name()).map(text::name);
    names.filter(|name| !is_known(name)).collect()
}
