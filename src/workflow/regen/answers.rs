//! Runs the reference, and finds out how its answers stand to those on disk.

use std::collections::HashMap;
use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

use super::inputs::content;
use super::runs::results;
use super::step::FileStep;
use crate::base::model::{Comparison, Difference, Event, ExitRule, Mode, Verdict};
use crate::base::{fs, text};
use crate::compare;
use crate::engine::Options;
use crate::problem::{Case, Problem, Solution};
use crate::view::regen::Change;

use crate::workflow::planner::{Order, Planner, Task};

const ONLY_CHECKED: &str = "it says what to look for, and the output lacks that; write it by hand";

/// A step for each case, with the reference's output and no change yet.
pub fn make(
    planner: &Planner,
    problem: &Problem,
    solution: &Solution,
    cases: &[Case],
    listen: &mut dyn FnMut(Event),
) -> Result<Vec<FileStep>> {
    let (order, name) = (Order::answering(problem, solution.clone(), cases), &solution.name);
    let runs = cases.iter().zip(results(planner, order, Options::CACHED, listen)?);
    let steps =
        Vec::from_iter(runs.map(|(case, run)| FileStep::of_answer(case).after(run, String::new())));
    let is_empty = |file: &PathBuf| fs::size(file) == 0;
    ensure!(
        !steps.iter().all(|step| step.fresh.as_ref().is_some_and(is_empty))
            || cases.iter().all(|case| case.expected_bytes() == 0),
        "{name} prints nothing on any case of {}, so no answer is replaced; if it writes a file, set output_file, \
         and if the answers are meant to be empty, remove the old ones first",
        problem.origin().display()
    );
    Ok(steps)
}

/// Beside an exit code or expected files, an empty text in `problem.toml` asks to be filled in.
pub fn is_missing(case: &Case) -> bool {
    let has_more =
        !case.scene.expected_files.is_empty() || case.options.exit_code != ExitRule::default();
    !case.has_expected || (has_more && case.is_answer_inline() && case.expected_bytes() == 0)
}

/// `is_strict` also counts what the case's comparison forgives in the layout of an output.
pub fn change(step: &FileStep, fresh: &Path, is_strict: bool) -> Result<Change> {
    let case = &step.case;
    let is_new = is_missing(case) && !(case.has_expected && fs::size(fresh) == 0);
    let change = match is_new {
        true => Change::Added,
        false => difference(case, fresh, is_strict)?
            .map_or(Change::None, |own| Change::Replaced(Some(own))),
    };
    if !matches!(change, Change::None) {
        if case.is_only_checked() {
            bail!(ONLY_CHECKED);
        } else if step.is_inline() {
            super::inline::text_of(fresh)?;
        }
    }
    Ok(change)
}

/// Line ends alone make no difference, unless the comparison counts them.
fn difference(case: &Case, fresh: &Path, is_strict: bool) -> Result<Option<Difference>> {
    let own = case.options.comparison;
    let mode = match own.mode {
        Mode::Exact | Mode::Kattis { space_change_sensitive: true, .. } => Mode::Exact,
        _ => Mode::Lines,
    };
    let mismatch = if is_strict && case.options.is_plain() {
        let (old, new) = (File::open(&case.expected)?, File::open(fresh)?);
        compare::compare(old, new, &Comparison { mode, ..own })?
    } else {
        case.mismatch(fresh)?
    };
    Ok(mismatch.map(|mismatch| mismatch.difference))
}

/// An answer is not stale for being another one that the checker takes.
pub fn ask_checker(planner: &Planner, problem: &Problem, steps: Vec<&mut FileStep>) -> Result<()> {
    if steps.is_empty() || problem.judging.checkers.is_empty() {
        return Ok(());
    }
    let cases = steps.iter().filter_map(|step| Some(step.case.with_output(step.fresh.as_ref()?)));
    let order = Order::new(problem, Task::Check, Vec::from_iter(cases));
    for (step, ruling) in
        steps.into_iter().zip(results(planner, order, Options::CACHED, &mut |_| {})?)
    {
        if ruling.verdict == Verdict::Ac {
            step.change = Change::None;
        }
    }
    Ok(())
}

/// Cases may share an expected file. It must not get an answer that suits only some.
pub fn spare_shared_files(problem: &Problem, steps: &mut [FileStep]) {
    let real = |file: &Path| file.canonicalize().unwrap_or_else(|_| file.to_owned());
    let mut users = HashMap::<PathBuf, Vec<&Case>>::new();
    for case in problem.all_cases() {
        users.entry(real(&case.expected)).or_default().push(case);
    }
    users.retain(|_, sharing| sharing.len() > 1);
    let shared = steps.iter().filter(|step| users.contains_key(&real(&step.file)));
    let made = |step: &FileStep| step.fresh.as_ref().and_then(|fresh| content(fresh).ok());
    let answers: HashMap<_, _> = shared.map(|step| (step.case.name.clone(), made(step))).collect();
    for step in steps.iter_mut().filter(|step| step.writes()) {
        let Some(sharing) = users.get(&real(&step.file)) else { continue };
        let agrees = |other: &&Case| match answers.get(&other.name) {
            Some(answer) => *answer == answers[&step.case.name],
            None => real(&other.input) == real(&step.case.input),
        };
        if !sharing.iter().all(agrees) {
            let names = text::listed(sharing.iter().map(|other| &other.name));
            step.fail(format!(
                "the cases {names} share it, and may need different answers; give each a file of its own"
            ));
        }
    }
}
