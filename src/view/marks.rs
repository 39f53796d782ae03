//! `grade` in a terminal: the table of marks, and what deserves the teacher's attention.

use std::collections::HashMap;

use super::style::{self, BOLD, CAUTION, DIM, NOTE, paint};
use super::{Console, terminal, total};
use crate::model::{Report, SubmissionResult, Verdict};
use crate::text::{self, visible};
use crate::units::{count, show_score};

/// What a teacher should know of one student's work, in a few words.
pub fn notes(results: &[SubmissionResult]) -> Vec<String> {
    let late = results[0]
        .student
        .as_ref()
        .is_some_and(|student| student.late)
        .then(|| "late".to_owned());
    let note = |result: &SubmissionResult| {
        let cause = result.message.as_ref().or(result
            .cases
            .iter()
            .find(|case| case.verdict == Verdict::Je)
            .and_then(|case| case.message.as_ref()));
        let what = match result.verdict {
            Verdict::Je => "not marked",
            _ if result.needs_review => "review",
            _ => return None,
        };
        Some(format!(
            "{what}: {}",
            cause
                .and_then(|cause| cause.lines().next())
                .unwrap_or_default()
        ))
    };
    let mut notes: Vec<String> = late
        .into_iter()
        .chain(results.iter().filter_map(note))
        .collect();
    notes.dedup();
    notes
}

pub fn table(console: &Console, report: &Report) {
    let several = report.problems.len() > 1;
    let names = report
        .problems
        .iter()
        .map(|problem| style::clip(&problem.name, 20));
    let headings = ["submission".to_owned()]
        .into_iter()
        .chain(names)
        .chain(several.then(|| "total".into()));
    let mut rows = vec![
        headings
            .map(|heading| paint(DIM, heading))
            .collect::<Vec<_>>(),
    ];
    for results in report.by_submission() {
        let cell = |result: &SubmissionResult| match result.verdict {
            Verdict::Je => style::verdict(result.verdict),
            _ => format!(
                "{} {:>6}",
                style::pad(&style::verdict(result.verdict), 7),
                show_score(result.score)
            ),
        };
        let sum =
            several.then(|| format!("{:>6}", total(results).map(show_score).unwrap_or_default()));
        rows.push(
            [style::clip(
                &results[0].submission,
                (console.columns / 3).max(10),
            )]
            .into_iter()
            .chain(results.iter().map(cell))
            .chain(sum)
            .collect(),
        );
    }
    let table = style::table(&rows);
    let used = table.lines().map(style::width).max().unwrap_or(0);
    let remarks = report.by_submission().map(|results| {
        let cached = results
            .iter()
            .flat_map(|result| &result.cases)
            .filter(|case| case.verdict != Verdict::Skip)
            .map(|case| case.cached)
            .reduce(|a, b| a && b);
        let languages = results
            .iter()
            .flat_map(|result| result.language.clone())
            .take(usize::from(!several));
        languages
            .chain(cached.filter(|&all| all).map(|_| "cached".into()))
            .chain(notes(results))
            .collect::<Vec<_>>()
            .join(", ")
    });
    for (line, remark) in table
        .lines()
        .zip([String::new()].into_iter().chain(remarks))
    {
        let room = console.columns.saturating_sub(used + 2);
        console.line(if remark.is_empty() || room < 6 {
            line.to_owned()
        } else {
            format!(
                "{}  {}",
                style::pad(line, used),
                paint(DIM, style::clip(&remark, room))
            )
        });
    }
}

pub fn overview(console: &Console, report: &Report) {
    let of = |problem: &str| {
        if report.problems.len() > 1 {
            format!("{}: ", visible(problem))
        } else {
            String::new()
        }
    };
    if !report.clusters.is_empty() {
        console.line(format!("\n{}", paint(BOLD, "Failing alike")));
    }
    for cluster in report.clusters.iter().take(10) {
        let who = text::listed(cluster.submissions.iter().map(|name| visible(name)));
        let what = format!(
            "{} on {}, the smallest {}",
            style::verdict(cluster.verdict),
            count(cluster.failed_cases, "case"),
            visible(&cluster.smallest_case)
        );
        console.line(style::wrap(
            &format!("  {}{who}: {what}", of(&cluster.problem)),
            console.columns,
            4,
        ));
        cluster.hints.iter().for_each(|hint| {
            console.line(paint(
                NOTE,
                style::wrap(&format!("    {}", visible(hint)), console.columns, 4),
            ))
        });
    }
    console.line("");
    for suspect in &report.suspect_cases {
        let (agreeing, right) = (suspect.agreeing.len(), suspect.otherwise_right);
        let head = paint(CAUTION.bold(), "Check the expected output of");
        console.wrapped(format!("{head} {}{}: {agreeing} of {right} otherwise right submissions agree on another answer.", of(&suspect.problem), visible(&suspect.case)));
    }
    let totals: Vec<f64> = report
        .by_submission()
        .filter(|results| {
            results
                .iter()
                .any(|result| result.verdict != Verdict::Missing)
        })
        .filter_map(total)
        .collect();
    let mean = (!totals.is_empty()).then(|| {
        format!(
            "; mean score {}",
            show_score(totals.iter().sum::<f64>() / totals.len() as f64)
        )
    });
    let verdicts = terminal::counts(report.results.iter().map(|result| result.verdict));
    console.wrapped(format!(
        "{}: {verdicts}{}",
        paint(BOLD, count(report.by_submission().count(), "student")),
        mean.unwrap_or_default()
    ));
}

/// The marks of an earlier report, by submission and problem.
pub type Earlier = HashMap<(String, String), (Verdict, f64)>;

pub fn moved(console: &Console, report: &Report, earlier: &Earlier) {
    let change = |result: &SubmissionResult| {
        let &(verdict, score) = earlier
            .get(&(result.submission.clone(), result.problem.clone()))
            .filter(|&&old| old != (result.verdict, result.score))?;
        let [old, new] = [(verdict, score), (result.verdict, result.score)]
            .map(|(verdict, score)| format!("{} {}", style::verdict(verdict), show_score(score)));
        Some(vec![
            format!("  {}", visible(&result.submission)),
            visible(&result.problem).into_owned(),
            format!("{old} → {new}"),
        ])
    };
    let rows: Vec<_> = report.results.iter().filter_map(change).collect();
    match rows.len() {
        0 => console.line("No mark moved since the last run."),
        moved => console.print(&format!(
            "{}\n{}",
            paint(
                BOLD,
                format!("{} moved since the last run:", count(moved, "mark"))
            ),
            style::table(&rows)
        )),
    }
}
