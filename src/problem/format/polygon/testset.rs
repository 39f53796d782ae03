//! The tests of a package, and those of its validators and its checker.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, bail};

use super::element::Element;
use crate::base::model::{CaseId, Mode};
use crate::base::{fs, text};
use crate::problem::format::{Opener, group_folder, number, points, stream_file};
use crate::problem::{Case, CaseOptions, InputOrigin, Problem, ToolCall, ToolTest};

const MAX_TESTS: f64 = 100_000.0;

/// What a test says about scoring.
pub struct ScoredTest {
    pub case: CaseId,
    /// Empty for none.
    pub group: String,
    /// The folder in the case's name that stands for its group.
    pub folder: String,
    pub points: Option<f64>,
}

pub fn cases(
    opener: &mut Opener,
    root: Element,
    testset: Element,
    problem: &mut Problem,
) -> Result<Vec<ScoredTest>> {
    let listed = testset.all("tests/test");
    let count = match testset.first("test-count") {
        Some(count) if listed.is_empty() => {
            number("test-count", count.text(), 0.0, MAX_TESTS)? as usize
        }
        _ => listed.len(),
    };
    let mut tests = Vec::new();
    for place in 1..=count {
        let test = listed.get(place - 1).copied().unwrap_or_default();
        let input = file_of(opener, testset, "input-path-pattern", place)?;
        let answer = file_of(opener, testset, "answer-path-pattern", place)?;
        let group = test.attribute("group");
        let (mut folder, mut name) = (opener.name(fs::parent(&input)), opener.name(&input));
        if !group.is_empty() {
            folder = group_folder(&folder, group);
            name = format!("{folder}/{}", text::file_name(&input));
        }
        let options = options(testset.attribute("name"), group);
        let case = Case {
            has_expected: answer.exists(),
            hidden: test.attribute("sample") != "true",
            ..Case::new(&name, input, answer, &options)
        };
        if test.attribute("method") == "generated" {
            let origin = origin(opener, root, test).with_context(|| format!("test {place}"))?;
            problem.jury.origins.insert(case.name.clone(), origin);
        }
        let worth = Some(test.attribute("points")).filter(|worth| !worth.is_empty());
        tests.push(ScoredTest {
            case: case.name.clone(),
            group: group.to_owned(),
            folder,
            points: worth.map(|worth| points("a test's points", worth)).transpose()?,
        });
        problem.cases.push(case);
    }
    let next = file_of(opener, testset, "input-path-pattern", count + 1)?;
    opener.pass_over_unlisted(&next);
    if count > 0 && problem.cases.iter().all(|case| !case.hidden) {
        opener.pass_over(
            "no-secret-cases",
            opener.folder,
            "has no secret cases, so programs are judged on its samples alone",
        );
    }
    Ok(tests)
}

/// A validator is told the set of tests and the group.
fn options(testset: &str, group: &str) -> Arc<CaseOptions> {
    let flags = [["--testset", testset], ["--group", group]].into_iter();
    let args = flags.filter(|[_, value]| !value.is_empty()).flatten().map(str::to_owned).collect();
    let mut options =
        CaseOptions { validator_args: [(String::new(), args)].into(), ..CaseOptions::default() };
    // For a package that names no checker.
    options.comparison.mode = Mode::Tokens;
    Arc::new(options)
}

/// Fills a test's number into a pattern such as `tests/%02d`.
fn file_of(opener: &Opener, testset: Element, key: &str, place: usize) -> Result<PathBuf> {
    let pattern = testset.required(key)?.text();
    if let Some((before, rest)) = pattern.split_once('%')
        && let Some((width, after)) = rest.split_once('d')
        && let Ok(width @ 0..=20) = format!("0{width}").parse::<usize>()
    {
        return opener.path(&format!("{before}{place:0width$}{after}"));
    }
    bail!("<{key}> must hold a number's place, as in tests/%02d, not {pattern:?}")
}

fn origin(opener: &Opener, root: Element, test: Element) -> Result<InputOrigin> {
    let command = test.attribute("cmd");
    // Only double quotes group words on Windows, where Polygon runs these.
    let literal = command.replace('\\', "\\\\").replace('\'', "\\'").replace('#', "\\#");
    let words = shlex::split(&literal).unwrap_or_default();
    let (name, args) =
        words.split_first().with_context(|| format!("cannot read the command {command:?}"))?;
    let is_named = |source: PathBuf| {
        source.file_stem().is_some_and(|stem| stem == name.trim_end_matches(".exe"))
    };
    let mut programs = root.all("files/executables/executable").into_iter();
    let program = programs
        .find(|program| program.source(opener).is_ok_and(is_named))
        .with_context(|| format!("its generator `{name}` is not among <executables>"))?;
    let call = ToolCall { tool: program.tool(opener)?, args: args.to_vec() };
    let file = stream_file("from-file", test.attribute("from-file"))?;
    Ok(match file {
        Some(file) => {
            InputOrigin::Written(call, ["", "0", "00"].map(|zeros| format!("{zeros}{file}")).into())
        }
        None => InputOrigin::Printed(call),
    })
}

pub fn probes(opener: &Opener, root: Element, problem: &mut Problem) -> Result<()> {
    // A validator's tests say nothing of what another validator should do with them.
    if let [validator] = root.all("assets/validators/validator")[..]
        && let Some(testset) = validator.first("testset")
    {
        for (test, place) in testset.all("tests/test").into_iter().zip(1..) {
            let input = file_of(opener, testset, "input-path-pattern", place)?;
            let options = options(test.attribute("testset"), test.attribute("group"));
            problem.jury.probes.push(ToolTest {
                case: Case::new(&opener.name(&input), input, PathBuf::new(), &options).unanswered(),
                is_valid: test.attribute("verdict") == "valid",
            });
        }
    }
    if let Some(testset) = root.first("assets/checker/testset") {
        for (test, place) in testset.all("tests/test").into_iter().zip(1..) {
            let is_valid = match test.attribute("verdict") {
                "ok" => true,
                "wrong-answer" | "presentation-error" => false,
                _ => continue,
            };
            let file = |key| file_of(opener, testset, key, place);
            let (input, answer) = (file("input-path-pattern")?, file("answer-path-pattern")?);
            let case = Case::new(&opener.name(&input), input, answer, &Arc::default());
            problem
                .jury
                .probes
                .push(ToolTest { case: case.with_output(&file("output-path-pattern")?), is_valid });
        }
    }
    Ok(())
}
