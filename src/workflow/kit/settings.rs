//! Writes one problem into a kit: `cases/NAME/` for its cases and settings, `given/NAME/` for the rest.
//!
//! Structs are taken apart in full, so that a new field does not compile until a kit carries it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use walkdir::WalkDir;

use crate::base::fs::batch::Batch;
use crate::base::keys::Layer;
use crate::base::keys::values::{OneOrMany, Scalar, Word};
use crate::base::model::{Comparison, ExitRule, Limits, RunMode, Source};
use crate::base::{fs, text};
use crate::problem::config::{
    CaseSettings, CheckKeys, Config, Content, Rules, Settings, ToolSettings,
};
use crate::problem::{Case, CaseOptions, Judging, Problem, ScoreFiles, Tool, hidden};
use crate::workflow::session::Session;

#[derive(Default)]
pub struct Written {
    /// Below the kit.
    pub folder: PathBuf,
    pub visible: usize,
    pub hidden: usize,
    /// The teacher's files that were copied, other than the cases' own.
    pub given: Vec<PathBuf>,
    /// The names of the teacher's programs among them.
    pub programs: Vec<String>,
}

struct Writer<'a> {
    session: &'a Session,
    problem: &'a Problem,
    batch: &'a mut Batch,
    name: String,
    written: Written,
}

/// Nothing is written for a problem that has nothing visible.
pub fn write(
    session: &Session,
    problem: &Problem,
    config: &Config,
    batch: &mut Batch,
) -> Result<Written> {
    let name = problem.name.replace('/', "-").trim_start_matches(['.', '-']).to_owned();
    let written = Written { folder: Path::new("cases").join(&name), ..Written::default() };
    let mut writer = Writer { session, problem, batch, name, written };
    let given = problem.cases.iter().filter(|case| hidden::may_hand_out(problem, case));
    let cases: Vec<_> =
        given.zip(1..).map(|(case, at)| writer.case(case, at)).collect::<Result<_>>()?;
    (writer.written.visible, writer.written.hidden) =
        (cases.len(), problem.cases.len() - cases.len());
    let mut settings = Settings {
        title: (!problem.title.is_empty()).then(|| problem.title.clone()),
        aliases: unless_empty(problem.aliases.iter().cloned().map(Scalar).collect()),
        layout: Some("suffix".into()),
        // A case may be visible although its name would hide it.
        hidden: Some(false),
        cases: cases.into_iter().flatten().collect(),
        ..Settings::default()
    };
    writer.tests_and_checks(&mut settings)?;
    if writer.written.visible > 0 {
        let settings =
            settings.filled_from(&writer.judging()?).filled_from(&writer.building(config)?);
        let file = writer.written.folder.join("problem.toml");
        writer.batch.write(file, settings.to_toml()?.as_bytes())?;
    }
    Ok(writer.written)
}

fn unless_empty<T>(list: Vec<T>) -> Option<Vec<T>> {
    (!list.is_empty()).then_some(list)
}

fn unless_usual<T: Default + PartialEq>(value: T) -> Option<T> {
    (value != T::default()).then_some(value)
}

/// What is compared, for a case that may be judged by its files alone.
pub fn options_in_force(case: &Case) -> CaseOptions {
    if case.ignores_output { case.options_for_files() } else { CaseOptions::clone(&case.options) }
}

impl Writer<'_> {
    /// Copies a file, or a folder without its litter and what is withheld.
    fn copy(&mut self, from: &Path, name: &Path) -> Result<()> {
        let withheld = &self.problem.building.withheld;
        let walk = WalkDir::new(from).follow_links(true).sort_by_file_name().into_iter();
        for entry in
            walk.filter_entry(|entry| entry.depth() == 0 || !fs::is_litter(entry.file_name()))
        {
            let entry = entry.with_context(|| format!("cannot read {}", from.display()))?;
            if entry.file_type().is_file() && !withheld.iter().any(|path| path == entry.path()) {
                let target: PathBuf = name.iter().chain(entry.path().strip_prefix(from)?).collect();
                std::fs::copy(entry.path(), self.batch.place(target)?)
                    .with_context(|| format!("cannot copy {}", entry.path().display()))?;
                self.written.given.push(entry.into_path());
            }
        }
        Ok(())
    }

    /// Copies to `place` below `given/NAME`, and returns the path to there from `problem.toml`.
    fn give(&mut self, from: &Path, place: &str) -> Result<PathBuf> {
        let name = format!("given/{}/{place}", self.name);
        self.copy(from, name.as_ref())?;
        Ok(format!("../../{name}").into())
    }

    fn give_as_named(&mut self, from: Option<&PathBuf>, folder: &str) -> Result<Option<PathBuf>> {
        from.map(|from| self.give(from, &format!("{folder}/{}", text::file_name(from)))).transpose()
    }

    /// Its table, unless its two files say all.
    fn case(&mut self, case: &Case, number: usize) -> Result<Option<CaseSettings>> {
        let streams = [("in", &case.input), ("out", &case.expected)];
        for (ending, file) in &streams[..1 + usize::from(case.has_expected)] {
            let place =
                self.batch.place(self.written.folder.join(format!("{}.{ending}", case.name)))?;
            std::fs::copy(file, place).with_context(|| {
                format!(
                    "cannot copy the case {}; if it is generated, run `casejudge regen`",
                    case.name
                )
            })?;
        }
        let CaseOptions {
            mode,
            comparison: Comparison { mode: compare, absolute_tolerance, relative_tolerance },
            ignores_case,
            extract,
            exit_code,
            limits,
            hint,
            args,
            checker_args,
            validator_args: _,
            files,
        } = options_in_force(case);
        let mut table = CaseSettings {
            description: unless_usual(case.scene.description.clone()),
            checker_args: unless_empty(checker_args),
            ..CaseSettings::default()
        }
        .with_rules(Rules {
            args: unless_empty(args),
            mode: unless_usual(mode),
            compare: unless_usual(compare),
            ignore_case: unless_usual(ignores_case),
            extract,
            tolerance: None,
            absolute_tolerance,
            relative_tolerance,
            // Only a stated code lets a case go without an expected output.
            exit_code: (exit_code != ExitRule::default() || case.ignores_output)
                .then_some(exit_code),
            time_limit: limits.time_ms.map(Duration::from_millis),
            memory_limit: limits.memory_bytes,
            output_limit: limits.output_bytes,
            hidden: None,
            hint: unless_usual(hint),
        });
        let mut draw = |listed: &mut BTreeMap<_, _>, key: &str, name: String, path: &Path| {
            let from = self.give(path, &format!("case-{number}/{key}/{name}"))?;
            anyhow::Ok(_ = listed.insert(name, Content::From(from)))
        };
        for path in files.as_deref().map(fs::list).transpose()?.unwrap_or_default() {
            draw(&mut table.files, "files", text::file_name(&path), &path)?;
        }
        for file in &case.scene.files {
            draw(&mut table.files, "files", file.name.clone(), &file.path)?;
        }
        for file in &case.scene.expected_files {
            draw(&mut table.expected_files, "expected_files", file.name.clone(), &file.path)?;
        }
        let name = Some(Scalar(case.name.to_string()));
        Ok((!table.is_unset()).then_some(CaseSettings { name, ..table }))
    }

    /// They go in as they are written, with the files that they name in the same places.
    fn tests_and_checks(&mut self, settings: &mut Settings) -> Result<()> {
        let problem = self.problem;
        let mut named = Vec::new();
        for suite in &problem.suites {
            let Some(keys) = suite.keys_for_kit()? else { continue };
            self.written.visible += keys.listed.len().max(1);
            named.extend(hidden::files_of_suite(&keys, &problem.folder));
            settings.tests.push(keys.try_into().map_err(anyhow::Error::msg)?);
        }
        for check in problem.checks.iter().filter(|check| !check.hidden) {
            self.written.visible += 1;
            named.extend(hidden::named_files(&check.keys.command, &problem.folder));
            let keys = CheckKeys { points: Some(check.points), ..check.keys.clone() };
            settings.checks.push(keys.try_into().map_err(anyhow::Error::msg)?);
        }
        self.written.hidden += problem.named_parts() - settings.tests.len() - settings.checks.len();
        for file in named {
            let message = "lies outside the problem's folder; move it in to make a kit";
            ensure!(fs::stays_inside(&file), "{} {message}", file.display());
            self.copy(&problem.folder.join(&file), &self.written.folder.join(&file))?;
        }
        Ok(())
    }

    fn judging(&mut self) -> Result<Settings> {
        let Limits { time_ms, memory_bytes, output_bytes } = self.problem.limits;
        let Judging {
            checkers,
            interactor,
            tool_limits,
            passes,
            input_file,
            output_file,
            raw_input,
            prelude,
            keeps_stderr: _,
            limits_stderr,
            limits_talk,
            score_files,
        } = self.problem.judging.clone();
        let has_tools = self.problem.judging.tools().next().is_some();
        let mut visible = self.problem.cases.iter().filter(|case| !case.hidden);
        let prelude = prelude.filter(|_| visible.any(|case| case.options.mode == RunMode::Call));
        Ok(Settings {
            time_limit: Some(Duration::from_millis(time_ms)),
            memory_limit: Some(memory_bytes),
            output_limit: output_bytes,
            checker: checkers.first().map(|tool| self.tool("checker", tool)).transpose()?,
            interactor: interactor
                .as_ref()
                .map(|tool| self.tool("interactor", tool))
                .transpose()?,
            checker_time_limit: has_tools.then(|| tool_limits.time()),
            checker_memory_limit: has_tools.then_some(tool_limits.memory_bytes),
            checker_output_limit: tool_limits.output_bytes.filter(|_| has_tools),
            passes: (passes > 1).then_some(passes),
            input_file,
            output_file,
            raw_input: unless_usual(raw_input),
            prelude: self.give_as_named(prelude.as_ref(), "prelude")?,
            limit_stderr: unless_usual(limits_stderr),
            limit_talk: (!limits_talk).then_some(false),
            score_files: matches!(score_files, ScoreFiles::Ignored).then_some(false),
            ..Settings::default()
        })
    }

    /// The tool's sources are those that its build would read, headers included.
    fn tool(&mut self, role: &str, tool: &Tool) -> Result<ToolSettings> {
        let Tool { name, source, protocol, full_score, language } = tool;
        let spec = self.session.planner.tool_spec(self.problem, tool);
        let spec = spec.map_err(|_| {
            anyhow!("the {role} {name} cannot be built; `casejudge verify` says why")
        })?;
        let mut program = format!("../../given/{}/{role}", self.name);
        for file in spec.files() {
            let place = self.give(&file.path, &format!("{role}/{}", text::name(&file.name)))?;
            if matches!(source, Source::Path(path) if path.is_file() && path.file_name() == file.name.file_name())
            {
                program = text::name(place);
            }
        }
        self.written.programs.push(name.clone());
        Ok(ToolSettings {
            program: program.into(),
            protocol: protocol.map(Word),
            language: language.clone(),
            full_score: *full_score,
        })
    }

    fn building(&mut self, config: &Config) -> Result<Settings> {
        let building = &self.problem.building;
        let mut provided = Vec::new();
        for (path, at) in
            building.provide.iter().filter(|path| !building.withheld.contains(path)).zip(1..)
        {
            let before = self.written.given.len();
            let place = self.give_as_named(Some(path), &format!("provided-{at}"))?;
            provided.extend(place.filter(|_| self.written.given.len() > before));
        }
        self.written.programs.extend(building.driver.as_deref().map(text::file_name));
        Ok(Settings {
            folder: building.folder.clone(),
            accept: unless_empty(building.languages.clone()).map(OneOrMany),
            code_limit: building.code_bytes,
            defines: unless_empty(building.defines.clone()),
            provide: unless_empty(provided).map(OneOrMany),
            provide_by_language: building
                .include
                .as_ref()
                .map(|from| self.give(from, "by-language"))
                .transpose()?,
            driver: self.give_as_named(building.driver.as_ref(), "driver")?,
            student_file: building.student_file.clone(),
            build: building.build.clone(),
            run: building.run.clone(),
            // The languages of `config.toml` go in too, so that the kit needs no such file.
            languages: building.tables.clone().filled_from(&config.languages),
            ..Settings::default()
        })
    }
}
