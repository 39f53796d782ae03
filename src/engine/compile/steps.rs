//! One build, from the cache or from its compiler.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Context;

use super::builder::{Builder, Once};
use super::compiler::{self, Invocation, Placeholders};
use super::failure::Failure;
use super::program::Program;
use super::quick;
use super::rejections::REJECTED;
use super::spec::{BuildSpec, Kind};
use super::tree::{BuiltFolder, WARNINGS};
use crate::base::fs;
use crate::base::model::Limits;
use crate::base::store::Key;
use crate::exec::{Launcher, SCRATCH};
use crate::source::reading::Recipe;

impl Builder {
    /// `limits` are the problem's, before the language's allowance.
    pub fn build(
        &self,
        spec: &BuildSpec,
        limits: Limits,
        launcher: &mut Launcher,
    ) -> Result<Program, Failure> {
        match &spec.kind {
            Kind::Ready { command, built_in, .. } => {
                Ok(Program::ready(Arc::clone(command), limits, *built_in))
            }
            Kind::Files(recipe) => {
                let built = self.built_once(spec.key(), recipe, launcher)?;
                Program::of(recipe, built, recipe.language.allow(limits), &self.readable)
            }
        }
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
        let language = &recipe.language;
        self.finish_batch(key, recipe, launcher);
        if let Some(folder) = self.store.build(key) {
            log::debug!("cache hit: build {key}");
            let rejected = std::fs::read_to_string(folder.join(REJECTED));
            return rejected.map_or(Ok(folder), |message| Err(Failure::Compile(message)));
        }
        if language.compile.is_empty() {
            let lay_out = |folder: &Path| compiler::lay_out(recipe, folder);
            return Ok(self.store.add_build(key, lay_out)?);
        }
        let said = match self.compile(key, recipe, launcher) {
            Ok(said) => compiler::with_own_names(&said, recipe),
            Err(Failure::Compile(message)) => {
                let message = compiler::with_own_names(&message, recipe);
                self.rejections.add(language, key, &message, &self.store);
                return Err(Failure::Compile(message));
            }
            Err(failure) => return Err(failure),
        };
        self.rejections.compiler_works(language, &self.store);
        let built = launcher.top();
        Ok(self.store.add_build(key, |folder| {
            fs::copy_tree(&built, folder, &[compiler::TEMP, REJECTED, WARNINGS])?;
            if language.has_warnings() && !said.is_empty() {
                std::fs::write(folder.join(WARNINGS), &said)?;
            }
            Ok(())
        })?)
    }

    /// Returns what the compiler said. A failure counts only if it is the plain command's, and
    /// nothing disturbed the compiler. One that lacked something of the machine gives `JE`.
    fn compile(
        &self,
        key: Key,
        recipe: &Recipe,
        launcher: &mut Launcher,
    ) -> Result<String, Failure> {
        let warm = self.warm(key, recipe, launcher);
        let mut is_first_try = true;
        loop {
            let mut was_quick = false;
            let settled = launcher.settle(|launcher| {
                let mut compiler = self.prepare(recipe, launcher)?;
                was_quick = false;
                if std::mem::take(&mut is_first_try) {
                    was_quick = quick::lean_link(recipe, &mut compiler.words);
                    if let Some(warm) = &warm {
                        was_quick |= warm.help_compiler(recipe, &mut compiler, &launcher.top());
                    }
                }
                compiler::run(launcher, compiler, &recipe.language)
            });
            match settled {
                Ok(Ok(said)) => return Ok(said),
                _ if was_quick => {}
                Ok(failure) => return failure,
                Err(shortage) => {
                    return Err(Failure::Judge(format!("the compiler failed, and {shortage}")));
                }
            }
        }
    }

    /// Puts the sources in the working folder, and returns the plain command that compiles them.
    fn prepare(&self, recipe: &Recipe, launcher: &mut Launcher) -> Result<Invocation, Failure> {
        let steadying = self.steadying(&recipe.language, launcher);
        let folder = compiler::prepare(launcher)?;
        compiler::lay_out(recipe, &folder)
            .context("cannot copy the sources to a scratch folder")?;
        let words = recipe.language.compile_command().map_err(Failure::Judge)?;
        let starts_below = recipe.has_own_build && recipe.home != Path::new("");
        if starts_below {
            launcher.enter(&recipe.home).context("cannot make the program's folder")?;
        }
        let top = Path::new(if starts_below { SCRATCH } else { "." });
        let mut compiler = self.invocation(Placeholders::of(recipe, top).fill(&words));
        if let Some(object) = steadying {
            let name = Path::new(compiler::TEMP).join("steady.o");
            std::fs::copy(object, folder.join(&name)).context("cannot read the cache")?;
            compiler.words.push(name.into());
        }
        Ok(compiler)
    }
}
