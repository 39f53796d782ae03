//! Has the kernel kill a program's processes when the helper dies, however it dies.
//!
//! A pipe can signal a process group when its other end closes, and the signal can be SIGKILL.
//! The helper holds both ends, so whichever closes first sets off the other. A PID namespace does
//! the same for `full`.

use std::io;
use std::os::fd::{AsRawFd, OwnedFd};

/// Each costs the helper two open files.
const MOST_GROUPS: usize = 64;

#[derive(Default)]
pub struct Tripwires(Vec<(i32, [OwnedFd; 2])>);

impl Tripwires {
    /// From now on these process groups are killed when this value goes.
    pub fn guard(&mut self, groups: &[i32]) {
        for &group in groups {
            let is_new = !self.0.iter().any(|(guarded, _)| *guarded == group);
            if is_new && group > 1 && self.0.len() < MOST_GROUPS {
                self.0.extend(arm(group).map(|ends| (group, ends)));
            }
        }
    }
}

fn arm(group: i32) -> io::Result<[OwnedFd; 2]> {
    const SET_SIGNAL: i32 = 10;
    if !cfg!(target_os = "linux") {
        return Err(io::ErrorKind::Unsupported.into());
    }
    let (reader, writer) = io::pipe()?;
    let ends = [OwnedFd::from(reader), writer.into()];
    let settings =
        [(libc::F_SETOWN, -group), (SET_SIGNAL, libc::SIGKILL), (libc::F_SETFL, libc::O_ASYNC)];
    for end in &ends {
        for (setting, value) in settings {
            // SAFETY: each of these takes a number, and touches no memory.
            if unsafe { libc::fcntl(end.as_raw_fd(), setting, value) } < 0 {
                return Err(io::Error::last_os_error());
            }
        }
    }
    Ok(ends)
}
