//! All that one command judged, with its marks. The views show this, and `report` stores it.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{
    CaseId, Cluster, Hold, HoldKind, Limits, Mark, Policy, ProblemId, Sandbox, Scheme, Shard,
    ShardInfo, Standing, State, Status, Student, StudentId, SuspectCase, Verdict, Work,
};
use crate::base::diagnostic::Diagnostic;
use crate::base::units::count;

#[derive(Clone, Debug)]
pub struct Grading {
    pub workflow: Workflow,
    pub sandbox: Sandbox,
    pub coverage: Coverage,
    pub problems: Vec<ProblemInfo>,
    pub entries: Vec<Entry>,
    pub policy: Policy,
    /// What was not understood, or was chosen on the user's behalf. For staff only.
    pub diagnostics: Vec<Diagnostic>,
    /// Largest first within each problem. For staff only.
    pub clusters: Vec<Cluster>,
    pub suspect_cases: Vec<SuspectCase>,
    /// What `verify` looked at.
    pub checks: Vec<Check>,
    /// Equal for two gradings on the same cases with the same settings.
    pub basis: Option<String>,
    /// The assignment's name for itself. It stays the same from one regrade to the next.
    pub assignment: String,
    /// They tell a regrade, to which stored decisions still apply, from the next assignment.
    pub fingerprints: Vec<String>,
    pub case_paths: Option<CasePaths>,
    /// The problems that no reference solution bears out, as far as the report tells.
    pub unreferenced: Vec<ProblemId>,
}

/// Where `grade` found the cases, as they were named to it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CasePaths {
    pub paths: Vec<String>,
    pub each_folder: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Workflow {
    #[default]
    Run,
    Grade,
    Verify,
}

/// How much of the whole job a grading covers.
#[derive(Clone, Debug, Default)]
pub struct Coverage {
    pub is_interrupted: bool,
    pub cases_left_out: usize,
    pub students_left_out: usize,
    pub shard: Option<ShardInfo>,
}

/// One way in which a grading is less than whole.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Gap {
    Interrupted,
    Cases(usize),
    Students(usize),
    Shard(Shard),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ProblemInfo {
    pub name: ProblemId,
    pub title: String,
    pub limits: Limits,
    pub scheme: Scheme,
    /// The points that are lost come off this maximum, down to 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub out_of: Option<f64>,
    pub cases: Vec<CaseInfo>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct CaseInfo {
    pub name: CaseId,
    /// Students see nothing of this case's data.
    pub hidden: bool,
    pub input_bytes: u64,
    /// How many shares of its group's points it has, if not one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub weight: Option<f64>,
    /// What it tests. Students see it even when the case is hidden.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub description: String,
    /// The teacher's advice for those who fail it.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub hint: String,
}

/// One student; in `run` and `verify`, one solution.
#[derive(Clone, Debug)]
pub struct Entry {
    pub name: StudentId,
    pub student: Option<Student>,
    /// In `grade`, one for each problem, in their order.
    pub works: Vec<Work>,
    pub standing: Standing,
    /// After the teacher's policy.
    pub mark: Mark,
}

/// One question that `verify` asked about a problem.
#[derive(Clone, Debug, PartialEq)]
pub struct Check {
    pub problem: ProblemId,
    pub name: String,
    pub finding: Finding,
    /// Where it stands among the checks of a whole run.
    pub place: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Finding {
    Sound,
    Faults(Vec<String>),
    /// One of the problem's own programs could not be built or run.
    Breakdown(String),
    /// It could not be looked at, for this reason.
    Open(String),
}

impl Grading {
    pub fn new(workflow: Workflow, sandbox: Sandbox) -> Self {
        Self {
            workflow,
            sandbox,
            coverage: Coverage::default(),
            problems: Vec::new(),
            entries: Vec::new(),
            policy: Policy::default(),
            diagnostics: Vec::new(),
            clusters: Vec::new(),
            suspect_cases: Vec::new(),
            checks: Vec::new(),
            basis: None,
            assignment: String::new(),
            fingerprints: Vec::new(),
            case_paths: None,
            unreferenced: Vec::new(),
        }
    }

    /// Adds the diagnostics that it does not have yet.
    pub fn record(&mut self, found: impl IntoIterator<Item = Diagnostic>) {
        for one in found {
            if !self.diagnostics.contains(&one) {
                self.diagnostics.push(one);
            }
        }
    }

    /// Drops what a step said whose codes begin so, before that step is taken again.
    pub fn retract(&mut self, step: &str) {
        self.diagnostics.retain(|one| !one.code.starts_with(step));
    }

    /// Whether marks can be anything but the tests' points.
    pub fn has_policy(&self) -> bool {
        let is_adjusted = |entry: &Entry| {
            !entry.standing.adjustment.is_empty() || entry.standing.shared.is_some()
        };
        self.policy.is_set() || self.entries.iter().any(is_adjusted)
    }

    /// The works on one problem, with that of a team once.
    pub fn works_on(&self, problem: &ProblemId) -> impl Iterator<Item = (&Entry, &Work)> {
        self.works().filter(move |(entry, work)| {
            work.problem == *problem && entry.standing.shared.is_none()
        })
    }

    pub fn sort_entries(&mut self) {
        self.entries.sort_by(|a, b| alphanumeric_sort::compare_str(&*a.name, &*b.name));
    }

    pub fn works(&self) -> impl Iterator<Item = (&Entry, &Work)> + Clone {
        self.entries.iter().flat_map(|entry| entry.works.iter().map(move |work| (entry, work)))
    }

    pub fn problem(&self, name: &ProblemId) -> Option<&ProblemInfo> {
        self.problems.iter().find(|problem| problem.name == *name)
    }
}

impl Entry {
    /// As the roster or the platform has it.
    pub fn full_name(&self) -> Option<&str> {
        self.student.as_ref()?.name.as_deref()
    }

    pub fn id(&self) -> Option<&str> {
        self.student.as_ref()?.id.as_deref()
    }

    /// The works without a teammate's.
    pub fn own_works(&self) -> &[Work] {
        self.standing.shared.as_ref().map_or(&self.works, |shared| &shared.own)
    }

    pub fn team(&self) -> Option<&str> {
        self.standing.adjustment.team_of(self.student.as_ref())
    }

    /// After extensions and the grace.
    pub fn is_late(&self) -> bool {
        self.standing.sum.lateness != super::Lateness::OnTime
    }

    /// Whether the student handed anything in themselves.
    pub fn has_own_hand_in(&self) -> bool {
        self.own_works().iter().any(|work| match &work.outcome.state {
            State::Missing => false,
            State::Held(hold) => !hold.kind.is_about_an_absentee(),
            _ => true,
        })
    }

    /// All that the teacher has still to settle.
    pub fn holds(&self) -> impl Iterator<Item = &Hold> {
        let of_works = self.works.iter().flat_map(Work::holds);
        of_works.chain(&self.standing.holds).filter(|_| !self.standing.is_decided())
    }

    pub fn is_held(&self) -> bool {
        self.holds().next().is_some()
    }

    /// Why the grader could not judge some work, where no doubt or decision covers that.
    pub fn faults(&self) -> impl Iterator<Item = String> {
        let open =
            self.works.iter().filter(|work| !self.is_settled(work) && work.doubts.is_empty());
        open.filter_map(|work| work.outcome.fault())
    }

    /// Nothing is in doubt, but staff have still to mark a part.
    pub fn awaits_only_points(&self) -> bool {
        self.is_held() && self.holds().all(|hold| hold.kind == HoldKind::Manual)
    }

    /// Whether the work has no mark, and the teacher's decision stands in for one.
    pub fn is_settled(&self, work: &Work) -> bool {
        self.standing.is_decided() && work.mark.points().is_none()
    }

    /// The status of one of the works, after the teacher's policy.
    pub fn status_of(&self, work: &Work) -> Status {
        if self.standing.is_decided() {
            self.mark.status
        } else if self.standing.holds.is_empty() {
            work.mark.status
        } else {
            work.mark.status.min(Status::Held)
        }
    }
}

impl Coverage {
    pub fn gaps(&self) -> Vec<Gap> {
        let gaps = [
            self.is_interrupted.then_some(Gap::Interrupted),
            (self.cases_left_out > 0).then_some(Gap::Cases(self.cases_left_out)),
            (self.students_left_out > 0).then_some(Gap::Students(self.students_left_out)),
            self.shard.as_ref().map(|info| Gap::Shard(info.shard)),
        ];
        gaps.into_iter().flatten().collect()
    }

    pub fn is_whole(&self) -> bool {
        self.gaps().is_empty()
    }
}

impl fmt::Display for Gap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Interrupted => write!(f, "the run was interrupted"),
            Self::Cases(cases) => write!(f, "a filter left out {}", count(cases, "case")),
            Self::Students(students) => write!(f, "--only left out {}", count(students, "student")),
            Self::Shard(shard) => write!(f, "this is only shard {shard}"),
        }
    }
}

impl Finding {
    pub fn of(faults: Vec<String>) -> Self {
        if faults.is_empty() { Self::Sound } else { Self::Faults(faults) }
    }
}

impl Check {
    pub fn faults(&self) -> &[String] {
        match &self.finding {
            Finding::Sound | Finding::Open(_) => &[],
            Finding::Faults(faults) => faults,
            Finding::Breakdown(cause) => std::slice::from_ref(cause),
        }
    }

    pub fn verdict(&self) -> Verdict {
        match self.finding {
            Finding::Sound => Verdict::Ac,
            Finding::Open(_) => Verdict::Skip,
            Finding::Faults(_) => Verdict::Wa,
            Finding::Breakdown(_) => Verdict::Je,
        }
    }
}
