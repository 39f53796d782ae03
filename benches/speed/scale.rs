//! Ten times the usual size.

use crate::launch;
use crate::support::*;

pub fn all(bench: &Bench) {
    students(bench);
    cases(bench);
}

/// Processor time, where ten times the work is to cost at most eleven times as much.
pub fn tenfold(bench: &Bench) {
    let compare = |what: &str, usual: usize, grade: &dyn Fn(usize) -> String| {
        let lines = [usual, 10 * usual].map(|count| grade(count) + " --no-cache");
        let cost = |line: &str| {
            bench.time("rm -rf results", 0);
            let before = childrens_processor_seconds();
            bench.time(line, 0);
            childrens_processor_seconds() - before
        };
        let [small, large] = race(3, [&|| cost(&lines[0]), &|| cost(&lines[1])]);
        let title = format!("ten times {usual} {what}: {large:.1} s over {small:.1} s");
        bench.at_most(&title, large / small, 11.0);
    };
    bench.sums("five", "out", 5);
    compare("students", 300, &|count| {
        format!("casejudge grade {} --cases five", class_of(bench, count))
    });
    compare("cases", 500, &|count| {
        bench.sums(&format!("cases-{count}"), "out", count);
        format!("casejudge grade {} --cases cases-{count}", class_of(bench, 3))
    });
    if have("pytest") {
        for (at, sign) in ["*", "+", "+"].iter().enumerate() {
            bench.file(
                &format!("python/s{at}/add.py"),
                format!("def add(a, b): return a {sign} b # {at}"),
            );
        }
        compare("pytest tests", 200, &|count| {
            let test = |at| format!("def test_{at}(): assert add({at}, 7) == {}\n", at + 7);
            let tests = String::from_iter((0..count).map(test));
            bench.file(
                &format!("tests-{count}/test_add.py"),
                format!("from add import add\n{tests}"),
            );
            bench.file(&format!("tests-{count}/right/add.py"), "def add(a, b): return a + b");
            let settings =
                "reference = 'right'\n[[tests]]\nframework = 'pytest'\nfiles = ['test_add.py']";
            bench.file(&format!("tests-{count}/problem.toml"), settings);
            format!("casejudge grade python --cases tests-{count}")
        });
    }
}

pub fn gigabyte(bench: &Bench) {
    launch::large_cases(bench, 1000, "out");
    launch::against_cmp(bench, "1 GB", 3);
}

/// Each student has an executable of their own, and a third of them fail nearly every case.
fn class_of(bench: &Bench, count: usize) -> String {
    bench.compile("right", SUM);
    bench.compile("wrong", SUM.replace("a + b", "a * b"));
    let programs = ["wrong", "right", "right"].map(|name| std::fs::read(bench.path(name)).unwrap());
    for at in 0..count {
        let own = [&programs[at % 3], format!("{count} {at}").as_bytes()].concat();
        bench.file(&format!("class-{count}/s{at}"), own);
    }
    format!("class-{count}")
}

fn students(bench: &Bench) {
    bench.sums("hundred", "out", 100);
    for (count, most) in [(300, 150.0), (3000, 500.0)] {
        let class = class_of(bench, count);
        let (seconds, memory) =
            bench.watch(&format!("grade {class} --cases hundred --out results-{count}"), 0);
        bench.at_most(
            &format!("{count} students by 100 cases in {seconds:.1} s: the grader's MiB"),
            memory,
            most,
        );
        page(bench, &format!("results-{count}"));
    }
}

fn cases(bench: &Bench) {
    for count in [10_000, 100_000] {
        bench.sums(&format!("cases-{count}"), "out", count);
        let (seconds, memory) = bench.watch(
            &format!("run cases-{count} -s wrong --json {count}.json --junit {count}.xml"),
            1,
        );
        bench.at_most(
            &format!("{count} failing cases in {seconds:.1} s: the grader's MiB"),
            memory,
            500.0,
        );
    }
    bench.time("casejudge merge 100000.json --out results-cases", 1);
    page(bench, "results-cases");
}

/// From the start of navigation until the grid is laid out, as the browser counts it.
fn page(bench: &Bench, results: &str) {
    if have("chromium") {
        let probe = "<script>document.title = `${document.querySelector('#grid td').offsetHeight && performance.now()}ms`</script></body>";
        let page = std::fs::read_to_string(bench.path(&format!("{results}/index.html"))).unwrap();
        bench.file("timed.html", page.replace("</body>", probe));
        let open = || {
            bench.time(
                &format!(
                    "{} --dump-dom timed.html 2> /dev/null | grep -ao '<title>[0-9.]*ms'",
                    repo("tests/browser.sh").display()
                ),
                0,
            );
            bench
                .log()
                .trim()
                .trim_start_matches("<title>")
                .trim_end_matches("ms")
                .parse::<f64>()
                .unwrap()
                / 1000.0
        };
        bench.at_most(
            &format!("{results}: seconds until the page is laid out"),
            race(3, [&open])[0],
            2.0,
        );
    }
}
