//! From the tests' points to the student's mark: teams, manual parts, lateness and overrides.

pub mod late;
mod teams;
#[cfg(test)]
mod tests;

use super::doubts;
use crate::base::model::{
    Adjustment, Entry, Grading, Hold, HoldKind, Lateness, Mark, Overridden, Points, Policy, Status,
    Sum,
};
use teams::Grounds;

/// Gives each student the mark that the diagnostics, the policy and their adjustment call for.
/// It starts from the works, so it can be applied again after any of those has changed.
pub fn apply(grading: &mut Grading) {
    for entry in &mut grading.entries {
        entry.standing.decide();
        if let Some(shared) = entry.standing.shared.take() {
            entry.works = shared.own;
        }
        entry.works.iter_mut().for_each(doubts::forget);
    }
    let grounds = teams::share(&mut grading.entries, &grading.policy);
    doubts::withhold(grading);
    for (entry, grounds) in grading.entries.iter_mut().zip(grounds) {
        mark(entry, grounds, &grading.policy);
    }
}

fn mark(entry: &mut Entry, mut grounds: Grounds, policy: &Policy) {
    if let Some(due) =
        grounds.arrival.extension.filter(|_| entry.standing.has_time_left && !grounds.has_hand_in)
    {
        let hold = Hold::new(
            HoldKind::Time,
            format!("nothing has come yet, but the extension runs until {due}"),
        );
        grounds.hold.get_or_insert(hold.remedy("Download and grade again when it has ended."));
    }
    doubts::restate_verdicts(entry, grounds.hold.is_some());
    let tests = super::total(&entry.works);
    let manual_max: f64 = policy.manual.values().sum();
    let max = tests.max() + manual_max;
    let standing = &mut entry.standing;
    let mut holds = Vec::from_iter(grounds.hold);
    let settle =
        |doubt| Hold::new(HoldKind::Other, doubt).remedy("Settle it in `casejudge review`.");
    holds.extend(standing.by_hand.doubts.iter().map(settle));
    let is_missing = tests.status == Status::Missing && holds.is_empty();

    let mut manual = Vec::new();
    for part in policy.manual.keys() {
        // Of someone who handed in nothing, there is nothing to mark.
        let points = grounds.manual.get(part).copied().or(is_missing.then_some(0.0));
        if points.is_none() {
            holds.push(Hold::new(HoldKind::Manual, format!("{part} has no points yet")));
        }
        manual.push((part.clone(), points));
    }
    let manual_sum: Option<f64> = manual.iter().map(|(_, points)| *points).sum();
    let before_penalty = tests.points().zip(manual_sum).map(|(tests, manual)| tests.score + manual);

    let (mut lateness, mut penalty) = (Lateness::OnTime, Some(0.0));
    if grounds.has_hand_in && !standing.adjustment.waive_late {
        (lateness, penalty) = late::judge(&grounds.arrival, policy, max);
        if penalty.is_none() {
            holds.push(Hold::new(HoldKind::Time, late::why_unknown(&grounds.arrival)));
        } else if lateness == Lateness::PastCutoff {
            penalty = before_penalty;
        }
        if let Some(other) = policy.due_of.as_ref().filter(|_| penalty != Some(0.0)) {
            let hold = Hold::new(
                HoldKind::Time,
                format!("the work is late by the deadline that {other} had"),
            );
            holds.push(hold.remedy("Give this assignment's `due` under [grading] in its problem.toml, and grade again."));
        }
        // A slip in the year or the month would cost the whole mark.
        let Adjustment { due, reason, .. } = &standing.adjustment;
        if let Some((own, usual)) = due.zip(policy.due)
            && own.date < usual.date
            && reason.is_empty()
            && lateness != Lateness::OnTime
        {
            let finding = format!(
                "the work is late by its own due time, {own}, which comes before the class's"
            );
            holds.push(Hold::new(HoldKind::Time, finding).remedy("Correct `due` in adjust.csv, or give a `reason` if it is meant; then merge with --adjust."));
        }
    }

    let score = before_penalty.zip(penalty).filter(|_| holds.is_empty());
    let extra = standing.adjustment.extra.unwrap_or(0.0);
    let automatic =
        score.map(|(points, penalty)| Points { score: (points - penalty + extra).max(0.0), max });
    standing.sum = Sum { tests: tests.points(), manual, lateness, penalty, automatic };
    let final_mark = standing.adjustment.final_mark;
    let now = Overridden { automatic: automatic.map(Points::rounded) };
    standing.overridden = final_mark.map(|_| standing.overridden.unwrap_or(now));
    let (status, score) = match (final_mark, automatic) {
        _ if standing.adjustment.excused => (Status::Excused, 0.0),
        (Some(mark), _) => (Status::Final, mark),
        (None, Some(points)) if is_missing && points.score == 0.0 => (Status::Missing, 0.0),
        (None, Some(points)) => (Status::Final, points.score),
        (None, None) => (tests.status.min(Status::Held), tests.earned_so_far()),
    };
    standing.holds = holds;
    entry.mark = Mark::new(status, Points { score, max });
}
