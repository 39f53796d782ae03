//! Whether a run may have met a limit that casejudge inherited.

use std::time::Duration;

use crate::base::model::{Inherited, LowLimit, signal};
use crate::base::units::MIB;
use crate::exec::run::{Execution, Stop};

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
pub(super) struct Signs<'a> {
    pub run: &'a Execution,
    /// `None` where nothing watches a program's calls.
    pub demand: Option<Demand>,
    pub largest_file_bytes: u64,
}

impl Signs<'_> {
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
                    || run.signal == Some(signal::XFSZ)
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
        matches!(self.run.signal, Some(signal::SEGV | signal::BUS))
            || self.run.exit_code == Some(128 + signal::SEGV)
            || self.says(&["Segmentation fault", "stack overflow"])
    }

    fn says(&self, phrases: &[&str]) -> bool {
        phrases.iter().any(|words| self.run.stderr.contains(words))
    }
}
