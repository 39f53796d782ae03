//! `list` in a terminal: a problem's settings in force, and its cases.

use super::Console;
use super::style::{self, BOLD, CAUTION, DIM, paint};
use crate::model::{Comparison, Mode, Scheme, Scoring};
use crate::problem::{Case, Problem, Tool};
use crate::text::{self, visible};
use crate::units::{count, show_duration, show_score, show_size};

pub fn show(console: &Console, problem: &Problem) {
    let place = format!(
        "({} in {})",
        count(problem.cases.len(), "case"),
        visible(&text::name(problem.origin()))
    );
    console.wrapped(format!(
        "{} {}",
        paint(BOLD, visible(&problem.name)),
        paint(DIM, place)
    ));
    for (label, value) in settings(problem)
        .iter()
        .filter(|(_, value)| !value.is_empty())
    {
        console.line(style::wrap(
            &format!(
                "  {} {}",
                paint(DIM, format!("{label:<10}")),
                visible(value)
            ),
            console.columns,
            13,
        ));
    }
    let row = |case: &Case| {
        let expected = match case.has_expected || !problem.judging.needs_expected() {
            true => paint(DIM, if case.hidden { "hidden" } else { "" }),
            false => paint(CAUTION, "no expected file; see `regen --missing`"),
        };
        vec![
            format!("  {}", style::clip_start(&case.name, console.columns - 22)),
            format!("{:>9}", show_size(case.input_bytes)),
            expected,
        ]
    };
    console.line(format!(
        "\n{}",
        style::table(&Vec::from_iter(problem.cases.iter().map(row)))
    ));
}

fn settings(problem: &Problem) -> [(&'static str, String); 11] {
    let (limits, tool) = (problem.limits, |tool: &Tool| {
        tool.protocol.map_or(tool.name.clone(), |protocol| {
            format!("{} ({protocol})", tool.name)
        })
    });
    let time = if problem.timing.derive_step_ms.is_some() {
        "time derived from the accepted solutions".into()
    } else {
        show_duration(limits.time())
    };
    let mut comparisons: Vec<String> = problem
        .cases
        .iter()
        .filter(|_| problem.judging.checkers.is_empty() && problem.judging.interactor.is_none())
        .map(|case| comparison(case.options.comparison))
        .collect();
    comparisons.sort();
    comparisons.dedup();
    [
        ("title", problem.title.clone()),
        ("layout", problem.layout.clone()),
        (
            "limits",
            format!(
                "{time}, {} of memory, {} of output",
                show_size(limits.memory_bytes),
                show_size(limits.output_for(0))
            ),
        ),
        ("compare", comparisons.join("; ")),
        (
            "checker",
            text::listed(problem.judging.checkers.iter().map(tool)),
        ),
        (
            "interactor",
            text::listed(problem.judging.interactor.iter().map(tool)),
        ),
        (
            "files",
            text::listed(
                problem
                    .judging
                    .input_file
                    .iter()
                    .chain(&problem.judging.output_file),
            ),
        ),
        (
            "validator",
            text::listed(problem.jury.validators.iter().map(tool)),
        ),
        (
            "reference",
            text::listed(
                problem
                    .jury
                    .reference
                    .iter()
                    .map(|reference| &reference.name),
            ),
        ),
        (
            "solutions",
            if problem.jury.solutions.is_empty() {
                String::new()
            } else {
                format!("{} declared", problem.jury.solutions.len())
            },
        ),
        ("points", points(&problem.scheme)),
    ]
}

fn comparison(comparison: Comparison) -> String {
    let mode = match comparison.mode {
        Mode::Kattis {
            case_sensitive,
            space_change_sensitive,
        } => [
            "the default validator",
            ", case_sensitive",
            ", space_change_sensitive",
        ]
        .into_iter()
        .zip([true, case_sensitive, space_change_sensitive])
        .filter(|(_, is_on)| *is_on)
        .map(|(words, _)| words)
        .collect(),
        mode => format!("{mode:?}").to_lowercase(),
    };
    let tolerances = [
        ("absolute", comparison.absolute_tolerance),
        ("relative", comparison.relative_tolerance),
    ];
    tolerances
        .iter()
        .filter_map(|(kind, value)| Some(format!(", {kind} tolerance {:e}", (*value)?)))
        .fold(mode, |all, part| all + &part)
}

fn points(scheme: &Scheme) -> String {
    match scheme {
        Scheme::Even => "100, shared evenly".into(),
        Scheme::Grader(_) => "by the package's grader".into(),
        Scheme::Sum(groups) | Scheme::Lowest(groups) => text::listed(
            groups
                .iter()
                .filter(|group| !group.name.is_empty() || group.points != Some(0.0))
                .map(|group| {
                    let how = match group.scoring {
                        Scoring::Each => "shared",
                        Scoring::All => "all or nothing",
                        Scoring::Min => "by the worst case",
                    };
                    format!(
                        "{} {} ({how})",
                        group.name,
                        group.points.map_or("unbounded".into(), show_score)
                    )
                    .trim()
                    .to_owned()
                }),
        ),
    }
}
