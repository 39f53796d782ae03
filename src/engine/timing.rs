//! The time limit of a package that gives none.

use anyhow::{Result, bail};

use super::{Engine, Job, Manner};
use crate::model::Verdict;
use crate::problem::{Declared, Problem};
use crate::{caps, text};

impl Engine {
    /// Times the solutions that must not be too slow. The times are cached, so the limit stays put.
    pub fn settle_time_limit(&self, problem: &mut Problem) -> Result<()> {
        let Some(step) = problem.timing.derive_step_ms else {
            return Ok(());
        };
        let mut timed = problem.clone();
        timed.limits.time_ms = caps::DERIVING_SECONDS * 1000;
        let job = |declared: &Declared| {
            let counts = |&at: &usize| {
                declared
                    .expectations
                    .iter()
                    .any(|rule| rule.bounds_limit && rule.covers(&timed.cases[at].name))
            };
            let only: Vec<usize> = (0..timed.cases.len()).filter(counts).collect();
            (!only.is_empty()).then(|| Job {
                only: Some(only),
                ..Job::new(&timed, declared.solution.clone())
            })
        };
        let jobs: Vec<Job> = timed.solutions.iter().filter_map(job).collect();
        let results = self.judge(
            &jobs,
            Manner {
                reuse: true,
                ..Manner::default()
            },
            &mut |_| {},
        );
        let cases = || results.iter().flat_map(|result| &result.cases);
        if !cases().any(|case| case.verdict == Verdict::Ac) && !self.cancel.is_set() {
            let cause = results.iter().find_map(|result| {
                let message = result
                    .message
                    .as_ref()
                    .or(result.cases.iter().find_map(|case| case.message.as_ref()))?;
                Some(format!("\n{}: {message}", result.submission))
            });
            bail!(
                "{} gives no time limit, and no accepted solution passes a case to derive one from; \
                 set limits.time_limit in problem.yaml, or give --time-limit{}",
                text::name(problem.origin()),
                cause.unwrap_or_default()
            );
        }
        let slowest = cases()
            .filter(|case| case.verdict != Verdict::Tle)
            .map(|case| case.cpu_ms)
            .fold(0.0, f64::max);
        problem.limits.time_ms = ((slowest * problem.timing.above_right).ceil() as u64)
            .max(1)
            .next_multiple_of(step);
        Ok(())
    }
}
