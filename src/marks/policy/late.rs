//! How late a hand-in is, and what that costs.
//!
//! A time is often known only roughly, so the delay is a range. The penalty is certain when both
//! of its ends cost the same.

use jiff::tz::TimeZone;

use crate::base::model::{LateRule, Lateness, Moment, Policy};

const DAY: i64 = 24 * 3600;
/// Longer than any course, and far from overflowing.
const UNBOUNDED: i64 = 1000 * 365 * DAY;

/// What is known of when one student's work came, and when it was due.
#[derive(Clone, Copy, Debug, Default)]
pub struct Timing {
    pub submitted: Option<Moment>,
    /// The student's own due time, from the teacher or the platform.
    pub extension: Option<Moment>,
    pub flag: Flag,
    /// The due time against which the platform set its flag, if that is not the class's.
    pub platform_due: Option<Moment>,
}

/// What the platform says.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Flag {
    #[default]
    Silent,
    OnTime,
    /// With the least and the most seconds, if it gives them.
    Late(Option<(i64, i64)>),
}

/// The least and the most seconds after the student's due time. Early work is below zero.
pub fn delay(timing: &Timing, policy: &Policy) -> (i64, i64) {
    let zone = policy.zone().unwrap_or(TimeZone::UTC);
    let span = |moment: Option<Moment>| {
        moment?.span(&zone).map(|(first, last)| (first.as_second(), last.as_second()))
    };
    // A due date without a time lasts all day.
    let end = |own: Option<Moment>| span(own.or(policy.due)).map(|(_, last)| last);
    let due = end(timing.extension);
    if let (Some((first, last)), Some(due)) = (span(timing.submitted), due) {
        return (first - due, last - due);
    }
    let extended_by = match (due, end(timing.platform_due)) {
        (Some(own), Some(platforms)) => own - platforms,
        _ => 0,
    };
    match timing.flag {
        Flag::Silent => (-UNBOUNDED, UNBOUNDED),
        Flag::OnTime => (-UNBOUNDED, 0),
        Flag::Late(length) => {
            let (least, most) = length.unwrap_or((1, UNBOUNDED));
            (least - extended_by, most - extended_by)
        }
    }
}

/// The penalty is `None` when it depends on where in the range the work came.
pub fn judge(
    (least, most): (i64, i64),
    timing: &Timing,
    rule: LateRule,
    max: f64,
) -> (Lateness, Option<f64>) {
    let [(earliest, lowest), (latest, highest)] =
        [least, most].map(|seconds| cost(seconds, rule, max));
    let lateness = match earliest {
        _ if earliest == latest => earliest,
        Lateness::OnTime if !matches!(timing.flag, Flag::Late(_)) => Lateness::OnTime,
        _ => Lateness::Late(None),
    };
    (lateness, (lowest == highest).then_some(lowest))
}

fn cost(seconds: i64, rule: LateRule, max: f64) -> (Lateness, f64) {
    if seconds <= rule.grace_seconds {
        return (Lateness::OnTime, 0.0);
    }
    if rule.cutoff_seconds.is_some_and(|cutoff| seconds > cutoff) {
        return (Lateness::PastCutoff, max);
    }
    let days = (seconds + DAY - 1) / DAY;
    let once = rule.flat.map_or(0.0, |amount| amount.of(max));
    let daily = rule.per_day.map_or(0.0, |amount| amount.of(max));
    let penalty = once + daily * days as f64;
    // A score without an upper bound has a maximum of 0.
    (Lateness::Late(Some(days)), if max > 0.0 { penalty.min(max) } else { penalty })
}

pub fn why_unknown(timing: &Timing) -> String {
    match (timing.submitted, timing.flag) {
        (Some(moment), _) => {
            format!("the penalty depends on when exactly the work came, and {moment} does not tell")
        }
        (None, Flag::Late(_)) => {
            "the work is marked late, and the penalty depends on when it came".into()
        }
        (None, _) => "the download does not say when the work came".into(),
    }
}
