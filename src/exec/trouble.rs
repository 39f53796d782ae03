//! Signs that a run's failure, if it was one, may not be the program's own.
//!
//! A program can fake some of them: it can send itself SIGTERM. Those are doubts, which another
//! try settles. A shortage needs a machine that really falls short, which no program can bring about.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Execution, Stop};
use crate::base::model::{Inherited, LowLimit, Shortage};
use crate::base::units::MIB;

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Trouble {
    pub doubt: Option<Doubt>,
    pub shortage: Option<Shortage>,
}

/// The later ones weigh more.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Doubt {
    /// It had child processes. If one was killed from outside, only its parent has heard of it.
    Children,
    /// It was stopped or ended by a signal of the kind that people and schedulers send.
    Signalled,
    /// Casejudge itself stood still meanwhile.
    Paused,
}

impl Trouble {
    /// Whether a failure calls for another try, when there have been this many. After a shortage,
    /// it neither stands nor is worth repeating.
    pub fn calls_for_another(&self, tries: u32) -> Result<bool, Shortage> {
        match (self.shortage, self.doubt) {
            (Some(shortage), _) => Err(shortage),
            (None, None) => Ok(false),
            (None, Some(Doubt::Children)) => Ok(tries < 2),
            (None, Some(Doubt::Signalled | Doubt::Paused)) => Ok(tries < 3),
        }
    }

    pub fn add(&mut self, other: Self) {
        self.doubt = self.doubt.max(other.doubt);
        self.shortage = self.shortage.or(other.shortage);
    }
}

/// What a program was seen to ask of the kernel, while a limit on it was low.
#[derive(Clone, Copy, Default)]
pub struct Demand {
    /// The most that one process would have had, were each large request granted.
    pub address_bytes: u64,
    pub open_files: u64,
    /// It asked for a process or a thread when next to none were left.
    pub lacked_tasks: bool,
}

/// What is known of a run that has ended.
pub(super) struct Evidence<'a> {
    pub run: &'a Execution,
    /// `None` where nothing watches a program's calls.
    pub demand: Option<Demand>,
    pub largest_file_bytes: u64,
}

impl Evidence<'_> {
    /// Whether the run may have met this limit.
    pub fn may_have_met(&self, limit: LowLimit) -> bool {
        /// Small requests are not watched, and the stack grows without any.
        const UNWATCHED_BYTES: u64 = 64 * MIB;
        /// The most that one call opens, with room for another thread's.
        const FILES_AT_ONCE: u64 = 4;
        let run = self.run;
        match (limit.kind, self.demand) {
            (Inherited::Stack, _) => self.faulted(),
            (Inherited::CpuTime, _) => {
                // The kernel counts by ticks for this limit, which on a busy machine is far from exact.
                run.stop != Some(Stop::Cpu) && run.cpu >= Duration::from_secs(limit.value) / 2
            }
            (Inherited::FileSize, _) => {
                self.largest_file_bytes >= limit.value
                    || run.signal == Some(libc::SIGXFSZ)
                    || self.says(&["File too large", "File size limit exceeded"])
            }
            (Inherited::AddressSpace | Inherited::Data, Some(demand)) => {
                // A program too large to be loaded faults before its first call.
                let was_not_loaded = demand.address_bytes == 0 && self.faulted();
                let unseen = run.memory_bytes + UNWATCHED_BYTES;
                was_not_loaded || demand.address_bytes.saturating_add(unseen) > limit.value
            }
            // Being watched lets a signal interrupt a fork, at which dash gives up.
            (Inherited::Tasks, Some(demand)) => demand.lacked_tasks || self.says(&["Cannot fork"]),
            (Inherited::OpenFiles, Some(demand)) => demand.open_files + FILES_AT_ONCE > limit.value,
            (_, None) => run.stop.is_none() && (run.exit_code != Some(0) || run.stderr_bytes > 0),
        }
    }

    /// Whether it complained of a call that was not allowed.
    pub fn was_refused(&self) -> bool {
        self.says(&["Operation not permitted", "Permission denied"])
    }

    fn faulted(&self) -> bool {
        matches!(self.run.signal, Some(libc::SIGSEGV | libc::SIGBUS))
            || self.run.exit_code == Some(128 + libc::SIGSEGV)
            || self.says(&["Segmentation fault", "stack overflow"])
    }

    fn says(&self, phrases: &[&str]) -> bool {
        phrases.iter().any(|words| self.run.stderr.contains(words))
    }
}
