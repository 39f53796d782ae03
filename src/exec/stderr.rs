//! Keeps the start and the end of what a program says on standard error.

use std::collections::VecDeque;
use std::io::{self, Read};

use crate::base::text;

pub struct Ends {
    keep: usize,
    start: Vec<u8>,
    end: VecDeque<u8>,
    pub total: u64,
}

impl Ends {
    pub fn new(keep: usize) -> Self {
        Self { keep, start: Vec::new(), end: VecDeque::new(), total: 0 }
    }

    pub fn read_from(&mut self, mut pipe: impl Read) -> io::Result<usize> {
        let mut buffer = [0; 1 << 15];
        let read = pipe.read(&mut buffer)?;
        let (first, rest) = buffer[..read].split_at(read.min(self.keep - self.start.len()));
        self.start.extend(first);
        self.end.extend(&rest[rest.len().saturating_sub(self.keep)..]);
        self.end.drain(..self.end.len().saturating_sub(self.keep));
        self.total += read as u64;
        Ok(read)
    }

    pub fn text(mut self) -> String {
        let dropped = self.total - (self.start.len() + self.end.len()) as u64;
        if dropped > 0 {
            self.start.extend(format!("\n… {dropped} bytes left out …\n").bytes());
        }
        self.start.extend(self.end);
        text::lossy(&self.start)
    }
}
