//! Builds and installs seccomp filters.

use std::collections::BTreeMap;
use std::io;
use std::os::fd::{FromRawFd, OwnedFd};

use anyhow::Result;
use libc::*;
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
    SeccompRule, sock_filter,
};

/// It has one number on every architecture, and no name in `libc` yet.
pub const FCHMODAT2: c_long = 452;
pub const SIGNALLING: [c_long; 5] =
    [SYS_kill, SYS_tkill, SYS_tgkill, SYS_rt_sigqueueinfo, SYS_rt_tgsigqueueinfo];

/// Each call with the tests on its arguments, any of which catches it. With no test, all is caught.
#[derive(Default)]
pub struct Calls(BTreeMap<c_long, Vec<SeccompRule>>);

impl Calls {
    pub fn always(&mut self, calls: &[c_long]) {
        self.0.extend(calls.iter().map(|&call| (call, Vec::new())));
    }

    pub fn when(
        &mut self,
        call: c_long,
        argument: u8,
        test: SeccompCmpOp,
        value: c_int,
    ) -> Result<()> {
        let value = u64::from(value as u32);
        self.add(call, SeccompCondition::new(argument, SeccompCmpArgLen::Dword, test, value)?)
    }

    pub fn when_at_least(&mut self, call: c_long, argument: u8, value: u64) -> Result<()> {
        let (width, test) = (SeccompCmpArgLen::Qword, SeccompCmpOp::Ge);
        self.add(call, SeccompCondition::new(argument, width, test, value)?)
    }

    /// Catches a call whose argument, within `mask`, is anything but `value`.
    pub fn unless(&mut self, call: c_long, argument: u8, mask: c_int, value: c_int) -> Result<()> {
        for bit in (0..31).map(|place| 1 << place).filter(|bit| mask & bit != 0) {
            self.when(call, argument, masked(bit), !value & bit)?;
        }
        Ok(())
    }

    fn add(&mut self, call: c_long, condition: SeccompCondition) -> Result<()> {
        let rule = SeccompRule::new(vec![condition])?;
        match self.0.get_mut(&call) {
            Some(rules) if rules.is_empty() => {}
            Some(rules) => rules.push(rule),
            None => _ = self.0.insert(call, vec![rule]),
        }
        Ok(())
    }

    /// Catches an `open` whose flags, within `mask`, are `flags`.
    pub fn opening(&mut self, mask: c_int, flags: c_int) -> Result<()> {
        #[cfg(target_arch = "x86_64")]
        self.when(SYS_open, 1, masked(mask), flags)?;
        self.when(SYS_openat, 2, masked(mask), flags)
    }

    fn compile(&self, action: SeccompAction) -> Result<BpfProgram> {
        let machine = std::env::consts::ARCH.try_into()?;
        Ok(SeccompFilter::new(self.0.clone(), SeccompAction::Allow, action, machine)?.try_into()?)
    }
}

pub fn masked(mask: c_int) -> SeccompCmpOp {
    SeccompCmpOp::MaskedEq(u64::from(mask as u32))
}

/// Makes these calls fail with this error, or with 0 do nothing and succeed.
pub fn answer_with(calls: &Calls, errno: c_int) -> Result<()> {
    let mut program = calls.compile(SeccompAction::Errno(errno as u32))?;
    program.splice(0..0, x32_guard());
    Ok(seccompiler::apply_filter(&program)?)
}

/// `skip` steps are passed over when the test holds, and `otherwise` when it does not.
const fn step(code: u32, k: u32, skip: u8, otherwise: u8) -> sock_filter {
    sock_filter { code: code as u16, jt: skip, jf: otherwise, k }
}

/// On x86-64 every call has a second number, with bit 30 set, which the lists would miss.
fn x32_guard() -> [sock_filter; 3] {
    [
        step(BPF_LD | BPF_W | BPF_ABS, 0, 0, 0),
        step(BPF_JMP | BPF_JGE | BPF_K, 1 << 30, 0, 1),
        step(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSYS as u32, 0, 0),
    ]
}

/// Lets the calling process and its descendants signal only it and its group. It does not allocate.
pub fn allow_signals_to_self_only() -> io::Result<()> {
    const FIRST_ARGUMENT: u32 = 16;
    let own = rustix::process::getpid().as_raw_pid();
    let equals = |value: i32, skip| step(BPF_JMP | BPF_JEQ | BPF_K, value as u32, skip, 0);
    let allow = || step(BPF_RET | BPF_K, SECCOMP_RET_ALLOW, 0, 0);
    let [a, b, c, d, e] = SIGNALLING.map(|call| call as i32);
    let program = [
        step(BPF_LD | BPF_W | BPF_ABS, 0, 0, 0),
        equals(a, 5),
        equals(b, 4),
        equals(c, 3),
        equals(d, 2),
        equals(e, 1),
        allow(),
        step(BPF_LD | BPF_W | BPF_ABS, FIRST_ARGUMENT, 0, 0),
        equals(own, 3),
        equals(-own, 2),
        equals(0, 1),
        step(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM as u32, 0, 0),
        allow(),
    ];
    seccompiler::apply_filter(&program).map_err(|_| io::Error::last_os_error())
}

/// Installs a filter whose traced calls go to the returned listener. `seccompiler` has no such action.
pub fn listen(calls: &Calls) -> Result<OwnedFd> {
    let mut program = calls.compile(SeccompAction::Trace(0))?;
    for step in &mut program {
        if u32::from(step.code) == BPF_RET | BPF_K && step.k == SECCOMP_RET_TRACE {
            step.k = SECCOMP_RET_USER_NOTIF;
        }
    }
    let program = sock_fprog { len: program.len() as u16, filter: program.as_mut_ptr().cast() };
    let install = |flags: c_ulong| {
        // SAFETY: both crates lay out an instruction as the kernel does, which copies the program.
        // A result that is not negative is a new descriptor.
        unsafe {
            let fd = syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &raw const program);
            if fd < 0 {
                Err(io::Error::last_os_error())
            } else {
                Ok(OwnedFd::from_raw_fd(fd as c_int))
            }
        }
    };
    // Without the second flag, of Linux 5.19, a signal can make the broker do a call twice.
    Ok(install(SECCOMP_FILTER_FLAG_NEW_LISTENER | SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV)
        .or_else(|_| install(SECCOMP_FILTER_FLAG_NEW_LISTENER))?)
}
