//! Readies a problem for judging: its files must be made, and a package that gives no time limit gets one.

use anyhow::{Result, bail, ensure};

use crate::base::model::{Event, Outcome, Verdict};
use crate::base::{caps, text};
use crate::engine::Options;
use crate::problem::{Case, Problem, Solution};
use crate::workflow::planner::{Order, Planner, Task};

pub fn settle(planner: &Planner, problem: &mut Problem) -> Result<()> {
    ensure_made(problem)?;
    derive(planner, problem, &mut |_| {}).map(drop)
}

pub fn ensure_made(problem: &Problem) -> Result<()> {
    let mut absent = Vec::new();
    for case in &problem.cases {
        if problem.jury.origins.contains_key(&case.name) && !case.input.exists() {
            absent.push(&case.input);
        } else if problem.jury.answers_by_interactor && !case.has_expected {
            absent.push(&case.expected);
        }
    }
    let below =
        |file: &&std::path::PathBuf| text::name(file.strip_prefix(&problem.folder).unwrap_or(file));
    ensure!(
        absent.is_empty(),
        "{} lacks files that are still to be made: {}; {}",
        text::name(problem.origin()),
        text::listed(absent.iter().map(below)),
        match problem.archive {
            Some(_) => "unpack it, and run `casejudge regen` on the folder".to_owned(),
            None => format!("run `casejudge regen {}`", text::shell_path(&problem.folder)),
        }
    );
    Ok(())
}

/// Times the solutions that must not be too slow. The times are cached, so the limit stays put.
///
/// Returns what became of those that ran on just the cases that were asked for.
pub fn derive(
    planner: &Planner,
    problem: &mut Problem,
    listen: &mut dyn FnMut(Event),
) -> Result<Vec<(Solution, Outcome)>> {
    let Some(step) = problem.timing.derive_step_ms else {
        return Ok(Vec::new());
    };
    problem.limits.time_ms = caps::DERIVING_SECONDS * 1000;
    let cases = [&problem.cases[..], &problem.left_out].concat();
    let mut jobs = Vec::new();
    for declared in &problem.jury.solutions {
        let bounds = |case: &Case| {
            declared.expectations.iter().any(|rule| rule.bounds_limit && rule.covers(&case.name))
        };
        let only: Vec<usize> = (0..cases.len()).filter(|&at| bounds(&cases[at])).collect();
        if !only.is_empty() {
            jobs.push(
                Order::new(problem, Task::Judge(declared.solution.clone()), &cases)
                    .only(Some(only)),
            );
        }
    }
    let outcomes = planner.run(&jobs, Options::CACHED, listen);

    if !outcomes.iter().any(Outcome::passes_a_case) && !planner.cancel.is_set() {
        let cause = jobs.iter().zip(&outcomes).find_map(|(job, outcome)| {
            let of_a_case =
                || Some(outcome.cases.iter().find_map(|case| case.message.as_ref())?.to_string());
            let message = outcome.state.message().map(str::to_owned).or_else(of_a_case)?;
            Some(format!("\n{}: {message}", job.program_name()))
        });
        bail!(
            "{} gives no time limit, and no accepted solution passes a case to derive one from; \
             set limits.time_limit in problem.yaml, or give --time-limit{}",
            text::name(problem.origin()),
            cause.unwrap_or_default()
        );
    }
    let results = outcomes.iter().flat_map(|outcome| &outcome.cases);
    let in_time = results.filter(|result| result.verdict != Verdict::Tle);
    let slowest = in_time.map(|result| result.cpu_ms).fold(0.0, f64::max);
    let least = (slowest * problem.timing.above_right).ceil() as u64;
    let mut timed = Vec::new();
    for (job, outcome) in jobs.into_iter().zip(outcomes) {
        let ran_all = job.extent.only.is_some_and(|only| only.len() == cases.len());
        if let (Task::Judge(solution), true) = (job.task, ran_all && problem.left_out.is_empty()) {
            timed.push((solution, outcome));
        }
    }
    problem.limits.time_ms = least.max(1).next_multiple_of(step);
    Ok(timed)
}
