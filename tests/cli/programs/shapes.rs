//! The usual shapes of projects, and the data files in them.

use super::*;

#[test]
fn c_projects_build_as_they_do_by_hand() {
    let project = sums();
    let (main, add, header) = (("main.c", C_MAIN), ("add.c", C_ADD), ("add.h", C_HEADER));
    hand_in(
        &project,
        "folders",
        &[("src/main.c", C_MAIN), ("src/add.c", C_ADD), ("include/add.h", C_HEADER)],
    );
    let angled = C_MAIN.replace("\"add.h\"", "<add.h>");
    hand_in(&project, "angled", &[("main.c", &angled), add, ("include/add.h", C_HEADER)]);
    hand_in(&project, "windows", &[main, add, ("Add.H", C_HEADER)]);
    let commented = format!("/*\n#include \"add.c\"\n*/\n{C_MAIN}");
    hand_in(&project, "comment", &[("main.c", &commented), add, header]);
    hand_in(&project, "included", &[main, add, ("add.h", "#include \"add.c\"\n")]);
    hand_in(&project, "scraps", &[main, add, header, ("notes.c", "to do: everything")]);
    let self_test = format!("{C_ADD}#ifdef TRY\nint main() {{}}\n#endif\n");
    hand_in(&project, "self-test", &[main, ("add.c", &self_test), header]);
    hand_in(&project, "own-target", &[("target/main.c", C_MAIN), ("target/add.c", C_ADD), header]);
    let graded = grade(&project, "");
    graded.all_pass(8);
    assert_eq!(graded.chose("scraps", "left out"), Some("notes.c"));
}

#[test]
fn java_projects_build_without_their_tests_and_copies() {
    if have("javac") {
        let project = sums();
        let app = "package hw; public class App { public static void main(String[] a) { var in = \
                   new java.util.Scanner(System.in);
            int more = new \
                   java.util.Scanner(App.class.getResourceAsStream(\"/more.txt\")).nextInt();
            System.out.println(Sum.of(in.nextInt(), in.nextInt()) + more); } }";
        let sum = "package hw; class Sum { static int of(int a, int b) { return a + b; } }";
        let files = [
            ("pom.xml", "<project/>"),
            ("src/main/java/module-info.java", "module hw { requires absent; }"),
            ("src/main/java/hw/App.java", app),
            ("src/main/java/hw/Sum.java", sum),
            ("src/main/java/hw/Sum - Copy.java", &sum.replace('+', "-")),
            (
                "src/main/java/Main.java",
                "public class Main { public static void main(String[] a) {} }",
            ),
            ("src/main/resources/more.txt", "0"),
            (
                "src/test/java/hw/AppTest.java",
                "package hw;\nimport org.junit.Test;\nclass AppTest { @Test void t() {} }",
            ),
        ];
        hand_in(&project, "ann", &files);
        assert_eq!(
            grade(&project, "").all_pass(1).chose("ann", "entry"),
            Some("src/main/java/hw/App.java")
        );
    }
}

#[test]
fn python_packages_and_notebooks_run() {
    if have("python3") {
        let project = sums();
        let add = "def add(a, b):\n    return a + b\n";
        let main =
            |import: &str| format!("{import} import add\nprint(add(*map(int, input().split())))\n");
        hand_in(
            &project,
            "relative",
            &[
                ("calc/__init__.py", ""),
                ("calc/__main__.py", &main("from .sums")),
                ("calc/sums.py", add),
            ],
        );
        hand_in(
            &project,
            "src",
            &[
                ("README.md", ""),
                ("src/calc/cli.py", &main("from calc.sums")),
                ("src/calc/sums.py", add),
            ],
        );
        hand_in(&project, "above", &[("app/go.py", &main("from lib.sums")), ("lib/sums.py", add)]);
        hand_in(
            &project,
            "unwrapped",
            &[("calc/go.py", &main("from calc.sums")), ("calc/sums.py", add)],
        );
        let cells = serde_json::json!({"cells": [
            {"cell_type": "markdown", "source": ["# Sums\n", "Not code."]},
            {"cell_type": "code", "source": ["!pip install nothing\n", "%matplotlib inline\n", "a, b = input().split()"]},
            {"cell_type": "code", "source": "%%time\nprint(int(a) + int(b))"},
        ]});
        project.file("class/notebook.ipynb", cells.to_string());
        grade(&project, "").all_pass(5);
        project.file("hw.py.txt", PY).sh("run cases -s hw.py.txt").exits(0);
    }
}

#[test]
fn a_go_module_builds_with_its_packages() {
    if have("go") {
        let project = sums();
        let main = "package main\nimport (\"fmt\"; \"sums/adder\")\nfunc main() { var a, b int; \
                    fmt.Scan(&a, &b); fmt.Println(adder.Add(a, b)) }\n";
        let files = [
            ("README.md", ""),
            ("hw/go.mod", "module sums\n\ngo 1.99.0\n"),
            ("hw/cmd/sums/main.go", main),
            ("hw/cmd/sums/main_test.go", "package main\nimport \"absent\"\n"),
            ("hw/adder/adder.go", "package adder\nfunc Add(a, b int) int { return a + b }\n"),
        ];
        hand_in(&project, "ann", &files);
        grade(&project, "").all_pass(1);
    }
}

#[test]
fn a_cargo_project_builds_with_its_library_and_edition() {
    if have("rustc") {
        let project = sums();
        let main = "fn main() { let mut line = String::new(); std::io::stdin().read_line(&mut \
                    line).unwrap();
            if let Some(n) = Some(my_sums::total(&line)) && n >= 0 { println!(\"{n}\") } }";
        let files = [
            ("Cargo.toml", "[package]\nname = 'my-sums'\nedition = '2024'\n"),
            ("src/main.rs", main),
            (
                "src/lib.rs",
                "pub fn total(line: &str) -> i32 { \
                 line.split_whitespace().flat_map(str::parse::<i32>).sum() }",
            ),
        ];
        hand_in(&project, "ann", &files);
        grade(&project, "").all_pass(1);
    }
}

#[test]
fn data_files_are_in_the_working_folder_but_never_stand_in_for_a_case() {
    let project = sums();
    let adds = "read a b; read c < more.txt || exit 1; read d < tables/d.csv || exit 1; echo $((a \
                + b + c + d))";
    hand_in(
        &project,
        "data",
        &[("src/hw.sh", adds), ("src/more.txt", "0\n"), ("tables/d.csv", "0\n")],
    );
    for (student, name, text) in [
        ("named", "input.txt", "1 2\n"),
        ("sample", "mine.txt", "1 2\n"),
        ("other", "mine.txt", "7 7\n"),
    ] {
        let falls_back = format!("if [ -e {name} ]; then exec < {name}; fi\n{SH}");
        hand_in(&project, student, &[("hw.sh", &falls_back), (name, text)]);
    }
    grade(&project, "").all_pass(4);

    let project = Project::new();
    project.case("cases/1", "1 2\n", "3\n").file("cases/problem.toml", "output_file = 'total.txt'");
    hand_in(&project, "ann", &[("hw.sh", "true"), ("total.txt", "3\n")]);
    grade(&project, "").has("ann", "final", "WA");
}

#[test]
fn a_kattis_packages_included_data_is_in_the_working_folder() {
    let project = Project::new();
    project.file(
        "cases/problem.yaml",
        "problem_format_version: 2025-09\nname: Sums\nlimits:\n  time_limit: 20\n",
    );
    project.file("cases/data/secret/1.in", "1\n").file("cases/data/secret/1.ans", "100\n");
    project.file("cases/include/default/more.txt", "100\n");
    hand_in(&project, "ann", &[("hw.sh", "cat more.txt"), ("more.txt", "5\n")]);
    grade(&project, "").all_pass(1);
}
