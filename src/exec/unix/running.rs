//! A program that a launcher has started.

use std::fs::File;
use std::os::fd::{AsFd, BorrowedFd};

use anyhow::{Result, anyhow};

use super::line::Line;
use super::wire::{Reply, Request};
use crate::exec::run::{Activity, Execution, Launch};

/// A program that has been started. Dropping it kills the program.
pub struct Running<'a> {
    line: &'a mut Line,
    outcome: Option<Result<Execution>>,
    collected: bool,
}

impl<'a> Running<'a> {
    /// `files` are its standard input and output, and then the keyboard of any terminal.
    pub fn start(line: &'a mut Line, launch: Launch, files: &[&File]) -> Result<Self> {
        line.launch(launch, files)?;
        Ok(Self { line, outcome: None, collected: false })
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
