//! The keys of `problem.toml`, which are also those of `[defaults]`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::values::{self, OneOrMany, Scalar, Word};
use super::{Overrides, parse_toml, read_text};
use crate::model::{Mode, Protocol, Scoring, Source, Verdict};
use crate::text;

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
];

/// One layer of settings. What it leaves out comes from the layer below.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub title: Option<String>,
    pub aliases: Option<Vec<Scalar>>,
    pub reference: Option<Program>,
    #[serde(deserialize_with = "values::duration")]
    pub time_limit: Option<Duration>,
    #[serde(deserialize_with = "values::size")]
    pub memory_limit: Option<u64>,
    #[serde(deserialize_with = "values::size")]
    pub output_limit: Option<u64>,
    pub compare: Option<Word<Mode>>,
    #[serde(deserialize_with = "values::tolerance")]
    pub tolerance: Option<f64>,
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
    pub layout: Option<String>,
    pub input_pattern: Option<String>,
    pub expected_pattern: Option<String>,
    #[serde(deserialize_with = "values::points")]
    pub points: Option<f64>,
    pub scoring: Option<Word<Scoring>>,
    pub hidden: Option<bool>,
    pub groups: BTreeMap<String, GroupSettings>,
    pub solutions: Vec<SolutionSettings>,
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

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct GroupSettings {
    #[serde(deserialize_with = "values::points")]
    pub points: Option<f64>,
    pub scoring: Option<Word<Scoring>>,
    pub hidden: Option<bool>,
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
        Self {
            program: path.to_owned().into(),
            protocol: None,
            full_score: None,
        }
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
            ensure!(
                tool.full_score != Some(0.0),
                "the {key}'s full_score must be above 0"
            );
        }
        for name in [&self.input_file, &self.output_file].into_iter().flatten() {
            ensure!(
                Path::new(name).file_name().is_some_and(|n| n == &**name) && !name.contains('\0'),
                "{name:?} is not a plain file name; write input_file and output_file like \"input.txt\""
            );
        }
        ensure!(
            self.input_file.is_none() || self.input_file != self.output_file,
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
        if self.compare == Some(Word(Mode::Exact)) {
            below.tolerance = None;
        }
        if self.layout.is_some() || self.input_pattern.is_some() {
            (below.layout, below.input_pattern, below.expected_pattern) = (None, None, None);
        }
        for (name, group) in self.groups {
            let old = below.groups.entry(name).or_default();
            old.points = group.points.or(old.points);
            old.scoring = group.scoring.or(old.scoring);
            old.hidden = group.hidden.or(old.hidden);
        }
        if !self.solutions.is_empty() {
            below.solutions = self.solutions;
        }
        Self {
            title: self.title.or(below.title),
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
            groups: below.groups,
            solutions: below.solutions,
        }
    }
}
