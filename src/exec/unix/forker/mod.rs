//! The quick start for Python: a fork of an interpreter that has run nothing of any student's.
//!
//! Each helper keeps a few such interpreters. They run `forker.py`, which says how a fork comes to
//! look like a fresh start. Whatever goes wrong here, the caller starts the program afresh.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read};
use std::net::Shutdown;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use rustix::process::{Pid, Resource, Rlimit, Signal, WaitOptions};

use super::plan::{Child, HeadStart, Plan};
use super::{processes, spawn, wire};
use crate::exec::run::Command;

const SOURCE: &str = include_str!("forker.py");
/// The syntax tree of what `-c` is given is freed at its end, which would be in every fork.
const LOADER: &str = "import sys; exec(compile(sys.argv.pop(1), '<string>', 'exec'))";
/// Cases, calls and unit tests each have one.
const MOST_SERVERS: usize = 3;
/// How long the interpreter may take over any one step.
const PATIENCE: Duration = Duration::from_secs(30);
/// Settings of Python that neither find code nor change how a script is started.
const HARMLESS: [&str; 5] = [
    "PYTHONHASHSEED=",
    "PYTHONDONTWRITEBYTECODE=",
    "PYTHONUNBUFFERED=",
    "PYTHONIOENCODING=",
    "PYTHONUTF8=",
];

/// All that an interpreter takes in as it starts.
#[derive(Clone, PartialEq)]
struct Interpreter {
    executable: OsString,
    name: OsString,
    /// Which kind of source it runs before it waits, and that source.
    prepared: [OsString; 2],
    environment: Vec<OsString>,
    stack: Vec<(Resource, Rlimit)>,
    is_confined: bool,
}

/// The latest comes last. One with no server has proved unable to be one.
#[derive(Default)]
pub struct Forker(Vec<(Interpreter, Option<Server>)>);

impl Forker {
    /// `top` is the folder of the program's own files.
    pub fn start(&mut self, plan: &Plan, command: &Command, top: &Path) -> Option<Child> {
        if !is_plain(plan, &command.readable, top) {
            return None;
        }
        let prepared = match &plan.arguments[1..] {
            [flag, runner, ..] if flag == "-c" => {
                ["runner", runner.to_str()?.strip_suffix("main()\n")?]
            }
            [script, ..] if Path::new(script).is_absolute() && Path::new(script).is_file() => {
                ["preload", &command.preload]
            }
            _ => return None,
        };
        let stack = plan.limits.iter().filter(|(kind, _)| *kind == Resource::Stack);
        let interpreter = Interpreter {
            executable: plan.executable.to_owned(),
            name: plan.arguments[0].clone(),
            prepared: prepared.map(OsString::from),
            environment: plan.environment.clone(),
            stack: stack.copied().collect(),
            is_confined: plan.bonds.is_some(),
        };
        if let Some(at) = self.0.iter().position(|(known, _)| *known == interpreter) {
            if let Ok(child) = self.0[at].1.as_ref()?.fork(plan) {
                return Some(child);
            }
            // It may have been killed along with what a program left running.
            self.0.remove(at);
        }
        self.0.drain(..self.0.len().saturating_sub(MOST_SERVERS - 1));
        let server = Server::start(interpreter.clone()).ok();
        let child = server.as_ref().and_then(|server| server.fork(plan).ok());
        self.0.push((interpreter, server.filter(|_| child.is_some())));
        child
    }
}

/// Whether nothing of the program's is in what the interpreter loads as it starts.
///
/// The waiting interpreter is under no Landlock rules, since each fork needs its own.
fn is_plain(plan: &Plan, readable: &[PathBuf], top: &Path) -> bool {
    let executable = Path::new(&plan.executable);
    let sets = |start: &str| {
        let mut pairs = plan.environment.iter();
        pairs.any(|pair| pair.as_encoded_bytes().starts_with(start.as_bytes()))
    };
    let finds_code = |pair: &OsString| {
        let begins = |start: &&str| pair.as_encoded_bytes().starts_with(start.as_bytes());
        ["PYTHON", "LD_"].iter().any(begins) && !HARMLESS.iter().any(begins)
    };
    let holds_both = |folder: &PathBuf| {
        plan.arguments.get(1).is_some_and(|script| Path::new(script).starts_with(folder))
            && executable.starts_with(folder)
    };
    cfg!(target_os = "linux")
        && plan.bonds.is_none_or(|bonds| !bonds.signals_itself_only)
        && executable.is_absolute()
        && !executable.starts_with(top)
        && !readable.iter().any(holds_both)
        && !plan.environment.iter().any(finds_code)
        // Every fork has the same seed, so it must be one that was asked for.
        && sets("PYTHONHASHSEED=")
        && !sets("PYTHONHASHSEED=random")
        // That is also the home folder, where Python looks for the user's packages.
        && top.join(".local").symlink_metadata().is_err()
}

struct Server {
    socket: UnixStream,
    head: HeadStart,
    _parent: Parent,
}

impl Server {
    fn start(interpreter: Interpreter) -> Result<Self> {
        let (socket, theirs) = pair()?;
        let (parent, pid) = Parent::of(interpreter, theirs.into())?;
        let mut greeting = [0; 13];
        (&socket).read_exact(&mut greeting)?;
        // Anything else is an error, or was printed by an installed package, as it would be in each run.
        let nanoseconds = greeting.strip_prefix(b"ready").context("no greeting")?;
        let process = processes::read_process(pid.as_raw_pid()).context("it has ended")?;
        let memory_bytes = process.resident_bytes;
        ensure!(process.threads.len() == 1, "a fork would lack its other threads");
        let cpu = Duration::from_nanos(u64::from_le_bytes(nanoseconds.try_into()?));
        Ok(Self { socket, head: HeadStart { cpu, memory_bytes }, _parent: parent })
    }

    fn fork(&self, plan: &Plan) -> Result<Child> {
        let (channel, theirs) = pair()?;
        wire::send_bytes(&self.socket, b"+", &[theirs.as_fd()])?;
        drop(theirs);
        // The last byte comes once the fork is our child.
        let mut answer = [0; 5];
        (&channel).read_exact(&mut answer)?;
        let [a, b, c, d, _] = answer;
        let pid = Pid::from_raw(i32::from_le_bytes([a, b, c, d]).max(0)).context("no fork")?;
        let started = Instant::now();
        hand_over(plan, pid, &channel).inspect_err(|_| end(pid))?;
        Ok(Child { pid, started, head: self.head })
    }
}

#[cfg_attr(not(target_os = "linux"), expect(unused_variables))]
fn hand_over(plan: &Plan, pid: Pid, mut channel: &UnixStream) -> io::Result<()> {
    #[cfg(target_os = "linux")]
    for &(resource, limit) in &plan.limits {
        rustix::process::prlimit(Some(pid), resource, limit)?;
    }
    let words = [&plan.folder].into_iter().chain(&plan.arguments);
    let words = Vec::from_iter(words.map(|word| word.as_encoded_bytes()));
    if words.iter().any(|word| word.contains(&0)) {
        return Err(io::ErrorKind::InvalidInput.into());
    }
    let mut files = plan.streams.to_vec();
    files.extend(plan.bonds.map(|bonds| bonds.rules));
    wire::send_bytes(channel, &words.join(&0), &files)?;
    channel.shutdown(Shutdown::Write)?;
    channel.read_exact(&mut [0])
}

fn pair() -> io::Result<(UnixStream, UnixStream)> {
    let (ours, theirs) = UnixStream::pair()?;
    ours.set_read_timeout(Some(PATIENCE))?;
    ours.set_write_timeout(Some(PATIENCE))?;
    Ok((ours, theirs))
}

fn end(child: Pid) {
    let _ = rustix::process::kill_process(child, Signal::KILL);
    let _ =
        rustix::io::retry_on_intr(|| rustix::process::waitpid(Some(child), WaitOptions::empty()));
}

/// The thread whose child the interpreter is, so that it counts as no program's process.
struct Parent {
    dismiss: mpsc::Sender<()>,
    thread: Option<JoinHandle<()>>,
}

impl Parent {
    fn of(interpreter: Interpreter, socket: OwnedFd) -> Result<(Self, Pid)> {
        let (dismiss, dismissed) = mpsc::channel();
        let (announce, announced) = mpsc::channel();
        let keep = move || {
            if let Ok(pid) = interpreter.start(socket) {
                processes::set_apart(pid, true);
                let _ = announce.send(pid);
                let _ = dismissed.recv();
                processes::set_apart(pid, false);
                end(pid);
            }
        };
        let thread = Some(std::thread::Builder::new().stack_size(1 << 18).spawn(keep)?);
        Ok((Self { dismiss, thread }, announced.recv()?))
    }
}

impl Drop for Parent {
    fn drop(&mut self) {
        let _ = self.dismiss.send(());
        let _ = self.thread.take().map(JoinHandle::join);
    }
}

impl Interpreter {
    /// Python sets its streams up by what they are: an input that can seek, and outputs that cannot.
    fn start(self, socket: OwnedFd) -> Result<Pid> {
        let input = File::open("/dev/null")?;
        // For this thread alone, and so for the interpreter.
        #[cfg(target_os = "linux")]
        if self.is_confined {
            super::plan::drop_capabilities()?;
        }
        let words = [self.name, "-c".into(), LOADER.into(), SOURCE.into()];
        let plan = Plan {
            executable: self.executable,
            arguments: words.into_iter().chain(self.prepared).collect(),
            environment: self.environment,
            folder: "/".into(),
            streams: [input.as_fd(), socket.as_fd(), socket.as_fd()],
            limits: self.stack,
            bonds: None,
            takes_terminal: false,
        };
        Ok(spawn::start(&plan)?.pid)
    }
}
