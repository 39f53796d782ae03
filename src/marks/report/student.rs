//! The report's `students`: each one's mark with its sum, and the facts and decisions behind it.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::result::{StoredResult, is_default};
use crate::base::model::{
    Adjustment, ByHand, Entry, HoldKind, Overridden, Points, Shared, SourceText, Status, Student,
    StudentId,
};

#[derive(Serialize, Deserialize)]
pub struct StoredStudent<'a> {
    submission: StudentId,
    /// It follows from the rest, so it is not read back.
    #[serde(flatten, skip_deserializing)]
    mark: Option<StoredMark<'a>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    student: Option<Student>,
    #[serde(default, skip_serializing_if = "is_default")]
    adjustment: Adjustment,
    #[serde(default, skip_serializing_if = "is_default")]
    by_hand: ByHand,
    #[serde(default, skip_serializing_if = "is_default")]
    digest: String,
    #[serde(default, skip_serializing_if = "<[_]>::is_empty")]
    files: Cow<'a, [SourceText]>,
    #[serde(default, skip_serializing_if = "is_default")]
    judged_entry: String,
    #[serde(default, skip_serializing_if = "is_default")]
    judged_hand_in: String,
    #[serde(default, skip_serializing_if = "is_default")]
    has_time_left: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    when_overridden: Option<Overridden>,
    /// The teammate whose work this student's results are.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    shares: Option<StudentId>,
    /// The results without the team.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    own_results: Vec<StoredResult<'a>>,
}

#[derive(Serialize)]
struct StoredMark<'a> {
    status: Status,
    total: Option<f64>,
    max: f64,
    tests: Option<f64>,
    manual: BTreeMap<&'a str, Option<f64>>,
    late: bool,
    penalty: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    extra: Option<f64>,
    #[serde(rename = "override")]
    final_mark: Option<f64>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    holds: Vec<StoredHold<'a>>,
}

#[derive(Serialize)]
struct StoredHold<'a> {
    held_for: HoldKind,
    message: &'a str,
    remedy: &'a str,
}

impl<'a> StoredStudent<'a> {
    pub fn of(entry: &'a Entry) -> Self {
        let (standing, sum) = (&entry.standing, &entry.standing.sum);
        let mark = StoredMark {
            status: entry.mark.status,
            total: entry.mark.points().map(Points::rounded),
            max: entry.mark.max(),
            tests: sum.tests.map(Points::rounded),
            manual: sum.manual.iter().map(|(part, points)| (&**part, *points)).collect(),
            late: entry.is_late(),
            penalty: sum.penalty.map(|score| Points { score, max: 0.0 }.rounded()),
            extra: standing.adjustment.extra,
            final_mark: standing.adjustment.final_mark,
            holds: entry
                .holds()
                .map(|hold| StoredHold {
                    held_for: hold.kind,
                    message: &hold.finding,
                    remedy: &hold.remedy,
                })
                .collect(),
        };
        let own = standing.shared.iter().flat_map(|shared| &shared.own);
        Self {
            submission: entry.name.clone(),
            mark: Some(mark),
            student: entry.student.clone(),
            adjustment: standing.sheet.clone(),
            by_hand: standing.by_hand.clone(),
            digest: standing.digest.clone(),
            files: Cow::Borrowed(&standing.files),
            judged_entry: standing.judged_entry.clone(),
            judged_hand_in: standing.judged_hand_in.clone(),
            has_time_left: standing.has_time_left,
            when_overridden: standing.overridden,
            shares: standing.shared.as_ref().map(|shared| shared.from.clone()),
            own_results: own.map(|work| StoredResult::of((entry, work))).collect(),
        }
    }

    /// Gives the entry all that its mark is worked out from.
    pub fn restore(self, entry: &mut Entry, may_be_cut_short: bool) {
        if self.submission != entry.name {
            return;
        }
        let own: Vec<_> =
            self.own_results.into_iter().map(|result| result.into_work(may_be_cut_short)).collect();
        entry.student = self.student.or(entry.student.take());
        let standing = &mut entry.standing;
        standing.shared =
            self.shares.filter(|_| own.len() == entry.works.len()).map(|from| Shared { from, own });
        (standing.sheet, standing.by_hand) = (self.adjustment, self.by_hand);
        standing.decide();
        (standing.digest, standing.files) = (self.digest, self.files.into_owned());
        (standing.judged_entry, standing.judged_hand_in) = (self.judged_entry, self.judged_hand_in);
        standing.has_time_left = self.has_time_left;
        standing.overridden = self.when_overridden;
    }
}
