//! `regen` in a terminal: a line for each file that changes, and a count of them all.

use std::path::Path;

use super::style::{self, BAD, BOLD, CAUTION, GOOD, paint};
use super::{Console, failure};
use crate::model::{CaseResult, Difference, Exit, Verdict};
use crate::text;

/// Changes whose diff is shown.
const EXPLAINED: usize = 10;

pub enum Change {
    None,
    Added,
    /// The old file is the difference's expected side.
    Replaced(Difference),
    Failed(CaseResult),
}

pub struct Tally<'a> {
    console: &'a Console,
    /// Nothing was written.
    is_check: bool,
    same: usize,
    added: usize,
    replaced: usize,
    failed: Vec<Verdict>,
}

impl<'a> Tally<'a> {
    pub fn new(console: &'a Console, is_check: bool) -> Self {
        Self {
            console,
            is_check,
            same: 0,
            added: 0,
            replaced: 0,
            failed: Vec::new(),
        }
    }

    fn words(&self) -> [&'static str; 2] {
        if self.is_check {
            ["stale", "missing"]
        } else {
            ["rewritten", "added"]
        }
    }

    pub fn show(&mut self, file: &Path, change: Change) {
        let (console, [replaced, added]) = (self.console, self.words());
        let (file, room) = (
            text::visible(&text::name(file)).into_owned(),
            console.columns - 12,
        );
        let line = |word: &str, colour| {
            console.line(format!(
                "{} {file}",
                paint(
                    if self.is_check { BAD } else { colour },
                    format!("{word:<9}")
                )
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
                if self.replaced <= EXPLAINED {
                    console.print(&failure::show_difference(&difference, ["old", "new"], room));
                }
            }
            Change::Failed(result) => {
                self.failed.push(result.verdict);
                let verdict = style::pad(&style::verdict(result.verdict), 9);
                console.wrapped(format!(
                    "{verdict} {file} is untouched: {}",
                    text::visible(&result.words())
                ));
                if self.failed.len() <= EXPLAINED {
                    console.print(&failure::labelled(
                        "stderr",
                        &failure::block(result.stderr(), 10, room, true),
                    ));
                }
            }
        }
    }

    pub fn finish(self) -> Exit {
        let [replaced, added] = self.words();
        let mut line = format!(
            "{} up to date, {} {replaced}, {} {added}",
            self.same, self.replaced, self.added
        );
        if !self.failed.is_empty() {
            line += &format!(", {} left untouched after a failed run", self.failed.len());
        }
        self.console.wrapped(paint(BOLD, line + "."));
        match self.failed.iter().min() {
            Some(Verdict::Je) => Exit::JudgeError,
            None if !self.is_check || self.added + self.replaced == 0 => Exit::Passed,
            _ => Exit::Failed,
        }
    }
}
