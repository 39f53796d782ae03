//! Whether measurements are true, and whether anything is left behind.

use crate::support::*;

fn acting(bench: &Bench, folder: &str, act: &str, count: usize) {
    if !bench.path("acts").exists() {
        bench.compile("acts", std::fs::read(repo("tests/programs/acts.c")).unwrap());
    }
    for at in 0..count {
        bench.file(&format!("{folder}/{at}.in"), act);
        bench.file(&format!("{folder}/{at}.out"), "ok");
    }
}

pub fn known_amounts(bench: &Bench) {
    let amounts = [
        ("spin 10", 10.0),
        ("spin 100", 100.0),
        ("spin 1000", 1000.0),
        ("threads 200", 400.0),
        ("orphan 200", 200.0),
        ("hold 0", 0.0),
        ("hold 16", 16.0),
        ("hold 200", 200.0),
    ];
    for (act, known) in amounts {
        let folder = act.replace(' ', "-");
        acting(bench, &folder, act, 5);
        let (field, unit, scale) = if act.starts_with("hold") {
            ("memory_bytes", "MiB", f64::from(1 << 20))
        } else {
            ("cpu_ms", "ms", 1.0)
        };
        let cases = bench.cases(&format!("run {folder} -s acts -j1 --time-limit 10s"));
        let reported =
            median(cases.iter().map(|case| case[field].as_f64().unwrap() / scale).collect());
        bench.at_most(
            &format!("{act}: reported {reported:.1} {unit} for {known}; the error"),
            (reported - known).abs(),
            f64::max(2.0, known / 20.0),
        );
    }
}

pub fn under_load(bench: &Bench) {
    acting(bench, "cases", "spin 50", 1000);
    let cases = bench.cases(&format!("run -s acts --time-limit 100ms -j{}", 4 * cores()));
    let wrong = 1000 - cases.iter().filter(|case| case["verdict"] == "AC").count();
    bench.at_most(
        "wrong verdicts in 1,000 runs at half the limit, four jobs to a core",
        wrong as f64,
        0.0,
    );
}

/// The processes, descriptors, mounts and scratch files of the grader and its helpers.
fn holdings(pid: u32) -> [usize; 4] {
    let read = |path: String| std::fs::read_to_string(path).unwrap_or_default();
    let list = |path: String| {
        std::fs::read_dir(path)
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.path())
            .collect::<Vec<_>>()
    };
    let children = list(format!("/proc/{pid}/task"))
        .into_iter()
        .map(|task| read(format!("{}/children", task.display())));
    let children: Vec<u32> =
        children.collect::<String>().split_whitespace().flat_map(str::parse).collect();
    let own = [
        1,
        list(format!("/proc/{pid}/fd")).len(),
        read(format!("/proc/{pid}/mounts")).lines().count(),
        list(format!("/proc/{pid}/root/dev/shm")).len(),
    ];
    children
        .into_iter()
        .map(holdings)
        .fold(own, |sum, more| std::array::from_fn(|at| sum[at] + more[at]))
}

pub fn leaks(bench: &Bench) {
    acting(bench, "cases", "own-file", 100_000);
    let leftovers = || {
        [std::env::temp_dir(), "/dev/shm".into()]
            .iter()
            .flat_map(std::fs::read_dir)
            .flatten()
            .flatten()
            .filter(|entry| entry.file_name().to_string_lossy().starts_with("casejudge-"))
            .count()
    };
    for level in ["full", "basic"] {
        let (before, mut samples) = (leftovers(), Vec::new());
        let mut child = bench
            .shell(&format!("exec casejudge run -s acts -q -j1 --sandbox {level} > /dev/null"))
            .spawn()
            .unwrap();
        while child.try_wait().unwrap().is_none() {
            samples.push(holdings(child.id()));
            std::thread::sleep(std::time::Duration::from_millis(200));
        }
        assert!(child.wait().unwrap().success());
        // A run in progress holds a little more, so the least of each stretch is what is kept.
        let (fifth, what) =
            (samples.len() / 5, ["processes", "descriptors", "mounts", "scratch files"]);
        let least = |from: usize, at: usize| {
            samples[from..from + fifth].iter().map(|sample| sample[at]).min().unwrap() as f64
        };
        for (at, what) in what.iter().enumerate() {
            bench.at_most(
                &format!("100,000 runs, {level}: {what} gained from early to late"),
                least(7 * fifth / 2, at) - least(fifth, at),
                0.0,
            );
        }
        bench.at_most(
            &format!("100,000 runs, {level}: scratch folders left afterwards"),
            leftovers() as f64 - before as f64,
            0.0,
        );
    }
}
