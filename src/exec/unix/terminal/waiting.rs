//! Whether a program waits to read its terminal, told by the system calls that its threads sleep in.

use std::time::Duration;

use rustix::process::Pid;

use crate::exec::Activity;
use crate::exec::unix::processes;

pub const SHORT_TIMER: Duration = Duration::from_secs(2);

#[cfg_attr(not(target_os = "linux"), expect(dead_code))]
pub enum State {
    /// A thread waits for the terminal, and none is at work.
    Waiting,
    /// One waits while another works, or the system does not say what they wait for.
    Doubtful,
    /// An event loop would take input, but has a timer about to ring. It may have more to say first.
    Ticking,
    Elsewhere,
}

#[cfg(not(target_os = "linux"))]
pub fn state(leader: Pid, _: u64) -> State {
    match processes::activity(leader) {
        Activity::Busy => State::Elsewhere,
        _ => State::Doubtful,
    }
}

#[cfg(target_os = "linux")]
pub fn state(leader: Pid, device: u64) -> State {
    let (mut one_waits, mut one_works, mut one_ticks) = (false, false, false);
    for thread in processes::threads() {
        let Ok(call) = std::fs::read_to_string(format!("/proc/{thread}/syscall")) else {
            if processes::activity(leader) == Activity::Blocked {
                return State::Doubtful;
            }
            continue;
        };
        one_works |= call.starts_with("running");
        if (linux::Thread { id: thread, device }).waits_in(&call) == Some(true) {
            one_waits = true;
            one_ticks |= linux::has_short_timer(&call) == Some(true);
        }
    }
    match (one_waits, one_works) {
        (true, _) if one_ticks => State::Ticking,
        (true, false) => State::Waiting,
        (true, true) => State::Doubtful,
        (false, _) => State::Elsewhere,
    }
}

#[cfg(target_os = "linux")]
mod linux {
    use std::fs::{File, metadata, read_to_string};
    use std::os::unix::fs::{FileExt, FileTypeExt, MetadataExt};

    use libc::*;

    use crate::base::caps;

    pub struct Thread {
        pub id: i32,
        /// The terminal's.
        pub device: u64,
    }

    /// A system call's number and its first arguments, from the line that `/proc` gives.
    fn parse(call: &str) -> Option<(c_long, [u64; 4])> {
        let mut words = call.split(' ');
        let number = words.next()?.parse().ok()?;
        let mut next = || u64::from_str_radix(words.next()?.strip_prefix("0x")?, 16).ok();
        Some((number, [next()?, next()?, next()?, next()?]))
    }

    pub fn has_short_timer(call: &str) -> Option<bool> {
        let (number, [.., milliseconds]) = parse(call)?;
        let is_event_loop = number == SYS_epoll_pwait;
        #[cfg(target_arch = "x86_64")]
        let is_event_loop = is_event_loop || number == SYS_epoll_wait;
        Some(is_event_loop && u128::from(milliseconds as u32) <= super::SHORT_TIMER.as_millis())
    }

    impl Thread {
        #[allow(non_upper_case_globals)]
        pub fn waits_in(&self, call: &str) -> Option<bool> {
            let (number, [first, second, ..]) = parse(call)?;
            let watched = match number {
                SYS_read | SYS_readv | SYS_splice => vec![first],
                SYS_sendfile => vec![second],
                SYS_ppoll => self.polled(first, second)?,
                SYS_pselect6 => self.selected(second, first)?,
                SYS_epoll_pwait | SYS_epoll_pwait2 => self.registered(first)?,
                #[cfg(target_arch = "x86_64")]
                SYS_poll => self.polled(first, second)?,
                #[cfg(target_arch = "x86_64")]
                SYS_select => self.selected(second, first)?,
                #[cfg(target_arch = "x86_64")]
                SYS_epoll_wait => self.registered(first)?,
                _ => return None,
            };
            Some(watched.into_iter().any(|fd| self.is_terminal(fd)))
        }

        fn is_terminal(&self, fd: u64) -> bool {
            let own_terminal = makedev(5, 0);
            metadata(format!("/proc/{}/fd/{fd}", self.id)).is_ok_and(|file| {
                file.file_type().is_char_device()
                    && [self.device, own_terminal].contains(&file.rdev())
            })
        }

        fn memory(&self, address: u64, length: u64) -> Option<Vec<u8>> {
            let mut bytes = vec![0; length as usize];
            let memory = File::open(format!("/proc/{}/mem", self.id)).ok()?;
            memory.read_exact_at(&mut bytes, address).ok()?;
            Some(bytes)
        }

        /// The files that a list of `pollfd` waits to read.
        fn polled(&self, list: u64, count: u64) -> Option<Vec<u64>> {
            let bytes = self.memory(list, 8 * count.min(caps::OPEN_FILES))?;
            let mut files = Vec::new();
            for &[a, b, c, d, e, f, ..] in bytes.as_chunks::<8>().0 {
                if i16::from_ne_bytes([e, f]) & POLLIN != 0 {
                    files.push(u32::from_ne_bytes([a, b, c, d]).into());
                }
            }
            Some(files)
        }

        /// The files in an `fd_set`.
        fn selected(&self, set: u64, count: u64) -> Option<Vec<u64>> {
            let count = count.min(caps::OPEN_FILES);
            let bits = self.memory(set, count.div_ceil(8))?;
            let is_set = |fd: &u64| bits[*fd as usize / 8] >> (fd % 8) & 1 == 1;
            Some((0..count).filter(is_set).collect())
        }

        /// The files that an `epoll` instance waits to read.
        fn registered(&self, instance: u64) -> Option<Vec<u64>> {
            let table = read_to_string(format!("/proc/{}/fdinfo/{instance}", self.id)).ok()?;
            let mut files = Vec::new();
            for line in table.lines() {
                if let ["tfd:", fd, "events:", events, ..] =
                    line.split_whitespace().collect::<Vec<_>>()[..]
                    && u32::from_str_radix(events, 16).ok()? & EPOLLIN as u32 != 0
                {
                    files.push(fd.parse().ok()?);
                }
            }
            Some(files)
        }
    }
}
