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
    project.sh("run -s a.sh").exits(0).says("AC a-two-sum").never_says("b-m");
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

#[test]
fn a_problem_that_is_named_for_another_source_is_never_taken() {
    for (problem, own, other, is_plain) in [
        ("cases/a-two-sum", "a_slow.sh", "B_Max.sh", false),
        ("cases/two-sum", "two_sum.sh", "max.sh", false),
        ("a", "a.sh", "b.sh", true),
        ("cases/a-two-sum", "src/a.sh", "src/b.sh", false),
    ] {
        let project = Project::echoing(&[]);
        project.case(&format!("{problem}/1"), "1\n", "1\n").file(own, RIGHT).file(other, RIGHT);
        if !is_plain {
            project.file(format!("{problem}/problem.toml"), "");
        }
        project.sh(&format!("run {own}")).exits(0);
        project.sh(&format!("run {other}")).exits(2).says("is not named after");
        if !is_plain {
            project.sh(&format!("run -s {own}")).exits(0);
            project.sh(&format!("run -s {other}")).exits(2).says("is not named after");
        }
    }
}

#[test]
fn an_input_is_tried_with_no_case_and_a_checker_is_given_by_flag() {
    let project = Project::new();
    project
        .file("in.txt", "a\n")
        .script("up.sh", "tr a A; echo note >&2")
        .script("bad.sh", "echo so far; exit 4");
    let typed = std::fs::File::open(project.path("in.txt")).unwrap();
    let ran = Ran::of(project.line("run up.sh --input -").stdin(typed)).exits(0);
    assert_eq!([ran.stdout, ran.stderr], ["A\n", "note\n"]);
    assert_eq!(
        project.sh("run -s bad.sh --input in.txt").exits(1).says("exit code 4").stdout,
        "so far\n"
    );
    project
        .script("data.sh", "cat - in.txt")
        .sh("run data.sh --input in.txt")
        .exits(0)
        .says("a\na\n");
    project.sh("run up.sh --input gone.txt").exits(2).says("gone.txt");

    project
        .case("cases/1", "a\n", "a\n")
        .script("same.sh", r#"[ "$(tr A a < "$2")" = "$(cat "$3")" ]"#);
    project.sh("run up.sh").exits(1);
    project.sh("run up.sh --checker same.sh").exits(0);
    project
        .script("other.sh", "echo b")
        .sh("run other.sh --checker same.sh")
        .exits(1)
        .says("--checker same.sh");
    project.script("gen.sh", "echo a").script("cat.sh", "cat");
    let stress = "stress -s up.sh --reference cat.sh --generator gen.sh --runs 2";
    project.sh(stress).exits(1);
    project.sh(&format!("{stress} --checker same.sh")).exits(0);
}
