//! The three forms in which Classroom's tests are written.

use std::collections::BTreeMap;
use std::path::{Component, Path};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::Value;

use super::{Autotest, Criterion, problem};
use crate::base::model::ExitRule;
use crate::base::{fs, text};
use crate::problem::config;
use crate::problem::format::written;
use crate::problem::import::patterns::Flavour;
use crate::problem::import::{Draft, SOURCE_BYTES};

fn number(value: &Value) -> Option<f64> {
    written(value).trim().parse().ok().filter(|number: &f64| (0.0..1e9).contains(number))
}

fn timeout(value: &Value, usual: f64) -> f64 {
    number(value).filter(|time| *time > 0.0).unwrap_or(usual)
}

fn common(test: &Value) -> Autotest {
    Autotest {
        name: written(&test["name"]),
        setup: written(&test["setup"]),
        command: written(&test["run"]),
        input: written(&test["input"]),
        points: number(&test["points"]).unwrap_or(0.0),
        ..Autotest::default()
    }
}

/// `.github/classroom/autograding.json`.
pub fn from_autograding(file: &Path, json: &Value) -> Draft {
    let read = |json: &Value| {
        let mut test = common(json);
        let output = written(&json["output"]).replace("\r\n", "\n");
        test.seconds = timeout(&json["timeout"], 1.0) * 60.0;
        test.check = match &*written(&json["comparison"]) {
            _ if output.is_empty() && test.input.is_empty() => Criterion::Exit,
            "exact" => Criterion::Exact(output),
            "regex" => Criterion::Regex(output.trim().to_owned(), Flavour::JavaScript),
            _ => Criterion::Includes(output.trim().to_owned()),
        };
        test
    };
    let tests = || json["tests"].as_array().into_iter().flatten();
    let mut draft = Draft::new("GitHub Classroom");
    for comparison in tests().map(|test| written(&test["comparison"])) {
        if !["", "included", "exact", "regex"].contains(&&*comparison) {
            draft.note(format!(
                "as in Classroom, the unknown comparison {comparison:?} means \"included\""
            ));
        }
    }
    problem(draft, tests().map(read).collect(), repository(file))
}

/// The top of the repository in whose `.github` a file lies.
fn repository(file: &Path) -> Option<&Path> {
    file.ancestors().find(|folder| folder.ends_with(".github")).map(fs::parent)
}

type Keys = BTreeMap<String, Option<String>>;

#[derive(Default, Deserialize)]
#[serde(default)]
struct GithubWorkflow {
    jobs: BTreeMap<String, GithubJob>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct GithubJob {
    steps: Vec<GithubStep>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct GithubStep {
    id: String,
    uses: String,
    run: String,
    with: Keys,
    env: Keys,
}

impl GithubStep {
    fn key(&self, key: &str) -> String {
        self.with.get(key).cloned().flatten().unwrap_or_default().trim().to_owned()
    }

    fn kind(&self) -> Option<&str> {
        let action = self.uses.split_once("/autograding-")?.1;
        action.split('@').next()
    }

    /// Whether this reporter counts the step with that id.
    fn counts(&self, id: &str) -> bool {
        let results = |runner: &str| {
            self.env.get(&format!("{}_RESULTS", runner.trim().to_uppercase())).cloned().flatten()
        };
        self.key("runners")
            .split(',')
            .filter_map(results)
            .any(|value| value.contains(&format!("steps.{id}.")))
    }

    fn test(&self, kind: &str) -> Result<Autotest, String> {
        let expected = self.key("expected-output");
        let check = match (kind, &*self.key("comparison-method")) {
            ("command-grader", _) => Criterion::Exit,
            ("python-grader", _) => Criterion::Pytest,
            ("io-grader", _) if expected.is_empty() => {
                return Err("it has no expected-output, which Classroom refuses too".into());
            }
            ("io-grader", "exact") => Criterion::Exact(expected),
            ("io-grader", "contains") => Criterion::Includes(expected),
            ("io-grader", "regex") => Criterion::Regex(expected, Flavour::JavaScript),
            ("io-grader", other) => {
                return Err(format!("Classroom refuses its comparison-method {other:?} too"));
            }
            _ => return Err(format!("{} is not a known grader", self.uses)),
        };
        Ok(Autotest {
            name: Some(self.key("test-name"))
                .filter(|name| !name.is_empty())
                .unwrap_or(self.id.clone()),
            setup: self.key("setup-command"),
            command: self.key("command"),
            input: self.key("input"),
            seconds: timeout(&self.key("timeout").into(), 10.0) * 60.0,
            points: number(&self.key("max-score").into()).unwrap_or(0.0).trunc(),
            check,
            ..Autotest::default()
        })
    }
}

/// `.github/workflows/classroom.yml`.
pub fn from_workflow(file: &Path, content: &str) -> Result<Draft> {
    let workflow: GithubWorkflow = config::parse_yaml(file, content)?;
    let (mut draft, mut tests) = (Draft::new("GitHub Classroom"), Vec::new());
    let steps: Vec<&GithubStep> = workflow.jobs.values().flat_map(|job| &job.steps).collect();
    let reporters: Vec<&&GithubStep> =
        steps.iter().filter(|step| step.kind() == Some("grading-reporter")).collect();
    ensure!(
        steps.iter().any(|step| step.kind().is_some()),
        "no step uses one of Classroom's graders; if it uses education/autograding, import \
         .github/classroom/autograding.json"
    );
    for step in &steps {
        match step.kind() {
            None if step.run.is_empty() => {}
            None if super::without_installs(&step.run, &mut draft).is_empty() => {}
            None => draft.add_to_do(format!(
                "this step is no test, and is left out: {}",
                text::excerpt(step.run.trim().as_bytes(), 80)
            )),
            Some("grading-reporter") => {}
            Some(_)
                if !reporters.is_empty()
                    && !reporters.iter().any(|reporter| reporter.counts(&step.id)) =>
            {
                draft.note(format!(
                    "the test {:?} is left out: the reporter does not count it",
                    step.id
                ));
            }
            Some(kind) => match step.test(kind) {
                Ok(test) => tests.push(test),
                Err(cause) => {
                    draft.add_to_do(format!("the test {:?} is left out: {cause}", step.id))
                }
            },
        }
    }
    Ok(problem(draft, tests, repository(file)))
}

/// Classroom 50's `assignments.json`, or one assignment's `tests.json`.
pub fn from_classroom50(file: &Path, json: &Value) -> Result<Vec<Draft>> {
    let Some(assignments) = json["assignments"].as_array() else {
        let tests = if json.is_array() { json } else { &json["tests"] };
        return Ok(vec![assignment(tests, fs::parent(file))]);
    };
    let mut drafts = Vec::new();
    for entry in assignments.iter().filter(|entry| entry["tests"][0].is_object()) {
        let slug = written(&entry["slug"]);
        ensure!(is_within(&slug), "the slug {slug:?} is not a plain name");
        let mut draft =
            assignment(&entry["tests"], &fs::parent(file).join("autograders").join(&slug));
        draft.settings.title = Some(slug);
        drafts.push(draft);
    }
    ensure!(!drafts.is_empty(), "none of its assignments has tests");
    Ok(drafts)
}

fn is_within(name: &str) -> bool {
    Path::new(name)
        .components()
        .all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
}

/// `bundle` is the folder of the files that its tests name.
fn assignment(tests: &Value, bundle: &Path) -> Draft {
    let (mut draft, mut read) = (Draft::new("Classroom 50"), Vec::new());
    if bundle.join("autograder.py").exists() {
        draft.add_to_do(
            "autograder.py is not carried over, and in Classroom 50 it replaces these tests",
        );
    }
    for json in tests.as_array().into_iter().flatten() {
        match test_of_classroom50(json, bundle) {
            Ok(test) => read.push(test),
            Err(error) => draft
                .add_to_do(format!("the test {:?} is left out: {error:#}", written(&json["name"]))),
        }
    }
    problem(draft, read, None)
}

fn test_of_classroom50(json: &Value, bundle: &Path) -> Result<Autotest> {
    let content = |key: &str| -> Result<String> {
        let Some(name) = json[format!("{key}-file")].as_str() else {
            return Ok(written(&json[key]));
        };
        ensure!(is_within(name), "its file {name:?} lies outside the assignment's folder");
        Ok(text::decode(&fs::read_bounded(&bundle.join(name), SOURCE_BYTES)?).into_owned())
    };
    let mut test = Autotest { input: content("input")?, ..common(json) };
    ensure!(
        !format!("{}{}", test.setup, test.command).contains("CLASSROOM50_BUNDLE_DIR"),
        "it uses the teacher's bundle; name those files in `provide`, and write the case by hand"
    );
    test.seconds = timeout(&json["timeout"], 10.0);
    test.is_hidden = json["failure-details"].as_str().is_some_and(|details| details != "full");
    let code =
        json["exit-code"].as_u64().unwrap_or(0).try_into().context("its exit-code is above 255")?;
    test.exit_code = if json["type"] == "io" { ExitRule::Any } else { ExitRule::Code(code) };
    test.check = match (&*written(&json["type"]), &*written(&json["comparison"])) {
        ("run", _) => Criterion::Exit,
        ("python", _) => Criterion::Pytest,
        ("io", "exact") => Criterion::Exact(content("expected")?),
        ("io", "included") => Criterion::Includes(content("expected")?),
        ("io", "regex") => Criterion::Regex(content("expected")?, Flavour::Python),
        _ => anyhow::bail!("its type or its comparison is not known"),
    };

    Ok(test)
}
