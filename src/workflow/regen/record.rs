//! Which inputs `regen` has made. It replaces those, and no others.
//!
//! The record lies beside the cases, not in the cache, so that it travels with them.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::base::{fs, text};

const FILE: &str = ".generated-inputs";
const MAX_BYTES: u64 = 256 << 20;

/// Two digests of one file.
#[derive(Clone, Copy)]
pub struct Digest {
    pub exact: blake3::Hash,
    /// Without carriage returns, which a checkout on Windows may add.
    pub as_text: blake3::Hash,
}

impl Digest {
    pub fn of(file: &Path) -> io::Result<Self> {
        let mut reader = BufReader::with_capacity(1 << 16, File::open(file)?);
        let (mut exact, mut as_text) = (blake3::Hasher::new(), blake3::Hasher::new());
        while let chunk = reader.fill_buf()?
            && !chunk.is_empty()
        {
            exact.update(chunk);
            for part in chunk.split(|&byte| byte == b'\r') {
                as_text.update(part);
            }
            let length = chunk.len();
            reader.consume(length);
        }
        Ok(Self { exact: exact.finalize(), as_text: as_text.finalize() })
    }
}

/// A line for each input: its digest, a space and its path below the problem.
pub struct Record {
    folder: PathBuf,
    digests: BTreeMap<String, String>,
    has_changed: bool,
}

impl Record {
    /// A line that cannot be read is left out, and its input then counts as written by hand.
    pub fn read(folder: &Path) -> Result<Self> {
        let file = folder.join(FILE);
        let bytes = if file.exists() { fs::read_bounded(&file, MAX_BYTES)? } else { Vec::new() };
        let lines = text::decode(&bytes);
        let pairs = lines.lines().filter_map(|line| line.split_once(' '));
        Ok(Self {
            folder: folder.to_owned(),
            digests: pairs.map(|(digest, name)| (name.to_owned(), digest.to_owned())).collect(),
            has_changed: false,
        })
    }

    fn name(&self, input: &Path) -> String {
        text::name(input.strip_prefix(&self.folder).unwrap_or(input))
    }

    pub fn has(&self, input: &Path, digest: Digest) -> bool {
        self.digests.get(&self.name(input)) == Some(&digest.as_text.to_string())
    }

    pub fn add(&mut self, input: &Path, digest: Digest) {
        self.has_changed |= !self.has(input, digest);
        self.digests.insert(self.name(input), digest.as_text.to_string());
    }

    pub fn save(&self) -> Result<()> {
        if !self.has_changed {
            return Ok(());
        }
        let lines = self.digests.iter().map(|(name, digest)| format!("{digest} {name}\n"));
        fs::write(&self.folder.join(FILE), String::from_iter(lines).as_bytes())
    }
}
