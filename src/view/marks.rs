//! `grade` in a terminal: the table of marks, and what deserves the teacher's attention.

use std::collections::HashMap;

use super::style::{self, BOLD, CAUTION, DIM, NOTE, paint};
use super::{Console, terminal, words};
use crate::model::{Entry, Grading, Points, State, Status, Verdict, Work};
use crate::text::{self, visible};
use crate::units::{count, show_score};

/// What a teacher should know of one student's work, in a few words.
pub fn notes(entry: &Entry) -> Vec<String> {
    let is_late = entry.student.as_ref().is_some_and(|student| student.late);
    let mut notes = Vec::from_iter(is_late.then(|| "late".to_owned()));
    for work in &entry.works {
        let (what, cause) = match (&work.outcome.state, work.outcome.fault()) {
            (State::Held(hold), _) => ("review", hold.finding.clone()),
            (_, Some(cause)) => ("not marked", cause),
            _ => continue,
        };
        notes.push(format!(
            "{what}: {}",
            cause.lines().next().unwrap_or_default()
        ));
    }
    notes.dedup();
    notes
}

/// A held student has no verdict yet, whatever the report has to call it.
fn verdict_and_mark(work: &Work) -> (String, String) {
    match work.mark.status {
        Status::Held => (paint(CAUTION.bold(), "held"), String::new()),
        _ => (style::verdict(work.verdict), words::number(work.mark)),
    }
}

pub fn table(console: &Console, grading: &Grading) {
    let several = grading.problems.len() > 1;
    let names = grading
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
    for entry in &grading.entries {
        let cell = |work: &Work| {
            let (verdict, mark) = verdict_and_mark(work);
            format!("{} {mark:>6}", style::pad(&verdict, 7))
        };
        let sum = several.then(|| format!("{:>6}", words::number(entry.mark)));
        rows.push(
            [style::clip(&entry.name, (console.columns / 3).max(10))]
                .into_iter()
                .chain(entry.works.iter().map(cell))
                .chain(sum)
                .collect(),
        );
    }
    let table = style::table(&rows);
    let used = table.lines().map(style::width).max().unwrap_or(0);
    let remarks = grading.entries.iter().map(|entry| {
        let cached = entry
            .works
            .iter()
            .flat_map(|work| &work.outcome.cases)
            .filter(|case| case.verdict != Verdict::Skip)
            .map(|case| case.cached)
            .reduce(|a, b| a && b);
        let languages = entry
            .works
            .iter()
            .flat_map(|work| work.outcome.language.clone())
            .take(usize::from(!several));
        languages
            .chain(cached.filter(|&all| all).map(|_| "cached".into()))
            .chain(notes(entry))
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

pub fn overview(console: &Console, grading: &Grading) {
    let of = |problem: &str| {
        if grading.problems.len() > 1 {
            format!("{}: ", visible(problem))
        } else {
            String::new()
        }
    };
    if !grading.clusters.is_empty() {
        console.line(format!("\n{}", paint(BOLD, "Failing alike")));
    }
    for cluster in grading.clusters.iter().take(10) {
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
    for suspect in &grading.suspect_cases {
        let (agreeing, right) = (suspect.agreeing.len(), suspect.otherwise_right);
        let head = paint(CAUTION.bold(), "Check the expected output of");
        console.wrapped(format!("{head} {}{}: {agreeing} of {right} otherwise right submissions agree on another answer.", of(&suspect.problem), visible(&suspect.case)));
    }
    let finals = grading
        .entries
        .iter()
        .filter(|entry| entry.mark.status == Status::Final);
    let totals: Vec<Points> = finals.filter_map(|entry| entry.mark.points()).collect();
    let mean = totals.first().map(|first| {
        let score = totals.iter().map(|total| total.score).sum::<f64>() / totals.len() as f64;
        format!(
            "; mean score {}",
            show_score(Points { score, ..*first }.rounded())
        )
    });
    let (held, others): (Vec<_>, Vec<_>) = grading
        .works()
        .partition(|(_, work)| work.mark.status == Status::Held);
    let verdicts = terminal::counts(others.iter().map(|(_, work)| work.verdict));
    let verdicts = match (held.len(), others.len()) {
        (0, _) => verdicts,
        (held, 0) => format!("{held} held"),
        (held, _) => format!("{verdicts}, {held} held"),
    };
    console.wrapped(format!(
        "{}: {verdicts}{}",
        paint(BOLD, count(grading.entries.len(), "student")),
        mean.unwrap_or_default()
    ));
}

/// Lists every mark that differs from an earlier grading's, also to or from no mark.
pub fn moved(console: &Console, grading: &Grading, earlier: &Grading) {
    let shown = |work: &Work| {
        let (verdict, mark) = verdict_and_mark(work);
        format!(
            "{verdict} {}",
            if mark.is_empty() { "(no mark)" } else { &mark }
        )
    };
    let mut old: HashMap<_, _> = earlier
        .works()
        .map(|(entry, work)| ((&entry.name, &work.problem), shown(work)))
        .collect();
    let mut rows = Vec::new();
    let mut note = |entry: &Entry, work: &Work, from: Option<String>, to: Option<String>| {
        if from != to {
            let [from, to] = [from, to].map(|side| side.unwrap_or("not listed".into()));
            rows.push(vec![
                format!("  {}", visible(&entry.name)),
                visible(&work.problem).into_owned(),
                format!("{from} → {to}"),
            ]);
        }
    };
    for (entry, work) in grading.works() {
        note(
            entry,
            work,
            old.remove(&(&entry.name, &work.problem)),
            Some(shown(work)),
        );
    }
    for (entry, work) in earlier.works() {
        note(entry, work, old.remove(&(&entry.name, &work.problem)), None);
    }
    if rows.is_empty() {
        return console.line("No mark moved since the last run.");
    }
    let heading = format!("{} moved since the last run:", count(rows.len(), "mark"));
    console.print(&format!(
        "{}\n{}",
        paint(BOLD, heading),
        style::table(&rows)
    ));
}
