//! Finding students starts no process, so these tests write a download and read it back.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::base::model::{HoldKind, Id, IdKind, SourceFile, State};

fn is_program(file: &SourceFile) -> bool {
    ["py", "c"].contains(&&*fs::extension(&file.name))
}

struct Download(TempDir);

impl Download {
    /// Each file holds its own name, unless a `=` gives it a text.
    fn of<S: AsRef<str>>(files: &[S]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        for file in files.iter().map(S::as_ref) {
            let (name, text) = file.split_once('=').unwrap_or((file, file));
            fs::write(&folder.path().join("hw-submissions").join(name), text.as_bytes()).unwrap();
        }
        Self(folder)
    }

    fn read(&self, roster: Option<&str>) -> Result<Class> {
        let path = self.0.path().join("roster.csv");
        fs::write(&path, roster.unwrap_or_default().as_bytes())?;
        let roster = roster.map(|_| Roster::load(&path)).transpose()?;
        let intake = Intake { rosters: &Vec::from_iter(&roster), ..Intake::new(&is_program) };
        Class::find(&self.0.path().join("hw-submissions"), &intake)
    }
}

fn shown(share: Share) -> String {
    match share.files {
        Ok(files) => text::listed(files.iter().map(|file| text::name(&file.name))),
        Err(State::Held(hold)) => format!("{:?}", hold.kind),
        Err(other) => format!("{other:?}"),
    }
}

/// Each student as `row (name): files`, or with the kind of the hold.
fn found(files: &[&str], roster: Option<&str>) -> Vec<String> {
    let show = |submission: &Submission| {
        let name = submission.student.as_ref().and_then(|student| student.name.as_ref());
        let matcher = Matcher::new(&[vec!["sum"]], &[]);
        let what = shown(submission.shares(&matcher, &is_program, "", &mut Vec::new()).remove(0));
        format!(
            "{}{}: {what}",
            submission.name,
            name.map(|name| format!(" ({name})")).unwrap_or_default()
        )
    };
    let download = Download::of(files);
    download.read(roster).unwrap().submissions.iter().map(show).collect()
}

#[test]
fn names_that_only_look_like_canvas_join_nobody() {
    for files in [
        ["alice_2026_1_hw.py", "bob_2026_1_hw.py"],
        ["alice_1001_1_hw.py", "bob_1002_1_hw.py"],
        ["cs_101_2041_hw.py", "cs_101_2042_hw.py"],
        ["hw_1_1_ann.py", "hw_1_2_bob.py"],
        ["lab_2026_01_ann.py", "lab_2026_02_bob.py"],
    ] {
        let class = Download::of(&files).read(None).unwrap();
        assert_eq!((&*class.platform.word(), class.submissions.len()), ("plain", 2), "{files:?}");
    }
    let mixed = Download::of(&["a_1_11_x.py", "b_1_12_x.py", "c_3_13_x.py", "d_4_14_x.py"]);
    assert!(mixed.read(None).err().unwrap().to_string().contains("--platform"));
}

#[test]
fn canvas_gives_files_their_names_back_and_loses_none() {
    let files = [
        "a_1_101_hw.v2.py",
        "a_1_102_hw-1.v2.py",
        "b_2_103_part-1.py",
        "b_2_104_part-2.py",
        "c_3_105_hw-3.py=open('level-1.txt')",
        "c_3_106_level-1.txt",
    ];
    assert_eq!(
        found(&files, None),
        ["a_1 (a): hw.v2.py", "b_2 (b): part-1.py, part.py", "c_3 (c): hw.py, level-1.txt"]
    );
}

#[test]
fn attempts_whose_order_is_not_known_are_held() {
    let files = [
        "1-9 - Ann - 3-4-2026 900/a.py",
        "1-9 - Ann - 4-3-2026 900/a.py",
        "2-9 - Bo - 3-4-2026 900/a.py",
    ];
    assert_eq!(found(&files, None), ["Ann_1 (Ann): Attempts", "Bo_2 (Bo): a.py"]);
}

#[test]
fn tool_folders_are_known_by_what_they_hold() {
    let files = [
        "a/hw.py",
        "a/my env/pyvenv.cfg",
        "a/my env/lib/x.py",
        "a/cache/CACHEDIR.TAG",
        "a/cache/x.c",
        "b/pyvenv.cfg",
        "b/bin/x.py",
        "b/hw.py",
        "c/hw.c",
        "c/target/aim.c",
        "c/b/CMakeCache.txt",
        "c/b/x.c",
        "d/pom.xml",
        "d/target/x.c",
        "d/src/target/y.c",
        "target/hw.py",
        "e/node_modules/x.py",
    ];
    assert_eq!(
        found(&files, None),
        [
            "a: hw.py",
            "b: hw.py",
            "c: hw.c, target/aim.c",
            "d: pom.xml, src/target/y.c",
            "e: NoProgram",
            "target: hw.py"
        ]
    );
}

#[test]
fn whoever_handed_in_anything_is_not_missing() {
    let roster =
        "id,name\nann,Ann Lee\nbob,Bob Ray\ncy,Cy Fox\n20231,Di Rook\neve,Eve Oak\nfay,Fay Elm\n";
    assert_eq!(
        found(
            &["ann.rar=Rar!", "bob.pdf", "cy/.hw.py", "20213.py", "eve.py", "notes.pdf"],
            Some(roster)
        ),
        [
            "20213: 20213.py",
            "20231 (Di Rook): Owner",
            "ann (Ann Lee): Unreadable",
            "bob (Bob Ray): bob.pdf",
            "cy (Cy Fox): NoProgram",
            "eve (Eve Oak): eve.py",
            "fay (Fay Elm): Missing"
        ]
    );
}

#[test]
fn a_name_never_overrules_an_id_and_ids_of_two_kinds_never_meet() {
    let canvas =
        "Student,ID,Section,A (1)\nPoints Possible,,,1\n\"Lee, Ann\",11,A\n\"Ray, Bob\",12,A\n";
    assert_eq!(
        found(&["leeann_99_501_a.py", "raybob_12_502_a.py"], Some(canvas)),
        ["11 (Lee, Ann): Owner", "leeann_99 (leeann): a.py", "raybob_12 (Ray, Bob): a.py"]
    );
    for file in [
        "Ann Lee_2_assignsubmission_file/a.py",
        "leeann_2_501_a.py",
        "2-7 - Ann Lee - Sep 20, 2026 1035 PM/a.py",
    ] {
        let class = found(&[file], Some("ID,Name\n1,Ann Lee\n2,Bob Ray\n"));
        assert!(
            class[0] == "2 (Bob Ray): Missing" && class[1].ends_with("(Ann Lee): a.py"),
            "{class:?}"
        );
    }
}

#[test]
fn namesakes_are_not_joined_and_get_no_zero() {
    let files = [
        "Ann Lee_1_assignsubmission_file/a.py",
        "Hùng Le_2_assignsubmission_file/a.py",
        "Cy Fox_3_assignsubmission_file/a.py",
    ];
    assert_eq!(
        found(&files, Some("ID,Name\n7,Ann Lee\n8,Ann Lee\n9,Hưng Le\n10,Hùng Le\n11,Cy Fox\n")),
        [
            "7 (Ann Lee): Owner",
            "8 (Ann Lee): Owner",
            "9 (Hưng Le): Missing",
            "Ann Lee_1 (Ann Lee): a.py",
            "Cy Fox_3 (Cy Fox): a.py",
            "Hùng Le_2 (Hùng Le): a.py"
        ]
    );
}

#[test]
fn files_are_shared_among_problems_with_what_they_use() {
    let files = [
        "s/one.py=import util",
        "s/two.py=from one import f",
        "s/util.py",
        "s/words.txt",
        "s/q3.py",
        "t/one.py",
        "t/README.md",
    ];
    let download = Download::of(&files);
    let class = download.read(None).unwrap();
    let matcher = Matcher::new(&[vec!["one"], vec!["two"], vec!["three"]], &[]);
    let shares = |at: usize, entry| -> Vec<String> {
        class.submissions[at]
            .shares(&matcher, &is_program, entry, &mut Vec::new())
            .into_iter()
            .map(shown)
            .collect()
    };
    assert_eq!(
        shares(0, ""),
        ["one.py, util.py, words.txt", "one.py, two.py, util.py, words.txt", "Unmatched"]
    );
    assert_eq!(shares(0, "q3.py")[2], "q3.py, words.txt");
    assert_eq!(shares(0, "three = Q3.PY")[2], "q3.py, words.txt");
    assert_eq!(shares(0, "q4.py")[0], format!("{:?}", HoldKind::Entry));
    assert_eq!(shares(1, ""), ["README.md, one.py", "Missing", "Missing"]);
}

const GIVEN: [&str; 8] = ["Ann", "Jean-Luc", "Zoë", "राम", "रीमा", "민준", "Mary Ann", "Late"];
const FAMILY: [&str; 8] =
    ["Lee", "O'Neil", "van der Berg", "Müller", "Ray - Fox", "Henry 3", "李", "Attempt"];

/// The files of one student's download, and the sheet's header and row, as the platform writes them.
fn written(
    platform: &str,
    number: usize,
    given: &str,
    family: &str,
) -> (Vec<String>, &'static str, String) {
    let (name, text) = (format!("{given} {family}"), format!("=student {number}"));
    let login = format!("{}_{number}", ["a", "b_lee", "attempt"][number % 3]);
    // The school's numbers are the platform's too, but of other people.
    let (id, school) = (100 + number, 100 + (number + 1) % 50);
    let plain =
        ("Student ID,Login,Email,Name", format!("{school},{login},{login}@example.edu,{name}"));
    let (files, (header, row)) = match platform {
        "plain" => (vec![format!("{login}/hw.py{text}")], plain),
        "canvas" => {
            let short: String = format!("{family}{given}")
                .to_lowercase()
                .chars()
                .filter(|c| c.is_alphanumeric())
                .collect();
            let late = ["", "LATE_"][number % 2];
            let files = vec![
                format!("{short}_{late}{id}_{}_hw.py", 5000 + number),
                format!("{short}_{late}{id}_{}_hw-1.py{text}", 6000 + number),
            ];
            (
                files,
                (
                    "Student,ID,SIS User ID,Section",
                    format!("\"{family}, {given}\",{id},{school},A"),
                ),
            )
        }
        "moodle" => {
            let row = format!("Participant {id},{name},{school},,,10.00");
            (
                vec![format!("{name}_{id}_assignsubmission_file/hw.py{text}")],
                ("Identifier,Full name,ID number,Status,Grade,Maximum grade", row),
            )
        }
        "blackboard" => {
            let attempt = |day| format!("Lab_1_{login}_attempt_2026-03-{day}-10-00-00");
            (
                vec![
                    attempt("09") + "_old.py",
                    attempt("10") + "_hw.py" + &text,
                    format!("{}.txt=Naam: {name} ({login})", attempt("10")),
                ],
                plain,
            )
        }
        "brightspace" => {
            let attempt = |date| format!("{id}-88 - {name} - {date}");
            (
                vec![
                    attempt("Sep 30, 2026 1135 PM/old.py"),
                    attempt("2 October, 2026 9_15 AM - hw.py") + &text,
                ],
                plain,
            )
        }
        "classroom" => {
            let github = login.replace('_', "-");
            (
                vec![format!("hw-{github}/hw.py{text}")],
                (
                    "identifier,github_username,github_id,name",
                    format!("{school},{github},{id},{name}"),
                ),
            )
        }
        _ => (
            vec![
                format!("{login}@example.edu_9_hw.py"),
                format!("{login}@example.edu_10_hw.py{text}"),
            ],
            plain,
        ),
    };
    (files, header, row)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 25, rng_seed: RngSeed::Fixed(11), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_class_written_in_any_platforms_form_is_read_back_as_the_same_people(
        people in proptest::collection::btree_map((0..8usize, 0..8usize), proptest::bool::weighted(0.8), 2..12)
    ) {
        for platform in ["plain", "canvas", "moodle", "blackboard", "brightspace", "classroom", "autolab"] {
            let (mut files, mut rows, mut expected) = (Vec::new(), Vec::new(), BTreeSet::new());
            for (number, (&(given, family), &has_work)) in people.iter().enumerate() {
                let (own, header, row) = written(platform, number, GIVEN[given], FAMILY[family]);
                let has_work = has_work || number == 0;
                files.extend(own.into_iter().filter(|_| has_work));
                rows.extend((number == 0).then(|| header.to_owned()).into_iter().chain([row]));
                expected.insert(((101 + number).to_string(), Vec::from_iter(has_work.then(|| format!("hw.py student {number}")))));
            }
            let download = Download::of(&files);
            let class = download.read(Some(&rows.join("\n"))).unwrap();
            let read = class.submissions.iter().map(|submission| {
                let student = submission.student.clone().unwrap_or_default();
                let is_school = |id: &&Id| [IdKind::Number, IdKind::Unsaid].contains(&id.kind) && id.value.len() == 3;
                let content = |file: &SourceFile| format!("{} {}", text::name(&file.name), std::fs::read_to_string(&file.path).unwrap());
                (student.ids.iter().find(is_school).map(|id| id.value.clone()).unwrap_or_default(), submission.hand_in.files.iter().map(content).collect())
            });
            prop_assert_eq!(class.platform.word(), platform);
            prop_assert_eq!(class.submissions.len(), people.len(), "{:?}", platform);
            prop_assert_eq!(BTreeSet::from_iter(read), expected, "{:?}", platform);
            prop_assert!(class.submissions.iter().all(|submission| submission.hold.is_none()), "{:?}", platform);
        }
    }
}
