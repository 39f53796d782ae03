//! The helper process: sets up confinement once, then runs what the grader asks for.

use std::cell::Cell;
use std::io::{self, ErrorKind};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result, bail};

#[cfg(target_os = "linux")]
use super::confine::Jail;
use super::scratch::Scratch;
use super::wire::{Reply, Request, Wire};
use super::{Confinement, Launch, processes, spawn, supervise};
use crate::model::Sandbox;

/// The argument that makes this executable a helper.
pub const HELPER_ARGUMENT: &str = "__helper";

pub struct Helper {
    pub wire: Wire,
    /// Readable while the grader wants everything stopped.
    pub cancel: OwnedFd,
    /// Readable after a child has ended.
    pub endings: UnixStream,
    pub scratch: Scratch,
    pub level: Sandbox,
    /// The kernel's count when it was last read.
    pub memory_kills: Cell<u64>,
    #[cfg(target_os = "linux")]
    jail: Option<Jail>,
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
            if helper.level != Sandbox::Full {
                helper.scratch.remove();
            }
            match served {
                Err(error) if error.kind() != ErrorKind::UnexpectedEof => ExitCode::FAILURE,
                _ => ExitCode::SUCCESS,
            }
        }
        Err(error) => {
            let _ = wire.send(&Reply::Failed(format!("{error:#}")), &[]);
            ExitCode::FAILURE
        }
    }
}

impl Helper {
    fn set_up(wire: &Wire) -> Result<Self> {
        let (confinement, mut files): (Confinement, _) = wire.receive()?;
        let cancel = files.pop().context("nothing to watch for cancellation")?;
        spawn::prepare_parent()?;
        #[cfg(target_os = "linux")]
        let (scratch, jail) = match confinement.level {
            Sandbox::Off => (Scratch::create(Path::new(&confinement.temp))?, None),
            _ => Jail::enter(&confinement).map(|(scratch, jail)| (scratch, Some(jail)))?,
        };
        #[cfg(not(target_os = "linux"))]
        let scratch = match confinement.level {
            Sandbox::Off => Scratch::create(Path::new(&confinement.temp))?,
            _ => bail!("confinement needs Linux"),
        };
        let (endings, notifier) = UnixStream::pair()?;
        endings.set_nonblocking(true)?;
        signal_hook::low_level::pipe::register(libc::SIGCHLD, notifier)?;
        spawn::shed_memory();
        Ok(Self {
            wire: Wire(wire.0.try_clone()?),
            cancel,
            endings,
            scratch,
            level: confinement.level,
            memory_kills: Cell::new(processes::memory_kills()),
            #[cfg(target_os = "linux")]
            jail,
        })
    }

    fn serve(&mut self) -> io::Result<()> {
        let ready = Reply::Ready(self.scratch.path().into());
        self.wire.send(&ready, &[self.scratch.as_fd()])?;
        loop {
            let (request, files) = self.wire.receive()?;
            // The grader wakes when its pipe closes, so that is left until the reply is there.
            let mut files = files.into_iter().map(Some).collect::<Vec<_>>();
            let reply = match request {
                Request::Launch(launch) => self.run(&launch, &mut files),
                Request::Reserve(bytes) => self.reserve(bytes),
                // These crossed with the end of the run that they were meant for.
                Request::Probe | Request::Kill => continue,
            };
            let reply = reply.unwrap_or_else(|error| Reply::Failed(format!("{error:#}")));
            self.wire.send(&reply, &[])?;
        }
    }

    fn reserve(&self, bytes: u64) -> Result<Reply> {
        #[cfg(target_os = "linux")]
        if let Some(jail) = &self.jail {
            jail.reserve(bytes)?;
            return Ok(Reply::Reserved);
        }
        bail!("cannot set aside {bytes} bytes without namespaces")
    }

    fn run(&mut self, launch: &Launch, streams: &mut [Option<OwnedFd>]) -> Result<Reply> {
        let [Some(stdin), Some(stdout)] = &*streams else {
            bail!("a program's streams did not arrive; raise the limit on open files");
        };
        let (errors, stderr) = io::pipe()?;
        #[cfg(target_os = "linux")]
        let rules = (self.jail.as_mut())
            .map(|jail| jail.rules_for(&launch.command.readable, &self.scratch))
            .transpose()?;
        #[cfg(not(target_os = "linux"))]
        let rules = None;
        let standard = [stdin.as_fd(), stdout.as_fd(), stderr.as_fd()];
        let child = spawn::start(launch, standard, self.scratch.path(), rules)?;
        streams[0] = None;
        if !launch.drained {
            streams[1] = None;
        }
        let stdout = streams[1].as_ref().map(AsFd::as_fd);
        let execution = supervise::watch(self, child, &launch.bounds, &errors, stdout)?;
        if execution.wall >= supervise::TICK {
            // Measuring it has brought more of our own code into memory.
            spawn::shed_memory();
        }
        Ok(Reply::Finished(execution))
    }
}
