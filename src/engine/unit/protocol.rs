//! What a run of tests reports, and how casejudge talks with its own drivers.
//!
//! A driver reads `key=value` pairs, each ended by a zero byte: a test's `limit` in seconds, each
//! `file` of the teacher's, those `named` one by one, the places of the `work`, each `arg`, and the
//! tests to run `only`. `package` names a top folder that is one, and `share` asks for
//! [`Status::Shared`]. Before any student's code runs, the driver prints `casejudge TOKEN`. Each record
//! is then a line of that token and JSON, so nothing that the student prints is read as one.

use serde::Deserialize;

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Record {
    pub status: Status,
    /// That of a test begins with those of the files, classes and groups that hold it.
    pub id: String,
    /// What holds the test, ready to stand before its name.
    pub within: String,
    /// It is empty for what is no test.
    pub name: String,
    /// The name of its function, or its bare title.
    pub short: String,
    pub message: String,
    pub trace: String,
    pub printed: String,
    pub expected: String,
    pub actual: String,
    pub weight: Option<f64>,
    /// The part of its weight that the test awards.
    pub score: Option<f64>,
    pub hidden: bool,
    /// How many subtests were skipped.
    pub skips: u32,
    pub cpu_ms: f64,
    pub wall_ms: f64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    #[default]
    Passed,
    Skipped,
    Failed,
    /// An exception came from the student's code.
    Raised,
    /// The student's code has a syntax error.
    Unbuilt,
    Slow,
    /// Whatever ends the process now is charged to this id.
    Begun,
    /// Evidence that a pass was not earned.
    Doubt,
    /// Work that is the same in every run. Later runs are given the id and the message as a pair.
    Shared,
    Ended,
}

impl Record {
    pub fn new(status: Status, id: impl Into<String>) -> Self {
        Self { status, id: id.into(), ..Self::default() }
    }
}

impl Status {
    pub fn is_failure(self) -> bool {
        matches!(self, Self::Failed | Self::Raised | Self::Unbuilt | Self::Slow)
    }
}

pub fn pair(key: &str, value: impl std::fmt::Display) -> String {
    format!("{key}={value}\0")
}

pub fn read(output: &str) -> Vec<Record> {
    let mut lines = output.lines();
    let Some(token) = lines.find_map(|line| line.strip_prefix("casejudge ")) else {
        return Vec::new();
    };
    let mut records = Vec::<Record>::new();
    for line in lines {
        if let Some(json) = line.strip_prefix(token) {
            records.extend(serde_json::from_str(json).ok());
        } else if line.starts_with("Timeout (") {
            // Python's last resort against a call that never returns.
            let open = records.iter().rfind(|record| record.status == Status::Begun);
            records.push(Record::new(Status::Slow, open.map_or("", |open| &open.id)));
        }
    }
    records
}

/// Whether `id` is `outer`, or goes on from it with a new word.
pub fn lies_within(id: &str, outer: &str) -> bool {
    let goes_on = |rest: &str| rest.starts_with(|c: char| c.is_alphanumeric() || c == '_');
    outer.is_empty() || id.strip_prefix(outer).is_some_and(|rest| !goes_on(rest))
}
