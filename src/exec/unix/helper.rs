//! The helper process: sets up confinement once, then runs what the grader asks for.

use std::cell::Cell;
use std::fs::File;
use std::io::{self, ErrorKind};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result, bail};

use super::confine::Jail;
use super::forker::Forker;
use super::plan::{self, Child};
use super::scratch::Scratch;
use super::shortage::Signs;
use super::supervise::{self, Post, Recipient};
use super::surroundings::Ceilings;
use super::terminal::Typist;
use super::wire::{Reply, Request, Wire};
use super::{footprint, machine, processes, spawn};
use crate::base::model::{Inherited, KernelGap, Sandbox, Shortage};
use crate::exec::run::{Bounds, Confinement, Execution, Startup};
use crate::exec::run::{Launch, Streams};
use crate::exec::trouble::Disturbance;

const NOT_RECEIVED: &str = "no more files may be open; raise `ulimit -n`, or lower -j";

pub struct Helper {
    post: Post,
    ceilings: Ceilings,
    gaps: Vec<KernelGap>,
    jail: Option<Jail>,
    forker: Forker,
}

/// Serves the grader on standard input until it is gone, however it goes.
pub fn serve() -> ExitCode {
    let Ok(socket) = io::stdin().as_fd().try_clone_to_owned() else {
        return ExitCode::FAILURE;
    };
    let wire = Wire(socket.into());
    match Helper::set_up(&wire) {
        Ok(mut helper) => {
            let served = helper.serve();
            helper.post.scratch.remove();
            match served {
                Err(error) if error.kind() != ErrorKind::UnexpectedEof => ExitCode::FAILURE,
                _ => ExitCode::SUCCESS,
            }
        }
        Err(error) => {
            let _ = wire.send(&failed(error), &[]);
            ExitCode::FAILURE
        }
    }
}

fn failed(error: anyhow::Error) -> Reply {
    Reply::Failed(super::explain(&error))
}

impl Helper {
    fn set_up(wire: &Wire) -> Result<Self> {
        let (confinement, mut files): (Confinement, _) = wire.receive()?;
        let cancel = files.pop().context(NOT_RECEIVED)?;
        let ceilings = Ceilings::read();
        spawn::prepare_parent()?;
        let mut gaps = Vec::from_iter((!spawn::fix_addresses()).then_some(KernelGap::Addresses));
        let (scratch, jail) = match confinement.level {
            Sandbox::Off => (Scratch::create(Path::new(&confinement.temp))?, None),
            _ => {
                Jail::enter(&confinement, &ceilings).map(|(scratch, jail)| (scratch, Some(jail)))?
            }
        };
        gaps.extend(jail.iter().flat_map(Jail::gaps));
        let (endings, notifier) = UnixStream::pair()?;
        endings.set_nonblocking(true)?;
        signal_hook::low_level::pipe::register(libc::SIGCHLD, notifier)?;
        let post = Post {
            wire: Wire(wire.0.try_clone()?),
            cancel,
            endings,
            scratch,
            level: confinement.level,
            memory_kills: Cell::new(machine::memory_kills()),
        };
        Ok(Self { post, ceilings, gaps, jail, forker: Forker::default() })
    }

    fn serve(&mut self) -> io::Result<()> {
        let ready = Reply::Ready(self.post.scratch.path().into(), self.gaps.to_vec());
        self.post.wire.send(&ready, &[self.post.scratch.as_fd()])?;
        loop {
            let (request, files) = self.post.wire.receive()?;
            // The grader wakes when its pipe closes, so that is left until the reply is there.
            let mut files = files.into_iter().map(Some).collect::<Vec<_>>();
            let mut view = None;
            let reply = match request {
                Request::Launch(launch) => self.run(&launch, &mut files).map(Reply::Finished),
                Request::Reserve(bytes) => self.reserve(bytes).map(|()| Reply::Done),
                Request::View => self.view(&files).map(|file| {
                    view = Some(file);
                    Reply::Done
                }),
                // These crossed with the end of the run that they were meant for.
                Request::Probe | Request::Kill => continue,
            };
            let attached = view.as_ref().map(AsFd::as_fd);
            self.post.wire.send(&reply.unwrap_or_else(failed), attached.as_slice())?;
        }
    }

    fn reserve(&self, bytes: u64) -> Result<()> {
        self.jail.as_ref().map_or(Ok(()), |jail| jail.reserve(bytes))
    }

    fn view(&self, files: &[Option<OwnedFd>]) -> Result<File> {
        let (Some(jail), [Some(file)]) = (&self.jail, files) else {
            bail!(NOT_RECEIVED);
        };
        // Mounting it, and making its rules, brings more of our own code into memory.
        footprint::note_growth();
        jail.view(file.as_fd())
    }

    fn run(&mut self, launch: &Launch, files: &mut [Option<OwnedFd>]) -> Result<Execution> {
        let [input, output, keyboard @ ..] = files else {
            bail!(NOT_RECEIVED);
        };
        let input = input.take().context(NOT_RECEIVED)?;
        let (errors, stderr) = io::pipe()?;
        let (child, audience) = match launch.streams {
            Streams::Terminal => {
                let terminal = output.as_ref().context(NOT_RECEIVED)?.as_fd();
                let keyboard = keyboard.first_mut().and_then(Option::take);
                let keyboard = keyboard.context(NOT_RECEIVED)?;
                let typist = Typist::new(input.into(), keyboard.into(), terminal)?;
                let child =
                    self.start(launch, terminal.try_clone_to_owned()?, terminal, terminal)?;
                (child, Recipient::Terminal(typist))
            }
            Streams::Drained => {
                let pipe = output.as_ref().context(NOT_RECEIVED)?.as_fd();
                (self.start(launch, input, pipe, stderr.as_fd())?, Recipient::Grader(pipe))
            }
            Streams::Connected => {
                let pipe = output.take().context(NOT_RECEIVED)?;
                (self.start(launch, input, pipe.as_fd(), stderr.as_fd())?, Recipient::Program)
            }
        };
        let mut execution = supervise::watch(&self.post, child, &launch.bounds, &errors, audience)?;
        if launch.command.folder.is_some() {
            // It had no use for the scratch folder.
            execution.trouble.shortage = None;
            // The user's own command may change their files, so it is not repeated lightly.
            execution.trouble.doubt.take_if(|doubt| *doubt == Disturbance::Children);
        }
        let shortage = self.shortage(&execution, &launch.bounds);
        execution.trouble.shortage = execution.trouble.shortage.or(shortage);
        if execution.wall >= processes::TICK {
            // Measuring it has brought more of our own code into memory.
            footprint::note_growth();
        }
        Ok(execution)
    }

    fn start(
        &mut self,
        launch: &Launch,
        stdin: OwnedFd,
        stdout: BorrowedFd,
        stderr: BorrowedFd,
    ) -> Result<Child> {
        let command = &launch.command;
        let bonds = match &mut self.jail {
            Some(jail) => Some(jail.admit(&command.readable, &self.post.scratch, stdin.as_fd())?),
            None => None,
        };
        let streams = [stdin.as_fd(), stdout, stderr];
        let plan = plan::of(launch, streams, self.post.scratch.path(), bonds);
        // The waiting interpreter's streams were set up for a file as input and pipes as output.
        let may_fork = command.start == Startup::ForkedPython
            && launch.streams == Streams::Drained
            && rustix::fs::tell(&stdin) == Ok(0);
        let top = self.post.scratch.path().join(super::scratch::WORK);
        if may_fork && let Some(child) = self.forker.start(&plan, command, &top) {
            footprint::note_growth();
            return Ok(child);
        }
        if !launch.bounds.rough {
            footprint::shed_memory();
        }
        spawn::start(&plan)
    }

    /// What a run that has just ended may have lacked.
    fn shortage(&self, run: &Execution, bounds: &Bounds) -> Option<Shortage> {
        let limits_files = self.ceilings.has(Inherited::FileSize);
        let signs = Signs {
            run,
            demand: self.jail.as_ref().and_then(Jail::take_demand),
            largest_file_bytes: match limits_files {
                true => self.post.scratch.usage().largest_file_bytes,
                false => 0,
            },
        };
        let mut low = self.ceilings.below(bounds).into_iter();
        if let Some(limit) = low.find(|&limit| signs.may_have_met(limit)) {
            return Some(Shortage::Limit(limit));
        }
        (self.gaps.contains(&KernelGap::Listener) && signs.was_refused())
            .then_some(Shortage::Listener)
    }
}
