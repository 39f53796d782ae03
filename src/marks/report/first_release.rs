//! What releases 0.1 and 0.2 did not store, as far as their reports tell it.

use std::path::Path;

use crate::base::model::{Grading, Id, IdKind, ProblemInfo, Reach, lies_in_hidden_folder};

/// For a report of 0.1, which had no `students`.
pub(super) fn complete(grading: &mut Grading) {
    // Only Canvas gave it late flags. There, work without one is on time.
    let has_late_flags =
        grading.entries.iter().flat_map(|entry| &entry.student).any(|student| student.late);
    add_ids(grading);
    for entry in &mut grading.entries {
        if let Some(student) = &mut entry.student {
            student.marks_late_work = student.id_of(IdKind::Canvas).is_some()
                && (has_late_flags || entry.name.is_ascii());
        }
    }
    for problem in &mut grading.problems {
        for case in &mut problem.cases {
            case.hidden |= lies_in_hidden_folder(&case.name, Path::new(&*problem.name));
        }
    }
}

/// For a report of 0.2 or before, which had no `diagnostics`.
pub(super) fn complete_students(grading: &mut Grading) {
    add_ids(grading);
    let students = grading.entries.iter_mut().flat_map(|entry| &mut entry.student);
    for student in students.filter(|student| student.platform.as_deref() == Some("canvas")) {
        if student.team.is_some() {
            student.reach = Reach::Group;
        } else if student.ids.len() == 1 {
            student.reach = Reach::Unknown;
        }
    }
}

/// 0.1 stored one id, and named a platform's student `NAME_ID`.
fn add_ids(grading: &mut Grading) {
    for entry in &mut grading.entries {
        if let Some(student) = entry.student.as_mut().filter(|student| student.ids.is_empty())
            && let Some(id) = &student.id
        {
            let kind = match entry.name.strip_suffix(id).and_then(|rest| rest.strip_suffix('_')) {
                Some(name) if name.contains(|c: char| c.is_uppercase() || c == ' ') => {
                    IdKind::Participant
                }
                Some(_) => IdKind::Canvas,
                None => IdKind::Unsaid,
            };
            student.ids.push(Id::new(kind, id));
        }
    }
}

/// 0.1 stored no fingerprints.
pub fn has_same_cases(earlier: &Grading, grading: &Grading) -> bool {
    let sizes = |grading: &Grading| {
        let cases = grading.problems.iter().flat_map(|problem| &problem.cases);
        Vec::from_iter(cases.map(|case| (case.name.clone(), case.input_bytes)))
    };
    sizes(earlier) == sizes(grading)
}

/// Whether two gradings' marks can stand side by side. 0.1 stored no basis, and that of 0.2 cannot
/// be worked out again, so there all else that was stored must agree.
pub fn has_same_basis(earlier: &Grading, grading: &Grading) -> bool {
    let release = |grading: &Grading| grading.basis.as_ref().map(|basis| basis.starts_with("3:"));
    let terms = |own: &ProblemInfo| (own.name.clone(), own.scheme.clone(), own.limits);
    if release(earlier) == release(grading) {
        return earlier.basis == grading.basis;
    }
    has_same_cases(earlier, grading)
        && earlier.problems.iter().map(terms).eq(grading.problems.iter().map(terms))
        && (earlier.fingerprints.is_empty() || earlier.fingerprints == grading.fingerprints)
}
