//! A hand-in is judged as its author ran it.

use serde_json::{Value, json};

use crate::support::*;

const PY: &str = "print(sum(map(int, input().split())))\n";
const SH: &str = "read a b; echo $((a + b))\n";
const C_MAIN: &str = "#include <stdio.h>\nint main(void) { int a, b; if (scanf(\"%d %d\", &a, &b) == 2) \
    printf(\"%d\\n\", add(a, b)); }\n";
const C_ADD: &str = "int add(int a, int b) { return a + b; }\n";
const PY_ADD: &str = "def add(a, b):\n    return a + b\n";

/// A problem `sums` with these settings, and a class with these files.
fn sums(settings: &str, files: &[(&str, &str)]) -> Project {
    let project = Project::new();
    project.file("sums/problem.toml", format!("time_limit = '20s'\n{settings}"));
    project.case("sums/1", "1 2\n", "3\n").case("sums/2", "20 22\n", "42\n");
    for (name, text) in files {
        project.file(format!("class/{name}"), text);
    }
    project
}

/// Each result as `student verdict`, and then what was decided about how it is built.
fn grade(project: &Project, flags: &str) -> Vec<String> {
    project.sh(&format!("grade class --cases sums {flags}")).exits(0);
    let show = |result: &Value| {
        let decided = result["decisions"].as_array().into_iter().flatten().map(|own| &own["about"]);
        let words = [&result["submission"], &result["verdict"]].into_iter().chain(decided);
        Vec::from_iter(
            words.flat_map(Value::as_str).filter(|word| !["entry", "set aside"].contains(word)),
        )
        .join(" ")
    };
    project.json("results/report.json")["results"].as_array().unwrap().iter().map(show).collect()
}

fn notebook(cells: &[&str]) -> String {
    json!({"cells": Vec::from_iter(cells.iter().map(|cell| json!({"cell_type": "code", "source": cell})))}).to_string()
}

#[test]
fn the_work_is_sought_in_the_problems_folder_before_any_limit_applies() {
    let files = [
        ("ann/Term/LAB8/a.sh", ". ../lib/add.sh"),
        ("ann/Term/lib/add.sh", SH),
        ("bob/lab8/a.sh", "echo 0"),
        ("bob/lab7/a.sh", SH),
        ("cy/elsewhere/a.sh", SH),
        ("cy/docs/lab8/README.md", ""),
        (
            "di/lab8/a.sh",
            "n=8; read a b; read c < ../data/week$n.txt || exit 1; echo $((a + b + c))",
        ),
        ("di/data/week8.txt", "0\n"),
    ];
    let project = sums("folder = 'lab8*'", &files);
    for at in 0..2001 {
        project.file(format!("class/ann/Term/notes/{at}.md"), "");
    }
    assert_eq!(grade(&project, ""), ["ann AC", "bob WA", "cy AC", "di AC"]);
    assert!(!project.json("results/report.json")["results"].to_string().contains("lab7"));
    project.sh("run sums -s class/ann").exits(0);
    project.sh("run sums -s class/bob").exits(1);
}

#[test]
fn a_folder_named_after_the_problem_is_preferred_among_many_weeks() {
    let project = sums("", &[("ann/sums/a.sh", SH), ("bob/sums/a.sh", "echo 0")]);
    for week in 0..12 {
        project
            .file(format!("class/ann/week{week}/a.sh"), "echo 1")
            .file(format!("class/bob/week{week}/a.sh"), "echo 1");
    }
    assert_eq!(grade(&project, ""), ["ann AC", "bob WA"]);
}

#[test]
fn a_helper_is_kept_beside_a_second_problem_and_other_weeks_stay_out_of_a_message() {
    let broken = C_ADD.replace(';', "");
    let other = "#include <course.h>\nint main(void) { return greet(); }\n";
    let files = [
        ("ann/sums.sh", ". ./math-utils.sh"),
        ("ann/math-utils.sh", SH),
        ("bob/sums/add.c", &broken),
        ("bob/sums/main.c", C_MAIN),
        ("bob/hello/greet.c", "#include <course.h>\n"),
        ("bob/echo.c", other),
    ];
    let project = sums("", &files);
    project.case("echo/1", "a\n", "a\n").file("echo/problem.toml", "");
    project.sh("grade class --cases sums --cases echo").exits(0);
    let report = project.json("results/report.json");
    let results = Vec::from_iter(
        report["results"].as_array().unwrap().iter().filter(|own| own["problem"] == "sums"),
    );
    assert_eq!(results[0]["verdict"], "AC");
    let message = results[1]["message"].as_str().unwrap();
    assert!(message.contains("add.c:1") && !message.contains("course.h"), "{message}");
}

#[test]
fn a_repair_is_taken_and_recorded_only_where_the_work_fails_as_it_is() {
    if !have("python3") {
        return;
    }
    let asks = format!(
        "{PY_ADD}while True:\n    try:\n        n = int(input())\n        break\n    except:\n        pass\n"
    );
    let files = [
        ("asks/src/till.py", &*asks),
        ("flat/till.py", PY_ADD),
        ("lone/src/till.py", PY_ADD),
        ("second/src/till (1).py", PY_ADD),
    ];
    let project = sums("driver = 'drive.py'", &files);
    project.file(
        "sums/drive.py",
        "from src.till import add\nprint(add(*map(int, input().split())))\n",
    );
    assert_eq!(
        grade(&project, "--time-limit 2s"),
        ["asks AC own tests", "flat AC moved", "lone AC", "second AC renamed"]
    );
}

#[test]
fn a_program_finds_its_neighbours_and_the_cases_files_where_it_lies() {
    if have("python3") {
        let beside = "import pathlib\nprint((pathlib.Path(__file__).parent / 'n.txt').read_text())";
        let files = [
            ("beside/src/a.py", beside),
            ("beside/README.md", ""),
            ("top/hw/a.py", "print(open('hw/answers.txt').read()[-1])"),
            ("top/hw/answers.txt", "it is 7"),
        ];
        let project = Project::new();
        project.file(
            "sums/problem.toml",
            "time_limit = '20s'\n[[cases]]\nfiles = { 'n.txt' = '7' }\nexpected = '7'",
        );
        files.iter().for_each(|(name, text)| _ = project.file(format!("class/{name}"), text));
        assert_eq!(grade(&project, ""), ["beside AC", "top AC"]);
    }
}

#[test]
fn java_gets_the_teachers_jar_and_loses_an_editors_package() {
    if have("javac") && have("jar") {
        let add =
            "public class Calc { static int add(int a, int b) { return course.Sums.of(a, b); } }";
        let packaged = format!("package lab;\n{add}");
        let files = [
            ("ann/lab2/Calc.java", add),
            ("ann/lab1/bank/Calc.java", "package bank; class Calc extends Absent {}"),
            ("bob/src/lab/Calc.java", &packaged),
            ("bob/src/module-info.java", "module Lab {}"),
        ];
        let project = sums("driver = 'Drive.java'\nprovide = ['course.jar']", &files);
        project.file("sums/Drive.java", "public class Drive { public static void main(String[] a) { var in = new \
            java.util.Scanner(System.in); System.out.println(Calc.add(in.nextInt(), in.nextInt())); } }");
        project.file("course/Sums.java", "package course; public class Sums { public static int of(int a, int b) { return a + b; } }");
        Ran::of(project.program("javac").arg("course/Sums.java")).exits(0);
        Ran::of(project.program("jar").args(["cf", "sums/course.jar", "course/Sums.class"]))
            .exits(0);
        assert_eq!(grade(&project, ""), ["ann AC", "bob AC edited"]);
    }
}

#[test]
fn notebooks_run_a_cell_at_a_time() {
    if have("python3") {
        let files = [
            ("colab.py", format!("!pip install numpy\n{PY}")),
            (
                "displays.ipynb",
                notebook(&["n = !echo 0", "display(sum(map(int, input().split() + n)))"]),
            ),
            (
                "habits.ipynb",
                notebook(&[
                    "from IPython.display import display\nimport os",
                    "%%capture\nprint('setting up')",
                    "!mkdir d\n%cd d\nzero = int('''\n%d''' % (os.getcwd()[-1] != 'd'))",
                    " a, b = map(int, input().split())\n a += zero",
                    "a + b",
                ]),
            ),
            (
                "jupyter.py",
                format!(
                    "# In[1]:\nget_ipython().run_line_magic('matplotlib', 'inline')\n# In[2]:\n{PY}"
                ),
            ),
            ("renamed.py", notebook(&["%matplotlib inline", PY])),
            ("scraps.ipynb", notebook(&["pip install numpy", "len?", "def half(x)", "1 / 0", PY])),
            ("writes.ipynb", notebook(&[&format!("%%writefile add.py\n{PY}"), "!python add.py"])),
            ("wrong.ipynb", notebook(&["def half(x)", "print(0)"])),
        ];
        let project = sums("", &Vec::from_iter(files.iter().map(|(name, text)| (*name, &**text))));
        assert_eq!(
            grade(&project, ""),
            [
                "colab AC notebook",
                "displays AC notebook",
                "habits AC notebook",
                "jupyter AC notebook",
                "renamed AC",
                "scraps AC notebook",
                "writes AC",
                "wrong WA notebook"
            ]
        );
        project.sh("run sums -s class/writes.ipynb").exits(0);
    }
}

#[test]
fn a_file_is_what_its_bytes_say_and_nobody_is_lost() {
    let files = [
        ("hidden/a.sh", ". ./.lib/add.sh"),
        ("hidden/.lib/add.sh", SH),
        ("loose.pdf", "%PDF-1.4"),
        ("notes.pdf", "%PDF-1.4"),
        ("rich.sh", "{\\rtf1 echo 3}"),
        ("text.txt", SH),
    ];
    let project = sums("accept = ['shell']", &files);
    project.zip("class/zipped.sh", &[("a.sh", SH.as_bytes())]).file("hw/a.sh", SH);
    Ran::of(project.program("tar").args(["czf", "class/padded.tar.gz", "hw"])).exits(0);
    std::fs::File::options()
        .write(true)
        .open(project.path("class/padded.tar.gz"))
        .unwrap()
        .set_len(10240)
        .unwrap();
    assert_eq!(
        grade(&project, ""),
        ["hidden HELD", "loose HELD", "padded AC", "rich HELD", "text HELD", "zipped AC"]
    );
    project.file("adjust.csv", "student,entry\ntext,text.txt\n");
    assert_eq!(grade(&project, "--adjust adjust.csv")[4], "text AC");
}

#[test]
fn section_folders_are_no_students() {
    let files = [
        ("monday/ann/a.sh", SH),
        ("monday/bob/a.sh", "echo 0"),
        ("friday/cy/a.sh", SH),
        ("friday/di/a.sh", SH),
    ];
    let project = sums("", &files);
    project.sh("grade class --cases sums --out doubtful").says("seems to hold the work of several");
    assert!(project.json("doubtful/report.json")["students"][0]["total"].is_null());
    project.file("roster.csv", "id,name\nann,Ann Ash\nbob,Bob Birch\ncy,Cy Cedar\ndi,Di Dale\n");
    assert_eq!(grade(&project, "--roster roster.csv"), ["ann AC", "bob WA", "cy AC", "di AC"]);
}

#[test]
fn a_code_page_is_told_by_the_expected_words_or_the_work_is_held() {
    let project = Project::new();
    project.case("sums/1", "", "są\n").case("sums/2", "", "są\n");
    project
        .file("class/baltic.sh", b"echo s\xe0")
        .file("class/dos.sh", b"echo s\x86")
        .file("class/wrong.sh", b"echo n\xe0");
    let verdicts =
        Vec::from_iter(grade(&project, "").iter().map(|own| own.replace(" encoding", "")));
    assert_eq!(verdicts, ["baltic AC", "dos HELD", "wrong WA"]);
}

#[test]
fn a_first_line_that_names_python_2_never_gives_a_compile_error() {
    if have("python3") {
        let project = sums("", &[]);
        project.file("config.toml", "[languages.python2]\nrun = ['python2-absent', '{main}']");
        project
            .file("old.py", "#!/usr/bin/env python2\nprint sum(map(int, raw_input().split()))\n");
        project.sh("run sums -s old.py").exits(3).says("not installed");
        project
            .file("new.py", format!("#!/usr/bin/env python2\n{PY}"))
            .sh("run sums -s new.py")
            .exits(0);
    }
}

#[test]
fn a_lone_source_draws_in_a_library_that_may_be_read() {
    let project = sums("", &[]);
    project
        .file("lib/add.h", C_ADD)
        .file("round/a.c", format!("#include \"../lib/add.h\"\n{C_MAIN}"));
    project.sh("run sums -s round/a.c --allow-read lib").exits(0);
}

#[test]
fn each_further_language_is_judged_and_names_the_line_of_a_crash() {
    // `SUM` gives way to a right expression, a crash and a syntax error. `z` is recursive.
    let programs = [
        (
            "dotnet",
            "cs",
            "class P { static int Z(int n) => n < 1 ? 0 : Z(n - 1);\nstatic void Main() { var w = Console.ReadLine().Split();\nConsole.WriteLine(Z(1) + SUM); } }",
            ["w.Sum(int.Parse)", "w[7]"],
        ),
        (
            "ghc",
            "hs",
            "z 0 = 0\nz n = z (n - 1)\nmain = getLine >>= \\w -> print (z 1 + SUM)",
            ["sum (map read (words w))", "error \"no\""],
        ),
        (
            "fpc",
            "pas",
            "function Z(n: longint): longint; Begin if n < 1 then z := 0 else z := z(n - 1) End;\nvar a, b: longint; begin readln(a, b);\nwriteln(SUM) end.",
            ["a + b + z(1)", "a div z(1)"],
        ),
        (
            "php",
            "php",
            "<?php function z($n) { return $n ? z($n - 1) : 0; }\n$w = explode(' ', fgets(STDIN));\necho z(1) + SUM;",
            ["array_sum($w)", "intdiv(1, 0)"],
        ),
        (
            "python2",
            "py",
            "#!/usr/bin/env python2\ndef z(n): return n and z(n - 1)\nprint z(1) + SUM",
            ["sum(map(int, raw_input().split()))", "1 / 0"],
        ),
        (
            "Rscript",
            "R",
            "z <- function(n) if (n < 1) 0 else z(n - 1)\nw <- scan('stdin')\ncat(z(1) + SUM)",
            ["sum(w)", "log('a')"],
        ),
        (
            "ruby",
            "rb",
            "def z(n)\n  n < 1 ? 0 : z(n - 1) end\nputs z(1) + SUM",
            ["gets.split.sum(&:to_i)", "1 / 0"],
        ),
        (
            "tsc",
            "ts",
            "const z = (n: number): number => n && z(n - 1);\nconst w = require('fs').readFileSync(0, 'utf8').split(' ');\nconsole.log(z(1) + SUM);",
            ["+w[0] + +w[1]", "w[7].x"],
        ),
    ];
    let project = sums("[[checks]]\nname = 'recurs'\nrecursion = true\npoints = 10", &[]);
    let also = |tool: &str, name: &str, sum: &str| {
        let (_, _, source, _) = programs.iter().find(|own| own.0 == tool).unwrap();
        let start = if tool == "tsc" { "#!/usr/bin/env node\n" } else { "" };
        have(tool).then(|| project.file(name, start.to_owned() + &source.replace("SUM", sum)));
    };
    also("tsc", "class/right-module/main.ts", "await (+w[0] + +w[1])");
    also("dotnet", "class/right-sorted.cs", "w.Sum(int.Parse) * \"B\".CompareTo(\"a\")");
    if have("tsc") {
        project.file("class/right-module/package.json", r#"{"type": "module"}"#);
    }
    project.file("class/right-sh.sh", format!("z() {{ [ $1 = 0 ] || z 0; }}\nz 1\n{SH}"));
    for (tool, extension, source, [right, crash]) in
        programs.into_iter().filter(|(tool, ..)| have(tool))
    {
        for (kind, sum) in [("right", right), ("crash", crash), ("broken", ") (")] {
            project.file(format!("class/{kind}-{tool}.{extension}"), source.replace("SUM", sum));
        }
    }
    for result in grade(&project, "") {
        let (student, verdict) = result.split_once(' ').unwrap();
        let feedback = project.read(format!("results/feedback/{student}.txt"));
        match student.split('-').next().unwrap() {
            "right" => assert!(feedback.contains("110/110"), "{feedback}"),
            "crash" => assert!(verdict == "RE" && feedback.contains(", line 3:"), "{feedback}"),
            _ => assert_eq!(verdict, "CE", "{feedback}"),
        }
    }
}

#[test]
fn a_source_is_tried_with_its_own_bytes_and_name() {
    let project = sums(
        "",
        &[
            ("needs.sh", "w=$(tr ' ' '\\r'); r='\r\n'; echo $((${w%${r%?}*} + ${w#*${r%?}}))\n"),
            ("saved.sh", &format!("\u{feff}{}", SH.replace('\n', "\r\n"))),
        ],
    );
    project
        .file("class/own.py", "assert b'\\r' in open(__file__, 'rb').read()\r\n".to_owned() + PY);
    assert_eq!(grade(&project, ""), ["needs AC", "own AC", "saved AC"]);
    if have("javac") {
        let source = "public class Sum { public static void main(String[] a) { var s = new java.util.Scanner(System.in); System.out.println(s.nextInt() + s.nextInt()); } }";
        let project = sums("run = ['java', 'Hw.java']", &[("ann/Hw.java", source)]);
        assert_eq!(grade(&project, ""), ["ann AC renamed"]);
    }
}

#[test]
fn all_of_a_programs_data_is_there_if_it_needs_it() {
    let project = sums("", &[("ann/a.sh", "set -- d/*; read a b; echo $((a + b + $# - 150))")]);
    for at in 0..150 {
        project.file(format!("class/ann/d/{at}.txt"), "");
    }
    assert_eq!(grade(&project, ""), ["ann AC"]);
}

#[test]
fn a_provided_stub_is_never_graded_in_place_of_the_work() {
    let project = sums(
        "provide = ['main.sh']",
        &[("ann/main.sh", SH), ("bob/main.sh", SH), ("bob/notes.txt", "")],
    );
    project.file("sums/main.sh", "echo 3");
    project.sh("grade class --cases sums").says("take those out of `provide`");
    let report = project.json("results/report.json");
    assert!(report["results"].as_array().unwrap().iter().all(|own| own["verdict"] == "HELD"));
}

#[test]
fn of_two_libraries_the_one_that_is_named_is_taken_or_the_work_is_held() {
    let main = format!("int add(int, int);\n{C_MAIN}");
    let wrong = C_ADD.replace('+', "-");
    let mut files = vec![
        ("made/Lab 2/Makefile", "all:\n\tgcc main.c ../lib2/add.c\n"),
        ("made/handouts/lab2/README.md", ""),
        ("script/lab_2/a.sh", "cd ../common; . ./util.sh"),
        ("script/basics/util.sh", "echo 0"),
        ("script/common/util.sh", SH),
    ];
    files.extend([
        ("made/Lab 2/main.c", &*main),
        ("made/lib1/add.c", &wrong),
        ("made/lib2/add.c", C_ADD),
    ]);
    files.extend([
        ("open/lab2/main.c", &*main),
        ("open/lib1/add.c", &wrong),
        ("open/lib2/add.c", C_ADD),
    ]);
    assert_eq!(grade(&sums("folder = 'lab2'", &files), ""), ["made AC", "open HELD", "script AC"]);
}
