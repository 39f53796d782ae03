//! One writer at a time. The kernel lets go of the lock however its holder ends.

use std::fs::{File, TryLockError};
use std::io::{self, Write};

use std::path::{Path, PathBuf};

pub struct Lock {
    file: File,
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
        Ok((file.metadata()?.len() == 0).then(|| Self { file, path }))
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        if std::fs::remove_file(&self.path).is_ok() {
            let _ = self.file.write_all(b"removed");
        }
    }
}
