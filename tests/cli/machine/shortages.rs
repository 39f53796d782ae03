//! Low inherited limits and full disks.

use std::os::unix::process::CommandExt;

use super::*;

const MIB: u64 = 1 << 20;

/// Each limit as `prlimit` and `ulimit` name it, a low value, and an act that needs more.
const LIMITS: [(&str, char, u64, &str); 6] = [
    ("as", 'v', 2000 * MIB, "reserve 3000"),
    ("data", 'd', 2000 * MIB, "reserve 3000"),
    ("stack", 's', 8 * MIB, "recurse 1000000"),
    ("nofile", 'n', 100, "files 200"),
    ("fsize", 'f', 4 * MIB, "write 8"),
    ("cpu", 't', 2, "spin 2200"),
];
const RUN: &str = "run -s acts -j1 --time-limit 20s --json -";

#[test]
fn a_low_hard_limit_is_named_and_voids_only_the_failures_that_it_could_cause() {
    for (name, letter, value, act) in LIMITS.into_iter().filter(|_| have("prlimit")) {
        let project = Project::acting(&[act, "ok", "exit 3", "environment UNSET"]);
        let ran = Ran::of(&mut below(&project, &format!("prlimit --{name}={value}"), RUN));
        assert_eq!(ran.verdicts(), ["JE", "AC", "RE", "WA"], "{}", ran.text());
        let flag = format!("ulimit -{letter}");
        let message = ran.report()["results"][0]["cases"][0]["message"].to_string();
        assert!(message.contains(&flag), "{message}");
        ran.exits(3).says("until the hard limit is raised");
    }
}

#[test]
fn a_low_soft_limit_is_raised() {
    if have("prlimit") {
        let acts = LIMITS.map(|(.., act)| act);
        let soft = LIMITS.map(|(name, _, value, _)| format!("--{name}={value}:"));
        let wrapper = format!("prlimit {}", soft.join(" "));
        let ran = Ran::of(&mut below(&Project::acting(&acts), &wrapper, RUN));
        ran.exits(0).never_says("ulimit");
    }
}

/// Runs with this many processes at most. A new user namespace has a count of its own.
pub fn with_tasks(project: &Project, tasks: u64, line: &str) -> Command {
    const NOBODY: u32 = 65534;
    let mut command = project.program("unshare");
    command.args(["-Ur", "prlimit", &format!("--nproc={tasks}")]);
    if rustix::process::geteuid().is_root() {
        // Root is exempt from the limit, and the build folder may be closed to others.
        let binary = project.path("casejudge");
        if !binary.exists() && std::fs::hard_link(BINARY, &binary).is_err() {
            std::fs::copy(BINARY, &binary).unwrap();
        }
        for folder in [&project.path(""), project.cache()] {
            std::os::unix::fs::chown(folder, Some(NOBODY), Some(NOBODY)).unwrap();
        }
        command.uid(NOBODY).gid(NOBODY).env("PATH", "/usr/bin:/bin").arg(binary);
    } else {
        command.arg(BINARY);
    }
    command.args(shlex::split(line).unwrap());
    command
}

#[test]
fn a_low_limit_on_processes_voids_only_the_runs_that_met_it() {
    if has_namespaces() && have("prlimit") {
        let acts = ["threads-at-once 100", "threads-at-once 5", "own-child", "exit 3"];
        let project = Project::acting(&acts);
        project.file("cases/3.out", "something else\n");
        for level in confined_levels() {
            let ran = Ran::of(&mut with_tasks(&project, 60, &format!("{RUN} --sandbox {level}")));
            assert_eq!(ran.verdicts(), ["JE", "AC", "WA", "RE"], "{}", ran.text());
            ran.says("ulimit -u");
        }
    }
}

#[test]
fn running_out_of_anything_ends_in_plain_words_and_no_mark() {
    if !has_namespaces() || !have("prlimit") {
        return;
    }
    let check = |project: &Project, mut command: Command| {
        let ran = Ran::of(&mut command).never_says("panicked");
        match ran.code {
            Some(0) => assert_eq!(project.marks("results/report.json"), ["ann AC 100"]),
            Some(2 | 3) => assert!(!ran.text().is_empty()),
            _ => panic!("{command:?} ended with {:?}\n{}", ran.code, ran.text()),
        }
    };
    let project = || {
        let project = Project::echoing(&["cases/1", "cases/2"]);
        project.file("class/ann.sh", "cat | cat\n");
        project
    };
    for tasks in 1..=14 {
        let project = project();
        check(&project, with_tasks(&project, tasks, "grade class -j2"));
    }
    let files = (5..40).step_by(3).map(|files| format!("--nofile={files}"));
    let memory = [80, 120, 200].map(|mib| format!("--as={}", mib * MIB));
    for limit in files.chain(memory).chain(["--fsize=0".into(), "--fsize=300".into()]) {
        let project = project();
        check(&project, below(&project, &format!("prlimit {limit}"), "grade class -j2"));
    }
}

#[test]
fn a_full_disk_is_no_mark_and_is_not_cached() {
    if has_namespaces() {
        let project = Project::acting(&["write 30", "ok"]);
        std::fs::create_dir(project.path("class")).unwrap();
        std::fs::rename(project.path("acts"), project.path("class/ann")).unwrap();
        let line = "grade class --sandbox basic -j1";
        Ran::of(&mut below(&project, &small_disk(&project, "25m"), line)).exits(3);
        assert!(project.read("results/report.json").contains("set TMPDIR"));
        assert_eq!(graded(&project, "class --sandbox basic"), ["ann AC 100"]);
    }
}
