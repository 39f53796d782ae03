//! Fills the marks into a sheet that the teacher exported. An import of it changes nothing else.

mod canvas;
mod moodle;
pub mod returns;
pub mod template;

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Result, bail};

use super::words::RowRemark;
use crate::base::model::{Entry, Grading, Points, Status};
use crate::base::text;
use crate::class::Roster;
use crate::class::roster::{Link, Who};
use crate::class::sheet::{self, Row, key};

pub struct Gradebook {
    pub roster: Roster,
    /// The column that takes the marks.
    column: usize,
    worth: Worth,
    layout: Layout,
}

enum Layout {
    Canvas(canvas::Layout),
    Moodle(moodle::Layout),
}

/// What the assignment is worth on the platform.
#[derive(Clone, Copy)]
enum Worth {
    Points {
        max: f64,
        decimals: u8,
        has_comma: bool,
    },
    Unstated,
    /// Only certain words are taken.
    Scale,
}

/// What goes into one person's row.
struct Filling<'a> {
    entry: &'a Entry,
    /// `None` leaves the cell as it is.
    mark: Option<String>,
}

/// By the row's place in the sheet.
type Fillings<'a> = BTreeMap<usize, Filling<'a>>;

impl Gradebook {
    /// Its name in the results folder.
    pub fn file_name(&self) -> &'static str {
        match self.layout {
            Layout::Canvas(_) => "canvas.csv",
            Layout::Moodle(_) => "moodle.csv",
        }
    }

    pub fn path(&self) -> &Path {
        &self.roster.sheet.path
    }

    /// The sheet to import. Marks are scaled to what the assignment is worth there.
    pub fn fill(&self, grading: &Grading, remarks: &mut Vec<RowRemark>) -> Result<Vec<u8>> {
        let sheet = self.path().to_owned();
        match self.worth {
            Worth::Scale => remarks.push(RowRemark::Scale(sheet)),
            Worth::Unstated => remarks.push(RowRemark::Unscaled(sheet)),
            Worth::Points { max: 0.0, .. } => remarks.push(RowRemark::WorthNothing(sheet)),
            Worth::Points { decimals: 0, .. } => remarks.push(RowRemark::WholeNumbers(sheet)),
            Worth::Points { .. } => {}
        }
        let mut fillings = Fillings::new();
        for (person, entry) in self.owners(grading, remarks) {
            let mark = self.cell(entry, self.roster.row(person), remarks);
            fillings.insert(self.roster.people[person].row, Filling { entry, mark });
        }
        // The teacher's own cells go back as they came, or the platform would not know them.
        let mut out = csv::WriterBuilder::new().flexible(true).from_writer(Vec::new());
        match &self.layout {
            Layout::Canvas(layout) => {
                layout.rows(self, &fillings).iter().try_for_each(|row| out.write_record(row))?
            }
            Layout::Moodle(layout) => {
                layout.rows(self, &fillings, grading).try_for_each(|row| out.write_record(row))?
            }
        }
        Ok(out.into_inner()?)
    }

    /// Each person whose row is one student's beyond doubt.
    fn owners<'a>(
        &self,
        grading: &'a Grading,
        remarks: &mut Vec<RowRemark>,
    ) -> Vec<(usize, &'a Entry)> {
        let who = |entry: &'a Entry| Who { label: &entry.name, student: entry.student.as_ref() };
        let links = self.roster.link(&Vec::from_iter(grading.entries.iter().map(who)));
        let mut claims = BTreeMap::<usize, Vec<&Entry>>::new();
        for (entry, link) in grading.entries.iter().zip(&links) {
            match link {
                Link::Person(person, _) => claims.entry(*person).or_default().push(entry),
                _ => remarks.push(RowRemark::NoRow {
                    who: entry.name.clone(),
                    sheet: self.path().to_owned(),
                }),
            }
        }
        let mut owners = Vec::new();
        for (person, entries) in claims {
            match entries[..] {
                [only] => owners.push((person, only)),
                _ => remarks.push(RowRemark::SameRow {
                    who: entries.iter().map(|entry| entry.name.clone()).collect(),
                    sheet: self.path().to_owned(),
                }),
            }
        }
        owners
    }

    fn cell(&self, entry: &Entry, row: &Row, remarks: &mut Vec<RowRemark>) -> Option<String> {
        let (who, file, old) =
            (entry.name.clone(), self.file_name(), row.cell(self.column).to_owned());
        let is_canvas = matches!(self.layout, Layout::Canvas(_));
        let is_locked = matches!(&self.layout, Layout::Moodle(layout) if layout.is_locked(row));
        let new = match (entry.mark.status, entry.mark.points()) {
            (Status::Excused, _) if is_canvas => Ok(canvas::EXCUSED.to_owned()),
            (Status::Excused, _) => Err(RowRemark::NoSignForExcused { who: who.clone(), file }),
            (_, None) => Err(RowRemark::NoMark { who: who.clone(), file }),
            _ if is_locked => Err(RowRemark::Locked { who: who.clone(), file }),
            (_, Some(points))
                if points.max == 0.0
                    && matches!(self.worth, Worth::Points { max, .. } if max > 0.0 && points.score > max) =>
            {
                Err(RowRemark::NoMaximum { who: who.clone(), file })
            }
            (status, Some(points)) => {
                let new = self.worth.written(points)?;
                // Someone entered that mark, or excused the student, on grounds that we do not know.
                let is_kept =
                    !old.is_empty() && (status == Status::Missing || sheet::number(&old).is_none());
                match is_kept && !is_same(&old, &new) {
                    true => Err(RowRemark::Kept { who: who.clone(), file, old: old.clone(), new }),
                    false => Ok(new),
                }
            }
        };
        let new = new.map_err(|remark| remarks.push(remark)).ok()?;
        if !old.is_empty() && !is_same(&old, &new) {
            remarks.push(RowRemark::Changed { who, file, old, new: new.clone() });
        }
        Some(new)
    }

    /// The rows from the header on, each with its place.
    fn rows(&self) -> impl Iterator<Item = (usize, &Row)> {
        self.roster.sheet.rows.iter().enumerate().skip(self.roster.header.unwrap_or(0))
    }
}

fn is_same(old: &str, new: &str) -> bool {
    old.eq_ignore_ascii_case(new)
        || sheet::number(old).is_some_and(|old| Some(old) == sheet::number(new))
}

impl Worth {
    fn written(self, points: Points) -> Option<String> {
        let (points, decimals, has_comma) = match self {
            Self::Scale => return None,
            Self::Unstated => (points, 2, false),
            // A score without an upper bound cannot be scaled.
            Self::Points { max, decimals, has_comma } if points.max == 0.0 && max > 0.0 => {
                (points, decimals, has_comma)
            }
            Self::Points { max: 0.0, .. } => return Some("0".into()),
            Self::Points { max, decimals, has_comma } => (points.out_of(max), decimals, has_comma),
        };
        let written = points.rounded_to(decimals).to_string();
        Some(if has_comma { written.replace('.', ",") } else { written })
    }
}

/// The one column that the teacher named, or else the only candidate.
fn choose(path: &Path, header: &Row, candidates: &[usize], named: Option<&str>) -> Result<usize> {
    let with = |test: &dyn Fn(&str) -> bool| {
        Vec::from_iter((0..header.cells.len()).filter(|&at| test(header.cell(at))))
    };
    let mut found = candidates.to_vec();
    if let Some(name) = named.map(key) {
        let title =
            |heading: &str| key(heading.rsplit_once(" (").map_or(heading, |(title, _)| title));
        found = with(&|heading| key(heading) == name || title(heading) == name);
        if found.is_empty() {
            found = with(&|heading| key(heading).contains(&name));
        }
        if found.iter().any(|at| candidates.contains(at)) {
            found.retain(|at| candidates.contains(at));
        }
    }
    if let [only] = found[..] {
        return Ok(only);
    }
    let headings = match candidates {
        [] => text::listed(&header.cells),
        _ => text::listed(candidates.iter().map(|&at| header.cell(at))),
    };
    bail!(
        "{}: cannot tell which column takes the marks; name one with --column: {headings}",
        path.display()
    )
}
