//! The report's `students`: each one's mark with its sum, and the facts and decisions behind it.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::result::StoredResult;
use crate::base::model::{
    Entry, HoldKind, Points, SharedWork, Standing, Status, Student, StudentId,
};

#[derive(Serialize, Deserialize)]
pub struct StoredStudent<'a> {
    submission: StudentId,
    /// It follows from the rest, so it is not read back.
    #[serde(flatten, skip_deserializing)]
    mark: Option<StoredMark<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    student: Option<Student>,
    #[serde(flatten)]
    standing: Cow<'a, Standing>,
    /// The teammate whose work this student's results are.
    #[serde(skip_serializing_if = "Option::is_none")]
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
            standing: Cow::Borrowed(standing),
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
        let shared = self
            .shares
            .filter(|_| own.len() == entry.works.len())
            .map(|from| SharedWork { from, own });
        entry.standing = Standing { shared, ..self.standing.into_owned() };
        // The override is not a new one.
        entry.standing.adjustment = entry.standing.in_force();
    }
}
