//! Each failure opens with a plain sentence, and the student's own line where there is one.

use crate::support::*;

/// Runs a program on a case that expects `3`, with wrapped lines joined again.
fn explained(file: &str, source: &str) -> Ran {
    let project = Project::new();
    project.case("cases/1", "1 2\n", "3\n").file(file, source);
    let mut ran = project.sh(&format!("run -s {file} --time-limit 30")).exits(1);
    ran.stdout = Vec::from_iter(ran.stdout.split_whitespace()).join(" ");
    ran
}

#[test]
fn an_exception_comes_with_the_students_own_line() {
    for (tool, file, source, cause, line) in [
        (
            "python3",
            "a.py",
            "input()\ninput()",
            "asked for another line when the input had already ended",
            "a.py, line 2: input()",
        ),
        (
            "python3",
            "a.py",
            "import json\ndef f():\n  json.loads('x')\nf()",
            "nothing caught (json.decoder.JSONDecodeError",
            "line 3: json.loads('x')",
        ),
        (
            "python3",
            "a.py",
            "import not_here",
            "imports not_here, which was not handed in",
            "line 1",
        ),
        (
            "python3",
            "a.py",
            "\nopen('input.txt')",
            "opens the file input.txt, which is not in the folder",
            "line 2",
        ),
        (
            "node",
            "a.js",
            "const a = [];\nconsole.log(a[3].x);",
            "a value that is undefined or null",
            "a.js, line 2",
        ),
        (
            "javac",
            "hw-1.java",
            "public class Sum {\npublic static void main(String[] a) {\nSystem.out.println(a[4]); } }",
            "a position that does not exist",
            "hw-1.java, line 3",
        ),
    ] {
        if have(tool) {
            explained(file, source).says(cause).says(line);
        }
    }
}

#[test]
fn a_crash_in_c_gets_its_kind_and_line_and_keeps_its_verdict() {
    if !have("gcc") {
        return;
    }
    let program = |body: &str| {
        format!(
            "#include <stdio.h>\nint a[4], *volatile p;\nint main(void) {{\nvolatile int n = 2000000000, zero = 0;\n{body}\nreturn 0; }}"
        )
    };
    for (body, verdict, cause) in [
        ("printf(\"%d\", a[n]);", "RE 1:", "an index outside its array"),
        (
            "int f(int n) { volatile char v[1 << 20]; v[0] = f(n + 1); return v[0]; } f(zero);",
            "RE 1:",
            "Function calls went too deep",
        ),
        ("*p = 1;", "RE 1:", "a null pointer"),
        ("printf(\"%d\", n + n + zero);", "WA 1:", "A calculation overflowed"),
    ] {
        explained("a.c", &program(body)).says(verdict).says(cause).says("a.c, line 5:");
    }
}

#[test]
fn common_slips_are_named() {
    if !have("gcc") {
        return;
    }
    for (source, cause) in [
        (
            "#include <stdio.h>\nint main(void) {\nfreopen(\"input.txt\", \"r\", stdin);\nputs(\"0\"); }",
            "reads the file input.txt in place of standard input",
        ),
        (
            "#include <stdio.h>\nint main(void) { int a; scanf_s(\"%d\", &a); }",
            "scanf_s, which only Microsoft's compiler has",
        ),
        ("#include <stdlib.h>\nvoid main(void) { exit(2); }", "main is declared void"),
        ("int main(void) {\nreturn x; }", "The name x is used where it has not been declared"),
        ("#include <stdio.h>\nint main(void) { printf(\"%d\", 1.5); }", "The compiler warned:"),
    ] {
        explained("a.c", source).says(cause);
    }
    explained("a.sh", "(sleep 20; echo 3) &")
        .says("a process that it had started was still running");
}

#[test]
fn after_a_timeout_run_says_how_far_off_it_was() {
    if !have("python3") {
        return;
    }
    let project = Project::echoing(&["cases/1"]);
    let spin = |seconds: f64| {
        format!("import time\nwhile time.process_time() < {seconds}: pass\nprint(0)")
    };
    project
        .file("slow.py", spin(1.4))
        .sh("run -s slow.py --time-limit 1")
        .exits(1)
        .says("it needs about 1.");
    project
        .file("stuck.py", spin(8.0))
        .sh("run -s stuck.py --time-limit 1")
        .exits(1)
        .says("still running after 5 s");
}

#[test]
fn a_student_learns_the_kind_and_description_of_a_hidden_failure_and_none_of_its_data() {
    if !have("python3") {
        return;
    }
    let project = Project::new();
    project
        .case("cases/1", "1\n", "1\n")
        .case("cases/hidden/2", "7001x\n", "0\n")
        .file(
            "cases/problem.toml",
            "[[cases]]\nname = 'hidden/2'\ndescription = 'A word is no number.'",
        )
        .file("class/s1.py", "print(int(input()))")
        .sh("grade class")
        .exits(0);
    let feedback = project.read("results/feedback/s1.txt");
    assert!(
        feedback.contains("RE on a hidden case: runtime error")
            && feedback.contains("A word is no number."),
        "{feedback}"
    );
    assert!(!feedback.contains("7001"));
    assert!(
        project.read("results/report.json").contains("tried to turn '7001x' into a whole number")
    );
}

#[test]
fn whatever_is_cut_says_how_much_was_left_out() {
    let project = Project::new();
    let lines: String = (1..=500).map(|at| format!("{at}\n")).collect();
    project.case("cases/1", &lines, &lines).file("a.sh", "seq 40 >&2; seq 1001 1400");
    project
        .sh("run -s a.sh")
        .exits(1)
        .says("496 more lines expected, and 396 more in the output")
        .says("the start of 1.8 KiB")
        .says("26 lines left out");
}

#[test]
fn the_learners_loop_needs_no_flags() {
    for folder in ["work", "work/tests", "work/echo"] {
        let project = Project::echoing(&[&format!("{folder}/1")]);
        project.file("work/echo.sh", "echo looking >&2; tr 5 6");
        project.sh("run work/echo.sh").exits(0).says("1 AC").never_says("looking");
        project.sh("run work/echo.sh -v").exits(0).says("looking");
        project.file(format!("{folder}/mine.in"), "555\n");
        project.sh("run work/echo.sh").exits(3).says("output    666");
    }
}

#[test]
fn a_crash_on_an_input_with_no_answer_is_explained_too() {
    if have("python3") {
        let project = Project::new();
        project.file("cases/1.in", "").file("a.py", "\n1 / 0");
        project
            .sh("run -s a.py --time-limit 30")
            .exits(3)
            .says("The program divided by zero. See a.py, line 2.");
    }
}
