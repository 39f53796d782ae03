//! The grader's end of a program's output, with the line ends that it would have on other systems.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::os::windows::io::OwnedHandle;

/// The end to read, and the end to write.
pub fn pipe() -> io::Result<[File; 2]> {
    let (reader, writer) = io::pipe()?;
    Ok([OwnedHandle::from(reader).into(), OwnedHandle::from(writer).into()])
}

pub struct Drain(BufReader<File>);

impl Drain {
    pub fn new(file: File) -> Self {
        Self(BufReader::with_capacity(1 << 16, file))
    }
}

impl Read for Drain {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut filled = 0;
        // Only the first piece is waited for.
        while filled < buffer.len() && (filled == 0 || !self.0.buffer().is_empty()) {
            let ahead = self.0.fill_buf()?;
            let room = &mut buffer[filled..];
            let length = memchr::memchr(b'\r', ahead).unwrap_or(ahead.len()).min(room.len());
            if ahead.is_empty() {
                break;
            } else if length > 0 {
                room[..length].copy_from_slice(&ahead[..length]);
                self.0.consume(length);
                filled += length;
            } else {
                self.0.consume(1);
                room[0] = b'\r';
                filled += usize::from(!self.0.fill_buf()?.starts_with(b"\n"));
            }
        }
        Ok(filled)
    }
}
