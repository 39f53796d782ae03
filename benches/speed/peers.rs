//! The same work by a shell loop, `xargs -P`, online-judge-tools, BAPCtools and problemtools.
//!
//! Every tool that can use all cores does, and casejudge runs confined.

use crate::packages::package;
use crate::support::*;
use crate::{class, launch};

const TOOLS: [&str; 6] = ["casejudge", "shell loop", "xargs -P", "oj", "BAPCtools", "problemtools"];

fn row(bench: &Bench, work: &str, times: [f64; 6]) {
    let cells: Vec<String> =
        TOOLS.iter().zip(times).map(|(tool, seconds)| format!("{tool} {seconds:.2} s")).collect();
    println!("  {work}: {}", cells.join(", "));
    let best = times[1..].iter().copied().fold(f64::MAX, f64::min);
    // The target for a large output is against `cat | cmp`, in the section `output`.
    if !work.contains("MB") {
        bench.at_least("  the fastest peer over casejudge", best / times[0], 1.0);
    }
}

/// It and problemtools know the same format by different names.
fn bapctools(bench: &Bench, name: &str, solutions: usize) -> f64 {
    bench.time(&format!("sed -i s/2023-07-draft/2025-09/ {name}/problem.yaml"), 0);
    // Its exit code is 1 for a mere warning, so its verdicts are counted instead.
    let seconds = bench.time(
        &format!("cd {name} && TMPDIR=$PWD/../peer-temp bt run -G -B -j {}; true", cores()),
        0,
    );
    let is_right = |line: &&str| {
        line.starts_with("accepted/") && line.contains(" AC ")
            || line.starts_with("wrong_answer/") && line.contains(" WA ")
    };
    assert_eq!(bench.log().lines().filter(is_right).count(), solutions, "{}", bench.log());
    seconds
}

/// BAPCtools and problemtools on a package whose solutions all get what their folders declare.
fn on_package(bench: &Bench, name: &str, solutions: usize) -> [f64; 2] {
    let jobs = cores();
    let bapc = bapctools(bench, name, solutions);
    bench.time(&format!("sed -i s/2025-09/2023-07-draft/ {name}/problem.yaml"), 0);
    let problemtools =
        bench.time(&format!("verifyproblem {name} -j {jobs} -p submissions; true"), 0);
    assert_eq!(bench.log().matches(" OK: ").count(), solutions, "{}", bench.log());
    [bapc, problemtools]
}

/// One program, which is `program.c`, on the cases in a folder.
fn one_program(bench: &Bench, work: &str, cases: &str, program: &str, code: i32) {
    let (jobs, name) = (cores(), format!("{cases}package"));
    package(bench, &name, cases, "limits:\n  time_limit: 20\n  output: 200\n");
    let source = std::fs::read(bench.path(&format!("{program}.c"))).unwrap();
    bench.file(
        &format!("{name}/submissions/{}/a.c", if code == 0 { "accepted" } else { "wrong_answer" }),
        source,
    );
    bench.time("mkdir -p peer-temp; sync", 0);
    let test = format!("./{program} < $f | cmp -s - ${{f%.in}}.out");
    let ours = || bench.time(&format!("casejudge run {cases} -s {program} --time-limit 20s"), code);
    let looped = || bench.time(&format!("for f in {cases}/*.in; do {test} || exit; done"), code);
    let spread = || {
        bench.time(
            &format!(
                "ls {cases}/*.in | xargs -P{jobs} -n100 sh -c 'for f; do {test} || exit; done' sh"
            ),
            123 * code,
        )
    };
    let [ours, looped, spread] = race(5, [&ours, &looped, &spread]);
    let oj = bench.time(&format!("oj test -d {cases} -c ./{program} -j {jobs}"), code);
    let [bapc, problemtools] = on_package(bench, &name, 1);
    row(bench, work, [ours, looped, spread, oj, bapc, problemtools]);
}

pub fn all(bench: &Bench) {
    if !["oj", "bt", "verifyproblem", "g++", "javac"].into_iter().all(have) {
        return;
    }
    class::prepare(bench);
    bench.compile("sum", SUM);
    bench.sums("tiny", "out", 2000);
    one_program(bench, "2,000 tiny cases", "tiny", "sum", 0);
    launch::large_cases(bench, 50, "out");
    bench.compile("copy", "#include <unistd.h>\nchar b[1 << 17];\nint main() { for (long n; (n = read(0, b, sizeof b)) > 0;) if (write(1, b, n) < n) return 1; }");
    one_program(bench, "50 MB, right", "right", "copy", 0);
    one_program(bench, "50 MB, wrong", "wrong", "copy", 1);
    package(bench, "castle", "cases", "limits:\n  time_limit: 10\n");
    bench.time("mkdir castle/submissions; cp -r class castle/submissions/accepted", 0);
    let [first, second] = class::ours(bench);
    let [looped, spread, oj] = [(1, ""), (cores(), ""), (cores(), "oj test -d cases -c")]
        .map(|(jobs, tester)| class::script(bench, jobs, tester));
    let [bapc, problemtools] = on_package(bench, "castle", class::STUDENTS);
    row(bench, "the class", [first, looped, spread, oj, bapc, problemtools]);
    // Of the peers, only BAPCtools keeps anything from one run to the next.
    row(
        bench,
        "the class again",
        [second, looped, spread, oj, bapctools(bench, "castle", class::STUDENTS), problemtools],
    );
}
