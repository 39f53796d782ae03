//! What the readers pass over, and tell the user of.

use std::path::PathBuf;

#[derive(Clone, Debug, PartialEq)]
pub enum Notice {
    /// A file that looks like part of a case, and the layout's reason why it is not.
    Stray(PathBuf, String),
    OutsideProblems(Vec<PathBuf>),
    NoInput(PathBuf),
    OutsideSampleAndSecret(PathBuf),
    UnusedValidators(PathBuf),
    HigherCompileLimits(PathBuf),
    SwitchedOff(PathBuf),
    NoDeclaredVerdict(PathBuf),
}
