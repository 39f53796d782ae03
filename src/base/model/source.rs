//! Where a program comes from.

use std::ffi::OsString;
use std::fmt;
use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::base::text;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    /// `builtin:NAME`.
    Builtin(String, Part),
    /// A source file, an executable or a folder of sources, as the user named it.
    Path(PathBuf),
    /// Files picked from a submission.
    Files(Vec<SourceFile>),
    /// The same, from within these folders, which wrapped all of the submission.
    Unwrapped(Vec<SourceFile>, PathBuf),
    /// The user's own command line: under the limits, but not confined.
    Command(Vec<OsString>),
}

/// The programs that a built-in problem brings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
pub enum Part {
    Solver,
    Generator,
    Validator,
    /// Prints the valid inputs that are one step simpler than its own, with a zero byte after each.
    Shrinker,
}

/// In a key, it stands for its name and its content.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct SourceFile {
    /// The relative path that its author gave it, without a course platform's additions.
    #[serde(serialize_with = "text::serialize_name")]
    pub name: PathBuf,
    /// Where it lies now.
    #[serde(serialize_with = "crate::base::store::by_content")]
    pub path: PathBuf,
}

impl SourceFile {
    /// A file under its own name, with no folder.
    pub fn at(path: &Path) -> Self {
        Self { name: path.file_name().unwrap_or_default().into(), path: path.to_owned() }
    }
}

impl Source {
    /// What was picked from a submission.
    pub fn files(&self) -> Option<&[SourceFile]> {
        match self {
            Self::Files(files) | Self::Unwrapped(files, _) => Some(files),
            _ => None,
        }
    }

    /// Reads `builtin:NAME`, or a path relative to `base`.
    pub fn parse(text: &Path, base: &Path) -> Self {
        match text.to_str().and_then(|text| text.strip_prefix("builtin:")) {
            Some(name) => Self::Builtin(name.to_owned(), Part::Solver),
            None => Self::Path(base.join(text)),
        }
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let words: Vec<String> = match self {
            Self::Builtin(name, _) => vec![format!("builtin:{name}")],
            Self::Path(path) => vec![text::name(path)],
            Self::Files(files) | Self::Unwrapped(files, _) => {
                files.iter().map(|file| text::name(&file.name)).collect()
            }
            Self::Command(words) => words.iter().map(text::shell_word).collect(),
        };
        f.pad(&words.join(" "))
    }
}

/// How a checker, an interactor or an input validator is called, and how it answers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Protocol {
    Testlib,
    Kattis,
    Cms,
}

impl fmt::Display for Protocol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Testlib => "testlib",
            Self::Kattis => "kattis",
            Self::Cms => "cms",
        })
    }
}
