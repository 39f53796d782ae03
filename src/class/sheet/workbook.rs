//! An `.xlsx`, as the CSV that its program would save.

use std::io::{self, Cursor, Read};

use anyhow::{Context, Result, bail, ensure};
use calamine::{Data, Reader, SheetVisible, Xlsx};

use crate::base::caps::SHEET_BYTES;
use crate::base::units::show_size;

/// The one visible worksheet that `is_wanted`, or else the first.
pub fn as_csv(bytes: &[u8], is_wanted: &dyn Fn(&str) -> bool) -> Result<String> {
    let too_large = || {
        format!("it unpacks to more than {}; save only the one worksheet", show_size(SHEET_BYTES))
    };
    let unread = "it is not a workbook that can be read; save the sheet as CSV or .xlsx";
    // The sizes that a zip states may be false.
    let (mut zip, mut room) =
        (zip::ZipArchive::new(Cursor::new(bytes)).context(unread)?, SHEET_BYTES + 1);
    for at in 0..zip.len() {
        room -= io::copy(&mut zip.by_index(at).context(unread)?.take(room), &mut io::sink())
            .context(unread)?;
        ensure!(room > 0, too_large());
    }
    let (percentages, mut wanted) = (percentages(&mut zip).unwrap_or_default(), None);
    let (mut book, mut first) = (Xlsx::new(Cursor::new(bytes)).context(unread)?, None);
    for sheet in book
        .sheets_metadata()
        .to_vec()
        .iter()
        .filter(|sheet| sheet.visible == SheetVisible::Visible)
        .take(20)
    {
        let Ok(mut cells) = book.worksheet_cells_reader(&sheet.name) else { continue };
        let (mut csv, mut at) = (String::new(), (0, 0));
        while let Some((cell, style)) = cells.next_cell_with_style_id().context(unread)? {
            let (text, (row, column)) = (
                shown(cell.get_value().clone().into(), percentages.get(style) == Some(&true)),
                cell.get_position(),
            );
            if text.is_empty() {
                continue;
            }
            ensure!((row, column) > at || csv.is_empty(), unread);
            let (rows, columns) = (row - at.0, if row > at.0 { column } else { column - at.1 });
            ensure!(
                (csv.len() + text.len()) as u64 + u64::from(rows) + u64::from(columns)
                    < SHEET_BYTES,
                too_large()
            );
            csv += &format!(
                "{}{}\"{}\"",
                "\n".repeat(rows as usize),
                ",".repeat(columns as usize),
                text.replace('"', "\"\"")
            );
            at = (row, column);
        }
        if !is_wanted(&csv) {
            first.get_or_insert(csv);
        } else if let Some((other, _)) = wanted.replace((sheet.name.clone(), csv)) {
            bail!(
                "the worksheets {other} and {} could both be meant; hide all but one",
                sheet.name
            );
        }
    }
    wanted.map(|(_, csv)| csv).or(first).context(unread)
}

/// For each style of cell, whether it shows a number as a percentage.
fn percentages(zip: &mut zip::ZipArchive<Cursor<&[u8]>>) -> Option<Vec<bool>> {
    let text = io::read_to_string(zip.by_name("xl/styles.xml").ok()?.take(4 << 20)).ok()?;
    let styles = roxmltree::Document::parse(&text).ok()?;
    let named =
        |tag: &'static str| styles.descendants().filter(move |node| node.tag_name().name() == tag);
    let own = named("numFmt")
        .filter(|format| format.attribute("formatCode").is_some_and(|code| code.contains('%')));
    let ids =
        Vec::from_iter(own.filter_map(|format| format.attribute("numFmtId")).chain(["9", "10"]));
    let cells = named("cellXfs").next()?.children().filter(|node| node.is_element());
    Some(
        cells
            .map(|style| style.attribute("numFmtId").is_some_and(|id| ids.contains(&id)))
            .collect(),
    )
}

fn shown(value: Data, is_percentage: bool) -> String {
    if let (Data::Float(part), true) = (&value, is_percentage) {
        return format!("{}%", (part * 1e8).round() / 1e6);
    }
    let Data::DateTime(time) = value else { return value.to_string() };
    match time.to_ymd_hms_milli() {
        (year, month, day, 0, 0, 0, 0) => format!("{year}-{month:02}-{day:02}"),
        (year, month, day, hour, minute, second, _) => {
            format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}")
        }
    }
}
