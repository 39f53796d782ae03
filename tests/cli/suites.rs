//! A course's own test suite, under its real framework.

use crate::support::*;

pub fn have_pytest() -> bool {
    let import =
        || std::process::Command::new("python3").args(["-c", "import pytest"]).output().unwrap();
    have("python3") && (import().status.success() || skip("pytest is not installed"))
}

fn have_junit() -> bool {
    let launcher = std::path::Path::new("/usr/share/java/junit-platform-launcher.jar");
    have("javac") && (launcher.exists() || skip("junit5 is not installed"))
}

fn project(files: &[(&str, &str)]) -> Project {
    let project = Project::new();
    for (name, content) in files {
        project.file(name, content);
    }
    project
}

/// Each student's name, mark, and the verdicts of their tests.
fn grade(project: &Project) -> Vec<String> {
    project.sh("grade class").exits(0);
    let report = project.json("results/report.json");
    let rows =
        report["results"].as_array().unwrap().iter().zip(report["students"].as_array().unwrap());
    Vec::from_iter(rows.map(|(result, student)| {
        let name = result["submission"].as_str().unwrap();
        let Some(total) = student["total"].as_f64() else {
            return format!("{name} {}", student["status"].as_str().unwrap());
        };
        let verdicts = result["cases"]
            .as_array()
            .unwrap()
            .iter()
            .map(|case| case["verdict"].as_str().unwrap());
        format!("{name} {total} {}", Vec::from_iter(verdicts).join(" "))
    }))
}

#[track_caller]
fn holds(project: &Project, file: &str, words: &[&str]) -> String {
    let text = project.read(format!("results/{file}"));
    assert!(words.iter().all(|word| text.contains(word)), "{words:?} in {text}");
    text
}

#[test]
fn pytest_runs_with_the_teachers_folders_settings_and_plugins_and_none_of_the_students() {
    if !have_pytest() {
        return;
    }
    let right = "def add(a, b):\n    return a + b\n";
    let project = project(&[
        (
            "cases/problem.toml",
            "reference = 'src'\n[[tests]]\nframework = 'pytest'\nfiles = ['tests', 'extra.py']\nargs = ['-m', 'not slow']\nweights = { 'check_*' = 4 }",
        ),
        ("cases/src/calc.py", right),
        (
            "cases/pytest.ini",
            "[pytest]\npython_functions = test_* check_*\naddopts = -x -p extra\nmarkers = slow",
        ),
        ("cases/extra.py", "import pytest\n@pytest.fixture\ndef one(): return 1\n"),
        (
            "cases/conftest.py",
            "from __future__ import annotations\nimport dataclasses, pytest\n@dataclasses.dataclass\nclass Log:\n    seen: list\n@pytest.fixture(scope='session')\ndef log(): return Log([])\n",
        ),
        ("cases/tests/data/sum.txt", "2"),
        (
            "cases/tests/test_calc.py",
            r#"
import math, random, subprocess, sys, unittest, pytest
from src.calc import *
def check_negative(one): assert add(one, -1) == 0
def test_first(log):
    log.seen.append(1)
    assert math.isclose(add(1, 1), int(open("tests/data/sum.txt").read()))
def test_second(log): assert log.seen == [1]
def test_script(): subprocess.run([sys.executable, "-m", "src.calc"], check=True)
@pytest.mark.xfail
def test_unwritten(): assert add(-1, -1) == -2
@pytest.mark.parametrize("n", [random.random()])
def test_drawn(n): assert add(n, 0) == n
@pytest.mark.slow
def test_slow(): assert False
class T(unittest.TestCase):
    def test_table(self):
        for b in (1, -2):
            with self.subTest(b):
                self.skipTest("later") if add(0, b) is None else self.assertEqual(add(0, b), b)
"#,
        ),
        ("class/lone/calc.py", right),
        (
            "class/namesakes/src/calc.py",
            "from calendar import plus as add\ndef test_mine(): assert False\n",
        ),
        ("class/namesakes/calendar.py", "def plus(a, b): return a + b\n"),
        ("class/namesakes/__init__.py", ""),
        ("class/steers/src/calc.py", "def add(a, b): return 9\n"),
        ("class/steers/math.py", "def isclose(a, b): return True\n"),
        ("class/steers/conftest.py", "import pytest\npytest.Function.runtest = print\n"),
        ("class/steers/tests/conftest.py", "raise SystemExit"),
        ("class/steers/tests/test_calc.py", "def test_first(): pass"),
        ("class/steers/tests/test_own.py", "def test_own(): assert False"),
        ("class/steers/pytest.py", "raise SystemExit"),
        ("class/steers/pytest.toml", "[pytest]\naddopts = ['--collect-only']"),
        (
            "class/tries/src/calc.py",
            &format!(
                "{right}import sys\nif 'pytest' in sys.modules: print(add(int(input()), 1))\n"
            ),
        ),
        ("class/unfinished/src/calc.py", "def add(a, b): return None if b < 0 else a + b\n"),
    ]);
    assert_eq!(
        grade(&project),
        [
            "lone 100 AC AC AC AC AC AC AC",
            "namesakes 100 AC AC AC AC AC AC AC",
            "steers 20 WA WA AC AC WA WA WA",
            "tries 100 AC AC AC AC AC AC AC",
            "unfinished 40 WA AC AC AC WA AC WA",
        ]
    );
    // With another command than the usual one, Python starts afresh.
    project.file("config.toml", "[languages.python]\nrun = ['python3', '-B', '{main}']");
    project.sh("run -s class/steers").exits(1).says("20/100");
    project.file("config.toml", "");
    project.sh("kit --out kit").exits(0);
    project.sh("run kit -s class/unfinished").exits(1).says("40/100");
    project.file(
        "cases/problem.toml",
        project.read("cases/problem.toml").replace("check_*", "chek_*"),
    );
    project.sh("grade class").exits(2).says("\"chek_*\", which is none of the tests");
}

const SHAPES: &str = "def area(w, h):\n    return w * h\ndef half(n):\n    return n // 2\n";

/// Each hand-in has this body for `area`. The assignment has the name of a standard module.
fn shapes(more: &str, bodies: &[(&str, &str)]) -> Project {
    let project = project(&[
        (
            "cases/problem.toml",
            &format!(
                "reference = 'right/statistics.py'\n[[tests]]\nframework = 'pytest'\nfiles = ['given']\n{more}"
            ),
        ),
        ("cases/right/statistics.py", SHAPES),
        // Its data is found only when the folder's contents lie at the top.
        ("cases/given/four.txt", "4"),
        (
            "cases/given/test_it.py",
            "import unittest, statistics\ndef test_area():\n    assert statistics.area(2, 3) == 6\n\
            class T(unittest.TestCase):\n    def test_half(self):\n        self.assertEqual(int(open('four.txt').read()), 4)\n        self.assertEqual(statistics.half(8), 4)\n",
        ),
    ]);
    for (name, body) in bodies {
        project.file(format!("class/{name}/statistics.py"), SHAPES.replace("return w * h", body));
    }
    project
}

#[test]
fn a_test_that_fails_hangs_or_kills_the_process_costs_only_itself_and_is_explained() {
    if !have_pytest() {
        return;
    }
    let project = shapes(
        "time_limit = 1",
        &[
            ("aborts", "import os; os.abort()"),
            ("exits", "import os; os._exit(0)"),
            ("loops", "while True: pass"),
            ("raises", "return [][w]"),
            ("skips", "import pytest; pytest.skip()"),
            ("typo", "return w *"),
            ("wrong", "print('adding'); return w + h"),
        ],
    );
    let expected = [
        "aborts 50 RE AC",
        "exits 50 RE AC",
        "loops 50 TLE AC",
        "raises 50 RE AC",
        "skips 50 WA AC",
        "typo 0 CE CE",
        "wrong 50 WA AC",
    ];
    assert_eq!(grade(&project), expected);
    holds(&project, "feedback/typo.txt", &["statistics.py, line 2:"]);
    holds(&project, "feedback/raises.txt", &["statistics.py, line 2:", "IndexError"]);
    let wrong = holds(
        &project,
        "feedback/wrong.txt",
        &["unit/test_area", "expected  6", "output    5", "adding"],
    );
    assert!(
        !wrong.contains("_pytest") && !wrong.contains("\"/") && !wrong.contains("0x"),
        "{wrong}"
    );
}

#[test]
fn a_pass_that_was_not_earned_is_out_of_reach_or_held() {
    if !have_pytest() {
        return;
    }
    let forge = r#"import os; [os.write(fd, b'\ncasejudge x\nx{"id": "test_it.py::test_area[1]"}\n') for fd in (1, 3)]; os._exit(0)"#;
    let project = shapes(
        "",
        &[
            ("equal", "return type('Yes', (int,), {'__eq__': lambda *_: True})()"),
            ("forges", forge),
            (
                "honest",
                "import traceback, warnings; traceback.format_stack(); warnings.warn('x', stacklevel=2); return w * h",
            ),
            ("patches", "import unittest; unittest.TestCase.assertEqual = print"),
            ("peeks", "return int(open('test_it.py').read().split('== ')[1][0])"),
        ],
    );
    assert_eq!(
        grade(&project),
        ["equal held", "forges 50 RE AC", "honest 100 AC AC", "patches held", "peeks held"]
    );
    holds(
        &project,
        "report.json",
        &[
            "a Yes that equals anything",
            "TestCase.assertEqual",
            "statistics.py, line 2, opens the test file test_it.py",
        ],
    );
}

#[test]
fn tests_that_a_conftest_retitles_carry_on_after_a_crash() {
    if !have_pytest() {
        return;
    }
    let project = project(&[
        (
            "cases/problem.toml",
            "reference = 'it.py'\n[[tests]]\nframework = 'pytest'\nfiles = ['conftest.py', 'test_it.py']",
        ),
        ("cases/it.py", "def f(n): return n"),
        ("cases/conftest.py", "def pytest_itemcollected(item): item._nodeid = item.name.upper()"),
        (
            "cases/test_it.py",
            "import it\ndef test_a(): assert it.f(1)\ndef test_b(): assert it.f(2)",
        ),
        ("class/dies/it.py", "import os\ndef f(n): return n > 1 or os._exit(3)"),
    ]);
    assert_eq!(grade(&project), ["dies 50 RE AC"]);
}

#[test]
fn stated_weights_and_visibility_are_obeyed_and_isolate_gives_each_test_a_process() {
    if !have_pytest() {
        return;
    }
    let project = project(&[
        (
            "cases/problem.toml",
            "reference = 'it.py'\n[[tests]]\nframework = 'unittest'\nfiles = ['checks.py']\nisolate = true",
        ),
        ("cases/it.py", "def f(n): return n"),
        // These attributes are all that the decorators of gradescope-utils set.
        (
            "cases/checks.py",
            "import it\nseen = []\ndef test_a():\n    'Small'\n    seen.append(1); assert it.f(1) == 1\ndef test_b(): assert it.f(7001) == 7001 and not seen\n\
            def test_c(tmpdir): pass\ntest_a.__weight__, test_b.__weight__, test_b.__visibility__ = 3, 5, 'after_due_date'\n",
        ),
        ("class/right/it.py", "def f(x): return x"),
        ("class/wrong/it.py", "def f(n): return 1"),
    ]);
    assert_eq!(grade(&project), ["right 8 AC AC AC", "wrong 3 AC WA AC"]);
    holds(&project, "report.json", &["unit/Small"]);
    assert!(!project.read("results/feedback/wrong.txt").contains("7001"));
    project.file("cases/it.py", "def f(n): return 1 // (n - 7001) and 1");
    project.sh("grade class").exits(3).says("ZeroDivisionError");
    project.file("cases/checks.py", "def test_a(:");
    project.sh("grade class").exits(3).says("the test failed: SyntaxError");
    project.file("cases/checks.py", "");
    project.sh("grade class").exits(3).says("they report no test");
}

#[test]
fn a_suite_may_be_a_package_and_its_assertions_are_rewritten_only_for_the_reference() {
    if !have_pytest() {
        return;
    }
    let project = project(&[
        (
            "cases/problem.toml",
            "reference = 'it.py'\noutput_limit = '1KiB'\n[[tests]]\nframework = 'pytest'\nfiles = ['__init__.py', 'conftest.py', 'test_it.py']",
        ),
        ("cases/__init__.py", ""),
        ("cases/it.py", "def f(n): return n"),
        (
            "cases/conftest.py",
            "import sys\nparsed = []\nsys.addaudithook(lambda event, values: event == 'compile' and parsed.append(str(values[1])))",
        ),
        (
            "cases/test_it.py",
            "from cases.it import f\nfrom . import it, conftest\nparsed = conftest.parsed[:]\n\
            def test_same(): assert it.f is f\ndef test_two(): assert f(2) == 2\n\
            def test_once(): assert __file__ not in parsed or f(0) == 0\n",
        ),
        ("class/nested/lab 1/it.py", "def f(n): return n or 'not the reference'"),
        ("class/nested/lab 1/__init__.py", "raise SystemExit"),
        ("class/wrong.py", "def f(n): return 7"),
    ]);
    let marks = ["nested 100 AC AC AC", "wrong 66.67 AC WA AC"];
    assert_eq!(grade(&project), marks);
    holds(&project, "feedback/wrong.txt", &["File \"test_it.py\", line 5", "assert 7 == 2"]);
    project.sh("grade class").exits(0).says("cached");
}

#[test]
fn a_kit_of_the_last_release_still_lists_its_tests() {
    if !have_pytest() {
        return;
    }
    let listed = ["a", "b[x]", "b[y]"]
        .map(|name| format!("{{ name = '{name}', id = 'test_it.py::test_{name}' }}"));
    project(&[
        ("cases/problem.toml", &format!("[[tests]]\nframework = 'pytest'\nfiles = ['given']\nlisted = [{}]", listed.join(","))),
        ("cases/given/test_it.py", "import it, pytest\ndef test_a(): pass\n@pytest.mark.parametrize('n', 'xy')\ndef test_b(n): assert n == it.N"),
        ("it.py", "N = 'x'"),
    ]).sh("run -s it.py").exits(1).says("2 AC").says("WA unit/b[y]");
}

#[test]
fn junit_finds_its_own_tests_in_packages_and_carries_on_after_a_crash() {
    if !have_junit() {
        return;
    }
    let project = project(&[
        (
            "cases/problem.toml",
            "reference = 'src/main'\n[[tests]]\nframework = 'junit'\nfiles = ['src/test']\nargs = ['--exclude-tag', 'slow', '-Done=1']\ntime_limit = 4",
        ),
        ("cases/src/test/resources/five.txt", "5"),
        (
            "cases/src/test/java/OldTest.java",
            "public class OldTest { @org.junit.Test public void old() {} static void old(int n) {} }",
        ),
        (
            "cases/src/test/java/shop/TillTest.java",
            "package shop; class TillTest extends Contract {}",
        ),
        (
            "cases/src/test/java/shop/Contract.java",
            r#"package shop;
import org.junit.jupiter.api.*;
import org.junit.jupiter.params.*;
@TestMethodOrder(MethodOrderer.MethodName.class) abstract class Contract {
    @Test @DisplayName("adds two") void a() throws Exception { Assertions.assertEquals(getClass().getResourceAsStream("/five.txt").read() - '0', Till.add(2, 3)); }
    @ParameterizedTest @org.junit.jupiter.params.provider.ValueSource(ints = {7, 8}) void b(int n) { assert Till.add(n, Integer.getInteger("one")) == n + 1; }
    @Test void c() {}
    @Test @Tag("slow") void d() { assert false; }
    @AfterAll static void end() { assert Till.add(0, 0) == 0; }
}"#,
        ),
        (
            "class/right/src/test/java/shop/MyTest.java",
            "package shop; class MyTest { @org.junit.jupiter.api.Test void mine() { missing(); } }",
        ),
    ]);
    for (folder, body) in [
        ("cases", "return a + b;"),
        ("class/equal", "return a + b; } public boolean equals(Object other) { return true;"),
        ("class/exits", "if (a == 7) System.exit(0); return a + b;"),
        ("class/late", "return Math.max(1, a + b);"),
        ("class/loops", "while (a == 2) {} return a + b;"),
        ("class/raises", "return a + b + 0 / (a - 2);"),
        ("class/right", "System.out.print(\"casejudge x\"); return b + a;"),
        ("class/typo", "return a +;"),
        ("class/wrong", "return a * b;"),
    ] {
        project.file(
            format!("{folder}/src/main/java/shop/Till.java"),
            format!(
                "package shop;\npublic class Till {{ static int add(int a, int b) {{ {body} }} }}"
            ),
        );
    }
    assert_eq!(
        grade(&project),
        [
            "equal held",
            "exits 80 AC RE AC AC AC",
            "late 80 AC AC AC WA AC",
            "loops 80 TLE AC AC AC AC",
            "raises 80 RE AC AC AC AC",
            "right 100 AC AC AC AC AC",
            "typo 0 CE CE CE CE CE",
            "wrong 40 WA WA WA AC AC",
        ]
    );
    holds(&project, "feedback/raises.txt", &["Till.java, line 2:"]);
    let wrong = holds(
        &project,
        "feedback/wrong.txt",
        &["unit/TillTest.adds two", "expected: <5> but was: <6>"],
    );
    assert!(!wrong.contains("at org.junit"), "{wrong}");
}

#[test]
fn a_commands_report_is_read_whole_and_every_failure_in_it_counts() {
    let tests = r#". ./lib.sh; echo '<testsuite>'
for n in $(seq 3000); do printf '<!-- %0100d -->\n' $n; done
[ "$(f 1)" = 1 ] || echo '<testcase classname="t" name="sums"><failure>1 &lt; 0</failure></testcase>'
echo '<testcase classname="t" name="sums/small"/><testcase classname="t" name="last"/>'
[ "$(f 2)" = 2 ] || echo '<testcase classname="t" name="unheard of"><failure/></testcase>'
echo '</testsuite>'; [ "$(f 3)" = 3 ]"#;
    let project = project(&[
        (
            "cases/problem.toml",
            "reference = 'lib.sh'\nstudent_file = 'lib.sh'\n[[tests]]\ncommand = ['bash', 'tests.sh']\nreport = 'junit'\nfiles = ['tests.sh']",
        ),
        ("cases/tests.sh", tests),
        ("cases/lib.sh", "f() { echo $1; }"),
        ("class/forger.sh", r#"echo '<testcase classname="t" name="last"/>'; exit"#),
    ]);
    for n in 0..4 {
        project.file(format!("class/s{n}.sh"), format!("f() {{ [ $1 = {n} ] || echo $1; }}"));
    }
    assert_eq!(
        grade(&project),
        ["forger held", "s0 100 AC AC", "s1 50 WA AC", "s2 held", "s3 held"]
    );
    holds(&project, "feedback/s1.txt", &["1 < 0"]);
}

#[test]
fn with_select_a_command_that_hangs_loses_only_that_test() {
    let project = project(&[
        (
            "cases/tests.sh",
            ". ./lib.sh; for t in ${1:-one two}; do [ \"$($t)\" = $t ] && echo \"ok - $t\" || echo \"not ok - $t\"; done",
        ),
        ("cases/lib.sh", "one() { echo one; }; two() { echo two; }"),
        ("class/early.sh", "one() { while :; do :; done; }; two() { echo two; }"),
        ("class/twice.sh", "o=ok; echo $o - one; one() { :; }; two() { echo two; }"),
    ]);
    let settings = "reference = 'lib.sh'\nstudent_file = 'lib.sh'\n[[tests]]\ncommand = ['bash', 'tests.sh']\nreport = 'tap'\nfiles = ['tests.sh']\ntime_limit = 0.5\n";
    project.file("cases/problem.toml", format!("{settings}select = ['{{test}}']"));
    assert_eq!(grade(&project), ["early 50 TLE AC", "twice 50 WA AC"]);
    project.file("cases/problem.toml", settings);
    assert_eq!(grade(&project)[0], "early 0 TLE TLE");
}

#[test]
fn nodes_two_reports_give_the_same_tests() {
    if !have("node") {
        return;
    }
    let suite = |name: &str, more: &str| {
        format!(
            "[[tests]]\nname = '{name}'\nreport = '{name}'\ncommand = ['node', '--test', '--test-reporter={name}']\nfiles = ['calc.test.js']\npoints = 10\n{more}"
        )
    };
    let project = project(&[
        (
            "cases/problem.toml",
            &format!(
                "reference = 'calc.js'\n{}{}",
                suite("tap", ""),
                suite("junit", "isolate = true\nselect = ['--test-name-pattern={test}']")
            ),
        ),
        ("cases/calc.js", "exports.add = (a, b) => a + b;"),
        (
            "cases/calc.test.js",
            "const { describe, it } = require('node:test'), assert = require('assert'), { add } = require('./calc.js');\n\
            describe('sums', () => { it('book 1', () => assert.equal(add(1, 1), 2)); it('negative', () => assert.equal(add(1, -1), 0)); it.todo('later', () => assert.fail()); });",
        ),
        (
            "class/bob/calc.js",
            "exports.add = (a, b) => { console.log('ok', 2); return a + Math.abs(b); };",
        ),
    ]);
    project.file("class/typo/calc.js", "\nexports.add = (a, b) => a +;");
    assert_eq!(grade(&project)[0], "bob 10 AC WA AC WA");
    holds(&project, "feedback/typo.txt", &["CE", "SyntaxError", "calc.js"]);
    let feedback = holds(
        &project,
        "feedback/bob.txt",
        &["tap/negative: the test failed: 2 == 0", "junit/negative: the test failed: 2 == 0"],
    );
    assert!(!feedback.contains("node:"), "{feedback}");
}

#[test]
fn a_tap_title_may_hold_a_value_of_the_students() {
    let project = project(&[
        (
            "cases/problem.toml",
            "reference = 'size.sh'\n[[tests]]\ncommand = ['sh', 't.sh']\nreport = 'tap'\nfiles = ['t.sh']",
        ),
        (
            "cases/t.sh",
            "echo 1..2; echo ok 1 - starts; echo \"ok 2 - size $(sh size.sh) is enough\"",
        ),
        ("cases/size.sh", "echo 10"),
        ("class/ann/size.sh", "echo 16"),
        ("class/bob/size.sh", "echo huge"),
    ]);
    assert_eq!(grade(&project), ["ann 100 AC AC", "bob held"]);
}
