//! Watches one program from its start until the last of its processes is gone.

use std::cell::Cell;
use std::io::{self, PipeReader, Read};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec};
use rustix::process::{Pid, Signal};

use super::meter::Meter;
use super::plan::Child;
use super::processes::{TICK, is_ready};
use super::scratch::Scratch;
use super::terminal::Typist;
use super::tripwire::Tripwires;
use super::wire::{Reply, Request, Wire};
use super::{machine, processes};
use crate::base::caps;
use crate::base::model::{Sandbox, Shortage, may_be_from_outside};
use crate::exec::run::{Bounds, Execution, Stop};
use crate::exec::stderr::Ends;
use crate::exec::trouble::Disturbance;

/// Time that was not held against a program still ends it, at this many wall limits.
const PATIENCE: u32 = 50;
/// A measurement this late means that the helper itself stood still.
const STANDSTILL: Duration = Duration::from_millis(500);
/// Children of the helper's other threads are no programs.
#[cfg(target_os = "linux")]
const OWN_CHILDREN: i32 = libc::__WNOTHREAD;
#[cfg(not(target_os = "linux"))]
const OWN_CHILDREN: i32 = 0;

/// What the helper keeps from one run to the next, and a watch needs.
pub struct Post {
    pub wire: Wire,
    /// Readable while the grader wants everything stopped.
    pub cancel: OwnedFd,
    /// Readable after a child has ended.
    pub endings: UnixStream,
    pub scratch: Scratch,
    pub level: Sandbox,
    /// The kernel's count when it was last read.
    pub memory_kills: Cell<u64>,
}

/// Who takes a program's output.
pub enum Recipient<'a> {
    Grader(BorrowedFd<'a>),
    Terminal(Typist<'a>),
    Program,
}

struct Watch<'a> {
    helper: &'a Post,
    child: Child,
    bounds: &'a Bounds,
    audience: Recipient<'a>,
    meter: Meter,
    tripwires: Tripwires,
    /// Of the processes that have been reaped.
    execution: Execution,
    ended: bool,
    /// Time for which the grader or the typist, not the program, was the hold-up.
    excused: Duration,
    /// The wait for a core, as the kernel counts it. That comes in a lump when a wait is over.
    queued: Duration,
    /// The same wait as samples show it, which covers short-lived children and a hypervisor too.
    seen_waiting: Duration,
    /// Time for which the helper stood still, and most likely the program too.
    paused: Duration,
    stderr: Ends,
}

pub fn watch(
    helper: &Post,
    child: Child,
    bounds: &Bounds,
    errors: &PipeReader,
    audience: Recipient,
) -> io::Result<Execution> {
    let mut watch = Watch {
        helper,
        execution: Execution { cpu: child.head.cpu, ..Execution::default() },
        child,
        bounds,
        audience,
        meter: Meter::new(bounds),
        tripwires: Tripwires::default(),
        ended: false,
        excused: Duration::ZERO,
        queued: Duration::ZERO,
        seen_waiting: Duration::ZERO,
        paused: Duration::ZERO,
        stderr: Ends::new(bounds.stderr_bytes),
    };
    watch.guard(&[watch.child.pid.as_raw_pid()]);
    let stop = watch.until_over(errors);
    watch.execution.wall = watch.child.started.elapsed();
    watch.kill_the_rest();
    while is_ready(errors.as_fd(), PollFlags::IN) && watch.stderr.read_from(errors)? > 0 {}
    Ok(watch.conclude(stop?))
}

impl Watch<'_> {
    fn until_over(&mut self, errors: &PipeReader) -> io::Result<Option<Stop>> {
        let helper = self.helper;
        let shortest = if self.bounds.rough { 10 * TICK } else { TICK };
        let (mut measured, mut pause) = (self.child.started, shortest);
        loop {
            let sources = [
                helper.endings.as_fd(),
                errors.as_fd(),
                helper.wire.as_fd(),
                helper.cancel.as_fd(),
            ];
            let mut polled = sources.map(|fd| PollFd::from_borrowed_fd(fd, PollFlags::IN));
            let mut left = pause.saturating_sub(measured.elapsed());
            if let Recipient::Terminal(typist) = &self.audience {
                left = left.min(typist.pause());
            }
            let _ = rustix::event::poll(&mut polled, Timespec::try_from(left).ok().as_ref());
            let [ending, error, request, cancel] = polled.map(|fd| !fd.revents().is_empty());
            if measured.elapsed() > pause + STANDSTILL {
                self.paused += measured.elapsed() - pause;
                self.doubt(Disturbance::Paused);
                measured = Instant::now() - pause;
            }
            if error {
                self.stderr.read_from(errors)?;
            }
            if ending {
                let _ = (&helper.endings).read(&mut [0; 256]);
                let leader = processes::read_process(self.child.pid.as_raw_pid());
                if leader.is_some_and(|leader| leader.has_waited) {
                    self.doubt(Disturbance::Children);
                }
                let others_run = self.reap(libc::WNOHANG);
                if self.ended {
                    self.execution.left_running = others_run;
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
            if let Recipient::Terminal(typist) = &mut self.audience {
                self.excused += typist.attend(self.child.pid)?;
                if self.bounds.ends_at_wait && typist.has_ended() {
                    return Ok(Some(Stop::Waiting));
                }
            }
            let since = measured.elapsed();
            // After a standstill in the steps above, the next round must account for it first.
            if (pause..=pause + STANDSTILL).contains(&since) {
                let cost = processes::own_cpu();
                measured += since;
                if let Some(stop) = self.measure(since) {
                    return Ok(Some(stop));
                }
                // Measuring many processes must not take a core from them.
                pause = ((processes::own_cpu() - cost) * 40).clamp(shortest, 10 * TICK);
            }
        }
    }

    fn conclude(mut self, stop: Option<Stop>) -> Execution {
        let (run, head) = (&self.execution, self.child.head);
        let starved = stop.is_none() && run.signal == Some(libc::SIGKILL) && {
            let kills = machine::memory_kills();
            kills > self.helper.memory_kills.replace(kills)
        };
        self.check_disk();
        let (mut run, stderr_bytes, stderr) =
            (self.execution, self.stderr.total, self.stderr.text());
        // While Python starts, it turns SIGINT into an ordinary error.
        let was_signalled =
            may_be_from_outside(run.exit_code, run.signal) || stderr.contains("KeyboardInterrupt");
        if stop.is_none() && was_signalled {
            run.trouble.doubt = run.trouble.doubt.max(Some(Disturbance::Signalled));
        }
        match stop {
            // No dead child explains these. They are also the failures that cost most to repeat.
            Some(Stop::Cpu | Stop::Memory | Stop::Tasks) => {
                run.trouble.doubt.take_if(|doubt| *doubt == Disturbance::Children);
            }
            Some(Stop::Scratch) => run.trouble.shortage = None,
            _ => {}
        }
        let mut memory_bytes = run.memory_bytes.max(self.meter.peak_bytes);
        if memory_bytes + head.memory_bytes > self.bounds.memory_bytes {
            // A fork lacks the pages that only starting touches. That must not get it under the limit.
            memory_bytes += head.memory_bytes;
        }
        Execution {
            stop: stop.or(starved.then_some(Stop::Machine)),
            stderr_bytes,
            wall: run.wall.saturating_sub(self.paused) + head.cpu,
            cpu: run.cpu.max(self.meter.cpu_seen()),
            memory_bytes: memory_bytes.max(head.memory_bytes),
            stderr,
            ..run
        }
    }

    fn doubt(&mut self, doubt: Disturbance) {
        let trouble = &mut self.execution.trouble;
        trouble.doubt = trouble.doubt.max(Some(doubt));
    }

    fn guard(&mut self, groups: &[i32]) {
        if self.helper.level != Sandbox::Full {
            self.tripwires.guard(groups);
        }
    }

    fn check_disk(&mut self) {
        if self.helper.scratch.is_nearly_full() {
            self.execution.trouble.shortage = Some(Shortage::Disk);
        }
    }

    fn measure(&mut self, since: Duration) -> Option<Stop> {
        let sample = self.meter.sample(self.child.pid);
        self.guard(&sample.groups);
        self.check_disk();
        if sample.stopped {
            self.doubt(Disturbance::Signalled);
        }
        let unread = match &self.audience {
            Recipient::Grader(pipe) => !is_ready(*pipe, PollFlags::OUT),
            Recipient::Terminal(typist) => typist.is_unread(),
            Recipient::Program => false,
        };
        if unread {
            self.excused += since;
        } else if sample.is_runnable {
            self.seen_waiting += since.saturating_sub(sample.served);
        }
        self.queued += sample.queued;
        let excused = self.excused + self.queued.max(self.seen_waiting);
        let bounds = self.bounds;
        let wall = self.child.started.elapsed().saturating_sub(self.paused);
        let cpu = (self.execution.cpu + sample.cpu).max(self.meter.cpu_seen());
        // A program that has a core to wait for is not idle, and its CPU limit will end it.
        let idle = wall.saturating_sub(excused) > bounds.wall && !sample.is_runnable;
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
        let usage = scratch.usage();
        let unnamed = self.meter.unnamed_file_bytes(scratch.path());
        usage.files > caps::SCRATCH_FILES
            || usage.bytes.saturating_add(unnamed) > self.bounds.scratch_bytes
    }

    /// Collects the children that have ended. Returns whether any are left.
    fn reap(&mut self, mut flags: i32) -> bool {
        loop {
            let mut status = 0;
            // SAFETY: all zeros is a valid `rusage`, and both pointers are to live locals.
            let (pid, usage) = unsafe {
                let mut usage: libc::rusage = std::mem::zeroed();
                (libc::wait4(-1, &mut status, flags | OWN_CHILDREN, &mut usage), usage)
            };
            if pid <= 0 {
                return pid == 0 || io::Error::last_os_error().raw_os_error() == Some(libc::EINTR);
            }
            flags = libc::WNOHANG;
            if libc::WIFSTOPPED(status) {
                // It has asked its parent to trace it. It has not ended, and gets its signal.
                untrace(pid, libc::WSTOPSIG(status));
                continue;
            }
            let time = |t: libc::timeval| Duration::new(t.tv_sec as u64, t.tv_usec as u32 * 1000);
            let unit = if cfg!(target_os = "linux") { 1024 } else { 1 };
            let execution = &mut self.execution;
            execution.cpu += time(usage.ru_utime) + time(usage.ru_stime);
            execution.memory_bytes = execution.memory_bytes.max(usage.ru_maxrss as u64 * unit);
            if !self.ended && Pid::from_raw(pid) == Some(self.child.pid) {
                self.ended = true;
                execution.exit_code = libc::WIFEXITED(status).then(|| libc::WEXITSTATUS(status));
                execution.signal =
                    libc::WIFSIGNALED(status).then(|| portable(libc::WTERMSIG(status)));
            } else if !self.ended {
                self.doubt(Disturbance::Children);
            }
        }
    }

    fn kill_the_rest(&mut self) {
        if !cfg!(target_os = "linux") {
            // Its orphans are not ours to wait for.
            self.execution.left_running |=
                processes::kill_descendants(self.child.pid, self.helper.level) && self.ended;
        }
        if !self.ended {
            let _ = rustix::process::kill_process_group(self.child.pid, Signal::KILL);
        }
        while self.reap(libc::WNOHANG) {
            if processes::kill_descendants(self.child.pid, self.helper.level) {
                self.reap(0);
            } else {
                std::thread::sleep(Duration::from_millis(1));
            }
        }
    }
}

#[cfg(target_os = "linux")]
fn untrace(pid: i32, signal: i32) {
    // SAFETY: this request takes a signal's number in place of a pointer, and touches no memory.
    unsafe { libc::ptrace(libc::PTRACE_DETACH, pid, 0usize, signal as usize) };
}

#[cfg(not(target_os = "linux"))]
fn untrace(_: i32, _: i32) {}

/// The number that Linux gives one of this system's signals.
fn portable(signal: i32) -> i32 {
    let name = signal_hook::low_level::signal_name(signal);
    let number = crate::base::model::signal::NAMES.split(' ').position(|known| Some(known) == name);
    number.map_or(signal, |at| at as i32 + 1)
}
