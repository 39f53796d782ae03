//! All that one student handed in: archives unpacked, wrapping folders taken off, the rest accounted for.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::IsProgram;
use super::aside::Aside;
use super::items::{self, Holding, Item, Room, Unpacked};
use crate::base::model::{CaseResult, Decision, Hold, HoldKind, Outcome, SourceFile, Verdict};
use crate::base::units::MIB;
use crate::base::{caps, text};
use crate::class::archive;

/// Archives within archives.
const NESTING: usize = 4;
/// The archives of one student.
const ARCHIVES: usize = 100;
/// One student's tar, with the tool folders that are not unpacked.
const STREAM_BYTES: u64 = 512 * MIB;

#[derive(Clone, Debug, Default)]
pub struct HandIn {
    /// In the order of their names.
    pub files: Vec<SourceFile>,
    pub set_aside: Vec<(PathBuf, Aside)>,
    /// The folders and the archive that were taken off, whose names may tell the problem.
    pub wrapper: PathBuf,
    /// What is damaged, unsafe or too large.
    refused: Vec<String>,
    /// What the machine could not read.
    fault: Option<String>,
    has_program: bool,
    /// Its only programs lie among a Python environment's commands, where a package may have put them.
    may_be_installed: bool,
    /// The archives whose names are not Unicode, with the encoding taken.
    guessed_encodings: Vec<(PathBuf, &'static str)>,
}

/// Why nothing of a hand-in can be judged.
pub enum Obstacle {
    Held(Hold),
    /// The machine is at fault.
    Fault(String),
}

impl HandIn {
    /// Reads a file, a folder or an archive as one hand-in. Archives are unpacked below `temporary`.
    pub fn read(path: &Path, temporary: &Path, is_program: IsProgram) -> Result<Self> {
        let real = path
            .canonicalize()
            .with_context(|| format!("cannot read {}; check the path", path.display()))?;
        let items = match real.is_dir() {
            true => items::in_folder(&real, &[])?,
            false => vec![Item {
                name: path.file_name().unwrap_or_default().into(),
                content: Holding::File(real),
            }],
        };
        Ok(Self::of(items, temporary, is_program))
    }

    pub(super) fn of(items: Vec<Item>, temporary: &Path, is_program: IsProgram) -> Self {
        let mut hand_in = Self::default();
        let mut items = hand_in.unpack(items, temporary);
        while let Some(folder) = items::only_folder(&items, |item| item.file().is_some()) {
            // A Python package is imported by its folder's name.
            let package_mark = folder.join("__init__.py");
            if items.iter().any(|item| item.name == package_mark) {
                break;
            }
            items::enter(&mut items, &folder);
            hand_in.wrapper.push(folder);
        }
        for Item { name, content } in items {
            match content {
                Holding::File(path) => hand_in.files.push(SourceFile { name, path }),
                Holding::Aside(reason) => hand_in.set_aside.push((name, reason)),
                Holding::Refused(cause) => hand_in.refused.push(cause),
                Holding::Unreadable(cause) => hand_in.fault = Some(cause),
                Holding::Folder => {}
            }
        }
        hand_in.files.sort_by(|a, b| a.name.cmp(&b.name));
        let programs = Vec::from_iter(hand_in.files.iter().filter(|file| is_program(file)));
        let is_among_commands = |file: &&SourceFile| {
            let mark = (file.name.with_file_name("activate"), Aside::Tool);
            hand_in.set_aside.contains(&mark)
        };
        hand_in.has_program = !programs.is_empty();
        hand_in.may_be_installed = hand_in.has_program && programs.iter().all(is_among_commands);
        hand_in
    }

    /// Each archive becomes a folder of its name. Beside other files it also stays, since it may be data.
    fn unpack(&mut self, items: Vec<Item>, temporary: &Path) -> Vec<Item> {
        let mut room = Room { bytes: caps::SUBMISSION_BYTES, stream: STREAM_BYTES };
        let (mut done, mut batches, mut opened) = (Vec::new(), vec![(items, 0)], 0);
        while let Some((batch, depth)) = batches.pop() {
            let mut taken: HashSet<PathBuf> =
                batch.iter().flat_map(|item| item.name.ancestors()).map(Path::to_owned).collect();
            let is_archive = |item: &Item| {
                archive::is_archive(&item.name)
                    || item.file().is_some_and(|path| archive::is_disguised(&item.name, path))
            };
            let is_among_files =
                batch.iter().any(|item| item.file().is_some() && !is_archive(item));
            for item in batch {
                let Some(path) = item.file().filter(|_| is_archive(&item)) else {
                    done.push(item);
                    continue;
                };
                opened += 1;
                let unpacked = match depth < NESTING && opened <= ARCHIVES {
                    true => {
                        items::in_archive(path, &item.name, temporary, &mut room).and_then(whole)
                    }
                    false => Err(archive::Error::Archive(format!(
                        "only {ARCHIVES} archives are opened, at most {NESTING} within each other"
                    ))),
                };
                let name = text::name(&item.name);
                match unpacked {
                    Ok(mut unpacked) => {
                        self.guessed_encodings.extend(
                            unpacked.guessed_encoding.map(|encoding| (item.name.clone(), encoding)),
                        );
                        let mut folder = archive::stem(&item.name);
                        while !taken.insert(folder.clone()) {
                            folder.as_mut_os_string().push(" copy");
                        }

                        for inner in &mut unpacked.items {
                            inner.name = folder.join(&inner.name);
                        }
                        batches.push((unpacked.items, depth + 1));
                    }
                    Err(archive::Error::Archive(cause)) => {
                        self.refused.push(format!("{name}: {cause}"))
                    }
                    Err(archive::Error::Machine(cause)) => {
                        self.fault = Some(format!("cannot unpack {name}: {cause}"))
                    }
                }
                done.extend(is_among_files.then_some(item));
            }
        }
        done
    }

    /// Whether there is no trace of any work.
    pub fn is_empty(&self) -> bool {
        self.files.is_empty() && self.obstacle().is_none()
    }

    pub fn obstacle(&self) -> Option<Obstacle> {
        let held = |kind, finding: String| Some(Obstacle::Held(Hold::new(kind, finding)));
        if let Some(cause) = &self.fault {
            return Some(Obstacle::Fault(cause.clone()));
        }
        if let Some(cause) = self.refused.first().filter(|_| !self.has_program) {
            return held(HoldKind::Unreadable, format!("the submission was refused: {cause}"));
        }
        let traces = by_reason(self.set_aside.iter().filter(|(_, reason)| reason.is_students()));
        if self.files.is_empty() && !traces.is_empty() {
            let traces: Vec<String> =
                traces.iter().map(|(reason, names)| format!("{}: {names}", reason.why())).collect();
            return held(
                HoldKind::NoProgram,
                format!("nothing in it can be judged; {}", traces.join("; ")),
            );
        }
        None
    }

    /// The real work may be elsewhere, as in a part that could not be read, so only the full mark is certain.
    pub fn doubt(&self) -> Option<Hold> {
        if self.may_be_installed {
            let finding = "its only programs lie among a Python environment's commands, and may not be the student's";
            return Some(Hold::new(HoldKind::NoProgram, finding));
        }
        let Some(cause) = self.refused.first() else {
            let (link, _) = self.set_aside.iter().find(|(_, reason)| *reason == Aside::Link)?;
            let finding = format!(
                "{} is a link, which is not followed, and the program may need it",
                text::name(link)
            );
            return Some(Hold::new(HoldKind::Unreadable, finding));
        };
        Some(Hold::new(
            HoldKind::Unreadable,
            format!("a part of the submission was refused: {cause}"),
        ))
    }

    /// Why work that did so is held: a part was left out that might have mended it.
    pub fn doubt_on(&self, outcome: &Outcome, has_entry: bool) -> Option<Hold> {
        let failed = outcome.cases.iter().filter(|case| case.verdict != Verdict::Ac);
        let mut said =
            outcome.state.message().into_iter().chain(failed.map(CaseResult::stderr)).peekable();
        said.peek()?;
        self.doubt().filter(|_| !has_entry).or_else(|| said.find_map(|said| self.missed(said)))
    }

    /// What was set aside that a program seems to miss, going by what it `said` as it failed.
    fn missed(&self, said: &str) -> Option<Hold> {
        let lacks_a_package = ["No module named", "Cannot find module", "Cannot find package"]
            .iter()
            .any(|words| said.contains(words));
        let is_missed = |(name, reason): &&(PathBuf, Aside)| {
            let own = text::name(name.file_name().unwrap_or_default());
            match reason {
                Aside::Tool => {
                    lacks_a_package
                        && text::among("node_modules site-packages lib", &own.to_lowercase())
                }
                _ => {
                    *reason == Aside::Hidden
                        && crate::source::outline::paths(said)
                            .any(|path| path.split('/').any(|part| part == own))
                }
            }
        };
        let (name, reason) = self.set_aside.iter().find(is_missed)?;
        let finding = format!(
            "{} was set aside ({}), and the program seems to need it",
            text::name(name),
            reason.why()
        );
        Some(Hold::new(HoldKind::Unreadable, finding))
    }

    /// What was set aside, and how names were read.
    pub fn decisions(&self) -> Vec<Decision> {
        let mut decisions = set_aside(&self.set_aside);
        decisions.extend(
            self.refused
                .iter()
                .take(8)
                .map(|cause| Decision::new("set aside", "what cannot be read", cause)),
        );
        for (archive, encoding) in &self.guessed_encodings {
            decisions.push(Decision::new(
                "encoding",
                *encoding,
                format!("the names in {} are not Unicode", text::name(archive)),
            ));
        }
        decisions
    }
}

/// A student's archive is taken whole or not at all.
fn whole(unpacked: Unpacked) -> Result<Unpacked, archive::Error> {
    for item in &unpacked.items {
        if let Holding::Refused(cause) = &item.content {
            return Err(archive::Error::Archive(cause.clone()));
        }
    }
    match unpacked
        .items
        .iter()
        .all(|item| matches!(item.content, Holding::Folder | Holding::Aside(Aside::Litter)))
    {
        true => Err(archive::Error::Archive("it is empty".into())),
        false => Ok(unpacked),
    }
}

/// One decision for each reason.
pub(super) fn set_aside(files: &[(PathBuf, Aside)]) -> Vec<Decision> {
    let decide = |(reason, names): (Aside, String)| Decision::new("set aside", names, reason.why());
    by_reason(files.iter()).into_iter().map(decide).collect()
}

fn by_reason<'a>(files: impl Iterator<Item = &'a (PathBuf, Aside)>) -> Vec<(Aside, String)> {
    let mut names = BTreeMap::<Aside, Vec<String>>::new();
    for (name, reason) in files {
        names.entry(*reason).or_default().push(text::name(name));
    }
    names.into_iter().map(|(reason, names)| (reason, text::listed(names))).collect()
}
