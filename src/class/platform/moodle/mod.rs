//! Moodle: `NAME_N_assignsubmission_file`, a folder or the start of a file's name.
//!
//! N is a participant's number, or a group's id if NAME is a group's. Only the worksheet tells which.

mod gradebook;
mod worksheet;

use std::sync::LazyLock;

use anyhow::Result;
use regex::Regex;

use crate::base::model::{Id, IdKind, Student};
use crate::class::platform::conventions::{Conventions, Label, named, part, pattern};
use crate::class::platform::filling::Filling;
use crate::class::roster::{Columns, Roster};
use crate::class::sheet::{Row, Sheet};

pub struct Moodle;

impl Conventions for Moodle {
    fn title(&self) -> &'static str {
        "Moodle"
    }

    fn label(&self, name: &str) -> Option<Label> {
        // Students who are in no group share a folder that has no number.
        static NAME: LazyLock<Regex> = LazyLock::new(|| {
            pattern(
                r"^(?<name>.*?)(?:_(?<id>[0-9]+))?_assignsubmission_[a-z0-9]+(?<old>_?)(?<file>.*)$",
            )
        });
        let parts = NAME.captures(name)?;
        let (name, id) = (part(&parts, "name"), named(part(&parts, "id")));
        let student = Student {
            name: named(name),
            ids: Vec::from_iter(id.iter().map(|id| Id::new(IdKind::Participant, id))),
            return_to: id.as_ref().map(|id| {
                format!(
                    "{}_{id}_assignsubmission_file{}/",
                    name.replace('_', " ").trim_start_matches(['.', '~']),
                    // Before 4.1, Moodle writes this last `_`, and reads no name without it.
                    part(&parts, "old")
                )
            }),
            id,
            ..Student::default()
        };
        let owner = format!("{name}_{}", part(&parts, "id"));
        Some(Label { owner, student, file: part(&parts, "file").to_owned(), ..Label::default() })
    }

    fn columns(&self, rows: &[Row]) -> Option<(usize, Columns)> {
        worksheet::columns(rows)
    }

    fn gradebook(&self, sheet: Sheet, column: Option<&str>) -> Result<(Roster, Filling)> {
        gradebook::read(sheet, column)
    }

    fn takes_feedback(&self) -> bool {
        true
    }

    fn address(&self, student: &Student) -> Option<String> {
        let number = student.id_of(IdKind::Participant).filter(|_| student.team.is_none())?;
        Some(format!("Participant_{number}_assignsubmission_file_/"))
    }
}
