//! Compiles several Java programs in one process, since starting `javac` is most of a build.
//!
//! Each has a compiler, a folder and a class path of its own, and none of their code runs. A program
//! that fails, or that is not reached because another took all the time, is then built alone.

use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result};

use super::sharing::{JavaBatch, Pending, Turn};
use crate::base::fs;
use crate::base::store::Key;
use crate::engine::compile::Builder;
use crate::engine::compile::compiler::{self, Placeholders};
use crate::engine::compile::spec::Kind;
use crate::exec::Launcher;
use crate::source::reading::Recipe;

const FEWEST: usize = 3;
/// So many small programs take a tenth of one compiler's time limit.
const MOST: usize = 32;
const COMMAND: [&str; 8] = [
    "java",
    "-XX:+UseSerialGC",
    "-XX:TieredStopAtLevel=1",
    "-XX:-UsePerfData",
    "-Xss64m",
    "-Xmn64m",
    "-Xmx1g",
    "Batch.java",
];

impl Builder {
    pub(super) fn plan_batches(&self, builds: &[Pending]) -> Vec<(Key, Turn)> {
        // With many workers, small batches end sooner than one large one.
        let size = (2 * builds.len()).div_ceil(self.sharing.jobs).min(MOST);
        let mut turns = Vec::new();
        if !builds[0].recipe.language.quick.java_batch {
            return turns;
        }
        let mut batches = self.sharing.batches.lock().unwrap();
        for members in builds.chunks(size).filter(|members| members.len() >= FEWEST) {
            let batch = Arc::new(JavaBatch {
                members: members.iter().map(|build| Arc::clone(build.spec)).collect(),
                ended: OnceLock::new(),
            });
            for (at, member) in batch.members.iter().enumerate() {
                batches.insert(member.key(), Arc::clone(&batch));
                turns.push((member.key(), if at == 0 { Turn::First } else { Turn::Waiting }));
            }
        }
        turns
    }

    /// Sees to it that the batch which holds this build, if one does, has put its work in the cache.
    pub(in crate::engine::compile) fn finish_batch(
        &self,
        build: Key,
        recipe: &Recipe,
        launcher: &mut Launcher,
    ) {
        let Some(batch) = self.sharing.batches.lock().unwrap().remove(&build) else {
            return;
        };
        batch.ended.get_or_init(|| {
            if let Err(error) = self.compile_batch(&batch, recipe, launcher) {
                log::debug!("a batch of Java builds was given up: {error:#}");
            }
        });
    }

    fn compile_batch(
        &self,
        batch: &JavaBatch,
        any: &Recipe,
        launcher: &mut Launcher,
    ) -> Result<()> {
        let folder = compiler::prepare(launcher)?;
        std::fs::write(folder.join("Batch.java"), include_str!("Batch.java"))?;
        for (at, member) in batch.members.iter().enumerate() {
            let Kind::Files(recipe) = &member.kind else {
                continue;
            };
            let own = at.to_string();
            compiler::lay_out(recipe, &folder.join(&own))?;
            let arguments = compilers_arguments(recipe, Path::new(&own));
            std::fs::write(folder.join(own + ".arguments"), arguments.as_encoded_bytes())?;
        }
        let words = COMMAND.map(OsString::from).into();
        let outcome = compiler::run(launcher, self.invocation(words), &any.language);
        for (at, member) in batch.members.iter().enumerate() {
            if folder.join(format!("{at}.built")).exists() {
                let built = folder.join(at.to_string());
                let keep = |stored: &Path| fs::copy_tree(&built, stored, &[]);
                self.store.add_build(member.key(), keep)?;
                self.rejections.compiler_works(&any.language, &self.store);
            }
        }
        outcome.ok().map(drop).context("the compiler did not reach the end")
    }
}

/// Those of the plain command, less the ones for its JVM, with a NUL between them.
fn compilers_arguments(recipe: &Recipe, folder: &Path) -> OsString {
    let mut words = recipe.language.compile[1..].to_vec();
    words.retain(|word| !word.starts_with("-J"));
    Placeholders::of(recipe, folder).fill(&words).join(OsStr::new("\0"))
}
