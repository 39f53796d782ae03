//! Schema 1. It is a contract: fields may be added, never changed or removed.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::student::StoredStudent;
use crate::base::diagnostic::Diagnostic;
use crate::base::model::{
    CaseInfo, CaseResult, Cause, Check, Cluster, Coverage, Decision, Entry, Finding, Grading, Hold,
    HoldKind, Limits, Mark, Outcome, Points, Policy, ProblemId, ProblemInfo, Sandbox, ShardInfo,
    SourceText, State, Status, Student, StudentId, SuspectCase, Verdict, Work, Workflow,
};
use crate::marks;

pub const SCHEMA: u32 = 1;

#[derive(Serialize, Deserialize)]
pub struct Report<'a> {
    pub schema: u32,
    /// False when the run was interrupted.
    complete: bool,
    sandbox: Sandbox,
    #[serde(default)]
    command: Workflow,
    #[serde(default)]
    problems: Cow<'a, [ProblemInfo]>,
    results: Vec<StoredResult<'a>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    students: Vec<StoredStudent<'a>>,
    #[serde(default, skip_serializing_if = "is_default")]
    policy: Policy,
    #[serde(default)]
    warnings: Vec<String>,
    #[serde(default)]
    diagnostics: Option<Vec<Diagnostic>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    clusters: Vec<Cluster>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    suspect_cases: Vec<SuspectCase>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    checks: Vec<StoredCheck>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    shard: Option<ShardInfo>,
    #[serde(default, skip_serializing_if = "is_default")]
    cases_left_out: usize,
    #[serde(default, skip_serializing_if = "is_default")]
    students_left_out: usize,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    basis: Option<String>,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    assignment: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    fingerprints: Vec<String>,
}

/// One submission on one problem.
#[derive(Serialize, Deserialize)]
pub(super) struct StoredResult<'a> {
    submission: StudentId,
    problem: ProblemId,
    verdict: Verdict,
    /// Release 0.1 stored none.
    #[serde(default)]
    status: Option<Status>,
    /// The status before the teacher's policy, where that is another.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    own_status: Option<Status>,
    /// The verdict that the work would have if it were not held, where that is another.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    own_verdict: Option<Verdict>,
    score: f64,
    max_score: f64,
    #[serde(default)]
    hints: Vec<String>,
    #[serde(default)]
    decisions: Vec<Decision>,
    /// Why nothing ran.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    message: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    language: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    cause: Option<Cause>,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    compiler_warnings: String,
    #[serde(default)]
    limits: Limits,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    student: Option<Student>,
    #[serde(default, skip_serializing_if = "is_default")]
    needs_review: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    held_for: HoldKind,
    /// Where it is not the usual one for its kind of hold.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    remedy: Option<String>,
    #[serde(default, skip_serializing_if = "<[_]>::is_empty")]
    sources: Cow<'a, [SourceText]>,
    cases: Cow<'a, [CaseResult]>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct StoredCheck {
    problem: ProblemId,
    name: String,
    faults: Vec<String>,
    place: usize,
    #[serde(skip_serializing_if = "is_default")]
    broke_down: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    open: Option<String>,
}

pub(super) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl<'a> Report<'a> {
    pub fn of(grading: &'a Grading) -> Self {
        let check = |check: &Check| StoredCheck {
            problem: check.problem.clone(),
            name: check.name.clone(),
            faults: check.faults().to_vec(),
            place: check.place,
            broke_down: matches!(check.finding, Finding::Breakdown(_)),
            open: match &check.finding {
                Finding::Open(why) => Some(why.clone()),
                _ => None,
            },
        };
        let students = grading.entries.iter().filter(|_| grading.workflow == Workflow::Grade);
        Self {
            schema: SCHEMA,
            complete: !grading.coverage.is_interrupted,
            sandbox: grading.sandbox,
            command: grading.workflow,
            problems: Cow::Borrowed(&grading.problems),
            results: grading.works().map(StoredResult::of).collect(),
            students: students.map(StoredStudent::of).collect(),
            policy: grading.policy.clone(),
            warnings: grading.diagnostics.iter().map(ToString::to_string).collect(),
            diagnostics: Some(grading.diagnostics.clone()),
            clusters: grading.clusters.clone(),
            suspect_cases: grading.suspect_cases.clone(),
            checks: grading.checks.iter().map(check).collect(),
            shard: grading.coverage.shard.clone(),
            cases_left_out: grading.coverage.cases_left_out,
            students_left_out: grading.coverage.students_left_out,
            basis: grading.basis.clone(),
            assignment: grading.assignment.clone(),
            fingerprints: grading.fingerprints.clone(),
        }
    }

    pub fn into_grading(self) -> Grading {
        let may_be_cut_short =
            !self.complete || (self.shard.is_some() && self.command == Workflow::Run);
        let mut problems = self.problems.into_owned();
        let mut rows = Vec::new();
        for result in self.results {
            if !problems.iter().any(|known| known.name == result.problem) {
                problems.push(result.bare_problem());
            }
            rows.push((
                result.submission.clone(),
                result.student.clone(),
                result.into_work(may_be_cut_short),
            ));
        }
        let check = |check: StoredCheck| Check {
            finding: if check.broke_down {
                Finding::Breakdown(check.faults.join("\n"))
            } else {
                check.open.map_or(Finding::of(check.faults), Finding::Open)
            },
            problem: check.problem,
            name: check.name,
            place: check.place,
        };
        let mut entries = marks::entries(rows);
        let (is_first_release, is_earlier) = (self.students.is_empty(), self.diagnostics.is_none());
        for (entry, stored) in entries.iter_mut().zip(self.students) {
            stored.restore(entry, may_be_cut_short);
        }
        let mut grading = Grading {
            workflow: self.command,
            sandbox: self.sandbox,
            coverage: Coverage {
                is_interrupted: !self.complete,
                cases_left_out: self.cases_left_out,
                students_left_out: self.students_left_out,
                shard: self.shard,
            },
            problems,
            entries,
            policy: self.policy,
            diagnostics: (self.diagnostics)
                .unwrap_or_else(|| self.warnings.iter().map(Diagnostic::stored).collect()),
            clusters: self.clusters,
            suspect_cases: self.suspect_cases,
            checks: self.checks.into_iter().map(check).collect(),
            basis: self.basis,
            assignment: self.assignment,
            fingerprints: self.fingerprints,
        };
        if grading.workflow == Workflow::Grade {
            if is_first_release {
                super::first_release::complete(&mut grading);
            }
            if is_earlier {
                super::first_release::complete_students(&mut grading);
            }
            marks::policy::apply(&mut grading);
        } else if grading.workflow == Workflow::Run {
            marks::doubts::withhold(&mut grading);
        }
        grading
    }
}

impl<'a> StoredResult<'a> {
    pub(super) fn of((entry, work): (&Entry, &'a Work)) -> Self {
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
    fn bare_problem(&self) -> ProblemInfo {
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
    pub(super) fn into_work(self, may_be_cut_short: bool) -> Work {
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
