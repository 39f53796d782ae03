//! The ways in which a machine gives programs less than a problem promises.

use serde::{Deserialize, Serialize};

/// A resource that `ulimit` limits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Inherited {
    AddressSpace,
    Data,
    Stack,
    Tasks,
    OpenFiles,
    FileSize,
    CpuTime,
}

/// An inherited limit that cannot be raised.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LowLimit {
    pub kind: Inherited,
    /// In bytes, in seconds, or a count.
    pub value: u64,
}

/// Something that a run may have lacked through no fault of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Shortage {
    Limit(LowLimit),
    /// The disk of the scratch folders is full, or nearly.
    Disk,
    /// For want of a seccomp listener, confinement refused what it allows elsewhere.
    Listener,
}

/// A feature that confinement has to do without here.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum KernelGap {
    /// The kernel refuses the rules of the version of Landlock that it reports.
    Landlock {
        reported: i32,
        used: i32,
    },
    MovingFiles,
    Truncating,
    Listener,
    /// Changes of mode, owner and times have no effect.
    Modes,
    /// The C library's temporary files and semaphores cannot be made.
    TemporaryFiles,
    NamedSockets,
    /// A program can signal its first process only.
    Signals,
}

/// Whether a process that ended so may have been told to by someone else.
pub fn may_be_from_outside(exit_code: Option<i32>, signal: Option<i32>) -> bool {
    use libc::{SIGHUP, SIGINT, SIGKILL, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU};
    // A shell and the JVM turn a signal into an exit code.
    let signal = signal.or(exit_code.map(|code| code - 128));
    matches!(
        signal,
        Some(SIGHUP | SIGINT | SIGQUIT | SIGKILL | SIGTERM | SIGUSR1 | SIGUSR2 | SIGXCPU)
    )
}
