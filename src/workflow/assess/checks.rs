//! Checks with points of their own: words, recursion, memory, or any command.

use std::collections::HashSet;
use std::sync::Arc;

use super::{Judged, explain, suites};
use crate::base::model::{CaseId, CaseResult, Cause, Outcome, SourceText, State, Verdict};
use crate::engine::compile::{self, BuildSpec, Planned};
use crate::engine::unit::source::{Code, Evidence, Spot};
use crate::engine::{Engine, Job, Options, Pick, Task};
use crate::problem::config::{CheckRule, CheckSettings};
use crate::problem::{Building, Case, Judging, Problem, Solution};
use crate::source::causes::{self, Subject};
use crate::view::words::CheckFailure;

/// Adds this check's result to each program that can be run.
pub fn add(
    engine: &Engine,
    problem: &Problem,
    check: &CheckSettings,
    programs: &mut [&mut Judged],
    options: Options,
) {
    let name = CaseId::from(check.name.as_str());
    let earlier = problem.info().cases.len() - problem.extras.checks.len();
    let mut checked = Vec::new();
    for program in programs {
        let mut cases = program.outcome.cases.iter().take(earlier);
        // Otherwise an empty file would earn the points.
        let result = match spec_to_check(engine, problem, program) {
            _ if !cases.any(|case| case.verdict == Verdict::Ac) => {
                failed(&name, CheckFailure::PassesNothing)
            }
            Ok(spec) => {
                checked.push((program, spec));
                continue;
            }
            Err(failure) => unchecked(&name, &failure.into()),
        };
        program.outcome.cases.push(result);
    }
    let subjects: Vec<_> = checked
        .iter()
        .map(|(program, spec)| (program.solution, program.pick.as_ref(), spec))
        .collect();
    let results: Vec<CaseResult> = match &check.rule {
        CheckRule::Memory => memory(engine, problem, &name, &subjects, options),
        CheckRule::Command(words) => command(engine, problem, &name, words, &subjects, options),
        rule => subjects
            .iter()
            .map(|&(solution, pick, spec)| {
                let tested = suites::specs(engine, problem, solution, pick);
                // Without ordinary cases, only the tests tell which sources are the work.
                let run = (!problem.cases.is_empty() || tested.is_empty()).then_some(spec);
                in_source(&name, rule, spec, &sources_of(run.into_iter().chain(&tested)))
            })
            .collect(),
    };
    for ((program, _), result) in checked.into_iter().zip(results) {
        if result.verdict == Verdict::Skip {
            program.outcome.state = State::Unfinished;
        }
        program.outcome.cases.push(result);
    }
}

type Subjects<'a> = [(&'a Solution, Option<&'a Pick>, &'a Arc<BuildSpec>)];

/// The program that the ordinary cases ran. Where unit tests made the pick, it is not about that one.
fn spec_to_check(engine: &Engine, problem: &Problem, program: &Judged) -> Planned {
    let is_picked = problem.cases.is_empty() || problem.extras.suites.is_empty();
    let pick = program.pick.as_ref().filter(|_| is_picked);
    engine.spec_with(problem, program.solution, &as_handed_in(problem), pick)
}

/// Where there are only unit tests, the files need not make a program of their own.
pub fn as_handed_in(problem: &Problem) -> Building {
    let mut building = problem.building.clone();
    if problem.cases.is_empty() {
        (building.build, building.run) = (Some(Vec::new()), Some(vec!["true".into()]));
    }
    building
}

fn passed(name: &CaseId) -> CaseResult {
    CaseResult::new(name, Verdict::Ac, None)
}

fn failed(name: &CaseId, failure: CheckFailure) -> CaseResult {
    CaseResult::new(name, Verdict::Wa, Some(failure.to_string().into()))
}

fn blamed(name: &CaseId, cause: Cause) -> CaseResult {
    CaseResult { cause: Some(Box::new(cause)), ..failed(name, CheckFailure::NotMet) }
}

/// The program has passed a case, so whatever stops the check is not its author's doing.
fn unchecked(name: &CaseId, state: &State) -> CaseResult {
    match state.message() {
        Some(cause) => CaseResult::new(
            name,
            Verdict::Je,
            Some(CheckFailure::CannotRun(name, cause).to_string().into()),
        ),
        None => CaseResult::skipped(name),
    }
}

fn sources_of<'a>(specs: impl Iterator<Item = &'a Arc<BuildSpec>>) -> Vec<SourceText> {
    let mut files = Vec::from_iter(specs.flat_map(|spec| spec.used_files()));
    let mut seen = HashSet::new();
    files.retain(|file| seen.insert(&file.name));
    compile::whole_sources(&files)
}

fn in_source(
    name: &CaseId,
    rule: &CheckRule,
    spec: &BuildSpec,
    sources: &[SourceText],
) -> CaseResult {
    let Some(language) = spec.language().filter(|_| !sources.is_empty()) else {
        return failed(name, CheckFailure::NoSource);
    };
    let code = Code::of(sources, &language.name, &language.extensions);
    let at = |(source, line): Spot, failure: CheckFailure| {
        blamed(name, Cause { text: failure.to_string(), place: causes::place(source, line) })
    };
    let result = match rule {
        CheckRule::Forbid(all) => {
            all.iter().find_map(|words| Some(at(code.find(words)?, CheckFailure::Forbidden(words))))
        }
        CheckRule::Require(all) => all
            .iter()
            .find(|words| code.find(words).is_none())
            .map(|words| failed(name, CheckFailure::Absent(words))),
        CheckRule::Recursion(true) => code
            .recursion(Evidence::Possible)
            .is_none()
            .then(|| failed(name, CheckFailure::NoRecursion)),
        CheckRule::Recursion(false) => {
            code.recursion(Evidence::Certain).map(|spot| at(spot, CheckFailure::Recursion))
        }
        CheckRule::Memory | CheckRule::Command(_) => None,
    };
    result.unwrap_or_else(|| passed(name))
}

/// Every case is run again under the sanitizers. A language that has none cannot go wrong in this way.
fn memory(
    engine: &Engine,
    problem: &Problem,
    name: &CaseId,
    subjects: &Subjects,
    options: Options,
) -> Vec<CaseResult> {
    let job = |(solution, _, spec): &(&Solution, _, &Arc<BuildSpec>)| {
        explain::sanitized(engine, problem, solution, spec, true)
    };
    let jobs: Vec<Option<Job>> = subjects.iter().map(job).collect();
    let mut outcomes = engine
        .run(&Vec::from_iter(jobs.iter().flatten().cloned()), options, &mut |_| {})
        .into_iter();
    let result = |((.., spec), job): (&(_, _, &Arc<BuildSpec>), &Option<Job>)| match job
        .as_ref()
        .and_then(|_| outcomes.next())
    {
        Some(outcome) => sanitizers_verdict(name, problem, spec, &outcome),
        None if spec.language().is_some_and(|language| ["c", "cpp"].contains(&&*language.name)) => {
            unchecked(
                name,
                &State::Fault(
                    "its compile command is not one to which the sanitizers' flags can be added"
                        .into(),
                ),
            )
        }
        None => passed(name),
    };
    subjects.iter().zip(&jobs).map(result).collect()
}

fn sanitizers_verdict(
    name: &CaseId,
    problem: &Problem,
    spec: &BuildSpec,
    outcome: &Outcome,
) -> CaseResult {
    if outcome.state != State::Judged {
        return unchecked(name, &outcome.state);
    }
    let sources = compile::whole_sources(&spec.own_files());
    let subject = Subject { language: "c", sources: &sources };
    let finding = |(result, case): (&CaseResult, &Case)| {
        Some((case.hidden, subject.sanitizer_report(result.stderr())?))
    };
    let findings = outcome.cases.iter().zip(&problem.cases).filter_map(finding);
    let breakdown = outcome.cases.iter().map(CaseResult::stderr).find(|said| {
        said.contains("Sanitizer has encountered a fatal error")
            || said.contains("Shadow memory range")
    });
    match findings.min_by_key(|(is_hidden, _)| *is_hidden) {
        Some((false, cause)) => blamed(name, cause),
        Some((true, _)) => failed(name, CheckFailure::MemoryOnHiddenCase),
        None => match outcome.fault().or(breakdown.map(str::to_owned)) {
            Some(cause) => unchecked(name, &State::Fault(cause)),
            None => passed(name),
        },
    }
}

/// The command runs among the student's files, and passes by its exit code.
fn command(
    engine: &Engine,
    problem: &Problem,
    name: &CaseId,
    words: &[String],
    subjects: &Subjects,
    options: Options,
) -> Vec<CaseResult> {
    let building = Building {
        build: Some(Vec::new()),
        run: Some(words.to_vec()),
        driver: None,
        ..problem.building.clone()
    };
    let setting = Problem {
        name: format!("{}/{name}", problem.name).into(),
        limits: Judging::default().tool_limits,
        ..Problem::default()
    };
    let run = [Case::new(name, "/dev/null".into(), "/dev/null".into(), &Arc::default())];
    let job = |(solution, pick, _): &(&Solution, _, _)| Job {
        program: Some(engine.spec_with(problem, solution, &building, *pick)),
        ..Job::new(
            &setting,
            Task::Capture(Solution { args: Vec::new(), ..(*solution).clone() }),
            &run[..],
        )
    };
    let result = |mut outcome: Outcome| {
        let run = outcome.cases.remove(0);
        match (run.verdict, run.exit_code) {
            _ if outcome.state != State::Judged => unchecked(name, &outcome.state),
            (Verdict::Ac, Some(0)) => CaseResult { detail: None, ..run },
            // A shell gives these when the command itself cannot be started.
            (Verdict::Ac, Some(126 | 127)) => {
                unchecked(name, &State::Fault(run.stderr().to_owned()))
            }
            (Verdict::Ac, _) if is_missing_module(words, run.stderr()) => {
                unchecked(name, &State::Fault(run.stderr().to_owned()))
            }
            (Verdict::Ac, _) => CaseResult {
                verdict: Verdict::Wa,
                message: Some(CheckFailure::Objects(&words[0]).to_string().into()),
                ..run
            },
            _ => run,
        }
    };
    engine
        .run(&Vec::from_iter(subjects.iter().map(job)), options, &mut |_| {})
        .into_iter()
        .map(result)
        .collect()
}

/// `python3 -m pylint` ends with 1 when the linter is not installed, as it does for bad style.
fn is_missing_module(words: &[String], stderr: &str) -> bool {
    matches!(words, [_, flag, module, ..] if flag == "-m" && stderr.trim_end().ends_with(&format!(": No module named {module}")))
}
