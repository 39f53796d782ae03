//! The grader's side of a helper.

use std::fs::File;
use std::io::{self, PipeReader, Read};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Stdio};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail};

use super::scratch::Scratch;
use super::wire::{Reply, Request, Wire};
use super::{Activity, Bounds, Cancel, Command, Confinement, Execution, HELPER_ARGUMENT, Launch};
use crate::caps;
use crate::model::Sandbox;

/// Runs one program at a time.
pub struct Launcher {
    wire: Wire,
    helper: Child,
    level: Sandbox,
    scratch: Option<Scratch>,
    reserved: u64,
    /// A program has run, or files were put down, since the scratch space was last emptied.
    used: bool,
    /// The files in the working folder are meant for the next program.
    prepared: bool,
    broken: bool,
}

impl Launcher {
    pub fn new(confinement: &Confinement, cancel: &Cancel) -> Result<Self> {
        let (ours, theirs) = UnixStream::pair()?;
        // This name still works when the file has been replaced by a newer build.
        let own = match cfg!(target_os = "linux") {
            true => PathBuf::from("/proc/self/exe"),
            false => std::env::current_exe()?,
        };
        let helper = std::process::Command::new(own)
            .arg0("casejudge")
            .arg(HELPER_ARGUMENT)
            .env_clear()
            .stdin(OwnedFd::from(theirs))
            .stdout(Stdio::null())
            .process_group(0)
            .spawn()
            .context("cannot start a helper process")?;
        let mut launcher = Self {
            wire: Wire(ours),
            helper,
            level: confinement.level,
            scratch: None,
            reserved: caps::SCRATCH_BYTES,
            used: false,
            prepared: false,
            broken: false,
        };
        launcher.wire.send(confinement, &[cancel.watched()])?;
        match launcher.receive()? {
            (Reply::Ready(path), mut files) if files.len() == 1 => {
                launcher.scratch = Some(Scratch::adopt(files.remove(0), path.into()));
            }
            _ => bail!("the helper process did not get ready"),
        }
        Ok(launcher)
    }

    pub fn level(&self) -> Sandbox {
        self.level
    }

    /// Whether the helper is gone, so that a new launcher is needed.
    pub fn is_broken(&self) -> bool {
        self.broken
    }

    /// The working folder, as the last program left it.
    pub fn folder(&self) -> PathBuf {
        self.scratch().working_folder()
    }

    /// Empties the working folder for files that the next program is to find there.
    pub fn prepare(&mut self, scratch_bytes: u64) -> Result<PathBuf> {
        if std::mem::replace(&mut self.used, true) {
            let emptied = self.scratch().empty();
            self.broken |= emptied.is_err();
            emptied.context("cannot empty the scratch folder")?;
        }
        if self.level == Sandbox::Full && self.reserved != scratch_bytes {
            self.send(&Request::Reserve(scratch_bytes), &[])?;
            self.receive()?;
            self.reserved = scratch_bytes;
        }
        self.prepared = true;
        Ok(self.folder())
    }

    /// Leaves the working folder as it is for the next program.
    pub fn keep(&mut self) {
        self.prepared = true;
    }

    /// Starts a program whose output is read from the result.
    pub fn start(
        &mut self,
        command: &Arc<Command>,
        arguments: &[String],
        bounds: Bounds,
        stdin: &File,
        output_limit: u64,
    ) -> Result<Output<'_>> {
        let (pipe, stdout) = io::pipe().context("cannot make a pipe")?;
        let streams = [stdin.as_fd(), stdout.as_fd()];
        Ok(Output {
            running: self.launch(command, arguments, bounds, streams, true)?,
            pipe,
            bytes: 0,
            limit: output_limit,
            ended: false,
        })
    }

    /// Starts a program on the given standard input and output.
    pub fn connect(
        &mut self,
        command: &Arc<Command>,
        arguments: &[String],
        bounds: Bounds,
        streams: [BorrowedFd; 2],
    ) -> Result<Running<'_>> {
        self.launch(command, arguments, bounds, streams, false)
    }

    fn launch(
        &mut self,
        command: &Arc<Command>,
        arguments: &[String],
        bounds: Bounds,
        streams: [BorrowedFd; 2],
        drained: bool,
    ) -> Result<Running<'_>> {
        if !self.prepared && command.folder.is_none() {
            self.prepare(bounds.scratch_bytes)?;
        }
        self.prepared = false;
        log::debug!("start {:?} {arguments:?}", command.arguments);
        let launch = Launch {
            command: Arc::clone(command),
            extra_arguments: arguments.to_vec(),
            bounds,
            drained,
        };
        self.send(&Request::Launch(launch), &streams)?;
        Ok(Running {
            launcher: self,
            outcome: None,
            collected: false,
        })
    }

    fn scratch(&self) -> &Scratch {
        self.scratch.as_ref().expect("set by `new`")
    }

    fn send(&mut self, request: &Request, files: &[BorrowedFd]) -> Result<()> {
        let sent = self.wire.send(request, files);
        self.broken |= sent.is_err();
        sent.context("the helper process is gone")
    }

    fn receive(&mut self) -> Result<(Reply, Vec<OwnedFd>)> {
        let received = self.wire.receive();
        self.broken |= received.is_err();
        match received.context("the helper process is gone; the machine may be out of memory")? {
            (Reply::Failed(cause), _) => Err(anyhow!(cause)),
            reply => Ok(reply),
        }
    }
}

impl Drop for Launcher {
    fn drop(&mut self) {
        let _ = self.wire.0.shutdown(std::net::Shutdown::Both);
        let clean = self.helper.wait().is_ok_and(|status| status.success());
        if let Some(scratch) = self
            .scratch
            .take()
            .filter(|_| !clean && self.level != Sandbox::Full)
        {
            scratch.remove();
        }
    }
}

/// A program that has been started. Dropping it kills the program.
pub struct Running<'a> {
    launcher: &'a mut Launcher,
    outcome: Option<Result<Execution>>,
    collected: bool,
}

impl Running<'_> {
    pub fn kill(&mut self) {
        let _ = self.launcher.send(&Request::Kill, &[]);
    }

    /// `None` once it has ended.
    pub fn activity(&mut self) -> Option<Activity> {
        if self.outcome.is_some() {
            return None;
        }
        let _ = self.launcher.send(&Request::Probe, &[]);
        self.next_reply()
    }

    /// Becomes readable when the program has ended.
    pub fn ending(&self) -> BorrowedFd<'_> {
        self.launcher.wire.as_fd()
    }

    pub fn wait(&mut self) -> Result<Execution> {
        loop {
            if let Some(outcome) = self.outcome.take() {
                self.collected = true;
                return outcome;
            }
            self.next_reply();
        }
    }

    fn next_reply(&mut self) -> Option<Activity> {
        match self.launcher.receive() {
            Ok((Reply::Activity(activity), _)) => return Some(activity),
            Ok((Reply::Finished(execution), _)) => self.outcome = Some(Ok(execution)),
            Ok(_) => self.outcome = Some(Err(anyhow!("the helper process is out of step"))),
            Err(error) => self.outcome = Some(Err(error)),
        }
        None
    }
}

impl Drop for Running<'_> {
    fn drop(&mut self) {
        if !self.collected {
            self.kill();
            let _ = self.wait();
        }
    }
}

/// A running program's standard output. It ends early, and kills the program, past the limit.
pub struct Output<'a> {
    running: Running<'a>,
    pipe: PipeReader,
    bytes: u64,
    limit: u64,
    ended: bool,
}

impl Read for Output<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        const WIDE_PIPE_AFTER: u64 = 1 << 16;
        if self.ended || buffer.is_empty() {
            return Ok(0);
        }
        let read = rustix::io::retry_on_intr(|| rustix::io::read(&self.pipe, &mut *buffer))?;
        let before = self.bytes;
        self.bytes += read as u64;
        if before < WIDE_PIPE_AFTER && self.bytes >= WIDE_PIPE_AFTER {
            // A wider pipe means fewer switches between the two sides. It is only a gain.
            #[cfg(target_os = "linux")]
            let _ = rustix::pipe::fcntl_setpipe_size(&self.pipe, 1 << 20);
        }
        if self.bytes > self.limit {
            self.running.kill();
        }
        self.ended = read == 0 || self.bytes > self.limit;
        Ok(read)
    }
}

impl Output<'_> {
    /// Drains what is left. Returns the facts, and how many bytes were read.
    pub fn finish(mut self) -> Result<(Execution, u64)> {
        if !self.ended {
            let mut rest = vec![0; 1 << 16];
            while self.read(&mut rest)? > 0 {}
        }
        Ok((self.running.wait()?, self.bytes))
    }
}
