//! The seccomp filters. The helper puts them on itself once, and every program inherits them.

use std::sync::Arc;

use anyhow::{Context, Result};
use libc::*;
use seccompiler::SeccompCmpOp::{Eq, Ne};

use super::demand::Demands;
use super::own_files::{self, OwnFiles};
use super::rules::{NAMED_SOCKETS, SIGNALS, TRUNCATION};
use super::seccomp::{self, Calls, FCHMODAT2, masked};
use super::{broker, namespaces};
use crate::base::model::Sandbox;
use crate::exec::unix::scratch::Scratch;

/// These have one number on every architecture, and no name in `libc` yet.
const NEW_ATTRIBUTE_CALLS: [c_long; 3] = [463, 466, 469];

/// Calls that a program is told do not exist, so that libraries fall back on older ones.
fn absent() -> Calls {
    let mut calls = Calls::default();
    // Their arguments lie where a filter cannot read them.
    calls.always(&[SYS_clone3, SYS_openat2, SYS_io_uring_setup]);
    // They hold memory that no measurement sees, or that outlives the program.
    calls.always(&[SYS_memfd_create, SYS_memfd_secret, SYS_add_key, SYS_request_key, SYS_keyctl]);
    calls.always(&[
        SYS_shmget,
        SYS_shmat,
        SYS_shmctl,
        SYS_semget,
        SYS_semop,
        SYS_semtimedop,
        SYS_semctl,
    ]);
    calls.always(&[SYS_msgget, SYS_msgsnd, SYS_msgrcv, SYS_msgctl, SYS_mq_open, SYS_mq_unlink]);
    calls
}

fn refused(abi: i32) -> Result<Calls> {
    let mut calls = Calls::default();
    calls.always(&[
        SYS_unshare,
        SYS_setns,
        SYS_bpf,
        SYS_perf_event_open,
        SYS_userfaultfd,
        SYS_syslog,
    ]);
    calls.always(&[SYS_setxattr, SYS_lsetxattr, SYS_fsetxattr, SYS_fanotify_init]);
    calls.always(&[SYS_removexattr, SYS_lremovexattr, SYS_fremovexattr, SYS_inotify_add_watch]);
    calls.always(&NEW_ATTRIBUTE_CALLS);
    #[cfg(target_arch = "x86_64")]
    calls.always(&[SYS_utime, SYS_utimes, SYS_futimesat]);
    calls.when(SYS_clone, 0, masked(CLONE_NEWUSER), CLONE_NEWUSER)?;
    // Space that is set aside past the end of a file escapes the limit on file size.
    calls.when(SYS_fallocate, 1, masked(FALLOC_FL_KEEP_SIZE), FALLOC_FL_KEEP_SIZE)?;
    // These two type on a terminal, and load a driver for it.
    calls.when(SYS_ioctl, 1, Eq, TIOCSTI as c_int)?;
    calls.when(SYS_ioctl, 1, Eq, TIOCSETD as c_int)?;
    calls.when(SYS_fcntl, 1, Eq, F_SETLEASE)?;
    calls.when(SYS_socketpair, 0, Ne, AF_UNIX)?;
    calls.when(SYS_socket, 0, Ne, AF_UNIX)?;
    if abi < NAMED_SOCKETS {
        // A socket for datagrams, even one of a pair, can send to any other without connecting.
        calls.unless(SYS_socket, 1, 0xf, SOCK_STREAM)?;
        calls.when(SYS_socketpair, 1, masked(0xe), SOCK_DGRAM)?;
    }
    if abi < SIGNALS {
        const F_SETOWN_EX: c_int = 15;
        calls.always(&[SYS_pidfd_send_signal]);
        calls.when(SYS_fcntl, 1, Eq, F_SETOWN_EX)?;
    }
    if abi < TRUNCATION {
        calls.always(&[SYS_truncate]);
        calls.opening(O_ACCMODE | O_TRUNC, O_RDONLY | O_TRUNC)?;
        calls.opening(O_ACCMODE | O_TRUNC, O_ACCMODE | O_TRUNC)?;
    }
    Ok(calls)
}

/// Each file system has requests of its own, which change files that are open only for reading,
/// set space aside, or make new folders. So only those for terminals and streams are known here.
fn unknown_requests() -> Result<Calls> {
    let mut calls = Calls::default();
    calls.unless(SYS_ioctl, 1, 0xff00, c_int::from(b'T') << 8)?;
    Ok(calls)
}

/// Changes of mode, owner and times, which Landlock does not cover.
const ATTRIBUTES: &[c_long] = &[
    SYS_fchmod,
    SYS_fchmodat,
    FCHMODAT2,
    SYS_fchown,
    SYS_fchownat,
    SYS_utimensat,
    #[cfg(target_arch = "x86_64")]
    SYS_chmod,
    #[cfg(target_arch = "x86_64")]
    SYS_chown,
    #[cfg(target_arch = "x86_64")]
    SYS_lchown,
];

/// Other calls that are fine only on a program's own processes and sockets.
fn checked(abi: i32) -> Result<Calls> {
    let mut calls = Calls::default();
    calls.always(&[SYS_setpriority, SYS_ioprio_set]);
    for call in broker::TUNING {
        calls.when(call, 0, Ne, 0)?;
    }
    if abi < NAMED_SOCKETS {
        calls.always(&[SYS_connect]);
    }
    if abi < SIGNALS {
        // The owner of a file gets its SIGIO. Only the helper may name one.
        calls.when(SYS_fcntl, 1, Eq, F_SETOWN)?;
    }
    Ok(calls)
}

/// All that the broker decides, does, or takes note of.
fn brokered(level: Sandbox, abi: i32, demands: &Demands) -> Result<Calls> {
    let mut calls = checked(abi)?;
    calls.always(ATTRIBUTES);
    demands.add_calls(&mut calls)?;
    if level == Sandbox::Basic {
        // The C library makes temporary files in folders that it does not let us choose.
        for (mask, flags) in own_files::TEMPORARY {
            calls.opening(mask, flags)?;
        }
        // A filter cannot see which of these are in `/proc`.
        calls.opening(O_ACCMODE | O_DIRECTORY | O_PATH, O_RDONLY)?;
        calls.always(&[SYS_linkat, SYS_unlinkat]);
        #[cfg(target_arch = "x86_64")]
        calls.always(&[SYS_link, SYS_unlink]);
    }
    if level == Sandbox::Basic && abi < SIGNALS {
        calls.always(&seccomp::SIGNALLING);
    }
    Ok(calls)
}

/// Returns whether there is a broker. A process can have one listener above it, and under WSL and
/// in some containers that place is taken.
pub fn install(
    level: Sandbox,
    abi: i32,
    scratch: &Scratch,
    demands: &Arc<Demands>,
) -> Result<bool> {
    let broker = broker::start(OwnFiles::new(scratch, level)?, Arc::clone(demands))
        .context("cannot start a thread")?;
    seccomp::answer_with(&absent(), ENOSYS)
        .context("this kernel or container refuses seccomp filters")?;
    seccomp::answer_with(&refused(abi)?, EPERM)?;
    seccomp::answer_with(&unknown_requests()?, ENOTTY)?;
    if broker::can_read_callers()
        && let Ok(listener) = seccomp::listen(&brokered(level, abi, demands)?)
    {
        broker.send(listener)?;
        return Ok(true);
    }
    seccomp::answer_with(&checked(abi)?, EPERM)?;
    if level == Sandbox::Full {
        namespaces::freeze().context("cannot make the machine's files read-only")?;
    } else {
        // Copying a file sets the copy's mode, and must not fail for that.
        let mut ignored = Calls::default();
        ignored.always(ATTRIBUTES);
        seccomp::answer_with(&ignored, 0)?;
    }
    Ok(false)
}
