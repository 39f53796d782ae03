//! The feedback as one zip, named so that the platform gives each file to its student and nobody else.

use std::collections::HashMap;
use std::io::{Cursor, Write};

use anyhow::Result;
use zip::write::SimpleFileOptions;

use crate::base::diagnostic::Diagnostic;
use crate::base::model::{Entry, Grading, Status};
use crate::base::text;
use crate::class::platform::{self, Platform};
use crate::marks;
use crate::view::{feedback, words};

/// Its name and its bytes, if the download came from a platform that takes one.
pub fn zip(grading: &Grading, notes: &mut Vec<Diagnostic>) -> Result<Option<(String, Vec<u8>)>> {
    let platform =
        grading.entries.iter().find_map(|entry| entry.student.as_ref()?.platform.as_deref());
    let Some(platform) =
        platform.map(platform::called).filter(|platform| platform.takes_feedback())
    else {
        return Ok(None);
    };
    let file = format!("feedback-{}.zip", platform.word());
    let paths = Vec::from_iter(grading.entries.iter().map(|entry| path_for(entry, platform)));
    let mut readers = HashMap::<&str, Vec<&Entry>>::new();
    for (entry, path) in grading.entries.iter().zip(&paths) {
        readers.entry(path.as_deref().unwrap_or_default()).or_default().push(entry);
    }
    let (mut files, mut unreachable, mut cut) = (Vec::new(), Vec::new(), Vec::new());
    for (entry, path) in grading.entries.iter().zip(&paths) {
        let Some(path) = path else {
            unreachable.extend((entry.mark.status == Status::Final).then_some(&entry.name));
            continue;
        };
        let readers = &readers[&**path];
        let may_reach_a_group = entry
            .student
            .iter()
            .any(|own| own.return_to.is_some() && (own.team.is_some() || !own.reach.is_student()));
        cut.extend((may_reach_a_group && has_something_personal(entry)).then_some(&entry.name));
        let text = match may_reach_a_group {
            true if readers[0].name == entry.name => {
                feedback::for_student(grading, &impersonal(entry))
            }
            false if readers.len() == 1 => feedback::for_student(grading, entry),
            _ => continue,
        };
        files.push(match entry.student.iter().any(|own| own.returns_zip) {
            true => (format!("{path}feedback.zip"), pack(&[("feedback.txt".into(), text.into())])?),
            false => (format!("{path}feedback.txt"), text.into()),
        });
    }
    if !unreachable.is_empty() {
        let message = format!(
            "{file} has no feedback for {}, since the platform cannot give them a file of their own",
            text::listed(unreachable)
        );
        notes.push(Diagnostic::note("results-unreachable", message).remedy("it is in feedback/"));
    }
    if !cut.is_empty() {
        let message = format!(
            "{file} has only the tests' results for {}, since a group may receive that file",
            text::listed(cut)
        );
        let remedy = format!(
            "the rest is in feedback/, and goes to those whom --{} shows to be no group",
            platform.word()
        );
        notes.push(Diagnostic::note("results-group-feedback", message).remedy(remedy));
    }
    Ok(Some((file, pack(&files)?)))
}

fn pack(files: &[(String, Vec<u8>)]) -> Result<Vec<u8>> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        zip.start_file(name, SimpleFileOptions::DEFAULT)?;
        zip.write_all(bytes)?;
    }
    Ok(zip.finish()?.into_inner())
}

fn path_for(entry: &Entry, platform: Platform) -> Option<String> {
    let student = entry.student.as_ref()?;
    let as_teammate = || entry.standing.shared.as_ref().and(platform.address(student));
    // A backslash would start a folder on some systems.
    student.return_to.clone().or_else(as_teammate).map(|path| path.replace('\\', " "))
}

fn has_something_personal(entry: &Entry) -> bool {
    let standing = &entry.standing;
    words::sum(entry).is_some()
        || !standing.adjustment.comment.is_empty()
        || !standing.by_hand.remarks.is_empty()
}

/// The work alone, with nothing that concerns one member.
fn impersonal(entry: &Entry) -> Entry {
    let mut group =
        marks::entry(entry.team().unwrap_or("this hand-in").into(), None, entry.works.clone());
    group.standing.sum.penalty = Some(0.0);
    // Those on a team's code are about all its members.
    let remarks = entry
        .standing
        .by_hand
        .remarks
        .iter()
        .filter(|own| own.place.is_some() && entry.team().is_some());
    group.standing.by_hand.remarks = remarks.cloned().collect();
    group
}
