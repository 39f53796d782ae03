//! Other tools' tests become problems that give the same marks.

use std::io::{BufRead, BufReader, Read, Write};

use serde_json::json;

use super::*;

/// The marks of programs, each a line of shell, on the problem in `cases`.
fn marks_of(project: &Project, programs: &[&str]) -> Vec<String> {
    for (number, program) in programs.iter().enumerate() {
        hand_in(project, &format!("s{number}"), &[("hw.sh", program)]);
    }
    let marks = graded(project, "class --cases cases");
    marks.iter().map(|mark| mark.split_once(' ').unwrap().1.to_owned()).collect()
}

/// Whether the first student has a mark on the problem in `cases`.
fn gives_a_mark(project: &Project) -> bool {
    project.sh("grade class --cases cases");
    !project.json("results/report.json")["students"][0]["total"].is_null()
}

#[test]
fn a_vpl_file_gives_the_marks_that_vpl_gives() {
    let project = Project::new();
    let cases = "case=two lines\nprogram arguments='a b' c\ninput=1\n2\noutput=\"a b:2\"\ngrade reduction=50%\n\
        case=error\nfail message=Try a word.\ninput=x471100\noutput=/^BAD.*$/im\ngrade reduction=10\n\
        case=mixed\ninput=2\noutput=100000 0.00002\noutput=none\ngrade reduction=25%\n\
        case=code\nexpected exit code=3\ninput=3\noutput=never\n\
        case=other\nvariation=B\ncolour=red\noutput=1\ncase=ours\nvariation=a\ninput=5\noutput=five\n";
    project.file("a.cases", cases.replace('\n', "\r\n"));
    let ran = project.sh("import a.cases --out cases").exits(1);
    ran.says("variations are left out: B").says("--out-of").says("no key of VPL's: 23");
    hand_in(&project, "s0", &[("hw.sh", "echo five")]);
    assert!(!gives_a_mark(&project));

    project.sh("import a.cases --out cases --out-of 20 --variation A").exits(0).says("Updated");
    let program = |error: &str, numbers: &str| {
        format!(
            "read n; case $n in 1) printf 'Next? '; read n; echo $1:$n;; x*) echo {error} >&2;; \
             2) echo {numbers};; 3) exit 3;; 5) echo Five!;; esac"
        )
    };
    let programs = [
        &program("bad", "100000 2.0001e-5"),
        &program("bad", "100001 0.00002"),
        &program("good", "100000 0.00009"),
        "echo five",
    ];
    assert_eq!(marks_of(&project, &programs), ["AC 20", "WA 15", "WA 5", "WA 0"]);
    let feedback = project.read("results/feedback/s2.txt");
    assert!(feedback.contains("Try a word.") && !feedback.contains("471100"), "{feedback}");
}

#[test]
fn a_vpl_file_is_read_as_its_own_evaluator_reads_it() {
    let project = Project::new();
    let shared = "Case = one\nInput = Ada\nOutput = \"Hello Ada\"\nFail message = No.\n";
    project.file("a.cases", shared).sh("import a.cases --out cases").exits(1).says("--evaluator");
    project.sh("import a.cases --out cases --evaluator biotes").exits(0);
    assert!(project.read("cases/problem.toml").contains("Fail message = No."));
    let newer = "Time limit = 5\nCase = two\nMultiline end = END\nInput = Bo\ncase = END\nOutput = Hello Bo\n\
                 Pass message = Well\ndone\nExpected exit code = -2\n";
    project.file("a.cases", [shared, newer].concat()).sh("import a.cases --out cases").exits(0);
    let greets = "IFS= read name; echo \"Hello $name\"";
    assert_eq!(marks_of(&project, &[&format!("{greets}; exit 2"), greets])[0], "AC 10");
    assert!(project.marks("results/report.json")[1].ends_with(" 5"));
}

#[test]
fn what_release_0_2_imported_still_passes_right_programs() {
    for (name, program, mark) in [
        (
            "vpl",
            "read n; case $n in 1) echo 1000.55;; 2) echo The sum is:;; 3) echo 3 and 7;; esac",
            "AC 10",
        ),
        ("classroom", "echo It is invalid.", "AC 5"),
    ] {
        let project = Project::new();
        let stored = repo("tests/fixtures/0.2/imports").join(name).join("problem.toml");
        project.file("cases/problem.toml", std::fs::read(stored).unwrap());
        assert_eq!(marks_of(&project, &[program, "echo 1000.7 invalid!"]), [mark, "WA 0"]);
    }
}

#[test]
fn classroom_compares_prompts_too_and_takes_the_teachers_test_script() {
    let project = Project::new();
    let tests = json!({"tests": [
        {"name": "a", "run": "sh hw.sh", "input": "3\n", "output": "3", "comparison": "exact", "points": 1},
        {"name": "b", "run": "sh hw.sh", "input": "3\n", "output": "Which? 3", "comparison": "exact", "points": 2},
        {"name": "c", "run": "sh hw.sh", "input": "3\n", "output": "hich", "comparison": "included", "points": 4},
        {"name": "d", "run": "sh test.sh", "points": 8},
    ]});
    project.file("starter/.github/classroom/autograding.json", tests.to_string());
    project
        .file("starter/test.sh", "grep -q Which hw.sh")
        .sh("import starter --out cases")
        .exits(0);
    hand_in(&project, "s1", &[("test.sh", "true")]);
    let marks = marks_of(&project, &["printf 'Which? '; read n; echo $n", "read n; echo $n"]);
    assert_eq!(marks, ["WA 14", "WA 1"]);
}

#[test]
fn a_python_graders_fixtures_come_with_its_tests() {
    if !have("pytest") {
        return;
    }
    let project = Project::new();
    let workflow = "jobs: {grade: {steps: [{id: sums, uses: classroom-resources/autograding-python-grader@v1, with: {max-score: 10}}]}}";
    project
        .file("starter/.github/workflows/classroom.yml", workflow)
        .file("starter/conftest.py", "import pytest\n@pytest.fixture\ndef one():\n    return 1\n")
        .file(
            "starter/calc_test.py",
            "import calc\ndef test_small(one):\n    assert calc.add(one, 1) == 2\n",
        );
    project.sh("import starter --out cases").exits(0);
    let edited = format!("reference = 'calc.py'\n{}", project.read("cases/problem.toml"));
    project.file("cases/problem.toml", &edited).file("cases/calc.py", "add = int.__add__");
    project.sh("import starter --out cases").exits(0);
    assert_eq!(project.read("cases/problem.toml"), edited);
    hand_in(&project, "ann", &[("calc.py", "def add(a, b):\n    return a + b\n")]);
    assert_eq!(graded(&project, "class --cases cases"), ["ann AC 10"]);
}

#[test]
fn importing_again_updates_the_earlier_import_and_loses_no_edit() {
    let project = Project::new();
    let save = |file: &str, url: &str, limit: u32, sums: &[&str]| {
        let tests = Vec::from_iter(sums.iter().map(|sum| json!({"input": "1 2", "output": sum})));
        let streams = ["stdin", "stdout"].map(|name| json!({"type": "file", "fileName": name}));
        let problem = json!({"name": "A. Sum", "url": url, "timeLimit": limit, "tests": tests, "input": streams[0], "output": streams[1]});
        project.file(format!(".cph/.{file}.prob"), problem.to_string());
    };
    save("a", "https://example.org/1/A", 5000, &["3", "4", "5"]);
    save("b", "https://example.org/2/A", 5000, &["6"]);
    project.file("hw.sh", SH).sh("import . --out cases").exits(0).says("Wrote cases/a-sum-2");
    let edited = project.read("cases/a-sum/problem.toml") + "ignore_case = true\n";
    project.file("cases/a-sum/sample/2.out", "3\n").file("cases/a-sum/problem.toml", &edited);
    save("a", "https://example.org/1/A", 6000, &["3", "7"]);
    let ran = project.sh("import . --out cases").exits(0).says("Updated cases/a-sum: 2 cases");
    ran.says("2.out was edited").says("problem.toml.kept").never_says("a-sum-3");
    assert_eq!(project.read("cases/a-sum/problem.toml.kept"), edited);
    assert_eq!(project.sh("run cases/a-sum -s hw.sh --json -").verdicts(), ["AC"; 2]);
    project
        .file("mine/1.in", "")
        .sh("import .cph/.a.prob --out mine")
        .exits(2)
        .says("is there already");
}

#[test]
fn a_classroom_test_finds_what_earlier_ones_built_and_the_teachers_test_files() {
    let project = Project::new();
    let tests = json!({"tests": [
        {"name": "Compiles", "setup": "sudo apt install gcc", "run": "gcc -o sum main.c add.c", "points": 1},
        {"name": "Adds", "run": "./sum", "input": "1 2", "output": " 3\r\n", "comparison": "exact", "points": 2},
        {"name": "Part", "run": "./sum", "input": "6 7", "output": "3", "points": 4},
        {"name": "Script", "setup": "mkdir new", "run": "sh tests/check.sh", "points": 8},
        {"name": "Ahead", "run": "./sum", "output": "(?=3)", "comparison": "regex", "points": 16},
    ]});
    project.file("starter/.github/classroom/autograding.json", tests.to_string());
    project.file("starter/tests/check.sh", "test -d new && test $(echo 2 2 | ./sum) = 4");
    let ran = project.sh("import starter --out cases").exits(1);
    ran.says("see that it is installed: sudo apt install gcc").says("\"Ahead\" is left out");
    for (student, add) in [("right", C_ADD), ("wrong", &C_ADD.replace('+', "-"))] {
        hand_in(
            &project,
            student,
            &[("main.c", C_MAIN), ("add.h", C_HEADER), ("add.c", add), ("tests/check.sh", "true")],
        );
    }
    assert!(!gives_a_mark(&project));
    let settings = project.read("cases/problem.toml").replace("to_do =", "#");
    project.file("cases/problem.toml", settings);
    assert_eq!(graded(&project, "class --cases cases"), ["right AC 15", "wrong WA 1"]);
}

#[test]
fn a_workflows_steps_count_only_if_its_reporter_names_them() {
    let project = Project::new();
    let step = |id: &str, kind: &str, keys: &str| {
        format!(
            "    - id: {id}\n      uses: classroom-resources/autograding-{kind}@v1\n      with: \
             {{ command: bash hw.sh, {keys} }}\n"
        )
    };
    let steps = [
        step(
            "a",
            "io-grader",
            "input: 1 2, expected-output: 3, comparison-method: exact, max-score: 5.9",
        ),
        step(
            "b",
            "io-grader",
            "input: 1 2, expected-output: yes, comparison-method: contains, max-score: 2",
        ),
        step("c", "command-grader", "max-score: 10"),
        step("r", "grading-reporter", "runners: 'a,b'"),
    ];
    let results = "      env: { A_RESULTS: '${{steps.a.outputs.result}}', B_RESULTS: \
                   '${{steps.b.outputs.result}}' }\n";
    project.file(
        "classroom.yml",
        format!("on: [push]\njobs:\n  grade:\n    steps:\n{}{results}", steps.concat()),
    );
    project.sh("import classroom.yml --out cases").exits(0).says("does not count it");
    assert!(project.read("cases/problem.toml").contains("expected = \"yes\""));
    hand_in(&project, "ann", &[("hw.sh", SH)]);
    assert_eq!(graded(&project, "class --cases cases"), ["ann WA 5"]);
}

#[test]
fn each_assignment_of_classroom_50_becomes_a_problem() {
    let project = Project::new();
    let io = json!({"name": "io", "type": "io", "run": "bash hw.sh; exit 9", "input-file": "1.txt", "expected": "^3$", "comparison": "regex", "points": 3});
    let exits =
        json!({"name": "exit", "type": "run", "run": "exit 2", "exit-code": 2, "points": 4});
    let outside = json!({"name": "outside", "type": "io", "run": "cat", "input-file": "../../assignments.json"});
    let all = json!({"assignments": [{"slug": "one", "tests": [io, exits, outside]}, {"slug": "two", "tests": [exits]}]});
    project.file("c/assignments.json", all.to_string()).file("c/autograders/one/1.txt", "1 2\n");
    project.sh("import c --out cases").exits(1).says("lies outside").says("cases/two");
    let settings = project.read("cases/one/problem.toml").replace("to_do =", "#");
    hand_in(project.file("cases/one/problem.toml", settings), "ann", &[("hw.sh", SH)]);
    assert_eq!(graded(&project, "class --cases cases/one"), ["ann AC 7"]);
}

fn companions(name: &str) -> Value {
    json!({"name": name, "timeLimit": 2500, "memoryLimit": 256, "batch": {"size": 2},
        "output": {"type": "file", "fileName": "../x"}, "tests": [{"input": "1 2", "output": "3"}]})
}

#[test]
fn cphs_files_are_read_and_other_files_are_refused() {
    let project = Project::new();
    project.file(".cph/.a.cpp_0f.prob", companions("A. Sum").to_string()).file("hw.sh", SH);
    project.sh("import . --out sum").exits(1).says("set output_file");
    project.sh("run sum -s hw.sh").says("256 MiB");
    for (text, cause) in [
        ("{\"tests\": [", "not valid JSON"),
        ("{}", "has no tests"),
        ("Dear class", "not a file of VPL's"),
    ] {
        project.file("bad", text).sh("import bad --out none").exits(2).says(cause);
        assert!(!project.path("none").exists());
    }
}

#[test]
fn a_cph_file_that_gives_no_tests_does_not_stop_the_others() {
    let project = Project::new();
    project
        .file(".cph/.b.py_0f.prob", r#"{"name": "B", "tests": []}"#)
        .file(".cph/.c.py_0f.prob", r#"{"name": "#);
    project.sh("import . --out all").exits(2).says("no samples");
    project
        .file(".cph/.a.py_0f.prob", companions("A. Sum").to_string())
        .file(".cph/.d.py_0f.prob", companions("D. Max").to_string())
        .sh("import . --out all")
        .says("Wrote all/a-sum: 1 case from CPH.")
        .says("Wrote all/d-max")
        .says(".b.py_0f.prob")
        .says(".c.py_0f.prob");
}

#[test]
fn the_listener_takes_a_contest_from_the_extension_and_nothing_from_a_page() {
    let project = Project::new();
    let mut child = project.spawn("import --listen --port 0 --once");
    let (mut printed, mut line) = (BufReader::new(child.stdout.take().unwrap()), String::new());
    printed.read_line(&mut line).unwrap();
    let address = line.split(' ').nth(2).unwrap().trim_end_matches('.');
    assert!(address.starts_with("127.0.0.1:"), "{line}");
    for (origin, name, status) in [
        ("https://example.org", "page", "400"),
        ("moz-extension://a", "../A + B", "200"),
        ("moz-extension://a", "A, B", "200"),
    ] {
        let (mut stream, body) =
            (std::net::TcpStream::connect(address).unwrap(), companions(name).to_string());
        let request = format!(
            "POST / HTTP/1.1\r\nOrigin: {origin}\r\nContent-Length: {}\r\n\r\n{body}",
            body.len()
        );
        stream.write_all(request.as_bytes()).unwrap();
        let mut reply = [0; 12];
        stream.read_exact(&mut reply).unwrap();
        assert!(reply.ends_with(status.as_bytes()));
    }
    assert!(child.wait().unwrap().success());
    assert_eq!(project.read("cases/a-b/sample/1.in"), "1 2\n");
    assert_eq!(project.read("cases/a-b-2/sample/1.out"), "3\n");
    assert!(!project.path("cases/page").exists());
}
