//! A problem with every setting resolved, whatever layout it came from.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use globset::GlobMatcher;

use crate::model::{
    CaseInfo, Comparison, Limits, ProblemInfo, Protocol, Scheme, Source, Verdict, folders_of,
};
use crate::solvers::{self, Solver};

#[derive(Clone, Debug, Default)]
pub struct Problem {
    /// Unique within a suite.
    pub name: String,
    pub title: String,
    /// Other names that a submission's file may go by, such as `17135`.
    pub aliases: Vec<String>,
    /// Where its files lie; a temporary folder for a zip.
    pub folder: PathBuf,
    /// The zip that it came from, as the user named it.
    pub archive: Option<PathBuf>,
    /// How its cases are laid out, in words.
    pub layout: String,
    /// In case order.
    pub cases: Vec<Case>,
    pub limits: Limits,
    pub timing: Timing,
    pub scheme: Scheme,
    pub reference: Option<Solution>,
    /// Every one must accept. With none, each case's comparison decides.
    pub checkers: Vec<Tool>,
    pub interactor: Option<Tool>,
    /// Of checkers, interactors, validators and generators.
    pub tool_limits: Limits,
    /// How often the checker may have the program run, each time on an input of its making.
    pub passes: u32,
    /// Called with `SEED SIZE`.
    pub generator: Option<Source>,
    pub validators: Vec<Tool>,
    pub solutions: Vec<Declared>,
    /// Cases that test the validators and the checker, not solutions.
    pub probes: Vec<Probe>,
    /// The program reads this file in its working folder, in place of standard input.
    pub input_file: Option<String>,
    /// The program writes this file in its working folder, in place of standard output.
    pub output_file: Option<String>,
    pub rules: PackageRules,
}

/// What only a Kattis package asks for.
#[derive(Clone, Debug, Default)]
pub struct PackageRules {
    pub is_package: bool,
    /// Holds a folder per language, whose files are laid over a submission before it is built.
    pub include: Option<PathBuf>,
    /// Codes of the languages that may be used. Empty allows all.
    pub languages: Vec<String>,
    pub code_bytes: Option<u64>,
    /// Standard error counts towards the output limit, and scores follow the rules of 2025-09.
    pub strict: bool,
    /// Score files count. Otherwise a case passes or fails.
    pub scores: bool,
}

/// How the time limit stands to the declared solutions' times.
#[derive(Clone, Copy, Debug)]
pub struct Timing {
    /// No limit was given: it is the slowest right time by `above_right`, rounded up to this step.
    pub derive_step_ms: Option<u64>,
    pub above_right: f64,
    /// A too-slow solution should take this many times the limit.
    pub below_slow: f64,
}

impl Default for Timing {
    fn default() -> Self {
        Self {
            derive_step_ms: None,
            above_right: 2.0,
            below_slow: 1.5,
        }
    }
}

#[derive(Clone, Debug)]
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
    /// By the validator's name; the empty name stands for all.
    pub validator_args: BTreeMap<String, Vec<String>>,
    /// Its contents are copied into the working folder.
    pub files: Option<PathBuf>,
}

/// A program that belongs to the problem: a checker, an interactor or an input validator.
#[derive(Clone, Debug, PartialEq)]
pub struct Tool {
    /// Its path below the problem.
    pub name: String,
    pub source: Source,
    /// A validator may have none: it then passes an input with exit code 0 or 42.
    pub protocol: Option<Protocol>,
    /// The score with which a checker says "wholly right".
    pub full_score: Option<f64>,
}

/// A program to be judged, and how to build and call it.
#[derive(Clone, Debug, PartialEq)]
pub struct Solution {
    pub name: String,
    pub source: Source,
    pub args: Vec<String>,
    pub language: Option<String>,
    pub entry: Option<String>,
}

impl Solution {
    pub fn new(name: impl Into<String>, source: Source) -> Self {
        Self {
            name: name.into(),
            source,
            args: Vec::new(),
            language: None,
            entry: None,
        }
    }
}

/// A solution that the problem ships, with what is expected of it.
#[derive(Clone, Debug)]
pub struct Declared {
    pub solution: Solution,
    pub expectations: Vec<Expectation>,
    /// Names its mistake, for submissions that fail as it does.
    pub hint: Option<String>,
}

#[derive(Clone, Debug, Default)]
pub struct Expectation {
    /// The cases or folders that it is about; all without one.
    pub cases: Option<GlobMatcher>,
    /// Some case must get one of these; empty asks for none.
    pub required: Vec<Verdict>,
    /// Every case must get one of these; empty permits all.
    pub permitted: Vec<Verdict>,
    /// The lowest and the highest.
    pub score: Option<(f64, f64)>,
    /// The problem's grader accepts it, with less than the best score.
    pub partial: bool,
    /// The checker must say this of some case.
    pub message: Option<String>,
    /// Its times bound the time limit from below.
    pub bounds_limit: bool,
}

impl Expectation {
    pub fn covers(&self, case: &str) -> bool {
        let matches = |glob: &GlobMatcher| {
            glob.is_match(case) || folders_of(case).any(|folder| glob.is_match(folder))
        };
        self.cases.as_ref().is_none_or(matches)
    }

    pub fn is_right(&self) -> bool {
        self.cases.is_none() && self.permitted == [Verdict::Ac]
    }
}

#[derive(Clone, Debug)]
pub struct Probe {
    pub case: Case,
    /// With an output, the checker is tested; without one, the validators.
    pub output: Option<PathBuf>,
    pub is_valid: bool,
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

    /// The built-in solver that is its reference, and that knows its inputs.
    pub fn solver(&self) -> Option<&'static Solver> {
        match &self.reference.as_ref()?.source {
            Source::Builtin(name) => solvers::find(name).ok(),
            _ => None,
        }
    }

    /// The folder or zip, for commands that are shown.
    pub fn origin(&self) -> &std::path::Path {
        self.archive.as_ref().unwrap_or(&self.folder)
    }

    /// Whether a case cannot be judged without its expected file.
    pub fn needs_expected(&self) -> bool {
        self.interactor.is_none()
    }
}
