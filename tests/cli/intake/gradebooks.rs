//! An import of `canvas.csv` or `moodle.csv` changes this assignment's marks, and nothing else.

use super::week::{rows, unzipped};
use crate::support::*;

const HALF: &[u8] = b"echo 0\n";

fn class(files: &[(&str, &[u8])]) -> Project {
    let project = Project::echoing(&["cases/1", "cases/2"]);
    project.zip("d.zip", files);
    project
}

#[test]
fn canvas_gets_only_the_graded_column_and_the_rows_with_a_new_mark() {
    let project = class(&[
        ("aone_11_101_a.sh", RIGHT),
        ("btwo_12_102_a.sh", HALF),
        ("cthree_99_103_a.sh", RIGHT),
        ("dfour_14_104_a.sh", RIGHT),
    ]);
    let export = "Student,ID,Section,Notes,HW 1 (7),HW 2 (8),Total\nPoints Possible,,,,10,5,(read only)\n\"A, One\",11,X,n,3,,\n\"B, Two\",12,X,,4,1.00,\n\
        \"C, Three\",13,X,,,,\n\"D, Four\",14,X,,,EX,\nKept,15,X,,,4.5,\nAbsent,16,X,,,,\n\"Student, Test\",17,X,,,,\n";
    project
        .file("c.csv", export)
        .sh("grade d.zip --canvas c.csv")
        .exits(2)
        .says("--column: HW 1 (7), HW 2 (8)");
    project
        .sh("grade d.zip --roster c.csv --canvas c.csv --column 'hw 2'")
        .exits(0)
        .says("cthree_99 fits no single row")
        .says("btwo_12 already has 1.00 in the gradebook, which canvas.csv changes to 2.5")
        .says("15 already has 4.5")
        .says("dfour_14 already has EX");
    assert_eq!(
        project.read("results/canvas.csv"),
        "Student,ID,Section,HW 2 (8)\nPoints Possible,,,5\n\"A, One\",11,X,5\n\"B, Two\",12,X,2.5\nAbsent,16,X,0\n"
    );

    let refill = |points: &str| {
        project
            .file("c.csv", export.replace("10,5", points))
            .sh("merge results --canvas c.csv --column 'HW 2'")
    };
    refill("10,#REF!").exits(2).says("not a number");
    refill("10,0.00").exits(0).says("worth 0 points");
    assert!(!rows(&project, "results/canvas.csv", "ID").contains_key("11"));
    refill("10,\"5,00\"").exits(0);
    assert_eq!(rows(&project, "results/canvas.csv", "ID")["12"]["HW 2 (8)"], "2,5");
}

#[test]
fn a_canvas_groups_other_members_get_no_zero_and_see_nothing_personal() {
    let project = class(&[("team1_11_101_a.sh", RIGHT)]);
    project.file("c.csv", "LastName,FirstName,ID,Section,HW (7)\nPoints Possible,,,,10\nOak,Ada,11,X,\nElm,Bo,12,X,\nFir,Cy,13,X,\n");
    project.sh("grade d.zip --roster c.csv --canvas c.csv").exits(0).says("may be in a group");
    assert_eq!(rows(&project, "results/canvas.csv", "ID").len(), 2);
    project
        .file("a.csv", "student,team,comment,excused\n11,T,For Ada alone,\nBo Elm,t,,\n13,,,yes\n")
        .sh("merge results --adjust a.csv --canvas c.csv --strict")
        .exits(0);
    assert!(
        project
            .read("results/canvas.csv")
            .ends_with("Oak,Ada,11,X,10\nElm,Bo,12,X,10\nFir,Cy,13,X,EX\n")
    );
    let returned = unzipped(&project, "results/feedback-canvas.zip");
    assert!(
        returned.len() == 1 && !returned["team_11_101_feedback.txt"].contains("Ada"),
        "{returned:?}"
    );
    assert!(!returned["team_11_101_feedback.txt"].contains('?'));
    project
        .file("a.csv", "student,comment\n11,For Ada alone\n")
        .sh("grade d.zip --adjust a.csv --out alone")
        .exits(0)
        .says("a group may receive that file");
    assert!(
        !unzipped(&project, "alone/feedback-canvas.zip")["team_11_101_feedback.txt"]
            .contains("Ada")
    );
}

#[test]
fn a_moodle_teams_mark_goes_to_its_members_whoever_has_its_number() {
    let project = class(&[
        ("Otter_12_assignsubmission_file/a.sh", RIGHT),
        ("Reiher_77_assignsubmission_file/a.sh", HALF),
    ]);
    let row = |number, name, group| {
        format!("Teilnehmer/in{number};{name};Zur Bewertung abgegeben;{group};;5,00;-;-;Gut\n")
    };
    let header = "Titel;;\nID;Vollständiger Name;Status;Gruppe;Bewertung;Bestwertung;Zuletzt geändert (Abgabe);Zuletzt geändert (Bewertung);Feedback als Kommentar\n";
    project.file(
        "m.csv",
        [
            header,
            &row(11, "Ada", "Otter"),
            &row(12, "Bo", "Reiher"),
            &row(13, "Cy", "Otter"),
            &row(14, "Di", "Reiher"),
        ]
        .concat(),
    );
    for commands in [
        &["grade d.zip --moodle m.csv"][..],
        &["grade d.zip", "merge results --moodle m.csv"],
        &["grade d.zip --roster m.csv --moodle m.csv"],
    ] {
        commands.iter().for_each(|command| _ = project.sh(command).exits(0));
        let filled = rows(&project, "results/moodle.csv", "ID");
        assert_eq!(
            Vec::from_iter(filled.values().map(|row| &row["Bewertung"])),
            ["5", "2,5", "5", "2,5"]
        );
        assert!(filled.values().all(|row| row["Feedback als Kommentar"].starts_with("Gut<pre>")));
        // Number 12 is also Bo's, who must not get the other team's file.
        assert_eq!(
            Vec::from_iter(unzipped(&project, "results/feedback-moodle.zip").into_keys()),
            ["Reiher_77_assignsubmission_file/feedback.txt"]
        );
    }
}

#[test]
fn moodles_scales_decimals_locks_and_lateness_are_respected() {
    let project = class(&[
        ("Ada_11_assignsubmission_file/a.sh", HALF),
        ("Bo_12_assignsubmission_file/a.sh", RIGHT),
    ]);
    let fill = |heading: &str, most: &str| {
        let sheet = format!(
            "Identifier,Full name,Status,Grade,{heading},Grade can be changed\nParticipant 11,Ada,Submitted for grading - 2 days late,,{most},Yes\nParticipant 12,Bo,Submitted for grading,,{most},No\n"
        );
        let ran = project.file("m.csv", sheet).sh("grade d.zip --moodle m.csv").exits(0);
        (
            ran,
            Vec::from_iter(
                rows(&project, "results/moodle.csv", "Identifier")
                    .into_values()
                    .map(|row| row["Grade"].clone()),
            ),
        )
    };
    for (heading, most, words, mark) in [
        ("Maximum grade", "5.0", "locked", "2.5"),
        ("Maximum grade", "7", "whole points", "4"),
        ("Scale", "\"No\nYes\"", "scale", ""),
    ] {
        let (ran, marks) = fill(heading, most);
        ran.says(words);
        assert_eq!(marks, [mark, ""]);
    }
    assert_eq!(
        Vec::from_iter(
            rows(&project, "results/grades.csv", "submission")
                .into_values()
                .map(|row| row["late"].clone())
        ),
        ["yes", ""]
    );
}

#[test]
fn brightspace_takes_feedback_in_the_folder_of_the_latest_attempt() {
    let (earlier, later) =
        ("7-88 - Ada Oak - 2 March, 2027 915 AM/", "7-88 - Ada Oak - 10 March, 2027 105 PM/");
    let project = class(&[(&format!("{earlier}a.sh"), WRONG), (&format!("{later}a.sh"), RIGHT)]);
    assert_eq!(graded(&project, "d.zip"), ["Ada Oak_7 AC 100"]);
    assert!(
        unzipped(&project, "results/feedback-brightspace.zip")[&format!("{later}feedback.txt")]
            .contains("Ada Oak")
    );
}

#[test]
fn a_classroom_team_shares_its_repository_and_its_time() {
    let project = class(&[("hw-submissions/hw-otters/a.sh", RIGHT)]);
    let row = |login, id| format!("{login},{id},hw-otters,2027-03-02 12:00:00 UTC,otters\n");
    project.file("g.csv", ["github_username,roster_identifier,student_repository_name,submission_timestamp,group_name\n", &row("ada", "s1"), &row("bo", "s2")].concat());
    project
        .file(
            "config.toml",
            "[grading]\ndue = 2027-03-01\ntime_zone = 'UTC'\nlate = { flat = '25%' }",
        )
        .sh("grade d.zip --roster g.csv")
        .exits(0);
    assert_eq!(
        Vec::from_iter(
            rows(&project, "results/grades.csv", "id")
                .into_iter()
                .map(|(id, row)| id + " " + &row["total"])
        ),
        ["s1 75", "s2 75"]
    );
}
