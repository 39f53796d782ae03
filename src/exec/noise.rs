//! What makes timing unsteady, as far as the system tells.

use std::fs::read_to_string;
use std::path::Path;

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
