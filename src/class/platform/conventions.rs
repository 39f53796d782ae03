//! What casejudge asks of a course platform, and the terms in which it answers.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Result, bail};

use super::filling::Filling;
use crate::base::diagnostic::Diagnostic;
use crate::base::model::{Decision, Hold, Moment, Student};
use crate::base::{fs, text};
use crate::class::items::{Holding, Item};
use crate::class::roster::{Columns, Roster};
use crate::class::sheet::{Row, Sheet};
use crate::class::{Intake, archive};
use crate::source::kind;

/// One platform's ways. Where it does not do a thing, the default serves.
pub trait Conventions {
    fn title(&self) -> &'static str;

    /// As `--platform`, the report and the names of files spell it.
    fn word(&self) -> String {
        self.title().rsplit(' ').next().unwrap_or_default().to_lowercase()
    }

    fn download(&self) -> String {
        let article = if self.title().starts_with(['A', 'E', 'I', 'O']) { "an" } else { "a" };
        format!("{article} {} download", self.title())
    }

    /// Whether all of its download is one student's work.
    fn is_single(&self) -> bool {
        false
    }

    /// Who that student is.
    fn student(&self, _download: &Path) -> Result<Option<Student>> {
        Ok(None)
    }

    /// Whether it gives each hand-in a name of its own making, which [`Self::label`] reads.
    fn has_labels(&self) -> bool {
        true
    }

    /// Without labels, whether a download of this name and with these tops is its own.
    fn recognises(&self, _download: &str, _: &[Top]) -> bool {
        false
    }

    /// Without labels, tells whose each pile is from the name that people gave it.
    fn name_piles(&self, _: &mut [Pile], _download: &str) {}

    /// What the name of a file or folder at the top of its download says.
    fn label(&self, _name: &str) -> Option<Label> {
        None
    }

    /// Whether a file at the top is its own, and about no one student.
    fn is_own(&self, _name: &str) -> bool {
        false
    }

    /// The names that fit its pattern, but that it cannot have given.
    fn contradictions(&self, _fitting: &[(Label, &str)], _: &[Top], _: &Intake) -> Vec<String> {
        Vec::new()
    }

    /// Adds to the labels what only the whole download tells.
    fn complete(&self, _: &mut [(Label, Top)], _: &Intake, _: &mut Vec<Diagnostic>) {}

    /// Sees one student's files, in the order of upload, before they go onto the pile.
    fn arrange(&self, _: &mut [(Label, Top)], _: &mut Pile, _: &Intake, _: &mut Vec<Diagnostic>) {}

    /// The header's place and the columns, if the rows can be its list of the class.
    fn columns(&self, _: &[Row]) -> Option<(usize, Columns)> {
        None
    }

    /// Reads its exported sheet. `column` is the teacher's name for the one that takes the marks.
    fn gradebook(&self, _: Sheet, _column: Option<&str>) -> Result<(Roster, Filling)> {
        bail!("it has no gradebook that casejudge can fill")
    }

    /// Whether it takes a zip of feedback, with each file below a student's `return_to`.
    fn takes_feedback(&self) -> bool {
        false
    }

    /// Where a file reaches someone who uploaded nothing.
    fn address(&self, _: &Student) -> Option<String> {
        None
    }

    /// Whether it may take a late penalty of its own off an imported mark.
    fn penalises(&self) -> bool {
        false
    }
}

pub type Platform = &'static dyn Conventions;

/// One student's items.
#[derive(Default)]
pub struct Pile {
    pub name: String,
    pub student: Option<Student>,
    pub items: Vec<Item>,
    pub hold: Option<Hold>,
    pub decisions: Vec<Decision>,
    pub earlier: Vec<(Moment, Item)>,
}

impl Pile {
    pub fn new(name: String, items: Vec<Item>) -> Self {
        Self { name, items, ..Self::default() }
    }
}

/// A file or folder at the top of the download.
pub struct Top {
    pub name: String,
    /// With names that still begin with the top's.
    pub items: Vec<Item>,
}

/// What the name of a file or folder at the top says.
#[derive(Default)]
pub struct Label {
    /// The same for all that one student handed in, and for no other student.
    pub owner: String,
    pub student: Student,
    pub attempt: Stamp,
    /// The platform's number for the upload, which grows with time.
    pub upload: u64,
    /// The student's own name for the file; empty for a folder.
    pub file: String,
    /// The platform wrote it, not the student.
    pub is_receipt: bool,
}

#[derive(Clone, Default, PartialEq)]
pub struct Stamp {
    /// Larger for a later one. `None` when its date cannot be read.
    pub order: Option<i64>,
    pub shown: String,
}

impl Top {
    /// One for each file or folder at the top, but for litter.
    pub fn all(items: impl IntoIterator<Item = Item>) -> Vec<Self> {
        let mut by_name = BTreeMap::<String, Vec<Item>>::new();
        for item in items {
            if let Some(name) = item.top() {
                by_name.entry(name).or_default().push(item);
            }
        }
        by_name.into_iter().map(|(name, items)| Self { name, items }).collect()
    }

    /// Its content, if it is a file.
    pub fn file(&self) -> Option<&Path> {
        self.items.first().filter(|_| !self.is_folder())?.file()
    }

    pub fn is_folder(&self) -> bool {
        self.items
            .iter()
            .any(|item| item.name.iter().count() > 1 || matches!(item.content, Holding::Folder))
    }

    /// A file that is no program and no archive, such as a teacher's notes.
    pub fn is_document(&self, intake: &Intake) -> bool {
        let source = self.file().and(self.items[0].source());
        source.is_some_and(|file| {
            !archive::is_archive(&file.name)
                && !(intake.is_program)(&file)
                && !kind::is_in_another_language(&file.name)
                && !text::among("jar class exe", &fs::extension(&file.name))
        })
    }
}

/// A pattern that is part of the program.
pub fn pattern(text: &str) -> regex::Regex {
    regex::Regex::new(text).expect("a fixed pattern")
}

/// The text of a group; empty if it took no part in the match.
pub fn part<'a>(parts: &regex::Captures<'a>, name: &str) -> &'a str {
    parts.name(name).map_or("", |part| part.as_str())
}

pub fn named(name: &str) -> Option<String> {
    Some(name.trim().to_owned()).filter(|name| !name.is_empty())
}
