//! Choosing among several files on evidence, and holding only what is left.

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use super::*;

const STARTER: &str = "def main():\n    pass\n\nif __name__ == '__main__':\n    main()\n";
const UNIT_TEST: &str = "import unittest\nimport hw\nunittest.main()\n";

#[test]
fn the_file_that_does_best_on_visible_cases_is_taken_and_named() {
    if have("python3") {
        let project = sums();
        hand_in(&project, "starter", &[("main.py", STARTER), ("hw.py", PY)]);
        hand_in(&project, "tested", &[("test_hw.py", UNIT_TEST), ("hw.py", PY)]);
        hand_in(&project, "mixed", &[("a.c", "int main() { oops }"), ("hw.py", PY)]);
        hand_in(&project, "renamed", &[("hw.py.txt", PY), ("hw.py", "print(7)")]);
        hand_in(&project, "alone", &[("hw.py", PY), ("notes.txt", "none")]);
        let graded = grade(&project, "");
        graded.all_pass(5);
        for student in ["starter", "tested", "mixed"] {
            assert_eq!(graded.chose(student, "entry"), Some("hw.py"), "{student}");
        }
        assert_eq!(graded.chose("renamed", "entry"), Some("hw.py.txt"));
        assert_eq!(graded.chose("alone", "entry"), None);
    }
}

#[test]
fn hidden_cases_never_break_a_tie() {
    let project = sums();
    hand_in(&project, "copy", &[("hw.sh", "echo 3"), ("hw (1).sh", SH), ("old/hw.sh", SH)]);
    hand_in(&project, "same", &[("a.sh", SH), ("b.sh", &format!("# again\n{SH}"))]);
    hand_in(&project, "open", &[("a.sh", "echo 3"), ("b.sh", SH)]);
    hand_in(&project, "starter", &[("main.sh", "echo todo"), ("hw.sh", "echo 42")]);
    let graded = grade(&project, "");
    graded.has("copy", "final", "WA").has("same", "final", "AC");
    graded.has("open", "held", "HELD").has("starter", "held", "HELD");
    assert_eq!(graded.chose("copy", "entry"), Some("hw.sh"));
    assert!(graded.of("open")["message"].as_str().unwrap().contains("a.sh, b.sh"));

    project.file("adjust.csv", "student,entry\nopen,b.sh\nstarter,nothing.sh\n");
    grade(&project, "--adjust adjust.csv")
        .has("open", "final", "AC")
        .has("starter", "held", "HELD");
}

#[test]
fn a_usual_name_or_a_higher_folder_alone_breaks_no_tie() {
    let project = sums();
    hand_in(&project, "usual", &[("main.sh", "echo 3"), ("hw.sh", SH)]);
    hand_in(&project, "higher", &[("hw_v1.sh", "echo 3"), ("final/hw.sh", SH)]);
    hand_in(&project, "namesake", &[("hw.sh", SH), ("monday/hw.sh", "echo 3")]);
    let graded = grade(&project, "");
    graded
        .has("usual", "held", "HELD")
        .has("higher", "held", "HELD")
        .has("namesake", "final", "AC");
}

#[test]
fn work_under_an_odd_name_is_tried_or_held_but_never_passed_over_for_a_starter() {
    let project = sums();
    let (starter, script) = (("main.sh", "echo todo"), format!("#!/bin/sh\n{SH}"));
    hand_in(&project, "script", &[starter, ("solution", &script)]);
    hand_in(&project, "tooling", &[starter, ("setup.sh", SH)]);
    hand_in(&project, "text", &[starter, ("solution.txt", PY)]);
    hand_in(&project, "notes", &[starter, ("notes.txt", "I ran out of time (sorry).")]);
    let graded = grade(&project, "");
    graded.has("script", "final", "AC").has("tooling", "final", "AC");
    graded.has("text", "held", "HELD").has("notes", "final", "WA");
}

#[test]
fn the_first_cases_decide_where_all_are_hidden() {
    let project = sums();
    project.file("cases/problem.toml", "hidden = true\n[groups.sample]\nhidden = true\n");
    hand_in(&project, "ann", &[("a.sh", "echo 3"), ("b.sh", SH)]);
    assert_eq!(grade(&project, "").all_pass(1).chose("ann", "entry"), Some("b.sh"));
}

#[test]
fn too_many_candidates_are_held_unless_the_usual_one_passes() {
    let project = sums();
    for at in 0..700 {
        project.file(format!("class/many/part{at}.sh"), "echo 1");
    }
    for at in 0..12 {
        for student in ["usual", "failing"] {
            project.file(format!("class/{student}/part{at}.sh"), "echo 1");
        }
        project.file(format!("class/copies/old/hw{at}.sh"), "echo 1");
    }
    hand_in(&project, "usual", &[("main.sh", SH)]);
    hand_in(&project, "failing", &[("main.sh", "echo 1")]);
    hand_in(&project, "copies", &[("hw.sh", "echo 0")]);
    let graded = grade(&project, "");
    graded.has("many", "held", "HELD").has("failing", "held", "HELD");
    graded.has("usual", "final", "AC").has("copies", "final", "WA");
}

#[test]
fn a_build_script_is_not_marked_in_place_of_a_program_in_an_unknown_language() {
    let project = sums();
    hand_in(&project, "ann", &[("Program.swift", "class P {}"), ("build.sh", "echo built")]);
    hand_in(&project, "bob", &[("run.sh", SH), ("notes.txt", "none")]);
    grade(&project, "").has("ann", "held", "HELD").has("bob", "final", "AC");
}

#[test]
fn a_candidate_that_cannot_be_tried_costs_no_mark() {
    let project = sums();
    project.file("config.toml", "[languages.c]\ncompile = ['no-such-cc', '{sources}']");
    hand_in(&project, "doubt", &[("a.c", C_MAIN), ("b.sh", "echo 1")]);
    hand_in(&project, "right", &[("a.c", C_MAIN), ("b.sh", SH)]);
    project.sh("grade class --cases cases").exits(3);
    let graded = Graded(project.json("results/report.json"));
    graded.has("doubt", "not_judged", "JE").has("right", "final", "AC");
}

#[test]
fn run_reads_a_folder_or_an_archive_as_grade_does() {
    let project = sums();
    let files = [
        ("main.sh", "echo todo"),
        ("hw.sh", SH),
        ("env/pyvenv.cfg", ""),
        ("env/bin/a.sh", "echo 3"),
    ];
    hand_in(&project, "ann", &files);
    project.zip("ann.zip", &files.map(|(name, text)| (name, text.as_bytes())));
    for solution in ["class/ann", "ann.zip"] {
        let ran = project.sh(&format!("run cases -s {solution} --json -")).exits(0);
        assert_eq!(Graded(ran.report()).chose(solution, "entry"), Some("hw.sh"));
    }
}

#[test]
fn work_that_was_saved_among_an_environments_commands_is_found() {
    if !have("python3") {
        return;
    }
    let project = sums();
    let environment = [
        ("main.py", "print('todo')"),
        ("venv/pyvenv.cfg", ""),
        ("venv/Scripts/activate", ""),
        ("venv/Scripts/activate.bat", ""),
        ("venv/Scripts/activate_this.py", PY),
    ];
    hand_in(&project, "ann", &environment);
    hand_in(&project, "ann", &[("venv/Scripts/hw.py", PY)]);
    hand_in(&project, "bob", &environment);
    hand_in(&project, "cy", &environment[1..]);
    hand_in(&project, "cy", &[("venv/Scripts/tool.py", "print('usage')")]);
    let graded = grade(&project, "");
    graded.has("ann", "final", "AC").has("bob", "final", "WA");
    assert_eq!(graded.of("cy")["status"], "held");
    assert_eq!(graded.chose("ann", "entry"), Some("venv/Scripts/hw.py"));
}

#[test]
fn tests_old_copies_tool_folders_and_documents_leave_a_right_mark_alone() {
    if !have("python3") {
        return;
    }
    let programs: [Files; 4] = [
        &[("hw.py", PY)],
        &[("solve.sh", SH)],
        &[
            ("src/hw.py", "from util import add\nprint(add(*map(int, input().split())))"),
            ("src/util.py", "def add(a, b):\n    return a + b"),
        ],
        &[("src/prog.c", C_MAIN), ("src/add.c", C_ADD), ("include/add.h", C_HEADER)],
    ];
    // Each of the programs among them passes the visible case, and fails the hidden ones.
    let cheat = |name: &str| match name.rsplit('.').next() {
        Some("c") => {
            "#include <stdio.h>\nint add(int a, int b) { return 3; }\nint main() { puts(\"3\"); }"
        }
        Some("py") => "print(3)",
        Some("sh") => "echo 3",
        _ => "3",
    };
    let clutter = "test_hw.py|tests/check.py|tests/test_add.c|hw_old.py|old/main.py|backup/main.\
                   c|hw (1).py|src/prog - \
                   Copy.c|solve.old.sh|build.sh|setup.py|docs/conf.py|README.md|report.pdf|input.\
                   txt|1.out|node_modules/a/index.js|cmake-build-debug/CMakeFiles/id.c|.idea/main.\
                   py|__MACOSX/main.py";
    let clutter: Vec<&str> = clutter.split('|').collect();
    let (project, mut random) = (sums(), rand::rngs::ChaCha8Rng::seed_from_u64(11));
    for at in 0..32 {
        let (student, amount) = (format!("s{at}"), random.random_range(1..clutter.len()));
        for name in clutter.sample(&mut random, amount) {
            hand_in(&project, &student, &[(name, cheat(name))]);
        }
        if random.random() {
            hand_in(&project, &student, &[("e/pyvenv.cfg", ""), ("e/lib/main.py", "print(3)")]);
            hand_in(&project, &student, &[("old/add.c", "int add(int a, int b) { return 3; }")]);
        }
        hand_in(&project, &student, programs[at % programs.len()]);
    }
    grade(&project, "").all_pass(32);
}
