//! A running program's standard output. It ends early, and kills the program, past the limit.

use std::io::{self, Read};

use anyhow::Result;

use super::native::{Drain, Running};
use super::run::Execution;

pub struct Output<'a> {
    running: Running<'a>,
    drain: Drain,
    bytes: u64,
    limit: u64,
    ended: bool,
}

impl Read for Output<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.ended || buffer.is_empty() {
            return Ok(0);
        }
        let read = self.drain.read(buffer)?;
        self.bytes += read as u64;
        if self.bytes > self.limit {
            self.running.kill();
        }
        self.ended = read == 0 || self.bytes > self.limit;
        Ok(read)
    }
}

impl<'a> Output<'a> {
    pub(super) fn new(running: Running<'a>, drain: Drain, limit: u64) -> Self {
        Self { running, drain, bytes: 0, limit, ended: false }
    }

    /// Drains what is left. Returns the facts, and how many bytes were read.
    pub fn finish(mut self) -> Result<(Execution, u64)> {
        if !self.ended {
            let mut rest = vec![0; 1 << 16];
            while self.read(&mut rest)? > 0 {}
        }
        Ok((self.running.wait()?, self.bytes))
    }
}
