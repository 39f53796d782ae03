//! Shared work that makes a compiler quicker, such as a precompiled header.
//!
//! It is made from our own files only and is read-only afterwards, so no submission affects another.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result};

use super::compile::{self, Placeholders};
use super::recipe::Recipe;
use super::{BuildSpec, Builder, Failure, Kind, Once};
use crate::config::Warmup;
use crate::exec::Launcher;
use crate::fs;
use crate::store::Key;

#[derive(Default)]
pub struct Warmups(Mutex<HashMap<Key, Demand>>);

#[derive(Default)]
struct Demand {
    builds: HashSet<Key>,
    is_begun: bool,
    folder: Once<Option<PathBuf>>,
}

impl Builder {
    fn warmup_key<'a>(&self, recipe: &'a Recipe) -> Option<(Key, &'a Warmup)> {
        let warmup = recipe.language.warmup.as_ref().filter(|_| recipe.warms)?;
        Some((
            Key::of(&(
                self.surroundings,
                super::spec::identity(&recipe.language).ok()?,
                warmup,
            ))
            .ok()?,
            warmup,
        ))
    }

    /// Announces builds to come, and returns the order to do them in: first one of those that
    /// need each warm-up, then the others, and last the rest, whose warm-up is over by then.
    pub fn expect(&self, specs: &[Option<&Arc<BuildSpec>>]) -> Vec<usize> {
        let mut demands = self.warmups.0.lock().unwrap();
        let mut rank = |spec: &Arc<BuildSpec>| {
            let Kind::Files(recipe) = &spec.kind else {
                return None;
            };
            let (key, warmup) = self
                .warmup_key(recipe)
                .filter(|_| !self.store.has_build(spec.key()))?;
            let demand = demands.entry(key).or_default();
            demand.builds.insert(spec.key());
            Some(if demand.builds.len() == 1 {
                0
            } else {
                100 - warmup.from.min(98)
            })
        };
        let ranks: Vec<usize> = specs
            .iter()
            .map(|spec| spec.and_then(&mut rank).unwrap_or(1))
            .collect();
        let mut order: Vec<usize> = (0..specs.len()).collect();
        order.sort_by_key(|&at| ranks[at]);
        order
    }

    /// `None` where a warm-up does not apply, does not pay or does not work.
    pub(super) fn warm_folder(&self, recipe: &Recipe, launcher: &mut Launcher) -> Option<PathBuf> {
        let (key, warmup) = self.warmup_key(recipe)?;
        let mut demands = self.warmups.0.lock().unwrap();
        let demand = demands.entry(key).or_default();
        let (pays, folder) = (
            demand.builds.len().max(1) >= warmup.from,
            Arc::clone(&demand.folder),
        );
        // Rather than wait for another worker's warm-up, a build that can do without it goes ahead.
        let is_optional = warmup.copy.is_none() && warmup.run_flags.is_empty();
        if std::mem::replace(&mut demand.is_begun, true)
            && is_optional
            && !self.store.has_build(key)
        {
            return None;
        }
        drop(demands);
        let make = || {
            pays.then(|| self.warm_up(key, warmup, recipe, launcher).ok())
                .flatten()
        };
        folder
            .get_or_init(|| self.store.build(key).or_else(make))
            .clone()
    }

    fn warm_up(
        &self,
        key: Key,
        warmup: &Warmup,
        recipe: &Recipe,
        launcher: &mut Launcher,
    ) -> Result<PathBuf, Failure> {
        let (language, folder) = (&recipe.language, compile::prepare(launcher)?);
        for (name, text) in &warmup.files {
            fs::write(&folder.join(name), text.as_bytes())?;
        }
        let output = warmup.output.as_deref().unwrap_or(".tmp/output");
        let placeholders = Placeholders {
            sources: warmup.sources.iter().map(OsString::from).collect(),
            single: vec![("output", output.into())],
        };
        let toolchain = language.toolchain().map_err(Failure::Judge)?;
        compile::run(
            launcher,
            placeholders.fill(&language.compile),
            language,
            toolchain,
            self.readable.clone(),
        )?;
        if !warmup.then.is_empty() {
            launcher.keep();
            let mut words = placeholders.fill(&warmup.then);
            words[0] = which::which(&words[0])
                .context("cannot find the warm-up's command")?
                .into();
            compile::run(launcher, words, language, toolchain, self.readable.clone())?;
        }
        Ok(self
            .store
            .add_build(key, |shared| fs::copy_tree(&folder, shared, &[]))?)
    }
}

pub fn apply(
    warmup: &Warmup,
    shared: &Path,
    words: &mut Vec<OsString>,
    folder: &Path,
) -> Result<()> {
    words.extend(filled(&warmup.flags, shared));
    let copied = warmup
        .copy
        .iter()
        .try_for_each(|part| fs::copy_tree(&shared.join(part), &folder.join(part), &[]));
    copied.context("cannot copy the compiler's cache")
}

pub fn filled(flags: &[String], shared: &Path) -> Vec<OsString> {
    Placeholders {
        sources: Vec::new(),
        single: vec![("shared", shared.into())],
    }
    .fill(flags)
}
