//! `grade --only`: some students are graded again, and everyone else's results stay.

use std::collections::HashMap;

use anyhow::{Context, Result, ensure};

use crate::base::diagnostic::{Diagnostic, Effect};
use crate::base::model::{Adjustment, Entry, Grading, Shard, State, Workflow};
use crate::class::Class;
use crate::class::adjust::Directory;
use crate::marks::report;
use crate::view::results::ResultsFolder;

/// The places in the class of those who are to be graded. A team is graded together.
pub fn choose(
    class: &Class,
    adjustments: &[Adjustment],
    only: &[String],
    shard: Option<Shard>,
) -> Result<Vec<usize>> {
    let places = 0..class.submissions.len();
    if only.is_empty() {
        return Ok(places.filter(|&at| shard.is_none_or(|shard| shard.owns(at))).collect());
    }
    let people = class.people();
    let directory = Directory::of(&people);
    let find = |wanted: &String| directory.find(wanted).with_context(|| format!("--only {wanted}"));
    let named = only.iter().map(find).collect::<Result<Vec<usize>>>()?;
    let team = |at: usize| adjustments[at].team_of(people[at].student).map(str::to_lowercase);
    let is_with =
        |at: usize, other: usize| at == other || (team(at).is_some() && team(at) == team(other));
    Ok(places.filter(|&at| named.iter().any(|&other| is_with(at, other))).collect())
}

/// The results that are to be kept, if there are any. Marks on other cases or limits do not mix.
pub fn earlier(folder: &ResultsFolder, grading: &Grading) -> Result<Option<Grading>> {
    let Some(home) = &folder.home else { return Ok(None) };
    let earlier = report::read(home)?;
    ensure!(
        report::first_release::has_same_basis(&earlier, grading)
            && earlier.workflow == Workflow::Grade
            && earlier.coverage.shard.is_none(),
        "the results in {} are not a whole grading with these cases and settings, so --only cannot add to them; \
         grade everyone, which runs only what has changed",
        folder.path().display()
    );
    Ok(Some(earlier))
}

pub fn keep_the_rest(grading: &mut Grading, earlier: Option<Grading>, class: &Class) {
    if let Some(earlier) = earlier {
        let is_replaced = |old: &Entry| grading.entries.iter().any(|new| is_same_student(old, new));
        let kept: Vec<Entry> =
            earlier.entries.into_iter().filter(|old| !is_replaced(old)).collect();
        // A doubt that the whole class's results raised does not go because one student ran again.
        let still_stands = |one: &Diagnostic| match &one.about.student {
            Some(name) => kept.iter().any(|old| old.name == *name),
            None => one.effect == Effect::Withholds && !kept.is_empty(),
        };
        grading.record(earlier.diagnostics.into_iter().filter(still_stands));
        grading.sandbox = grading.sandbox.min(earlier.sandbox);
        let mut kept_works = kept.iter().flat_map(|old| &old.works);
        grading.coverage.is_interrupted |= earlier.coverage.is_interrupted
            && kept_works.any(|work| work.outcome.state == State::Unfinished);
        grading.entries.extend(kept);
        grading.sort_entries();
    }
    grading.coverage.students_left_out =
        class.submissions.len().saturating_sub(grading.entries.len());
}

/// Those who were not graded again are still subject to today's sheet.
pub fn adjust_the_rest(
    grading: &mut Grading,
    class: &Class,
    adjustments: &[Adjustment],
    notices: &mut Vec<Diagnostic>,
) {
    let names = class.submissions.iter().map(|submission| &submission.name);
    let by_name: HashMap<_, _> = names.zip(adjustments).collect();
    for entry in &mut grading.entries {
        match by_name.get(&entry.name) {
            Some(&adjustment) => entry.standing.sheet = adjustment.clone(),
            None if entry.has_own_hand_in() => {
                let message = format!(
                    "the results of {} are kept, but that hand-in is no longer among the submissions",
                    entry.name
                );
                let note = Diagnostic::note("hand-in-gone", message).student(&entry.name);
                notices.push(note.remedy("grade everyone to drop them"));
            }
            None => {}
        }
    }
}

/// A student who had handed in nothing went by the roster's id, and now goes by a file's name.
fn is_same_student(old: &Entry, new: &Entry) -> bool {
    old.name == new.name || (!old.has_own_hand_in() && old.id().is_some() && old.id() == new.id())
}
