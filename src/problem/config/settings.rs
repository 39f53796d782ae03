//! The keys of `problem.toml`, which are also those of `[defaults]`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::extras::{CheckSettings, TestSettings};
use super::rules::table_with_rules;
use super::values::{self, OneOrMany, Scalar, Word};
use super::{CaseSettings, GradingSettings, LanguageSettings, Rules, parse_toml, read_text};
use crate::base::diagnostic::Diagnostic;
use crate::base::keys::Layer;
use crate::base::model::{Protocol, Scoring, Source, Verdict};
use crate::base::{fs, text};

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
        /// While anything is listed here, nobody gets a mark.
        pub to_do: Vec<String>,
        pub aliases: Option<Vec<Scalar>>,
        pub reference: Option<NamedProgram>,
        /// Where the work lies in a hand-in.
        pub folder: Option<String>,
        pub accept: Option<OneOrMany<String>>,
        #[serde(with = "values::size")]
        pub code_limit: Option<u64>,
        #[serde(deserialize_with = "values::words")]
        pub defines: Option<Vec<String>>,
        #[serde(deserialize_with = "values::command")]
        pub build: Option<Vec<String>>,
        #[serde(deserialize_with = "values::command")]
        pub run: Option<Vec<String>>,
        pub provide: Option<OneOrMany<PathBuf>>,
        pub provide_by_language: Option<PathBuf>,
        pub driver: Option<PathBuf>,
        pub student_file: Option<String>,
        pub prelude: Option<PathBuf>,
        pub languages: BTreeMap<String, LanguageSettings>,
        #[serde(deserialize_with = "values::text_or_table")]
        pub checker: Option<ToolSettings>,
        #[serde(deserialize_with = "values::text_or_table")]
        pub interactor: Option<ToolSettings>,
        #[serde(with = "values::spelt")]
        pub checker_time_limit: Option<Duration>,
        #[serde(with = "values::size")]
        pub checker_memory_limit: Option<u64>,
        #[serde(with = "values::size")]
        pub checker_output_limit: Option<u64>,
        pub passes: Option<u32>,
        pub limit_stderr: Option<bool>,
        pub limit_talk: Option<bool>,
        pub score_files: Option<bool>,
        pub generator: Option<NamedProgram>,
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
        #[serde(deserialize_with = "values::points")]
        pub out_of: Option<f64>,
        pub scoring: Option<Word<Scoring>>,
        pub grading: GradingSettings,
        pub groups: BTreeMap<String, GroupSettings>,
        pub cases: Vec<CaseSettings>,
        pub solutions: Vec<SolutionSettings>,
        pub tests: Vec<TestSettings>,
        pub checks: Vec<CheckSettings>,
    }
}

/// A program as a settings file names it.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(from = "String", into = "String")]
pub struct NamedProgram {
    pub written: String,
    pub source: Source,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct ToolSettings {
    pub program: NamedProgram,
    pub protocol: Option<Word<Protocol>>,
    pub language: Option<String>,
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

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct SolutionSettings {
    pub path: NamedProgram,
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

impl From<String> for NamedProgram {
    fn from(written: String) -> Self {
        let source = Source::Path(PathBuf::from(&written));
        Self { written, source }
    }
}

impl From<NamedProgram> for String {
    fn from(program: NamedProgram) -> Self {
        program.written
    }
}

impl From<&str> for ToolSettings {
    fn from(path: &str) -> Self {
        Self { program: path.to_owned().into(), protocol: None, language: None, full_score: None }
    }
}

impl From<&Rules> for Settings {
    fn from(flags: &Rules) -> Self {
        Self { flags: flags.clone(), ..Self::default() }.with_rules(flags.clone())
    }
}

impl Settings {
    pub fn load(path: &Path) -> Result<Self> {
        let text = read_text(path)?;
        let mut settings: Self = parse_toml(path, &text)?;
        super::first_imports::migrate(&mut settings, &text);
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
        let single = [&mut self.provide_by_language, &mut self.driver, &mut self.prelude];
        let drawn = self.cases.iter_mut().flat_map(CaseSettings::drawn_mut);
        let tests = self.tests.iter_mut().flat_map(|suite| &mut suite.files);
        for path in provided.chain(single.into_iter().flatten()).chain(drawn).chain(tests) {
            *path = folder.join(&path);
        }
        self.grading.settle(file)?;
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
                fs::is_plain_name(name),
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
        let is_macro =
            |name: &String| name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_');
        ensure!(
            self.defines.iter().flatten().all(is_macro),
            "`defines` lists names, such as \"EVAL\""
        );
        ensure!(self.out_of != Some(0.0), "out_of must be above 0");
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
        let (rules, mut below) = (self.rules().over(&below.rules()), below.clone());
        if self.layout.is_some() || self.input_pattern.is_some() {
            (below.layout, below.input_pattern, below.expected_pattern) = (None, None, None);
        }
        self.filled_from(&below).with_rules(rules)
    }

    pub fn unfinished(&self, file: &Path) -> Vec<Diagnostic> {
        let remedy = format!(
            "nobody gets a mark until this is taken out of `to_do` in {}",
            text::name(file)
        );
        let about = |item: &String| Diagnostic::withholds("to-do", item, &remedy).file(file);
        self.to_do.iter().map(about).collect()
    }

    /// The keys that are set, as `problem.toml` has them.
    pub fn to_toml(&self) -> Result<String> {
        Ok(toml::to_string(self)?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Settings {
        parse_toml(Path::new("problem.toml"), text).unwrap()
    }

    fn table(settings: &Settings) -> toml::Table {
        settings.to_toml().unwrap().parse().unwrap()
    }

    #[test]
    fn a_layer_keeps_what_it_sets_and_takes_the_rest_from_below() {
        for (above, below, merged) in [
            ("title = 'a'", "title = 'b'\npasses = 2", "title = 'a'\npasses = 2"),
            ("provide = []", "provide = 'x'", "provide = []"),
            (
                "languages.c = { time_factor = 2, env = { A = '' } }",
                "languages.c = { compile = ['cc'], env = { A = '1', B = '2' } }",
                "languages.c = { compile = ['cc'], time_factor = 2, env = { A = '', B = '2' } }",
            ),
            (
                "groups.a.points = 1",
                "groups = { a = { points = 2, hidden = true }, b = { hint = 'h' } }",
                "groups = { a = { points = 1, hidden = true }, b = { hint = 'h' } }",
            ),
            (
                "checks = [{ memory = true }]",
                "checks = [{ forbid = 'x' }]",
                "checks = [{ memory = true }]",
            ),
            ("compare = 'exact'", "tolerance = 1\nrelative_tolerance = 1", "compare = 'exact'"),
            ("absolute_tolerance = 1", "tolerance = 2", "absolute_tolerance = 1"),
            ("tolerance = 1", "relative_tolerance = 2", "tolerance = 1"),
            ("layout = 'cms'", "input_pattern = 'a*'\nexpected_pattern = 'b*'", "layout = 'cms'"),
        ] {
            assert_eq!(table(&read(above).over(&read(below))), table(&read(merged)), "{above}");
        }
    }

    #[test]
    fn what_is_written_reads_the_same() {
        let settings = read(
            r#"aliases = [17135]
            reference = "builtin:x"
            time_limit = 1.5
            memory_limit = 300
            output_limit = "1500B"
            run = "sh 'a b'"
            checker = { program = "c.cpp", protocol = "CMS", full_score = 2 }
            languages.c = { extra_time = "250ms", extra_memory = "1GiB" }
            groups.a = { scoring = "min", requires = "b", compare = "kattis-case" }
            cases = [{ input = 3, files = { a = { from = "b" } }, exit_code = 2, extract = '\d' }]
            solutions = [{ path = "a.py", expect = "wa", groups = { a = "AC" } }]
            tests = [{ framework = "unittest", files = "t.py", time_limit = "1m" }]"#,
        );
        assert_eq!(format!("{:?}", read(&settings.to_toml().unwrap())), format!("{settings:?}"));
        assert_eq!(Settings::default().to_toml().unwrap(), "");
    }
}
