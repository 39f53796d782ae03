//! A failure becomes a mark only once the toolchain, the settings and the cases are shown to work.

use crate::support::*;

const C_RIGHT: &str = "#include <stdio.h>\nint main(void) { int c; while ((c = getchar()) != EOF) putchar(c); return 0; }";

fn statuses(project: &Project) -> Vec<String> {
    let report = project.json("results/report.json");
    let results = report["results"].as_array().unwrap().iter();
    results
        .map(|result| {
            format!(
                "{} {}",
                result["verdict"].as_str().unwrap(),
                result["status"].as_str().unwrap()
            )
        })
        .collect()
}

#[test]
fn a_mistyped_flag_is_no_mark_and_names_the_cause_once() {
    if !have("gcc") {
        return;
    }
    let project = Project::echoing(&["cases/1"]);
    project
        .file("class/s1.c", C_RIGHT)
        .file("class/s2.c", "oops")
        .file("class/s3.sh", "echo wrong");
    project.file(
        "config.toml",
        "[languages.c]\ncompile = ['gcc', '-pedantik', '-o', '{output}', '{sources}']",
    );
    let ran = project.sh("grade class").exits(3).says("-pedantik");
    assert_eq!(ran.stderr.matches("even a right C program does not compile").count(), 1);
    assert_eq!(statuses(&project), ["JE not_judged", "JE not_judged", "WA final"]);
}

#[test]
fn failures_on_a_broken_runtime_are_not_remembered() {
    let project = Project::echoing(&["cases/1"]);
    let script = format!("[ -e {} ] && exit 9; exec bash \"$0\"", project.path("broken").display());
    project.file(
        "config.toml",
        format!("[languages.shell]\nrun = ['sh', '-c', '{script}', '{{main}}']"),
    );
    project.file("class/s1.sh", RIGHT).file("class/s2.sh", "echo wrong").file("broken", "");
    project
        .sh("grade class --sandbox off")
        .exits(3)
        .says("even a right Shell program does not run");
    assert_eq!(statuses(&project), ["JE not_judged"; 2]);
    std::fs::remove_file(project.path("broken")).unwrap();
    assert_eq!(graded(&project, "class --sandbox off"), ["s1 AC 100", "s2 WA 0"]);
}

#[test]
fn the_proof_is_made_only_for_a_fresh_failure() {
    let project = Project::echoing(&["cases/1"]);
    let proves = || {
        Ran::of(project.line("grade class").env("CASEJUDGE_LOG", "debug"))
            .stderr
            .contains("proof of shell")
    };
    project.file("class/s1.sh", RIGHT);
    assert!(!proves());
    project.file("class/s2.sh", "echo wrong");
    assert!(proves());
    assert!(!proves());
}

#[test]
fn with_commands_made_for_one_assignment_a_passing_submission_is_the_proof() {
    let project = Project::echoing(&["cases/1"]);
    project.file(
        "config.toml",
        "[languages.shell]\nrun = ['bash', '-c', '. \"$0\" && solve', '{main}']",
    );
    project.file("class/s1.sh", "solve() { cat; }").file("class/s2.sh", "solve() { echo wrong; }");
    assert_eq!(graded(&project, "class"), ["s1 AC 100", "s2 WA 0"]);
}

#[test]
fn in_a_users_own_language_marks_stand_with_a_warning_until_something_passes() {
    let project = Project::echoing(&["cases/1"]);
    project
        .file("config.toml", "[languages.own]\nextensions = ['own']\nrun = ['bash', '{main}']")
        .file("class/s1.own", "echo wrong");
    project.sh("grade class").exits(0).says("nothing shows that a right own program would pass");
    project.file("cases/problem.toml", "reference = 'right.own'").file("cases/right.own", RIGHT);
    project.sh("grade class").exits(0).never_says("nothing shows");
    assert_eq!(statuses(&project), ["WA final"]);
}

#[test]
fn cases_that_the_reference_fails_are_named_and_if_nothing_passes_there_are_no_marks() {
    let project = Project::echoing(&["cases/1", "cases/2"]);
    project
        .file("cases/problem.toml", "reference = 'right.sh'")
        .file("cases/right.sh", RIGHT)
        .file("class/s1.sh", RIGHT);
    project
        .file("cases/2.out", "mistyped\n")
        .sh("grade class")
        .exits(0)
        .says("the reference itself fails 2 (WA)");
    project
        .file("cases/1.out", "mistyped\n")
        .sh("grade class")
        .exits(3)
        .says("neither the reference nor any submission passes");
    assert_eq!(statuses(&project), ["JE not_judged"]);
}

#[test]
fn inputs_as_windows_saves_them_cost_no_marks_unless_their_bytes_are_meant() {
    let project = Project::new();
    project.case("cases/1", "abc\r\n", "3\n").case("cases/2", "\u{feff}ab\n", "2\n").case(
        "cases/3",
        utf16("a\r\n"),
        "1\n",
    );
    project.file("class/s1.sh", "read -r line; echo ${#line}").file("class/s2.sh", "echo 0");
    project.sh("grade class").exits(0).says("1 program passed only on the clean form");
    assert_eq!(project.marks("results/report.json"), ["s1 AC 100", "s2 WA 0"]);
    let decisions =
        |at: usize| project.json("results/report.json")["results"][at]["decisions"].to_string();
    assert!(decisions(0).contains("the clean form of 1, 2, 3") && !decisions(1).contains("clean"));
    let feedback = project.read("results/feedback/s2.txt");
    assert!(feedback.contains(r"abc\r") && feedback.contains(r"\u{feff}ab"), "{feedback}");
    project.file("cases/problem.toml", "raw_input = true");
    assert_eq!(graded(&project, "class")[0], "s1 WA 0");
}

#[test]
fn a_pass_on_one_problem_does_not_prove_the_commands_of_another() {
    if !have("gcc") {
        return;
    }
    let project = Project::echoing(&["cases/one/1", "cases/two/1"]);
    project.file("class/s1/one.c", C_RIGHT).file("class/s1/two.c", C_RIGHT).file(
        "cases/two/problem.toml",
        "[languages.c]\ncompile = ['gcc', '-Wal', '-o', '{output}', '{sources}']",
    );
    project.sh("grade class --each-folder").exits(3).says("-Wal");
    assert_eq!(statuses(&project), ["AC final", "JE not_judged"]);
}

#[test]
fn a_provided_file_that_nothing_builds_with_draws_a_warning() {
    if !have("gcc") {
        return;
    }
    let project = Project::echoing(&["cases/1"]);
    project
        .file("class/s1.c", format!("#include \"given.h\"\n{C_RIGHT}"))
        .file("cases/problem.toml", "provide = ['given.h']")
        .file("cases/given.h", "mistyped");
    project.sh("grade class").says("nothing shows that a right C program would pass");
}
