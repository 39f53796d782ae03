//! The teacher's rules for the class, the decisions on each student, and the sum that they give.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Hold, Moment, Points, SourceText, Student, StudentId, Work};
use crate::base::units::show_score;

/// The columns of `adjust.csv`, besides the manual parts. `name` is only there for the teacher to read.
pub const ADJUST_COLUMNS: [&str; 10] = [
    "student",
    "name",
    "team",
    "due",
    "submitted",
    "entry",
    "override",
    "reason",
    "excused",
    "comment",
];

/// Further columns. A manual part of such a name takes its place.
pub const OPTIONAL_COLUMNS: [&str; 4] = ["hand_in", "extra", "waive_late", "assignment"];

/// `[grading]`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Policy {
    pub due: Option<Moment>,
    /// The zone of every time that gives no offset.
    pub time_zone: Option<String>,
    pub late: Option<LateRule>,
    /// The parts that staff mark, with their points.
    pub manual: BTreeMap<String, f64>,
    /// The keys that `problem.toml` set, as TOML. They win over those of any `config.toml`.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub of_problem: String,
    /// Another assignment that `config.toml` has given this same deadline.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub due_of: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct LateRule {
    pub grace_seconds: i64,
    pub flat: Option<Amount>,
    /// For each started day.
    pub per_day: Option<Amount>,
    pub cutoff_seconds: Option<i64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Amount {
    /// Of the maximum.
    Percent(f64),
    Points(f64),
}

/// One student's row in `adjust.csv`. An empty text was not filled in.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Adjustment {
    pub team: String,
    pub due: Option<Moment>,
    pub submitted: Option<Moment>,
    pub entry: String,
    /// The path of what stands in for the student's hand-in.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub hand_in: String,
    pub manual: BTreeMap<String, f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub extra: Option<f64>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub waive_late: bool,
    #[serde(rename = "override")]
    pub final_mark: Option<f64>,
    /// For staff only.
    pub reason: String,
    pub excused: bool,
    /// For the student.
    pub comment: String,
}

/// What stands between a student's tests and their mark.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Standing {
    /// The student's row in `adjust.csv`.
    #[serde(rename = "adjustment", skip_serializing_if = "Adjustment::is_empty")]
    pub sheet: Adjustment,
    #[serde(skip_serializing_if = "ByHand::is_empty")]
    pub by_hand: ByHand,
    /// Those two together, as of the last marking.
    #[serde(skip)]
    pub adjustment: Adjustment,
    /// It changes when any file of the student's own hand-in does.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub digest: String,
    /// Each file of that hand-in, with its text unless that is among the works' sources.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<SourceText>,
    /// The `entry` and the `hand_in` that were in force when the work was judged.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub judged_entry: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub judged_hand_in: String,
    /// An extension was still running at the last `grade` or `merge`.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub has_time_left: bool,
    /// The automatic mark at the time when the override was first applied.
    #[serde(rename = "when_overridden", skip_serializing_if = "Option::is_none")]
    pub overridden: Option<Overridden>,
    /// The works are a teammate's.
    #[serde(skip)]
    pub shared: Option<SharedWork>,
    /// What the policy still needs from the teacher.
    #[serde(skip)]
    pub holds: Vec<Hold>,
    #[serde(skip)]
    pub sum: Sum,
}

/// What staff have decided in `review`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ByHand {
    pub adjustment: Adjustment,
    /// Why those decisions cannot be taken as they are.
    pub doubts: Vec<String>,
    pub remarks: Vec<ShownRemark>,
}

/// A remark as the student reads it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ShownRemark {
    pub part: String,
    pub text: String,
    /// `None` if it has none, or they are counted already.
    pub points: Option<f64>,
    /// The file, the line's number and the line.
    pub place: Option<(String, u32, String)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Overridden {
    /// `None` if there was no mark.
    pub automatic: Option<f64>,
}

#[derive(Clone, Debug)]
pub struct SharedWork {
    pub from: StudentId,
    /// What the student would have without the team.
    pub own: Vec<Work>,
}

/// The parts of a mark. Each is `None` while it is not known.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sum {
    pub tests: Option<Points>,
    pub manual: Vec<(String, Option<f64>)>,
    pub lateness: Lateness,
    pub penalty: Option<f64>,
    /// The mark without any override.
    pub automatic: Option<Points>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Lateness {
    /// Or within the grace, or nothing says otherwise.
    #[default]
    OnTime,
    /// With the started days, where they are known.
    Late(Option<i64>),
    PastCutoff,
}

impl Policy {
    pub fn zone(&self) -> Option<jiff::tz::TimeZone> {
        jiff::tz::TimeZone::get(self.time_zone.as_deref().unwrap_or("UTC")).ok()
    }

    pub fn is_set(&self) -> bool {
        self.due.is_some() || !self.manual.is_empty()
    }
}

impl Adjustment {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// The teacher's word for the team, or else the platform's.
    pub fn team_of<'a>(&'a self, student: Option<&'a Student>) -> Option<&'a str> {
        let stated = Some(&*self.team).filter(|team| !team.is_empty());
        stated.or_else(|| student?.team.as_deref())
    }

    /// A new reason shows that the teacher has looked again, even if the mark stays.
    pub fn has_same_override(&self, other: &Self) -> bool {
        self.final_mark == other.final_mark && self.reason == other.reason
    }
}

impl ByHand {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

impl Amount {
    pub fn of(self, max: f64) -> f64 {
        match self {
            Self::Percent(percent) => max * percent / 100.0,
            Self::Points(points) => points,
        }
    }
}

impl Standing {
    /// Puts the decisions in force. A new override is measured against the mark of today.
    pub fn decide(&mut self) {
        let new = self.in_force();
        self.overridden.take_if(|_| !self.adjustment.has_same_override(&new));
        self.adjustment = new;
    }

    /// A filled cell of the sheet wins over `review`.
    pub fn in_force(&self) -> Adjustment {
        let (sheet, marked) = (&self.sheet, &self.by_hand.adjustment);
        let text = |own: &str, other: &str| if own.is_empty() { other } else { own }.to_owned();
        Adjustment {
            team: text(&sheet.team, &marked.team),
            due: sheet.due.or(marked.due),
            submitted: sheet.submitted.or(marked.submitted),
            entry: text(&sheet.entry, &marked.entry),
            hand_in: text(&sheet.hand_in, &marked.hand_in),
            manual: marked.manual.clone().into_iter().chain(sheet.manual.clone()).collect(),
            extra: sheet.extra.or(marked.extra),
            waive_late: sheet.waive_late || marked.waive_late,
            final_mark: sheet.final_mark.or(marked.final_mark.filter(|_| !sheet.excused)),
            reason: text(&sheet.reason, &marked.reason),
            excused: sheet.excused || (marked.excused && sheet.final_mark.is_none()),
            comment: text(&sheet.comment, &marked.comment),
        }
    }

    /// Whether the teacher has given the mark, or said that there is none.
    pub fn is_decided(&self) -> bool {
        self.adjustment.excused || self.adjustment.final_mark.is_some()
    }

    /// A warning, if the automatic mark is no longer what it was when it was overridden.
    pub fn moved_under_override(&self) -> Option<String> {
        let marks = [self.overridden?.automatic, self.sum.automatic.map(Points::rounded)];
        let [then, now] = marks.map(|mark| mark.map_or("no mark".into(), show_score));
        (then != now).then(|| format!("check the override: since it was set, the automatic mark has moved from {then} to {now}"))
    }
}
