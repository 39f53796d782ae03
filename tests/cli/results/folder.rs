//! The files of a results folder belong to one grading, and a part never passes for the whole.

use std::collections::BTreeMap;

use crate::support::*;

const BOOK: &str = "Student,ID,Section,Lab (1)\nPoints Possible,,,100\ns1,1,A,\ns2,2,A,\n";

/// `s1` is right, and `s2` passes the first of two cases.
fn class() -> Project {
    let project = Project::echoing(&["cases/1", "cases/2"]);
    project.file("class/s1.sh", RIGHT).file("class/s2.sh", "echo 0").file("book.csv", BOOK);
    project
}

fn files(project: &Project, folder: &str) -> BTreeMap<String, Vec<u8>> {
    let root = project.path(folder);
    let entries = walkdir::WalkDir::new(&root).into_iter().flatten();
    let named = |entry: walkdir::DirEntry| {
        Some((
            entry.path().strip_prefix(&root).ok()?.display().to_string(),
            std::fs::read(entry.path()).ok()?,
        ))
    };
    entries.filter_map(named).collect()
}

#[test]
fn a_filter_or_a_shard_leaves_whole_results_as_they_are_and_says_so() {
    let project = class();
    project.sh("grade class --canvas book.csv").exits(0);
    let whole = files(&project, "results");
    for (flags, gap) in
        [("--filter 1", "a filter left out 1 case"), ("--shard 2/2", "only shard 2/2")]
    {
        project
            .sh(&format!("grade class {flags} --canvas book.csv"))
            .exits(0)
            .says(gap)
            .says("stay as they are")
            .says("Partial results: results/partial");
        let mut now = files(&project, "results");
        now.retain(|name, _| !name.starts_with("partial/"));
        assert!(now == whole);
        assert!(project.read("results/partial/grades.csv").contains(gap));
    }
    assert!(!project.path("results/partial/canvas.csv").exists());
    project.sh("grade class").exits(0);
    assert!(!project.path("results/partial").exists());
}

#[test]
fn some_of_the_cases_fill_no_gradebook_also_after_merge() {
    let project = class();
    project.sh("grade class --filter 1").exits(0);
    project
        .sh("merge results --canvas book.csv")
        .exits(0)
        .says("a filter left out 1 case")
        .says("canvas.csv is not written");
    assert!(!project.path("results/canvas.csv").exists());
}

#[test]
fn nothing_of_an_earlier_grading_is_left_and_nothing_of_the_users_is_touched() {
    for out in ["results", "."] {
        let project = class();
        project.sh(&format!("grade class --canvas book.csv --out {out}")).exits(0);
        let own = ["notes.txt", "feedback/notes.txt", "shards/1/report.json"]
            .map(|name| format!("{out}/{name}"));
        own.iter().for_each(|name| _ = project.file(name, "mine"));
        std::fs::remove_file(project.path("class/s2.sh")).unwrap();
        project
            .sh(&format!("grade class --out {out}"))
            .exits(0)
            .says("canvas.csv held earlier marks, and is removed")
            .says("WA 50 → not listed");
        for gone in ["canvas.csv", "feedback/s2.txt", ".casejudge-staging", ".casejudge-lock"] {
            assert!(!project.path(out).join(gone).exists(), "{gone}");
        }
        assert_eq!(own.map(|name| project.read(name)), ["mine"; 3]);
    }
}

#[test]
fn marks_that_move_to_and_from_no_mark_are_listed() {
    let project = class();
    project.sh("grade class").exits(0);
    project.file("cases/3.in", "");
    project.sh("grade class").exits(3).says("2 marks moved").says("AC 100 → JE (no mark)");
    project.file("cases/3.out", "");
    project.sh("grade class").exits(0).says("JE (no mark) → AC 100");
}

#[test]
fn only_regrades_some_students_and_keeps_the_rest() {
    let project = class();
    project.sh("grade class --only s2").exits(0).says("--only left out 1 student");
    project.sh("grade class").exits(0);
    project.file("class/s1.sh", "echo wrong").file("class/s2.sh", RIGHT).file("class/s3.sh", RIGHT);
    assert_eq!(
        graded(&project, "class --only s2 --only s3"),
        ["s1 AC 100", "s2 AC 100", "s3 AC 100"]
    );
    assert!(project.read("results/feedback/s1.txt").contains("score 100/100"));
    project.sh("grade class --only s22").exits(2).says("the nearest is s2");
    project.file("cases/2.out", "corrected\n");
    project.sh("grade class --only s2").exits(2).says("grade everyone");
}

#[test]
fn a_second_writer_waits_for_the_first() {
    let project = class();
    project.file("results/.casejudge-lock", "");
    let lock = std::fs::File::open(project.path("results/.casejudge-lock")).unwrap();
    lock.lock().unwrap();
    let log = std::fs::File::create(project.path("log")).unwrap();
    let mut second = project
        .line("grade class")
        .stdout(std::process::Stdio::null())
        .stderr(log)
        .spawn()
        .unwrap();
    eventually("it waits", || project.read("log").contains("waiting for another casejudge"));
    assert!(!project.path("results/report.json").exists());
    drop(lock);
    assert!(second.wait().unwrap().success());
    assert_eq!(project.marks("results/report.json"), ["s1 AC 100", "s2 WA 50"]);
}

#[test]
fn a_merge_that_is_stopped_at_any_moment_never_mixes_two_gradings() {
    use rustix::process::Signal;
    let project = class();
    let roster: String = (1..300).map(|at| format!("s{at}\n")).collect();
    project
        .file("roster.csv", format!("id\n{roster}"))
        .sh("grade class --roster roster.csv --out old")
        .exits(0);
    project.file("class/s2.sh", RIGHT).sh("grade class --roster roster.csv --out new").exits(0);
    let sets = ["old", "new"].map(|name| {
        project.sh(&format!("merge {name}")).exits(0);
        files(&project, "results")
    });
    for (round, signal) in
        [Signal::KILL, Signal::TERM, Signal::KILL, Signal::KILL].into_iter().enumerate()
    {
        project.sh("merge old").exits(0);
        let mut merge =
            project.line("merge new").stdout(std::process::Stdio::null()).spawn().unwrap();
        let watched = ["results/report.json", "results/grades.csv"][round % 2];
        let is_old =
            || std::fs::read(project.path(watched)).is_ok_and(|now| now == sets[0][&watched[8..]]);
        while is_old() && merge.try_wait().unwrap().is_none() {}
        if merge.try_wait().unwrap().is_none() {
            send(&merge, signal);
        }
        merge.wait().unwrap();
        let mut left = files(&project, "results");
        left.retain(|name, _| !name.starts_with(".casejudge-staging") && name != ".casejudge-lock");
        assert!(sets.iter().any(|set| left.iter().all(|(name, bytes)| set[name] == *bytes)));
        project.sh("merge results").exits(0);
        assert!(files(&project, "results") == sets[1]);
    }
}
