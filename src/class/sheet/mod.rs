//! Tables as spreadsheets save them: a workbook, or any usual separator and encoding, with a title or empty rows.

mod keys;
mod workbook;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};

pub use keys::{exact_key, id_key, key, words};

use crate::base::diagnostic::Diagnostic;
use crate::base::{caps, fs, text};

/// In the order of preference. Names such as "Doe, Jane" hold commas, so the comma is last.
const SEPARATORS: [u8; 4] = *b"\t;|,";
/// The rows that may stand above a header.
pub const TITLE_ROWS: usize = 20;
/// The rows by which the separator is chosen.
const SAMPLE_ROWS: usize = 200;
const CELLS: usize = 4_000_000;
const COLUMNS: usize = 20_000;

#[derive(Clone, Serialize, Deserialize)]
pub struct Sheet {
    #[serde(skip)]
    pub path: PathBuf,
    /// Only those that hold anything.
    pub rows: Vec<Row>,
    /// The encoding that was taken, when the file was not Unicode.
    #[serde(skip)]
    guessed_encoding: Option<&'static str>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Row {
    /// As a spreadsheet counts, from 1.
    pub number: usize,
    /// Trimmed, and without the empty ones at the end.
    pub cells: Vec<String>,
}

impl Row {
    /// Empty past the row's end.
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", String::as_str)
    }

    /// The first column that has one of these headings, given as [`key`] writes them.
    pub fn column(&self, headings: &[&str]) -> Option<usize> {
        self.cells.iter().position(|cell| headings.contains(&&*key(cell)))
    }
}

impl Sheet {
    /// `is_heading` knows the headings that such a sheet may have, which helps to find the separator.
    pub fn read(path: &Path, is_heading: &dyn Fn(&str) -> bool) -> Result<Self> {
        let bytes = fs::read_bounded(path, caps::SHEET_BYTES)?;
        let is_workbook = bytes.starts_with(b"PK\x03");
        let encoding = (!is_workbook).then(|| text::encoding_of(&bytes));
        let rows = || match is_workbook {
            true => parse_with(
                &workbook::as_csv(&bytes, &|csv| fit(csv, b',', is_heading).0 > 0)?,
                b',',
            ),
            false => parse(&text::decode(&bytes), is_heading),
        };
        let rows = rows().with_context(|| text::name(path))?;
        ensure!(
            !rows.is_empty(),
            "{} has no rows; check that it is the right file",
            path.display()
        );
        Ok(Self { path: path.to_owned(), rows, guessed_encoding: encoding.and_then(text::guessed) })
    }

    pub fn notice(&self) -> Option<Diagnostic> {
        Some(guessed_encoding(&self.path, self.guessed_encoding?))
    }
}

pub fn guessed_encoding(file: &Path, encoding: &str) -> Diagnostic {
    let message =
        format!("{} is not in Unicode, and was read in the encoding {encoding}", text::name(file));
    Diagnostic::note("encoding", message)
        .remedy("if names look wrong, save it again as UTF-8")
        .file(file)
}

fn parse(text: &str, is_heading: &dyn Fn(&str) -> bool) -> Result<Vec<Row>> {
    ensure!(!text.contains('\0'), "it is not a text file; save the sheet as CSV or .xlsx");
    // Rows may end in a lone CR while cells hold an LF. DOS editors end a file with Ctrl-Z.
    let text = &text.trim_end_matches('\x1a').replace("\r\n", "\n").replace('\r', "\n");
    let best =
        SEPARATORS.into_iter().rev().max_by_key(|&separator| fit(text, separator, is_heading));
    parse_with(text, best.unwrap_or(b','))
}

fn parse_with(text: &str, separator: u8) -> Result<Vec<Row>> {
    check_quotes(text, separator as char)?;
    // The first pass keeps nothing, so that a sheet past its limit takes no memory.
    rows(text, separator, false).and_then(|_| rows(text, separator, true))
}

fn rows(text: &str, separator: u8, keeps: bool) -> Result<Vec<Row>> {
    let (mut rows, mut filled, mut widest) = (Vec::new(), 0, 0);
    let (mut reader, mut record) = (reader(text, separator), csv::StringRecord::new());
    let (mut number, mut read_to) = (0, 0);
    while reader.read_record(&mut record)? {
        // The reader passes over blank lines, and a spreadsheet counts them.
        number += 1 + text[read_to..].bytes().take_while(|&byte| byte == b'\n').count();
        read_to = reader.position().byte() as usize;
        let is_filled = |&column: &usize| !record[column].trim().is_empty();
        let Some(last) = (0..record.len()).rfind(is_filled) else {
            continue;
        };
        // A row is as wide as the header when the sheet is written out again.
        (widest, filled) = (widest.max(last + 1), filled + 1);
        ensure!(
            widest * filled <= CELLS,
            "it has more than {CELLS} cells; check that it is the right file"
        );
        // Excel's own line that names the separator.
        if keeps && !record[0].to_lowercase().starts_with("sep=") {
            let cells = record.iter().take(last + 1).map(|cell| cell.trim().to_owned()).collect();
            rows.push(Row { number, cells });
        }
    }
    Ok(rows)
}

fn reader(text: &str, separator: u8) -> csv::Reader<&[u8]> {
    csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(separator)
        .from_reader(text.as_bytes())
}

/// How well a separator fits: the headings that it brings out, the rows that it splits alike, and their width.
fn fit(text: &str, separator: u8, is_heading: &dyn Fn(&str) -> bool) -> (usize, usize, usize) {
    let text = &text[..text.floor_char_boundary(1 << 20)];
    let (mut headings, mut rows_of_width) = (0, HashMap::<usize, usize>::new());
    for (at, record) in
        reader(text, separator).into_records().flatten().take(SAMPLE_ROWS).enumerate()
    {
        if at < TITLE_ROWS {
            let known = record.iter().take(COLUMNS).filter(|cell| is_heading(cell.trim()));
            headings = headings.max(known.count());
        }
        if record.len() > 1 {
            *rows_of_width.entry(record.len()).or_default() += 1;
        }
    }
    let usual = rows_of_width.into_iter().map(|(width, rows)| (rows, width)).max();
    let (rows, width) = usual.unwrap_or_default();
    (headings, rows, width)
}

/// A quote that is left open would swallow the rows below it.
fn check_quotes(text: &str, separator: char) -> Result<()> {
    let ends_cell = |c: char| c == separator || c == '\n';
    let (mut rest, mut column) = (text, 0);
    while !rest.is_empty() {
        if let Some(quoted) = rest.strip_prefix('"') {
            let length = quoted_length(quoted);
            let after = length.map_or("", |length| &quoted[length + 1..]);
            let closes_cell = after.trim_start_matches(' ').chars().next().is_none_or(ends_cell);
            if !length.is_some_and(|length| closes_cell || !quoted[..length].contains('\n')) {
                let line = text[..text.len() - rest.len()].matches('\n').count() + 1;
                bail!(
                    "the quote (\") that opens on line {line} is never closed; close it or take it out"
                );
            }
            rest = after;
        }
        let end = rest.find(ends_cell).unwrap_or(rest.len());
        column = if rest[end..].starts_with(separator) { column + 1 } else { 0 };
        ensure!(
            column < COLUMNS,
            "it has more than {COLUMNS} columns; check that it is the right file"
        );
        rest = rest.get(end + 1..).unwrap_or_default();
    }
    Ok(())
}

/// The bytes before the closing quote. Two quotes in a row are part of the text.
fn quoted_length(text: &str) -> Option<usize> {
    let mut from = 0;
    loop {
        let at = from + text[from..].find('"')?;
        if !text[at + 1..].starts_with('"') {
            return Some(at);
        }
        from = at + 2;
    }
}

/// Reads `7.5`, `7,5`, `1,000.00` and `1.000,00`.
pub fn number(cell: &str) -> Option<f64> {
    let plain = match (cell.rfind('.'), cell.rfind(',')) {
        (Some(point), Some(comma)) if comma < point => cell.replace(',', ""),
        (_, Some(_)) => cell.replace('.', "").replace(',', "."),
        (_, None) => cell.to_owned(),
    };
    plain.replace('−', "-").parse().ok().filter(|number: &f64| number.is_finite())
}

/// Text that a spreadsheet will not run as a formula.
pub fn inert(cell: &str) -> String {
    let cell = text::visible(cell);
    let is_formula = cell.trim_start().starts_with(['=', '+', '-', '@'])
        && cell != "-"
        && cell.parse::<f64>().is_err();
    if is_formula { format!("'{cell}") } else { cell.into_owned() }
}

/// Undoes [`inert`], for a cell that was copied from one of our own sheets.
pub fn as_typed(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|rest| rest.starts_with(['=', '+', '-', '@'])).unwrap_or(cell)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cells(text: &str) -> Vec<String> {
        let rows = parse(text, &|cell| ["id", "name"].contains(&cell)).unwrap();
        rows.iter().map(|row| row.cells.join("/")).collect()
    }

    #[test]
    fn the_separator_is_the_one_that_gives_consistent_rows() {
        assert_eq!(cells("a,b,c\n1,x,A;B\n2,y,A;C"), ["a/b/c", "1/x/A;B", "2/y/A;C"]);
        assert_eq!(cells("1,x,CS | A\n2,y,CS | B"), ["1/x/CS | A", "2/y/CS | B"]);
        assert_eq!(cells("1;Lee, Ann\r2;Ray, Bob"), ["1/Lee, Ann", "2/Ray, Bob"]);
        assert_eq!(cells("a, b\nc, d\nid;name\n1;7,5"), ["a, b", "c, d", "id/name", "1/7,5"]);
        assert_eq!(cells("name\nLee, Ann\nRay, Bob")[0], "name");
    }

    #[test]
    fn rows_are_numbered_as_a_spreadsheet_shows_them() {
        let rows = parse("title\n\n,\na,\"two\nlines\"\n\nb,c", &|_| false).unwrap();
        assert_eq!(Vec::from_iter(rows.iter().map(|row| row.number)), [1, 4, 6]);
    }

    #[test]
    fn an_open_quote_is_named_with_its_line() {
        for text in ["id,name\n1,\"Lee, Ann\n2,Bob\n", "id,name\n1,\"Lee, Ann\n2,\"Ray, Bob\"\n"] {
            assert!(parse(text, &|_| false).unwrap_err().to_string().contains("line 2"));
        }
        assert_eq!(cells("id,name\n1,\"A \"\"B\"\"\"\n2,5\" Bob")[1..], ["1/A \"B\"", "2/5\" Bob"]);
    }

    #[test]
    fn numbers_read_with_either_decimal_sign() {
        for cell in ["1000.5", "1000,5", "1,000.50", "1.000,50"] {
            assert_eq!(number(cell), Some(1000.5));
        }
        assert_eq!([number("nan"), number("1,2,3"), number("")], [None; 3]);
    }
}
