//! From source to a program that can be started. Nothing is built twice.

mod compile;
mod gather;
mod recipe;
pub mod scan;
mod spec;
mod warmup;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use anyhow::{Context, Result};

use crate::exec::{Command, Launcher};
use crate::fs;
use crate::language::Languages;
use crate::model::{Hold, Limits, Part, Sandbox, State};
use crate::solvers::Solver;
use crate::store::{Hasher, Key, Store};
use compile::Placeholders;
pub use gather::{files_at, shown_sources};
use recipe::Recipe;
pub use spec::{BuildSpec, Options, Role};
use spec::{Copies, Kind};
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
    Unclear(Hold),
    /// Not the author's fault.
    Judge(String),
    Cancelled,
}

impl From<anyhow::Error> for Failure {
    fn from(error: anyhow::Error) -> Self {
        Self::Judge(format!("{error:#}"))
    }
}

impl From<Failure> for State {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Compile(words) | Failure::Strained(words) => Self::CompileError(words),
            Failure::Unclear(hold) => Self::Held(hold),
            Failure::Judge(cause) => Self::Fault(cause),
            Failure::Cancelled => Self::Unfinished,
        }
    }
}

#[derive(Clone)]
pub struct Program {
    pub command: Arc<Command>,
    pub limits: Limits,
    /// Where its files lie, which means nothing to its author.
    pub folder: Option<BuiltFolder>,
    /// It is part of casejudge, so a run that is not being timed needs no process.
    pub built_in: Option<(&'static Solver, Part)>,
}

/// A build in the cache, which someone else may clear at any time.
#[derive(Clone)]
pub struct BuiltFolder {
    pub path: PathBuf,
    stamp: Key,
}

impl BuiltFolder {
    fn new(path: PathBuf) -> Self {
        let stamp = Hasher::new("built").stamps(&path).finish();
        Self { path, stamp }
    }

    pub fn is_intact(&self) -> bool {
        Self::new(self.path.clone()).stamp == self.stamp
    }
}

type Once<T> = Arc<OnceLock<T>>;

pub struct Builder {
    pub languages: Languages,
    pub store: Store,
    /// `--allow-read`.
    readable: Vec<PathBuf>,
    /// Stands for all that every build depends on.
    surroundings: Key,
    copies: Copies,
    warmups: Warmups,
    built: Mutex<HashMap<Key, Once<Result<BuiltFolder, Failure>>>>,
}

impl Builder {
    /// Sources are copied into `private`, which no program may be able to read.
    pub fn new(
        languages: Languages,
        store: Store,
        level: Sandbox,
        readable: Vec<PathBuf>,
        private: &Path,
    ) -> Self {
        let mut surroundings = Hasher::new("surroundings");
        surroundings.value((level, &readable));
        for folder in readable
            .iter()
            .map(PathBuf::as_path)
            .chain([Path::new("/usr/local/include")])
        {
            surroundings.stamps(folder);
        }
        Self {
            languages,
            store,
            readable,
            surroundings: surroundings.finish(),
            copies: Copies::new(private),
            warmups: Warmups::default(),
            built: Mutex::default(),
        }
    }

    /// `limits` are the problem's, before the language's allowance.
    pub fn build(
        &self,
        spec: &BuildSpec,
        limits: Limits,
        launcher: &mut Launcher,
    ) -> Result<Program, Failure> {
        let recipe = match &spec.kind {
            Kind::Files(recipe) => recipe,
            Kind::Ready {
                command, built_in, ..
            } => {
                return Ok(Program {
                    command: Arc::clone(command),
                    limits,
                    folder: None,
                    built_in: *built_in,
                });
            }
        };
        let built = self.built_once(spec.key(), recipe, launcher)?;
        let folder = &built.path;
        let language = &recipe.language;
        let limits = language.allow(limits);
        let mut words = Placeholders::of(recipe, folder)
            .with_memory(limits.memory_bytes)
            .fill(&language.run);
        let mut readable = Vec::from_iter(self.readable.iter().chain([folder]).cloned());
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
            folder: Some(built),
            built_in: None,
        })
    }

    fn built_once(
        &self,
        key: Key,
        recipe: &Recipe,
        launcher: &mut Launcher,
    ) -> Result<BuiltFolder, Failure> {
        let mut built = self.built.lock().unwrap();
        let once = built.entry(key).or_default();
        if matches!(once.get(), Some(Ok(folder)) if !folder.is_intact()) {
            *once = Once::default();
        }
        let once = Arc::clone(once);
        drop(built);
        let build = || self.folder_for(key, recipe, launcher).map(BuiltFolder::new);
        once.get_or_init(build).clone()
    }

    fn folder_for(
        &self,
        key: Key,
        recipe: &Recipe,
        launcher: &mut Launcher,
    ) -> Result<PathBuf, Failure> {
        if let Some(folder) = self.store.build(key) {
            log::debug!("cache hit: build {key}");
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

    /// A compiler that may have been disturbed runs again. One that lacked something gives `JE`.
    fn compile(
        &self,
        recipe: &Recipe,
        shared: Option<&Path>,
        launcher: &mut Launcher,
    ) -> Result<(), Failure> {
        let settled = launcher.settle(|launcher| self.compile_once(recipe, shared, launcher));
        settled
            .map_err(|shortage| Failure::Judge(format!("the compiler failed, and {shortage}")))?
    }

    fn compile_once(
        &self,
        recipe: &Recipe,
        shared: Option<&Path>,
        launcher: &mut Launcher,
    ) -> Result<(), Failure> {
        let (language, folder) = (&recipe.language, compile::prepare(launcher)?);
        compile::lay_out(recipe, &folder).context("cannot copy the sources to a scratch folder")?;
        let mut words = Placeholders::of(recipe, Path::new(".")).fill(&language.compile);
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
