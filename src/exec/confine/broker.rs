//! A thread of the helper that answers the calls which a filter alone cannot decide.
//!
//! A program can change its arguments after they have been read. So a call that Landlock would
//! not stop is never let through on the strength of a path: the broker does it, on its own copy.

use std::ffi::{CStr, CString, OsStr};
use std::fs::File;
use std::io;
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::sync::mpsc;

use libc::*;
use rustix::fs::{AtFlags, CWD, Mode, OFlags, Timespec, Timestamps};

use super::filters::FCHMODAT2;
use crate::exec::processes::is_descendant;
use crate::exec::scratch::Scratch;
use crate::exec::spawn;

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
pub const SIGNALLING: [c_long; 5] = [
    SYS_kill,
    SYS_tkill,
    SYS_tgkill,
    SYS_rt_sigqueueinfo,
    SYS_rt_tgsigqueueinfo,
];

enum Answer {
    /// The kernel carries on, with Landlock's checks.
    Proceed,
    Done,
    Opened(OwnedFd, OFlags),
}

struct Broker {
    listener: OwnedFd,
    scratch: OwnedFd,
    scratch_path: PathBuf,
}

/// Starts the thread before there is a filter for it to inherit. It waits for the listener.
pub fn start(scratch: &Scratch) -> io::Result<mpsc::Sender<OwnedFd>> {
    let (sender, receiver) = mpsc::channel();
    let (scratch_path, scratch) = (
        scratch.path().to_owned(),
        scratch.as_fd().try_clone_to_owned()?,
    );
    std::thread::Builder::new()
        .stack_size(1 << 18)
        .spawn(move || {
            if let (Ok(listener), Ok(())) = (receiver.recv(), spawn::drop_capabilities()) {
                Broker {
                    listener,
                    scratch,
                    scratch_path,
                }
                .serve();
            }
        })?;
    Ok(sender)
}

impl Broker {
    fn serve(&self) {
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
        let mut reply = seccomp_notif_resp {
            id: call.id,
            val: 0,
            error: 0,
            flags: 0,
        };
        let outcome = self.answer(call).and_then(|answer| match answer {
            Answer::Proceed => Ok((0, SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32)),
            Answer::Done => Ok((0, 0)),
            Answer::Opened(file, flags) => {
                let (srcfd, newfd_flags) =
                    (file.as_raw_fd() as u32, (flags & OFlags::CLOEXEC).bits());
                let mut gift = seccomp_notif_addfd {
                    id: call.id,
                    flags: 0,
                    srcfd,
                    newfd: 0,
                    newfd_flags,
                };
                Ok((
                    self.control(SECCOMP_IOCTL_NOTIF_ADDFD, &mut gift)?.into(),
                    0,
                ))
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
        let result = unsafe {
            ioctl(
                self.listener.as_raw_fd(),
                request,
                std::ptr::from_mut(argument),
            )
        };
        if result < 0 {
            Err(io::Error::last_os_error())
        } else {
            Ok(result)
        }
    }

    #[allow(non_upper_case_globals)]
    fn answer(&self, call: &seccomp_notif) -> io::Result<Answer> {
        if call.pid == std::process::id() {
            return Ok(Answer::Proceed);
        }
        let (caller, here) = (Caller(call.pid), AT_FDCWD as u64);
        let [a, b, c, d, e, _] = call.data.args;
        let own = |folder, path, flags| self.own_file(&caller, folder, path, flags);
        match c_long::from(call.data.nr) {
            SYS_fchmod => change_mode(&own(a, 0, 0)?, b),
            SYS_fchmodat => change_mode(&own(a, b, 0)?, c),
            FCHMODAT2 => change_mode(&own(a, b, d)?, c),
            SYS_utimensat => change_times(&own(a, b, d)?, &caller, c),
            // There is only one owner to be had, so there is nothing to change.
            SYS_fchown => own(a, 0, 0).map(|_| Answer::Done),
            SYS_fchownat => own(a, b, e).map(|_| Answer::Done),
            SYS_openat => self.open(&caller, b, c, d),
            SYS_linkat => self.link(&caller, b, d),
            SYS_unlinkat => self.unlink(&caller, b),
            #[cfg(target_arch = "x86_64")]
            SYS_chmod => change_mode(&own(here, a, 0)?, b),
            #[cfg(target_arch = "x86_64")]
            SYS_chown | SYS_lchown => {
                own(here, a, AT_SYMLINK_NOFOLLOW as u64).map(|_| Answer::Done)
            }
            #[cfg(target_arch = "x86_64")]
            SYS_open => self.open(&caller, a, b, c),
            #[cfg(target_arch = "x86_64")]
            SYS_link => self.link(&caller, a, b),
            #[cfg(target_arch = "x86_64")]
            SYS_unlink => self.unlink(&caller, a),
            SYS_setpriority if a as c_int == 0 => own_process(b as i32),
            SYS_ioprio_set if a as c_int == 1 => own_process(b as i32),
            // A negative id is the group that this process leads.
            SYS_kill => own_process((a as i32).saturating_abs()),
            call if TUNING.contains(&call) || SIGNALLING.contains(&call) => own_process(a as i32),
            _ => Err(refusal()),
        }
    }

    /// The file that a call names, if it is in the scratch space.
    fn own_file(&self, caller: &Caller, folder: u64, path: u64, flags: u64) -> io::Result<OwnedFd> {
        let process = PathBuf::from(format!("/proc/{}", caller.0));
        let mut name = match folder as c_int {
            AT_FDCWD => process.join("cwd"),
            fd => process.join(format!("fd/{fd}")),
        };
        let mut how = OFlags::PATH | OFlags::CLOEXEC;
        let path = if path == 0 {
            CString::default()
        } else {
            caller.text(path)?
        };
        if !path.is_empty() {
            let path = Path::new(OsStr::from_bytes(path.to_bytes()));
            name = path
                .strip_prefix("/proc/self")
                .map_or_else(|_| name.join(path), |rest| process.join(rest));
            how.set(OFlags::NOFOLLOW, flags as c_int & AT_SYMLINK_NOFOLLOW != 0);
        }
        let file = rustix::fs::open(name, how, Mode::empty())?;
        let same_device =
            rustix::fs::fstat(&file)?.st_dev == rustix::fs::fstat(&self.scratch)?.st_dev;
        let place = name_of(&file).read_link()?;
        // The top folder itself is shared by one run and the next.
        let inside = place.starts_with(&self.scratch_path) && place != self.scratch_path;
        if same_device && inside {
            Ok(file)
        } else {
            Err(refusal())
        }
    }

    fn open(&self, caller: &Caller, path: u64, flags: u64, mode: u64) -> io::Result<Answer> {
        let Some(name) = caller.temporary_name(path) else {
            return Ok(Answer::Proceed);
        };
        let flags = OFlags::from_bits_retain(flags as u32);
        let careful = flags | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
        let file = rustix::fs::openat(&self.scratch, name, careful, permissions(mode))?;
        Ok(Answer::Opened(file, flags))
    }

    fn link(&self, caller: &Caller, old: u64, new: u64) -> io::Result<Answer> {
        let Some((old, new)) = caller.temporary_name(old).zip(caller.temporary_name(new)) else {
            return Ok(Answer::Proceed);
        };
        rustix::fs::linkat(&self.scratch, old, &self.scratch, new, AtFlags::empty())?;
        Ok(Answer::Done)
    }

    fn unlink(&self, caller: &Caller, path: u64) -> io::Result<Answer> {
        let Some(name) = caller.temporary_name(path) else {
            return Ok(Answer::Proceed);
        };
        rustix::fs::unlinkat(&self.scratch, name, AtFlags::empty())?;
        Ok(Answer::Done)
    }
}

/// The thread that waits for an answer.
struct Caller(u32);

impl Caller {
    fn read(&self, address: u64, buffer: &mut [u8]) -> io::Result<usize> {
        File::open(format!("/proc/{}/mem", self.0))?.read_at(buffer, address)
    }

    fn text(&self, address: u64) -> io::Result<CString> {
        let mut buffer = [0; PATH_MAX as usize];
        let read = self.read(address, &mut buffer)?;
        CStr::from_bytes_until_nul(&buffer[..read])
            .map(CStr::to_owned)
            .map_err(|_| refusal())
    }

    /// The last part of a path that lies directly in the machine's temporary folders.
    fn temporary_name(&self, address: u64) -> Option<CString> {
        let path = self.text(address).ok()?;
        let folders = [&b"/tmp"[..], b"/dev/shm"];
        match folders
            .iter()
            .find_map(|folder| path.to_bytes().strip_prefix(*folder))?
        {
            b"" | b"/" => Some(c".".to_owned()),
            [b'/', name @ ..] if !name.contains(&b'/') && name != b".." => CString::new(name).ok(),
            _ => None,
        }
    }
}

fn refusal() -> io::Error {
    io::Error::from_raw_os_error(EPERM)
}

fn name_of(file: &OwnedFd) -> PathBuf {
    format!("/proc/self/fd/{}", file.as_raw_fd()).into()
}

fn permissions(mode: u64) -> Mode {
    Mode::from_raw_mode(mode as u32 & 0o777)
}

fn own_process(pid: i32) -> io::Result<Answer> {
    if pid == 0 || is_descendant(pid) {
        Ok(Answer::Proceed)
    } else {
        Err(refusal())
    }
}

fn change_mode(file: &OwnedFd, mode: u64) -> io::Result<Answer> {
    rustix::fs::chmod(name_of(file), permissions(mode))?;
    Ok(Answer::Done)
}

fn change_times(file: &OwnedFd, caller: &Caller, address: u64) -> io::Result<Answer> {
    let mut words = [0, UTIME_NOW, 0, UTIME_NOW].map(i64::to_ne_bytes);
    if address != 0 {
        caller.read(address, words.as_flattened_mut())?;
    }
    let [a, b, c, d] = words.map(i64::from_ne_bytes);
    let time = |tv_sec, tv_nsec| Timespec { tv_sec, tv_nsec };
    let times = Timestamps {
        last_access: time(a, b),
        last_modification: time(c, d),
    };
    rustix::fs::utimensat(CWD, name_of(file), &times, AtFlags::empty())?;
    Ok(Answer::Done)
}
