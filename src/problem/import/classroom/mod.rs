//! GitHub Classroom and Classroom 50, in which a test is a shell command in the student's repository.

mod forms;

use std::path::{Path, PathBuf};
use std::time::Duration;

pub use forms::{from_autograding, from_classroom50, from_workflow};

use super::SOURCE_BYTES;
use super::draft::{Draft, slug};
use super::patterns::{self, Flavour};
use crate::base::model::{ExitRule, Mode, Pattern, words_of};
use crate::base::units::GIB;
use crate::base::{fs, text};
use crate::problem::config::{CaseSettings, Content, Framework, OneOrMany, TestKeys};

/// Classroom's usual ten minutes would let one endless loop hold up a class.
const LONGEST_SECONDS: f64 = 60.0;
const MOST_TEST_FILES: usize = 200;
const TRIMMED: &str = r"(?s)\A\s*(.*?)\s*\z";
const GIVEN: &str = "given";
/// Nothing can be installed in the sandbox.
const INSTALLERS: [&str; 8] =
    ["sudo ", "pip install", "pip3 install", "apt ", "apt-get ", "npm install", "npm ci", "npm i "];
/// A later test may need what a command with one of these leaves behind.
const BUILDERS: &str = "make cmake gcc g++ cc clang clang++ javac kotlinc rustc chmod tsc nasm ghc gfortran mcs scalac";
/// So may what a script or a tool leaves that is asked to do one of these.
const BUILDING: [&str; 3] = ["build", "compile", "package"];
/// Classroom's machines have these commands, which many others lack.
const STAND_INS: [(&str, &str); 2] = [("python", "python3"), ("pytest", "python3 -m pytest")];

/// Its path in the repository, and its content.
type TestFile = (PathBuf, Vec<u8>);

#[derive(Default)]
struct Autotest {
    name: String,
    setup: String,
    command: String,
    input: String,
    check: Criterion,
    exit_code: ExitRule,
    seconds: f64,
    points: f64,
    is_hidden: bool,
}

#[derive(Default)]
enum Criterion {
    #[default]
    Exit,
    /// Apart from blanks at both ends.
    Exact(String),
    Includes(String),
    Regex(String, Flavour),
    Pytest,
}

fn has_word(command: &str, word: &str) -> bool {
    command.split(|c: char| c.is_whitespace() || ";&|(\"'".contains(c)).any(|own| own == word)
}

/// `repository` is the teacher's, if the tests lie in one.
fn problem(mut draft: Draft, mut tests: Vec<Autotest>, repository: Option<&Path>) -> Draft {
    for test in &mut tests {
        test.setup = without_installs(&test.setup, &mut draft);
        test.command = without_installs(&test.command, &mut draft);
    }
    let uses = |word: &str| {
        tests.iter().any(|test| has_word(&test.setup, word) || has_word(&test.command, word))
    };
    if uses("git") {
        draft.add_to_do("a test uses git, but hidden folders such as .git are not among the files that are judged");
    }
    let given = repository.map_or(Vec::new(), |top| test_files(top, &tests, &mut draft));
    if tests.iter().any(|test| !matches!(test.check, Criterion::Pytest)) {
        let stand_ins = STAND_INS.iter().filter(|(name, _)| uses(name));
        let functions: String = stand_ins
            .map(|(name, command)| format!("{name}() {{ {command} \"$@\"; }}; "))
            .collect();
        let settings = &mut draft.settings;
        settings.build = Some(vec!["true".into()]);
        settings.run = Some(
            ["bash", "-c", &format!("{functions}eval \"$1\""), "bash"].map(str::to_owned).into(),
        );
        // A test's command may start a compiler.
        settings.memory_limit = Some(2 * GIB);
        // Classroom passes an input on as it is written, whatever its line ends.
        settings.raw_input = Some(true);
        provide(&given, &mut draft);
    }
    let has_points = tests.iter().any(|test| test.points > 0.0);
    if !has_points {
        draft.note("no test has points, so they share 100 equally");
    }
    let mut earlier: Vec<&str> = Vec::new();
    for test in &tests {
        let points = if has_points { test.points } else { 100.0 / tests.len() as f64 };
        let added = match test.check {
            Criterion::Pytest => add_unit_tests(test, points, &given, &mut draft),
            _ => add_case(test, points, &earlier, &mut draft),
        };
        if let Err(cause) = added {
            draft.add_to_do(format!("the test {:?} is left out: {cause}", test.name));
        }
        let builds = BUILDERS.split(' ').any(|word| has_word(&test.command, word))
            || (matches!(test.check, Criterion::Exit)
                && BUILDING.iter().any(|word| test.command.contains(word)));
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
fn add_case(
    test: &Autotest,
    points: f64,
    earlier: &[&str],
    draft: &mut Draft,
) -> Result<(), String> {
    if test.command.is_empty() {
        return Err("it has no command that can be run".into());
    }
    let before = earlier
        .iter()
        .filter(|command| ![&test.setup, &test.command].iter().any(|own| own == command));
    let mut script: String =
        before.map(|command| format!("{} &>/dev/null\n", apart(command))).collect();
    if !test.setup.is_empty() {
        script += &format!("{} >&2 || exit 125\n", apart(&test.setup));
    }
    let sought = |pattern| Some((Mode::Pattern, pattern));
    let expected = match &test.check {
        Criterion::Exact(text) if text.trim().is_empty() => Some((Mode::Tokens, String::new())),
        Criterion::Exact(text) => Some((Mode::Exact, text.trim().to_owned())),
        Criterion::Includes(text) | Criterion::Regex(text, _) if text.is_empty() => None,
        // `contains` looks for whole words, and passes over prompts.
        Criterion::Includes(text) => sought(patterns::literal(text)),
        Criterion::Regex(source, dialect) => sought(patterns::translate(source, *dialect)?),
        Criterion::Exit | Criterion::Pytest => None,
    };
    let (compare, expected) = expected.unzip();
    if test.seconds > LONGEST_SECONDS {
        draft.note(format!("time limits above {LONGEST_SECONDS} s are lowered to that"));
    }
    let case = CaseSettings {
        args: Some(vec![script + &test.command]),
        input: Some(Content::Text(test.input.clone())),
        expected: expected.map(Content::Text),
        compare,
        extract: Pattern::new(TRIMMED).ok().filter(|_| compare == Some(Mode::Exact)),
        exit_code: Some(test.exit_code),
        time_limit: Some(Duration::from_secs_f64(test.seconds.clamp(1.0, LONGEST_SECONDS))),
        hidden: test.is_hidden.then_some(true),
        points: Some(points),
        ..draft.next_case(&test.name)
    };
    draft.settings.cases.push(case);
    Ok(())
}

/// In a shell of its own, so that it takes neither the input nor the folder from what follows.
fn apart(command: &str) -> String {
    format!("(eval {}) </dev/null", text::shell_word(command))
}

/// The files keep the places that they have in the repository, where pytest looks for its settings.
fn add_unit_tests(
    test: &Autotest,
    points: f64,
    given: &[TestFile],
    draft: &mut Draft,
) -> Result<(), String> {
    if !given.iter().any(|(name, _)| fs::extension(name) == "py") {
        return Err("its pytest files are not beside it; write it as a [[tests]] table".into());
    }
    let keys = TestKeys {
        name: Some(slug(&format!("unit {} {}", draft.settings.tests.len() + 1, test.name))),
        framework: Some(Framework::Pytest),
        files: OneOrMany(given.iter().map(|(name, _)| name.clone()).collect()),
        points: Some(points),
        hidden: test.is_hidden.then_some(true),
        ..TestKeys::default()
    };
    draft.settings.tests.push(keys.try_into()?);
    draft.files.extend_from_slice(given);
    draft.note("unit tests are listed from a right solution; name one with `reference`");
    Ok(())
}

/// Students can change the tests in their repositories, so the teacher's are laid over them.
fn provide(given: &[TestFile], draft: &mut Draft) {
    if !given.is_empty() {
        let placed = given.iter().map(|(name, bytes)| (Path::new(GIVEN).join(name), bytes.clone()));
        draft.files.extend(placed);
        draft.settings.provide = Some(OneOrMany(vec![GIVEN.into()]));
        draft.note(format!(
            "these are laid over each student's files; delete from {GIVEN}/ any that students write: {}",
            text::listed(given.iter().map(|(name, _)| text::name(name)))
        ));
    }
}

fn test_files(top: &Path, tests: &[Autotest], draft: &mut Draft) -> Vec<TestFile> {
    let is_test = |name: &str| {
        let has_any = |list| words_of(name).iter().any(|word| text::among(list, word));
        let is_run = tests.iter().any(|test| test.command.contains(name));
        has_any("test tests spec conftest pytest")
            || is_run && has_any("check grade grader autograder expected")
    };
    let is_wanted = |entry: &walkdir::DirEntry| {
        entry.depth() == 0
            || !(fs::is_litter(entry.file_name()) || entry.file_name() == "node_modules")
    };
    let mut files = Vec::new();
    for entry in
        walkdir::WalkDir::new(top).sort_by_file_name().into_iter().filter_entry(is_wanted).flatten()
    {
        let name = text::name_below(entry.path(), top);
        if entry.file_type().is_file() && is_test(&name) {
            match fs::read_bounded(entry.path(), SOURCE_BYTES) {
                Ok(bytes) if files.len() < MOST_TEST_FILES => files.push((name.into(), bytes)),
                _ => draft.add_to_do("some test files are too many or too large to be copied; name them in `provide`"),
            }
        }
    }
    files
}
