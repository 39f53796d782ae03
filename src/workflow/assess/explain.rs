//! Gives each failure its cause. It changes no verdict and no time.

use std::sync::Arc;

use super::{Assessed, Audience};
use crate::base::model::{CaseResult, Limits, Outcome, SourceText, State, Verdict};
use crate::base::units::GIB;
use crate::engine::Options;
use crate::engine::compile::{self, BuildSpec, Planned};
use crate::problem::{Problem, Solution};
use crate::source::causes::Subject;
use crate::workflow::planner::{Order, Planner};

/// A sanitized program is not optimised, and checks every access.
const SANITIZED_SLOWDOWN: u64 = 10;

/// A program that has failed, with what is needed to explain it.
struct Failed<'a, 'b> {
    program: &'a mut Assessed<'b>,
    spec: Arc<BuildSpec>,
    sources: Vec<SourceText>,
}

pub fn add(planner: &Planner, problem: &Problem, programs: &mut [Assessed], audience: Audience) {
    let (mut runs, mut awaited) = (Vec::new(), Vec::new());
    for program in programs.iter_mut().filter(|program| has_failed(program.outcome)) {
        let Ok(spec) = planner.solution_spec(problem, program.solution) else {
            continue;
        };
        let mut failed =
            Failed { program, sources: compile::whole_sources(&spec.own_files()), spec };
        failed.read_the_signs(problem);
        if failed.program.outcome.state.has_run()
            && failed.spec.language().is_some_and(|language| language.has_warnings())
        {
            failed.program.outcome.warnings = planner.compiler_warnings(&failed.spec);
        }
        if let Some(at) = case_to_sanitize(problem, failed.program.outcome, audience)
            && let Some((order, program)) =
                sanitized(planner, problem, failed.program.solution, &failed.spec, false)
        {
            runs.push((order.only(Some(vec![at])), program));
            awaited.push((failed, at));
        }
    }
    let jobs =
        Vec::from_iter(runs.iter().map(|(order, program)| planner.job(order, Some(program))));
    for ((failed, at), again) in
        awaited.into_iter().zip(planner.judge(&jobs, Options::CACHED, &mut |_| {}))
    {
        let subject = Subject { language: "c", sources: &failed.sources };
        let outcome = &mut *failed.program.outcome;
        let is_crash = outcome.cases[at].verdict == Verdict::Re;
        let warned = || subject.warning(&outcome.warnings).filter(|_| is_crash);
        if let Some(cause) = subject.sanitizer_report(again.cases[at].stderr()).or_else(warned) {
            outcome.cases[at].cause = Some(Box::new(cause));
        }
    }
}

fn has_failed(outcome: &Outcome) -> bool {
    matches!(outcome.state, State::CompileError(_))
        || outcome.cases.iter().any(|case| case.verdict.is_failure())
}

/// A visible case comes first, since a student may be told only of those.
fn case_to_sanitize(problem: &Problem, outcome: &Outcome, audience: Audience) -> Option<usize> {
    let is_wanted = |result: &CaseResult| match result.verdict {
        Verdict::Re => {
            result.signal.is_some()
                && result.cause.as_ref().is_none_or(|cause| cause.place.is_none())
        }
        Verdict::Wa => audience == Audience::Learner && result.cause.is_none(),
        _ => false,
    };
    let wanted = (0..problem.cases.len()).filter(|&at| is_wanted(&outcome.cases[at]));
    wanted.min_by_key(|&at| {
        (problem.cases[at].hidden && audience == Audience::Class, outcome.cases[at].verdict)
    })
}

impl Failed<'_, '_> {
    /// What the compiler, the runtime and the source itself already tell.
    fn read_the_signs(&mut self, problem: &Problem) {
        let language = self.spec.language().map_or("", |language| &language.name);
        let (subject, outcome) =
            (Subject { language, sources: &self.sources }, &mut *self.program.outcome);
        if let State::CompileError(said) = &outcome.state {
            outcome.cause = subject.compile_error(said);
        }
        let redirection = (ignores_its_input(outcome) && !gives_files(problem))
            .then(|| subject.redirection())
            .flatten();
        let limit = outcome.limits.time_ms as f64;
        for (result, case) in outcome.cases.iter_mut().zip(&problem.cases) {
            let is_silent = result.verdict == Verdict::Wa
                || (result.verdict.is_failure() && result.stderr().is_empty());
            let cause = match &redirection {
                Some(cause) if is_silent && result.verdict != Verdict::Je => Some(cause.clone()),
                // Without its details, what it said is not known.
                _ if result.detail.is_none() => None,
                _ => subject.failure(result, limit, case.options.exit_code.admits(0)),
            };
            result.cause = cause.map(Box::new);
        }
    }
}

/// The same program on the same cases, built to stop at its first invalid access.
pub fn sanitized<'p>(
    planner: &Planner,
    problem: &'p Problem,
    solution: &Solution,
    spec: &BuildSpec,
    finds_leaks: bool,
) -> Option<(Order<'p>, Planned)> {
    let language = spec.language().filter(|own| !finds_leaks || own.has_warnings())?.sanitized()?;
    // Short frames and no legend, so that the author's own frame is within what is kept.
    let options = format!(
        "{}:print_legend=0:stack_trace_format='#%n {}%S':detect_leaks={}",
        language.env.get("ASAN_OPTIONS")?,
        if finds_leaks { "%f\t" } else { "" },
        u8::from(finds_leaks)
    );
    let mut language = language.with_env("ASAN_OPTIONS", &options);
    if finds_leaks {
        // What a global points to is then a leak too. So are the library's buffers, which fail no run.
        language = language.with_env("LSAN_OPTIONS", "use_globals=0:exitcode=0");
    }
    let program = planner.builder.variant(spec, language);
    let mut order = Order::judging(problem, solution.clone());
    order.extent.limits = Limits {
        time_ms: problem.limits.time_ms * SANITIZED_SLOWDOWN,
        memory_bytes: 2 * problem.limits.memory_bytes + GIB / 2,
        ..problem.limits
    };
    Some((order, program.map(Arc::new)))
}

/// It passes nothing, or prints one and the same wrong thing whatever it is given.
fn ignores_its_input(outcome: &Outcome) -> bool {
    let wrong = Vec::from_iter(
        outcome
            .cases
            .iter()
            .filter(|case| case.verdict.is_failure())
            .map(|case| &case.output_digest),
    );
    let is_constant =
        wrong.len() > 1 && wrong.iter().all(|digest| digest.is_some() && *digest == wrong[0]);
    is_constant || outcome.cases.iter().all(|case| case.verdict != Verdict::Ac)
}

fn gives_files(problem: &Problem) -> bool {
    let judging = &problem.judging;
    judging.input_file.is_some()
        || judging.output_file.is_some()
        || problem.cases.iter().any(|case| case.uses_files())
}
