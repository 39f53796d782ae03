//! A built program, and the commands that start it.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use anyhow::{Context, Result};
use regex::bytes::Regex;

use super::Failure;
use super::compiler::{Invocation, Placeholders};
use super::tree::{self, BuiltFolder, WARNINGS};
use crate::base::model::{Limits, Part};
use crate::base::{caps, fs, text};
use crate::exec::{Command, Launcher, SCRATCH, Startup};
use crate::problem::solvers::Solver;
use crate::source::reading::Recipe;
use crate::system;

/// Some judges run a program in `/`, so that this name works there.
const RELATIVE_STDIN: &str = "dev/stdin";
/// A fork's objects lie at other addresses than a fresh interpreter's, and are collected at other
/// moments. Python shows that through these words, and in the order of a set of objects.
const SEES_MEMORY: &str = r"(?-u)\b(id|hash)\(|__del__|\b(weakref|tracemalloc|gc)\b";
const HAS_CLASS: &str = r"(?-u)\bclass\s|\bobject\(";
const HAS_SET: &str = r#"(?-u)set\b|\{[^{}:"']*(,|\sfor\s)[^{}:]*\}|\s\{\w+\}\s"#;

#[derive(Clone)]
pub struct Program {
    /// It runs among the files from [`Self::lay_out`].
    pub command: Arc<Command>,
    /// It runs from the cache, and leaves the working folder to a checker's files.
    pub as_tool: Arc<Command>,
    /// Where `command` takes a quick path, the one on which a failure is to be confirmed.
    pub plain: Option<Arc<Command>>,
    pub limits: Limits,
    pub folder: Option<BuiltFolder>,
    /// The folder among its files in which it starts.
    home: PathBuf,
    reads_relative_stdin: bool,
    /// What the compiler of C or C++ said, with the author's own file names. It is often empty.
    pub warnings: Arc<str>,
    /// It is part of casejudge, so a run that is not being timed needs no process.
    pub built_in: Option<(&'static Solver, Part)>,
}

impl Program {
    /// One that needed no build.
    pub(super) fn ready(
        command: Arc<Command>,
        limits: Limits,
        built_in: Option<(&'static Solver, Part)>,
    ) -> Self {
        Self {
            as_tool: Arc::clone(&command),
            command,
            plain: None,
            limits,
            folder: None,
            home: PathBuf::new(),
            reads_relative_stdin: false,
            warnings: Arc::default(),
            built_in,
        }
    }

    /// Leaves the quick path, and returns whether it was on one.
    pub fn make_plain(&mut self) -> bool {
        let Some(plain) = self.plain.take() else {
            return false;
        };
        self.command = plain;
        Arc::make_mut(&mut self.as_tool).start = Startup::Fresh;
        true
    }

    pub(super) fn of(
        recipe: &Recipe,
        built: BuiltFolder,
        limits: Limits,
        readable: &[PathBuf],
    ) -> Result<Self, Failure> {
        let language = &recipe.language;
        let words_in = |folder: &Path| {
            Placeholders::of(recipe, folder).with_memory(limits.memory_bytes).fill(&language.run)
        };
        let words = words_in(&built.path);
        let first = built.path.join(&recipe.home).join(&words[0]);
        let is_its_own =
            ["{folder}/", "./", "{output}"].iter().any(|start| language.run[0].starts_with(start));
        if is_its_own
            && !first.exists()
            && !first.with_extension(std::env::consts::EXE_EXTENSION).exists()
        {
            let name = text::name(first.file_name().unwrap_or_default());
            return Err(Failure::Compile(format!("the build made no program named {name}")));
        }
        let in_cache =
            Invocation { words, readable: [readable, std::slice::from_ref(&built.path)].concat() };
        let in_tree = Invocation { words: words_in(SCRATCH.as_ref()), readable: readable.to_vec() };
        let plain = Arc::new(in_tree.command(language, SCRATCH)?);
        let sources = own_sources(recipe);
        // Under a test framework, nothing lies where it would in a bare interpreter anyway.
        let forks = language.quick.python_fork
            && !(recipe.preload.is_empty() && could_tell_a_fork(&sources));
        let start = if forks { Startup::ForkedPython } else { Startup::Fresh };
        Ok(Self {
            command: Arc::new(Command {
                start,
                preload: recipe.preload.to_owned(),
                ..(*plain).clone()
            }),
            as_tool: Arc::new(Command { start, ..in_cache.command(language, SCRATCH)? }),
            plain: forks.then_some(plain),
            limits,
            warnings: std::fs::read_to_string(built.path.join(WARNINGS)).unwrap_or_default().into(),
            folder: Some(built),
            home: recipe.home.clone(),
            reads_relative_stdin: names_relative_stdin(&sources),
            built_in: None,
        })
    }

    /// Gives the launcher's next run a fresh copy of the build, with `scratch_bytes` to spare. Returns
    /// the folder in which it starts. Nothing is left there under the names that the case `reserves`.
    pub fn lay_out(
        &self,
        launcher: &mut Launcher,
        scratch_bytes: u64,
        reserves: &[&Path],
    ) -> Result<PathBuf> {
        let own_bytes = self.folder.as_ref().map_or(0, |built| built.bytes);
        let top = launcher.prepare_beside(own_bytes, scratch_bytes)?;
        let mut copy = || {
            self.folder.iter().try_for_each(|built| built.copy_to(&top))?;
            let home = launcher.enter(&self.home)?;
            if self.reads_relative_stdin {
                // A file of the program's own in that place stays.
                let _ = system::link_to_stdin(&home.join("dev/stdin"));
            }
            reserves.iter().try_for_each(|name| tree::clear(&home, name))?;
            io::Result::Ok(home)
        };
        copy().context("cannot copy the program's own files")
    }
}

fn own_sources(recipe: &Recipe) -> String {
    let is_own = |name: &Path| !fs::is_litter(name.as_os_str());
    let own =
        recipe.files.iter().filter(|file| file.is_code && !file.is_teachers && is_own(&file.name));
    let sources =
        own.flat_map(|own| fs::read_start(&own.file.path, caps::SOURCE_TEXT_BYTES as usize));
    sources.map(|source| text::lossy(&source) + "\n").collect()
}

fn names_relative_stdin(sources: &str) -> bool {
    let is_quoted = |at: usize| sources[..at].trim_end_matches("./").ends_with(['"', '\'', '`']);
    sources.match_indices(RELATIVE_STDIN).any(|(at, _)| is_quoted(at))
}

fn could_tell_a_fork(sources: &str) -> bool {
    static PATTERNS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
        [SEES_MEMORY, HAS_CLASS, HAS_SET].map(|each| Regex::new(each).expect("a fixed pattern"))
    });
    let [sees_memory, has_class, has_set] =
        PATTERNS.each_ref().map(|pattern| pattern.is_match(sources.as_bytes()));
    sees_memory || (has_class && has_set)
}
