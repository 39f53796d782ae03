//! What releases 0.1 and 0.2 did not store, as far as their reports tell it.

use std::path::Path;

use crate::base::model::{Grading, Id, IdKind, ProblemInfo, Reach, lies_in_hidden_folder};

/// For a report of 0.2 or before, which had no `diagnostics`. That of 0.1 had no `students` either.
pub(super) fn complete(grading: &mut Grading, is_first: bool) {
    // Only Canvas gave 0.1 late flags. There, work without one is on time.
    let has_late_flags =
        grading.entries.iter().flat_map(|entry| &entry.student).any(|student| student.late);
    for entry in &mut grading.entries {
        let Some(student) = &mut entry.student else { continue };
        if let (Some(id), []) = (&student.id, &student.ids[..]) {
            student.ids.push(Id::new(kind_of(id, &entry.name), id));
        }
        if is_first {
            student.marks_late_work = student.id_of(IdKind::Canvas).is_some()
                && (has_late_flags || entry.name.is_ascii());
        }
        match student.platform.as_deref() {
            Some("canvas") if student.team.is_some() => student.reach = Reach::Group,
            Some("canvas") if student.ids.len() == 1 => student.reach = Reach::Unknown,
            _ => {}
        }
    }
    for problem in grading.problems.iter_mut().filter(|_| is_first) {
        for case in &mut problem.cases {
            case.hidden |= lies_in_hidden_folder(&case.name, Path::new(&*problem.name));
        }
    }
}

/// 0.1 stored one id, and named a platform's student `NAME_ID`.
fn kind_of(id: &str, row: &str) -> IdKind {
    match row.strip_suffix(id).and_then(|rest| rest.strip_suffix('_')) {
        Some(name) if name.contains(|c: char| c.is_uppercase() || c == ' ') => IdKind::Participant,
        Some(_) => IdKind::Canvas,
        None => IdKind::Unsaid,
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
