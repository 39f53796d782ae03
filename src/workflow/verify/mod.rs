//! Answers "can this problem be trusted?".

mod checks;
mod expectations;
pub mod lint;

use crate::engine::{Engine, Job, Manner};
use crate::judge::OVERRUN;
use crate::model::{Check, Event, Report, Shard, Verdict};
use crate::problem::{Declared, Expectation, Problem};

pub struct Verification<'a> {
    engine: &'a Engine,
    shard: Shard,
    /// A too-slow solution runs on after its first timeout.
    pub every_case: bool,
    pub report: Report,
    /// Where each of the report's results stands among those of all shards, and how many those are.
    pub places: Vec<usize>,
    pub results: usize,
    checks: usize,
    /// A tool could not be built or run.
    pub has_breakdown: bool,
}

impl<'a> Verification<'a> {
    pub fn new(engine: &'a Engine, report: Report, shard: Shard) -> Self {
        Self {
            engine,
            shard,
            every_case: false,
            report,
            places: Vec::new(),
            results: 0,
            checks: 0,
            has_breakdown: false,
        }
    }

    /// Builds a problem's tools side by side, and its solutions too if they are to be timed first.
    pub fn build(engine: &Engine, problem: &Problem) {
        let timed = declared(problem)
            .into_iter()
            .filter(|_| problem.timing.derive_step_ms.is_some());
        engine.build_ahead(
            problem,
            &Vec::from_iter(timed.map(|declared| declared.solution)),
        );
    }

    /// The place of the next check, if it is this shard's.
    fn claim(&mut self) -> Option<usize> {
        self.checks += 1;
        Some(self.checks - 1).filter(|&place| self.shard.owns(place))
    }

    fn record(&mut self, problem: &Problem, name: &str, place: usize, mut faults: Vec<String>) {
        const KEPT: usize = 20;
        if faults.len() > KEPT {
            let more = faults.drain(KEPT..).count();
            faults.push(format!("and {more} more"));
        }
        if !self.engine.cancel.is_set() {
            self.report.checks.push(Check {
                problem: problem.name.clone(),
                name: name.to_owned(),
                faults,
                place,
            });
        }
    }

    pub fn verify(&mut self, problem: &Problem, listen: &mut dyn FnMut(Event)) {
        let (engine, all) = (self.engine, declared(problem));
        let parts: Vec<_> = checks::for_problem(problem)
            .into_iter()
            .filter_map(|check| Some((self.claim()?, check)))
            .collect();
        let own: Vec<(usize, usize, &Declared)> = (self.results..)
            .zip(&all)
            .filter_map(|(at, declared)| Some((at, self.claim()?, declared)))
            .collect();
        self.results += all.len();
        // Solutions go first, since their builds and runs overlap best.
        let jobs: Vec<Job> = own
            .iter()
            .map(|(_, _, declared)| self.job(problem, declared))
            .collect();
        let results = engine.judge(&jobs, Manner::default(), listen);
        for (place, (name, find)) in parts.into_iter().filter(|_| !engine.cancel.is_set()) {
            let faults = find(engine, problem, &mut self.report.warnings).unwrap_or_else(|error| {
                self.has_breakdown = true;
                vec![format!("{error:#}")]
            });
            self.record(problem, name, place, faults);
        }
        let info = problem.info();
        for ((at, place, declared), result) in own.into_iter().zip(results) {
            self.record(
                problem,
                &result.submission,
                place,
                expectations::faults(declared, &info, &result),
            );
            self.report
                .warnings
                .extend(expectations::timing_warning(problem, declared, &result));
            self.places.push(at);
            self.report.results.push(result);
        }
    }

    fn job<'p>(&self, problem: &'p Problem, declared: &Declared) -> Job<'p> {
        let rules = &declared.expectations;
        let is_slow = rules.iter().any(expectations::must_time_out);
        let needs_every_case = rules.iter().any(|rule| {
            rule.cases.is_some() || rule.score.is_some() || rule.partial || rule.message.is_some()
        });
        Job {
            overrun: if is_slow {
                problem.timing.below_slow.max(OVERRUN)
            } else {
                OVERRUN
            },
            until_timeout: !self.every_case
                && !needs_every_case
                && rules
                    .iter()
                    .any(|rule| rule.required.contains(&Verdict::Tle)),
            ..Job::new(problem, declared.solution.clone())
        }
    }
}

/// The reference, which must be right, and then the declared solutions.
fn declared(problem: &Problem) -> Vec<Declared> {
    let undeclared = problem.reference.iter().filter(|reference| {
        !problem
            .solutions
            .iter()
            .any(|declared| declared.solution == **reference)
    });
    let right = Expectation {
        permitted: vec![Verdict::Ac],
        bounds_limit: true,
        ..Expectation::default()
    };
    let reference = undeclared.map(|solution| Declared {
        solution: solution.clone(),
        expectations: vec![right.clone()],
        hint: None,
    });
    reference.chain(problem.solutions.iter().cloned()).collect()
}
