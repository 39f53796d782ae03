//! `grade`: who is found, what they are given, and what is written.

use crate::support::*;

const RIGHT: &[u8] = b"cat\n";
const WRONG: &[u8] = b"echo wrong\n";

fn graded(project: &Project, line: &str) -> Vec<String> {
    project.sh(&format!("grade {line}")).exits(0);
    project.marks("results/report.json")
}

#[test]
fn a_file_a_folder_or_a_zip_is_a_student_and_nothing_is_dropped_in_silence() {
    let project = Project::echoing(&["cases/1"]);
    project
        .file("class/s1.sh", RIGHT)
        .file("class/s2/deep/a.sh", WRONG)
        .zip(
            "class/s10.zip",
            &[("wrap/a.sh", RIGHT), ("__MACOSX/wrap/._a.sh", b"")],
        );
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
            "s4 CE 0",
            "s5 MISSING 0",
            "s10 AC 100"
        ]
    );
    assert!(
        project
            .read("results/grades.csv")
            .contains("review: there is no source file")
    );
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
        (
            &[("Student One_11_assignsubmission_file/a.sh", RIGHT)],
            Some("Student One"),
            "11",
            false,
        ),
        (
            &[("Student One_11_assignsubmission_file_a.sh", RIGHT)],
            Some("Student One"),
            "11",
            false,
        ),
        (
            &[
                ("HW_1_s1_attempt_2026-01-02-09-00-00_b.sh", WRONG),
                ("HW_1_s1_attempt_2026-01-02-10-00-00_a.sh", RIGHT),
                (
                    "HW_1_s1_attempt_2026-01-02-10-00-00.txt",
                    b"Name: Student One (s1)\r\n",
                ),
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
        assert!(
            marks.len() == 1 && marks[0].ends_with("AC 100"),
            "{marks:?}"
        );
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
        .zip(
            "class/e.zip",
            &[("a.sh", RIGHT), ("zeros", &vec![0; 65 << 20])],
        )
        .file("cases/1.out", "0\n\n");
    let mut linked =
        zip::ZipWriter::new(std::fs::File::create(project.path("class/f.zip")).unwrap());
    linked
        .add_symlink(
            "a.sh",
            "../../cases/1.out",
            zip::write::SimpleFileOptions::default(),
        )
        .unwrap();
    linked.finish().unwrap();
    std::os::unix::fs::symlink("../cases/1.out", project.path("class/g.sh")).unwrap();
    project
        .sh("grade class")
        .exits(0)
        .says("b was refused")
        .says("64 MiB")
        .says("links are not followed: g.sh");
    assert_eq!(
        project.marks("results/report.json"),
        [
            "a AC 100", "b CE 0", "c CE 0", "d CE 0", "e CE 0", "f CE 0", "g CE 0"
        ]
    );
}

#[test]
fn names_in_old_code_pages_are_read_properly() {
    let project = Project::echoing(&["cases/1"]);
    let mut bytes = zip(&[("all/WXYZ.sh", RIGHT), ("all/QueRy.sh", RIGHT)]);
    for (plain, coded) in [
        (&b"WXYZ"[..], &b"\xc7\xd1\xb1\xdb"[..]),
        (b"QueRy", b"\xb0\xa1_01"),
    ] {
        while let Some(at) = bytes
            .windows(plain.len())
            .position(|window| window == plain)
        {
            bytes[at..at + plain.len()].copy_from_slice(coded);
        }
    }
    assert_eq!(
        graded(project.file("d.zip", bytes), "d.zip"),
        ["가_01 AC 100", "한글 AC 100"]
    );
}

#[test]
fn files_are_matched_to_problems_by_name_alias_or_number() {
    let project = Project::echoing(&[
        "cases/castle-defense/1",
        "cases/new-game/1",
        "cases/new-game-2/1",
    ]);
    project
        .file("class/a/Main_17135.sh", RIGHT)
        .file("class/a/new_game.sh", WRONG)
        .file("class/a/NewGame2.sh", RIGHT);
    project
        .file("class/b/boj17837/main.sh", RIGHT)
        .file("class/b/mystery.sh", RIGHT);
    project
        .sh("grade class")
        .exits(0)
        .says("b: not matched to a problem, so not graded: mystery.sh");
    assert_eq!(
        project.marks("results/report.json"),
        [
            "a AC 100",
            "a WA 0",
            "a AC 100",
            "b MISSING 0",
            "b MISSING 0",
            "b AC 100"
        ]
    );
    assert_eq!(
        graded(&project, "class --cases cases/new-game")[0],
        "a WA 0"
    );
}

#[test]
fn rosters_read_alike_however_they_are_saved() {
    let project = Project::echoing(&["cases/1"]);
    project
        .file("class/s1.sh", RIGHT)
        .file("class/s9.sh", RIGHT);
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

#[test]
fn points_follow_groups_and_full_marks_are_exact() {
    let project = Project::echoing(&[
        "cases/each/1",
        "cases/each/2",
        "cases/each/3",
        "cases/all/1",
        "cases/all/2",
        "cases/free/1",
    ]);
    project
        .file("class/a.sh", RIGHT)
        .file("class/b.sh", "tr 04 xx");
    assert_eq!(
        graded(&project, "class --filter each"),
        ["a AC 100", "b WA 66.666667"]
    );
    project.file(
        "cases/problem.toml",
        "[groups.each]\npoints = 30\n[groups.all]\npoints = 70\nscoring = 'all'",
    );
    assert_eq!(graded(&project, "class"), ["a AC 100", "b WA 20"]);
}

#[test]
fn feedback_shows_nothing_of_hidden_cases_or_other_students() {
    let project = Project::new();
    project
        .case("cases/sample/1", "open-input", "open-answer")
        .case("cases/secret/telling-name", "hidden-input", "hidden-answer");
    project
        .file("cases/problem.toml", "[groups.secret]\nhidden = true")
        .file("class/first.sh", "tee /dev/stderr")
        .file("class/other.sh", "tee /dev/stderr");
    graded(&project, "class");
    project
        .file("one/a.sh", "tee /dev/stderr")
        .sh("grade one --out single --gradescope results.json")
        .exits(0);
    for shown in [
        project.read("results/feedback/first.txt"),
        project.read("results.json"),
    ] {
        assert!(shown.contains("open-input") && shown.contains("open-answer"));
        assert!(
            ["hidden-", "telling-name", "other", "cases/"]
                .iter()
                .all(|secret| !shown.contains(secret)),
            "{shown}"
        );
    }
    let gradescope = project.json("results.json");
    assert_eq!(
        (&gradescope["score"], &gradescope["tests"][1]["max_score"]),
        (&0.0.into(), &50.0.into())
    );
}

#[test]
fn names_stay_text_in_the_spreadsheet_and_a_judge_error_is_no_zero() {
    let project = Project::echoing(&["cases/1"]);
    project
        .file("class/=1+1.sh", RIGHT)
        .file("class/a,\"b\" 한.sh", RIGHT)
        .file("class/z.c", "")
        .file("config.toml", "[languages.c]\ncompile = ['no-such-cc']");
    project.sh("grade class").exits(3).says("no-such-cc");
    let sheet = project.read("results/grades.csv");
    let rows: Vec<_> = csv::Reader::from_reader(sheet.as_bytes())
        .into_records()
        .map(Result::unwrap)
        .collect();
    assert_eq!(
        Vec::from_iter(rows.iter().map(|row| (&row[0], &row[5]))),
        [("'=1+1", "100"), ("a,\"b\" 한", "100"), ("z", "")]
    );
    assert!(sheet.starts_with('\u{feff}'));
}

#[test]
fn exported_sheets_are_filled_in_and_scaled() {
    let project = Project::echoing(&["cases/1", "cases/2"]);
    project.zip(
        "d.zip",
        &[
            ("one_11_1_a.sh", RIGHT),
            ("two_12_2_a.sh", b"echo 0"),
            ("three_99_3_a.sh", RIGHT),
        ],
    );
    let canvas = "Student,ID,Section,HW 1 (7),HW 2 (8),Total\nPoints Possible,,,10,5,(read only)\n\"A, One\",11,X,3,,\nTwo,12,X,4,,\nAbsent,13,X,,,\n";
    let moodle = "Titel;;\nID;Vollständiger Name;Status;Bewertung;Bestwertung;Zuletzt geändert\nTeilnehmer/in11;One;x;;5,00;-\nTeilnehmer/in12;Two;x;;5,00;-\n";
    project
        .file("c.csv", canvas)
        .file("m.csv", moodle)
        .sh("grade d.zip --canvas c.csv")
        .exits(2)
        .says("--column: HW 1 (7), HW 2 (8)");
    project
        .sh("grade d.zip --canvas c.csv --column 'hw 2'")
        .exits(0)
        .says("three_99 fits no single row");
    assert_eq!(
        project.read("results/canvas.csv"),
        canvas.replace("3,,", "3,5,").replace("4,,", "4,2.5,")
    );
    project
        .file("c.csv", canvas.replace("10,5", "10,#REF!"))
        .sh("merge results --canvas c.csv --column 'HW 2'")
        .exits(2)
        .says("not a number");
    project.sh("merge results --moodle m.csv").exits(0);
    assert!(
        project
            .read("results/moodle.csv")
            .ends_with("One,x,5,\"5,00\",-\nTeilnehmer/in12,Two,x,\"2,5\",\"5,00\",-\n")
    );
}

fn cached(project: &Project) -> Vec<bool> {
    let report = project.json("results/report.json");
    report["results"]
        .as_array()
        .unwrap()
        .iter()
        .flat_map(|result| result["cases"].as_array().unwrap())
        .map(|case| case["cached"] == true)
        .collect()
}

#[test]
fn a_regrade_runs_only_what_changed_and_says_whose_marks_moved() {
    let project = Project::echoing(&["cases/1", "cases/2"]);
    project.file("class/a.sh", RIGHT).file("class/b.sh", WRONG);
    let regrade = |flags: &str, words: &str, expected: [u8; 4]| {
        project
            .sh(&format!("grade class {flags}"))
            .exits(0)
            .says(words);
        assert_eq!(
            cached(&project),
            expected.map(|is_cached| is_cached == 1),
            "{flags} {words}"
        );
    };
    regrade("", "", [0, 0, 0, 0]);
    regrade("", "No mark moved", [1, 1, 1, 1]);
    project.file("class/b.sh", "cat -");
    regrade("", "WA 0 → AC 100", [1, 1, 0, 0]);
    project.file("cases/2.out", "other");
    regrade("", "2 marks moved", [1, 0, 1, 0]);
    for flags in [
        "--time-limit 3s",
        "--compare tokens",
        "--sandbox off",
        "--no-cache",
    ] {
        regrade(flags, "", [0, 0, 0, 0]);
    }
    project.file(
        "cases/problem.toml",
        "checker = { program = 'check.sh', protocol = 'testlib' }",
    );
    for (checker, mark) in [("exit 0", "AC 100"), ("exit 1", "WA 0")] {
        project.script("cases/check.sh", checker);
        regrade("", &format!("→ {mark}"), [0, 0, 0, 0]);
    }
    std::fs::read_dir(project.cache().join("casejudge-results"))
        .unwrap()
        .flatten()
        .for_each(|log| {
            std::fs::write(
                log.path(),
                std::fs::read_to_string(log.path())
                    .unwrap()
                    .replace("WA", "AC"),
            )
            .unwrap();
        });
    regrade("", "No mark moved", [0, 0, 0, 0]);
    project.sh("cache clear").exits(0);
    regrade("", "", [0, 0, 0, 0]);
    project.script("cases/check.sh", "exit 3");
    for _ in 0..2 {
        project.sh("grade class").exits(3);
        assert_eq!(cached(&project), [false; 4]);
    }
}

#[test]
fn the_cache_is_trimmed_to_its_limit_oldest_first() {
    let project = Project::echoing(&["cases/1"]);
    let builds = || {
        Vec::from_iter(
            std::fs::read_dir(project.cache().join("casejudge-builds"))
                .unwrap()
                .map(|entry| entry.unwrap().path()),
        )
    };
    project
        .file("config.toml", "cache_limit = '1B'")
        .sh("run -s cat.sh")
        .exits(0);
    let old = builds().remove(0);
    std::fs::File::open(&old)
        .unwrap()
        .set_modified(std::time::UNIX_EPOCH)
        .unwrap();
    project
        .script("cat.sh", "cat -")
        .sh("run -s cat.sh")
        .exits(0);
    assert!(builds().len() == 1 && !old.exists());
}

#[test]
fn earlier_results_survive_an_interruption_and_a_killed_run_carries_on() {
    let (project, name) = (
        Project::echoing(&["cases/1"]),
        format!("grade-{}", std::process::id()),
    );
    graded(project.file("class/a.sh", RIGHT), "class");
    let before = project.read("results/report.json");
    project
        .file("class/b.sh", "cat -")
        .file("class/c.sh", format!("cat; exec -a {name} sleep 5"));
    for signal in [rustix::process::Signal::KILL, rustix::process::Signal::INT] {
        let mut child = project.spawn("grade class -j1 --time-limit 30s");
        eventually("the last student runs", || is_running(&name));
        send(&child, signal);
        child.wait().unwrap();
        eventually("it is gone", || !is_running(&name));
        assert_eq!(project.read("results/report.json"), before);
    }
    assert_eq!(
        project.json("results/partial/report.json")["complete"],
        false
    );
    assert_eq!(
        graded(&project, "class --time-limit 30s"),
        ["a AC 100", "b AC 100", "c AC 100"]
    );
    assert_eq!(cached(&project), [true, true, false]);
}

#[test]
fn a_full_disk_is_no_mark_and_the_same_command_carries_on() {
    if confined_levels().contains(&"full") && have("unshare") {
        let project = Project::echoing(&["cases/1"]);
        project.file("class/a.sh", RIGHT).file("small/.keep", "");
        let script = "mount -t tmpfs -o size=512k small small && grade() { \"$0\" grade $1 --cache-dir small/cache --out small/out; echo \"exit $?\"; }
            grade class; cp small/out/report.json before; echo 'cat -' > class/b.sh; head -c 512k /dev/zero > small/filler
            grade class; cmp before small/out/report.json && echo untouched; rm small/filler; grade class; cp small/out/report.json after";
        let ran = Ran::of(
            project
                .program("unshare")
                .args(["-Urm", "sh", "-c", script, BINARY]),
        )
        .says("No space left")
        .says("exit 3\nuntouched");
        assert!(ran.stdout.ends_with("exit 0\n"), "{}", ran.text());
        assert_eq!(project.marks("after"), ["a AC 100", "b AC 100"]);
    }
}

#[test]
fn results_never_replace_the_users_own_files() {
    let project = Project::echoing(&["cases/1"]);
    project
        .file("class/a.sh", RIGHT)
        .file("mine/grades.csv", "mine")
        .sh("grade class --out mine")
        .exits(2)
        .says("grades.csv");
    graded(project.file("class/b.sh", RIGHT), "class");
    std::fs::remove_file(
        project
            .file("results/feedback/notes.txt", "mine")
            .path("class/b.sh"),
    )
    .unwrap();
    graded(&project, "class");
    assert!(
        project.path("results/feedback/notes.txt").exists()
            && !project.path("results/feedback/b.txt").exists()
    );
}

#[test]
fn students_who_fail_alike_are_grouped_and_a_doubtful_answer_is_flagged() {
    let project = Project::echoing(&["cases/1", "cases/2", "cases/3"]);
    ["a", "b", "c"]
        .iter()
        .for_each(|name| _ = project.file(format!("class/{name}.sh"), RIGHT));
    project
        .file("class/d.sh", WRONG)
        .sh("grade class")
        .never_says("Check the expected")
        .never_says("Failing alike");
    project
        .file("cases/2.out", "7")
        .sh("grade class")
        .says("a, b, c: WA on 1 case, the smallest 2")
        .says("Check the expected output of 2: 3 of 3");
}
