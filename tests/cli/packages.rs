//! Kattis packages, and `verify`. The other formats and a setter's work have a file each.

mod cms;
mod kattis;
mod polygon;
mod regen;
mod setting;

use crate::support::*;

const NEW: &str = "problem_format_version: 2025-09\n";

/// A package `p` whose answers are its inputs: one sample, and two secret cases in two groups.
fn package(metadata: &str) -> Project {
    let project = Project::new();
    for (name, text) in [("sample/1", "1\n"), ("secret/a/10", "2\n"), ("secret/b/9", "3\n")] {
        project.file(format!("p/data/{name}.in"), text).file(format!("p/data/{name}.ans"), text);
    }
    project
        .file("p/problem.yaml", metadata)
        .script("p/submissions/accepted/cat.sh", "cat")
        .script("p/input_validators/v.sh", "grep -q '^[0-9]$' && exit 42");
    project
}

fn scored(project: &Project, solution: &str) -> f64 {
    project.script("a.sh", solution).sh("run p -s a.sh --json -").report()["results"][0]["score"]
        .as_f64()
        .unwrap()
}

#[test]
fn cases_run_in_the_formats_own_order_and_the_limit_is_derived() {
    let project = package("name: X\nlimits:\n  memory: 100");
    project
        .file("p/data/secret/a/9.in", "4\n")
        .file("p/data/secret/a/9.ans", "4\n")
        .file("p/data/secret/-draft.in", "");
    let report = project.sh("run p --json -").exits(0).report();
    let result = &report["results"][0];
    assert_eq!([1, 2].map(|at| &result["cases"][at]["name"]), ["secret/a/10", "secret/a/9"]);
    assert_eq!(
        [&result["limits"]["time_ms"], &result["limits"]["memory_bytes"]],
        [1000, 100 << 20]
    );
    assert_eq!([0, 1].map(|at| &report["problems"][0]["cases"][at]["hidden"]), [false, true]);
    project.file("p/domjudge-problem.ini", "timelimit = '2.5'\r\n").sh("list p").says("2.5 s");
    project.file("p/.timelimit", "3\n").sh("list p").exits(2).says(".timelimit says 3000 ms");
}

#[test]
fn validator_flags_are_inherited_and_overridden() {
    let legacy = package("validator_flags: case_sensitive");
    legacy
        .file("p/data/secret/testdata.yaml", "output_validator_flags: float_tolerance 0.1")
        .file("p/data/secret/b/testdata.yaml", "output_validator_flags: ''");
    let newer = package(NEW);
    newer
        .file("p/data/secret/test_group.yaml", "output_validator_args: [float_tolerance, 0.1]")
        .file("p/data/secret/b/9.yaml", "output_validator_args: []");
    for project in [legacy, newer] {
        assert_eq!(
            project.script("a.sh", "echo $(cat).01").sh("run p -s a.sh --json -").verdicts(),
            ["WA", "AC", "WA"]
        );
    }
}

#[test]
fn scoring_follows_each_versions_rules() {
    let legacy = package("type: scoring");
    legacy
        .file("p/data/testdata.yaml", "on_reject: continue\ngrader_flags: ignore_sample")
        .file("p/data/secret/testdata.yaml", "grader_flags: accept_if_any_accepted");
    legacy
        .file("p/data/secret/a/testdata.yaml", "accept_score: 30\ngrader_flags: min")
        .file("p/data/secret/b/testdata.yaml", "accept_score: 70\ngrader_flags: min");
    assert_eq!(
        ["cat", "tr 3 x", "tr 2 x"].map(|solution| scored(&legacy, solution)),
        [100.0, 30.0, 70.0]
    );
    let newer = package(&format!("{NEW}type: scoring"));
    newer
        .file("p/data/secret/a/test_group.yaml", "max_score: 30")
        .file("p/data/secret/b/test_group.yaml", "max_score: 70\nrequire_pass: secret/a");
    assert_eq!(
        ["cat", "tr 3 x", "tr 2 x", "tr 1 x"].map(|solution| scored(&newer, solution)),
        [100.0, 30.0, 0.0, 100.0]
    );
}

#[test]
fn arguments_files_included_code_and_constants_reach_the_program() {
    let project = package(&format!("{NEW}constants:\n  word: three"));
    project
        .file("p/data/secret/b/9.yaml", "args: [extra]")
        .file("p/data/secret/b/9.files/note", "note ")
        .file("p/data/secret/b/9.ans", "note extra three");
    project.file("p/include/default/lib.inc", "say() { echo $1 {{word}}; }");
    assert_eq!(
        scored(&project, "[ -f note ] || exec cat; . $(dirname $0)/lib.inc; cat note; say $1"),
        100.0
    );
}

#[test]
fn a_validator_may_bring_scripts_and_ask_for_more_passes() {
    let project = package(&format!("{NEW}type: multi-pass"));
    let run = "read -r out; if [ -f $3seen ]; then [ $out = again ] && exit 42; exit 43; fi; touch $3seen; echo again > $3nextpass.in; exit 42";
    project
        .file("p/output_validator/source", format!("#!/bin/sh\n{run}"))
        .file("p/output_validator/build", "#!/bin/sh\ncp source run");
    assert_eq!(["cat", "tr a x"].map(|solution| scored(&project, solution)), [100.0, 0.0]);
    project
        .file("p/output_validator/source", "#!/bin/sh\necho 1 > $3nextpass.in; exit 42")
        .sh("run p -s a.sh --time-limit 2")
        .exits(3)
        .says("more than 2 passes");
}

#[test]
fn broken_and_unsupported_packages_are_named() {
    let rows = [
        ("name: [unclosed", "", "", 2, "problem.yaml"),
        ("nmae: X", "", "", 2, "did you mean `name`"),
        ("type: submit-answer", "", "", 2, "`submit-answer` are not supported"),
        ("validator_flags: fuzzy", "", "", 2, "no flag `fuzzy`"),
        ("limits:\n  memory: -1", "", "", 2, "limits.memory"),
        ("validation: custom", "", "", 2, "needs an output validator"),
        ("type: scoring", "p/data/testdata.yaml", "grading: custom", 2, "custom graders"),
        ("", "p/data/secret/5.in", "5\n", 3, "5.ans"),
        (
            "validation: custom",
            "p/output_validators/v.c",
            "oops",
            3,
            "output_validators/v.c does not build",
        ),
    ];
    for (metadata, file, text, code, words) in rows {
        package(metadata)
            .file(if file.is_empty() { "unused" } else { file }, text)
            .sh("run p --time-limit 2")
            .exits(code)
            .says(words);
    }
    Project::new()
        .zip("p.zip", &[(&format!("{}1.in", "d/".repeat(40)), b"")])
        .sh("list p.zip")
        .exits(2)
        .says("p.zip");
}

#[test]
fn verify_passes_a_sound_package_and_finds_each_kind_of_fault() {
    let sound = || {
        let project = package(&format!("{NEW}limits:\n  time_limit: 0.5"));
        project
            .script("p/submissions/wrong_answer/a.sh", "tr 3 x")
            .script("p/submissions/run_time_error/a.sh", "exit 1");
        project
            .file("p/data/invalid_input/1.in", "x\n")
            .script("p/submissions/mixed/a.sh", "tr 2 x");
        project.file(
            "p/submissions/submissions.yaml",
            "mixed/*:\n  sample:\n    permitted: [AC]\n  secret/{ a, c }:\n    required: [WA]",
        );
        project
    };
    sound()
        .script("p/submissions/time_limit_exceeded/a.sh", "sleep 30")
        .sh("verify p")
        .exits(0)
        .says("WA  ..W")
        .says("0 warnings");
    let faults = [
        ("p/data/secret/b/9.in", "33\n", "9.in is not valid"),
        ("p/data/invalid_input/1.in", "1\n", "meant to be invalid"),
        ("p/data/sample/1.ans", "7\n", "should get only AC, but gets WA on sample/1"),
        ("p/submissions/wrong_answer/a.sh", "cat", "should get WA on some case, but gets AC"),
        ("p/submissions/mixed/a.sh", "tr 3 x", "should get WA on some case in secret/{a,c}"),
        (
            "p/submissions/accepted/cat.sh",
            "cat; head -c 64 /dev/urandom | od -An -to1 | tr 0-3 '\\t' | tr 4-7 ' '",
            "different outputs on two runs",
        ),
        ("p/output_validator/v.sh", "exit 42", "accepts an empty output"),
        ("p/output_validator/v.sh", "exit 43", "1.ans should get AC"),
    ];
    for (file, text, words) in faults {
        let project = sound();
        project.file(file, text).sh("verify p --junit r.xml").exits(1).says(words);
        assert!(project.read("r.xml").contains("<failure"));
    }
}

#[test]
fn verify_warns_of_what_is_odd() {
    let project = Project::acting(&["spin 600", "spin 600", "ok "]);
    project
        .file("cases/problem.toml", "reference = '../acts'\ntime_limit = 1\ntolerance = 1e-6")
        .file("cases/3.out", "ok");
    project
        .sh("verify")
        .exits(0)
        .says("duplicate inputs: 2 = 1")
        .says("blank at the end of a line: 3.in")
        .says("too close to the time limit");
    project
        .file("cases/3.out", "5000000")
        .sh("verify --filter 3")
        .says("neighbour of an expected integer");
}

#[test]
fn the_shipped_cases_catch_every_declared_mistake() {
    let ran = Ran::of(
        Project::new().line("verify cases --json - --time-limit 10s").current_dir(repo("")),
    )
    .exits(0)
    .says("0 warnings");
    let report = ran.report();
    for problem in ["castle-defense", "new-game", "new-game-2"] {
        let caught = report["results"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|result| result["problem"] == problem && result["verdict"] == "WA");
        assert!(caught.count() >= 20, "{problem}");
    }
}

#[test]
fn a_jury_solution_that_is_switched_off_is_named_and_left_out() {
    let project = package(NEW);
    project
        .file("p/submissions/accepted/a.cc.disabled", "")
        .sh("verify p")
        .exits(0)
        .says("a.cc.disabled is switched off");
}
