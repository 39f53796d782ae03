//! Runs the reference, and finds out how its answers stand to those on disk.

use std::collections::HashMap;
use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::broken;
use super::record::Digest;
use crate::base::model::{CaseResult, Comparison, Event, Mode, Verdict};
use crate::base::text;
use crate::compare;
use crate::engine::Options;
use crate::problem::{Case, Problem, Solution};
use crate::view::regen::Change;
use crate::workflow::must_have_run;
use crate::workflow::planner::{Order, Planner, Task};

const ONLY_CHECKED: &str = "it says what to look for, and the output lacks that; write it by hand";

pub fn make(
    engine: &Planner,
    problem: &Problem,
    solution: Solution,
    cases: &[Case],
    listen: &mut dyn FnMut(Event),
) -> Result<Vec<CaseResult>> {
    let job = [Order::answering(problem, solution, cases)];
    let name = job[0].program_name();
    let answers = must_have_run(name, engine.run(&job, Options::CACHED, listen).remove(0))?.cases;
    let is_empty = |answer: &CaseResult| {
        answer
            .output
            .as_ref()
            .is_some_and(|output| output.metadata().is_ok_and(|meta| meta.len() == 0))
    };
    ensure!(
        !answers.iter().all(is_empty) || cases.iter().all(|case| case.expected_bytes() == 0),
        "{name} prints nothing on any case of {}, so no answer is replaced; if it writes a file, set output_file, \
         and if the answers are meant to be empty, remove the old ones first",
        problem.origin().display()
    );
    Ok(answers)
}

/// A file is not stale for being another answer that the checker takes, unless its input is replaced.
pub fn changes(
    engine: &Planner,
    problem: &Problem,
    cases: &[Case],
    answers: &[CaseResult],
    has_other_input: &dyn Fn(&Case) -> bool,
) -> Result<Vec<Change>> {
    let pairs = Vec::from_iter(cases.iter().zip(answers));
    let mut changes = engine.map(&pairs, |_, &(case, answer)| match &answer.output {
        None => Change::Failed(answer.clone()),
        Some(_) if !case.has_expected && case.is_only_checked() => {
            broken(case, ONLY_CHECKED.into())
        }
        Some(_) if !case.has_expected => Change::Added,
        Some(fresh) => difference(case, fresh)
            .unwrap_or_else(|error| broken(case, format!("cannot read it: {error}"))),
    });
    let is_in_doubt = |&at: &usize| {
        matches!(changes[at], Change::Replaced(_))
            && !problem.judging.checkers.is_empty()
            && !has_other_input(&cases[at])
    };
    let doubtful: Vec<usize> = (0..changes.len()).filter(is_in_doubt).collect();
    if doubtful.is_empty() {
        return Ok(changes);
    }
    let with_output = |&at: &usize| Some(cases[at].with_output(answers[at].output.as_ref()?));
    let job =
        Order::new(problem, Task::Check, Vec::from_iter(doubtful.iter().filter_map(with_output)));
    let rulings =
        must_have_run(&problem.name, engine.run(&[job], Options::CACHED, &mut |_| {}).remove(0))?;
    for (at, ruling) in doubtful.into_iter().zip(rulings.cases) {
        if ruling.verdict == Verdict::Ac {
            changes[at] = Change::None;
        }
    }
    Ok(changes)
}

/// Cases may share an expected file, by a link. It must not get an answer that suits only some.
pub fn spare_shared_files(
    problem: &Problem,
    cases: &[Case],
    answers: &[CaseResult],
    changes: &mut [Change],
) {
    let mut users = HashMap::<PathBuf, Vec<&Case>>::new();
    for case in problem.cases.iter().chain(&problem.left_out) {
        if let Ok(file) = case.expected.canonicalize() {
            users.entry(file).or_default().push(case);
        }
    }
    let mut places = HashMap::<&Path, Vec<usize>>::new();
    for (at, case) in cases.iter().enumerate() {
        places.entry(&case.expected).or_default().push(at);
    }
    let digest = |at: usize| Some(Digest::of(answers[at].output.as_ref()?).ok()?.exact);
    for (at, case) in cases.iter().enumerate() {
        let file = case.expected.canonicalize().unwrap_or_default();
        let (Change::Replaced(_), Some(sharing @ [_, _, ..])) =
            (&changes[at], users.get(&file).map(Vec::as_slice))
        else {
            continue;
        };
        let own = digest(at);
        let agrees = |other: &Case| match places.get(&*other.expected) {
            Some(run) => run.iter().all(|&place| digest(place) == own),
            None => other.input.canonicalize().ok() == case.input.canonicalize().ok(),
        };
        if !sharing.iter().all(|other| agrees(other)) {
            let names = text::listed(sharing.iter().map(|other| &other.name));
            changes[at] = broken(
                case,
                format!(
                    "the cases {names} share it, and may need different answers; give each a file of its own"
                ),
            );
        }
    }
}

/// Line ends alone make no difference, unless the comparison counts them.
fn difference(case: &Case, fresh: &Path) -> Result<Change> {
    if !case.options.is_plain() {
        return Ok(match case.mismatch(fresh)? {
            None => Change::None,
            Some(_) if case.is_only_checked() => broken(case, ONLY_CHECKED.into()),
            Some(mismatch) => Change::Replaced(Some(mismatch.difference)),
        });
    }
    let own = case.options.comparison;
    let mode = match own.mode {
        Mode::Exact | Mode::Kattis { space_change_sensitive: true, .. } => Mode::Exact,
        _ => Mode::Lines,
    };
    let mismatch = compare::compare(
        File::open(&case.expected)?,
        File::open(fresh)?,
        &Comparison { mode, ..own },
    )?;
    Ok(mismatch.map_or(Change::None, |mismatch| Change::Replaced(Some(mismatch.difference))))
}
