//! `run`: comparison, what the user sees, settings and reports.

use crate::support::*;

/// The verdict when `printed` is the output and `expected` the expected file.
fn compared(expected: impl AsRef<[u8]>, printed: impl AsRef<[u8]>, flags: &str) -> Ran {
    Project::new().case("cases/1", printed, expected).sh(&format!("run {flags} -- cat"))
}

#[test]
fn the_shipped_problems_pass_with_no_flags() {
    let ran = Ran::of(Project::new().line("run --json -").current_dir(repo(""))).exits(0);
    let report = ran.report();
    let results = report["results"].as_array().unwrap();
    assert_eq!(results.len(), 3);
    assert!(
        results
            .iter()
            .all(|result| result["score"] == 100.0
                && result["cases"].as_array().unwrap().len() >= 30)
    );
    assert_eq!((&report["schema"], &report["complete"]), (&1.into(), &true.into()));
}

#[test]
fn wrong_outputs_never_pass() {
    for (expected, printed) in [("1 2\n", "12\n"), ("1\n2\n", "1\n"), ("1\n", "1 2\n"), ("1\n", "")]
    {
        for mode in ["lines", "tokens", "exact"] {
            compared(expected, printed, &format!("--compare {mode}")).exits(1).says("WA");
        }
    }
}

#[test]
fn files_as_people_save_them_pass_unless_bytes_are_compared() {
    for (expected, printed) in [
        (b"a\nb\n".to_vec(), "a \r\nb"),
        ("\u{feff}a\r\nb\r\n\r\n".into(), "a\nb\n"),
        (utf16("a\r\nb\r\n"), "a\nb\n"),
        (b"a\0\n\0b\0\n\0".to_vec(), "a\nb\n"),
    ] {
        compared(&expected, printed, "").exits(0);
        compared(&expected, printed, "--compare exact").exits(1);
    }
}

#[test]
fn tolerance_is_for_numbers_that_are_close() {
    let rows = [
        ("1.0", "nan", 1),
        ("1.0", "inf", 1),
        ("1.0", "-1.0", 1),
        ("0.0", "-0.0", 0),
        ("0.001", "1e-3", 0),
        ("inf", "inf", 0),
    ];
    for (expected, printed, code) in rows {
        compared(expected, printed, "--tolerance 1e-6").exits(code);
    }
    for flags in [
        "--tolerance -1",
        "--tolerance wide",
        "--time-limit 0",
        "--memory-limit 0",
        "--output-limit 0",
        "-j0",
        "--tolerance 1 --compare exact",
    ] {
        compared("1", "1", flags).exits(2);
    }
}

#[test]
fn what_cannot_be_seen_is_shown() {
    compared("a b", b"a \xff\0", "").exits(1).says(r"\xff\x00");
    compared("a b", "a\tb", "").says(r"a\tb").says("tab");
    compared("a b", "a\u{a0}b", "").says(r"\u{a0}").says("no-break space");
    compared("Yes", "YES", "").says("upper and lower case");
    compared("3 1 2", "1 2 3", "").says("another order");
    compared("42", "Enter n: 42", "").says("other text around it");
}

#[test]
fn a_far_difference_gets_a_short_diff() {
    let (wide, long) = ("7 ".repeat(450_000), "7\n".repeat(1_999_999));
    assert!(
        compared(format!("{wide}1"), format!("{wide}2"), "")
            .says("column 900001")
            .says("7 7 2")
            .stdout
            .len()
            < 3000
    );
    assert!(
        compared(format!("{long}1"), format!("{long}2"), "").says("line 2000000").stdout.len()
            < 3000
    );
}

#[test]
fn the_rerun_command_runs_that_case_again() {
    let project = Project::echoing(&["cases/fine", "cases/-it's $(odd)"]);
    let report = project
        .file("cases/-it's $(odd).out", "1 \n")
        .sh("run -s cat.sh --compare exact --json -")
        .exits(1)
        .report();
    let rerun = report["results"][0]["cases"][0]["detail"]["rerun"].as_str().unwrap();
    let again =
        project.sh(&format!("{} --json -", rerun.strip_prefix("casejudge ").unwrap())).exits(1);
    assert_eq!(again.verdicts(), ["WA"]);
}

#[test]
fn many_failures_do_not_bury_the_summary_and_lines_fit_a_narrow_terminal() {
    let project = Project::new();
    (0..50).for_each(|at| {
        _ = project.case(
            &format!("cases/a-rather-long-name-for-a-case-{at}"),
            "got ".repeat(30),
            "wanted",
        )
    });
    let ran = Ran::of(project.line("run -- cat").env("COLUMNS", "40").env("NO_COLOR", "1"))
        .says("47 more failures")
        .says("50 WA")
        .never_says("\x1b");
    assert!(
        ran.stdout.lines().all(|line| line.chars().count() <= 40 || line.contains("rerun")),
        "{}",
        ran.stdout
    );
    project.sh("run --color always -- cat").says("\x1b[");
}

#[test]
fn the_headline_of_a_compile_error_fits_the_terminal() {
    let project = Project::echoing(&["cases/1"]);
    project.file("a.c", "int main(void) { return missing_name; }");
    let ran = Ran::of(project.line("run -s a.c").env("COLUMNS", "40")).exits(1);
    let mut lines = ran.stdout.lines();
    let head = lines.find(|line| line.starts_with("CE a.c:")).unwrap();
    assert!(head.chars().count() <= 40, "{}", ran.stdout);
}

#[test]
fn doctor_does_not_sound_an_alarm_over_limits_that_suffice() {
    Project::new().sh("doctor").never_says("none        is too low");
}

#[test]
fn filter_and_fail_fast() {
    let project = Project::echoing(&["cases/a/1", "cases/a/2", "cases/b/1", "cases/b/2"]);
    project.file("cases/a/2.out", "other");
    assert_eq!(
        project.sh("run -s cat.sh --filter 'b/*' --json -").exits(0).verdicts(),
        ["AC", "AC"]
    );
    assert_eq!(
        project.sh("run -s cat.sh --fail-fast -j4 --json -").exits(1).verdicts(),
        ["AC", "WA", "SKIP", "SKIP"]
    );
    project.sh("run -s cat.sh --filter zz").exits(2).says("zz").says("a/1");
}

#[test]
fn flags_override_the_problem_which_overrides_the_config() {
    let project = Project::echoing(&["data/p/1"]);
    project.file("config.toml", utf16("cases = 'data'\r\n[defaults]\r\ntime_limit = 3\r\nmemory_limit = '100MB'\r\noutput_limit = 5\r\n"));
    project.file("data/p/problem.toml", "\u{feff}time_limit = '4s'\nmemory_limit = 200");
    project
        .sh("list --time-limit 1500ms")
        .exits(0)
        .says("1.5 s, 200 MiB of memory, 5 MiB of output");
}

#[test]
fn a_misspelt_key_is_named_with_its_line_and_the_nearest() {
    let project = Project::echoing(&["cases/secret/1"]);
    project
        .file("cases/problem.toml", "title = 'x'\ntime_limt = 1")
        .sh("list")
        .exits(2)
        .says("problem.toml:2")
        .says("`time_limit`");
    project
        .file("cases/problem.toml", "[groups.secrets]\nhidden = true")
        .sh("list")
        .exits(2)
        .says("did you mean `secret`");
    project
        .file("config.toml", "[languages.cpp]\ncompiel = []")
        .sh("list")
        .exits(2)
        .says("config.toml:2")
        .says("`compile`");
}

#[test]
fn what_cannot_be_run_is_refused() {
    let project = Project::echoing(&["cases/1"]);
    for (line, words) in [
        ("run", "-s"),
        ("run -s nothing.c", "nothing.c"),
        ("run -s builtin:chess", "castle-defense"),
        ("run -- no-such-command", "PATH"),
        ("run -s cat.sh --json - --junit -", "both"),
        ("run -s cat.sh --json cases", "folder"),
    ] {
        project.sh(line).exits(2).says(words);
    }
}

#[test]
fn users_text_stays_text_in_every_report() {
    let project = Project::new();
    project
        .case(
            "cases/<b>|\x1b[2J",
            "\x1b]0;x\x07 ]]> <script> ```\n::error::boom\n##[error]boom",
            "other",
        )
        .script("a.sh", "tee /dev/stderr");
    let mut command = project.line("run -s a.sh --junit r.xml --markdown r.md");
    let ran = Ran::of(
        command
            .env("GITHUB_ACTIONS", "true")
            .env("GITHUB_STEP_SUMMARY", project.path("summary.md")),
    )
    .never_says("\x1b")
    .never_says("##[");
    let commands: Vec<&str> =
        ran.stdout.lines().filter(|line| line.trim_start().starts_with("::error")).collect();
    assert!(
        commands.len() == 1 && commands[0].starts_with("::error file=cases/"),
        "{}",
        ran.stdout
    );
    let (xml, markdown) = (project.read("r.xml"), project.read("r.md"));
    assert!(
        xml.contains("<failure")
            && !xml.contains("<script>")
            && !xml.contains("]]>")
            && !xml.contains(['\x1b', '\x07'])
    );
    assert!(markdown.contains("````text") && markdown == project.read("summary.md"));
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let project = Project::echoing(&["cases/1", "cases/2"]);
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    assert_eq!(Ran::of(project.line("run -s cat.sh").stdout(writer)).stderr, "");
}

#[test]
fn watch_reruns_on_a_save_by_renaming_and_drops_an_outdated_run() {
    let project = Project::echoing(&["cases/1", "cases/2"]);
    let save = |body: &str| {
        std::fs::rename(project.script(".new", body).path(".new"), project.path("a.sh")).unwrap()
    };
    let sees = |words: &str, times| {
        eventually(words, || project.read("log").matches(words).count() == times)
    };
    save("echo 0");
    let mut child = project
        .line("run -s a.sh --watch -j1 --time-limit 100s")
        .stdout(std::fs::File::create(project.path("log")).unwrap())
        .spawn()
        .unwrap();
    sees("Watching", 1);
    let name = format!("outdated-{}", std::process::id());
    save(&format!("exec -a {name} sleep 200"));
    eventually("the slow version runs", || is_running(&name));
    save("cat");
    sees("2 AC", 1);
    send(&child, rustix::process::Signal::INT);
    assert_eq!(child.wait().unwrap().code(), Some(130));
    let log = project.read("log");
    let last = log.rsplit("Changed").next().unwrap();
    assert!(last.find("AC  2").unwrap() < last.find("AC  1").unwrap(), "{log}");
}

/// Runs `steps` under `--watch`. They get a function that waits until the latest run says some words.
fn watching(project: &Project, line: &str, steps: impl FnOnce(&dyn Fn(&str))) {
    let log = std::fs::File::create(project.path(".log")).unwrap();
    let mut command = project.line(line);
    command.stdout(log.try_clone().unwrap()).stderr(log);
    let mut child = command.spawn().unwrap();
    steps(&|words| {
        eventually(words, || {
            let log = project.read(".log");
            let last = log.rsplit("Changed").next().unwrap();
            last.contains(words) && last.contains("Watching")
        })
    });
    send(&child, rustix::process::Signal::INT);
    child.wait().unwrap();
}

#[test]
fn watch_follows_a_folder_of_cases_that_is_made_again_or_swapped() {
    let project = Project::echoing(&["work/tests/1"]);
    let rename = |from, to| std::fs::rename(project.path(from), project.path(to)).unwrap();
    watching(&project, "run work/tests -s cat.sh --watch", |sees| {
        sees("1 AC");
        std::fs::remove_dir_all(project.path("work")).unwrap();
        sees("cannot read work/tests");
        project.case("work/tests/1", "a", "again");
        sees("expected \"again\"");
        project.file("work/tests/1.out", "edited");
        sees("expected \"edited\"");
        project.case("work/next/1", "a", "swapped");
        rename("work/tests", "work/old");
        rename("work/next", "work/tests");
        sees("expected \"swapped\"");
        project.file("work/tests/1.out", "a");
        sees("1 AC");
    });
}

#[test]
fn watch_runs_when_a_missing_helper_is_written() {
    if have("python3") {
        let project = Project::echoing(&["cases/1"]);
        project.file("a.py", "import helper");
        watching(&project, "run -s a.py --watch --time-limit 20s", |sees| {
            sees("1 RE");
            project.file("helper.py", "print(input())");
            sees("1 AC");
        });
    }
}
