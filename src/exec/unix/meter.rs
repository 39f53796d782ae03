//! Adds up what a running program's processes use, one sample after another.

use std::collections::HashMap;
use std::fs::read_to_string;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::Duration;

use rustix::process::Pid;

use super::processes::{Process, family, is_runnable, kilobytes};
use crate::exec::run::Bounds;

#[derive(Default)]
pub struct Snapshot {
    /// Of the living processes, and those that they have waited for.
    pub cpu: Duration,
    pub tasks: u64,
    /// The longest that one thread has waited for a core since the last sample.
    pub queued: Duration,
    /// How long its threads have had a core since then.
    pub served: Duration,
    /// A thread has a core just now, or wants one. So may the broker, on its behalf.
    pub is_runnable: bool,
    /// A process has been stopped by a signal.
    pub stopped: bool,
    pub groups: Vec<i32>,
}

#[derive(Default)]
pub struct Meter {
    pub peak_bytes: u64,
    /// Up to this sum, it does not matter which pages are shared.
    careless_bytes: u64,
    living: Vec<Process>,
    /// Of processes that are gone. A parent that ignores SIGCHLD leaves no other trace of them.
    gone_cpu: Duration,
    /// Each thread's nanoseconds on a core and waiting for one.
    scheduled: HashMap<i32, (u64, u64)>,
}

impl Meter {
    pub fn new(bounds: &Bounds) -> Self {
        Self {
            careless_bytes: if bounds.rough { bounds.memory_bytes } else { 0 },
            ..Self::default()
        }
    }

    pub fn sample(&mut self, leader: Pid) -> Snapshot {
        let living = family(leader);
        let is_alive =
            |old: &Process| living.iter().any(|p| (p.pid, p.born) == (old.pid, old.born));
        self.gone_cpu += self.living.iter().filter(|old| !is_alive(old)).map(|old| old.cpu).sum();
        self.living = living;
        self.note_memory();
        let mut sample = Snapshot::default();
        let before = std::mem::take(&mut self.scheduled);
        for process in &self.living {
            sample.cpu += process.cpu + process.children_cpu;
            sample.tasks += process.threads.len().max(1) as u64;
            sample.stopped |= process.is_stopped;
            sample.is_runnable |= process.is_running;
            sample.groups.push(process.group);
            for &thread in &process.threads {
                sample.is_runnable = sample.is_runnable || is_runnable(process.pid, thread);
                let Some(now) = scheduled(process.pid, thread) else {
                    continue;
                };
                let earlier = before.get(&thread).copied().unwrap_or_default();
                let queued = Duration::from_nanos(now.1.saturating_sub(earlier.1));
                sample.queued = sample.queued.max(queued);
                sample.served += Duration::from_nanos(now.0.saturating_sub(earlier.0));
                self.scheduled.insert(thread, now);
            }
        }
        sample.is_runnable = sample.is_runnable || super::processes::is_broker_runnable();
        sample
    }

    /// The CPU time that samples have shown, whether or not anyone waited for the processes.
    pub fn cpu_seen(&self) -> Duration {
        self.gone_cpu + self.living.iter().map(|process| process.cpu).sum()
    }

    fn note_memory(&mut self) {
        // Between vfork and exec, a child is its parent's memory under another id.
        let borrows = |child: &Process| {
            let size = |p: &Process| (p.virtual_bytes, p.resident_bytes);
            (self.living.iter()).any(|p| p.pid == child.parent && size(p) == size(child))
        };
        let owners: Vec<&Process> = self.living.iter().filter(|p| !borrows(p)).collect();
        let mut bytes: u64 = owners.iter().map(|process| process.resident_bytes).sum();
        // Beside one large process, such as a compiler, what small ones share does not matter.
        let largest = owners.iter().map(|process| process.resident_bytes).max().unwrap_or(0);
        if bytes - largest > bytes / 25 && bytes > self.peak_bytes.max(self.careless_bytes) {
            // Pages shared after a fork count once. Reading that is slow, so only for a new peak.
            let shares =
                |owners: &[&Process]| owners.iter().map(|p| proportional_bytes(p)).sum::<u64>();
            // A process that ends between two readings hands its share to one not yet read.
            bytes = shares(&owners);
            if bytes > self.peak_bytes {
                bytes = bytes.min(shares(&owners));
            }
        }
        self.peak_bytes = self.peak_bytes.max(bytes);
    }

    /// The size of the files below `folder` that were deleted but are still open.
    pub fn unnamed_file_bytes(&self, folder: &Path) -> u64 {
        let mut sizes = HashMap::new();
        let lists =
            self.living.iter().flat_map(|p| std::fs::read_dir(format!("/proc/{}/fd", p.pid)));
        for link in lists.flatten().flatten().map(|entry| entry.path()) {
            if link.read_link().is_ok_and(|target| target.starts_with(folder))
                && let Ok(meta) = link.metadata()
                && meta.nlink() == 0
            {
                sizes.insert(meta.ino(), meta.blocks() * 512);
            }
        }
        sizes.values().sum()
    }
}

fn proportional_bytes(process: &Process) -> u64 {
    let thread = process.threads.last().unwrap_or(&process.pid);
    match read_to_string(format!("/proc/{thread}/smaps_rollup")) {
        Ok(table) => kilobytes(&table, "Pss:").unwrap_or(0),
        Err(error) if error.kind() == std::io::ErrorKind::PermissionDenied => {
            process.resident_bytes
        }
        Err(_) if cfg!(target_os = "linux") => 0,
        Err(_) => process.resident_bytes,
    }
}

fn scheduled(pid: i32, thread: i32) -> Option<(u64, u64)> {
    let line = read_to_string(format!("/proc/{pid}/task/{thread}/schedstat")).ok()?;
    let mut numbers = line.split(' ').flat_map(str::parse);
    numbers.next().zip(numbers.next())
}
