//! Keeps the manual true: its commands are run, and what it shows of their output is checked.

use crate::support::*;

fn paths() -> Vec<std::path::PathBuf> {
    let docs = std::fs::read_dir(repo("docs")).unwrap().map(|entry| entry.unwrap().path());
    let mut paths: Vec<_> =
        docs.filter(|path| path.extension().unwrap() == "md").chain([repo("README.md")]).collect();
    paths.sort();
    paths
}

fn pages() -> Vec<String> {
    paths().iter().map(|path| std::fs::read_to_string(path).unwrap()).collect()
}

fn blocks<'a>(page: &'a str, kind: &'a str) -> impl Iterator<Item = &'a str> {
    page.split("```")
        .skip(1)
        .step_by(2)
        .filter_map(move |block| block.strip_prefix(kind)?.strip_prefix('\n'))
}

/// Without times, sizes, the sandbox and the layout of lines, which differ between machines.
fn steady(text: &str) -> String {
    let varying =
        regex::Regex::new(r"[\d.]+ (ms|s|KiB|MiB|GiB)\b|Slowest: \S+|(?i)sandbox:? \w+").unwrap();
    varying.replace_all(text, "").split_whitespace().collect::<Vec<_>>().join(" ")
}

fn checkout() -> Project {
    let project = Project::new();
    Ran::of(
        project
            .program("cp")
            .arg("-R")
            .args([repo("cases"), repo("examples"), repo("config.toml")])
            .arg("."),
    )
    .exits(0);
    project
}

/// In a `console` block, `$` begins a command, and `…` stands for lines that are left out.
#[test]
fn every_session_in_the_manual_runs_and_prints_what_is_shown() {
    if !["g++", "javac", "kotlinc", "python3", "pypy3", "go", "node"].into_iter().all(have) {
        return;
    }
    let (project, pages) = (checkout(), pages());
    // A busy machine must not change the example class's verdicts.
    let allowances = ["java", "kotlin", "python", "pypy", "javascript"]
        .map(|name| format!("[languages.{name}]\ntime_factor = 10\n"));
    project.file("config.toml", project.read("config.toml") + &allowances.concat());
    let mut sessions = 0;
    for session in pages
        .iter()
        .flat_map(|page| blocks(page, "console"))
        .flat_map(|block| block[2..].split("\n$ "))
    {
        let session = session.replace("\\\n", "");
        let (line, shown) = session.split_once('\n').unwrap_or((&session, ""));
        let ran = Ran::of(project.program("bash").args([
            "-c",
            &format!("casejudge() {{ \"$0\" \"$@\"; }}; {{ {line}; }} 2>&1"),
            BINARY,
        ]));
        assert!(matches!(ran.code, Some(0 | 1)), "{line}\n{}", ran.stdout);
        for stretch in shown.split('…') {
            assert!(
                steady(&ran.stdout).contains(&steady(stretch)),
                "{line}\nshould print\n{stretch}\nbut prints\n{}",
                ran.stdout
            );
        }
        sessions += 1;
    }
    assert!(sessions >= 10);
}

#[test]
fn every_link_in_the_manual_leads_to_a_file_and_a_heading() {
    let link = regex::Regex::new(r"\]\(([\w./-]*)(?:#([\w-]+))?\)").unwrap();
    let anchor = |heading: &str| {
        let words = heading.trim_start_matches(['#', ' ']).to_lowercase().replace(' ', "-");
        words.replace(|c: char| !c.is_alphanumeric() && !"-_".contains(c), "")
    };
    for (path, page) in paths().iter().zip(pages()) {
        for found in link.captures_iter(&page) {
            let target = match &found[1] {
                "" => path.clone(),
                file => path.with_file_name(file),
            };
            let has_heading = |sought: regex::Match| {
                let text = std::fs::read_to_string(&target).unwrap();
                text.lines().any(|line| line.starts_with('#') && anchor(line) == sought.as_str())
            };
            assert!(target.exists() && found.get(2).is_none_or(has_heading), "{path:?}: {found:?}");
        }
    }
}

#[test]
fn every_settings_file_in_the_manual_is_read() {
    for block in pages().iter().flat_map(|page| blocks(page, "toml")) {
        let file =
            if block.starts_with("# config.toml") { "config.toml" } else { "cases/problem.toml" };
        Project::echoing(&["cases/sample/1", "cases/secret/1"])
            .file(file, block)
            .sh("list")
            .exits(0);
    }
}

#[test]
fn every_command_has_examples_a_man_page_and_completions_and_every_flag_is_documented() {
    let (project, manual) = (Project::new(), pages().concat());
    project.sh("man pages").exits(0);
    let completions = project.sh("completions bash").exits(0).stdout;
    let flags_in = |text: &str| {
        Vec::from_iter(
            regex::Regex::new(r"--[a-z-]+")
                .unwrap()
                .find_iter(text)
                .map(|flag| flag.as_str().to_owned()),
        )
    };
    for command in
        "run grade regen verify stress solve merge review kit list init import similar doctor cache completions man"
            .split(' ')
    {
        let help = project
            .sh(&format!("{command} --help"))
            .exits(0)
            .says("Examples:\n  casejudge")
            .stdout;
        assert!(
            project
                .read(format!("pages/casejudge-{command}.1"))
                .contains("SYNOPSIS")
        );
        for flag in flags_in(&help).iter().filter(|flag| *flag != "--help") {
            assert!(
                manual.contains(flag) && completions.contains(flag),
                "{command} {flag}"
            );
        }
    }
}

#[test]
fn the_gradescope_autograder_works_in_that_platforms_folders() {
    let project = Project::echoing(&["source/cases/1", "source/cases/2"]);
    std::os::unix::fs::symlink(BINARY, project.path("source/casejudge")).unwrap();
    project.file("submission/answer.sh", "echo 0").file("submission_metadata.json", "{}");
    Ran::of(&mut project.program(repo("examples/gradescope/run_autograder"))).exits(0);
    let results = project.json("results/results.json");
    assert_eq!(results["score"], 50.0);
    assert_eq!([0, 1].map(|at| &results["tests"][at]["status"]), ["passed", "failed"]);
}

/// The rows are those of `docs/architecture.md`.
#[test]
fn a_module_uses_only_those_in_rows_above_its_own() {
    let table = std::fs::read_to_string(repo("docs/architecture.md")).unwrap();
    let rows: Vec<&str> =
        table.lines().filter_map(|line| line.strip_prefix("| `")?.split('|').next()).collect();
    let row_of = |module: &str| {
        rows.iter().position(|row| row.split(['`', ',', ' ']).any(|name| name == module))
    };
    let (uses, first) =
        (regex::Regex::new(r"crate::(\{[^}]*\}|\w+)").unwrap(), regex::Regex::new(r"\w+").unwrap());
    for file in walkdir::WalkDir::new(repo("src"))
        .into_iter()
        .flatten()
        .map(|entry| entry.into_path())
        .filter(|path| path.extension().is_some_and(|kind| kind == "rs"))
    {
        let relative = file.strip_prefix(repo("src")).unwrap().with_extension("");
        let module = relative.iter().next().unwrap().to_str().unwrap();
        let (source, own) = (std::fs::read_to_string(&file).unwrap(), row_of(module));
        assert!(
            own.is_some() || ["lib", "main", "fuzz"].contains(&module),
            "{module} is not in the table"
        );
        for used in uses
            .captures_iter(source.split("#[cfg(test)]\nmod tests").next().unwrap())
            .flat_map(|found| first.find_iter(found.get(1).unwrap().as_str()))
            .map(|name| name.as_str())
        {
            assert!(
                own.is_none_or(|own| own == 0
                    || used == module
                    || row_of(used).is_some_and(|row| row < own)),
                "{} uses {used}",
                file.display()
            );
        }
    }
}

#[test]
fn every_file_that_the_architecture_names_exists() {
    let page = std::fs::read_to_string(repo("docs/architecture.md")).unwrap();
    let paths = regex::Regex::new(r"`(\w+/[\w/.]*)`").unwrap();
    let named: Vec<&str> =
        paths.captures_iter(&page).map(|found| found.get(1).unwrap().as_str()).collect();
    assert!(named.len() > 20);
    for path in named {
        assert!(repo(path).exists() || repo("src").join(path).exists(), "{path}");
    }
}

#[test]
fn only_exec_asks_which_system_it_is_on() {
    let asks = r"cfg\w*!?\(.*(unix|windows|target_)|std::os::|libc::|rustix::|consts::(OS|ARCH)";
    let asks = regex::Regex::new(asks).unwrap();
    for file in walkdir::WalkDir::new(repo("src")).into_iter().flatten() {
        let source = std::fs::read_to_string(file.path()).unwrap_or_default();
        assert!(file.path().starts_with(repo("src/exec")) || !asks.is_match(&source), "{file:?}");
    }
}
