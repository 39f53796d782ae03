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

/// Each source of timing noise that is present, and its remedy.
pub fn noise() -> Vec<(String, &'static str)> {
    let read = |path: &str| read_to_string(path).unwrap_or_default().trim().to_owned();
    let cpu = |name: &str| read(&format!("/sys/devices/system/cpu/{name}"));
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let load: f64 =
        read("/proc/loadavg").split(' ').next().and_then(|load| load.parse().ok()).unwrap_or(0.0);
    let governor = cpu("cpu0/cpufreq/scaling_governor");
    let quota = read("/sys/fs/cgroup/cpu.max") + &read("/sys/fs/cgroup/cpu/cpu.cfs_quota_us");
    let findings = [
        (
            load > cores as f64 / 2.0,
            format!("the load is {load} on {cores} cores"),
            "stop other work, or lower -j",
        ),
        (
            !governor.is_empty() && governor != "performance",
            format!("the clock speed varies (governor {governor})"),
            "run `cpupower frequency-set -g performance` as root",
        ),
        (
            cpu("intel_pstate/no_turbo") == "0" || cpu("cpufreq/boost") == "1",
            "turbo boost is on".into(),
            "turn it off in the firmware, or leave a wider margin in time limits",
        ),
        (
            cpu("smt/active") == "1",
            "cores are shared by hardware threads".into(),
            "set -j to half the number of cores",
        ),
        (
            Path::new("/sys/devices/cpu_atom").exists(),
            "the cores are of two speeds".into(),
            "keep to the fast ones with `taskset`",
        ),
        (
            read("/proc/cpuinfo").contains(" hypervisor"),
            "this is a virtual machine".into(),
            "keep time limits at twice the slowest right solution or more",
        ),
        (
            read("/proc/swaps").lines().count() > 1,
            "swap is on".into(),
            "keep -j times the memory limit below the free memory",
        ),
        (
            read("/sys/kernel/mm/transparent_hugepage/enabled").contains("[always]"),
            "huge pages are always on, which rounds memory up".into(),
            "set transparent_hugepage/enabled to madvise",
        ),
        (
            quota.starts_with(|c: char| c.is_ascii_digit()),
            "a CPU quota applies".into(),
            "keep the default -j, which respects it",
        ),
    ];
    findings
        .into_iter()
        .filter(|finding| finding.0)
        .map(|(_, what, remedy)| (what, remedy))
        .collect()
}
