//! `grade --dry-run`: who was found, and what would be built.

use super::Row;
use super::class::HandIn;
use crate::model::{State, Verdict};
use crate::text;
use crate::view::Console;
use crate::view::style::{self, DIM, paint};
use crate::workflow::session::Session;

pub fn show(console: &Console, session: &Session, rows: &[Row], warnings: &[String]) {
    let headings = ["submission", "name", "", "problem", "would be built"];
    let mut table = vec![Vec::from(headings.map(|heading| paint(DIM, heading)))];
    let why_not = |state: &State| {
        state
            .message()
            .unwrap_or(Verdict::Missing.meaning())
            .to_owned()
    };
    for row in rows {
        let student = row.submission.student.clone().unwrap_or_default();
        for (hand_in, problem) in row.hand_ins.iter().zip(&session.suite.problems) {
            let what = match hand_in {
                HandIn::Settled(state) => why_not(state),
                HandIn::Program(solution) => {
                    match session.engine.solution_spec(problem, solution) {
                        Ok(spec) => format!(
                            "{}: {}",
                            spec.language().map_or("", |language| &language.title),
                            solution.source
                        ),
                        Err(failure) => why_not(&failure.into()),
                    }
                }
            };
            let (name, late) = (
                student.name.as_deref().unwrap_or_default(),
                if student.late { "late" } else { "" },
            );
            let cells = [&*row.submission.name, name, late, &problem.name, &what];
            table.push(cells.map(|cell| text::visible(cell).into_owned()).into());
        }
    }
    console.print(&style::table(&table));
    warnings.iter().for_each(|warning| console.warn(warning));
}
