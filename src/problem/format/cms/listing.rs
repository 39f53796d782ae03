//! The subtasks and tests that `gen/cases.gen` or `gen/GEN` lists.

use std::collections::HashMap;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};

use super::files::{INPUTS, input_file, program};
use crate::base::model::Protocol;
use crate::base::text;
use crate::problem::config;
use crate::problem::format::{Opener, group_folder, points};
use crate::problem::{InputOrigin, ToolCall, VALIDATED_FILE};

pub struct GenFile {
    /// `None` when the inputs are simply those on disk.
    pub file: Option<PathBuf>,
    pub subtasks: Vec<Subtask>,
}

#[derive(Default)]
pub struct Subtask {
    /// Empty in a task that has no subtasks.
    pub name: String,
    pub points: f64,
    /// Names of subtasks, or `*` for all earlier ones.
    pub depends_on: Vec<String>,
    pub tests: Vec<CmsTest>,
}

#[derive(Default)]
pub struct CmsTest {
    pub origin: Option<InputOrigin>,
    pub validator: Option<ToolCall>,
}

impl Subtask {
    /// The folder in its cases' names.
    pub fn folder(&self) -> String {
        match self.name.is_empty() {
            true => INPUTS.to_owned(),
            false => group_folder(INPUTS, &self.name),
        }
    }

    pub fn numbered(place: usize) -> Self {
        Self { name: format!("subtask{place}"), ..Self::default() }
    }

    fn whole_task() -> Self {
        Self { points: 100.0, ..Self::default() }
    }
}

impl GenFile {
    pub fn read(opener: &Opener) -> Result<Self> {
        let names = ["gen/cases.gen", "gen/GEN"].map(|name| opener.folder.join(name));
        let Some(file) = names.into_iter().find(|file| file.is_file()) else {
            let mut all = Subtask::whole_task();
            while input_file(opener, all.tests.len()).exists() {
                all.tests.push(CmsTest::default());
            }
            return Ok(Self { file: None, subtasks: vec![all] });
        };
        let has_commands = file.ends_with("cases.gen");
        let mut parser = Parser {
            opener,
            first_number: usize::from(!has_commands),
            generators: Programs::new(opener, &["gen/generator", "gen/generatore"]),
            validators: Programs::new(opener, &["gen/validator", "gen/valida"]),
            subtasks: Vec::new(),
        };
        for (line, place) in config::read_text(&file)?.lines().zip(1..) {
            let parsed = if has_commands { parser.cases_line(line) } else { parser.gen_line(line) };
            parsed.with_context(|| format!("{}:{place}", text::name(&file)))?;
        }
        ensure!(
            !parser.subtasks.is_empty(),
            "{} lists no tests; add a line for each",
            file.display()
        );
        Ok(Self { file: Some(file), subtasks: parser.subtasks })
    }

    /// The folders of the other subtasks whose tests count in this one, directly or not.
    pub fn dependencies(&self, subtask: &Subtask) -> Result<Vec<String>> {
        let (mut found, mut next) = (vec![subtask], 0);
        while let Some(&current) = found.get(next) {
            next += 1;
            for name in &current.depends_on {
                let all = self.subtasks.iter();
                let named: Vec<&Subtask> = match &**name {
                    "*" => all.take_while(|other| other.name != current.name).collect(),
                    _ => all.filter(|other| other.name == *name).collect(),
                };
                ensure!(
                    name == "*" || !named.is_empty(),
                    "the subtask `{}` depends on `{name}`, which is no subtask's name",
                    current.name
                );
                for other in named {
                    if !found.iter().any(|known| known.name == other.name) {
                        found.push(other);
                    }
                }
            }
        }
        Ok(found.into_iter().skip(1).map(Subtask::folder).collect())
    }
}

/// The generators or the validators of a task. A generator's `args` name its parameters.
struct Programs {
    by_name: HashMap<String, ToolCall>,
    /// The one in use until the next subtask.
    current: String,
}

const DEFAULT: &str = "default";

impl Programs {
    fn new(opener: &Opener, usual: &[&str]) -> Self {
        let call =
            |path: PathBuf| ToolCall { tool: opener.tool(&path, Protocol::Cms), args: Vec::new() };
        let default = program(opener, usual).map(|path| (DEFAULT.to_owned(), call(path)));
        Self { by_name: default.into_iter().collect(), current: DEFAULT.to_owned() }
    }

    /// `NAME PATH ARGS` defines a program, and `NAME` alone switches to one.
    fn command(&mut self, opener: &Opener, words: &[String]) -> Result<()> {
        match words {
            [] => bail!("the command needs a name"),
            [name] => {
                self.named(name)?;
                self.current.clone_from(name);
            }
            [name, path, args @ ..] => {
                let call = ToolCall {
                    tool: opener.tool(&opener.path(path)?, Protocol::Cms),
                    args: args.to_vec(),
                };
                self.by_name.insert(name.clone(), call);
            }
        }
        Ok(())
    }

    fn named(&self, name: &str) -> Result<&ToolCall> {
        let unknown = || format!("no program is named `{name}`; define it above this line");
        self.by_name.get(name).with_context(unknown)
    }
}

struct Parser<'a> {
    opener: &'a Opener<'a>,
    /// What a validator is told that the first subtask's number is.
    first_number: usize,
    generators: Programs,
    validators: Programs,
    subtasks: Vec<Subtask>,
}

impl Parser<'_> {
    fn gen_line(&mut self, line: &str) -> Result<()> {
        let (test, comment) = line.split_once('#').unwrap_or((line, ""));
        let args = Vec::from_iter(test.split_whitespace().map(str::to_owned));
        if !args.is_empty() {
            // A task may come with its inputs and no generator. Then the lines only count them.
            let generator = self.generators.by_name.get(DEFAULT).cloned();
            return self.generated(generator, args);
        }
        let (key, value) = comment.trim().split_once(':').unwrap_or_default();
        let value = value.split('#').next().unwrap_or_default().trim();
        match key {
            "ST" => self.subtask(value, "")?,
            "COPY" => self.copied(value)?,
            "STNAME" => value.clone_into(&mut self.open_subtask()?.name),
            "STDEP" => {
                let names = value.split_whitespace().map(str::to_owned);
                self.open_subtask()?.depends_on.extend(names);
            }
            _ => {}
        }
        Ok(())
    }

    fn cases_line(&mut self, line: &str) -> Result<()> {
        let line = line.split('#').next().unwrap_or_default().trim();
        let command = line.strip_prefix(':');
        let words = shlex::split(command.unwrap_or(line)).context("a quote is not closed")?;
        let Some((first, rest)) = words.split_first() else {
            return Ok(());
        };
        if command.is_none() {
            let generator = self.generators.named(&self.generators.current)?.clone();
            return self.generated(Some(generator), words);
        }
        match (&**first, rest) {
            ("GEN", _) => self.generators.command(self.opener, rest),
            ("VAL", _) => self.validators.command(self.opener, rest),
            ("SUBTASK", [worth, name @ ..]) => self.subtask(worth, &name.join(" ")),
            ("STDEP", _) => {
                self.open_subtask().map(|subtask| subtask.depends_on.extend_from_slice(rest))
            }
            ("COPY", [path]) => self.copied(path),
            ("RUN", [name, args @ ..]) => {
                let generator = self.generators.named(name)?.clone();
                self.generated(Some(generator), args.to_vec())
            }
            // It bounds the generator's arguments. The validator checks the input itself.
            ("CONSTRAINT", _) => Ok(()),
            _ => bail!(
                "cannot read `{line}`; the commands are GEN, VAL, SUBTASK, STDEP, COPY, RUN and CONSTRAINT"
            ),
        }
    }

    fn subtask(&mut self, worth: &str, name: &str) -> Result<()> {
        ensure!(
            self.subtasks.first().is_none_or(|first| !first.name.is_empty()),
            "there are tests before the first subtask; move them into one"
        );
        let mut subtask = Subtask::numbered(self.subtasks.len() + 1);
        subtask.points = points("a subtask's score", worth)?;
        if !name.is_empty() {
            name.clone_into(&mut subtask.name);
        }
        self.subtasks.push(subtask);
        DEFAULT.clone_into(&mut self.generators.current);
        DEFAULT.clone_into(&mut self.validators.current);
        Ok(())
    }

    fn open_subtask(&mut self) -> Result<&mut Subtask> {
        self.subtasks.last_mut().context("this line belongs after the start of a subtask")
    }

    fn copied(&mut self, path: &str) -> Result<()> {
        let origin = InputOrigin::Copy(self.opener.path(path)?);
        self.add(Some(origin), HashMap::new())
    }

    fn generated(&mut self, generator: Option<ToolCall>, args: Vec<String>) -> Result<()> {
        let Some(ToolCall { tool, args: parameters }) = generator else {
            return self.add(None, HashMap::new());
        };
        let variables = parameters.into_iter().zip(args.clone()).collect();
        self.add(Some(InputOrigin::Printed(ToolCall { tool, args })), variables)
    }

    fn add(
        &mut self,
        origin: Option<InputOrigin>,
        mut variables: HashMap<String, String>,
    ) -> Result<()> {
        if self.subtasks.is_empty() {
            self.subtasks.push(Subtask::whole_task());
        }
        let number = self.first_number + self.subtasks.len() - 1;
        variables.insert("INPUT".into(), VALIDATED_FILE.into());
        variables.insert("ST_NUM".into(), number.to_string());
        variables.insert("ST_NAME".into(), self.open_subtask()?.name.clone());
        let mut validator = self.validators.by_name.get(&self.validators.current).cloned();
        if let Some(ToolCall { args, .. }) = &mut validator {
            if args.is_empty() {
                *args = vec!["$INPUT".into(), "$ST_NUM".into()];
            }
            for arg in args {
                if let Some(name) = arg.strip_prefix('$') {
                    let unknown =
                        || format!("the validator takes ${name}, which this test does not define");
                    *arg = variables.get(name).with_context(unknown)?.clone();
                }
            }
        }
        self.open_subtask()?.tests.push(CmsTest { origin, validator });
        Ok(())
    }
}
