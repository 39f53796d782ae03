//! What the machine as a whole, and the control groups around us, have to give.

use std::fs::read_to_string;
use std::path::Path;

use super::processes::kilobytes;

/// How many processes the kernel has killed for want of memory.
pub fn memory_kills() -> u64 {
    let table = read_to_string("/proc/vmstat").unwrap_or_default();
    table.lines().find_map(|line| line.strip_prefix("oom_kill ")?.parse().ok()).unwrap_or(0)
}

/// The memory that programs can have, within the limit of any control group around us.
pub fn available_memory() -> Option<u64> {
    let available = kilobytes(&read_to_string("/proc/meminfo").ok()?, "MemAvailable:")?;
    Some(available.min(group_limit("memory", "memory.limit_in_bytes")))
}

/// The processes and threads that the control groups around us allow.
pub fn group_tasks() -> u64 {
    group_limit("pids", "pids.max")
}

/// The lowest limit of a controller. Version 1 of control groups keeps it in `old_file`.
fn group_limit(controller: &str, old_file: &str) -> u64 {
    let mut lowest = u64::MAX;
    for line in read_to_string("/proc/self/cgroup").unwrap_or_default().lines() {
        let (mount, file, group) = match line.splitn(3, ':').collect::<Vec<_>>()[..] {
            [_, "", group] => ("", format!("{controller}.max"), group),
            [_, name, group] if name == controller => (name, old_file.to_owned(), group),
            _ => continue,
        };
        for group in Path::new(group).ancestors() {
            let limit = read_to_string(format!("/sys/fs/cgroup/{mount}{}/{file}", group.display()));
            let limit = limit.ok().and_then(|limit| limit.trim().parse().ok());
            lowest = lowest.min(limit.unwrap_or(u64::MAX));
        }
    }
    lowest
}
