//! Finds an input on which a solution fails, and makes it as small as it can.
//!
//! Inputs are tried in parallel, but the earliest that fails always wins, so `-j` changes nothing.

pub mod shrink;

use std::collections::HashSet;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};

use crate::build::Program;
use crate::engine::Engine;
use crate::judge::{self, Built, Interrupted, OVERRUN, Tools, Trial, Worker};
use crate::model::{CaseResult, Source, Verdict};
use crate::problem::{Case, Problem, Tool};
use crate::{caps, fs, solvers, text};

/// Sizes climb from 1 to the largest over this many runs, and then start again.
const CLIMB: usize = 600;

pub struct Finding {
    pub input: Vec<u8>,
    pub expected: Vec<u8>,
    pub result: CaseResult,
    pub origin: Origin,
}

#[derive(Clone)]
pub enum Origin {
    Generated { seed: u64, size: usize },
    Case(String),
}

pub struct Stress<'a> {
    engine: &'a Engine,
    problem: &'a Problem,
    program: Program,
    /// Absent where a built-in solver or an interactor knows the answer.
    reference: Option<Program>,
    tools: Tools,
    validators: Vec<Built>,
    generator: Option<Built>,
    /// Holds the inputs while they are tried.
    folder: &'a Path,
    pub tried: AtomicUsize,
}

impl<'a> Stress<'a> {
    pub fn new(
        engine: &'a Engine,
        problem: &'a Problem,
        program: Program,
        folder: &'a Path,
    ) -> Result<Self> {
        let generator = problem
            .generator
            .iter()
            .filter(|source| !matches!(source, Source::Builtin(_)));
        let mut generator = generator.map(|source| Tool {
            name: text::name(
                Path::new(&source.to_string())
                    .file_name()
                    .unwrap_or_default(),
            ),
            source: source.clone(),
            protocol: None,
            full_score: None,
        });
        let reference = problem.reference.as_ref().filter(|reference| {
            problem.interactor.is_none() && !matches!(reference.source, Source::Builtin(_))
        });
        engine.with_worker(|worker| {
            Ok(Self {
                reference: reference
                    .map(|reference| engine.program(worker, problem, reference))
                    .transpose()?,
                tools: engine.tools(worker, problem)?,
                validators: problem
                    .validators
                    .iter()
                    .filter(|tool| engine.knows(tool))
                    .map(|tool| engine.tool(worker, problem, tool))
                    .collect::<Result<_>>()?,
                generator: generator
                    .next()
                    .map(|tool| engine.tool(worker, problem, &tool))
                    .transpose()?,
                engine,
                problem,
                program,
                folder,
                tried: AtomicUsize::new(0),
            })
        })
    }

    pub fn can_generate(&self) -> bool {
        self.problem.generator.is_some() || self.problem.solver().is_some()
    }

    pub fn can_validate(&self) -> bool {
        !self.validators.is_empty() || self.problem.solver().is_some()
    }

    fn generate(&self, worker: &mut Worker, seed: u64, size: usize) -> Result<Vec<u8>> {
        let solver = match (&self.generator, &self.problem.generator) {
            (Some(generator), _) => return generator.generate(&mut worker.tool, seed, size),
            (None, Some(Source::Builtin(name))) => solvers::find(name)?,
            _ => self.problem.solver().context("there is no generator")?,
        };
        Ok(solver.generate(seed, size).into_bytes())
    }

    /// `None` when the solution passes. An input that is not valid, or that the reference fails on, is an error.
    fn attempt(
        &self,
        worker: &mut Worker,
        input: &[u8],
        origin: &Origin,
    ) -> Result<Option<Finding>> {
        let problem = self.problem;
        let (input_file, expected_file) = (
            tempfile::NamedTempFile::new_in(self.folder)?,
            tempfile::NamedTempFile::new_in(self.folder)?,
        );
        std::io::Write::write_all(&mut input_file.as_file(), input)?;
        let like = problem
            .cases
            .iter()
            .find(|case| matches!(origin, Origin::Case(name) if **name == *case.name))
            .unwrap_or(&problem.cases[0]);
        let case = Case::new(
            "input",
            input_file.path().to_owned(),
            expected_file.path().to_owned(),
            &like.options,
        );
        if let Some(complaint) =
            judge::validate(&mut worker.tool, problem, &self.validators, &case)?
        {
            bail!("the input is not valid: {complaint}");
        }
        let trial = Trial {
            problem,
            case: &case,
            tools: &self.tools,
            program: &self.program,
            args: &[],
            overrun: OVERRUN,
        };
        let expected = self.answer(worker, trial, input)?;
        std::io::Write::write_all(&mut expected_file.as_file(), &expected)?;
        let result = judge::judge(worker, &trial);
        self.tried.fetch_add(1, SeqCst);
        match result.verdict {
            Verdict::Ac => Ok(None),
            Verdict::Skip => bail!(Interrupted),
            Verdict::Je => bail!("{}", result.message.unwrap_or_default()),
            _ => Ok(Some(Finding {
                input: input.to_vec(),
                expected,
                result,
                origin: origin.clone(),
            })),
        }
    }

    fn answer(&self, worker: &mut Worker, trial: Trial, input: &[u8]) -> Result<Vec<u8>> {
        let Some((program, reference)) =
            self.reference.as_ref().zip(self.problem.reference.as_ref())
        else {
            return self.problem.solver().map_or(Ok(Vec::new()), |solver| {
                Ok(solver.solve(input)?.into_bytes())
            });
        };
        let (trial, mut expected) = (
            Trial {
                program,
                args: &reference.args,
                ..trial
            },
            Vec::new(),
        );
        let (facts, _) = trial.produce(
            &mut worker.solution,
            judge::open(&trial.case.input)?,
            0,
            |output| output.read_to_end(&mut expected),
        )?;
        match judge::fault(&facts, program.limits) {
            None => Ok(expected),
            Some((Verdict::Skip, _)) => bail!(Interrupted),
            Some((_, how)) => bail!(
                "the reference {} failed: {how}\n{}",
                reference.name,
                facts.execution.stderr.trim_end()
            ),
        }
    }

    /// The outcome of the earliest item that has one. `goes_on` is asked between batches.
    fn first<I: Sync>(
        &self,
        mut items: impl Iterator<Item = I>,
        goes_on: &dyn Fn() -> bool,
        test: impl Fn(&mut Worker, &I) -> Result<Option<Finding>> + Sync,
    ) -> Result<Option<Finding>> {
        let mut size = self.engine.jobs;
        while let batch = Vec::from_iter(items.by_ref().take(size).enumerate())
            && !batch.is_empty()
            && goes_on()
        {
            let (earliest, started) = (AtomicUsize::new(usize::MAX), Instant::now());
            let outcomes = self.engine.map(&batch, |worker, (at, item)| {
                let outcome =
                    (*at < earliest.load(SeqCst)).then(|| test(worker, item).transpose())??;
                earliest.fetch_min(*at, SeqCst);
                Some(outcome)
            });
            if self.engine.cancel.is_set() {
                break;
            }
            if let Some(outcome) = outcomes.into_iter().flatten().next() {
                return outcome.map(Some);
            }
            size = if started.elapsed() < Duration::from_millis(100) {
                (2 * size).min(64 * self.engine.jobs)
            } else {
                size
            };
        }
        Ok(None)
    }

    pub fn search(
        &self,
        seed: u64,
        runs: usize,
        goes_on: &dyn Fn() -> bool,
    ) -> Result<Option<Finding>> {
        let climb = runs.clamp(2, CLIMB);
        self.first(0..runs, goes_on, |worker, &run| {
            let size = 1 + (caps::GENERATOR_SIZE - 1) * (run % climb).pow(2) / (climb - 1).pow(2);
            let seed = seed_of(seed, run);
            let input = self.generate(worker, seed, size)?;
            let shown = || {
                format!(
                    "with the input for seed {seed} and size {size}, which begins {:?}",
                    text::excerpt(&input, 60)
                )
            };
            self.attempt(worker, &input, &Origin::Generated { seed, size })
                .with_context(shown)
        })
    }

    /// The first of the problem's own cases that fails, smallest first.
    pub fn among_cases(&self, goes_on: &dyn Fn() -> bool) -> Result<Option<Finding>> {
        let mut cases: Vec<&Case> = self
            .problem
            .cases
            .iter()
            .filter(|case| case.input_bytes <= caps::GENERATED_INPUT_BYTES)
            .collect();
        cases.sort_by_key(|case| case.input_bytes);
        self.first(cases.into_iter(), goes_on, |worker, case| {
            let input = fs::read_bounded(&case.input, caps::GENERATED_INPUT_BYTES)?;
            self.attempt(worker, &input, &Origin::Case(case.name.to_string()))
                .with_context(|| format!("with {}", case.input.display()))
        })
    }

    pub fn shrink(&self, mut best: Finding, seed: u64, goes_on: &dyn Fn() -> bool) -> Finding {
        let way = |result: &CaseResult| {
            (
                result.verdict,
                (result.verdict == Verdict::Re).then_some((result.signal, result.exit_code)),
            )
        };
        let wanted = way(&best.result);
        // A candidate that is not valid, or that fails in another way, is simply not taken.
        let retry = |worker: &mut Worker, input: &[u8], origin: &Origin| {
            Ok(self
                .attempt(worker, input, origin)
                .ok()
                .flatten()
                .filter(|found| way(&found.result) == wanted))
        };
        if self.can_generate() && self.problem.solver().is_none() {
            const SEEDS: usize = 12;
            let reached = match best.origin {
                Origin::Generated { size, .. } => size,
                Origin::Case(_) => caps::GENERATOR_SIZE,
            };
            let sizes = std::iter::successors(Some(1), |size| Some(size + 1 + size / 3))
                .take_while(|&size| size <= reached);
            let tries = sizes.flat_map(|size| {
                (0..SEEDS).map(move |at| (seed_of(!seed, size * SEEDS + at), size))
            });
            let smaller = self.first(tries, goes_on, |worker, &(seed, size)| {
                match self.generate(worker, seed, size) {
                    Ok(input) if input.len() < best.input.len() => {
                        retry(worker, &input, &Origin::Generated { seed, size })
                    }
                    _ => Ok(None),
                }
            });
            best = smaller.ok().flatten().unwrap_or(best);
        }
        let mut seen = HashSet::from([blake3::hash(&best.input)]);
        while self.can_validate() {
            let candidates: Box<dyn Iterator<Item = Vec<u8>>> = match self.problem.solver() {
                Some(solver) => Box::new(
                    solver
                        .shrink(&best.input)
                        .unwrap_or_default()
                        .into_iter()
                        .map(String::into_bytes),
                ),
                None => Box::new(shrink::candidates(&best.input)),
            };
            let mut drawn = Vec::new();
            let fresh =
                candidates.filter(|input| !seen.contains(drawn.push_mut(blake3::hash(input))));
            let Ok(Some(smaller)) = self.first(fresh, goes_on, |worker, input| {
                retry(worker, input, &best.origin)
            }) else {
                break;
            };
            // What was drawn after the winner depends on -j, and so is not remembered.
            let winner = blake3::hash(&smaller.input);
            seen.extend(
                drawn
                    .into_iter()
                    .take_while(|hash| *hash != winner)
                    .chain([winner]),
            );
            best = smaller;
        }
        best
    }
}

/// Within 31 bits, so that a generator in any language can read it.
fn seed_of(seed: u64, run: usize) -> u64 {
    seed.wrapping_mul(1_000_003).wrapping_add(run as u64) % (1 << 31)
}
