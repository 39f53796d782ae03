//! Which cases `run` takes when it is given only a source.

use crate::support::*;

#[test]
fn other_tools_files_are_not_taken_for_the_cases() {
    let project = Project::echoing(&["1"]);
    for file in ["tests/test_a.py", "requirements.in", "venv/pyvenv.cfg", "venv/lib/t/data.in"] {
        project.file(file, "");
    }
    for line in ["run cat.sh", "run -s cat.sh"] {
        project.sh(line).exits(0).says("1 AC;").never_says("warning");
    }
    project.file("requirements.out", "");
    project.sh("run cat.sh").exits(0).says("2 AC;");
}

#[test]
fn the_usual_folder_comes_first_for_a_flag_and_last_for_a_bare_source() {
    let project = Project::echoing(&["cases/1", "cases/2", "near/1"]);
    project.script("near/a.sh", "cat").script("far/a.sh", "cat");
    project.sh("run -s near/a.sh").exits(0).says("2 AC;");
    project.sh("run near/a.sh").exits(0).says("1 AC;");
    project.sh("run far/a.sh").exits(0).says("2 AC;");
    project
        .file("config.toml", "cases = 'gone'")
        .sh("run -s near/a.sh")
        .exits(2)
        .says("no folder gone");
}

#[test]
fn among_several_problems_a_source_gets_the_one_that_it_is_named_after() {
    let project = Project::echoing(&["cases/a-two-sum/1", "cases/b-max/1", "cases/b-min/1"]);
    for problem in ["a-two-sum", "b-max", "b-min", "c-no-samples"] {
        project.file(format!("cases/{problem}/problem.toml"), "");
    }
    let run = |source: &str| project.script(source, "cat").sh(&format!("run {source}"));
    for source in ["a.sh", "A_Two_Sum.sh", "TwoSum.sh"] {
        run(source).exits(0).says("AC a-two-sum").never_says("b-m");
    }
    run("b.sh").exits(2).says("any of cases/b-max, cases/b-min;");
    run("other.sh").exits(2).says("casejudge run cases/a-two-sum -s other.sh");
}

#[test]
fn a_source_within_a_problem_gets_all_its_cases() {
    let project = Project::echoing(&["sample/1", "secret/1"]);
    project.file("problem.toml", "").script("solutions/a.sh", "cat");
    project.sh("run solutions/a.sh").exits(0).says("2 AC;");
    project.sh("run solutions -s cat.sh").exits(2).says("saw solutions/a.sh.");
}

#[test]
fn the_advice_for_an_input_with_no_answer_works_without_a_reference() {
    let project = Project::echoing(&["1"]);
    project.file("my own.in", "7\n");
    let report = project.sh("run cat.sh --json -").exits(3).report();
    let message = report["results"][0]["cases"][1]["message"].as_str();
    let advice = message.unwrap().split('`').nth(1).unwrap();
    let line = advice.strip_prefix("casejudge ").unwrap();
    project.sh(&line.replace("PROGRAM", "cat.sh")).exits(0);
    assert_eq!(project.read("my own.out"), "7\n");
}

#[test]
fn a_plain_folder_named_after_the_source_is_taken_from_among_others() {
    let project = Project::echoing(&["cases/a/1"]);
    project.case("cases/b/1", "1\n", "other\n").file("a.sh", RIGHT);
    project.sh("run a.sh").exits(0).says("1 AC");
}

#[test]
fn a_case_named_like_a_packaging_file_is_kept_when_its_answer_lies_elsewhere() {
    let project = Project::new();
    project.file("cases/input/requirements.in", "1\n").file("cases/output/requirements.in", "1\n");
    project.sh("run -- cat").exits(0).says("1 AC");
}
