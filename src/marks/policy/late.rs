//! How late a hand-in is, and what that costs.
//!
//! A time is often known only roughly, so the delay is a range. The penalty is certain when both
//! of its ends cost the same.

use jiff::Timestamp;
use jiff::tz::TimeZone;

use crate::base::model::{Adjustment, LateRule, Lateness, Moment, Policy, Student};

const DAY: i64 = 24 * 3600;
/// Longer than any course, and far from overflowing.
const UNBOUNDED: i64 = 1000 * 365 * DAY;

/// What is known of when one student's work came, and when it was due.
#[derive(Clone, Copy, Debug, Default)]
pub struct Arrival {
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

impl Arrival {
    pub fn of(student: &Student, adjustment: &Adjustment, policy: &Policy) -> Self {
        // What the platform gives one student never shortens the time that the class has.
        let granted = student.due.filter(|_| end(student.due, policy) > end(policy.due, policy));
        Self {
            submitted: adjustment.submitted.or(student.submitted),
            extension: adjustment.due.or(granted),
            flag: match (student.late, student.marks_late_work) {
                (true, _) => Flag::Late(student.late_by),
                (false, true) => Flag::OnTime,
                (false, false) => Flag::Silent,
            },
            platform_due: student.due,
        }
    }
}

fn span(moment: Option<Moment>, policy: &Policy) -> Option<(i64, i64)> {
    let (first, last) = moment?.span(&policy.zone().unwrap_or(TimeZone::UTC))?;
    Some((first.as_second(), last.as_second()))
}

/// A deadline's last second. It lasts through its minute, or through its day if it has no time.
pub fn end(due: Option<Moment>, policy: &Policy) -> Option<i64> {
    let is_minute = due?.time.is_some_and(|time| time.second() == 0);
    Some(span(due, policy)?.1 + if is_minute { 59 } else { 0 })
}

/// The least and the most seconds after the student's due time. Early work is below zero.
pub fn delay(arrival: &Arrival, policy: &Policy) -> (i64, i64) {
    let end = |own: Option<Moment>| end(own.or(policy.due), policy);
    let due = end(arrival.extension);
    if let (Some((first, last)), Some(due)) = (span(arrival.submitted, policy), due) {
        return (first - due, last - due);
    }
    let extended_by =
        due.zip(end(arrival.platform_due)).map_or(0, |(own, platforms)| own - platforms);
    match arrival.flag {
        Flag::Silent => (-UNBOUNDED, UNBOUNDED),
        Flag::OnTime => (-UNBOUNDED, (-extended_by).max(0)),
        Flag::Late(None) => (1 - extended_by, UNBOUNDED),
        // The platform counts from the start of the minute.
        Flag::Late(Some((least, most))) => (least - 59 - extended_by, most - 59 - extended_by),
    }
}

/// The penalty is `None` when it depends on where in the range the work came.
pub fn judge(arrival: &Arrival, policy: &Policy, max: f64) -> (Lateness, Option<f64>) {
    let (zone, due) =
        (policy.zone().unwrap_or(TimeZone::UTC), end(arrival.extension.or(policy.due), policy));
    let offset =
        |after: i64| Some(zone.to_offset(Timestamp::from_second(due? + after).ok()?).seconds());
    let [(earliest, lowest), (latest, highest)] =
        <[i64; 2]>::from(delay(arrival, policy)).map(|seconds| {
            let change = offset(seconds).zip(offset(0)).map_or(0, |(then, at_due)| then - at_due);
            cost(seconds, seconds + i64::from(change), policy.late.unwrap_or_default(), max)
        });
    let lateness = match earliest {
        _ if earliest == latest => earliest,
        Lateness::OnTime if !matches!(arrival.flag, Flag::Late(_)) => Lateness::OnTime,
        _ => Lateness::Late(None),
    };
    (lateness, (lowest == highest).then_some(lowest))
}

/// Of several attempts, the latest that is not past the cutoff counts.
pub fn attempt(student: &Student, adjustment: &Adjustment, policy: &Policy) -> Option<Moment> {
    let can_earn = |&&time: &&Moment| {
        let arrival = Arrival { submitted: Some(time), ..Arrival::of(student, adjustment, policy) };
        adjustment.waive_late
            || adjustment.submitted.is_some()
            || judge(&arrival, policy, 0.0).0 != Lateness::PastCutoff
    };
    let counting = student.attempts.iter().rfind(can_earn).or(student.attempts.last());
    counting.copied().filter(|_| adjustment.hand_in.is_empty())
}

/// Whole days are measured by the course's `clock`, which may have been changed in between.
fn cost(seconds: i64, clock: i64, rule: LateRule, max: f64) -> (Lateness, f64) {
    let is_past = |limit: i64| limit < if limit > 0 && limit % DAY == 0 { clock } else { seconds };
    if !is_past(rule.grace_seconds) {
        return (Lateness::OnTime, 0.0);
    }
    if rule.cutoff_seconds.is_some_and(is_past) {
        return (Lateness::PastCutoff, max);
    }
    let days = (clock.max(1) + DAY - 1) / DAY;
    let once = rule.flat.map_or(0.0, |amount| amount.of(max));
    let daily = rule.per_day.map_or(0.0, |amount| amount.of(max));
    let penalty = once + daily * days as f64;
    // A score without an upper bound has a maximum of 0.
    (Lateness::Late(Some(days)), if max > 0.0 { penalty.min(max) } else { penalty })
}

pub fn why_unknown(arrival: &Arrival) -> String {
    match (arrival.submitted, arrival.flag) {
        (Some(moment), _) => {
            format!("the penalty depends on when exactly the work came, and {moment} does not tell")
        }
        (None, Flag::Late(_)) => {
            "the work is marked late, and the penalty depends on when it came".into()
        }
        (None, _) => "the download does not say when the work came".into(),
    }
}
