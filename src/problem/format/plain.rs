//! A problem that is a folder of cases, with or without `problem.toml`.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};

use super::layout::{self, Stray};
use crate::base::diagnostic::Diagnostic;
use crate::base::model::lies_in_hidden_folder;
use crate::base::{fs, text};
use crate::problem::config::{CaseSettings, Settings};
use crate::problem::{Case, CaseOptions, Problem, walk};

pub fn load(
    folder: &Path,
    depth: usize,
    settings: &Settings,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Problem> {
    let mut files = walk::files(folder, depth)?;
    let provided = Vec::from_iter(settings.provide.iter().flat_map(|list| &list.0));
    if !provided.is_empty() {
        files.retain(|file| !provided.iter().any(|given| folder.join(file).starts_with(given)));
    }
    let mut paired = layout::read(&files, settings).with_context(|| text::name(folder))?;
    pass_over_data(&mut paired, folder, settings);
    warnings.extend(paired.strays.iter().map(|stray| about_stray(folder, stray, &paired.strays)));
    let mut problem =
        Problem { folder: folder.to_owned(), layout: paired.description, ..Problem::default() };
    let mut named: Vec<_> =
        paired.pairs.drain(..).map(|pair| (case_name(&pair.input), pair)).collect();
    named.sort_by(|a, b| {
        alphanumeric_sort::compare_str(&a.0, &b.0).then_with(|| a.1.input.cmp(&b.1.input))
    });
    let (options, mut taken) = (Arc::<CaseOptions>::default(), HashSet::new());
    for (name, pair) in named {
        let name = if taken.insert(name.clone()) { name } else { text::name(&pair.input) };
        let mut case =
            Case::new(&name, folder.join(pair.input), folder.join(pair.expected), &options);
        case.has_expected = pair.has_expected;
        case.hidden = lies_in_hidden_folder(&name, folder);
        problem.cases.push(case);
    }
    Ok(problem)
}

/// An answer without its input, beside that input under another ending, is a case that is lost.
fn about_stray(folder: &Path, stray: &Stray, all: &[Stray]) -> Diagnostic {
    let file = folder.join(&stray.file);
    let message = format!("{} {}", text::name(&file), stray.why);
    let is_its_answer = |other: &Stray| {
        !other.is_input
            && other.file.parent() == stray.file.parent()
            && other.file.file_prefix() == stray.file.file_prefix()
    };
    match stray.is_input && all.iter().any(is_its_answer) {
        true => Diagnostic::withholds("misnamed-case", message, "rename it, or move it away"),
        false => Diagnostic::note("stray-file", message),
    }
    .file(&file)
}

/// What the tables draw on is no half of another case, whatever it is called. Where there are
/// tables, an input without an answer needs a better reason to be a case than a number for a name.
fn pass_over_data(paired: &mut layout::Paired, folder: &Path, settings: &Settings) {
    if settings.cases.is_empty() && settings.tests.is_empty() {
        return;
    }
    let of_tests = settings.tests.iter().flat_map(|suite| &suite.files).map(PathBuf::as_path);
    let drawn = settings.cases.iter().flat_map(CaseSettings::drawn);
    let named =
        HashSet::<&Path>::from_iter(drawn.chain(of_tests.clone().filter(|path| path.is_file())));
    let is_named = |file: &Path| folder.join(file).ancestors().any(|path| named.contains(path));
    let data_folders =
        settings.cases.iter().flat_map(CaseSettings::drawn).flat_map(Path::parent).chain(of_tests);
    let data_folders = HashSet::<&Path>::from_iter(data_folders.filter(|path| *path != folder));
    let tables = HashSet::<String>::from_iter(settings.cases.iter().flat_map(CaseSettings::names));
    let answered = paired.pairs.iter().filter(|pair| pair.has_expected);
    let case_folders =
        HashSet::<PathBuf>::from_iter(answered.map(|pair| pair.input.with_file_name("")));
    let is_layout_sure =
        !case_folders.is_empty() || settings.layout.is_some() || settings.input_pattern.is_some();
    paired.pairs.retain(|pair| {
        let lies_among_data = !case_folders.contains(&pair.input.with_file_name(""))
            && folder.join(&pair.input).ancestors().any(|path| data_folders.contains(path));
        let looks_like_input = is_layout_sure || pair.input.iter().any(says_input);
        match pair.has_expected {
            true => !is_named(&pair.input) || !is_named(&pair.expected),
            false if is_named(&pair.input) => false,
            false => {
                tables.contains(&case_name(&pair.input)) || (looks_like_input && !lies_among_data)
            }
        }
    });
    paired.strays.retain(|stray| !is_named(&stray.file));
}

fn says_input(name: &OsStr) -> bool {
    let name = text::name(name).to_lowercase();
    name.split(|c: char| !c.is_alphabetic()).any(|word| ["i", "in", "input"].contains(&word))
}

/// An ending that starts with a digit is what tells the cases apart.
fn case_name(input: &Path) -> String {
    match fs::extension(input).starts_with(|c: char| c.is_ascii_digit()) {
        true => text::name(input),
        false => text::name(input.with_extension("")),
    }
}
