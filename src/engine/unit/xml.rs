//! Reads JUnit's XML. A report that was cut short gives the cases that are whole.

use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};

use super::protocol::{Record, Status};
use crate::base::text::lossy;

pub fn read(report: &str) -> Vec<Record> {
    // What the program printed before the report may hold a `<` of its own.
    let start = report.find("<?xml").or(report.find("<testsuite")).unwrap_or(0);
    let mut reader = quick_xml::Reader::from_str(&report[start..]);
    reader.config_mut().expand_empty_elements = true;
    let (mut records, mut suites, mut open) = (Vec::new(), Vec::new(), None::<Record>);
    while let Ok(event) = reader.read_event() {
        match event {
            Event::Start(tag) => match (tag.name().as_ref(), &mut open) {
                (b"testsuite", _) => suites.push(attribute(&tag, "name")),
                (b"testcase", _) => open = Some(case(&tag, &suites)),
                (b"skipped", Some(record)) => record.status = Status::Skipped,
                // A test that is still to do may fail.
                (b"failure" | b"error", Some(record)) if record.status != Status::Skipped => {
                    record.status = Status::Failed;
                    let body = reader.read_text(tag.name()).map(|body| text(&lossy(&body)));
                    let (body, message) = (body.unwrap_or_default(), attribute(&tag, "message"));
                    // Catch2's message is the bare expression, and the values are in the body.
                    let says_more = body.contains(&message) && !body.contains("\n    at ");
                    if record.trace.is_empty() {
                        record.message =
                            if says_more || message.is_empty() { body.clone() } else { message };
                    }
                    record.trace += &(body + "\n");
                }
                (b"failure" | b"error", None) => {
                    let failure = Record::new(Status::Failed, suites.join("/"));
                    records.push(Record { message: attribute(&tag, "message"), ..failure });
                }
                _ => {}
            },
            Event::End(tag) if tag.name().as_ref() == b"testcase" => records.extend(open.take()),
            Event::End(tag) if tag.name().as_ref() == b"testsuite" => drop(suites.pop()),
            Event::Eof => break,
            _ => {}
        }
    }
    records
}

fn case(tag: &BytesStart, suites: &[String]) -> Record {
    let [class, name, status] = ["classname", "name", "status"].map(|key| attribute(tag, key));
    let within = match &*class {
        // Node calls every class so, and jest repeats the name.
        "test" => suites.iter().map(|suite| format!("{suite} > ")).collect(),
        _ if class.is_empty() || class == name => String::new(),
        _ => class + ".",
    };
    let status = if status == "notrun" { Status::Skipped } else { Status::Passed };
    let (id, name) = (format!("{within}{name}"), name.trim().to_owned());
    Record { status, id, within, short: name.clone(), name, ..Record::default() }
}

fn text(body: &str) -> String {
    let data = body.trim().strip_prefix("<![CDATA[").and_then(|data| data.strip_suffix("]]>"));
    data.map_or_else(|| unescape(body.trim()).unwrap_or(body.into()).into(), Into::into)
}

fn attribute(tag: &BytesStart, key: &str) -> String {
    let found = tag.try_get_attribute(key).ok().flatten();
    let value =
        found.and_then(|found| Some(found.normalized_value(Default::default()).ok()?.into_owned()));
    value.unwrap_or_default()
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_a_whole_case_with_nothing_against_it_passes() {
        let report = r#"1 < 2 <testsuite name="s"><testcase classname="S" name="a&amp;b"/><testcase name="c"><error>1 &lt; 0</error></testcase>
            <testcase classname="test" name="d"><skipped/><failure/></testcase><testcase name="e" status="notrun"/><testcase name="cut">"#;
        let show =
            |record: super::Record| format!("{}={:?}{}", record.id, record.status, record.message);
        let shown = Vec::from_iter(super::read(report).into_iter().map(show));
        assert_eq!(shown, ["S.a&b=Passed", "c=Failed1 < 0", "s > d=Skipped", "e=Skipped"]);
    }
}
