//! Starts one child, as cheaply as the system allows.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use rustix::process::Resource;

use super::plan::{Child, HeadStart, Plan, set_limit};
use super::surroundings;
use crate::base::caps;

/// Gives every program the same addresses in each run, so that one that reads unset memory still
/// has one result. Returns false where that is not allowed, as under Docker's usual filter.
pub fn fix_addresses() -> bool {
    #[cfg(target_os = "linux")]
    // SAFETY: the call takes flags and no memory. With all bits set, it only reads them.
    return unsafe {
        libc::personality((libc::personality(0xffff_ffff) | libc::ADDR_NO_RANDOMIZE) as _) >= 0
    };
    #[cfg(not(target_os = "linux"))]
    false
}

/// Sets what all children inherit.
pub fn prepare_parent() -> Result<()> {
    surroundings::reset_signals();
    set_limit(Resource::Core, 0)?;
    set_limit(Resource::Nofile, caps::OPEN_FILES)?;
    rustix::process::umask(rustix::fs::Mode::from_raw_mode(0o022));
    #[cfg(target_os = "linux")]
    linux::prepare_parent()?;
    Ok(())
}

pub fn start(plan: &Plan) -> Result<Child> {
    let mut tries = 0;
    loop {
        let started = Instant::now();
        match start_once(plan) {
            // A process forked by another thread holds a new executable open until it execs.
            Err(error) if error.raw_os_error() == Some(libc::ETXTBSY) && tries < 200 => tries += 1,
            outcome => {
                let name = Path::new(&plan.executable).display();
                let pid = outcome.with_context(|| format!("cannot start {name}"))?;
                let head = HeadStart::default();
                return Ok(Child { pid, started, head });
            }
        }
        std::thread::sleep(Duration::from_millis(10));
    }
}

#[cfg(target_os = "linux")]
#[path = "spawn_linux.rs"]
mod linux;
#[cfg(target_os = "linux")]
use linux::start_once;

#[cfg(not(target_os = "linux"))]
fn start_once(plan: &Plan) -> std::io::Result<rustix::process::Pid> {
    use std::ffi::OsStr;
    use std::os::unix::ffi::OsStrExt;
    use std::os::unix::process::CommandExt;

    debug_assert!(plan.bonds.is_none());
    let variables = plan.environment.iter().filter_map(|pair| {
        let mut parts = pair.as_bytes().splitn(2, |&byte| byte == b'=');
        Some((OsStr::from_bytes(parts.next()?), OsStr::from_bytes(parts.next()?)))
    });
    let mut command = std::process::Command::new(&plan.executable);
    (command.arg0(&plan.arguments[0]).args(&plan.arguments[1..]))
        .envs(variables)
        .current_dir(&plan.folder)
        .stdin(plan.streams[0].try_clone_to_owned()?)
        .stdout(plan.streams[1].try_clone_to_owned()?)
        .stderr(plan.streams[2].try_clone_to_owned()?);
    let (limits, takes_terminal) = (plan.limits.clone(), plan.takes_terminal);
    // SAFETY: the closure only makes system calls, which is allowed between fork and exec.
    unsafe {
        command.pre_exec(move || {
            rustix::process::setsid()?;
            if takes_terminal {
                rustix::process::ioctl_tiocsctty(rustix::stdio::stdin())?;
            }
            for &(resource, limit) in &limits {
                let _ = rustix::process::setrlimit(resource, limit);
            }
            Ok(())
        });
    }
    Ok(rustix::process::Pid::from_child(&command.spawn()?))
}
