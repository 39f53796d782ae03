//! Puts results in order as they arrive, and announces them.

use std::collections::BTreeMap;

use super::plan::JobSpec;
use super::{FailFast, Job};
use crate::base::caps;
use crate::base::model::{CaseResult, Event, Outcome, State, Verdict};
use crate::engine::compile::Failure;

/// What a worker has found out about a job.
pub enum Update {
    Built,
    Unbuilt(Failure),
    Case(usize, CaseResult),
}

pub struct Collector<'a> {
    jobs: &'a [Job<'a>],
    tallies: Vec<Arrivals>,
    fail_fast: FailFast,
    listen: &'a mut dyn FnMut(Event),
    done: usize,
    /// The job whose cases are being announced, and how many of them have been.
    current: usize,
    announced: usize,
    /// Under `FailFast::All`, a failure has been announced.
    is_over: bool,
}

struct Arrivals {
    outcome: Outcome,
    /// Results that have arrived before an earlier one.
    early: BTreeMap<usize, CaseResult>,
    /// No more is to be heard of its build. Only a job without cases has to wait for that.
    is_settled: bool,
    failures: usize,
    smallest_failure: u64,
}

impl<'a> Collector<'a> {
    pub fn new(
        jobs: &'a [Job<'a>],
        specs: &[Result<JobSpec, Failure>],
        fail_fast: FailFast,
        listen: &'a mut dyn FnMut(Event),
    ) -> Self {
        let tally = |(job, spec): (&Job, &Result<JobSpec, Failure>)| {
            let spec = spec.as_ref().ok();
            let language = spec.and_then(|spec| spec.program.as_ref()?.language());
            let outcome = Outcome {
                state: State::Judged,
                language: language.map(|language| language.title.clone()),
                limits: spec.map_or(job.extent.limits, |spec| spec.limits),
                decisions: spec
                    .and_then(|spec| Some(spec.program.as_ref()?.decisions().to_vec()))
                    .unwrap_or_default(),
                ..Outcome::default()
            };
            Arrivals {
                outcome,
                early: BTreeMap::new(),
                is_settled: !job.cases.is_empty(),
                failures: 0,
                smallest_failure: u64::MAX,
            }
        };
        Self {
            jobs,
            tallies: jobs.iter().zip(specs).map(tally).collect(),
            fail_fast,
            listen,
            done: 0,
            current: 0,
            announced: 0,
            is_over: false,
        }
    }

    pub fn hear(&mut self, place: usize, update: Update) {
        let tally = &mut self.tallies[place];
        tally.is_settled = true;
        match update {
            Update::Built => {}
            Update::Case(at, result) => {
                self.done += 1;
                tally.early.insert(at, result);
            }
            Update::Unbuilt(failure) => {
                tally.outcome.state = failure.into();
                self.skip_the_rest(place);
            }
        }
        self.line_up(place);
        self.announce();
        (self.listen)(Event::Progress { cases: self.done });
    }

    fn skip_the_rest(&mut self, place: usize) {
        let tally = &mut self.tallies[place];
        let cases = self.jobs[place].cases.iter().enumerate();
        for (at, case) in cases.skip(tally.outcome.cases.len()) {
            tally.early.entry(at).or_insert_with(|| {
                self.done += 1;
                CaseResult::skipped(&case.name)
            });
        }
    }

    fn line_up(&mut self, place: usize) {
        let (tally, job) = (&mut self.tallies[place], &self.jobs[place]);
        let (fewest, most) = caps::DETAILS_EACH;
        let room = (caps::DETAILS / self.jobs.len()).clamp(fewest, most);
        let results = &mut tally.outcome.cases;
        while let Some(mut result) = tally.early.remove(&results.len()) {
            let case = &job.cases[results.len()];
            if tally.failures > 0 && job.fail_fast(self.fail_fast) != FailFast::Never {
                // What ran beside the first failure is dropped, so that -j does not show in the report.
                result = CaseResult::skipped(&case.name);
            } else if result.verdict.is_failure() {
                tally.failures += 1;
                if tally.failures > room && case.input_bytes >= tally.smallest_failure {
                    result.detail = None;
                }
                tally.smallest_failure = tally.smallest_failure.min(case.input_bytes);
            }
            results.reserve_exact(job.cases.len() - results.len());
            results.push(result);
        }
    }

    fn announce(&mut self) {
        while let Some(job) = self.jobs.get(self.current) {
            let Arrivals { outcome, is_settled, .. } = &mut self.tallies[self.current];
            for result in &mut outcome.cases[self.announced..] {
                if self.announced == 0 {
                    (self.listen)(Event::Started {
                        problem: job.names.0,
                        program: job.names.1,
                        limits: outcome.limits,
                        cases: job.cases.iter().map(|case| &case.name).collect(),
                    });
                }
                if self.is_over {
                    *result = CaseResult::skipped(&result.name);
                }
                self.is_over |= self.fail_fast == FailFast::All && result.verdict.is_failure();
                (self.listen)(Event::Case(result));
                self.announced += 1;
            }
            if self.announced < job.cases.len() || !*is_settled {
                break;
            }
            if outcome.state == State::Judged
                && !is_finished(job, job.fail_fast(self.fail_fast), &outcome.cases)
            {
                outcome.state = State::Unfinished;
            }
            (self.listen)(Event::Ended(self.current, outcome));
            (self.current, self.announced) = (self.current + 1, 0);
        }
    }

    pub fn finish(mut self) -> Vec<Outcome> {
        for place in 0..self.jobs.len() {
            let tally = &mut self.tallies[place];
            if !std::mem::replace(&mut tally.is_settled, true) {
                tally.outcome.state = State::Unfinished;
            }
            self.skip_the_rest(place);
            self.line_up(place);
        }
        self.announce();
        self.tallies.into_iter().map(|tally| tally.outcome).collect()
    }
}

/// Whether every case was run, or was left out only because an earlier one failed.
fn is_finished(job: &Job, fail_fast: FailFast, results: &[CaseResult]) -> bool {
    let ends_the_job = |verdict: Verdict| match fail_fast {
        FailFast::Never => job.extent.until_timeout && verdict == Verdict::Tle,
        FailFast::Job | FailFast::All => verdict.is_failure(),
    };
    let verdicts = results.iter().map(|result| result.verdict);
    let mut needed = verdicts.take_while(|&verdict| !ends_the_job(verdict));
    needed.all(|verdict| verdict != Verdict::Skip)
}
