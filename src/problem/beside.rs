//! Which cases a source is meant for, when the command names none.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::format::layout;
use super::walk;
use crate::base::{caps, fs, text};
use crate::problem::config::Settings;

const USUAL_FOLDERS: [&str; 4] = ["tests", "test", "cases", "samples"];

/// The first folder at the source that holds cases, or else the problem that the source lies in,
/// or else its own among those in `default`.
pub fn cases_beside(
    source: &Path,
    default: &Path,
    is_source: &dyn Fn(&Path) -> bool,
) -> Result<Option<PathBuf>> {
    let own = fs::parent(source).to_owned();
    if own.join("problem.toml").exists() {
        return Ok(Some(own));
    }
    let others = other_sources(source, is_source);
    let usual = USUAL_FOLDERS.map(|name| source.with_file_name(name));
    let folders = [source.with_extension("")].into_iter().chain(usual);
    for folder in folders.chain([own]).filter(|folder| folder.is_dir()) {
        if let Some(found) = cases_in(&folder, source, &others)? {
            return Ok(Some(found));
        }
    }
    match walk::enclosing_problem(source) {
        None if default.is_dir() => cases_in(default, source, &others),
        found => Ok(found),
    }
}

/// The source's own problem in `folder`, where taking them all would take one that is named for another.
pub fn own_among(
    folder: &Path,
    source: &Path,
    is_source: &dyn Fn(&Path) -> bool,
) -> Result<Option<PathBuf>> {
    if walk::is_problem(&folder.canonicalize()?) {
        return Ok(None);
    }
    let (others, problems) =
        (other_sources(source, is_source), walk::scan(folder, caps::ARCHIVE_DEPTH)?.1);
    let has_anothers = problems.iter().any(|problem| is_anothers(problem, source, &others));
    has_anothers.then(|| named_after(source, &problems)).transpose()
}

fn other_sources(source: &Path, is_source: &dyn Fn(&Path) -> bool) -> Vec<PathBuf> {
    let mut others = fs::list(fs::parent(source)).unwrap_or_default();
    others.retain(|file| file.file_stem() != source.file_stem() && is_source(file));
    others
}

/// The folder itself or, if it holds problems, the one for this source and not for the `others`.
fn cases_in(folder: &Path, source: &Path, others: &[PathBuf]) -> Result<Option<PathBuf>> {
    if walk::is_problem(&folder.canonicalize()?) {
        return Ok(Some(folder.to_owned()));
    }
    let namesake = folder.join(source.file_stem().unwrap_or_default());
    if namesake.is_dir()
        && let Some(found) = cases_in(&namesake, source, others)?
    {
        return Ok(Some(found));
    }
    let (files, problems) = walk::scan(folder, caps::ARCHIVE_DEPTH)?;
    // Cases in two layouts are cases still, and reading them will say what is wrong.
    let pairs = layout::read(&files, &Settings::default()).map(|paired| paired.pairs).ok();
    let mut holders = problems.clone();
    if problems.is_empty() {
        let tops = pairs.iter().flatten().filter_map(|pair| pair.input.parent()?.iter().next());
        holders.extend(tops.map(|top| folder.join(top)));
        holders.dedup();
    }
    if problems.len() > 1 || holders.iter().any(|holder| is_anothers(holder, source, others)) {
        return named_after(source, &holders).map(Some);
    }
    let is_empty = problems.is_empty() && pairs.is_some_and(|pairs| pairs.is_empty());
    Ok((!is_empty).then(|| folder.to_owned()))
}

/// A name, its first word and the rest, each without case or punctuation.
fn words(name: &OsStr) -> [String; 3] {
    let name = text::name(name).to_lowercase();
    let (first, rest) = name.split_once(['-', '_', ' ', '.']).unwrap_or((&name, ""));
    [&name, first, rest].map(|part| part.replace(|c: char| !c.is_alphanumeric(), ""))
}

/// The `b` or `b2` with which contests number their problems.
fn index(words: &[String; 3]) -> Option<&String> {
    let is_index = matches!(words[1].as_bytes(), [b'a'..=b'z'] | [b'a'..=b'z', b'1'..=b'9']);
    is_index.then_some(&words[1])
}

fn is_anothers(problem: &Path, source: &Path, others: &[PathBuf]) -> bool {
    let [name, own] =
        [problem.file_name(), source.file_stem()].map(|name| words(name.unwrap_or_default()));
    let picks_it = |source: &Path| name.contains(&words(source.file_stem().unwrap_or_default())[0]);
    match index(&name).zip(index(&own)) {
        Some((its, own)) => its != own,
        None => !picks_it(source) && others.iter().any(|other| picks_it(other)),
    }
}

/// `a-two-sum` is the problem of `A_Two_Sum.py` and, failing such a name, of `a.py` and `TwoSum.java`.
fn named_after(source: &Path, problems: &[PathBuf]) -> Result<PathBuf> {
    let [stem, ..] = words(source.file_stem().unwrap_or_default());
    let (mut wholly, mut partly) = (Vec::new(), Vec::new());
    for problem in problems {
        match words(problem.file_name().unwrap_or_default()).iter().position(|part| *part == stem) {
            Some(0) => wholly.push(problem),
            Some(_) => partly.push(problem),
            None => {}
        }
    }
    let candidates = match (&wholly[..], &partly[..]) {
        ([only], _) | ([], [only]) => return Ok(only.to_path_buf()),
        ([], []) => Vec::from_iter(problems),
        ([], _) => partly,
        _ => wholly,
    };
    bail!(
        "{} {} {}; name its problem, as in `casejudge run {} -s {}`",
        text::name(source),
        if candidates.len() > 1 { "could be meant for any of" } else { "is not named after" },
        text::listed(candidates.iter().map(text::name)),
        text::shell_path(candidates[0]),
        text::shell_path(source)
    )
}
