//! What the grader itself costs: per case, per core and per byte.

use std::io::Read;
use std::process::{Command, Stdio};
use std::time::Instant;

use crate::support::*;

pub fn tiny(bench: &Bench) {
    const CASES: usize = 2000;
    bench.compile("sum", SUM);
    bench.sums("cases", "out", CASES);
    let bare = || {
        let started = Instant::now();
        for at in 0..CASES {
            let input = std::fs::File::open(bench.path(&format!("cases/{at}.in"))).unwrap();
            let mut child = Command::new(bench.path("sum"))
                .env_clear()
                .stdin(input)
                .stdout(Stdio::piped())
                .spawn()
                .unwrap();
            child.stdout.take().unwrap().read_to_end(&mut Vec::new()).unwrap();
            child.wait().unwrap();
        }
        started.elapsed().as_secs_f64()
    };
    let level = |level: &'static str| {
        move || bench.time(&format!("casejudge run -s sum -j1 --sandbox {level}"), 0)
    };
    let [bare, off, basic, full] = race(7, [&bare, &level("off"), &level("basic"), &level("full")]);
    for (name, time, most) in [("off", off, 1.5), ("basic", basic, 2.5), ("full", full, 2.5)] {
        bench.at_most(
            &format!("2,000 cases at -j1, {name}: {time:.2} s over a bare loop's {bare:.2} s"),
            time / bare,
            most,
        );
    }
}

pub fn cores(bench: &Bench) {
    bench.compile("work", "int main() { for (volatile long i = 0; i < 100000000; i++) {} }");
    for at in 0..40 {
        ["in", "out"]
            .iter()
            .for_each(|extension| bench.file(&format!("cases/{at}.{extension}"), ""));
    }
    let [one, two] = race(
        3,
        [&|| bench.time("casejudge run -s work -j1", 0), &|| {
            bench.time("casejudge run -s work -j2", 0)
        }],
    );
    bench.at_least(&format!("CPU-bound cases: -j1 {one:.2} s over -j2 {two:.2} s"), one / two, 1.7);
}

/// The case `right`, and the case `wrong` whose last line differs. `cat` solves both.
pub fn large_cases(bench: &Bench, megabytes: usize, extension: &str) {
    let block: String = (0..125_000).map(|at| format!("{}\n", 1_000_000 + at * 7)).collect();
    let body = block.repeat(megabytes);
    for (name, last) in [("right", "1\n"), ("wrong", "2\n")] {
        bench.file(&format!("{name}/1.in"), [&body, "1\n"].concat());
        bench.file(&format!("{name}/1.{extension}"), [&body, last].concat());
    }
    bench.file("bin/copy", std::fs::read(which::which("cat").unwrap()).unwrap());
    bench.time("chmod +x bin/copy; sync", 0);
}

pub fn against_cmp(bench: &Bench, size: &str, rounds: usize) {
    for (name, code) in [("right", 0), ("wrong", 1)] {
        let arguments = format!("run {name} -s bin/copy --time-limit 60s");
        let piped = || bench.time(&format!("cat < {name}/1.in | cmp - {name}/1.out"), code);
        let [piped, ours] =
            race(rounds, [&piped, &|| bench.time(&format!("casejudge {arguments}"), code)]);
        bench.at_most(
            &format!("{size}, {name}, confined: {ours:.3} s over cat | cmp's {piped:.3} s"),
            ours / piped,
            1.2,
        );
        bench.at_most(
            &format!("{size}, {name}: the grader's memory in MiB"),
            bench.watch(&arguments, code).1,
            32.0,
        );
    }
}

pub fn output(bench: &Bench) {
    large_cases(bench, 50, "out");
    against_cmp(bench, "50 MB", 15);
}

pub fn solvers(bench: &Bench) {
    for name in ["castle-defense", "new-game", "new-game-2"] {
        let rounds: Vec<_> = (0..5)
            .map(|_| bench.cases(&format!("run {} -j1", repo("cases").join(name).display())))
            .collect();
        let each = (0..rounds[0].len()).map(|at| {
            median(rounds.iter().map(|cases| cases[at]["cpu_ms"].as_f64().unwrap()).collect())
        });
        bench.at_most(&format!("{name}: the slowest case in ms"), each.fold(0.0, f64::max), 10.0);
    }
}
