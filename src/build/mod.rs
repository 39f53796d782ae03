//! From source to a program that can be started. Nothing is built twice.

mod compile;
mod gather;
mod recipe;
pub mod scan;
mod warmup;

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use anyhow::{Context, Result};

use crate::exec::{Command, Launcher};
use crate::language::{Language, Languages};
use crate::model::{Limits, Sandbox, Source, SourceFile, SourceText};
use crate::store::{Hasher, Key, Store};
use crate::{caps, fs, solvers, text};
use compile::Blanks;
pub use gather::files_at;
use recipe::{Choices, Recipe};
use warmup::Warmups;

/// A failed build's only file. No source has this name, since those with a dot are left out.
const REJECTED: &str = ".rejected";

#[derive(Clone, Debug)]
pub enum Failure {
    /// The compiler's own words.
    Compile(String),
    /// The compiler was stopped at a limit, which on another day it might not reach.
    Strained(String),
    /// The files make no one program. Someone should look.
    Unclear(String),
    /// Not the author's fault.
    Judge(String),
    Cancelled,
}

impl From<anyhow::Error> for Failure {
    fn from(error: anyhow::Error) -> Self {
        Self::Judge(format!("{error:#}"))
    }
}

impl Failure {
    pub fn message(&self) -> &str {
        match self {
            Self::Compile(text)
            | Self::Strained(text)
            | Self::Unclear(text)
            | Self::Judge(text) => text,
            Self::Cancelled => "interrupted",
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub language: Option<String>,
    pub entry: Option<String>,
    /// Holds a folder per language, whose files are laid over the program's.
    pub include: Option<PathBuf>,
    /// It is the problem's own checker or validator, and may bring `build` and `run` scripts.
    pub is_tool: bool,
    /// It is a solution that the problem itself names.
    pub is_jurys: bool,
}

/// What is to be built, and the key that its results go under.
pub struct Plan {
    pub key: Key,
    kind: Kind,
}

enum Kind {
    Ready(Command),
    Files(Recipe),
}

#[derive(Clone, Debug)]
pub struct Program {
    pub command: Arc<Command>,
    pub limits: Limits,
    /// Where its files lie, which means nothing to its author.
    pub folder: Option<PathBuf>,
}

type Once<T> = Arc<OnceLock<T>>;

pub struct Builder {
    pub languages: Languages,
    pub store: Store,
    /// `--allow-read`.
    readable: Vec<PathBuf>,
    /// Stands for all that every build depends on.
    base: Hasher,
    warmups: Warmups,
    built: Mutex<HashMap<Key, Once<Result<PathBuf, Failure>>>>,
}

impl Builder {
    pub fn new(languages: Languages, store: Store, level: Sandbox, readable: Vec<PathBuf>) -> Self {
        let mut base = Hasher::new("build");
        base.bytes(env!("CARGO_PKG_VERSION"))
            .value((level, &readable));
        for folder in readable
            .iter()
            .map(PathBuf::as_path)
            .chain([Path::new("/usr/local/include")])
        {
            base.stamps(folder);
        }
        Self {
            languages,
            store,
            readable,
            base,
            warmups: Warmups::default(),
            built: Mutex::default(),
        }
    }

    pub fn plan(&self, source: &Source, options: &Options) -> Result<Plan, Failure> {
        let (mut files, named) = match source {
            Source::Builtin(name) => return self.built_in(name),
            Source::Command(words) => return self.own_command(words),
            Source::Files(files) => (files.clone(), None),
            Source::Path(path) => {
                let files = gather::files_at(path, options.is_tool || options.is_jurys)?;
                let named = files
                    .first()
                    .filter(|_| path.is_file())
                    .map(|file| text::name(&file.name));
                (files, named)
            }
        };
        let language = options
            .language
            .as_ref()
            .map(|name| self.languages.named(name))
            .transpose()?;
        let mut choices = Choices {
            language,
            entry: options.entry.as_deref().or(named.as_deref()),
            scripts: options.is_tool,
        };
        if let Some(include) = &options.include {
            let language = recipe::language_of(&files, &self.languages, &choices)?.0;
            if lay_over(&mut files, include, &language)? {
                choices.entry = options.entry.as_deref();
            }
        }
        let recipe = recipe::recipe(files, &self.languages, &choices)?;
        let mut key = self.key_for(&recipe.language)?;
        key.value((&recipe.main, &recipe.class, &recipe.language.run));
        for placed in &recipe.files {
            let path = &placed.file.path;
            key.value(&placed.file.name)
                .file(path)
                .with_context(|| format!("cannot read {}", path.display()))?;
        }
        Ok(Plan {
            key: key.finish(),
            kind: Kind::Files(recipe),
        })
    }

    /// Whether a file is a source in a known language, a script, or an executable for any system.
    pub fn is_program(languages: &Languages, file: &SourceFile) -> bool {
        languages.of_file(&file.name).is_some()
            || !matches!(recipe::by_content(file, languages), Ok(None))
    }

    fn key_for(&self, language: &Language) -> Result<Hasher, Failure> {
        let mut key = self.base.clone();
        key.bytes(language.toolchain().map_err(Failure::Judge)?.identity);
        key.value((&language.compile, &language.env, language.compile_limits));
        Ok(key)
    }

    fn built_in(&self, name: &str) -> Result<Plan, Failure> {
        let name = solvers::find(name)?.name;
        let own = std::env::current_exe()
            .and_then(|own| own.canonicalize())
            .context("cannot find casejudge's own file")?;
        let key = self.base.clone().bytes(name).stamps(&own).finish();
        let arguments = ["casejudge", "solve", name].map(OsString::from).into();
        let command = Command {
            executable: own.clone().into(),
            arguments,
            readable: vec![own],
            ..Command::default()
        };
        Ok(Plan {
            key,
            kind: Kind::Ready(command),
        })
    }

    fn own_command(&self, words: &[OsString]) -> Result<Plan, Failure> {
        let name = text::name(&words[0]);
        let executable = which::which(&words[0]).with_context(|| format!("cannot run {name}"))?;
        let pair =
            |(name, value): (OsString, OsString)| OsString::from_iter([name, "=".into(), value]);
        let command = Command {
            executable: executable.into(),
            arguments: words.to_vec(),
            environment: std::env::vars_os().map(pair).collect(),
            readable: Vec::new(),
            folder: Some(
                std::env::current_dir()
                    .context("cannot read the current folder")?
                    .into(),
            ),
        };
        Ok(Plan {
            key: self.base.clone().value(words).finish(),
            kind: Kind::Ready(command),
        })
    }

    /// `limits` are the problem's, before the language's allowance.
    pub fn build(
        &self,
        plan: &Plan,
        limits: Limits,
        launcher: &mut Launcher,
    ) -> Result<Program, Failure> {
        let recipe = match &plan.kind {
            Kind::Ready(command) => {
                return Ok(Program {
                    command: Arc::new(command.clone()),
                    limits,
                    folder: None,
                });
            }
            Kind::Files(recipe) => recipe,
        };
        let once = Arc::clone(self.built.lock().unwrap().entry(plan.key).or_default());
        let folder = once
            .get_or_init(|| self.folder_for(plan.key, recipe, launcher))
            .clone()?;
        let language = &recipe.language;
        let limits = language.allow(limits);
        let mut words = Blanks::of(recipe, &folder)
            .with_memory(limits.memory_bytes)
            .fill(&language.run);
        let mut readable = Vec::from_iter(self.readable.iter().chain([&folder]).cloned());
        if let Some(warmup) = language
            .warmup
            .as_ref()
            .filter(|warmup| !warmup.run_flags.is_empty())
            && let Some(shared) = self.warm_folder(recipe, launcher)
        {
            words.splice(1..1, warmup::filled(&warmup.run_flags, &shared));
            readable.push(shared);
        }
        let toolchain = language.toolchain().map_err(Failure::Judge)?;
        let command = compile::command(words, language, toolchain, crate::exec::SCRATCH, readable);
        Ok(Program {
            command: Arc::new(command),
            limits,
            folder: Some(folder),
        })
    }

    fn folder_for(
        &self,
        key: Key,
        recipe: &Recipe,
        launcher: &mut Launcher,
    ) -> Result<PathBuf, Failure> {
        if let Some(folder) = self.store.build(key) {
            let rejected = std::fs::read_to_string(folder.join(REJECTED));
            return rejected.map_or(Ok(folder), |message| Err(Failure::Compile(message)));
        }
        if recipe.language.compile.is_empty() {
            return Ok(self
                .store
                .add_build(key, |folder| compile::lay_out(recipe, folder))?);
        }
        let shared = self.warm_folder(recipe, launcher);
        let mut outcome = self.compile(recipe, shared.as_deref(), launcher);
        if shared.is_some() && matches!(outcome, Err(Failure::Compile(_))) {
            // A warm-up must never be the reason why something does not compile.
            outcome = self.compile(recipe, None, launcher);
        }
        if let Err(Failure::Compile(message)) = &mut outcome {
            *message = compile::with_own_names(message, recipe);
            self.store.add_build(key, |folder| {
                std::fs::write(folder.join(REJECTED), &*message)
            })?;
        }
        outcome?;
        let built = launcher.folder();
        Ok(self.store.add_build(key, |folder| {
            fs::copy_tree(&built, folder, &[compile::TEMP, REJECTED])
        })?)
    }

    fn compile(
        &self,
        recipe: &Recipe,
        shared: Option<&Path>,
        launcher: &mut Launcher,
    ) -> Result<(), Failure> {
        let (language, folder) = (&recipe.language, compile::prepare(launcher)?);
        compile::lay_out(recipe, &folder).context("cannot copy the sources to a scratch folder")?;
        let mut words = Blanks::of(recipe, Path::new(".")).fill(&language.compile);
        let mut readable = self.readable.clone();
        if let Some((shared, warmup)) = shared.zip(language.warmup.as_ref()) {
            warmup::apply(warmup, shared, &mut words, &folder)?;
            readable.push(shared.to_owned());
        }
        compile::run(
            launcher,
            words,
            language,
            language.toolchain().map_err(Failure::Judge)?,
            readable,
        )
    }
}

/// Returns whether `include` had anything for this language.
fn lay_over(files: &mut Vec<SourceFile>, include: &Path, language: &Language) -> Result<bool> {
    let Some(folder) = [language.code(), "default"]
        .map(|name| include.join(name))
        .into_iter()
        .find(|folder| folder.is_dir())
    else {
        return Ok(false);
    };
    let added = gather::files_at(&folder, true)?;
    files.retain(|file| !added.iter().any(|other| other.name == file.name));
    files.extend(added);
    Ok(true)
}

impl Plan {
    /// A problem's limits, with the allowance of this program's language.
    pub fn allow(&self, limits: Limits) -> Limits {
        self.language()
            .map_or(limits, |language| language.allow(limits))
    }

    pub fn language(&self) -> Option<&Language> {
        match &self.kind {
            Kind::Files(recipe) => Some(&recipe.language),
            Kind::Ready(_) => None,
        }
    }

    /// The files that it is made from.
    pub fn files(&self) -> Vec<&SourceFile> {
        match &self.kind {
            Kind::Files(recipe) => recipe.files.iter().map(|placed| &placed.file).collect(),
            Kind::Ready(_) => Vec::new(),
        }
    }
}

/// The text of a submission, as much as a report shows.
pub fn shown_sources(files: &[SourceFile]) -> Vec<SourceText> {
    let mut room = caps::SHOWN_SOURCE_BYTES;
    let shown = files.iter().filter_map(|file| {
        let source = gather::read_text(&file.path).filter(|_| room > 0)?;
        let text = text::excerpt(source.as_bytes(), room);
        room = room.saturating_sub(text.len().max(256));
        Some(SourceText {
            name: text::name(&file.name),
            text,
        })
    });
    shown.collect()
}
