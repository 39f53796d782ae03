//! The grader's line to one helper, and what it has heard on it.

use std::fs::File;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Stdio};

use anyhow::{Context, Result, anyhow, bail};

use super::scratch::Scratch;
use super::wire::{HELPER_ARGUMENT, Reply, Request, Wire};
use super::{Cancel, input, surroundings};
use crate::base::caps;
use crate::base::model::{KernelGap, Sandbox};
use crate::exec::run::{Confinement, Execution, Launch};
use crate::exec::trouble::{Disturbance, Trouble};

pub struct Line {
    pub wire: Wire,
    helper: Child,
    level: Sandbox,
    scratch: Option<Scratch>,
    reserved: u64,
    pub broken: bool,
    pub gaps: Vec<KernelGap>,
    pub trouble: Trouble,
    /// How often the grader had been resumed when the last program started.
    resumptions: u64,
}

impl Line {
    pub fn open(confinement: &Confinement, cancel: &Cancel) -> Result<Self> {
        let (ours, theirs) = UnixStream::pair()?;
        // This name still works when the file has been replaced by a newer build.
        let own = match cfg!(target_os = "linux") {
            true => PathBuf::from("/proc/self/exe"),
            false => std::env::current_exe()?,
        };
        let helper = std::process::Command::new(own)
            .arg0("casejudge")
            .arg(HELPER_ARGUMENT)
            .env_clear()
            .stdin(OwnedFd::from(theirs))
            .stdout(Stdio::null())
            .process_group(0)
            .spawn()
            .context("cannot start a helper process")?;
        let mut line = Self {
            wire: Wire(ours),
            helper,
            level: confinement.level,
            scratch: None,
            reserved: caps::SCRATCH_BYTES,
            broken: false,
            gaps: Vec::new(),
            trouble: Trouble::default(),
            resumptions: 0,
        };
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

    /// Sizes the scratch space, where it is a file system of its own.
    pub fn reserve(&mut self, bytes: u64) -> Result<()> {
        if self.level == Sandbox::Full && self.reserved != bytes {
            self.send(&Request::Reserve(bytes), &[])?;
            self.receive()?;
            self.reserved = bytes;
        }
        Ok(())
    }

    pub fn launch(&mut self, launch: Launch, files: &[&File]) -> Result<()> {
        let mut files = Vec::from_iter(files.iter().map(|file| file.as_fd()));
        let is_handed_over = self.level == Sandbox::Full && input::is_large_file(files[0]);
        let stdin = is_handed_over.then(|| self.view_or_copy(files[0])).transpose()?;
        files[0] = stdin.as_ref().map_or(files[0], AsFd::as_fd);
        self.resumptions = surroundings::resumptions();
        self.send(&Request::Launch(launch), &files)
    }

    /// There is no view of a file that the helper cannot find by its name.
    fn view_or_copy(&mut self, file: BorrowedFd) -> Result<OwnedFd> {
        self.send(&Request::View, &[file])?;
        if let Some(view) = self.receive().ok().and_then(|(_, mut files)| files.pop()) {
            return Ok(view);
        }
        let copy = input::sealed_copy(file.try_clone_to_owned()?.into());
        Ok(copy.context("cannot copy the input")?.into())
    }

    pub fn note_end(&mut self, execution: &mut Execution) {
        execution.stderr = self.scratch().with_own_names(&execution.stderr);
        self.trouble.add(execution.trouble);
        if surroundings::resumptions() != self.resumptions {
            self.trouble.doubt = Some(Disturbance::Paused);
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
