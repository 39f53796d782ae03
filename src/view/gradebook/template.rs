//! `adjust-template.csv`: every student with the decisions in force, ready to be copied and filled in.

use anyhow::Result;

use crate::base::model::{ADJUST_COLUMNS, Grading, Moment, OPTIONAL_COLUMNS};
use crate::class::sheet::{inert, key};

pub const FILE_NAME: &str = "adjust-template.csv";
/// The manual parts stand before this column.
const OVERRIDE: usize = 6;

pub fn template(grading: &Grading) -> Result<Vec<u8>> {
    // Without a byte-order mark, Excel reads UTF-8 as the local code page.
    let mut sheet = csv::Writer::from_writer(Vec::from("\u{feff}"));
    let (parts, (before, after)) =
        (grading.policy.manual.keys(), ADJUST_COLUMNS.split_at(OVERRIDE));
    let is_free = |column: &&str| parts.clone().all(|part| key(part) != key(column));
    let headings = before
        .iter()
        .copied()
        .chain(parts.clone().map(String::as_str))
        .chain(after.iter().copied())
        .chain(OPTIONAL_COLUMNS.into_iter().filter(is_free));
    sheet.write_record(headings.map(inert))?;
    for entry in &grading.entries {
        let decided = &entry.standing.sheet;
        let name = entry.student.as_ref().and_then(|student| student.name.as_deref());
        let time = |moment: Option<Moment>| moment.map(String::from).unwrap_or_default();
        let number = |points: Option<&f64>| points.map(f64::to_string).unwrap_or_default();
        let yes = |is_so: bool| if is_so { "yes" } else { "" }.to_owned();
        let prose = |text: &str| Vec::from_iter(text.lines().map(inert)).join("\n");
        let mut row = vec![
            inert(&entry.name),
            inert(name.unwrap_or_default()),
            inert(&decided.team),
            time(decided.due),
            time(decided.submitted),
            inert(&decided.entry),
        ];
        row.extend(parts.clone().map(|part| number(decided.manual.get(part))));
        row.extend([
            number(decided.final_mark.as_ref()),
            prose(&decided.reason),
            yes(decided.excused),
            prose(&decided.comment),
        ]);
        let rest = [
            inert(&decided.hand_in),
            number(decided.extra.as_ref()),
            yes(decided.waive_late),
            inert(&grading.assignment),
        ];
        row.extend(
            OPTIONAL_COLUMNS
                .iter()
                .zip(rest)
                .filter(|(column, _)| is_free(column))
                .map(|(_, cell)| cell),
        );
        sheet.write_record(row)?;
    }
    Ok(sheet.into_inner()?)
}
