//! Ten times the usual size.

use crate::launch;
use crate::support::*;

pub fn all(bench: &Bench) {
    students(bench);
    cases(bench);
}

pub fn gigabyte(bench: &Bench) {
    launch::large_cases(bench, 1000, "out");
    launch::against_cmp(bench, "1 GB", 3);
}

/// Each student has an executable of their own, and a third of them fail nearly every case.
fn students(bench: &Bench) {
    bench.compile("right", SUM);
    bench.compile("wrong", SUM.replace("a + b", "a * b"));
    bench.sums("hundred", "out", 100);
    let programs = ["wrong", "right", "right"].map(|name| std::fs::read(bench.path(name)).unwrap());
    let [usual, large] = [(300, 150.0), (3000, 500.0)].map(|(count, most)| {
        (0..count).for_each(|at| {
            bench.file(
                &format!("class-{count}/s{at}"),
                [&programs[at % 3], format!("{count} {at}").as_bytes()].concat(),
            )
        });
        let (seconds, memory) =
            bench.watch(&format!("grade class-{count} --cases hundred --out results-{count}"), 0);
        bench.at_most(
            &format!("{count} students by 100 cases in {seconds:.1} s: the grader's MiB"),
            memory,
            most,
        );
        page(bench, &format!("results-{count}"));
        seconds
    });
    bench.at_most("3,000 students' time over ten times that of 300", large / usual / 10.0, 1.25);
}

fn cases(bench: &Bench) {
    let [usual, large] = [10_000, 100_000].map(|count| {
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
        seconds
    });
    bench.at_most("100,000 cases' time over ten times that of 10,000", large / usual / 10.0, 1.25);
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
