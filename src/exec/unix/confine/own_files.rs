//! What the broker does on a program's behalf, always within the scratch space.
//!
//! A program can change its arguments after they have been read. So a call that Landlock would
//! not stop is never let through on the strength of a path: the broker does it, on its own copy.

use std::ffi::{CStr, OsStr};
use std::io;
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use libc::{AT_FDCWD, AT_SYMLINK_NOFOLLOW, UTIME_NOW, c_int};
use rustix::fs::{AtFlags, CWD, Mode, OFlags, Timespec, Timestamps};
use rustix::net::{AddressFamily, SocketAddrUnix, SocketFlags, SocketType};

use super::caller::{Answer, Caller, refusal};
use super::own_proc;
use crate::base::model::Sandbox;
use crate::exec::unix::scratch::Scratch;

/// The flags, each within its mask, with which the C library makes temporary files and semaphores.
pub const TEMPORARY: [(c_int, c_int); 3] = [
    (libc::O_EXCL, libc::O_EXCL),
    (libc::O_TMPFILE, libc::O_TMPFILE),
    (libc::O_NOFOLLOW | libc::O_ACCMODE, libc::O_NOFOLLOW | libc::O_RDWR),
];

pub struct OwnFiles {
    root: OwnedFd,
    path: PathBuf,
    level: Sandbox,
}

impl OwnFiles {
    pub fn new(scratch: &Scratch, level: Sandbox) -> io::Result<Self> {
        Ok(Self {
            root: scratch.as_fd().try_clone_to_owned()?,
            path: scratch.path().to_owned(),
            level,
        })
    }

    /// The file that a call names, if it is in the scratch space.
    pub fn find(
        &self,
        caller: &Caller,
        folder: u64,
        path: &CStr,
        flags: u64,
    ) -> io::Result<OwnedFd> {
        let process = PathBuf::from(format!("/proc/{}", caller.0));
        let mut name = match folder as c_int {
            AT_FDCWD => process.join("cwd"),
            fd => process.join(format!("fd/{fd}")),
        };
        let mut how = OFlags::PATH | OFlags::CLOEXEC;
        if !path.is_empty() {
            let path = Path::new(OsStr::from_bytes(path.to_bytes()));
            name = path
                .strip_prefix("/proc/self")
                .map_or_else(|_| name.join(path), |rest| process.join(rest));
            how.set(OFlags::NOFOLLOW, flags as c_int & AT_SYMLINK_NOFOLLOW != 0);
        }
        let file = rustix::fs::open(name, how, Mode::empty())?;
        // The top folder itself is shared by one run and the next.
        let is_inside = if self.level == Sandbox::Full {
            let (found, top) = (rustix::fs::fstat(&file)?, rustix::fs::fstat(&self.root)?);
            found.st_dev == top.st_dev && found.st_ino != top.st_ino
        } else {
            // Not by device: on overlayfs, a file's differs from its folder's.
            let place = name_of(&file).read_link()?;
            place.starts_with(&self.path) && place != self.path
        };
        if is_inside { Ok(file) } else { Err(refusal()) }
    }

    pub fn open(&self, caller: &Caller, path: u64, flags: u64, mode: u64) -> io::Result<Answer> {
        let is_temporary = TEMPORARY.iter().any(|&(mask, wanted)| flags as c_int & mask == wanted);
        let name =
            (is_temporary && self.level == Sandbox::Basic).then(|| caller.temporary_name(path));
        let flags = OFlags::from_bits_retain(flags as u32);
        let Some(name) = name.flatten() else {
            let opened =
                (self.level == Sandbox::Basic).then(|| own_proc::open(caller, path, flags));
            return Ok(opened.flatten().unwrap_or(Answer::Proceed));
        };
        let careful = flags | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
        let file = rustix::fs::openat(&self.root, name, careful, permissions(mode))?;
        Ok(Answer::Opened { file, flags, replaces: None })
    }

    pub fn link(&self, caller: &Caller, old: u64, new: u64) -> io::Result<Answer> {
        let Some((old, new)) = caller.temporary_name(old).zip(caller.temporary_name(new)) else {
            return Ok(Answer::Proceed);
        };
        rustix::fs::linkat(&self.root, old, &self.root, new, AtFlags::empty())?;
        Ok(Answer::Done)
    }

    pub fn unlink(&self, caller: &Caller, path: u64) -> io::Result<Answer> {
        let Some(name) = caller.temporary_name(path) else {
            return Ok(Answer::Proceed);
        };
        rustix::fs::unlinkat(&self.root, name, AtFlags::empty())?;
        Ok(Answer::Done)
    }

    /// Connects a new socket to one in the scratch space, and puts it in place of the caller's.
    pub fn connect(
        &self,
        caller: &Caller,
        fd: u32,
        address: u64,
        length: u64,
    ) -> io::Result<Answer> {
        let path = caller.socket_path(address, length)?;
        if path.is_empty() {
            return Err(refusal());
        }
        let target = self.find(caller, AT_FDCWD as u64, &path, 0)?;
        // The broker must not wait for a program to accept.
        let careful = SocketFlags::CLOEXEC | SocketFlags::NONBLOCK;
        let file =
            rustix::net::socket_with(AddressFamily::UNIX, SocketType::STREAM, careful, None)?;
        rustix::net::connect(&file, &SocketAddrUnix::new(name_of(&target))?)?;
        let flags = caller.flags_of(fd)?;
        rustix::fs::fcntl_setfl(&file, flags & OFlags::NONBLOCK)?;
        Ok(Answer::Opened { file, flags, replaces: Some(fd) })
    }
}

fn name_of(file: &OwnedFd) -> PathBuf {
    format!("/proc/self/fd/{}", file.as_raw_fd()).into()
}

fn permissions(mode: u64) -> Mode {
    Mode::from_raw_mode(mode as u32 & 0o777)
}

pub fn change_mode(file: &OwnedFd, mode: u64) -> io::Result<Answer> {
    rustix::fs::chmod(name_of(file), permissions(mode))?;
    Ok(Answer::Done)
}

pub fn change_times(file: &OwnedFd, caller: &Caller, address: u64) -> io::Result<Answer> {
    let mut words = [0, UTIME_NOW, 0, UTIME_NOW].map(i64::to_ne_bytes);
    if address != 0 {
        caller.read(address, words.as_flattened_mut())?;
    }
    let [a, b, c, d] = words.map(i64::from_ne_bytes);
    let time = |tv_sec, tv_nsec| Timespec { tv_sec, tv_nsec };
    let times = Timestamps { last_access: time(a, b), last_modification: time(c, d) };
    rustix::fs::utimensat(CWD, name_of(file), &times, AtFlags::empty())?;
    Ok(Answer::Done)
}
