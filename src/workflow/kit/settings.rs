//! Writes one problem into a kit: `cases/NAME/` for its cases and settings, `given/NAME/` for the rest.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use toml::{Table, Value};

use super::cases;
use super::folder::{Staging, stays_inside};
use crate::base::model::{OwnLimits, Source};
use crate::base::{fs, text};
use crate::problem::config;
use crate::problem::{Case, Problem, SceneFile, Test, Tool};
use crate::workflow::session::Session;

/// The tables of `problem.toml` that make cases without an input.
const UNITS: [&str; 2] = ["tests", "checks"];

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
    /// The files and folders that hidden tests and checks name, and those that visible ones do.
    pub hidden_tests: Vec<PathBuf>,
    pub shown_tests: Vec<PathBuf>,
}

pub fn table_in(file: &Path) -> Result<Table> {
    config::parse_toml(file, &config::read_text(file)?)
}

struct Writer<'a> {
    session: &'a Session,
    problem: &'a Problem,
    staging: &'a mut Staging,
    name: String,
    top: Table,
    written: Written,
}

/// `config` is the table of `config.toml`. Nothing is written for a problem that has nothing visible.
pub fn write(
    session: &Session,
    problem: &Problem,
    config: &Table,
    staging: &mut Staging,
) -> Result<Written> {
    let file = problem.folder.join("problem.toml");
    let own = if file.exists() { table_in(&file)? } else { Table::new() };
    let name = problem.name.replace('/', "-").trim_start_matches(['.', '-']).to_owned();
    let written = Written { folder: Path::new("cases").join(&name), ..Written::default() };
    let mut writer = Writer { session, problem, staging, name, top: Table::new(), written };
    let (hidden, visible): (Vec<&Case>, Vec<&Case>) =
        problem.cases.iter().partition(|case| case.hidden);
    (writer.written.visible, writer.written.hidden) = (visible.len(), hidden.len());
    writer.cases(&visible)?;
    writer.units(&own)?;
    if writer.written.visible > 0 {
        writer.judging()?;
        writer.building(config, &own)?;
        let file = writer.written.folder.join("problem.toml");
        writer.staging.write(&file, toml::to_string(&writer.top)?.as_bytes())?;
    }
    Ok(writer.written)
}

fn tables<'a>(of: &'a Table, key: &str) -> impl Iterator<Item = &'a Table> + use<'a> {
    of.get(key).and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_table)
}

/// The words of a key that holds one or a list.
fn words<'a>(of: &'a Table, key: &str) -> Vec<&'a str> {
    match of.get(key) {
        Some(Value::Array(words)) => words.iter().filter_map(Value::as_str).collect(),
        Some(Value::String(line)) => [&**line].into_iter().chain(line.split_whitespace()).collect(),
        _ => Vec::new(),
    }
}

impl Writer<'_> {
    fn set(&mut self, key: &str, value: Option<impl Into<Value>>) {
        self.top.extend(value.map(|value| (key.to_owned(), value.into())));
    }

    /// Copies a file or a folder to `place` below `given/NAME`, and returns its path from `problem.toml`.
    fn give(&mut self, from: &Path, place: &Path) -> Result<String> {
        let name = Path::new("given").join(&self.name).join(place);
        self.written.given.extend(self.staging.copy(from, &name)?);
        Ok(format!("../../{}", text::name(name)))
    }

    fn give_as_named(&mut self, from: &Path, folder: &str) -> Result<String> {
        self.give(from, &Path::new(folder).join(from.file_name().unwrap_or_default()))
    }

    fn cases(&mut self, visible: &[&Case]) -> Result<()> {
        let mut tables = Vec::new();
        for (at, case) in visible.iter().enumerate() {
            let place = |ending: &str| self.written.folder.join(format!("{}.{ending}", case.name));
            let (input, expected) = (place("in"), place("out"));
            self.staging.copy(&case.input, &input).with_context(|| {
                format!("the case {} has no input yet; run `casejudge regen`", case.name)
            })?;
            if case.has_expected {
                self.staging.copy(&case.expected, &expected)?;
            }
            let mut table = cases::rules(case);
            let laid_out =
                case.options.files.as_deref().map(fs::list).transpose()?.unwrap_or_default();
            let laid_out = laid_out.into_iter().map(|path| SceneFile {
                name: text::name(path.file_name().unwrap_or_default()),
                path,
            });
            let laid_out: Vec<SceneFile> = laid_out.collect();
            for (key, files) in [
                ("files", &laid_out),
                ("files", &case.scene.files),
                ("expected_files", &case.scene.expected_files),
            ] {
                for file in files {
                    let from = self.give(
                        &file.path,
                        &Path::new(&format!("case-{}", at + 1)).join(key).join(&file.name),
                    )?;
                    let listed = table.entry(key).or_insert(Table::new().into());
                    listed.as_table_mut().into_iter().for_each(|listed| {
                        _ = listed.insert(
                            file.name.clone(),
                            Table::from_iter([("from".into(), from.clone().into())]).into(),
                        )
                    });
                }
            }
            if !table.is_empty() {
                table.insert("name".into(), case.name.to_string().into());
                tables.push(table);
            }
        }
        // A case may be visible although its folder's name would hide it.
        self.set("hidden", Some(false));
        self.set("cases", (!tables.is_empty()).then_some(tables));
        Ok(())
    }

    /// Unit tests and checks go in as they are written, with the files that they name.
    fn units(&mut self, own: &Table) -> Result<()> {
        for key in UNITS {
            let mut kept = Vec::new();
            for (at, unit) in tables(own, key).enumerate() {
                let named = words(unit, "files")
                    .into_iter()
                    .chain(words(unit, "command"))
                    .map(|word| Path::new(word.trim_start_matches("./")));
                let files: Vec<&Path> = named
                    .filter(|file| {
                        file.is_relative()
                            && file.file_name().is_some()
                            && self.problem.folder.join(file).exists()
                    })
                    .collect();
                if unit.get("hidden") == Some(&Value::Boolean(true)) {
                    self.written.hidden += 1;
                    self.written
                        .hidden_tests
                        .extend(files.iter().map(|file| self.problem.folder.join(file)));
                    continue;
                }
                for file in files {
                    anyhow::ensure!(
                        stays_inside(file),
                        "{}: {} lies outside the problem's folder; move it in to make a kit",
                        self.problem.name,
                        file.display()
                    );
                    self.written.shown_tests.push(self.problem.folder.join(file));
                    self.written.given.extend(
                        self.staging.copy(
                            &self.problem.folder.join(file),
                            &self.written.folder.join(file),
                        )?,
                    );
                }
                let mut unit = unit.clone();
                let tests = self.listed_tests(at).filter(|_| key == "tests");
                self.written.visible += tests.as_ref().map_or(1, Vec::len);
                unit.extend(tests.map(|tests| ("listed".to_owned(), tests.into())));
                kept.push(unit);
            }
            self.set(key, (!kept.is_empty()).then_some(kept));
        }
        Ok(())
    }

    /// A kit has no reference, and without this list a test that is cut short would not be missed.
    fn listed_tests(&self, suite: usize) -> Option<Vec<Table>> {
        let (suite, listing) = self.problem.extras.listed().nth(suite)?;
        let table = |test: &Test| {
            let name = &test.name[suite.name.len() + "/".len()..];
            let pairs = [("name", name), ("id", &test.id)];
            Table::from_iter(pairs.map(|(key, text)| (key.to_owned(), text.into())))
        };
        Some(listing.as_ref().ok()?.iter().map(table).collect())
    }

    fn judging(&mut self) -> Result<()> {
        let (problem, judging, limits) = (self.problem, &self.problem.judging, self.problem.limits);
        self.set("title", (!problem.title.is_empty()).then_some(&*problem.title));
        self.top.extend(cases::limits(OwnLimits {
            time_ms: Some(limits.time_ms),
            memory_bytes: Some(limits.memory_bytes),
            output_bytes: limits.output_bytes,
        }));
        self.set("input_file", judging.input_file.as_deref());
        self.set("output_file", judging.output_file.as_deref());
        self.set("passes", (judging.passes > 1).then_some(judging.passes));
        self.set("raw_input", judging.raw_input.then_some(true));
        for (key, tool) in
            [("checker", judging.checkers.first()), ("interactor", judging.interactor.as_ref())]
        {
            let Some(tool) = tool else { continue };
            let table = self.tool(key, tool)?;
            self.set(key, Some(table));
            self.set("checker_time_limit", Some(cases::time(judging.tool_limits.time_ms)));
            self.set("checker_memory_limit", Some(cases::size(judging.tool_limits.memory_bytes)));
        }
        let prelude = judging.prelude.as_deref().filter(|_| self.top.contains_key("cases"));
        let prelude = prelude.map(|file| self.give_as_named(file, "prelude")).transpose()?;
        self.set("prelude", prelude);
        Ok(())
    }

    /// The tool's sources are those that its build would read, headers included.
    fn tool(&mut self, role: &str, tool: &Tool) -> Result<Table> {
        let spec = self.session.engine.tool_spec(self.problem, tool).map_err(|_| {
            anyhow!("the {role} {} cannot be built; `casejudge verify` says why", tool.name)
        })?;
        let mut program = format!("../../given/{}/{role}", self.name);
        for file in spec.files() {
            let place = self.give(&file.path, &Path::new(role).join(&file.name))?;
            if matches!(&tool.source, Source::Path(path) if path.is_file() && path.file_name() == file.name.file_name())
            {
                program = place;
            }
        }
        self.written.programs.push(tool.name.clone());
        let mut table = Table::from_iter([("program".into(), program.into())]);
        table.extend(
            tool.protocol.map(|protocol| ("protocol".to_owned(), protocol.to_string().into())),
        );
        table.extend(tool.full_score.map(|score| ("full_score".to_owned(), score.into())));
        Ok(table)
    }

    fn building(&mut self, config: &Table, own: &Table) -> Result<()> {
        let building = &self.problem.building;
        self.set("accept", (!building.languages.is_empty()).then(|| building.languages.clone()));
        self.set("student_file", building.student_file.as_deref());
        self.set("build", building.build.clone());
        self.set("run", building.run.clone());
        let included = building.include.as_deref().map(fs::list).transpose()?.unwrap_or_default();
        let mut provided = Vec::new();
        for (at, path) in building.provide.iter().chain(&included).enumerate() {
            provided.push(self.give_as_named(path, &format!("provided-{}", at + 1))?);
        }
        self.set("provide", (!provided.is_empty()).then_some(provided));
        if let Some(driver) = &building.driver {
            let place = self.give_as_named(driver, "driver")?;
            self.set("driver", Some(place));
            self.written.programs.push(text::name(driver.file_name().unwrap_or_default()));
        }
        // The languages of `config.toml` go in too, so that the kit needs no such file.
        let mut languages = Table::new();
        for layer in [Some(config), config.get("defaults").and_then(Value::as_table), Some(own)]
            .into_iter()
            .flatten()
        {
            merge(
                &mut languages,
                layer.get("languages").and_then(Value::as_table).unwrap_or(&Table::new()),
            );
        }
        self.set("languages", (!languages.is_empty()).then_some(languages));
        Ok(())
    }
}

fn merge(below: &mut Table, above: &Table) {
    for (key, value) in above {
        match (below.get_mut(key), value) {
            (Some(Value::Table(inner)), Value::Table(value)) if key != "warmup" => {
                merge(inner, value)
            }
            _ => _ = below.insert(key.clone(), value.clone()),
        }
    }
}
