//! Lists what lies below a folder.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use walkdir::{DirEntry, WalkDir};

use super::format::Package;
use crate::base::{caps, fs};
use crate::problem::solvers;

pub fn is_problem(folder: &Path) -> bool {
    let is_solver = |name: &std::ffi::OsStr| {
        solvers::all().iter().any(|solver| name.eq_ignore_ascii_case(solver.name))
    };
    folder.file_name().is_some_and(is_solver)
        || folder.join("problem.toml").exists()
        || Package::of(folder).is_some()
        || folder.join("problem.yaml").is_file()
}

/// An environment or a folder of libraries, whose files are no one's cases.
fn is_installed(entry: &DirEntry) -> bool {
    let holds = |name| entry.path().join(name).exists();
    entry.file_type().is_dir()
        && (["site-packages", "node_modules"].iter().any(|name| entry.file_name() == *name)
            || ["pyvenv.cfg", "conda-meta"].into_iter().any(holds))
}

/// A packaging tool's file that ends in `.in`. With a namesake that could be its answer, it is a case after all.
fn is_build_input(file: &Path, all: &[PathBuf]) -> bool {
    const NAMES: [&str; 7] = [
        "MANIFEST.in",
        "Makefile.in",
        "config.h.in",
        "requirements.in",
        "requirements-dev.in",
        "requirements-test.in",
        "dev-requirements.in",
    ];
    let made_from_it = [file.with_extension(""), file.with_extension("txt")];
    let could_answer = |other: &PathBuf| {
        other.file_stem() == file.file_stem() && other != file && !made_from_it.contains(other)
    };
    NAMES.iter().any(|name| file.ends_with(name)) && !all.iter().any(could_answer)
}

/// Files and broken links, relative to `root`, outside the problems that lie below it.
pub fn files(root: &Path, depth: usize) -> Result<Vec<PathBuf>> {
    Ok(scan(root, depth)?.0)
}

/// The files, and the problems below `root`.
pub fn scan(root: &Path, depth: usize) -> Result<(Vec<PathBuf>, Vec<PathBuf>)> {
    let (mut files, mut problems) = (Vec::new(), Vec::new());
    let enter = |entry: &DirEntry| {
        let is_inner = entry.depth() > 0;
        let skipped = is_inner && (fs::is_litter(entry.file_name()) || is_installed(entry));
        let is_own_problem =
            is_inner && !skipped && entry.file_type().is_dir() && is_problem(entry.path());
        problems.extend(is_own_problem.then(|| entry.path().to_owned()));
        !skipped && !is_own_problem
    };
    let walk = WalkDir::new(root).follow_links(true).max_depth(depth).into_iter();
    for entry in walk.filter_entry(enter) {
        let path = match entry {
            Ok(entry) if entry.file_type().is_file() => entry.into_path(),
            Ok(entry) => {
                ensure!(
                    entry.depth() < caps::ARCHIVE_DEPTH,
                    "{} has folders more than {} deep; name the folder of the cases itself",
                    root.display(),
                    caps::ARCHIVE_DEPTH
                );
                continue;
            }
            Err(error) if error.loop_ancestor().is_some() => continue,
            // A broken link stays in the list, so that its case fails aloud.
            Err(error) => match error.path() {
                Some(path) if path.is_symlink() && !path.exists() => path.to_owned(),
                path => {
                    let cause = error.io_error().map_or(error.to_string(), ToString::to_string);
                    bail!(
                        "cannot read {}: {cause}; check its permissions",
                        path.unwrap_or(root).display()
                    );
                }
            },
        };
        if !path.file_name().is_some_and(fs::is_litter) {
            files.push(path.strip_prefix(root)?.to_owned());
        }
        ensure!(
            files.len() <= caps::PROBLEM_FILES,
            "{} holds more than {} files; name the folder of the cases itself",
            root.display(),
            caps::PROBLEM_FILES
        );
    }
    let cases = files.iter().filter(|file| !is_build_input(file, &files));
    let mut files = Vec::from_iter(cases.cloned());
    files.sort_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
    problems.sort_by(|a, b| alphanumeric_sort::compare_path(a, b));
    Ok((files, problems))
}

/// The problem that a file or folder lies in, named as the user would name it.
pub fn enclosing_problem(path: &Path) -> Option<PathBuf> {
    let real = if path.is_dir() { path } else { fs::parent(path) }.canonicalize().ok()?;
    let found = real.ancestors().take(8).find(|folder| is_problem(folder))?;
    let names = path
        .ancestors()
        .map(|name| if name.as_os_str().is_empty() { Path::new(".") } else { name });
    let mut same = names.filter(|name| name.canonicalize().is_ok_and(|real| real == found));
    Some(same.next().unwrap_or(found).to_owned())
}
