//! The report's `results`.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::base::model::{
    CaseInfo, CaseResult, Cause, Decision, Entry, Hold, HoldKind, Limits, Mark, Outcome, Points,
    ProblemId, ProblemInfo, SourceText, State, Status, Student, StudentId, Verdict, Work,
};
use crate::marks;

/// One submission on one problem.
#[derive(Serialize, Deserialize)]
pub struct StoredResult<'a> {
    pub submission: StudentId,
    pub problem: ProblemId,
    verdict: Verdict,
    /// Release 0.1 stored none.
    status: Option<Status>,
    /// The status before the teacher's policy, where that is another.
    #[serde(skip_serializing_if = "Option::is_none")]
    own_status: Option<Status>,
    /// The verdict that the work would have if it were not held, where that is another.
    #[serde(skip_serializing_if = "Option::is_none")]
    own_verdict: Option<Verdict>,
    score: f64,
    max_score: f64,
    #[serde(default)]
    hints: Vec<String>,
    #[serde(default)]
    decisions: Vec<Decision>,
    /// Why nothing ran.
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    language: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cause: Option<Cause>,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    compiler_warnings: String,
    #[serde(default)]
    limits: Limits,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub student: Option<Student>,
    #[serde(default, skip_serializing_if = "is_default")]
    needs_review: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    held_for: HoldKind,
    /// Where it is not the usual one for its kind of hold.
    #[serde(skip_serializing_if = "Option::is_none")]
    remedy: Option<String>,
    #[serde(default, skip_serializing_if = "<[_]>::is_empty")]
    sources: Cow<'a, [SourceText]>,
    cases: Cow<'a, [CaseResult]>,
}

pub fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl<'a> StoredResult<'a> {
    pub fn of((entry, work): (&Entry, &'a Work)) -> Self {
        let (outcome, status) = (&work.outcome, entry.status_of(work));
        Self {
            submission: entry.name.clone(),
            problem: work.problem.clone(),
            verdict: work.verdict,
            status: Some(status),
            own_status: Some(marks::status(outcome)).filter(|&own| own != status),
            own_verdict: Some(marks::verdict(outcome))
                .filter(|&own| own != work.verdict && !outcome.state.has_run()),
            score: work.mark.earned_so_far(),
            max_score: work.mark.max(),
            hints: outcome.hints.clone(),
            decisions: outcome.decisions.clone(),
            message: outcome.state.message().map(str::to_owned),
            language: outcome.language.clone(),
            cause: outcome.cause.clone(),
            compiler_warnings: outcome.warnings.clone(),
            limits: outcome.limits,
            student: entry.student.as_ref().map(Student::brief),
            needs_review: status == Status::Held,
            held_for: work.holds().next().map(|hold| hold.kind).unwrap_or_default(),
            remedy: match &outcome.state {
                State::Held(hold) => {
                    Some(hold.remedy.clone()).filter(|own| own != hold.kind.remedy())
                }
                _ => None,
            },
            sources: Cow::Borrowed(&outcome.sources),
            cases: Cow::Borrowed(&outcome.cases),
        }
    }

    /// A report with only the fixed fields says nothing of which cases are hidden, so all are.
    pub fn bare_problem(&self) -> ProblemInfo {
        let hidden = |case: &CaseResult| CaseInfo {
            name: case.name.clone(),
            hidden: true,
            ..CaseInfo::default()
        };
        ProblemInfo {
            name: self.problem.clone(),
            cases: self.cases.iter().map(hidden).collect(),
            ..ProblemInfo::default()
        }
    }

    /// The stored score stands, since a bare report does not hold what it was worked out from.
    pub fn into_work(self, may_be_cut_short: bool) -> Work {
        let has_gaps = self.cases.iter().any(|case| case.verdict == Verdict::Skip);
        let status = self.own_status.or(self.status);
        let is_held = status.map_or(self.needs_review, |status| status == Status::Held);
        let is_unfinished = match status {
            Some(status) => has_gaps && status == Status::NotJudged,
            None => self.verdict == Verdict::Skip || (has_gaps && may_be_cut_short),
        };
        let state = match (self.own_verdict.unwrap_or(self.verdict), self.message) {
            (Verdict::Je, Some(cause)) => State::Fault(cause),
            (_, Some(finding)) if is_held => {
                let remedy = self.remedy.as_deref().unwrap_or(self.held_for.remedy());
                State::Held(Hold::new(self.held_for, finding).remedy(remedy))
            }
            (Verdict::Ce, words) => State::CompileError(words.unwrap_or_default()),
            (Verdict::Missing, _) => State::Missing,
            _ if is_unfinished => State::Unfinished,
            _ => State::Judged,
        };
        let outcome = Outcome {
            state,
            cases: self.cases.into_owned(),
            language: self.language,
            cause: self.cause,
            warnings: self.compiler_warnings,
            limits: self.limits,
            hints: self.hints,
            decisions: self.decisions,
            sources: self.sources.into_owned(),
        };
        let earned = Points { score: self.score, max: self.max_score };
        Work {
            problem: self.problem,
            verdict: self.verdict,
            mark: Mark::new(marks::status(&outcome), earned),
            outcome,
            doubts: Vec::new(),
        }
    }
}
