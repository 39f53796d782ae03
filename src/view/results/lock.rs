//! One writer at a time. The kernel lets go of the lock however its holder ends.

use std::fs::{File, TryLockError};
use std::io;

use std::path::{Path, PathBuf};

pub struct Lock {
    _file: File,
    path: PathBuf,
    /// A command that writes nothing leaves no empty folder behind.
    is_new_folder: bool,
}

impl Lock {
    /// `None` while another command holds it.
    pub fn try_take(folder: &Path) -> io::Result<Option<Self>> {
        let is_new_folder = !folder.exists();
        std::fs::create_dir_all(folder)?;
        let path = folder.join(".casejudge-lock");
        let file = File::options().append(true).create(true).open(&path)?;
        // Where the file system has no locks, working without one is all that can be done.
        if matches!(file.try_lock(), Err(TryLockError::WouldBlock)) {
            return Ok(None);
        }
        // The last holder may have removed the file between the opening and the locking.
        Ok(crate::system::is_named(&file, &path).then(|| Self { _file: file, path, is_new_folder }))
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        let _ = std::fs::remove_file(&self.path);
        if self.is_new_folder {
            let _ = std::fs::remove_dir(crate::base::fs::parent(&self.path));
        }
    }
}
