//! The report. Its JSON is a contract: fields may be added, never changed or removed.
//!
//! Text here is raw, control characters included. Each view escapes it for its own medium.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Cluster, Limits, Sandbox, Scheme, ShardInfo, Student, SuspectCase, Verdict};

pub const SCHEMA: u32 = 1;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Report {
    pub schema: u32,
    /// False when the run was interrupted.
    pub complete: bool,
    pub sandbox: Sandbox,
    #[serde(default)]
    pub command: ReportKind,
    #[serde(default)]
    pub problems: Vec<ProblemInfo>,
    pub results: Vec<SubmissionResult>,
    /// What was not understood, or was chosen on the user's behalf. For staff only.
    #[serde(default)]
    pub warnings: Vec<String>,
    /// Largest first within each problem. For staff only.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub clusters: Vec<Cluster>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub suspect_cases: Vec<SuspectCase>,
    /// What `verify` looked at.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub checks: Vec<Check>,
    /// Present when this is one shard's part of a report.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shard: Option<ShardInfo>,
}

/// One question about a problem. It is answered well when there are no faults.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Check {
    pub problem: String,
    pub name: String,
    pub faults: Vec<String>,
    /// Where it stands among the checks of a whole run.
    pub place: usize,
}

impl Check {
    pub fn verdict(&self) -> Verdict {
        if self.faults.is_empty() {
            Verdict::Ac
        } else {
            Verdict::Wa
        }
    }
}

/// The command that judged.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ReportKind {
    #[default]
    Run,
    Grade,
    Verify,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ProblemInfo {
    pub name: String,
    pub title: String,
    pub limits: Limits,
    pub scheme: Scheme,
    pub cases: Vec<CaseInfo>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct CaseInfo {
    pub name: Arc<str>,
    /// Students see nothing of this case but that it passed or failed.
    pub hidden: bool,
    pub input_bytes: u64,
}

/// One submission on one problem.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SubmissionResult {
    pub submission: String,
    pub problem: String,
    pub verdict: Verdict,
    pub score: f64,
    pub max_score: f64,
    /// Likely causes of the failures. Safe to show to the author.
    #[serde(default)]
    pub hints: Vec<String>,
    /// Why nothing ran: the compiler's words for `CE`, the fault for `JE`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub language: Option<String>,
    /// The problem's limits, with the language's allowance.
    #[serde(default)]
    pub limits: Limits,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub student: Option<Student>,
    /// What was handed in was refused or not understood, for the reason in `message`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub needs_review: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sources: Vec<SourceText>,
    pub cases: Vec<CaseResult>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SourceText {
    pub name: String,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CaseResult {
    pub name: Arc<str>,
    pub verdict: Verdict,
    /// One line on why it failed. It may quote the case or the output.
    pub message: Option<String>,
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
    /// For `WA`: equal for outputs that have the same words. Absent for a large output.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub output_digest: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub detail: Option<Box<Detail>>,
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
    /// The start of the input.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub input: String,
    /// The start of the output, where there is no `difference` to show it.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub output: String,
    /// The start and the end of standard error.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub stderr: String,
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

impl Report {
    /// A complete report with nothing in it yet.
    pub fn new(command: ReportKind, sandbox: Sandbox) -> Self {
        Self {
            schema: SCHEMA,
            complete: true,
            sandbox,
            command,
            problems: Vec::new(),
            results: Vec::new(),
            warnings: Vec::new(),
            clusters: Vec::new(),
            suspect_cases: Vec::new(),
            checks: Vec::new(),
            shard: None,
        }
    }

    /// Each student's results. In a report of `grade` they stand together, in problem order.
    pub fn by_submission(&self) -> impl Iterator<Item = &[SubmissionResult]> {
        self.results.chunk_by(|a, b| a.submission == b.submission)
    }

    pub fn problem(&self, name: &str) -> Option<&ProblemInfo> {
        self.problems.iter().find(|problem| problem.name == name)
    }
}

impl SubmissionResult {
    pub fn slowest_ms(&self) -> f64 {
        self.cases
            .iter()
            .map(|case| case.cpu_ms)
            .fold(0.0, f64::max)
    }

    /// A result with no cases and no points yet.
    pub fn new(submission: &str, problem: &str, verdict: Verdict) -> Self {
        Self {
            submission: submission.to_owned(),
            problem: problem.to_owned(),
            verdict,
            score: 0.0,
            max_score: 0.0,
            hints: Vec::new(),
            message: None,
            language: None,
            limits: Limits::default(),
            student: None,
            needs_review: false,
            sources: Vec::new(),
            cases: Vec::new(),
        }
    }
}

impl CaseResult {
    /// A result without measurements.
    pub fn new(name: &Arc<str>, verdict: Verdict, message: Option<String>) -> Self {
        Self {
            name: Arc::clone(name),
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
            output_digest: None,
            detail: None,
        }
    }
}
