//! All that is settled about a child before it starts.

use std::ffi::OsString;
use std::io;
use std::os::fd::BorrowedFd;
use std::path::Path;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Resource, Rlimit, getrlimit, setrlimit};

use super::scratch;
use crate::exec::run::{Launch, Streams};

pub struct Child {
    /// Also the id of its process group.
    pub pid: Pid,
    pub started: Instant,
    pub head: HeadStart,
}

/// What a fork is spared, and a fresh start would have spent. It is charged all the same.
#[derive(Clone, Copy, Default)]
pub struct HeadStart {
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
    pub executable: OsString,
    pub arguments: Vec<OsString>,
    pub environment: Vec<OsString>,
    pub folder: OsString,
    pub streams: [BorrowedFd<'a>; 3],
    pub limits: Vec<(Resource, Rlimit)>,
    pub bonds: Option<Bonds<'a>>,
    /// Its streams are a terminal, which becomes its controlling one.
    pub takes_terminal: bool,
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

/// For the calling thread only.
#[cfg(target_os = "linux")]
pub fn drop_capabilities() -> io::Result<()> {
    use rustix::thread::{CapabilitiesSecureBits, CapabilitySet, CapabilitySets};
    // Or else root would ask for them back at `exec`, which also makes its addresses random again.
    let _ = rustix::thread::set_capabilities_secure_bits(CapabilitiesSecureBits::NO_ROOT);
    let none = CapabilitySet::empty();
    let sets = CapabilitySets { effective: none, permitted: none, inheritable: none };
    Ok(rustix::thread::set_capabilities(None, sets)?)
}

pub fn of<'a>(
    launch: &'a Launch,
    streams: [BorrowedFd<'a>; 3],
    scratch: &Path,
    bonds: Option<Bonds<'a>>,
) -> Plan<'a> {
    let (command, bounds) = (&launch.command, &launch.bounds);
    let work = scratch.join(scratch::WORK).into_os_string();
    let own = command.folder.is_some();
    let fill = |word: &OsString| launch.fill(word, &work);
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
        executable: fill(&command.executable),
        arguments: launch.arguments(&work),
        environment,
        folder: command.folder.clone().unwrap_or(Path::new(&work).join(&launch.home).into()),
        streams,
        limits,
        bonds,
        takes_terminal,
    }
}
