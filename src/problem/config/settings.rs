//! The keys of `problem.toml`, which are also those of `[defaults]`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::extras::{CheckSettings, TestSettings};
use super::rules::table_with_rules;
use super::values::{self, OneOrMany, Scalar, Word};
use super::{CaseSettings, LanguageSettings, Overrides, Rules, parse_toml, read_text};
use crate::base::model::{Protocol, Scoring, Source, Verdict};
use crate::base::text;

/// The keys that people put at the top of `config.toml` by mistake.
pub(super) const KEYS: &[&str] = &[
    "time_limit",
    "memory_limit",
    "output_limit",
    "compare",
    "tolerance",
    "reference",
    "checker",
    "groups",
    "mode",
    "ignore_case",
    "extract",
    "exit_code",
    "accept",
];

table_with_rules! {
    /// One layer of settings. What it leaves out comes from the layer below.
    pub struct Settings {
        /// The file that the topmost layer was read from.
        #[serde(skip)]
        pub file: Option<PathBuf>,
        /// The flags, which also win over groups and cases.
        #[serde(skip)]
        pub flags: Rules,
        pub title: Option<String>,
        pub aliases: Option<Vec<Scalar>>,
        pub reference: Option<Program>,
        pub accept: Option<OneOrMany<String>>,
        #[serde(deserialize_with = "values::command")]
        pub build: Option<Vec<String>>,
        #[serde(deserialize_with = "values::command")]
        pub run: Option<Vec<String>>,
        pub provide: Option<OneOrMany<PathBuf>>,
        pub driver: Option<PathBuf>,
        pub student_file: Option<String>,
        pub prelude: Option<PathBuf>,
        pub languages: BTreeMap<String, LanguageSettings>,
        #[serde(deserialize_with = "values::text_or_table")]
        pub checker: Option<ToolSettings>,
        #[serde(deserialize_with = "values::text_or_table")]
        pub interactor: Option<ToolSettings>,
        #[serde(deserialize_with = "values::duration")]
        pub checker_time_limit: Option<Duration>,
        #[serde(deserialize_with = "values::size")]
        pub checker_memory_limit: Option<u64>,
        pub passes: Option<u32>,
        pub generator: Option<Program>,
        #[serde(deserialize_with = "values::text_or_table")]
        pub validator: Option<ToolSettings>,
        pub input_file: Option<String>,
        pub output_file: Option<String>,
        pub raw_input: Option<bool>,
        pub layout: Option<String>,
        pub input_pattern: Option<String>,
        pub expected_pattern: Option<String>,
        #[serde(deserialize_with = "values::points")]
        pub points: Option<f64>,
        pub scoring: Option<Word<Scoring>>,
        pub groups: BTreeMap<String, GroupSettings>,
        pub cases: Vec<CaseSettings>,
        pub solutions: Vec<SolutionSettings>,
pub tests: Vec<TestSettings>,
pub checks: Vec<CheckSettings>,
    }
}

/// A program as a settings file names it.
#[derive(Clone, Debug, Deserialize)]
#[serde(from = "String")]
pub struct Program {
    pub written: String,
    pub source: Source,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ToolSettings {
    pub program: Program,
    pub protocol: Option<Word<Protocol>>,
    /// The score with which this checker says "wholly right".
    #[serde(default, deserialize_with = "values::points")]
    pub full_score: Option<f64>,
}

table_with_rules! {
    /// What holds for the cases in one folder.
    pub struct GroupSettings {
        #[serde(deserialize_with = "values::points")]
        pub points: Option<f64>,
        pub scoring: Option<Word<Scoring>>,
        /// It earns nothing unless every case of these groups passes.
        pub requires: Option<OneOrMany<String>>,
        #[serde(deserialize_with = "values::words")]
        pub validator_args: Option<Vec<String>>,
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SolutionSettings {
    pub path: Program,
    #[serde(default)]
    pub args: Vec<String>,
    pub expect: Option<OneOrMany<Word<Verdict>>>,
    #[serde(default, deserialize_with = "values::points")]
    pub score: Option<f64>,
    /// The verdict that it should get on each of these groups.
    #[serde(default)]
    pub groups: BTreeMap<String, OneOrMany<Word<Verdict>>>,
    pub hint: Option<String>,
}

impl From<String> for Program {
    fn from(written: String) -> Self {
        let source = Source::Path(PathBuf::from(&written));
        Self { written, source }
    }
}

impl From<&str> for ToolSettings {
    fn from(path: &str) -> Self {
        Self { program: path.to_owned().into(), protocol: None, full_score: None }
    }
}

impl From<&Overrides> for Settings {
    fn from(flags: &Overrides) -> Self {
        Self {
            time_limit: flags.time_limit,
            memory_limit: flags.memory_limit,
            output_limit: flags.output_limit,
            compare: flags.compare.map(Word),
            tolerance: flags.tolerance,
            flags: flags.into(),
            ..Self::default()
        }
    }
}

impl Settings {
    pub fn load(path: &Path) -> Result<Self> {
        let mut settings: Self = parse_toml(path, &read_text(path)?)?;
        settings.anchor(path)?;
        Ok(settings)
    }

    /// Makes paths relative to the file that they were read from, and checks keys that go together.
    pub(super) fn anchor(&mut self, file: &Path) -> Result<()> {
        let folder = file.parent().unwrap_or(Path::new(""));
        let tools = [&mut self.checker, &mut self.interactor, &mut self.validator];
        let programs = (tools.into_iter().flatten().map(|tool| &mut tool.program))
            .chain(&mut self.reference)
            .chain(&mut self.generator)
            .chain(self.solutions.iter_mut().map(|solution| &mut solution.path));
        for program in programs {
            program.source = Source::parse(Path::new(&program.written), folder);
        }
        let provided = self.provide.iter_mut().flat_map(|list| &mut list.0);
        for path in provided.chain(&mut self.driver).chain(&mut self.prelude) {
            *path = folder.join(&path);
        }
        for case in &mut self.cases {
            case.anchor(folder);
        }
        for suite in &mut self.tests {
            suite.anchor(folder);
        }
        self.file = Some(file.to_owned());
        let groups = std::mem::take(&mut self.groups).into_iter();
        let tidy = |(name, group): (String, _)| (name.trim_matches('/').to_owned(), group);
        self.groups = groups.map(tidy).collect();
        self.check().with_context(|| text::name(file))
    }

    fn check(&self) -> Result<()> {
        for (key, tool) in [("checker", &self.checker), ("interactor", &self.interactor)] {
            let Some(tool) = tool else { continue };
            ensure!(
                tool.protocol.is_some(),
                "the {key} needs a protocol: write {key} = {{ program = {:?}, protocol = \"testlib\" }}, \
                 or \"kattis\" or \"cms\"",
                tool.program.written
            );
            ensure!(tool.full_score != Some(0.0), "the {key}'s full_score must be above 0");
        }
        // An empty name stands for the standard stream.
        let named = [&self.input_file, &self.output_file].into_iter().flatten();
        let named = Vec::from_iter(named.filter(|name| !name.is_empty()));
        for &name in &named {
            ensure!(
                Path::new(name).file_name().is_some_and(|n| n == &**name) && !name.contains('\0'),
                "{name:?} is not a plain file name; write input_file and output_file like \"input.txt\""
            );
        }
        ensure!(
            named.len() < 2 || self.input_file != self.output_file,
            "input_file and output_file must be different files"
        );
        ensure!(
            self.input_pattern.is_some() == self.expected_pattern.is_some(),
            "input_pattern and expected_pattern go together; give both"
        );
        ensure!(
            self.layout.is_none() || self.input_pattern.is_none(),
            "give either layout or the two patterns, not both"
        );
        ensure!(self.passes != Some(0), "passes must be at least 1");
        ensure!(
            !self.groups.contains_key(""),
            "a group needs the name of a subfolder; for the whole problem, put its keys at the top"
        );
        let no_verdict = |s: &SolutionSettings| s.expect.as_ref().is_some_and(|e| e.0.is_empty());
        ensure!(
            !self.solutions.iter().any(no_verdict),
            "a solution's `expect` needs at least one verdict"
        );
        Ok(())
    }

    /// These settings, with the gaps filled from `below`.
    pub fn over(self, below: &Self) -> Self {
        let mut below = below.clone();
        // A choice made here also cancels what could not go with it below.
        if self.compare.is_some_and(|word| !word.0.takes_tolerance()) {
            below.tolerance = None;
        }
        if self.layout.is_some() || self.input_pattern.is_some() {
            (below.layout, below.input_pattern, below.expected_pattern) = (None, None, None);
        }
        for (name, group) in self.groups {
            let old = below.groups.entry(name).or_default();
            *old = group.over(std::mem::take(old));
        }
        below.languages.extend(self.languages);
        if !self.cases.is_empty() {
            below.cases = self.cases;
        }
        if !self.tests.is_empty() {
            below.tests = self.tests;
        }
        if !self.checks.is_empty() {
            below.checks = self.checks;
        }
        if !self.solutions.is_empty() {
            below.solutions = self.solutions;
        }
        Self {
            file: self.file.or(below.file),
            flags: self.flags.over(&below.flags),
            title: self.title.or(below.title),
            accept: self.accept.or(below.accept),
            build: self.build.or(below.build),
            run: self.run.or(below.run),
            provide: self.provide.or(below.provide),
            driver: self.driver.or(below.driver),
            student_file: self.student_file.or(below.student_file),
            prelude: self.prelude.or(below.prelude),
            mode: self.mode.or(below.mode),
            ignore_case: self.ignore_case.or(below.ignore_case),
            extract: self.extract.or(below.extract),
            exit_code: self.exit_code.or(below.exit_code),
            args: self.args.or(below.args),
            hint: self.hint.or(below.hint),
            raw_input: self.raw_input.or(below.raw_input),
            aliases: self.aliases.or(below.aliases),
            reference: self.reference.or(below.reference),
            time_limit: self.time_limit.or(below.time_limit),
            memory_limit: self.memory_limit.or(below.memory_limit),
            output_limit: self.output_limit.or(below.output_limit),
            compare: self.compare.or(below.compare),
            tolerance: self.tolerance.or(below.tolerance),
            checker: self.checker.or(below.checker),
            interactor: self.interactor.or(below.interactor),
            checker_time_limit: self.checker_time_limit.or(below.checker_time_limit),
            checker_memory_limit: self.checker_memory_limit.or(below.checker_memory_limit),
            passes: self.passes.or(below.passes),
            generator: self.generator.or(below.generator),
            validator: self.validator.or(below.validator),
            input_file: self.input_file.or(below.input_file),
            output_file: self.output_file.or(below.output_file),
            layout: self.layout.or(below.layout),
            input_pattern: self.input_pattern.or(below.input_pattern),
            expected_pattern: self.expected_pattern.or(below.expected_pattern),
            points: self.points.or(below.points),
            scoring: self.scoring.or(below.scoring),
            hidden: self.hidden.or(below.hidden),
            languages: below.languages,
            groups: below.groups,
            cases: below.cases,
            solutions: below.solutions,
            tests: below.tests,
            checks: below.checks,
        }
    }
}

impl GroupSettings {
    fn over(self, below: Self) -> Self {
        Self {
            mode: self.mode.or(below.mode),
            compare: self.compare.or(below.compare),
            ignore_case: self.ignore_case.or(below.ignore_case),
            extract: self.extract.or(below.extract),
            tolerance: self.tolerance.or(below.tolerance),
            exit_code: self.exit_code.or(below.exit_code),
            time_limit: self.time_limit.or(below.time_limit),
            memory_limit: self.memory_limit.or(below.memory_limit),
            output_limit: self.output_limit.or(below.output_limit),
            args: self.args.or(below.args),
            hidden: self.hidden.or(below.hidden),
            hint: self.hint.or(below.hint),
            points: self.points.or(below.points),
            scoring: self.scoring.or(below.scoring),
            requires: self.requires.or(below.requires),
            validator_args: self.validator_args.or(below.validator_args),
        }
    }
}
