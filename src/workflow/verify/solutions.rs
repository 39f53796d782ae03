//! Which solutions are checked, which are passed over, and what their times say of the limit.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, ensure};

use super::expectations::{must_time_out, slowest};
use crate::base::model::{Grading, Limits, Outcome, Source, State, Verdict};
use crate::base::{fs, text};
use crate::engine::compile;
use crate::problem::{Declared, Expectation, Problem, Solution};
use crate::view::grid::{Suggestion, Timed};
use crate::workflow::planner::Planner;

/// A suggested limit is a multiple of this, unless the package has a step of its own.
const STEP_MS: u64 = 500;
/// The most steps that a suggested limit has.
const MAX_STEPS: u64 = 1_000_000;

/// For each problem the solutions to check. With `names`, problems that have none of them are dropped.
pub fn choose(problems: &mut Vec<Problem>, names: &[String]) -> Result<Vec<Vec<Declared>>> {
    let all: Vec<Vec<Declared>> = problems.iter().map(declared).collect();
    if names.is_empty() {
        return Ok(all);
    }
    let mut others = Vec::new();
    for name in names {
        if all.iter().flatten().any(|one| goes_by(&one.solution, name)) {
            continue;
        }
        let known = all.iter().flatten().map(|one| &one.solution.name);
        ensure!(
            Path::new(name).exists(),
            "--solution {name} is neither a declared solution nor a file; the declared ones are: {}",
            text::listed(known)
        );
        others.push(Declared::new(
            Solution::new(name, Source::Path(name.into())),
            [Expectation::right()],
        ));
    }
    let mut chosen = Vec::new();
    for (problem, mut own) in std::mem::take(problems).into_iter().zip(all) {
        own.retain(|one| names.iter().any(|name| goes_by(&one.solution, name)));
        own.extend_from_slice(&others);
        if !own.is_empty() {
            problems.push(problem);
            chosen.push(own);
        }
    }
    Ok(chosen)
}

/// The reference, which must be right, and then the declared solutions.
fn declared(problem: &Problem) -> Vec<Declared> {
    let mut all = problem.jury.solutions.clone();
    if let Some(reference) = &problem.jury.reference
        && !all.iter().any(|declared| declared.solution == *reference)
    {
        all.insert(0, Declared::new(reference.clone(), [Expectation::right()]));
    }
    all
}

/// Its whole name, the end of it with or without the extension, or a path to its file.
fn goes_by(solution: &Solution, name: &str) -> bool {
    let own = Path::new(&solution.name);
    let is_same_file = real_path(&solution.source)
        .is_some_and(|real| Path::new(name).canonicalize().ok() == Some(real));
    !name.is_empty()
        && (own.ends_with(name) || own.with_extension("").ends_with(name) || is_same_file)
}

fn real_path(source: &Source) -> Option<PathBuf> {
    match source {
        Source::Path(path) => path.canonicalize().ok(),
        _ => None,
    }
}

/// The sources that lie among the solutions, and that the problem makes no use of.
pub fn undeclared(planner: &Planner, problem: &Problem) -> Vec<String> {
    let (jury, root) = (&problem.jury, &problem.folder);
    let solutions = Vec::from_iter(jury.all_solutions().map(|one| &one.source));
    let mut folders = BTreeSet::from(["solutions", "submissions"].map(|name| root.join(name)));
    for source in &solutions {
        if let Source::Path(path) = source
            && fs::parent(path) != root
            && path.starts_with(root)
        {
            folders.insert(fs::parent(path).to_owned());
        }
    }
    let generators = jury.origins.values().filter_map(|origin| Some(&origin.call()?.tool));
    let tools = problem.judging.tools().chain(&jury.validators).chain(&jury.generator);
    let sources = tools.chain(generators).map(|tool| &tool.source).chain(solutions);
    let programs: BTreeSet<PathBuf> = sources.filter_map(real_path).collect();
    let files = programs.iter().flat_map(|program| compile::files_at(program, true)).flatten();
    let used: BTreeSet<PathBuf> = files
        .map(|file| file.path)
        .chain(jury.passed_over.iter().flat_map(|path| path.canonicalize()))
        .collect();
    let mut names = Vec::new();
    for file in folders.iter().flat_map(|folder| fs::list(folder)).flatten() {
        let is_source = file.is_file() && planner.builder.languages.of_file(&file).is_some();
        if is_source && file.canonicalize().is_ok_and(|real| !used.contains(&real)) {
            names.push(text::name_below(&file, root));
        }
    }
    names
}

/// A solution's outcome from before the limit was derived, if that limit would have changed nothing.
pub fn still_true(
    planner: &Planner,
    problem: &Problem,
    solution: &Solution,
    outcome: &Outcome,
) -> Option<Outcome> {
    let limits = planner.solution_spec(problem, solution).ok()?.allow(problem.limits);
    let mut times = outcome.cases.iter().map(|case| case.cpu_ms.max(case.wall_ms));
    let is_in_time = times.all(|time| time < limits.time_ms as f64);
    (outcome.state == State::Judged && is_in_time && problem.named_parts() == 0)
        .then(|| Outcome { limits, ..outcome.clone() })
}

/// The lowest limit that gives every right solution its margin, with its language's allowance.
pub fn suggest_limit(
    planner: &Planner,
    problem: &Problem,
    declared: &[Declared],
    grading: &Grading,
) -> Option<Suggestion> {
    let step = problem.timing.derive_step_ms.unwrap_or(STEP_MS);
    let (mut limit_ms, mut was_stopped) = (step, false);
    let (mut right, mut slow) = (Vec::<Timed>::new(), Vec::<Timed>::new());
    for (entry, work) in grading.works().filter(|(_, work)| work.problem == problem.name) {
        let one = declared.iter().find(|one| one.solution.name == *entry.name)?;
        for rule in &one.expectations {
            let Some(case) = slowest(rule, work) else {
                continue;
            };
            let timed = (one.solution.name.clone(), case.cpu_ms);
            if must_time_out(rule) {
                slow.push(timed);
            } else if rule.bounds_limit {
                if work.verdict == Verdict::Je {
                    return None;
                }
                let spec = planner.solution_spec(problem, &one.solution).ok()?;
                let allowed =
                    |time_ms| spec.allow(Limits { time_ms, ..problem.limits }).time_ms as f64;
                let needed = case.cpu_ms * problem.timing.above_right;
                while allowed(limit_ms) < needed && limit_ms < MAX_STEPS * step {
                    limit_ms += step;
                }
                was_stopped |= case.verdict == Verdict::Tle;
                right.push(timed);
            }
        }
    }
    let by_time = |a: &Timed, b: &Timed| a.1.total_cmp(&b.1);
    let slowest_right = right.into_iter().max_by(by_time)?;
    let is_wholly_right = grading.works().any(|(entry, work)| {
        work.problem == problem.name
            && *entry.name == slowest_right.0
            && work.verdict == Verdict::Ac
    });
    Some(Suggestion {
        limit: Duration::from_millis(limit_ms),
        slowest_right,
        is_wholly_right,
        was_stopped,
        quickest_slow: slow.into_iter().min_by(by_time),
    })
}
