//! What a problem asks of the programs that are handed in, and what it adds to them.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::language::LanguageSettings;

#[derive(Clone, Debug, Default)]
pub struct Building {
    /// Where the work lies in a hand-in: a path or a glob.
    pub folder: Option<String>,
    /// What the problem is called. Without `folder`, a folder of such a name is preferred.
    pub names: Vec<String>,
    /// Holds a folder per language, whose files are laid over a submission before it is built.
    pub include: Option<PathBuf>,
    /// The languages that may be used, by name or by code. Empty allows all.
    pub languages: Vec<String>,
    pub code_bytes: Option<u64>,
    /// Macros that are defined for C and C++.
    pub defines: Vec<String>,
    /// Files, or folders whose contents are laid over a submission in any language.
    pub provide: Vec<PathBuf>,
    /// The teacher's source file, which is started in place of the student's program.
    pub driver: Option<PathBuf>,
    /// The name that the student's source gets. Without an extension, it keeps its own.
    pub student_file: Option<String>,
    /// These two take the place of the language's commands.
    pub build: Option<Vec<String>>,
    pub run: Option<Vec<String>>,
    /// The problem's own `[languages.*]`.
    pub tables: BTreeMap<String, LanguageSettings>,
    /// The file that holds those tables.
    pub origin: PathBuf,
}
