//! `grades.csv`: one header row, and one row per student.

use anyhow::Result;

use super::{marks, words};
use crate::base::model::{Grading, Points};
use crate::base::units::show_score;
use crate::class::sheet::inert;

/// Without a byte-order mark, Excel reads UTF-8 as the local code page.
pub fn for_excel() -> csv::Writer<Vec<u8>> {
    csv::WriterBuilder::new().flexible(true).from_writer("\u{feff}".into())
}

pub fn sheet(grading: &Grading) -> Result<Vec<u8>> {
    let (mut sheet, has_policy) = (for_excel(), grading.has_policy());
    let mut headings = Vec::from(["submission", "name", "id"].map(inert));
    for problem in &grading.problems {
        headings.extend([inert(&problem.name), inert(&format!("{} verdict", problem.name))]);
    }
    headings.extend(["total", "max", "late", "notes"].map(inert));
    // The parts of the mark come last, so that the other columns keep their places.
    if has_policy {
        let manual = grading.policy.manual.keys().map(String::as_str);
        headings.extend(
            ["tests"].into_iter().chain(manual).chain(["penalty", "override", "extra"]).map(inert),
        );
    }
    sheet.write_record(headings)?;
    for entry in &grading.entries {
        let who = [Some(&*entry.name), entry.full_name(), entry.id()];
        let mut row = Vec::from(who.map(|cell| inert(cell.unwrap_or_default())));
        for work in &entry.works {
            row.extend([words::number(work.mark), work.verdict.to_string()]);
        }
        let mut notes = marks::notes(entry);
        notes.retain(|note| note != "late");
        notes.extend(grading.coverage.gaps().iter().map(|gap| format!("partial: {gap}")));
        row.extend([words::number(entry.mark), show_score(entry.mark.max())]);
        row.extend([if entry.is_late() { "yes" } else { "" }, &notes.join("; ")].map(inert));
        if has_policy {
            let (sum, decided) = (&entry.standing.sum, &entry.standing.adjustment);
            let manual = sum.manual.iter().map(|(_, points)| *points);
            let parts = [sum.tests.map(Points::rounded)].into_iter().chain(manual).chain([
                sum.penalty,
                decided.final_mark,
                decided.extra,
            ]);
            row.extend(parts.map(|points| points.map(show_score).unwrap_or_default()));
        }
        sheet.write_record(row)?;
    }
    Ok(sheet.into_inner()?)
}
