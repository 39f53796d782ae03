//! The settings of a terminal.

use std::io;
use std::os::fd::{AsRawFd, BorrowedFd};

pub fn modes(terminal: BorrowedFd) -> io::Result<libc::termios> {
    // SAFETY: all zeros is a valid `termios`, which the call fills in.
    unsafe {
        let mut modes = std::mem::zeroed();
        succeeds(libc::tcgetattr(terminal.as_raw_fd(), &mut modes))?;
        Ok(modes)
    }
}

pub fn succeeds(result: i32) -> io::Result<()> {
    match result {
        0.. => Ok(()),
        _ => Err(io::Error::last_os_error()),
    }
}
