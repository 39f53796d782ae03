//! Moodle needs its worksheet back with every column. It passes over a row without a new mark.

use anyhow::{Context, Result};

use super::worksheet;
use crate::base::text;
use crate::class::platform::layout::{Layout, Worth, choose};
use crate::class::roster::Roster;
use crate::class::sheet::{self, Sheet};

/// Our part of a feedback cell begins so. What stands before it is the teacher's, and stays.
const OPENING: &str = "<pre>Feedback for ";
/// The longest feedback in a cell; spreadsheets cut a cell at 32,767 characters.
const FEEDBACK_BYTES: usize = 8000;

pub fn read(sheet: Sheet, column: Option<&str>) -> Result<(Roster, Layout)> {
    let (top, found) = worksheet::columns(&sheet.rows).with_context(|| {
    format!("{} is not a Moodle grading worksheet, whose rows hold identifiers like `Participant 123`; \
             download one from the assignment", sheet.path.display())
})?;
    let (header, rows) = (&sheet.rows[top], &sheet.rows[top..]);
    let column = choose(&sheet.path, header, worksheet::grade_column(rows).as_slice(), column)?;
    let most = rows[1].cell(column + 1);
    let decimals =
        most.rsplit_once(['.', ',']).map_or(0, |(_, decimals)| decimals.len().min(5) as u8);
    let worth = match sheet::number(most).filter(|&max| max >= 0.0) {
        _ if most.contains('\n') || header.column(&["scale"]).is_some() => Worth::Scale,
        Some(max) => Worth::Points { max, decimals, has_comma: most.rfind(',') > most.rfind('.') },
        None => Worth::Unstated,
    };
    let layout = Layout {
        column,
        worth,
        columns: (0..header.cells.len()).collect(),
        rows: (top..sheet.rows.len()).collect(),
        excused: None,
        unlocked: header.column(&["gradecanbechanged"]),
        comments: worksheet::feedback_column(header).map(|at| (at, comment as _)),
    };
    Ok((Roster::new(sheet, Some(top), found, false), layout))
}

/// Moodle shows the cell as HTML.
fn comment(old: &str, feedback: &str) -> String {
    let own = text::excerpt(feedback.as_bytes(), FEEDBACK_BYTES);
    let own = own.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    let (before, after) = match old.split_once(OPENING) {
        Some((before, ours)) => (before, ours.split_once("</pre>").map_or("", |(_, after)| after)),
        None => (old, ""),
    };
    format!("{before}<pre>{}</pre>{after}", own.trim_end())
}
