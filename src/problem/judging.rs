//! How a run is judged. `judge` sees nothing else of a problem, and all of it is in the cache's key.

use std::path::PathBuf;

use serde::Serialize;

use crate::base::caps;
use crate::base::model::{Group, Limits, Protocol, Source};
use crate::base::store::by_content_if_any;
use crate::base::units::GIB;

#[derive(Clone, Debug, Serialize)]
pub struct Judging {
    /// Every one must accept. With none, each case's comparison decides.
    pub checkers: Vec<Tool>,
    pub interactor: Option<Tool>,
    /// Of checkers, interactors, validators and generators.
    pub tool_limits: Limits,
    /// How often the checker may have the program run, each time on an input of its making.
    pub passes: u32,
    /// The program reads this file in its working folder, in place of standard input.
    pub input_file: Option<String>,
    /// The program writes this file in its working folder, in place of standard output.
    pub output_file: Option<String>,
    /// The inputs' bytes are meant as they are, however they look.
    pub raw_input: bool,
    /// For `mode = "call"`: run before the student's code.
    #[serde(serialize_with = "by_content_if_any")]
    pub prelude: Option<PathBuf>,
    /// A case that passes keeps its standard error too.
    pub keeps_stderr: bool,
    pub limits_stderr: bool,
    /// What is sent to an interactor counts towards the output limit.
    pub limits_talk: bool,
    pub score_files: ScoreFiles,
}

/// What becomes of the score files that a checker of the Kattis protocol leaves.
#[derive(Clone, Debug, Serialize)]
pub enum ScoreFiles {
    Ignored,
    Taken,
    /// Taken, if the score fits what the case's group allows.
    Checked(Vec<Group>),
}

/// A program that belongs to the problem: a checker, an interactor, a validator or a generator.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Tool {
    /// Its path below the problem.
    pub name: String,
    /// A spec holds the tool's build in place of this.
    #[serde(skip)]
    pub source: Source,
    /// A validator may have none: it then passes an input with exit code 0 or 42.
    pub protocol: Option<Protocol>,
    /// The score with which a checker says "wholly right".
    pub full_score: Option<f64>,
    /// In place of the one that its ending stands for.
    pub language: Option<String>,
}

impl Tool {
    pub fn new(name: impl Into<String>, source: Source) -> Self {
        Self { name: name.into(), source, protocol: None, full_score: None, language: None }
    }
}

impl Default for Judging {
    fn default() -> Self {
        Self {
            checkers: Vec::new(),
            interactor: None,
            tool_limits: Limits {
                time_ms: caps::TOOL_SECONDS * 1000,
                memory_bytes: 2 * GIB,
                output_bytes: None,
            },
            passes: 1,
            input_file: None,
            output_file: None,
            raw_input: false,
            prelude: None,
            keeps_stderr: false,
            limits_stderr: false,
            limits_talk: true,
            score_files: ScoreFiles::Taken,
        }
    }
}

impl Judging {
    pub fn tools(&self) -> impl Iterator<Item = &Tool> {
        self.checkers.iter().chain(&self.interactor)
    }

    pub fn role_of(&self, tool: &Tool) -> &str {
        if self.interactor.as_ref() == Some(tool) { "interactor" } else { "checker" }
    }

    /// Whether a file takes the place of a standard stream.
    pub fn names_files(&self) -> bool {
        self.input_file.is_some() || self.output_file.is_some()
    }

    /// Whether a case cannot be judged without its expected file.
    pub fn needs_expected(&self) -> bool {
        self.interactor.is_none()
    }

    /// Whether the program is answered as it goes, so that no single output is its answer.
    pub fn is_dialogue(&self) -> bool {
        self.interactor.is_some() || self.passes > 1
    }
}
