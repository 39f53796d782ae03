//! What is in a folder or an archive, as one flat list.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use walkdir::{DirEntry, WalkDir};

use super::aside::{self, Aside};
use crate::base::model::SourceFile;
use crate::base::{caps, text};
use crate::class::archive::{self, Archive, PackedKind};

/// Tells a program's file from a document or data.
pub type IsProgram<'a> = &'a dyn Fn(&SourceFile) -> bool;

#[derive(Clone, Debug)]
pub struct Item {
    pub name: PathBuf,
    pub content: Holding,
}

#[derive(Clone, Debug)]
pub enum Holding {
    File(PathBuf),
    /// An empty one shows that a student handed in nothing.
    Folder,
    /// Of a folder, nothing that it holds is listed.
    Aside(Aside),
    /// It is damaged, unsafe or too large, for this reason.
    Refused(String),
    /// The machine is at fault.
    Unreadable(String),
}

impl Item {
    /// The name of the file or folder at the top that it is or lies in, unless it is litter there.
    pub fn top(&self) -> Option<String> {
        let is_litter = matches!(self.content, Holding::Aside(Aside::Litter | Aside::Hidden));
        let mut parts = self.name.iter();
        parts.next().filter(|_| !is_litter || parts.next().is_some()).map(text::name)
    }

    pub fn source(&self) -> Option<SourceFile> {
        Some(SourceFile { name: self.name.clone(), path: self.file()?.into() })
    }

    pub fn file(&self) -> Option<&Path> {
        match &self.content {
            Holding::File(path) => Some(path),
            _ => None,
        }
    }
}

pub fn top_names(items: &[Item]) -> BTreeSet<String> {
    items.iter().filter_map(Item::top).collect()
}

/// `skip` holds paths without links, such as the cases and the results.
pub fn in_folder(root: &Path, skip: &[PathBuf]) -> Result<Vec<Item>> {
    let root = root.canonicalize()?;
    let walk = WalkDir::new(&root).sort_by_file_name().min_depth(1).max_depth(caps::ARCHIVE_DEPTH);
    let (mut walk, mut items) = (walk.into_iter(), Vec::new());
    while let Some(entry) = walk.next() {
        let (path, content) = match entry {
            Ok(entry) => {
                let content =
                    (!skip.iter().any(|path| path == entry.path())).then(|| content_of(&entry));
                if entry.file_type().is_dir() && !matches!(content, Some(Holding::Folder)) {
                    walk.skip_current_dir();
                }
                let Some(content) = content else { continue };
                (entry.into_path(), content)
            }
            Err(error) if error.depth() == 0 => {
                return Err(error).with_context(|| format!("cannot read {}", root.display()));
            }
            Err(error) => {
                (error.path().unwrap_or(&root).to_owned(), Holding::Unreadable(error.to_string()))
            }
        };
        items.push(Item { name: path.strip_prefix(&root).unwrap_or(&path).to_owned(), content });
        ensure!(
            items.len() <= caps::ARCHIVE_ENTRIES,
            "{} holds more than {} files; name the folder of the submissions itself",
            root.display(),
            caps::ARCHIVE_ENTRIES
        );
    }
    Ok(items)
}

fn content_of(entry: &DirEntry) -> Holding {
    let (path, kind) = (entry.path(), entry.file_type());
    let holds = |name: &str| path.join(name).symlink_metadata().is_ok();
    let beside = |name: &str| path.with_file_name(name).symlink_metadata().is_ok();
    if let Some(reason) = aside::reason(entry.file_name(), kind.is_dir(), &holds, &beside) {
        Holding::Aside(reason)
    } else if kind.is_file() {
        Holding::File(path.to_owned())
    } else if kind.is_symlink() {
        Holding::Aside(Aside::Link)
    } else if !kind.is_dir() {
        Holding::Refused(format!("{} is no ordinary file", text::name(entry.file_name())))
    } else if entry.depth() == caps::ARCHIVE_DEPTH {
        Holding::Refused(format!("its folders are more than {} deep", caps::ARCHIVE_DEPTH))
    } else {
        Holding::Folder
    }
}

/// What is left for the archives of one student, or of one class.
pub struct Room {
    /// What may be unpacked.
    pub bytes: u64,
    /// What may be read through in a tar, what is set aside included.
    pub stream: u64,
}

pub struct Unpacked {
    pub items: Vec<Item>,
    pub guessed_encoding: Option<&'static str>,
}

/// Unpacks what is safe and wanted into a new folder below `temporary`.
pub fn in_archive(
    path: &Path,
    name: &Path,
    temporary: &Path,
    room: &mut Room,
) -> Result<Unpacked, archive::Error> {
    let mut archive = Archive::open(path, name, room.stream)?;
    let (mut items, files) = sort_out(&archive.entries);
    let size = archive::total_size(&files);
    if size > room.bytes {
        return Err(archive::Error::too_large(room.bytes));
    }
    room.bytes -= size;
    let folder = tempfile::tempdir_in(temporary).map_err(archive::Error::Machine)?.keep();
    // Files are stored by number, so no name in an archive ever reaches the file system.
    let place = |(at, entry): (usize, archive::Packed)| (entry, folder.join(at.to_string()));
    let wanted: Vec<_> = files.into_iter().enumerate().map(place).collect();
    let outcomes = archive.extract(&wanted)?;
    for ((entry, target), outcome) in wanted.into_iter().zip(outcomes) {
        let content = match outcome {
            Ok(()) => Holding::File(target),
            Err(archive::Error::Archive(cause)) => Holding::Refused(cause),
            Err(archive::Error::Machine(cause)) => {
                Holding::Unreadable(format!("cannot unpack {}: {cause}", text::name(&entry.name)))
            }
        };
        items.push(Item { name: entry.name, content });
    }
    Ok(Unpacked { items, guessed_encoding: archive.guessed_encoding })
}

/// The items that need no unpacking, and the entries that do.
fn sort_out(entries: &[archive::Packed]) -> (Vec<Item>, Vec<archive::Packed>) {
    let all: HashSet<&Path> = entries.iter().flat_map(|entry| entry.name.ancestors()).collect();
    let (mut items, mut files) = (Vec::new(), Vec::new());
    let mut is_aside = HashMap::<&Path, bool>::new();
    'entries: for entry in entries {
        let mut steps: Vec<&Path> = entry.name.ancestors().collect();
        steps.pop();
        for &step in steps.iter().rev() {
            let judge = || {
                let is_folder = step != entry.name || entry.kind == PackedKind::Folder;
                let holds = |name: &str| all.contains(&*step.join(name));
                let beside = |name: &str| all.contains(&*step.with_file_name(name));
                let reason =
                    aside::reason(step.file_name().unwrap_or_default(), is_folder, &holds, &beside);
                items.extend(
                    reason.map(|reason| Item {
                        name: step.to_owned(),
                        content: Holding::Aside(reason),
                    }),
                );
                reason.is_some()
            };
            if *is_aside.entry(step).or_insert_with(judge) {
                continue 'entries;
            }
        }
        let content = match &entry.kind {
            PackedKind::Folder if steps.is_empty() => continue,
            PackedKind::Folder => Holding::Folder,
            PackedKind::Link => Holding::Aside(Aside::Link),
            PackedKind::Refused(cause) => Holding::Refused(cause.clone()),
            PackedKind::File if entry.size > caps::SUBMISSION_BYTES => Holding::Refused(format!(
                "{}: {}",
                text::name(&entry.name),
                archive::Error::too_large(caps::SUBMISSION_BYTES)
            )),
            PackedKind::File => {
                files.push(entry.clone());
                continue;
            }
        };
        items.push(Item { name: entry.name.clone(), content });
    }
    (items, files)
}

/// The one folder that holds all of `items` that `counts`, if there is one.
pub fn only_folder(items: &[Item], counts: impl Fn(&Item) -> bool) -> Option<PathBuf> {
    let mut counted = items.iter().filter(|item| counts(item));
    let top =
        Path::new(counted.clone().find(|item| item.name.iter().count() > 1)?.name.iter().next()?);
    let is_inside = |item: &Item| {
        item.name.starts_with(top) && (item.name != top || matches!(item.content, Holding::Folder))
    };
    counted.all(is_inside).then(|| top.to_owned())
}

/// Makes `folder` the top. What lies beside it keeps its name.
pub fn enter(items: &mut Vec<Item>, folder: &Path) {
    items.retain(|item| item.name != folder);
    for item in items {
        if let Ok(inner) = item.name.strip_prefix(folder) {
            item.name = inner.to_owned();
        }
    }
}
