//! Moodle needs its worksheet back with every column. It passes over a row without a new mark.

use std::path::Path;

use anyhow::Result;

use super::{Fillings, Gradebook, Worth, choose};
use crate::base::model::{Entry, Grading};
use crate::class::Roster;
use crate::class::roster::{Form, worksheet};
use crate::class::sheet::{self, Row};
use crate::view::feedback;

/// Our part of a feedback cell begins so. What stands before it is the teacher's, and stays.
const OPENING: &str = "<pre>Feedback for ";
/// The longest feedback in a cell; spreadsheets cut a cell at 32,767 characters.
const FEEDBACK_BYTES: usize = 8000;

pub struct Layout {
    feedback: Option<usize>,
    can_be_changed: Option<usize>,
    width: usize,
}

impl Gradebook {
    pub fn moodle(path: &Path, column: Option<&str>) -> Result<Self> {
        let roster = Roster::of_gradebook(path, Form::Moodle)?;
        let rows = &roster.sheet.rows[roster.header.unwrap_or(0)..];
        let header = &rows[0];
        let column = choose(path, header, worksheet::grade_column(rows).as_slice(), column)?;
        let most = rows[1].cell(column + 1);
        let decimals =
            most.rsplit_once(['.', ',']).map_or(0, |(_, decimals)| decimals.len().min(5) as u8);
        let worth = match sheet::number(most).filter(|&max| max >= 0.0) {
            _ if most.contains('\n') || header.column(&["scale"]).is_some() => Worth::Scale,
            Some(max) => {
                Worth::Points { max, decimals, has_comma: most.rfind(',') > most.rfind('.') }
            }
            None => Worth::Unstated,
        };
        let layout = Layout {
            feedback: worksheet::feedback_column(header),
            can_be_changed: header.column(&["gradecanbechanged"]),
            width: header.cells.len(),
        };
        Ok(Self { roster, column, worth, layout: super::Layout::Moodle(layout) })
    }
}

impl Layout {
    pub fn is_locked(&self, row: &Row) -> bool {
        self.can_be_changed.is_some_and(|at| row.cell(at).eq_ignore_ascii_case("no"))
    }

    pub fn rows<'a>(
        &self,
        book: &'a Gradebook,
        fillings: &'a Fillings,
        grading: &'a Grading,
    ) -> impl Iterator<Item = Vec<String>> + use<'a> {
        let (width, feedback) = (self.width, self.feedback);
        book.rows().map(move |(at, row)| {
            let mut cells = row.cells.clone();
            cells.resize(cells.len().max(width), String::new());
            let Some(filling) = fillings.get(&at) else {
                return cells;
            };
            if let Some(mark) = &filling.mark {
                cells[book.column].clone_from(mark);
            }
            let is_marked = filling.mark.is_some()
                || (matches!(book.worth, Worth::Scale) && filling.entry.mark.points().is_some());
            if let Some(column) = feedback.filter(|_| is_marked) {
                cells[column] = comment(&cells[column], grading, filling.entry);
            }
            cells
        })
    }
}

/// Moodle shows the cell as HTML.
fn comment(old: &str, grading: &Grading, entry: &Entry) -> String {
    let own = crate::base::text::excerpt(
        feedback::for_student(grading, entry).as_bytes(),
        FEEDBACK_BYTES,
    );
    let own = own.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    let (before, after) = match old.split_once(OPENING) {
        Some((before, ours)) => (before, ours.split_once("</pre>").map_or("", |(_, after)| after)),
        None => (old, ""),
    };
    format!("{before}<pre>{}</pre>{after}", own.trim_end())
}
