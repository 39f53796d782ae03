//! What release 0.1 did not store, as far as its reports tell it.

use std::path::Path;

use crate::base::model::{Grading, IdKind, lies_in_hidden_folder};

pub fn complete(grading: &mut Grading) {
    note_canvas_students(grading);
    for problem in &mut grading.problems {
        for case in &mut problem.cases {
            case.hidden |= lies_in_hidden_folder(&case.name, Path::new(&*problem.name));
        }
    }
}

/// It stored no platform, and only Canvas gave it late flags. There, work without one is on time.
fn note_canvas_students(grading: &mut Grading) {
    let mut students = grading.entries.iter().flat_map(|entry| &entry.student);
    let has_late_flags = students.any(|student| student.late);
    for entry in &mut grading.entries {
        if let Some(student) = &mut entry.student {
            student.marks_late_work = student.kind_in_old_report(&entry.name) == IdKind::Canvas
                && (has_late_flags || entry.name.is_ascii());
        }
    }
}
