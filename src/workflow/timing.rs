//! The time limit of a package that gives none.

use anyhow::{Result, bail};

use crate::engine::{Engine, Job, Options, Task};
use crate::model::Verdict;
use crate::problem::{Case, Problem};
use crate::{caps, text};

/// Times the solutions that must not be too slow. The times are cached, so the limit stays put.
pub fn settle(engine: &Engine, problem: &mut Problem) -> Result<()> {
    let Some(step) = problem.timing.derive_step_ms else {
        return Ok(());
    };
    problem.limits.time_ms = caps::DERIVING_SECONDS * 1000;
    let cases = [&problem.cases[..], &problem.left_out].concat();
    let mut jobs = Vec::new();
    for declared in &problem.jury.solutions {
        let bounds = |case: &Case| {
            declared
                .expectations
                .iter()
                .any(|rule| rule.bounds_limit && rule.covers(&case.name))
        };
        let only: Vec<usize> = (0..cases.len()).filter(|&at| bounds(&cases[at])).collect();
        if !only.is_empty() {
            jobs.push(Job {
                only: Some(only),
                ..Job::new(problem, Task::Judge(declared.solution.clone()), &cases)
            });
        }
    }
    let outcomes = engine.run(&jobs, Options::CACHED, &mut |_| {});
    let results = || outcomes.iter().flat_map(|outcome| &outcome.cases);
    if !results().any(|result| result.verdict == Verdict::Ac) && !engine.cancel.is_set() {
        let cause = jobs.iter().zip(&outcomes).find_map(|(job, outcome)| {
            let of_a_case = || {
                Some(
                    outcome
                        .cases
                        .iter()
                        .find_map(|case| case.message.as_ref())?
                        .to_string(),
                )
            };
            let message = outcome
                .state
                .message()
                .map(str::to_owned)
                .or_else(of_a_case)?;
            Some(format!("\n{}: {message}", job.program_name()))
        });
        bail!(
            "{} gives no time limit, and no accepted solution passes a case to derive one from; \
             set limits.time_limit in problem.yaml, or give --time-limit{}",
            text::name(problem.origin()),
            cause.unwrap_or_default()
        );
    }
    let in_time = results().filter(|result| result.verdict != Verdict::Tle);
    let slowest = in_time.map(|result| result.cpu_ms).fold(0.0, f64::max);
    let least = (slowest * problem.timing.above_right).ceil() as u64;
    problem.limits.time_ms = least.max(1).next_multiple_of(step);
    Ok(())
}
