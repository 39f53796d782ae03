//! Watches one program from its start until the last of its processes is gone.

use std::collections::VecDeque;
use std::io::{self, PipeReader, Read};
use std::os::fd::{AsFd, BorrowedFd};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec};
use rustix::process::{Pid, Signal};

use super::helper::Helper;
use super::processes::{self, Meter};
use super::spawn::Child;
use super::wire::{Reply, Request};
use super::{Bounds, Execution, Stop};
use crate::model::Sandbox;
use crate::{caps, text};

/// How often a running program is measured. One that ends sooner costs no reading of `/proc`.
pub const TICK: Duration = Duration::from_millis(10);
/// Time that was not held against a program still ends it, at this many wall limits.
const PATIENCE: u32 = 50;

struct Watch<'a> {
    helper: &'a Helper,
    child: Child,
    bounds: &'a Bounds,
    meter: Meter,
    /// Of the processes that have been reaped.
    execution: Execution,
    ended: bool,
    /// Time for which the machine or the grader, not the program, was the hold-up.
    excused: Duration,
    stderr: Ends,
}

pub fn watch(
    helper: &Helper,
    child: Child,
    bounds: &Bounds,
    errors: &PipeReader,
    drained: Option<BorrowedFd>,
) -> io::Result<Execution> {
    let mut watch = Watch {
        helper,
        child,
        bounds,
        meter: Meter::default(),
        execution: Execution::default(),
        ended: false,
        excused: Duration::ZERO,
        stderr: Ends::new(bounds.stderr_bytes),
    };
    let stop = watch.until_over(errors, drained);
    let wall = watch.child.started.elapsed();
    watch.kill_the_rest();
    while is_ready(errors.as_fd(), PollFlags::IN) && watch.stderr.read_from(errors)? > 0 {}
    let execution = watch.execution;
    let starved = execution.signal == Some(libc::SIGKILL) && {
        let kills = processes::memory_kills();
        kills > helper.memory_kills.replace(kills)
    };
    Ok(Execution {
        stop: stop?.or(starved.then_some(Stop::Machine)),
        stderr_bytes: watch.stderr.total,
        wall,
        cpu: execution.cpu.max(watch.meter.cpu_seen()),
        memory_bytes: execution.memory_bytes.max(watch.meter.peak_bytes),
        stderr: watch.stderr.text(),
        ..execution
    })
}

impl Watch<'_> {
    fn until_over(
        &mut self,
        errors: &PipeReader,
        drained: Option<BorrowedFd>,
    ) -> io::Result<Option<Stop>> {
        let helper = self.helper;
        let (mut measured, mut pause) = (self.child.started, TICK);
        loop {
            let sources = [
                helper.endings.as_fd(),
                errors.as_fd(),
                helper.wire.as_fd(),
                helper.cancel.as_fd(),
            ];
            let mut polled = sources.map(|fd| PollFd::from_borrowed_fd(fd, PollFlags::IN));
            let left = Timespec::try_from(pause.saturating_sub(measured.elapsed())).ok();
            let _ = rustix::event::poll(&mut polled, left.as_ref());
            let [ending, error, request, cancel] = polled.map(|fd| !fd.revents().is_empty());
            if error {
                self.stderr.read_from(errors)?;
            }
            if ending {
                let _ = (&helper.endings).read(&mut [0; 256]);
                self.reap(libc::WNOHANG);
                if self.ended {
                    return Ok(None);
                }
            }
            if cancel {
                return Ok(Some(Stop::Cancelled));
            }
            if request {
                match helper.wire.receive()?.0 {
                    Request::Probe => {
                        let activity = processes::activity(self.child.pid);
                        helper.wire.send(&Reply::Activity(activity), &[])?;
                    }
                    _ => return Ok(Some(Stop::Killed)),
                }
            }
            if measured.elapsed() >= pause {
                let (since, cost) = (measured.elapsed(), processes::own_cpu());
                measured = Instant::now();
                if let Some(stop) = self.measure(since, drained) {
                    return Ok(Some(stop));
                }
                // Measuring many processes must not take a core from them.
                pause = ((processes::own_cpu() - cost) * 40).clamp(TICK, 10 * TICK);
            }
        }
    }

    fn measure(&mut self, since: Duration, drained: Option<BorrowedFd>) -> Option<Stop> {
        let sample = self.meter.sample(self.child.pid);
        let unread = drained.is_some_and(|pipe| !is_ready(pipe, PollFlags::OUT));
        self.excused += if unread {
            since
        } else {
            sample.queued.min(since)
        };
        let (bounds, wall) = (self.bounds, self.child.started.elapsed());
        let cpu = (self.execution.cpu + sample.cpu).max(self.meter.cpu_seen());
        // A program that has a core to wait for is not idle, and its CPU limit will end it.
        let idle = wall.saturating_sub(self.excused) > bounds.wall && !sample.starved;
        if cpu > bounds.cpu {
            Some(Stop::Cpu)
        } else if self.meter.peak_bytes > bounds.memory_bytes {
            Some(Stop::Memory)
        } else if sample.tasks > caps::TASKS {
            Some(Stop::Tasks)
        } else if idle || (wall > PATIENCE * bounds.wall && !unread) {
            Some(Stop::Wall)
        } else if self.helper.level != Sandbox::Full && self.overflows_scratch() {
            Some(Stop::Scratch)
        } else {
            None
        }
    }

    fn overflows_scratch(&self) -> bool {
        let scratch = &self.helper.scratch;
        let (bytes, files) = scratch.usage(caps::SCRATCH_FILES);
        let unnamed = self.meter.unnamed_file_bytes(scratch.path());
        files > caps::SCRATCH_FILES || bytes.saturating_add(unnamed) > self.bounds.scratch_bytes
    }

    /// Collects the children that have ended. Returns whether any are left.
    fn reap(&mut self, mut flags: i32) -> bool {
        loop {
            let mut status = 0;
            // SAFETY: all zeros is a valid `rusage`, and both pointers are to live locals.
            let (pid, usage) = unsafe {
                let mut usage: libc::rusage = std::mem::zeroed();
                (libc::wait4(-1, &mut status, flags, &mut usage), usage)
            };
            if pid <= 0 {
                return pid == 0 || io::Error::last_os_error().raw_os_error() == Some(libc::EINTR);
            }
            let time = |t: libc::timeval| Duration::new(t.tv_sec as u64, t.tv_usec as u32 * 1000);
            let unit = if cfg!(target_os = "linux") { 1024 } else { 1 };
            let execution = &mut self.execution;
            execution.cpu += time(usage.ru_utime) + time(usage.ru_stime);
            execution.memory_bytes = execution.memory_bytes.max(usage.ru_maxrss as u64 * unit);
            if !self.ended && Pid::from_raw(pid) == Some(self.child.pid) {
                self.ended = true;
                execution.exit_code = libc::WIFEXITED(status).then(|| libc::WEXITSTATUS(status));
                execution.signal = libc::WIFSIGNALED(status).then(|| libc::WTERMSIG(status));
            }
            flags = libc::WNOHANG;
        }
    }

    fn kill_the_rest(&mut self) {
        if !self.ended || !cfg!(target_os = "linux") {
            let _ = rustix::process::kill_process_group(self.child.pid, Signal::KILL);
        }
        while self.reap(libc::WNOHANG) {
            if processes::kill_descendants(self.helper.level) {
                self.reap(0);
            } else {
                std::thread::sleep(Duration::from_millis(1));
            }
        }
    }
}

fn is_ready(fd: BorrowedFd, flags: PollFlags) -> bool {
    let mut polled = [PollFd::from_borrowed_fd(fd, flags)];
    let now = Timespec::default();
    let _ = rustix::io::retry_on_intr(|| rustix::event::poll(&mut polled, Some(&now)));
    polled[0].revents().contains(flags)
}

/// The start and the end of a stream.
struct Ends {
    keep: usize,
    start: Vec<u8>,
    end: VecDeque<u8>,
    total: u64,
}

impl Ends {
    fn new(keep: usize) -> Self {
        Self {
            keep,
            start: Vec::new(),
            end: VecDeque::new(),
            total: 0,
        }
    }

    fn read_from(&mut self, pipe: &PipeReader) -> io::Result<usize> {
        let mut buffer = [0; 1 << 15];
        let read = rustix::io::retry_on_intr(|| rustix::io::read(pipe, &mut buffer))?;
        let (first, rest) = buffer[..read].split_at(read.min(self.keep - self.start.len()));
        self.start.extend(first);
        self.end
            .extend(&rest[rest.len().saturating_sub(self.keep)..]);
        self.end.drain(..self.end.len().saturating_sub(self.keep));
        self.total += read as u64;
        Ok(read)
    }

    fn text(mut self) -> String {
        let dropped = self.total - (self.start.len() + self.end.len()) as u64;
        if dropped > 0 {
            self.start
                .extend(format!("\n… {dropped} bytes left out …\n").bytes());
        }
        self.start.extend(self.end);
        text::lossy(&self.start)
    }
}
