//! Reading with a bound, and writing so that a file is never seen half written.

pub mod batch;
pub mod ledger;
pub mod leftovers;

use std::fs::File;
use std::io::{self, BufWriter, Read, Write};
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tempfile::NamedTempFile;

use crate::base::units::show_size;

/// A file that replaces its target on [`Staged::commit`], and vanishes if dropped before that.
pub struct Staged {
    file: NamedTempFile,
    target: PathBuf,
}

impl Staged {
    /// Starts a file beside `target`. A link is followed, and an existing file's mode is kept.
    pub fn new(target: &Path) -> io::Result<Self> {
        let target = target.canonicalize().unwrap_or_else(|_| target.to_owned());
        let folder = parent(&target);
        std::fs::create_dir_all(folder)?;
        let file = leftovers::file_in(folder)?;
        if let Ok(existing) = target.metadata() {
            file.as_file().set_permissions(existing.permissions())?;
        }
        Ok(Self { file, target })
    }

    pub fn file(&self) -> &File {
        self.file.as_file()
    }

    pub fn commit(self) -> io::Result<()> {
        self.file.persist(self.target)?;
        Ok(())
    }
}

/// Replaces `path` with what `fill` writes, or leaves it untouched.
pub fn write_with(path: &Path, fill: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let write = || {
        // Renaming over a device or a pipe, such as /dev/null, would destroy it.
        let special = path.metadata().is_ok_and(|meta| !meta.is_file());
        let staged = (!special).then(|| Staged::new(path)).transpose()?;
        let mut out = BufWriter::new(match &staged {
            Some(staged) => staged.file().try_clone()?,
            None => File::options().write(true).open(path)?,
        });
        fill(&mut out)?;
        out.flush()?;
        anyhow::Ok(staged.map_or(Ok(()), Staged::commit)?)
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    write_with(path, |out| Ok(out.write_all(bytes)?))
}

/// The first `limit` bytes of a file.
pub fn read_start(path: &Path, limit: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(limit as u64).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// A whole file, refused when it is larger than `limit`.
pub fn read_bounded(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let bytes = read_start(path, limit as usize + 1)
        .with_context(|| format!("cannot read {}", path.display()))?;
    ensure!(
        bytes.len() as u64 <= limit,
        "{} is larger than {}, the most that is read of such a file; check that it is the right one",
        path.display(),
        show_size(limit)
    );
    Ok(bytes)
}

/// The folder that holds `path`; `.` for a bare name.
pub fn parent(path: &Path) -> &Path {
    match path.parent() {
        Some(folder) if !folder.as_os_str().is_empty() => folder,
        _ => Path::new("."),
    }
}

/// Whether a path leads below the folder that it is joined to.
pub fn stays_inside(name: &Path) -> bool {
    name.file_name().is_some() && name.components().all(|part| matches!(part, Component::Normal(_)))
}

/// Whether a name is that of a file, with no folder.
pub fn is_plain_name(name: &str) -> bool {
    Path::new(name).file_name().is_some_and(|own| own == name) && !name.contains('\0')
}

/// Whether a folder is absent or empty.
pub fn is_vacant(folder: &Path) -> bool {
    folder.read_dir().map_or(!folder.exists(), |mut entries| entries.next().is_none())
}

/// 0 for a file that is not there.
pub fn size(file: &Path) -> u64 {
    file.metadata().map_or(0, |meta| meta.len())
}

/// Whether a name is left by an operating system or a tool, or is that of a file moved aside.
pub fn is_litter(name: &std::ffi::OsStr) -> bool {
    const NAMES: [&str; 4] = ["__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini"];
    let bytes = name.as_encoded_bytes();
    bytes.starts_with(b".")
        || bytes.ends_with(b".kept")
        || NAMES.iter().any(|n| name.eq_ignore_ascii_case(n))
}

/// A folder that only this user can enter, and that goes when it is dropped.
pub fn temporary_folder() -> Result<tempfile::TempDir> {
    let made = leftovers::folder_in(&std::env::temp_dir());
    made.context("cannot make a temporary folder; set TMPDIR to a folder with room")
}

/// Copies the plain files and the folders below `from`, but those that `skip` names. Links stay behind.
pub fn copy_tree(from: &Path, to: &Path, skip: &[&str]) -> io::Result<()> {
    let wanted = |entry: &walkdir::DirEntry| {
        entry.depth() != 1 || !skip.iter().any(|name| entry.file_name() == *name)
    };
    for entry in walkdir::WalkDir::new(from).into_iter().filter_entry(wanted) {
        let entry = entry?;
        let target = to.join(entry.path().strip_prefix(from).map_err(io::Error::other)?);
        if entry.depth() == 0 || entry.file_type().is_dir() {
            std::fs::create_dir_all(target)?;
        } else if entry.file_type().is_file() {
            std::fs::copy(entry.path(), target)?;
        }
    }
    Ok(())
}

/// Opens a file that a program left. A link, a pipe or a folder in its place counts as no file.
pub fn open_plain(path: &Path) -> Option<File> {
    let file = crate::system::open_unfollowed(path).ok()?;
    file.metadata().is_ok_and(|meta| meta.is_file()).then_some(file)
}

/// The entries of a folder in natural order, without litter.
pub fn list(folder: &Path) -> Result<Vec<PathBuf>> {
    let read = || {
        std::fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()
    };
    let mut paths =
        read().with_context(|| format!("cannot read the folder {}", folder.display()))?;
    paths.retain(|path| !path.file_name().is_some_and(is_litter));
    paths.sort_by(|a, b| alphanumeric_sort::compare_path(a, b));
    Ok(paths)
}

/// A path's extension in lower case; empty without one.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}
