//! The first page of the manual and the recipes do what they say.

use super::*;

/// Each fenced block of a page: its language, the word after that, and its text.
fn blocks(page: &str) -> Vec<(String, String, String)> {
    let page = std::fs::read_to_string(repo(page)).unwrap();
    let parse = |block: &str| {
        let (head, text) = block.split_once('\n').unwrap();
        let (language, label) = head.split_once(' ').unwrap();
        (language.to_owned(), label.to_owned(), text.to_owned())
    };
    page.split("```").skip(1).step_by(2).map(parse).collect()
}

#[test]
fn the_first_page_leads_from_an_empty_folder_to_marks() {
    if !have("python3") {
        return;
    }
    let project = Project::new();
    for (language, label, text) in blocks("docs/first-assignment.md") {
        if language != "console" {
            project.file(label, text);
            continue;
        }
        for session in text[2..].split("\n$ ") {
            let (line, shown) = session.split_once('\n').unwrap_or((session, ""));
            let script = format!("casejudge() {{ \"$0\" \"$@\"; }}; {line}");
            let ran = Ran::of(project.program("sh").args(["-c", &script, BINARY])).exits(0);
            shown.split('…').fold(ran, |ran, stretch| ran.says(stretch.trim()));
        }
    }
    assert_eq!(project.marks("results/report.json"), ["right AC 10", "unsigned WA 4"]);
    for name in ["grades.csv", "index.html"] {
        assert!(project.path("results").join(name).exists(), "{name}");
    }
}

#[test]
fn each_recipe_is_short_and_is_what_init_writes() {
    let (project, recipes) = (Project::new(), blocks("docs/recipes.md"));
    assert_eq!(recipes.len(), std::fs::read_dir(repo("examples/kinds")).unwrap().count());
    for (_, kind, settings) in recipes {
        assert!(settings.lines().count() < 15, "{kind}");
        project.sh(&format!("init --kind {kind}")).exits(0);
        assert_eq!(project.read(format!("cases/{kind}/problem.toml")), settings);
    }
}

/// Grades five right programs and five nearly right ones, which were written from the assignment's
/// text. That stands first in the recipe's file of programs.
fn tells_right_from_wrong(kind: &str, tools: &[&str]) {
    if !tools.iter().all(|tool| have(tool)) {
        return;
    }
    let project = Project::new();
    project.sh(&format!("init --kind {kind} hw")).exits(0);
    let programs =
        std::fs::read_to_string(repo(&format!("tests/cli/assignments/recipes/{kind}.txt")));
    for file in programs.unwrap().split("\n--- ").skip(1) {
        let (name, source) = file.split_once('\n').unwrap();
        project.file(format!("class/{name}"), format!("{source}\n"));
    }
    project.sh("grade class --cases hw --time-limit 20s").exits(0).never_says("warning");
    let marks = project.marks("results/report.json");
    let count = |start: &str, passes: bool| {
        marks
            .iter()
            .filter(|mark| mark.starts_with(start) && mark.contains(" AC ") == passes)
            .count()
    };
    assert_eq!((count("right", true), count("near", false)), (5, 5), "{kind}: {marks:?}");
}

macro_rules! recipes {
    ($($kind:ident: $($tool:literal)*;)*) => {$(
        #[test]
        fn $kind() {
            super::tells_right_from_wrong(stringify!($kind), &[$($tool),*]);
        }
    )*};
}

mod recipe_tells_right_from_wrong {
    recipes! {
        plain: "python3" "gcc";
        prompts: "python3" "gcc";
        extract: "python3" "gcc";
        terminal: "python3" "gcc";
        arguments: "python3" "gcc";
        files: "python3";
        call: "python3";
        checks: "python3";
        driver: "gcc";
        project: "cc" "make";
        pytest: "pytest";
        junit: "javac";
    }
}
