//! What is particular to unit tests and source checks. The engine runs them, as any other job.

pub mod explain;
pub mod junit;
pub mod protocol;
pub mod rig;
pub mod source;
pub mod tally;
mod tap;
mod xml;

use crate::source::language::Languages;

/// The pytest among the folders that Python's programs may read, known by its package's record.
pub fn pytest_version(languages: &Languages) -> Result<String, String> {
    let python = languages.named("python").map_err(|error| error.to_string())?;
    let is_on_the_way = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0
            || ["lib", "local", "python", "site-packages", "dist-packages", "pytest-"]
                .iter()
                .any(|start| name.starts_with(start))
    };
    let roots = python.toolchain()?.folders.iter();
    let mut entries = roots
        .flat_map(|root| {
            walkdir::WalkDir::new(root).max_depth(5).into_iter().filter_entry(is_on_the_way)
        })
        .flatten();
    let version = entries.find_map(|entry| {
        let (version, _) =
            entry.file_name().to_str()?.strip_prefix("pytest-")?.split_once(".dist-info")?;
        Some(format!("{version} {}", entry.path().parent()?.display()))
    });
    version.ok_or(
        "not installed in the Python that runs programs; use `python3 -m pip install pytest`"
            .into(),
    )
}
