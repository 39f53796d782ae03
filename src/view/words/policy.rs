//! A mark's sum, and what staff should know of it. Every view takes these words from here.

use super::number_or_status;
use crate::base::model::{Entry, Lateness, Points, Status};

use crate::base::units::{count, show_score};

/// Such as `tests 80 + style 7 - late 22 (2 days) = 65`. It holds nothing that is for staff only.
/// `None` when the mark is the tests' points and nothing else.
pub fn sum(entry: &Entry) -> Option<String> {
    let (standing, sum) = (&entry.standing, &entry.standing.sum);
    if standing.adjustment.excused {
        return Some("excused".into());
    }
    if standing.adjustment.final_mark.is_some() && sum.tests.is_none() {
        return Some(format!("overridden to {}", number_or_status(entry.mark)));
    }
    if entry.mark.status == Status::Missing {
        return None;
    }
    let shown = |points: Option<f64>| points.map_or("?".into(), show_score);
    let mut terms = String::new();
    for (part, points) in &sum.manual {
        terms += &format!(" + {part} {}", shown(*points));
    }
    if sum.penalty != Some(0.0) || sum.lateness == Lateness::PastCutoff {
        let how = match sum.lateness {
            Lateness::Late(Some(days)) => format!(" ({})", count(days as usize, "day")),
            Lateness::PastCutoff => " (past the cutoff)".into(),
            Lateness::Late(None) | Lateness::OnTime => String::new(),
        };
        terms += &format!(" - late {}{how}", shown(sum.penalty));
    }
    if let Some(extra) = standing.adjustment.extra {
        terms +=
            &format!(" {} extra {}", if extra < 0.0 { '-' } else { '+' }, show_score(extra.abs()));
    }
    if !terms.is_empty() {
        terms += &format!(" = {}", shown(sum.automatic.map(Points::rounded)));
    }
    if standing.adjustment.final_mark.is_some() {
        terms += &format!(", overridden to {}", number_or_status(entry.mark));
    }
    (!terms.is_empty()).then(|| format!("tests {}{terms}", shown(sum.tests.map(Points::rounded))))
}

/// For staff: the team, the reason for a decision, and an override that may be out of date.
pub fn staff_notes(entry: &Entry) -> Vec<String> {
    let standing = &entry.standing;
    let mut notes = Vec::from_iter(
        standing.shared.iter().map(|shared| format!("shares the work of {}", shared.from)),
    );
    if !standing.adjustment.reason.is_empty() {
        notes.push(format!("reason: {}", standing.adjustment.reason));
    }
    notes.extend(standing.moved_under_override());
    notes
}
