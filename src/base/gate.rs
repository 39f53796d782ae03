//! The gate that results pass on their way to a student. What is hidden stays behind it.

use super::model::{CaseInfo, CaseResult, ProblemInfo, Scheme, Work, folders_of};

/// Copies in which a hidden case has only its verdict, its worth and the teacher's words for students.
pub fn for_student(problem: &ProblemInfo, work: &Work) -> (ProblemInfo, Work) {
    let (mut problem, mut work) = (problem.clone(), work.clone());
    let mut results = work.outcome.cases.iter_mut();
    for (info, number) in problem.cases.iter_mut().zip(1..) {
        let result = results.next();
        if !info.hidden {
            if let Some(detail) = result.and_then(|result| result.detail.as_mut()) {
                (detail.staff_message, detail.input_path, detail.rerun) = Default::default();
            }
            continue;
        }
        // Its folder stays, since that is the group in which it is scored.
        let name = match folders_of(&info.name).next().unwrap_or_default() {
            "" => format!("hidden case {number}"),
            folder => format!("{folder}/hidden case {number}"),
        };
        if let Scheme::Sum(groups) | Scheme::Lowest(groups) = &mut problem.scheme {
            let own = groups.iter_mut().filter(|group| group.name == *info.name && group.size == 1);
            own.for_each(|group| group.name.clone_from(&name));
        }
        *info = CaseInfo {
            name: name.into(),
            hidden: true,
            weight: info.weight,
            description: std::mem::take(&mut info.description),
            hint: std::mem::take(&mut info.hint),
            ..CaseInfo::default()
        };
        if let Some(result) = result {
            let bare = CaseResult::new(&info.name, result.verdict, None);
            *result = CaseResult { credit: result.credit, ..bare };
        }
    }
    (problem, work)
}
