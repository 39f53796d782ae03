//! Other tools' tests to problems. They give the same marks as there, or none.

mod classroom;
mod companion;
mod draft;
mod listen;
mod patterns;
mod vpl;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

pub use draft::Draft;
pub use listen::{Listener, Received};
pub use vpl::VplActivity;

use crate::base::units::MIB;
use crate::base::{fs, text};

/// One file that is imported, or one problem that a browser sends.
const SOURCE_BYTES: u64 = 16 * MIB;
/// Within a folder, the files that hold tests. The first that is there is taken.
const USUAL_FILES: [&str; 5] = [
    "vpl_evaluate.cases",
    ".github/classroom/autograding.json",
    ".github/workflows/classroom.yml",
    "tests.json",
    "assignments.json",
];

#[derive(Default)]
pub struct Imported {
    /// There is at least one.
    pub drafts: Vec<Draft>,
    /// Why each of the other files gave none.
    pub refusals: Vec<anyhow::Error>,
}

/// The problems in a file or a folder. A bad file does no harm to the others.
pub fn read(source: &Path, activity: &VplActivity) -> Result<Imported> {
    let mut imported = Imported::default();
    for file in files_at(source)? {
        let found = read_file(&file, activity)
            .with_context(|| format!("cannot import {}", text::name(&file)));
        match found {
            Ok(drafts) => imported.drafts.extend(drafts),
            Err(error) => imported.refusals.push(error),
        }
    }
    if imported.drafts.is_empty() && !imported.refusals.is_empty() {
        return Err(imported.refusals.remove(0));
    }
    Ok(imported)
}

fn files_at(source: &Path) -> Result<Vec<PathBuf>> {
    if !source.is_dir() {
        return Ok(vec![source.to_owned()]);
    }
    if let Some(file) = USUAL_FILES.iter().map(|name| source.join(name)).find(|file| file.is_file())
    {
        return Ok(vec![file]);
    }
    // CPH's files are hidden ones.
    let entries = [source.join(".cph"), source.to_owned()]
        .into_iter()
        .flat_map(std::fs::read_dir)
        .flatten()
        .flatten();
    let mut files: Vec<PathBuf> =
        entries.map(|entry| entry.path()).filter(|path| fs::extension(path) == "prob").collect();
    files.sort();
    ensure!(
        !files.is_empty(),
        "{} holds no tests that can be imported; name the file itself. Looked for {} and \
         .cph/*.prob",
        text::name(source),
        USUAL_FILES.join(", ")
    );
    Ok(files)
}

fn read_file(file: &Path, activity: &VplActivity) -> Result<Vec<Draft>> {
    let bytes = fs::read_bounded(file, SOURCE_BYTES)?;
    let content = text::decode(&bytes);
    let mut drafts = match &*fs::extension(file) {
        "yml" | "yaml" => vec![classroom::from_workflow(file, &content)?],
        "json" | "prob" => from_json(file, &content)?,
        _ if content.trim_start().starts_with(['{', '[']) => from_json(file, &content)?,
        _ => vec![vpl::read(file, &content, activity)?],
    };
    if let Some(encoding) = text::guessed(text::encoding_of(&bytes)) {
        for draft in &mut drafts {
            draft.note(format!("the file is not Unicode, and was read as {encoding}"));
        }
    }
    for draft in &drafts {
        ensure!(
            draft.case_count() + draft.settings.tests.len() > 0,
            "none of its tests can be carried over: {}",
            [&draft.settings.to_do[..], &draft.notes].concat().join("; ")
        );
    }
    Ok(drafts)
}

fn from_json(file: &Path, content: &str) -> Result<Vec<Draft>> {
    let json: serde_json::Value = serde_json::from_str(content).context("it is not valid JSON")?;
    let first = &json["tests"][0];
    if json["assignments"].is_array()
        || json["schema"].is_string()
        || json[0]["type"].is_string()
        || first["type"].is_string()
    {
        classroom::from_classroom50(file, &json)
    } else if json["name"].is_string() && json["tests"].is_array() && first["run"].is_null() {
        let origin = match &*fs::extension(file) {
            "prob" => "CPH",
            _ => companion::EXTENSION,
        };
        Ok(vec![companion::read(&json, origin)?])
    } else if first.is_object() {
        Ok(vec![classroom::from_autograding(file, &json)])
    } else {
        bail!(
            "it has no tests; it should be Classroom's autograding.json, Classroom 50's \
             tests.json or assignments.json, or CPH's .prob"
        )
    }
}
