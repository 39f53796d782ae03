//! Reading archives that strangers made: zip, and tar with gzip, xz or bzip2.

mod tar;
#[cfg(test)]
mod tests;
mod zip;

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use unicode_normalization::UnicodeNormalization;

use crate::base::units::show_size;
use crate::base::{caps, fs, text};
use crate::source::lexer::Syntax;
use crate::system;

/// The endings of archives, those that cannot be read included.
const ENDINGS: [&str; 13] =
    ["zip", "tar", "gz", "tgz", "xz", "txz", "bz2", "tbz", "tbz2", "rar", "7z", "zst", "zipx"];

pub fn is_archive(name: &Path) -> bool {
    ENDINGS.contains(&&*fs::extension(name))
}

/// Whether it is an archive under a source's name, as students send one where only sources are taken.
pub fn is_disguised(name: &Path, path: &Path) -> bool {
    let is_packed =
        |start: Vec<u8>| start.starts_with(b"PK\x03\x04") || start.starts_with(b"\x1f\x8b");
    Syntax::for_extension(&fs::extension(name)).is_some()
        && fs::read_start(path, 4).is_ok_and(is_packed)
}

pub fn is_zip(name: &Path) -> bool {
    fs::extension(name) == "zip"
}

/// `a/hw` for `a/hw.tar.gz`. Any other name loses its extension.
pub fn stem(name: &Path) -> PathBuf {
    let stem = name.with_extension("");
    match fs::extension(&stem) == "tar" {
        true => stem.with_extension(""),
        false => stem,
    }
}

/// Unpacks a whole archive below `into`, or refuses it before anything is written.
pub fn unpack(path: &Path, into: &Path) -> Result<()> {
    let unpack = || {
        let mut archive = Archive::open(path, path, caps::ARCHIVE_BYTES)?;
        let mut wanted = Vec::new();
        for entry in &archive.entries {
            match &entry.kind {
                PackedKind::File => wanted.push((entry.clone(), into.join(&entry.name))),
                PackedKind::Folder => {}
                PackedKind::Link => {
                    bail!("{} is a symbolic link; zip the file itself", entry.name.display())
                }
                PackedKind::Refused(cause) => bail!("{cause}"),
            }
        }
        ensure!(
            total_size(&archive.entries) <= caps::ARCHIVE_BYTES,
            "it unpacks to more than {}, the limit for a zip; unpack it yourself and name the folder",
            show_size(caps::ARCHIVE_BYTES)
        );
        for (_, target) in &wanted {
            std::fs::create_dir_all(fs::parent(target))?;
        }
        for outcome in archive.extract(&wanted)? {
            outcome?;
        }
        Ok(())
    };
    unpack().with_context(|| format!("cannot unpack {}", path.display()))
}

/// A sum that forged sizes cannot overflow.
pub fn total_size<'a>(entries: impl IntoIterator<Item = &'a Packed>) -> u64 {
    entries.into_iter().map(|entry| entry.size).fold(0, u64::saturating_add)
}

/// Whose fault a failure is decides whether it may cost anyone marks.
#[derive(Debug)]
pub enum Error {
    Archive(String),
    Machine(io::Error),
}

impl Error {
    pub fn too_large(limit: u64) -> Self {
        Self::Archive(format!("it unpacks to more than {}, the limit", show_size(limit)))
    }

    fn too_many() -> Self {
        Self::Archive(format!(
            "it holds more than {} files and folders, the limit for an archive",
            caps::ARCHIVE_ENTRIES
        ))
    }
}

impl std::fmt::Display for Error {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Archive(cause) => cause.fmt(f),
            Self::Machine(cause) => cause.fmt(f),
        }
    }
}

impl std::error::Error for Error {}

pub struct Archive {
    pub entries: Vec<Packed>,
    /// The encoding that was taken for names that are not Unicode.
    pub guessed_encoding: Option<&'static str>,
    reader: Unpacker,
}

enum Unpacker {
    Zip(zip::Zip),
    Tar(tar::Tar),
}

#[derive(Clone, Debug)]
pub struct Packed {
    /// Relative, with no `.` or `..` in it, even when it is refused for those.
    pub name: PathBuf,
    pub kind: PackedKind,
    /// What the archive claims. No more than this is ever unpacked.
    pub size: u64,
    index: usize,
    executable: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum PackedKind {
    File,
    Folder,
    Link,
    /// It must not be unpacked, for this reason.
    Refused(String),
}

impl Archive {
    /// Reads the table of contents. The first bytes tell the format, since `name` is often wrong.
    ///
    /// A tar has no such table and must be read through, which stops after `limit` bytes.
    pub fn open(path: &Path, name: &Path, limit: u64) -> Result<Self, Error> {
        let start = fs::read_start(path, 512).map_err(Error::Machine)?;
        let foreign = |format| {
            let cause = format!("it is a {format} archive, and only zip and tar are read");
            Err(Error::Archive(cause))
        };
        match &start[..] {
            [b'R', b'a', b'r', b'!', ..] => foreign("RAR"),
            [b'7', b'z', 0xbc, 0xaf, ..] => foreign("7-Zip"),
            [0x28, 0xb5, 0x2f, 0xfd, ..] => foreign("Zstandard"),
            _ => match tar::Compression::of(&start, name) {
                Some(compression) => tar::open(path, name, compression, limit),
                None => zip::open(path),
            },
        }
    }

    /// Writes each entry to its target, which must not exist yet. In a zip, each can fail alone.
    pub fn extract(
        &mut self,
        wanted: &[(Packed, PathBuf)],
    ) -> Result<Vec<Result<(), Error>>, Error> {
        match &mut self.reader {
            Unpacker::Zip(reader) => Ok(reader.extract(wanted)),
            Unpacker::Tar(reader) => {
                reader.extract(wanted)?;
                Ok(wanted.iter().map(|_| Ok(())).collect())
            }
        }
    }
}

impl Packed {
    fn new(index: usize, spelt: &str, kind: PackedKind, size: u64, mode: u32) -> Self {
        // Windows tools write backslashes, and macOS splits Hangul and accents into parts.
        let spelt: String = spelt.replace('\\', "/").nfc().collect();
        let name: PathBuf =
            spelt.split('/').filter(|part| !matches!(*part, "" | "." | "..")).collect();
        let refused = |cause: &str| {
            PackedKind::Refused(format!("{} {cause}", text::excerpt(spelt.as_bytes(), 200)))
        };
        let kind = match (path_fault(&spelt), kind) {
            (Some(fault), _) => refused(fault),
            (None, kind) if kind == PackedKind::Folder || spelt.ends_with('/') => {
                PackedKind::Folder
            }
            (None, _) if name.as_os_str().is_empty() => refused("is not a possible file name"),
            (None, PackedKind::Refused(cause)) => refused(&cause),
            (None, kind) => kind,
        };
        Self { name, kind, size, index, executable: mode & 0o100 != 0 }
    }

    fn damaged(&self, cause: impl std::fmt::Display) -> Error {
        Error::Archive(format!("{} is damaged ({cause}); pack it again", self.name.display()))
    }

    fn write(&self, from: &mut dyn Read, target: &Path) -> Result<(), Error> {
        let mut to = File::create_new(target).map_err(Error::Machine)?;
        system::set_executable(target, self.executable).map_err(Error::Machine)?;
        let mut buffer = vec![0; self.size.clamp(1, 1 << 16) as usize];
        let mut left = self.size;
        loop {
            let read = from.read(&mut buffer).map_err(|cause| self.damaged(cause))?;
            if read == 0 {
                return Ok(());
            }
            left = (left.checked_sub(read as u64))
                .ok_or_else(|| self.damaged("it is larger than the archive says"))?;
            to.write_all(&buffer[..read]).map_err(Error::Machine)?;
        }
    }
}

/// The names that are not UTF-8, as one text. One tool wrote them all, so they have one encoding.
fn unknown_names<'a>(names: impl Iterator<Item = &'a [u8]>) -> Vec<u8> {
    let mut unknown = Vec::new();
    for name in names.filter(|name| str::from_utf8(name).is_err()).take(1000) {
        unknown.extend_from_slice(name);
        unknown.push(b'\n');
    }
    unknown
}

fn path_fault(name: &str) -> Option<&'static str> {
    let drive = matches!(name.as_bytes(), [letter, b':', b'/', ..] if letter.is_ascii_alphabetic());
    let mut parts = name.split('/');
    // Some tools write an entry for the root folder itself.
    if (name.starts_with('/') && name != "/") || drive {
        Some("is an absolute path; zip the files from inside their folder")
    } else if parts.clone().any(|part| part == "..") {
        Some("points outside the archive; zip the files from inside their folder")
    } else if parts.clone().count() > caps::ARCHIVE_DEPTH {
        Some("lies too many folders deep")
    } else if parts.any(|part| part.len() > 255 || part.contains('\0')) {
        Some("is not a possible file name")
    } else {
        None
    }
}
