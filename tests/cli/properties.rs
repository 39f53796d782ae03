//! What must hold of the marks on problems of every kind, for hand-ins that a seed lays out.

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

const KINDS: &[Kind] = &[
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

/// Each student's status, score and maximum on this problem.
fn marks(report: &Value, problem: &str) -> Vec<(String, String, f64, f64)> {
    let own = report["results"].as_array().unwrap().iter().filter(|own| own["problem"] == problem);
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    own.map(|own| {
        (
            text(&own["submission"]),
            text(&own["status"]),
            own["score"].as_f64().unwrap(),
            own["max_score"].as_f64().unwrap(),
        )
    })
    .collect()
}

#[test]
fn a_copy_of_the_reference_gets_the_full_mark_and_another_problem_changes_no_mark() {
    let mut random = ChaCha8Rng::seed_from_u64(21);
    for kind in KINDS.iter().filter(|kind| have(kind.tool)) {
        let (project, name) = (Project::new(), kind.name);
        let settings = format!(
            "time_limit = 20\nreference = 'right'\n{}",
            kind.settings.replace("{cases}", CASES)
        );
        project.file(format!("cases/{name}/problem.toml"), settings).case(
            "cases/other/1",
            "x\n",
            "x\n",
        );
        kind.given
            .iter()
            .for_each(|(file, text)| _ = project.file(format!("cases/{name}/{file}"), text));
        kind.right
            .iter()
            .for_each(|(file, text)| _ = project.file(format!("cases/{name}/right/{file}"), text));
        for student in 0..5 {
            let top = ["", "", "course/", "course-main/weeks/"].choose(&mut random).unwrap();
            let line_end = ["\n", "\r\n"].choose(&mut random).unwrap();
            let sum = if student < 3 {
                "a + b"
            } else {
                ["a - b", "a * b", "a +* b"].choose(&mut random).unwrap()
            };
            for (file, text) in kind.right {
                let text = text
                    .replace("a + b", sum)
                    .replace('\n', if kind.tool == "sh" { "\n" } else { line_end });
                project.file(format!("class/s{student}/{top}{name}/{file}"), text);
            }
            project.file(format!("class/s{student}/{top}other/other.sh"), "cat\n");
            if random.random_bool(0.5) {
                project.file(format!("class/s{student}/{top}README.md"), "# My work\n");
            }
        }
        let said =
            project.sh(&format!("grade class --cases cases/{name} --out alone")).exits(0).text();
        project.sh("grade class --cases cases --out beside").exits(0);
        let alone = marks(&project.json("alone/report.json"), name);
        assert_eq!(alone, marks(&project.json("beside/report.json"), name), "{name}");
        for (at, (student, status, score, max)) in alone.iter().enumerate() {
            assert_eq!((&**status, score == max), ("final", at < 3), "{student}: {said}");
        }
    }
}
