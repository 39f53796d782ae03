//! Sorts a download into a pile for each student, by the names that its platform gives.

mod autolab;
mod blackboard;
mod brightspace;
pub mod canvas;
mod classroom;
mod conventions;
pub mod gradescope;
pub mod layout;
mod moodle;
mod pile;
mod plain;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Result, bail};

pub(super) use conventions::Pile;
use conventions::{Conventions, Label, Top};

use super::Search;
use super::aside::Reason;
use super::items::{Content, Item};
use super::roster::Roster;
use super::sheet::Sheet;
use crate::base::diagnostic::Diagnostic;
use crate::base::model::Platform;
use crate::base::text;

/// The platforms that label each file or folder, the most telling pattern first.
const LABELLING: [Platform; 5] = [
    Platform::Blackboard,
    Platform::Moodle,
    Platform::Brightspace,
    Platform::Autolab,
    Platform::Canvas,
];

/// Those whose folders are named by people.
struct Unlabelled;

impl Conventions for Unlabelled {}

impl Platform {
    pub fn conventions(self) -> &'static dyn Conventions {
        match self {
            Self::Canvas => &canvas::Canvas,
            Self::Moodle => &moodle::Moodle,
            Self::Blackboard => &blackboard::Blackboard,
            Self::Brightspace => &brightspace::Brightspace,
            Self::Autolab => &autolab::Autolab,
            Self::Plain | Self::Classroom => &Unlabelled,
        }
    }

    /// As `--platform` and the names of files spell it.
    pub fn word(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    pub fn download(self) -> String {
        match self {
            Self::Plain => "one file or folder per student".into(),
            Self::Classroom => "a GitHub Classroom download".into(),
            Self::Autolab => "an Autolab download".into(),
            _ => format!("a {self:?} download"),
        }
    }
}

impl Roster {
    /// The list of the class, in a platform's form or any other.
    pub fn load(path: &Path) -> Result<Self> {
        let sheet = Sheet::read(path, &super::roster::is_heading)?;
        let mut forms =
            LABELLING.iter().rev().filter_map(|one| one.conventions().columns(&sheet.rows));
        let known = forms.find(|(_, columns)| columns.is_certain);
        Self::of_class(sheet, known)
    }
}

pub(super) struct Sorted {
    pub platform: Platform,
    pub piles: Vec<Pile>,
}

fn label(platform: Platform, name: &str) -> Option<Label> {
    let mut label = platform.conventions().label(name)?;
    label.student.platform = Some(platform);
    Some(label)
}

/// Whether some platform would give this name to what one student handed in.
pub fn is_a_hand_ins_name(name: &str) -> bool {
    LABELLING.iter().any(|&platform| label(platform, name).is_some())
}

fn top_name(item: &Item) -> String {
    text::name(item.name.iter().next().unwrap_or_default())
}

fn is_litter_at_top(item: &Item) -> bool {
    matches!(item.content, Content::Aside(Reason::Litter | Reason::Hidden))
        && item.name.iter().count() == 1
}

pub(super) fn top_names(items: &[Item]) -> Vec<String> {
    let names: BTreeSet<String> =
        items.iter().filter(|item| !is_litter_at_top(item)).map(top_name).collect();
    names.into_iter().collect()
}

pub(super) fn sort(
    items: Vec<Item>,
    own_name: &str,
    search: &Search,
    notices: &mut Vec<Diagnostic>,
) -> Result<Sorted> {
    let mut by_name = BTreeMap::<String, Vec<Item>>::new();
    for item in items.into_iter().filter(|item| !is_litter_at_top(item)) {
        by_name.entry(top_name(&item)).or_default().push(item);
    }
    let tops: Vec<Top> = by_name.into_iter().map(|(name, items)| Top { name, items }).collect();
    let platform = match search.platform {
        Some(stated) => stated,
        None => detect(&tops, own_name, search, notices)?,
    };
    let (mut labelled, mut others) = (Vec::new(), Vec::new());
    for top in tops {
        match label(platform, &top.name) {
            Some(label) => labelled.push((label, top)),
            None if platform.conventions().is_own(&top.name) => {}
            None => others.push(top),
        }
    }
    if LABELLING.contains(&platform) && labelled.is_empty() && !others.is_empty() {
        let seen = text::listed(others.iter().map(|top| &top.name));
        bail!(
            "nothing is named as {platform:?} names things: {seen}\nCheck --platform, or leave it out."
        );
    }
    platform.conventions().complete(&mut labelled, search, notices);
    let mut piles = pile::by_owner(labelled, platform.conventions(), search, notices);

    let mut plain = plain::piles(others, &piles, search, notices);
    if platform == Platform::Classroom {
        classroom::find_logins(&mut plain, own_name);
    } else if platform != Platform::Plain {
        for Pile { name, .. } in &plain {
            let message = format!(
                "{name} is not named as {platform:?} names things, and is graded under that name"
            );
            notices.push(Diagnostic::note("foreign-name", message).student(&name.as_str().into()));
        }
    }
    piles.extend(plain);
    Ok(Sorted { platform, piles })
}

/// The platform whose pattern most hand-ins fit, as long as those do not contradict each other.
/// The rest are what a teacher added by hand.
fn detect(
    tops: &[Top],
    own_name: &str,
    search: &Search,
    notices: &mut Vec<Diagnostic>,
) -> Result<Platform> {
    for platform in LABELLING {
        let (mut fitting, mut strays) = (Vec::new(), 0);
        for top in tops {
            match label(platform, &top.name) {
                Some(label) => fitting.push((label, &*top.name)),
                None => strays += usize::from(!top.is_document(search)),
            }
        }
        if fitting.len() <= strays {
            continue;
        }
        let names = platform.conventions().contradictions(&fitting, tops, search);
        if names.is_empty() {
            return Ok(platform);
        }
        if names.len() * 2 <= fitting.len() {
            bail!(
                "most names look like {platform:?}'s, but these contradict each other: {}\nGive --platform {} or --platform plain.",
                text::listed(names),
                platform.word()
            );
        }
        let message = format!(
            "{} look like {platform:?}'s names but contradict each other, so each is taken as a student",
            text::listed(names)
        );
        notices.push(Diagnostic::note("not-platform", message).remedy("--platform overrules that"));
    }
    let is_classroom = classroom::slug(own_name)
        .is_some_and(|slug| tops.iter().any(|top| top.name.starts_with(slug)));
    Ok(if is_classroom { Platform::Classroom } else { Platform::Plain })
}
