//! The seccomp filters. The helper puts them on itself once, and every program inherits them.

use std::collections::BTreeMap;
use std::io;
use std::os::fd::{FromRawFd, OwnedFd};

use anyhow::Result;
use libc::*;
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
    SeccompRule, sock_filter,
};

use super::{NAMED_SOCKETS, SIGNALS, TRUNCATION, broker};
use crate::exec::scratch::Scratch;
use crate::model::Sandbox;

/// These have one number on every architecture, and no name in `libc` yet.
pub const FCHMODAT2: c_long = 452;
const NEW_ATTRIBUTE_CALLS: [c_long; 3] = [463, 466, 469];

/// Each call with the tests on its arguments, any of which catches it. With no test, all is caught.
#[derive(Default)]
struct Calls(BTreeMap<c_long, Vec<SeccompRule>>);

impl Calls {
    fn always(&mut self, calls: &[c_long]) {
        self.0.extend(calls.iter().map(|&call| (call, Vec::new())));
    }

    fn when(&mut self, call: c_long, argument: u8, test: SeccompCmpOp, value: c_int) -> Result<()> {
        let value = u64::from(value as u32);
        let condition = SeccompCondition::new(argument, SeccompCmpArgLen::Dword, test, value)?;
        self.0
            .entry(call)
            .or_default()
            .push(SeccompRule::new(vec![condition])?);
        Ok(())
    }

    /// Catches an `open` whose flags, within `mask`, are `flags`.
    fn opening(&mut self, mask: c_int, flags: c_int) -> Result<()> {
        #[cfg(target_arch = "x86_64")]
        self.when(SYS_open, 1, masked(mask), flags)?;
        self.when(SYS_openat, 2, masked(mask), flags)
    }

    fn compile(&self, action: SeccompAction) -> Result<BpfProgram> {
        let machine = std::env::consts::ARCH.try_into()?;
        Ok(
            SeccompFilter::new(self.0.clone(), SeccompAction::Allow, action, machine)?
                .try_into()?,
        )
    }
}

fn masked(mask: c_int) -> SeccompCmpOp {
    SeccompCmpOp::MaskedEq(u64::from(mask as u32))
}

/// Calls that a program is told do not exist, so that libraries fall back on older ones.
fn absent() -> Calls {
    let mut calls = Calls::default();
    // Their arguments lie where a filter cannot read them.
    calls.always(&[SYS_clone3, SYS_openat2, SYS_io_uring_setup]);
    // They hold memory that no measurement sees, or that outlives the program.
    calls.always(&[
        SYS_memfd_create,
        SYS_memfd_secret,
        SYS_add_key,
        SYS_request_key,
        SYS_keyctl,
    ]);
    calls.always(&[
        SYS_shmget,
        SYS_shmat,
        SYS_shmctl,
        SYS_semget,
        SYS_semop,
        SYS_semtimedop,
        SYS_semctl,
    ]);
    calls.always(&[
        SYS_msgget,
        SYS_msgsnd,
        SYS_msgrcv,
        SYS_msgctl,
        SYS_mq_open,
        SYS_mq_unlink,
    ]);
    calls
}

fn refused(abi: i32) -> Result<Calls> {
    use SeccompCmpOp::{Eq, Ne};
    let mut calls = Calls::default();
    calls.always(&[
        SYS_unshare,
        SYS_setns,
        SYS_bpf,
        SYS_perf_event_open,
        SYS_userfaultfd,
        SYS_syslog,
    ]);
    calls.always(&[
        SYS_setxattr,
        SYS_lsetxattr,
        SYS_fsetxattr,
        SYS_fanotify_init,
    ]);
    calls.always(&[
        SYS_removexattr,
        SYS_lremovexattr,
        SYS_fremovexattr,
        SYS_inotify_add_watch,
    ]);
    calls.always(&NEW_ATTRIBUTE_CALLS);
    #[cfg(target_arch = "x86_64")]
    calls.always(&[SYS_utime, SYS_utimes, SYS_futimesat]);
    calls.when(SYS_clone, 0, masked(CLONE_NEWUSER), CLONE_NEWUSER)?;
    // Space that is set aside past the end of a file escapes the limit on file size.
    calls.when(
        SYS_fallocate,
        1,
        masked(FALLOC_FL_KEEP_SIZE),
        FALLOC_FL_KEEP_SIZE,
    )?;
    // These change a file that is open only for reading: its flags, attributes, version, verity.
    for request in [
        FS_IOC_SETFLAGS as c_int,
        0x401c_5820,
        FS_IOC_SETVERSION as c_int,
        0x4080_6685,
    ] {
        calls.when(SYS_ioctl, 1, Eq, request)?;
    }
    calls.when(SYS_fcntl, 1, Eq, F_SETLEASE)?;
    calls.when(SYS_socketpair, 0, Ne, AF_UNIX)?;
    if abi >= NAMED_SOCKETS {
        calls.when(SYS_socket, 0, Ne, AF_UNIX)?;
    } else {
        // Even one of a pair can send to any named socket, if it is for datagrams.
        calls.always(&[SYS_socket]);
        calls.when(SYS_socketpair, 1, masked(0xe), SOCK_DGRAM)?;
    }
    if abi < SIGNALS {
        // The owner of a file gets its SIGIO: F_SETOWN_EX, FIOSETOWN and SIOCSPGRP.
        calls.always(&[SYS_pidfd_send_signal]);
        for (call, request) in [
            (SYS_fcntl, F_SETOWN),
            (SYS_fcntl, 15),
            (SYS_ioctl, 0x8901),
            (SYS_ioctl, 0x8902),
        ] {
            calls.when(call, 1, Eq, request)?;
        }
    }
    if abi < TRUNCATION {
        calls.always(&[SYS_truncate]);
        calls.opening(O_ACCMODE | O_TRUNC, O_RDONLY | O_TRUNC)?;
        calls.opening(O_ACCMODE | O_TRUNC, O_ACCMODE | O_TRUNC)?;
    }
    Ok(calls)
}

/// Calls that Landlock does not cover, and that are fine on a program's own files and processes.
fn checked(level: Sandbox, abi: i32) -> Result<Calls> {
    let mut calls = Calls::default();
    calls.always(&[
        SYS_fchmod,
        SYS_fchmodat,
        FCHMODAT2,
        SYS_fchown,
        SYS_fchownat,
        SYS_utimensat,
    ]);
    #[cfg(target_arch = "x86_64")]
    calls.always(&[SYS_chmod, SYS_chown, SYS_lchown]);
    calls.always(&[SYS_setpriority, SYS_ioprio_set]);
    for call in broker::TUNING {
        calls.when(call, 0, SeccompCmpOp::Ne, 0)?;
    }
    if level == Sandbox::Basic && abi < SIGNALS {
        calls.always(&broker::SIGNALLING);
    }
    Ok(calls)
}

/// How the C library makes temporary files and semaphores, in folders that it does not let us choose.
fn add_redirected(calls: &mut Calls) -> Result<()> {
    calls.opening(O_EXCL, O_EXCL)?;
    calls.opening(O_TMPFILE, O_TMPFILE)?;
    calls.opening(O_NOFOLLOW | O_ACCMODE, O_NOFOLLOW | O_RDWR)?;
    calls.always(&[SYS_linkat, SYS_unlinkat]);
    #[cfg(target_arch = "x86_64")]
    calls.always(&[SYS_link, SYS_unlink]);
    Ok(())
}

pub fn install(level: Sandbox, abi: i32, scratch: &Scratch) -> Result<()> {
    let broker = broker::start(scratch)?;
    let errno = |number: c_int| SeccompAction::Errno(number as u32);
    let mut first = absent().compile(errno(ENOSYS))?;
    first.splice(0..0, x32_guard());
    seccompiler::apply_filter(&first)?;
    seccompiler::apply_filter(&refused(abi)?.compile(errno(EPERM))?)?;
    let mut calls = checked(level, abi)?;
    let without_broker = calls.compile(errno(EPERM))?;
    if level == Sandbox::Basic {
        add_redirected(&mut calls)?;
    }
    match listen(calls.compile(SeccompAction::Trace(0))?) {
        Ok(listener) => broker.send(listener)?,
        // A process can have one listener above it, and some containers have taken that place.
        // The helper could not then kill its programs, were signals among the refused calls.
        Err(_) if level == Sandbox::Full || abi >= SIGNALS => {
            seccompiler::apply_filter(&without_broker)?
        }
        Err(error) => return Err(error.into()),
    }
    Ok(())
}

/// On x86-64 every call has a second number, with bit 30 set, which the lists above would miss.
fn x32_guard() -> [sock_filter; 3] {
    let step = |code: u32, k, jf| sock_filter {
        code: code as u16,
        jt: 0,
        jf,
        k,
    };
    [
        step(BPF_LD | BPF_W | BPF_ABS, 0, 0),
        step(BPF_JMP | BPF_JGE | BPF_K, 1 << 30, 1),
        step(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSYS as u32, 0),
    ]
}

/// Installs a filter whose traced calls go to the returned listener. `seccompiler` has no such action.
fn listen(mut program: BpfProgram) -> io::Result<OwnedFd> {
    for step in &mut program {
        if u32::from(step.code) == BPF_RET | BPF_K && step.k == SECCOMP_RET_TRACE {
            step.k = SECCOMP_RET_USER_NOTIF;
        }
    }
    let program = sock_fprog {
        len: program.len() as u16,
        filter: program.as_mut_ptr().cast(),
    };
    let install = |flags: c_ulong| {
        // SAFETY: both crates lay out an instruction as the kernel does, which copies the program.
        // A result that is not negative is a new descriptor.
        unsafe {
            let fd = syscall(
                SYS_seccomp,
                SECCOMP_SET_MODE_FILTER,
                flags,
                &raw const program,
            );
            if fd < 0 {
                Err(io::Error::last_os_error())
            } else {
                Ok(OwnedFd::from_raw_fd(fd as c_int))
            }
        }
    };
    // Without the second flag, of Linux 5.19, a signal can make the broker do a call twice.
    install(SECCOMP_FILTER_FLAG_NEW_LISTENER | SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV)
        .or_else(|_| install(SECCOMP_FILTER_FLAG_NEW_LISTENER))
}
