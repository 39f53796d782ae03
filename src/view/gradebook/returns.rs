//! The feedback as one zip, named so that the platform gives each file to its student and nobody else.

use std::collections::HashMap;
use std::io::{Cursor, Write};

use anyhow::Result;
use zip::write::SimpleFileOptions;

use crate::base::model::{Entry, Grading, IdKind, Platform, Status, Student};
use crate::marks;
use crate::view::feedback;
use crate::view::words::{self, RowRemark};

/// Its name and its bytes, if the download came from a platform that takes one.
pub fn zip(
    grading: &Grading,
    remarks: &mut Vec<RowRemark>,
) -> Result<Option<(&'static str, Vec<u8>)>> {
    let mut platforms = grading.entries.iter().filter_map(|entry| entry.student.as_ref()?.platform);
    let (file, platform) = match platforms.next() {
        Some(platform @ Platform::Canvas) => ("feedback-canvas.zip", platform),
        Some(platform @ Platform::Moodle) => ("feedback-moodle.zip", platform),
        Some(platform @ Platform::Brightspace) => ("feedback-brightspace.zip", platform),
        _ => return Ok(None),
    };
    let paths: Vec<Option<String>> =
        grading.entries.iter().map(|entry| path_for(entry, platform)).collect();
    let mut readers = HashMap::<&str, Vec<&Entry>>::new();
    for (entry, path) in grading.entries.iter().zip(&paths) {
        readers.entry(path.as_deref().unwrap_or_default()).or_default().push(entry);
    }
    let (mut zip, mut unreachable) = (zip::ZipWriter::new(Cursor::new(Vec::new())), Vec::new());
    for (entry, path) in grading.entries.iter().zip(&paths) {
        let is_for_a_team = is_delivered_to_a_team(entry, platform);
        let is_left_out = match path {
            Some(_) => is_for_a_team && has_something_personal(entry),
            None => entry.mark.status == Status::Final,
        };
        if is_left_out {
            unreachable.push(entry.name.clone());
        }
        let Some(path) = path else { continue };
        let readers = &readers[&**path];
        let text = match is_for_a_team {
            true if readers[0].name == entry.name => {
                feedback::for_student(grading, &as_team(entry))
            }
            false if readers.len() == 1 => feedback::for_student(grading, entry),
            _ => continue,
        };
        zip.start_file(format!("{path}feedback.txt"), SimpleFileOptions::DEFAULT)?;
        zip.write_all(text.as_bytes())?;
    }
    if !unreachable.is_empty() {
        remarks.push(RowRemark::Unreachable { who: unreachable, file });
    }
    if platform == Platform::Canvas && grading.entries.iter().any(may_tell_a_group) {
        remarks.push(RowRemark::MayBeGroups);
    }
    Ok(Some((file, zip.finish()?.into_inner())))
}

fn path_for(entry: &Entry, platform: Platform) -> Option<String> {
    let student = entry.student.as_ref()?;
    // Moodle also reaches a teammate who uploaded nothing.
    let by_worksheet = || {
        let number = student
            .id_of(IdKind::Participant)
            .filter(|_| platform == Platform::Moodle && student.team.is_none())?;
        entry
            .standing
            .shared
            .as_ref()
            .map(|_| format!("Participant_{number}_assignsubmission_file/"))
    };
    // A backslash would start a folder on some systems.
    student.return_to.clone().or_else(by_worksheet).map(|path| path.replace('\\', " "))
}

/// Every member of a platform's group sees the file. Without a sheet's names and ids, a Canvas
/// group cannot be told from a student, so any team may be one.
fn is_delivered_to_a_team(entry: &Entry, platform: Platform) -> bool {
    let student = entry.student.as_ref().filter(|student| student.return_to.is_some());
    student.is_some_and(|student| {
        student.team.is_some()
            || (platform == Platform::Canvas && entry.team().is_some() && student.ids.len() == 1)
    })
}

/// Whether a decision on one student stands in a file whose reader no sheet has vouched for.
fn may_tell_a_group(entry: &Entry) -> bool {
    let adjustment = &entry.standing.adjustment;
    let is_unlisted = |student: &Student| student.return_to.is_some() && student.ids.len() == 1;
    entry.team().is_none()
        && entry.student.as_ref().is_some_and(is_unlisted)
        && (adjustment.final_mark.is_some() || adjustment.excused || !adjustment.comment.is_empty())
}

fn has_something_personal(entry: &Entry) -> bool {
    words::sum(entry).is_some() || !entry.standing.adjustment.comment.is_empty()
}

/// The work alone, under the team's name, with nothing that concerns one member.
fn as_team(entry: &Entry) -> Entry {
    let name = entry.team().unwrap_or_default().into();
    let mut team = marks::entry(name, None, entry.works.clone());
    team.standing.sum.penalty = Some(0.0);
    team
}
