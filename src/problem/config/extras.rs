//! The keys of `[[tests]]` and `[[checks]]`. They are checked as they are read, so an error has its line.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Deserialize;

use super::values::{self, OneOrMany, Vocabulary, Word};

/// A set of unit tests.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "TestKeys")]
pub struct TestSettings {
    pub name: String,
    pub runner: Runner,
    pub files: Vec<PathBuf>,
    pub points: f64,
    pub hidden: bool,
    pub time_limit: Option<Duration>,
    /// What the reference showed when a kit was made, since a kit has no reference.
    pub listed: Vec<ListedTest>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ListedTest {
    pub name: String,
    /// What its framework calls it.
    pub id: String,
}

#[derive(Clone, Debug)]
pub enum Runner {
    Framework(Framework),
    Command {
        words: Vec<String>,
        report: ReportFormat,
        /// Added to the command to run one test, whose name `{test}` stands for.
        select: Vec<String>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Framework {
    Pytest,
    Junit,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ReportFormat {
    JunitXml,
    Tap,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "CheckKeys")]
pub struct CheckSettings {
    pub name: String,
    pub rule: CheckRule,
    pub points: f64,
    pub hidden: bool,
    pub description: String,
    pub hint: String,
}

#[derive(Clone, Debug)]
pub enum CheckRule {
    Forbid(Vec<String>),
    Require(Vec<String>),
    /// Whether some function must call itself, or none may.
    Recursion(bool),
    Memory,
    Command(Vec<String>),
}

impl Vocabulary for Framework {
    const WORDS: &[(&str, Self)] =
        &[("pytest", Self::Pytest), ("junit", Self::Junit), ("unittest", Self::Pytest)];
}

impl Vocabulary for ReportFormat {
    const WORDS: &[(&str, Self)] = &[("junit", Self::JunitXml), ("tap", Self::Tap)];
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct TestKeys {
    name: Option<String>,
    framework: Option<Word<Framework>>,
    command: Vec<String>,
    report: Option<Word<ReportFormat>>,
    select: Vec<String>,
    files: OneOrMany<PathBuf>,
    #[serde(deserialize_with = "values::points")]
    points: Option<f64>,
    hidden: bool,
    #[serde(deserialize_with = "values::duration")]
    time_limit: Option<Duration>,
    listed: Vec<ListedTest>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct CheckKeys {
    name: Option<String>,
    forbid: OneOrMany<String>,
    require: OneOrMany<String>,
    recursion: Option<bool>,
    memory: bool,
    command: Vec<String>,
    #[serde(deserialize_with = "values::points")]
    points: Option<f64>,
    hidden: bool,
    description: String,
    hint: String,
}

fn name_or(given: Option<String>, usual: &str) -> Result<String, &'static str> {
    match given {
        Some(name) if name.trim().is_empty() || name.contains('/') => {
            Err("a name may not be empty or hold a /; choose another")
        }
        given => Ok(given.unwrap_or(usual.to_owned())),
    }
}

impl TryFrom<TestKeys> for TestSettings {
    type Error = &'static str;

    fn try_from(keys: TestKeys) -> Result<Self, Self::Error> {
        let has_command = !keys.command.is_empty();
        let runner = match (keys.framework, keys.report) {
            (Some(_), _) if has_command || keys.report.is_some() || !keys.select.is_empty() => {
                return Err("`command`, `report` and `select` are for tests without a \
                                `framework`; remove one or the other");
            }
            (Some(_), _) if keys.files.0.is_empty() => {
                return Err("these tests need their files; add files = [\"test_name.py\"]");
            }
            (Some(framework), _) => Runner::Framework(framework.0),
            (None, Some(report)) if has_command => {
                Runner::Command { words: keys.command, report: report.0, select: keys.select }
            }
            (None, _) => {
                return Err("say how these tests are run: framework = \"pytest\" or \
                                \"junit\", or command = [...] with report = \"junit\" or \"tap\"");
            }
        };
        Ok(Self {
            name: name_or(keys.name, "unit")?,
            runner,
            files: keys.files.0,
            points: keys.points.unwrap_or(100.0),
            hidden: keys.hidden,
            time_limit: keys.time_limit,
            listed: keys.listed,
        })
    }
}

impl TryFrom<CheckKeys> for CheckSettings {
    type Error = &'static str;

    fn try_from(keys: CheckKeys) -> Result<Self, Self::Error> {
        if keys.forbid.0.iter().chain(&keys.require.0).any(|words| words.trim().is_empty()) {
            return Err("an empty word cannot be looked for; remove it");
        }
        let given = |words: Vec<String>| Some(words).filter(|words| !words.is_empty());
        let rules = [
            given(keys.forbid.0).map(|words| ("forbidden words", CheckRule::Forbid(words))),
            given(keys.require.0).map(|words| ("required words", CheckRule::Require(words))),
            keys.recursion.map(|is_wanted| ("recursion", CheckRule::Recursion(is_wanted))),
            keys.memory.then_some(("memory", CheckRule::Memory)),
            given(keys.command).map(|words| ("command", CheckRule::Command(words))),
        ];
        let mut rules = rules.into_iter().flatten();
        let (Some((usual_name, rule)), None) = (rules.next(), rules.next()) else {
            return Err(
                "a check needs exactly one of forbid, require, recursion, memory = true and \
                 command; give each its own [[checks]]",
            );
        };
        Ok(Self {
            name: name_or(keys.name, usual_name)?,
            rule,
            points: keys.points.unwrap_or(0.0),
            hidden: keys.hidden,
            description: keys.description,
            hint: keys.hint,
        })
    }
}

impl TestSettings {
    pub(super) fn anchor(&mut self, folder: &Path) {
        for file in &mut self.files {
            *file = folder.join(&file);
        }
    }
}
