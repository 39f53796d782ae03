//! Removes what a program left, however it was made to resist.

use std::ffi::{CStr, CString};
use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::path::Path;

use rustix::fs::{AtFlags, Dir, Mode, OFlags};
use rustix::io::Errno;

/// Removes a folder, whatever the modes and the depth of what it holds. Links are not followed.
pub fn remove_tree(path: &Path) -> io::Result<()> {
    let name = CString::new(path.as_os_str().as_encoded_bytes())?;
    remove(rustix::fs::CWD, &name)
}

pub fn remove(parent: BorrowedFd, name: &CStr) -> io::Result<()> {
    if !unlink(parent, name)? {
        empty_folder(open_folder(parent, name)?.as_fd())?;
        rustix::fs::unlinkat(parent, name, AtFlags::REMOVEDIR)?;
    }
    Ok(())
}

/// Deeper folders are moved up rather than entered, so depth costs neither stack nor descriptors.
pub fn empty_folder(top: BorrowedFd) -> io::Result<()> {
    let mut pending = names(top)?;
    let mut moved = 0u64;
    while let Some(name) = pending.pop() {
        if unlink(top, &name)? {
            continue;
        }
        let folder = open_folder(top, &name)?;
        for inner in names(folder.as_fd())? {
            if unlink(folder.as_fd(), &inner)? {
                continue;
            }
            let free = loop {
                moved += 1;
                let free = CString::new(format!(".{moved}"))?;
                if rustix::fs::statat(top, &free, AtFlags::SYMLINK_NOFOLLOW).is_err() {
                    break free;
                }
            };
            rustix::fs::renameat(&folder, &inner, top, &free)?;
            pending.push(free);
        }
        rustix::fs::unlinkat(top, &name, AtFlags::REMOVEDIR)?;
    }
    Ok(())
}

/// Removes anything but a folder. A folder is only opened up to its owner, and gives false.
fn unlink(parent: BorrowedFd, name: &CStr) -> io::Result<bool> {
    match rustix::fs::unlinkat(parent, name, AtFlags::empty()) {
        Ok(()) | Err(Errno::NOENT) => Ok(true),
        Err(Errno::ISDIR | Errno::PERM) => {
            let _ = rustix::fs::chmodat(parent, name, Mode::RWXU, AtFlags::empty());
            Ok(false)
        }
        Err(error) => Err(error.into()),
    }
}

pub fn open_folder(parent: BorrowedFd, name: &CStr) -> io::Result<OwnedFd> {
    let flags = OFlags::RDONLY | OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC;
    Ok(rustix::fs::openat(parent, name, flags, Mode::empty())?)
}

pub fn names(folder: BorrowedFd) -> io::Result<Vec<CString>> {
    let mut names = Vec::new();
    for entry in Dir::read_from(folder)? {
        let entry = entry?;
        if !matches!(entry.file_name().to_bytes(), b"." | b"..") {
            names.push(entry.file_name().to_owned());
        }
    }
    Ok(names)
}
