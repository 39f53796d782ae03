//! Changes several files of a folder together or not at all, and loses nothing of the user's.
//!
//! The new files are written aside first, so a full disk changes nothing. Then all the old ones
//! leave before any new one arrives. A journal lets the next command finish that, if it is killed.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs::{File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::ledger::{Ledger, digest};
use super::{Staged, parent, stays_inside};
use crate::base::diagnostic::Diagnostic;
use crate::base::text;

const WORK: &str = ".casejudge-staging";
const NEW: &str = "new";
/// The journal's name tells which half of the swap is under way.
const REMOVING: &str = "removing";
const ADDING: &str = "adding";

/// Paths from the folder, in the order in which they move.
#[derive(Default, Serialize, Deserialize)]
struct Journal {
    #[serde(default)]
    aside: Vec<(PathBuf, PathBuf)>,
    #[serde(skip)]
    copied: Vec<(PathBuf, PathBuf)>,
    leaving: Vec<PathBuf>,
    arriving: Vec<PathBuf>,
}

/// Dropping it before [`Batch::commit`] leaves the folder as it was.
pub struct Batch {
    pub ledger: Ledger,
    staging: PathBuf,
    placed: Vec<PathBuf>,
    /// The files that stay the user's, and whether each loses some of its text.
    amended: HashMap<PathBuf, bool>,
    removed: Vec<PathBuf>,
    /// Files that lie outside the folder, which no journal may name.
    outside: Vec<(PathBuf, Staged)>,
    is_new_folder: bool,
    lock: Option<File>,
}

impl Batch {
    /// `list` names the folder's [`Ledger`].
    pub fn begin(folder: &Path, list: &str) -> Result<Self> {
        let is_new_folder = !folder.exists();
        let lock = resume(folder).with_context(|| unwritable(folder))?;
        Ok(Self {
            ledger: Ledger::read(folder, list)?,
            staging: folder.join(WORK).join(NEW),
            placed: Vec::new(),
            amended: HashMap::new(),
            removed: Vec::new(),
            outside: Vec::new(),
            is_new_folder,
            lock: Some(lock),
        })
    }

    /// The new files, each at its own path.
    pub fn path(&self) -> &Path {
        &self.staging
    }

    /// Where to write the file `name`. The first that is placed leaves first, and arrives last.
    pub fn place(&mut self, name: impl AsRef<Path>) -> Result<PathBuf> {
        let name = name.as_ref();
        ensure!(stays_inside(name), "{} would lie outside its folder", text::name(name));
        let path = self.staging.join(name);
        std::fs::create_dir_all(parent(&path)).with_context(|| unwritable(&self.ledger.folder))?;
        self.placed.push(name.to_owned());
        Ok(path)
    }

    pub fn write(&mut self, name: impl AsRef<Path>, bytes: &[u8]) -> Result<()> {
        std::fs::write(self.place(&name)?, bytes)
            .with_context(|| unwritable(&self.ledger.folder.join(name)))
    }

    /// The new file takes the old one's mode, and a link is followed, even out of the folder.
    pub fn create_in_place(&mut self, name: &Path) -> Result<File> {
        let old = self.ledger.folder.join(name);
        if old.is_symlink() || !stays_inside(name) {
            let (_, staged) = self.outside.push_mut((name.to_owned(), Staged::new(&old)?));
            return Ok(staged.file().try_clone()?);
        }
        let new = File::create(self.place(name)?)?;
        if let Ok(meta) = old.metadata() {
            new.set_permissions(meta.permissions())?;
        }
        Ok(new)
    }

    /// Writes a file of the user's, which stays theirs. `loses_some` keeps the old one beside it.
    pub fn amend(&mut self, name: &Path, bytes: &[u8], loses_some: bool) -> Result<()> {
        self.amended.insert(name.to_owned(), loses_some);
        let mut write = || anyhow::Ok(self.create_in_place(name)?.write_all(bytes)?);
        write().with_context(|| unwritable(&self.ledger.folder.join(name)))
    }

    pub fn remove(&mut self, name: &Path) {
        self.removed.push(name.to_owned());
    }

    /// Removes whatever the ledger lists, unless it is written anew.
    pub fn remove_rest(&mut self) {
        self.removed.extend(self.ledger.names().map(Path::to_owned));
    }

    /// A file in the way that is edited, or that casejudge did not write, is moved aside and named.
    pub fn commit(mut self) -> Result<Vec<Diagnostic>> {
        let folder = self.ledger.folder.clone();
        let swapped = self.journal().and_then(|mut journal| {
            super::write(&folder.join(WORK).join(REMOVING), &serde_json::to_vec(&journal)?)?;
            swap(&folder)?;
            self.outside.drain(..).try_for_each(|(_, staged)| staged.commit())?;
            journal.aside.append(&mut journal.copied);
            Ok(journal.aside)
        });
        let note = |(name, aside): &(PathBuf, PathBuf)| {
            let (file, aside) = (folder.join(name), text::name(folder.join(aside)));
            let message = format!(
                "{} is not as casejudge wrote it, so it is kept as {aside}",
                text::name(&file)
            );
            Diagnostic::note("moved-aside", message).file(&file)
        };
        Ok(swapped.with_context(|| unwritable(&folder))?.iter().map(note).collect())
    }

    fn journal(&mut self) -> Result<Journal> {
        let (mut journal, mut seen) = (Journal::default(), HashSet::new());
        let inside = self
            .placed
            .iter()
            .chain(&self.removed)
            .map(|name| (name, self.staging.join(name), false));
        let outside =
            self.outside.iter().map(|(name, staged)| (name, staged.file.path().to_owned(), true));
        for (name, new, is_outside) in inside.chain(outside).filter(|(name, ..)| seen.insert(*name))
        {
            let (old, amended) = (self.ledger.folder.join(name), self.amended.get(name).copied());
            let fresh = new.is_file().then(|| digest(&new)).transpose()?;
            let is_same = || old.is_file() && fresh.is_some() && digest(&old).ok() == fresh;
            let is_there = if is_outside { old.exists() } else { old.symlink_metadata().is_ok() };
            let is_lost = is_there
                && amended.unwrap_or_else(|| !self.ledger.is_untouched(name) && !is_same());
            let aside = || (name.clone(), free_name(&self.ledger.folder, name));
            // The rename alone replaces these, so that a link stays and settings are never absent.
            match (is_lost, is_outside || amended.is_some()) {
                (true, true) => {
                    let (_, copy) = journal.copied.push_mut(aside());
                    std::fs::copy(old, self.ledger.folder.join(copy))?;
                }
                (true, false) => journal.aside.push(aside()),
                (false, false) if is_there => journal.leaving.push(name.clone()),
                (false, _) => {}
            }
            match fresh.filter(|_| amended.is_none()) {
                Some(fresh) => self.ledger.add(name, fresh),
                None => self.ledger.forget(name),
            }
            journal.arriving.extend((fresh.is_some() && !is_outside).then(|| name.clone()));
        }
        std::fs::create_dir_all(&self.staging)?;
        std::fs::write(self.staging.join(&self.ledger.list), self.ledger.text())?;
        journal.arriving.push(self.ledger.list.clone());
        journal.arriving.reverse();
        Ok(journal)
    }
}

impl Drop for Batch {
    fn drop(&mut self) {
        let work = self.ledger.folder.join(WORK);
        drop(self.lock.take());
        if ![REMOVING, ADDING].iter().any(|journal| work.join(journal).exists()) {
            let _ = std::fs::remove_dir_all(work);
        }
        if self.is_new_folder {
            let _ = std::fs::remove_dir(&self.ledger.folder);
        }
    }
}

/// Completes the change of a command that was killed, so that the folder can be read.
pub fn finish(folder: &Path) -> Result<()> {
    let work = folder.join(WORK);
    if work.exists() {
        drop(resume(folder).with_context(|| unwritable(folder))?);
        std::fs::remove_dir_all(work).with_context(|| unwritable(folder))?;
    }
    Ok(())
}

/// `NAME.kept`, or `NAME.2.kept` and so on if that is taken.
fn free_name(folder: &Path, name: &Path) -> PathBuf {
    let numbered = (2..).map(|number| name.with_added_extension(format!("{number}.kept")));
    let mut names = [name.with_added_extension("kept")].into_iter().chain(numbered);
    names.find(|free| folder.join(free).symlink_metadata().is_err()).expect("they have no end")
}

fn unwritable(path: &Path) -> String {
    format!("cannot write {}", text::name(path))
}

/// Takes the folder's lock, completes a swap that had begun, and clears away one that had not.
fn resume(folder: &Path) -> Result<File> {
    let work = folder.join(WORK);
    ensure!(!work.is_symlink(), "{} is a link; remove it", text::name(&work));
    std::fs::create_dir_all(&work)?;
    let lock = File::options().append(true).create(true).open(work.join("lock"))?;
    ensure!(
        !matches!(lock.try_lock(), Err(TryLockError::WouldBlock)),
        "another casejudge is writing there; wait until it has ended"
    );
    swap(folder)?;
    unless_absent(std::fs::remove_dir_all(work.join(NEW)))?;
    Ok(lock)
}

fn swap(folder: &Path) -> Result<()> {
    let work = folder.join(WORK);
    let read = |half: &str| {
        let journal: Journal =
            serde_json::from_slice(&std::fs::read(work.join(half)).ok()?).ok()?;
        let aside = journal.aside.iter().flat_map(|(name, aside)| [name, aside]);
        let is_sound =
            aside.chain(&journal.leaving).chain(&journal.arriving).all(|name| stays_inside(name));
        is_sound.then_some(journal)
    };
    if let Some(journal) = read(REMOVING) {
        for (name, aside) in &journal.aside {
            unless_absent(std::fs::rename(folder.join(name), folder.join(aside)))?;
        }
        for name in &journal.leaving {
            let path = folder.join(name);
            // The journals of release 0.2 name whole subfolders.
            unless_absent(match path.is_dir() && name.iter().count() == 1 {
                true => std::fs::remove_dir_all(path),
                false => std::fs::remove_file(path),
            })?;
        }
        std::fs::rename(work.join(REMOVING), work.join(ADDING))?;
    }
    if let Some(journal) = read(ADDING) {
        for name in &journal.arriving {
            std::fs::create_dir_all(parent(&folder.join(name)))?;
            unless_absent(move_file(&work.join(NEW).join(name), &folder.join(name)))?;
        }
        let emptied = journal.leaving.iter().flat_map(|name| name.ancestors().skip(1));
        for inner in BTreeSet::from_iter(emptied.filter(|name| stays_inside(name))).iter().rev() {
            let _ = std::fs::remove_dir(folder.join(inner));
        }
        std::fs::remove_file(work.join(ADDING))?;
    }
    Ok(())
}

/// A subfolder may be a link to another disk.
fn move_file(from: &Path, to: &Path) -> io::Result<()> {
    match std::fs::rename(from, to) {
        Err(error) if error.kind() == io::ErrorKind::CrossesDevices => {
            let staged = Staged::new(to)?;
            io::copy(&mut File::open(from)?, &mut staged.file())?;
            staged.commit()
        }
        moved => moved,
    }
}

fn unless_absent(done: io::Result<()>) -> io::Result<()> {
    done.or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) })
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;
    use std::time::{Duration, SystemTime};

    use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};

    use super::*;
    use crate::base::fs;

    fn put(folder: &Path, name: &str, text: &str) {
        fs::write(&folder.join(name), text.as_bytes()).unwrap();
    }

    /// Each file but the list, with its text.
    fn contents(folder: &Path) -> BTreeMap<String, String> {
        let entries = walkdir::WalkDir::new(folder).into_iter().flatten();
        let files = entries.filter(|entry| entry.path().is_file() && entry.file_name() != ".list");
        let read = |path: PathBuf| {
            (text::name_below(&path, folder), std::fs::read_to_string(path).unwrap())
        };
        files.map(|entry| read(entry.into_path())).collect()
    }

    fn listing(folder: &Path) -> String {
        String::from_iter(contents(folder).iter().map(|(name, text)| format!("{name}={text} ")))
    }

    #[test]
    fn whatever_the_user_writes_between_commands_is_still_there() {
        const NAMES: [&str; 5] = ["a", "b.txt", "sub/c", "sub/d e", "x/y/z"];
        let temporary = tempfile::tempdir().unwrap();
        let (folder, mut users) = (temporary.path(), Vec::new());
        let mut random = ChaCha8Rng::seed_from_u64(7);
        let mut one_in = |odds| random.random_ratio(1, odds);
        for round in 0..40 {
            for name in NAMES.into_iter().filter(|_| one_in(5)) {
                let old = std::fs::read_to_string(folder.join(name)).unwrap_or_default();
                put(folder, name, &(old + users.push_mut(format!("<{name} {round}>"))));
            }
            let (before, own) = (contents(folder), format!("made {round}"));
            let mut batch = Batch::begin(folder, ".list").unwrap();
            let written = Vec::from_iter(NAMES.into_iter().filter(|_| one_in(2)));
            written.iter().for_each(|name| batch.write(name, own.as_bytes()).unwrap());
            batch.remove_rest();
            if one_in(4) {
                drop(batch);
                assert_eq!(contents(folder), before);
                continue;
            }
            let (notes, after) = (batch.commit().unwrap(), contents(folder));
            let is_new_copy =
                |name: &&String| name.ends_with(".kept") && !before.contains_key(*name);
            assert_eq!(notes.len(), after.keys().filter(is_new_copy).count());
            assert!(written.iter().all(|name| after[*name] == own));
            assert!(after.values().all(|text| *text == own || text.contains('<')), "{after:?}");
            assert!(users.iter().all(|words| after.values().any(|text| text.contains(words))));
        }
    }

    #[test]
    fn a_list_without_digests_tells_an_edited_file_by_its_time() {
        let temporary = tempfile::tempdir().unwrap();
        let folder = temporary.path();
        put(folder, ".list", "a\r\nb c\nold/d\n../e\n.list\n");
        ["a", "b c", "old/d"].iter().for_each(|name| put(folder, name, "old"));
        let edited = File::options().write(true).open(folder.join("b c")).unwrap();
        edited.set_modified(SystemTime::now() + Duration::from_secs(600)).unwrap();
        drop(edited);
        let mut batch = Batch::begin(folder, ".list").unwrap();
        ["a", "b c"].iter().for_each(|name| batch.write(name, b"new").unwrap());
        batch.remove_rest();
        assert_eq!(batch.commit().unwrap().len(), 1);
        assert_eq!(listing(folder), "a=new b c=new b c.kept=old ");
        assert!(!folder.join("old").exists());
    }

    #[test]
    fn a_swap_that_was_killed_in_either_half_is_finished_by_the_next_command() {
        for (half, has_left) in [(REMOVING, false), (ADDING, true)] {
            let temporary = tempfile::tempdir().unwrap();
            let (folder, work) = (temporary.path(), temporary.path().join(WORK));
            put(folder, "mine", "mine");
            put(&work, "new/a", "new");
            put(&if has_left { folder.to_owned() } else { work.join(NEW) }, "b", "new");
            if !has_left {
                ["b", "c/d"].iter().for_each(|name| put(folder, name, "old"));
            }
            put(&work, half, r#"{"leaving": ["a", "b", "c"], "arriving": ["b", "a"]}"#);
            finish(folder).unwrap();
            assert_eq!(listing(folder), "a=new b=new mine=mine ");
        }
    }
}
