//! What a problem asks of the programs that are handed in, and what it adds to them.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Serialize, Serializer};

use super::language::LanguageSettings;
use crate::base::model::SourceFile;
use crate::base::store::by_content_if_any;

#[derive(Clone, Debug, Default, Serialize)]
pub struct Building {
    /// Where the work lies in a hand-in: a path or a glob.
    pub folder: Option<String>,
    /// What the problem is called. Without `folder`, a folder of such a name is preferred.
    pub names: Vec<String>,
    /// Holds a folder per language, whose files are laid over a submission before it is built.
    #[serde(serialize_with = "by_content_if_any")]
    pub include: Option<PathBuf>,
    /// The languages that may be used, by name or by code. Empty allows all.
    pub languages: Vec<String>,
    pub code_bytes: Option<u64>,
    /// Macros that are defined for C and C++.
    pub defines: Vec<String>,
    /// Files, or folders whose contents are laid over a submission in any language.
    #[serde(serialize_with = "each_by_content")]
    pub provide: Vec<PathBuf>,
    /// What lies among or below `provide`, and is left out of it.
    #[serde(serialize_with = "each_by_content")]
    pub withheld: Vec<PathBuf>,
    pub overlay: Option<Overlay>,
    /// The teacher's source file, which is started in place of the student's program.
    #[serde(serialize_with = "each_by_content")]
    pub driver: Option<PathBuf>,
    /// The name that the student's source gets. Without an extension, it keeps its own.
    pub student_file: Option<String>,
    /// These two take the place of the language's commands.
    pub build: Option<Vec<String>>,
    pub run: Option<Vec<String>>,
    /// Jars that come before the student's classes.
    #[serde(serialize_with = "each_by_content")]
    pub class_path: Vec<PathBuf>,
    /// They stand after the interpreter's name.
    pub run_options: Vec<String>,
    /// Python source that a waiting interpreter runs once, for the modules that it leaves loaded.
    pub preload: &'static str,
    /// The problem's own `[languages.*]`.
    pub tables: BTreeMap<String, LanguageSettings>,
    /// The file that holds those tables.
    #[serde(skip)]
    pub origin: PathBuf,
}

/// The files of a suite of tests, which keep their places. The `driver` is then casejudge's own.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Overlay {
    pub files: Vec<SourceFile>,
    /// The places that the reference's files have among them.
    pub work: Vec<PathBuf>,
    /// Names of files that are never taken from a student.
    pub barred: Vec<String>,
}

fn each_by_content<'a, S: Serializer>(
    paths: impl IntoIterator<Item = &'a PathBuf>,
    to: S,
) -> Result<S::Ok, S::Error> {
    to.collect_seq(paths.into_iter().map(|path| SourceFile::at(path)))
}
