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
    let faults = entry
        .works
        .iter()
        .filter(|work| !entry.is_settled(work) && work.doubts.is_empty())
        .filter_map(|work| work.outcome.fault());
    notes.extend(faults.map(|cause| format!("not marked: {}", first_line(&cause))));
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
    let has_total = several || words::has_policy(grading);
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
        console.line(format!("\n{}", paint(BOLD, "Failing alike")));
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
        console.line(style::wrap(
            &format!("  {}{who}: {what}", of(&cluster.problem)),
            console.columns,
            4,
        ));
        cluster.cause.iter().chain(&cluster.hints).for_each(|hint| {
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
    let finals = grading.entries.iter().filter(|entry| entry.mark.status == Status::Final);
    let totals: Vec<Points> = finals.filter_map(|entry| entry.mark.points()).collect();
    let mean = totals.first().map(|first| {
        let score = totals.iter().map(|total| total.score).sum::<f64>() / totals.len() as f64;
        format!("; mean score {}", show_score(Points { score, ..*first }.rounded()))
    });
    let (held, others): (Vec<_>, Vec<_>) = grading.works().partition(|(entry, work)| {
        entry.status_of(work) == Status::Held && !entry.awaits_only_points()
    });
    let (decided, others): (Vec<_>, Vec<_>) =
        others.into_iter().partition(|(entry, work)| entry.is_settled(work));
    let mut verdicts = vec![terminal::counts(others.iter().map(|(_, work)| work.verdict))];
    verdicts.extend(
        [(decided.len(), "decided"), (held.len(), "held")]
            .map(|(many, word)| if many > 0 { format!("{many} {word}") } else { String::new() }),
    );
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
    let mut old: HashMap<_, _> = earlier
        .works()
        .map(|(entry, work)| ((&entry.name, &work.problem), shown(entry, work)))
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
        note(entry, work, old.remove(&(&entry.name, &work.problem)), Some(shown(entry, work)));
    }
    for (entry, work) in earlier.works() {
        note(entry, work, old.remove(&(&entry.name, &work.problem)), None);
    }
    if words::has_policy(grading) || words::has_policy(earlier) {
        rows.extend(moved_totals(grading, earlier));
    }
    if rows.is_empty() {
        return console.line("No mark moved since the last run.");
    }
    let heading = format!("{} moved since the last run:", count(rows.len(), "mark"));
    console.print(&format!("{}\n{}", paint(BOLD, heading), style::table(&rows)));
}

fn moved_totals(grading: &Grading, earlier: &Grading) -> Vec<Vec<String>> {
    let old: HashMap<_, _> =
        earlier.entries.iter().map(|entry| (&entry.name, entry.mark)).collect();
    let moved = |entry: &Entry| {
        let [from, to] = [*old.get(&entry.name)?, entry.mark].map(words::number_or_status);
        (from != to).then(|| {
            vec![format!("  {}", visible(&entry.name)), "total".into(), format!("{from} → {to}")]
        })
    };
    grading.entries.iter().filter_map(moved).collect()
}

/// When a whole class fails, the cause is more likely with the cases or the settings.
pub fn nobody_passes(console: &Console, grading: &Grading) {
    for problem in &grading.problems {
        let is_judged = |(entry, work): &(&Entry, &Work)| {
            work.problem == problem.name
                && work.mark.status == Status::Final
                && entry.standing.shared.is_none()
        };
        let works: Vec<&Work> = grading.works().filter(is_judged).map(|(_, work)| work).collect();
        let passes_a_case =
            |work: &&Work| work.outcome.cases.iter().any(|case| case.verdict == Verdict::Ac);
        if works.len() < 2 || works.iter().any(passes_a_case) {
            continue;
        }
        let (name, all) = (visible(&problem.name), count(works.len(), "submission"));
        let (finding, suspects) = match works.iter().all(|work| work.verdict == Verdict::Ce) {
            true => {
                (format!("None of the {all} for {name} compiles."), "the compiler and its flags")
            }
            false => (
                format!("No student passes any case of {name}, out of {all}."),
                "the cases, the limits and the settings",
            ),
        };
        console.wrapped(format!(
            "\n{} Check {suspects} before you use these marks.",
            paint(CAUTION.bold(), finding)
        ));
    }
}
