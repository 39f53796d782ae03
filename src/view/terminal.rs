//! `run` in a terminal: a line per case while it works, then the failures and a summary.

use std::collections::BTreeMap;

use super::failure::{self, Reader};
use super::style::{self, BOLD, CAUTION, DIM, NOTE, paint};
use super::{Console, words};
use crate::base::model::{CaseResult, Entry, Event, Grading, Verdict, Work};
use crate::base::text;
use crate::base::units::{count, show_duration, show_millis, show_size};
use crate::marks::score;

/// Failures that are explained in full.
const EXPLAINED: usize = 3;
/// A part of a limit that counts as close to it.
const CLOSE: f64 = 0.75;

pub struct Live<'a> {
    console: &'a Console,
    /// Only the progress bar is shown.
    quiet: bool,
    name_columns: usize,
}

impl<'a> Live<'a> {
    pub fn new(console: &'a Console, quiet: bool) -> Self {
        Self { console, quiet, name_columns: 0 }
    }

    pub fn hear(&mut self, event: Event) {
        match event {
            Event::Planned { cases } => self.console.begin(cases, "cases"),
            Event::Progress { cases } => self.console.advance(cases),
            Event::Started { problem, program, limits, cases } if !self.quiet => {
                let longest = cases.iter().map(|case| style::width(&text::visible(case))).max();
                self.name_columns = longest.unwrap_or(0).min(self.room_for_a_name());
                let limits = format!(
                    "({}, {})",
                    show_duration(limits.time()),
                    show_size(limits.memory_bytes)
                );
                self.console.wrapped(format!(
                    "{}: {} {}",
                    paint(BOLD, text::visible(problem)),
                    text::visible(program),
                    paint(DIM, limits)
                ));
            }
            Event::Case(case) if !self.quiet && case.verdict != Verdict::Skip => {
                self.console.line(self.line(case))
            }
            Event::Ended(place, outcome) => log::debug!("job {place} ends: {:?}", outcome.state),
            _ => {}
        }
    }

    fn room_for_a_name(&self) -> usize {
        self.console.columns.saturating_sub(27).clamp(8, 60)
    }

    fn line(&self, case: &CaseResult) -> String {
        let name =
            style::pad(&style::clip_start(&case.name, self.room_for_a_name()), self.name_columns);
        let figures = if case.wall_ms > 0.0 {
            format!("{:>8} {:>10}", show_millis(case.cpu_ms), show_size(case.memory_bytes))
        } else {
            " ".repeat(19)
        };
        let mut line =
            format!("  {} {name} {figures}", style::pad(&style::verdict(case.verdict), 3));
        let room = self.console.columns.saturating_sub(style::width(&name) + 28);
        let alone = case.rerun_alone.then(|| "run again alone; the faster run counts".to_owned());
        let note = case.message.as_ref().map(ToString::to_string).or(alone);
        if let Some(note) = note.filter(|_| room >= 16) {
            line += &format!("  {}", paint(DIM, style::clip(&note, room)));
        }
        line
    }
}

/// `36 AC, 2 WA`.
pub fn counts(verdicts: impl Iterator<Item = Verdict>) -> String {
    let mut counts = BTreeMap::new();
    verdicts.for_each(|verdict| *counts.entry((verdict != Verdict::Ac, verdict)).or_insert(0) += 1);
    let parts: Vec<String> = counts
        .iter()
        .map(|((_, verdict), number)| format!("{number} {}", style::verdict(*verdict)))
        .collect();
    parts.join(", ")
}

/// The first failure of each verdict and the first that has a line, then the next ones, in case order.
pub fn telling(work: &Work, most: usize) -> Vec<&CaseResult> {
    let has_line =
        |case: &CaseResult| case.cause.as_ref().is_some_and(|cause| cause.place.is_some());
    let mut seen = std::collections::HashSet::new();
    let mut failed: Vec<_> = work
        .outcome
        .cases
        .iter()
        .enumerate()
        .filter(|(_, case)| case.verdict.is_failure())
        .map(|(at, case)| (!seen.insert((case.verdict, has_line(case))), at, case))
        .collect();
    failed.sort_by_key(|&(is_repeat, at, _)| (is_repeat, at));
    failed.truncate(most);
    failed.sort_by_key(|&(_, at, _)| at);
    failed.into_iter().map(|(_, _, case)| case).collect()
}

/// Why nothing ran, if so.
pub fn unbuilt(entry: &Entry, work: &Work, columns: usize) -> Option<String> {
    let lines: String = text::visible_lines(work.outcome.state.message()?)
        .lines()
        .map(|line| format!("  {line}\n"))
        .collect();
    let cause = work.outcome.cause.as_ref();
    let opening = cause.map_or(work.verdict.meaning(), |cause| &cause.text);
    let place =
        cause.map(|cause| failure::place(cause, failure::room(columns))).unwrap_or_default();
    let head = format!(
        "{} {}: {}",
        style::verdict(work.verdict),
        paint(BOLD, text::visible(&entry.name)),
        text::visible(opening)
    );
    Some(format!("{}\n{place}{lines}", style::wrap(&head, columns, 2)))
}

pub fn failures(console: &Console, grading: &Grading, all: bool) {
    let explain = |case| failure::explain(case, Reader::Staff, console.columns);
    let paragraph = |text: String| console.print(&format!("\n{text}"));
    for (entry, work) in grading.works() {
        let shown = telling(work, if all { usize::MAX } else { EXPLAINED });
        unbuilt(entry, work, console.columns).into_iter().for_each(paragraph);
        let problem = grading.problem(&work.problem);
        for case in &shown {
            let info = problem.and_then(|own| own.cases.iter().find(|info| info.name == case.name));
            let advice = info.map(|info| failure::teachers_words(info, console.columns));
            paragraph(explain(case) + &advice.unwrap_or_default());
        }
        if !work.outcome.warnings.is_empty() {
            paragraph(failure::warnings(&work.outcome.warnings, console.columns));
        }
        let has_stderr =
            |case: &&CaseResult| all && case.verdict == Verdict::Ac && !case.stderr().is_empty();
        work.outcome.cases.iter().filter(has_stderr).map(explain).for_each(paragraph);
        let more = work.outcome.cases.iter().filter(|case| case.verdict.is_failure()).count()
            - shown.len();
        if more > 0 {
            console.line("");
            console.wrapped(paint(
                DIM,
                format!("{}; --verbose explains them all.", count(more, "more failure")),
            ));
        }
    }
}

pub fn summary(console: &Console, grading: &Grading) {
    console.line("");
    let cases = || {
        grading
            .works()
            .flat_map(|(_, work)| work.outcome.cases.iter().map(move |case| (work, case)))
    };
    let name = |(work, case): (&Work, &CaseResult)| match grading.problems.len() {
        1 => text::visible(&case.name).into_owned(),
        _ => text::visible(&format!("{}/{}", work.problem, case.name)).into_owned(),
    };
    for (_, work) in grading.works() {
        work.outcome.hints.iter().for_each(|hint| {
            console.wrapped(format!(
                "{} {}",
                paint(NOTE.bold(), "Likely cause:"),
                text::visible(hint)
            ))
        });
        let counts = counts(work.outcome.cases.iter().map(|case| case.verdict));
        console.wrapped(format!(
            "{} {}: {counts}; {}{}",
            style::verdict(work.verdict),
            paint(BOLD, text::visible(&work.problem)),
            if work.mark.points().is_some() { "score " } else { "" },
            words::out_of(work.mark)
        ));
        let problem = grading.problem(&work.problem);
        if let Some(problem) = problem.filter(|_| work.mark.points().is_some()) {
            for voided in score::voided_groups(problem, &work.outcome.cases) {
                console.wrapped(paint(NOTE, text::visible(&voided)));
            }
        }
    }
    let nearness = |(work, case): (&Work, &CaseResult)| {
        let limits = case.limits.unwrap_or(work.outcome.limits);
        let (time, memory) = (
            case.cpu_ms / limits.time_ms as f64,
            case.memory_bytes as f64 / limits.memory_bytes as f64,
        );
        let (part, limit) = if time > memory { (time, "time") } else { (memory, "memory") };
        (case.verdict == Verdict::Ac && part >= CLOSE)
            .then(|| format!("{} ({:.0}% of the {limit})", name((work, case)), part * 100.0))
    };
    let close = text::listed(cases().filter_map(nearness));
    if !close.is_empty() {
        console.wrapped(format!("{} {close}", paint(CAUTION, "Close to a limit:")));
    }
    let slowest = cases()
        .filter(|(_, case)| case.wall_ms > 0.0)
        .max_by(|a, b| a.1.cpu_ms.total_cmp(&b.1.cpu_ms));
    let slowest =
        slowest.map(|pair| format!("Slowest: {} ({}). ", name(pair), show_millis(pair.1.cpu_ms)));
    console.wrapped(paint(DIM, slowest.unwrap_or_default() + &circumstances(grading)));
}

/// The confinement, and each way in which the grading is less than whole.
pub fn circumstances(grading: &Grading) -> String {
    let gaps: String =
        grading.coverage.gaps().iter().map(|gap| format!(" Not whole: {gap}.")).collect();
    format!("Sandbox: {}.{gaps}", grading.sandbox)
}

pub fn suggest_stress(console: &Console, words: &str) {
    console.line(format!(
        "{}\n  casejudge stress{}",
        paint(DIM, "To shrink a failing input:"),
        text::visible(words)
    ));
}
