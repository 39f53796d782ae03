//! Runs a solution against an interactor, and works out which of them is at fault.

use std::io::{self, Read};
use std::sync::Arc;

use anyhow::Result;

use super::facts::{Facts, fault};
use super::protocol::{self, Ruling};
use super::tool_folder::{self, ToolFolder};
use super::tools::{ANSWER, Built, FEEDBACK, INPUT, OUTPUT};
use super::trial::Trial;
use super::worker::{Station, Worker};
use crate::base::model::{Protocol, Reason, Verdict};
use crate::base::units::show_duration;
use crate::exec::talk::{self, Halt, Link, Party};
use crate::exec::{Execution, Transcript};

const SCORE: &str = "score.out";
/// With these as its arguments, a program talks to a CMS manager by pipes of its own.
const STUBS_PIPES: [&str; 2] = ["/dev/stdin", "/dev/stdout"];

pub fn run(
    station: &mut Station,
    folder: &mut ToolFolder,
    trial: &Trial,
    built: &Built,
    transcript: &mut Transcript,
) -> Result<(Facts, Ruling)> {
    let limit =
        if trial.judging.limits_talk { trial.program.limits.output_for(0) } else { u64::MAX };
    let accepting = if built.tool.protocol == Some(Protocol::Kattis) { 42 } else { 0 };
    let is_refusal = |run: &Execution| ![Some(accepting), Some(7)].contains(&run.exit_code);
    let has_pipes = built.tool.protocol == Some(Protocol::Cms) && trial.arguments() == STUBS_PIPES;
    let mut is_crossed = false;
    let talk = loop {
        let launcher = station.launcher_for(trial.program)?;
        let (own, theirs) = (trial.bounds(), folder.keep_for(built));
        trial.place_files(launcher, own.scratch_bytes)?;
        let (mut files, link) = link(folder, built)?;
        let (mut command, mut arguments) = (Arc::clone(&trial.program.command), trial.arguments());
        if has_pipes {
            command = Arc::new(talk::beside_its_streams(&command));
            arguments = talk::OWN_PIPES.map(str::to_owned).into();
        }
        if is_crossed {
            files.reverse();
            arguments.reverse();
        }
        let program = Party { launcher, command: &command, arguments, bounds: own };
        let interactor = Party {
            launcher: folder.launcher,
            command: &built.program.as_tool,
            arguments: tool_folder::arguments(&files, trial.case),
            bounds: theirs,
        };
        let talk = talk::run(program, interactor, link, limit, &is_refusal, transcript)?;
        // A CMS task may use each pipe the other way round. Then not a byte gets through.
        if !has_pipes || is_crossed || talk.halt.is_none() || !transcript.is_empty() {
            break talk;
        }
        is_crossed = true;
    };
    let facts = trial.facts(talk.program, (talk.halt == Some(Halt::Overflow)).then_some(limit));
    let mut printed = Vec::new();
    if let Ok(score) = folder.file(SCORE) {
        score.take(4096).read_to_end(&mut printed)?;
    }
    let ruling =
        protocol::read(built, trial.judging, trial.case, &talk.interactor, &printed, &folder.path)?;
    let ruling = match (talk.halt, fault(&facts, trial.program.limits)) {
        (Some(Halt::InteractorIdle), _) => Ruling::new(
            Verdict::Je,
            format!(
                "the interactor {} failed: it hangs, or its replies took more than {} in all; \
                 have it limit the questions, or raise checker_time_limit",
                built.tool.name,
                show_duration(built.program.limits.time())
            ),
        ),
        (Some(Halt::Deadlock), _) => Ruling::failed((Verdict::Tle, Reason::Deadlock)),
        (None, _) if talk.interactor_left_first && ruling.verdict != Verdict::Ac => ruling,
        (_, Some(fault)) => Ruling::failed(fault),
        _ => ruling,
    };
    Ok((facts, ruling))
}

/// Runs a solution against the interactor, and copies what that writes for the checker.
pub fn record(
    worker: &mut Worker,
    trial: &Trial,
    built: &Built,
    to: &mut dyn io::Write,
) -> Result<(Facts, Ruling)> {
    let room = trial.program.limits.output_for(0);
    let mut folder = ToolFolder::new(&mut worker.tool, trial.case, room)?;
    let ended = run(&mut worker.solution, &mut folder, trial, built, &mut Transcript::default())?;
    io::copy(&mut folder.file(OUTPUT)?, to)?;
    Ok(ended)
}

/// The files that an interactor is called with, and how it talks.
fn link(folder: &ToolFolder, built: &Built) -> Result<(Vec<&'static str>, Link)> {
    const PIPES: [&str; 2] = ["from-program", "to-program"];
    if built.tool.protocol == Some(Protocol::Cms) {
        // A CMS manager finds the case on standard input and under this name, and prints the score.
        io::copy(&mut folder.file(INPUT)?, &mut folder.create("input.txt")?)?;
        let [from_program, to_program] = PIPES.map(|name| folder.path.join(name));
        let (stdin, stdout) = (folder.file(INPUT)?, folder.create(SCORE)?);
        return Ok((PIPES.into(), Link::Named { from_program, to_program, stdin, stdout }));
    }
    folder.create(OUTPUT)?;
    Ok(match built.tool.protocol {
        Some(Protocol::Testlib) => (vec![INPUT, OUTPUT, ANSWER], Link::Streams),
        _ => (vec![INPUT, ANSWER, FEEDBACK], Link::Streams),
    })
}
