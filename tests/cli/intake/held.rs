//! `grade`: every file is accounted for, and what is still open is shown with its remedy.

use super::week::rows;
use crate::support::*;

fn statuses(project: &Project) -> Vec<String> {
    let report = project.json("results/report.json");
    let status = |student: &serde_json::Value| {
        format!(
            "{} {}",
            student["submission"].as_str().unwrap(),
            student["status"].as_str().unwrap()
        )
    };
    report["students"].as_array().unwrap().iter().map(status).collect()
}

#[test]
fn tars_and_archives_within_archives_are_read() {
    if !["tar", "gzip", "xz", "bzip2"].into_iter().all(have) {
        return;
    }
    let project = Project::echoing(&["cases/1"]);
    project
        .file("work/hw.sh", RIGHT)
        .file("work/env/pyvenv.cfg", "")
        .file("work/env/bin/tool.sh", WRONG);
    project.zip("class/e.zip", &[("outer/inner.zip", &zip(&[("hw.sh", RIGHT)]))]);
    let script = "tar -czf class/a.tar.gz work && tar -cJf class/b.tar.xz work && tar -cjf class/c.tbz2 -C work . \
        && tar -cf class/d.zip work && gzip -c work/hw.sh > class/f.sh.gz && head -c 150 class/a.tar.gz > class/g.tgz && tar -czf all.tgz class";
    Ran::of(project.program("sh").args(["-c", script])).exits(0);
    for class in ["class", "all.tgz"] {
        assert_eq!(
            graded(&project, class),
            ["a AC 100", "b AC 100", "c AC 100", "d AC 100", "e AC 100", "f AC 100", "g HELD 0"]
        );
        assert_eq!(statuses(&project)[6], "g held");
    }
    let decisions = project.json("results/report.json")["results"][0]["decisions"].to_string();
    assert!(decisions.contains("env/bin") && decisions.contains("made by a tool"), "{decisions}");
}

#[test]
fn a_part_that_cannot_be_read_holds_all_but_the_full_mark() {
    let project = Project::echoing(&["cases/1"]);
    project
        .file("class/a/hw.sh", RIGHT)
        .file("class/a/old.rar", "Rar!")
        .file("class/b/starter.sh", WRONG)
        .file("class/b/final.rar", "Rar!");
    project.sh("grade class").exits(0).says("final.rar: it is a RAR archive");
    assert_eq!(statuses(&project), ["a final", "b held"]);
}

#[test]
fn held_students_come_last_with_cause_and_remedy_and_strict_fails() {
    let project = Project::echoing(&["cases/1"]);
    project
        .file("class/a.sh", RIGHT)
        .file("class/b.7z", b"7z\xbc\xaf")
        .file("class/c.docx", "")
        .file("r.csv", "id\na\nb\nc\nd\n");
    for command in
        ["grade class --roster r.csv --dry-run", "grade class --roster r.csv", "merge results"]
    {
        let shown = project.sh(command).exits(0).stdout;
        let (_, last) = shown.split_once("2 students held").expect(&shown);
        assert!(
            ["7-Zip", "c.docx", "`override`"].iter().all(|words| last.contains(words))
                && !last.contains("Results"),
            "{shown}"
        );
        project.sh(&format!("{command} --strict")).exits(1);
    }
    assert_eq!(statuses(&project), ["a final", "b held", "c held", "d missing"]);
    assert!(project.read("results/feedback/b.txt").contains("a teacher will look"));
    project
        .file("a.csv", "student,override\nb,40\nc,0")
        .sh("merge results --adjust a.csv --strict")
        .exits(0);
    assert_eq!(statuses(&project), ["a final", "b final", "c final", "d missing"]);
    assert!(!project.read("results/feedback/b.txt").contains("will look"));
    project
        .file("a.csv", "student")
        .sh("merge results --adjust a.csv --strict")
        .exits(1)
        .says("7-Zip");
}

#[test]
fn the_platform_can_be_stated() {
    let project = Project::echoing(&["cases/1"]);
    project.file("class/hw_3_1001_ann.sh", RIGHT).file("class/hw_3_1002_bob.sh", WRONG);
    let apart = ["hw_3_1001_ann AC 100", "hw_3_1002_bob WA 0"];
    project.sh("grade class --dry-run").says("--platform overrules");
    assert_eq!(graded(&project, "class"), apart);
    assert_eq!(graded(&project, "class --platform plain"), apart);
    assert_eq!(graded(&project, "class --platform canvas"), ["hw_3 AC 100"]);
    project.sh("grade class --platform moodle").exits(2).says("nothing is named as Moodle");
    project.file("clones/lab-1-ann/a.sh", RIGHT).file("clones/lab-1-bo-ray/a.sh", RIGHT);
    assert_eq!(graded(&project, "clones --platform classroom"), ["ann AC 100", "bo-ray AC 100"]);
}

#[test]
fn an_archive_of_one_folder_is_the_class_or_its_only_student() {
    let project = Project::echoing(&["cases/1"]);
    assert_eq!(graded(project.zip("d.zip", &[("ann/hw.sh", RIGHT)]), "d.zip"), ["ann AC 100"]);
    assert_eq!(
        graded(project.zip("d.zip", &[("all/ann.sh", RIGHT), ("all/bo.sh", RIGHT)]), "d.zip"),
        ["ann AC 100", "bo AC 100"]
    );
}

#[test]
fn a_module_named_like_a_built_in_problem_stays_with_its_program() {
    let project = Project::echoing(&["cases/1"]);
    project
        .file("class/a/main.sh", ". \"$(dirname \"$0\")/new_game.sh\"")
        .file("class/a/new_game.sh", RIGHT);
    assert_eq!(graded(&project, "class"), ["a AC 100"]);
}

#[test]
fn what_a_whole_class_fails_gives_no_mark_until_a_reference_passes_it() {
    let project = Project::echoing(&["cases/1", "cases/2"]);
    let totals = || {
        Vec::from_iter(
            super::week::rows(&project, "results/grades.csv", "submission")
                .into_values()
                .map(|row| row["total"].clone()),
        )
    };
    let hand_in = |names: &str, program: &[u8]| {
        names.chars().for_each(|name| _ = project.file(format!("class/{name}.sh"), program))
    };
    hand_in("ab", WRONG);
    project.sh("grade class --strict").exits(0).says("no student passes any case");
    hand_in("cde", WRONG);
    project.sh("grade class --strict").exits(1).says("no student passes any case");
    assert_eq!(totals(), [""; 5]);
    project
        .file("class/a.sh", "echo 0")
        .sh("grade class --only a --strict")
        .exits(0)
        .never_says("no student passes");
    assert_eq!(totals(), ["50", "0", "0", "0", "0"]);

    hand_in("bcde", b"echo 0");
    project.sh("grade class --strict").exits(1).says("submission passes 2 of cases");
    assert_eq!(totals(), [""; 5]);
    // A pass by luck proves nothing.
    project.file("class/f.sh", "echo 1").sh("grade class --strict").exits(1);
    assert_eq!(totals(), ["", "", "", "", "", "50"]);
    std::fs::remove_file(project.path("class/f.sh")).unwrap();
    project
        .file("cases/problem.toml", "reference = '../cat.sh'")
        .sh("grade class --strict")
        .exits(0);
    assert_eq!(totals(), ["50"; 5]);
}

#[test]
fn gradescope_always_gets_its_file_with_lateness_and_no_students_settings_are_obeyed() {
    let project = Project::echoing(&["cases/1"]);
    let metadata = r#"{"created_at": "2027-03-02T10:00:00.5-08:00", "assignment": {"due_date": "2027-03-01T10:00:00-08:00"}, "users": []}"#;
    project
        .file("submission/a.sh", RIGHT)
        .file("submission/config.toml", "not toml")
        .file("submission_metadata.json", metadata);
    project.sh("grade submission --cases none --gradescope g.json").exits(2);
    assert!(
        project.json("g.json")["score"].is_null() && project.json("g.json")["output"].is_string()
    );
    project.file(
        "config.toml",
        "[grading]\ndue = '2027-03-01 10:00 -08:00'\nlate = { per_day = '10%' }",
    );
    project.sh("grade submission --gradescope g.json").exits(0);
    assert_eq!(project.json("g.json")["score"], 90.0);
    assert_eq!(rows(&project, "results/grades.csv", "submission")["submission"]["late"], "yes");
    Ran::of(
        project
            .line("grade . --cases ../cases --out ../results --gradescope ../g.json")
            .current_dir(project.path("submission")),
    )
    .exits(0)
    .says("so it is not read");
}

#[test]
fn results_among_the_submissions_are_no_students_and_a_part_cannot_overwrite_them() {
    let project = Project::echoing(&["cases/1", "cases/2"]);
    project.file("a.sh", RIGHT).sh("grade . --out .").exits(0);
    project.sh("grade . --out .").exits(0).never_says("feedback:").never_says("grades.csv is not");
    project
        .sh("grade . --out . --filter 1 --json report.json")
        .exits(2)
        .says("write the report elsewhere");
    project.sh("grade . --out . --filter 1").exits(0);
    project
        .file("partial/adjust-template.csv", "student,override\na,5\n")
        .sh("grade . --out .")
        .exits(0);
    assert!(project.path("partial/adjust-template.csv").exists());
}

#[test]
fn nobody_vanishes_or_gets_a_zero_while_something_may_be_theirs() {
    let project = Project::echoing(&["cases/1"]);
    project
        .file("class/a/CMakeCache.txt", "")
        .file("class/a/hw.sh", RIGHT)
        .file("class/b.lua", "puts 0");
    project
        .file("class/c/.idea/x.xml", "")
        .file("class/c/out/hw.sh", RIGHT)
        .file("class/Dörte_Müller.sh", RIGHT)
        .file("class/hw1_final.sh", RIGHT);
    project.sh("grade class").exits(0);
    assert_eq!(statuses(&project)[1..4], ["a held", "b held", "c final"]);
    project
        .file("r.csv", "id,name\na,\nb,\nc,\ndm,Doerte Mueller\nzed,\n")
        .sh("grade class --roster r.csv")
        .exits(0);
    assert_eq!(statuses(&project)[4..], ["hw1_final final", "zed held"]);

    project
        .file("all/1/ann.sh", RIGHT)
        .file("all/1/bob.sh", WRONG)
        .file("all/2/cy.sh", RIGHT)
        .file("all/2/di.sh", WRONG);
    project.sh("grade all --dry-run").says("several unrelated programs");
}
