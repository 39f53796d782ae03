//! `grade`: who is found, and whose row of a gradebook a mark goes to.

mod gradebooks;
mod held;
mod kit;
pub mod week;

use crate::support::*;

#[test]
fn a_file_a_folder_or_a_zip_is_a_student_and_nothing_is_dropped_in_silence() {
    let project = Project::echoing(&["cases/1"]);
    project
        .file("class/s1.sh", RIGHT)
        .file("class/s2/deep/a.sh", WRONG)
        .zip("class/s10.zip", &[("wrap/a.sh", RIGHT), ("__MACOSX/wrap/._a.sh", b"")]);
    project
        .file("class/s3.sh", RIGHT)
        .file("class/s3/a.sh", WRONG)
        .file("class/notes.pdf", "")
        .file("class/s4/essay.docx", "");
    std::fs::create_dir(project.path("class/s5")).unwrap();
    project
        .sh("grade class --dry-run")
        .exits(0)
        .says("Shell: a.sh")
        .says("notes.pdf is not a program")
        .says("s3 and s3.sh have one name");
    assert!(!project.path("results").exists());
    assert_eq!(
        graded(&project, "class"),
        [
            "s1 AC 100",
            "s2 WA 0",
            "s3 WA 0",
            "s3.sh AC 100",
            "s4 HELD 0",
            "s5 MISSING 0",
            "s10 AC 100"
        ]
    );
    assert!(project.read("results/grades.csv").contains("review: there is no source file"));
}

#[test]
fn platforms_downloads_give_names_ids_lateness_and_the_latest_attempt() {
    type Download<'a> = (&'a [(&'a str, &'a [u8])], Option<&'a str>, &'a str, bool);
    let downloads: [Download; 7] = [
        (
            &[
                ("onestudent_LATE_11_900_main.sh", WRONG),
                ("onestudent_LATE_11_1000_main-1.sh", RIGHT),
            ],
            Some("onestudent"),
            "11",
            true,
        ),
        (&[("LATE_anon_x7k_900_main.sh", RIGHT)], None, "x7k", true),
        (&[("Student One_11_assignsubmission_file/a.sh", RIGHT)], Some("Student One"), "11", false),
        (&[("Student One_11_assignsubmission_file_a.sh", RIGHT)], Some("Student One"), "11", false),
        (
            &[
                ("HW_1_s1_attempt_2026-01-02-09-00-00_b.sh", WRONG),
                ("HW_1_s1_attempt_2026-01-02-10-00-00_a.sh", RIGHT),
                ("HW_1_s1_attempt_2026-01-02-10-00-00.txt", b"Name: Student One (s1)\r\n"),
            ],
            Some("Student One"),
            "s1",
            false,
        ),
        (
            &[
                ("11-25 - Student One - Sep 24, 2026 926 PM/a.sh", RIGHT),
                ("11-25 - Student One - Sep 24, 2026 1015 AM/a.sh", WRONG),
                ("index.html", b""),
            ],
            Some("Student One"),
            "11",
            false,
        ),
        (
            &[
                ("hw-1-submissions/hw-1-s1/a.sh", RIGHT),
                ("hw-1-submissions/hw-1-s1/README.md", b""),
            ],
            None,
            "s1",
            false,
        ),
    ];
    for (entries, name, id, late) in downloads {
        let project = Project::echoing(&["cases/1"]);
        let marks = graded(project.zip("d.zip", entries), "d.zip");
        assert!(marks.len() == 1 && marks[0].ends_with("AC 100"), "{marks:?}");
        assert_eq!(
            project.json("results/report.json")["results"][0]["student"],
            serde_json::json!({ "name": name, "id": id, "late": late })
        );
    }
}

#[test]
fn a_bad_zip_or_a_link_costs_only_its_own_submission() {
    let project = Project::echoing(&["cases/1"]);
    project
        .file("class/a.sh", RIGHT)
        .zip("class/b.zip", &[("../out.sh", RIGHT)])
        .zip("class/c.zip", &[("/abs.sh", RIGHT)])
        .file("class/d.zip", "torn");
    project
        .zip("class/e.zip", &[("a.sh", RIGHT), ("zeros", &vec![0; 65 << 20])])
        .file("cases/1.out", "0\n\n");
    let mut linked =
        zip::ZipWriter::new(std::fs::File::create(project.path("class/f.zip")).unwrap());
    linked
        .add_symlink("a.sh", "../../cases/1.out", zip::write::SimpleFileOptions::default())
        .unwrap();
    linked.finish().unwrap();
    std::os::unix::fs::symlink("../cases/1.out", project.path("class/g.sh")).unwrap();
    project
        .sh("grade class")
        .exits(0)
        .says("b: the submission was refused")
        .says("64 MiB")
        .says("links are not followed: g.sh");
    assert_eq!(
        project.marks("results/report.json"),
        ["a AC 100", "b HELD 0", "c HELD 0", "d HELD 0", "e HELD 0", "f HELD 0", "g HELD 0"]
    );
}

#[test]
fn names_in_old_code_pages_are_read_properly() {
    let project = Project::echoing(&["cases/1"]);
    let mut bytes = zip(&[("all/WXYZ.sh", RIGHT), ("all/QueRy.sh", RIGHT)]);
    for (plain, coded) in [(&b"WXYZ"[..], &b"\xc7\xd1\xb1\xdb"[..]), (b"QueRy", b"\xb0\xa1_01")] {
        while let Some(at) = bytes.windows(plain.len()).position(|window| window == plain) {
            bytes[at..at + plain.len()].copy_from_slice(coded);
        }
    }
    assert_eq!(graded(project.file("d.zip", bytes), "d.zip"), ["가_01 AC 100", "한글 AC 100"]);
}

#[test]
fn files_are_matched_to_problems_by_name_alias_or_number() {
    let project =
        Project::echoing(&["cases/castle-defense/1", "cases/new-game/1", "cases/new-game-2/1"]);
    project
        .file("class/a/Main_17135.sh", RIGHT)
        .file("class/a/new_game.sh", WRONG)
        .file("class/a/NewGame2.sh", RIGHT);
    project.file("class/b/boj17837/main.sh", RIGHT).file("class/b/mystery.sh", RIGHT);
    // These cases are not the built-in problems' own, so their references would fail them.
    for problem in ["castle-defense", "new-game", "new-game-2"] {
        project.file(format!("cases/{problem}/problem.toml"), "reference = '../../cat.sh'");
    }
    project
        .sh("grade class")
        .exits(0)
        .says("b: not matched to a problem, so not graded: mystery.sh");
    assert_eq!(
        project.marks("results/report.json"),
        ["a AC 100", "a WA 0", "a AC 100", "b HELD 0", "b HELD 0", "b AC 100"]
    );
    assert_eq!(graded(&project, "class --cases cases/new-game")[0], "a WA 0");
}

#[test]
fn rosters_read_alike_however_they_are_saved() {
    let project = Project::echoing(&["cases/1"]);
    project.file("class/s1.sh", RIGHT).file("class/s9.sh", RIGHT);
    let rosters = [
        b"id,name\ns1,\"One, \xc3\x89\"\ns2,Two\n".to_vec(),
        b"Course list;;\r\n;;\r\nName;Student ID;\r\nOne, \xc9;S1;\r\n;;\r\nTwo;s2;\r\n".to_vec(),
        utf16("ID\tName\r\ns1\tOne, É\r\n\r\ns2\tTwo\r\n"),
    ];
    for roster in rosters {
        project
            .file("r.csv", roster)
            .sh("grade class --roster r.csv")
            .exits(0)
            .says("s9 is not on the roster");
        assert_eq!(
            project.marks("results/report.json"),
            ["s1 AC 100", "s2 MISSING 0", "s9 AC 100"]
        );
        assert!(project.read("results/grades.csv").contains("s1,\"One, É\""));
    }
    project
        .zip("r.xlsx", &[("sheet", b"")])
        .sh("grade class --roster r.xlsx")
        .exits(2)
        .says("save the sheet as CSV");
}
