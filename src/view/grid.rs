//! `verify` in a terminal: each check, and the grid of solutions by cases.

use super::Console;
use super::style::{self, BAD, BOLD, DIM, GOOD, paint};
use crate::model::{CaseResult, Check, Grading, Verdict, Work};
use crate::text::{self, visible};
use crate::units::{count, show_duration, show_millis};

fn tick(check: &Check) -> String {
    if check.faults().is_empty() {
        paint(GOOD, "ok  ")
    } else {
        paint(BAD.bold(), "FAIL")
    }
}

fn faults(console: &Console, check: &Check) {
    for fault in check.faults() {
        text::visible_lines(fault)
            .lines()
            .take(30)
            .for_each(|line| {
                console.line(style::wrap(&format!("       {line}"), console.columns, 9))
            });
    }
}

/// With more cases than columns, a cell shows the worst of several.
fn cells(work: &Work, each: usize) -> String {
    let cell = |cases: &[CaseResult]| match cases.iter().map(|case| case.verdict).min() {
        Some(Verdict::Ac) => paint(GOOD, "."),
        Some(Verdict::Skip) | None => " ".to_owned(),
        Some(verdict) => paint(style::of(verdict), &verdict.code()[..1]),
    };
    work.outcome.cases.chunks(each).map(cell).collect()
}

pub fn show(console: &Console, grading: &Grading) {
    for problem in &grading.problems {
        let facts = format!(
            "({}, time limit {})",
            count(problem.cases.len(), "case"),
            show_duration(problem.limits.time())
        );
        console.wrapped(format!(
            "{} {}",
            paint(BOLD, visible(&problem.name)),
            paint(DIM, facts)
        ));
        let results: Vec<_> = grading
            .works()
            .filter(|(_, work)| work.problem == problem.name)
            .collect();
        let names = results
            .iter()
            .map(|(entry, _)| style::width(&visible(&entry.name)))
            .max()
            .unwrap_or(0)
            .min(console.columns * 2 / 5);
        let each = problem
            .cases
            .len()
            .div_ceil(console.columns.saturating_sub(names + 22).max(4))
            .max(1);
        for check in grading
            .checks
            .iter()
            .filter(|check| check.problem == problem.name)
        {
            console.line(
                match results.iter().find(|(entry, _)| *entry.name == check.name) {
                    None => style::wrap(
                        &format!("  {} {}", tick(check), visible(&check.name)),
                        console.columns,
                        7,
                    ),
                    Some((_, work)) => {
                        let slowest = show_millis(work.outcome.slowest_ms());
                        let name = style::pad(&style::clip_start(&check.name, names), names);
                        format!(
                            "  {} {name} {} {} {slowest:>8}",
                            tick(check),
                            style::pad(&style::verdict(work.verdict), 3),
                            cells(work, each)
                        )
                    }
                },
            );
            faults(console, check);
        }
        if !results.is_empty() {
            let column = if each == 1 {
                "A column is a case".to_owned()
            } else {
                format!("A column is the worst of {each} cases")
            };
            console.wrapped(paint(
                DIM,
                format!("  {column}: `.` passes, a letter begins its verdict, a gap was not run."),
            ));
        }
        console.line("");
    }
}

pub fn summary(console: &Console, grading: &Grading) {
    let failed = grading
        .checks
        .iter()
        .filter(|check| !check.faults().is_empty())
        .count();
    let outcome = match failed {
        _ if grading.coverage.is_interrupted => paint(BOLD, "Interrupted"),
        0 => paint(GOOD.bold(), "Verified"),
        _ => paint(BAD.bold(), "Not verified"),
    };
    let (passed, warnings) = (
        grading.checks.len() - failed,
        count(grading.warnings.len(), "warning"),
    );
    console.wrapped(format!(
        "{outcome}: {passed} of {} passed, {warnings}. Sandbox: {}.",
        count(grading.checks.len(), "check"),
        grading.sandbox
    ));
}
