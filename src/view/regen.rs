//! `regen` in a terminal: a line for each file that changes, and a count of them all.

use std::collections::HashMap;
use std::io::IsTerminal;
use std::path::Path;
use std::time::{Duration, Instant};

use super::style::{self, BAD, BOLD, CAUTION, DIM, GOOD, paint};
use super::{Console, failure};
use crate::base::model::{CaseResult, Difference, Event};
use crate::base::text;

/// Changes of one kind whose diff is shown.
const EXPLAINED: usize = 10;
/// How often a log, which has no progress bar, gets a line.
const PATIENCE: Duration = Duration::from_secs(5);
const FAILED: &str = "left untouched after a failed run";

pub enum Change {
    None,
    Added,
    /// The old file is the difference's expected side. An input has none.
    Replaced(Option<Difference>),
    /// Its case is no longer generated.
    Removed,
    /// The reference disagrees with an answer that `regen` did not write.
    Disputed(Difference),
    /// It stays as it is, for this reason.
    Kept(String),
    /// A validator's objection to the input.
    Invalid(String),
    /// Whose run it was, unless it was the reference's, and how it failed.
    Failed(String, CaseResult),
}

impl Change {
    /// What is wrong with the file as it is.
    pub fn complaint(&self, file: &Path) -> Option<String> {
        let why = match self {
            Self::None => return None,
            Self::Added => "is missing; run `casejudge regen`",
            Self::Replaced(_) => "is stale; run `casejudge regen`",
            Self::Removed => {
                "is left from a case that is no longer generated; run `casejudge regen`"
            }
            Self::Disputed(_) => {
                "is not what the reference gives, and regen did not write it; mend the one that \
                 is wrong, or replace the answer with --force"
            }
            Self::Kept(why) => why,
            Self::Invalid(said) => {
                &format!("is not valid, so nothing is written for its case: {said}")
            }
            Self::Failed(whose, run) => &format!("is untouched: {whose}{}", run.words()),
        };
        Some(format!("{} {why}", text::name(file)))
    }
}

/// Shows how far one stage has come.
pub fn progress<'a>(console: &'a Console, stage: &'a str) -> impl FnMut(Event) + 'a {
    let (mut all, mut shown) = (0, Instant::now());
    move |event| match event {
        Event::Planned { cases } => {
            all = cases;
            console.begin(cases, stage);
        }
        Event::Progress { cases } if std::io::stderr().is_terminal() => console.advance(cases),
        Event::Progress { cases } if shown.elapsed() > PATIENCE => {
            console.line(paint(DIM, format!("{cases}/{all} {stage}")));
            shown = Instant::now();
        }
        _ => {}
    }
}

pub struct ChangeLog<'a> {
    console: &'a Console,
    /// Nothing was written.
    is_check: bool,
    counts: HashMap<&'static str, usize>,
}

impl<'a> ChangeLog<'a> {
    pub fn new(console: &'a Console, is_check: bool) -> Self {
        Self { console, is_check, counts: HashMap::new() }
    }

    fn words(&self) -> [&'static str; 3] {
        if self.is_check {
            ["stale", "missing", "left over"]
        } else {
            ["rewritten", "added", "removed"]
        }
    }

    pub fn show(&mut self, file: &Path, change: &Change) {
        let (console, [replaced, added, removed]) = (self.console, self.words());
        let (word, colour) = match change {
            Change::None => ("up to date", GOOD),
            Change::Added => (added, GOOD),
            Change::Replaced(_) => (replaced, CAUTION),
            Change::Removed => (removed, CAUTION),
            Change::Disputed(_) | Change::Kept(_) => ("kept", BAD),
            Change::Invalid(_) => ("not valid", BAD),
            Change::Failed(..) => (FAILED, BAD),
        };
        let count = self.counts.entry(word).or_default();
        *count += 1;
        let label = match change {
            Change::Failed(_, run) => style::verdict(run.verdict),
            _ => paint(if self.is_check { BAD } else { colour }, word),
        };
        let (label, room) = (style::pad(&label, 9), console.columns - 12);
        match change.complaint(file) {
            None => {}
            Some(why) if colour == BAD => {
                console.wrapped(format!("{label} {}", text::visible(&why)))
            }
            Some(_) => console.line(format!("{label} {}", text::visible(&text::name(file)))),
        }
        console.print(&match change {
            _ if *count > EXPLAINED => return,
            Change::Replaced(Some(own)) => failure::show_difference(own, ["old", "new"], room),
            Change::Disputed(own) => failure::show_difference(own, ["answer", "reference"], room),
            Change::Failed(_, run) => {
                failure::labelled("stderr", &failure::block(run.stderr(), 10, room, true))
            }
            _ => return,
        });
    }

    pub fn finish(self) {
        let [replaced, added, removed] = self.words();
        let count = |word| format!("{} {word}", self.counts.get(word).unwrap_or(&0));
        let others = [removed, FAILED, "not valid", "kept"];
        let others = others.into_iter().filter(|word| self.counts.contains_key(word));
        let words = ["up to date", replaced, added].into_iter().chain(others);
        self.console.wrapped(paint(BOLD, Vec::from_iter(words.map(count)).join(", ") + "."));
    }
}
