//! Verdicts for programs that misbehave, at every level of confinement.

use rustix::process::Signal;

use crate::support::*;

fn levels() -> Vec<&'static str> {
    [confined_levels(), vec!["off"]].concat()
}

fn judged(acts: &[&str], flags: &str) -> Ran {
    Project::acting(acts).sh(&format!("run -s acts --json - {flags}"))
}

#[test]
fn time_memory_and_output_are_limited_at_every_level() {
    for level in levels() {
        // `run` would spend five seconds more on saying how far off it is.
        let project = Project::acting(&["then-spin 20000", "ok"]);
        project.file("class/ann", std::fs::read(project.path("acts")).unwrap());
        let line = format!("grade class --json - --sandbox {level} --time-limit 300ms");
        assert_eq!(project.sh(&line).verdicts(), ["TLE", "AC"]);
        let flags =
            format!("--sandbox {level} --time-limit 20s --memory-limit 64 --output-limit 2");
        assert_eq!(
            judged(&["hold 100", "hold 600", "hold-apart 30", "print 3000", "hold 20"], &flags)
                .verdicts(),
            ["MLE", "MLE", "MLE", "OLE", "AC"]
        );
    }
}

#[test]
fn a_crash_and_an_exit_code_are_told_apart() {
    let ran = judged(&["exit 3", "exit 139", "crash ok", "crash wrong"], "")
        .exits(1)
        .says("SIGSEGV (segmentation fault");
    assert_eq!(ran.verdicts(), ["RE"; 4]);
    let cases = &ran.report()["results"][0]["cases"];
    assert_eq!([&cases[0]["exit_code"], &cases[1]["exit_code"], &cases[2]["signal"]], [3, 139, 11]);
    assert!(cases[1]["signal"].is_null() && cases[2]["exit_code"].is_null());
}

#[test]
fn cpu_time_covers_threads_and_orphans() {
    for level in levels() {
        assert_eq!(
            judged(
                &["threads 210", "orphan 450", "spin 360"],
                &format!("--sandbox {level} --time-limit 300ms")
            )
            .verdicts(),
            ["TLE"; 3]
        );
    }
}

#[test]
fn a_narrow_timeout_is_run_again_alone() {
    let ran = judged(&["spin 1020", "ok"], "--time-limit 1s -j2").says("run again alone");
    assert_eq!(ran.verdicts(), ["TLE", "AC"]);
    assert_eq!(ran.report()["results"][0]["cases"][0]["rerun_alone"], true);
}

#[test]
fn a_sleeper_is_called_idle() {
    assert_eq!(judged(&["sleep 60"], "--time-limit 200ms").says("idle").verdicts(), ["TLE"]);
}

#[test]
fn waiting_for_a_core_is_not_held_against_a_program() {
    let jobs = (10 * std::thread::available_parallelism().unwrap().get()).min(80);
    judged(&vec!["spin 200"; jobs], &format!("--time-limit 400ms -j{jobs}")).exits(0);
}

#[test]
fn a_program_that_seldom_gets_a_core_is_not_idle() {
    if !have("taskset") {
        return;
    }
    // Beside a rival on one core, each of its waits lasts for many measurements.
    let project = Project::acting(&["spin 60"]);
    project.script("meek", "echo 19 > /proc/self/autogroup\nexec nice -n 19 ./acts");
    let script = "timeout 10 sh -c 'while :; do :; done' & \
                  \"$0\" run --time-limit 300ms -- ./meek; code=$?; kill $!; exit $code";
    let allowed = rustix::thread::sched_getaffinity(None).unwrap();
    let core = (0..1024).find(|&core| allowed.is_set(core)).unwrap();
    let mut command = project.program("taskset");
    command.args(["-c", &core.to_string(), "sh", "-c", script, BINARY]);
    Ran::of(&mut command).exits(0);
}

#[test]
fn ordinary_appetites_pass() {
    let acts = ["reserve 8000", "recurse 1000000", "complain 10", "seek"];
    let project = Project::acting(&acts);
    project.case("cases/unread", format!("ok x{}", " ".repeat(10 << 20)), "ok\n");
    let report =
        project.sh("run -s acts --json - --memory-limit 256 --time-limit 20s").exits(0).report();
    assert!(
        report["results"][0]["cases"][4]["memory_bytes"].as_u64().unwrap() < 8 << 20,
        "{report}"
    );
}

#[test]
fn both_ends_of_a_flood_on_standard_error_are_kept() {
    let project = Project::acting(&["complain 10"]);
    let ran = project
        .file("cases/1.out", "other\n")
        .sh("run -s acts --time-limit 20s")
        .says("first words")
        .says("last words");
    assert!(ran.stdout.len() < 5000);
}

#[test]
fn a_failed_allocation_is_a_memory_verdict() {
    let sources = [
        (
            "g++",
            "a.cpp",
            "#include <vector>\nint main(int n, char**) { std::vector<char> v(1ul << 50); return v[n]; }",
        ),
        ("python3", "a.py", "b'x' * (1 << 50)"),
        (
            "javac",
            "A.java",
            "class A { public static void main(String[] a) { System.out.print(new long[1 << 28].length); } }",
        ),
    ];
    for (_, name, source) in sources.into_iter().filter(|(tool, ..)| have(tool)) {
        let ran = Project::echoing(&["cases/1"])
            .file(name, source)
            .sh(&format!("run -s {name} --json - --memory-limit 256 --time-limit 20s"));
        assert_eq!(ran.verdicts(), ["MLE"], "{}", ran.text());
    }
}

#[test]
fn no_process_outlives_its_case() {
    for level in levels() {
        let name = format!("left-{level}-{}", std::process::id());
        judged(&[&format!("leave {name}")], &format!("--sandbox {level}")).exits(0);
        assert!(!is_running(&name));
    }
}

#[test]
fn programs_die_with_the_grader_and_reports_stay_whole() {
    for (level, signal) in levels()
        .into_iter()
        .flat_map(|level| [Signal::INT, Signal::TERM, Signal::KILL].map(|signal| (level, signal)))
    {
        let name = format!("linger-{level}-{}-{}", signal.as_raw(), std::process::id());
        let project = Project::acting(&["ok", &format!("linger {name}"), "ok"]);
        let child = project.spawn(&format!(
            "run -s acts -j1 --time-limit 60s --sandbox {level} --json r.json --junit r.xml"
        ));
        eventually("the program runs", || is_running(&name));
        send(&child, signal);
        let started = std::time::Instant::now();
        let ran = Ran::from(child.wait_with_output().unwrap());
        eventually("the program is gone", || !is_running(&name));
        assert!(started.elapsed().as_secs() < 25, "it ended by itself");
        if signal != Signal::KILL {
            ran.exits(128 + signal.as_raw());
            let report = project.json("r.json");
            assert_eq!(report["complete"], false);
            assert_eq!(
                [0, 1, 2].map(|at| &report["results"][0]["cases"][at]["verdict"]),
                ["AC", "SKIP", "SKIP"]
            );
            assert!(project.read("r.xml").trim_end().ends_with("</testsuites>"));
        }
    }
}

#[test]
fn nothing_of_one_case_is_there_for_the_next() {
    for level in levels() {
        judged(
            &["own-file", "own-file", "locked-folder", "locked-folder", "own-file"],
            &format!("-j1 --sandbox {level}"),
        )
        .exits(0);
    }
}

#[test]
fn endless_questions_end_when_either_side_has_used_its_time() {
    let project = Project::echoing(&["cases/1"]);
    let settings = "time_limit = '200ms'\nchecker_time_limit = '1s'\ninteractor = { program = 'talk.sh', protocol = 'kattis' }\n";
    project.file("cases/problem.toml", settings);
    // `read -t` on a pipe of its own waits without a child process, and not in a call that sleeps.
    let pause = "read -t 0.02 -u 5";
    let prepare = "exec 5<> <(:)";
    project.file("cases/talk.sh", format!("{prepare}\nwhile read -r word && ((SECONDS < 60)); do [ $word = slow ] && {pause}; echo no; done\nexit 43\n"));
    for (name, step, verdict) in
        [("a.sh", "echo slow".to_owned(), "JE"), ("b.sh", format!("{pause}; echo quick"), "TLE")]
    {
        project.file(
            name,
            format!("{prepare}\nwhile ((SECONDS < 60)); do {step}; read -r || exit 0; done\n"),
        );
        assert_eq!(project.sh(&format!("run -s {name} --json -")).verdicts(), [verdict]);
    }
}
