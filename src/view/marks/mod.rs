//! `grade` in a terminal: the table of marks, and what deserves the teacher's attention.

mod held;

use std::collections::HashMap;

pub use held::held;

use super::style::{self, BOLD, CAUTION, DIM, NOTE, paint};
use super::{Console, terminal, words};
use crate::base::model::{Entry, Grading, HoldKind, Points, Status, Verdict, Work};
use crate::base::text::{self, visible};
use crate::base::units::{count, show_score};

/// What a teacher should know of one student's work, in a few words.
pub fn notes(entry: &Entry) -> Vec<String> {
    let first_line = |cause: &str| cause.lines().next().unwrap_or_default().to_owned();
    let mut notes = Vec::from_iter(entry.is_late().then(|| "late".to_owned()));
    notes.extend(words::sum(entry));
    let holds = entry.holds().filter(|hold| hold.kind != HoldKind::Manual);
    notes.extend(holds.map(|hold| format!("review: {}", first_line(&hold.finding))));
    notes.extend(entry.faults().map(|cause| format!("not marked: {}", first_line(&cause))));
    let decisions = entry.works.iter().flat_map(|work| &work.outcome.decisions);
    let entries = decisions.filter(|decision| decision.about == "entry");
    notes.extend(entries.map(|decision| format!("ran {}", decision.chose)));
    notes.extend(words::staff_notes(entry));
    notes.dedup();
    notes
}

fn verdict_and_mark(entry: &Entry, work: &Work) -> (String, String) {
    match work.mark.status {
        Status::Held if entry.is_settled(work) => (paint(DIM, "decided"), String::new()),
        Status::Held if work.verdict != Verdict::Held => {
            (style::verdict(work.verdict), "held".into())
        }
        _ => (style::verdict(work.verdict), words::number(work.mark)),
    }
}

pub fn table(console: &Console, grading: &Grading) {
    let several = grading.problems.len() > 1;
    let has_total = several || grading.has_policy();
    let names = grading.problems.iter().map(|problem| style::clip(&problem.name, 20));
    let headings =
        ["submission".to_owned()].into_iter().chain(names).chain(has_total.then(|| "total".into()));
    let mut rows = vec![headings.map(|heading| paint(DIM, heading)).collect::<Vec<_>>()];
    for entry in &grading.entries {
        let cell = |work: &Work| {
            let (verdict, mark) = verdict_and_mark(entry, work);
            format!("{} {mark:>6}", style::pad(&verdict, 7))
        };
        let total = match entry.awaits_only_points() {
            true => "to mark".into(),
            false => words::number_or_status(entry.mark),
        };
        let sum = has_total.then(|| format!("{total:>7}"));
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
    let mut lines = table.lines();
    console.line(lines.next().unwrap_or_default());
    let room = console.columns.saturating_sub(used + 2);
    for (line, entry) in lines.zip(&grading.entries) {
        let (remark, sum) =
            (remark(entry, several), words::sum(entry).filter(|_| entry.mark.points().is_some()));
        console.line(match remark.is_empty() || room < 6 {
            true => line.to_owned(),
            false => {
                format!("{}  {}", style::pad(line, used), paint(DIM, style::clip(&remark, room)))
            }
        });
        // A sum is never cut short.
        if let Some(sum) = sum.filter(|sum| style::width(sum) + 1 > room) {
            console.line(paint(DIM, format!("  {}", visible(&sum))));
        }
    }
}

/// The sum if there is one, then the language and the notes.
fn remark(entry: &Entry, has_several_problems: bool) -> String {
    let sum = words::sum(entry);
    let mut parts = Vec::from_iter(sum.clone().filter(|_| entry.mark.points().is_some()));
    if !has_several_problems {
        parts.extend(entry.works.iter().flat_map(|work| work.outcome.language.clone()));
    }
    let cases = entry.works.iter().flat_map(|work| &work.outcome.cases);
    let mut run = cases.filter(|case| case.verdict != Verdict::Skip).peekable();
    if run.peek().is_some() && run.all(|case| case.cached) {
        parts.push("cached".into());
    }
    parts.extend(notes(entry).into_iter().filter(|note| Some(note) != sum.as_ref()));
    parts.join(", ")
}

pub fn overview(console: &Console, grading: &Grading) {
    let of = |problem: &str| {
        if grading.problems.len() > 1 { format!("{}: ", visible(problem)) } else { String::new() }
    };
    if !grading.clusters.is_empty() {
        console.heading("Failing alike");
    }
    for cluster in grading.clusters.iter().take(10) {
        let who = text::listed(cluster.submissions.iter().map(|name| visible(name)));
        let verdict = style::verdict(cluster.verdict);
        let what = match cluster.failed_cases {
            0 => verdict,
            failed => format!(
                "{verdict} on {}, the smallest {}",
                count(failed, "case"),
                visible(&cluster.smallest_case)
            ),
        };
        console.indented(format!("  {}{who}: {what}", of(&cluster.problem)), 4);
        for hint in cluster.cause.iter().chain(&cluster.hints) {
            console.indented(paint(NOTE, format!("    {}", visible(hint))), 4);
        }
    }
    console.line("");
    for suspect in &grading.suspect_cases {
        let (agreeing, right) = (suspect.agreeing.len(), suspect.otherwise_right);
        let head = paint(CAUTION.bold(), "Check the expected output of");
        console.wrapped(format!("{head} {}{}: {agreeing} of {right} otherwise right submissions agree on another answer.", of(&suspect.problem), visible(&suspect.case)));
    }
    let finals = grading.entries.iter().filter(|entry| entry.mark.status == Status::Final);
    let totals: Vec<Points> = finals.filter_map(|entry| entry.mark.points()).collect();
    let mean = totals.first().map(|first| {
        let score = totals.iter().map(|total| total.score).sum::<f64>() / totals.len() as f64;
        format!("; mean score {}", show_score(Points { score, ..*first }.rounded()))
    });
    let (mut verdicts, mut decided, mut held) = (Vec::new(), 0, 0);
    for (entry, work) in grading.works() {
        if entry.status_of(work) == Status::Held && !entry.awaits_only_points() {
            held += 1;
        } else if entry.is_settled(work) {
            decided += 1;
        } else {
            verdicts.push(work.verdict);
        }
    }
    let mut verdicts = vec![terminal::counts(verdicts.into_iter())];
    verdicts.extend((decided > 0).then(|| format!("{decided} decided")));
    verdicts.extend((held > 0).then(|| format!("{held} held")));
    verdicts.retain(|part| !part.is_empty());
    let verdicts = verdicts.join(", ");
    console.wrapped(format!(
        "{}: {verdicts}{}",
        paint(BOLD, count(grading.entries.len(), "student")),
        mean.unwrap_or_default()
    ));
}

/// Lists every mark that differs from an earlier grading's, also to or from no mark.
pub fn moved(console: &Console, grading: &Grading, earlier: &Grading) {
    let shown = |entry: &Entry, work: &Work| {
        let (verdict, mark) = verdict_and_mark(entry, work);
        format!("{verdict} {}", if work.mark.points().is_none() { "(no mark)" } else { &mark })
    };
    let (mut rows, has_totals) = (Vec::new(), grading.has_policy() || earlier.has_policy());
    let mut note = |entry: &Entry, what: &str, from: &str, to: &str| {
        if from != to {
            rows.push(vec![
                format!("  {}", visible(&entry.name)),
                visible(what).into(),
                format!("{from} → {to}"),
            ]);
        }
    };
    let mut old: HashMap<_, _> = earlier
        .works()
        .map(|(entry, work)| ((&entry.name, &work.problem), shown(entry, work)))
        .collect();
    for (entry, work) in grading.works() {
        let from = old.remove(&(&entry.name, &work.problem));
        note(entry, &work.problem, from.as_deref().unwrap_or("not listed"), &shown(entry, work));
    }
    for (entry, work) in
        earlier.works().filter(|(entry, work)| old.contains_key(&(&entry.name, &work.problem)))
    {
        note(entry, &work.problem, &shown(entry, work), "not listed");
    }
    let totals: HashMap<_, _> =
        earlier.entries.iter().map(|entry| (&entry.name, entry.mark)).collect();
    for entry in grading.entries.iter().filter(|_| has_totals) {
        if let Some(&from) = totals.get(&entry.name) {
            note(
                entry,
                "total",
                &words::number_or_status(from),
                &words::number_or_status(entry.mark),
            );
        }
    }
    if rows.is_empty() {
        return console.line("No mark moved since the last run.");
    }
    let heading = format!("{} moved since the last run:", count(rows.len(), "mark"));
    console.print(&format!("{}\n{}", paint(BOLD, heading), style::table(&rows)));
}
