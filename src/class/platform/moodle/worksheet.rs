//! Moodle's grading worksheet. Its headings are in the site's language, so most columns are known
//! by their place and by what they hold. In each function, `rows` begin with the header.

use crate::base::model::{IdKind, Moment, Student};
use crate::class::roster::{Columns, WorkState, holds_ids, participant};
use crate::class::sheet::{self, Row, TITLE_ROWS};

fn identifier(header: &Row) -> usize {
    header.column(&["identifier"]).unwrap_or(0)
}

fn is_header(rows: &[Row]) -> bool {
    let is_participant =
        |row: &Row| participant(row.cell(identifier(&rows[0]))).is_some() && row.cells.len() > 2;
    let headings = rows[0].cells.iter().filter(|cell| !cell.is_empty());
    headings.count() > 2 && !is_participant(&rows[0]) && rows.get(1).is_some_and(is_participant)
}

/// The column before the one that gives every row the same maximum, or the same scale.
pub fn grade_column(rows: &[Row]) -> Option<usize> {
    let is_maximum = |&at: &usize| {
        let most = rows[1].cell(at);
        let is_bound = most.contains('\n') || most.contains("   ") || sheet::number(most).is_some();
        is_bound && rows[1..].iter().all(|row| row.cell(at) == most)
    };
    // Online text and comments come later, after the first of the two dates.
    let end = date_columns(&rows[0]).next().unwrap_or(rows[0].cells.len());
    rows[0].column(&["grade"]).or_else(|| Some((2..end).rfind(is_maximum)? - 1))
}

/// `Last modified (submission)` and `Last modified (grade)`.
fn date_columns(header: &Row) -> impl Iterator<Item = usize> {
    (3..header.cells.len()).filter(|&at| header.cell(at).ends_with([')', '）']))
}

/// The last column, if it follows the two dates.
pub fn feedback_column(header: &Row) -> Option<usize> {
    let dates: Vec<usize> = date_columns(header).collect();
    let after =
        dates.last().map(|at| at + 1).filter(|at| dates.len() > 1 && at + 1 == header.cells.len());
    header.column(&["feedbackcomments"]).or(after)
}

/// The header's place and the columns. Here `rows` are the whole sheet's.
pub fn columns(rows: &[Row]) -> Option<(usize, Columns)> {
    let top = (0..rows.len().min(TITLE_ROWS)).find(|&at| is_header(&rows[at..]))?;
    let (rows, known) = (&rows[top..], Columns::by_headings(&rows[top]));
    let (header, grade) = (&rows[0], grade_column(rows).unwrap_or(2));
    let status = header.column(&["status"]);
    // Blind marking leaves the names out.
    let names = header
        .column(&["fullname"])
        .or((grade > 2 && status != Some(1) && identifier(header) == 0).then_some(1));
    let (names, own) = (Vec::from_iter(names), identifier(header));
    let mut ids = vec![(IdKind::Unsaid, own), (IdKind::Participant, own)];
    ids.extend(known.ids.into_iter().filter(|&(_, at)| at != own));
    let mut groups = known.groups;
    let unknown: Vec<usize> = (2..grade)
        .filter(|&at| Some(at) != status && ids.iter().all(|&(_, id)| id != at))
        .collect();
    for at in unknown {
        if at + 1 < grade && holds_ids(&rows[1..], at) {
            ids.push((IdKind::Unsaid, at));
        }
        if header.column(&["grade"]).is_none() {
            groups.push(at);
        }
    }
    let submitted = header.column(&["lastmodifiedsubmission"]).or_else(|| {
        let dates: Vec<usize> = date_columns(header).filter(|&at| at > grade).collect();
        (dates.len() > 1).then(|| dates[0])
    });
    // With any override, three dates follow the status: the opening, the due date and the cut-off.
    let holds_dates = |at: usize| {
        rows[1..].iter().all(|row| {
            row.cell(at).len() < 2
                || date_in(row.cell(at)).is_some_and(|_| !row.cell(at).contains(" - "))
        })
    };
    let is_due = |&at: &usize| {
        (at - 1..=at + 1).all(holds_dates) && rows[1..].iter().any(|row| row.cell(at).len() > 1)
    };
    let due = header.column(&["duedate"]).or_else(|| (2..grade.saturating_sub(1)).find(is_due));
    let words = status.map_or(1..grade, |at| at..at + 1);
    let read = move |row: &Row, student: &mut Student| {
        let progress = read_status(status.map_or("", |at| row.cell(at)), student);
        student.due = due.and_then(|at| date_in(row.cell(at))).or(student.due);
        // In any language, an extension is the only part of a status that holds a date.
        let parts = Vec::from_iter(words.clone().flat_map(|at| row.cell(at).split(" - ").skip(1)));
        match parts
            .into_iter()
            .rfind(|part| part.contains([':', '：']) && part.matches(char::is_numeric).count() > 4)
            .map(date_in)
        {
            Some(None) if progress == WorkState::Unknown => return WorkState::Extended,
            until => student.due = until.flatten().or(student.due),
        }
        progress
    };
    let columns = Columns {
        ids,
        names,
        groups,
        submitted,
        status: Some(Box::new(read)),
        is_certain: rows[1].cell(own).starts_with("Participant")
            || (header.cells.len() > 5 && grade_column(rows).is_some()),
        ..Columns::default()
    };
    Some((top, columns))
}

/// A label before it, as in `Extension granted until: DATE`, is passed over.
fn date_in(text: &str) -> Option<Moment> {
    let unlabelled = text
        .split_once([':', '：'])
        .filter(|(label, _)| !label.contains(|c: char| c.is_ascii_digit()));
    unlabelled.map_or(text, |(_, date)| date).trim_matches([' ', '-']).parse().ok()
}

/// Reads an English status, with its part `2 days 3 hours late`.
fn read_status(status: &str, student: &mut Student) -> WorkState {
    match status.split(' ').next() {
        Some("Submitted") => {}
        Some("Draft") => return WorkState::Draft,
        _ => return WorkState::Unknown,
    }
    (student.marks_late_work, student.late, student.late_by) = (true, false, None);
    for part in status.split(" - ").map(|part| part.trim_matches([' ', '-'])) {
        if let Some(length) = part.strip_suffix("late") {
            student.late = true;
            student.late_by = seconds(length);
        }
    }
    WorkState::Submitted
}

/// The least and the most that `2 days 3 hours` can be. Moodle gives two units and cuts the rest off.
fn seconds(length: &str) -> Option<(i64, i64)> {
    const UNITS: [(&str, i64); 5] =
        [("year", 365 * 86_400), ("day", 86_400), ("hour", 3600), ("min", 60), ("sec", 1)];
    let words: Vec<&str> = length.split_whitespace().collect();
    let (mut least, mut largest) = (0, None);
    for pair in words.chunks(2) {
        let unit = UNITS
            .iter()
            .position(|(name, _)| pair.get(1).is_some_and(|word| word.starts_with(name)))?;
        least += i64::from(pair[0].parse::<u16>().ok()?) * UNITS[unit].1;
        largest.get_or_insert(unit);
    }
    let cut_off = UNITS.get(largest? + 1).map_or(1, |(_, seconds)| *seconds);
    Some((least, least + cut_off - 1))
}
