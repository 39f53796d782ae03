//! Hashes of content.

use std::fmt;
use std::fs::File;
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use walkdir::WalkDir;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Key([u8; 16]);

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", u128::from_be_bytes(self.0))
    }
}

impl AsRef<[u8]> for Key {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

/// Takes parts in order. Each carries its length, so no two lists of parts run together alike.
#[derive(Clone)]
pub struct Hasher(blake3::Hasher);

impl Hasher {
    pub fn new(purpose: &str) -> Self {
        let mut hasher = Self(blake3::Hasher::new());
        hasher.bytes(purpose);
        hasher
    }

    pub fn bytes(&mut self, bytes: impl AsRef<[u8]>) -> &mut Self {
        let bytes = bytes.as_ref();
        self.0
            .update(&(bytes.len() as u64).to_le_bytes())
            .update(bytes);
        self
    }

    /// Any value, as `Debug` shows it.
    pub fn value(&mut self, value: impl fmt::Debug) -> &mut Self {
        self.bytes(format!("{value:?}"))
    }

    pub fn file(&mut self, path: &Path) -> io::Result<&mut Self> {
        let content = blake3::Hasher::new()
            .update_reader(File::open(path)?)?
            .finalize();
        Ok(self.bytes(content.as_bytes()))
    }

    /// The names, run bits and contents of the files at or below a path, wherever that lies.
    pub fn tree(&mut self, root: &Path) -> io::Result<&mut Self> {
        for entry in WalkDir::new(root).follow_links(true).sort_by_file_name() {
            let path = entry?.into_path();
            let meta = path.metadata()?;
            if meta.is_file() {
                self.value((path.strip_prefix(root), meta.mode() & 0o100))
                    .file(&path)?;
            }
        }
        Ok(self)
    }

    /// Changes when a file at or below a path does, without reading any.
    pub fn stamps(&mut self, root: &Path) -> &mut Self {
        for entry in WalkDir::new(root)
            .follow_links(true)
            .sort_by_file_name()
            .into_iter()
            .flatten()
        {
            if let Ok(meta) = entry.path().metadata()
                && meta.is_file()
            {
                self.value((entry.path(), meta.len(), meta.mtime(), meta.mtime_nsec()));
            }
        }
        self
    }

    pub fn finish(&self) -> Key {
        let mut key = [0; 16];
        self.0.finalize_xof().fill(&mut key);
        Key(key)
    }
}
