//! What a machine lacks, and what to do about it.

use std::fmt;

use crate::base::model::{Inherited, KernelGap, LowLimit, Shortage};
use crate::base::units::show_size;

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
        })
    }
}
