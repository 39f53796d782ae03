//! `similar`, and `--similar` of `grade` and `merge`.

use serde_json::{Value, json};

use crate::browser::Browser;
use crate::support::*;

const TERMS: [&str; 6] = ["total", "count", "(total + 1)", "(count % 7)", "-total", "N"];
const SIGNS: [&str; 6] = ["+", "-", "*", "&", "|", "^"];

/// Each language's function, with `NAME` and `BODY` to fill in, and how it writes a step and a comment.
const LANGUAGES: [(&str, &str, &str, &str); 9] = [
    ("c", "int NAME(int total, int count) {\nBODY return total; }\n", "STEP;", "//"),
    ("cpp", "auto NAME(long total, long count) -> long {\nBODY return total; }\n", "STEP;", "//"),
    (
        "java",
        "class NAME { int of(int total, int count) {\nBODY return total; } }\n",
        "STEP;",
        "//",
    ),
    ("kt", "fun NAME() {\nBODY}\n", "STEP", "//"),
    ("py", "def NAME(total, count):\nBODY  return total\n", "  STEP", "#"),
    ("rs", "fn NAME(mut total: i32, mut count: i32) {\nBODY}\n", "STEP;", "//"),
    ("go", "func NAME(total int, count int) {\nBODY}\n", "STEP", "//"),
    ("js", "function NAME(total, count) {\nBODY}\n", "STEP", "//"),
    ("sh", "NAME() {\nBODY}\n", "((STEP))", "#"),
];

/// A function of eight steps that no other seed has.
fn function(extension: &str, seed: usize) -> String {
    let (_, frame, step, _) = LANGUAGES.iter().find(|language| language.0 == extension).unwrap();
    let line = |at: usize| {
        let choices = *blake3::hash(format!("{seed} {at}").as_bytes()).as_bytes();
        let pick = |from: &[&'static str], at: usize| from[usize::from(choices[at]) % from.len()];
        let terms: String =
            (1..6).map(|at| format!("{} {} ", pick(&TERMS, at), pick(&SIGNS, at + 8))).collect();
        let assignment = format!("{} = {terms}N", pick(&TERMS[..2], 0));
        step.replace("STEP", &assignment.replace('N', &choices[20].to_string())) + "\n"
    };
    frame
        .replace("NAME", &format!("work{seed}"))
        .replace("BODY", &(0..8).map(line).collect::<String>())
}

fn source(extension: &str, seeds: [usize; 2]) -> String {
    seeds.map(|seed| function(extension, seed)).concat()
}

/// Eight students who worked alone, and `copier`, who disguised the work of `s0` and split it in two.
fn class(extension: &str) -> Project {
    let project = Project::new();
    for at in 0..8 {
        project.file(format!("class/s{at}.{extension}"), source(extension, [2 * at, 2 * at + 1]));
    }
    let comment = LANGUAGES.iter().find(|language| language.0 == extension).unwrap().3;
    for (file, seed) in [("a", 1), ("b", 0)] {
        let renamed = function(extension, seed)
            .replace("total", "sum")
            .replace("count", "n")
            .replace("work", "mine");
        project.file(
            format!("class/copier/{file}.{extension}"),
            renamed.replace('\n', &format!(" {comment} it's mine\r\n\r\n")),
        );
    }
    project
}

fn standing_out(report: &Value) -> Vec<String> {
    let pairs = report["pairs"].as_array().unwrap();
    let scores: Vec<f64> = pairs.iter().map(|pair| pair["score"].as_f64().unwrap()).collect();
    assert!(
        scores.is_sorted_by(|a, b| a >= b)
            && scores.iter().all(|score| (0.0..=1.0).contains(score))
    );
    let high = pairs.iter().filter(|pair| pair["stands_out"] == true);
    high.map(|pair| format!("{} {}", pair["a"].as_str().unwrap(), pair["b"].as_str().unwrap()))
        .collect()
}

fn compared(project: &Project, flags: &str) -> Value {
    project.sh(&format!("similar {flags} --json -")).exits(0).report()
}

#[test]
fn a_disguised_copy_stands_out_in_every_language_with_no_compiler() {
    for (extension, ..) in LANGUAGES {
        let project = class(extension);
        let report = Ran::of(project.line("similar class --json -").env("PATH", "/nowhere"))
            .exits(0)
            .report();
        assert_eq!(standing_out(&report), ["copier s0"], "{extension}");
        assert!(
            report["pairs"][0]["score"].as_f64().unwrap() > 0.95,
            "{extension}: {}",
            report["pairs"][0]
        );
        assert_eq!(report["too_short"], false);
    }
}

#[test]
fn the_terminal_ranks_pairs_and_groups_and_names_what_it_left_out() {
    let project = class("py");
    project
        .file("class/third.py", utf16(&source("py", [0, 1])))
        .file("class/paper/essay.pdf", "%PDF-1.4")
        .file("class/huge/table.py", "0,\n".repeat(400_000));
    project
        .sh("similar class")
        .exits(0)
        .says("3 programs, score 1.00: copier, s0, third")
        .says("10 programs make 45 pairs")
        .says("3 stand out")
        .says("huge: table.py is not compared")
        .says("no source file could be read: huge, paper")
        .says("similarity/index.html");
    assert_eq!(
        project.json("similarity/similar.json")["groups"][0]["members"],
        json!(["copier", "s0", "third"])
    );
    assert_eq!(compared(&project, "class --min-score 0.9")["pairs"].as_array().unwrap().len(), 3);
}

#[test]
fn starter_code_counts_for_nothing() {
    let project = Project::new();
    project.file("given/start.c", source("c", [50, 51]));
    for (name, own) in [("a", 1), ("b", 2)] {
        project.file(format!("class/{name}.c"), source("c", [50, 51]) + &function("c", own));
    }
    assert_eq!(standing_out(&compared(&project, "class")), ["a b"]);
    for starter in ["given", "given/start.c"] {
        assert_eq!(
            standing_out(&compared(&project, &format!("class --starter {starter}"))),
            [""; 0]
        );
    }
}

#[test]
fn earlier_years_are_compared_with_this_one_but_not_with_each_other() {
    let project = class("c");
    let (old, reused) = (source("c", [70, 71]), source("c", [6, 7]));
    project.file("2025/x.c", &old).file("2025/y.c", &old);
    project.zip("2026.zip", &[("x.c", old.as_bytes()), ("s3.c", reused.as_bytes())]);
    let report = compared(&project, "class --earlier 2025 --earlier 2026.zip");
    assert_eq!(standing_out(&report), ["copier s0", "s3 2026/s3"]);
    assert_eq!(report["pairs"][1]["earlier"], true);
}

#[test]
fn a_short_exercise_is_called_so() {
    let project = Project::new();
    for name in ["a", "b", "c"] {
        project
            .file(format!("class/{name}.py"), "a, b = map(int, input().split())\nprint(a + b)\n");
    }
    project.sh("similar class").exits(0).says("too short");
    assert_eq!(project.json("similarity/similar.json")["too_short"], true);
}

#[test]
fn bad_flags_are_refused_and_nobody_s_page_is_replaced() {
    let project = class("c");
    project.file("site/index.html", "mine").file("notes/read.txt", "words");
    project.sh("similar class --out site").exits(2).says("choose another --out");
    assert_eq!(project.read("site/index.html"), "mine");
    project.sh("similar class --min-score 80").exits(2).says("from 0 to 1");
    project.sh("similar class --starter absent").exits(2).says("absent");
    project.sh("similar class --starter notes").exits(2).says("no source file");
    project.sh("similar class --earlier class").exits(2).says("the submissions themselves");
    project.sh("similar absent").exits(2).says("absent");
    for _ in 0..2 {
        project
            .sh("similar class --out class/report")
            .exits(0)
            .says("9 programs")
            .never_says("warning");
    }
}

/// As [`class`] in shell, where all but two echo their input, and those two print one wrong answer.
fn graded_class() -> Project {
    let project = class("sh");
    project.case("cases/1", "1\n", "1\n");
    for at in 1..8 {
        let name = format!("class/s{at}.sh");
        project.file(&name, project.read(&name) + "cat\n");
    }
    std::fs::remove_dir_all(project.path("class/copier")).unwrap();
    project.file("class/s0.sh", source("sh", [0, 1]) + "echo 41\n");
    project.file("class/copier.sh", source("sh", [1, 0]).replace("total", "sum") + "echo 41\n");
    project
}

#[test]
fn grading_adds_behaviour_and_changes_no_mark_and_no_feedback() {
    let project = graded_class();
    project.sh("grade class --out plain").exits(0);
    project
        .sh("grade class --similar")
        .exits(0)
        .says("same wrong output on case 1, which nobody else prints");
    let report = project.json("results/similar.json");
    assert_eq!(standing_out(&report), ["copier s0"]);
    assert_eq!(report["pairs"][0]["same_wrong_output"], json!(["1"]));
    assert_eq!(project.read("plain/grades.csv"), project.read("results/grades.csv"));
    let feedback = project.read("results/feedback/copier.txt");
    assert!(!feedback.contains("s0") && !feedback.to_lowercase().contains("alike"), "{feedback}");

    project.sh("merge plain --out again --similar").exits(0);
    assert_eq!(project.json("again/similar.json"), report);
    project.sh("grade class --similar --shard 1/2").exits(2).says("merge");
    project.sh("grade class").exits(0);
    assert_eq!(project.json("results/similar.json"), report);
}

#[test]
fn the_page_shows_a_pair_side_by_side_among_all_pairs() {
    if !have("chromium") {
        return;
    }
    let project = graded_class();
    let markup = "# </script><img src=x onerror=injected=1>\n";
    project.file("class/s0.sh", markup.to_owned() + &project.read("class/s0.sh"));
    project.sh("grade class --similar").exits(0);
    let mut page = Browser::new();
    page.open(&project.path("results/index.html")).click("#facts a", "alike");
    page.finds("#facts", "9 programs make 36 pairs").screenshot("similar");
    page.click("#pairs button", "copier and s0").finds("#standing", "place 1 of 36 pairs");
    page.finds("#standing", "same wrong output").finds(".side", markup.trim()).press(&["n"]);
    let chosen = "all('.side').map((side) => side.querySelector('.chosen').textContent.trim())";
    page.sees(chosen, ["work1() {", "work1() {"].as_slice()).screenshot("pair");
    page.sees(
        "all('.side .line:first-of-type').map((line) => 'passage' in line.dataset)",
        [true, false].as_slice(),
    );
    page.reload()
        .finds("#detail-title", "copier and s0")
        .back()
        .sees("all('#detail')[0].open", false);
    page.sees("Boolean(window.injected) || all('img').length", 0).resize(320, 700);
    page.value("all('#pairs')[0].scrollIntoView()");
    page.shows("#pairs tbody th").shows("#pairs tbody td");
    page.click("#back a", "Results").finds("#title", "Results");
}

#[test]
fn each_of_many_identical_copies_is_listed_by_name_and_printed() {
    if !["chromium", "pdftotext"].into_iter().all(have) {
        return;
    }
    let project = graded_class();
    let source = project.read("class/s1.sh") + &"\n".repeat(200) + "# the_last_line\n";
    let mut roster = "id,name\n".to_owned();
    for copy in 0..5 {
        project.file(format!("class/twin{copy}.sh"), &source);
        roster += &format!("twin{copy},Person Number{copy}\n");
    }
    project.file("roster.csv", roster).sh("similar class --roster roster.csv").exits(0);
    let mut page = Browser::new();
    page.open(&project.path("similarity/index.html")).sees("all('#back')[0].hidden", true);
    for copy in 0..5 {
        page.search(&format!("Number{copy}, Person"));
        page.sees("texts('#pairs tbody td')[0]", "1.00 stands out");
    }
    page.click("#pairs button", "Person Number4 (twin4)").finds(".side", "the_last_line");
    assert!(page.printed().contains("the_last_line"));
}

#[test]
fn members_of_one_team_are_no_pair() {
    let project = graded_class();
    project.file("adjust.csv", "student,team\ncopier,Red\ns0,red\n");
    assert_eq!(standing_out(&compared(&project, "class")), ["copier s0"]);
    assert_eq!(standing_out(&compared(&project, "class --adjust adjust.csv")), [""; 0]);
    project.sh("grade class --similar --adjust adjust.csv").exits(0);
    assert_eq!(standing_out(&project.json("results/similar.json")), [""; 0]);
}

#[test]
fn printing_nothing_is_no_shared_mistake() {
    let project = Project::new();
    project.case("cases/1", "1\n", "1\n");
    project.file("class/a.sh", source("sh", [0, 1])).file("class/b.sh", source("sh", [1, 0]));
    project
        .sh("grade class --similar")
        .exits(0)
        .says("1 stands out")
        .never_says("same wrong output");
}

#[test]
fn a_copy_is_found_in_a_notebook_a_text_file_and_beside_other_work() {
    let (project, copied) = (class("py"), source("py", [2, 3]));
    let notebook = json!({ "cells": [{ "cell_type": "code", "source": copied }] });
    project.file("class/book/hw.ipynb", notebook.to_string());
    project.file("class/text/hw.py.txt", source("py", [4, 5]));
    project.file("class/more/hw.py", source("py", [6, 7]));
    for lab in 20..30 {
        project.file(format!("class/more/lab{lab}.py"), source("py", [2 * lab, 2 * lab + 1]));
    }
    let mut found = standing_out(&compared(&project, "class"));
    found.sort();
    assert_eq!(found, ["book s1", "copier s0", "more s3", "s2 text"]);
}
