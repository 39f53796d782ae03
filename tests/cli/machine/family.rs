//! The processes that a test's own grader has started.

use std::os::fd::OwnedFd;

use rustix::process::{Pid, PidfdFlags, Signal, pidfd_open, pidfd_send_signal};

pub struct Member {
    /// Its first argument.
    pub name: String,
    /// Unlike an id, this can never come to stand for another process.
    handle: OwnedFd,
}

impl Member {
    pub fn send(&self, signal: Signal) {
        let _ = pidfd_send_signal(&self.handle, signal);
    }
}

/// A process and its descendants, parents first.
pub fn family(root: u32) -> Vec<Member> {
    let mut members = Vec::new();
    let mut pending = vec![root as i32];
    while let Some(id) = pending.pop() {
        let Ok(handle) = pidfd_open(Pid::from_raw(id).unwrap(), PidfdFlags::empty()) else {
            continue;
        };
        let line = std::fs::read(format!("/proc/{id}/cmdline")).unwrap_or_default();
        let name = String::from_utf8_lossy(line.split(|&byte| byte == 0).next().unwrap()).into();
        members.push(Member { name, handle });
        for thread in std::fs::read_dir(format!("/proc/{id}/task")).into_iter().flatten().flatten()
        {
            let children = std::fs::read_to_string(thread.path().join("children"));
            pending.extend(children.unwrap_or_default().split(' ').flat_map(str::parse::<i32>));
        }
    }
    members
}

/// Waits for a descendant whose name ends so, and stops it, so that it cannot end meanwhile.
pub fn catch(root: u32, name: &str) -> Member {
    let started = std::time::Instant::now();
    loop {
        if let Some(member) = family(root).into_iter().find(|member| member.name.ends_with(name)) {
            member.send(Signal::STOP);
            return member;
        }
        assert!(started.elapsed().as_secs() < 120, "{name} never ran");
        std::thread::sleep(std::time::Duration::from_millis(2));
    }
}
