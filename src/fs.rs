//! Reading with a bound, and writing so that a file is never seen half written.

use std::fs::{File, Permissions};
use std::io::{self, BufWriter, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tempfile::NamedTempFile;

use crate::units::show_size;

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
        let file = tempfile::Builder::new()
            .prefix(".casejudge-")
            .permissions(Permissions::from_mode(0o666))
            .tempfile_in(folder)?;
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
    File::open(path)?
        .take(limit as u64)
        .read_to_end(&mut bytes)?;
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

/// Whether a name is left by an operating system or a tool, not made by a person.
pub fn is_litter(name: &std::ffi::OsStr) -> bool {
    const NAMES: [&str; 4] = ["__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini"];
    name.as_encoded_bytes().starts_with(b".") || NAMES.iter().any(|n| name.eq_ignore_ascii_case(n))
}
