//! Private copies of sources, so that what is hashed is what is built, whatever happens to a file.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::{Context, Result};

use crate::base::model::SourceFile;
use crate::base::store::Hasher;

pub struct Copies {
    folder: PathBuf,
    /// By where the original lies.
    made: Mutex<HashMap<PathBuf, PathBuf>>,
}

impl Copies {
    pub fn new(folder: &Path) -> Self {
        Self { folder: folder.to_owned(), made: Mutex::default() }
    }

    /// The files as they were when they were first read.
    pub fn of_all(&self, files: Vec<SourceFile>) -> Result<Vec<SourceFile>> {
        files.into_iter().map(|file| self.of(file)).collect()
    }

    fn of(&self, file: SourceFile) -> Result<SourceFile> {
        let mut made = self.made.lock().unwrap();
        if !made.contains_key(&file.path) {
            let copy = self.folder.join(format!("source-{}", made.len()));
            std::fs::copy(&file.path, &copy).with_context(|| {
                format!("cannot copy {} to {}", file.path.display(), self.folder.display())
            })?;
            made.insert(file.path.clone(), copy);
        }
        Ok(SourceFile { path: made[&file.path].clone(), name: file.name })
    }

    /// A file with these bytes.
    pub fn holding(&self, bytes: &[u8]) -> Result<PathBuf> {
        let path = self.folder.join(format!("made-{}", Hasher::new("made").bytes(bytes).finish()));
        let mut made = self.made.lock().unwrap();
        if !made.contains_key(&path) {
            std::fs::write(&path, bytes)
                .with_context(|| format!("cannot write in {}", self.folder.display()))?;
            made.insert(path.clone(), path.clone());
        }
        Ok(path)
    }

    /// Archives may be unpacked below it.
    pub fn folder(&self) -> &Path {
        &self.folder
    }
}
