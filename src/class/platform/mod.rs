//! Sorts a download into a pile for each student, by the names that its platform gives.

mod autolab;
mod blackboard;
mod brightspace;
pub mod canvas;
mod classroom;
pub mod gradescope;
mod moodle;
mod pile;
mod plain;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Result, bail};

pub(super) use pile::Pile;

use super::aside::Reason;
use super::items::{Content, Item};
use super::{Notice, Search};
use crate::base::model::{Platform, SourceFile, Student};
use crate::base::text;
use crate::class::archive;

/// The platforms that label each file or folder, the most telling pattern first.
const LABELLING: [Platform; 5] = [
    Platform::Blackboard,
    Platform::Moodle,
    Platform::Brightspace,
    Platform::Autolab,
    Platform::Canvas,
];

/// The endings of programs that cannot be judged without more settings. Their authors are held, not lost.
const OTHER_PROGRAMS: &str = "rb php cs swift hs ml pl r m scala lua dart ts jl pas asm sql rkt scm \
    lisp clj ex exs erl f90 vb zig nim jar class exe";

/// A file or folder at the top of the download.
struct Top {
    name: String,
    /// With names that still begin with the top's.
    items: Vec<Item>,
}

/// What the name of a file or folder at the top says.
#[derive(Default)]
struct Label {
    /// The same for all that one student handed in, and for no other student.
    owner: String,
    student: Student,
    attempt: Attempt,
    /// Canvas's number for the upload, which grows with time.
    upload: u64,
    /// The student's own name for the file; empty for a folder.
    file: String,
    /// The platform wrote it, not the student.
    is_receipt: bool,
}

#[derive(Clone, Default, PartialEq)]
struct Attempt {
    /// Larger for a later one. `None` when its date cannot be read.
    order: Option<i64>,
    shown: String,
}

pub(super) struct Sorted {
    pub platform: Platform,
    pub piles: Vec<Pile>,
}

impl Top {
    /// Its content, if it is a file.
    fn file(&self) -> Option<&Path> {
        self.items.first().filter(|_| !self.is_folder())?.file()
    }

    fn is_folder(&self) -> bool {
        self.items
            .iter()
            .any(|item| item.name.iter().count() > 1 || matches!(item.content, Content::Folder))
    }

    /// A file that is no program and no archive, such as a teacher's notes.
    fn is_document(&self, search: &Search) -> bool {
        let source = self
            .file()
            .map(|path| SourceFile { name: self.items[0].name.clone(), path: path.to_owned() });
        source.is_some_and(|file| {
            !archive::is_archive(&file.name)
                && !(search.is_program)(&file)
                && !OTHER_PROGRAMS
                    .split(' ')
                    .any(|ending| ending == crate::base::fs::extension(&file.name))
        })
    }
}

fn label(platform: Platform, name: &str) -> Option<Label> {
    let mut label = match platform {
        Platform::Canvas => canvas::label(name),
        Platform::Moodle => moodle::label(name),
        Platform::Blackboard => blackboard::label(name),
        Platform::Brightspace => brightspace::label(name),
        Platform::Autolab => autolab::label(name),
        Platform::Plain | Platform::Classroom => None,
    }?;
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
    notices: &mut Vec<Notice>,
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
            None if platform == Platform::Brightspace && top.name == brightspace::INDEX => {}
            None => others.push(top),
        }
    }
    if LABELLING.contains(&platform) && labelled.is_empty() && !others.is_empty() {
        let seen = text::listed(others.iter().map(|top| &top.name));
        bail!(
            "nothing is named as {platform:?} names things: {seen}\nCheck --platform, or leave it out."
        );
    }
    if platform == Platform::Blackboard {
        blackboard::find_logins(&mut labelled);
    }
    let has_several_files = labelled.len() > 1;
    let mut piles = pile::by_owner(labelled, search, notices);
    if let [only] = &piles[..]
        && has_several_files
        && platform == Platform::Canvas
        && search.platform.is_none()
    {
        notices.push(Notice::OnlyStudent { who: only.name.as_str().into(), platform });
    }
    let mut plain = plain::piles(others, &piles, search, notices);
    if platform == Platform::Classroom {
        classroom::find_logins(&mut plain, own_name);
    } else if platform != Platform::Plain {
        notices.extend(
            plain.iter().map(|pile| Notice::Stranger { who: pile.name.as_str().into(), platform }),
        );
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
    notices: &mut Vec<Notice>,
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
        if platform != Platform::Canvas {
            return Ok(platform);
        }
        let mut names = canvas::contradictions(&fitting);
        if names.is_empty() {
            names = canvas::class_under_one_name(&fitting, tops, search);
        }
        if names.is_empty() {
            return Ok(platform);
        }
        if names.len() * 2 <= fitting.len() {
            bail!(
                "most names look like {platform:?}'s, but these contradict each other: {}\nGive --platform canvas or --platform plain.",
                text::listed(names)
            );
        }
        notices.push(Notice::NotPlatform { platform, names });
    }
    let is_classroom = classroom::slug(own_name)
        .is_some_and(|slug| tops.iter().any(|top| top.name.starts_with(slug)));
    Ok(if is_classroom { Platform::Classroom } else { Platform::Plain })
}

/// A pattern that is part of the program.
fn pattern(text: &str) -> regex::Regex {
    regex::Regex::new(text).expect("a fixed pattern")
}

/// The text of a group; empty if it took no part in the match.
fn part<'a>(parts: &regex::Captures<'a>, name: &str) -> &'a str {
    parts.name(name).map_or("", |part| part.as_str())
}

fn named(name: &str) -> Option<String> {
    Some(name.trim().to_owned()).filter(|name| !name.is_empty())
}
