//! Finding cases: layouts, odd names and strays; and `regen`, `list` and `init`.

use std::os::unix::ffi::OsStrExt;

use crate::support::*;

fn names(project: &Project, cases: &str) -> Vec<String> {
    let report = project.sh(&format!("run {cases} -s cat.sh --json -")).exits(0).report();
    report["results"][0]["cases"]
        .as_array()
        .unwrap()
        .iter()
        .map(|case| case["name"].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn every_layout_is_found_in_a_folder_and_a_zip_and_regenerated_in_place() {
    let layouts = [
        ("suffix", "task.g1-@.in", "task.g1-@.ans"),
        ("suffix", "@.in", "@.sol"),
        ("suffix", "@.in", "@.ok"),
        ("suffix", "test/sample-@.in", "test/sample-@.out"),
        ("polygon", "tests/0@", "tests/0@.a"),
        ("cms", "input/input@.txt", "output/output@.txt"),
        ("atcoder", "in/x@", "out/x@"),
        ("atcoder", "in/@.txt", "out/@.txt"),
        ("library-checker", "in/random_0@.in", "out/random_0@.out"),
        ("folders", "c@/input.txt", "c@/expected.txt"),
        ("folders", "c@/input.txt", "c@/output.txt"),
        ("numbered", "input@.txt", "output@.txt"),
        ("usaco", "I.@", "O.@"),
        ("coci", "task.in.@a", "task.out.@a"),
    ];
    for (layout, input, expected) in layouts {
        let project = Project::echoing(&[]);
        let files = ["1", "2"]
            .map(|at| {
                [input, expected].map(|name| (format!("cases/{}", name.replace('@', at)), at))
            })
            .concat();
        files.iter().for_each(|(name, text)| _ = project.file(name, text));
        project.zip(
            "all.zip",
            &Vec::from_iter(files.iter().map(|(name, text)| (&**name, text.as_bytes()))),
        );
        project.sh("list").exits(0).says(&format!("layout     {layout} (")).never_says("warning");
        assert_eq!(names(&project, "cases").len(), 2);
        assert_eq!(names(&project, "all.zip"), names(&project, "cases"));
        assert_eq!(names(&project, &files[0].0).len(), 1);
        std::fs::remove_file(project.path(&files[3].0)).unwrap();
        project.sh("regen --missing -s cat.sh").exits(0);
        assert_eq!(project.read(&files[3].0), "2");
    }
}

#[test]
fn an_ambiguous_folder_names_its_readings_and_a_setting_settles_it() {
    let project = Project::echoing(&["cases/1"]);
    project
        .file("cases/I.1", "")
        .file("cases/O.1", "")
        .file("cases/q7.txt", "")
        .file("cases/a7.txt", "");
    project.sh("list").exits(2).says("suffix").says("usaco");
    assert_eq!(names(project.file("cases/problem.toml", "layout = 'usaco'"), "cases"), ["I.1"]);
    assert_eq!(
        names(
            project.file(
                "cases/problem.toml",
                "input_pattern = 'q*.txt'\nexpected_pattern = 'a*.txt'"
            ),
            "cases"
        ),
        ["q7"]
    );
}

#[test]
fn odd_names_work_in_natural_order_and_litter_is_no_case() {
    let project = Project::echoing(&[
        "cases/10",
        "cases/2",
        "cases/-a b%",
        "cases/한글",
        "cases/.git/1",
        "cases/__MACOSX/1",
        "cases/._1",
    ]);
    project
        .file("cases/UP.IN", "")
        .file("cases/up.Out", "")
        .file("cases/big.in/notes", "")
        .file("cases/.DS_Store", "");
    [&b"cases/\xff.in"[..], b"cases/\xff.out"]
        .iter()
        .for_each(|name| _ = project.file(std::ffi::OsStr::from_bytes(name), ""));
    std::os::unix::fs::symlink(".", project.path("cases/loop")).unwrap();
    assert_eq!(names(&project, "cases"), ["-a b%", "2", "10", "UP", r"\xff", "한글"]);
}

#[test]
fn gaps_and_strays_are_never_a_pass() {
    let project = Project::echoing(&["cases/1"]);
    project
        .file("empty/notes.txt", "")
        .sh("run empty -s cat.sh")
        .exits(2)
        .says("NAME.in")
        .says("notes.txt");
    project
        .file("cases/3.in", "")
        .file("cases/4.out", "")
        .file("cases/1.ans", "0")
        .file("cases/1.out", "leftover")
        .file("cases/5.in.txt", "");
    let ran = project
        .sh("run -s cat.sh --json -")
        .exits(3)
        .says("regen --missing")
        .says("4.out has no input")
        .says("1.out is not used")
        .says("5.in.txt");
    assert_eq!(ran.verdicts(), ["AC", "JE"]);
}

#[test]
fn an_input_reaches_the_program_as_it_is_and_list_warns() {
    let project = Project::new();
    project
        .case("cases/1", "a\r\n", "3")
        .case("cases/2", "\u{feff}a\n", "5")
        .sh("run -- wc -c")
        .exits(0);
    project.sh("list").exits(0).says("CRLF").says("byte-order mark");
}

#[test]
fn named_files_stand_in_for_the_streams() {
    let project = Project::echoing(&["cases/1"]);
    project
        .file("cases/problem.toml", "input_file = 'a.in'\noutput_file = 'a.out'")
        .script("files.sh", "echo noise; cp a.in a.out");
    project.script("link.sh", &format!("ln -s {} a.out", project.path("cases/1.out").display()));
    for (program, code) in [("files.sh", 0), ("cat.sh", 1), ("link.sh", 1)] {
        project.sh(&format!("run -s {program}")).exits(code);
    }
}

#[test]
fn regen_touches_only_what_a_clean_run_has_changed() {
    let project = Project::new();
    for (name, input, expected) in
        [("same", "1", "1\r\n"), ("stale", "2", "old"), ("crash", "crash", "kept")]
    {
        project.file(format!("cases/{name}.in"), input).file(format!("cases/{name}.ans"), expected);
    }
    project
        .file("cases/new.in", "4")
        .file("cases/stray.ans", "kept")
        .script("a.sh", "read -r x; echo $x; [ $x != crash ]");
    let all = || {
        ["same", "stale", "crash", "new", "stray"].map(|name| {
            std::fs::read_to_string(project.path(format!("cases/{name}.ans"))).unwrap_or_default()
        })
    };
    project.sh("regen -s a.sh --check --filter 's*'").exits(1).says("stale").says("old");
    assert_eq!(all(), ["1\r\n", "old", "kept", "", "kept"]);
    project.sh("regen -s a.sh --missing").exits(0);
    assert_eq!(all(), ["1\r\n", "old", "kept", "4\n", "kept"]);
    project.sh("regen -s a.sh --force").exits(1).says("crash.ans is untouched");
    assert_eq!(all(), ["1\r\n", "2\n", "kept", "4\n", "kept"]);
    project.sh("regen -s a.sh --check --filter 's*'").exits(0);
    project
        .script("slow.sh", "echo half; sleep 30")
        .sh("regen -s slow.sh --time-limit 100ms --filter same")
        .exits(1)
        .says("TLE");
    assert_eq!(all()[0], "1\r\n");
}

#[test]
fn an_interrupted_regen_leaves_the_file() {
    let (project, name) = (Project::echoing(&["cases/1"]), format!("regen-{}", std::process::id()));
    let child = project
        .script("a.sh", &format!("echo half; exec -a {name} sleep 60"))
        .spawn("regen -s a.sh --time-limit 60s");
    eventually("the reference runs", || is_running(&name));
    send(&child, rustix::process::Signal::INT);
    Ran::from(child.wait_with_output().unwrap()).exits(130);
    assert_eq!(
        (project.read("cases/1.out"), std::fs::read_dir(project.path("cases")).unwrap().count()),
        ("0\n".into(), 2)
    );
}

#[test]
fn init_writes_problems_that_verify_and_never_overwrites() {
    let project = Project::new();
    project.sh("init new-game").exits(0);
    project.sh("run new-game").exits(0);
    project.sh("init new-game").exits(2).says("never overwrites");
    if have("python3") {
        project.sh("init").exits(0);
        project.sh("verify --time-limit 10s").exits(0).says("0 warnings");
    }
}

#[test]
fn data_files_are_no_cases_and_a_lost_case_is_told() {
    let project = Project::new();
    let settings =
        "cases = [{ args = ['f'], files = { f = { from = 'data/2_lines' } }, expected = '2' }]";
    project.file("p/problem.toml", settings);
    for name in ["data/2_lines", "data/3_lines", "data/4.in", "5_notes"] {
        project.file(format!("p/{name}"), "a\n");
    }
    project.sh("list p").exits(0).says("(1 case in");
    project
        .case("q/1", "", "")
        .file("q/2.in.txt", "")
        .file("q/2.out", "")
        .file("class/ann.sh", "true");
    project.sh("grade class --cases q").says("2.in.txt is not named like the other inputs");
    assert!(project.json("results/report.json")["students"][0]["total"].is_null());
}

#[test]
fn a_class_is_not_marked_while_points_are_forgotten() {
    let project = Project::new();
    let settings = |points: &str| {
        format!(
            "cases = [{{ expected = '1', points = 9 }}, {{ expected = '2' {points} }}]\nchecks = [{{ name = 'calm', command = ['false'] {points} }}]"
        )
    };
    project.file("p/problem.toml", settings("")).file("class/ann.sh", "echo 1");
    project.sh("grade class --cases p").exits(2).says("gives no points to 2, calm");
    project.file("p/problem.toml", settings(", points = 0"));
    assert_eq!(graded(&project, "class --cases p"), ["ann WA 9"]);
}
