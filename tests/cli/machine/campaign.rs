//! Gradings with one fault each, at a random moment. Each must end with true marks or none, and
//! the next run must give the true ones.
//!
//! `CAMPAIGN=0..300 cargo test --test cli campaign -- --nocapture` runs those seeds.

use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use rand::rngs::ChaCha8Rng;
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};
use rustix::process::Signal;

use super::family::family;
use super::shortages::with_tasks;
use super::*;

/// Longer than the wall limit that goes with the time limit below.
const PAUSE: Duration = Duration::from_millis(3300);
const FLAGS: &str = "class -j2 --time-limit 1s";
const TRUE_MARKS: [&str; 7] = [
    "broken CE 0",
    "crash RE 50",
    "hungry AC 100",
    "pipes AC 100",
    "quitter RE 0",
    "snake AC 100",
    "wrong WA 50",
];

/// It is right, needs a good deal of everything, and goes wrong in silence when it lacks something.
const HUNGRY: &str = r#"
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
static long deep(long n) { volatile char pad[1000] = {1}; return n ? deep(n - 1) + pad[n % 2] : 0; }
static void *nap(void *unused) { usleep(20000); return unused; }
int main(void) {
    static char block[3 << 20];
    pthread_t threads[6];
    int n, lacks = scanf("%d", &n) != 1;
    void *volatile reserved = malloc(1L << 30);
    lacks += !reserved + (deep(12000) < 0);
    for (int i = 0; i < 60; i++) lacks += open("/dev/null", O_RDONLY) < 0;
    for (int i = 0; i < 6; i++) lacks += pthread_create(&threads[i], 0, nap, 0) != 0;
    lacks += write(creat("file", 0600), block, sizeof block) != sizeof block;
    nap(0);
    printf("%d\n", n + lacks);
}"#;

#[derive(Clone, Copy, Debug)]
enum Fault {
    Signal(Signal, Whom),
    Pause(Whom),
    Limit(&'static str, u64),
    FullDisk,
    ClearedCache,
}

#[derive(Clone, Copy, Debug)]
enum Whom {
    Grader,
    /// A helper, a compiler, a program, or a child of one.
    Descendant,
    /// One after another, in any order.
    All,
}

fn class() -> Project {
    let project = Project::echoing(&["cases/1", "cases/2"]);
    project
        .file("class/broken.c", "int main(void) { return }")
        .file("class/hungry.c", HUNGRY)
        .file("class/crash.sh", "read n; echo $n; exit $n\n")
        .file("class/pipes.sh", "sleep 0.03 && cat | cat\nexit 0\n")
        .file("class/quitter.sh", "kill -TERM $$\n")
        .file("class/snake.py", "import time\ntime.sleep(0.03)\nprint(input())\n")
        .file("class/wrong.py", "print(0)\n");
    project
}

fn choose_fault(seed: u64, random: &mut ChaCha8Rng) -> Fault {
    const MIB: u64 = 1 << 20;
    let whom = [Whom::Grader, Whom::Descendant, Whom::Descendant, Whom::All];
    let whom = *whom.choose(random).unwrap();
    let signals = [Signal::TERM, Signal::KILL, Signal::INT, Signal::HUP];
    let limits = [
        ("as", 60 * MIB..6000 * MIB),
        ("data", 10 * MIB..5000 * MIB),
        ("stack", MIB / 2..16 * MIB),
        ("nofile", 8..90),
        ("fsize", 0..4 * MIB),
        ("cpu", 1..3),
        ("nproc", 2..30),
    ];
    // In turn, so that a short campaign has every kind.
    match seed % 8 {
        0..3 => Fault::Signal(*signals.choose(random).unwrap(), whom),
        3 => Fault::Pause(whom),
        4 | 5 => {
            let (name, values) = limits.choose(random).unwrap().clone();
            Fault::Limit(name, random.random_range(values))
        }
        6 => Fault::FullDisk,
        _ => Fault::ClearedCache,
    }
}

fn start(project: &Project, fault: Fault, line: &str) -> Command {
    match fault {
        Fault::Limit("nproc", tasks) => with_tasks(project, tasks, line),
        Fault::Limit(name, value) => below(project, &format!("prlimit --{name}={value}"), line),
        Fault::FullDisk => below(project, &small_disk(project, "40m"), line),
        _ => project.line(line),
    }
}

fn inject(project: &Project, grader: &Child, fault: Fault, random: &mut ChaCha8Rng) {
    let mut targets = |whom| {
        let mut members = family(grader.id());
        match whom {
            Whom::Grader => members.truncate(1),
            Whom::All => members.shuffle(random),
            // Later ones are the more interesting, since the helpers are always there.
            Whom::Descendant => {
                let first = random.random_range(0..members.len()).max(1).min(members.len() - 1);
                members = vec![members.swap_remove(random.random_range(first..members.len()))];
            }
        }
        members
    };
    match fault {
        Fault::Signal(signal, whom) => {
            for member in targets(whom) {
                member.send(signal);
                std::thread::sleep(Duration::from_millis(5));
            }
        }
        Fault::Pause(whom) => {
            let members = targets(whom);
            members.iter().for_each(|member| member.send(Signal::STOP));
            std::thread::sleep(PAUSE);
            members.iter().for_each(|member| member.send(Signal::CONT));
        }
        Fault::FullDisk => {
            let filler = format!("/proc/{}/cwd/small/filler", grader.id());
            let _ = std::fs::write(filler, vec![1; 40 << 20]);
        }
        Fault::ClearedCache => _ = project.sh("cache clear"),
        Fault::Limit(..) => {}
    }
}

/// The marks that were given, without the results that have none.
fn given_marks(project: &Project) -> Vec<String> {
    if !project.path("results/report.json").exists() {
        return Vec::new();
    }
    let report = project.json("results/report.json");
    let results = report["results"].as_array().unwrap().iter();
    let marks = project.marks("results/report.json").into_iter().zip(results);
    let given = marks.filter(|(_, result)| result["status"] == "final");
    given.map(|(mark, _)| mark).collect()
}

/// Returns how many marks the disturbed run gave.
fn grade_with_a_fault(seed: u64, usual: Duration) -> usize {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let (project, fault) = (class(), choose_fault(seed, &mut random));
    let level = *confined_levels().choose(&mut random).unwrap();
    let line = format!("grade {FLAGS} --sandbox {level}");
    let mut command = start(&project, fault, &line);
    let grader = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    std::thread::sleep(usual.mul_f64(random.random_range(0.02..0.9)));
    inject(&project, &grader, fault, &mut random);
    let first = Ran::from(grader.wait_with_output().unwrap()).never_says("panicked");
    let story = format!("seed {seed}, {level}, {fault:?}: exit {:?}", first.code);
    let marks = given_marks(&project);
    let are_true = marks.iter().all(|mark| TRUE_MARKS.contains(&&**mark));
    let is_whole = first.code != Some(0) || marks.len() == TRUE_MARKS.len();
    assert!(are_true && is_whole, "{story}: {marks:?}\n{}", first.text());
    let next = match fault {
        Fault::Limit("nproc", _) => Ran::of(&mut with_tasks(&project, 1000, &line)),
        _ => project.sh(&line),
    };
    assert_eq!(given_marks(&project), TRUE_MARKS, "after {story}\n{}", next.text());
    println!("{story}, {} marks", marks.len());
    marks.len()
}

#[test]
fn a_grading_with_a_fault_gives_true_marks_or_none() {
    if !(has_namespaces() && have("prlimit") && have("gcc") && have("python3")) {
        return;
    }
    let seeds = std::env::var("CAMPAIGN").unwrap_or("0..8".into());
    let (first, end) = seeds.split_once("..").unwrap();
    let (mut usual, mut given) = (Duration::ZERO, 0);
    for (round, seed) in (first.parse().unwrap()..end.parse().unwrap()).enumerate() {
        // The machine's speed changes, and the faults should fall within the run.
        if round % 16 == 0 {
            let (project, started) = (class(), Instant::now());
            assert_eq!(graded(&project, FLAGS), TRUE_MARKS);
            usual = started.elapsed();
        }
        given += grade_with_a_fault(seed, usual);
    }
    assert!(given > 0, "no mark at all is too easy a way to be right");
}
