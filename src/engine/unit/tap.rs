//! Reads TAP, in a stream that the code under test may print into.

use std::sync::LazyLock;

use regex::Regex;

use super::protocol::{Record, Status};

static RESULT: LazyLock<Regex> = LazyLock::new(|| {
    let duration = r"(?: # time=\S+| \([\d.]+ ?m?s\)| (?:# )?in \d+ ?ms)?";
    let pattern = format!(r"(not )?ok(?: (\d+))?( .*?)??{duration}( # *(?i:skip|todo).*)?\s*$");
    Regex::new(&pattern).expect("a fixed pattern")
});

struct Point {
    record: Record,
    depth: usize,
    number: Option<usize>,
    /// It follows other text on its line, as it does when the program left a line unfinished.
    is_inline: bool,
}

pub fn read(report: &str) -> Vec<Record> {
    let has_subtests = report.contains("# Subtest") || report.contains("\n    1..");
    // Such a writer makes a comment of what the program prints.
    let is_strict = report.starts_with("TAP version");
    let (mut points, mut announced, mut due) = (Vec::<Point>::new(), Vec::new(), 1);
    let mut lines = report.lines().peekable();
    while let Some(line) = lines.next() {
        let words = line.trim_start();
        let depth = if has_subtests { (line.len() - words.len()) / 4 } else { 0 };
        if let Some(title) = words.strip_prefix("# Subtest: ") {
            announced.truncate(depth);
            announced.push(title);
        } else if line.starts_with("1..") {
            due = 1;
        } else if let Some(mut point) = point(words, depth, due)
            && !(is_strict && words.starts_with("# "))
        {
            let mut said = Vec::new();
            if lines.next_if(|line| line.trim() == "---").is_some() {
                let is_inside = |line: &&str| line.is_empty() || line.starts_with(' ');
                while let Some(line) = lines.next_if(is_inside).filter(|line| line.trim() != "...")
                {
                    said.push(line);
                }
                explain(&mut point.record, &said.join("\n"));
            } else {
                let comments =
                    lines.clone().take(20).map_while(|line| line.trim().strip_prefix('#'));
                said.extend(
                    comments.take_while(|line| !line.starts_with(" Subtest")).map(str::trim),
                );
                point.record.message = said.join("\n");
            }
            due = if depth == 0 { point.number.map_or(due, |n| n.saturating_add(1)) } else { due };
            announced.truncate(depth);
            close(&mut points, point);
        }
    }
    // The run ended within these.
    for (depth, title) in announced.into_iter().enumerate().rev() {
        adopt(&mut points, depth, &title.replace(r"\#", "#"));
    }
    let numbers = points.iter().filter(|point| !point.is_inline).flat_map(|point| point.number);
    let numbers = std::collections::HashSet::<usize>::from_iter(numbers);
    points.retain(|point| match point.number {
        Some(number) => !point.is_inline || !numbers.contains(&number),
        None => numbers.is_empty(),
    });
    let record = |(at, Point { mut record, .. }): (usize, Point)| {
        if record.id.is_empty() {
            (record.id, record.name) = ((at + 1).to_string(), (at + 1).to_string());
        }
        record
    };
    points.into_iter().enumerate().map(record).collect()
}

fn point(words: &str, depth: usize, due: usize) -> Option<Point> {
    let at_start = words.starts_with("ok") || words.starts_with("not ok");
    let numbered =
        words.find(&format!("ok {due}")).map(|at| words[..at].trim_end_matches("not ").len());
    let start = match RESULT.captures(words).filter(|_| at_start) {
        Some(found) if found.get(2).is_some() || numbered.is_none() => found.get(0)?.start(),
        _ => numbered?,
    };
    let found = RESULT.captures(&words[start..])?;
    let number = found.get(2).and_then(|number| number.as_str().parse().ok());
    let title = found.get(3).map_or("", |title| title.as_str().trim_start_matches([' ', '-']));
    let name = match title.trim() {
        "" => found.get(2).map_or("", |number| number.as_str()).to_owned(),
        title => title.replace(r"\#", "#"),
    };
    let status = match (found.get(4), found.get(1)) {
        (Some(_), _) => Status::Skipped,
        (_, Some(_)) => Status::Failed,
        _ => Status::Passed,
    };
    let record =
        Record { status, id: name.clone(), short: name.clone(), name, ..Record::default() };
    (start == 0 || number == Some(due)).then_some(Point {
        record,
        depth,
        number,
        is_inline: start > 0,
    })
}

/// Puts the points that lie deeper under this title, and returns where they begin.
fn adopt(points: &mut [Point], depth: usize, title: &str) -> usize {
    let first = points.iter().rposition(|point| point.depth <= depth).map_or(0, |at| at + 1);
    for child in &mut points[first..] {
        child.depth = depth;
        child.record.id.insert_str(0, &format!("{title}/"));
        child.record.within.insert_str(0, &format!("{title} > "));
    }
    first
}

/// A point with subtests is no test itself. It is kept only for a failure that none of them has.
fn close(points: &mut Vec<Point>, mut point: Point) {
    let first = adopt(points, point.depth, &point.record.id);
    if first < points.len() {
        point.record.name.clear();
        let is_told = points[first..].iter().any(|child| child.record.status == Status::Failed);
        if is_told || point.record.status != Status::Failed {
            return;
        }
    }
    points.push(point);
}

fn explain(record: &mut Record, yaml: &str) {
    if record.status != Status::Failed {
        return;
    }
    let Ok(serde_json::Value::Object(block)) = serde_saphyr::from_str(yaml) else {
        return record.trace = yaml.to_owned();
    };
    let field = |keys: &[&str]| match keys.iter().find_map(|key| block.get(*key)) {
        Some(serde_json::Value::String(text)) => text.clone(),
        other => other.map(ToString::to_string).unwrap_or_default(),
    };
    record.message = field(&["error", "message"]);
    record.expected = field(&["expected", "wanted"]);
    record.actual = field(&["actual", "found"]);
    let frames = field(&["stack"]);
    record.trace =
        format!("{}: {}", field(&["name"]), record.message).trim_start_matches(": ").into();
    record.trace.extend(frames.lines().map(|frame| format!("\n    at {frame}")));
}

#[cfg(test)]
mod tests {
    fn read(report: &str) -> String {
        let show = |record: super::Record| format!("{}={:?}", record.id, record.status);
        Vec::from_iter(super::read(report).into_iter().map(show)).join(" ")
    }

    #[test]
    fn directives_and_durations_are_no_part_of_a_title() {
        let report = "1..6\nok 1 - a # time=3.1ms\nnot ok 2 b (12ms)\nok 3 - c # SKIP no\nnot ok 4 - d # TODO\nokay\nok 5\nok 6 - e #1 in 4ms\n";
        assert_eq!(read(report), "a=Passed b=Failed c=Skipped d=Skipped 5=Passed e #1=Passed");
    }

    #[test]
    fn what_the_program_prints_neither_hides_a_result_nor_makes_one() {
        let report = "1..5\n x=3 ok 1 - a\n#4not ok 2 - b\nok\nlook 3 \nnot ok 3\nlook 9 \nok 4 - c\nok so farok 5 - d\n";
        assert_eq!(read(report), "a=Passed b=Failed 3=Failed c=Passed d=Passed");
        assert_eq!(read("TAP version 13\n# ok 1 - a\n# Subtest: book 1 a\n"), "");
    }

    #[test]
    fn subtests_are_the_tests_and_a_parents_own_failure_is_kept() {
        let report = "# Subtest: a\n    ok 1 - x\n    not ok 2 - y\n      ---\n      error: |-\n        ok 3 - z\n      ...\nnot ok 1 - a\n\
                      # Subtest: b\n    ok 1 - x\nnot ok 2 - b\n# Subtest: cut\n    ok 1 - x\n";
        assert_eq!(read(report), "a/x=Passed a/y=Failed b/x=Passed b=Failed cut/x=Passed");
        assert_eq!(super::read(report)[1].message, "ok 3 - z");
    }
}
