//! Schema 1. It is a contract: fields may be added, never changed or removed.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::result::{StoredResult, is_default};
use super::student::StoredStudent;
use crate::base::diagnostic::Diagnostic;
use crate::base::model::{
    CasePaths, Check, Cluster, Coverage, Finding, Grading, Policy, ProblemId, ProblemInfo, Sandbox,
    ShardInfo, SuspectCase, Workflow,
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
    diagnostics: Option<Vec<Diagnostic>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    clusters: Vec<Cluster>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    suspect_cases: Vec<SuspectCase>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    checks: Vec<StoredCheck>,
    #[serde(skip_serializing_if = "Option::is_none")]
    shard: Option<ShardInfo>,
    #[serde(default, skip_serializing_if = "is_default")]
    cases_left_out: usize,
    #[serde(default, skip_serializing_if = "is_default")]
    students_left_out: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    basis: Option<String>,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    assignment: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    fingerprints: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    case_paths: Option<CasePaths>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    unreferenced: Vec<ProblemId>,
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
            case_paths: grading.case_paths.clone(),
            unreferenced: grading.unreferenced.clone(),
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
            case_paths: self.case_paths,
            unreferenced: self.unreferenced,
        };
        if grading.workflow == Workflow::Grade {
            if is_first_release || is_earlier {
                super::first_release::complete(&mut grading, is_first_release);
            }
            marks::policy::apply(&mut grading);
        } else if grading.workflow == Workflow::Run {
            marks::doubts::withhold(&mut grading);
        }
        grading
    }
}
