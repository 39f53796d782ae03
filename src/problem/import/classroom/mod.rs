//! GitHub Classroom and Classroom 50, in which a test is a shell command in the student's repository.

mod forms;

use std::path::{Path, PathBuf};

pub use forms::{from_autograding, from_classroom50, from_workflow};

use super::draft::{Table, slug};
use super::patterns::{self, Dialect};
use super::{Draft, SOURCE_BYTES};
use crate::base::{fs, text};

/// Classroom's usual ten minutes would let one endless loop hold up a class.
const LONGEST_SECONDS: f64 = 60.0;
const MOST_TEST_FILES: usize = 200;
const GIVEN: &str = "given";
/// Nothing can be installed in the sandbox.
const INSTALLERS: [&str; 8] =
    ["sudo ", "pip install", "pip3 install", "apt ", "apt-get ", "npm install", "npm ci", "npm i "];
/// A later test may need what a command with one of these leaves behind.
const BUILDERS: [&str; 11] =
    ["make", "cmake", "gcc", "g++", "cc", "clang", "clang++", "javac", "kotlinc", "rustc", "chmod"];
/// Classroom's machines have these commands, which many others lack.
const STAND_INS: [(&str, &str); 2] = [("python", "python3"), ("pytest", "python3 -m pytest")];

struct Test {
    name: String,
    setup: String,
    command: String,
    input: String,
    check: Check,
    /// `None` takes any.
    exit_code: Option<u8>,
    seconds: f64,
    points: f64,
    is_hidden: bool,
}

enum Check {
    Exit,
    /// Apart from blanks at both ends.
    Exact(String),
    Includes(String),
    Regex(String, Dialect),
    Pytest,
}

impl Default for Test {
    fn default() -> Self {
        Self {
            name: String::new(),
            setup: String::new(),
            command: String::new(),
            input: String::new(),
            check: Check::Exit,
            exit_code: Some(0),
            seconds: LONGEST_SECONDS,
            points: 0.0,
            is_hidden: false,
        }
    }
}

fn has_word(command: &str, word: &str) -> bool {
    command.split(|c: char| c.is_whitespace() || ";&|(\"'".contains(c)).any(|own| own == word)
}

/// `repository` is the teacher's, if the tests lie in one.
fn problem(mut draft: Draft, mut tests: Vec<Test>, repository: Option<&Path>) -> Draft {
    for test in &mut tests {
        test.setup = without_installs(&test.setup, &mut draft);
        test.command = without_installs(&test.command, &mut draft);
    }
    let uses = |word: &str| {
        tests.iter().any(|test| has_word(&test.setup, word) || has_word(&test.command, word))
    };
    if uses("git") {
        draft.note(
            "a test uses git, but hidden folders such as .git are not among the files that are \
             judged",
        );
    }
    let given = repository.map_or(Vec::new(), |top| copy_test_files(top, &mut draft));
    if tests.iter().any(|test| !matches!(test.check, Check::Pytest)) {
        let stand_ins = STAND_INS.iter().filter(|(name, _)| uses(name));
        let functions: String = stand_ins
            .map(|(name, command)| format!("{name}() {{ {command} \"$@\"; }}; "))
            .collect();
        draft.settings.set("build", vec!["true"]);
        draft.settings.set("run", vec!["bash", "-c", &format!("{functions}eval \"$1\""), "bash"]);
        // A test's command may start a compiler.
        draft.settings.set("memory_limit", "2GiB");
        // Classroom passes an input on as it is written, whatever its line ends.
        draft.settings.set("raw_input", true);
    }
    let has_points = tests.iter().any(|test| test.points > 0.0);
    if !has_points {
        draft.note("no test has points, so they share 100 equally");
    }
    let mut earlier: Vec<&str> = Vec::new();
    for test in &tests {
        let table = match test.check {
            Check::Pytest => unit_tests(test, &given, &mut draft),
            _ => case(test, &earlier, &mut draft),
        };
        match table {
            Ok(mut table) => {
                if has_points || matches!(test.check, Check::Pytest) {
                    table.set_number(
                        "points",
                        if has_points { test.points } else { 100.0 / tests.len() as f64 },
                    );
                }
                let list = if matches!(test.check, Check::Pytest) {
                    &mut draft.unit_tests
                } else {
                    &mut draft.cases
                };
                list.push(table);
            }
            Err(cause) => draft.note(format!("the test {:?} is left out: {cause}", test.name)),
        }
        let builds = BUILDERS.iter().any(|word| has_word(&test.command, word));
        for command in [&test.setup].into_iter().chain(builds.then_some(&test.command)) {
            if !command.is_empty() && !earlier.contains(&&**command) {
                earlier.push(command);
            }
        }
    }
    draft
}

fn without_installs(command: &str, draft: &mut Draft) -> String {
    let installs = |part: &str| {
        INSTALLERS.iter().any(|words| {
            part.trim_start().starts_with(words) || part.contains(&format!("-m {words}"))
        })
    };
    let mut lines = Vec::new();
    for line in command.trim().lines() {
        let mut kept = String::new();
        for part in line.split_inclusive(';').flat_map(|part| part.split_inclusive("&&")) {
            match installs(part) {
                true => draft.note(format!(
                    "this is not run, so see that it is installed: {}",
                    part.trim_matches([' ', ';', '&'])
                )),
                false => kept.push_str(part),
            }
        }
        let kept = if kept.len() == line.len() { line } else { kept.trim().trim_end_matches("&&") };
        lines.extend((!kept.is_empty()).then(|| kept.to_owned()));
    }
    lines.join("\n")
}

/// Classroom runs all tests in one folder. Here each case has its own, and so repeats the `earlier` builds.
fn case(test: &Test, earlier: &[&str], draft: &mut Draft) -> Result<Table, String> {
    if test.command.is_empty() {
        return Err("it has no command that can be run".into());
    }
    let mut case = draft.next_case(&test.name);
    let before = earlier
        .iter()
        .filter(|command| ![&test.setup, &test.command].iter().any(|own| own == command));
    let mut script: String =
        before.map(|command| format!("{} &>/dev/null\n", apart(command))).collect();
    if !test.setup.is_empty() {
        script += &format!("{} >&2 || exit 125\n", apart(&test.setup));
    }
    case.set("args", vec![script + &test.command]);
    case.set("input", &*test.input);
    let mut expect = |compare: &str, expected: &str| {
        case.set("compare", compare);
        case.set("expected", expected);
    };
    match &test.check {
        Check::Exact(text) if text.trim().is_empty() => expect("tokens", ""),
        Check::Exact(text) => expect("exact", text.trim()),
        Check::Includes(text) | Check::Regex(text, _) if text.is_empty() => {}
        // `contains` goes line by line, and does not find a 3 in 13.
        Check::Includes(text)
            if text.contains('\n')
                || text.contains(|c: char| c.is_ascii_digit())
                || text.trim() != text =>
        {
            expect("pattern", &patterns::literal(text));
        }
        Check::Includes(text) => expect("contains", text),
        Check::Regex(source, dialect) => expect("pattern", &patterns::translate(source, *dialect)?),
        Check::Exit | Check::Pytest => {}
    }
    if matches!(&test.check, Check::Exact(text) if !text.trim().is_empty()) {
        case.set("extract", r"(?s)\A\s*(.*?)\s*\z");
    }
    match test.exit_code {
        Some(code) => case.set("exit_code", i64::from(code)),
        None => case.set("exit_code", "any"),
    }
    if test.seconds > LONGEST_SECONDS {
        draft.note(format!("time limits above {LONGEST_SECONDS} s are lowered to that"));
    }
    case.set("time_limit", format!("{}s", test.seconds.clamp(1.0, LONGEST_SECONDS)));
    if test.is_hidden {
        case.set("hidden", true);
    }
    Ok(case)
}

/// In a shell of its own, so that it takes neither the input nor the folder from what follows.
fn apart(command: &str) -> String {
    format!("(eval {}) </dev/null", text::shell_word(command))
}

fn unit_tests(test: &Test, given: &[PathBuf], draft: &mut Draft) -> Result<Table, String> {
    let named = |start: &str, end: &str| -> Vec<String> {
        let fits = |name: &&PathBuf| {
            name.file_name()
                .map(text::name)
                .is_some_and(|name| name.starts_with(start) && name.ends_with(end))
        };
        given.iter().filter(fits).map(|name| text::name(Path::new(GIVEN).join(name))).collect()
    };
    let files =
        [named("", "_test.py"), named("test_", ".py")].into_iter().find(|files| !files.is_empty());
    let mut table = Table::default();
    table.set("name", slug(&format!("unit {} {}", draft.unit_tests.len() + 1, test.name)));
    table.set("framework", "pytest");
    table.set(
        "files",
        files.ok_or("its pytest files are not beside it; write it as a [[tests]] table")?,
    );
    draft.note(
        "unit tests are listed from a right solution; name one with `reference`. A skipped test \
         earns nothing here",
    );
    Ok(table)
}

/// Students can change the tests in their repositories, so the teacher's are laid over them.
fn copy_test_files(top: &Path, draft: &mut Draft) -> Vec<PathBuf> {
    let is_test = |name: &Path| {
        let folder = name.iter().any(|part| part == "test" || part == "tests");
        let stem = text::name(name.file_stem().unwrap_or_default());
        folder
            || stem.starts_with("test_")
            || ["_test", ".test", "Test", "tests", "Tests", "conftest"]
                .iter()
                .any(|end| stem.ends_with(end))
    };
    let is_wanted = |entry: &walkdir::DirEntry| {
        entry.depth() == 0
            || !(fs::is_litter(entry.file_name()) || entry.file_name() == "node_modules")
    };
    let entries = walkdir::WalkDir::new(top)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(is_wanted)
        .flatten();
    let names = entries
        .filter(|entry| entry.file_type().is_file())
        .filter_map(|entry| Some(entry.path().strip_prefix(top).ok()?.to_owned()));
    let mut copied = Vec::new();
    for name in names.filter(|name| is_test(name)) {
        match fs::read_bounded(&top.join(&name), SOURCE_BYTES)
            .ok()
            .filter(|_| copied.len() < MOST_TEST_FILES)
        {
            Some(bytes) => {
                draft.files.push((Path::new(GIVEN).join(&name), bytes));
                copied.push(name);
            }
            None => draft.note(
                "some test files are too many or too large to be copied; name them in `provide`",
            ),
        }
    }
    if !copied.is_empty() {
        draft.settings.set("provide", vec![GIVEN]);
        draft.note(format!(
            "these are laid over each student's files; delete from {GIVEN}/ any that students \
             write: {}",
            text::listed(copied.iter().map(text::name))
        ));
    }
    copied
}
