//! A sheet that lists the class: a roster, or a gradebook exported from a platform.
//!
//! It tells who a hand-in's owner is, who is in their team, and who handed in nothing.

mod columns;
mod complete;
mod doubts;
mod link;
mod linker;
mod name;
pub mod worksheet;

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Context, Result, ensure};

pub use columns::Form;
pub use link::{Link, Who};

use super::Notice;
use crate::base::model::{Id, IdKind};
use crate::class::sheet::{Row, Sheet, key};
use columns::Columns;

pub struct Roster {
    pub sheet: Sheet,
    /// The header's place among the sheet's rows.
    pub header: Option<usize>,
    pub people: Vec<Person>,
    columns: Columns,
    /// Whoever is on it and handed in nothing gets a row in the results.
    adds_absentees: bool,
}

pub struct Person {
    /// Its place among the sheet's rows.
    pub row: usize,
    pub name: Option<String>,
    /// Each with its column. The first is the one to show.
    ids: Vec<(Id, usize)>,
}

impl Roster {
    /// The list of the class, in any form.
    pub fn load(path: &Path) -> Result<Self> {
        let sheet = Sheet::read(path, &columns::is_heading)?;
        let (header, columns) = [Form::Canvas, Form::Moodle]
            .into_iter()
            .find_map(|form| {
                Columns::of(&sheet.rows, form)
                    .filter(|(header, columns)| columns.is_certain(&sheet.rows[*header..]))
            })
            .map_or_else(
                || Columns::of_any(&sheet.rows),
                |(header, columns)| (Some(header), columns),
            );
        let roster = Self::new(sheet, header, columns, true);
        ensure!(
            !roster.people.is_empty(),
            "{} lists no students; it needs a column headed ID or Name, with a row for each",
            path.display()
        );
        Ok(roster)
    }

    /// A platform's own sheet, into which marks will go.
    pub fn of_gradebook(path: &Path, form: Form) -> Result<Self> {
        let sheet = Sheet::read(path, &columns::is_heading)?;
        let wanted = match form {
            Form::Moodle => {
                "a Moodle grading worksheet, whose rows begin like `Participant 123`; download one from the assignment"
            }
            Form::Canvas | Form::Other => {
                "a Canvas gradebook, which begins Student,ID; export one from Grades"
            }
        };
        let (header, columns) = Columns::of(&sheet.rows, form)
            .with_context(|| format!("{} is not {wanted}", path.display()))?;
        Ok(Self::new(sheet, Some(header), columns, false))
    }

    fn new(sheet: Sheet, header: Option<usize>, columns: Columns, adds_absentees: bool) -> Self {
        let (mut people, mut listed) = (Vec::new(), HashSet::new());
        for (at, row) in sheet.rows.iter().enumerate().skip(header.map_or(0, |at| at + 1)) {
            let person = Person { row: at, name: columns.name(row), ids: columns.ids(row) };
            let name = person.name.as_deref().map(key).unwrap_or_default();
            let is_canvas_own = columns.form == Form::Canvas
                && (person.ids.is_empty() || (adds_absentees && name == "studenttest"));
            let is_person = !is_canvas_own
                && name != "pointspossible"
                && (!person.ids.is_empty() || !name.is_empty());
            // A student in two sections is listed twice.
            if is_person && listed.insert((person.ids.clone(), name)) {
                people.push(person);
            }
        }
        Self { sheet, header, people, columns, adds_absentees }
    }

    pub fn row(&self, person: usize) -> &Row {
        &self.sheet.rows[self.people[person].row]
    }

    /// What the teacher should know of how the sheet was read.
    pub fn notices(&self) -> Option<Notice> {
        let encoding = self.sheet.guessed_encoding?;
        Some(Notice::Encoding { file: self.sheet.path.clone(), encoding })
    }
}

impl Person {
    fn id_of(&self, kind: IdKind) -> Option<&str> {
        self.ids.iter().find(|(id, _)| id.kind == kind).map(|(id, _)| &*id.value)
    }

    fn shown_id(&self) -> Option<&str> {
        self.ids.first().map(|(id, _)| &*id.value)
    }

    /// What to call the person: the id, or else the name.
    pub fn title(&self) -> &str {
        self.shown_id().or(self.name.as_deref()).unwrap_or_default()
    }
}
