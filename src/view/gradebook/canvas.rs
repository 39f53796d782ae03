//! Canvas imports every cell that differs from its gradebook, however old the sheet is.
//! So ours has only the columns that identify a student, the graded one, and the rows that get a mark.

use std::path::Path;

use anyhow::{Result, ensure};

use super::{Fillings, Gradebook, Worth, choose};
use crate::class::Roster;
use crate::class::roster::Form;
use crate::class::sheet::{self, Row};

pub const EXCUSED: &str = "EX";
const IDENTITY: [&str; 9] = [
    "student",
    "lastname",
    "firstname",
    "id",
    "sisuserid",
    "sisloginid",
    "integrationid",
    "rootaccount",
    "section",
];

pub struct Layout {
    identity: Vec<usize>,
    /// The place of the row `Points Possible`.
    points_row: Option<usize>,
}

/// Such as `Homework 3 (7041)`.
fn is_assignment(heading: &str) -> bool {
    let id = heading.strip_suffix(')').and_then(|rest| rest.rsplit_once('('));
    id.is_some_and(|(_, id)| id.parse::<u64>().is_ok())
}

impl Gradebook {
    pub fn canvas(path: &Path, column: Option<&str>) -> Result<Self> {
        let roster = Roster::of_gradebook(path, Form::Canvas)?;
        let rows = &roster.sheet.rows;
        let header = &rows[roster.header.unwrap_or(0)];
        let places = 0..header.cells.len();
        let assignments =
            Vec::from_iter(places.clone().filter(|&at| is_assignment(header.cell(at))));
        let column = choose(path, header, &assignments, column)?;
        let id = header.column(&["id"]).unwrap_or(1);
        let identity = Vec::from_iter(
            places.filter(|&at| at <= id || IDENTITY.contains(&&*sheet::key(header.cell(at)))),
        );
        ensure!(
            !identity.contains(&column),
            "{}: {} is no assignment's column; check --column",
            path.display(),
            header.cell(column)
        );
        let points_row = rows.iter().position(|row| {
            sheet::key(row.cell(0)) == "pointspossible"
                || sheet::key(row.cell(id - 1)) == "pointspossible"
        });
        let most = points_row.map_or("", |at| rows[at].cell(column));
        let max = sheet::number(most).filter(|&max| max >= 0.0);
        ensure!(
            most.is_empty() || max.is_some(),
            "{}: Points Possible for {} is {most:?}, not a number; export the sheet again",
            path.display(),
            header.cell(column)
        );
        let has_comma = most.rfind(',') > most.rfind('.');
        let worth =
            max.map_or(Worth::Unstated, |max| Worth::Points { max, decimals: 2, has_comma });
        Ok(Self {
            roster,
            column,
            worth,
            layout: super::Layout::Canvas(Layout { identity, points_row }),
        })
    }
}

impl Layout {
    pub fn rows(&self, book: &Gradebook, fillings: &Fillings) -> Vec<Vec<String>> {
        let cells = |row: &Row, mark: &str| {
            self.identity.iter().map(|&at| row.cell(at)).chain([mark]).map(str::to_owned).collect()
        };
        let mut rows = Vec::new();
        for (at, row) in book.rows() {
            if Some(at) == book.roster.header || Some(at) == self.points_row {
                rows.push(cells(row, row.cell(book.column)));
            } else if let Some(mark) = fillings.get(&at).and_then(|filling| filling.mark.as_ref()) {
                rows.push(cells(row, mark));
            }
        }
        rows
    }
}
