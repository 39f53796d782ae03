//! What the system says of a helper's descendants while they run.

use std::fs::read_to_string;
use std::os::fd::BorrowedFd;
use std::sync::Mutex;
use std::sync::atomic::{AtomicI32, Ordering::SeqCst};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec};
use rustix::process::{Pid, Signal};

use crate::base::model::Sandbox;
use crate::exec::run::Activity;

/// How often a running program is measured.
pub const TICK: Duration = Duration::from_millis(10);

/// One process at one moment.
#[derive(Default)]
pub struct Process {
    pub pid: i32,
    pub parent: i32,
    pub group: i32,
    /// Tells it from an earlier process with the same id.
    pub born: u64,
    pub is_stopped: bool,
    /// Where its threads are not listed: one of them has a core, or wants one.
    pub is_running: bool,
    pub cpu: Duration,
    /// Of the children that it has waited for.
    pub children_cpu: Duration,
    pub has_waited: bool,
    pub resident_bytes: u64,
    pub virtual_bytes: u64,
    pub threads: Vec<i32>,
}

/// The children of the helper that are no program's.
static APART: Mutex<Vec<i32>> = Mutex::new(Vec::new());

pub fn set_apart(child: Pid, is_apart: bool) {
    let mut apart = APART.lock().unwrap();
    apart.retain(|&other| other != child.as_raw_pid());
    apart.extend(is_apart.then_some(child.as_raw_pid()));
}

/// The helper's thread for which a program's checked calls wait, or 0.
static BROKER: AtomicI32 = AtomicI32::new(0);

#[cfg(target_os = "linux")]
pub fn become_broker() {
    BROKER.store(rustix::thread::gettid().as_raw_pid(), SeqCst);
}

pub fn is_broker_runnable() -> bool {
    let broker = BROKER.load(SeqCst);
    broker != 0 && is_runnable(std::process::id() as i32, broker)
}

/// Parents before their children. The walk stops a little past the limit on tasks.
#[cfg(target_os = "linux")]
pub fn descendants() -> Vec<Process> {
    use std::sync::LazyLock;
    static LISTS_CHILDREN: LazyLock<bool> =
        LazyLock::new(|| std::path::Path::new("/proc/thread-self/children").exists());
    let own = std::process::id() as i32;
    if !*LISTS_CHILDREN {
        return descendants_among_all();
    }
    let mut pending = children(own, &[own]);
    let mut found = Vec::new();
    while let Some(pid) =
        pending.pop().filter(|_| found.len() as u64 <= 4 * crate::base::caps::TASKS)
    {
        if let Some(process) = read_process(pid) {
            pending.extend(children(pid, &process.threads));
            found.push(process);
        }
    }
    found
}

/// The slow way, for a kernel that was built without lists of children.
#[cfg(target_os = "linux")]
fn descendants_among_all() -> Vec<Process> {
    let entries = std::fs::read_dir("/proc").into_iter().flatten().flatten();
    let ids = entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
    let all = ids.filter(|&pid| is_descendant(pid)).filter_map(read_process);
    // A program has a session of its own, which the children of our other threads have not.
    let own_group = read_process(std::process::id() as i32).map(|own| own.group);
    all.filter(|process| Some(process.group) != own_group).collect()
}

/// The ids of all the descendants' threads.
#[cfg(target_os = "linux")]
pub fn threads() -> Vec<i32> {
    let all = descendants().into_iter();
    all.flat_map(|process| process.threads).collect()
}

#[cfg(target_os = "linux")]
fn children(pid: i32, threads: &[i32]) -> Vec<i32> {
    let mut children = Vec::new();
    for thread in threads {
        let list = read_to_string(format!("/proc/{pid}/task/{thread}/children"));
        children.extend(list.unwrap_or_default().split(' ').flat_map(str::parse::<i32>));
    }
    children
}

/// The fields of a `stat` file from the state on. The name before it may hold any bytes.
fn stat_fields(path: &str) -> Option<Vec<String>> {
    let bytes = std::fs::read(path).ok()?;
    let rest = &bytes[bytes.iter().rposition(|&byte| byte == b')')? + 1..];
    Some(str::from_utf8(rest).ok()?.split_whitespace().map(str::to_owned).collect())
}

pub fn read_process(pid: i32) -> Option<Process> {
    let fields = stat_fields(&format!("/proc/{pid}/stat"))?;
    // Numbered as in proc_pid_stat(5).
    let field = |number: usize| fields.get(number - 3)?.parse::<u64>().ok();
    let ticks =
        |ticks: u64| Duration::from_millis(ticks * 1000 / rustix::param::clock_ticks_per_second());
    let threads: Vec<i32> = match field(20)? {
        1 => vec![pid],
        _ => (std::fs::read_dir(format!("/proc/{pid}/task")).ok()?.flatten())
            .filter_map(|entry| entry.file_name().to_str()?.parse().ok())
            .collect(),
    };
    let mut pages = field(24)?;
    if let Some(last) = threads.last().filter(|_| pages == 0) {
        // When the first thread has ended, the memory shows only through the others.
        let thread = stat_fields(&format!("/proc/{pid}/task/{last}/stat")).unwrap_or_default();
        pages = thread.get(24 - 3).and_then(|pages| pages.parse().ok()).unwrap_or(0);
    }
    Some(Process {
        pid,
        parent: field(4)? as i32,
        group: field(5).unwrap_or(0) as i32,
        born: field(22)?,
        is_stopped: fields[0] == "T",
        is_running: false,
        // No child lives without a page fault.
        has_waited: field(11)? > 0,
        cpu: ticks(field(14)? + field(15)?),
        children_cpu: ticks(field(16)? + field(17)?),
        virtual_bytes: field(23)?,
        resident_bytes: pages * rustix::param::page_size() as u64,
        threads,
    })
}

/// A value in kB from a file of `Name: value` lines.
pub fn kilobytes(table: &str, name: &str) -> Option<u64> {
    let line = table.lines().find_map(|line| line.strip_prefix(name))?;
    Some(line.split_whitespace().next()?.parse::<u64>().ok()? * 1024)
}

pub fn is_runnable(pid: i32, thread: i32) -> bool {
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
    let all = family(leader);
    let threads = all.iter().flat_map(|p| p.threads.iter().map(|&thread| of_thread(p.pid, thread)));
    let whole = all.iter().map(|p| if p.is_running { Activity::Busy } else { Activity::Blocked });
    threads.chain(whole).max().unwrap_or(Activity::Busy)
}

/// Returns whether there was anything to kill.
pub fn kill_descendants(leader: Pid, level: Sandbox) -> bool {
    if level == Sandbox::Full && std::process::id() == 1 {
        // SAFETY: no memory is involved. For the first process of a PID namespace of its own,
        // -1 is every other process in that namespace and none outside it.
        return unsafe { libc::kill(-1, libc::SIGKILL) } == 0;
    }
    let all = family(leader);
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
    while pid > 1 && !APART.lock().unwrap().contains(&pid) {
        let fields = stat_fields(&format!("/proc/{pid}/stat")).unwrap_or_default();
        pid = fields.get(1).and_then(|parent| parent.parse().ok()).unwrap_or(0);
        if pid == own {
            return true;
        }
    }
    false
}

pub fn is_ready(fd: BorrowedFd, flags: PollFlags) -> bool {
    let mut polled = [PollFd::from_borrowed_fd(fd, flags)];
    let now = Timespec::default();
    let _ = rustix::io::retry_on_intr(|| rustix::event::poll(&mut polled, Some(&now)));
    polled[0].revents().contains(flags)
}

pub fn own_cpu() -> Duration {
    let time = rustix::time::clock_gettime(rustix::time::ClockId::ThreadCPUTime);
    Duration::try_from(time).unwrap_or_default()
}

/// All of the running program's processes.
#[cfg(target_os = "linux")]
pub fn family(_: Pid) -> Vec<Process> {
    descendants()
}

/// Orphans do not come to the helper here, so a program is the session that it began, and the
/// children of whatever belongs to it.
#[cfg(target_vendor = "apple")]
pub fn family(leader: Pid) -> Vec<Process> {
    let mut ids = vec![0; 1 << 14];
    // SAFETY: the call writes at most as many bytes as it is told of.
    let count = unsafe { libc::proc_listallpids(ids.as_mut_ptr().cast(), 4 * ids.len() as i32) };
    ids.truncate(count.max(0) as usize);
    let in_session = |pid: &i32| rustix::process::getsid(Pid::from_raw(*pid)) == Ok(leader);
    let mut pending = Vec::from_iter(ids.iter().copied().filter(in_session));
    let mut found = Vec::new();
    while let Some(pid) = pending.pop() {
        // SAFETY: as above.
        let count =
            unsafe { libc::proc_listchildpids(pid, ids.as_mut_ptr().cast(), 4 * ids.len() as i32) };
        pending.extend(ids.iter().take(count.max(0) as usize).filter(|pid| !in_session(pid)));
        found.extend(task(pid));
    }
    found
}

#[cfg(target_vendor = "apple")]
#[allow(deprecated)]
fn task(pid: i32) -> Option<Process> {
    // SAFETY: all zeros is valid for both structures, and each call is given its own.
    let (all, unit) = unsafe {
        let (mut all, mut unit): (libc::proc_taskallinfo, libc::mach_timebase_info) =
            std::mem::zeroed();
        let size = size_of_val(&all) as i32;
        libc::mach_timebase_info(&mut unit);
        let filled =
            libc::proc_pidinfo(pid, libc::PROC_PIDTASKALLINFO, 0, (&raw mut all).cast(), size);
        (filled == size).then_some((all, unit))?
    };
    let ticks = all.ptinfo.pti_total_user + all.ptinfo.pti_total_system;
    Some(Process {
        pid,
        parent: all.pbsd.pbi_ppid as i32,
        group: all.pbsd.pbi_pgid as i32,
        born: all.pbsd.pbi_start_tvusec,
        is_running: all.ptinfo.pti_numrunning > 0,
        cpu: Duration::from_nanos(ticks * u64::from(unit.numer) / u64::from(unit.denom)),
        resident_bytes: all.ptinfo.pti_resident_size,
        virtual_bytes: all.ptinfo.pti_virtual_size,
        ..Process::default()
    })
}
