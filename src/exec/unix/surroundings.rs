//! What casejudge inherits from the shell or the scheduler that started it: limits and signals.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::Mutex;

use rustix::io::Errno;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use super::machine;
use crate::base::caps;
use crate::base::fs::leftovers;
use crate::base::model::{Exit, Inherited, Limits, LowLimit};
use crate::base::units::{GIB, MIB};
use crate::exec::run::Bounds;

/// Runtimes reserve this much address space, or less, beyond the memory that they use.
const RESERVED_BYTES: u64 = 16 * GIB;
/// The limit on processes is shared by all of a user's, so it needs room beyond one program's.
const SHARED_TASKS: u64 = 4 * caps::TASKS;

const RESOURCES: [(Inherited, Resource); 7] = [
    (Inherited::AddressSpace, Resource::As),
    (Inherited::Data, Resource::Data),
    (Inherited::Stack, Resource::Stack),
    (Inherited::Tasks, Resource::Nproc),
    (Inherited::OpenFiles, Resource::Nofile),
    (Inherited::FileSize, Resource::Fsize),
    (Inherited::CpuTime, Resource::Cpu),
];

/// Makes the most of what was inherited. It must come before any thread is started.
pub fn prepare_process() {
    for (_, resource) in RESOURCES {
        let Rlimit { current, maximum } = getrlimit(resource);
        let current = match resource {
            // Each program's stack is sized apart. More than usual would only swell our threads.
            Resource::Stack => current.map(|own| own.max(8 * MIB).min(maximum.unwrap_or(u64::MAX))),
            _ => maximum,
        };
        let _ = setrlimit(resource, Rlimit { current, maximum });
    }
    // SAFETY: no handler is involved, and the set outlives the call.
    unsafe {
        // A file that grows too large is then an error with a name, not a sudden end.
        libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
        // While it is ignored, no child can be waited for.
        libc::signal(libc::SIGCHLD, libc::SIG_DFL);
        libc::sigprocmask(libc::SIG_BLOCK, &only(libc::SIGCONT), std::ptr::null_mut());
    }
    leftovers::sweep_once(&std::env::temp_dir());
    leftovers::sweep_once(super::scratch::IN_MEMORY.as_ref());
}

/// How often this process has been stopped and resumed.
///
/// A blocked SIGCONT still resumes it, and then stays pending. Unlike a handler, that is sure to
/// show before any thread goes on.
pub(super) fn resumptions() -> u64 {
    static COUNT: Mutex<u64> = Mutex::new(0);
    let mut count = COUNT.lock().unwrap();
    let mut pending = only(libc::SIGCONT);
    // SAFETY: each pointer is to a live local. The wait is for a signal that is already there.
    unsafe {
        libc::sigpending(&mut pending);
        if libc::sigismember(&pending, libc::SIGCONT) == 1 {
            libc::sigwait(&only(libc::SIGCONT), &mut 0);
            *count += 1;
        }
    }
    *count
}

fn only(signal: i32) -> libc::sigset_t {
    // SAFETY: all zeros is a valid set, and both calls write to it alone.
    unsafe {
        let mut set = std::mem::zeroed();
        libc::sigemptyset(&mut set);
        libc::sigaddset(&mut set, signal);
        set
    }
}

/// Undoes what `nohup`, a background job or the grader did to signals, since programs inherit it.
pub(super) fn reset_signals() {
    // SAFETY: no handler is set, and the set outlives the call.
    unsafe {
        for signal in (1..32).filter(|&signal| signal != libc::SIGPIPE) {
            libc::signal(signal, libc::SIG_DFL);
        }
        let mut none = std::mem::zeroed();
        libc::sigemptyset(&mut none);
        libc::sigprocmask(libc::SIG_SETMASK, &none, std::ptr::null_mut());
    }
}

/// The limits that casejudge cannot raise.
#[derive(Clone)]
pub(super) struct Ceilings(Vec<LowLimit>);

impl Ceilings {
    pub fn read() -> Self {
        let mut ceilings = Vec::new();
        for (kind, resource) in RESOURCES {
            let mut value = getrlimit(resource).maximum.unwrap_or(u64::MAX);
            let enough = match kind {
                Inherited::Tasks => {
                    value = value.min(machine::group_tasks());
                    SHARED_TASKS
                }
                Inherited::OpenFiles => caps::OPEN_FILES,
                _ => u64::MAX,
            };
            if value < enough {
                ceilings.push(LowLimit { kind, value });
            }
        }
        Self(ceilings)
    }

    pub fn has(&self, kind: Inherited) -> bool {
        self.0.iter().any(|ceiling| ceiling.kind == kind)
    }

    /// Those that leave a program less than these bounds promise.
    pub fn below(&self, bounds: &Bounds) -> Vec<LowLimit> {
        let is_low = |ceiling: &LowLimit| match ceiling.kind {
            Inherited::AddressSpace | Inherited::Data => {
                ceiling.value < bounds.memory_bytes.saturating_add(RESERVED_BYTES)
            }
            Inherited::Stack => ceiling.value < bounds.memory_bytes,
            Inherited::FileSize => ceiling.value < bounds.scratch_bytes,
            Inherited::CpuTime => ceiling.value <= bounds.cpu.as_secs(),
            Inherited::Tasks | Inherited::OpenFiles => true,
        };
        self.0.iter().copied().filter(is_low).collect()
    }
}

/// The inherited limits that leave a program less than `limits` promise.
pub fn low_limits(limits: Limits) -> Vec<LowLimit> {
    Ceilings::read().below(&limits.into())
}

/// An error's text, and what to do if it means that something has run out.
pub fn explain(error: &anyhow::Error) -> String {
    let cause = error.root_cause();
    let errno = match cause.downcast_ref::<std::io::Error>() {
        Some(error) => error.raw_os_error(),
        None => cause.downcast_ref::<Errno>().map(|errno| errno.raw_os_error()),
    };
    let remedy = match errno {
        Some(libc::EAGAIN) => "; no more processes are allowed, so raise `ulimit -u` or lower -j",
        Some(libc::EMFILE) => "; raise `ulimit -n`, or lower -j",
        Some(libc::ENOMEM) => "; raise `ulimit -v`, or lower -j",
        Some(libc::EFBIG) => "; raise `ulimit -f`",
        _ => "",
    };
    format!("{error:#}{remedy}")
}

/// The system's allocator, but running out ends the process with a message and an exit code.
struct Plainspoken;

#[global_allocator]
static ALLOCATOR: Plainspoken = Plainspoken;

// SAFETY: every call is passed on to the system's allocator as it is.
unsafe impl GlobalAlloc for Plainspoken {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above.
        or_exit(unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above.
        or_exit(unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, old: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: as above.
        or_exit(unsafe { System.realloc(old, layout, size) })
    }

    unsafe fn dealloc(&self, old: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(old, layout) }
    }
}

fn or_exit(memory: *mut u8) -> *mut u8 {
    if memory.is_null() {
        let words =
            b"error: casejudge ran out of memory; raise `ulimit -v` and `ulimit -d`, or lower -j\n";
        let _ = rustix::io::write(rustix::stdio::stderr(), words);
        // SAFETY: this ends the process at once, and runs no code that could allocate.
        unsafe { libc::_exit(Exit::JudgeError as i32) }
    }
    memory
}
