//! A mark's sum, and what staff should know of it. Every view takes these words from here.

use super::{number_or_status, out_of};
use crate::base::model::{Entry, Grading, Lateness, Overridden, Points, ShownRemark, Status};
use crate::base::text;
use crate::base::units::{count, show_score};

/// Whether marks can be anything but the tests' points.
pub fn has_policy(grading: &Grading) -> bool {
    let is_adjusted =
        |entry: &Entry| !entry.standing.adjustment.is_empty() || entry.standing.shared.is_some();
    grading.policy.is_set() || grading.entries.iter().any(is_adjusted)
}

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

/// What a student reads first: the mark with its sum, and the teacher's comment.
pub fn feedback_head(entry: &Entry) -> String {
    let (mut head, standing) = (String::new(), &entry.standing);
    if entry.is_late() {
        head += "Handed in late.\n";
    }
    if standing.shared.is_some() {
        head += "This is about the work that your team handed in.\n";
    }
    match (entry.mark.points(), sum(entry)) {
        _ if standing.adjustment.excused => head += "You are excused from this assignment.\n",
        (Some(_), Some(sum)) => {
            head += &format!("Mark: {} ({})\n", out_of(entry.mark), text::visible(&sum))
        }
        (Some(_), None) if entry.works.len() > 1 || !standing.sum.manual.is_empty() => {
            head += &format!("Mark: {}\n", out_of(entry.mark))
        }
        (None, _)
            if !standing.holds.is_empty()
                || entry.works.iter().any(|work| !work.doubts.is_empty()) =>
        {
            head += "There is no final mark yet: a teacher will look at your work.\n"
        }
        _ => {}
    }
    if !standing.adjustment.comment.is_empty() {
        head += &format!(
            "\nFrom your teacher: {}\n",
            text::visible_lines(&standing.adjustment.comment)
        );
    }
    let remarks = &standing.by_hand.remarks;
    head += if remarks.is_empty() { "" } else { "\nRemarks\n" };
    for ShownRemark { part, text, points, place } in remarks {
        let points = points
            .map(|points| format!("{}{}", if points > 0.0 { "+" } else { "" }, show_score(points)));
        let at = place.as_ref().map(|(file, line, _)| format!("{file}, line {line}"));
        let worth = Vec::from_iter(
            Some(part.clone()).filter(|part| !part.is_empty()).into_iter().chain(points),
        );
        let worth =
            if worth.is_empty() { String::new() } else { format!(" ({})", worth.join(" ")) };
        let mut remark = format!("{}{text}{worth}", at.map(|at| at + ": ").unwrap_or_default());
        for (_, first, lines) in place.iter() {
            remark.extend(
                lines.lines().zip(*first..).map(|(line, number)| format!("\n{number:>5} | {line}")),
            );
        }
        head += &format!("- {}\n", text::visible_lines(&remark).replace('\n', "\n  "));
    }
    head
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
    notes.extend(moved_under_override(entry));
    notes
}

pub fn moved_under_override(entry: &Entry) -> Option<String> {
    let Overridden { automatic: then } = entry.standing.moved_under_override()?;
    let [then, now] = [then, entry.standing.sum.automatic.map(Points::rounded)]
        .map(|mark| mark.map_or("no mark".into(), show_score));
    Some(format!(
        "check the override: since it was set, the automatic mark has moved from {then} to {now}"
    ))
}
