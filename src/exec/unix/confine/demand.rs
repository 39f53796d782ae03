//! Notes what programs ask for while an inherited limit is low, to tell whether they met it.
//!
//! Without this, every failure on such a machine would have to go unmarked.

use std::ffi::{c_int, c_long, c_void};
use std::mem::MaybeUninit;
use std::sync::Mutex;

use anyhow::Result;
use libc::*;

use super::seccomp::Calls;
use crate::base::caps;
use crate::base::model::Inherited;
use crate::base::units::MIB;
use crate::exec::unix::processes;
use crate::exec::unix::shortage::Demand;
use crate::exec::unix::surroundings::Ceilings;

/// The helper itself never maps this much, so it cannot wait on the broker from within `malloc`.
const WATCHED_BYTES: u64 = MIB;
/// With fewer to spare than this, another thread's request may take the last one.
const SPARE_TASKS: usize = 4;

const FORKING: &[c_long] = &[
    SYS_clone,
    #[cfg(target_arch = "x86_64")]
    SYS_fork,
    #[cfg(target_arch = "x86_64")]
    SYS_vfork,
];
const OPENING: &[c_long] = &[
    SYS_openat,
    SYS_pipe2,
    SYS_dup,
    SYS_socket,
    SYS_socketpair,
    SYS_eventfd2,
    SYS_epoll_create1,
    #[cfg(target_arch = "x86_64")]
    SYS_open,
    #[cfg(target_arch = "x86_64")]
    SYS_pipe,
];

pub struct Demands {
    watches_memory: bool,
    watches_tasks: bool,
    watches_files: bool,
    seen: Mutex<Demand>,
}

impl Demands {
    pub fn new(ceilings: &Ceilings) -> Self {
        Self {
            watches_memory: ceilings.has(Inherited::AddressSpace) || ceilings.has(Inherited::Data),
            watches_tasks: ceilings.has(Inherited::Tasks),
            watches_files: ceilings.has(Inherited::OpenFiles),
            seen: Mutex::default(),
        }
    }

    pub fn take(&self) -> Demand {
        std::mem::take(&mut self.seen.lock().unwrap())
    }

    /// Adds the calls that the broker has to hear of.
    pub fn add_calls(&self, calls: &mut Calls) -> Result<()> {
        if self.watches_memory {
            calls.when_at_least(SYS_mmap, 1, WATCHED_BYTES)?;
            calls.when_at_least(SYS_mremap, 2, WATCHED_BYTES)?;
        }
        if self.watches_tasks {
            calls.always(FORKING);
        }
        if self.watches_files {
            calls.always(OPENING);
        }
        Ok(())
    }

    /// Returns whether the call is one of those that are watched.
    #[allow(non_upper_case_globals)]
    pub fn note(&self, thread: u32, call: c_long, arguments: [u64; 6]) -> bool {
        let mut seen = self.seen.lock().unwrap();
        match call {
            SYS_mmap | SYS_mremap => {
                let asked = arguments[if call == SYS_mmap { 1 } else { 2 }];
                let has = processes::read_process(thread as i32).map_or(0, |p| p.virtual_bytes);
                seen.address_bytes = seen.address_bytes.max(has.saturating_add(asked));
            }
            _ if FORKING.contains(&call) => {
                // A program that has had its share meets the limit that it would meet anywhere.
                seen.lacked_tasks = seen.lacked_tasks
                    || (!has_spare_tasks() && (processes::threads().len() as u64) < caps::TASKS);
            }
            _ if self.watches_files && OPENING.contains(&call) => {
                let open = std::fs::read_dir(format!("/proc/{thread}/fd")).map(Iterator::count);
                seen.open_files = seen.open_files.max(open.unwrap_or(0) as u64);
            }
            _ => return false,
        }
        true
    }
}

/// The limit is shared with processes that we cannot see, so the only way to know is to try.
fn has_spare_tasks() -> bool {
    extern "C" fn end(_: *mut c_void) -> c_int {
        0
    }
    let mut stack = [const { MaybeUninit::<u128>::uninit() }; 256];
    let top = stack.as_mut_ptr_range().end.cast();
    // SAFETY: CLONE_VFORK suspends this thread until the child, which does nothing, has left the
    // stack. Each counts against the limit until it is waited for.
    let children = [(); SPARE_TASKS]
        .map(|()| unsafe { clone(end, top, CLONE_VM | CLONE_VFORK, std::ptr::null_mut()) });
    for child in children.into_iter().filter(|&child| child > 0) {
        // SAFETY: a null pointer asks for no status.
        unsafe { waitpid(child, std::ptr::null_mut(), __WCLONE) };
    }
    children.iter().all(|&child| child > 0)
}
