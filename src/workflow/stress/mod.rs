//! `stress`: a small input on which a solution disagrees with the reference.

mod calls;
mod search;
pub mod shrink;
mod specimen;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context as _, Result, bail, ensure};

use super::regen::validation::Validation;
use super::run::{blank_problem, take_checker, unbuilt};
use super::session::{Machine, Selection};
use super::{Context, Fault, UNSAVED};
use crate::base::model::{Exit, Part, Source};
use crate::base::{fs, text};
use crate::engine::Options;
use crate::problem::config::Config;
use crate::problem::{Jury, Problem, ProblemSet, Solution, Tool};

use crate::view::stress::{self as view, Counterexample, Shrinking};

use calls::SeededLines;
use search::Hunt;
use specimen::{Bench, Specimen};

const PROBLEM_AT_FAULT: Fault = Fault("the problem is at fault, not the solution");
const USUAL_BUDGET: Duration = Duration::from_secs(30);
const USUAL_RUNS: usize = 5000;

pub struct Request {
    pub selection: Selection,
    pub machine: Machine,
    pub solution: Solution,
    pub reference: Option<PathBuf>,
    pub generator: Option<PathBuf>,
    pub validator: Option<PathBuf>,
    pub checker: Option<PathBuf>,
    pub seed: u64,
    pub runs: Option<usize>,
    pub budget: Option<Duration>,
    pub save: Option<PathBuf>,
}

pub fn run(mut request: Request, context: &Context) -> Result<Exit> {
    let stands_alone = stands_alone(&request)?;
    let _blank = stands_alone.then(|| blank_problem(&mut request.selection)).transpose()?;
    let (request, console) = (&request, &context.console);
    let (solution, mut loaded) = (&request.solution, request.selection.load()?);
    for problem in &mut loaded.set.problems {
        if stands_alone {
            problem.left_out.append(&mut problem.cases);
        }
        take_programs(request, &mut problem.jury)?;
        take_checker(request.checker.as_deref(), problem)?;
    }
    check(request, &loaded.set)?;
    loaded.check_language(Some(solution))?;
    loaded.show_warnings(console);
    let mut session = loaded.start(&request.machine, context)?;
    session.settle_time_limits()?;
    let (planner, problem) = (&session.planner, &session.set.problems[0]);
    if let Some(exit) = unbuilt(&session, solution, console) {
        return Ok(exit);
    }
    let mut validation = Validation::new(planner, problem);
    validation.options = Options::FRESH;
    let bench =
        Bench { planner, problem, solution, console, calls: SeededLines::of(problem), validation };
    ensure!(
        !bench.calls.is_empty() || bench.validation.can_run(),
        "{} has no generator; write {{seed}} in a `generate` line of its problem.toml, or name a program that is called with SEED SIZE with --generator",
        problem.origin().display()
    );
    let Some(found) = find(request, &bench).context(PROBLEM_AT_FAULT)? else {
        return Ok(Exit::Passed);
    };
    let first_bytes = found.case.input_bytes;
    let (best, shrinking) = make_small(request, &bench, found);
    let finding = Counterexample {
        input: std::fs::read(&best.case.input)?,
        expected: std::fs::read(&best.case.expected).unwrap_or_default(),
        result: best.result,
        origin: best.origin,
        first_bytes,
        shrinking,
    };
    view::found(console, &finding, request.seed);
    if let Some(input) = &request.save {
        let saved = fs::write(&problem.expected_for(input), &finding.expected);
        saved.and_then(|()| fs::write(input, &finding.input)).context(UNSAVED)?;
    }
    view::next_steps(
        console,
        &finding,
        request.save.as_deref(),
        problem.jury.trace_command.as_deref(),
    );
    Ok(Exit::Failed)
}

/// Whether the flags take the place of a problem. One of the two is enough only beside a problem.
fn stands_alone(request: &Request) -> Result<bool> {
    let missing = match (&request.reference, &request.generator) {
        _ if !request.selection.paths.is_empty() => return Ok(false),
        (None, None) => return Ok(false),
        (Some(_), Some(_)) => return Ok(true),
        (Some(_), None) => "--generator, a program that prints an input when called with SEED SIZE",
        (None, Some(_)) => "--reference, a right program to compare with",
    };
    let config = Config::load(request.selection.config.as_deref())?;
    ensure!(
        config.cases().exists(),
        "stress also needs {missing}; give that flag, or name a problem that has one"
    );
    Ok(false)
}

fn take_programs(request: &Request, jury: &mut Jury) -> Result<()> {
    let program = |flag: &str, path: &Option<PathBuf>, part| {
        let Some(path) = path else { return Ok(None) };
        let source = match Source::parse(path, Path::new("")) {
            Source::Builtin(name, _) => Source::Builtin(name, part),
            _ if !path.exists() => {
                bail!("cannot read {}; check the path after {flag}", path.display())
            }
            source => source,
        };
        Ok(Some(Tool::new(text::name(path), source)))
    };
    if let Some(own) = program("--reference", &request.reference, Part::Solver)? {
        jury.reference = Some(Solution::new(own.name, own.source));
    }
    jury.generator =
        program("--generator", &request.generator, Part::Generator)?.or(jury.generator.take());
    jury.validators.extend(program("--validator", &request.validator, Part::Validator)?);
    Ok(())
}

fn check(request: &Request, set: &ProblemSet) -> Result<()> {
    let [problem] = &set.problems[..] else {
        let origins = set.problems.iter().map(|problem| problem.origin().display());
        bail!("stress takes one problem; name one of {}", text::listed(origins));
    };
    ensure!(
        problem.jury.reference.is_some() || needs_no_answers(problem),
        "{} has no reference to compare with, nor an interactor that does without answers; name one with --reference, or set `reference` in its problem.toml",
        problem.origin().display()
    );
    let Some(input) = &request.save else {
        return Ok(());
    };
    let expected = problem.expected_for(input);
    ensure!(*input != expected, "--save takes the name of an input, such as found.in");
    for file in [input, &expected] {
        ensure!(
            fs::size(file) == 0,
            "{} exists, and --save never overwrites; choose another name",
            file.display()
        );
    }
    Ok(())
}

fn needs_no_answers(problem: &Problem) -> bool {
    problem.judging.interactor.is_some()
        && problem.cases.iter().all(|case| case.expected_bytes() == 0)
}

/// Generated inputs come first, unless the user has pointed at some cases.
fn find(request: &Request, bench: &Bench) -> Result<Option<Specimen>> {
    let (selection, console, started) = (&request.selection, bench.console, Instant::now());
    let names_an_input =
        bench.problem.archive.is_none() && selection.paths.iter().any(|path| path.is_file());
    let cases_first = names_an_input || !selection.filter.is_empty();
    let runs = if bench.calls.is_empty() { 0 } else { request.runs.unwrap_or(USUAL_RUNS) };
    let budget = request.budget.or(request.runs.is_none().then_some(USUAL_BUDGET));
    let (own, generated) = (Hunt::new(bench, None), Hunt::new(bench, budget));
    console.begin(runs, "inputs");
    for is_own in [cases_first, !cases_first] {
        let found = if is_own {
            own.among_cases()?
        } else {
            generated.among_generated(request.seed, runs)?
        };
        if found.is_some() {
            return Ok(found);
        }
    }
    console.end();
    match generated.tried.get() {
        0 => view::none_generated(console, own.tried.get()),
        tried => view::none_found(console, tried, own.tried.get(), started.elapsed(), request.seed),
    }
    Ok(None)
}

/// Whatever goes wrong in shrinking, the input found so far still stands.
fn make_small(request: &Request, bench: &Bench, mut best: Specimen) -> (Specimen, Shrinking) {
    let search = Hunt::new(bench, request.budget.or(Some(USUAL_BUDGET)));
    let (console, mut seen) = (bench.console, HashSet::new());
    console.begin_open("smaller inputs tried");
    if bench.problem.jury.shrinker.is_none()
        && let Ok(Some(smaller)) = search.regenerate_smaller(&best, request.seed)
    {
        best = smaller;
    }
    while bench.validation.can_run()
        && let Ok(Some(simpler)) = search.simplify(&best, &mut seen)
    {
        best = simpler;
    }
    console.end();
    let shrinking = match bench.validation.can_run() {
        _ if !search.has_time() => Shrinking::OutOfTime,
        true => Shrinking::Done,
        false => Shrinking::NoValidator,
    };
    (best, shrinking)
}
