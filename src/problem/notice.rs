//! What the readers pass over, and tell the user of.

use std::path::PathBuf;

use crate::base::model::CaseId;

/// A tool whose settings file is recognised, but not read.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum OtherTool {
    Dmoj,
    Hydro,
    LibraryChecker,
    Bapctools,
    TaskMaker,
    Uoj,
    /// `casejudge import` reads it.
    Importable,
    Unknown,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Notice {
    NoInput(PathBuf),
    OutsideSampleAndSecret(PathBuf),
    UnusedValidators(PathBuf),
    HigherCompileLimits(PathBuf),
    SwitchedOff(PathBuf),
    NoDeclaredVerdict(PathBuf),
    UnclearTag(PathBuf),
    OverruledTag(PathBuf),
    /// A solution whose tag in `problem.xml` asks for nothing that can be checked.
    UncheckedTag(PathBuf, String),
    /// Cases that are no samples, and get no points from this file.
    Worthless(PathBuf, Vec<CaseId>),
    NoSecretCases(PathBuf),
    OtherTestset(PathBuf, String),
    /// An input beyond those that a package lists.
    Unlisted(PathBuf),
    Unread(PathBuf, OtherTool),
    /// A package that `problem.toml` takes the place of, and why, if it cannot be honoured.
    Replaced(PathBuf, Option<String>),
}
