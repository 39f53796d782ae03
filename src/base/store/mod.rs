//! The cache: built programs and case results, found by the hash of all that they depend on.
//!
//! Any entry may be missing or damaged at any time, and several graders may share one folder.

mod key;
mod results;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};
use tempfile::TempDir;
use walkdir::WalkDir;

use crate::base::fs::leftovers;
use crate::system;
pub use key::{Hasher, Key, by_content, by_content_if_any};
pub use results::ResultLog;

/// Only these folders are ours, so that clearing a cache never takes a file of the user's.
const PARTS: [&str; 2] = ["casejudge-builds", "casejudge-results"];
const FILES: &str = "files";
const SEAL: &str = "seal";
/// An entry this fresh may be in use by another grader.
const GRACE: Duration = Duration::from_secs(3600);

pub struct Store {
    root: PathBuf,
    grew: AtomicBool,
    _temporary: Option<TempDir>,
}

impl Store {
    pub fn open(root: &Path) -> Result<Self> {
        let open = || {
            for part in PARTS {
                system::make_private_folder(&root.join(part))?;
            }
            root.canonicalize()
        };
        let root = open().with_context(|| {
            format!(
                "cannot use {} as the cache; choose another folder with --cache-dir",
                root.display()
            )
        })?;
        Ok(Self { root, grew: AtomicBool::new(false), _temporary: None })
    }

    /// A cache that starts empty and lasts for one command.
    pub fn temporary() -> Result<Self> {
        let folder = crate::base::fs::temporary_folder()?;
        let store = Self::open(folder.path())?;
        Ok(Self { _temporary: Some(folder), ..store })
    }

    pub fn default_root() -> Option<PathBuf> {
        Some(system::cache_folder()?.join("casejudge"))
    }

    pub fn folders(&self) -> [PathBuf; 2] {
        PARTS.map(|part| self.root.join(part))
    }

    fn entry(&self, key: Key) -> PathBuf {
        self.root.join(PARTS[0]).join(key.to_string())
    }

    pub fn has_build(&self, key: Key) -> bool {
        self.entry(key).exists()
    }

    /// The folder of a build, if every file in it is as it was stored.
    pub fn build(&self, key: Key) -> Option<PathBuf> {
        let entry = self.entry(key);
        let stored = std::fs::read(entry.join(SEAL)).ok()?;
        let whole = seal(&entry).is_ok_and(|seal| seal.as_bytes() == stored);
        let _ = system::touch(&entry);
        whole.then(|| entry.join(FILES))
    }

    /// Stores what `fill` puts into a new folder, all at once or not at all.
    pub fn add_build(
        &self,
        key: Key,
        fill: impl FnOnce(&Path) -> io::Result<()>,
    ) -> Result<PathBuf> {
        let (builds, entry) = (self.root.join(PARTS[0]), self.entry(key));
        let add = || {
            std::fs::create_dir_all(&builds)?;
            leftovers::sweep_once(&builds);
            let (staged, _lock) = leftovers::locked_folder_in(&builds)?;
            std::fs::create_dir(staged.path().join(FILES))?;
            fill(&staged.path().join(FILES))?;
            std::fs::write(staged.path().join(SEAL), seal(staged.path())?)?;
            // What is in the way is either another grader's build of the same, or damaged.
            if std::fs::rename(&staged, &entry).is_err() && self.build(key).is_none() {
                let _ = discard(&entry);
                system::rename(staged.path(), &entry)
                    .or_else(|error| self.build(key).map(drop).ok_or(error))?;
            }
            io::Result::Ok(entry.join(FILES))
        };
        self.grew.store(true, Relaxed);
        add().with_context(|| format!("cannot write to the cache in {}", self.root.display()))
    }

    pub fn results(&self, key: Key) -> ResultLog {
        let path = self.root.join(PARTS[1]).join(key.to_string());
        if system::touch(&path).is_err() {
            self.grew.store(true, Relaxed);
        }
        ResultLog::new(path)
    }

    /// Each entry's last use, size and path.
    fn entries(&self) -> Vec<(SystemTime, u64, PathBuf)> {
        let measure = |path: PathBuf| {
            let files =
                WalkDir::new(&path).into_iter().flatten().flat_map(|entry| entry.metadata());
            let bytes = files.filter(|meta| meta.is_file()).map(|meta| meta.len()).sum();
            Some((path.metadata().ok()?.modified().ok()?, bytes, path))
        };
        let listed = self.folders().into_iter().flat_map(std::fs::read_dir).flatten().flatten();
        listed.filter_map(|entry| measure(entry.path())).collect()
    }

    /// The number of entries, and their bytes.
    pub fn usage(&self) -> (usize, u64) {
        let entries = self.entries();
        (entries.len(), entries.iter().map(|entry| entry.1).sum())
    }

    /// Drops the entries that were used longest ago, until the rest fit.
    pub fn trim(&self, limit: u64) {
        if !self.grew.load(Relaxed) {
            return;
        }
        let mut entries = self.entries();
        entries.sort();
        let mut total: u64 = entries.iter().map(|entry| entry.1).sum();
        for (used, bytes, path) in entries {
            if total > limit
                && used.elapsed().is_ok_and(|age| age > GRACE)
                && discard(&path).is_ok()
            {
                total -= bytes;
            }
        }
    }

    pub fn clear(&self) -> Result<()> {
        for folder in self.folders() {
            discard(&folder).with_context(|| format!("cannot remove {}", folder.display()))?;
        }
        Ok(())
    }
}

fn seal(entry: &Path) -> io::Result<String> {
    Ok(Hasher::new("seal").tree(&entry.join(FILES))?.finish().to_string())
}

fn discard(path: &Path) -> io::Result<()> {
    std::fs::remove_file(path).or_else(|_| std::fs::remove_dir_all(path))
}
