//! The grader's side of a helper.

use std::fs::File;
use std::io::{self, Read};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Stdio};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail};

use super::running::{Output, Running};
use super::scratch::Scratch;
use super::terminal::{self, Session, Terminal};
use super::trouble::{Doubt, Trouble};
use super::wire::{Reply, Request, Wire};
use super::{
    Bounds, Cancel, Command, Confinement, Execution, HELPER_ARGUMENT, Launch, Streams, input,
    surroundings,
};
use crate::base::model::{KernelGap, Sandbox, Shortage};
use crate::base::{caps, text};

/// Runs one program at a time.
pub struct Launcher {
    pub(super) wire: Wire,
    helper: Child,
    level: Sandbox,
    scratch: Option<Scratch>,
    reserved: u64,
    /// A program has run, or files were put down, since the scratch space was last emptied.
    used: bool,
    /// The files in the working folder are meant for the next program.
    prepared: bool,
    broken: bool,
    gaps: Vec<KernelGap>,
    trouble: Trouble,
    /// How often the grader had been resumed when the last program started.
    resumptions: u64,
}

impl Launcher {
    pub fn new(confinement: &Confinement, cancel: &Cancel) -> Result<Self> {
        Self::start_helper(confinement, cancel)
            .map_err(|error| anyhow!(surroundings::explain(&error)))
    }

    fn start_helper(confinement: &Confinement, cancel: &Cancel) -> Result<Self> {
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
            gaps: Vec::new(),
            trouble: Trouble::default(),
            resumptions: 0,
        };
        launcher.wire.send(confinement, &[cancel.watched()])?;
        match launcher.receive()? {
            (Reply::Ready(path, gaps), mut files) if files.len() == 1 => {
                launcher.scratch =
                    Some(Scratch::adopt(files.remove(0), path.into(), confinement.level));
                launcher.gaps = gaps;
            }
            _ => bail!("the helper process did not get ready; raise `ulimit -n`, or lower -j"),
        }
        Ok(launcher)
    }

    pub fn level(&self) -> Sandbox {
        self.level
    }

    /// What its confinement has to do without on this machine.
    pub fn gaps(&self) -> &[KernelGap] {
        &self.gaps
    }

    /// What may be to blame for a failure of the programs that ran since [`Self::forget_trouble`].
    pub fn trouble(&self) -> Trouble {
        let quota = || self.scratch().is_past_quota().then_some(Shortage::Disk);
        Trouble { shortage: self.trouble.shortage.or_else(quota), ..self.trouble }
    }

    pub fn forget_trouble(&mut self) {
        self.trouble = Trouble::default();
    }

    /// Does `work` until it succeeds, or fails with nothing outside it to blame, or has had its tries.
    ///
    /// The outer error is what the machine lacked when it failed.
    pub fn settle<T, E>(
        &mut self,
        mut work: impl FnMut(&mut Self) -> Result<T, E>,
    ) -> Result<Result<T, E>, Shortage> {
        let mut tries = 0;
        loop {
            self.forget_trouble();
            let outcome = work(self);
            tries += 1;
            if outcome.is_ok() || !self.trouble().calls_for_another(tries)? {
                return Ok(outcome);
            }
        }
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
        let files = [stdin.as_fd(), stdout.as_fd()];
        let running = self.launch(command, arguments, bounds, &files, Streams::Drained)?;
        Ok(running.with_output(pipe.into(), output_limit))
    }

    /// Runs a program on a terminal. Each line of `input` is typed when the program waits for one.
    pub fn converse(
        &mut self,
        command: &Arc<Command>,
        arguments: &[String],
        bounds: Bounds,
        input: &File,
        output_limit: u64,
    ) -> Result<Session> {
        let Terminal { outer, inner } = Terminal::open().context("cannot open a terminal")?;
        let files = [input.as_fd(), inner.as_fd(), outer.as_fd()];
        let running = self.launch(command, arguments, bounds, &files, Streams::Terminal)?;
        drop(inner);
        let mut output = running.with_output(outer.into(), output_limit);
        let mut sent = Vec::new();
        output.read_to_end(&mut sent)?;
        let (mut execution, bytes) = output.finish()?;
        let text = terminal::plain(&sent);
        if execution.stop.is_none() && execution.exit_code != Some(0) {
            // Its last words went to the terminal like the rest.
            execution.stderr = text::lossy(&text[text.len().saturating_sub(bounds.stderr_bytes)..]);
        }
        Ok(Session { execution, text, bytes })
    }

    /// Starts a program on the given standard input and output.
    pub fn connect(
        &mut self,
        command: &Arc<Command>,
        arguments: &[String],
        bounds: Bounds,
        streams: [BorrowedFd; 2],
    ) -> Result<Running<'_>> {
        self.launch(command, arguments, bounds, &streams, Streams::Connected)
    }

    fn launch(
        &mut self,
        command: &Arc<Command>,
        arguments: &[String],
        bounds: Bounds,
        files: &[BorrowedFd],
        streams: Streams,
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
            streams,
        };
        let is_handed_over = self.level == Sandbox::Full && input::is_large_file(files[0]);
        let stdin = is_handed_over.then(|| self.view_or_copy(files[0])).transpose()?;
        let mut files = files.to_vec();
        files[0] = stdin.as_ref().map_or(files[0], AsFd::as_fd);
        self.resumptions = surroundings::resumptions();
        self.send(&Request::Launch(launch), &files)?;
        Ok(Running::new(self))
    }

    /// There is no view of a file that the helper cannot find by its name.
    fn view_or_copy(&mut self, file: BorrowedFd) -> Result<OwnedFd> {
        self.send(&Request::View, &[file])?;
        if let Some(view) = self.receive().ok().and_then(|(_, mut files)| files.pop()) {
            return Ok(view);
        }
        let copy = input::sealed_copy(file.try_clone_to_owned()?.into());
        Ok(copy.context("cannot copy the input")?.into())
    }

    pub(super) fn note_end(&mut self, execution: &Execution) {
        self.trouble.add(execution.trouble);
        if surroundings::resumptions() != self.resumptions {
            self.trouble.doubt = Some(Doubt::Paused);
        }
        if self.gaps.contains(&KernelGap::Modes) {
            self.scratch().mark_executables();
        }
    }

    fn scratch(&self) -> &Scratch {
        self.scratch.as_ref().expect("set by `new`")
    }

    pub(super) fn send(&mut self, request: &Request, files: &[BorrowedFd]) -> Result<()> {
        let sent = self.wire.send(request, files);
        self.broken |= sent.is_err();
        sent.context("the helper process is gone")
    }

    pub(super) fn receive(&mut self) -> Result<(Reply, Vec<OwnedFd>)> {
        let received = self.wire.receive();
        self.broken |= received.is_err();
        match received.context("the helper process is gone; it was killed from outside, or the machine is out of memory")? {
            (Reply::Failed(cause), _) => Err(anyhow!(cause)),
            reply => Ok(reply),
        }
    }
}

impl Drop for Launcher {
    fn drop(&mut self) {
        let _ = self.wire.0.shutdown(std::net::Shutdown::Both);
        let _ = self.helper.wait();
        // A helper that was killed has left its folder.
        if let Some(scratch) = &self.scratch {
            scratch.remove();
        }
    }
}
