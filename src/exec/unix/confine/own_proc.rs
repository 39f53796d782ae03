//! What a program may read of `/proc` under `basic`: all but the folders of other processes, whose
//! command lines hold the arguments of hidden cases.
//!
//! Landlock refuses every file there. The broker opens the allowed ones, and hands them over.

use std::ffi::OsStr;
use std::fs::{File, read_to_string};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use rustix::fs::{Mode, OFlags, ResolveFlags};

use super::caller::{Answer, Caller};
use crate::exec::unix::processes::is_descendant;

/// `None` leaves the call to Landlock. So it is with a link, such as `fd/0`, whose target decides.
pub fn open(caller: &Caller, address: u64, flags: OFlags) -> Option<Answer> {
    let mut start = [0; 6];
    caller.read(address, &mut start).ok().filter(|_| &start == b"/proc/")?;
    let name = caller.text(address).ok()?;
    let mut parts =
        Path::new(OsStr::from_bytes(name.to_bytes())).strip_prefix("/proc").ok()?.iter();
    let own = || {
        let status = read_to_string(format!("/proc/{}/status", caller.0)).ok()?;
        Some(PathBuf::from(status.lines().find_map(|line| line.strip_prefix("Tgid:"))?.trim()))
    };
    let mut path = match parts.next()?.to_str()? {
        "self" => own()?,
        "thread-self" => own()?.join(format!("task/{}", caller.0)),
        name @ ("mounts" | "net") => own()?.join(name),
        name if name.parse().is_ok_and(|pid| !is_descendant(pid)) => return None,
        name => name.into(),
    };
    path.extend(parts);
    if path.iter().any(|part| part == "..") || flags.intersects(OFlags::WRONLY | OFlags::RDWR) {
        return None;
    }
    let (how, route) =
        (OFlags::NONBLOCK | OFlags::CLOEXEC, ResolveFlags::BENEATH | ResolveFlags::NO_SYMLINKS);
    let file =
        rustix::fs::openat2(File::open("/proc").ok()?, path, how, Mode::empty(), route).ok()?;
    Some(Answer::Opened { file, flags, replaces: None })
}
