//! The one rule for what students may not see.
//!
//! A case, a suite or a file is hidden when the teacher says so, or when a word of its path within
//! the problem does and `hidden = false` does not say otherwise. A file that only hidden cases use
//! is hidden with them.

use std::collections::{HashMap, HashSet};
use std::path::{Component, Path, PathBuf};

use super::config::{Settings, TestKeys};
use super::format::Package;
use super::{Case, Problem};
use crate::base::model::is_named_hidden;
use crate::base::{fs, text};

pub fn files_below(path: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = walkdir::WalkDir::new(path).follow_links(true).into_iter();
    let entries =
        entries.filter_entry(|entry| entry.depth() == 0 || !fs::is_litter(entry.file_name()));
    entries.flatten().filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path)
}

/// The words of a command that name something in `folder`, as paths from there.
pub fn named_files(words: &[impl AsRef<Path>], folder: &Path) -> Vec<PathBuf> {
    let tidy = |word: &Path| {
        PathBuf::from_iter(word.components().filter(|part| *part != Component::CurDir))
    };
    let is_there = |file: &PathBuf| {
        file.is_relative() && file.file_name().is_some() && folder.join(file).exists()
    };
    words.iter().map(|word| tidy(word.as_ref())).filter(is_there).collect()
}

pub fn files_of_suite(keys: &TestKeys, folder: &Path) -> Vec<PathBuf> {
    [named_files(&keys.files.0, folder), named_files(&keys.command, folder)].concat()
}

/// Whether a file of the problem, or any below it, has such a word in its path.
pub(super) fn holds_hidden(path: &Path, folder: &Path) -> bool {
    let is_hidden = |file: &Path| {
        file.strip_prefix(folder).is_ok_and(|inner| is_named_hidden(&text::name(inner)))
    };
    is_hidden(path) || files_below(path).any(|file| is_hidden(&file))
}

/// Hides the suites and checks whose names or files call for it.
pub(super) fn settle_tables(settings: &mut Settings, folder: &Path) {
    let heeds_names = settings.hidden != Some(false);
    let is_named = |name: &str, files: Vec<PathBuf>| {
        heeds_names
            && (is_named_hidden(name)
                || files.iter().any(|file| holds_hidden(&folder.join(file), folder)))
    };
    for suite in settings.tests.iter_mut().filter(|suite| suite.keys.hidden.is_none()) {
        suite.hidden = is_named(&suite.name, files_of_suite(&suite.keys, folder));
    }
    for check in settings.checks.iter_mut().filter(|check| check.keys.hidden.is_none()) {
        check.hidden = is_named(&check.name, named_files(&check.keys.command, folder));
    }
}

/// A package may show a secret case to one who has failed it. Nobody gets it in advance.
pub fn may_hand_out(problem: &Problem, case: &Case) -> bool {
    !case.hidden && (!is_named_hidden(&case.name) || Package::of(&problem.folder).is_none())
}

/// The real paths of all that hidden cases, or the others, are given or expect.
pub(super) fn files_of_cases(problem: &Problem, is_hidden: bool) -> HashSet<PathBuf> {
    let own = problem
        .all_cases()
        .filter(|case| may_hand_out(problem, case) != is_hidden)
        .flat_map(Case::paths);
    own.flat_map(files_below).flat_map(|file| file.canonicalize()).collect()
}

/// The files of hidden suites and checks. A helper that a visible one names too is no secret.
pub fn test_files(problem: &Problem) -> HashSet<PathBuf> {
    let folder = &problem.folder;
    let files = |is_hidden: bool| {
        let suites =
            problem.suites.iter().filter(|own| matches!(own.keys_for_kit(), Ok(None)) == is_hidden);
        let checks = problem.checks.iter().filter(|check| check.hidden == is_hidden);
        let named = suites.flat_map(|suite| files_of_suite(&suite.settings.keys, folder));
        let named = named.chain(checks.flat_map(|check| named_files(&check.keys.command, folder)));
        HashSet::from_iter(named.flat_map(|file| files_below(&folder.join(file))))
    };
    &files(true) - &files(false)
}

/// What no kit may hold, by its real path, and what each is.
pub fn files(problem: &Problem) -> HashMap<PathBuf, &'static str> {
    let (building, shown) = (&problem.building, files_of_cases(problem, false));
    let folder = problem.folder.canonicalize().unwrap_or_default();
    let given = building.provide.iter().chain(&building.driver).flat_map(|path| files_below(path));
    let given = given.flat_map(|file| file.canonicalize());
    let named = given.filter(|file| problem.heeds_hidden_names && holds_hidden(file, &folder));
    let named = named.map(|file| (file, "hidden by a word of its path"));
    let of_cases = files_of_cases(problem, true).into_iter().map(|file| (file, "a hidden case"));
    named.chain(of_cases).filter(|(file, _)| !shown.contains(file)).collect()
}
