//! A program's standard input. It can seek, map and reopen it, but learns nothing of where the
//! case lies, and cannot change it.

use std::fs::File;
use std::io;
use std::os::fd::{AsFd, BorrowedFd};

use rustix::fs::FileType;

use crate::base::model::Sandbox;
use crate::base::units::MIB;

/// Below this, a copy costs less than the mount and the rules for the file itself.
const HANDED_OVER_BYTES: u64 = MIB;

/// Standard input for a program at this level.
pub fn input_for(level: Sandbox, input: File) -> io::Result<File> {
    match level {
        Sandbox::Off => Ok(input),
        // The launcher gives the program this very file, through a read-only mount with no name.
        Sandbox::Full if is_large_file(input.as_fd()) => Ok(input),
        _ => sealed_copy(input),
    }
}

/// Whether it is worth handing over. A sealed copy needs no more care.
pub(super) fn is_large_file(file: BorrowedFd) -> bool {
    #[cfg(target_os = "linux")]
    if rustix::fs::fcntl_get_seals(file)
        .is_ok_and(|seals| seals.contains(rustix::fs::SealFlags::WRITE))
    {
        return false;
    }
    rustix::fs::fstat(file).is_ok_and(|file| {
        FileType::from_raw_mode(file.st_mode).is_file() && file.st_size as u64 >= HANDED_OVER_BYTES
    })
}

#[cfg(target_os = "linux")]
pub(super) fn sealed_copy(mut input: File) -> io::Result<File> {
    use std::os::fd::AsRawFd;

    use rustix::fs::{MemfdFlags, SealFlags};
    use rustix::io::Errno;

    let flags = MemfdFlags::CLOEXEC | MemfdFlags::ALLOW_SEALING;
    let mut copy = File::from(rustix::fs::memfd_create("input", flags)?);
    loop {
        match rustix::fs::sendfile(&copy, &input, None, 1 << 30) {
            Ok(0) => break,
            Ok(_) | Err(Errno::INTR) => {}
            Err(_) => break io::copy(&mut input, &mut copy).map(drop)?,
        }
    }
    let seals = SealFlags::WRITE | SealFlags::GROW | SealFlags::SHRINK | SealFlags::SEAL;
    rustix::fs::fcntl_add_seals(&copy, seals)?;
    // Older kernels refuse a shared mapping of a sealed file that is open for writing.
    File::open(format!("/proc/self/fd/{}", copy.as_raw_fd()))
}

#[cfg(not(target_os = "linux"))]
pub(super) fn sealed_copy(input: File) -> io::Result<File> {
    Ok(input)
}
