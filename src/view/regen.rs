//! `regen` in a terminal: a line for each file that changes, and a count of them all.

use std::path::Path;

use super::style::{self, BAD, BOLD, CAUTION, GOOD, paint};
use super::{Console, failure};
use crate::base::model::{CaseResult, Difference};
use crate::base::text;

/// Changes whose diff is shown.
const EXPLAINED: usize = 10;

pub enum Change {
    None,
    Added,
    /// The old file is the difference's expected side. An input has none.
    Replaced(Option<Difference>),
    Failed(CaseResult),
    /// This generator's command failed.
    Unmade(String, CaseResult),
    /// A validator objects to the input.
    Invalid(CaseResult),
    /// The input is not what its generator makes, and `regen` did not write it.
    Foreign,
    /// The input has content, and its generator now gives none.
    Emptied,
    /// There is a new input, but its answer cannot be written.
    Unanswered,
}

pub struct Tally<'a> {
    console: &'a Console,
    /// Nothing was written.
    is_check: bool,
    same: usize,
    added: usize,
    replaced: usize,
    failed: usize,
    invalid: usize,
    kept: usize,
}

impl<'a> Tally<'a> {
    pub fn new(console: &'a Console, is_check: bool) -> Self {
        Self { console, is_check, same: 0, added: 0, replaced: 0, failed: 0, invalid: 0, kept: 0 }
    }

    fn words(&self) -> [&'static str; 2] {
        if self.is_check { ["stale", "missing"] } else { ["rewritten", "added"] }
    }

    pub fn show(&mut self, file: &Path, change: Change) {
        let (console, [replaced, added]) = (self.console, self.words());
        let (file, room) = (text::visible(&text::name(file)).into_owned(), console.columns - 12);
        let line = |word: &str, colour| {
            console.line(format!(
                "{} {file}",
                paint(if self.is_check { BAD } else { colour }, format!("{word:<9}"))
            ))
        };
        match change {
            Change::None => self.same += 1,
            Change::Added => {
                line(added, GOOD);
                self.added += 1;
            }
            Change::Replaced(difference) => {
                line(replaced, CAUTION);
                self.replaced += 1;
                if let Some(difference) = difference.filter(|_| self.replaced <= EXPLAINED) {
                    console.print(&failure::show_difference(&difference, ["old", "new"], room));
                }
            }
            Change::Failed(result) => self.failure(&file, "", &result),
            Change::Unmade(command, result) => {
                self.failure(&file, &format!("`{command}`: "), &result)
            }
            Change::Invalid(objection) => {
                self.invalid += 1;
                let said = text::visible(&objection.words()).into_owned();
                self.refusal(
                    "invalid",
                    &file,
                    &format!("is not valid, so nothing is written for its case: {said}"),
                );
            }
            Change::Foreign => {
                self.kept += 1;
                let why = "is not what its generator makes, and regen did not write it; remove it to have it made again";
                self.refusal("kept", &file, why);
            }
            Change::Emptied => {
                self.kept += 1;
                let why = "is not replaced, since its generator prints nothing; if it is meant to be empty, remove it first";
                self.refusal("kept", &file, why);
            }
            Change::Unanswered => {
                self.kept += 1;
                self.refusal(
                    "kept",
                    &file,
                    "is not written, since the old answer would stay beside it, after a failed run or under --missing",
                );
            }
        }
    }

    fn refusal(&self, word: &str, file: &str, why: &str) {
        let word = paint(BAD, format!("{word:<9}"));
        self.console.wrapped(format!("{word} {file} {why}"));
    }

    fn failure(&mut self, file: &str, whose: &str, result: &CaseResult) {
        self.failed += 1;
        let verdict = style::pad(&style::verdict(result.verdict), 9);
        let why = whose.to_owned() + &result.words();
        self.console.wrapped(format!("{verdict} {file} is untouched: {}", text::visible(&why)));
        if self.failed <= EXPLAINED {
            let stderr = failure::block(result.stderr(), 10, self.console.columns - 12, true);
            self.console.print(&failure::labelled("stderr", &stderr));
        }
    }

    pub fn finish(self) {
        let [replaced, added] = self.words();
        let mut line = format!(
            "{} up to date, {} {replaced}, {} {added}",
            self.same, self.replaced, self.added
        );
        if self.failed > 0 {
            line += &format!(", {} left untouched after a failed run", self.failed);
        }
        for (number, word) in [(self.invalid, "not valid"), (self.kept, "kept")] {
            if number > 0 {
                line += &format!(", {number} {word}");
            }
        }
        self.console.wrapped(paint(BOLD, line + "."));
    }
}
