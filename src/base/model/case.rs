//! What became of one case. The cache and the report store it as it is, so fields may only be added.
//!
//! Text here is raw, control characters included. Each view escapes it for its own medium.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{CaseId, Cause, Limits, Reason, Verdict};

/// A file that lasts for as long as something refers to it.
pub type Kept = Arc<tempfile::TempPath>;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CaseResult {
    pub name: CaseId,
    pub verdict: Verdict,
    /// One line on why it failed. It may quote the case or the output.
    pub message: Option<Reason>,
    pub cached: bool,
    pub cpu_ms: f64,
    pub wall_ms: f64,
    pub memory_bytes: u64,
    pub exit_code: Option<i32>,
    pub signal: Option<i32>,
    /// A checker's partial score.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub credit: Option<Credit>,
    /// It was narrowly over the time limit beside other work, and was run again alone.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub rerun_alone: bool,
    /// Two runs of it disagreed.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub unstable: bool,
    /// What it was held to, where that is not the problem's limits.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub limits: Option<Limits>,
    /// The program ended while processes that it had started were still running.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub left_running: bool,
    /// It was judged on a copy of the input with plain line ends and encoding.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub clean_input: bool,
    /// For `WA`: equal for outputs that have the same words. Absent for a large output.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub output_digest: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub detail: Option<Box<Detail>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cause: Option<Box<Cause>>,
    /// The whole output, where it was asked for.
    #[serde(skip)]
    pub output: Option<Kept>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Credit {
    /// A part of the case's worth, from 0 to 1.
    Fraction(f64),
    /// Points on the problem's own scale.
    Points(f64),
}

/// What explains a failure. An empty text was not recorded.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Detail {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub difference: Option<Difference>,
    /// How the output differs as a whole, such as in order only. It quotes neither side.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub hint: String,
    /// How many lines of the expected text and of the output follow the difference's windows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lines_after: Option<[u64; 2]>,
    /// The start of the expected text, where there is no `difference` to show it.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub expected: String,
    /// The case's arguments, as a shell would take them.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub arguments: String,
    /// The name and the start of the first few files that the program was given.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<(String, String)>,
    #[serde(skip_serializing_if = "is_zero")]
    pub input_bytes: u64,
    #[serde(skip_serializing_if = "is_zero")]
    pub output_bytes: u64,
    /// The start of the input.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub input: String,
    /// The start of the output, where there is no `difference` to show it.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub output: String,
    /// The start and the end of standard error.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub stderr: String,
    /// What the program printed during a unit test.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub printed: String,
    /// The output was right, and the run failed only in how it ended.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_output_right: bool,
    /// A checker's words for staff. Never shown to students.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub staff_message: String,
    /// An interactive run: `<` starts the interactor's lines and `>` the program's.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub transcript: String,
    /// The input file, as the user named it. Never shown to students.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub input_path: String,
    /// The shell command that runs this case again. Never shown to students.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub rerun: String,
}

fn is_zero(size: &u64) -> bool {
    *size == 0
}

/// The first difference, with a few short lines of each side around it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Difference {
    /// In the program's output, from 1.
    pub line: u64,
    pub column: u64,
    pub expected: Window,
    pub actual: Window,
    pub marks: Marks,
}

/// What a view may mark as wrong in a [`Difference`], given what the comparison forgives.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Marks {
    /// Whatever differs.
    #[default]
    Text,
    /// Words that differ, but no white space.
    Words,
    /// Only the first difference: later ones may be within a tolerance, or in letter case.
    First,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Window {
    pub first_line: u64,
    /// `…` stands where a long line was cut.
    pub lines: Vec<String>,
    /// The index in `lines` of the one that differs; past the last when this side ended before it.
    pub focus: usize,
    /// The bytes of that line that come before the difference.
    pub offset: usize,
    /// Nothing follows these lines.
    pub ends: bool,
}

impl CaseResult {
    /// A result without measurements.
    pub fn new(name: &CaseId, verdict: Verdict, message: Option<Reason>) -> Self {
        Self {
            name: name.clone(),
            verdict,
            message,
            cached: false,
            cpu_ms: 0.0,
            wall_ms: 0.0,
            memory_bytes: 0,
            exit_code: None,
            signal: None,
            credit: None,
            rerun_alone: false,
            unstable: false,
            limits: None,
            left_running: false,
            clean_input: false,
            output_digest: None,
            detail: None,
            cause: None,
            output: None,
        }
    }

    pub fn skipped(name: &CaseId) -> Self {
        Self::new(name, Verdict::Skip, None)
    }

    /// Its message in words; empty without one.
    pub fn words(&self) -> String {
        self.message.as_ref().map(Reason::to_string).unwrap_or_default()
    }

    pub fn stderr(&self) -> &str {
        self.detail.as_ref().map_or("", |detail| &detail.stderr)
    }
}
