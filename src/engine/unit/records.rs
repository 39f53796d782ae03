//! Reads what a run of tests reports. Only a record that says so is a pass; an exit code never is.

use std::collections::HashMap;

use quick_xml::events::{BytesStart, Event};

use crate::problem::config::{ReportFormat, Runner};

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
        Runner::Command { report: ReportFormat::Tap, .. } => tap(report),
        Runner::Command { report: ReportFormat::JunitXml, .. } => junit_xml(report),
    };
    let (mut names, mut ids) = (HashMap::new(), HashMap::new());
    for record in &mut records {
        // In a case's name, a slash would begin a group.
        record.name = record.name.replace('/', "_");
        number_if_repeated(&mut record.name, &mut names);
        if matches!(runner, Runner::Command { .. }) {
            number_if_repeated(&mut record.id, &mut ids);
        }
    }
    records
}

fn number_if_repeated(name: &mut String, seen: &mut HashMap<String, usize>) {
    let count = seen.entry(name.clone()).or_default();
    *count += 1;
    if *count > 1 {
        *name += &format!(" #{count}");
    }
}

impl Record {
    fn new(status: Status, name: &str) -> Self {
        Self { status, id: name.to_owned(), name: name.to_owned(), message: String::new() }
    }
}

/// A line of one of our drivers: status, id, name and message, with tabs between them.
fn own(line: &str) -> Option<Record> {
    let unescape = |field: &str| {
        let pieces =
            field.split(r"\\").map(|piece| piece.replace(r"\n", "\n").replace(r"\t", "\t"));
        Vec::from_iter(pieces).join(r"\")
    };
    let [status, id, name, message] =
        Vec::from_iter(line.split('\t').map(unescape)).try_into().ok()?;
    let status = match &*status {
        "ok" => Status::Passed,
        "fail" => Status::Failed,
        "skip" => Status::Skipped,
        _ => Status::Error,
    };
    Some(Record { status, id, name, message })
}

/// Other lines that begin with a blank or `#` are diagnostics, and belong to the failure before them.
fn tap(report: &str) -> Vec<Record> {
    let mut records: Vec<Record> = Vec::new();
    // The last test's number, and the place of each test of the present plan.
    let (mut number, mut places) = (0usize, HashMap::new());
    for line in report.lines() {
        let due = number.saturating_add(1);
        if line.starts_with("1..") {
            (number, places) = (0, HashMap::new());
        } else if let Some((status, rest)) = tap_result(line, due) {
            let (stated, description, is_skipped) = tap_title(rest);
            number = stated.unwrap_or(due);
            let bare = number.to_string();
            let name = if description.is_empty() { &bare } else { description };
            let record = Record::new(if is_skipped { Status::Skipped } else { status }, name);
            // The script has the last word on a test that the code under test spoke of first.
            let is_same = |&at: &usize| [name, &bare].contains(&&*records[at].name);
            match places.get(&number).copied().filter(is_same) {
                Some(at) if stated.is_some() => records[at] = record,
                Some(_) => {}
                None => {
                    places.insert(number, records.len());
                    records.push(record);
                }
            }
        } else if let Some(last) = records.last_mut()
            && last.status == Status::Failed
            && line.starts_with(['#', ' '])
        {
            last.message += &format!("{}\n", line.trim_start_matches(['#', ' ']));
        }
    }
    records
}

/// The code under test may have left a line unfinished, so the result that is due counts after other text too.
fn tap_result(line: &str, due: usize) -> Option<(Status, &str)> {
    let is_result =
        |text: &str| text == "ok" || ["ok ", "not ok"].iter().any(|word| text.starts_with(word));
    if line.starts_with("  ") && is_result(line.trim_start()) {
        // It is a subtest's.
        return None;
    }
    let is_numbered =
        |rest: &str| rest.split(' ').nth(1).is_some_and(|word| word.parse::<usize>().is_ok());
    let at_start = line.find("ok").filter(|_| is_result(line));
    let later = format!("{line} ").find(&format!("ok {due} "));
    let at = at_start.filter(|&at| is_numbered(&line[at..])).or(later).or(at_start)?;
    let status = if line[..at].ends_with("not ") { Status::Failed } else { Status::Passed };
    Some((status, &line[at + "ok".len()..]))
}

/// What follows `ok`: the test's number, its description, and whether a directive sets it aside.
fn tap_title(rest: &str) -> (Option<usize>, &str, bool) {
    let is_directive = |&(at, _): &(usize, &str)| {
        let first = rest[at + 2..].split_whitespace().next().unwrap_or_default();
        ["skip", "skipped", "todo"].contains(&first.to_lowercase().trim_end_matches(':'))
    };
    let directive = rest.match_indices(" #").find(is_directive);
    let title = directive.map_or(rest, |(at, _)| &rest[..at]).trim();
    let words = title.trim_start_matches(|c: char| c.is_ascii_digit());
    let number = title[..title.len() - words.len()].parse().ok();
    (number, words.trim_start_matches([' ', '-']), directive.is_some())
}

fn junit_xml(report: &str) -> Vec<Record> {
    let (mut reader, mut records, mut open) =
        (quick_xml::Reader::from_str(report), Vec::new(), None::<Record>);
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
        let runner = Runner::Command { words: Vec::new(), report: format, select: Vec::new() };
        read(report, &runner).into_iter().map(|record| (record.name, record.status)).collect()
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
    fn in_tap_what_the_tested_code_prints_neither_hides_a_result_nor_replaces_one() {
        let report = "1..5\n x=3 ok 1 - a\n#4not ok 2 - b\nok\nok\nnot ok 3\nlook 9 \nok 4 - c/d\nok so farok 5 - c_d\n";
        let expected =
            [("a", Passed), ("b", Failed), ("3", Failed), ("c_d", Passed), ("c_d #2", Passed)];
        assert_eq!(
            statuses(report, ReportFormat::Tap),
            expected.map(|(name, status)| (name.to_owned(), status))
        );
    }

    #[test]
    fn in_xml_only_a_whole_case_with_nothing_against_it_passes() {
        let report = r#"<testsuite><testcase classname="S" name="a&amp;b"/><testcase name="c"><error message="x"/></testcase>
            <testcase name="d"><skipped/></testcase><testcase name="e" status="notrun"/><testcase name="cut">"#;
        let expected = [("S.a&b", Passed), ("c", Failed), ("d", Skipped), ("e", Skipped)];
        assert_eq!(
            statuses(report, ReportFormat::JunitXml),
            expected.map(|(name, status)| (name.to_owned(), status))
        );
    }
}
