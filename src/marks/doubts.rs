//! A diagnostic that withholds takes the mark from the work that it is about, and from no other.

use std::collections::HashSet;

use crate::base::diagnostic::{About, Diagnostic, Effect};
use crate::base::model::{CaseId, Entry, Grading, Hold, HoldKind, State, Status, Verdict, Work};

/// Gives the work the status and the verdict that follow from its outcome alone.
pub(super) fn forget(work: &mut Work) {
    work.doubts.clear();
    work.mark.status = super::status(&work.outcome);
    if !work.outcome.state.has_run() {
        work.verdict = super::verdict(&work.outcome);
    }
}

/// The policy does this for a class. For one program it is all the marking there is.
pub fn withhold(grading: &mut Grading) {
    let doubts = Vec::from_iter(grading.diagnostics.iter().filter(|one| one.effect > Effect::Note));
    let hold =
        |one: &&Diagnostic| Hold::new(HoldKind::Doubt, &one.message).remedy(sentence(&one.remedy));
    for entry in &mut grading.entries {
        for at in 0..entry.works.len() {
            let own = doubts.iter().filter(|one| covers(&one.about, entry, &entry.works[at]));
            let own: Vec<Hold> = own.map(hold).collect();
            let work = &mut entry.works[at];
            if !own.is_empty() {
                work.mark.status = work.mark.status.min(Status::Held);
            }
            work.doubts = own;
        }
    }
}

/// A shard, or one student graded again, may doubt what the rest of the class has shown to work.
pub fn drop_disproved(grading: &mut Grading) {
    let mut diagnostics = std::mem::take(&mut grading.diagnostics);
    let passes = |work: &&Work| work.outcome.passes_a_case();
    let proof = |work: &Work| (work.problem.clone(), work.outcome.language.clone());
    let proven: HashSet<_> =
        grading.works().map(|(_, work)| work).filter(passes).map(proof).collect();
    diagnostics.retain(|one| match &*one.code {
        "nothing-passes" => {
            !proven.iter().any(|(problem, _)| Some(problem) == one.about.problem.as_ref())
        }
        "language-unproven" => !grading
            .works()
            .any(|(entry, work)| covers(&one.about, entry, work) && proven.contains(&proof(work))),
        "case-unproven" => !grading.works().any(|(_, work)| {
            Some(&work.problem) == one.about.problem.as_ref()
                && one.about.case.as_ref().is_some_and(|case| work.outcome.vouches_for(case))
        }),
        _ => true,
    });
    grading.diagnostics = diagnostics;
}

fn covers(about: &About, entry: &Entry, work: &Work) -> bool {
    let About { student, problem, case, file: _ } = about;
    let author = entry.standing.shared.as_ref().map(|shared| &shared.from);
    let fails = |name: &CaseId| {
        work.outcome.cases.iter().any(|case| case.name == *name && case.verdict.is_failure())
    };
    // No flaw in a problem bears on the zero of someone who did not attempt it.
    let is_beyond_it = student.is_none() && work.outcome.state == State::Missing;
    student.as_ref().is_none_or(|name| *name == entry.name || Some(name) == author)
        && problem.as_ref().is_none_or(|name| *name == work.problem && !is_beyond_it)
        && case.as_ref().is_none_or(fails)
}

/// `CE` and `MISSING` blame the student, so work in doubt has neither. Once the teacher has
/// decided, it waits no longer, and is only not run.
pub(super) fn restate_verdicts(entry: &mut Entry, is_hand_in_in_doubt: bool) {
    let verdict = if entry.standing.is_decided() { Verdict::Skip } else { Verdict::Held };
    for work in &mut entry.works {
        if matches!(work.verdict, Verdict::Ce | Verdict::Missing | Verdict::Held)
            && (is_hand_in_in_doubt || work.mark.status == Status::Held)
        {
            work.verdict = verdict;
            work.mark.status = Status::Held;
        }
    }
}

fn sentence(remedy: &str) -> String {
    let mut letters = remedy.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).chain(['.']).collect()
}

#[cfg(test)]
mod tests;
