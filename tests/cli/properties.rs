//! What must hold of the marks on problems of every kind, for hand-ins that a seed lays out.

use std::collections::BTreeMap;

use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use serde_json::Value;

use crate::support::{Project, have};

/// A kind of problem: its settings, the teacher's other files, and the reference's files.
struct Kind {
    name: &'static str,
    tool: &'static str,
    settings: &'static str,
    given: &'static [(&'static str, &'static str)],
    right: &'static [(&'static str, &'static str)],
}

const CASES: &str = "cases = [{ input = \"1 2\\n\", expected = \"3\" }, { input = \"5 0\\n\", expected = \"5\", hidden = true }]\n";
const PYTHON: &[(&str, &str)] = &[
    (
        "calc.py",
        "from sums import add\nif __name__ == '__main__':\n    print(add(*map(int, input().split())))\n",
    ),
    ("sums.py", "def add(a, b):\n    return a + b\n"),
];
const C_ADD: (&str, &str) = ("sums.c", "int add(int a, int b) { return a + b; }\n");
const C_MAIN: &str = "#include <stdio.h>\nint add(int, int);\nint main(void) { int a, b; if (scanf(\"%d %d\", &a, &b) != 2) return 1; printf(\"%d\\n\", add(a, b)); }\n";
const TEST: (&str, &str) = (
    "test_calc.py",
    "from calc import add\ndef test_sum(): assert add(2, 3) == 5\ndef test_zero(): assert add(2, 0) == 2\n",
);

const SHELL: &[(&str, &str)] = &[("calc.sh", "read a b; echo $((a + b))\n")];
const POLYGON: &str = r#"<problem short-name="sum"><judging><testset name="tests">
<input-path-pattern>tests/%d</input-path-pattern><answer-path-pattern>tests/%d.a</answer-path-pattern>
<tests><test sample="true" points="3"/><test points="7"/></tests></testset></judging>
<assets><checker type="testlib"><source path="check.sh"/></checker></assets></problem>"#;

const KINDS: &[Kind] = &[
    Kind {
        name: "typed",
        tool: "sh",
        given: &[],
        right: SHELL,
        settings: "mode = 'terminal'\ncompare = 'numbers'\n{cases}",
    },
    Kind {
        name: "filed",
        tool: "sh",
        given: &[],
        settings: "input_file = 'i'\noutput_file = 'o'\n{cases}",
        right: &[("calc.sh", "read a b < i; echo $((a + b)) > o\n")],
    },
    Kind {
        name: "talking",
        tool: "sh",
        right: SHELL,
        settings: "interactor = { program = 'ask.sh', protocol = 'kattis' }\n{cases}",
        given: &[("ask.sh", "cat $1; read sum; [ \"$sum\" = $(cat $2) ] && exit 42; exit 43\n")],
    },
    Kind {
        name: "tapped",
        tool: "sh",
        right: SHELL,
        settings: "tests = [{ command = ['sh', 't.sh'], report = 'tap', files = ['t.sh'] }]",
        given: &[(
            "t.sh",
            "echo 1..2; echo ok 1 - starts\n[ \"$(echo 1 2 | sh calc.sh)\" = 3 ] || printf 'not '; echo ok 2 - adds\n",
        )],
    },
    Kind {
        name: "kattis",
        tool: "sh",
        right: SHELL,
        settings: "",
        given: &[
            ("problem.yaml", "validator_flags: float_tolerance 0.1\n"),
            ("data/sample/1.in", "1 2\n"),
            ("data/sample/1.ans", "3.01\n"),
            ("data/secret/1.in", "5 0\n"),
            ("data/secret/1.ans", "5\n"),
        ],
    },
    Kind {
        name: "polygon",
        tool: "sh",
        right: SHELL,
        settings: "",
        given: &[
            ("problem.xml", POLYGON),
            ("check.sh", "[ \"+$(cat $2)\" = $(cat $3) ]\n"),
            ("tests/1", "1 2\n"),
            ("tests/1.a", "+3\n"),
            ("tests/2", "5 0\n"),
            ("tests/2.a", "+5\n"),
        ],
    },
    Kind {
        name: "cms",
        tool: "sh",
        right: SHELL,
        settings: "",
        given: &[
            ("task.yaml", "infile: ''\noutfile: ''\n"),
            ("gen/GEN", "#ST: 0\n1\n#ST: 100\n2\n3\n"),
            ("input/input0.txt", "1 2\n"),
            ("output/output0.txt", " 3\n"),
            ("input/input1.txt", "5 0\n"),
            ("output/output1.txt", "5\n"),
            ("input/input2.txt", "4 1\n"),
            ("output/output2.txt", "5\n"),
        ],
    },
    Kind { name: "modules", tool: "python3", settings: "{cases}", given: &[], right: PYTHON },
    Kind {
        name: "linked",
        tool: "gcc",
        settings: "{cases}",
        given: &[],
        right: &[("calc.c", C_MAIN), C_ADD],
    },
    Kind {
        name: "driven",
        tool: "gcc",
        settings: "driver = 'driver.c'\n{cases}",
        given: &[("driver.c", C_MAIN)],
        right: &[C_ADD],
    },
    Kind {
        name: "called",
        tool: "python3",
        given: &[],
        right: PYTHON,
        settings: "mode = 'call'\ncases = [{ input = 'add(1, 2)', expected = '3' }, { input = 'add(5, 0)', expected = '5' }]\n",
    },
    Kind {
        name: "provided",
        tool: "sh",
        settings: "provide = ['zero.txt']\n{cases}",
        given: &[("zero.txt", "0\n")],
        right: &[("calc.sh", "read a b; echo $((a + b + $(cat zero.txt)))\n")],
    },
    Kind {
        name: "tested",
        tool: "pytest",
        settings: "[[tests]]\nframework = 'pytest'\nfiles = ['test_calc.py']\n",
        given: &[TEST],
        right: PYTHON,
    },
    Kind {
        name: "mixed",
        tool: "pytest",
        given: &[TEST],
        right: PYTHON,
        settings: "{cases}[[tests]]\nframework = 'pytest'\nfiles = ['test_calc.py']\n[[checks]]\nname = 'style'\nforbid = ['eval']\npoints = 5\n",
    },
];

/// So many students hand in a copy of the reference. Two more go wrong.
const COPIERS: usize = 2;

fn write_references(project: &Project, kinds: &[&Kind], sum: &str) {
    for Kind { name, right, .. } in kinds {
        for (file, text) in *right {
            project.file(format!("cases/{name}/right/{file}"), text.replace("a + b", sum));
        }
    }
}

/// A problem of each kind in `cases`, and in `class` the hand-ins for all of them.
fn course(kinds: &[&Kind], seed: u64) -> Project {
    let (project, mut random) = (Project::new(), ChaCha8Rng::seed_from_u64(seed));
    write_references(&project, kinds, "a + b");
    for Kind { name, settings, given, .. } in kinds {
        let settings =
            format!("time_limit = 20\nreference = 'right'\n{}", settings.replace("{cases}", CASES));
        for (file, text) in given.iter().chain([&("problem.toml", &*settings)]) {
            project.file(format!("cases/{name}/{file}"), text);
        }
    }
    for student in 0..COPIERS + 2 {
        let top = ["", "course/", "course-main/weeks/"].choose(&mut random).unwrap();
        if random.random_bool(0.5) {
            project.file(format!("class/s{student}/{top}README.md"), "# My work\n");
        }
        for Kind { name, tool, right, .. } in kinds {
            let line_end = if *tool != "sh" && random.random_bool(0.5) { "\r\n" } else { "\n" };
            let sum = match student {
                ..COPIERS => "a + b",
                COPIERS => "a - b",
                _ => ["a * b", "a +* b"].choose(&mut random).unwrap(),
            };
            for (file, text) in *right {
                let text = text.replace("a + b", sum).replace('\n', line_end);
                project.file(format!("class/s{student}/{top}{name}/{file}"), text);
            }
        }
    }
    project
}

fn grade(project: &Project, cases: &str, out: &str) -> Value {
    let said = project.sh(&format!("grade class --cases {cases} --out {out}")).text();
    assert!(project.path(out).exists(), "{said}");
    project.json(format!("{out}/report.json"))
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], |all| all)
}

fn results<'a>(report: &'a Value, problem: &'a str) -> impl Iterator<Item = &'a Value> {
    list(&report["results"]).iter().filter(move |result| result["problem"] == problem)
}

/// Each student's status, score and maximum.
fn marks<'a>(report: &'a Value, problem: &'a str) -> Vec<[&'a Value; 3]> {
    Vec::from_iter(
        results(report, problem).map(|own| ["status", "score", "max_score"].map(|key| &own[key])),
    )
}

/// The verdict of one result on each visible case.
fn verdicts(report: &Value, problem: &str, at: usize) -> BTreeMap<String, Value> {
    let info = list(&report["problems"]).iter().find(|info| info["name"] == problem).unwrap();
    let cases =
        list(&results(report, problem).nth(at).unwrap()["cases"]).iter().zip(list(&info["cases"]));
    let visible = cases.filter(|(_, info)| info["hidden"] != true);
    visible.map(|(case, _)| (case["name"].to_string(), case["verdict"].clone())).collect()
}

fn is_about(diagnostic: &Value, result: &Value) -> bool {
    let about = &diagnostic["about"];
    let fits = |key: &str, own: &str| about[key].is_null() || about[key] == result[own];
    let passes = |case: &Value| case["name"] == about["case"] && case["verdict"] == "AC";
    fits("student", "submission")
        && fits("problem", "problem")
        && !list(&result["cases"]).iter().any(passes)
}

#[test]
fn marks_are_true_alone_together_in_a_kit_and_beside_a_doubt() {
    let kinds = Vec::from_iter(KINDS.iter().filter(|kind| have(kind.tool)));
    let project = course(&kinds, 21);
    let together = grade(&project, "cases", "together");
    project.sh("kit cases").exits(0);
    let in_kit = [0, COPIERS].map(|student| {
        (student, project.sh(&format!("run kit/cases -s class/s{student} --json -")).report())
    });

    for Kind { name, .. } in &kinds {
        let all = marks(&together, name);
        assert_eq!(all.len(), COPIERS + 2, "{name}");
        for (at, [status, score, max]) in all.iter().enumerate() {
            assert!(*status == "final" && (score == max) == (at < COPIERS), "{name}: {all:?}");
        }
        let alone = grade(&project, &format!("cases/{name}"), &format!("alone-{name}"));
        assert_eq!(marks(&alone, name), all, "{name}");
        for (student, report) in &in_kit {
            let visible = verdicts(&together, name, *student);
            assert_eq!(
                visible.values().any(|verdict| verdict == "WA"),
                *student == COPIERS,
                "{name}"
            );
            assert_eq!(verdicts(report, name, 0), visible, "{name}");
        }
    }

    // Now each reference fails a case, which one student fails too.
    write_references(&project, &kinds, "a - b");
    let doubted = grade(&project, "cases", "doubted");
    let doubts = list(&doubted["diagnostics"]).iter().filter(|one| one["effect"] == "withholds");
    for Kind { name, .. } in &kinds {
        let is_in_doubt = |result: &&Value| doubts.clone().any(|one| is_about(one, result));
        let in_doubt = Vec::from_iter(results(&doubted, name).filter(is_in_doubt));
        assert!(!in_doubt.is_empty(), "{name}: {}", doubted["diagnostics"]);
        assert!(in_doubt.iter().all(|result| result["status"] != "final"), "{name}");
    }
}
