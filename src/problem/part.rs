//! A problem is a list of parts: its cases, its suites of unit tests, and its checks.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

use super::{Case, Problem};
use crate::base::model::{CaseId, CaseInfo, CaseResult, Group, ProblemInfo, Scheme, lies_in};
use crate::base::store::Key;
use crate::problem::config::{
    CheckRule, CheckSettings, Framework, ListedTest, Refusal, Runner, Settings, SuiteLayout,
    TestKeys, TestSettings,
};

/// Something that a program is judged by. Each gives named results, which are called cases too.
#[derive(Clone, Copy)]
pub enum Part<'a> {
    Cases(&'a [Case]),
    Suite(&'a TestSuite),
    Check(&'a CheckSettings),
}

#[derive(Clone, Debug)]
pub struct TestSuite {
    pub settings: TestSettings,
    /// `None` until a run has shown which tests there are.
    pub listing: Option<Result<Listing, String>>,
}

/// What a run of the reference showed of a suite.
#[derive(Clone, Debug, Default)]
pub struct Listing {
    pub tests: Vec<ListedTest>,
    pub points: f64,
    pub layout: SuiteLayout,
    /// The reference's source names a test's file or title, so that is no evidence against a hand-in.
    pub names_its_tests: bool,
    /// The run, and the key of the build that made it.
    pub run: Option<(Key, CaseResult)>,
}

impl TestSuite {
    /// Its table in a kit, which has no reference to list the tests. `None` if it hides any.
    pub fn keys_for_kit(&self) -> Result<Option<TestKeys>> {
        let keys = self.settings.keys.clone();
        Ok(match self.listing.clone() {
            _ if self.settings.hidden => None,
            Some(Err(cause)) => bail!("a kit lists its tests, but {cause}"),
            Some(Ok(listing)) if listing.tests.iter().any(|test| test.hidden) => None,
            Some(Ok(Listing { tests, points, layout, .. })) => Some(TestKeys {
                listed: tests,
                points: Some(points),
                layout: Some(layout),
                weights: Default::default(),
                ..keys
            }),
            None => Some(keys),
        })
    }
}

/// By hand, pytest also reads these where they lie on the way to the tests.
fn with_what_pytest_reads(suite: &TestSettings, all: &[TestSettings], folder: &Path) -> TestSuite {
    const NAMES: [&str; 6] =
        ["conftest.py", "pytest.ini", "pytest.toml", "pyproject.toml", "tox.ini", "setup.cfg"];
    let mut settings = suite.clone();
    let is_pytest = matches!(suite.runner, Runner::Framework(Framework::Pytest));
    let inside = suite
        .keys
        .files
        .0
        .iter()
        .filter(|file| is_pytest && file.is_relative() && !file.starts_with(".."));
    for place in inside
        .flat_map(|file| file.ancestors().skip(1))
        .flat_map(|up| NAMES.map(|name| up.join(name)))
    {
        let path = folder.join(&place);
        let is_secret =
            !suite.hidden && all.iter().any(|other| other.hidden && other.files.contains(&path));
        if path.is_file() && !is_secret && !settings.files.contains(&path) {
            settings.files.push(path);
            settings.keys.files.0.push(place);
        }
    }
    TestSuite { settings, listing: None }
}

/// Whatever lies in a folder that a visible run gets can be read there, and so reaches feedback.
fn check_hidden_files(settings: &Settings) -> Result<()> {
    let files_of = |hidden: bool| {
        let suites = settings.tests.iter().filter(move |suite| suite.hidden == hidden);
        suites.flat_map(|suite| &suite.files)
    };
    let shown = files_of(false).chain(settings.provide.iter().flat_map(|list| &list.0));
    for folder in shown.filter(|path| path.is_dir()) {
        let real = folder.canonicalize()?;
        let is_within =
            |file: &&PathBuf| file.canonicalize().is_ok_and(|own| own.starts_with(&real));
        let is_shared = |file: &PathBuf| file.is_file() && files_of(false).any(|own| own == file);
        if let Some(file) = files_of(true).filter(is_within).find(|file| !is_shared(file)) {
            bail!(
                "the hidden tests in {} lie within {}, which runs that students see can read; move them out of it",
                file.display(),
                folder.display()
            );
        }
    }
    Ok(())
}

pub fn apply(problem: &mut Problem, settings: &Settings) -> Result<()> {
    let suite = |own| with_what_pytest_reads(own, &settings.tests, &problem.folder);
    problem.suites = settings.tests.iter().map(suite).collect();
    problem.checks.clone_from(&settings.checks);
    let mut names = HashSet::new();
    for name in problem.parts().filter_map(Part::name) {
        let is_a_cases =
            problem.cases.iter().any(|case| *case.name == *name || lies_in(&case.name, name));
        ensure!(
            names.insert(name) && !is_a_cases,
            "the name {name:?} is used twice among the cases, [[tests]] and [[checks]]; give each a `name` of its own"
        );
    }
    for file in settings.tests.iter().flat_map(|suite| &suite.files) {
        ensure!(
            file.exists(),
            "[[tests]] names {}, which does not exist; check the path",
            file.display()
        );
    }
    check_hidden_files(settings)?;
    let checks_memory = |check: &CheckSettings| matches!(check.rule, CheckRule::Memory);
    if let Some(at) = settings.checks.iter().position(checks_memory)
        && (settings.build.is_some() || problem.cases.is_empty())
    {
        let remedy = "`memory` builds the program with the sanitizers and runs the ordinary cases, so it needs such cases and no `build`; \
otherwise write a check whose `command` builds with -fsanitize=address and runs it";
        return Err(Refusal::at(&["checks", &at.to_string(), "memory"], remedy).into());
    }
    let can_add = matches!(problem.scheme, Scheme::Even | Scheme::Sum(_));
    ensure!(
        names.is_empty() || can_add,
        "this package's score is no sum, so [[tests]] and [[checks]] cannot add to it; remove them"
    );

    Ok(())
}

impl<'a> Part<'a> {
    /// The ordinary cases have no name in common.
    pub fn name(self) -> Option<&'a str> {
        match self {
            Self::Cases(_) => None,
            Self::Suite(suite) => Some(&suite.settings.name),
            Self::Check(check) => Some(&check.name),
        }
    }

    pub fn is_hidden(self) -> bool {
        match self {
            Self::Cases(cases) => cases.iter().all(|case| case.hidden),
            Self::Suite(suite) => suite.settings.hidden,
            Self::Check(check) => check.hidden,
        }
    }

    /// Its results, in their order. A suite whose tests cannot be listed has one, which is `JE`.
    pub fn cases(self) -> Vec<CaseInfo> {
        let named =
            |name: CaseId| CaseInfo { name, hidden: self.is_hidden(), ..CaseInfo::default() };
        match self {
            Self::Cases(cases) => Vec::from_iter(cases.iter().map(|case| CaseInfo {
                name: case.name.clone(),
                hidden: case.hidden,
                input_bytes: case.input_bytes,
                description: case.scene.description.clone(),
                hint: case.options.hint.clone(),
                ..CaseInfo::default()
            })),
            Self::Suite(suite) => match &suite.listing {
                Some(Ok(listing)) => Vec::from_iter(listing.tests.iter().map(|test| CaseInfo {
                    name: format!("{}/{}", suite.settings.name, test.name).into(),
                    hidden: self.is_hidden() || test.hidden,
                    weight: test.weight,
                    ..CaseInfo::default()
                })),
                Some(Err(_)) => vec![named(format!("{}/all", suite.settings.name).into())],
                None => Vec::new(),
            },
            Self::Check(check) => vec![CaseInfo {
                description: check.keys.description.clone().unwrap_or_default(),
                hint: check.keys.hint.clone().unwrap_or_default(),
                ..named(check.name.as_str().into())
            }],
        }
    }

    fn group(self) -> Option<Group> {
        let points = match self {
            Self::Cases(_) => return None,
            Self::Suite(TestSuite { listing: Some(Ok(listing)), .. }) => listing.points,
            Self::Suite(suite) => suite.settings.points,
            Self::Check(check) => check.points,
        };
        Some(Group {
            name: self.name()?.to_owned(),
            points: Some(points),
            size: self.cases().len(),
            ..Group::default()
        })
    }
}

impl Problem {
    pub fn parts(&self) -> impl Iterator<Item = Part<'_>> {
        let cases = (!self.cases.is_empty()).then_some(Part::Cases(&self.cases));
        cases
            .into_iter()
            .chain(self.suites.iter().map(Part::Suite))
            .chain(self.checks.iter().map(Part::Check))
    }

    /// How many suites and checks it has.
    pub fn named_parts(&self) -> usize {
        self.suites.len() + self.checks.len()
    }

    pub(super) fn keep_parts(&mut self, is_wanted: impl Fn(&str) -> bool) {
        let before = self.named_parts();
        self.suites.retain(|suite| is_wanted(&suite.settings.name));
        self.checks.retain(|check| is_wanted(&check.name));
        self.parts_left_out += before - self.named_parts();
    }

    /// The points of suites and checks add to what the ordinary cases are worth.
    pub fn info(&self) -> ProblemInfo {
        let added = Vec::from_iter(self.parts().filter_map(Part::group));
        let even = Group { points: Some(100.0), size: self.cases.len(), ..Group::default() };
        let scheme = match self.scheme.clone() {
            scheme if added.is_empty() => scheme,
            Scheme::Sum(groups) => Scheme::Sum([groups, added].concat()),
            _ => Scheme::Sum([vec![even], added].concat()),
        };
        let cases = self.parts().flat_map(Part::cases).collect();
        ProblemInfo {
            name: self.name.clone(),
            title: self.title.clone(),
            limits: self.limits,
            scheme,
            cases,
            out_of: self.out_of,
        }
    }
}
