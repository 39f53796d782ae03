//! Other tools' tests become problems that give the same marks.

use std::io::{BufRead, BufReader, Read, Write};

use serde_json::json;

use super::*;

/// The verdicts of a program that prints this, whatever its input.
fn printing(project: &Project, output: &str) -> String {
    project.file("hw.sh", format!("printf %s {}", shlex::try_quote(output).unwrap()));
    project.sh("run cases -s hw.sh --json -").verdicts().join(" ")
}

#[test]
fn the_shape_of_a_vpl_output_picks_the_comparison() {
    let rows: [(&str, &[&str], &[&str]); 8] = [
        ("\"a b\"", &["a b", "a b\n"], &["a b \n", "a b\n\n", "A b", "x a b"]),
        ("*\"b\"", &["a b\n"], &["b a"]),
        ("/^h.$/i", &["HI"], &["hi\n", "x\nhi"]),
        ("1 2.5", &["x=1, y=2.50001\n"], &["1 2.6", "0 1 2.5"]),
        ("* 4 -2", &["Enter 2 numbers: 4 and -2!"], &["4 2", "14 -2", "4 -2 1"]),
        (
            "It is Even",
            &["Number? it is: EVEN.\n"],
            &["it is uneven", "bit is even", "it is even now"],
        ),
        ("yes\noutput=\"1\"", &["Oh, YES!", "1\n"], &["eyes", "1 "]),
        ("", &["nothing"], &["0"]),
    ];
    for (expected, right, wrong) in rows {
        let project = Project::new();
        project
            .file("vpl_evaluate.cases", format!("Case = one\r\nInput =\r\nOutput ={expected}\r\n"));
        project.sh("import . --out cases").exits(0);
        for (outputs, verdict) in [(right, "AC"), (wrong, "WA")] {
            for output in outputs {
                assert_eq!(printing(&project, output), verdict, "{output:?} for {expected:?}");
            }
        }
    }
}

#[test]
fn vpl_reductions_become_points_and_the_rest_is_named() {
    let project = Project::new();
    let cases = "case=two lines\nprogram arguments='a b' c\ninput=1\n2\noutput=\"a b:1 2\"\ngrade \
                 reduction=75%\ncase=fails\nfail message=Try again\ninput=\noutput=never\ngrade \
                 reduction=5\ncase=other\nvariation=B\ncolour=red\noutput=1\n";
    project.file("a.cases", cases).file("class/ann.sh", "echo $1:$(cat); exit 3");
    let ran = project.sh("import a.cases --out cases --out-of 20").exits(0);
    ran.says("variations are left out: B").says("no key that is carried over: 14");
    assert_eq!(graded(&project, "class --cases cases"), ["ann WA 15"]);
    project.sh("import a.cases --out cases").exits(2).says("is there already");

    project.file(
        "b.cases",
        "case=a\noutput=1\ngrade reduction=100%\ncase=b\noutput=2\ngrade reduction=100%\n",
    );
    project.file("class/ann.sh", "echo 1").sh("import b.cases --out all").exits(0);
    assert_eq!(graded(&project, "class --cases all"), ["ann WA 0"]);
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
    let ran = project.sh("import starter --out cases").exits(0);
    ran.says("see that it is installed: sudo apt install gcc").says("\"Ahead\" is left out");
    for (student, add) in [("right", C_ADD), ("wrong", &C_ADD.replace('+', "-"))] {
        hand_in(
            &project,
            student,
            &[("main.c", C_MAIN), ("add.h", C_HEADER), ("add.c", add), ("tests/check.sh", "true")],
        );
    }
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
    project.sh("import c --out cases").exits(0).says("lies outside").says("cases/two");
    hand_in(&project, "ann", &[("hw.sh", SH)]);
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
    project.sh("import . --out sum").exits(0).says("set output_file");
    project.sh("run sum -s hw.sh").exits(0).says("256 MiB");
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
        .exits(0)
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
