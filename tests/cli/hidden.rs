//! Nothing that is hidden reaches a student, by any way.

use std::io::Read;
use std::path::Path;

use crate::support::*;

const MARKER: &str = "WALNUT";

/// The names and contents of all files at a path, those within zips included.
pub fn everything(top: &Path) -> String {
    let mut all = String::new();
    for entry in walkdir::WalkDir::new(top) {
        let path = entry.unwrap().into_path();
        let bytes = std::fs::read(&path).unwrap_or_default();
        all += &format!("{:?}\n{}\n", path.strip_prefix(top), String::from_utf8_lossy(&bytes));
        if let Ok(mut zip) = zip::ZipArchive::new(std::io::Cursor::new(bytes)) {
            (0..zip.len()).for_each(|at| _ = zip.by_index(at).unwrap().read_to_string(&mut all));
        }
    }
    all
}

const SETTINGS: &str = r#"# WALNUT in a comment
reference = "right.sh"
student_file = "hw.sh"
provide = "data"
points = 10
cases = [
    { name = "open", args = ["small.txt"], expected = "pear" },
    { name = "told-WALNUT", input = "WALNUT 1\n", expected = "WALNUT 1", hidden = true, points = 2, hint = "Think again." },
    { name = "args", args = ["large.txt", "WALNUT"], expected = "WALNUT 2", hidden = true },
    { name = "files", args = ["f"], files = { f = "WALNUT 3\n" }, expected = "WALNUT 3", hidden = true },
    { name = "drawn", input = { from = "private/big.txt" }, expected = "WALNUT 4" },
    { name = "secret/shown", input = "plum\n", expected = "plum", hidden = false },
]
tests = [
    { name = "unit", command = ["sh", "t.sh"], report = "tap", files = ["t.sh"] },
    { name = "more", command = ["sh", "-c", "sh $(find . -name s.sh)"], report = "tap", files = ["secret/s.sh"] },
    { name = "last", command = ["sh", "u.sh"], report = "tap", files = ["u.sh"], hidden = true },
]
checks = [{ name = "WALNUT-check", command = ["grep", "WALNUT", "hw.sh"], hidden = true, points = 1 }]
groups.late.hidden = true
"#;

#[test]
fn a_marker_in_every_kind_of_hidden_thing_reaches_no_student() {
    let project = Project::new();
    let tap = |name| format!("echo 1..1; grep -q right hw.sh || printf 'not '; echo ok 1 - {name}");
    project
        .file("hw/problem.toml", SETTINGS)
        .file("hw/right.sh", "cat $1 # right WALNUT\n")
        .file("hw/data/small.txt", "pear\n")
        .file("hw/data/large.txt", "WALNUT 2\n")
        .file("hw/private/big.txt", "WALNUT 4\n")
        .file("hw/t.sh", tap("fine"))
        .file("hw/secret/s.sh", tap("WALNUT_5"))
        .file("hw/u.sh", tap("WALNUT_6"));
    for name in ["secret/WALNUT", "hidden_test_cases/1", "Private-2/1", "hidden1", "late/1"] {
        project.case(&format!("hw/{name}"), "WALNUT 7\n", "WALNUT 7\n");
    }
    for (name, program) in [
        ("ann_101_9001_hw.sh", "cat $1 # right WALNUT"),
        (
            "bob_102_9002_hw.sh",
            "cat *.txt *.sh secret/* private/* - | tee /dev/stderr; echo $@; exit 1",
        ),
        (
            "cy_103_9003_hw.sh",
            "read line; case $line$2 in W*) $line$2;; *) cat $1; echo $line | grep .;; esac",
        ),
    ] {
        project.file(format!("class/{name}"), program);
    }
    project.sh("grade class --cases hw").exits(0);
    assert!(project.marks("results/report.json")[0].ends_with("AC 313"));
    project.sh("kit hw").exits(0).says("3 visible cases, with 12 hidden");
    project.file("one/hw.sh", project.read("class/bob_102_9002_hw.sh"));
    project.sh("grade one --cases hw --gradescope scope.json --out other");

    assert!(project.read("results/report.json").contains(MARKER));
    for (place, shown) in [
        ("results/feedback", ["plum", "Think again."]),
        ("results/feedback-canvas.zip", ["plum", "Think again."]),
        ("scope.json", ["plum", "Think again."]),
        ("kit", ["plum", "pear"]),
    ] {
        let all = everything(&project.path(place));
        assert!(!all.contains(MARKER), "{place}:\n{all}");
        assert!(shown.iter().all(|words| all.contains(words)), "{place}:\n{all}");
    }
}

#[test]
fn a_kit_takes_nothing_that_is_hidden_along_with_what_it_needs() {
    let project = Project::echoing(&["p/sample/1"]);
    project.file("p/problem.toml", "provide = 'given'").file("p/given/hidden_data.txt", MARKER);
    project.sh("kit p").exits(2).says("hidden_data.txt, which is hidden by a word of its path");
    assert!(!project.path("kit").exists());

    project
        .file(
            "k/problem.yaml",
            "problem_format_version: 2025-09\nname: K\nlimits: {time_limit: 5}\n",
        )
        .file("k/data/secret/test_group.yaml", "full_feedback: true\n");
    for (name, text) in [
        ("sample/1.in", "1"),
        ("sample/1.ans", "1"),
        ("secret/1.in", MARKER),
        ("secret/1.ans", MARKER),
    ] {
        project.file(format!("k/data/{name}"), text);
    }
    project.sh("kit k").exits(0).says("1 visible case, with 1 hidden");
    assert!(!everything(&project.path("kit")).contains(MARKER));
}
