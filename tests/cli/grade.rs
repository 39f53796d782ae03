//! `grade`: what students are given, and what is written.

use crate::support::*;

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
    project.file("class/a.sh", RIGHT).file("class/b.sh", "tr 04 xx");
    assert_eq!(graded(&project, "class --filter each"), ["a AC 100", "b WA 66.666667"]);
    project.file(
        "cases/problem.toml",
        "[groups.each]\npoints = 30\n[groups.all]\npoints = 70\nscoring = 'all'\n[groups.free]\npoints = 0",
    );
    assert_eq!(graded(&project, "class"), ["a AC 100", "b WA 20"]);
}

#[test]
fn feedback_shows_nothing_of_hidden_cases_or_other_students() {
    let project = Project::new();
    project.case("cases/sample/1", "open-input", "open-answer").case(
        "cases/secret/telling-name",
        "hidden-input",
        "hidden-answer",
    );
    project
        .file("cases/problem.toml", "[groups.secret]\nhidden = true")
        .file("class/first.sh", "tee /dev/stderr")
        .file("class/other.sh", "tee /dev/stderr");
    graded(&project, "class");
    project
        .file("one/a.sh", "tee /dev/stderr")
        .sh("grade one --out single --gradescope results.json")
        .exits(0);
    for shown in [project.read("results/feedback/first.txt"), project.read("results.json")] {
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
    let rows: Vec<_> =
        csv::Reader::from_reader(sheet.as_bytes()).into_records().map(Result::unwrap).collect();
    assert_eq!(
        Vec::from_iter(rows.iter().map(|row| (&row[0], &row[5]))),
        [("'=1+1", "100"), ("a,\"b\" 한", "100"), ("z", "")]
    );
    assert!(sheet.starts_with('\u{feff}'));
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
        project.sh(&format!("grade class {flags}")).exits(0).says(words);
        assert_eq!(cached(&project), expected.map(|is_cached| is_cached == 1), "{flags} {words}");
    };
    regrade("", "", [0, 0, 0, 0]);
    regrade("", "No mark moved", [1, 1, 1, 1]);
    project.file("class/b.sh", "cat -");
    regrade("", "WA 0 → AC 100", [1, 1, 0, 0]);
    project.file("cases/2.out", "other");
    regrade("", "2 marks moved", [1, 0, 1, 0]);
    for flags in ["--time-limit 3s", "--compare tokens", "--sandbox off", "--no-cache"] {
        regrade(flags, "", [0, 0, 0, 0]);
    }
    project.file("cases/problem.toml", "checker = { program = 'check.sh', protocol = 'testlib' }");
    for (checker, mark) in [("exit 0", "AC 100"), ("exit 1", "WA 0")] {
        project.script("cases/check.sh", checker);
        regrade("", &format!("→ {mark}"), [0, 0, 0, 0]);
    }
    std::fs::read_dir(project.cache().join("casejudge-results")).unwrap().flatten().for_each(
        |log| {
            std::fs::write(
                log.path(),
                std::fs::read_to_string(log.path()).unwrap().replace("WA", "AC"),
            )
            .unwrap();
        },
    );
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
    project.file("config.toml", "cache_limit = '1B'").sh("run -s cat.sh").exits(0);
    let old = builds().remove(0);
    std::fs::File::open(&old).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    project.script("cat.sh", "cat -").sh("run -s cat.sh").exits(0);
    assert!(builds().len() == 1 && !old.exists());
}

#[test]
fn earlier_results_survive_an_interruption_and_a_killed_run_carries_on() {
    let (project, name) = (Project::echoing(&["cases/1"]), format!("grade-{}", std::process::id()));
    graded(project.file("class/a.sh", RIGHT), "class");
    let before = project.read("results/report.json");
    project.file("class/b.sh", "cat -").file("class/c.sh", format!("cat; exec -a {name} sleep 5"));
    for signal in [rustix::process::Signal::KILL, rustix::process::Signal::INT] {
        let mut child = project.spawn("grade class -j1 --time-limit 30s");
        eventually("the last student runs", || is_running(&name));
        send(&child, signal);
        child.wait().unwrap();
        eventually("it is gone", || !is_running(&name));
        assert_eq!(project.read("results/report.json"), before);
    }
    assert_eq!(project.json("results/partial/report.json")["complete"], false);
    assert_eq!(graded(&project, "class --time-limit 30s"), ["a AC 100", "b AC 100", "c AC 100"]);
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
        let ran = Ran::of(project.program("unshare").args(["-Urm", "sh", "-c", script, BINARY]))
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
    std::fs::remove_file(project.file("results/feedback/notes.txt", "mine").path("class/b.sh"))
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
    ["a", "b", "c"].iter().for_each(|name| _ = project.file(format!("class/{name}.sh"), RIGHT));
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
