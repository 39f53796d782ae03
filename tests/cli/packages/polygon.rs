//! Polygon packages.

use super::scored;
use crate::support::*;

const CHECKER: &str = r#"<checker type="testlib"><source path="files/check.sh"/></checker>"#;

/// A package `p` whose tests are numbers, and whose checker takes the answer with any sign.
fn package(tests: &str, assets: &str) -> Project {
    let project = Project::new();
    let xml = format!(
        r#"<?xml version="1.0" encoding="utf-8"?>
<problem short-name="echo">
  <names><name language="russian" value="Эхо"/><name language="english" value="Echo &amp; co"/></names>
  <judging input-file="" output-file="" run-count="1">
    <testset name="tests">
      <time-limit>5000</time-limit><memory-limit>134217728</memory-limit>
      <input-path-pattern>tests/%02d</input-path-pattern>
      <answer-path-pattern>tests/%02d.a</answer-path-pattern>
      {tests}
    </testset>
  </judging>
  <files><executables><executable><source path="files/gen.sh"/></executable></executables></files>
  <assets>{assets}<solutions>
    <solution tag="main"><source path="solutions/cat.sh"/></solution>
    <solution tag="wrong-answer"><source path="solutions/one.sh"/></solution>
  </solutions></assets>
</problem>"#
    );
    project
        .file("p/problem.xml", xml)
        .script("p/files/check.sh", r#"[ "$(tr -d - < "$2")" = "$(tr -d '\r' < "$3")" ]"#)
        .script("p/files/gen.sh", r#"echo "$1""#)
        .script("p/solutions/cat.sh", "tr -d '\\r'")
        .script("p/solutions/one.sh", "echo 1");
    project
}

fn with_numbers(project: Project, count: usize) -> Project {
    for n in 1..=count {
        let text = format!("{n}\n");
        project.file(format!("p/tests/0{n}"), &text).file(format!("p/tests/0{n}.a"), &text);
    }
    project
}

fn edit(project: &Project, old: &str, new: &str) {
    let xml = project.read("p/problem.xml");
    assert!(xml.contains(old));
    project.file("p/problem.xml", xml.replace(old, new));
}

const TWO_TESTS: &str =
    r#"<tests><test method="manual" sample="true"/><test method="manual"/></tests>"#;

#[test]
fn limits_checker_and_files_are_read_and_problem_toml_overrides_them() {
    let project = with_numbers(package(TWO_TESTS, CHECKER), 2);
    project.file("p/files/tests/validator-tests/01", "junk\n").script("a.sh", "read n; echo -$n");
    let report = project.sh("run p -s a.sh --json -").exits(0).says("(5 s, 128 MiB)").report();
    let problem = &report["problems"][0];
    assert_eq!(problem["title"], "Echo & co");
    let cases = problem["cases"].as_array().unwrap().iter();
    let cases = cases.map(|case| (case["name"].as_str().unwrap(), case["hidden"] == true));
    assert_eq!(Vec::from_iter(cases), [("tests/01", false), ("tests/02", true)]);

    edit(&project, r#"input-file="" output-file="""#, r#"input-file="a.in" output-file="a.out""#);
    project.sh("run p -s a.sh").exits(1);
    project.script("b.sh", "cat a.in > a.out").file("p/problem.toml", "time_limit = 3\n");
    project.sh("run p -s b.sh").exits(0).says("(3 s, 128 MiB)");
}

#[test]
fn points_follow_each_groups_policy_and_dependencies() {
    let tests = r#"<tests>
        <test group="a" points="3.0"/><test group="a" points="7.0"/>
        <test group="b" points="30.0"/><test group="b" points="0.0"/>
        <test group="c" points="60.0"/></tests>
      <groups><group name="a" points-policy="each-test"/>
        <group name="b" points-policy="complete-group"/>
        <group name="c" points="60.0" points-policy="complete-group">
          <dependencies><dependency group="b"/></dependencies></group></groups>"#;
    let project = with_numbers(package(tests, CHECKER), 5);
    let failing = |n| scored(&project, &format!("grep -v {n}; true"));
    assert_eq!([0, 1, 2, 4, 5].map(failing), [100.0, 97.0, 93.0, 10.0, 40.0]);

    project.script("p/files/check.sh", "echo 'points 3' >&2; exit 7");
    assert_eq!(scored(&project, "cat"), 3.0 + 3.0 + 3.0);
    edit(&project, "run-count", r#"treat-points-from-checker-as-percent="true" run-count"#);
    assert_eq!(scored(&project, "cat"), 1.2);
}

#[test]
fn a_package_without_its_tests_is_made_and_verified() {
    let tests = r#"<tests><test method="manual" group="small" sample="true"/>
        <test method="generated" cmd="gen 20" group="big"/>
        <test method="generated" cmd="many" from-file="3" group="big"/></tests>"#;
    let validator = r#"<validators><validator><source path="files/val.sh"/><testset>
        <input-path-pattern>files/tests/validator-tests/%02d</input-path-pattern>
        <tests><test verdict="invalid" group="small" testset="tests"/><test verdict="valid"/></tests>
        </testset></validator></validators>"#;
    let project = package(tests, &format!("{CHECKER}{validator}"));
    edit(
        &project,
        "<executables>",
        r#"<executables><executable><source path="files/many.sh"/></executable>"#,
    );
    project
        .file("p/tests/01", "1\r\n")
        .file("p/files/tests/validator-tests/01", "10\n")
        .file("p/files/tests/validator-tests/02", "10\n")
        .script("p/files/many.sh", "echo 30 > 03")
        .script(
            "p/files/val.sh",
            r#"if [ "$4" = small ]; then grep -qx '[0-9]'; else grep -qx '[0-9]*'; fi"#,
        );
    project.sh("run p").exits(2).says("tests/02").says("casejudge regen p");
    project.sh("regen p").exits(0).says("5 added");
    assert_eq!(
        ["02", "02.a", "03"].map(|name| project.read(format!("p/tests/{name}"))),
        ["20\n", "20\n", "30\n"]
    );
    project.sh("verify p").exits(0).says("solutions/one.sh");
    project.script("p/solutions/one.sh", "exit 1");
    project.sh("verify p").exits(1).says("should get only WA or AC");
}

#[test]
fn the_answer_of_an_interactive_test_is_what_the_interactor_writes() {
    let interactor = r#"<interactor><source path="files/talk.sh"/></interactor>"#;
    let project = package(TWO_TESTS, &format!("{CHECKER}{interactor}"));
    project
        .file("p/tests/01", "1\n")
        .file("p/tests/02", "2\n")
        .script("p/solutions/cat.sh", "read n; echo $n")
        .script("p/files/talk.sh", r#"cat "$1"; read reply; echo "got $reply" > "$2""#);
    project.sh("run p").exits(2).says("tests/01.a");
    project.sh("regen p").exits(0);
    assert_eq!(project.read("p/tests/02.a"), "got 2\n");
    project.sh("verify p").exits(0);
}

#[test]
fn what_cannot_be_honoured_is_refused_by_name_unless_problem_toml_stands_in() {
    for (old, new, words) in [
        (r#"run-count="1""#, r#"run-count="2""#, "run-count"),
        ("tests/%02d<", "../%02d<", "within the package"),
        ("tests/%02d<", "tests/x<", "input-path-pattern"),
        ("5000", "soon", "time-limit"),
        ("</testset>", "", "well-formed"),
        ("</testset>", &"<a>".repeat(200_000), "well-formed"),
        (r#"type="testlib""#, r#"type="kattis""#, "`kattis`"),
        (r#"<test method="manual"/>"#, r#"<test method="generated" cmd="nobody 1"/>"#, "`nobody`"),
    ] {
        let project = with_numbers(package(TWO_TESTS, CHECKER), 2);
        edit(&project, old, new);
        project.sh("list p").exits(2).says("problem.xml").says(words);
        project.file("p/problem.toml", "time_limit = 3\n").sh("list p").exits(2).says("layout =");
        project.file("p/problem.toml", "layout = 'polygon'\n");
        project.sh("run p -s p/solutions/cat.sh").exits(0).says("problem.xml is not read");
    }
}

#[test]
fn a_source_is_built_as_its_type_says() {
    if !have("g++") {
        return;
    }
    let project = with_numbers(package(TWO_TESTS, CHECKER), 2);
    let is_17 = "static_assert(__cplusplus == 201703L);";
    project.file(
        "p/solutions/a.cpp",
        format!("#include <cstdio>\n{is_17} int main() {{ putchar(getchar()); }}"),
    );
    project.file("p/files/check.cpp", format!("{is_17} int main() {{}}"));
    edit(&project, "solutions/cat.sh\"", "solutions/a.cpp\" type=\"cpp.g++17\"");
    edit(&project, "files/check.sh\"", "files/check.cpp\" type=\"cpp.msys2-mingw64-9-g++17\"");
    project.sh("run p").exits(0);
}
