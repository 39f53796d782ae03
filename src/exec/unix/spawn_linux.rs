//! `vfork` and `exec`, with confinement applied in between.

use std::convert::Infallible;
use std::ffi::{CStr, CString, OsStr, c_char, c_int, c_void};
use std::io;
use std::mem::MaybeUninit;
use std::os::fd::AsRawFd;

use rustix::process::{Pid, Signal, WaitOptions};

use crate::exec::unix::plan::{Plan, drop_capabilities};

pub fn prepare_parent() -> io::Result<()> {
    // Orphans come to us, so that they are counted and killed.
    rustix::process::set_child_subreaper(Some(rustix::process::getpid()))?;
    // Whatever the user's shell left open must not reach a program.
    for entry in std::fs::read_dir("/proc/self/fd")? {
        if let Some(fd) = entry?.file_name().to_str().and_then(|name| name.parse().ok()) {
            // SAFETY: setting a descriptor's flags touches no memory.
            unsafe { libc::fcntl(fd, libc::F_SETFD, libc::FD_CLOEXEC) };
        }
    }
    Ok(())
}

struct Shared<'a> {
    plan: &'a Plan<'a>,
    executable: &'a CStr,
    folder: &'a CStr,
    arguments: *const *const c_char,
    environment: *const *const c_char,
    /// Set by a child that could not get as far as running the program.
    errno: c_int,
}

pub(super) fn start_once(plan: &Plan) -> io::Result<Pid> {
    let text = |word: &OsStr| CString::new(word.as_encoded_bytes());
    let all = |words: &[std::ffi::OsString]| words.iter().map(|word| text(word)).collect();
    let pointers = |words: &[CString]| -> Vec<_> {
        let pointers = words.iter().map(|word| word.as_ptr());
        pointers.chain([std::ptr::null()]).collect()
    };
    let texts: [Result<Vec<CString>, _>; 2] = [all(&plan.arguments), all(&plan.environment)];
    let [arguments, environment] = texts;
    let texts = (arguments?, environment?);
    let (arguments, environment) = (pointers(&texts.0), pointers(&texts.1));
    let mut shared = Shared {
        plan,
        executable: &text(&plan.executable)?,
        folder: &text(&plan.folder)?,
        arguments: arguments.as_ptr(),
        environment: environment.as_ptr(),
        errno: 0,
    };
    let mut stack = [const { MaybeUninit::<u128>::uninit() }; 2048];
    let flags = libc::CLONE_VM | libc::CLONE_VFORK | libc::SIGCHLD;
    let top = stack.as_mut_ptr_range().end.cast();
    // SAFETY: CLONE_VFORK suspends this thread until the child execs or exits, so the stack and
    // `shared` outlive its use of them, and nothing else uses them meanwhile.
    let pid = unsafe { libc::clone(child, top, flags, (&raw mut shared).cast()) };
    let pid = Pid::from_raw(pid.max(0)).ok_or_else(io::Error::last_os_error)?;
    if shared.errno != 0 {
        rustix::io::retry_on_intr(|| rustix::process::waitpid(Some(pid), WaitOptions::empty()))?;
        return Err(io::Error::from_raw_os_error(shared.errno));
    }
    Ok(pid)
}

extern "C" fn child(shared: *mut c_void) -> c_int {
    // SAFETY: `start_once` passes its `Shared`, and waits.
    let shared = unsafe { &mut *shared.cast::<Shared>() };
    let Err(error) = become_program(shared);
    shared.errno = error.raw_os_error().unwrap_or(libc::EINVAL);
    127
}

/// Shares the helper's memory, so it makes system calls and nothing else.
fn become_program(shared: &Shared) -> io::Result<Infallible> {
    let plan = shared.plan;
    rustix::process::setsid()?;
    rustix::stdio::dup2_stdin(plan.streams[0])?;
    rustix::stdio::dup2_stdout(plan.streams[1])?;
    rustix::stdio::dup2_stderr(plan.streams[2])?;
    if plan.takes_terminal {
        rustix::process::ioctl_tiocsctty(plan.streams[0])?;
    }
    rustix::process::chdir(shared.folder)?;
    for &(resource, limit) in &plan.limits {
        rustix::process::setrlimit(resource, limit)?;
    }
    if let Some(bonds) = plan.bonds {
        drop_capabilities()?;
        if bonds.signals_itself_only {
            crate::exec::unix::confine::allow_signals_to_self_only()?;
        }
        let rules = bonds.rules;
        // SAFETY: the call takes a descriptor and flags, and no memory.
        if unsafe { libc::syscall(libc::SYS_landlock_restrict_self, rules.as_raw_fd(), 0) } != 0 {
            return Err(io::Error::last_os_error());
        }
    }
    rustix::process::set_parent_process_death_signal(Some(Signal::KILL))?;
    // SAFETY: the child has its own signal actions, and both lists end in a null pointer.
    unsafe {
        libc::signal(libc::SIGPIPE, libc::SIG_DFL);
        libc::execve(shared.executable.as_ptr(), shared.arguments, shared.environment);
    }
    Err(io::Error::last_os_error())
}
