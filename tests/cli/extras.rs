//! Checks, and how they and unit tests add to a problem.

use crate::suites::have_pytest;
use crate::support::*;

const SHAPES: &str = "def area(w, h):\n    return w * h\ndef half(n):\n    return n // 2\n";
const TESTS: &str = "import unittest\nimport shapes\ndef test_area():\n    assert shapes.area(2, 3) == 6\n\
    class T(unittest.TestCase):\n    def test_half(self):\n        self.assertEqual(shapes.half(8), 4)\n";

fn with_pytest(more: &str) -> Project {
    let project = Project::new();
    let settings = "reference = 'right/shapes.py'\nstudent_file = 'shapes.py'\n[[tests]]\nframework = 'pytest'\nfiles = ['test_shapes.py']\npoints = 40\n";
    project
        .file("cases/problem.toml", format!("{settings}{more}"))
        .file("cases/right/shapes.py", SHAPES)
        .file("cases/test_shapes.py", TESTS);
    project
}

#[test]
fn a_hidden_tests_source_is_in_no_run_that_a_student_sees() {
    if !have_pytest() {
        return;
    }
    let project = with_pytest(
        "[[tests]]\nname = 'more'\nframework = 'pytest'\nfiles = ['test_more.py']\npoints = 10\nhidden = true",
    );
    project.file(
        "cases/test_more.py",
        "import shapes\ndef test_big():\n    assert shapes.area(7001, 1) == 7001\n",
    );
    let spy = "import os; raise Exception([open(os.path.join(d, f)).read() for d in ['.', os.path.dirname(__file__)] for f in os.listdir(d) if f.startswith('test_')])";
    project.file("class/s1.py", SHAPES.replace("return w * h", spy));
    project.sh("run -s class/s1.py --json seen.json");
    let seen = project.json("seen.json")["results"][0]["cases"][0].to_string();
    assert!(seen.contains("import unittest") && !seen.contains("7001"), "{seen}");
}

#[test]
fn a_missing_framework_or_reference_is_never_a_mark() {
    if !have("python3") {
        return;
    }
    let project = with_pytest("");
    project
        .file("class/s1.py", SHAPES)
        .file("config.toml", "[languages.python]\nrun = ['python3', '-S', '{main}']");
    project.sh("grade class").exits(3).says("pytest is missing");
    project.file(
        "cases/problem.toml",
        project.read("cases/problem.toml").replace("reference", "# reference"),
    );
    project.sh("grade class").exits(2).says("no `reference`");
}

#[test]
fn checks_add_their_points_but_not_to_a_program_that_passes_nothing() {
    let project = Project::echoing(&["cases/1"]);
    let checks = "[[checks]]\nname = 'no cat'\nforbid = ['cat']\npoints = 1\n[[checks]]\nrecursion = true\npoints = 2\n\
        [[checks]]\nname = 'short'\ncommand = ['sh', '-c', '[ $(cat *.sh | wc -l) -le 1 ]']\npoints = 4";
    project
        .file("cases/problem.toml", checks)
        .file("class/s1.sh", "f() { read x && echo $x && f; }; f; true # no cat")
        .file("class/s2.sh", "\n\ncat\n")
        .file("class/s3.sh", "f() { false && f; }; true");
    assert_eq!(graded(&project, "class"), ["s1 AC 107", "s2 WA 100", "s3 WA 0"]);
    assert!(project.read("results/feedback/s2.txt").contains("s2.sh, line 3:"));
    for part in 1..=2 {
        project.sh(&format!("run -s class/s1.sh --shard {part}/2 --json {part}.json"));
    }
    project.sh("merge 1.json 2.json --out merged").exits(0).says("score 107/107");
    project.file("cases/problem.toml", "[[checks]]\ncommand = ['no-such-linter']\npoints = 1");
    project.sh("grade class").exits(3).says("no-such-linter");
}

#[test]
fn the_memory_check_finds_leaks_and_invalid_use() {
    if !have("gcc") {
        return;
    }
    let project = Project::echoing(&["cases/1"]);
    let program = |rest: &str| {
        format!(
            "#include <stdio.h>\n#include <stdlib.h>\nint main(void) {{\nchar *volatile p = malloc(4);\nputs(\"0\");\n{rest} }}"
        )
    };
    project
        .file("cases/problem.toml", "[[checks]]\nmemory = true\npoints = 10")
        .file("class/s1.c", program("free(p);"))
        .file("class/s2.c", program("p = 0;"))
        .file("class/s3.c", program("p[4] = 0; free(p);"));
    assert_eq!(graded(&project, "class"), ["s1 AC 110", "s2 WA 100", "s3 WA 100"]);
    let feedback = project.read("results/feedback/s2.txt");
    assert!(feedback.contains("never freed") && feedback.contains("s2.c, line 4:"), "{feedback}");
}

#[test]
fn an_impossible_combination_is_refused_with_its_line() {
    for (settings, said) in [
        (
            "\n[[checks]]\nforbid = ['a']\nmemory = true",
            "problem.toml:2: a check needs exactly one",
        ),
        ("\n[[tests]]\ncommand = ['make']", "problem.toml:2: say how these tests are run"),
        (
            "[[tests]]\nframework = 'pytest'\nfiles = ['absent.py']",
            "absent.py, which does not exist",
        ),
        ("[[checks]]\nname = '1'\nmemory = true", "used twice"),
    ] {
        Project::echoing(&["cases/1"])
            .file("cases/problem.toml", settings)
            .sh("list")
            .exits(2)
            .says(said);
    }
}

#[test]
fn unit_tests_are_the_evidence_where_a_hand_in_could_be_several_programs() {
    if !have_pytest() {
        return;
    }
    let project = with_pytest(
        "[[tests]]\nname = 'more'\nframework = 'pytest'\nfiles = ['test_more.py']\npoints = 10\nhidden = true",
    );
    project.file(
        "cases/test_more.py",
        "import shapes\ndef test_odd():\n    assert shapes.half(7) == 3\n",
    );
    let (stub, nearly) = ("def area(w, h): pass\n", SHAPES.replace("//", "/"));
    for (file, source) in [
        ("s1/shapes.py", stub),
        ("s1/shapes_ada.py", SHAPES),
        ("s2/v1/shapes.py", stub),
        ("s2/v2/shapes.py", SHAPES),
        // Only the hidden test tells these apart.
        ("s3/a.py", &nearly),
        ("s3/b.py", SHAPES),
        ("s4/shapes.py", &nearly),
        ("s4/old/shapes.py", SHAPES),
        ("s5/shapes/__init__.py", "from .core import *"),
        ("s5/shapes/core.py", "from .parts import *"),
        ("s5/shapes/parts.py", SHAPES),
    ] {
        project.file(format!("class/{file}"), source);
    }
    project.sh("grade class --time-limit 20").exits(0);
    let report = project.json("results/report.json");
    let totals = report["students"].as_array().unwrap().iter();
    let totals = Vec::from_iter(totals.map(|student| student["total"].as_f64()));
    assert_eq!(totals, [Some(50.0), Some(50.0), None, Some(40.0), Some(50.0)]);
    let chosen = |at: usize| &report["results"][at]["decisions"][0]["chose"];
    assert_eq!([chosen(0), chosen(4)], ["shapes_ada.py", "shapes/__init__.py"]);
}

#[test]
fn programs_that_only_a_check_tells_apart_are_held() {
    let project = Project::echoing(&["cases/1"]);
    project
        .file("cases/problem.toml", "[[checks]]\nforbid = ['cat']\npoints = 10")
        .file("class/differ/a.sh", "cat")
        .file("class/differ/b.sh", "tee")
        .file("class/same/a.sh", "tee")
        .file("class/same/b.sh", "tee -a");
    project.sh("grade class").exits(0).says("would earn different marks");
    let students = &project.json("results/report.json")["students"];
    assert_eq!([&students[0]["status"], &students[1]["status"]], ["held", "final"]);
}

#[test]
fn hidden_tests_within_a_folder_that_visible_runs_get_are_refused() {
    let suite = |name: &str, files: &str| {
        format!("[[tests]]\nname = '{name}'\nframework = 'pytest'\nfiles = ['{files}']\n")
    };
    for shown in [suite("open", "tests"), "provide = 'tests'\n".into()] {
        let hidden = suite("more", "tests/more") + "hidden = true";
        Project::echoing(&["cases/1"])
            .file("cases/problem.toml", shown + &hidden)
            .file("cases/tests/more/test_a.py", "")
            .sh("list")
            .exits(2)
            .says("move them out of it");
    }
}

#[test]
fn a_check_reads_the_sources_that_the_program_uses_and_no_others() {
    if !have("python3") {
        return;
    }
    let project = Project::echoing(&["cases/1"]);
    project.file("cases/problem.toml", "[[checks]]\nforbid = ['sorted']\npoints = 10");
    let (right, sorts) = ("print(input())\n", "sorted([])\n");
    let importing = |module: &str| format!("import {module}\n{right}");
    for (file, source) in [
        ("s1/hw.py", right),
        ("s1/old/hw.py", sorts),
        ("s1/scratch.py", sorts),
        ("s1/tests/test_hw.py", sorts),
        ("s2/hw.py", &importing("util")),
        ("s2/util.py", "import copy_of"),
        ("s2/copy_of.py", sorts),
        ("s3/hw.py", &importing("util")),
        ("s3/util.py", ""),
        ("s3/old/util.py", sorts),
        ("s4/hw.py", &importing("parts")),
        ("s4/parts/__init__.py", sorts),
        ("s5/hw.py", &format!("from lib import (\n    util,\n)\n{right}")),
        ("s5/lib/util.py", sorts),
        ("s6/v2/hw.py", &format!("# not draft.py\n{}", importing("util"))),
        ("s6/v2/util.py", ""),
        ("s6/v2/draft.py", sorts),
        ("s6/v1/util.py", sorts),
    ] {
        project.file(format!("class/{file}"), source);
    }
    assert_eq!(
        graded(&project, "class --time-limit 20"),
        ["s1 AC 110", "s2 WA 100", "s3 AC 110", "s4 WA 100", "s5 WA 100", "s6 AC 110"]
    );
}

#[test]
fn pytest_runs_from_a_cache_whose_parent_folders_cannot_be_listed() {
    // A confined program has a /tmp of its own, so the cache has to lie elsewhere, as a user's does.
    let cache = tempfile::tempdir_in("/var/tmp").unwrap();
    if have_pytest() {
        let project = with_pytest("");
        let mut run = project.line("run --time-limit 20");
        Ran::of(run.env("CASEJUDGE_CACHE_DIR", cache.path())).exits(0).says("2 AC");
    }
}

#[test]
fn a_check_reads_what_the_unit_tests_use() {
    if !have_pytest() {
        return;
    }
    let project = with_pytest("[[checks]]\nforbid = ['sorted']\npoints = 10");
    let sorts = format!("{SHAPES}sorted([])\n");
    project
        .file(
            "cases/problem.toml",
            project.read("cases/problem.toml").replace("student_file", "# "),
        )
        .file("class/s1/shapes.py", SHAPES)
        .file("class/s1/shapes_old.py", &sorts)
        .file("class/s1/test_mine.py", &sorts)
        .file("class/s2/shapes.py", format!("import unittest\n{sorts}"))
        .file("class/s2/main.py", "print(1)")
        .file("class/s3/shapes.py", "")
        .file("class/s3/old/shapes.py", &sorts);
    assert_eq!(graded(&project, "class --time-limit 20"), ["s1 AC 50", "s2 WA 40", "s3 WA 40"]);
}
