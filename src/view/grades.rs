//! `grades.csv`: one header row, and one row per student.

use std::io::Write;

use anyhow::Result;

use super::{marks, total};
use crate::model::{Report, Verdict};
use crate::sheet::inert;
use crate::units::show_score;

pub fn write(out: &mut dyn Write, report: &Report) -> Result<()> {
    // Without a byte-order mark, Excel reads UTF-8 as the local code page.
    out.write_all("\u{feff}".as_bytes())?;
    let mut sheet = csv::WriterBuilder::new().flexible(true).from_writer(out);
    let problems = report.problems.iter().flat_map(|problem| {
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
    for results in report.by_submission() {
        let student = results[0].student.clone().unwrap_or_default();
        let mut row = vec![
            inert(&results[0].submission),
            inert(&student.name.unwrap_or_default()),
            inert(&student.id.unwrap_or_default()),
        ];
        for result in results {
            // A fault of the grader, or an interruption, is no mark of zero.
            let is_marked = !matches!(result.verdict, Verdict::Je | Verdict::Skip);
            row.extend([
                if is_marked {
                    show_score(result.score)
                } else {
                    String::new()
                },
                result.verdict.to_string(),
            ]);
        }
        let notes: Vec<String> = marks::notes(results)
            .into_iter()
            .filter(|note| note != "late")
            .collect();
        row.push(total(results).map(show_score).unwrap_or_default());
        row.push(show_score(
            results.iter().map(|result| result.max_score).sum(),
        ));
        row.extend([
            if student.late { "yes" } else { "" }.to_owned(),
            inert(&notes.join("; ")),
        ]);
        sheet.write_record(row)?;
    }
    Ok(sheet.flush()?)
}
