//! Runs a solution against an interactor, and works out which of them is at fault.

use std::io::{self, Read};
use std::os::fd::{AsFd, OwnedFd};
use std::time::{Duration, Instant};

use anyhow::Result;
use rustix::event::{PollFd, PollFlags, Timespec};

use super::facts::{Facts, fault};
use super::protocol::{self, Ruling};
use super::relay::{Relay, Transcript};
use super::tools::{self, ANSWER, Built, FEEDBACK, INPUT, OUTPUT, ToolFolder};
use super::{Station, Trial, Worker};
use crate::base::model::{Protocol, Reason, Verdict};
use crate::exec::{Activity, Bounds, Execution, Running, Stop};

/// After this much silence, both sides are asked what they are doing.
const QUIET: Duration = Duration::from_millis(50);
/// Both sides blocked for so long is a deadlock.
const STUCK: Duration = Duration::from_secs(1);
const SCORE: &str = "score.out";

struct Side<'a> {
    running: Running<'a>,
    /// What it sends.
    relay: Relay,
    ended: Option<Execution>,
    /// Time asleep. Waiting for the other side is not held against it.
    idle: Duration,
    patience: Duration,
}

/// Why the conversation was broken off.
#[derive(Clone, Copy, PartialEq)]
enum Halt {
    Deadlock,
    ProgramIdle,
    InteractorIdle,
    Overflow,
}

pub fn run(
    station: &mut Station,
    folder: &mut ToolFolder,
    trial: &Trial,
    built: &Built,
    transcript: &mut Transcript,
) -> Result<(Facts, Ruling)> {
    let launcher = station.launcher_for(trial.program)?;
    let (own, theirs) = (trial.bounds(), folder.keep_for(built));
    trial.place_files(launcher, own.scratch_bytes)?;
    // The helpers' own wall limits are only a last resort here.
    let wall = 4 * (own.wall + theirs.wall);
    let ((program_in, to_program), (from_program, program_out)) = (io::pipe()?, io::pipe()?);
    let link = Link::new(folder, built, trial)?;
    let streams = link.streams.each_ref().map(AsFd::as_fd);
    let tool = folder.launcher.connect(
        &built.program.command,
        &link.arguments,
        Bounds { wall, ..theirs },
        streams,
    )?;
    let streams = [program_in.as_fd(), program_out.as_fd()];
    let program = launcher.connect(
        &trial.program.command,
        &trial.arguments(),
        Bounds { wall, ..own },
        streams,
    )?;
    drop((link.streams, program_in, program_out));
    let side = |running, relay, patience| Side {
        running,
        relay,
        ended: None,
        idle: Duration::ZERO,
        patience,
    };
    let mut program =
        side(program, Relay::new(from_program.into(), link.to_tool, link.named, '>')?, own.wall);
    let mut tool =
        side(tool, Relay::new(link.from_tool, to_program.into(), None, '<')?, theirs.cpu);

    let limit =
        if trial.judging.limits_talk { trial.program.limits.output_for(0) } else { u64::MAX };
    let accepts = |execution: &Execution| {
        execution.exit_code
            == Some(if built.tool.protocol == Some(Protocol::Kattis) { 42 } else { 0 })
    };
    let is_refusal = |execution: &Execution| !accepts(execution) && execution.exit_code != Some(7);
    let (halt, tool_left_first) =
        converse(&mut program, &mut tool, transcript, limit, &is_refusal)?;
    let (mut execution, tool_execution) = (program.finish()?, tool.finish()?);
    let was_killed = execution.stop.take_if(|stop| *stop == Stop::Killed).is_some();
    if was_killed {
        execution.signal = None;
        execution.stop =
            matches!(halt, Some(Halt::Deadlock | Halt::ProgramIdle)).then_some(Stop::Wall);
    }
    let facts = trial.facts(execution, (halt == Some(Halt::Overflow)).then_some(limit));
    let mut printed = Vec::new();
    folder
        .file(SCORE)
        .iter()
        .try_for_each(|file| file.take(4096).read_to_end(&mut printed).map(drop))?;
    let ruling =
        protocol::read(built, trial.judging, trial.case, &tool_execution, &printed, &folder.path)?;
    let ruling = match (halt, fault(&facts, trial.program.limits)) {
        (Some(Halt::InteractorIdle), _) => {
            Ruling::new(Verdict::Je, format!("the interactor {} failed: it hangs", built.tool.name))
        }
        (Some(Halt::Deadlock), _) => Ruling::failed((Verdict::Tle, Reason::Deadlock)),
        _ if tool_left_first && halt.is_none() && ruling.verdict != Verdict::Ac => ruling,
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

/// Returns when both have ended or one is to be stopped, and whether the interactor fell silent first.
fn converse<'a>(
    program: &mut Side<'a>,
    tool: &mut Side<'a>,
    transcript: &mut Transcript,
    limit: u64,
    is_refusal: &dyn Fn(&Execution) -> bool,
) -> Result<(Option<Halt>, bool)> {
    let (mut tool_left_first, mut stuck) = (None, Duration::ZERO);
    let quiet = Timespec::try_from(QUIET)?;
    while program.ended.is_none() || tool.ended.is_none() {
        let endings = [&*program, &*tool].map(|side| {
            side.ended
                .is_none()
                .then(|| PollFd::from_borrowed_fd(side.running.ending(), PollFlags::IN))
        });
        let watched = endings.each_ref().map(Option::is_some);
        let mut polls: Vec<PollFd> = endings
            .into_iter()
            .flatten()
            .chain(program.relay.polls())
            .chain(tool.relay.polls())
            .collect();
        let started = Instant::now();
        let is_quiet = rustix::event::poll(&mut polls, Some(&quiet)) == Ok(0);
        let mut events = polls.iter().map(|poll| !poll.revents().is_empty());
        let mut ends = watched.map(|watched| watched && events.next() == Some(true));
        if is_quiet {
            let doing = [&mut *program, &mut *tool]
                .map(|side| side.ended.is_none().then(|| side.running.activity()));
            ends = doing.map(|doing| doing == Some(None));
            let waited = started.elapsed().min(2 * QUIET);
            let doing = doing.map(|doing| doing.flatten().unwrap_or(Activity::Blocked));
            stuck = if doing == [Activity::Blocked; 2] && ends == [false; 2] {
                stuck + waited
            } else {
                Duration::ZERO
            };
            for (side, doing) in [&mut *program, &mut *tool].into_iter().zip(doing) {
                side.idle += if doing == Activity::Sleeping { waited } else { Duration::ZERO };
            }
        } else {
            stuck = Duration::ZERO;
        }
        for (side, has_ended) in [&mut *program, &mut *tool].into_iter().zip(ends) {
            if has_ended {
                side.ended = Some(side.running.wait()?);
            }
            side.relay.take(transcript, side.ended.is_some());
        }
        if tool_left_first.is_none() && (program.has_left() || tool.has_left()) {
            tool_left_first = Some(!program.has_left());
        }
        if tool.ended.is_some() {
            program.relay.receiver_has_gone();
        }
        program.relay.give();
        tool.relay.give();
        let first = tool_left_first == Some(true);
        let halt = if program.relay.bytes > limit {
            Halt::Overflow
        } else if program.idle > program.patience
            || (stuck > program.patience && tool.ended.is_some())
        {
            Halt::ProgramIdle
        } else if tool.idle > tool.patience || (stuck > tool.patience && program.ended.is_some()) {
            Halt::InteractorIdle
        } else if stuck > STUCK && program.ended.is_none() && tool.ended.is_none() {
            // An interactor that leaves its input unread is not waiting for the program.
            if program.relay.has_unread() && !tool.relay.has_unread() {
                Halt::InteractorIdle
            } else {
                Halt::Deadlock
            }
        } else if first && tool.ended.as_ref().is_some_and(is_refusal) {
            return Ok((None, true));
        } else {
            continue;
        };
        return Ok((Some(halt), first));
    }
    Ok((None, tool_left_first == Some(true)))
}

impl Side<'_> {
    fn has_left(&self) -> bool {
        self.relay.is_silent() || self.ended.is_some()
    }

    fn finish(mut self) -> Result<Execution> {
        self.ended.take().map_or_else(
            || {
                self.running.kill();
                self.running.wait()
            },
            Ok,
        )
    }
}

/// How an interactor is called, and the grader's ends of its pipes.
struct Link {
    arguments: Vec<String>,
    streams: [OwnedFd; 2],
    to_tool: OwnedFd,
    from_tool: OwnedFd,
    named: Option<std::path::PathBuf>,
}

impl Link {
    fn new(folder: &ToolFolder, built: &Built, trial: &Trial) -> Result<Self> {
        let files = match built.tool.protocol {
            Some(Protocol::Cms) => return Self::by_named_pipes(folder, trial),
            Some(Protocol::Testlib) => [INPUT, OUTPUT, ANSWER],
            _ => [INPUT, ANSWER, FEEDBACK],
        };
        folder.create(OUTPUT)?;
        let ((stdin, to_tool), (from_tool, stdout)) = (io::pipe()?, io::pipe()?);
        let arguments = tools::arguments(&files, trial.case);
        Ok(Self {
            arguments,
            streams: [stdin.into(), stdout.into()],
            to_tool: to_tool.into(),
            from_tool: from_tool.into(),
            named: None,
        })
    }

    /// A CMS manager reads the case on standard input, prints the score, and talks by two named pipes.
    fn by_named_pipes(folder: &ToolFolder, trial: &Trial) -> Result<Self> {
        use rustix::fs::{Mode, OFlags};
        let names = ["from-program", "to-program"];
        let open = |name: &str, access: OFlags| {
            let path = folder.path.join(name);
            crate::exec::make_named_pipe(&path)?;
            anyhow::Ok(rustix::fs::open(
                path,
                access | OFlags::NONBLOCK | OFlags::CLOEXEC,
                Mode::empty(),
            )?)
        };
        // CMS also gives it the case under this name.
        io::copy(&mut folder.file(INPUT)?, &mut folder.create("input.txt")?)?;
        Ok(Self {
            arguments: tools::arguments(&names, trial.case),
            streams: [folder.file(INPUT)?.into(), folder.create(SCORE)?.into()],
            to_tool: open(names[0], OFlags::RDWR)?,
            from_tool: open(names[1], OFlags::RDONLY)?,
            named: Some(folder.path.join(names[0])),
        })
    }
}
