//! Moodle: `NAME_N_assignsubmission_file`, a folder or the start of a file's name.
//!
//! N is a participant's number, or a group's id if NAME is a group's. Only the worksheet tells which.

use std::sync::LazyLock;

use regex::Regex;

use super::{Label, named, part, pattern};
use crate::base::model::{Id, IdKind, Student};

pub(super) fn label(name: &str) -> Option<Label> {
    // Students who are in no group share a folder that has no number.
    static NAME: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"^(?<name>.*?)(?:_(?<id>[0-9]+))?_assignsubmission_[a-z0-9]+_?(?<file>.*)$")
    });
    let parts = NAME.captures(name)?;
    let (name, id) = (part(&parts, "name"), named(part(&parts, "id")));
    let student = Student {
        name: named(name),
        ids: Vec::from_iter(id.iter().map(|id| Id::new(IdKind::Participant, id))),
        return_to: id.as_ref().map(|id| {
            format!(
                "{}_{id}_assignsubmission_file/",
                name.replace('_', " ").trim_start_matches(['.', '~'])
            )
        }),
        id,
        ..Student::default()
    };
    let owner = format!("{name}_{}", part(&parts, "id"));
    Some(Label { owner, student, file: part(&parts, "file").to_owned(), ..Label::default() })
}
