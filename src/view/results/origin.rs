//! What a results folder was made from, so that `review` can make it again.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::base::fs::batch::Batch;

use crate::base::text;
use crate::class::sheet::Sheet;
use crate::view::Gradebook;

pub(super) const COMMAND: &str = ".casejudge-command";
/// The teacher's file may hold another export by the time that it is needed again.
const EXPORTS: &str = ".casejudge-exports";

/// The command that graded the class, without `--only`.
#[derive(Serialize, Deserialize)]
pub struct GradeCommand {
    pub folder: PathBuf,
    pub args: Vec<String>,
}

impl GradeCommand {
    pub fn of_this_command() -> Self {
        let args = Self::args_without("--only").into_iter().map(text::name).collect();
        Self { folder: text::name(std::env::current_dir().unwrap_or_default()).into(), args }
    }

    /// The arguments of this command, but for a flag and its value.
    pub fn args_without(flag: &str) -> Vec<OsString> {
        let (mut given, mut args) = (std::env::args_os().skip(1), Vec::new());
        while let Some(word) = given.next() {
            if word == flag {
                given.next();
            } else if !text::name(&word).starts_with(&format!("{flag}=")) {
                args.push(word);
            }
        }
        args
    }

    /// The command, made to keep what `merge` has changed since.
    pub fn read(results: &Path) -> Option<Self> {
        let mut origin: Self =
            serde_json::from_slice(&std::fs::read(results.join(COMMAND)).ok()?).ok()?;
        origin.args.insert(
            origin.args.iter().position(|word| word == "grade")? + 1,
            "--stored-terms".into(),
        );
        Some(origin)
    }
}

pub(super) fn keep_exports(batch: &mut Batch, sheets: &[Gradebook]) -> Result<()> {
    let exports = Vec::from_iter(
        sheets.iter().map(|own| (own.platform.word(), own.heading(), &own.roster.sheet)),
    );
    if exports.is_empty() { Ok(()) } else { batch.write(EXPORTS, &serde_json::to_vec(&exports)?) }
}

pub(super) fn exports(results: &Path) -> Result<Vec<Gradebook>> {
    let stored = std::fs::read(results.join(EXPORTS)).unwrap_or("[]".into());
    let exports: Vec<(String, String, Sheet)> = serde_json::from_slice(&stored)?;
    exports
        .into_iter()
        .map(|(platform, heading, sheet)| Gradebook::read(&platform, sheet, Some(&heading)))
        .collect()
}
