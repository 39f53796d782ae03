//! The further runs that `run` makes for someone who is working on a program.

use crate::base::model::{CaseResult, Cause, Detail, Outcome, Verdict};
use crate::base::{caps, fs, text};
use crate::engine::Options;
use crate::engine::compile;
use crate::problem::{Case, Problem, Solution};
use crate::source::causes::Subject;

use crate::workflow::planner::{Order, Planner};

/// A program that was stopped may run on for this long, or for twice its limit if that is more.
const PATIENCE_MS: f64 = 5000.0;

pub fn add(planner: &Planner, problem: &Problem, solution: &Solution, outcome: &mut Outcome) {
    measure_a_timeout(planner, problem, solution, outcome);
    show_unanswered(planner, problem, solution, outcome);
}

/// Says how far off the first timeout was.
fn measure_a_timeout(
    planner: &Planner,
    problem: &Problem,
    solution: &Solution,
    outcome: &mut Outcome,
) {
    let limit_ms = outcome.limits.time_ms as f64;
    let mut judged = outcome.cases.iter().take(problem.cases.len());
    let Some(at) =
        judged.position(|result| result.verdict == Verdict::Tle && result.cpu_ms > limit_ms)
    else {
        return;
    };
    let (result, patience_ms) = (&mut outcome.cases[at], PATIENCE_MS.max(2.0 * limit_ms));
    // A cause with a line is more than this could add.
    if result.cause.as_ref().is_some_and(|cause| cause.place.is_some()) {
        return;
    }
    let longer = match result.exit_code {
        Some(_) => result.clone(),
        None => {
            // Scaled, so that the wait for a program that sleeps grows as well.
            let time_ms = (problem.limits.time_ms as f64 * patience_ms / limit_ms) as u64;
            let mut job = Order::judging(problem, solution.clone()).only(Some(vec![at]));
            (job.extent.overrun, job.extent.limits.time_ms) = (1.0, time_ms);
            planner.run(&[job], Options::FRESH, &mut |_| {}).remove(0).cases.swap_remove(at)
        }
    };
    let text = match longer.exit_code {
        Some(0) => format!(
            "The program is too slow: it needs about {}, and may take {}.",
            roughly(longer.cpu_ms),
            roughly(limit_ms)
        ),
        None if longer.verdict == Verdict::Tle => format!(
            "The program was still running after {}: a loop never ends, or its method is far too slow for this input.",
            roughly(longer.cpu_ms.min(patience_ms))
        ),
        _ => return,
    };
    result.cause = Some(Box::new(Cause { text, place: None }));
}

fn roughly(ms: f64) -> String {
    if ms < 995.0 { format!("{ms:.0} ms") } else { format!("{} s", (ms / 100.0).round() / 10.0) }
}

/// An input of the learner's own has no answer, but what the program prints for it is worth seeing.
fn show_unanswered(
    planner: &Planner,
    problem: &Problem,
    solution: &Solution,
    outcome: &mut Outcome,
) {
    let pairs = outcome.cases.iter_mut().zip(&problem.cases);
    let (results, cases): (Vec<_>, Vec<Case>) = pairs
        .filter(|(result, case)| result.verdict == Verdict::Je && !case.has_expected)
        .map(|(result, case)| (result, case.clone()))
        .unzip();
    if cases.is_empty() || problem.judging.is_dialogue() {
        return;
    }
    let answers = planner
        .run(&[Order::answering(problem, solution.clone(), &cases)], Options::FRESH, &mut |_| {})
        .remove(0);
    for ((result, case), answer) in results.into_iter().zip(&cases).zip(answers.cases) {
        let start = |path: &std::path::Path| {
            text::excerpt(
                &fs::read_start(path, caps::INPUT_EXCERPT_BYTES + 1).unwrap_or_default(),
                caps::INPUT_EXCERPT_BYTES,
            )
        };
        let mut detail = Detail {
            input: start(&case.input),
            input_bytes: case.input_bytes,
            stderr: answer.stderr().to_owned(),
            ..Detail::default()
        };
        match &answer.output {
            Some(output) => {
                (detail.output, detail.output_bytes) =
                    (start(output), output.metadata().map_or(0, |meta| meta.len()))
            }
            None => detail.hint = why_no_output(planner, problem, solution, &answer),
        }
        (result.cpu_ms, result.wall_ms, result.memory_bytes) =
            (answer.cpu_ms, answer.wall_ms, answer.memory_bytes);
        result.detail = Some(Box::new(detail));
    }
}

fn why_no_output(
    planner: &Planner,
    problem: &Problem,
    solution: &Solution,
    run: &CaseResult,
) -> String {
    let cause = planner.solution_spec(problem, solution).ok().and_then(|spec| {
        let subject = Subject {
            language: spec.language().map_or("", |language| &language.name),
            sources: &compile::whole_sources(&spec.own_files()),
        };
        subject.failure(run, spec.allow(problem.limits).time_ms as f64, true)
    });
    match cause {
        Some(Cause { text, place: Some(place) }) => {
            format!("{text} See {}, line {}.", place.file, place.line)
        }
        Some(Cause { text, place: None }) => text,
        None => format!("{}: {}", run.verdict, run.words()),
    }
}
