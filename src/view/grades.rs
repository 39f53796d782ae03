//! `grades.csv`: one header row, and one row per student.

use std::io::Write;

use anyhow::Result;

use super::{marks, words};
use crate::base::model::{Entry, Grading, Points};
use crate::base::units::show_score;
use crate::class::sheet::inert;

pub fn write(out: &mut dyn Write, grading: &Grading) -> Result<()> {
    // Without a byte-order mark, Excel reads UTF-8 as the local code page.
    out.write_all("\u{feff}".as_bytes())?;
    let mut sheet = csv::WriterBuilder::new().flexible(true).from_writer(out);
    let problems = grading
        .problems
        .iter()
        .flat_map(|problem| [inert(&problem.name), inert(&format!("{} verdict", problem.name))]);
    let fixed = |headings: &'static [&str]| headings.iter().map(|&heading| heading.to_owned());
    sheet.write_record(
        fixed(&["submission", "name", "id"])
            .chain(problems)
            .chain(fixed(&["total", "max", "late", "notes"]))
            .chain(sum_headings(grading)),
    )?;
    let has_policy = words::has_policy(grading);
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
        notes.extend(grading.coverage.gaps().iter().map(|gap| format!("partial: {gap}")));
        row.extend([words::number(entry.mark), show_score(entry.mark.max())]);
        row.extend([if entry.is_late() { "yes" } else { "" }.to_owned(), inert(&notes.join("; "))]);
        if has_policy {
            row.extend(sum_cells(entry));
        }
        sheet.write_record(row)?;
    }
    Ok(sheet.flush()?)
}

/// The parts of the mark come last, so that the other columns keep their places.
fn sum_headings(grading: &Grading) -> Vec<String> {
    if !words::has_policy(grading) {
        return Vec::new();
    }
    let manual = grading.policy.manual.keys().map(String::as_str);
    ["tests"].into_iter().chain(manual).chain(["penalty", "override", "extra"]).map(inert).collect()
}

fn sum_cells(entry: &Entry) -> Vec<String> {
    let sum = &entry.standing.sum;
    let manual = sum.manual.iter().map(|(_, points)| *points);
    let parts = [sum.tests.map(Points::rounded)].into_iter().chain(manual).chain([
        sum.penalty,
        entry.standing.adjustment.final_mark,
        entry.standing.adjustment.extra,
    ]);
    parts.map(|points| points.map(show_score).unwrap_or_default()).collect()
}
