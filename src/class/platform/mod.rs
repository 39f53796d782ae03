//! Sorts a download into a pile for each student, by the names that its platform gives.

mod autolab;
mod blackboard;
mod brightspace;
pub mod canvas;
mod classroom;
mod conventions;
pub mod filling;
mod gradescope;
mod moodle;
mod pile;
mod plain;

use std::path::Path;

use anyhow::{Result, bail};

use conventions::Label;
pub use conventions::Platform;
pub(super) use conventions::{Pile, Top};

use super::Intake;
use super::items::Item;
use super::roster::Roster;
use super::sheet::Sheet;
use crate::base::diagnostic::Diagnostic;

use crate::base::text;

/// The most telling pattern of names comes first.
pub const ALL: &[Platform] = &[
    &blackboard::Blackboard,
    &moodle::Moodle,
    &brightspace::Brightspace,
    &autolab::Autolab,
    &canvas::Canvas,
    &classroom::Classroom,
    &gradescope::Gradescope,
    &plain::Plain,
];

/// One that is not known names nothing in a way of its own.
pub fn called(word: &str) -> Platform {
    ALL.iter().copied().find(|one| one.word() == word).unwrap_or(&plain::Plain)
}

impl Roster {
    /// The list of the class, in a platform's form or any other.
    pub fn load(path: &Path) -> Result<Self> {
        let sheet = Sheet::read(path, &super::roster::is_heading)?;
        let mut forms = ALL.iter().rev().filter_map(|one| one.columns(&sheet.rows));
        let known = forms.find(|(_, columns)| columns.is_certain);
        Self::of_class(sheet, known)
    }
}

fn label(platform: Platform, name: &str) -> Option<Label> {
    let mut label = platform.label(name)?;
    label.student.platform = Some(platform.word());
    Some(label)
}

/// Whether some platform would give this name to what one student handed in.
pub fn is_a_hand_ins_name(name: &str) -> bool {
    ALL.iter().any(|platform| platform.label(name).is_some())
}

pub(super) fn sort(
    items: Vec<Item>,
    own_name: &str,
    intake: &Intake,
    notices: &mut Vec<Diagnostic>,
) -> Result<(Platform, Vec<Pile>)> {
    let tops = Top::all(items);
    let platform = match intake.platform {
        Some(stated) => called(stated),
        None => detect(&tops, own_name, intake, notices)?,
    };
    let (mut labelled, mut others) = (Vec::new(), Vec::new());
    for top in tops {
        match label(platform, &top.name) {
            Some(label) => labelled.push((label, top)),
            None if platform.is_own(&top.name) => {}
            None => others.push(top),
        }
    }
    let title = platform.title();
    if platform.has_labels() && labelled.is_empty() && !others.is_empty() {
        let seen = text::listed(others.iter().map(|top| &top.name));
        bail!(
            "nothing is named as {title} names things: {seen}\nCheck --platform, or leave it out."
        );
    }
    platform.complete(&mut labelled, intake, notices);
    let mut piles = pile::by_owner(labelled, platform, intake, notices);

    let mut plain = plain::piles(others, &piles, intake, notices);
    platform.name_piles(&mut plain, own_name);
    for Pile { name, .. } in plain.iter().filter(|_| platform.has_labels()) {
        let message =
            format!("{name} is not named as {title} names things, and is graded under that name");
        notices.push(Diagnostic::note("foreign-name", message).student(&name.as_str().into()));
    }
    piles.extend(plain);
    Ok((platform, piles))
}

/// The platform whose pattern most hand-ins fit, as long as those do not contradict each other.
/// The rest are what a teacher added by hand.
fn detect(
    tops: &[Top],
    own_name: &str,
    intake: &Intake,
    notices: &mut Vec<Diagnostic>,
) -> Result<Platform> {
    for &platform in ALL {
        if platform.recognises(own_name, tops) {
            return Ok(platform);
        }
        let title = platform.title();
        let (mut fitting, mut strays) = (Vec::new(), 0);
        for top in tops {
            match label(platform, &top.name) {
                Some(label) => fitting.push((label, &*top.name)),
                None => strays += usize::from(!top.is_document(intake)),
            }
        }
        if fitting.len() <= strays {
            continue;
        }
        let names = platform.contradictions(&fitting, tops, intake);
        if names.is_empty() {
            return Ok(platform);
        }
        if names.len() * 2 <= fitting.len() {
            bail!(
                "most names look like {title}'s, but these contradict each other: {}\nGive --platform {} or --platform plain.",
                text::listed(names),
                platform.word()
            );
        }
        let message = format!(
            "{} look like {title}'s names but contradict each other, so each is taken as a student",
            text::listed(names)
        );
        notices.push(Diagnostic::note("not-platform", message).remedy("--platform overrules that"));
    }
    Ok(&plain::Plain)
}
