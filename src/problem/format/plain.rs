//! A problem that is a folder of cases, with or without `problem.toml`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};

use super::layout;
use crate::base::model::lies_in_hidden_folder;
use crate::base::text;
use crate::problem::config::{Content, Settings};
use crate::problem::{Case, CaseOptions, Notice, Problem, walk};

pub fn load(
    folder: &Path,
    depth: usize,
    settings: &Settings,
    warnings: &mut Vec<Notice>,
) -> Result<Problem> {
    let mut files = walk::files(folder, depth)?;
    let provided = Vec::from_iter(settings.provide.iter().flat_map(|list| &list.0));
    if !provided.is_empty() {
        files.retain(|file| !provided.iter().any(|given| folder.join(file).starts_with(given)));
    }
    let mut reading = layout::read(&files, settings).with_context(|| text::name(folder))?;
    pass_over_named_files(&mut reading, folder, settings);
    warnings.extend(
        reading.strays.iter().map(|(file, why)| Notice::Stray(folder.join(file), why.to_string())),
    );
    let mut problem =
        Problem { folder: folder.to_owned(), layout: reading.description, ..Problem::default() };
    let stem = |input: &Path| match input
        .extension()
        .is_some_and(|e| e.as_encoded_bytes().first().is_some_and(u8::is_ascii_digit))
    {
        true => text::name(input),
        false => text::name(input.with_extension("")),
    };
    let mut named: Vec<_> = reading.pairs.drain(..).map(|pair| (stem(&pair.input), pair)).collect();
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

/// A file that a `[[cases]]` table draws on is no half of another case, whatever it is called.
fn pass_over_named_files(reading: &mut layout::Reading, folder: &Path, settings: &Settings) {
    let mut named = HashSet::<&Path>::new();
    for case in &settings.cases {
        let files = case.files.values().chain(case.expected_files.values());
        for content in case.input.iter().chain(&case.expected).chain(files) {
            if let Content::From(path) = content {
                named.insert(path);
            }
        }
    }
    if named.is_empty() {
        return;
    }
    let is_named = |file: &PathBuf| folder.join(file).ancestors().any(|path| named.contains(path));
    let is_taken = |pair: &layout::Pair| {
        is_named(&pair.input) && (!pair.has_expected || is_named(&pair.expected))
    };
    reading.pairs.retain(|pair| !is_taken(pair));
    reading.strays.retain(|(file, _)| !is_named(file));
}
