use super::*;

#[test]
fn inline_cases_mix_with_those_on_disk_and_add_to_them() {
    let project = problem(
        r#"
        [[cases]]
        name = "1"
        args = ["disk"]
        [[cases]]
        name = "more/a"
        args = "'two words'"
        input = { from = "more.in" }
        expected = "two words\nfile\n"
        [[cases]]
        expected = "\n"
        "#,
    );
    project.case("cases/1", "x\n", "disk\nx\n").file("cases/more.in", "file\n");
    assert_eq!(verdicts_of(&project, "echo \"$1\"; cat"), "AC AC AC");
    assert_eq!(verdicts_of(&project, "echo; cat"), "WA WA AC");
    let ran = project.sh("run -s try.sh").says("'two words'").says("--filter cases/more/a");
    ran.never_says("-input");
}

#[test]
fn files_are_put_down_and_those_left_are_compared() {
    let project = problem(
        r#"
        compare = "numbers"
        [[cases]]
        files = { "in/data.txt" = "b 1\na 2\n", more = { from = "more" } }
        expected_files = { "out/sorted.txt" = "a 2\nb 1\n" }
        "#,
    );
    project.file("cases/more/x.txt", "x");
    let sort = "test -f more/x.txt && mkdir out && sort in/data.txt";
    assert_eq!(verdicts_of(&project, &format!("{sort} >out/sorted.txt; echo 5")), "AC");
    assert_eq!(verdicts_of(&project, &format!("{sort} | tr a c >out/sorted.txt")), "WA");
    project.sh("run -s try.sh").says("the file out/sorted.txt: line 1").says("c 2");
    assert_eq!(verdicts_of(&project, "sort in/data.txt >Sorted.txt"), "WA");
    project.sh("run -s try.sh").says("did not write the file out/sorted.txt").says("Sorted.txt");
}

#[test]
fn a_link_to_the_answer_is_not_a_written_file() {
    let project = problem("[[cases]]\nexpected_files = { 'a/b.txt' = { from = 'answers/b.txt' } }");
    project.file("cases/answers/b.txt", "right\n");
    let answers = project.path("cases/answers").display().to_string();
    for script in [format!("ln -s {answers} a"), format!("mkdir a; ln -s {answers}/b.txt a")] {
        assert_ne!(verdicts_of(&project, &script), "AC");
    }
    assert_eq!(verdicts_of(&project, "mkdir a; echo right >a/b.txt"), "AC");
}

#[test]
fn a_case_may_ask_for_an_exit_code() {
    let project = problem(
        r#"cases = [
            { exit_code = 3 },
            { exit_code = "nonzero" },
            { exit_code = "any", expected = "hi" },
            { expected = "hi" },
        ]"#,
    );
    assert_eq!(verdicts_of(&project, "echo hi; exit 3"), "AC AC AC RE");
    assert_eq!(verdicts_of(&project, "echo ho; exit 4"), "WA AC WA RE");
    assert_eq!(verdicts_of(&project, "echo hi; kill -SEGV $$"), "RE RE RE RE");
    assert_eq!(verdicts_of(&project, "echo hi"), "WA WA AC AC");
    project.sh("run -s try.sh").says("exit code 0, where exit code 3 is expected");
}

#[test]
fn a_forgotten_answer_is_never_a_pass() {
    for settings in ["exit_code = 'any'", "exit_code = 0"] {
        let project = problem(settings);
        project.file("cases/1.in", "");
        assert_eq!(verdicts_of(&project, "true"), "JE");
    }
}

#[test]
fn the_innermost_rule_wins_and_a_flag_wins_over_all() {
    let project = problem(
        r#"
        compare = "numbers"
        [groups.words]
        compare = "contains"
        ignore_case = true
        [[cases]]
        name = "words/strict"
        ignore_case = false
        "#,
    );
    project.case("cases/1", "", "7").case("cases/words/loose", "", "SUM");
    project.case("cases/words/strict", "", "SUM");
    assert_eq!(verdicts_of(&project, "echo the sum is 7"), "AC AC WA");
    let flagged = project.sh("run -s try.sh --compare lines --json -");
    assert_eq!(flagged.verdicts(), ["WA", "WA", "WA"]);
}

#[test]
fn a_case_may_have_limits_of_its_own() {
    let project = problem(
        "output_limit = '1KiB'\ncompare = 'contains'\n\
         cases = [{ expected = '900' }, { expected = '900', output_limit = '1MiB', time_limit = '7s' }]",
    );
    assert_eq!(verdicts_of(&project, "seq 900"), "OLE AC");
    let report = project.sh("run -s try.sh --json -").report();
    assert_eq!(report["results"][0]["cases"][1]["limits"]["time_ms"], 7000);
    let flagged = project.sh("run -s try.sh --output-limit 1KiB --json -");
    assert_eq!(flagged.verdicts(), ["OLE", "OLE"]);
}

#[test]
fn a_change_to_any_part_of_a_scene_is_not_answered_from_the_cache() {
    let right = "[[cases]]\nargs = ['a']\nfiles = { a = 'x' }\nexpected = 'x'\n\
                 expected_files = { b = 'x' }\nexit_code = 0\nextract = 'x|y'";
    let project = problem(right);
    project.script("class/one.sh", "cat $1; echo ' z'; cp a b");
    assert_eq!(graded(&project, "class"), ["one AC 100"]);
    for (old, new) in [
        ("['a']", "['/dev/null']"),
        ("a = 'x'", "a = 'y'"),
        ("b = 'x'", "b = 'y'"),
        ("exit_code = 0", "exit_code = 1"),
        ("x|y", "x|z"),
    ] {
        project.file("cases/problem.toml", right.replace(old, new));
        assert_eq!(graded(&project, "class"), ["one WA 0"], "{new}");
    }
}

#[test]
fn cases_with_points_earn_those_and_the_rest_share_what_is_around_them() {
    let cases = r#"cases = [
        { name = "a", input = "1", expected = "1", points = 5 },
        { name = "g/b", input = "2", expected = "1", points = 2 },
        { name = "g/c", input = "1", expected = "1" },
        { name = "rest", input = "1", expected = "1" },
    ]
    groups.g.points = 10
    "#;
    let project = problem(cases);
    project.file("class/one.sh", RIGHT);
    project.sh("grade class").exits(2).says("gives no points to rest");
    project.sh("list").says("nothing").says("rest");
    project.file("cases/problem.toml", format!("{cases}points = 100"));
    assert_eq!(graded(&project, "class"), ["one WA 115"]);
}

#[test]
fn cases_in_a_folder_named_hidden_stay_out_of_feedback_unless_the_teacher_says() {
    let project = Project::new();
    project.case("cases/public/1", "shown-input", "1").file("class/one.sh", WRONG);
    for folder in ["hidden", "Secret", "a/private_tests"] {
        project.case(&format!("cases/{folder}/1"), "kept-input", "1");
    }
    graded(&project, "class");
    let feedback = project.read("results/feedback/one.txt");
    assert!(feedback.contains("shown-input") && !feedback.contains("kept-input"));
    project.file("cases/problem.toml", "groups.hidden.hidden = false");
    graded(&project, "class");
    assert!(project.read("results/feedback/one.txt").contains("kept-input"));
}

#[test]
fn a_terminal_session_is_the_output() {
    let project = problem(
        "mode = 'terminal'\ncases = [{ input = \"3\\n4\\n\", expected = \"a: 3\\nb: 4\\n7\\n\" }]",
    );
    let script = "printf 'a: '; read a; printf 'b: '; read b; echo $((a + b))";
    assert_eq!(verdicts_of(&project, script), "AC");
    assert_eq!(verdicts_of(&project, &script.replace("+", "*")), "WA");
}

#[test]
fn an_expected_file_in_utf16_is_read_as_text_under_exact() {
    let project = problem("compare = 'exact'");
    project.case("cases/1", "", utf16("3\n"));
    assert_eq!(verdicts_of(&project, "echo 3"), "AC");
    assert_eq!(verdicts_of(&project, "echo '3 '"), "WA");
}

#[test]
fn run_shows_a_failed_cases_description_and_hint() {
    let project = Project::new();
    project.file("wrong.sh", "echo 4").file(
        "cases/problem.toml",
        "[[cases]]\nname = 'sum'\nexpected = '3'\ndescription = 'Two small numbers.'\nhint = 'Add them.'",
    );
    project
        .sh("run cases -s wrong.sh")
        .exits(1)
        .says("about     Two small numbers.")
        .says("advice    Add them.");
}

#[test]
fn feedback_does_not_name_a_hidden_case_that_has_points_of_its_own() {
    let project = Project::new();
    project.file("class/s1.sh", "echo 4").file(
        "cases/problem.toml",
        "[[cases]]\nname = 'open'\nexpected = '4'\npoints = 4\n[[cases]]\nname = 'negative'\nexpected = '3'\npoints = 6\nhidden = true",
    );
    assert_eq!(graded(&project, "class"), ["s1 WA 4"]);
    assert!(!project.read("results/feedback/s1.txt").contains("negative"));
}
