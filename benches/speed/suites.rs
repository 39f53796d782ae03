//! A class with unit tests, cold and confined, against `xargs -P` running the framework for each student.

use crate::support::*;

const TESTS: usize = 20;

/// Every fifth student is wrong on a quarter of the tests. No two hand in the same.
fn class(bench: &Bench, students: usize, name: &str, source: impl Fn(usize, &str) -> String) {
    bench.file(&format!("hw/solution/{name}"), source(students, "0"));
    for at in 0..students {
        let slip = if at % 5 == 4 { "n / 15" } else { "0" };
        bench.file(&format!("class/s{at}/{name}"), source(at, slip));
    }
}

/// `by_hand` runs in a copy of one hand-in with the tests, and fails if a test does.
fn race_a_script(
    bench: &Bench,
    students: usize,
    (framework, tests): (&str, &str),
    by_hand: &str,
    target: f64,
) {
    let settings = format!(
        "reference = 'solution'\n[[tests]]\nframework = '{framework}'\nfiles = ['{tests}']\n"
    );
    bench.file("hw/problem.toml", settings);
    bench.file("one.sh", format!("cp -r class/$1 work && cp hw/{tests} work/$1 && cd work/$1 && ({by_hand}) > log 2>&1 && echo right\ntrue\n"));
    let right = students - students / 5;
    let ours = || {
        bench.time("chmod -R u+w .; rm -rf cache results", 0);
        let seconds = bench.time("casejudge grade class --cases hw", 0);
        let report: serde_json::Value =
            serde_json::from_slice(&std::fs::read(bench.path("results/report.json")).unwrap())
                .unwrap();
        let scoring = |score: f64| {
            report["results"]
                .as_array()
                .unwrap()
                .iter()
                .filter(|result| result["score"] == score)
                .count()
        };
        assert_eq!([scoring(100.0), scoring(75.0)], [right, students - right], "{}", bench.log());
        seconds
    };
    let script = || {
        bench.time("rm -rf work; mkdir work", 0);
        let seconds = bench.time(&format!("ls class | xargs -P{} -n1 sh one.sh", cores()), 0);
        assert_eq!(bench.log().lines().count(), right);
        seconds
    };
    let [ours, script] = race(rounds(), [&ours, &script]);
    println!("  casejudge {ours:.2} s, xargs -P {script:.2} s");
    bench.at_least(
        &format!("{students} {framework} hand-ins: the script over casejudge"),
        script / ours,
        target,
    );
}

pub fn pytest(bench: &Bench) {
    if !have("pytest") {
        return;
    }
    class(bench, 30, "sums.py", |at, slip| {
        format!("STUDENT = {at}\ndef triangle(n):\n    return sum(range(n + 1)) + int({slip})\n")
    });
    let test =
        |n: usize| format!("def test_{n}():\n    assert triangle({n}) == {}\n", n * (n + 1) / 2);
    bench.file(
        "hw/test_sums.py",
        format!("from sums import triangle\n{}", String::from_iter((0..TESTS).map(test))),
    );
    race_a_script(bench, 30, ("pytest", "test_sums.py"), "pytest -q", 2.5);
}

pub fn junit(bench: &Bench) {
    const JAR: &str = "/usr/share/java/junit-platform-console-standalone.jar";
    if !have("javac") || !std::path::Path::new(JAR).exists() {
        return println!("  skipped: it needs javac and the package junit5");
    }
    class(bench, 15, "Sums.java", |at, slip| {
        format!(
            "public class Sums {{ static final int STUDENT = {at}; static int triangle(int n) {{ return n * (n + 1) / 2 + {slip}; }} }}"
        )
    });
    let test = |n: usize| {
        format!(
            "@Test void of{n}() {{ Assertions.assertEquals({}, Sums.triangle({n})); }}\n",
            n * (n + 1) / 2
        )
    };
    bench.file(
        "hw/SumsTest.java",
        format!(
            "import org.junit.jupiter.api.*;\nclass SumsTest {{\n{}}}",
            String::from_iter((0..TESTS).map(test))
        ),
    );
    let by_hand = format!("javac -cp {JAR} *.java && java -ea -jar {JAR} -cp . -c SumsTest");
    race_a_script(bench, 15, ("junit", "SumsTest.java"), &by_hand, 1.8);
}
