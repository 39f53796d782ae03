//! How programs in one language are built and run, and with which of the user's tools.

mod define;
mod flags;
mod home;
mod probe;
mod settings;
mod table;
mod toolchain;
mod variants;

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use serde::Deserialize;

pub use settings::{KnownRight, LanguageSettings, Warmup};
pub use table::Languages;
pub use toolchain::Toolchain;

use super::lexer::{Family, Syntax};
use crate::base::model::Limits;
use crate::base::store::{Hasher, Key};
use probe::{Prober, Question};

#[derive(Clone)]
pub struct Language {
    pub name: String,
    pub title: String,
    pub syntax: &'static Syntax,
    fixed: Fixed,
    pub extensions: Vec<String>,
    /// Names that select it in a `#!` line.
    interpreters: Vec<String>,
    /// As it is written. [`Self::compile_command`] fits it to the installed compiler.
    pub compile: Vec<String>,
    pub run: Vec<String>,
    pub env: BTreeMap<String, String>,
    /// File names that are the entry point by convention.
    pub entry: Vec<String>,
    /// The words that begin an entry point. Empty where any file can be one.
    pub entry_words: String,
    time: (f64, Duration),
    memory: (f64, u64),
    pub compile_limits: Limits,
    pub warmup: Option<Warmup>,
    pub quick: QuickPaths,
    known_right: Option<KnownRight>,
    /// The built-in `compile` is in use, so its flags are ours to adapt.
    has_default_flags: bool,
    has_default_run: bool,
    /// The compiler and the interpreter, which a command may call through a wrapper.
    tools: Vec<String>,
    homes: Vec<Question>,
    version: Option<Question>,
    slow_version: bool,
    /// The settings files that have changed it, for messages.
    origins: Vec<String>,
    /// `None` for a language outside the table, which has no questions.
    prober: Option<Arc<Prober>>,
    toolchain: Arc<OnceLock<Result<Toolchain, String>>>,
}

/// What a built-in row says that no settings file can change.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Fixed {
    /// Its name in a Kattis package, where that is another.
    code: Option<String>,
    /// A command that compiles nothing, on which flags can be tried.
    trial: Vec<String>,
    quick: QuickPaths,
    /// A flag of `compile` under which a crash names the wrong line.
    blurs_lines: Option<String>,
    /// A tool that serves where its own is missing, and how to get that.
    stand_in: Option<[String; 2]>,
    /// Picks the folder, or a file in it, from what the built-in `home` prints.
    home_is: Option<String>,
    /// The name and the text of each file that its commands need beside a program.
    files: BTreeMap<String, String>,
}

/// The ways to save start-up time that suit a language's commands.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(default)]
pub struct QuickPaths {
    /// The standard headers that several programs begin with are compiled once.
    pub shared_headers: bool,
    /// The linker is spared the libraries that a C program cannot need.
    pub lean_link: bool,
    /// Several Java programs are compiled in one process.
    pub java_batch: bool,
    /// A case is a fork of an interpreter that has started and run nothing.
    pub python_fork: bool,
}

impl std::fmt::Debug for Language {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.name)
    }
}

impl Language {
    /// Its name in a Kattis package.
    pub fn code(&self) -> &str {
        self.fixed.code.as_deref().unwrap_or(&self.name)
    }

    pub fn family(&self) -> Family {
        self.syntax.family_with(&self.entry_words)
    }

    /// Whether their files are written alike.
    pub fn is_kin(&self, other: &Self) -> bool {
        self.name == other.name
            || (self.syntax.name == other.syntax.name && self.syntax.name != "other")
    }

    /// A problem's limits with this language's allowance.
    pub fn allow(&self, limits: Limits) -> Limits {
        Limits {
            time_ms: (limits.time().mul_f64(self.time.0) + self.time.1).as_millis().max(1) as u64,
            memory_bytes: (limits.memory_bytes as f64 * self.memory.0) as u64 + self.memory.1,
            ..limits
        }
    }

    pub fn own_files(&self) -> &BTreeMap<String, String> {
        &self.fixed.files
    }

    /// Whether a settings file has changed `compile` or `run`.
    pub fn has_own_commands(&self) -> bool {
        !(self.has_default_flags && self.has_default_run)
    }

    /// Whether what its compiler says of a program that it builds is worth showing.
    pub fn has_warnings(&self) -> bool {
        self.family() == Family::C
    }

    /// The file name and source of a program that reads a line and prints `ok`.
    pub fn known_right(&self) -> Option<(&str, &str)> {
        let program = self.known_right.as_ref()?;
        Some((&program.file, &program.source))
    }

    /// Looked for when first needed. An interrupted search is not remembered.
    pub fn toolchain(&self) -> Result<&Toolchain, String> {
        if self.toolchain.get().is_none() {
            let found = Toolchain::find(self);
            if found.is_err() && self.prober.as_ref().is_some_and(|prober| prober.is_interrupted())
            {
                return Err(probe::INTERRUPTED.to_owned());
            }
            let _ = self.toolchain.set(found);
        }
        self.toolchain.wait().as_ref().map_err(String::clone)
    }

    /// Stands for everything about the language and its toolchain that can change a build or a run.
    pub fn identity(&self) -> Result<Key, String> {
        // Every field is named, so that a new one cannot be left out by oversight.
        let Self {
            name,
            compile,
            run,
            env,
            compile_limits,
            warmup,
            quick,
            has_default_flags,
            // These have had their say in a build's files and a case's limits.
            title: _,
            syntax: _,
            fixed: _,
            extensions: _,
            interpreters: _,
            entry: _,
            entry_words: _,
            time: _,
            memory: _,
            known_right: _,
            has_default_run: _,
            // These have had theirs in the toolchain.
            tools: _,
            homes: _,
            version: _,
            slow_version: _,
            origins: _,
            prober: _,
            toolchain: _,
        } = self;
        let mut key = Hasher::new("language");
        key.bytes(self.toolchain()?.identity)
            .value((name, compile, run, env, compile_limits))
            .value((warmup, quick, has_default_flags));
        Ok(key.finish())
    }
}
