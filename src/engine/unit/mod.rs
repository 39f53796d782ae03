//! What is particular to unit tests and source checks. The engine runs them, as any other job.

pub mod explain;
pub mod forgery;
pub mod junit;
pub mod protocol;
pub mod rig;
pub mod source;
pub mod tally;
mod tap;
mod xml;

use crate::base::{fs, text};
use crate::source::language::Languages;

/// The pytest among the folders that Python's programs may read, known by its package's record.
pub fn pytest_version(languages: &Languages) -> Result<String, String> {
    let python = languages.named("python").map_err(|error| error.to_string())?;
    let folders = python.toolchain()?.folders.iter().flat_map(|folder| fs::list(folder));
    let version = folders.flatten().find_map(|entry| {
        let name = text::name(entry.file_name()?);
        let version = name.strip_prefix("pytest-")?.strip_suffix(".dist-info")?;
        Some(format!("{version} {}", fs::parent(&entry).display()))
    });
    let missing =
        "not installed in the Python that runs programs; use `python3 -m pip install pytest`";
    version.ok_or(missing.into())
}
