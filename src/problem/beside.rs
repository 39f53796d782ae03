//! Which cases a source is meant for, when the command names none.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::format::layout;
use super::walk;
use crate::base::{caps, fs, text};
use crate::problem::config::Settings;

const USUAL_FOLDERS: [&str; 4] = ["tests", "test", "cases", "samples"];

/// The first folder at the source that holds cases, or else the problem that the source lies in.
pub fn cases_beside(source: &Path) -> Result<Option<PathBuf>> {
    let own = fs::parent(source).to_owned();
    if own.join("problem.toml").exists() {
        return Ok(Some(own));
    }
    let usual = USUAL_FOLDERS.map(|name| source.with_file_name(name));
    let folders = [source.with_extension("")].into_iter().chain(usual);
    for folder in folders.chain([own]).filter(|folder| folder.is_dir()) {
        if let Some(found) = cases_in(&folder, source)? {
            return Ok(Some(found));
        }
    }
    Ok(walk::enclosing_problem(source))
}

/// The folder itself or, if it holds several problems, the one that the source is named after.
fn cases_in(folder: &Path, source: &Path) -> Result<Option<PathBuf>> {
    if walk::is_problem(&folder.canonicalize()?) {
        return Ok(Some(folder.to_owned()));
    }
    let namesake = folder.join(source.file_stem().unwrap_or_default());
    if namesake.is_dir()
        && let Some(found) = cases_in(&namesake, source)?
    {
        return Ok(Some(found));
    }
    let (files, problems) = walk::scan(folder, caps::ARCHIVE_DEPTH)?;
    if problems.len() > 1 {
        return named_after(source, &problems).map(Some);
    }
    // Cases in two layouts are cases still, and reading them will say what is wrong.
    let reading = layout::read(&files, &Settings::default());
    let is_empty = problems.is_empty() && reading.is_ok_and(|reading| reading.pairs.is_empty());
    Ok((!is_empty).then(|| folder.to_owned()))
}

/// `a-two-sum` is the problem of `A_Two_Sum.py` and, failing such a name, of `a.py` and `TwoSum.java`.
fn named_after(source: &Path, problems: &[PathBuf]) -> Result<PathBuf> {
    let letters = |name: &str| name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    let stem = letters(&text::name(source.file_stem().unwrap_or_default()));
    let (mut wholly, mut partly) = (Vec::new(), Vec::new());
    for problem in problems {
        let name = text::name(problem.file_name().unwrap_or_default());
        let halves = name.split_once(['-', '_', ' ']);
        if letters(&name) == stem {
            wholly.push(problem);
        } else if halves.is_some_and(|(index, title)| [index, title].map(letters).contains(&stem)) {
            partly.push(problem);
        }
    }
    let candidates = match (&wholly[..], &partly[..]) {
        ([only], _) | ([], [only]) => return Ok(only.to_path_buf()),
        ([], []) => Vec::from_iter(problems),
        ([], _) => partly,
        _ => wholly,
    };
    bail!(
        "{} could be meant for any of {}; name one, as in `casejudge run {} -s {}`",
        text::name(source),
        text::listed(candidates.iter().map(text::name)),
        text::shell_path(candidates[0]),
        text::shell_path(source)
    )
}
