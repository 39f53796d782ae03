//! Reading zips that strangers made.

use std::fs::File;
use std::io::{self, BufReader, Read, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use unicode_normalization::UnicodeNormalization;
use zip::{CompressionMethod, ZipArchive};

use crate::units::show_size;
use crate::{caps, fs, text};

/// Unpacks a whole zip below `into`, or refuses it before anything is written.
pub fn unpack(zip: &Path, into: &Path) -> Result<()> {
    let unpack = || {
        let (mut archive, entries) = Archive::open(zip)?;
        if let Some(fault) = entries.iter().find_map(|entry| entry.fault.as_ref()) {
            bail!("{fault}");
        }
        ensure!(
            total_size(entries.iter().map(|entry| entry.size)) <= caps::ARCHIVE_BYTES,
            "it unpacks to more than {}, the limit for a zip; unpack it yourself and name the folder",
            show_size(caps::ARCHIVE_BYTES)
        );
        for entry in &entries {
            let target = into.join(&entry.name);
            std::fs::create_dir_all(fs::parent(&target))
                .map_err(Error::Machine)
                .and_then(|()| archive.extract(entry, &target))?;
        }
        Ok(())
    };
    unpack().with_context(|| format!("cannot unpack {}", zip.display()))
}

pub fn is_zip(name: &Path) -> bool {
    name.extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case("zip"))
}

/// A sum that forged sizes cannot overflow.
pub fn total_size(sizes: impl Iterator<Item = u64>) -> u64 {
    sizes.fold(0, u64::saturating_add)
}

/// Whose fault a failure is decides whether it may cost anyone marks.
#[derive(Debug)]
pub enum Error {
    Zip(String),
    Machine(io::Error),
}

impl std::fmt::Display for Error {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Zip(cause) => cause.fmt(f),
            Self::Machine(cause) => cause.fmt(f),
        }
    }
}

impl std::error::Error for Error {}

pub struct Archive(ZipArchive<BufReader<File>>);

/// A file in a zip. Folders are not listed.
#[derive(Clone, Debug)]
pub struct Entry {
    index: usize,
    /// Relative, with no `.` or `..` in it, even when `fault` is about those.
    pub name: PathBuf,
    /// What the zip claims. No more than this is ever unpacked.
    pub size: u64,
    /// Why it must not be unpacked.
    pub fault: Option<String>,
    executable: bool,
}

impl Archive {
    /// Reads the table of contents.
    pub fn open(path: &Path) -> Result<(Self, Vec<Entry>), Error> {
        let file = File::open(path).map_err(Error::Machine)?;
        let damaged = |cause| {
            Error::Zip(format!(
                "it is not a whole zip file ({cause}); make or download it again"
            ))
        };
        let zip = ZipArchive::new(BufReader::new(file)).map_err(damaged)?;
        if zip.len() > caps::ARCHIVE_ENTRIES {
            return Err(Error::Zip(format!(
                "it holds more than {} files and folders, the limit for a zip",
                caps::ARCHIVE_ENTRIES
            )));
        }
        if zip.has_duplicate_names() {
            let cause = "it holds two files of one name; unpack it and keep the right one";
            return Err(Error::Zip(cause.to_owned()));
        }
        let mut entries = Vec::new();
        for index in 0..zip.len() {
            let data = zip.by_index_data(index).map_err(damaged)?;
            let raw = data.name_raw();
            // Older zip tools write names in their system's code page, and do not say which.
            let spelt = (str::from_utf8(raw).ok().map(Into::into))
                .or_else(|| text::korean(raw))
                .map_or_else(|| data.name(), Ok)
                .map_err(damaged)?;
            // Windows tools write backslashes, and macOS splits Hangul and accents into parts.
            let spelt: String = spelt.replace('\\', "/").nfc().collect();
            let readable = [CompressionMethod::Stored, CompressionMethod::Deflated];
            let fault = if let Some(fault) = path_fault(&spelt) {
                Some(fault)
            } else if data.is_symlink() {
                Some("is a symbolic link; zip the file itself")
            } else if spelt.ends_with('/') {
                continue;
            } else if data.encrypted() {
                Some("needs a password; zip it without one")
            } else if !readable.contains(&data.compression()) {
                Some("is not compressed with Deflate; zip it with the usual settings")
            } else {
                None
            };
            let parts = spelt.split('/');
            entries.push(Entry {
                index,
                name: parts.filter(|p| !matches!(*p, "" | "." | "..")).collect(),
                size: data.size(),
                fault: fault
                    .map(|fault| format!("{} {fault}", text::excerpt(spelt.as_bytes(), 200))),
                executable: data.unix_mode().is_some_and(|mode| mode & 0o100 != 0),
            });
        }
        Ok((Self(zip), entries))
    }

    /// Writes one entry to `target`, which must not exist yet.
    pub fn extract(&mut self, entry: &Entry, target: &Path) -> Result<(), Error> {
        let damaged = |cause: anyhow::Error| {
            let name = entry.name.display();
            Error::Zip(format!("{name} is damaged ({cause}); zip it again"))
        };
        let mut from = (self.0.by_index(entry.index)).map_err(|cause| damaged(cause.into()))?;
        let mut to = File::options()
            .write(true)
            .create_new(true)
            .mode(if entry.executable { 0o755 } else { 0o644 })
            .open(target)
            .map_err(Error::Machine)?;
        let mut buffer = vec![0; entry.size.clamp(1, 1 << 16) as usize];
        let mut left = entry.size;
        loop {
            let read = (from.read(&mut buffer)).map_err(|cause| damaged(cause.into()))?;
            if read == 0 {
                return Ok(());
            }
            left = (left.checked_sub(read as u64))
                .ok_or_else(|| damaged(anyhow!("it is larger than the zip says")))?;
            to.write_all(&buffer[..read]).map_err(Error::Machine)?;
        }
    }
}

fn path_fault(name: &str) -> Option<&'static str> {
    let drive = matches!(name.as_bytes(), [letter, b':', b'/', ..] if letter.is_ascii_alphabetic());
    let mut parts = name.split('/');
    // Some tools write an entry for the root folder itself.
    if (name.starts_with('/') && name != "/") || drive {
        Some("is an absolute path; zip the files from inside their folder")
    } else if parts.clone().any(|part| part == "..") {
        Some("points outside the zip; zip the files from inside their folder")
    } else if parts.clone().count() > caps::ARCHIVE_DEPTH {
        Some("lies too many folders deep")
    } else if matches!(name, "" | ".") || parts.any(|part| part.len() > 255 || part.contains('\0'))
    {
        Some("is not a possible file name")
    } else {
        None
    }
}

#[cfg(test)]
mod tests {
    use zip::ZipWriter;
    use zip::write::SimpleFileOptions;

    use super::*;

    fn zipped(names: &[&str]) -> Vec<u8> {
        let mut zip = ZipWriter::new(io::Cursor::new(Vec::new()));
        for name in names {
            zip.start_file(*name, SimpleFileOptions::default()).unwrap();
            zip.write_all(&[b'x'; 1000]).unwrap();
        }
        zip.finish().unwrap().into_inner()
    }

    fn replaced(mut bytes: Vec<u8>, old: &[u8], new: &[u8]) -> Vec<u8> {
        for at in memchr::memmem::find_iter(&bytes.clone(), old) {
            bytes[at..at + old.len()].copy_from_slice(new);
        }
        bytes
    }

    fn unpacked(bytes: &[u8]) -> Result<tempfile::TempDir> {
        let folder = tempfile::tempdir()?;
        std::fs::write(folder.path().join("a.zip"), bytes)?;
        unpack(&folder.path().join("a.zip"), &folder.path().join("out"))?;
        Ok(folder)
    }

    #[test]
    fn names_from_other_systems_are_read() {
        let bytes = zipped(&["dir\\KKKK.c", "MUller.c", "e\u{301}.c"]);
        let bytes = replaced(bytes, b"KKKK", b"\xc7\xd1\xb1\xdb");
        let folder = unpacked(&replaced(bytes, b"MUller", b"M\x81ller")).unwrap();
        for name in ["dir/한글.c", "Müller.c", "\u{e9}.c"] {
            assert!(folder.path().join("out").join(name).is_file(), "{name}");
        }
    }

    #[test]
    fn paths_that_leave_the_folder_are_refused() {
        for name in ["../a", "a/../../b", "/a", "C:\\a", "..\\a"] {
            let error = unpacked(&zipped(&["fine", name])).unwrap_err();
            assert!(
                format!("{error:#}").contains("inside their folder"),
                "{name}"
            );
        }
    }

    #[test]
    fn an_entry_larger_than_it_claims_is_refused() {
        let bytes = replaced(zipped(&["a"]), &1000u32.to_le_bytes(), &10u32.to_le_bytes());
        let error = unpacked(&bytes).unwrap_err();
        assert!(format!("{error:#}").contains("a is damaged"), "{error:#}");
    }

    #[test]
    fn no_cut_or_changed_byte_panics_or_yields_other_content() {
        let whole = zipped(&["a"]);
        for at in 0..whole.len() {
            let mut changed = whole.clone();
            changed[at] ^= 0x55;
            for bytes in [&whole[..at], &changed] {
                let content = unpacked(bytes).map(|out| std::fs::read(out.path().join("out/a")));
                if let Ok(Ok(content)) = content {
                    assert_eq!(content, [b'x'; 1000], "byte {at}");
                }
            }
        }
    }
}
