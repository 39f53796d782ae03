//! A thread of the helper that answers the calls which a filter alone cannot decide.

use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::path::Path;
use std::sync::{Arc, mpsc};

use libc::*;
use rustix::fs::OFlags;

use super::caller::{Answer, Caller, refusal};
use super::demand::Demands;
use super::own_files::{OwnFiles, change_mode, change_times};
use super::seccomp::{FCHMODAT2, SIGNALLING};
use crate::exec::unix::plan;
use crate::exec::unix::processes::{descendants, is_descendant};

/// Calls that act on the process named by their first argument.
pub const TUNING: [c_long; 7] = [
    SYS_prlimit64,
    SYS_sched_setaffinity,
    SYS_sched_setscheduler,
    SYS_sched_setparam,
    SYS_sched_setattr,
    SYS_migrate_pages,
    SYS_move_pages,
];

struct Broker {
    listener: OwnedFd,
    files: OwnFiles,
    demands: Arc<Demands>,
}

/// Whether the broker would be allowed to read a program's arguments.
pub fn can_read_callers() -> bool {
    let rule = std::fs::read_to_string("/proc/sys/kernel/yama/ptrace_scope");
    !matches!(rule.unwrap_or_default().trim(), "2" | "3")
}

/// Starts the thread before there is a filter for it to inherit. It waits for the listener.
pub fn start(files: OwnFiles, demands: Arc<Demands>) -> io::Result<mpsc::Sender<OwnedFd>> {
    let (sender, receiver) = mpsc::channel();
    let (announce, announced) = mpsc::channel();
    let work = move || {
        let _ = announce.send(plan::drop_capabilities());
        if let Ok(listener) = receiver.recv() {
            crate::exec::unix::processes::become_broker();
            Broker { listener, files, demands }.serve();
        }
    };
    std::thread::Builder::new().stack_size(1 << 18).spawn(work)?;
    announced.recv().map_err(io::Error::other)??;
    Ok(sender)
}

impl Broker {
    fn serve(&self) {
        // From Linux 6.6, the broker can take the waiting caller's core, which is several times quicker.
        const SET_FLAGS: Ioctl = 0x4008_2104;
        // SAFETY: this request takes a number, and touches no memory.
        unsafe { ioctl(self.listener.as_raw_fd(), SET_FLAGS, 1usize) };
        loop {
            // SAFETY: all zeros is a valid request, and the kernel insists on it.
            let mut call: seccomp_notif = unsafe { std::mem::zeroed() };
            match self.control(SECCOMP_IOCTL_NOTIF_RECV, &mut call) {
                Ok(_) => self.reply(&call),
                Err(error) if matches!(error.raw_os_error(), Some(EINTR | ENOENT)) => {}
                Err(_) => return,
            }
        }
    }

    fn reply(&self, call: &seccomp_notif) {
        let mut reply = seccomp_notif_resp { id: call.id, val: 0, error: 0, flags: 0 };
        let outcome = self.answer(call).and_then(|answer| match answer {
            Answer::Proceed => Ok((0, SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32)),
            Answer::Done => Ok((0, 0)),
            Answer::Opened { file, flags, replaces } => {
                let mut gift = seccomp_notif_addfd {
                    id: call.id,
                    flags: replaces.map_or(0, |_| SECCOMP_ADDFD_FLAG_SETFD as u32),
                    srcfd: file.as_raw_fd() as u32,
                    newfd: replaces.unwrap_or(0),
                    newfd_flags: (flags & OFlags::CLOEXEC).bits(),
                };
                let fd = self.control(SECCOMP_IOCTL_NOTIF_ADDFD, &mut gift)?;
                Ok((if replaces.is_some() { 0 } else { fd.into() }, 0))
            }
        });
        match outcome {
            Ok(result) => (reply.val, reply.flags) = result,
            Err(error) => reply.error = -error.raw_os_error().unwrap_or(EPERM),
        }
        // This fails only when the program has been killed meanwhile.
        let _ = self.control(SECCOMP_IOCTL_NOTIF_SEND, &mut reply);
    }

    fn control<T>(&self, request: Ioctl, argument: &mut T) -> io::Result<c_int> {
        // SAFETY: each caller above passes the structure that its request is defined with.
        let result =
            unsafe { ioctl(self.listener.as_raw_fd(), request, std::ptr::from_mut(argument)) };
        if result < 0 { Err(io::Error::last_os_error()) } else { Ok(result) }
    }

    #[allow(non_upper_case_globals)]
    fn answer(&self, call: &seccomp_notif) -> io::Result<Answer> {
        if call.pid == std::process::id() {
            return Ok(Answer::Proceed);
        }
        let (caller, here) = (Caller(call.pid), AT_FDCWD as u64);
        let [a, b, c, d, e, _] = call.data.args;
        let (files, number) = (&self.files, c_long::from(call.data.nr));
        let own = |folder, path, flags| files.find(&caller, folder, &caller.text(path)?, flags);
        let is_watched = self.demands.note(call.pid, number, call.data.args);
        match number {
            SYS_connect => files.connect(&caller, a as u32, b, c),
            SYS_fchmod => change_mode(&own(a, 0, 0)?, b),
            SYS_fchmodat => change_mode(&own(a, b, 0)?, c),
            FCHMODAT2 => change_mode(&own(a, b, d)?, c),
            SYS_utimensat => change_times(&own(a, b, d)?, &caller, c),
            // There is only one owner to be had, so there is nothing to change.
            SYS_fchown => own(a, 0, 0).map(|_| Answer::Done),
            SYS_fchownat => own(a, b, e).map(|_| Answer::Done),
            SYS_openat => files.open(&caller, b, c, d),
            SYS_linkat => files.link(&caller, b, d),
            SYS_unlinkat => files.unlink(&caller, b),
            #[cfg(target_arch = "x86_64")]
            SYS_chmod => change_mode(&own(here, a, 0)?, b),
            #[cfg(target_arch = "x86_64")]
            SYS_chown | SYS_lchown => {
                own(here, a, AT_SYMLINK_NOFOLLOW as u64).map(|_| Answer::Done)
            }
            #[cfg(target_arch = "x86_64")]
            SYS_open => files.open(&caller, a, b, c),
            #[cfg(target_arch = "x86_64")]
            SYS_link => files.link(&caller, a, b),
            #[cfg(target_arch = "x86_64")]
            SYS_unlink => files.unlink(&caller, a),
            SYS_setpriority if a as c_int == 0 => own_process(b as i32),
            SYS_ioprio_set if a as c_int == 1 => own_process(b as i32),
            SYS_kill if (a as i32) < 0 => own_group((a as i32).saturating_abs()),
            call if TUNING.contains(&call) || SIGNALLING.contains(&call) => own_process(a as i32),
            _ if is_watched => Ok(Answer::Proceed),
            _ => Err(refusal()),
        }
    }
}

fn own_process(pid: i32) -> io::Result<Answer> {
    if pid == 0 || is_descendant(pid) {
        Ok(Answer::Proceed)
    } else if Path::new(&format!("/proc/{pid}")).exists() {
        Err(refusal())
    } else {
        // Libraries expect this when they signal a child that has just ended.
        Err(io::Error::from_raw_os_error(ESRCH))
    }
}

/// A group is named after the process that began it, which may be gone.
fn own_group(group: i32) -> io::Result<Answer> {
    match descendants().iter().any(|process| process.group == group) {
        true => Ok(Answer::Proceed),
        false => own_process(group),
    }
}
