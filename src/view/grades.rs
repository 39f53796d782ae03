//! `grades.csv`: one header row, and one row per student.

use std::io::Write;

use anyhow::Result;

use super::{marks, words};
use crate::model::Grading;
use crate::sheet::inert;
use crate::units::show_score;

pub fn write(out: &mut dyn Write, grading: &Grading) -> Result<()> {
    // Without a byte-order mark, Excel reads UTF-8 as the local code page.
    out.write_all("\u{feff}".as_bytes())?;
    let mut sheet = csv::WriterBuilder::new().flexible(true).from_writer(out);
    let problems = grading.problems.iter().flat_map(|problem| {
        [
            inert(&problem.name),
            inert(&format!("{} verdict", problem.name)),
        ]
    });
    let fixed = |headings: &'static [&str]| headings.iter().map(|&heading| heading.to_owned());
    sheet.write_record(
        fixed(&["submission", "name", "id"])
            .chain(problems)
            .chain(fixed(&["total", "max", "late", "notes"])),
    )?;
    for entry in &grading.entries {
        let student = entry.student.clone().unwrap_or_default();
        let mut row = vec![
            inert(&entry.name),
            inert(&student.name.unwrap_or_default()),
            inert(&student.id.unwrap_or_default()),
        ];
        for work in &entry.works {
            row.extend([words::number(work.mark), work.verdict.to_string()]);
        }
        let mut notes = marks::notes(entry);
        notes.retain(|note| note != "late");
        notes.extend(
            grading
                .coverage
                .gaps()
                .iter()
                .map(|gap| format!("partial: {gap}")),
        );
        row.extend([words::number(entry.mark), show_score(entry.mark.max())]);
        row.extend([
            if student.late { "yes" } else { "" }.to_owned(),
            inert(&notes.join("; ")),
        ]);
        sheet.write_record(row)?;
    }
    Ok(sheet.flush()?)
}
