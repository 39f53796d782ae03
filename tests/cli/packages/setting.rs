//! Subtasks in `problem.toml`, `verify` at work, and other tools' settings.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use super::{package, scored};
use crate::support::*;

const SUBTASKS: &str = r#"reference = "solutions/cat.sh"
validator = "most.sh"
time_limit = 5

[groups.small]
points = 30
validator_args = ["9"]

[groups.big]
points = 70
requires = "small"
validator_args = ["99"]

[[solutions]]
path = "solutions/digit.sh"
groups = { small = "AC", big = "WA" }
"#;

fn subtasks() -> Project {
    let project = Project::new();
    project
        .file("p/problem.toml", SUBTASKS)
        .script("p/most.sh", r#"read n; [ "$n" -le "$1" ]"#)
        .script("p/solutions/cat.sh", "cat")
        .script("p/solutions/digit.sh", "cut -c1");
    for (name, text) in [("small/1", "5\n"), ("big/1", "50\n")] {
        project.file(format!("p/{name}.in"), text).file(format!("p/{name}.out"), text);
    }
    project
}

#[test]
fn a_subtask_has_its_dependencies_validator_arguments_and_verdicts() {
    let project = subtasks();
    project.sh("verify p").exits(0).says("0 warnings").says("Suggested time limit: 500 ms");
    assert_eq!([scored(&project, "echo 50"), scored(&project, "echo 5")], [0.0, 30.0]);
    for (old, new, code, words) in [
        ("\"99\"", "\"49\"", 1, "big/1.in is not valid"),
        ("big = \"WA\"", "big = \"AC\"", 1, "should get only AC in big"),
        ("small = \"AC\"", "small = \"WA\"", 1, "should get WA on some case in small"),
        ("small = \"AC\"", "smal = \"AC\"", 2, "did you mean `small`?"),
        ("requires = \"small\"", "requires = \"smal\"", 2, "did you mean `small`?"),
    ] {
        project.file("p/problem.toml", SUBTASKS.replace(old, new));
        project.sh("verify p").exits(code).says(words);
    }
}

#[test]
fn points_that_are_lost_to_a_required_group_are_explained() {
    let project = Project::echoing(&["cases/a/1", "cases/b/1", "cases/c/1"]);
    project.file(
        "cases/problem.toml",
        "[groups]\na = { points = 20 }\nb = { points = 30, requires = 'a' }\n\
         c = { points = 50, requires = 'b' }",
    );
    project.sh("list").says("requires   b needs a; c needs b");
    project
        .sh("run -- tr 0 x")
        .says("score 0/100")
        .says("The group b earns no points until every case of a passes.")
        .says("The group c earns no points until every case of a passes.");
    project.file("class/s1.sh", "tr 0 x").sh("grade class").exits(0);
    assert!(project.read("results/feedback/s1.txt").contains("The group b earns no points"));
    project
        .sh("run -- tr 1 x")
        .says("score 20/100")
        .says("The group c earns no points until every case of b passes.")
        .never_says("group b");
    for command in ["cat", "echo x"] {
        project.sh(&format!("run -- {command}")).never_says("earns no");
    }
}

#[test]
fn one_solution_is_checked_by_name_and_an_undeclared_one_is_noted() {
    let project = subtasks();
    project.script("p/solutions/forgotten.sh", "echo 0");
    project.sh("verify p").exits(0).says("solutions/forgotten.sh");
    project.sh("verify p -s digit").exits(0).says("1 of 1 check").never_says("cat.sh");
    project.sh("verify p -s p/solutions/forgotten.sh").exits(1);
    project.sh("verify p -s nobody").exits(2).says("solutions/digit.sh");
}

#[test]
fn a_solution_that_passes_only_some_groups_is_not_called_right() {
    let project = subtasks();
    // With no reference the declared solution is the slowest, whatever the times.
    let alone = SUBTASKS.replace("reference =", "# ");
    project
        .file("p/problem.toml", &alone)
        .sh("verify p")
        .says("The slowest solution that must be in time");
    let right = alone.replace("digit.sh", "cat.sh").replace("WA", "AC");
    project.file("p/problem.toml", right).sh("verify p").says("The slowest right solution");
}

#[test]
fn a_check_is_shown_while_later_ones_still_run() {
    let project = subtasks();
    project.script("p/solutions/digit.sh", "sleep 8");
    let mut command = project.line("verify p -j1");
    let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    assert!(lines.any(|line| line.unwrap().contains("solutions/cat.sh")));
    send(&child, rustix::process::Signal::INT);
    assert!(lines.any(|line| line.unwrap().contains("Interrupted")));
    child.wait().unwrap();
}

#[test]
fn a_solution_that_sets_the_limit_is_not_run_again() {
    let project = package("name: X");
    let counting = format!("echo >> {}; cat", project.path("runs").display());
    project.script("p/submissions/accepted/count.sh", &counting);
    project.sh("verify p --sandbox off").exits(0);
    assert_eq!(project.read("runs"), "\n\n\n");
}

#[test]
fn settings_that_are_not_read_refuse_until_problem_toml_stands_in() {
    for (file, text, advice) in [
        ("init.yml", "test_cases: []\n", "DMOJ"),
        ("testdata/config.yaml", "time: 1s\n", "Hydro"),
        ("problem.yaml", "title: A\n", "Hydro"),
        ("info.toml", "timelimit = 5.0\n", "checker.cpp"),
        ("generators/generators.yaml", "data:\n", "generate"),
        ("task.toml", "name = 'a'\n", "task-maker"),
        ("problem.xml", "<fps/>\n", "time_limit"),
    ] {
        let project = Project::new();
        project
            .file(format!("p/{file}"), text)
            .file("p/testdata/1.in", "1\n")
            .file("p/testdata/1.out", "1\n")
            .script("class/a.sh", "cat");
        for line in ["run p -s class/a.sh", "verify p", "grade class --cases p"] {
            project.sh(line).exits(2).says(file).says(advice);
        }
        let is_complete = advice == "generate";
        project.file("p/problem.toml", "title = 'A'").sh("list p").exits(if is_complete {
            0
        } else {
            2
        });
        project.file("p/problem.toml", "time_limit = 3");
        assert_eq!(graded(&project, "class --cases p"), ["a AC 100"]);
    }
}

#[test]
fn a_package_without_its_secret_cases_gives_no_mark() {
    let project = Project::echoing(&["p/data/sample/1"]);
    project.file("p/problem.yaml", "name: A\n").file("p/.timelimit", "5").file("class/a.sh", RIGHT);
    project.file("p/data/sample/1.ans", "0\n");
    let total = || {
        project.sh("grade class --cases p");
        project.json("results/report.json")["students"][0]["total"].as_f64()
    };
    assert_eq!(total(), None);
    project.file("p/data/secret/1.in", "1\n").file("p/data/secret/1.ans", "1\n");
    assert_eq!(total(), Some(100.0));
    project.file("p/data/secret/2.ans", "2\n");
    assert_eq!(total(), None);
}

#[test]
fn only_cases_that_are_given_the_same_are_duplicates() {
    let project = Project::new();
    let case = |name, text| format!("{{ name = '{name}', files.f = '{text}', expected = '' }}");
    let cases = [case("a", "1"), case("b", "2"), case("c", "1")].join(", ");
    project.file("p/problem.toml", format!("cases = [{cases}]"));
    project.sh("verify p").says("duplicate inputs: c = a\n");
}

#[test]
fn verify_passes_only_what_it_has_checked() {
    let project = subtasks();
    project
        .sh("verify p --filter small")
        .exits(0)
        .says("open solutions/digit.sh")
        .says("Incomplete:");
    project.script("p/solutions/digit.sh", "echo 0").sh("verify p --filter small").exits(1);
    project
        .file("p/problem.toml", "")
        .sh("verify p")
        .exits(0)
        .says("the answers were not checked")
        .never_says("Verified");
    project.file("p/problem.toml", "solutions = [{ path = 'solutions/digit.sh', expect = 'WA' }]");
    project.sh("verify p").exits(1).says("no solution passes big/1, small/1");
}

#[test]
fn verify_runs_an_unchanged_problem_from_the_cache_and_tells_a_cause_once() {
    let project = subtasks();
    let counting = format!("echo >> {}; cat", project.path("runs").display());
    project.script("p/solutions/cat.sh", &counting).sh("verify p --sandbox off").exits(0);
    let runs = project.read("runs");
    project.sh("verify p --sandbox off").exits(0);
    assert_eq!(project.read("runs"), runs);
    project.file("p/check.c", "int main() { return unheard_of; }");
    project.file(
        "p/problem.toml",
        format!("checker = {{ program = 'check.c', protocol = 'testlib' }}\n{SUBTASKS}"),
    );
    assert_eq!(project.sh("verify p").exits(3).text().matches("error: ").count(), 1);
}

#[test]
fn verify_judges_declared_solutions_on_the_checks_too() {
    let project = subtasks();
    project.file(
        "p/problem.toml",
        format!("{SUBTASKS}\n[[checks]]\nname = 'no cat'\nforbid = ['cat']\npoints = 1"),
    );
    project.sh("verify p -s cat").exits(1).says("no cat");
}
