//! Starts one child, as cheaply as the system allows.

use std::ffi::{OsStr, OsString};
use std::io;
use std::os::fd::BorrowedFd;
use std::os::unix::ffi::OsStringExt;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use rustix::process::{Pid, Resource, Rlimit, getrlimit, setrlimit};

use super::{Launch, SCRATCH, Streams, scratch, surroundings};
use crate::base::caps;

pub struct Child {
    /// Also the id of its process group.
    pub pid: Pid,
    pub started: Instant,
    pub head: Head,
}

/// What a fork is spared, and a fresh start would have spent. It is charged all the same.
#[derive(Clone, Copy, Default)]
pub struct Head {
    pub cpu: Duration,
    pub memory_bytes: u64,
}

/// What a confined child puts on itself. The rest it inherits from the helper.
#[derive(Clone, Copy)]
pub struct Bonds<'a> {
    /// A Landlock ruleset.
    pub rules: BorrowedFd<'a>,
    /// Nothing else checks where its signals go.
    pub signals_itself_only: bool,
}

/// Everything that the child needs, made beforehand because it may not allocate.
pub struct Plan<'a> {
    pub executable: &'a OsStr,
    pub arguments: Vec<OsString>,
    pub environment: Vec<OsString>,
    pub folder: OsString,
    pub streams: [BorrowedFd<'a>; 3],
    pub limits: Vec<(Resource, Rlimit)>,
    pub bonds: Option<Bonds<'a>>,
    /// Its streams are a terminal, which becomes its controlling one.
    pub takes_terminal: bool,
}

/// Sets what all children inherit.
pub fn prepare_parent() -> Result<()> {
    surroundings::reset_signals();
    set_limit(Resource::Core, 0)?;
    set_limit(Resource::Nofile, caps::OPEN_FILES)?;
    rustix::process::umask(rustix::fs::Mode::from_raw_mode(0o022));
    #[cfg(target_os = "linux")]
    linux::prepare_parent()?;
    Ok(())
}

pub fn set_limit(resource: Resource, value: u64) -> io::Result<()> {
    let (resource, limit) = limit(resource, value);
    Ok(setrlimit(resource, limit)?)
}

/// `value`, or as near as this user may go.
fn limit(resource: Resource, value: u64) -> (Resource, Rlimit) {
    let value = Some(value.min(getrlimit(resource).maximum.unwrap_or(u64::MAX)));
    let (current, maximum) = (value, value);
    (resource, Rlimit { current, maximum })
}

/// Whether the helper has touched more of its pages than starting a program takes.
static HAS_GROWN: AtomicBool = AtomicBool::new(true);

pub fn note_growth() {
    HAS_GROWN.store(true, Relaxed);
}

/// Forgets those pages: a child's peak memory starts from ours.
pub fn shed_memory() {
    if HAS_GROWN.swap(false, Relaxed) {
        #[cfg(target_os = "linux")]
        linux::shed_memory();
    }
}

pub fn plan<'a>(
    launch: &'a Launch,
    streams: [BorrowedFd<'a>; 3],
    scratch: &Path,
    bonds: Option<Bonds<'a>>,
) -> Plan<'a> {
    let (command, bounds) = (&launch.command, &launch.bounds);
    let work = scratch.join(scratch::WORK).into_os_string();
    let own = command.folder.is_some();
    let fill = |word: &OsString| {
        if own { word.clone() } else { with_scratch(word, &work) }
    };
    let extra = launch.extra_arguments.iter().map(|word| fill(&word.into()));
    let mut limits = vec![
        limit(Resource::Stack, bounds.memory_bytes.max(1 << 20) & !0xffff),
        // The helper stops it sooner. This is for when the helper itself has been killed.
        limit(Resource::Cpu, 2 * bounds.cpu.as_secs() + 10),
    ];
    if !own {
        limits.push(limit(Resource::Fsize, bounds.scratch_bytes));
    }
    let takes_terminal = launch.streams == Streams::Terminal;
    let mut environment: Vec<_> = command.environment.iter().map(fill).collect();
    if takes_terminal {
        // Line editors then print a prompt once, and do not move the cursor about.
        environment.retain(|pair| !pair.as_encoded_bytes().starts_with(b"TERM="));
        environment.push("TERM=dumb".into());
    }
    Plan {
        executable: &command.executable,
        arguments: command.arguments.iter().map(fill).chain(extra).collect(),
        environment,
        folder: command.folder.clone().unwrap_or(work.clone()),
        streams,
        limits,
        bonds,
        takes_terminal,
    }
}

pub fn start(plan: &Plan) -> Result<Child> {
    let mut tries = 0;
    loop {
        let started = Instant::now();
        match start_once(plan) {
            // A process forked by another thread holds a new executable open until it execs.
            Err(error) if error.raw_os_error() == Some(libc::ETXTBSY) && tries < 200 => tries += 1,
            outcome => {
                let name = Path::new(plan.executable).display();
                let pid = outcome.with_context(|| format!("cannot start {name}"))?;
                let head = Head::default();
                return Ok(Child { pid, started, head });
            }
        }
        std::thread::sleep(Duration::from_millis(10));
    }
}

fn with_scratch(word: &OsStr, folder: &OsStr) -> OsString {
    let (mut rest, mut filled) = (word.as_encoded_bytes(), Vec::new());
    while let Some(at) = rest.windows(SCRATCH.len()).position(|w| w == SCRATCH.as_bytes()) {
        filled.extend_from_slice(&rest[..at]);
        filled.extend_from_slice(folder.as_encoded_bytes());
        rest = &rest[at + SCRATCH.len()..];
    }
    filled.extend_from_slice(rest);
    OsString::from_vec(filled)
}

#[cfg(target_os = "linux")]
#[path = "spawn_linux.rs"]
mod linux;
#[cfg(target_os = "linux")]
pub use linux::drop_capabilities;
#[cfg(target_os = "linux")]
use linux::start_once;

#[cfg(not(target_os = "linux"))]
fn start_once(plan: &Plan) -> io::Result<Pid> {
    use std::os::unix::ffi::OsStrExt;
    use std::os::unix::process::CommandExt;

    debug_assert!(plan.bonds.is_none());
    let variables = plan.environment.iter().filter_map(|pair| {
        let mut parts = pair.as_bytes().splitn(2, |&byte| byte == b'=');
        Some((OsStr::from_bytes(parts.next()?), OsStr::from_bytes(parts.next()?)))
    });
    let mut command = std::process::Command::new(plan.executable);
    (command.arg0(&plan.arguments[0]).args(&plan.arguments[1..]))
        .envs(variables)
        .current_dir(&plan.folder)
        .stdin(plan.streams[0].try_clone_to_owned()?)
        .stdout(plan.streams[1].try_clone_to_owned()?)
        .stderr(plan.streams[2].try_clone_to_owned()?);
    let (limits, takes_terminal) = (plan.limits.clone(), plan.takes_terminal);
    // SAFETY: the closure only makes system calls, which is allowed between fork and exec.
    unsafe {
        command.pre_exec(move || {
            rustix::process::setsid()?;
            if takes_terminal {
                rustix::process::ioctl_tiocsctty(rustix::stdio::stdin())?;
            }
            for &(resource, limit) in &limits {
                let _ = setrlimit(resource, limit);
            }
            Ok(())
        });
    }
    Ok(Pid::from_child(&command.spawn()?))
}
