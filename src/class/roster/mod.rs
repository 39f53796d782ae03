//! A sheet that lists the class: a roster, or a gradebook exported from a platform.
//!
//! It tells who a hand-in's owner is, who is in their team, and who handed in nothing.

mod columns;
mod complete;
mod doubts;
mod link;
mod lookup;
mod name;

use std::collections::HashSet;

use anyhow::{Result, ensure};

pub use columns::{Columns, WorkState, holds_ids, is_heading, participant};
pub use link::{Owner, Who};

use crate::base::model::{Id, IdKind};
use crate::class::sheet::{Row, Sheet, key};

pub struct Roster {
    pub sheet: Sheet,
    /// The header's place among the sheet's rows.
    pub header: Option<usize>,
    pub people: Vec<Person>,
    columns: Columns,
    /// It was given as the roster, and not as a gradebook.
    pub is_list: bool,
}

pub struct Person {
    /// Its place among the sheet's rows.
    pub row: usize,
    pub name: Option<String>,
    /// Each with its column. The first is the one to show.
    ids: Vec<(Id, usize)>,
}

impl Roster {
    /// A list of the whole class. `known` are its header and columns, if a platform knows them.
    pub(super) fn of_class(sheet: Sheet, known: Option<(usize, Columns)>) -> Result<Self> {
        let (header, columns) =
            known.map_or_else(|| Columns::of_any(&sheet.rows), |(at, known)| (Some(at), known));
        let roster = Self::new(sheet, header, columns, true);
        ensure!(
            !roster.people.is_empty(),
            "{} lists no students; it needs a column headed ID or Name, with a row for each",
            roster.sheet.path.display()
        );
        Ok(roster)
    }

    pub(super) fn new(
        sheet: Sheet,
        header: Option<usize>,
        columns: Columns,
        is_list: bool,
    ) -> Self {
        let (mut people, mut listed) = (Vec::new(), HashSet::new());
        for (at, row) in sheet.rows.iter().enumerate().skip(header.map_or(0, |at| at + 1)) {
            let person = Person { row: at, name: columns.name(row), ids: columns.ids(row) };
            let name = person.name.as_deref().map(key).unwrap_or_default();
            let is_platforms = columns.has_rows_of_its_own && person.ids.is_empty();
            let is_person = !is_platforms
                && name != "pointspossible"
                && (!person.ids.is_empty() || !name.is_empty());
            // A student in two sections is listed twice.
            if is_person && listed.insert((person.ids.clone(), name)) {
                people.push(person);
            }
        }
        Self { sheet, header, people, columns, is_list }
    }

    pub fn row(&self, person: usize) -> &Row {
        &self.sheet.rows[self.people[person].row]
    }

    /// Whether it numbers its people within one assignment.
    fn has_participants(&self) -> bool {
        self.columns.ids.iter().any(|&(kind, _)| kind == IdKind::Participant)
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
