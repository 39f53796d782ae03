//! A term of assignments in one folder: nothing is lost, leaked or carried over.

use std::collections::BTreeMap;

use crate::intake::week::{rows, unzipped};
use crate::support::*;

const DUE: &str = "[grading]\ndue = '2027-03-01 23:59'\ntime_zone = 'UTC'\nlate = { per_day = '10%', cutoff = '3d' }\n";

fn totals(project: &Project, folder: &str) -> String {
    let rows = rows(project, &format!("{folder}/grades.csv"), "submission");
    Vec::from_iter(rows.iter().map(|(name, row)| format!("{name}={}", row["total"]))).join(" ")
}

/// Assignment N asks for its input with N after it. Ann is right, and Bo on one case of two.
fn term() -> Project {
    let project = Project::new();
    for week in 1..=3 {
        for case in ["a", "b"] {
            project.case(
                &format!("hw{week}/{case}"),
                format!("{case}\n"),
                format!("{case}{week}\n"),
            );
        }
        project.file(format!("in{week}/ann.sh"), format!("read a; echo ${{a}}{week}"));
        project.file(format!("in{week}/bo.sh"), format!("echo a{week}"));
    }
    project
}

fn grade(project: &Project, week: usize, flags: &str) -> Ran {
    project.sh(&format!("grade in{week} --cases hw{week} {flags}"))
}

#[test]
fn three_assignments_in_one_folder_each_keep_their_own_policy_and_decisions() {
    let project = term();
    let name = || project.json("results/report.json")["assignment"].as_str().unwrap().to_owned();
    let expect = |folder: &str, ann: f64, bo: f64| {
        assert_eq!(totals(&project, folder), format!("ann={ann} bo={bo}"))
    };
    project.file("config.toml", "[grading]\nadjust = 'adjust.csv'\n");
    let mut sheet =
        String::from("student,assignment,submitted,style,override,extra,waive_late,reason,TA\n");
    let mut decide = |rows: String| {
        sheet += &rows;
        project.file("adjust.csv", &sheet);
    };

    project.file("hw1/problem.toml", DUE);
    grade(&project, 1, "--similar").exits(0).says("2 students held");
    let first = name();
    decide(format!("ann,{first},2027-03-03 10:00,,,,,,Kim\nbo,{first},,,70,,,appeal,Lee\n"));
    project.sh("merge results --config config.toml").exits(0).says("passed over: TA");
    project.sh("merge results --config hw1/problem.toml").exits(2).says("takes a config.toml");
    expect("results", 100.0 - 2.0 * 10.0, 70.0);

    project.file("hw2/problem.toml", "[grading]\nmanual = { style = 10 }\n");
    grade(&project, 2, "")
        .exits(0)
        .says("are kept in results/earlier/hw1")
        .says("2 students to mark");
    decide(format!("ann,{},,8,,,,,\nbo,hw2,,4,,-1.5,,no name on it,\n", name()));
    grade(&project, 2, "").exits(0).says("tests 50 + style 4 - extra 1.5 = 52.5");
    expect("results", 100.0 + 8.0, 50.0 + 4.0 - 1.5);

    project
        .file("hw3/problem.toml", DUE.replace("03-01", "03-15"))
        .file("mail/new.sh", "read a; echo ${a}3");
    project.file("third.csv", "student,submitted,waive_late,hand_in\nann,2027-04-01,yes,\nbo,2027-03-16 09:00,,mail/new.sh\n");
    grade(&project, 3, "--adjust third.csv").exits(0);
    expect("results", 100.0, 100.0 - 10.0);
    assert!(!project.path("results/similar.html").exists());

    // Rows that name no assignment are known by the results that they went into.
    grade(&project, 2, "--adjust third.csv --out beside").exits(2).says("that were made for hw3");
    assert!(!project.path("beside").exists());

    // The first one's folder moves, and later one of its cases is corrected so that Ann fails it.
    std::fs::rename(project.path("hw1"), project.path("old")).unwrap();
    project.sh("grade in1 --cases old").exits(0).says("earlier/hw3");
    project
        .file("old/b.out", "other\n")
        .file("adjust.csv", "student,assignment,override\nann,hw2,1\n");
    project.sh("grade in1 --cases old").exits(0).says("decisions on 2 students still apply");
    assert_eq!(name(), first);
    expect("results", 50.0 - 2.0 * 10.0, 70.0);
    expect("results/earlier/hw2", 108.0, 52.5);
    expect("results/earlier/hw3", 100.0, 90.0);
    assert!(
        project.path("results/similar.html").exists()
            && !project.path("results/earlier/hw1").exists()
    );
}

#[test]
fn whatever_the_teacher_writes_into_the_results_is_still_there() {
    const FILES: [&str; 7] = [
        "grades.csv",
        "feedback/ann.txt",
        "adjust-template.csv",
        "index.html",
        "notes.txt",
        "feedback/mine.txt",
        "partial/grades.csv",
    ];
    let (project, mut state, mut written) = (term(), 25u64, Vec::new());
    let mut pick = |choices: usize| {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (state >> 33) as usize % choices
    };
    grade(&project, 1, "").exits(0);
    for round in 0..14 {
        for file in [0; 2].map(|_| format!("results/{}", FILES[pick(FILES.len())])) {
            let old = std::fs::read_to_string(project.path(&file)).unwrap_or_default();
            project.file(&file, old + written.push_mut(format!("<{round} {file}>")));
        }
        match pick(5) {
            0 => project.sh("merge results"),
            1 => grade(&project, 1 + pick(2), "--filter a"),
            _ => grade(&project, 1 + pick(3), ""),
        }
        .exits(0);
        let files = walkdir::WalkDir::new(project.path("results")).into_iter().flatten();
        let all: String = files.flat_map(|file| std::fs::read_to_string(file.path())).collect();
        assert!(written.iter().all(|words| all.contains(words)), "round {round}");
    }
}

#[test]
fn a_deadline_that_lies_unread_or_is_another_assignments_gives_no_mark() {
    let project = term();
    project.file("in1/config.toml", DUE);
    grade(&project, 1, "").exits(2).says("--config in1/config.toml");
    assert!(!project.path("results").exists());
    project.file("one/config.toml", DUE).file("one/a.sh", "read a; echo ${a}1");
    Ran::of(
        project
            .line("grade . --cases ../hw1 --out ../g --gradescope ../g.json")
            .current_dir(project.path("one")),
    )
    .exits(0);
    assert_eq!(project.json("g.json")["score"], 100.0);

    std::fs::rename(project.path("in1/config.toml"), project.path("config.toml")).unwrap();
    project.file("a.csv", "student,assignment,submitted\nann,hw1,2027-03-02 10:00\nann,hw2,2027-03-09\nbo,hw2,2027-02-01\n");
    grade(&project, 1, "--adjust a.csv").exits(0);
    assert_eq!(totals(&project, "results"), "ann=90 bo=");
    for _ in 0..2 {
        grade(&project, 2, "--adjust a.csv").exits(0).says("the deadline that hw1 had");
        assert_eq!(totals(&project, "results"), "ann= bo=50");
    }
    // Once the file has the second's deadline, a regrade of the first keeps its own.
    project.file("config.toml", DUE.replace("03-01", "03-08"));
    grade(&project, 2, "--adjust a.csv").exits(0);
    assert_eq!(totals(&project, "results"), "ann=90 bo=50");
    grade(&project, 1, "--adjust a.csv").exits(0).says("keeps its own policy");
    assert_eq!(totals(&project, "results"), "ann=90 bo=");
}

#[test]
fn the_latest_attempt_before_the_students_own_cutoff_counts() {
    let project = Project::echoing(&["cases/1"]);
    for (attempt, program) in [
        ("ann_attempt_2027-03-01-23-59-40", RIGHT),
        ("ann_attempt_2027-03-09-10-00-00", WRONG),
        ("bo_attempt_2027-03-09-10-00-00", RIGHT),
    ] {
        project.file(format!("class/Lab_{attempt}_a.sh"), program);
    }
    project.file("config.toml", DUE).sh("grade class").exits(0);
    assert_eq!(totals(&project, "results"), "ann=100 bo=0");
    project
        .file("a.csv", "student,due\nann,2027-03-10\n")
        .sh("merge results --adjust a.csv")
        .says("has not been judged yet");
    project.sh("grade class --only ann").exits(0);
    assert_eq!(totals(&project, "results"), "ann=0 bo=0");
}

#[test]
fn a_regrade_from_review_keeps_what_merge_changed_and_a_withdrawn_entry_is_judged_again() {
    let project = Project::echoing(&["cases/1"]);
    project.file("class/ann.sh", RIGHT).file("class/bo/a.sh", RIGHT).file("class/bo/b.sh", WRONG);
    project
        .file("a.csv", "student,override,entry\nann,77,\nbo,,b.sh\n")
        .sh("grade class --adjust a.csv")
        .exits(0);
    assert_eq!(totals(&project, "results"), "ann=77 bo=0");
    project.file("b.csv", "student,override\nann,99\n").sh("merge results --adjust b.csv").exits(0);
    assert_eq!(totals(&project, "results"), "ann=99 bo=");
    project.sh("grade --stored-terms class --adjust a.csv --only bo").exits(0);
    assert_eq!(totals(&project, "results"), "ann=99 bo=100");
}

#[test]
fn moodles_own_deadlines_count_in_any_language_and_old_feedback_is_replaced() {
    let project = Project::echoing(&["cases/1"]);
    for name in ["Ada_1", "Bo_2", "Cy_3"] {
        project.file(format!("class/{name}_assignsubmission_file_/a.sh"), RIGHT);
    }
    let english = "Grade,Full name,Identifier,Status,Due date,Maximum grade,Last modified (submission),Feedback comments\n\
        ,Ada,Participant 1,Draft (not submitted) - Extension granted until: 5 March 2027 11:59 PM,,10.0,4 March 2027 9:00 AM,\
        Hi.Feedback for Ada   score 0/100   (End of this feedback)Bye.\n\
        ,Bo,Participant 2,Submitted for grading,5 March 2027 11:59 PM,10.0,4 March 2027 9:00 AM,\n\
        ,Cy,Participant 3,Submitted for grading,1 March 2027 11:59 PM,10.0,4 March 2027 9:00 AM,\n\
        ,Di,Participant 4,No submission - Extension granted until: 5 March 2199 11:59 PM,,10.0,-,\n\
        ,Ed,Participant 5,No submission,,10.0,-,\n";
    let german = "ID;Name;Status;Ab;Fällig;Letzte;Bewertung;Skala;Geändert (Abgabe);Geändert (Bewertung)\n\
        Teilnehmer/in1;Ada;Entwurf - Verlängert bis: Freitag, 5. März 2027, 23:59;;;;;Nein   Ja;4. März 2027, 09:00;-\n\
        Teilnehmer/in2;Bo;Abgegeben;;Freitag, 5. März 2027, 23:59;;;Nein   Ja;4. März 2027, 09:00;-\n\
        Teilnehmer/in3;Cy;Abgegeben;;Montag, 1. März 2027, 23:59;;;Nein   Ja;4. März 2027, 09:00;-\n\
        Teilnehmer/in4;Di;Keine Abgabe - Verlängert bis: 5. März 2199, 23:59;;;;;Nein   Ja;-;-\n\
        Teilnehmer/in5;Ed;Keine Abgabe;;;;;Nein   Ja;-;-\n";
    project.file("config.toml", DUE);
    for (sheet, name, grade, marks) in
        [(german, "Name", "Bewertung", ",,,,"), (english, "Full name", "Grade", "10,10,7,,")]
    {
        project
            .file("m.csv", sheet)
            .sh("grade class --moodle m.csv")
            .exits(0)
            .says("the extension runs until 2199");
        let totals = rows(&project, "results/grades.csv", "name")
            .into_values()
            .map(|row| row["total"].clone());
        assert_eq!(Vec::from_iter(totals), ["100", "100", "70", "", "0"]);
        let cells =
            rows(&project, "results/moodle.csv", name).into_values().map(|row| row[grade].clone());
        assert_eq!(Vec::from_iter(cells).join(","), marks);
    }
    let comment = &rows(&project, "results/moodle.csv", "Full name")["Ada"]["Feedback comments"];
    assert!(
        comment.starts_with("Hi.<pre>")
            && comment.ends_with("</pre>Bye.")
            && !comment.contains(" 0/100"),
        "{comment}"
    );
    assert!(
        unzipped(&project, "results/feedback-moodle.zip")
            .contains_key("Ada_1_assignsubmission_file_/feedback.txt")
    );
}

#[test]
fn a_canvas_group_that_is_marked_one_by_one_has_a_mark_each_and_one_impersonal_file() {
    let project = Project::echoing(&["cases/1"]);
    for file in ["oakada_11_901_a.sh", "elmbo_12_901_a.sh", "fircy_13_902_a.sh"] {
        project.file(format!("class/{file}"), RIGHT);
    }
    project
        .file("class/fircy_13_903_report.pdf", "%PDF-1.4\n")
        .file("class/mailed.sh", RIGHT)
        .file("c.csv", "HW (7),Section,ID,Student\n10,,,Points Possible\n,X,11,\"Oak, Ada\"\n,X,12,\"Elm, Bo\"\n,X,13,\"Fir, Cy\"\n,X,14,Ash\n,X,15,Yew\n")
        .file("a.csv", "student,override,comment,hand_in\n11,50,Get well.,\n13,,Neat.,\n14,,,class/mailed.sh\n")
        .sh("grade class --canvas c.csv --adjust a.csv --strict")
        .exits(0)
        .never_says("mailed fits no");
    assert_eq!(
        project.read("results/canvas.csv"),
        "Student,ID,Section,HW (7)\nPoints Possible,,,10\n\"Oak, Ada\",11,X,5\n\"Elm, Bo\",12,X,10\n\"Fir, Cy\",13,X,10\nAsh,14,X,10\n"
    );
    let returned: BTreeMap<_, _> = unzipped(&project, "results/feedback-canvas.zip");
    assert_eq!(
        Vec::from_iter(returned.keys()),
        ["elmbo_12_901_feedback.txt", "fircy_13_902_feedback.txt", "oakada_11_901_feedback.txt"]
    );
    assert!(
        returned["fircy_13_902_feedback.txt"].contains("Neat.")
            && returned.values().all(|text| !text.contains("Get well"))
    );
}

#[test]
fn a_workbook_reads_like_its_csv_and_one_that_unpacks_to_too_much_is_refused() {
    let project = Project::echoing(&["cases/1"]);
    let text =
        |at: &str, words: &str| format!(r#"<c r="{at}" t="inlineStr"><is><t>{words}</t></is></c>"#);
    let tabs = std::cell::Cell::new(1);
    let workbook = |cells: String| {
        let sheets = r#"<sheet name="S" sheetId="1" r:id="r"/>"#.repeat(tabs.get());
        let relation = |kind: &str, target: &str| {
            format!(
                r#"<Relationships><Relationship Id="r" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/{kind}" Target="{target}"/></Relationships>"#
            )
        };
        project.zip("a.xlsx", &[
            ("_rels/.rels", relation("officeDocument", "xl/workbook.xml").as_bytes()),
            ("xl/workbook.xml", format!(r#"<workbook xmlns:r="r"><sheets>{sheets}</sheets></workbook>"#).as_bytes()),
            ("xl/_rels/workbook.xml.rels", relation("worksheet", "worksheets/s.xml").as_bytes()),
            ("xl/styles.xml", br#"<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="22"/><xf numFmtId="9"/></cellXfs></styleSheet>"#),
            ("xl/worksheets/s.xml", format!("<worksheet><sheetData><row>{cells}</row></sheetData></worksheet>").as_bytes()),
        ]).sh("grade class --adjust a.xlsx")
    };
    project.file("class/101.sh", RIGHT).file("config.toml", DUE);
    let header = text("B2", "Student") + &text("C2", "submitted") + &text("E2", "extra");
    // 46448.5 is noon on 2 March 2027.
    let row =
        r#"<c r="B4"><v>101</v></c><c r="C4" s="1"><v>46448.5</v></c><c r="E4"><v>2.5</v></c>"#;
    workbook(header.clone() + row).exits(0);
    assert_eq!(totals(&project, "results"), "101=92.5");
    workbook(header.clone() + &text("B7", "101") + &text("E7", "much"))
        .exits(2)
        .says("a.xlsx, row 7");
    workbook(String::from_iter((1..2000).map(|row| text(&format!("XFD{row}"), "x"))))
        .exits(2)
        .says("more than 16 MiB");
    workbook(header.clone() + &row.replace(r#""E4""#, r#""E4" s="2""#)).exits(2).says("250%");
    tabs.set(2);
    workbook(header + row).exits(2).says("could both be meant");
}
