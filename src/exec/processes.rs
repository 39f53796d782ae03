//! What the system says of a helper's descendants while they run.

use std::collections::HashMap;
use std::fs::read_to_string;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::Duration;

use rustix::process::{Pid, Signal};

use super::Activity;
use crate::caps;
use crate::model::Sandbox;

/// One process at one moment.
#[derive(Default)]
struct Process {
    pid: i32,
    parent: i32,
    group: i32,
    /// Tells it from an earlier process with the same id.
    born: u64,
    cpu: Duration,
    /// Of the children that it has waited for.
    children_cpu: Duration,
    resident_bytes: u64,
    virtual_bytes: u64,
    threads: Vec<i32>,
}

#[derive(Default)]
pub struct Sample {
    /// Of the living processes, and those that they have waited for.
    pub cpu: Duration,
    pub tasks: u64,
    /// The longest that one thread has waited for a core since the last sample.
    pub queued: Duration,
    /// A thread could run, but has had no core since the last sample.
    pub starved: bool,
}

#[derive(Default)]
pub struct Meter {
    pub peak_bytes: u64,
    living: Vec<Process>,
    /// Of processes that are gone. A parent that ignores SIGCHLD leaves no other trace of them.
    gone_cpu: Duration,
    /// Each thread's nanoseconds on a core and waiting for one.
    scheduled: HashMap<i32, (u64, u64)>,
}

impl Meter {
    pub fn sample(&mut self, leader: Pid) -> Sample {
        let living = if cfg!(target_os = "linux") {
            descendants()
        } else {
            Vec::from_iter(leader_alone(leader))
        };
        let is_alive = |old: &Process| {
            living
                .iter()
                .any(|p| (p.pid, p.born) == (old.pid, old.born))
        };
        self.gone_cpu += self
            .living
            .iter()
            .filter(|old| !is_alive(old))
            .map(|old| old.cpu)
            .sum();
        self.living = living;
        self.note_memory();
        let mut sample = Sample::default();
        let before = std::mem::take(&mut self.scheduled);
        for process in &self.living {
            sample.cpu += process.cpu + process.children_cpu;
            sample.tasks += process.threads.len().max(1) as u64;
            for &thread in &process.threads {
                let Some(now) = scheduled(process.pid, thread) else {
                    continue;
                };
                let earlier = before.get(&thread).copied().unwrap_or_default();
                let queued = Duration::from_nanos(now.1.saturating_sub(earlier.1));
                sample.queued = sample.queued.max(queued);
                sample.starved |=
                    now.0 == earlier.0 && thread == process.pid && is_runnable(process.pid, thread);
                self.scheduled.insert(thread, now);
            }
        }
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
        let largest = owners
            .iter()
            .map(|process| process.resident_bytes)
            .max()
            .unwrap_or(0);
        if bytes - largest > bytes / 25 && bytes > self.peak_bytes {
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
        let lists = self
            .living
            .iter()
            .flat_map(|p| std::fs::read_dir(format!("/proc/{}/fd", p.pid)));
        for link in lists.flatten().flatten().map(|entry| entry.path()) {
            if link
                .read_link()
                .is_ok_and(|target| target.starts_with(folder))
                && let Ok(meta) = link.metadata()
                && meta.nlink() == 0
            {
                sizes.insert(meta.ino(), meta.blocks() * 512);
            }
        }
        sizes.values().sum()
    }
}

/// Parents before their children. The walk stops a little past the limit on tasks.
fn descendants() -> Vec<Process> {
    let own = std::process::id() as i32;
    let mut pending = children(own, &[own]);
    let mut found = Vec::new();
    while let Some(pid) = pending
        .pop()
        .filter(|_| found.len() as u64 <= 4 * caps::TASKS)
    {
        if let Some(process) = read_process(pid) {
            pending.extend(children(pid, &process.threads));
            found.push(process);
        }
    }
    found
}

fn children(pid: i32, threads: &[i32]) -> Vec<i32> {
    let mut children = Vec::new();
    for thread in threads {
        let list = read_to_string(format!("/proc/{pid}/task/{thread}/children"));
        children.extend(
            list.unwrap_or_default()
                .split(' ')
                .flat_map(str::parse::<i32>),
        );
    }
    children
}

/// The fields of a `stat` file from the state on. The name before it may hold any bytes.
fn stat_fields(path: &str) -> Option<Vec<String>> {
    let bytes = std::fs::read(path).ok()?;
    let rest = &bytes[bytes.iter().rposition(|&byte| byte == b')')? + 1..];
    Some(
        str::from_utf8(rest)
            .ok()?
            .split_whitespace()
            .map(str::to_owned)
            .collect(),
    )
}

fn read_process(pid: i32) -> Option<Process> {
    let fields = stat_fields(&format!("/proc/{pid}/stat"))?;
    // Numbered as in proc_pid_stat(5).
    let field = |number: usize| fields.get(number - 3)?.parse::<u64>().ok();
    let ticks =
        |ticks: u64| Duration::from_millis(ticks * 1000 / rustix::param::clock_ticks_per_second());
    let threads: Vec<i32> = match field(20)? {
        1 => vec![pid],
        _ => (std::fs::read_dir(format!("/proc/{pid}/task"))
            .ok()?
            .flatten())
        .filter_map(|entry| entry.file_name().to_str()?.parse().ok())
        .collect(),
    };
    let mut pages = field(24)?;
    if let Some(last) = threads.last().filter(|_| pages == 0) {
        // When the first thread has ended, the memory shows only through the others.
        let thread = stat_fields(&format!("/proc/{pid}/task/{last}/stat")).unwrap_or_default();
        pages = thread
            .get(24 - 3)
            .and_then(|pages| pages.parse().ok())
            .unwrap_or(0);
    }
    Some(Process {
        pid,
        parent: field(4)? as i32,
        group: field(5).unwrap_or(0) as i32,
        born: field(22)?,
        cpu: ticks(field(14)? + field(15)?),
        children_cpu: ticks(field(16)? + field(17)?),
        virtual_bytes: field(23)?,
        resident_bytes: pages * rustix::param::page_size() as u64,
        threads,
    })
}

/// A value in kB from a file of `Name: value` lines.
fn kilobytes(table: &str, name: &str) -> Option<u64> {
    let line = table.lines().find_map(|line| line.strip_prefix(name))?;
    Some(line.split_whitespace().next()?.parse::<u64>().ok()? * 1024)
}

fn proportional_bytes(process: &Process) -> u64 {
    let thread = process.threads.last().unwrap_or(&process.pid);
    match read_to_string(format!("/proc/{thread}/smaps_rollup")) {
        Ok(table) => kilobytes(&table, "Pss:").unwrap_or(0),
        Err(error) if error.kind() == std::io::ErrorKind::PermissionDenied => {
            process.resident_bytes
        }
        Err(_) => 0,
    }
}

fn scheduled(pid: i32, thread: i32) -> Option<(u64, u64)> {
    let line = read_to_string(format!("/proc/{pid}/task/{thread}/schedstat")).ok()?;
    let mut numbers = line.split(' ').flat_map(str::parse);
    numbers.next().zip(numbers.next())
}

fn is_runnable(pid: i32, thread: i32) -> bool {
    stat_fields(&format!("/proc/{pid}/task/{thread}/stat"))
        .is_some_and(|fields| fields[0] != "S" && fields[0] != "Z" && fields[0] != "T")
}

pub fn activity(leader: Pid) -> Activity {
    let of_thread = |pid: i32, thread: i32| {
        let waits_in = read_to_string(format!("/proc/{pid}/task/{thread}/wchan"));
        match waits_in.unwrap_or_default() {
            _ if is_runnable(pid, thread) => Activity::Busy,
            // The JVM's own threads sleep all the time, so only a lone or first thread counts.
            place if place.contains("nanosleep") && thread == pid => Activity::Sleeping,
            _ => Activity::Blocked,
        }
    };
    let all = descendants();
    let threads = all
        .iter()
        .flat_map(|p| p.threads.iter().map(|&thread| of_thread(p.pid, thread)));
    let unknown = leader_alone(leader).map(|_| Activity::Sleeping);
    threads.max().or(unknown).unwrap_or(Activity::Busy)
}

/// Returns whether there was anything to kill.
pub fn kill_descendants(level: Sandbox) -> bool {
    if level == Sandbox::Full && std::process::id() == 1 {
        // SAFETY: no memory is involved. For the first process of a PID namespace of its own,
        // -1 is every other process in that namespace and none outside it.
        return unsafe { libc::kill(-1, libc::SIGKILL) } == 0;
    }
    let all = descendants();
    for process in &all {
        // A group dies at once, so that forking cannot outrun this. Every group here is the
        // program's own, since it began a new session.
        if let Some(group) = Pid::from_raw(process.group).filter(|group| !group.is_init()) {
            let _ = rustix::process::kill_process_group(group, Signal::KILL);
        }
        if let Some(pid) = Pid::from_raw(process.pid) {
            let _ = rustix::process::kill_process(pid, Signal::KILL);
        }
    }
    !all.is_empty()
}

/// Whether a process or thread was started by a program of this helper.
#[cfg(target_os = "linux")]
pub fn is_descendant(mut pid: i32) -> bool {
    let own = std::process::id() as i32;
    while pid > 1 {
        let fields = stat_fields(&format!("/proc/{pid}/stat")).unwrap_or_default();
        pid = fields
            .get(1)
            .and_then(|parent| parent.parse().ok())
            .unwrap_or(0);
        if pid == own {
            return true;
        }
    }
    false
}

/// How many processes the kernel has killed for want of memory.
pub fn memory_kills() -> u64 {
    let table = read_to_string("/proc/vmstat").unwrap_or_default();
    table
        .lines()
        .find_map(|line| line.strip_prefix("oom_kill ")?.parse().ok())
        .unwrap_or(0)
}

pub fn own_cpu() -> Duration {
    let time = rustix::time::clock_gettime(rustix::time::ClockId::ThreadCPUTime);
    Duration::try_from(time).unwrap_or_default()
}

/// The memory that programs can have, within the limit of any control group around us.
pub fn available_memory() -> Option<u64> {
    let mut available = kilobytes(&read_to_string("/proc/meminfo").ok()?, "MemAvailable:")?;
    for line in read_to_string("/proc/self/cgroup")
        .unwrap_or_default()
        .lines()
    {
        let (mount, file, group) = match line.splitn(3, ':').collect::<Vec<_>>()[..] {
            [_, "", group] => ("/sys/fs/cgroup", "memory.max", group),
            [_, "memory", group] => ("/sys/fs/cgroup/memory", "memory.limit_in_bytes", group),
            _ => continue,
        };
        for group in Path::new(group).ancestors() {
            let limit = read_to_string(format!("{mount}{}/{file}", group.display()));
            let limit = limit.ok().and_then(|limit| limit.trim().parse().ok());
            available = available.min(limit.unwrap_or(u64::MAX));
        }
    }
    Some(available)
}

/// Without `/proc`, only the first process can be measured while it runs.
#[cfg(target_vendor = "apple")]
fn leader_alone(leader: Pid) -> Option<Process> {
    let pid = leader.as_raw_pid();
    // SAFETY: all zeros is valid for both structures, and each call is given its own.
    #[allow(deprecated)]
    let (info, unit) = unsafe {
        let mut info: libc::proc_taskinfo = std::mem::zeroed();
        let mut unit: libc::mach_timebase_info = std::mem::zeroed();
        let size = size_of_val(&info) as i32;
        libc::mach_timebase_info(&mut unit);
        let filled =
            libc::proc_pidinfo(pid, libc::PROC_PIDTASKINFO, 0, (&raw mut info).cast(), size);
        (filled == size).then_some((info, (u64::from(unit.numer), u64::from(unit.denom))))?
    };
    Some(Process {
        pid,
        cpu: Duration::from_nanos((info.pti_total_user + info.pti_total_system) * unit.0 / unit.1),
        resident_bytes: info.pti_resident_size,
        ..Process::default()
    })
}

#[cfg(not(target_vendor = "apple"))]
fn leader_alone(_: Pid) -> Option<Process> {
    None
}
