//! Finds an input on which a solution fails, and makes it as small as it can.
//!
//! Inputs are tried in parallel, but the earliest that fails always wins, so `-j` changes nothing.

use std::cell::Cell;
use std::collections::HashSet;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::shrink;
use super::specimen::{Bench, Specimen, Specimens};
use crate::base::caps::{GENERATED_INPUT_BYTES, GENERATOR_SIZE};
use crate::base::model::{CaseResult, Verdict};
use crate::engine::FailFast;
use crate::problem::Case;
use crate::view::stress::Provenance;
use crate::workflow::planner::{Order, Task};

/// The runs in which sizes first climb from 1 to the largest.
const FIRST_CLIMB: usize = 8;
const LONGEST_CLIMB: usize = 600;
/// Seeds that are tried at each smaller size.
const SEEDS: usize = 12;

pub struct Hunt<'a> {
    bench: &'a Bench<'a>,
    pub tried: Cell<usize>,
    deadline: Option<Instant>,
}

/// How a run fails. A smaller input counts only if it fails in the same way.
fn way(result: &CaseResult) -> impl PartialEq + use<> {
    (result.verdict, (result.verdict == Verdict::Re).then_some((result.signal, result.exit_code)))
}

impl<'a> Hunt<'a> {
    pub fn new(bench: &'a Bench, budget: Option<Duration>) -> Self {
        Self { bench, tried: Cell::new(0), deadline: budget.map(|budget| Instant::now() + budget) }
    }

    pub fn has_time(&self) -> bool {
        self.deadline.is_none_or(|deadline| Instant::now() < deadline)
    }

    /// The earliest specimen that fails. In shrinking, which gives `like`, one that cannot be used is
    /// passed over, as is one from a guessed line; otherwise that is an error.
    fn first<I>(
        &self,
        mut items: impl Iterator<Item = I>,
        (like, is_guess): (Option<&CaseResult>, bool),
        make: impl Fn(Vec<I>) -> Result<Specimens>,
    ) -> Result<Option<Specimen>> {
        let jobs = self.bench.planner.jobs;
        let (mut size, fail_fast) =
            (jobs, if like.is_some() { FailFast::Never } else { FailFast::Job });
        while let next = Vec::from_iter(items.by_ref().take(size))
            && !next.is_empty()
            && self.has_time()
        {
            self.bench.console.advance(self.tried.get());
            let (started, mut batch) = (Instant::now(), make(next)?);
            self.bench.try_all(&mut batch, fail_fast)?;
            for specimen in batch {
                if specimen.is_err() && like.is_none() && is_guess {
                    continue;
                }
                self.tried.set(self.tried.get() + 1);
                match (specimen, like) {
                    (Err(error), None) => return Err(error),
                    (Ok(specimen), None) if specimen.result.verdict.is_failure() => {
                        return Ok(Some(specimen));
                    }
                    (Ok(specimen), Some(like)) if way(&specimen.result) == way(like) => {
                        return Ok(Some(specimen));
                    }
                    _ => {}
                }
            }
            if started.elapsed() < Duration::from_millis(100) {
                size = (2 * size).min(64 * jobs);
            }
        }
        Ok(None)
    }

    pub fn among_generated(&self, seed: u64, runs: usize) -> Result<Option<Specimen>> {
        let seeds = (0..runs).map(|run| seed_of(seed, run));
        let wanted = seeds.zip(sizes(runs));
        self.first(wanted, (None, self.bench.calls.are_guessed()), |wanted| {
            self.bench.generate(&wanted)
        })
    }

    /// The first of the problem's own cases that fails, smallest first.
    pub fn among_cases(&self) -> Result<Option<Specimen>> {
        let mut cases = self.bench.problem.cases.clone();
        cases.retain(|case| case.input_bytes <= GENERATED_INPUT_BYTES);
        cases.sort_by_key(|case| case.input_bytes);
        let specimen = |case: Case| Ok(Specimen::of(case.clone(), Provenance::Case(case.name)));
        self.first(cases.into_iter(), (None, false), |cases| {
            Ok(cases.into_iter().map(specimen).collect())
        })
    }

    /// A generated input that is shorter and fails alike.
    pub fn regenerate_smaller(&self, best: &Specimen, seed: u64) -> Result<Option<Specimen>> {
        let reached = match best.origin {
            Provenance::Generated { size, .. } => size,
            Provenance::Case(_) => GENERATOR_SIZE,
        };
        let sizes = std::iter::successors(Some(1), |size| Some(size + 1 + size / 3))
            .take_while(|&size| size <= reached);
        let wanted = sizes
            .flat_map(|size| (0..SEEDS).map(move |at| (seed_of(!seed, size * SEEDS + at), size)));
        self.first(wanted, (Some(&best.result), false), |wanted| {
            let mut batch = self.bench.generate(&wanted)?;
            batch.retain(|made| {
                made.as_ref().is_ok_and(|made| made.case.input_bytes < best.case.input_bytes)
            });
            Ok(batch)
        })
    }

    /// An input that is one step simpler, has not been `seen` and fails alike.
    pub fn simplify(
        &self,
        best: &Specimen,
        seen: &mut HashSet<blake3::Hash>,
    ) -> Result<Option<Specimen>> {
        let (bench, input) = (self.bench, std::fs::read(&best.case.input)?);
        seen.insert(blake3::hash(&input));
        let words = shrink::words(&input);
        let candidates: Box<dyn Iterator<Item = Vec<u8>>> = match &bench.problem.jury.shrinker {
            None => Box::new(shrink::candidates(&words)),
            Some(shrinker) => {
                let job = Order::new(
                    bench.problem,
                    Task::Call(shrinker.clone()),
                    vec![best.case.clone()],
                );
                let printed = bench.run(job, FailFast::Never)?.remove(0).output;
                let printed = printed.map_or(Ok(Vec::new()), |file| std::fs::read(&*file))?;
                let inputs = printed.split(|&byte| byte == 0).filter(|input| !input.is_empty());
                Box::new(Vec::from_iter(inputs.map(<[u8]>::to_vec)).into_iter())
            }
        };
        let (mut drawn, before) = (Vec::new(), self.tried.get());
        let fresh = candidates
            .filter(|input| !seen.contains(&blake3::hash(input)))
            .inspect(|input| drawn.push(blake3::hash(input)));
        let specimen = |input: &Vec<u8>| {
            Ok(Specimen::like(&best.case, bench.planner.keep(input)?, best.origin.clone()))
        };
        let found = self.first(fresh, (Some(&best.result), false), |inputs| {
            Ok(inputs.iter().map(specimen).collect())
        })?;
        // What was drawn after the winner depends on -j, and so is not remembered.
        seen.extend(drawn.into_iter().take(self.tried.get() - before));
        Ok(found)
    }
}

/// Each climb takes twice the runs of the last, so even a slow program meets large sizes within its
/// budget. A climb is quadratic, so that small sizes come most often.
fn sizes(runs: usize) -> impl Iterator<Item = usize> {
    let first = runs.clamp(2, FIRST_CLIMB);
    let climbs = std::iter::successors(Some(first), |last| Some((2 * last).min(LONGEST_CLIMB)));
    climbs.flat_map(|climb| {
        (0..climb).map(move |step| 1 + (GENERATOR_SIZE - 1) * step.pow(2) / (climb - 1).pow(2))
    })
}

/// Within 31 bits, so that a generator in any language can read it.
fn seed_of(seed: u64, run: usize) -> u64 {
    seed.wrapping_mul(1_000_003).wrapping_add(run as u64) % (1 << 31)
}
