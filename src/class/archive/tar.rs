//! Tar files, plain or compressed, and single compressed files such as `hw.py.gz`.
//!
//! They are streams, so each is read twice: for its names, and then for the files that are wanted.

use std::cell::Cell;
use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};

use encoding_rs::UTF_8;

use super::{Archive, Error, Packed, PackedKind};
use crate::base::{caps, fs, text};

/// The headers before one file. The tar library keeps long names in memory, however long.
const HEADER_BYTES: u64 = 1 << 20;
/// What an xz stream may ask for; `xz -9` needs 65 MiB.
const XZ_MEMORY_KIB: u32 = 128 * 1024;

#[derive(Clone, Copy, PartialEq)]
pub enum Compression {
    None,
    Gzip,
    Xz,
    Bzip2,
}

impl Compression {
    /// `None` when the file is no tar and is not compressed.
    pub fn of(start: &[u8], name: &Path) -> Option<Self> {
        match start {
            _ if has_tar_mark(start) => Some(Self::None),
            [0x1f, 0x8b, ..] => Some(Self::Gzip),
            [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => Some(Self::Xz),
            [b'B', b'Z', b'h', ..] => Some(Self::Bzip2),
            [b'P', b'K', ..] => None,
            _ => is_named_tar(name).then_some(Self::None),
        }
    }
}

fn has_tar_mark(start: &[u8]) -> bool {
    start.get(257..262) == Some(b"ustar")
}

/// The oldest tars have no mark.
fn is_named_tar(name: &Path) -> bool {
    fs::extension(name).starts_with('t') || fs::extension(&name.with_extension("")) == "tar"
}

pub struct Tar {
    path: PathBuf,
    compression: Compression,
    is_tar: bool,
    limit: u64,
}

fn damaged(cause: io::Error) -> Error {
    let cause = text::excerpt(cause.to_string().as_bytes(), 80);
    Error::Archive(format!("it is not a whole archive ({cause}); make or download it again"))
}

pub fn open(
    path: &Path,
    name: &Path,
    compression: Compression,
    limit: u64,
) -> Result<Archive, Error> {
    let mut reader = Tar { path: path.to_owned(), compression, is_tar: true, limit };
    let mut start = Vec::new();
    reader.stream()?.take(512).read_to_end(&mut start).map_err(damaged)?;
    reader.is_tar = has_tar_mark(&start) || is_named_tar(name);
    if !reader.is_tar {
        let size =
            io::copy(&mut reader.stream()?.take(limit + 1), &mut io::sink()).map_err(damaged)?;
        let own = text::name(name.file_stem().unwrap_or_default());
        return Ok(Archive {
            entries: vec![Packed::new(0, &own, PackedKind::File, size, 0)],
            guessed_encoding: None,
            reader: super::Unpacker::Tar(reader),
        });
    }
    let mut listed = Vec::new();
    reader.each(&mut |index, header, name, _| {
        let kind = match header.entry_type() {
            tar::EntryType::Regular | tar::EntryType::Continuous => PackedKind::File,
            tar::EntryType::Directory => PackedKind::Folder,
            tar::EntryType::Symlink | tar::EntryType::Link => PackedKind::Link,
            tar::EntryType::XGlobalHeader => return Ok(()),
            _ => PackedKind::Refused("is no ordinary file".into()),
        };
        let (size, mode) = (header.size().unwrap_or(0), header.mode().unwrap_or(0));
        // A longer name is refused in any case.
        listed.push((index, name[..name.len().min(1 << 14)].to_vec(), kind, size, mode));
        Ok(())
    })?;
    let guess =
        text::encoding_of(&super::unknown_names(listed.iter().map(|(_, name, ..)| &name[..])));
    let mut entries = Vec::new();
    for (index, name, kind, size, mode) in listed {
        let encoding = if str::from_utf8(&name).is_ok() { UTF_8 } else { guess };
        let spelt = encoding.decode_without_bom_handling(&name).0;
        entries.push(Packed::new(index, &spelt, kind, size, mode));
    }
    // A file that was added again replaces the earlier one.
    let last: HashMap<PathBuf, usize> =
        entries.iter().map(|entry| (entry.name.clone(), entry.index)).collect();
    entries.retain(|entry| {
        last[&entry.name] == entry.index || matches!(entry.kind, PackedKind::Refused(_))
    });
    Ok(Archive {
        entries,
        guessed_encoding: text::guessed(guess),
        reader: super::Unpacker::Tar(reader),
    })
}

/// Takes an entry's place, header, name and content.
type Visit<'a> = dyn FnMut(usize, &tar::Header, &[u8], &mut dyn Read) -> Result<(), Error> + 'a;

impl Tar {
    fn stream(&self) -> Result<Box<dyn Read>, Error> {
        let file = BufReader::new(File::open(&self.path).map_err(Error::Machine)?);
        Ok(match self.compression {
            Compression::None => Box::new(file),
            Compression::Gzip => Box::new(flate2::bufread::MultiGzDecoder::new(file)),
            Compression::Xz => {
                Box::new(lzma_rust2::XzReader::new_mem_limit(file, true, XZ_MEMORY_KIB))
            }
            Compression::Bzip2 => Box::new(bzip2::bufread::MultiBzDecoder::new(file)),
        })
    }

    fn each(&self, visit: &mut Visit) -> Result<(), Error> {
        let (read, allowed) = (Cell::new(0), Cell::new(HEADER_BYTES));
        let mut tar =
            tar::Archive::new(Metered { inner: self.stream()?, read: &read, allowed: &allowed });
        for (index, entry) in tar.entries().map_err(damaged)?.enumerate() {
            let mut entry = entry.map_err(damaged)?;
            let end = read.get().saturating_add(entry.size());
            if end > self.limit {
                return Err(Error::too_large(self.limit));
            }
            if index >= caps::ARCHIVE_ENTRIES {
                return Err(Error::too_many());
            }
            allowed.set(end + HEADER_BYTES);
            let (mut header, name) = (entry.header().clone(), entry.path_bytes().into_owned());
            header.set_size(entry.size());
            visit(index, &header, &name, &mut entry)?;
        }
        // The checksum of a compressed stream comes last.
        match io::copy(&mut tar.into_inner(), &mut io::sink()) {
            // bsdtar pads its output with zeros, which gzip passes over.
            Err(error) if error.to_string() == "invalid gzip header" => Ok(()),
            read => read.map(drop).map_err(damaged),
        }
    }

    pub fn extract(&self, wanted: &[(Packed, PathBuf)]) -> Result<(), Error> {
        if let [(entry, target)] = wanted
            && !self.is_tar
        {
            return entry.write(&mut self.stream()?, target);
        }
        if wanted.is_empty() {
            return Ok(());
        }
        let by_index: HashMap<usize, &(Packed, PathBuf)> =
            wanted.iter().map(|pair| (pair.0.index, pair)).collect();
        self.each(&mut |index, _, _, content| match by_index.get(&index) {
            Some((entry, target)) => entry.write(content, target),
            None => Ok(()),
        })
    }
}

/// A stream that fails when more is read than has been allowed so far.
struct Metered<'a> {
    inner: Box<dyn Read>,
    read: &'a Cell<u64>,
    allowed: &'a Cell<u64>,
}

impl Read for Metered<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.read.get() > self.allowed.get() {
            return Err(io::Error::other("it holds much that is no file"));
        }
        let count = self.inner.read(buffer)?;
        self.read.set(self.read.get() + count as u64);
        Ok(count)
    }
}
