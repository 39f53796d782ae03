//! The finer points of the Kattis format, and of DOMjudge's additions.

use super::{NEW, package, scored};
use crate::support::*;

#[test]
fn a_group_that_is_not_run_fails_those_that_require_it() {
    let project = package(&format!("{NEW}type: scoring\nlimits:\n  time_limit: 5\n"));
    project
        .file("p/data/secret/c/1.in", "4\n")
        .file("p/data/secret/c/1.ans", "4\n")
        .file("p/data/secret/a/test_group.yaml", "max_score: 20\n")
        .file("p/data/secret/b/test_group.yaml", "max_score: 30\nrequire_pass: secret/a\n")
        .file("p/data/secret/c/test_group.yaml", "max_score: 50\nrequire_pass: secret/b\n");
    assert_eq!(scored(&project, "sed s/2/x/"), 0.0);
    assert_eq!(scored(&project, "sed s/3/x/"), 20.0);
}

#[test]
fn a_validators_scores_are_bounded_by_ranges_alone() {
    let project = package("type: scoring\nvalidation: custom score\n");
    project
        .file("p/.timelimit", "5\n")
        .script("p/output_validators/v.sh", r#"echo 50 > "$3/score.txt"; exit 42"#);
    let marks = || {
        let report = project.sh("run p --json -").report();
        ["score", "max_score"].map(|key| report["results"][0][key].as_f64().unwrap())
    };
    assert_eq!(marks(), [150.0, 0.0]);
    project
        .file("p/data/testdata.yaml", "grader_flags: ignore_sample\n")
        .file("p/data/secret/a/testdata.yaml", "range: 0 60\n")
        .file("p/data/secret/b/testdata.yaml", "range: 0 70\n");
    assert_eq!(marks(), [100.0, 130.0]);
}

#[test]
fn a_tag_lists_overall_verdicts_and_yields_to_a_standard_folder() {
    let project = package("name: X");
    project.file("p/.timelimit", "5\n");
    let verify = |file: &str, source: &str| {
        let file = format!("p/submissions/{file}");
        let ran = project.script(&file, source).sh("verify p");
        std::fs::remove_file(project.path(file)).unwrap();
        ran
    };
    verify("mixed/a.sh", "# @EXPECTED_RESULTS@: CORRECT, TIMELIMIT\necho 1")
        .exits(1)
        .says("should get AC or TLE overall");
    verify("mixed/b/main.sh", "# @expected_results@: correct, wrong-answer\necho 1")
        .exits(0)
        .says("mixed/b");
    verify("accepted/c.sh", "# @EXPECTED_RESULTS@: CORRECT, WRONG-ANSWER\necho 1").exits(1);
    verify("wrong_answer/d.sh", "# @EXPECTED_RESULTS@: TIMELIMIT\necho 1")
        .exits(0)
        .says("the folder decides");
}

#[test]
fn a_package_without_secret_cases_is_not_verified() {
    let project = package("name: X");
    project.sh("verify p").exits(0).never_says("secret cases");
    std::fs::remove_dir_all(project.path("p/data/secret")).unwrap();
    project.sh("verify p").exits(1).says("no secret cases");
}

#[test]
fn a_checktestdata_validator_runs_when_its_tool_is_there() {
    let project = package("name: X");
    std::fs::remove_file(project.path("p/input_validators/v.sh")).unwrap();
    project.file("p/input_validators/digit.ctd", "INT(1, 3) NEWLINE\n");
    project.file("config.toml", "[languages.ctd]\nrun = [\"no-such-checktestdata\", \"{main}\"]\n");
    project.sh("verify p").exits(1).says("install checktestdata");
    project.file("config.toml", "[languages.ctd]\nrun = [\"grep\", \"-qx\", \"[123]\"]\n");
    project.sh("verify p").exits(0);
    project.file("config.toml", "");
    if have("pyctd") {
        project.sh("verify p").exits(0);
        project.file("p/input_validators/digit.ctd", "INT(1, 2) NEWLINE\n");
        project.sh("verify p").exits(1).says("9.in is not valid");
    }
}

#[test]
fn a_validator_gets_its_words_as_written_and_a_hint_reaches_those_who_fail() {
    let project = package(&format!("{NEW}name: X\nconstants: {{ eps: 1e-9 }}"));
    project
        .file("p/data/secret/test_group.yaml", "output_validator_args: [n, 007, 1.50]\n")
        .file("p/data/sample/1.yaml", "hint: Mind the sign.\n")
        .script(
            "p/output_validator/v.sh",
            r#"shift 3; [ "$* {{eps}}" = "n 007 1.50 1e-9" ] && exit 42; exit 43"#,
        );
    assert_eq!(
        project.sh("run p --json - --time-limit 5").says("Mind the sign.").verdicts(),
        ["WA", "AC", "AC"]
    );
}

#[test]
fn a_score_outside_its_range_is_the_packages_fault() {
    let project = package("type: scoring\n");
    project.file("p/data/testdata.yaml", "range: 0 3\n").sh("verify p").exits(0);
    let ran = project
        .file("p/data/testdata.yaml", "range: 0 2\n")
        .sh("verify p")
        .says("outside its range");
    assert_ne!(ran.code, Some(0));
}
