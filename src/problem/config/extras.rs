//! The keys of `[[tests]]` and `[[checks]]`. They are checked as they are read, so an error has its line.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use globset::{Glob, GlobMatcher};
use serde::{Deserialize, Serialize};

use crate::base::keys::keys;
use crate::base::keys::values::{self, OneOrMany, Vocabulary};

keys! {
    pub struct TestKeys {
        pub name: Option<String>,
        #[serde(with = "values::spelt")]
        pub framework: Option<Framework>,
        pub command: Vec<String>,
        #[serde(with = "values::spelt")]
        pub report: Option<ReportFormat>,
        pub select: Vec<String>,
        pub files: OneOrMany<PathBuf>,
        #[serde(deserialize_with = "values::words")]
        pub args: Option<Vec<String>>,
        #[serde(deserialize_with = "values::points")]
        pub points: Option<f64>,
        pub weights: BTreeMap<String, f64>,
        pub isolate: Option<bool>,
        pub hidden: Option<bool>,
        #[serde(with = "values::spelt")]
        pub time_limit: Option<Duration>,
        /// These two are what the reference showed when a kit was made, since a kit has no reference.
        pub listed: Vec<ListedTest>,
        pub layout: Option<SuiteLayout>,
    }
}

keys! {
    pub struct CheckKeys {
        pub name: Option<String>,
        pub forbid: OneOrMany<String>,
        pub require: OneOrMany<String>,
        pub recursion: Option<bool>,
        pub memory: Option<bool>,
        pub command: Vec<String>,
        #[serde(deserialize_with = "values::points")]
        pub points: Option<f64>,
        pub hidden: Option<bool>,
        pub description: Option<String>,
        pub hint: Option<String>,
    }
}

/// A set of unit tests.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(try_from = "TestKeys", into = "TestKeys")]
pub struct TestSettings {
    /// As they were written.
    pub keys: TestKeys,
    pub name: String,
    pub runner: Runner,
    /// Where the files of `keys` lie.
    pub files: Vec<PathBuf>,
    pub points: f64,
    pub hidden: bool,
    pub time_limit: Option<Duration>,
    /// The longest glob comes first, since it is the most particular.
    pub weights: Vec<(GlobMatcher, f64)>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct ListedTest {
    pub name: String,
    /// What its framework calls it.
    pub id: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub weight: Option<f64>,
    /// How many of its subtests even the reference skips.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub skips: Option<u32>,
    /// What `{test}` stands for, if a command can run it alone.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub select: Option<String>,
    #[serde(skip)]
    pub hidden: bool,
}

/// How the teacher's files and the work are laid together.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct SuiteLayout {
    /// The teacher's files, and the contents of their folders, lie at the top.
    pub flat: bool,
    /// The places of the reference's files.
    pub work: Vec<PathBuf>,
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

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(try_from = "CheckKeys", into = "CheckKeys")]
pub struct CheckSettings {
    /// As they were written.
    pub keys: CheckKeys,
    pub name: String,
    pub rule: CheckRule,
    pub points: f64,
    pub hidden: bool,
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

fn name_or(given: &Option<String>, usual: &str) -> Result<String, &'static str> {
    match given.as_deref().unwrap_or(usual) {
        name if name.trim().is_empty() || name.contains('/') => {
            Err("a name may not be empty or hold a /; choose another")
        }
        name => Ok(name.to_owned()),
    }
}

impl TestKeys {
    fn runner(&self) -> Result<Runner, &'static str> {
        let has_command = !self.command.is_empty();
        match (self.framework, self.report) {
            (Some(_), _) if has_command || self.report.is_some() || !self.select.is_empty() => {
                Err("`command`, `report` and `select` are for tests without a `framework`; remove \
                     one or the other")
            }
            (Some(_), _) if self.files.0.is_empty() => {
                Err("these tests need their files; add files = [\"test_name.py\"]")
            }
            (Some(framework), _) => Ok(Runner::Framework(framework)),
            (None, Some(_)) if self.isolate == Some(true) && self.select.is_empty() => {
                Err("to run a command's tests one by one, `isolate` needs `select`; add it")
            }
            (None, Some(report)) if has_command => Ok(Runner::Command {
                words: self.command.clone(),
                report,
                select: self.select.clone(),
            }),
            (None, _) => {
                Err("say how these tests are run: framework = \"pytest\" or \"junit\", or \
                              command = [...] with report = \"junit\" or \"tap\"")
            }
        }
    }
}

impl TryFrom<TestKeys> for TestSettings {
    type Error = String;

    fn try_from(keys: TestKeys) -> Result<Self, String> {
        let mut weights = Vec::new();
        for (glob, &weight) in &keys.weights {
            if !(0.0..=1e9).contains(&weight) {
                return Err(format!("the weight of {glob:?} is not a number from 0 to a billion"));
            }
            let glob = Glob::new(glob).map_err(|error| format!("in `weights`, {error}"))?;
            weights.push((glob.compile_matcher(), weight));
        }
        weights.sort_by_key(|(glob, _)| std::cmp::Reverse(glob.glob().glob().len()));
        Ok(Self {
            name: name_or(&keys.name, "unit")?,
            runner: keys.runner()?,
            files: keys.files.0.clone(),
            points: keys.points.unwrap_or(100.0),
            hidden: keys.hidden == Some(true),
            time_limit: keys.time_limit,
            weights,
            keys,
        })
    }
}

impl TryFrom<CheckKeys> for CheckSettings {
    type Error = &'static str;

    fn try_from(keys: CheckKeys) -> Result<Self, Self::Error> {
        if keys.forbid.0.iter().chain(&keys.require.0).any(|words| words.trim().is_empty()) {
            return Err("an empty word cannot be looked for; remove it");
        }
        let given = |words: &[String]| (!words.is_empty()).then(|| words.to_vec());
        let rules = [
            given(&keys.forbid.0).map(|words| ("forbidden words", CheckRule::Forbid(words))),
            given(&keys.require.0).map(|words| ("required words", CheckRule::Require(words))),
            keys.recursion.map(|is_wanted| ("recursion", CheckRule::Recursion(is_wanted))),
            (keys.memory == Some(true)).then_some(("memory", CheckRule::Memory)),
            given(&keys.command).map(|words| ("command", CheckRule::Command(words))),
        ];
        let mut rules = rules.into_iter().flatten();
        let (Some((usual_name, rule)), None) = (rules.next(), rules.next()) else {
            return Err(
                "a check needs exactly one of forbid, require, recursion, memory = true and \
                 command; give each its own [[checks]]",
            );
        };
        Ok(Self {
            name: name_or(&keys.name, usual_name)?,
            rule,
            points: keys.points.unwrap_or(0.0),
            hidden: keys.hidden == Some(true),

            keys,
        })
    }
}

impl From<TestSettings> for TestKeys {
    fn from(settings: TestSettings) -> Self {
        settings.keys
    }
}

impl From<CheckSettings> for CheckKeys {
    fn from(settings: CheckSettings) -> Self {
        settings.keys
    }
}
