//! `verify` in a terminal: each check, and the grid of solutions by cases.

use std::time::Duration;

use super::Console;
use super::style::{self, BAD, BOLD, CAUTION, DIM, GOOD, paint};
use crate::base::model::{CaseResult, Check, Finding, Grading, ProblemInfo, Scheme, Verdict, Work};
use crate::base::text::{self, visible};
use crate::base::units::{count, show_duration, show_millis, show_score};

fn tick(check: &Check) -> String {
    match check.finding {
        Finding::Sound => paint(GOOD, "ok  "),
        Finding::Open(_) => paint(CAUTION, "open"),
        Finding::Faults(_) | Finding::Breakdown(_) => paint(BAD.bold(), "FAIL"),
    }
}

fn faults(console: &Console, check: &Check) {
    let open = if let Finding::Open(why) = &check.finding { Some(why) } else { None };
    for fault in check.faults().iter().chain(open) {
        text::visible_lines(fault)
            .lines()
            .take(30)
            .for_each(|line| console.indented(format!("       {line}"), 9));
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

/// One problem's part, which is printed a line at a time.
pub struct Grid<'a> {
    console: &'a Console,
    /// The width of the solutions' names.
    names: usize,
    /// Cases to a column.
    each: usize,
    has_points: bool,
    has_rows: bool,
}

/// A solution's name, and its longest time in milliseconds.
pub type Timed = (String, f64);

/// What the solutions' times say of the time limit.
pub struct Suggestion {
    pub limit: Duration,
    pub slowest_right: Timed,
    /// That solution passed every case, and not only those that it must.
    pub is_wholly_right: bool,
    /// That solution was stopped, so its time and the limit are lower bounds.
    pub was_stopped: bool,
    pub quickest_slow: Option<Timed>,
}

impl<'a> Grid<'a> {
    pub fn begin<'n>(
        console: &'a Console,
        problem: &ProblemInfo,
        solutions: impl Iterator<Item = &'n str>,
    ) -> Self {
        let facts = format!(
            "({}, time limit {})",
            count(problem.cases.len(), "case"),
            show_duration(problem.limits.time())
        );
        console.wrapped(format!("{} {}", paint(BOLD, visible(&problem.name)), paint(DIM, facts)));
        let widest = solutions.map(|name| style::width(&visible(name))).max();
        let names = widest.unwrap_or(0).min(console.columns * 2 / 5);
        let has_points = problem.scheme != Scheme::Even;
        let taken = names + if has_points { 29 } else { 22 };
        let room = console.columns.saturating_sub(taken).max(4);
        Self {
            console,
            names,
            each: problem.cases.len().div_ceil(room).max(1),
            has_points,
            has_rows: false,
        }
    }

    pub fn check(&mut self, check: &Check, work: Option<&Work>) {
        let line = match work {
            Some(work) => self.row(&check.name, work),
            None => visible(&check.name).into_owned(),
        };
        let line = format!("  {} {line}", tick(check));
        self.console.line(match work {
            Some(_) => line,
            None => style::wrap(&line, self.console.columns, 7),
        });
        self.has_rows |= work.is_some();
        faults(self.console, check);
    }

    fn row(&self, name: &str, work: &Work) -> String {
        let mut row = format!(
            "{} {} {} {:>8}",
            style::pad(&style::clip_start(name, self.names), self.names),
            style::pad(&style::verdict(work.verdict), 3),
            cells(work, self.each),
            show_millis(work.outcome.slowest_ms())
        );
        let ran_all = work.outcome.cases.iter().all(|case| case.verdict != Verdict::Skip);
        if let Some(points) = work.mark.points().filter(|_| self.has_points && ran_all) {
            row += &format!(" {:>6}", show_score(points.score));
        }
        row
    }

    pub fn end(self, suggestion: Option<Suggestion>) {
        if self.has_rows {
            let column = match self.each {
                1 => "A column is a case".to_owned(),
                each => format!("A column is the worst of {each} cases"),
            };
            let score = if self.has_points { " The last number is the score." } else { "" };
            self.console.wrapped(paint(
                DIM,
                format!(
                    "  {column}: `.` passes, a letter begins its verdict, a gap was not run.{score}"
                ),
            ));
        }
        if let Some(suggestion) = suggestion {
            let at_least = if suggestion.was_stopped { "at least " } else { "" };
            let (right, right_ms) = suggestion.slowest_right;
            let kind = match suggestion.is_wholly_right {
                true => "right solution",
                false => "solution that must be in time",
            };
            let mut line = format!(
                "  Suggested time limit: {at_least}{}. The slowest {kind}, {}, takes {at_least}{}.",
                show_duration(suggestion.limit),
                visible(&right),
                show_millis(right_ms)
            );
            if let Some((slow, slow_ms)) = suggestion.quickest_slow {
                let (slow, time) = (visible(&slow), show_millis(slow_ms));
                line += &format!(" The quickest too-slow one, {slow}, takes at least {time}.");
            }
            self.console.wrapped(line);
        }
        self.console.line("");
    }
}

/// All of a finished verification.
pub fn show(console: &Console, grading: &Grading) {
    for problem in &grading.problems {
        let results = grading.works().filter(|(_, work)| work.problem == problem.name);
        let mut grid =
            Grid::begin(console, problem, results.clone().map(|(entry, _)| &*entry.name));
        for check in grading.checks.iter().filter(|check| check.problem == problem.name) {
            let result = results.clone().find(|(entry, _)| *entry.name == check.name);
            grid.check(check, result.map(|(_, work)| work));
        }
        grid.end(None);
    }
}

pub fn summary(console: &Console, grading: &Grading) {
    let with = |verdict| grading.checks.iter().filter(|check| check.verdict() == verdict).count();
    let (all, passed, open) = (grading.checks.len(), with(Verdict::Ac), with(Verdict::Skip));
    let left_out = grading.coverage.cases_left_out;
    let outcome = match all - passed - open {
        _ if grading.coverage.is_interrupted => paint(BOLD, "Interrupted"),
        0 if open + left_out > 0 => paint(CAUTION.bold(), "Incomplete"),
        0 => paint(GOOD.bold(), "Verified"),
        _ => paint(BAD.bold(), "Not verified"),
    };
    let counts = [
        Some(format!("{passed} of {} passed", count(all, "check"))),
        (open > 0).then(|| format!("{open} open")),
        (left_out > 0).then(|| format!("{} left out", count(left_out, "case"))),
        Some(count(grading.diagnostics.len(), "warning")),
    ];
    let counts = Vec::from_iter(counts.into_iter().flatten()).join(", ");
    console.wrapped(format!("{outcome}: {counts}. Sandbox: {}.", grading.sandbox));
}
