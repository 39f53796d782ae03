//! Canvas imports every cell that differs from its gradebook, however old the sheet is.
//! So ours has only the columns that identify a student, the graded one, and the rows that get a mark.

use anyhow::{Context, Result, ensure};

use crate::base::model::IdKind;
use crate::base::text;
use crate::class::platform::filling::{Filling, Worth, choose};
use crate::class::roster::{Columns, Roster};
use crate::class::sheet::{self, Row, Sheet, TITLE_ROWS};

/// In the order in which the importer wants them.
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

/// Such as `Homework 3 (7041)`.
fn is_assignment(heading: &str) -> bool {
    let id = heading.strip_suffix(')').and_then(|rest| rest.rsplit_once('('));
    id.is_some_and(|(_, id)| id.parse::<u64>().is_ok())
}

fn points_row(rows: &[Row]) -> Option<usize> {
    rows.iter().take(TITLE_ROWS + 4).position(|row| row.column(&["pointspossible"]).is_some())
}

pub fn columns(rows: &[Row]) -> Option<(usize, Columns)> {
    let id_column = |row: &Row| row.column(&["id"]).filter(|_| row.cells.len() > 2);
    let (header, id) =
        (0..rows.len().min(TITLE_ROWS)).find_map(|at| Some((at, id_column(&rows[at])?)))?;
    let mut columns = Columns::by_headings(&rows[header]);
    columns.ids.retain(|&(_, column)| column != id);
    columns.ids.insert(0, (IdKind::Canvas, id));
    columns.groups.clear();
    columns.has_rows_of_its_own = true;
    columns.is_certain =
        points_row(rows).or(rows[header].column(&["sisuserid", "sisloginid"])).is_some();
    Some((header, columns))
}

pub fn read(sheet: Sheet, column: Option<&str>) -> Result<(Roster, Filling)> {
    let (path, rows) = (text::name(&sheet.path), &sheet.rows);
    let (top, found) = columns(rows).with_context(|| {
        format!("{path} is not a Canvas gradebook, which has the columns Student and ID; export one from Grades")
    })?;
    let (header, id) = (&rows[top], found.ids[0].1);
    let assignments =
        Vec::from_iter((0..header.cells.len()).filter(|&at| is_assignment(header.cell(at))));
    let column = choose(&sheet.path, header, &assignments, column)?;
    let mut columns = Vec::from_iter(IDENTITY.iter().filter_map(|known| header.column(&[known])));
    if columns[0] == id {
        // The name is headed in another language.
        columns.splice(..0, (0..id).filter(|at| !assignments.contains(at)));
    }
    let heading = header.cell(column);
    ensure!(
        !columns.contains(&column),
        "{path}: {heading} is no assignment's column; check --column"
    );
    columns.push(column);
    let most = points_row(rows).map_or("", |at| rows[at].cell(column));
    let max = sheet::number(most).filter(|&max| max >= 0.0);
    ensure!(
        most.is_empty() || max.is_some(),
        "{path}: Points Possible for {heading} is {most:?}, not a number; export the sheet again"
    );
    let has_comma = most.rfind(',') > most.rfind('.');
    let filling = Filling {
        column,
        worth: max.map_or(Worth::Unstated, |max| Worth::Points { max, decimals: 2, has_comma }),
        columns,
        rows: [top].into_iter().chain(points_row(rows)).collect(),
        excused: Some("EX"),
        unlocked: None,
        takes_more: true,
        comments: None,
    };
    Ok((Roster::new(sheet, Some(top), found, false), filling))
}
