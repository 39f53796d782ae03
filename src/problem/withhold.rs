//! Takes out of `provide` what only hidden cases use, and gives it to those that name it.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::hidden::{files_below, files_of_cases};
use super::{Case, Problem, SceneFile};
use crate::base::model::{Source, is_named_hidden};
use crate::base::{fs, text};

/// So much of an input or a source is searched for the names of files.
const SEARCHED_BYTES: usize = 1 << 16;

pub fn apply(problem: &mut Problem) {
    let mut provided = Vec::new();
    for top in
        problem.building.provide.iter().filter(|_| problem.cases.iter().any(|case| case.hidden))
    {
        let base = if top.is_dir() { top } else { fs::parent(top) };
        provided.extend(
            files_below(top).map(|path| SceneFile { name: text::name_below(&path, base), path }),
        );
    }
    if provided.is_empty() {
        return;
    }
    let named = Vec::from_iter(problem.cases.iter().map(|case| named_by(case, &provided)));
    let [by_hidden, by_visible] = [true, false].map(|is_hidden| {
        let own = problem.cases.iter().zip(&named).filter(|(case, _)| case.hidden == is_hidden);
        HashSet::<&PathBuf>::from_iter(own.flat_map(|(_, files)| files).map(|file| &file.path))
    });
    // Without a sign that visible cases get their data elsewhere, it may be every program's usual file.
    let has_other_data = !by_visible.is_empty()
        || problem.jury.reference.is_some()
        || problem.cases.iter().any(|case| !case.hidden && case.uses_files());
    let drawn = &files_of_cases(problem, true) - &files_of_cases(problem, false);
    let texts = teachers_texts(problem, &provided);
    let is_withheld = |file: &&SceneFile| {
        let is_picked =
            by_hidden.contains(&file.path) && (has_other_data || is_named_hidden(&file.name));
        (is_picked || file.path.canonicalize().is_ok_and(|real| drawn.contains(&real)))
            && !by_visible.contains(&file.path)
            && !texts
                .iter()
                .any(|(path, text)| *path != file.path && mentions(text, as_imported(file)))
    };
    let withheld =
        Vec::from_iter(provided.iter().filter(is_withheld).map(|file| file.path.clone()));
    for (case, named) in problem.cases.iter_mut().zip(&named) {
        for &file in named.iter().filter(|file| withheld.contains(&file.path)) {
            let mut own = case.scene.files.iter().chain(&case.scene.expected_files);
            if !own.any(|own| own.name == file.name) {
                Arc::make_mut(&mut case.scene).files.push(file.clone());
            }
        }
    }
    problem.building.withheld = withheld;
}

fn start_of(file: &Path) -> String {
    String::from_utf8_lossy(&fs::read_start(file, SEARCHED_BYTES).unwrap_or_default()).into_owned()
}

fn named_by<'a>(case: &Case, provided: &'a [SceneFile]) -> Vec<&'a SceneFile> {
    let said = format!("{} {}", case.options.args.join(" "), start_of(&case.input));
    provided.iter().filter(|file| mentions(&said, last_part(file))).collect()
}

fn last_part(file: &SceneFile) -> &str {
    file.name.rsplit('/').next().unwrap_or_default()
}

/// Modules and classes are named without their endings.
fn as_imported(file: &SceneFile) -> &str {
    let name = last_part(file);
    [".py", ".java", ".js"].iter().find_map(|ending| name.strip_suffix(ending)).unwrap_or(name)
}

fn mentions(text: &str, sought: &str) -> bool {
    let is_apart = |c: char| !c.is_alphanumeric() && !"_-".contains(c);
    text.match_indices(sought).any(|(at, _)| {
        text[..at].chars().next_back().is_none_or(is_apart)
            && text[at + sought.len()..].chars().next().is_none_or(is_apart)
    })
}

/// The programs and commands that may open a provided file whatever the case.
fn teachers_texts(problem: &Problem, provided: &[SceneFile]) -> Vec<(PathBuf, String)> {
    let building = &problem.building;
    let reference = problem.jury.reference.iter().filter_map(|own| match &own.source {
        Source::Path(path) => Some(path),
        _ => None,
    });
    let paths = (provided.iter().map(|file| &file.path).chain(reference))
        .chain(building.driver.iter().chain(&problem.judging.prelude))
        .chain(problem.suites.iter().flat_map(|suite| &suite.settings.files));
    let files =
        paths.flat_map(|path| files_below(path)).map(|file| (file.clone(), start_of(&file)));
    let commands = (building.build.iter().chain(&building.run))
        .chain(problem.suites.iter().map(|suite| &suite.settings.keys.command))
        .chain(problem.checks.iter().map(|check| &check.keys.command));
    files.chain(commands.map(|words| (PathBuf::new(), words.join(" ")))).collect()
}
