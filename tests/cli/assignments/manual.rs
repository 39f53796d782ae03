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

/// The reference passes, and one edit of it makes a program that fails.
fn tells_right_from_wrong(kind: &str, tools: &[&str], file: &str, old: &str, new: &str) {
    if !tools.iter().all(|tool| have(tool)) {
        return;
    }
    let project = Project::new();
    project.sh(&format!("init --kind {kind} hw")).exits(0);
    project.sh("verify hw --time-limit 20s").exits(0);
    Ran::of(project.program("cp").args(["-R", "hw", "copy"])).exits(0);
    let (path, program) = (format!("copy/{file}"), file.split('/').next().unwrap());
    let run = format!("run hw --time-limit 20s -s copy/{program}");
    project.sh(&run).exits(0);
    project.file(&path, project.read(&path).replace(old, new));
    project.sh(&run).exits(1).says("WA");
}

#[test]
fn the_recipes_in_python_tell_right_from_wrong() {
    for (kind, old, new) in [
        ("plain", "+", "-"),
        ("prompts", "1.8", "2"),
        ("extract", "[1]", "[0]"),
        ("terminal", "Your name", "Name"),
        ("arguments", "exit(2)", "exit(0)"),
        ("files", "sorted(", "list("),
        ("call", "end + 1", "end"),
        ("checks", "numbers[0] if numbers[0] < rest else rest", "min(numbers[0], rest)"),
    ] {
        tells_right_from_wrong(kind, &["python3"], "solution.py", old, new);
    }
}

#[test]
fn the_recipes_in_c_tell_right_from_wrong() {
    tells_right_from_wrong("driver", &["gcc"], "solution.c", "? a", "? b");
    tells_right_from_wrong("project", &["cc", "make"], "solution/calc.c", ") * atoi", ") + atoi");
}

#[test]
fn the_recipes_with_unit_tests_tell_right_from_wrong() {
    tells_right_from_wrong("pytest", &["pytest"], "shapes.py", "*", "+");
    tells_right_from_wrong("junit", &["javac"], "Counter.java", "+=", "=");
}
