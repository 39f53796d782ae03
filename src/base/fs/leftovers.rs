//! Temporary files and folders that the next run clears away if this one is killed.
//!
//! Their maker holds a lock on each. So one whose lock can be had belongs to no living process.

use std::fs::File;
use std::hash::{DefaultHasher, Hasher};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex};

use tempfile::{NamedTempFile, TempDir};

use crate::system;

/// How often to start again when another run's sweep has come between making and locking.
const TRIES: usize = 8;

/// It names the machine, since on a shared disk one machine may not see another's locks.
static PREFIX: LazyLock<String> = LazyLock::new(|| {
    let mut hasher = DefaultHasher::new();
    hasher.write(&system::host_name());
    format!("casejudge-{:06x}-", hasher.finish() & 0xff_ffff)
});

/// Whether a path lies in one of these folders.
pub fn is_temporary(path: &Path) -> bool {
    path.iter().any(|part| part.as_encoded_bytes().starts_with(PREFIX.as_bytes()))
}

fn builder(prefix: &str, mode: u32) -> tempfile::Builder<'_, '_> {
    let mut builder = tempfile::Builder::new();
    if let Some(permissions) = system::permissions(mode) {
        builder.permissions(permissions);
    }
    builder.prefix(prefix);
    builder
}

/// A folder that only this user can enter, and the lock that keeps it from being swept.
pub fn locked_folder_in(parent: &Path) -> io::Result<(TempDir, File)> {
    for _ in 0..TRIES {
        let folder = builder(&PREFIX, 0o700).tempdir_in(parent)?;
        match system::open_unfollowed(folder.path()) {
            Ok(lock) if claim(&lock, folder.path()) => return Ok((folder, lock)),
            Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
            _ => {}
        }
    }
    Err(io::ErrorKind::NotFound.into())
}

/// The same, locked for as long as the folder and this process last.
pub fn folder_in(parent: &Path) -> io::Result<TempDir> {
    static LOCKS: Mutex<Vec<(PathBuf, File)>> = Mutex::new(Vec::new());
    let (folder, lock) = locked_folder_in(parent)?;
    let mut locks = LOCKS.lock().unwrap();
    locks.retain(|(path, _)| path.exists());
    locks.push((folder.path().to_owned(), lock));
    Ok(folder)
}

/// A hidden file, locked while it is open. The first one in a folder sweeps that folder.
pub fn file_in(folder: &Path) -> io::Result<NamedTempFile> {
    sweep_once(folder);
    for _ in 0..TRIES {
        let file = builder(&format!(".{}", *PREFIX), 0o666).tempfile_in(folder)?;
        if claim(file.as_file(), file.path()) {
            return Ok(file);
        }
    }
    Err(io::ErrorKind::NotFound.into())
}

/// Returns false if a sweep got there first. Where there are no locks, nothing is swept either.
fn claim(new: &File, path: &Path) -> bool {
    let is_taken = matches!(new.try_lock(), Err(std::fs::TryLockError::WouldBlock));
    !is_taken && system::is_named(new, path)
}

/// Removes what killed runs of this user left in a folder, unless this process has done so already.
pub fn sweep_once(folder: &Path) {
    static SWEPT: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());
    let mut swept = SWEPT.lock().unwrap();
    if swept.iter().any(|done| done == folder) {
        return;
    }
    swept.push(folder.to_owned());

    for entry in std::fs::read_dir(folder).into_iter().flatten().flatten() {
        let name = entry.file_name();
        if name.to_string_lossy().trim_start_matches('.').starts_with(&*PREFIX) {
            let _ = remove_if_abandoned(&entry.path());
        }
    }
}

fn remove_if_abandoned(path: &Path) -> io::Result<()> {
    let left = system::open_unfollowed(path)?;
    if system::is_own(&left.metadata()?) {
        left.try_lock()?;
        system::remove_tree(path)?;
    }
    Ok(())
}
