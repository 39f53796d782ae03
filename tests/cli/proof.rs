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
        .exits(3)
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
fn a_provided_file_that_nothing_builds_with_gives_no_mark() {
    if !have("gcc") {
        return;
    }
    let project = Project::echoing(&["cases/1"]);
    project
        .file("class/s1.c", format!("#include \"given.h\"\n{C_RIGHT}"))
        .file("cases/problem.toml", "provide = ['given.h']")
        .file("cases/given.h", "mistyped");
    project.sh("grade class").says("nothing shows that a right program would pass");
}

fn totals(project: &Project) -> Vec<Option<f64>> {
    let report = project.json("results/report.json");
    report["students"].as_array().unwrap().iter().map(|own| own["total"].as_f64()).collect()
}

#[test]
fn a_case_or_check_that_the_reference_fails_takes_the_mark_only_from_those_who_fail_it() {
    let project = Project::echoing(&["cases/1", "cases/2"]);
    let settings =
        "reference = 'right.sh'\n[[checks]]\nname = 'own'\nforbid = ['cat']\npoints = 10";
    project.file("cases/problem.toml", settings).file("cases/right.sh", RIGHT);
    project.file("class/s1.sh", RIGHT).file("class/s2.sh", "head").file("class/s3.sh", "echo 0");
    project.sh("grade class").exits(3).says("the reference itself fails own (WA)");
    assert_eq!(totals(&project), [None, Some(110.0), Some(60.0)]);
    let diagnostic = &project.json("results/report.json")["diagnostics"][0];
    assert_eq!([&diagnostic["effect"], &diagnostic["about"]["case"]], ["withholds", "own"]);
}

#[test]
fn while_the_reference_cannot_be_run_a_case_that_nobody_passes_costs_no_mark() {
    let project = Project::echoing(&["cases/1", "cases/2"]);
    project.file(
        "config.toml",
        "[languages.odd]\nextensions = ['odd']\nrun = ['not-installed', '{main}']",
    );
    project.file("cases/problem.toml", "reference = 'right.odd'").file("cases/right.odd", RIGHT);
    project.file("class/s1.sh", "echo 0").file("class/s2.sh", WRONG);
    project.sh("grade class").says("submission passes 2").says("submission passes 1");
    assert_eq!(totals(&project), [None, None]);
    // Each case now has a pass, but only by a program that always prints one thing.
    project.file("class/lucky.sh", "echo 1").sh("grade class").says("submission passes 2");
    assert_eq!(totals(&project), [None, None, None]);
    std::fs::remove_file(project.path("class/lucky.sh")).unwrap();
    let ran = project.file("class/s3.sh", RIGHT).sh("grade class").exits(0);
    ran.says("could not be run").never_says("submission passes");
    assert_eq!(totals(&project), [Some(50.0), Some(0.0), Some(100.0)]);
}

#[test]
fn under_a_driver_a_failure_is_a_mark_only_once_something_has_passed() {
    if !have("gcc") {
        return;
    }
    let project = Project::new();
    let driver = "#include <stdio.h>\nint one(void);\nint main(void) { printf(\"%d\\n\", one()); }";
    project.case("cases/1", "", "1\n").file("cases/driver.c", driver);
    project
        .file("cases/problem.toml", "driver = 'driver.c'")
        .file("class/s1.c", "int one(void) { return 2; }");
    project.sh("grade class").exits(0).says("nothing shows that a right");
    assert_eq!(totals(&project), [None]);
    project.file("class/s2.c", "int one(void) { return 1; }").sh("grade class").exits(0);
    assert_eq!(totals(&project), [Some(0.0), Some(100.0)]);

    project
        .file("cases/problem.toml", "driver = 'driver.c'\nreference = 'right.c'")
        .file("cases/right.c", "int one(void) {");
    project
        .sh("grade class --out refused")
        .exits(2)
        .says("does not build")
        .says("Nobody has been graded");
    assert!(!project.path("refused/report.json").exists());
}

#[test]
fn an_input_with_no_last_line_end_costs_no_mark() {
    let project = Project::new();
    project.case("cases/1", "a\nb", "a\nb\n");
    project
        .file("class/s1.sh", "while read -r line; do echo $line; done")
        .file("class/s2.sh", "head -n 1");
    assert_eq!(graded(&project, "class"), ["s1 AC 100", "s2 WA 0"]);
}

#[test]
fn without_confinement_nothing_runs_until_the_user_has_said_so() {
    let project = Project::echoing(&["cases/1"]);
    let unconfinable = |command: &mut std::process::Command| {
        crate::support::Ran::of(
            command
                .env("CASEJUDGE_LANDLOCK_ABI", "0")
                .env("XDG_CONFIG_HOME", project.path("settings")),
        )
    };
    unconfinable(&mut project.line("run -s cat.sh")).exits(2).says("--sandbox off");
    unconfinable(project.line("run -s cat.sh").env("CASEJUDGE_SANDBOX", "off")).exits(0);
    if !have("script") {
        return;
    }
    let mut at_a_terminal = project.program("sh");
    at_a_terminal
        .args(["-c", "echo y | script -qec '\"$CJ\" run -s cat.sh' /dev/null"])
        .env("CJ", crate::support::BINARY);
    unconfinable(&mut at_a_terminal).exits(0).says("[y/N]");
    unconfinable(&mut project.line("run -s cat.sh")).exits(0);
    unconfinable(&mut project.file("class/s1.sh", RIGHT).line("grade class")).exits(2);
}
