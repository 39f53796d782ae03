//! Fills the marks into a sheet that the teacher exported. An import of it changes nothing else.

pub mod returns;
pub mod template;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::Result;

use super::feedback;
use crate::base::diagnostic::Diagnostic;
use crate::base::model::{Entry, Grading, Points, Status};
use crate::base::text;
use crate::class::platform::filling::{Filling, Worth};
use crate::class::platform::{self, Platform};
use crate::class::roster::{self, Owner, Roster, Who};
use crate::class::sheet::{self, Row, Sheet};

pub struct Gradebook {
    pub roster: Roster,
    pub platform: Platform,
    filling: Filling,
}

impl Gradebook {
    pub fn canvas(path: &Path, column: Option<&str>) -> Result<Self> {
        Self::read("canvas", Sheet::read(path, &roster::is_heading)?, column)
    }

    pub fn moodle(path: &Path, column: Option<&str>) -> Result<Self> {
        Self::read("moodle", Sheet::read(path, &roster::is_heading)?, column)
    }

    pub fn read(word: &str, sheet: Sheet, column: Option<&str>) -> Result<Self> {
        let platform = platform::called(word);
        let (roster, filling) = platform.gradebook(sheet, column)?;
        Ok(Self { roster, platform, filling })
    }

    /// Its name in the results folder.
    pub fn file_name(&self) -> String {
        self.platform.word() + ".csv"
    }

    pub fn path(&self) -> &Path {
        &self.roster.sheet.path
    }

    /// The heading of the column that takes the marks.
    pub fn heading(&self) -> &str {
        self.roster.sheet.rows[self.roster.header.unwrap_or(0)].cell(self.filling.column)
    }

    /// The sheet to import. Marks are scaled to what the assignment is worth there.
    pub fn fill(&self, grading: &Grading, notes: &mut Vec<Diagnostic>) -> Result<Vec<u8>> {
        let (filling, rows) = (&self.filling, &self.roster.sheet.rows);
        notes.extend(self.note_on_worth());
        let (mut filled, mut unmarked) = (BTreeMap::new(), Vec::new());
        for (person, entry) in self.owners(grading, notes) {
            if matches!(entry.mark.status, Status::Held | Status::NotJudged) {
                unmarked.push(&entry.name);
                continue;
            }
            if entry.mark.status == Status::Missing
                && entry.student.iter().any(|own| own.keeps_cell)
            {
                continue;
            }
            let row = self.roster.row(person);
            let mark = self.cell(entry, row, notes);
            let takes_words = filling.worth.written(Default::default()).is_none();
            let mut cells = BTreeMap::from_iter(mark.map(|mark| (filling.column, mark)));
            if let Some((at, comment)) = filling.comments
                && (!cells.is_empty() || (takes_words && entry.mark.points().is_some()))
            {
                cells.insert(at, comment(row.cell(at), &feedback::for_student(grading, entry)));
            }
            filled.extend((!cells.is_empty()).then_some((self.roster.people[person].row, cells)));
        }
        if !unmarked.is_empty() {
            let (file, who) = (self.file_name(), text::listed(unmarked));
            let message =
                format!("{file} leaves the row alone for whoever has no final mark: {who}");
            notes.push(Diagnostic::note("results-row-left", message));
        }
        // The teacher's own cells go back as they came, or the platform would not know them.
        let mut out = csv::Writer::from_writer(Vec::new());
        for at in BTreeSet::from_iter(filling.rows.iter().chain(filled.keys())) {
            let new = |column| filled.get(at)?.get(column).map(String::as_str);
            let cell = |column| new(column).unwrap_or(rows[*at].cell(*column));
            out.write_record(filling.columns.iter().map(cell))?;
        }
        Ok(out.into_inner()?)
    }

    fn note_on_worth(&self) -> Option<Diagnostic> {
        let (finding, remedy) = match self.filling.worth {
            Worth::Scale => (
                "takes only the words of a scale, so no mark is filled in",
                "give the assignment points there, or enter the words by hand",
            ),
            Worth::Unstated => (
                "does not say how many points the assignment is worth, so the marks are not scaled",
                "",
            ),
            Worth::Points { max: 0.0, .. } => (
                "makes the assignment worth 0 points, so no mark is filled in",
                "give it points there, or enter the marks by hand",
            ),
            Worth::Points { decimals: 0, .. } => (
                "has a maximum without decimals, so marks are rounded to whole points",
                "for decimals, set them there and export it again",
            ),
            Worth::Points { .. } => return None,
        };
        let message = format!("{} {finding}", text::name(self.path()));
        Some(Diagnostic::note("results-worth", message).remedy(remedy).file(self.path()))
    }

    /// Each person whose row is one student's beyond doubt.
    fn owners<'a>(
        &self,
        grading: &'a Grading,
        notes: &mut Vec<Diagnostic>,
    ) -> Vec<(usize, &'a Entry)> {
        let links = self.roster.link(&Who::all(grading));
        let mut by_hand = |finding: String| {
            let message = format!("{finding} row of {}", text::name(self.path()));
            notes.push(
                Diagnostic::note("results-no-row", message).remedy("enter that mark by hand"),
            );
        };
        let mut claims = BTreeMap::<usize, Vec<&Entry>>::new();
        for (entry, link) in grading.entries.iter().zip(&links) {
            match link {
                Owner::Person(person, _) => claims.entry(*person).or_default().push(entry),
                _ => by_hand(format!("{} fits no single", entry.name)),
            }
        }
        for entries in claims.values().filter(|entries| entries.len() > 1) {
            by_hand(format!(
                "{} fit the same",
                text::listed(entries.iter().map(|entry| &entry.name))
            ));
        }
        let single = claims.into_iter().filter(|(_, entries)| entries.len() == 1);
        single.map(|(person, entries)| (person, entries[0])).collect()
    }

    /// `None` leaves the cell as it is.
    fn cell(&self, entry: &Entry, row: &Row, notes: &mut Vec<Diagnostic>) -> Option<String> {
        let (filling, file, who) = (&self.filling, self.file_name(), &entry.name);
        let mut note = |code, message| notes.push(Diagnostic::note(code, message).student(who));
        let mut leave = |why: &str| {
            note("results-row-left", format!("{who}{why}, so {file} leaves that row alone"));
            None
        };
        let new = match (entry.mark.points(), filling.worth) {
            (None, _) if filling.excused.is_none() => {
                return leave(" is excused, for which the platform has no sign");
            }
            (None, _) => filling.excused?.to_owned(),
            _ if filling.unlocked.is_some_and(|at| row.cell(at).eq_ignore_ascii_case("no")) => {
                return leave("'s grade is locked");
            }
            (Some(own), Worth::Points { max, .. })
                if own.max == 0.0 && max > 0.0 && own.score > max =>
            {
                return leave(
                    "'s score is above the assignment's points, and the package has no `range` to scale it by",
                );
            }
            (Some(own), worth) if own.max > 0.0 && own.score > own.max && !filling.takes_more => {
                note(
                    "results-capped",
                    format!("{who} has more than the maximum, and {file} takes only that"),
                );
                worth.written(Points { score: own.max, ..own })?
            }
            (Some(points), worth) => worth.written(points)?,
        };
        let (old, status) = (row.cell(filling.column), entry.mark.status);
        let is_same = old.eq_ignore_ascii_case(&new)
            || sheet::number(old).is_some_and(|old| Some(old) == sheet::number(&new));
        if old.is_empty() || is_same {
            return Some(new);
        }
        // Someone entered that mark, or excused the student, on grounds that we do not know.
        let is_kept =
            status == Status::Missing || (status == Status::Final && sheet::number(old).is_none());
        let fate = if is_kept { "keeps in place of" } else { "changes to" };
        note(
            "results-earlier-mark",
            format!("{who} already has {old} in the gradebook, which {file} {fate} {new}"),
        );
        (!is_kept).then_some(new)
    }
}
