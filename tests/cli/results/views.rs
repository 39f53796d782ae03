//! Every view shows the same mark for each student, or the same lack of one.

use proptest::prelude::*;
use serde_json::{Value, json};

use crate::support::*;

const CASES: usize = 3;

#[derive(Clone, Debug)]
enum Fate {
    Ran(Vec<&'static str>),
    Unbuilt,
    Held,
    Fault,
    Missing,
}

fn fates() -> impl Strategy<Value = Fate> {
    let verdict =
        prop_oneof![12 => Just("AC"), 4 => Just("WA"), 1 => Just("JE"), 1 => Just("SKIP")];
    prop_oneof![
        8 => prop::collection::vec(verdict, CASES).prop_map(Fate::Ran),
        3 => prop::sample::select(&[Fate::Unbuilt, Fate::Held, Fate::Fault, Fate::Missing]),
    ]
}

impl Fate {
    fn verdicts(&self, interrupted: bool) -> Vec<&str> {
        let as_run = |verdict: &&'static str| {
            if *verdict == "SKIP" && !interrupted { "RE" } else { verdict }
        };
        match self {
            Self::Ran(verdicts) => verdicts.iter().map(as_run).collect(),
            _ => vec!["SKIP"; CASES],
        }
    }

    /// Each case is worth 10 points.
    fn score(&self) -> usize {
        10 * self.verdicts(true).iter().filter(|verdict| **verdict == "AC").count()
    }

    fn mark(&self, interrupted: bool) -> Option<usize> {
        let is_open = |verdict: &&str| ["JE", "SKIP"].contains(verdict);
        match self {
            Self::Held | Self::Fault => None,
            Self::Ran(_) if self.verdicts(interrupted).iter().any(is_open) => None,
            _ => Some(self.score()),
        }
    }

    fn result(&self, student: usize, problem: usize, interrupted: bool) -> Value {
        let verdicts = self.verdicts(interrupted);
        let by_cases =
            ["JE", "WA", "RE", "SKIP", "AC"].into_iter().find(|own| verdicts.contains(own));
        let (verdict, message) = match self {
            Self::Ran(_) => (by_cases.unwrap(), None),
            Self::Unbuilt | Self::Held => ("CE", Some("why")),
            Self::Fault => ("JE", Some("why")),
            Self::Missing => ("MISSING", None),
        };
        let case = |(at, verdict): (usize, &&str)| {
            json!({
                "name": at.to_string(), "verdict": verdict, "message": null, "cached": false,
                "cpu_ms": 1, "wall_ms": 1, "memory_bytes": 1, "exit_code": 0, "signal": null,
            })
        };
        json!({
            "submission": format!("s{student}"), "problem": format!("p{problem}"), "verdict": verdict,
            "score": self.score(), "max_score": 10 * CASES, "message": message,
            "needs_review": matches!(self, Self::Held), "student": { "id": format!("{}", 700 + student) },
            "cases": Value::from_iter(verdicts.iter().enumerate().map(case)),
        })
    }
}

/// The cell under `heading` in the row that holds `key`.
fn cell(sheet: &str, key: &str, heading: &str) -> Option<f64> {
    let mut reader = csv::Reader::from_reader(sheet.as_bytes());
    let column = reader.headers().unwrap().iter().position(|own| own == heading).unwrap();
    let row = reader.records().flatten().find(|row| row.iter().any(|own| own == key))?;
    row[column].parse().ok()
}

fn captured(text: &str, pattern: &str) -> Option<f64> {
    regex::Regex::new(pattern).unwrap().captures(text)?[1].parse().ok()
}

proptest! {
    #![proptest_config(super::seeded(24))]

    #[test]
    fn all_views_agree_on_each_mark(class in prop::collection::vec([fates(), fates()], 1..6), interrupted: bool) {
        let (project, mut results) = (Project::new(), Vec::new());
        let mut book = "Student,ID,Section,Lab (1)\nPoints Possible,,,60\n".to_owned();
        for (student, fates) in class.iter().enumerate() {
            results.extend((0..2).map(|problem| fates[problem].result(student, problem, interrupted)));
            book += &format!("s{student},{},A,\n", 700 + student);
        }
        let stored = json!({ "schema": 1, "complete": !interrupted, "sandbox": "full", "command": "grade", "results": results });
        project.file("stored.json", stored.to_string()).file("book.csv", book);
        let terminal = project.sh("merge stored.json --markdown marks.md --canvas book.csv").stdout;
        let (report, grades) = (project.json("results/report.json"), project.read("results/grades.csv"));
        let page = project.read("results/index.html");
        let page = page.split_once("id=\"class\">").unwrap().1.split_once("</script>").unwrap().0;
        let page: Value = serde_json::from_str(page).unwrap();
        prop_assert_eq!(project.path("results/canvas.csv").exists(), !interrupted);

        for (at, fates) in class.iter().enumerate() {
            let (name, marks) = (format!("s{at}"), fates.each_ref().map(|fate| fate.mark(interrupted).map(|mark| mark as f64)));
            let total: Option<f64> = marks.into_iter().sum();
            prop_assert_eq!(report["students"][at]["total"].as_f64(), total);
            prop_assert_eq!(page["students"][at]["total"].as_f64(), total);
            prop_assert_eq!(cell(&grades, &name, "total"), total);
            if !interrupted {
                let filled = project.read("results/canvas.csv");
                prop_assert_eq!(cell(&filled, &(700 + at).to_string(), "Lab (1)"), total);
            }
            let row = terminal.lines().find(|line| line.starts_with(&name)).unwrap();
            let numbers: Vec<f64> = row.split_whitespace().flat_map(str::parse).collect();
            prop_assert_eq!(numbers, Vec::from_iter(marks.into_iter().chain([total]).flatten()));
            let feedback = project.read(format!("results/feedback/{name}.txt"));
            for (problem, mark) in marks.into_iter().enumerate() {
                prop_assert_eq!(cell(&grades, &name, &format!("p{problem}")), mark);
                prop_assert_eq!(page["students"][at]["results"][problem]["score"].as_f64(), mark);
                prop_assert_eq!(captured(&feedback, &format!(r"p{problem}\n=+\n.*score (\d+)")), mark);
                let row = format!(r"\| {name} \| p{problem} \| \S+ \| (\d+)/");
                prop_assert_eq!(captured(&project.read("marks.md"), &row), mark);
            }
        }
    }
}

#[test]
fn a_mark_just_short_of_full_is_below_it_in_every_view() {
    let project = Project::echoing(&["cases/large/1", "cases/small/1"]);
    project
        .file(
            "cases/problem.toml",
            "[groups.large]\npoints = 99.999\n[groups.small]\npoints = 0.001",
        )
        .file("class/s1.sh", "echo 0")
        .file("book.csv", "Student,ID,Section,Lab (1)\nPoints Possible,,,1\ns1,7,A,\n");
    project.sh("grade class --canvas book.csv").exits(0).says("99.99");
    assert_eq!(cell(&project.read("results/grades.csv"), "s1", "total"), Some(99.99));
    assert_eq!(cell(&project.read("results/canvas.csv"), "s1", "Lab (1)"), Some(0.99));
    assert!(project.read("results/feedback/s1.txt").contains("score 99.99/100"));
    project.sh("grade class --gradescope scope.json").exits(0);
    assert_eq!(project.json("scope.json")["score"], 99.99);
}

#[test]
fn a_report_replaces_only_an_earlier_one_of_its_kind() {
    let project = Project::echoing(&["cases/1"]);
    project.file("hw.ipynb", "{\"cells\": []}");
    for flag in ["--json", "--junit", "--markdown"] {
        project.sh(&format!("run -s cat.sh {flag} hw.ipynb")).exits(2).says("would be replaced");
    }
    assert_eq!(project.read("hw.ipynb"), "{\"cells\": []}");
    for _ in 0..2 {
        project.sh("run -s cat.sh --json a --junit b --markdown c --gradescope d").exits(0);
    }
}
