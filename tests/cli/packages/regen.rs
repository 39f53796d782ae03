//! `regen` with generators.

use crate::support::*;

const SETTINGS: &str = r#"reference = "double.sh"
validator = "number.sh"

[[cases]]
name = "big/1"
generate = ["plain.sh", "10"]

[[cases]]
name = "big/2"
generate = ["padded.sh", "2"]
"#;

fn problem() -> Project {
    let project = Project::new();
    project
        .file("p/problem.toml", SETTINGS)
        .file("p/small.in", "1\n")
        .script("p/double.sh", "read n; echo $((2 * n))")
        .script("p/number.sh", "grep -qx '[0-9]*'")
        .script("p/plain.sh", "echo $1")
        // It differs on each run, so that a second run would show.
        .script("p/padded.sh", "echo $1$(date +%N)");
    project
}

#[test]
fn inputs_are_made_once_and_again_when_their_own_generator_changes() {
    let project = problem();
    project.sh("regen p --check").exits(1).says("5 missing");
    assert!(!project.path("p/big").exists());
    project.sh("regen p").exits(0).says("5 added");
    assert_eq!(project.read("p/big/1.out"), "20\n");
    project.sh("regen p").exits(0).says("5 up to date");

    let other = project.read("p/big/2.in");
    project.script("p/plain.sh", "echo ${1}0");
    project.sh("regen p --check").exits(1).says("2 stale");
    project.sh("regen p --missing").exits(0).says("0 rewritten");
    project.sh("regen p").exits(0).says("3 up to date, 2 rewritten");
    assert_eq!([project.read("p/big/1.out"), project.read("p/big/2.in")], ["200\n", &other]);
    project.sh("verify p").exits(0);
}

#[test]
fn an_input_that_was_edited_or_written_by_hand_is_kept() {
    let project = problem();
    project.file("p/big/2.in", "5\n");
    project.sh("regen p").exits(1).says("regen did not write it");
    project.file("p/big/1.in", "6\n");
    project.sh("regen p").exits(1).says("2 kept");
    let files =
        ["1.in", "1.out", "2.in", "2.out"].map(|name| project.read(format!("p/big/{name}")));
    assert_eq!(files, ["6\n", "12\n", "5\n", "10\n"]);
}

#[test]
fn what_was_made_is_known_without_the_cache() {
    let project = problem();
    let record = std::fs::read(repo("tests/fixtures/0.2/generated-inputs")).unwrap();
    project.file("p/.generated-inputs", record).file("p/big/1.in", "7\r\n");
    project.sh("regen p --no-cache").exits(0);
    assert_eq!(project.read("p/big/1.in"), "10\n");
}

#[test]
fn a_shared_answer_is_rewritten_only_if_it_suits_every_case() {
    let project = Project::new();
    project.file("p/3.in", "3\n").file("p/4.in", "4\n").file("p/3.out", "0\n");
    std::os::unix::fs::symlink("3.out", project.path("p/4.out")).unwrap();
    project.script("a.sh", "cat");
    for line in ["regen p -s a.sh", "regen p/4.in -s a.sh"] {
        project.sh(line).exits(3).says("share it");
        assert_eq!(project.read("p/3.out"), "0\n");
    }
    project.script("a.sh", "echo 7").sh("regen p -s a.sh").exits(0);
    assert_eq!(project.read("p/4.out"), "7\n");
}

#[test]
fn nothing_is_written_for_an_invalid_input_or_a_failed_run() {
    let project = problem();
    project.file("p/small.in", "x\n").script("p/padded.sh", "echo 1; echo broken >&2; exit 1");
    project.sh("regen p").exits(1).says("small.in is not valid").says("padded.sh 2").says("broken");
    assert!(!project.path("p/small.out").exists() && !project.path("p/big/2.in").exists());

    // The old input stays with its answer.
    project.script("p/plain.sh", "echo 99").script("p/double.sh", "exit 1");
    project.sh("regen p").exits(1);
    assert_eq!([project.read("p/big/1.in"), project.read("p/big/1.out")], ["10\n", "20\n"]);
}

#[test]
fn an_input_that_is_made_anew_never_keeps_the_answer_of_another() {
    let project = problem();
    let settings =
        format!("checker = {{ program = \"any.sh\", protocol = \"testlib\" }}\n{SETTINGS}");
    project.script("p/any.sh", "true").file("p/problem.toml", &settings);
    project.sh("regen p").exits(0);
    std::fs::remove_file(project.path("p/big/1.in")).unwrap();
    project.file("p/problem.toml", settings.replace("\"10\"", "\"5\""));
    project.sh("regen p --missing").exits(1).says("1 kept");
    assert!(!project.path("p/big/1.in").exists());
    project.sh("regen p").exits(0);
    assert_eq!(project.read("p/big/1.out"), "10\n");
}

#[test]
fn a_generated_case_leaves_any_layout_readable() {
    for (input, expected, name) in [
        ("in/1.txt", "out/1.txt", "3"),
        ("in/1.txt", "out/1.txt", "in/3"),
        ("in/1.in", "out/1.out", "3"),
        ("01", "01.a", "big/3"),
    ] {
        let project = Project::echoing(&[]);
        let settings =
            format!("reference = 'cat.sh'\ncases = [{{ name = '{name}', generate = ['gen.sh'] }}]");
        project
            .file("problem.toml", settings)
            .script("gen.sh", "echo 3")
            .file(input, "1\n")
            .file(expected, "1\n");
        project.sh("regen .").exits(0);
        let ran = project.sh("run . --json -").exits(0).never_says("warning:");
        assert_eq!(ran.verdicts(), ["AC", "AC"]);
        project.sh("regen . --check").exits(0);
    }
}

#[test]
fn a_generator_that_falls_silent_empties_no_input() {
    let project = problem();
    project.sh("regen p").exits(0);
    project.script("p/number.sh", "true").script("p/plain.sh", "true");
    project.sh("regen p").exits(1).says("1 kept");
    assert_eq!([project.read("p/big/1.in"), project.read("p/big/1.out")], ["10\n", "20\n"]);
    std::fs::remove_file(project.path("p/big/1.in")).unwrap();
    project.sh("regen p").exits(0);
    assert_eq!(project.read("p/big/1.in"), "");
}
