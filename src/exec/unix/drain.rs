//! The grader's end of a program's output: a pipe, or the outer side of its terminal.

use std::fs::File;
use std::io::{self, Read};
use std::os::fd::OwnedFd;

use rustix::io::Errno;

/// The end to read, and the end to write.
pub fn pipe() -> io::Result<[File; 2]> {
    let (reader, writer) = io::pipe()?;
    Ok([OwnedFd::from(reader).into(), OwnedFd::from(writer).into()])
}

pub struct Drain {
    file: File,
    bytes: usize,
}

impl Drain {
    pub fn new(file: File) -> Self {
        Self { file, bytes: 0 }
    }
}

impl Read for Drain {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        const WIDE_AFTER: usize = 1 << 16;
        let read = match rustix::io::retry_on_intr(|| rustix::io::read(&self.file, &mut *buffer)) {
            // This is how a terminal ends.
            Err(Errno::IO) => 0,
            read => read?,
        };
        if (self.bytes..self.bytes + read).contains(&WIDE_AFTER) {
            // A wider pipe means fewer switches between the two sides. It is only a gain.
            #[cfg(target_os = "linux")]
            let _ = rustix::pipe::fcntl_setpipe_size(&self.file, 1 << 20);
        }
        self.bytes += read;
        Ok(read)
    }
}
