//! The files of a folder or a zip, as one flat list.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use walkdir::WalkDir;

use crate::archive::{self, Archive};
use crate::units::show_size;
use crate::{caps, fs, text};

#[derive(Clone)]
pub struct Item {
    pub name: PathBuf,
    pub content: Content,
}

#[derive(Clone)]
pub enum Content {
    File(PathBuf),
    /// An empty folder, which shows that a student handed in nothing.
    Nothing,
    Link,
    /// It costs its author the whole submission.
    Refused(String),
    /// The machine is at fault.
    Unreadable(String),
}

/// What tools put into a project, which is no part of the student's work.
fn is_generated(name: &std::ffi::OsStr) -> bool {
    let name = name.to_string_lossy();
    ["node_modules", "target", "venv", "CMakeFiles"].contains(&&*name)
        || name.starts_with("cmake-build-")
}

fn is_wanted(name: &Path) -> bool {
    !name.iter().any(fs::is_litter) && !fs::parent(name).iter().skip(1).any(is_generated)
}

/// `skip` holds folders without links, such as the cases and the results.
pub fn in_folder(root: &Path, skip: &[PathBuf]) -> Result<Vec<Item>> {
    let root = root.canonicalize()?;
    let name = |path: &Path| path.strip_prefix(&root).unwrap_or(path).to_owned();
    let enter = |entry: &walkdir::DirEntry| {
        entry.depth() == 0
            || (is_wanted(&name(entry.path())) && !skip.iter().any(|path| path == entry.path()))
    };
    let mut items = Vec::new();
    for entry in WalkDir::new(&root)
        .sort_by_file_name()
        .max_depth(caps::ARCHIVE_DEPTH)
        .into_iter()
        .filter_entry(enter)
    {
        let (path, content) = match entry {
            Ok(entry) if entry.depth() == 0 => continue,
            Ok(entry) if entry.file_type().is_file() => {
                (entry.path().to_owned(), Content::File(entry.into_path()))
            }
            Ok(entry) if entry.file_type().is_symlink() => (entry.into_path(), Content::Link),
            Ok(entry) if entry.depth() == caps::ARCHIVE_DEPTH => (
                entry.into_path(),
                Content::Refused(format!(
                    "its folders are more than {} deep",
                    caps::ARCHIVE_DEPTH
                )),
            ),
            Ok(entry) => (entry.into_path(), Content::Nothing),
            Err(error) if error.depth() == 0 => {
                return Err(error).with_context(|| format!("cannot read {}", root.display()));
            }
            Err(error) => (
                error.path().unwrap_or(&root).to_owned(),
                Content::Unreadable(error.to_string()),
            ),
        };
        items.push(Item {
            name: name(&path),
            content,
        });
        ensure!(
            items.len() <= caps::ARCHIVE_ENTRIES,
            "{} holds more than {} files; name the folder of the submissions itself",
            root.display(),
            caps::ARCHIVE_ENTRIES
        );
    }
    Ok(items)
}

/// Unpacks what is safe into a new folder below `temporary`. Each file has the limit of one
/// submission, and all together have `limit`.
pub fn in_zip(zip: &Path, temporary: &Path, limit: u64) -> Result<Vec<Item>, archive::Error> {
    let (mut archive, mut entries) = Archive::open(zip)?;
    entries.retain(|entry| entry.fault.is_some() || is_wanted(&entry.name));
    let too_large = |limit| format!("it unpacks to more than {}, the limit", show_size(limit));
    for entry in entries
        .iter_mut()
        .filter(|entry| entry.size > caps::SUBMISSION_BYTES)
    {
        entry.fault.get_or_insert(too_large(caps::SUBMISSION_BYTES));
    }
    if archive::total_size(
        entries
            .iter()
            .filter(|entry| entry.fault.is_none())
            .map(|entry| entry.size),
    ) > limit
    {
        return Err(archive::Error::Zip(too_large(limit)));
    }
    let folder = tempfile::tempdir_in(temporary)
        .map_err(archive::Error::Machine)?
        .keep();
    let unpack = |(at, entry): (usize, &archive::Entry)| {
        let target = folder.join(at.to_string());
        let content = match entry.fault.clone().map_or_else(
            || archive.extract(entry, &target),
            |fault| Err(archive::Error::Zip(fault)),
        ) {
            Ok(()) => Content::File(target),
            Err(archive::Error::Zip(cause)) => Content::Refused(cause),
            Err(archive::Error::Machine(cause)) => Content::Unreadable(format!(
                "cannot unpack {}: {cause}",
                text::name(&entry.name)
            )),
        };
        Item {
            name: entry.name.clone(),
            content,
        }
    };
    Ok(entries.iter().enumerate().map(unpack).collect())
}

/// Takes off the one folder that holds everything, if there is one and `is_wrapper` agrees.
pub fn unwrap(items: &mut Vec<Item>, is_wrapper: impl Fn(&str) -> bool) -> Option<String> {
    let is_refused = |item: &Item| matches!(item.content, Content::Refused(_));
    let top = PathBuf::from(
        items
            .iter()
            .find(|item| !is_refused(item))?
            .name
            .iter()
            .next()?,
    );
    let inside = |item: &Item| {
        is_refused(item)
            || (item.name.starts_with(&top)
                && (item.name != top || matches!(item.content, Content::Nothing)))
    };
    if !items.iter().all(inside)
        || items.iter().all(|item| item.name == top)
        || !is_wrapper(&text::name(&top))
    {
        return None;
    }
    items.retain(|item| item.name != top);
    items.iter_mut().for_each(|item| {
        item.name = item
            .name
            .strip_prefix(&top)
            .unwrap_or(&item.name)
            .to_owned()
    });
    Some(text::name(top))
}
