//! Hashes of content.

use std::fmt;
use std::fs::File;
use std::io;
use std::path::Path;

use serde::ser::{Error, Serialize, Serializer};
use walkdir::WalkDir;

use crate::system;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Key([u8; 16]);

impl Key {
    /// The hash of a spec's serialised form, so that nothing in the spec can be left out.
    /// It fails only when a file of the spec cannot be read.
    pub fn of(spec: &impl Serialize) -> io::Result<Self> {
        let mut hasher = Hasher::new(env!("CARGO_PKG_VERSION"));
        Ok(hasher.bytes(serde_json::to_vec(spec)?).finish())
    }
}

impl Serialize for Key {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.collect_str(self)
    }
}

/// Every path in a spec is serialised with this: by what it holds, not by where it lies.
pub fn by_content<S: Serializer>(path: &Path, to: S) -> Result<S::Ok, S::Error> {
    let mut hasher = Hasher::new("content");
    let hashed = match path.metadata() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return to.serialize_none(),
        Ok(meta) if meta.is_dir() => hasher.tree(path),
        _ => hasher.file(path),
    };
    let failed = |error| S::Error::custom(format!("cannot read {}: {error}", path.display()));
    hashed.map_err(failed)?.finish().serialize(to)
}

pub fn by_content_if_any<S: Serializer>(
    path: &Option<std::path::PathBuf>,
    to: S,
) -> Result<S::Ok, S::Error> {
    match path {
        Some(path) => by_content(path, to),
        None => to.serialize_bool(false),
    }
}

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
        self.0.update(&(bytes.len() as u64).to_le_bytes()).update(bytes);
        self
    }

    /// Any value, as `Debug` shows it.
    pub fn value(&mut self, value: impl fmt::Debug) -> &mut Self {
        self.bytes(format!("{value:?}"))
    }

    pub fn file(&mut self, path: &Path) -> io::Result<&mut Self> {
        let content = blake3::Hasher::new().update_reader(File::open(path)?)?.finalize();
        Ok(self.bytes(content.as_bytes()))
    }

    /// The names, run bits and contents of the files at or below a path, wherever that lies.
    pub fn tree(&mut self, root: &Path) -> io::Result<&mut Self> {
        for entry in WalkDir::new(root).follow_links(true).sort_by_file_name() {
            let path = entry?.into_path();
            let meta = path.metadata()?;
            if meta.is_file() {
                self.value((
                    path.strip_prefix(root).map(crate::base::text::name),
                    if system::is_executable(&meta) { 0o100 } else { 0 },
                ))
                .file(&path)?;
            }
        }
        Ok(self)
    }

    /// Changes when a file at or below a path does, without reading any.
    pub fn stamps(&mut self, root: &Path) -> &mut Self {
        self.stamps_down_to(root, usize::MAX)
    }

    /// Python's own caches do not count, since any use of a package may renew them.
    pub fn stamps_down_to(&mut self, root: &Path, depth: usize) -> &mut Self {
        let walk = WalkDir::new(root).follow_links(true).max_depth(depth).sort_by_file_name();
        for entry in
            walk.into_iter().filter_entry(|entry| entry.file_name() != "__pycache__").flatten()
        {
            if let Ok(meta) = entry.path().metadata()
                && meta.is_file()
            {
                self.bytes(entry.path().as_os_str().as_encoded_bytes());
                self.value((meta.len(), meta.modified().ok()));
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
