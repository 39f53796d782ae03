//! Reads what a run of tests reports. Only a record that says so is a pass; an exit code never is.

use std::collections::HashMap;

use quick_xml::events::{BytesStart, Event};

use crate::config::{ReportFormat, Runner};

#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    pub status: Status,
    pub id: String,
    pub name: String,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Status {
    Passed,
    Failed,
    Skipped,
    /// It is about no one test: the tests could not be loaded.
    Error,
}

/// A report that was cut short gives the records that are whole. Repeated names get a number.
pub fn read(report: &str, runner: &Runner) -> Vec<Record> {
    let mut records = match runner {
        Runner::Framework(_) => report.lines().filter_map(own).collect(),
        Runner::Command {
            report: ReportFormat::Tap,
            ..
        } => tap(report),
        Runner::Command {
            report: ReportFormat::JunitXml,
            ..
        } => junit_xml(report),
    };
    let mut seen = HashMap::new();
    for record in &mut records {
        let count = *seen
            .entry(record.name.clone())
            .and_modify(|count| *count += 1)
            .or_insert(1);
        if count > 1 {
            record.name += &format!(" #{count}");
            if matches!(runner, Runner::Command { .. }) {
                record.id.clone_from(&record.name);
            }
        }
    }
    records
}

impl Record {
    fn new(status: Status, name: &str) -> Self {
        Self {
            status,
            id: name.to_owned(),
            name: name.to_owned(),
            message: String::new(),
        }
    }
}

/// A line of one of our drivers: status, id, name and message, with tabs between them.
fn own(line: &str) -> Option<Record> {
    let unescape = |field: &str| {
        let pieces = field
            .split(r"\\")
            .map(|piece| piece.replace(r"\n", "\n").replace(r"\t", "\t"));
        Vec::from_iter(pieces).join(r"\")
    };
    let [status, id, name, message] = Vec::from_iter(line.split('\t').map(unescape))
        .try_into()
        .ok()?;
    let status = match &*status {
        "ok" => Status::Passed,
        "fail" => Status::Failed,
        "skip" => Status::Skipped,
        _ => Status::Error,
    };
    Some(Record {
        status,
        id,
        name,
        message,
    })
}

/// Indented lines are subtests or diagnostics, and belong to the failure before them.
fn tap(report: &str) -> Vec<Record> {
    let mut records: Vec<Record> = Vec::new();
    for line in report.lines() {
        let (status, rest) = match (line.strip_prefix("ok"), line.strip_prefix("not ok")) {
            (Some(rest), _) if rest.is_empty() || rest.starts_with(' ') => (Status::Passed, rest),
            (_, Some(rest)) => (Status::Failed, rest),
            _ => {
                if let Some(last) = records.last_mut()
                    && last.status == Status::Failed
                    && line.starts_with(['#', ' '])
                {
                    last.message += &format!("{}\n", line.trim_start_matches(['#', ' ']));
                }
                continue;
            }
        };
        let is_directive = |(_, words): &(&str, &str)| {
            let first = words
                .split_whitespace()
                .next()
                .unwrap_or_default()
                .to_lowercase();
            ["skip", "skipped", "todo"].contains(&first.trim_end_matches(':'))
        };
        let mut splits = rest
            .match_indices(" #")
            .map(|(at, _)| (&rest[..at], &rest[at + 2..]));
        let before_directive = splits.find(is_directive).map(|(title, _)| title);
        let (title, is_skipped) = (before_directive.unwrap_or(rest), before_directive.is_some());
        let description = title
            .trim()
            .trim_start_matches(|c: char| c.is_ascii_digit())
            .trim_start_matches([' ', '-']);
        let name = if description.is_empty() {
            &(records.len() + 1).to_string()
        } else {
            description
        };
        records.push(Record::new(
            if is_skipped { Status::Skipped } else { status },
            name,
        ));
    }
    records
}

fn junit_xml(report: &str) -> Vec<Record> {
    let (mut reader, mut records, mut open) = (
        quick_xml::Reader::from_str(report),
        Vec::new(),
        None::<Record>,
    );
    reader.config_mut().expand_empty_elements = true;
    loop {
        match reader.read_event() {
            Ok(Event::Start(tag)) => match (tag.name().as_ref(), &mut open) {
                (b"testcase", _) => {
                    let parts = ["classname", "name"].map(|key| attribute(&tag, key));
                    let status = if attribute(&tag, "status") == "notrun" {
                        Status::Skipped
                    } else {
                        Status::Passed
                    };
                    open = Some(Record::new(status, parts.join(".").trim_matches('.')));
                }
                (b"failure" | b"error", Some(record)) => {
                    (record.status, record.message) = (Status::Failed, attribute(&tag, "message"))
                }
                (b"skipped", Some(record)) => record.status = Status::Skipped,
                _ => {}
            },
            Ok(Event::End(tag)) if tag.name().as_ref() == b"testcase" => {
                records.extend(open.take())
            }
            Ok(Event::Eof) | Err(_) => return records,
            Ok(_) => {}
        }
    }
}

fn attribute(tag: &BytesStart, key: &str) -> String {
    let value = || {
        Some(
            tag.try_get_attribute(key)
                .ok()??
                .normalized_value(Default::default())
                .ok()?
                .into_owned(),
        )
    };
    value().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;
    use Status::{Failed, Passed, Skipped};

    fn statuses(report: &str, format: ReportFormat) -> Vec<(String, Status)> {
        let runner = Runner::Command {
            words: Vec::new(),
            report: format,
            select: Vec::new(),
        };
        read(report, &runner)
            .into_iter()
            .map(|record| (record.name, record.status))
            .collect()
    }

    #[test]
    fn in_tap_a_skip_a_todo_and_a_subtest_are_no_passes() {
        let report = "1..5\nok 1 - a\nnot ok 2 a\n    ok 1 - inner\nok 3 - b # SKIP\nnot ok 4 - c \
                      # TODO\nokay\nok 5\nok 6 - d #1\n";
        let expected = [
            ("a", Passed),
            ("a #2", Failed),
            ("b", Skipped),
            ("c", Skipped),
            ("5", Passed),
            ("d #1", Passed),
        ];
        assert_eq!(
            statuses(report, ReportFormat::Tap),
            expected.map(|(name, status)| (name.to_owned(), status))
        );
    }

    #[test]
    fn in_xml_only_a_whole_case_with_nothing_against_it_passes() {
        let report = r#"<testsuite><testcase classname="S" name="a&amp;b"/><testcase name="c"><error message="x"/></testcase>
            <testcase name="d"><skipped/></testcase><testcase name="e" status="notrun"/><testcase name="cut">"#;
        let expected = [
            ("S.a&b", Passed),
            ("c", Failed),
            ("d", Skipped),
            ("e", Skipped),
        ];
        assert_eq!(
            statuses(report, ReportFormat::JunitXml),
            expected.map(|(name, status)| (name.to_owned(), status))
        );
    }
}
