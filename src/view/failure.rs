//! One failed case, explained. The terminal, JUnit, Markdown and feedback all show this.

use super::style::{self, BAD, BOLD, DIM, GOOD, NOTE, paint};
use crate::base::model::{CaseInfo, CaseResult, Cause, Detail, Difference, Verdict};
use crate::base::text;
use crate::base::units::{count, show_size};
use crate::compare::diff::{self, DiffLine};

#[derive(Clone, Copy, PartialEq)]
pub enum Reader {
    Staff,
    /// Sees no path, no command and no word that a checker meant for staff.
    Student,
}

const LABEL: usize = 12;

/// The columns to the right of a label.
pub fn room(columns: usize) -> usize {
    columns.saturating_sub(LABEL).max(16)
}

pub fn explain(case: &CaseResult, reader: Reader, columns: usize) -> String {
    let message = match (case.verdict, reader) {
        (Verdict::Je, Reader::Student) => {
            "the grader could not judge this case, which is not your fault".into()
        }
        _ => case.message.as_ref().map_or(case.verdict.meaning().into(), ToString::to_string),
    };
    let cause = case.cause.as_deref().filter(|_| case.verdict != Verdict::Je);
    let opening = cause.map_or(&message, |cause| &cause.text);
    let (opening, more) = opening.split_once('\n').unwrap_or((opening, ""));
    let head = format!(
        "{} {}: {}",
        style::verdict(case.verdict),
        paint(BOLD, text::visible(&case.name)),
        text::visible(opening)
    );
    let room = room(columns);
    let mut out =
        style::wrap(&head, columns, 2) + "\n" + &labelled("", &block(more, 10, room, false));
    if let Some(cause) = cause {
        out += &place(cause, room);
        out += &labelled("result", &style::wrap(&text::visible(&message), room, 0));
    }
    if case.rerun_alone {
        out += &style::wrap("  It was run again alone; the faster run counts.\n", columns, 2);
    }
    let Some(detail) =
        case.detail.as_ref().filter(|_| case.verdict != Verdict::Je || reader == Reader::Staff)
    else {
        return out;
    };
    if let Some(difference) = &detail.difference {
        out += &show_difference(difference, ["expected", "got"], room);
        out += &after_the_diff(detail, difference);
    }

    if !detail.hint.is_empty() {
        out += &labelled("hint", &paint(NOTE, style::wrap(&text::visible(&detail.hint), room, 0)));
    }
    let staff = if reader == Reader::Staff { &*detail.staff_message } else { "" };
    let blocks = [
        ("talk", &*detail.transcript, 18),
        ("expected", &detail.expected, 6),
        ("output", &detail.output, 6),
        ("args", &detail.arguments, 3),
        ("input", &detail.input, 6),
        ("stderr", &detail.stderr, 14),
        ("printed", &detail.printed, 6),
        ("checker", staff, 10),
    ];
    for (label, raw, most) in blocks.into_iter().filter(|(_, raw, _)| !raw.trim().is_empty()) {
        let whole_bytes = match label {
            "input" => detail.input_bytes,
            "output" => detail.output_bytes,
            _ => 0,
        };
        let shown = match raw.strip_suffix('…').filter(|_| whole_bytes > raw.len() as u64) {
            Some(start) => {
                let lines = Vec::from_iter(start.split('\n').take(most));
                format!(
                    "{}\n{}",
                    block(&lines.join("\n"), most, room, false),
                    paint(DIM, format!("… the start of {}", show_size(whole_bytes)))
                )
            }
            None => block(raw, most, room, label == "stderr"),
        };
        out += &labelled(label, &shown);
    }
    for (name, start) in &detail.files {
        let name = paint(BOLD, style::clip(name, room));
        out += &labelled("given", &format!("{name}\n{}", block(start, 4, room, false)));
    }
    if reader == Reader::Staff && !detail.rerun.is_empty() {
        out += &labelled("rerun", &text::visible(&detail.rerun));
    }
    out
}

/// The case's description and hint, where it has them.
pub fn teachers_words(info: &CaseInfo, columns: usize) -> String {
    let room = room(columns);
    [("about", &info.description), ("advice", &info.hint)]
        .map(|(label, words)| labelled(label, &style::wrap(&text::visible(words), room, 0)))
        .concat()
}

/// The author's own line, if the cause has one.
pub fn place(cause: &Cause, columns: usize) -> String {
    let Some(place) = &cause.place else {
        return String::new();
    };
    let name = style::clip(&format!("{}, line {}:", place.file, place.line), columns);
    labelled("at", &format!("{name}\n{}", paint(BOLD, style::clip(&place.source, columns))))
}

/// How much of each side a diff leaves out.
fn after_the_diff(detail: &Detail, difference: &Difference) -> String {
    let rest = match detail.lines_after {
        Some([0, 0]) => return String::new(),
        Some([expected, got]) => format!(
            "… {} expected, and {got} more in the output",
            count(expected as usize, "more line")
        ),
        None if difference.expected.ends && difference.actual.ends => return String::new(),
        None => format!("… more follows; the whole output is {}", show_size(detail.output_bytes)),
    };
    labelled("", &paint(DIM, rest))
}

/// Lines with a label to the left of the first.
pub fn labelled(label: &str, styled: &str) -> String {
    let mut label = if label.is_empty() { String::new() } else { paint(DIM, label) };
    let line = |line: &str| {
        let whole = format!("  {}{line}", style::pad(&std::mem::take(&mut label), LABEL - 2));
        whole.trim_end().to_owned() + "\n"
    };
    styled.lines().map(line).collect()
}

/// At most `most` lines of someone's text: its start, or both its ends.
pub fn block(raw: &str, most: usize, columns: usize, keeps_end: bool) -> String {
    let mut lines: Vec<String> = raw
        .trim_end_matches('\n')
        .split_terminator('\n')
        .map(|line| style::clip(&line.replace('\t', "    "), columns))
        .collect();
    if lines.len() > most + 1 {
        let from = if keeps_end { most / 2 } else { most };
        let to = lines.len() - (most - from);
        lines.splice(from..to, [paint(DIM, format!("… {} left out", count(to - from, "line")))]);
    }
    lines.join("\n")
}

pub fn show_difference(difference: &Difference, labels: [&str; 2], columns: usize) -> String {
    let rows = diff::rows(difference);
    let numbers =
        rows.iter().flat_map(|row| [&row.expected, &row.actual]).flatten().map(|line| line.number);
    let digits = numbers.max().unwrap_or(0).to_string().len();
    let room = columns.saturating_sub(digits + 3).max(12);
    let gutter = |number: &dyn std::fmt::Display| paint(DIM, format!("{number:>digits$} │ "));
    let (mut out, mut is_first) = (String::new(), true);
    for row in &rows {
        if !row.differs {
            if let Some(line) = row.actual.as_ref().or(row.expected.as_ref()) {
                out += &labelled("", &(gutter(&line.number) + &draw(line, DIM, room).0));
            }
            continue;
        }
        for (label, line, colour) in
            [(labels[0], &row.expected, GOOD), (labels[1], &row.actual, BAD)]
        {
            match line {
                Some(line) => {
                    let (drawn, mark) = draw(line, colour, room);
                    out += &labelled(label, &(gutter(&line.number) + &drawn));
                    // Carets, so that the mark shows without colour too.
                    if let Some((before @ 1.., width)) =
                        mark.filter(|_| is_first && label == labels[1])
                    {
                        let carets = " ".repeat(before) + &paint(BAD, "^".repeat(width));
                        out += &labelled("", &(gutter(&"") + &carets));
                    }
                }
                None if is_first => {
                    out += &labelled(label, &(gutter(&"") + &paint(DIM, "(nothing)")))
                }
                None => {}
            }
        }
        is_first = false;
    }
    out
}

/// The line, cut so that its first mark is in view, and where that mark stands.
fn draw(
    line: &DiffLine,
    colour: anstyle::Style,
    columns: usize,
) -> (String, Option<(usize, usize)>) {
    let first = line.spans.iter().position(|span| span.marked).unwrap_or(0);
    let before: String = line.spans[..first].iter().map(|span| &*span.text).collect();
    let after: usize = line.spans[first..].iter().map(|span| style::width(&span.text)).sum();
    let before = style::clip_start(&before, columns.saturating_sub(after).max(columns / 2));
    let (mut drawn, mut used, mut mark) = (paint(colour, &before), style::width(&before), None);
    for span in &line.spans[first..] {
        let shown = style::clip(&span.text, columns.saturating_sub(used).max(1));
        if span.marked {
            mark.get_or_insert((used, style::width(&shown).max(1)));
        }
        used += style::width(&shown);
        drawn += &paint(if span.marked { colour.bold().invert() } else { colour }, &shown);
        if shown != span.text {
            break;
        }
    }
    (drawn, mark)
}

/// What the compiler warned of. It may be the cause of a failure, or have nothing to do with it.
pub fn warnings(said: &str, columns: usize) -> String {
    let lines = block(said, 16, columns.saturating_sub(2).max(16), false);
    let indented: String = lines.lines().map(|line| format!("  {line}\n")).collect();
    format!("{}\n{indented}", paint(BOLD, "The compiler warned:"))
}
