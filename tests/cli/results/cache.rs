//! The cache gives back only what the same work would give again.

use proptest::prelude::*;

use crate::support::*;

#[derive(Clone, Copy, Debug)]
enum Change {
    Problem(&'static str),
    Language(&'static str),
    Flag(&'static str),
    File(&'static str, &'static str),
}

const CHANGES: [Change; 21] = [
    Change::Problem("time_limit = 31"),
    Change::Problem("memory_limit = 300"),
    Change::Problem("output_limit = 3"),
    Change::Problem("compare = 'tokens'"),
    Change::Problem("tolerance = 0.1"),
    Change::Problem("input_file = 'in.txt'"),
    Change::Problem("output_file = 'out.txt'"),
    Change::Problem("passes = 2"),
    Change::Problem("checker_time_limit = 11"),
    Change::Problem("checker_memory_limit = 200"),
    Change::Language("run = ['bash', '-u', '{main}']"),
    Change::Language("compile = ['bash', '-n', '{main}']"),
    Change::Language("env = { COURSE = '1' }"),
    Change::Language("extra_time = 1"),
    Change::Language("extra_memory = 1"),
    Change::Flag("--sandbox basic"),
    Change::Flag("--allow-read shared"),
    Change::File("cases/1.in", "7\n"),
    Change::File("cases/1.out", "7\n"),
    Change::File("class/s1.sh", "cat # again"),
    Change::File("cases/check.sh", "exit 42 # again"),
];

proptest! {
    #![proptest_config(super::seeded(2))]

    #[test]
    fn each_setting_that_can_affect_a_result_misses_the_cache(changes in Just(CHANGES).prop_shuffle()) {
        if confined_levels().len() < 2 {
            return Ok(());
        }
        let project = Project::echoing(&["cases/1"]);
        project.file("class/s1.sh", RIGHT).file("cases/check.sh", "exit 42").file("shared/x", "");
        let mut problem = "checker = { program = 'check.sh', protocol = 'kattis' }\n".to_owned();
        let (mut config, mut line) = ("[languages.shell]\n".to_owned(), "grade class".to_owned());
        let is_cached = |problem: &str, config: &str, line: &str| {
            project.file("cases/problem.toml", problem).file("config.toml", config).sh(line).exits(0);
            project.json("results/report.json")["results"][0]["cases"][0]["cached"] == true
        };
        prop_assert!(!is_cached(&problem, &config, &line));
        for change in changes {
            match change {
                Change::Problem(key) => problem += &format!("{key}\n"),
                Change::Language(key) => config += &format!("{key}\n"),
                Change::Flag(flag) => line += &format!(" {flag}"),
                Change::File(name, text) => _ = project.file(name, text),
            }
            prop_assert!(!is_cached(&problem, &config, &line), "{change:?} went unnoticed");
        }
        problem += "title = 'Only a name'\nhidden = true\npoints = 5\n";
        prop_assert!(is_cached(&problem, &config, &line));
    }
}

/// Starts a grading in which the first program waits, calls `meanwhile`, and lets it go on.
fn while_grading(project: &Project, meanwhile: impl FnOnce()) -> Ran {
    let [begun, go] = ["begun", "go"].map(|name| project.path(name).display().to_string());
    let wait =
        format!("touch {begun}; for _ in $(seq 2000); do [ -e {go} ] && break; sleep 0.05; done");
    project.file("class/s1.sh", format!("{wait}; cat"));
    let grader = project.spawn(GRADE);
    eventually("the first program runs", || project.path("begun").exists());
    meanwhile();
    project.file("go", "");
    grader.wait_with_output().unwrap().into()
}

const GRADE: &str = "grade class --sandbox off -j1 --time-limit 100";

#[test]
fn a_source_that_changes_during_a_grading_is_judged_as_it_was_first_read() {
    let project = Project::echoing(&["cases/1"]);
    project.file("class/s2.sh", RIGHT);
    while_grading(&project, || _ = project.file("class/s2.sh", "echo wrong")).exits(0);
    let result = &project.json("results/report.json")["results"][1];
    assert_eq!([&result["verdict"], &result["sources"][0]["text"]], ["AC", "cat\n"]);
    project.sh(GRADE).exits(0);
    assert_eq!(project.marks("results/report.json")[1], "s2 WA 0");
}

#[test]
fn a_case_that_changes_during_a_grading_leaves_nothing_in_the_cache() {
    let project = Project::echoing(&["cases/1", "cases/2"]);
    while_grading(&project, || _ = project.file("cases/2.out", "other\n"))
        .exits(3)
        .says("changed while it was judged");
    project.file("cases/2.out", "1\n").sh(GRADE).exits(0);
    assert_eq!(project.marks("results/report.json"), ["s1 AC 100"]);
}

#[test]
fn a_cache_that_is_cleared_during_a_grading_costs_no_marks() {
    let project = Project::echoing(&["cases/1", "cases/2"]);
    while_grading(&project, || _ = project.sh("cache clear").exits(0));
    let total = &project.json("results/report.json")["students"][0]["total"];
    assert!(total.is_null() || *total == 100.0, "{total}");
    project.sh(GRADE).exits(0);
    assert_eq!(project.marks("results/report.json"), ["s1 AC 100"]);
}

#[test]
fn the_debug_log_shows_commands_and_cache_hits() {
    let project = Project::echoing(&["cases/1"]);
    project.file("class/s1.sh", RIGHT);
    let logged = || Ran::of(project.line("grade class").env("CASEJUDGE_LOG", "debug"));
    logged().says("start [").never_says("cache hit: result");
    logged().says("cache hit: result");
    project.sh("grade class").never_says("DEBUG");
}
