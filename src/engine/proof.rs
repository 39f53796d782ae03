//! Proves the bench before a failure is charged to anyone: a program that is known to be right must
//! build and run with the same toolchain, flags, limits and confinement.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex, OnceLock};

use anyhow::Context;

use super::plan::JobSpec;
use super::{Engine, Job, Options};
use crate::base::model::{CaseResult, Limits, Outcome, Reason, Source, SourceFile, State, Verdict};
use crate::base::store::Key;
use crate::engine::compile::Failure;
use crate::engine::judge::{Action, Worker};
use crate::problem::{Building, Case, Problem, Solution};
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
pub enum Stage {
    /// The compiler works today, whatever the cache remembers of it.
    CompilerNow,
    Run,
}

impl Engine {
    /// Made once for each language and set of limits, and only when a failure calls for it.
    pub(super) fn proof(
        &self,
        job: &Job,
        spec: &JobSpec,
        stage: Stage,
        worker: &mut Worker,
    ) -> Proof {
        let Some(language) = language_of(spec) else {
            return Proof::Unavailable;
        };
        let limits = Limits { output_bytes: None, ..job.limits };
        let Ok(key) = Key::of(&(language.identity().ok(), limits, stage == Stage::Run)) else {
            return Proof::Unavailable;
        };
        let once = Arc::clone(self.proofs.0.lock().unwrap().entry(key).or_default());
        let prove = || {
            let proof = match self.try_known_right(job.problem, language, limits, stage, worker) {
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
        like: &Problem,
        language: &Language,
        limits: Limits,
        stage: Stage,
        worker: &mut Worker,
    ) -> Result<Proof, Failure> {
        let Some((name, source)) = language.known_right() else {
            return Ok(Proof::Unavailable);
        };
        // An unused file that differs each time makes this a build that the cache does not have.
        let stamp =
            (stage == Stage::CompilerNow).then(|| format!("{:?}", std::time::SystemTime::now()));
        let texts = [source, "1\n", "ok\n", &stamp.unwrap_or_default()];
        let kept = texts
            .iter()
            .map(|text| self.keep(text.as_bytes()))
            .collect::<anyhow::Result<Vec<_>>>()
            .context("cannot write a temporary file")?;
        let file =
            |name: &str, at: usize| SourceFile { name: name.into(), path: kept[at].to_path_buf() };
        let files = Source::Files(vec![file(name, 0), file("stamp.txt", 3)]);
        let solution = Solution {
            language: Some(language.name.clone()),
            ..Solution::new("a right program", files)
        };
        let problem = Problem {
            name: format!("{} (proof)", like.name).into(),
            cases: vec![Case::new(
                "proof",
                kept[1].to_path_buf(),
                kept[2].to_path_buf(),
                &Arc::default(),
            )],
            limits,
            building: Building {
                tables: like.building.tables.clone(),
                origin: like.building.origin.clone(),
                ..Building::default()
            },
            ..Problem::default()
        };
        let job = Job::judging(&problem, solution);
        let spec = self.plan(&job)?;
        let ready = self.make_ready(&spec, worker)?;
        let mut complaint = String::new();
        for _ in 0..TRIES {
            let result = ready.perform(worker, &problem.cases[0]);
            if result.verdict == Verdict::Ac {
                return Ok(Proof::Sound);
            }
            complaint = format!("{}: {}\n{}", result.verdict, result.words(), result.stderr());
        }
        Ok(Proof::DoesNotRun(complaint))
    }

    /// Whether a failed case may be remembered.
    pub(super) fn can_trust(&self, job: &Job, spec: &JobSpec, worker: &mut Worker) -> bool {
        language_of(spec).is_none_or(|language| {
            let proof = self.proof(job, spec, Stage::Run, worker);
            proof.against_failed_cases(language).is_none()
        })
    }

    /// Turns into `JE` each failure that a right program would have met too.
    pub(super) fn void_unproven(
        &self,
        jobs: &[Job],
        specs: &[Result<JobSpec, Failure>],
        options: Options,
        outcomes: &mut [Outcome],
    ) {
        let passes = |outcome: &Outcome| {
            outcome.state == State::Judged
                && !outcome.cases.is_empty()
                && outcome.cases.iter().all(|case| case.verdict == Verdict::Ac)
        };
        // Each problem may have commands and limits of its own, so a pass speaks for no other.
        let with_a_pass: HashSet<_> = jobs
            .iter()
            .zip(&*outcomes)
            .filter(|(_, outcome)| passes(outcome))
            .map(|(job, outcome)| (&job.problem.name, outcome.language.clone()))
            .collect();
        for ((job, spec), outcome) in jobs.iter().zip(specs).zip(outcomes) {
            let Ok(spec) = spec else { continue };
            let Some((language, stage)) =
                language_of(spec).zip(self.stage_in_doubt(spec, outcome, options))
            else {
                continue;
            };
            // The user's own commands may suit only this assignment's programs, so one that passes is proof too.
            let bench = (&job.problem.name, outcome.language.clone());
            if language.has_own_commands() && with_a_pass.contains(&bench) {
                continue;
            }
            let proof = self.with_worker(|worker| self.proof(job, spec, stage, worker));
            self.void_if_disproved(&proof, language, outcome);
        }
    }

    fn void_if_disproved(&self, proof: &Proof, language: &Language, outcome: &mut Outcome) {
        let (does, said) = match outcome.state.has_run() {
            true => ("run", proof.against_failed_cases(language)),
            false => ("compile", proof.against_compile_error()),
        };
        let Some(said) = said else { return };
        let reason = Reason::Unproven {
            language: language.title.clone(),
            does: does.to_owned(),
            said: said.trim().to_owned(),
        };
        if self.cancel.is_set() {
            outcome.state = State::Unfinished;
        } else if outcome.state.has_run() {
            let cases = outcome.cases.iter_mut();
            for case in cases.filter(|case| is_fresh_failure(case)) {
                *case = CaseResult::new(&case.name, Verdict::Je, Some(reason.clone()));
            }
        } else {
            outcome.state = State::Fault(reason.to_string());
        }
    }

    fn stage_in_doubt(&self, spec: &JobSpec, outcome: &Outcome, options: Options) -> Option<Stage> {
        match outcome.state {
            // A rejection is stored only once its compiler has built something else.
            State::CompileError(_)
                if self.builder.store.has_build(spec.program.as_ref()?.key()) =>
            {
                None
            }
            // Marks are worth a second of compiling; a learner's next try is not.
            State::CompileError(_) if options.reuse => Some(Stage::CompilerNow),
            State::CompileError(_) => Some(Stage::Run),
            _ => outcome.cases.iter().any(is_fresh_failure).then_some(Stage::Run),
        }
    }
}

/// Only what is judged is charged to anyone.
fn language_of<'a>(spec: &'a JobSpec) -> Option<&'a Language> {
    spec.program.as_ref().filter(|_| spec.action == Action::Judge)?.language()
}

/// One from the cache was proven when it was stored.
fn is_fresh_failure(case: &CaseResult) -> bool {
    case.verdict.is_failure() && case.verdict != Verdict::Je && !case.cached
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
