//! The grader's line to one helper, and what it has heard on it.

use std::os::fd::{BorrowedFd, OwnedFd};
use std::process::Child;

use anyhow::{Context, Result, anyhow, bail};

use super::scratch::Scratch;
use super::trouble::{Doubt, Trouble};
use super::wire::{Reply, Request, Wire};
use super::{Cancel, Confinement, Execution, surroundings};
use crate::base::model::KernelGap;

pub struct Line {
    pub wire: Wire,
    helper: Child,
    scratch: Option<Scratch>,
    pub broken: bool,
    pub gaps: Vec<KernelGap>,
    pub trouble: Trouble,
    /// How often the grader had been resumed when the last program started.
    pub resumptions: u64,
}

impl Line {
    pub fn open(
        wire: Wire,
        helper: Child,
        confinement: &Confinement,
        cancel: &Cancel,
    ) -> Result<Self> {
        let (gaps, trouble) = Default::default();
        let mut line =
            Self { wire, helper, scratch: None, broken: false, gaps, trouble, resumptions: 0 };
        line.wire.send(confinement, &[cancel.watched()])?;
        match line.receive()? {
            (Reply::Ready(path, gaps), mut files) if files.len() == 1 => {
                line.scratch =
                    Some(Scratch::adopt(files.remove(0), path.into(), confinement.level));
                line.gaps = gaps;
                Ok(line)
            }
            _ => bail!("the helper process did not get ready; raise `ulimit -n`, or lower -j"),
        }
    }

    pub fn note_end(&mut self, execution: &mut Execution) {
        execution.stderr = self.scratch().with_own_names(&execution.stderr);
        self.trouble.add(execution.trouble);
        if surroundings::resumptions() != self.resumptions {
            self.trouble.doubt = Some(Doubt::Paused);
        }
        if self.gaps.contains(&KernelGap::Modes) {
            self.scratch().mark_executables();
        }
    }

    pub fn scratch(&self) -> &Scratch {
        self.scratch.as_ref().expect("set by `open`")
    }

    pub fn send(&mut self, request: &Request, files: &[BorrowedFd]) -> Result<()> {
        let sent = self.wire.send(request, files);
        self.broken |= sent.is_err();
        sent.context("the helper process is gone")
    }

    pub fn receive(&mut self) -> Result<(Reply, Vec<OwnedFd>)> {
        let received = self.wire.receive();
        self.broken |= received.is_err();
        match received.context("the helper process is gone; it was killed from outside, or the machine is out of memory")? {
            (Reply::Failed(cause), _) => Err(anyhow!(cause)),
            reply => Ok(reply),
        }
    }
}

impl Drop for Line {
    fn drop(&mut self) {
        let _ = self.wire.0.shutdown(std::net::Shutdown::Both);
        let _ = self.helper.wait();
        // A helper that was killed has left its folder.
        if let Some(scratch) = &self.scratch {
            scratch.remove();
        }
    }
}
