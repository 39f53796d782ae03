//! Swaps one set of files for another, in a folder that also holds files of the user's.
//!
//! All the old files leave before any new one arrives, so the two sets are never mixed. A journal
//! lets the next command finish a swap that was killed halfway.

use std::collections::{BTreeSet, HashSet};
use std::io;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::base::fs;

const STAGING: &str = ".casejudge-staging";
/// The journal's name tells which half of the swap is under way.
const REMOVING: &str = "removing";
const ADDING: &str = "adding";

/// Names below the folder, in the order in which they move.
#[derive(Serialize, Deserialize)]
struct Journal {
    leaving: Vec<PathBuf>,
    arriving: Vec<PathBuf>,
}

/// Where the new files are written first.
pub fn staging(folder: &Path) -> PathBuf {
    folder.join(STAGING).join("new")
}

/// The first of `old` leaves first, and the first of `new` arrives last.
pub fn swap(folder: &Path, old: &[PathBuf], new: &[PathBuf]) -> Result<()> {
    let shared = shared_folders(folder, old, new);
    let mut journal = Journal { leaving: units(old, &shared), arriving: units(new, &shared) };
    journal.arriving.reverse();
    fs::write(&folder.join(STAGING).join(REMOVING), &serde_json::to_vec(&journal)?)?;
    finish(folder)
}

/// Carries a swap that has begun to its end, and clears away one that has not.
pub fn finish(folder: &Path) -> Result<()> {
    let work = folder.join(STAGING);
    if let Ok(journal) = std::fs::read(work.join(REMOVING)) {
        let journal: Journal = serde_json::from_slice(&journal)?;
        for (at, name) in journal.leaving.iter().enumerate() {
            move_if_there(&folder.join(name), &work.join(at.to_string()))?;
        }
        std::fs::rename(work.join(REMOVING), work.join(ADDING))?;
    }
    if let Ok(journal) = std::fs::read(work.join(ADDING)) {
        for name in serde_json::from_slice::<Journal>(&journal)?.arriving {
            std::fs::create_dir_all(fs::parent(&folder.join(&name)))?;
            move_if_there(&staging(folder).join(&name), &folder.join(name))?;
        }
    }
    let _ = std::fs::remove_dir_all(work);
    Ok(())
}

fn move_if_there(from: &Path, to: &Path) -> io::Result<()> {
    match std::fs::rename(from, to) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        moved => moved,
    }
}

fn top(name: &Path) -> &Path {
    name.iter().next().map_or(name, Path::new)
}

/// The subfolders that hold something besides the old files.
fn shared_folders<'a>(folder: &Path, old: &'a [PathBuf], new: &'a [PathBuf]) -> HashSet<&'a Path> {
    let ours: HashSet<PathBuf> = old.iter().map(|name| folder.join(name)).collect();
    let tops: BTreeSet<&Path> = old.iter().chain(new).map(|name| top(name)).collect();
    let is_shared = |top: &&Path| {
        let path = folder.join(top);
        let mut inner = walkdir::WalkDir::new(&path).min_depth(1).into_iter().flatten();
        (path.is_symlink() && path.is_dir())
            || inner.any(|entry| !entry.file_type().is_dir() && !ours.contains(entry.path()))
    };
    tops.into_iter().filter(is_shared).collect()
}

/// A subfolder that is all ours moves in one step, which keeps the swap short for a large class.
fn units(names: &[PathBuf], shared: &HashSet<&Path>) -> Vec<PathBuf> {
    let mut seen = HashSet::new();
    let unit = |name: &PathBuf| {
        if shared.contains(top(name)) { name.clone() } else { top(name).to_owned() }
    };
    names.iter().map(unit).filter(|unit| seen.insert(unit.clone())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_swap_that_was_killed_in_either_half_is_finished_by_the_next_command() {
        for (stage, has_left) in [(REMOVING, false), (ADDING, true)] {
            let temporary = tempfile::tempdir().unwrap();
            let folder = temporary.path();
            let put = |path: PathBuf, text: &str| fs::write(&path, text.as_bytes()).unwrap();
            put(folder.join("mine"), "mine");
            put(staging(folder).join("a"), "new");
            put(if has_left { folder.join("b") } else { staging(folder).join("b") }, "new");
            if !has_left {
                put(folder.join("b"), "old");
                put(folder.join("c"), "old");
            }
            put(
                folder.join(STAGING).join(stage),
                r#"{"leaving": ["a", "b", "c"], "arriving": ["b", "a"]}"#,
            );
            finish(folder).unwrap();
            let texts = fs::list(folder).unwrap().into_iter().flat_map(std::fs::read_to_string);
            assert_eq!(Vec::from_iter(texts), ["new", "new", "mine"]);
            assert!(!folder.join(STAGING).exists());
        }
    }
}
