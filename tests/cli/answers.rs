//! What the teacher means is compared: values, answers without prompts, and code that runs.

use crate::support::*;

/// Grades the programs, and returns each one's mark in the order given.
fn marks(project: &Project, programs: &[(&str, &str)]) -> Vec<f64> {
    for (name, source) in programs {
        project.file(format!("class/{name}"), source);
    }
    let all = graded(project, "class --cases hw --time-limit 20s");
    let mark = |(name, _): &(&str, &str)| {
        let own = all.iter().find(|mark| mark.split(' ').next() == name.split(['.', '/']).next());
        own.unwrap().rsplit(' ').next().unwrap().parse().unwrap()
    };
    programs.iter().map(mark).collect()
}

fn problem(settings: &str) -> Project {
    let project = Project::new();
    project.file("hw/problem.toml", settings);
    project
}

#[track_caller]
fn is_told(project: &Project, student: &str, words: &str) {
    let feedback = project.read(format!("results/feedback/{student}.txt"));
    let joined = Vec::from_iter(feedback.split_whitespace()).join(" ");
    assert!(joined.contains(words), "{words:?} is not in:\n{feedback}");
}

const CALLS: &str = "\
def tally(x): return {v: x.count(v) for v in x}
def mean(x): return [sum(x) / len(x), {len(x)}]
def root(n):
    if n < 0: raise ValueError('negative')
def greet(name): print('Hello', name)
def tidy(x): x.sort()
def evens(n): return (2 * at for at in range(n))
";

#[test]
fn regen_writes_what_a_call_does_and_that_is_compared_as_data() {
    if !have("python3") {
        return;
    }
    let inputs = [
        "tally(['pear', 'fig', 'pear'])",
        "mean([0.1, 0.2])",
        "root(-1)",
        "greet('Ada')",
        "tidy([3, 1])",
        "x = [2, 1]\\ntidy(x)",
        "evens(2)",
    ];
    let cases = inputs.map(|input| format!("{{ input = \"{input}\", points = 1 }}")).join(",\n");
    let project = problem(&format!("reference = 'ref.py'\nmode = 'call'\ncases = [{cases}]"));
    project.file("hw/ref.py", CALLS).sh("regen hw").exits(0);
    let stored = project.read("hw/problem.toml");
    for answer in ["returns {'pear': 2, 'fig': 1}", "raises ValueError", "leaves x = [1, 2]"] {
        assert!(stored.contains(answer), "{stored}");
    }
    let equal = format!(
        "{CALLS}import collections\nclass Mine(ValueError): pass\ndef root(n): raise Mine\n\
         def tally(x): print(x); return collections.Counter(sorted(x))\n\
         def mean(x): return [0.15, frozenset([2.0])]\ndef evens(n): return iter([0, 2])\n"
    );
    let idle = "tally = mean = root = greet = tidy = evens = lambda _: None\n";
    let wrong = format!(
        "{CALLS}def tally(x): return dict.fromkeys(x, 1)\ndef mean(x): return ['0.15', {{2}}]\n\
         def root(n): [][n]\ndef tidy(x): x = sorted(x)\ndef evens(n): yield 0\n"
    );
    let lacking = "import coursetables as ct\ndef tally(x): return ct.count(x)\n";
    let programs =
        [("equal.py", &*equal), ("idle.py", idle), ("wrong.py", &wrong), ("lacking.py", lacking)];
    assert_eq!(marks(&project, &programs), [7.0, 0.0, 1.0, 0.0]);
    is_told(&project, "wrong", "result[\"pear\"] is 1, and should be 2");
    is_told(&project, "wrong", "after the call, argument 1[0] is 3");
    is_told(&project, "lacking", "imports coursetables");

    // A slip in the input is no answer, and nor is an address.
    for (input, words) in [("taly([])", "taly"), ("object()", "address")] {
        let settings =
            format!("reference = 'ref.py'\nmode = 'call'\ncases = [{{ input = '{input}' }}]");
        project.file("hw/problem.toml", &settings).sh("regen hw").says(words);
        assert_eq!(project.read("hw/problem.toml"), settings);
    }
}

fn stored_by(release: &str, name: &str) -> Project {
    let project = Project::new();
    for file in ["problem.toml", "ref.py"] {
        let stored = repo(&format!("tests/fixtures/{release}/regen/{name}/{file}"));
        project.file(format!("hw/{file}"), std::fs::read(stored).unwrap());
    }
    project
}

#[test]
fn the_answers_that_earlier_releases_wrote_pass_the_right_programs() {
    if !have("python3") {
        return;
    }
    let project = stored_by("0.2", "prompts");
    let same = project.read("hw/ref.py");
    let programs = [
        ("same.py", &*same),
        ("alike.py", &same.replace("Enter number", "No.")),
        ("silent.py", "print(int(input()) + int(input()))"),
        ("wrong.py", &same.replace('+', "-")),
    ];
    assert_eq!(marks(&project, &programs), [100.0, 100.0, 100.0, 0.0]);
    for release in ["0.2", "0.3"] {
        let project = stored_by(release, "call");
        let same = project.read("hw/ref.py");
        let equal = same.replace("Counter(text)", "{'b': 1, 'a': 2}");
        let programs = [
            ("same.py", &*same),
            ("equal.py", &equal),
            ("wrong.py", &same.replace("upper", "title")),
        ];
        assert_eq!(marks(&project, &programs), [100.0, 100.0, 75.0], "{release}");
    }
}

const TWO_SCANNERS: &str = "import java.util.Scanner;\npublic class Main {\n\
    static int read() { return new Scanner(System.in).nextInt(); }\n\
    public static void main(String[] args) { System.out.println(read() + read()); } }";

#[test]
fn prompts_cost_no_marks_in_any_language_and_regen_leaves_them_out() {
    if !["python3", "gcc", "javac"].into_iter().all(have) {
        return;
    }
    let project =
        problem("reference = 'ref.py'\ncompare = 'numbers'\ncases = [{ input = \"10\\n20\\n\" }]");
    let numbered = "print('Sum:', int(input('Number 1: ')) + int(input('Number 2: ')))";
    project.file("hw/ref.py", numbered).sh("regen hw").exits(0);
    assert!(!project.read("hw/problem.toml").contains("Number"));
    let in_c = "#include <stdio.h>\nint main() { int n, sum = 0; for (int i = 1; i < 3; i++) \
        { printf(\"%d of 2> \", i); scanf(\"%d\", &n); sum += n; } printf(\"%d\", sum); }";
    let programs = [
        ("numbered.py", numbered),
        ("c.c", in_c),
        ("keyboard/Main.java", TWO_SCANNERS),
        ("debug.py", &format!("import sys\nprint('step 1', file=sys.stderr)\n{numbered}")),
        ("enter.py", &format!("{numbered}\ninput('Press Enter to exit')")),
        ("more.py", &format!("{numbered}\nint(input('Again? '))")),
        ("late.py", "a, b, _ = input(), input(), input()\nprint(int(a) + int(b))"),
        ("minus.py", &numbered.replace('+', "-")),
        ("asks.py", "input('Up to 30: '); input('And? ')"),
        (
            "stderr.py",
            "import sys\nprint('Sum:', int(input('a? ')) + int(input('b? ')), file=sys.stderr)",
        ),
    ];
    assert_eq!(
        marks(&project, &programs),
        [100.0, 100.0, 100.0, 100.0, 100.0, 0.0, 0.0, 0.0, 0.0, 0.0]
    );
    is_told(&project, "minus", "expected \"30\" as number 1, got \"-10\"");
}

#[test]
fn a_word_in_a_prompt_earns_nothing_and_hides_no_answer() {
    let project = problem(
        "compare = 'contains'\ncases = [{ input = '4', expected = 'even' }, { input = '7', expected = 'odd' }]",
    );
    let ask = format!("printf '{} even or odd? '; read n; ", "Well now, ".repeat(12));
    let programs = [
        ("right.sh", &*format!("{ask}((n % 2)) && echo odd || echo even")),
        ("wrong.sh", &format!("{ask}((n % 2)) && echo uneven || echo odd")),
    ];
    assert_eq!(marks(&project, &programs), [100.0, 0.0]);
    is_told(&project, "wrong", "uneven");
    is_told(&project, "wrong", "as it asks for input does not count");
}

#[test]
fn a_case_that_expects_a_denial_shows_that_it_is_another_answer() {
    let project = problem(
        "compare = 'contains'\ncases = [{ input = '7', expected = 'prime' }, { input = '8', expected = 'not prime', hidden = true }]",
    );
    let programs = [
        ("right.sh", "read n; ((n % 2)) && echo $n is prime || echo $n is not prime"),
        ("never.sh", "echo It is not prime."),
        ("spaced.sh", "echo 'It is not  prime.'"),
    ];
    assert_eq!(marks(&project, &programs), [100.0, 50.0, 0.0]);
    project.sh("kit hw").exits(0);
    project.sh("run kit/cases -s class/never.sh").exits(1).says("denies it");
}

#[test]
fn a_case_can_ask_that_the_program_waits_for_more() {
    let project = problem(
        "mode = 'terminal'\ncases = [{ input = \"cat\\n\", exit_code = 'waiting', expected = \"n? cat\\nn? \" }]",
    );
    let programs = [
        ("again.sh", "until [[ $n = [0-9] ]]; do read -p 'n? ' n; done"),
        ("ends.sh", "read -p 'n? ' n; printf 'n? '"),
    ];
    assert_eq!(marks(&project, &programs), [100.0, 0.0]);
    is_told(&project, "ends", "a wait for more input is expected");
    project.file("hw/problem.toml", "cases = [{ exit_code = 'waiting' }]");
    project.sh("list hw").exits(2).says("add mode = \"terminal\"");
}

#[test]
fn each_tolerance_means_what_it_says() {
    let project = problem(
        "tolerance = 0.01\ncases = [
            { expected = '100', points = 1 },
            { expected = '100', points = 2, compare = 'numbers' },
            { expected = '100', points = 4, absolute_tolerance = 0.1 },
            { expected = '100', points = 8, compare = 'numbers', relative_tolerance = 0.01 },
            { expected = '100', points = 16, relative_tolerance = 0.001, absolute_tolerance = 0.6 },
        ]",
    );
    assert_eq!(marks(&project, &[("off.sh", "echo 100.5")]), [25.0]);
}

#[test]
fn a_crash_is_never_the_expected_exit() {
    let project = problem(
        "cases = [{ exit_code = 1 }, { exit_code = 'nonzero' }, { exit_code = 'any', expected = '' }]",
    );
    let all = [
        ("python3", 100.0, "exits.py", "import sys\nsys.exit('usage: add A B')"),
        ("python3", 0.0, "python.py", "print(nothing)"),
        ("node", 0.0, "node.js", "throw 'no'"),
        ("node", 100.0, "logs.js", "console.error(new Error('no')); process.exit(1)"),
        (
            "javac",
            0.0,
            "java/Main.java",
            "class Main { public static void main(String[] a) { a[0] = null; } }",
        ),
        ("bash", 0.0, "shell.sh", "ecoh usage"),
    ];
    let (wanted, programs): (Vec<f64>, Vec<_>) =
        all.into_iter().filter(|row| have(row.0)).map(|row| (row.1, (row.2, row.3))).unzip();
    assert_eq!(marks(&project, &programs), wanted);
}

#[test]
fn memory_that_a_global_points_to_is_a_leak_and_the_librarys_own_is_none() {
    if !have("g++") {
        return;
    }
    let project = problem(
        "points = 80\ncases = [{ input = '1', expected = '1' }]\n[[checks]]\nmemory = true\npoints = 20",
    );
    let kept = "#include <locale.h>\n#include <stdio.h>\n#include <stdlib.h>\nint *n;\nint main() {\n\
        setlocale(LC_ALL, \"C.UTF-8\");\nn = malloc(4); scanf(\"%d\", n); printf(\"%d\", *n); }";
    let streams = "#include <iostream>\n#include <vector>\nstd::vector<int> n(1);\n\
        int main() { std::ios::sync_with_stdio(false); std::cin >> n[0]; std::cout << n[0]; }";
    let programs = [
        ("kept.c", kept),
        ("freed.c", &kept.replace("; }", "; free(n); }")),
        ("streams.cpp", streams),
    ];
    assert_eq!(marks(&project, &programs), [80.0, 100.0, 100.0]);
    is_told(&project, "kept", "line 7");
}

#[test]
fn beginners_slips_get_their_sentence() {
    if !["python3", "gcc", "javac"].into_iter().all(have) {
        return;
    }
    let project = problem("cases = [{ input = \"1\\n2\\n\", expected = \"3\\n1 2\\n\" }]");
    let unflushed = "import java.io.*;\nclass Main { public static void main(String[] a) {\n\
        PrintWriter out = new PrintWriter(System.out);\nout.println(3); new java.util.Scanner(\"\").close(); } }";
    let slips = [
        ("writer/Main.java", unflushed, "never flushes or closes out"),
        ("scanners/Main.java", TWO_SCANNERS, "more than one Scanner"),
        ("uncalled.py", "def main():\n    print(3)\n", "defines main, but nothing calls it"),
        ("guard.py", "def main(): print(3)\nif __name__ == 'main':\n    main()\n", "never true"),
        ("list.py", "print(3)\nprint([1, 2])", "prints a whole list at once"),
        ("joined.py", "print(input() + input())", "joined numbers as text"),
        (
            "thread.py",
            "import threading\nthreading.Thread(target=lambda: 1 / 0).start()",
            "by zero. That ended one of its threads",
        ),
        (
            "returns.c",
            "#include <stdio.h>\nint main() { puts(\"3\\n1 2\");\nreturn 1; }",
            "with 0. at returns.c, line 3",
        ),
        ("plain.py", "print(4)", "WA 1: line 1"),
    ];
    marks(&project, &slips.map(|slip| (slip.0, slip.1)));
    for (name, _, words) in slips {
        is_told(&project, name.split(['.', '/']).next().unwrap(), words);
    }
}

#[test]
fn a_near_miss_is_not_taken_for_a_prompt_or_an_echo() {
    if !have("python3") {
        return;
    }
    let sum =
        problem("compare = 'numbers'\ncases = [{ input = \"3\\n1\\n2\\n4\\n\", expected = '7' }]");
    let looping = "s = 0\nfor _ in range(int(input('How many? '))):\n    s += int(input())\n";
    let (after, within) =
        (format!("{looping}print('Sum', s)"), format!("{looping}    print('Sum', s)"));
    assert_eq!(marks(&sum, &[("after.py", &after), ("within.py", &within)]), [100.0, 0.0]);

    let debt = problem("compare = 'numbers'\ncases = [{ input = \"5\\n\", expected = '-5' }]");
    let programs = [
        ("signed.py", "print(f'You have -${input()}.00')"),
        ("unsigned.py", "print(f'You have ${input()}.00')"),
        ("twice.py", "n = int(input())\nprint('You have', n)\nprint('You have', -n)"),
    ];
    assert_eq!(marks(&debt, &programs), [100.0, 0.0, 0.0]);

    let again = problem(
        "compare = 'contains'\nignore_case = true\ncases = [{ input = \"-1\\n4\\n\", expected = \"invalid\\n16\" }]",
    );
    let asking = "n = int(input('Number: '))\nwhile n < 0: n = int(input('Invalid, enter a positive number: '))\nprint(n * n)";
    assert_eq!(marks(&again, &[("asking.py", asking)]), [100.0]);

    let tiny = problem("mode = 'call'\ncases = [{ input = 'f()', expected = 'returns 3.3e-19' }]");
    let programs = [("near.py", "def f(): return 1.1e-19 * 3"), ("zero.py", "def f(): return 0")];
    assert_eq!(marks(&tiny, &programs), [100.0, 0.0]);
}

#[test]
fn what_is_provided_may_not_be_the_work_itself() {
    for (key, words) in [
        ("reference = 'src'", "the reference src,"),
        ("reference = 'src/a.sh'", "the reference src/a.sh,"),
        ("student_file = 'a.sh'", "the student_file a.sh,"),
    ] {
        let project = problem(&format!("{key}\nprovide = 'src'\ncases = [{{ expected = '1' }}]"));
        project.file("hw/src/a.sh", "echo 1").file("class/idle/a.sh", "echo 0");
        project.sh("grade class --cases hw").exits(2).says(words);
    }
}
