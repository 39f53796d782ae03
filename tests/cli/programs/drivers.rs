//! The teacher's files and commands: `driver`, `provide`, `student_file`, `build`, `run` and `accept`.

use super::*;

fn set(settings: &str, files: Files) -> Project {
    let project = sums();
    project.file("cases/problem.toml", format!("time_limit = '20s'\n{settings}"));
    for (name, text) in files {
        project.file(format!("cases/{name}"), text);
    }
    project
}

#[test]
fn a_c_driver_takes_the_place_of_the_students_main() {
    let project = set(
        "driver = 'main.c'\nprovide = ['given']",
        &[("main.c", C_MAIN), ("given/add.h", C_HEADER)],
    );
    let with_main = format!("{C_ADD}int main(void) {{ return not_even_declared; }}\n");
    hand_in(&project, "plain", &[("sum.c", C_ADD)]);
    hand_in(&project, "own-main", &[("main.c", &with_main)]);
    hand_in(
        &project,
        "own-header",
        &[
            ("src/a.c", &format!("#include \"add.h\"\n{C_ADD}")),
            ("src/add.h", "#error\n"),
            ("README", ""),
        ],
    );
    hand_in(&project, "versions", &[("v1.c", &C_ADD.replace('+', "-")), ("v2.c", C_ADD)]);
    hand_in(&project, "wrong", &[("a.c", &C_ADD.replace('+', "-"))]);
    hand_in(&project, "other", &[("hw.sh", SH)]);
    let graded = grade(&project, "");
    for student in ["plain", "own-main", "own-header", "versions"] {
        graded.has(student, "final", "AC");
    }
    graded.has("wrong", "final", "WA").has("other", "final", "CE");
    assert_eq!(graded.chose("versions", "entry"), Some("v2.c"));
}

#[test]
fn a_python_driver_imports_only_the_students_definitions() {
    if have("python3") {
        let driver = "a, b = map(int, input().split())\nfrom sums import add\nprint(add(a, b))\n";
        let project =
            set("driver = 'driver.py'\nstudent_file = 'sums.py'", &[("driver.py", driver)]);
        let noisy = "ZERO = []\nfor n in range(3):\n    ZERO.append(0)\nprint(add(1, 1))\ndef \
                     add(a, b):\n    return a + b + ZERO[2]\nprint(add(2, 2))\nname = \
                     input('Name? ')\nassert add(1, 1) == 3\nexit(1)\n";
        let add = "def add(a, b):\n    return a + b\n";
        hand_in(&project, "noisy", &[("my homework.py", noisy)]);
        hand_in(
            &project,
            "nested",
            &[("README.md", ""), ("lab/sums.py", "from more import add\n"), ("lab/more.py", add)],
        );
        hand_in(
            &project,
            "starter",
            &[("sums.py", "def add(a, b):\n    pass\n"), ("mine.py", add)],
        );
        hand_in(
            &project,
            "own-driver",
            &[("sums.py", "def add(a, b):\n    return 1\n"), ("driver.py", PY)],
        );
        let graded = grade(&project, "");
        graded.has("noisy", "final", "AC").has("nested", "final", "AC");
        graded.has("starter", "final", "AC").has("own-driver", "final", "WA");
    }
}

#[test]
fn every_language_has_drivers() {
    let java = "public class Main { public static void main(String[] a) { var in = new \
                java.util.Scanner(System.in); System.out.println(Sums.add(in.nextInt(), \
                in.nextInt())); } }";
    let rust = "include!(\"sums.rs\");\nfn main() { let line = \
                std::io::stdin().lines().next().unwrap().unwrap(); println!(\"{}\", line.split(' \
                ').flat_map(str::parse).fold(0, add)); }";
    let languages = [
        (
            "javac",
            "Main.java",
            java,
            "package ide;\nclass Sums { static int add(int a, int b) { return a + b; } }\npublic \
             class Main { public static void main(String[] a) {} }",
        ),
        (
            "go",
            "driver.go",
            "package main\nimport \"fmt\"\nfunc main() { var a, b int; fmt.Scan(&a, &b); \
             fmt.Println(add(a, b)) }",
            "package main\nimport \"fmt\"\nfunc add(a, b int) int { return a + b }\nfunc main() { \
             fmt.Println(1) }",
        ),
        (
            "rustc",
            "driver.rs",
            rust,
            "fn add(a: i32, b: i32) -> i32 { a + b }\npub fn main() { println!(\"1\"); }",
        ),
        (
            "kotlinc",
            "driver.kt",
            "fun main() { val (a, b) = readLine()!!.split(' ').map { it.toInt() }; println(add(a, \
             b)) }",
            "fun add(a: Int, b: Int) = a + b\nfun main() { println(1) }",
        ),
        (
            "node",
            "driver.js",
            "const [a, b] = require('fs').readFileSync(0, 'utf8').split(' \
             ').map(Number);\nconsole.log(require('./sums').add(a, b));",
            "function add(a, b) {\n  return a + b;\n}\nconsole.log(add(\n  1, \
             1));\nmodule.exports = { add };",
        ),
        (
            "bash",
            "driver.sh",
            ". \"$(dirname \"$0\")/sums.sh\"; read a b; add $a $b",
            "add() {\necho $(($1 + $2))\n}\nread x\nadd 1 1\n",
        ),
    ];
    for (_, name, driver, students) in languages.into_iter().filter(|(tool, ..)| have(tool)) {
        let project = set(&format!("driver = '{name}'\nstudent_file = 'sums'"), &[(name, driver)]);
        let extension = name.rsplit('.').next().unwrap();
        project
            .file(format!("hw.{extension}"), students)
            .sh(&format!("run cases -s hw.{extension}"))
            .exits(0);
    }
}

#[test]
fn a_project_is_built_and_run_by_the_problems_commands_and_never_from_a_stale_file() {
    if have("make") {
        let project = set("build = ['make']\nrun = ['./calc']", &[]);
        let makefile = "calc: main.c add.c\r\n\tgcc -o calc main.c add.c\r\n";
        for (student, folder, add) in
            [("right", "", C_ADD), ("nested", "hw/", C_ADD), ("broken", "", "oops")]
        {
            for (name, text) in
                [("Makefile", makefile), ("main.c", C_MAIN), ("add.h", C_HEADER), ("add.c", add)]
            {
                project.file(format!("class/{student}/{folder}{name}"), text);
            }
            project.file(format!("class/{student}/README.md"), "");
            project
                .file(format!("class/{student}/{folder}calc"), std::fs::read("/bin/true").unwrap());
        }
        let graded = grade(&project, "");
        graded
            .has("right", "final", "AC")
            .has("nested", "final", "AC")
            .has("broken", "final", "CE");
    }
}

#[test]
fn a_problem_limits_and_changes_its_languages() {
    let settings = "accept = ['c']\n[languages.c]\ncompile = ['gcc', '-DPLUS=+', '-o', \
                    '{output}', '{sources}']";
    let project = set(settings, &[]);
    let program = C_MAIN.replace("#include \"add.h\"", &C_ADD.replace('+', "PLUS"));
    hand_in(&project, "right", &[("a.c", &program)]);
    hand_in(&project, "both", &[("a.c", "int main() {}"), ("hw.sh", SH)]);
    hand_in(&project, "shell", &[("hw.sh", SH)]);
    let graded = grade(&project, "");
    graded.has("right", "final", "AC").has("both", "final", "WA").has("shell", "final", "CE");
    assert!(
        graded.of("shell")["message"].as_str().unwrap().contains("does not take Shell, only c")
    );
}
