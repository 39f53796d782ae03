//! Classes that write in one language, where nearly all the time is start-up.
//!
//! A third of each class fails, in the ways that real ones do. Each is graded confined and from an empty cache, against the `xargs -P` script of `class`.

use crate::class;
use crate::support::*;

const PYTHON: &str = r#"def report(scores):
    scores.sort()
    n = len(scores)
    SLIP
    middle = scores[len(scores) // 2]
    return f"{sum(scores) + NUMBER - NUMBER} {middle}"


if __name__ == "__main__":
    input()
    print(report([int(word) for word in input().split()]))
"#;

const JAVA: &str = r#"import java.util.*;

public class Main {
    public static void main(String[] args) {
        Scanner in = new Scanner(System.in);
        List<Integer> scores = new ArrayList<>();
        long sum = NUMBER;
        for (int left = in.nextInt(); left > 0; left--) scores.add(in.nextInt());
        for (int score : scores) sum += score;
        Collections.sort(scores);
        int n = scores.size();
        SLIP
        System.out.println((sum - NUMBER) + " " + scores.get(scores.size() / 2));
    }
}
"#;

const CPP: &str = r#"#include <iostream>
#include <vector>
EXTRA#include <algorithm>
using namespace std;

int main() {
    int n;
    long sum = NUMBER;
    cin >> n;
    vector<int> scores(n);
    for (int &score : scores) {
        cin >> score;
        sum += score;
    }
    sort(scores.begin(), scores.end());
    SLIP
    cout << sum - NUMBER << " " << scores[n / 2] << endl;
}
"#;

const C: &str = r#"#include <stdio.h>
EXTRA
int main(void) {
    int n, scores[100];
    long sum = NUMBER;
    scanf("%d", &n);
    for (int i = 0; i < n; i++) {
        int at = i, score;
        scanf("%d", &score);
        for (; at > 0 && scores[at - 1] > score; at--) scores[at] = scores[at - 1];
        scores[at] = score;
        sum += score;
    }
    SLIP
    printf("%ld %d\n", sum - NUMBER, scores[n / 2]);
    return 0;
}
"#;

/// What a student may put for `SLIP`: a wrong answer to half of the cases, a syntax error, and on one
/// case a crash, a loop and a flood of output.
type Slips = [&'static str; 5];

const PYTHON_SLIPS: Slips =
    ["scores[0] += n % 2", "n = (", "n //= n - 6", "while n == 6: pass", "while n == 6: print(n)"];
const JAVA_SLIPS: Slips = [
    "sum += n % 2;",
    "n = (;",
    "scores.get(n == 6 ? n : 0);",
    "while (n == 6) sum++;",
    "while (n == 6) System.out.println(n);",
];
const C_SLIPS: Slips = [
    "sum += n % 2;",
    "n = (;",
    "if (n == 6) *(volatile int *)8 = 1;",
    "for (volatile int k = n; k == 6;) {}",
    "while (n == 6) __builtin_puts(\"6\");",
];

/// Evaluates its input among a module's names, as a teacher's script for functions would.
const CALLER: &str = "import runpy, sys\nprint(eval(input(), runpy.run_path(sys.argv[1])))\n";

struct Course {
    slips: Slips,
    /// Its cases call a function.
    calls: bool,
    title: &'static str,
    file: &'static str,
    /// `NUMBER` stands for the student's, so that no two sources are the same.
    source: &'static str,
    /// Students take turns to put one of these headers for `EXTRA`.
    extras: &'static [&'static str],
    students: usize,
    cases: usize,
    target: f64,
}

pub fn python(bench: &Bench) {
    in_python(bench, "Python", false, 2.5);
}

pub fn call(bench: &Bench) {
    in_python(bench, "Python, by `call`", true, 2.0);
}

fn in_python(bench: &Bench, title: &'static str, calls: bool, target: f64) {
    if have("python3") {
        // Installed packages can hook into start-up, which would flatter the fork.
        bench.time("python3 -m venv --without-pip .", 0);
        let course = Course {
            title,
            calls,
            slips: PYTHON_SLIPS,
            file: "main.py",
            source: PYTHON,
            extras: &[""],
            students: 100,
            cases: 20,
            target,
        };
        against_the_script(bench, &course);
    }
}

pub fn java(bench: &Bench) {
    if have("javac") {
        let course = Course {
            title: "Java",
            calls: false,
            slips: JAVA_SLIPS,
            file: "Main.java",
            source: JAVA,
            extras: &[""],
            students: 30,
            cases: 20,
            target: 1.4,
        };
        against_the_script(bench, &course);
    }
}

pub fn cpp(bench: &Bench) {
    if have("g++") {
        let course = Course {
            title: "C++",
            calls: false,
            slips: C_SLIPS,
            file: "main.cpp",
            source: CPP,
            extras: &["", "string", "", "cmath", "map", "iomanip"],
            students: 30,
            cases: 20,
            target: 1.8,
        };
        against_the_script(bench, &course);
    }
}

pub fn c(bench: &Bench) {
    if have("gcc") {
        let course = Course {
            title: "C",
            calls: false,
            slips: C_SLIPS,
            file: "main.c",
            source: C,
            extras: &["", "stdlib.h", "string.h", "stdlib.h", "math.h"],
            students: 200,
            cases: 4,
            target: 1.1,
        };
        against_the_script(bench, &course);
    }
}

fn against_the_script(bench: &Bench, course: &Course) {
    let mut right = 0;
    for at in 0..course.students {
        let extra = match course.extras[at % course.extras.len()] {
            "" => String::new(),
            header => format!("#include <{header}>\n"),
        };
        let slip = match at % 30 {
            0..6 => course.slips[0],
            kind @ 6..10 => course.slips[kind - 5],
            _ => "",
        };
        right += usize::from(slip.is_empty());
        let source = course.source.replace("NUMBER", &at.to_string()).replace("SLIP", slip);
        let file = format!("class/s{at}/{}", course.file);
        bench.file(&file, source.replace("EXTRA", &extra));
    }
    for at in 0..course.cases {
        let mut scores: Vec<usize> = (0..5 + at).map(|n| (n * 37 + at * 11) % 101).collect();
        let words: Vec<String> = scores.iter().map(usize::to_string).collect();
        let input = match course.calls {
            true => format!("report({scores:?})\n"),
            false => format!("{}\n{}\n", scores.len(), words.join(" ")),
        };
        scores.sort();
        let (sum, middle) = (scores.iter().sum::<usize>(), scores[scores.len() / 2]);
        bench.file(&format!("cases/{at}.in"), input);
        bench.file(&format!("cases/{at}.out"), format!("{sum} {middle}\n"));
    }
    bench.file("one.sh", class::SCRIPT);
    if course.calls {
        bench.file("cases/problem.toml", "mode = 'call'");
        bench.file("call.py", CALLER);
    }
    let variables = if course.calls { "LIMIT=1 CALLER=call.py" } else { "LIMIT=1" };
    let theirs = || class::by_script(bench, variables, right);
    let ours = || class::grade_afresh(bench, 1, right);
    let [theirs, ours] = race(rounds(), [&theirs, &ours]);
    let Course { students, title, cases, .. } = course;
    bench.at_least(
        &format!(
            "{students} in {title}, {cases} cases: xargs -P script {theirs:.1} s over {ours:.1} s"
        ),
        theirs / ours,
        course.target,
    );
}

/// Twelve of the example class, in C, C++, Java, JavaScript, Python and Rust, with nothing changed since last time.
pub fn regrade(bench: &Bench) {
    let (class, cases) = (repo("examples/class/submissions"), repo("cases/castle-defense/sample"));
    bench.time(
        &format!(
            "cp -r {} class; cp -r {} cases; rm class/s{{06,08,09,10,17,18,19}}.*",
            class.display(),
            cases.display()
        ),
        0,
    );
    // A missing toolchain, or work that is held, changes the exit code but not the comparison.
    let grade =
        || bench.time("casejudge grade class --time-limit 10s; test -s results/grades.csv", 0);
    let first = grade();
    let [again] = race(5, [&grade]);
    bench.at_least(
        &format!(
            "twelve in six languages: the first grading's {first:.1} s over a regrade's {again:.2} s"
        ),
        first / again,
        20.0,
    );
}
