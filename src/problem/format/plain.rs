//! A problem that is a folder of cases, with or without `problem.toml`.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};

use super::layout;
use crate::config::Settings;
use crate::problem::{Case, CaseOptions, Notice, Problem, walk};
use crate::text;

pub fn load(
    folder: &Path,
    depth: usize,
    settings: &Settings,
    warnings: &mut Vec<Notice>,
) -> Result<Problem> {
    let files = walk::files(folder, depth)?;
    let mut reading = layout::read(&files, settings).with_context(|| text::name(folder))?;
    warnings.extend(
        reading
            .strays
            .iter()
            .map(|(file, why)| Notice::Stray(folder.join(file), why.to_string())),
    );
    let mut problem = Problem {
        folder: folder.to_owned(),
        layout: reading.description,
        ..Problem::default()
    };
    let stem = |input: &Path| match input
        .extension()
        .is_some_and(|e| e.as_encoded_bytes().first().is_some_and(u8::is_ascii_digit))
    {
        true => text::name(input),
        false => text::name(input.with_extension("")),
    };
    let mut named: Vec<_> = reading
        .pairs
        .drain(..)
        .map(|pair| (stem(&pair.input), pair))
        .collect();
    named.sort_by(|a, b| {
        alphanumeric_sort::compare_str(&a.0, &b.0).then_with(|| a.1.input.cmp(&b.1.input))
    });
    let (options, mut taken) = (Arc::<CaseOptions>::default(), HashSet::new());
    for (name, pair) in named {
        let name = if taken.insert(name.clone()) {
            name
        } else {
            text::name(&pair.input)
        };
        let mut case = Case::new(
            &name,
            folder.join(pair.input),
            folder.join(pair.expected),
            &options,
        );
        case.has_expected = pair.has_expected;
        problem.cases.push(case);
    }
    Ok(problem)
}
