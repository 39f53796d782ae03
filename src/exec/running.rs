//! A program that a launcher has started, and its output.

use std::io::{self, Read};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};

use anyhow::{Result, anyhow};
use rustix::io::Errno;

use super::line::Line;
use super::wire::{Reply, Request};
use super::{Activity, Execution};

/// A program that has been started. Dropping it kills the program.
pub struct Running<'a> {
    line: &'a mut Line,
    outcome: Option<Result<Execution>>,
    collected: bool,
}

impl<'a> Running<'a> {
    pub(super) fn new(line: &'a mut Line) -> Self {
        Self { line, outcome: None, collected: false }
    }

    /// `pipe` is where its output arrives: a pipe, or the outer side of its terminal.
    pub(super) fn with_output(self, pipe: OwnedFd, limit: u64) -> Output<'a> {
        Output { running: self, pipe, bytes: 0, limit, ended: false }
    }

    pub fn kill(&mut self) {
        let _ = self.line.send(&Request::Kill, &[]);
    }

    /// `None` once it has ended.
    pub fn activity(&mut self) -> Option<Activity> {
        if self.outcome.is_some() {
            return None;
        }
        let _ = self.line.send(&Request::Probe, &[]);
        self.next_reply()
    }

    /// Becomes readable when the program has ended.
    pub fn ending(&self) -> BorrowedFd<'_> {
        self.line.wire.as_fd()
    }

    pub fn wait(&mut self) -> Result<Execution> {
        loop {
            if let Some(outcome) = self.outcome.take() {
                self.collected = true;
                return outcome;
            }
            self.next_reply();
        }
    }

    fn next_reply(&mut self) -> Option<Activity> {
        match self.line.receive() {
            Ok((Reply::Activity(activity), _)) => return Some(activity),
            Ok((Reply::Finished(mut execution), _)) => {
                self.line.note_end(&mut execution);
                self.outcome = Some(Ok(execution));
            }
            Ok(_) => self.outcome = Some(Err(anyhow!("the helper process is out of step"))),
            Err(error) => self.outcome = Some(Err(error)),
        }
        None
    }
}

impl Drop for Running<'_> {
    fn drop(&mut self) {
        if !self.collected {
            self.kill();
            let _ = self.wait();
        }
    }
}

/// A running program's standard output. It ends early, and kills the program, past the limit.
pub struct Output<'a> {
    running: Running<'a>,
    pipe: OwnedFd,
    bytes: u64,
    limit: u64,
    ended: bool,
}

impl Read for Output<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        const WIDE_PIPE_AFTER: u64 = 1 << 16;
        if self.ended || buffer.is_empty() {
            return Ok(0);
        }
        let read = match rustix::io::retry_on_intr(|| rustix::io::read(&self.pipe, &mut *buffer)) {
            // This is how a terminal ends.
            Err(Errno::IO) => 0,
            read => read?,
        };
        let before = self.bytes;
        self.bytes += read as u64;
        if before < WIDE_PIPE_AFTER && self.bytes >= WIDE_PIPE_AFTER {
            // A wider pipe means fewer switches between the two sides. It is only a gain.
            #[cfg(target_os = "linux")]
            let _ = rustix::pipe::fcntl_setpipe_size(&self.pipe, 1 << 20);
        }
        if self.bytes > self.limit {
            self.running.kill();
        }
        self.ended = read == 0 || self.bytes > self.limit;
        Ok(read)
    }
}

impl Output<'_> {
    /// Drains what is left. Returns the facts, and how many bytes were read.
    pub fn finish(mut self) -> Result<(Execution, u64)> {
        if !self.ended {
            let mut rest = vec![0; 1 << 16];
            while self.read(&mut rest)? > 0 {}
        }
        Ok((self.running.wait()?, self.bytes))
    }
}
