//! A build in the cache, and the fresh copy of it in which a case runs.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use walkdir::WalkDir;

use crate::base::store::{Hasher, Key};

/// What the compiler said of a program that it built. No source has a name that begins with a dot.
pub const WARNINGS: &str = ".warnings";

/// Someone else may clear the cache at any time.
#[derive(Clone)]
pub struct BuiltFolder {
    pub path: PathBuf,
    pub bytes: u64,
    stamp: Key,
    /// Each name below `path`, folders before what they hold, and whether it is a folder.
    members: Arc<[(PathBuf, bool)]>,
}

impl BuiltFolder {
    pub(super) fn new(path: PathBuf) -> Self {
        let (stamp, mut members, mut bytes) = (stamp(&path), Vec::new(), 0);
        for entry in WalkDir::new(&path).min_depth(1).sort_by_file_name().into_iter().flatten() {
            let name = entry.path().strip_prefix(&path).unwrap_or(entry.path());
            if name != Path::new(WARNINGS) {
                members.push((name.to_owned(), entry.file_type().is_dir()));
                bytes += entry.metadata().map_or(0, |file| file.len().next_multiple_of(4096));
            }
        }
        Self { path, bytes, stamp, members: members.into() }
    }

    pub fn is_intact(&self) -> bool {
        stamp(&self.path) == self.stamp
    }

    pub(super) fn copy_to(&self, folder: &Path) -> io::Result<()> {
        self.members.iter().try_for_each(|(name, is_folder)| match is_folder {
            true => std::fs::create_dir_all(folder.join(name)),
            false => std::fs::copy(self.path.join(name), folder.join(name)).map(drop),
        })
    }
}

fn stamp(folder: &Path) -> Key {
    Hasher::new("built").stamps(folder).finish()
}

/// Removes what has this name, and any file that lies where one of its folders must be.
pub fn clear(folder: &Path, name: &Path) -> io::Result<()> {
    if folder.join(name).is_dir() {
        return std::fs::remove_dir_all(folder.join(name));
    }
    let mut places = name.ancestors().map(|part| folder.join(part));
    places.find(|place| place.is_file()).map_or(Ok(()), std::fs::remove_file)
}
