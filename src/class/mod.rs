//! Finds who handed in what. Each reading is certain, or is recorded, or holds the work.
//!
//! `items` lists a download, `platform` sorts that into a pile for each student, `hand_in` unpacks
//! a pile, `roster` tells who its owner is, and `share` shares its files among the problems.

pub mod adjust;
pub mod archive;
mod aside;
mod hand_in;
mod items;
mod matcher;

pub mod platform;

mod intake;
pub mod roster;
mod share;
pub mod sheet;
mod submission;
#[cfg(test)]
mod tests;
mod wrapper;

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use tempfile::TempDir;

pub use hand_in::{HandIn, Obstacle};
pub use items::IsProgram;
pub use matcher::Matcher;

pub use intake::Intake;
pub use roster::Roster;
pub use share::Share;
pub use submission::Submission;

use crate::base::diagnostic::Diagnostic;
use crate::base::model::{Decision, Moment, StudentId};

use crate::base::{caps, fs, text};
use items::{Item, Room};
use platform::{Pile, Platform};

pub struct Class {
    pub submissions: Vec<Submission>,
    pub platform: Platform,
    pub notices: Vec<Diagnostic>,
    /// Where archives were unpacked.
    pub temporary: TempDir,
}

impl Class {
    pub fn find(path: &Path, intake: &Intake) -> Result<Self> {
        let real = path
            .canonicalize()
            .with_context(|| format!("cannot read {}; check the path", path.display()))?;
        let mut class = Self {
            submissions: Vec::new(),
            platform: platform::called(intake.platform.unwrap_or_default()),
            notices: Vec::new(),
            temporary: fs::temporary_folder()?,
        };
        let mut items = class.list(path, intake)?;
        let own_name = if real.is_dir() { real.clone() } else { archive::stem(&real) };
        let mut own_name = text::name(own_name.file_name().unwrap_or_default());
        let seen = text::listed(items::top_names(&items));
        let piles = if class.platform.is_single() {
            vec![Pile { student: class.platform.student(&real)?, ..Pile::new(own_name, items) }]
        } else {
            wrapper::take_off(
                &mut items,
                &mut own_name,
                real.is_file(),
                intake,
                &mut class.notices,
            );
            let (platform, piles) = platform::sort(items, &own_name, intake, &mut class.notices)?;
            class.platform = platform;
            piles
        };
        ensure!(
            !piles.is_empty(),
            "no submissions in {}\nLooked for a source file, a folder or an archive per student; saw {}.",
            path.display(),
            if seen.is_empty() { "nothing" } else { &seen }
        );
        for pile in piles {
            class.open(pile, intake);
        }
        let is_unstated = class.platform.word() == "plain" && intake.platform.is_none();
        if is_unstated && are_sections(&class, intake) {
            class.notices.push(Diagnostic::withholds(
        "sections",
        "each folder was taken as one student's, but holds several unrelated programs",
        "if those are different students', grade each folder; if not, give --platform plain",
    ));
        }
        make_names_unique(&mut class.submissions, &mut class.notices);
        let has_list =
            class.platform.is_single() || intake.rosters.iter().any(|roster| roster.is_list);
        for roster in intake.rosters {
            roster.complete(
                &mut class.submissions,
                roster.is_list || !has_list,
                &mut class.notices,
            );
        }
        class.submissions.sort_by(|a, b| alphanumeric_sort::compare_str(&*a.name, &*b.name));
        Ok(class)
    }

    pub fn people(&self) -> Vec<roster::Who<'_>> {
        self.submissions.iter().map(Submission::who).collect()
    }

    /// Takes the file, folder or archive that the teacher names in place of what a student handed in.
    pub fn replace(&mut self, at: usize, path: &Path, is_program: IsProgram) -> Result<()> {
        let own = &mut self.submissions[at];
        own.hand_in = HandIn::read(path, self.temporary.path(), is_program)
            .with_context(|| format!("the `hand_in` of {}", own.name))?;
        own.decisions.push(Decision::new("hand-in", text::name(path), "you named it"));
        own.hold = None;
        Ok(())
    }

    /// Takes the attempt of that time, if it is an earlier one than the latest.
    pub fn go_back(&mut self, at: usize, time: Moment, is_program: IsProgram) {
        let own = &mut self.submissions[at];
        let items = Vec::from_iter(
            own.earlier.iter().filter(|(made, _)| *made == time).map(|(_, item)| item.clone()),
        );
        if !items.is_empty() {
            own.hand_in = HandIn::of(items, self.temporary.path(), is_program);
            own.student.get_or_insert_default().submitted = Some(time);
            own.decisions.retain(|decision| decision.about != "attempt");
            own.decisions.push(Decision::new("attempt", time, "the latest before the cutoff"));
            self.notices.retain(|one| {
                one.code != "latest-attempt" || one.about.student.as_ref() != Some(&own.name)
            });
        }
    }

    fn list(&mut self, path: &Path, intake: &Intake) -> Result<Vec<Item>> {
        if path.is_dir() {
            return items::in_folder(path, intake.skip);
        }
        ensure!(
            archive::is_archive(path),
            "{} is neither a folder nor a .zip or .tar; to judge one program, use `casejudge run -s`",
            path.display()
        );
        let mut room = Room { bytes: caps::ARCHIVE_BYTES, stream: caps::ARCHIVE_BYTES };
        let unpacked = items::in_archive(path, path, self.temporary.path(), &mut room)
            .map_err(|error| anyhow!("cannot unpack {}: {error}", path.display()))?;
        if let Some(encoding) = unpacked.guessed_encoding {
            self.notices.push(sheet::guessed_encoding(path, encoding));
        }
        Ok(unpacked.items)
    }

    fn open(&mut self, pile: Pile, intake: &Intake) {
        let name = StudentId::from(pile.name);
        let hand_in = HandIn::of(pile.items, self.temporary.path(), intake.is_program);
        let links = hand_in.set_aside.iter().filter(|(_, reason)| *reason == aside::Aside::Link);
        let files = text::listed(links.map(|(name, _)| text::name(name)));
        if !files.is_empty() && !hand_in.files.is_empty() {
            let message = format!("{name}: links are not followed: {files}");
            self.notices.push(Diagnostic::note("links", message).student(&name));
        }
        self.submissions.push(Submission {
            name,
            student: pile.student,
            hand_in,
            hold: pile.hold,
            decisions: pile.decisions,
            earlier: pile.earlier,
        });
    }
}

/// Whether each supposed student has several unrelated programs, under names that no other has.
fn are_sections(class: &Class, intake: &Intake) -> bool {
    let mut names = HashSet::new();
    let is_unlisted =
        |roster: &&Roster| roster.link(&class.people()).iter().all(|link| link.people().is_empty());
    class.submissions.len() > 1
        && class.submissions.iter().all(|submission| {
            let files = &submission.hand_in.files;
            share::are_unrelated(files, intake)
                && files
                    .iter()
                    .filter(|file| (intake.is_program)(file))
                    .all(|file| names.insert(file.name.clone()))
        })
        && intake.rosters.iter().all(is_unlisted)
}

/// Results are stored under these names, so two that are equal would join two people.
fn make_names_unique(submissions: &mut [Submission], notices: &mut Vec<Diagnostic>) {
    let all: HashSet<StudentId> =
        submissions.iter().map(|submission| submission.name.clone()).collect();
    let mut taken = HashSet::new();
    for submission in submissions {
        let from = submission.name.clone();
        let mut number = 1;
        while taken.contains(&submission.name) || (number > 1 && all.contains(&submission.name)) {
            number += 1;
            submission.name = format!("{from} ({number})").into();
        }
        taken.insert(submission.name.clone());
        if number > 1 {
            let to = &submission.name;
            let message =
                format!("two submissions are both called {from}; the second is graded as {to}");
            notices.push(Diagnostic::note("renamed", message).student(to));
        }
    }
}
