//! Tables as spreadsheets save them: any usual separator and encoding, with a title or empty rows.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use unicode_normalization::UnicodeNormalization;

use crate::{caps, fs, text};

/// The rows that hold anything, with the cells trimmed.
pub fn read(path: &Path) -> Result<Vec<Vec<String>>> {
    let bytes = fs::read_bounded(path, caps::SHEET_BYTES)?;
    let text = text::decode(&bytes);
    ensure!(
        !text.contains('\0') && !text.starts_with("PK\x03"),
        "{} is not a text file; save the sheet as CSV",
        path.display()
    );
    let parse = |separator: u8| {
        let mut reader = csv::ReaderBuilder::new();
        let reader = reader
            .has_headers(false)
            .flexible(true)
            .delimiter(separator)
            .from_reader(text.trim_end_matches('\x1a').as_bytes());
        let rows = reader
            .into_records()
            .map(|row| Ok(row?.iter().map(|cell| cell.trim().to_owned()).collect()));
        let mut rows = rows.collect::<Result<Vec<Vec<String>>>>()?;
        rows.retain(|row| {
            row.iter().any(|cell| !cell.is_empty()) && !row[0].to_lowercase().starts_with("sep=")
        });
        Ok(rows)
    };
    let readings = b",|;\t"
        .map(parse)
        .into_iter()
        .collect::<Result<Vec<_>>>()
        .with_context(|| format!("{} is not a CSV file", path.display()))?;
    // The right separator splits the most rows. Names such as "Doe, Jane" split as many, so it is tried last.
    let split = |rows: &Vec<Vec<String>>| rows.iter().filter(|row| row.len() > 1).count();
    let best = readings.iter().map(split).max().unwrap_or(0);
    let rows = readings
        .into_iter()
        .rfind(|rows| split(rows) * 2 > best || best == 0)
        .unwrap_or_default();
    ensure!(
        !rows.is_empty(),
        "{} has no rows; check that it is the right file",
        path.display()
    );
    Ok(rows)
}

/// Letters and digits only, in lower case and without accents, so that spellings of a name agree.
pub fn key(text: &str) -> String {
    let plain = text
        .nfkd()
        .filter(|&c| !unicode_normalization::char::is_combining_mark(c) && c.is_alphanumeric());
    plain.flat_map(char::to_lowercase).collect()
}

/// The keys of "First Last" and "Last, First", each in both orders.
pub fn name_keys(name: &str) -> [String; 2] {
    let (one, other) = name
        .split_once(',')
        .or(name.rsplit_once(' '))
        .unwrap_or((name, ""));
    [key(name), key(other) + &key(one)]
}

/// Text that a spreadsheet will not run as a formula.
pub fn inert(cell: &str) -> String {
    let cell = text::visible(cell);
    let is_formula = cell.trim_start().starts_with(['=', '+', '-', '@'])
        && cell != "-"
        && cell.parse::<f64>().is_err();
    if is_formula {
        format!("'{cell}")
    } else {
        cell.into_owned()
    }
}
