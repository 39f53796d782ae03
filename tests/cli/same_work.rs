//! A hand-in runs among its own files, and gets one mark whatever else is in the class or the cache.

use std::collections::BTreeMap;

use rand::rngs::ChaCha8Rng;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};

use crate::support::*;

/// Right for some inputs, by where things lie in memory or by the hashes of objects.
const BY_LUCK: [(&str, &str, &str); 4] = [
    (
        "gcc",
        "c",
        "#include <stdio.h>\n#include <stdlib.h>\nint main(void) { int n = 0, own;\n\
         if (scanf(\"%d\", &n) != 1) return 1;\n\
         printf(\"%d\", (int)(((size_t)&own ^ (size_t)malloc(SALT)) >> (12 + n) & 1)); }\n",
    ),
    (
        "javac",
        "java",
        "class Main { public static void main(String[] a) {\n\
         int n = new java.util.Scanner(System.in).nextInt();\n\
         System.out.print(\"\" + ((new Object().hashCode() + SALT) >> n & 1)); } }\n",
    ),
    (
        "python3",
        "py",
        "class Key:\n    def __init__(self, at):\n        self.at = at\n\
         keys = {Key(at) for at in range(SALT)}\nprint(list(keys)[int(input())].at % 2)\n",
    ),
    (
        "python3",
        "py",
        "print(list({f'{SALT}{at}' for at in range(9)})[int(input())][-1] in '123' and 1 or 0)\n",
    ),
];

#[test]
fn a_mark_does_not_depend_on_the_class_its_order_the_cache_or_the_quick_paths() {
    let mut random = ChaCha8Rng::seed_from_u64(22);
    let project = Project::new();
    for at in 0..4 {
        project.case(&format!("cases/{at}"), format!("{at}\n"), "0\n");
    }
    let has_fixed_addresses = !project.sh("doctor").text().contains("addresses are random");
    let mut works = Vec::new();
    for (tool, extension, source) in BY_LUCK {
        if have(tool)
            && (has_fixed_addresses
                || extension == "java"
                || !source.contains("Key") && extension != "c")
        {
            // Enough of them to share a compiler, or a precompiled header.
            let count = BTreeMap::from([("c", 12), ("java", 3), ("py", 2)])[extension];
            works.extend((0..count).map(|at| {
                let salt = 20 + 10 * at + random.random_range(0..10);
                (extension, source.replace("SALT", &salt.to_string()))
            }));
        }
    }
    // The verdicts of the works at these places, which are handed in in this order.
    let grade = |places: &[usize], flags: &str| {
        let _ = std::fs::remove_dir_all(project.path("class"));
        for (seat, &at) in places.iter().enumerate() {
            project.file(format!("class/{seat:02}/Main.{}", works[at].0), &works[at].1);
        }
        project.sh(&format!("grade class --time-limit 20s {flags}")).exits(0);
        let mut report = project.json("results/report.json");
        let verdicts = report["results"].as_array_mut().unwrap().iter().map(|result| {
            let cases = result["cases"].as_array().unwrap();
            String::from_iter(cases.iter().map(|case| case["verdict"].as_str().unwrap()))
        });
        BTreeMap::from_iter(places.iter().copied().zip(verdicts))
    };
    let mut order = Vec::from_iter(0..works.len());
    order.shuffle(&mut random);
    let cold = grade(&order, "-j1");
    assert!(cold.values().any(|all| all.contains("AC") && all.contains("WA")), "{cold:?}");
    assert_eq!(grade(&order, "-j2"), cold, "warm");
    order.reverse();
    assert_eq!(grade(&order, "-j2 --no-cache"), cold, "in the other order");
    project.file("plain.toml", "quick_paths = false");
    assert_eq!(grade(&order, "--config plain.toml"), cold, "without quick paths");
    for at in (0..works.len()).filter(|&at| at == 0 || works[at].0 != works[at - 1].0) {
        assert_eq!(grade(&[at], "--no-cache")[&at], cold[&at], "alone");
    }
}

#[test]
fn a_file_is_the_same_by_its_name_and_beside_the_program() {
    let project = Project::new();
    let case = "[[cases]]\nfiles = { 'given.txt' = 'pear' }\nexpected = 'pear'\nexpected_files = { 'left.txt' = 'fig' }\n";
    project.file("cases/problem.toml", case.repeat(2));
    // Each also spoils its own file, which the next case must not see.
    project.file("class/a.sh", "cd \"$(dirname \"$0\")\"; cat given.txt; echo fig > left.txt; echo exit >> \"$0\"; rm \"$0\"\n");
    project.file("class/b.py", "import pathlib\nown = pathlib.Path(__file__)\nprint(own.with_name('given.txt').read_text())\nown.with_name('left.txt').write_text('fig')\nown.write_text('')\n");
    project.file("class/c.c", "#include <stdlib.h>\nint main(void) { return system(\"cd $(dirname $(readlink /proc/$PPID/exe)); cat given.txt; echo fig > left.txt\"); }\n");
    project.file("class/d.sh", "cat './dev/stdin' && cat given.txt; echo fig > left.txt\n");
    if have("python3") {
        assert_eq!(
            graded(&project, "class -j1 --time-limit 20s"),
            ["a AC 100", "b AC 100", "c AC 100", "d AC 100"]
        );
    }
}

#[test]
fn a_link_in_the_place_of_its_folder_gives_a_program_no_answer() {
    let project = Project::new();
    project.file("cases/problem.toml", "[[cases]]\nexpected_files = { 'left.txt' = 'fig' }\n");
    let answers = project.file("answers/left.txt", "fig").path("answers");
    project.file(
        "a.sh",
        format!("own=$PWD; cd ..; mv $own moved && ln -s {} $own\n", answers.display()),
    );
    project.sh("run -s a.sh").exits(1).says("did not write the file left.txt");
}

#[test]
fn a_result_does_not_outlive_the_header_or_the_package_that_decided_it() {
    if !have("python3") {
        return;
    }
    let project = Project::echoing(&["cases/1"]);
    Ran::of(project.program("python3").args(["-m", "venv", "--without-pip", "env"])).exits(0);
    let version = std::fs::read_dir(project.path("env/lib")).unwrap().next().unwrap().unwrap();
    let site = version.path().join("site-packages");
    let path = format!("{}:{}", project.path("env/bin").display(), std::env::var("PATH").unwrap());
    let include = project.file("headers/README", "").path("headers");
    let compile = ["gcc", &format!("-I{}", include.display()), "-o", "{output}", "{sources}"];
    project.file("config.toml", format!("[languages.c]\ncompile = {compile:?}\n"));
    project.file(
        "class/a.c",
        "#include <stdio.h>\n#include <course.h>\nint main(void) { printf(\"%d\", VALUE); }\n",
    );
    project.file("class/b.c", "#include <stdio.h>\nint main(void) { puts(\"0\"); }\n");
    project.file("class/c.py", "import course\nprint(course.VALUE)\n");
    project.file(site.join("course.py"), "from inner.part import VALUE\n");
    let grade = || {
        Ran::of(
            project.line("grade class --allow-read headers --time-limit 20s").env("PATH", &path),
        )
        .exits(0);
        project.marks("results/report.json")
    };
    project.file(site.join("inner/part.py"), "VALUE = 1\n");
    assert_eq!(grade(), ["a CE 0", "b AC 100", "c WA 0"]);
    project.file("headers/course.h", "#define VALUE 0\n");
    assert_eq!(grade(), ["a AC 100", "b AC 100", "c WA 0"]);
    project.file(site.join("inner/part.py"), "VALUE = 0\n");
    assert_eq!(grade(), ["a AC 100", "b AC 100", "c AC 100"]);
}

#[test]
fn only_a_flood_that_is_already_wrong_is_stopped_early() {
    let project = Project::echoing(&["cases/1"]);
    let three_million = |byte: &str| format!("head -c 3000000 /dev/zero | tr '\\0' '{byte}'");
    project.file("class/a.sh", format!("echo 0; {}\n", three_million(" ")));
    project.file("class/b.sh", format!("{}; echo 1\n", three_million("\\n")));
    project.file("class/c.sh", "yes 1 | head -c 3000000\n");
    project.file("class/d.sh", format!("{}\n", three_million("*")));
    project.file("cases/problem.toml", "compare = 'tokens'\n");
    assert_eq!(
        graded(&project, "class --time-limit 20s"),
        ["a AC 100", "b WA 0", "c OLE 0", "d OLE 0"]
    );
}

#[test]
fn an_unset_array_holds_the_same_in_every_run() {
    let project = Project::new();
    if project.sh("doctor").text().contains("addresses are random") {
        skip("addresses cannot be fixed here");
        return;
    }
    project.file("a.c", "#include <stdio.h>\nint main(void) { volatile int unset[300]; for (int at = 0; at < 300; at++) printf(\"%x\\n\", unset[at]); }\n");
    project.file("cases/1.in", "1").file("cases/2.in", "2").sh("regen -s a.c").exits(0);
    assert!(project.read("cases/1.out") == project.read("cases/2.out"));
    assert!(project.read("cases/1.out").contains("7fff"), "what the loader left is still there");
}
