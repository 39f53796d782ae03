//! Why a case did not pass. It is stored as its words.

use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize, Serializer};

use super::{Shortage, signal};
use crate::base::caps;
use crate::base::units::{millis, show_duration, show_millis, show_size};

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(from = "String")]
pub enum Reason {
    /// The words of a comparison, a checker, an error or a stored result.
    Said(String),
    MachineOutOfMemory,
    Shortage(Shortage),
    Stopped {
        limit: Duration,
    },
    Slow {
        cpu: Duration,
        limit: Duration,
    },
    Idle {
        wall: Duration,
        cpu: Duration,
    },
    Deadlock,
    Memory {
        used: u64,
        limit: u64,
    },
    AllocationFailed {
        limit: u64,
    },
    Output {
        limit: u64,
    },
    Scratch,
    Tasks,
    Signal(i32),
    ExitCode(i32),
    NoOutputFile(String),
    CaseChanged,
    BuildVanished,
    /// A known-right program in this language does not compile, or does not run.
    Unproven {
        language: String,
        does: String,
        said: String,
    },
    NothingPasses,
}

impl From<String> for Reason {
    fn from(words: String) -> Self {
        Self::Said(words)
    }
}

impl Serialize for Reason {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.collect_str(self)
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let measured = |time| show_millis(millis(time));
        f.write_str(&match *self {
            Self::Said(ref words) => words.clone(),
            Self::MachineOutOfMemory => "the machine ran out of memory and killed the program; \
                                         free some, or lower -j"
                .into(),
            Self::Shortage(shortage) => shortage.to_string(),
            Self::Stopped { limit } => {
                format!("still running past the limit of {}, and stopped", show_duration(limit))
            }
            Self::Slow { cpu, limit } => {
                format!("took {}, over the limit of {}", measured(cpu), show_duration(limit))
            }
            Self::Idle { wall, cpu } => format!(
                "idle: stopped after {} with {} of work; it sleeps or waits for something",
                measured(wall),
                measured(cpu)
            ),
            Self::Deadlock => DEADLOCK.into(),
            Self::Memory { used, limit } => {
                format!("used {}, over the limit of {}", show_size(used), show_size(limit))
            }
            Self::AllocationFailed { limit } => {
                format!("asked for more memory than it can have; the limit is {}", show_size(limit))
            }
            Self::Output { limit } => {
                format!("printed more than the limit of {}", show_size(limit))
            }
            Self::Scratch => format!(
                "wrote more than {} or {} files to its folder",
                show_size(caps::SCRATCH_BYTES),
                caps::SCRATCH_FILES
            ),
            Self::Tasks => format!("started more than {} processes and threads", caps::TASKS),
            Self::Signal(signal) => explain(signal),
            Self::ExitCode(code) => format!("ended with exit code {code}"),
            Self::NoOutputFile(ref name) => format!("it did not write the file {name}"),
            Self::CaseChanged => {
                "the case's files changed while it was judged; give the command again".into()
            }
            Self::Unproven { ref language, ref does, ref said } => format!(
                "even a right {language} program does not {does} here; check that language's \
                 settings, the limits and `casejudge doctor`:\n{said}"
            ),
            Self::NothingPasses => "neither the reference nor any submission passes a case, so \
                                    the fault is in the assignment; see `casejudge verify`"
                .into(),
            Self::BuildVanished => {
                "the cache was cleared while the program ran; give the command again".into()
            }
        })
    }
}

const DEADLOCK: &str = "deadlock: the program and the interactor each wait for the other; flush \
                        the output after every line";

fn explain(signal: i32) -> String {
    let name = signal::name(signal).map_or(format!("signal {signal}"), str::to_owned);
    let meaning = match signal {
        signal::SEGV => {
            "segmentation fault: an index out of range, a bad pointer or endless recursion"
        }
        signal::ABRT => "aborted: a failed assertion, an uncaught exception or a damaged heap",
        signal::FPE => "arithmetic error: usually an integer divided by zero",
        signal::ILL | signal::TRAP => {
            "illegal instruction: often a function that ends without its return"
        }
        signal::BUS => "bus error: an access to memory that is not there",
        signal::PIPE => "broken pipe: it wrote to a pipe that nothing reads",
        signal::SYS => "a system call that is not allowed",
        _ => "sent by the program itself or from outside",
    };
    format!("killed by {name} ({meaning})")
}
