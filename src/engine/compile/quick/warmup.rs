//! One run of a compiler whose leavings make later runs quicker, such as a precompiled header.
//!
//! It is made from our own files only and is read-only afterwards, so no submission affects another.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;

use anyhow::Result;

use super::headers;
use super::sharing::{Pending, Turn, WarmupState};
use crate::base::fs;
use crate::base::store::Key;
use crate::engine::compile::compiler::{self, Invocation, Placeholders};
use crate::engine::compile::{Builder, Failure};
use crate::exec::Launcher;
use crate::source::language::Language;
use crate::source::language::Warmup;
use crate::source::reading::Recipe;

/// A warm-up that has been done.
pub struct Warm {
    warmup: Warmup,
    folder: PathBuf,
}

impl Builder {
    /// The warm-up that would serve a build, and its key.
    fn warmup_for(&self, build: Key, recipe: &Recipe) -> Option<(Key, Warmup)> {
        let language = &recipe.language;
        let warmup = match language.quick.shared_headers {
            false => language.warmup.clone()?,
            true => {
                let chosen = self.sharing.headers.lock().unwrap().get(&build).cloned();
                // One that an earlier class left in the cache still serves a lone program.
                let from = if chosen.is_some() { 1 } else { usize::MAX };
                let set = chosen.unwrap_or_else(|| headers::of_program(recipe));
                if set.is_empty() {
                    return None;
                }
                Warmup { from, ..headers::warmup(&set) }
            }
        };
        // The language's own warm-up is part of its identity.
        let spec = (self.surroundings, language.identity().ok()?, &warmup.files);
        Some((Key::of(&spec).ok()?, warmup))
    }

    fn progress(&self, warmup: Key) -> Arc<WarmupState> {
        let mut warmups = self.sharing.warmups.lock().unwrap();
        Arc::clone(warmups.entry(warmup).or_default())
    }

    pub(super) fn plan_warmups(&self, builds: &[Pending]) -> Vec<(Key, Turn)> {
        let mut demands = HashMap::<Key, (Warmup, Vec<Key>)>::new();
        for build in builds {
            if let Some((key, warmup)) = self.warmup_for(build.spec.key(), build.recipe) {
                let (_, users) = demands.entry(key).or_insert((warmup, Vec::new()));
                users.push(build.spec.key());
            }
        }
        let mut turns = Vec::new();
        for (key, (warmup, users)) in demands {
            if users.len() >= warmup.from {
                self.progress(key).pays.store(true, SeqCst);
                let later = if is_worth_a_wait(&warmup) { Turn::Waiting } else { Turn::Last };
                turns.push((users[0], Turn::First));
                turns.extend(users[1..].iter().map(|&user| (user, later)));
            }
        }
        turns
    }

    /// `None` where a warm-up does not apply, does not pay or does not work.
    pub(in crate::engine::compile) fn warm(
        &self,
        build: Key,
        recipe: &Recipe,
        launcher: &mut Launcher,
    ) -> Option<Warm> {
        let (key, warmup) = self.warmup_for(build, recipe)?;
        let progress = self.progress(key);
        let pays = warmup.from == 1 || progress.pays.load(SeqCst);
        if !self.store.has_build(key) {
            let is_under_way = pays && progress.is_begun.swap(true, SeqCst);
            if !pays || (is_under_way && !is_worth_a_wait(&warmup)) {
                return None;
            }
        }
        let folder = progress.folder.get_or_init(|| {
            self.store.build(key).or_else(|| {
                let made = self.warm_up(key, &warmup, &recipe.language, launcher);
                made.inspect_err(|failure| log::debug!("a warm-up failed: {failure:?}")).ok()
            })
        });
        Some(Warm { folder: folder.clone()?, warmup })
    }

    /// The object made from `steady.c`. It is no quick path: every build with our commands gets it.
    pub(in crate::engine::compile) fn steadying(
        &self,
        language: &Language,
        launcher: &mut Launcher,
    ) -> Option<PathBuf> {
        const OBJECT: &str = "steady.o";
        if !language.has_warnings() || language.has_own_commands() {
            return None;
        }
        let warmup = Warmup {
            files: [("steady.c".to_owned(), include_str!("steady.c").to_owned())].into(),
            sources: ["-w", "-c", "steady.c"].map(str::to_owned).into(),
            output: Some(OBJECT.to_owned()),
            ..Warmup::default()
        };
        let key = Key::of(&(language.identity().ok()?, &warmup.files)).ok()?;
        let progress = self.progress(key);
        let mut make = || {
            self.store.build(key).or_else(|| self.warm_up(key, &warmup, language, launcher).ok())
        };
        // The cache may be cleared at any time, and a failure must not last.
        let known = progress
            .folder
            .get_or_init(&mut make)
            .clone()
            .filter(|folder| folder.join(OBJECT).exists());
        Some(known.or_else(make)?.join(OBJECT))
    }

    fn warm_up(
        &self,
        key: Key,
        warmup: &Warmup,
        language: &Language,
        launcher: &mut Launcher,
    ) -> Result<PathBuf, Failure> {
        let folder = compiler::prepare(launcher)?;
        for (name, text) in &warmup.files {
            fs::write(&folder.join(name), text.as_bytes())?;
        }
        let output = warmup.output.as_deref().unwrap_or(".tmp/output");
        let placeholders = Placeholders {
            sources: warmup.sources.iter().map(OsString::from).collect(),
            single: vec![("output", output.into()), ("folder", ".".into())],
        };
        let words = placeholders.fill(&language.compile_command().map_err(Failure::Judge)?);
        if !words.is_empty() {
            compiler::run(launcher, self.invocation(words), language)?;
        }
        let keep = |shared: &Path| fs::copy_tree(&folder, shared, &[]);
        Ok(self.store.add_build(key, keep)?)
    }
}

/// A build can do without a header, but not without Go's library.
fn is_worth_a_wait(warmup: &Warmup) -> bool {
    warmup.copy.is_some()
}

impl Warm {
    /// Returns whether it changed the compiler's command or its working folder, `folder`.
    pub fn help_compiler(&self, recipe: &Recipe, compiler: &mut Invocation, folder: &Path) -> bool {
        let Warmup { flags, copy, .. } = &self.warmup;
        let is_header = recipe.language.quick.shared_headers;
        if is_header && headers::may_be_shadowed(recipe, &compiler.words) {
            return false;
        }
        if !flags.is_empty() {
            compiler.words.extend(self.filled(flags));
            compiler.readable.push(self.folder.clone());
        }
        if let Some(part) = copy {
            // A copy that is not whole makes the build slow, or makes it fail and be done again.
            let _ = fs::copy_tree(&self.folder.join(part), &folder.join(part), &[]);
        }
        copy.is_some() || !flags.is_empty()
    }

    fn filled(&self, flags: &[String]) -> Vec<OsString> {
        let placeholders = Placeholders {
            sources: Vec::new(),
            single: vec![("shared", self.folder.clone().into())],
        };
        placeholders.fill(flags)
    }
}
