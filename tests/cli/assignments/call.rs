use super::*;

const DOUBLE: &str = "mode = 'call'\ncases = [{ input = 'double(21)', expected = '42' }]";

fn run(project: &Project, source: &str) -> Ran {
    project.file("mine.py", source).sh("run -s mine.py --json -")
}

#[test]
fn a_students_own_main_and_test_code_do_not_get_in_the_way() {
    if !have("python3") {
        return;
    }
    let project = problem(DOUBLE);
    let right = "def double(n):\n    print('debug')\n    return 2 * n\n";
    for other in [
        "print(double(1))\n",
        "assert double(1) == 3\n",
        "n = int(input('n? '))\nm = n + 1\n",
        "while True:\n    try:\n        input()\n    except:\n        pass\n",
        "import sys\nsys.exit(1)\n",
        "if __name__ == '__main__':\n    double = None\n",
        "import unittest\nunittest.main()\n",
        "str = eval = None\n",
    ] {
        for source in [format!("{right}{other}"), format!("{other}{right}")] {
            assert_eq!(run(&project, &source).verdicts(), ["AC"], "{source}");
        }
    }
}

#[test]
fn a_students_module_wins_over_one_that_is_loaded_ahead() {
    if have("python3") {
        let project = problem(DOUBLE);
        project.file("mine/keyword.py", "FACTOR = 2");
        project.file("mine/main.py", "import keyword\ndef double(n): return keyword.FACTOR * n");
        // Installed packages may load that module as Python starts, and then it wins by hand too.
        Ran::of(project.program("python3").args(["-m", "venv", "--without-pip", "bare"])).exits(0);
        let path =
            format!("{}:{}", project.path("bare/bin").display(), std::env::var("PATH").unwrap());
        assert_eq!(
            Ran::of(project.line("run -s mine --json -").env("PATH", path)).verdicts(),
            ["AC"]
        );
    }
}

#[test]
fn only_the_returned_value_counts() {
    if !have("python3") {
        return;
    }
    let project = problem(DOUBLE);
    for (source, verdict, words) in [
        ("def double(n):\n    print(2 * n)\n", "WA", "None"),
        ("print(42)\n", "RE", "NameError"),
        ("def double(n):\n    print(42)\n    exit(0)\n", "RE", "SystemExit"),
        ("def double(n):\n    return n / 0\n", "RE", "line 2, in double"),
    ] {
        assert_eq!(run(&project, source).says(words).verdicts(), [verdict], "{source}");
    }
    project.script("other.sh", "echo 42").sh("run -s other.sh").exits(1).says("CE");
}

#[test]
fn a_case_may_have_steps_and_a_prelude_and_their_faults_are_not_the_students() {
    if !have("python3") {
        return;
    }
    let project = problem(
        r#"
        mode = "call"
        prelude = "helpers.py"
        cases = [
            { input = "box = Box(START)\nbox.value += 1\nbox", expected = "Box(value=8)" },
            { input = "Box(", expected = "1" },
            { input = "box = Box(1)", expected = "1" },
        ]"#,
    );
    project.file("cases/helpers.py", "START = 7\n");
    let source = "from __future__ import annotations\nfrom dataclasses import dataclass\n\
                  @dataclass\nclass Box:\n    value: Later\n";
    assert_eq!(run(&project, source).verdicts(), ["AC", "JE", "JE"]);
    project.file("cases/helpers.py", "START = 1 / 0\n");
    assert_eq!(run(&project, source).says("the prelude fails").verdicts()[0], "JE");
}
