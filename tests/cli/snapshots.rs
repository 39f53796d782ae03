//! Every view of some fixed reports. `UPDATE_EXPECT=1 cargo test snapshots` renews the files.

use crate::support::*;

const REPORTS: [&str; 4] = ["class", "interrupted", "run", "verify"];

/// A project that holds the fixed reports and the exported sheets.
fn with_reports() -> Project {
    let project = Project::new();
    for entry in std::fs::read_dir(repo("tests/snapshots/reports")).unwrap() {
        let entry = entry.unwrap();
        project.file(entry.file_name(), std::fs::read(entry.path()).unwrap());
    }
    project
}

fn assert_snapshot(view: &str, text: &str) {
    expect_test::expect_file![repo(&format!("tests/snapshots/{view}.txt"))].assert_eq(text);
}

/// Renders each report again with `flags`, and compares what `read` finds with the snapshot.
fn snapshot(view: &str, reports: &[&str], flags: &str, read: impl Fn(&Project, Ran) -> String) {
    let mut text = String::new();
    for report in reports {
        let project = with_reports();
        let ran = project.sh(&format!("merge {report}.json {flags}"));
        text += &format!("==== {report}\n{}\n", read(&project, ran));
    }
    assert_snapshot(view, &text);
}

fn printed(_: &Project, ran: Ran) -> String {
    ran.stdout
}

fn screen(_: &Project, ran: Ran) -> String {
    format!("{}exit {:?}", ran.text(), ran.code)
}

#[test]
fn terminal_of_a_class() {
    snapshot("terminal-grade", &REPORTS[..2], "", screen);
}

#[test]
fn terminal_of_a_run() {
    snapshot("terminal-run", &["run"], "", screen);
}

#[test]
fn terminal_of_a_verification() {
    snapshot("terminal-verify", &["verify"], "", screen);
}

#[test]
fn json() {
    snapshot("json", &REPORTS, "--json -", printed);
}

#[test]
fn junit() {
    snapshot("junit", &REPORTS, "--junit -", printed);
}

#[test]
fn markdown() {
    snapshot("markdown", &REPORTS, "--markdown -", printed);
}

#[test]
fn grades() {
    snapshot("grades", &REPORTS[..2], "", |project, _| project.read("results/grades.csv"));
}

#[test]
fn feedback() {
    snapshot("feedback", &REPORTS[..2], "", |project, _| {
        let files = walkdir::WalkDir::new(project.path("results/feedback")).min_depth(1);
        let mut text = String::new();
        for entry in files.sort_by_file_name() {
            let entry = entry.unwrap();
            let name = entry.file_name().display();
            text += &format!("---- {name}\n{}", project.read(entry.path()));
        }
        text
    });
}

#[test]
fn gradebooks() {
    for (platform, column) in [("canvas", "--column Lab"), ("moodle", "")] {
        let flags = format!("--{platform} {platform}.csv {column}");
        snapshot(platform, &["class"], &flags, |project, _| {
            project.read(format!("results/{platform}.csv"))
        });
    }
}

#[test]
fn page_data() {
    let data = regex::Regex::new(r#"<script type="application/json".*</script>"#).unwrap();
    snapshot("page", &REPORTS[..2], "", |project, _| {
        let page = project.read("results/index.html");
        let blocks: Vec<&str> = data.find_iter(&page).map(|found| found.as_str()).collect();
        blocks.join("\n").replace("},{", "},\n{")
    });
}

/// Only `run` and `grade` write this view. It holds no times, so real programs give a fixed text.
#[test]
fn gradescope() {
    let mut text = String::new();
    // The shell's own words differ between its versions.
    let words = regex::Regex::new(r#"a\.sh: line[^"]*"#).unwrap();
    for (file, content) in [("a.sh", "echo 0"), ("a.sh", "if"), ("a.pdf", "%PDF")] {
        let project = Project::echoing(&["cases/sample/1", "cases/sample/2", "cases/secret/3"]);
        project
            .file("cases/problem.toml", "[groups.secret]\nhidden = true")
            .file(format!("submission/{file}"), content)
            .sh("grade submission --gradescope results.json");
        let results = project.read("results.json");
        text += &format!("==== {content}\n{}\n", words.replace(&results, "…"));
    }
    assert_snapshot("gradescope", &text);
}
