//! One writer at a time. The kernel lets go of the lock however its holder ends.

use std::fs::{File, TryLockError};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

pub struct Lock {
    _file: File,
    path: PathBuf,
}

impl Lock {
    /// `None` while another command holds it.
    pub fn try_take(folder: &Path) -> io::Result<Option<Self>> {
        let path = folder.join(".casejudge-lock");
        let file = File::options().append(true).create(true).open(&path)?;
        // Where the file system has no locks, working without one is all that can be done.
        if matches!(file.try_lock(), Err(TryLockError::WouldBlock)) {
            return Ok(None);
        }
        // The last holder may have removed the file between the opening and the locking.
        let own = file.metadata()?.ino();
        let is_current = path.metadata().is_ok_and(|named| named.ino() == own);
        Ok(is_current.then(|| Self { _file: file, path }))
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        let _ = std::fs::remove_file(&self.path);
    }
}
