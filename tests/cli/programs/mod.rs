//! Which program a hand-in is, and how it is built.

mod choosing;
mod drivers;
mod encodings;
mod import;
mod shapes;

use serde_json::Value;

use crate::support::*;

const PY: &str = "print(sum(map(int, input().split())))\n";
const SH: &str = "read a b; echo $((a + b))\n";
const C_MAIN: &str = "#include <stdio.h>\n#include \"add.h\"\nint main(void) { int a, b; if \
                      (scanf(\"%d %d\", &a, &b) == 2) printf(\"%d\\n\", add(a, b)); }\n";
const C_HEADER: &str = "int add(int a, int b);\n";
const C_ADD: &str = "int add(int a, int b) { return a + b; }\n";

type Files<'a> = &'a [(&'a str, &'a str)];

/// A problem that asks for a sum, with one visible case and three hidden ones.
fn sums() -> Project {
    let project = Project::new();
    project.file("cases/problem.toml", "time_limit = '20s'\n[groups.secret]\nhidden = true\n");
    project.case("cases/sample/1", "1 2\n", "3\n");
    for (name, input, sum) in
        [("2", "20 22\n", "42\n"), ("3", "0 0\n", "0\n"), ("4", "5 4\n", "9\n")]
    {
        project.case(&format!("cases/secret/{name}"), input, sum);
    }
    project
}

fn hand_in(project: &Project, student: &str, files: Files) {
    for (name, text) in files {
        project.file(format!("class/{student}/{name}"), text);
    }
}

struct Graded(Value);

fn grade(project: &Project, flags: &str) -> Graded {
    project.sh(&format!("grade class --cases cases {flags}")).exits(0);
    Graded(project.json("results/report.json"))
}

impl Graded {
    fn of(&self, student: &str) -> &Value {
        let mut results = self.0["results"].as_array().unwrap().iter();
        results.find(|result| result["submission"] == student).unwrap()
    }

    /// What was chosen about something, if anything was.
    fn chose(&self, student: &str, about: &str) -> Option<&str> {
        let mut decisions = self.of(student)["decisions"].as_array()?.iter();
        decisions.find(|decision| decision["about"] == about)?["chose"].as_str()
    }

    #[track_caller]
    fn has(&self, student: &str, status: &str, verdict: &str) -> &Self {
        let result = self.of(student);
        assert!(result["status"] == status && result["verdict"] == verdict, "{result:#}");
        self
    }

    #[track_caller]
    fn all_pass(&self, students: usize) -> &Self {
        let results = self.0["results"].as_array().unwrap();
        assert_eq!(results.len(), students);
        for result in results {
            self.has(result["submission"].as_str().unwrap(), "final", "AC");
        }
        self
    }
}
