//! A case's own files: those that the program finds, and those that it must leave.

use std::fs::File;
use std::io;
use std::path::Path;

use anyhow::{Context, Result};

use crate::base::{caps, fs, text};
use crate::problem::SceneFile;
use crate::system;

pub fn open(path: &Path) -> Result<File> {
    File::open(path).with_context(|| format!("cannot read {}", path.display()))
}

/// Links below a folder are followed, as they are for the case's key.
fn members(file: &SceneFile) -> walkdir::WalkDir {
    walkdir::WalkDir::new(&file.path).follow_links(true)
}

pub fn size(files: &[SceneFile]) -> u64 {
    let entries = files.iter().flat_map(members).flatten();
    entries.flat_map(|entry| entry.metadata()).map(|meta| meta.len()).sum()
}

/// The copies may be written to, even where the teacher's files may not.
pub fn place(files: &[SceneFile], folder: &Path) -> io::Result<()> {
    for file in files {
        for entry in members(file) {
            let entry = entry?;
            let mut target = folder.join(&file.name);
            target.extend(entry.path().strip_prefix(&file.path).map_err(io::Error::other)?);
            if entry.file_type().is_dir() {
                std::fs::create_dir_all(target)?;
            } else if entry.file_type().is_file() {
                std::fs::create_dir_all(fs::parent(&target))?;
                std::fs::copy(entry.path(), &target)?;
                system::set_executable(&target, system::is_executable(&entry.path().metadata()?))?;
            }
        }
    }
    Ok(())
}

/// Opens what a program left. A link on the way could lead to the answers, so it counts as no file.
pub fn open_left(folder: &Path, name: &str) -> Option<File> {
    let folders = Path::new(name).ancestors().skip(1);
    let is_link = |part: &Path| !part.as_os_str().is_empty() && folder.join(part).is_symlink();
    match folders.into_iter().any(is_link) {
        true => None,
        false => fs::open_plain(&folder.join(name)),
    }
}

pub fn excerpt(path: &Path) -> String {
    let start = fs::read_start(path, caps::INPUT_EXCERPT_BYTES + 1).unwrap_or_default();
    text::excerpt(&start, caps::INPUT_EXCERPT_BYTES)
}
