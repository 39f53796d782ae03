//! Moodle needs its worksheet back with every column. It passes over a row without a new mark.

use anyhow::{Context, Result};

use super::worksheet;
use crate::base::text;
use crate::class::platform::filling::{Filling, Worth, choose};
use crate::class::roster::Roster;
use crate::class::sheet::{self, Sheet};

/// It ends our part of a feedback cell. What stands around that part is the teacher's, and stays.
const CLOSING: &str = "(End of this feedback)";
/// The longest feedback in a cell; spreadsheets cut a cell at 32,767 characters.
const FEEDBACK_BYTES: usize = 8000;

pub fn read(sheet: Sheet, column: Option<&str>) -> Result<(Roster, Filling)> {
    let (top, found) = worksheet::columns(&sheet.rows).with_context(|| {
    format!("{} is not a Moodle grading worksheet, whose rows hold identifiers like `Participant 123`; \
             download one from the assignment", sheet.path.display())
})?;
    let (header, rows) = (&sheet.rows[top], &sheet.rows[top..]);
    let column = choose(&sheet.path, header, worksheet::grade_column(rows).as_slice(), column)?;
    let is_english = header.column(&["grade"]).is_some();
    let bound = header.column(&["maximumgrade", "scale"]).or((!is_english).then_some(column + 1));
    let most = bound.map_or("", |at| rows[1].cell(at));
    let decimals =
        most.rsplit_once(['.', ',']).map_or(0, |(_, decimals)| decimals.len().min(5) as u8);
    let worth = match sheet::number(most).filter(|&max| max >= 0.0) {
        _ if header.column(&["scale"]).is_some() => Worth::Scale,
        Some(max) => Worth::Points { max, decimals, has_comma: most.rfind(',') > most.rfind('.') },
        None if most.is_empty() => Worth::Unstated,
        None => Worth::Scale,
    };
    let filling = Filling {
        column,
        worth,
        columns: (0..header.cells.len()).collect(),
        rows: (top..sheet.rows.len()).collect(),
        excused: None,
        takes_more: false,
        unlocked: header.column(&["gradecanbechanged"]),
        comments: worksheet::feedback_column(header).map(|at| (at, comment as _)),
    };
    Ok((Roster::new(sheet, Some(top), found, false), filling))
}

/// Moodle shows the cell as HTML.
fn comment(old: &str, feedback: &str) -> String {
    let own = text::excerpt(feedback.as_bytes(), FEEDBACK_BYTES);
    let own = own.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    // An export has lost the tags, and has three spaces for each line end.
    let opening = feedback.lines().next().unwrap_or_default();
    let start = old.find("<pre>Feedback for ").or(old.find(&format!("{opening}   ")));
    let (before, ours) = old.split_at(start.unwrap_or(old.len()));
    let after =
        ours.split_once("</pre>").or(ours.split_once(CLOSING)).map_or("", |(_, after)| after);
    format!("{before}<pre>{}\n{CLOSING}</pre>{after}", own.trim_end())
}
