//! Unit tests and checks. Each is a case in the results, after the ordinary ones.

use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::{Result, bail, ensure};

use super::Problem;
use crate::base::model::{CaseId, CaseInfo, Group, ProblemInfo, Scheme, lies_in};
use crate::problem::config::{
    CheckRule, CheckSettings, ListedTest, Refusal, Settings, TestSettings,
};

#[derive(Clone, Debug, Default)]
pub struct Extras {
    pub suites: Vec<TestSettings>,
    pub checks: Vec<CheckSettings>,
    /// How many suites and checks were not asked for.
    pub left_out: usize,
    /// One for each suite, once a run has shown which tests there are. Until then no extra is a case.
    pub listings: Option<Vec<Listing>>,
}

/// A suite's tests, or why they are not known.
pub type Listing = Result<Vec<Test>, String>;

#[derive(Clone, Debug)]
pub struct Test {
    pub name: CaseId,
    /// What its framework calls it.
    pub id: String,
    /// What the reference's failure said, if even the reference fails it.
    pub fault: Option<String>,
}

impl Test {
    pub fn new(suite: &TestSettings, listed: &ListedTest) -> Self {
        Self {
            name: format!("{}/{}", suite.name, listed.name).into(),
            id: listed.id.clone(),
            fault: None,
        }
    }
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
    let extras = Extras {
        suites: settings.tests.clone(),
        checks: settings.checks.clone(),
        ..Extras::default()
    };
    let mut names = HashSet::new();
    for name in extras.names() {
        let is_a_cases =
            problem.cases.iter().any(|case| *case.name == *name || lies_in(&case.name, name));
        ensure!(
            names.insert(name) && !is_a_cases,
            "the name {name:?} is used twice among the cases, [[tests]] and [[checks]]; give each a `name` of its own"
        );
    }
    for file in extras.suites.iter().flat_map(|suite| &suite.files) {
        ensure!(
            file.exists(),
            "[[tests]] names {}, which does not exist; check the path",
            file.display()
        );
    }
    check_hidden_files(settings)?;
    let checks_memory = |check: &CheckSettings| matches!(check.rule, CheckRule::Memory);
    if let Some(at) = extras.checks.iter().position(checks_memory)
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
    problem.extras = extras;
    Ok(())
}

/// The names of a suite's cases. One whose tests are not known has a single case, which is `JE`.
pub fn case_names(suite: &TestSettings, listing: &Listing) -> Vec<CaseId> {
    match listing {
        Ok(tests) => tests.iter().map(|test| test.name.clone()).collect(),
        Err(_) => vec![format!("{}/all", suite.name).into()],
    }
}

impl Extras {
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let suites = self.suites.iter().map(|suite| &*suite.name);
        suites.chain(self.checks.iter().map(|check| &*check.name))
    }

    pub(super) fn keep(&mut self, is_wanted: impl Fn(&str) -> bool) {
        let before = self.names().count();
        self.suites.retain(|suite| is_wanted(&suite.name));
        self.checks.retain(|check| is_wanted(&check.name));
        self.left_out += before - self.names().count();
    }

    pub fn listed(&self) -> impl Iterator<Item = (&TestSettings, &Listing)> {
        self.suites.iter().zip(self.listings.iter().flatten())
    }

    /// Their points add to what the ordinary cases are worth.
    pub(super) fn add_to(&self, info: &mut ProblemInfo) {
        if self.listings.is_none() || self.names().next().is_none() {
            return;
        }
        let group = |name: &str, points, size| Group {
            name: name.to_owned(),
            points: Some(points),
            size,
            ..Group::default()
        };
        let mut groups = match std::mem::take(&mut info.scheme) {
            Scheme::Sum(groups) => groups,
            _ => vec![group("", 100.0, info.cases.len())],
        };
        for (suite, listing) in self.listed() {
            let names = case_names(suite, listing);
            groups.push(group(&suite.name, suite.points, names.len()));
            info.cases.extend(names.into_iter().map(|name| CaseInfo {
                name,
                hidden: suite.hidden,
                ..CaseInfo::default()
            }));
        }
        for check in &self.checks {
            groups.push(group(&check.name, check.points, 1));
            info.cases.push(CaseInfo {
                name: check.name.as_str().into(),
                hidden: check.hidden,
                description: check.description.clone(),
                hint: check.hint.clone(),
                ..CaseInfo::default()
            });
        }
        info.scheme = Scheme::Sum(groups);
    }
}
