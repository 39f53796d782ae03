//! The grader's side of a helper.

use std::fs::File;
use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};

use super::line::Line;
use super::running::{Output, Running};
use super::terminal::{self, Terminal};
use super::trouble::Trouble;
use super::wire::{HELPER_ARGUMENT, Launch, Request, Streams, Wire};
use super::{Bounds, Cancel, Command, Confinement, Session, input, surroundings};
use crate::base::model::{KernelGap, Sandbox, Shortage};
use crate::base::units::MIB;
use crate::base::{caps, system, text};

/// Runs one program at a time.
pub struct Launcher {
    line: Line,
    level: Sandbox,
    reserved: u64,
    /// What the files that were put down take, beyond what the next program may write.
    own_bytes: u64,
    /// Where it starts, below the top.
    home: PathBuf,
    /// A program has run, or files were put down, since the scratch space was last emptied.
    used: bool,
    /// The files in the working folder are meant for the next program.
    prepared: bool,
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
        let line = Line::open(Wire(ours), helper, confinement, cancel)?;
        let (level, reserved) = (confinement.level, caps::SCRATCH_BYTES);
        Ok(Self {
            line,
            level,
            reserved,
            own_bytes: 0,
            home: PathBuf::new(),
            used: false,
            prepared: false,
        })
    }

    pub fn level(&self) -> Sandbox {
        self.level
    }

    /// What its confinement has to do without on this machine.
    pub fn gaps(&self) -> &[KernelGap] {
        &self.line.gaps
    }

    /// What may be to blame for a failure of the programs that ran since [`Self::forget_trouble`].
    pub fn trouble(&self) -> Trouble {
        let quota = || self.line.scratch().is_past_quota().then_some(Shortage::Disk);
        Trouble { shortage: self.line.trouble.shortage.or_else(quota), ..self.line.trouble }
    }

    pub fn forget_trouble(&mut self) {
        self.line.trouble = Trouble::default();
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
        self.line.broken
    }

    /// The folder that [`super::SCRATCH`] stands for.
    pub fn top(&self) -> PathBuf {
        self.line.scratch().working_folder()
    }

    /// The working folder, as the last program left it.
    pub fn folder(&self) -> PathBuf {
        let folder = PathBuf::from_iter(self.top().join(&self.home).components());
        // A link that it put in the place of its folder could lead to the answers.
        let mut parts = folder.ancestors().take(self.home.iter().count() + 1);
        if parts.any(Path::is_symlink) { system::NOTHING.into() } else { folder }
    }

    /// Has the next program start in this folder below the top, and returns it.
    pub fn enter(&mut self, home: &Path) -> io::Result<PathBuf> {
        home.clone_into(&mut self.home);
        if home != Path::new("") {
            std::fs::create_dir_all(self.top().join(home))?;
        }
        Ok(self.top().join(home))
    }

    /// Empties the working folder for files that the next program is to find there.
    pub fn prepare(&mut self, scratch_bytes: u64) -> Result<PathBuf> {
        self.prepare_beside(0, scratch_bytes)
    }

    /// The same, with room for `own_bytes` more that do not count against the program.
    pub fn prepare_beside(&mut self, own_bytes: u64, scratch_bytes: u64) -> Result<PathBuf> {
        // In whole steps, so that the space is seldom resized.
        (self.own_bytes, self.home) = (own_bytes / MIB * MIB, PathBuf::new());
        let scratch_bytes = scratch_bytes + self.own_bytes;
        if std::mem::replace(&mut self.used, true) {
            let emptied = self.line.scratch().empty();
            self.line.broken |= emptied.is_err();
            emptied.context("cannot empty the scratch folder")?;
        }
        if self.level == Sandbox::Full && self.reserved != scratch_bytes {
            self.line.send(&Request::Reserve(scratch_bytes), &[])?;
            self.line.receive()?;
            self.reserved = scratch_bytes;
        }
        self.prepared = true;
        Ok(self.top())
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
        let terminal = Terminal::open().context("cannot open a terminal")?;
        if bounds.hides_typing {
            terminal.stop_echo()?;
        }
        let Terminal { outer, inner } = terminal;
        let screen = outer.try_clone()?;
        let files = [input.as_fd(), inner.as_fd(), outer.as_fd()];
        let running = self.launch(command, arguments, bounds, &files, Streams::Terminal)?;
        drop(inner);
        let mut output = running.with_output(outer.into(), output_limit);
        let (text, waits) = terminal::record(&mut output, &screen, input)?;
        let (mut execution, bytes) = output.finish()?;
        if execution.stop.is_none() && execution.exit_code != Some(0) {
            // Its last words went to the terminal like the rest.
            let last = text::lossy(&text[text.len().saturating_sub(bounds.stderr_bytes)..]);
            execution.stderr = self.line.scratch().with_own_names(&last);
        }
        Ok(Session { execution, text, waits, bytes })
    }

    /// Starts a program on the given standard input and output.
    pub(super) fn connect(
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
            bounds: Bounds { scratch_bytes: bounds.scratch_bytes + self.own_bytes, ..bounds },
            home: self.home.clone().into(),
            streams,
        };
        let is_handed_over = self.level == Sandbox::Full && input::is_large_file(files[0]);
        let stdin = is_handed_over.then(|| self.view_or_copy(files[0])).transpose()?;
        let mut files = files.to_vec();
        files[0] = stdin.as_ref().map_or(files[0], AsFd::as_fd);
        self.line.resumptions = surroundings::resumptions();
        self.line.send(&Request::Launch(launch), &files)?;
        Ok(Running::new(&mut self.line))
    }

    /// There is no view of a file that the helper cannot find by its name.
    fn view_or_copy(&mut self, file: BorrowedFd) -> Result<OwnedFd> {
        self.line.send(&Request::View, &[file])?;
        if let Some(view) = self.line.receive().ok().and_then(|(_, mut files)| files.pop()) {
            return Ok(view);
        }
        let copy = input::sealed_copy(file.try_clone_to_owned()?.into());
        Ok(copy.context("cannot copy the input")?.into())
    }
}
