//! Checks with points of their own: words, recursion, memory, or any command.

use std::collections::HashSet;
use std::sync::Arc;

use super::explain;
use super::parts::PartResult;
use crate::base::model::{CaseId, CaseResult, Cause, Outcome, RunMode, SourceText, State, Verdict};
use crate::base::{fs, text};
use crate::engine::compile::{self, BuildSpec};
use crate::engine::judge::Action;
use crate::engine::unit::source::{Code, Spot, Tracing};
use crate::engine::{Job, Options};
use crate::problem::config::{CheckRule, CheckSettings};
use crate::problem::{Building, Case, Judging, Problem, Solution};
use crate::source::causes::{self, Subject};
use crate::source::reach::Start;
use crate::workflow::planner::{Planner, field};

/// A program that has passed a case, with its builds for the earlier parts. There is at least one.
struct Checked<'a> {
    solution: &'a Solution,
    specs: Vec<&'a Arc<BuildSpec>>,
}

/// This check's result for each program, given what became of it on the earlier parts.
pub fn judge(
    planner: &Planner,
    problem: &Problem,
    check: &CheckSettings,
    programs: &[(&Solution, &[PartResult])],
    options: Options,
) -> Vec<CaseResult> {
    let name = CaseId::from(check.name.as_str());
    let passes = |part: &PartResult| part.spec.is_some() && part.outcome.passes_a_case();
    let mut checked = Vec::new();
    for &(solution, parts) in programs.iter().filter(|(_, parts)| parts.iter().any(passes)) {
        checked.push(Checked {
            solution,
            specs: parts.iter().flat_map(|part| &part.spec).flatten().collect(),
        });
    }
    let mut results = match &check.rule {
        CheckRule::Memory => memory(planner, problem, &name, &checked, options),
        CheckRule::Command(words) => command(planner, problem, &name, words, &checked, options),
        rule => {
            let start = start_of(problem);
            Vec::from_iter(checked.iter().map(|own| {
                in_source(&name, rule, own.specs[0], &sources_of(own.specs.iter().copied()), &start)
            }))
        }
    }
    .into_iter();
    // Otherwise an empty file would earn the points.
    let result = |(_, parts): &(_, &[PartResult])| {
        parts.iter().any(passes).then(|| results.next()).flatten().unwrap_or_else(|| {
            failed(&name, "a check earns nothing until the program passes a case")
        })
    };
    programs.iter().map(result).collect()
}

fn passed(name: &CaseId) -> CaseResult {
    CaseResult::new(name, Verdict::Ac, None)
}

fn failed(name: &CaseId, why: impl Into<String>) -> CaseResult {
    CaseResult::new(name, Verdict::Wa, Some(why.into().into()))
}

fn blamed(name: &CaseId, cause: Cause) -> CaseResult {
    CaseResult { cause: Some(Box::new(cause)), ..failed(name, "the check is not met") }
}

/// The program has passed a case, so whatever stops the check is not its author's doing.
fn unchecked(name: &CaseId, state: &State) -> CaseResult {
    match state.message() {
        Some(cause) => CaseResult::new(
            name,
            Verdict::Je,
            Some(format!("the check {:?} cannot be run: {cause}", &**name).into()),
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

/// Cases that are left out of this grading call the program too, so that `--case` changes no check.
fn start_of(problem: &Problem) -> Start {
    let (building, cases) = (&problem.building, problem.cases.iter().chain(&problem.left_out));
    let (calls, runs): (Vec<_>, Vec<_>) =
        cases.partition(|case| case.options.mode == RunMode::Call);
    let tests = problem.suites.iter().flat_map(|suite| &suite.settings.files);
    let paths = (calls.iter().map(|case| &case.input).chain(tests))
        .chain(problem.judging.prelude.iter().chain(&building.driver).chain(&building.provide));
    let files = paths.flat_map(walkdir::WalkDir::new).flatten();
    let starts = files.flat_map(|file| fs::read_start(file.path(), 1 << 20));
    Start {
        is_only_called: runs.is_empty() || building.driver.is_some(),
        callers: starts.map(|start| text::lossy(&start) + "\n").collect(),
    }
}

fn in_source(
    name: &CaseId,
    rule: &CheckRule,
    spec: &BuildSpec,
    sources: &[SourceText],
    start: &Start,
) -> CaseResult {
    let Some(language) = spec.language().filter(|_| !sources.is_empty()) else {
        return failed(name, "there is no source code to check");
    };
    let code = Code::of(sources, &language.name, &language.extensions, start);
    let at = |(source, line): Spot, text: String| {
        blamed(name, Cause { text, place: causes::place(source, line) })
    };
    let result = match rule {
        CheckRule::Forbid(all) => all.iter().find_map(|words| {
            Some(at(
                code.find_borrowed(words)?,
                format!("The program uses `{words}`, which this assignment does not allow."),
            ))
        }),
        CheckRule::Require(all) => {
            all.iter().find(|words| code.find(words).is_none()).map(|words| {
                failed(
                    name,
                    format!("the program does not use `{words}`, which this assignment asks for"),
                )
            })
        }
        CheckRule::Recursion(true) => code.recursion(Tracing::Possible).is_none().then(|| {
            failed(
                name,
                "no function that runs calls itself, and this assignment asks for recursion",
            )
        }),
        CheckRule::Recursion(false) => code.recursion(Tracing::Certain).map(|spot| {
            at(spot, "This function is recursive, which this assignment does not allow.".into())
        }),
        CheckRule::Memory | CheckRule::Command(_) => None,
    };
    result.unwrap_or_else(|| passed(name))
}

/// Every case is run again under the sanitizers. A language that has none cannot go wrong in this way.
fn memory(
    planner: &Planner,
    problem: &Problem,
    name: &CaseId,
    programs: &[Checked],
    options: Options,
) -> Vec<CaseResult> {
    let runs = Vec::from_iter(
        programs
            .iter()
            .map(|own| explain::sanitized(planner, problem, own.solution, own.specs[0], true)),
    );
    let jobs = runs.iter().flatten().map(|(order, program)| planner.job(order, Some(program)));
    let mut outcomes = planner.judge(&Vec::from_iter(jobs), options, &mut |_| {}).into_iter();
    let mut results = Vec::new();
    for (Checked { specs, .. }, run) in programs.iter().zip(&runs) {
        let could_go_wrong = specs[0].language().is_some_and(|language| language.has_warnings());
        results.push(match run.as_ref().and_then(|_| outcomes.next()) {
            Some(outcome) => sanitizers_verdict(name, problem, specs[0], &outcome),
            None if could_go_wrong => unchecked(
                name,
                &State::Fault(
                    "its compile command is not one to which the sanitizers' flags can be added"
                        .into(),
                ),
            ),
            None => passed(name),
        });
    }
    results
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
        Some((true, _)) => failed(
            name,
            "on a hidden case, the program leaks memory or uses memory that is not its own",
        ),
        None => match outcome.fault().or(breakdown.map(str::to_owned)) {
            Some(cause) => unchecked(name, &State::Fault(cause)),
            None => passed(name),
        },
    }
}

/// The command runs among the student's files, and passes by its exit code.
fn command(
    planner: &Planner,
    problem: &Problem,
    name: &CaseId,
    words: &[String],
    programs: &[Checked],
    options: Options,
) -> Vec<CaseResult> {
    let building = Building {
        build: Some(Vec::new()),
        run: Some(words.to_vec()),
        driver: None,
        ..problem.building.clone()
    };
    let judging = Judging::default();
    let run = [Case::new(
        name,
        crate::system::NOTHING.into(),
        crate::system::NOTHING.into(),
        &Arc::default(),
    )];
    let mut jobs = Vec::new();
    for Checked { solution, specs } in programs {
        let entry =
            specs[0].used_files().first().map(|file| text::name(&file.name)).unwrap_or_default();
        let read = planner.read_with(problem, solution, &building);
        let program =
            read.and_then(|read| field::nearest(&entry, &read.candidates)[0].ways[0].clone());
        jobs.push(Job::new(
            (&problem.name, &solution.name),
            Action::Capture,
            program,
            &judging,
            &run,
            judging.tool_limits,
        ));
    }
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
                message: Some(format!("{} objects to the program", words[0]).into()),
                ..run
            },
            _ => run,
        }
    };
    planner.judge(&jobs, options, &mut |_| {}).into_iter().map(result).collect()
}

/// `python3 -m pylint` ends with 1 when the linter is not installed, as it does for bad style.
fn is_missing_module(words: &[String], stderr: &str) -> bool {
    matches!(words, [_, flag, module, ..] if flag == "-m" && stderr.trim_end().ends_with(&format!(": No module named {module}")))
}
