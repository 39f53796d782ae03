//! Signals and pauses from outside, and runs that are killed.

use std::time::Duration;

use rustix::process::Signal;

use super::family::{catch, family};
use super::*;

fn levels() -> Vec<&'static str> {
    [confined_levels(), vec!["off"]].concat()
}

fn finished(grader: std::process::Child) -> Ran {
    grader.wait_with_output().unwrap().into()
}

#[test]
fn a_program_that_is_signalled_from_outside_gets_another_try() {
    for (level, signal) in levels().into_iter().zip([Signal::TERM, Signal::KILL, Signal::STOP]) {
        let project = Project::acting(&["work-as worker"]);
        let grader = project.spawn(&format!("run -s acts --time-limit 700ms --sandbox {level}"));
        let program = catch(grader.id(), "worker");
        program.send(signal);
        if signal != Signal::STOP {
            program.send(Signal::CONT);
        }
        finished(grader).exits(0);
    }
}

#[test]
fn a_killed_child_of_a_program_or_a_compiler_costs_nothing() {
    let project = Project::echoing(&["cases/1"]);
    project.file("a.sh", "sleep 0.5 && cat\nexit 0\n");
    project.file("a.cpp", "#include <iostream>\nint main() { std::cout << 0; }");
    for (source, child) in [("a.sh", "sleep"), ("a.cpp", "cc1plus")] {
        if source == "a.sh" || have("g++") {
            let grader = project.spawn(&format!("run -s {source}"));
            catch(grader.id(), child).send(Signal::KILL);
            finished(grader).exits(0);
        }
    }
}

#[test]
fn a_killed_child_of_a_checker_costs_nothing() {
    let project = Project::echoing(&["cases/1"]);
    project.script("cases/check.sh", "sleep 0.5 || exit 1");
    project.file("cases/problem.toml", "checker = { program = 'check.sh', protocol = 'testlib' }");
    let grader = project.spawn("run -s cat.sh");
    catch(grader.id(), "sleep").send(Signal::KILL);
    finished(grader).exits(0);
}

#[test]
fn a_program_that_signals_itself_fails_like_any_other() {
    let acts = ["raise 15", "raise 9", "exit 143", "raise 19", "traced-crash"];
    for level in levels() {
        let line = format!("run -s acts --time-limit 100ms --json - --sandbox {level}");
        let ran = Project::acting(&acts).sh(&line).exits(1);
        assert_eq!(ran.verdicts(), ["RE", "RE", "RE", "TLE", "RE"], "{level}");
    }
}

#[test]
fn a_death_by_an_outside_kind_of_signal_is_not_cached() {
    let project = Project::acting(&["raise 15", "crash ok"]);
    std::fs::create_dir(project.path("class")).unwrap();
    std::fs::rename(project.path("acts"), project.path("class/ann")).unwrap();
    project.sh("grade class").exits(0);
    project.sh("grade class").exits(0);
    let cases = &project.json("results/report.json")["results"][0]["cases"];
    assert_eq!([&cases[0]["cached"], &cases[1]["cached"]], [false, true]);
}

#[test]
fn a_pause_of_the_whole_job_is_not_the_programs_time() {
    let project = Project::acting(&["work-as worker"]);
    let grader = project.spawn("run -s acts --time-limit 700ms --json -");
    catch(grader.id(), "worker");
    let all = family(grader.id());
    all.iter().for_each(|member| member.send(Signal::STOP));
    std::thread::sleep(Duration::from_secs(3));
    all.iter().rev().for_each(|member| member.send(Signal::CONT));
    assert_eq!(finished(grader).verdicts(), ["AC"]);
}

#[test]
fn nothing_outlives_a_grader_killed_with_its_helpers_and_the_next_run_clears_up() {
    for level in levels() {
        let name = format!("orphan-{level}-{}", std::process::id());
        let project = Project::acting(&[&format!("linger {name}")]);
        let temp = project.path("temp");
        project.file("temp/casejudge-master/README", "the user's own");
        let mut command =
            project.line(&format!("run -s acts --time-limit 60s --no-cache --sandbox {level}"));
        let mut grader =
            command.env("TMPDIR", &temp).stdout(std::process::Stdio::null()).spawn().unwrap();
        eventually("the program runs", || is_running(&name));
        let entries = || std::fs::read_dir(&temp).unwrap().count();
        let list = || Ran::of(project.line("list").env("TMPDIR", &temp)).exits(0);
        let in_use = entries();
        list();
        assert!(in_use > 1 && entries() == in_use, "a living run keeps its folders");
        // Time for the helper to notice that the child has left its group.
        std::thread::sleep(Duration::from_secs(1));
        let mut ours = family(grader.id());
        ours.retain(|member| member.name.ends_with("casejudge"));
        for signal in [Signal::STOP, Signal::KILL] {
            ours.iter().for_each(|member| member.send(signal));
        }
        grader.wait().unwrap();
        let killed = std::time::Instant::now();
        eventually("the program is gone", || !is_running(&name));
        assert!(killed.elapsed().as_secs() < 15, "at {level} it ended by itself");
        eventually("only the user's folder is left", || {
            list();
            entries() == 1
        });
        assert!(temp.join("casejudge-master/README").exists());
    }
}

#[test]
fn programs_inherit_no_ignored_or_blocked_signal() {
    let project = Project::acting(&["usual-signals"]);
    let wrapper = "bash -c 'trap \"\" HUP INT QUIT CHLD; exec \"$@\"' bash";
    Ran::of(&mut below(&project, wrapper, "run -s acts")).exits(0);
}
