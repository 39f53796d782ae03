//! Why a case did not pass. `view::words` puts it into words, and it is stored as those words.

use std::time::Duration;

use serde::{Deserialize, Serialize, Serializer};

use super::Shortage;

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
