//! What casejudge wrote into a folder. It replaces that, while nobody has edited it, and nothing else.
//!
//! The list lies in the folder, not in the cache, so that it travels with the files.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::Result;

use crate::base::text;

const MAX_BYTES: u64 = 256 << 20;
/// Copying a folder, or checking it out, leaves its files' times this far apart.
const COPYING: Duration = Duration::from_secs(2);

/// It leaves out carriage returns, which a checkout on Windows may add.
pub fn digest(file: &Path) -> io::Result<blake3::Hash> {
    let mut reader = BufReader::with_capacity(1 << 16, File::open(file)?);
    let mut hasher = blake3::Hasher::new();
    while let chunk = reader.fill_buf()?
        && !chunk.is_empty()
    {
        for part in chunk.split(|&byte| byte == b'\r') {
            hasher.update(part);
        }
        let length = chunk.len();
        reader.consume(length);
    }
    Ok(hasher.finalize())
}

/// How a file is known to be as it was written.
#[derive(Clone, Copy)]
enum Seal {
    Digest(blake3::Hash),
    /// Releases 0.1 and 0.2 kept no digests of results and kits.
    WrittenBy(SystemTime),
}

/// A line for each file: its digest, a space and its path from the folder.
#[derive(Clone)]
pub struct Ledger {
    pub(super) folder: PathBuf,
    pub(super) list: PathBuf,
    seals: BTreeMap<String, Seal>,
}

impl Ledger {
    /// `list` is the name of the list in `folder`. Without one, all that lies there is the user's.
    pub fn read(folder: &Path, list: &str) -> Result<Self> {
        let file = folder.join(list);
        let mut ledger =
            Self { folder: folder.to_owned(), list: list.into(), seals: BTreeMap::new() };
        if file.exists() {
            for line in text::decode(&super::read_bounded(&file, MAX_BYTES)?).lines() {
                let (first, name) = line.split_once(' ').unwrap_or_default();
                match first.parse() {
                    Ok(digest) => ledger.add(name, digest),
                    Err(_) => ledger.adopt([line], &file),
                }
            }
            ledger.forget(list);
        }
        Ok(ledger)
    }

    /// Takes in files that an earlier release wrote together with `witness`.
    pub fn adopt(&mut self, names: impl IntoIterator<Item = impl AsRef<Path>>, witness: &Path) {
        if let Ok(time) = witness.metadata().and_then(|meta| meta.modified()) {
            let seal = Seal::WrittenBy(time + COPYING);
            self.seals.extend(names.into_iter().map(|name| (text::name(name.as_ref()), seal)));
        }
    }

    /// The paths from the folder, edited or not.
    pub fn names(&self) -> impl Iterator<Item = &Path> {
        self.seals.keys().map(Path::new).filter(|name| super::stays_inside(name))
    }

    pub fn has(&self, name: impl AsRef<Path>, digest: blake3::Hash) -> bool {
        matches!(self.seals.get(&text::name(name.as_ref())), Some(Seal::Digest(own)) if *own == digest)
    }

    /// Whether casejudge wrote what the file at this path from the folder holds.
    pub fn is_untouched(&self, name: impl AsRef<Path>) -> bool {
        let file = self.folder.join(&name);
        let meta = file.metadata().ok().filter(|meta| meta.is_file());
        meta.zip(self.seals.get(&text::name(name.as_ref()))).is_some_and(
            |(meta, seal)| match seal {
                Seal::Digest(own) => digest(&file).is_ok_and(|digest| digest == *own),
                Seal::WrittenBy(time) => meta.modified().is_ok_and(|changed| changed <= *time),
            },
        )
    }

    pub fn add(&mut self, name: impl AsRef<Path>, digest: blake3::Hash) {
        self.seals.insert(text::name(name.as_ref()), Seal::Digest(digest));
    }

    /// From now on the file is the user's.
    pub fn forget(&mut self, name: impl AsRef<Path>) {
        self.seals.remove(&text::name(name.as_ref()));
    }

    pub(super) fn text(&self) -> String {
        let line = |(name, seal): (&String, &Seal)| match seal {
            Seal::Digest(digest) => Some(format!("{digest} {name}\n")),
            Seal::WrittenBy(_) if self.is_untouched(name) => {
                Some(format!("{} {name}\n", digest(&self.folder.join(name)).ok()?))
            }
            Seal::WrittenBy(_) => None,
        };
        self.seals.iter().filter_map(line).collect()
    }
}
