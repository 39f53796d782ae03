//! A built program, and the commands that start it.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::compiler::{Invocation, Placeholders};
use super::quick::{QUICK_CLASSES, Warm};
use super::recipe::Recipe;
use super::{Failure, WARNINGS};
use crate::base::model::{Limits, Part};
use crate::base::store::{Hasher, Key};
use crate::exec::{Command, SCRATCH, Start};
use crate::problem::solvers::Solver;

#[derive(Clone)]
pub struct Program {
    pub command: Arc<Command>,
    /// Where `command` takes a quick path, the one on which a failure is to be confirmed.
    pub plain: Option<Arc<Command>>,
    pub limits: Limits,
    /// Where its files lie, which means nothing to its author.
    pub folder: Option<BuiltFolder>,
    /// What the compiler of C or C++ said, with the author's own file names. It is often empty.
    pub warnings: Arc<str>,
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
    pub(super) fn new(path: PathBuf) -> Self {
        let stamp = Hasher::new("built").stamps(&path).finish();
        Self { path, stamp }
    }

    pub fn is_intact(&self) -> bool {
        Self::new(self.path.clone()).stamp == self.stamp
    }
}

impl Program {
    /// One that needed no build.
    pub fn ready(command: Arc<Command>, limits: Limits) -> Self {
        Self {
            command,
            plain: None,
            limits,
            folder: None,
            warnings: Arc::default(),
            built_in: None,
        }
    }

    /// Leaves the quick path, and returns whether it was on one.
    pub fn make_plain(&mut self) -> bool {
        let Some(plain) = self.plain.take() else {
            return false;
        };
        self.command = plain;
        true
    }

    pub(super) fn of(
        recipe: &Recipe,
        built: BuiltFolder,
        warm: Option<Warm>,
        limits: Limits,
        readable: &[PathBuf],
    ) -> Result<Self, Failure> {
        let (language, folder) = (&recipe.language, &built.path);
        let placeholders = Placeholders::of(recipe, folder).with_memory(limits.memory_bytes);
        let plain = Invocation {
            words: placeholders.fill(&language.run),
            readable: readable.iter().chain([folder]).cloned().collect(),
        };
        let mut quick = plain.clone();
        if let Some(warm) = warm {
            warm.help_program(&mut quick);
        }
        if language.quick.java_batch {
            prefer_quick_classes(&mut quick.words, folder);
        }
        let plain = plain.command(language, SCRATCH)?;
        let mut quick = quick.command(language, SCRATCH)?;
        if language.quick.python_fork {
            quick.start = Start::ForkedPython;
        }
        let warnings = std::fs::read_to_string(folder.join(WARNINGS)).unwrap_or_default();
        Ok(Self {
            plain: (plain != quick).then(|| Arc::new(plain)),
            command: Arc::new(quick),
            limits,
            folder: Some(built),
            warnings: warnings.into(),
            built_in: None,
        })
    }
}

fn prefer_quick_classes(words: &mut [OsString], folder: &Path) {
    let classes = folder.join(QUICK_CLASSES);
    if let Some(at) = words.iter().position(|word| word == "-cp")
        && classes.is_dir()
    {
        words[at + 1] = OsString::from_iter([
            classes.as_os_str(),
            crate::base::system::LIST_SEPARATOR.as_ref(),
            &words[at + 1],
        ]);
    }
}
