//! The ways in which a machine gives programs less than a problem promises.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::base::units::show_size;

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
    /// Memory is laid out at random in each run.
    Addresses,
    /// Other processes' command lines can be read.
    CommandLines,
}

impl LowLimit {
    /// The limit and its value, as in "the stack to 8 MiB (`ulimit -s`)".
    fn named(self) -> String {
        let (value, size) = (self.value, show_size(self.value));
        match self.kind {
            Inherited::AddressSpace => format!("address space to {size} (`ulimit -v`)"),
            Inherited::Data => format!("data to {size} (`ulimit -d`)"),
            Inherited::Stack => format!("the stack to {size} (`ulimit -s`)"),
            Inherited::Tasks => {
                format!("processes and threads to {value} (`ulimit -u`, or a container's limit)")
            }
            Inherited::OpenFiles => format!("open files to {value} (`ulimit -n`)"),
            Inherited::FileSize => format!("a file's size to {size} (`ulimit -f`)"),
            Inherited::CpuTime => format!("processor time to {value} s (`ulimit -t`)"),
        }
    }
}

impl fmt::Display for LowLimit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "this machine limits {}, which may be less than a program needs; \
             a failure that this could cause gets JE, until the hard limit is raised",
            self.named()
        )
    }
}

impl fmt::Display for Shortage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Limit(limit) => write!(
                f,
                "it may have failed because this machine limits {}; \
                 raise that hard limit, or use another machine",
                limit.named()
            ),
            Self::Disk => f.write_str(
                "it may have failed because the disk for temporary files is full; \
                 free some space, or set TMPDIR to a folder with room",
            ),
            Self::Listener => f.write_str(
                "it was refused something that confinement may allow on other machines; \
                 `casejudge doctor` says what this one lacks",
            ),
        }
    }
}

impl fmt::Display for KernelGap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Landlock { reported, used } => {
                return write!(
                    f,
                    "the kernel reports Landlock {reported} but refuses its rules, so those of {used} are used"
                );
            }
            Self::MovingFiles => "a program cannot move or link a file between its own folders",
            Self::Truncating => "truncating a file by name is refused, in the scratch folder too",
            Self::Listener => {
                "no seccomp listener can be used, as under WSL with mirrored networking; \
                 a program that fails after a refusal gets JE"
            }
            Self::Modes => "changing a file's mode, owner or times has no effect",
            Self::TemporaryFiles => "tmpfile and sem_open fail, and so does Python's multiprocessing",
            Self::NamedSockets => "a program cannot connect to a socket of its own",
            Self::Signals => "a program can signal its first process only",
            Self::Addresses => "addresses are random, so a program that reads unset memory may be unstable",
            Self::CommandLines => "a program can read the arguments of other runs",
        })
    }
}

/// The ways in which a program is ended, numbered as Linux numbers its signals. `exec` reports
/// these on every system, so that a result means the same wherever it is opened.
pub mod signal {
    pub const ILL: i32 = 4;
    pub const TRAP: i32 = 5;
    pub const ABRT: i32 = 6;
    pub const BUS: i32 = 7;
    pub const FPE: i32 = 8;
    pub const KILL: i32 = 9;
    pub const SEGV: i32 = 11;
    pub const PIPE: i32 = 13;
    pub const XFSZ: i32 = 25;
    pub const SYS: i32 = 31;

    /// From number 1 on.
    pub const NAMES: &str = "SIGHUP SIGINT SIGQUIT SIGILL SIGTRAP SIGABRT SIGBUS SIGFPE SIGKILL \
        SIGUSR1 SIGSEGV SIGUSR2 SIGPIPE SIGALRM SIGTERM SIGSTKFLT SIGCHLD SIGCONT SIGSTOP SIGTSTP \
        SIGTTIN SIGTTOU SIGURG SIGXCPU SIGXFSZ SIGVTALRM SIGPROF SIGWINCH SIGIO SIGPWR SIGSYS";

    pub fn name(signal: i32) -> Option<&'static str> {
        NAMES.split(' ').nth(usize::try_from(signal).ok()?.checked_sub(1)?)
    }
}

/// Whether a process that ended so may have been told to by someone else.
pub fn may_be_from_outside(exit_code: Option<i32>, signal: Option<i32>) -> bool {
    const SENT: [&str; 8] = ["HUP", "INT", "QUIT", "KILL", "TERM", "USR1", "USR2", "XCPU"];
    // A shell and the JVM turn a signal into an exit code.
    let signal = signal.or(exit_code.map(|code| code.saturating_sub(128)));
    signal.and_then(signal::name).is_some_and(|name| SENT.contains(&&name[3..]))
}
