//! What is asked of one run, and what became of it.

use std::ffi::{OsStr, OsString};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::trouble::Trouble;
use crate::base::caps;
use crate::base::model::{Limits, Sandbox};
use crate::system;

/// Stands for the program's working folder in its arguments and environment.
pub const SCRATCH: &str = "{scratch}";

/// What holds for every program of one launcher.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Confinement {
    pub level: Sandbox,
    /// Out of reach even below a readable folder. Absolute and without links.
    #[serde(with = "paths")]
    pub secrets: Vec<PathBuf>,
    /// Holds scratch folders when there is no room for them in memory.
    pub temp: OsString,
    /// Uses no later version of Landlock than this, to try the rules for older kernels.
    pub landlock_cap: Option<i32>,
}

impl Confinement {
    pub fn new(level: Sandbox, secrets: Vec<PathBuf>) -> Self {
        let cap = std::env::var("CASEJUDGE_LANDLOCK_ABI");
        Self {
            level,
            secrets,
            temp: std::env::temp_dir().into(),
            landlock_cap: cap.ok().and_then(|cap| cap.parse().ok()),
        }
    }
}

/// How to start a program.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Command {
    pub executable: OsString,
    /// With the program's own name first.
    pub arguments: Vec<OsString>,
    /// `NAME=value`.
    pub environment: Vec<OsString>,
    /// What it may read besides the system's files. Absolute and without links.
    #[serde(with = "paths")]
    pub readable: Vec<PathBuf>,
    /// Where it runs, in place of a scratch folder.
    pub folder: Option<OsString>,
    pub start: Startup,
    /// Python source of ours that a waiting interpreter runs once. What it imports stays loaded.
    pub preload: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Startup {
    #[default]
    Fresh,
    /// As a fork of a waiting CPython where that can be done, and otherwise fresh. The command is
    /// `python SCRIPT`, or `python -c SOURCE` with a source of ours whose last line is `main()`.
    /// All but that line is run once, before any fork.
    ForkedPython,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Bounds {
    pub cpu: Duration,
    pub wall: Duration,
    pub memory_bytes: u64,
    pub scratch_bytes: u64,
    /// Bytes of standard error to keep from its start, and as many from its end.
    pub stderr_bytes: usize,
    /// Its figures are never shown, so it is measured seldom, and its memory may come out too high.
    pub rough: bool,
    /// On a terminal, it is stopped once it waits for more input than there is.
    pub ends_at_wait: bool,
    /// On a terminal, what is typed does not show.
    pub hides_typing: bool,
}

impl From<Limits> for Bounds {
    fn from(limits: Limits) -> Self {
        Self {
            cpu: limits.time(),
            wall: limits.wall(),
            memory_bytes: limits.memory_bytes,
            scratch_bytes: caps::SCRATCH_BYTES,
            stderr_bytes: caps::STDERR_EXCERPT_BYTES,
            rough: false,
            ends_at_wait: false,
            hides_typing: false,
        }
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Launch {
    pub command: Arc<Command>,
    pub extra_arguments: Vec<String>,
    pub bounds: Bounds,
    /// Where it starts, below the working folder's top.
    pub home: OsString,
    pub streams: Streams,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Streams {
    /// Standard output is a pipe that the grader drains, and that stays open until the end.
    Drained,
    /// Another program is at their other ends.
    Connected,
    /// All three are a terminal, on which the helper types the input.
    Terminal,
}

impl Launch {
    /// A word with the path of the working folder's `top` in the place of [`SCRATCH`].
    pub fn fill(&self, word: &OsStr, top: &OsStr) -> OsString {
        if self.command.folder.is_some() {
            return word.to_owned();
        }
        let (mut rest, mut filled) = (word.as_encoded_bytes(), Vec::new());
        while let Some(at) = memchr::memmem::find(rest, SCRATCH.as_bytes()) {
            filled.extend([&rest[..at], top.as_encoded_bytes()]);
            rest = &rest[at + SCRATCH.len()..];
        }
        filled.push(rest);
        system::os_string(filled.concat())
    }

    /// With the program's own name first.
    pub fn arguments(&self, top: &OsStr) -> Vec<OsString> {
        let own = self.command.arguments.iter().map(OsString::as_os_str);
        let all = own.chain(self.extra_arguments.iter().map(OsStr::new));
        all.map(|word| self.fill(word, top)).collect()
    }
}

/// What became of one run.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Execution {
    pub exit_code: Option<i32>,
    /// One of [`crate::base::model::signal`], whatever the system.
    pub signal: Option<i32>,
    /// Why it was killed, if it did not end by itself.
    pub stop: Option<Stop>,
    /// Of all its processes and threads.
    pub cpu: Duration,
    pub wall: Duration,
    pub memory_bytes: u64,
    pub stderr: String,
    /// Of all its standard error, kept or not.
    pub stderr_bytes: u64,
    /// It ended by itself while a process that it had started still ran. That was killed.
    pub left_running: bool,
    /// As the helper saw it. Its launcher knows more.
    pub trouble: Trouble,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Stop {
    Cpu,
    Wall,
    Memory,
    Tasks,
    Scratch,
    /// The kernel killed it, for want of memory on the whole machine.
    Machine,
    /// The grader asked for it.
    Killed,
    Cancelled,
    /// See [`Bounds::ends_at_wait`].
    Waiting,
}

/// One run on a terminal.
pub struct TerminalRun {
    pub execution: Execution,
    /// All that the terminal showed, with line feeds for line ends and no control sequences.
    pub text: Vec<u8>,
    /// The offsets in `text` at which something was typed.
    pub waits: Vec<usize>,
    /// How many bytes the terminal was sent. Reading stops soon after the limit on output.
    pub bytes: u64,
}

/// What a running program is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Activity {
    /// It waits for something that another program must do.
    Blocked,
    /// It waits for a timer.
    Sleeping,
    Busy,
}

impl Execution {
    pub fn succeeded(&self) -> bool {
        self.stop.is_none() && self.exit_code == Some(0)
    }
}

/// Serde refuses a path that is not UTF-8, but takes the same bytes as an `OsString`.
mod paths {
    use std::ffi::OsString;
    use std::path::PathBuf;

    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(paths: &[PathBuf], to: S) -> Result<S::Ok, S::Error> {
        to.collect_seq(paths.iter().map(|path| path.as_os_str()))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<PathBuf>, D::Error> {
        let paths = Vec::<OsString>::deserialize(from)?;
        Ok(paths.into_iter().map(PathBuf::from).collect())
    }
}
