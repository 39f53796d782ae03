//! Starts programs, one at a time, each in a folder that was emptied for it.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};

use super::native::{self, Cancel, Drain, Line, Running};
use super::output::Output;
use super::run::{Bounds, Command, Confinement, Launch, Streams, TerminalRun};
use super::trouble::Trouble;
use crate::base::model::{KernelGap, Sandbox, Shortage};
use crate::base::units::MIB;
use crate::system;

pub struct Launcher {
    line: Line,
    level: Sandbox,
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
        let line =
            Line::open(confinement, cancel).map_err(|error| anyhow!(native::explain(&error)))?;
        Ok(Self {
            line,
            level: confinement.level,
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
        self.line.reserve(scratch_bytes)?;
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
        let [pipe, stdout] = native::pipe().context("cannot make a pipe")?;
        let launch = self.launch(command, arguments, bounds, Streams::Drained)?;
        let running = Running::start(&mut self.line, launch, &[stdin, &stdout])?;
        Ok(Output::new(running, Drain::new(pipe), output_limit))
    }

    /// Runs a program on a terminal. Each line of `input` is typed when the program waits for one.
    pub fn converse(
        &mut self,
        command: &Arc<Command>,
        arguments: &[String],
        bounds: Bounds,
        input: &File,
        output_limit: u64,
    ) -> Result<TerminalRun> {
        let launch = self.launch(command, arguments, bounds, Streams::Terminal)?;
        native::converse(&mut self.line, launch, input, output_limit)
    }

    /// Starts a program on the given standard input and output.
    pub(super) fn connect(
        &mut self,
        command: &Arc<Command>,
        arguments: &[String],
        bounds: Bounds,
        streams: [&File; 2],
    ) -> Result<Running<'_>> {
        let launch = self.launch(command, arguments, bounds, Streams::Connected)?;
        Running::start(&mut self.line, launch, &streams)
    }

    fn launch(
        &mut self,
        command: &Arc<Command>,
        arguments: &[String],
        bounds: Bounds,
        streams: Streams,
    ) -> Result<Launch> {
        if !self.prepared && command.folder.is_none() {
            self.prepare(bounds.scratch_bytes)?;
        }
        self.prepared = false;
        log::debug!("start {:?} {arguments:?}", command.arguments);
        Ok(Launch {
            command: Arc::clone(command),
            extra_arguments: arguments.to_vec(),
            bounds: Bounds { scratch_bytes: bounds.scratch_bytes + self.own_bytes, ..bounds },
            home: self.home.clone().into(),
            streams,
        })
    }
}
