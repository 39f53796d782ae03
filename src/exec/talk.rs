//! Runs a program against an interactor, and tells whose time the talk takes.
//!
//! Each side waits for the other, so the clock says nothing of either. Their launchers count their
//! work. Here their idle time is counted, by looking at both at fixed moments.

use std::fs::File;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::launcher::Launcher;
use super::native::relay::{self, Relay};
pub use super::native::relay::{OWN_PIPES, beside_its_streams};
use super::native::{Running, pipe};
use super::run::{Activity, Bounds, Command, Execution, Stop};
use super::transcript::Transcript;

/// How often both sides are asked what they are doing.
const LOOK: Duration = Duration::from_millis(50);
/// Both sides blocked for so long is a deadlock.
const STUCK: Duration = Duration::from_secs(1);

pub struct Party<'a> {
    pub launcher: &'a mut Launcher,
    pub command: &'a Arc<Command>,
    pub arguments: Vec<String>,
    pub bounds: Bounds,
}

/// How the interactor hears and answers. The program always uses its standard streams.
pub enum Link {
    Streams,
    /// By two named pipes, which are made for it. Its standard streams are then files.
    Named {
        from_program: PathBuf,
        to_program: PathBuf,
        stdin: File,
        stdout: File,
    },
}

/// Why the talk was broken off.
#[derive(Clone, Copy, PartialEq)]
pub enum Halt {
    Deadlock,
    ProgramIdle,
    InteractorIdle,
    Overflow,
}

pub struct Talk {
    pub program: Execution,
    pub interactor: Execution,
    pub halt: Option<Halt>,
    /// The interactor ended, or closed its output, before the program did.
    pub interactor_left_first: bool,
}

struct Side<'a> {
    running: Running<'a>,
    /// What it sends.
    relay: Relay,
    ended: Option<Execution>,
    idle: Duration,
    patience: Duration,
}

struct Conversation<'a> {
    program: Side<'a>,
    interactor: Side<'a>,
    /// For how long both have been blocked, and nothing was said.
    stuck: Duration,
    /// The interactor spoke last.
    is_programs_turn: bool,
    interactor_left_first: Option<bool>,
}

/// The program may send `limit` bytes. It is stopped at once when the interactor leaves first with a refusal.
pub fn run(
    program: Party,
    interactor: Party,
    link: Link,
    limit: u64,
    is_refusal: &dyn Fn(&Execution) -> bool,
    transcript: &mut Transcript,
) -> Result<Talk> {
    let ([program_in, to], [from, program_out]) = (pipe()?, pipe()?);
    let ([questions, replies], streams) = match link {
        Link::Streams => {
            let ([stdin, to_other], [from_other, stdout]) = (pipe()?, pipe()?);
            let questions = Relay::new(from, to_other, '>')?;
            ([questions, Relay::new(from_other, to, '<')?], [stdin, stdout])
        }
        Link::Named { from_program, to_program, stdin, stdout } => {
            let relays = Relay::by_names((from, &from_program), (&to_program, to))?;
            (relays, [stdin, stdout])
        }
    };
    let (own, theirs) = (program.bounds, interactor.bounds);
    // The launchers' own wall limits are only a last resort here.
    let wall = 2 * (own.wall + theirs.wall);
    let interactor = interactor.start(wall, streams, replies, theirs.cpu)?;
    let program = program.start(wall, [program_in, program_out], questions, own.wall)?;
    let (stuck, is_programs_turn, interactor_left_first) = Default::default();
    let mut talk =
        Conversation { program, interactor, stuck, is_programs_turn, interactor_left_first };
    let halt = talk.converse(limit, is_refusal, transcript)?;
    let (mut program, interactor) = (talk.program.finish()?, talk.interactor.finish()?);
    if program.stop == Some(Stop::Killed) {
        program.signal = None;
        program.stop =
            matches!(halt, Some(Halt::Deadlock | Halt::ProgramIdle)).then_some(Stop::Wall);
    }
    let interactor_left_first = talk.interactor_left_first == Some(true);
    Ok(Talk { program, interactor, halt, interactor_left_first })
}

impl<'a> Party<'a> {
    fn start(
        self,
        wall: Duration,
        streams: [File; 2],
        relay: Relay,
        patience: Duration,
    ) -> Result<Side<'a>> {
        let (bounds, streams) = (Bounds { wall, ..self.bounds }, streams.each_ref());
        let running = self.launcher.connect(self.command, &self.arguments, bounds, streams)?;
        Ok(Side { running, relay, ended: None, idle: Duration::ZERO, patience })
    }
}

impl Conversation<'_> {
    /// Returns when both have ended, or one is to be stopped.
    fn converse(
        &mut self,
        limit: u64,
        is_refusal: &dyn Fn(&Execution) -> bool,
        transcript: &mut Transcript,
    ) -> Result<Option<Halt>> {
        let mut looked = Instant::now();
        while self.program.ended.is_none() || self.interactor.ended.is_none() {
            let ends = self.wait(LOOK.saturating_sub(looked.elapsed()));
            if looked.elapsed() >= LOOK {
                self.look(looked.elapsed().min(2 * LOOK))?;
                looked = Instant::now();
            }
            if ends.is_some() {
                self.stuck = Duration::ZERO;
            }
            self.pass_on(ends.unwrap_or_default(), transcript)?;
            if let Some(halt) = self.halt(limit) {
                return Ok(Some(halt));
            }
            let has_refused = self.interactor.ended.as_ref().is_some_and(is_refusal);
            if has_refused && self.interactor_left_first == Some(true) {
                break;
            }
        }
        Ok(None)
    }

    fn wait(&self, patience: Duration) -> Option<[bool; 2]> {
        let sides = [&self.program, &self.interactor];
        let running = sides.map(|side| side.ended.is_none().then_some(&side.running));
        relay::wait(running, sides.map(|side| &side.relay), patience)
    }

    /// Charges the time since the last look to whoever is idle now.
    fn look(&mut self, since: Duration) -> Result<()> {
        let doing = [self.program.activity()?, self.interactor.activity()?];
        // With bytes on their way, it is the relay that both wait for.
        let is_stuck = doing == [Activity::Blocked; 2] && self.wait(Duration::ZERO).is_none();
        self.stuck = if is_stuck { self.stuck + since } else { Duration::ZERO };
        // If the talk goes on all the same, the one whose turn it is has waited for a timer.
        let both_run = self.program.ended.is_none() && self.interactor.ended.is_none();
        let is_turn = |of_program| is_stuck && both_run && self.is_programs_turn == of_program;
        let sides = [(&mut self.program, is_turn(true)), (&mut self.interactor, is_turn(false))];
        for ((side, is_turn), doing) in sides.into_iter().zip(doing) {
            if is_turn || doing == Activity::Sleeping {
                side.idle += since;
            }
        }
        Ok(())
    }

    fn pass_on(&mut self, ends: [bool; 2], transcript: &mut Transcript) -> Result<()> {
        let (program, interactor) = (&mut self.program, &mut self.interactor);
        for (at, side) in [&mut *program, &mut *interactor].into_iter().enumerate() {
            if ends[at] && side.ended.is_none() {
                side.ended = Some(side.running.wait()?);
            }
            let before = side.relay.bytes;
            side.relay.take(transcript, side.ended.is_some());
            if side.relay.bytes > before {
                self.is_programs_turn = at == 1;
            }
        }
        if program.has_left() || interactor.has_left() {
            self.interactor_left_first.get_or_insert(!program.has_left());
        }
        if interactor.ended.is_some() {
            program.relay.receiver_has_gone();
        }
        program.relay.give();
        interactor.relay.give();
        Ok(())
    }

    fn halt(&self, limit: u64) -> Option<Halt> {
        let (program, interactor, stuck) = (&self.program, &self.interactor, self.stuck);
        let both_run = program.ended.is_none() && interactor.ended.is_none();
        // While both are stuck it may be a deadlock, which is the better account.
        let is_idle = |side: &Side| match both_run {
            true => side.idle > side.patience + stuck,
            false => side.ended.is_none() && side.idle.max(stuck) > side.patience,
        };
        if program.relay.bytes > limit {
            Some(Halt::Overflow)
        } else if is_idle(program) {
            Some(Halt::ProgramIdle)
        } else if is_idle(interactor) {
            Some(Halt::InteractorIdle)
        } else if stuck > STUCK && both_run {
            // An interactor that leaves its input unread is not waiting for the program.
            let is_deaf = program.relay.has_unread() && !interactor.relay.has_unread();
            Some(if is_deaf { Halt::InteractorIdle } else { Halt::Deadlock })
        } else {
            None
        }
    }
}

impl Side<'_> {
    /// One that has ended counts as blocked, from the next look on.
    fn activity(&mut self) -> Result<Activity> {
        if self.ended.is_some() {
            return Ok(Activity::Blocked);
        }
        let activity = self.running.activity();
        if activity.is_none() {
            self.ended = Some(self.running.wait()?);
        }
        Ok(activity.unwrap_or(Activity::Busy))
    }

    fn has_left(&self) -> bool {
        self.relay.is_silent() || self.ended.is_some()
    }

    fn finish(mut self) -> Result<Execution> {
        if let Some(ended) = self.ended.take() {
            return Ok(ended);
        }
        self.running.kill();
        self.running.wait()
    }
}
