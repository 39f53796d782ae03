//! A problem with every setting resolved, whatever layout it came from.

use std::path::PathBuf;
use std::sync::Arc;

use crate::model::{CaseInfo, Comparison, Limits, ProblemInfo, Scheme, Source, Verdict};

#[derive(Clone, Debug, Default)]
pub struct Problem {
    /// Unique within a suite.
    pub name: String,
    pub title: String,
    /// Other names that a submission's file may go by, such as `17135`.
    pub aliases: Vec<String>,
    /// Where its files lie; a temporary folder for a zip.
    pub folder: PathBuf,
    /// The folder or zip as the user named it, for commands that are shown.
    pub origin: PathBuf,
    /// In case order.
    pub cases: Vec<Case>,
    pub limits: Limits,
    pub scheme: Scheme,
    pub reference: Option<Source>,
    /// Every one must accept. With none, each case's comparison decides.
    pub checkers: Vec<Tool>,
    pub interactor: Option<Tool>,
    /// Called with `SEED SIZE`.
    pub generator: Option<Source>,
    pub validators: Vec<Tool>,
    pub solutions: Vec<Declared>,
    /// The program reads this file in its working folder, in place of standard input.
    pub input_file: Option<String>,
    /// The program writes this file in its working folder, in place of standard output.
    pub output_file: Option<String>,
    /// Holds a folder per language, whose files are laid over a submission before it is built.
    pub include: Option<PathBuf>,
}

#[derive(Clone, Debug, Default)]
pub struct Case {
    pub name: Arc<str>,
    pub input: PathBuf,
    pub input_bytes: u64,
    /// Where the expected output lies or, if there is none, where `regen` would put it.
    pub expected: PathBuf,
    pub has_expected: bool,
    pub hidden: bool,
    pub options: Arc<CaseOptions>,
}

/// Settings that can differ between the cases of one problem.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct CaseOptions {
    pub comparison: Comparison,
    /// Arguments for the submission.
    pub args: Vec<String>,
    pub checker_args: Vec<String>,
    /// Its contents are copied into the working folder.
    pub files: Option<PathBuf>,
}

/// A program that belongs to the problem: a checker, an interactor or an input validator.
#[derive(Clone, Debug, PartialEq)]
pub struct Tool {
    pub source: Source,
    pub protocol: Protocol,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Protocol {
    Testlib,
    Kattis,
    Cms,
}

/// A solution that the problem ships, with the verdicts it should get.
#[derive(Clone, Debug)]
pub struct Declared {
    /// Its path below the problem.
    pub name: String,
    pub source: Source,
    /// Some case must get one of these; empty asks for none.
    pub required: Vec<Verdict>,
    /// Every case must get one of these.
    pub permitted: Vec<Verdict>,
    /// Names its mistake, for submissions that fail as it does.
    pub hint: Option<String>,
}

impl Problem {
    pub fn info(&self) -> ProblemInfo {
        let info = |case: &Case| CaseInfo {
            name: Arc::clone(&case.name),
            hidden: case.hidden,
            input_bytes: case.input_bytes,
        };
        ProblemInfo {
            name: self.name.clone(),
            title: self.title.clone(),
            limits: self.limits,
            scheme: self.scheme.clone(),
            cases: self.cases.iter().map(info).collect(),
        }
    }
}
