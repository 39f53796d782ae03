//! Proves the toolchain before a failure is charged to anyone: a program that is known to be right must
//! build and run with the same compiler, flags, limits and confinement.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock};

use anyhow::Context;

use super::compile::{self, Failure, Role};
use super::judge::{Action, Worker};
use super::paths::Paths;
use super::plan::JobSpec;
use super::{Engine, Job, Options};
use crate::base::model::{Limits, Outcome, Reason, Source, SourceFile, State, Verdict};
use crate::base::store::Key;
use crate::problem::{Building, Case, Judging};
use crate::source::language::Language;

/// A busy machine may stall even a tiny program, but not this many times in a row.
const TRIES: usize = 3;

#[derive(Clone, Debug, PartialEq)]
pub enum Proof {
    Sound,
    /// With the compiler's words.
    DoesNotBuild(String),
    DoesNotRun(String),
    /// The machine kept it from being built, so nothing is shown either way.
    Prevented(String),
    /// The language has no known-right program.
    Unavailable,
}

impl Proof {
    /// Why a compile error is not the author's, if it is not.
    fn against_compile_error(&self) -> Option<&str> {
        match self {
            Self::DoesNotBuild(said) | Self::Prevented(said) => Some(said),
            Self::Sound | Self::DoesNotRun(_) | Self::Unavailable => None,
        }
    }

    /// Why the failed cases of a program that did build are not the author's, if they are not.
    fn against_failed_cases(&self, language: &Language) -> Option<&str> {
        match self {
            // The user's commands build that program, so they are made for others than ours.
            Self::DoesNotBuild(_) if language.has_own_commands() => None,
            Self::DoesNotBuild(said) | Self::DoesNotRun(said) | Self::Prevented(said) => Some(said),
            Self::Sound | Self::Unavailable => None,
        }
    }
}

#[derive(Default)]
pub struct Proofs(Mutex<HashMap<Key, Arc<OnceLock<Proof>>>>);

/// What a proof is asked to show.
#[derive(Clone, Copy, PartialEq)]
enum Claim {
    /// The compiler works today, whatever the cache remembers of it.
    CompilerNow,
    Run,
}

impl Job<'_> {
    fn language(&self) -> Option<&Language> {
        self.program.as_ref()?.as_ref().ok()?.language()
    }

    pub(super) fn is_trusted(&self, options: Options) -> bool {
        options.trusts_own_commands && self.language().is_some_and(Language::has_own_commands)
    }
}

impl Engine {
    /// Why a job's failed case is not its author's doing, if it is not.
    pub(super) fn against_failed_case(&self, job: &Job, worker: &mut Worker) -> Option<Reason> {
        let language = job.language()?;
        Some(unproven(
            language,
            "run",
            self.proof(job, Claim::Run, worker).against_failed_cases(language)?,
        ))
    }

    fn against_compile_error(
        &self,
        job: &Job,
        is_marked: bool,
        worker: &mut Worker,
    ) -> Option<Reason> {
        // A rejection is stored only once its compiler has built something else.
        if self.builder.store.has_build(job.program.as_ref()?.as_ref().ok()?.key()) {
            return None;
        }
        // Marks are worth a second of compiling; a learner's next try is not.
        let proof =
            self.proof(job, if is_marked { Claim::CompilerNow } else { Claim::Run }, worker);
        Some(unproven(job.language()?, "compile", proof.against_compile_error()?))
    }

    /// A compile error stands only if a right program builds.
    pub(super) fn proven(
        &self,
        failure: Failure,
        job: &Job,
        options: Options,
        worker: &mut Worker,
    ) -> Failure {
        let is_charged = matches!(failure, Failure::Compile(_) | Failure::Strained(_))
            && !job.is_trusted(options);
        let against = is_charged.then(|| self.against_compile_error(job, options.reuse, worker));
        against.flatten().map_or(failure, |reason| Failure::Judge(reason.to_string()))
    }

    /// The proof that [`Options::trusts_own_commands`] has put off.
    pub fn against_own_commands(&self, job: &Job, outcome: &Outcome) -> Option<Reason> {
        job.language().filter(|language| language.has_own_commands())?;
        self.with_worker(|worker| match outcome.state {
            State::CompileError(_) => self.against_compile_error(job, true, worker),
            _ => self.against_failed_case(job, worker),
        })
    }

    /// Made once for each language and set of limits, and only when a failure calls for it.
    fn proof(&self, job: &Job, claim: Claim, worker: &mut Worker) -> Proof {
        let Some((language, building)) = job.language().zip(job.proven_under) else {
            return Proof::Unavailable;
        };
        let limits = Limits { output_bytes: None, ..job.extent.limits };
        let Ok(key) = Key::of(&(language.identity().ok(), limits, claim == Claim::Run)) else {
            return Proof::Unavailable;
        };
        let once = Arc::clone(self.proofs.0.lock().unwrap().entry(key).or_default());
        let prove = || {
            let proof = match self.try_known_right(building, language, limits, claim, worker) {
                Ok(proof) => proof,
                Err(Failure::Compile(words) | Failure::Strained(words)) => {
                    Proof::DoesNotBuild(words)
                }
                Err(failure) => Proof::Prevented(
                    State::from(failure).message().unwrap_or("interrupted").to_owned(),
                ),
            };
            log::debug!("proof of {}: {proof:?}", language.name);
            proof
        };
        once.get_or_init(prove).clone()
    }

    fn try_known_right(
        &self,
        like: &Building,
        language: &Language,
        limits: Limits,
        claim: Claim,
        worker: &mut Worker,
    ) -> Result<Proof, Failure> {
        let Some((name, source)) = language.known_right() else {
            return Ok(Proof::Unavailable);
        };
        // An unused file that differs each time makes this a build that the cache does not have.
        let stamp =
            (claim == Claim::CompilerNow).then(|| format!("{:?}", std::time::SystemTime::now()));
        let texts = [source, "1\n", "ok\n", &stamp.unwrap_or_default()];
        let kept = texts
            .iter()
            .map(|text| self.keep(text.as_bytes()))
            .collect::<anyhow::Result<Vec<_>>>()
            .context("cannot write a temporary file")?;
        let file =
            |name: &str, at: usize| SourceFile { name: name.into(), path: kept[at].to_path_buf() };
        let files = Source::Files(vec![file(name, 0), file("stamp.txt", 3)]);
        let building = Building {
            tables: like.tables.clone(),
            origin: like.origin.clone(),
            ..Building::default()
        };
        let options = compile::Options {
            role: Role::Submission,
            language: Some(&language.name),
            entry: None,
            building: &building,
        };
        let cases =
            [Case::new("proof", kept[1].to_path_buf(), kept[2].to_path_buf(), &Arc::default())];
        let program =
            self.builder.readings(&files, &options, &cases)?.candidates[0].ways[0].clone();
        let (problem, judging) = ("proof".into(), Judging::default());
        let spec = JobSpec::of(&Job::new(
            (&problem, "a right program"),
            Action::Judge,
            program,
            &judging,
            &cases,
            limits,
        ))?;
        // Failures are confirmed on the plain path, so that is the one to prove.
        let ready = Paths::new(self.make_ready(&spec, worker)?).plain;
        let mut complaint = String::new();
        for _ in 0..TRIES {
            let result = ready.perform(worker, &cases[0]);
            if result.verdict == Verdict::Ac {
                return Ok(Proof::Sound);
            }
            complaint = format!("{}: {}\n{}", result.verdict, result.words(), result.stderr());
        }
        Ok(Proof::DoesNotRun(complaint))
    }
}

fn unproven(language: &Language, does: &str, said: &str) -> Reason {
    Reason::Unproven {
        language: language.title.clone(),
        does: does.to_owned(),
        said: said.trim().to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_compile_error_stands_only_if_a_right_program_was_built() {
        let said = || "no space left".to_owned();
        assert!(Proof::Prevented(said()).against_compile_error().is_some());
        assert!(Proof::DoesNotBuild(said()).against_compile_error().is_some());
        assert!(Proof::DoesNotRun(said()).against_compile_error().is_none());
    }
}
