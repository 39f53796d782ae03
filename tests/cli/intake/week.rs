//! A teacher's week: deadlines, teams, points for style, appeals, and feedback returned.

use std::collections::BTreeMap;
use std::io::Read;

use crate::support::*;

const POLICY: &str = "[grading]\ndue = '2027-03-01 23:59'\ntime_zone = 'Europe/Berlin'\nadjust = 'adjust.csv'\n\
    late = { grace = '10m', per_day = '10%', cutoff = '3d' }\nmanual = { style = 20 }\n";
/// Passes three of the four cases.
const NEARLY: &[u8] = b"tr 1 x\n";

/// Each row of a sheet, by its cell in the column `key`.
pub fn rows(
    project: &Project,
    file: &str,
    key: &str,
) -> BTreeMap<String, BTreeMap<String, String>> {
    let text = project.read(file);
    let mut reader = csv::Reader::from_reader(text.as_bytes());
    let rows = reader.deserialize::<BTreeMap<String, String>>().map(Result::unwrap);
    rows.map(|row| (row[key].clone(), row)).collect()
}

pub fn unzipped(project: &Project, file: &str) -> BTreeMap<String, String> {
    let mut zip = zip::ZipArchive::new(std::fs::File::open(project.path(file)).unwrap()).unwrap();
    let read = |at| {
        let (mut file, mut text) = (zip.by_index(at).unwrap(), String::new());
        file.read_to_string(&mut text).unwrap();
        (file.name().unwrap().into_owned(), text)
    };
    (0..zip::ZipArchive::new(std::fs::File::open(project.path(file)).unwrap()).unwrap().len())
        .map(read)
        .collect()
}

/// The mark under `POLICY`, out of 120.
fn mark(passed: u8, style: f64, days_late: u8) -> Option<f64> {
    Some(25.0 * f64::from(passed) + style - 12.0 * f64::from(days_late))
}

struct Week {
    project: Project,
    is_canvas: bool,
}

impl Week {
    const PEOPLE: [(&str, &str); 8] = [
        ("Ada", "Oak"),
        ("Bo", "Elm"),
        ("Cy", "Fir"),
        ("Di", "Ash"),
        ("Ed", "Yew"),
        ("Flo", "Box"),
        ("Gil", "Bay"),
        ("Hal", "Fig"),
    ];

    /// Ada is on time, Bo two days late, Cy uploaded again, Di is late with an extension, Ed works with
    /// Flo, Gil handed in two programs that both pass the visible case, and Hal nothing.
    fn new(is_canvas: bool) -> Self {
        let project = Project::echoing(&[
            "cases/sample/1",
            "cases/secret/2",
            "cases/secret/3",
            "cases/secret/4",
        ]);
        // The last case is wrong until the end of the week, and the reference with it.
        project
            .file("cases/secret/4.out", "7\n")
            .file("model.sh", "tr 3 7")
            .file(
                "cases/problem.toml",
                "reference = '../model.sh'\n[groups.secret]\nhidden = true\n",
            )
            .file("config.toml", POLICY);
        let files: [(usize, &str, &[u8]); 7] = [
            (0, "hw.sh", RIGHT),
            (1, "hw.sh", RIGHT),
            (2, "hw.sh", RIGHT),
            (3, "hw.sh", NEARLY),
            (4, "hw.sh", RIGHT),
            (6, "one.sh", NEARLY),
            (6, "two.sh", RIGHT),
        ];
        let mut sheet = String::from(match is_canvas {
            true => {
                "Student,ID,SIS Login ID,Section,Essay (6),Echo (7)\n    Points Possible,,,,5.00,12.00\n"
            }
            false => {
                "Identifier,Full name,Email address,Status,Grade,Maximum grade,Grade can be changed,Last modified (submission),Last modified (grade),Feedback comments\n"
            }
        });
        for (at, (given, family)) in Self::PEOPLE.iter().enumerate() {
            let (id, login) = (101 + at, given.to_lowercase());
            let (late, status, time) = match at {
                1 | 3 => (
                    "LATE_",
                    "Submitted for grading - 1 day 9 hours late",
                    "Wednesday, 3 March 2027, 9:15 AM",
                ),
                5 | 7 => ("", "No submission", "-"),
                _ => ("", "Submitted for grading", "Monday, 1 March 2027, 8:00 PM"),
            };
            sheet += &match is_canvas {
                true => format!("\"{family}, {given}\",{id},{login},A,3.00,\n"),
                false => format!(
                    "Participant {id},{given} {family},{login}@example.edu,{status},,12.00,Yes,\"{time}\",-,\n"
                ),
            };
            for (upload, (_, file, program)) in
                files.iter().enumerate().filter(|(_, file)| file.0 == at)
            {
                let canvas = format!(
                    "{}{login}_{late}{id}_{}_{}",
                    family.to_lowercase(),
                    900 + upload,
                    if at == 2 { "hw-1.sh" } else { file }
                );
                let moodle = format!("{given} {family}_{id}_assignsubmission_file/{file}");
                project
                    .file(format!("download/{}", if is_canvas { canvas } else { moodle }), program);
            }
        }
        if is_canvas {
            project.file("download/fircy_103_800_hw.sh", WRONG);
        }
        project.file("export.csv", sheet);
        Self { project, is_canvas }
    }

    fn run(&self, command: &str) -> Ran {
        let sheet = if self.is_canvas {
            "--canvas export.csv --column Echo"
        } else {
            "--moodle export.csv"
        };
        self.project.sh(&format!("{command} {sheet}"))
    }

    /// Every view must give each student, in the order of `PEOPLE`, this mark.
    #[track_caller]
    fn expect(&self, marks: [Option<f64>; 8]) {
        let (project, report) = (&self.project, self.project.json("results/report.json"));
        let grades = rows(project, "results/grades.csv", "submission");
        for (at, mark) in marks.into_iter().enumerate() {
            let (id, shown) =
                ((101 + at).to_string(), mark.map(|mark| mark.to_string()).unwrap_or_default());
            let (name, row) = grades.iter().find(|(name, _)| name.ends_with(&id)).unwrap();
            assert_eq!(row["total"], shown, "{row:?}");
            let stored = report["students"]
                .as_array()
                .unwrap()
                .iter()
                .find(|student| student["submission"] == **name)
                .unwrap();
            assert_eq!(stored["total"].as_f64(), mark, "{stored}");
            let feedback = project.read(format!("results/feedback/{name}.txt"));
            assert_eq!(
                feedback.contains(&format!("Mark: {shown}/120")),
                mark.is_some(),
                "{feedback}"
            );
            assert!(!feedback.contains("staff only"), "{feedback}");
            let cell = match self.is_canvas {
                true => rows(project, "results/canvas.csv", "ID")
                    .get(&id)
                    .map(|row| row["Echo (7)"].clone()),
                false => Some(
                    rows(project, "results/moodle.csv", "Identifier")[&format!("Participant {id}")]
                        ["Grade"]
                        .clone(),
                ),
            };
            assert_eq!(
                cell.and_then(|cell| cell.parse().ok()),
                mark.map(|mark| mark / 10.0),
                "{name}"
            );
        }
    }
}

#[test]
fn a_week_on_canvas_and_on_moodle_loses_no_decision() {
    for is_canvas in [true, false] {
        let week = Week::new(is_canvas);
        let (project, grade) = (&week.project, "grade download --roster export.csv");
        week.run(&format!("{grade} --strict"))
            .exits(1)
            .says("to mark by hand, for style")
            .says("adjust.csv is not there yet");
        week.expect([None, None, None, None, None, Some(0.0), None, Some(0.0)]);
        assert_eq!(rows(project, "results/adjust-template.csv", "student").len(), 8);

        // Canvas gives no times, so the teacher looks them up.
        let came = if is_canvas { "3 March 2027 9:15" } else { "" };
        let sheet = |ada: &str, gil: &str| {
            format!(
                "student,style,submitted,due,team,entry,override,reason,comment\nada,18,,,,,{ada},,\n102,10,{came},,,,,,\ncy,20,,,,,,,Neat.\n\
                 di,15,{came},2027-03-04,,,,,\ned,12.5,,,pair,,,,\nflo,,,,pair,,,,\ngil,5,,,,{gil},,,\n"
            )
        };
        project.file("adjust.csv", sheet("", ""));
        let merged = week
            .run("merge results --adjust adjust.csv")
            .exits(0)
            .says("tests 75 + style 10 - late 24 (2 days) = 61")
            .says("1 student held");
        assert_eq!(merged.text().contains("Canvas may take off"), is_canvas);
        let mut marks = [
            mark(3, 18.0, 0),
            mark(3, 10.0, 2),
            mark(3, 20.0, 0),
            mark(2, 15.0, 0),
            mark(3, 12.5, 0),
            mark(3, 12.5, 0),
            None,
            Some(0.0),
        ];
        week.expect(marks);

        project.file("adjust.csv", sheet("", "two.sh"));
        week.run("merge results --adjust adjust.csv").exits(0).says("--only");
        week.expect(marks);
        week.run(&format!("{grade} --only gil --strict")).exits(0);
        marks[6] = mark(3, 5.0, 0);
        week.expect(marks);

        project
            .file("adjust.csv", sheet("100", "two.sh").replace("100,", "100,appeal; staff only"));
        week.run("merge results --adjust adjust.csv")
            .exits(0)
            .says("= 93, overridden to 100")
            .never_says("check the override");
        marks[0] = Some(100.0);
        week.expect(marks);
        week.run("merge results").exits(0).says("No mark moved");

        project.file("cases/secret/4.out", "3\n").file("model.sh", RIGHT);
        week.run(grade).exits(0).says("check the override").says("93 to 118");
        week.expect([
            Some(100.0),
            mark(4, 10.0, 2),
            mark(4, 20.0, 0),
            mark(3, 15.0, 0),
            mark(4, 12.5, 0),
            mark(4, 12.5, 0),
            mark(4, 5.0, 0),
            Some(0.0),
        ]);

        let returned = unzipped(
            project,
            if is_canvas { "results/feedback-canvas.zip" } else { "results/feedback-moodle.zip" },
        );
        assert_eq!(returned.len(), if is_canvas { 6 } else { 7 });
        for (path, text) in &returned {
            let id: usize = path.split('_').find_map(|part| part.parse().ok()).unwrap();
            assert!(
                text.lines().next().unwrap().contains(Week::PEOPLE[id - 101].0),
                "{path}: {text}"
            );
            assert_eq!(text.contains("Neat."), id == 103);
        }
        assert!(
            is_canvas
                || rows(project, "results/moodle.csv", "Full name")["Cy Fir"]["Feedback comments"]
                    .contains("Neat.")
        );
    }
}

fn small_class() -> Project {
    let project = Project::echoing(&["cases/1"]);
    project
        .file("class/ann.sh", RIGHT)
        .file("class/zoë.sh", RIGHT)
        .file("config.toml", POLICY.replace("adjust = 'adjust.csv'", ""));
    project.sh("grade class").exits(0);
    project
}

fn totals(project: &Project) -> Vec<String> {
    rows(project, "results/grades.csv", "submission")
        .into_values()
        .map(|row| row["total"].clone())
        .collect()
}

#[test]
fn the_sheet_of_decisions_reads_alike_however_it_is_saved() {
    let project = small_class();
    let sheets = [
        "student,style,submitted,excused\nann,7.5,2027-03-14 09:00,\nzoë,20,2027-03-02 12:00,no\n".into(),
        "\u{feff}Lab 3, marks;;;\r\n;;;\r\nStudent;STYLE;Submitted;\r\nANN;7,5;14.03.2027 09:00;\r\n;;;\r\nZoë;20,0;02.03.27 12:00;\r\n".into(),
        b"submitted,Student,Style\r3/14/2027 9:00 AM,ann,\"7,5\"\r\"Mar 2, 2027 12:00 PM\",zo\xeb,20\r".to_vec(),
        utf16("student\tstyle\tsubmitted\n\n ann \t7.5\t2027/3/14 9:00\nzoe\u{308}\t20\t2027-03-02T11:00:00Z\n"),
    ];
    for sheet in sheets {
        project.file("a.csv", "student\n").sh("merge results --adjust a.csv").exits(0);
        assert_eq!(totals(&project), ["", ""]);
        project.file("a.csv", sheet).sh("merge results --adjust a.csv").exits(0);
        assert_eq!(totals(&project), ["0", "108"]);
    }
    project
        .file("a.csv", project.read("results/adjust-template.csv"))
        .sh("merge results --adjust a.csv")
        .exits(0)
        .says("No mark moved");
}

#[test]
fn what_is_unclear_in_the_sheet_is_refused_with_its_row_and_nothing_changes() {
    let project = small_class();
    let before = project.read("results/report.json");
    for (sheet, words) in [
        (
            "student,style\n\nanne,5",
            "row 3: there is no such student as \"anne\"; the nearest is ann",
        ),
        ("student,stlye\nann,5", "row 1: unknown column \"stlye\"; the nearest is `style`"),
        ("student,due\nann,3/4/2027", "row 2: `due` \"3/4/2027\" is ambiguous"),
        ("student,due\nann,2027-10-31 02:30", "the clocks change"),
        ("student,style\nann,21", "must be from 0 to 20"),
        ("student,override\nann,121", "must be from 0 to 120"),
        ("student,style\nann,7,5", "column 3, which has no heading"),
        ("student,style\nann,1\nAnn,2", "also on row 2"),
        ("student,excused\nann,maybe", "neither yes nor no"),
        ("student,style\n,5", "`student` is empty"),
        ("who,style\nann,5", "no column headed `student`"),
    ] {
        project
            .file("a.csv", sheet)
            .sh("merge results --adjust a.csv")
            .exits(2)
            .says("a.csv")
            .says(words);
    }
    assert_eq!(project.read("results/report.json"), before);
}

#[test]
fn stored_decisions_outlast_a_regrade_and_a_new_policy_and_an_edited_template_is_kept() {
    let project = small_class();
    project
        .file("a.csv", "student,style,submitted,excused\nann,10,2027-03-02 12:00,\nzoë,,,yes\n")
        .sh("merge results --adjust a.csv")
        .exits(0);
    project.sh("grade class --strict").exits(0).says("decisions on 2 students still apply");
    assert_eq!(totals(&project), ["98", ""]);
    assert_eq!(project.json("results/report.json")["results"][1]["status"], "excused");
    project
        .file("config.toml", POLICY.replace("per_day = '10%'", "flat = '5 points'"))
        .sh("merge results")
        .exits(0);
    assert_eq!(totals(&project), ["98", ""]);
    project.sh("merge results --config config.toml").exits(0).says("98 → 105");
    project
        .file("none.toml", "")
        .sh("grade class --only ann --config none.toml")
        .exits(0)
        .says("No mark moved");
    project.sh("merge results --markdown -").says("| ann | 105/120 | tests 100");
    project
        .file("new.toml", "[grading]\nmanual = { style = 5 }")
        .sh("merge results --config new.toml")
        .exits(2)
        .says("decision on ann no longer fits");

    let edited = project.read("results/adjust-template.csv").replace(",10,", ",11,");
    project
        .file("results/adjust-template.csv", &edited)
        .sh("merge results --adjust results/adjust-template.csv")
        .exits(0);
    assert_eq!(
        (totals(&project)[0].as_str(), project.read("results/adjust-template.csv")),
        ("106", edited)
    );
}

#[test]
fn stored_decisions_reach_shards_but_not_the_next_assignment_and_none_is_dropped() {
    let project = Project::echoing(&["cases/1", "cases/2"]);
    project
        .file("class/a.sh", WRONG)
        .file("class/b.sh", WRONG)
        .file("a.csv", "student,override\na,70\nb,80\n");
    project.sh("grade class --out lab").exits(0);
    project.sh("merge lab --adjust a.csv").exits(0).says("0 → 80");
    assert!(!project.path("results").exists());
    project.sh("merge lab").exits(0);
    (1..=2).for_each(|shard| {
        _ = project.sh(&format!("grade class --shard {shard}/2 --out s{shard}")).exits(0)
    });
    project.sh("merge s1 s2").exits(0);
    assert_eq!(totals(&project), ["70", "80"]);
    project.sh("grade class --only b --fail-fast").exits(2).says("grade everyone");
    std::fs::remove_file(project.path("class/a.sh")).unwrap();
    project.sh("grade class").exits(2).says("decisions on a, who");
    assert_eq!(totals(&project), ["70", "80"]);
    project.file("a.csv", "student,override\nb,80\n").sh("grade class --adjust a.csv").exits(0);
    assert_eq!(totals(&project), ["80"]);
    project
        .case("cases/1", "8\n", "8\n")
        .case("cases/2", "9\n", "9\n")
        .sh("grade class")
        .exits(2)
        .says("another --out");
}

#[test]
fn a_policy_that_could_mean_two_things_is_refused() {
    let project = Project::echoing(&["cases/1"]);
    for (line, words) in [
        ("due = '1/3/2027'", "ambiguous"),
        ("time_zone = 'Berlin'", "did you mean \"Europe/Berlin\""),
        ("due = 2027-03-01T23:59:00\nlate = { flat = 10 }", "write it like \"10%\""),
        ("due = 2027-03-01\nlate = { grace = 10 }", "not a length of time"),
        ("manual = { comment = 5 }", "another column"),
    ] {
        project
            .file("config.toml", format!("[grading]\n{line}"))
            .sh("list")
            .exits(2)
            .says("config.toml")
            .says(words);
    }
}

#[test]
fn each_folder_is_a_problem_and_each_student_has_a_total() {
    let project = Project::echoing(&["cases/ex1/1", "cases/ex1/2", "cases/ex2/1"]);
    project
        .file("class/a/ex1.sh", NEARLY)
        .file("class/a/Ex2.sh", RIGHT)
        .file("class/b/ex2/main.sh", RIGHT);
    assert_eq!(
        graded(&project, "class --each-folder"),
        ["a WA 50", "a AC 100", "b MISSING 0", "b AC 100"]
    );
    assert_eq!(totals(&project), ["150", "100"]);
    project
        .file("a.csv", "student,team,override\na,-,n/a\nb,-,")
        .sh("merge results --adjust a.csv")
        .exits(0);
    assert_eq!(totals(&project), ["150", "100"]);
    project
        .file("a.csv", "student,team\na,T\nb,T")
        .sh("merge results --adjust a.csv")
        .says("handed in different work");
    assert_eq!(totals(&project), ["", ""]);
    project
        .file("cases/problem.toml", "points = 10")
        .sh("grade class --each-folder --out ten")
        .exits(0);
    assert_eq!(rows(&project, "ten/grades.csv", "submission")["a"]["total"], "15");
    project.sh("grade class --cases cases/ex1 --each-folder").exits(2).says("no folders");
}

#[test]
fn stored_results_open_whole_and_those_of_the_first_release_take_a_policy() {
    let project = Project::new();
    project.file(
        "results/report.json",
        std::fs::read(repo("tests/fixtures/0.2/week/report.json")).unwrap(),
    );
    project.sh("merge results --strict").exits(0).says("No mark moved").says("doctor's note");
    assert_eq!(totals(&project), ["109", "0", "109", "85", "74.67", "80"]);
    project
        .file("a.csv", "student,style\na@example.edu,9\n")
        .sh("merge results --adjust a.csv")
        .exits(0);
    assert_eq!(totals(&project), ["0", "0", "109", "", "", ""]);

    let old = repo("tests/fixtures/0.1/results");
    project.sh(&format!("merge {} --out old", old.display())).exits(0);
    let (name, row) = rows(&project, "old/grades.csv", "submission")
        .into_iter()
        .find(|(_, row)| row["total"] == row["max"])
        .unwrap();
    project.file(
        "c.toml",
        "[grading]\ndue = '2027-03-01 12:00'\ntime_zone = 'UTC'\nlate = { flat = '5 points' }",
    );
    project
        .file("a.csv", format!("student,submitted\n{name},2027-03-02\n"))
        .sh("merge old --config c.toml --adjust a.csv")
        .exits(0);
    assert_eq!(
        rows(&project, "old/grades.csv", "submission")[&name]["total"],
        (row["max"].parse::<f64>().unwrap() - 5.0).to_string()
    );
}

#[test]
fn work_that_may_be_meant_for_a_problem_is_not_missing() {
    let project = Project::echoing(&["cases/ex1/1", "cases/ex2/1"]);
    for student in ["copied", "noted", "text"] {
        project.file(format!("class/{student}/ex1/ex1.sh"), RIGHT);
    }
    project
        .file("class/copied/ex2/ex1.sh", RIGHT)
        .file("class/noted/notes.txt", "I ran out of time (sorry).")
        .file("class/text/second.txt", "print(input())");
    project.sh("grade class --each-folder").exits(0);
    assert_eq!(totals(&project), ["", "100", ""]);
}

#[test]
fn results_of_the_first_release_keep_their_timing_and_hide_secret_cases() {
    let project = Project::echoing(&["cases/sample/1"]);
    project
        .case("cases/secret/1", "31337\n", "31337\n")
        .file("class/oakada_11_101_a.sh", WRONG)
        .file("class/elmbo_LATE_12_102_a.sh", RIGHT)
        .sh("grade class --out new")
        .exits(0);
    // As 0.1 stored it: no `students`, and nothing hidden by its folder's name.
    let mut report = project.json("new/report.json");
    report.as_object_mut().unwrap().remove("students");
    let report = report.to_string().replace("\"hidden\":true", "\"hidden\":false");
    assert!(report.contains("31337"));
    project
        .file("results/report.json", report)
        .file("c.csv", "Student,ID,Section,HW (7)\nPoints Possible,,,100\n\"Oak, Ada\",11,X,\n\"Elm, Bo\",12,X,\n")
        .file("c.toml", "[grading]\ndue = '2027-03-01 12:00'\ntime_zone = 'UTC'\nlate = { flat = '10%' }")
        .sh("merge results --config c.toml --canvas c.csv --strict")
        .exits(0);
    assert_eq!(totals(&project), ["90", "0"]);
    let feedback = project.read("results/feedback/oakada_11.txt");
    assert!(feedback.contains("hidden case") && !feedback.contains("31337"), "{feedback}");
}

#[test]
fn each_part_of_the_policy_follows_its_own_file() {
    let project = Project::echoing(&["cases/1", "cases/2"]);
    let due = |day: u8| {
        _ = project.file("cases/problem.toml", format!("[grading]\ndue = '2027-03-0{day} 12:00'"))
    };
    let late = |file: &str, each: u8| {
        _ = project
            .file(file, format!("[grading]\ntime_zone = 'UTC'\nlate = {{ per_day = '{each}%' }}"))
    };
    let total = |command: &str| {
        project.sh(command).exits(0);
        totals(&project).concat()
    };
    project
        .file("class/ann.sh", RIGHT)
        .file("a.csv", "student,submitted,mood\nann,2027-03-05 11:00,fine\n");
    due(1);
    late("course.toml", 10);
    assert_eq!(total("grade class --config course.toml --adjust a.csv"), "60");
    due(2);
    assert_eq!(total("merge results --config course.toml"), "70");
    assert_eq!(project.json("results/report.json")["diagnostics"][0]["code"], "adjust-own-columns");
    due(3);
    assert_eq!(total("grade class"), "80");
    late("config.toml", 5);
    assert_eq!(total("grade class"), "90");
    project
        .file("a.csv", "student,submitted\nann,2027-03-05 11:00\n")
        .sh("merge results --adjust a.csv")
        .exits(0);
    assert!(!project.read("results/report.json").contains("adjust-"));

    // The folder now holds the next assignment, whose deadline is not this one's.
    due(9);
    project.case("cases/1", "7\n", "7\n").case("cases/2", "8\n", "8\n");
    project.sh("merge results --config course.toml").exits(2).says("no longer in cases");
    assert_eq!(totals(&project), ["90"]);
}

#[test]
fn the_results_folder_of_this_release_opens_whole() {
    let (project, stored) = (Project::new(), repo("tests/fixtures/0.3/results"));
    for file in
        walkdir::WalkDir::new(&stored).into_iter().flatten().filter(|own| own.path().is_file())
    {
        let name = file.path().strip_prefix(&stored).unwrap();
        project.file(project.path("results").join(name), std::fs::read(file.path()).unwrap());
    }
    let before = project.json("results/report.json");
    project.sh("merge results --strict").exits(1).says("No mark moved").never_says(".kept");
    let after = project.json("results/report.json");
    for part in ["results", "students", "policy", "diagnostics", "assignment", "case_paths"] {
        assert!(!before[part].is_null() && before[part] == after[part], "{part}: {}", after[part]);
    }
    assert_eq!(totals(&project), ["", "108.5", "94", "", ""]);
    assert_eq!(after["results"][3]["verdict"], "HELD");
    assert_eq!(after["students"][4]["holds"][0]["held_for"], "doubt");
    assert!(project.read("results/feedback/ann.txt").contains("line 1: Say why"));
}
