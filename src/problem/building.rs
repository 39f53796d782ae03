//! What a problem asks of the programs that are handed in, and what it adds to them.

use std::path::PathBuf;

#[derive(Clone, Debug, Default)]
pub struct Building {
    /// Holds a folder per language, whose files are laid over a submission before it is built.
    pub include: Option<PathBuf>,
    /// Codes of the languages that may be used. Empty allows all.
    pub languages: Vec<String>,
    pub code_bytes: Option<u64>,
}
