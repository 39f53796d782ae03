//! The class at a glance: who fails alike, and which expected files are in doubt.

use std::collections::BTreeMap;

use crate::base::diagnostic::{Diagnostic, Effect};
use crate::base::model::{
    CaseResult, Cluster, Entry, Grading, ProblemInfo, State, Status, StudentId, SuspectCase,
    Verdict, Work,
};
use crate::base::units::count;

/// Fewer than this who agree may have copied from each other.
const FEWEST_AGREEING: usize = 3;
/// Fewer than this may well all be wrong.
const FEWEST_FAILING: usize = 5;

type Marked<'a> = (&'a Entry, &'a Work);

pub fn analyse(grading: &Grading) -> (Vec<Cluster>, Vec<SuspectCase>) {
    let (mut clusters, mut suspects) = (Vec::new(), Vec::new());
    for problem in &grading.problems {
        let is_final = |(_, work): &Marked| {
            work.outcome.cases.len() == problem.cases.len()
                && super::status(&work.outcome) == Status::Final
        };
        let mut results: Vec<Marked> = grading.works_on(&problem.name).filter(is_final).collect();
        clusters.extend(cluster(problem, &results));
        results.retain(|(_, work)| work.outcome.state == State::Judged);
        suspects.extend(suspect(problem, &results));
    }
    (clusters, suspects)
}

/// What a whole class fails is more likely the fault of the cases or the settings, unless a reference passes it.
pub fn doubts(grading: &Grading) -> Vec<Diagnostic> {
    let mut doubts = Vec::new();
    for ProblemInfo { name, .. } in &grading.problems {
        let is_unproven =
            grading.unreferenced.contains(name) && grading.coverage.cases_left_out == 0;
        let works = || grading.works_on(name).map(|(_, work)| work);
        let judged = Vec::from_iter(works().filter(|work| work.mark.status == Status::Final));
        if judged.len() > 1 && !works().any(|work| work.outcome.passes_a_case()) {
            let all = count(judged.len(), "submission");
            let (message, remedy) = match judged.iter().all(|work| work.verdict == Verdict::Ce) {
                true => (
                    format!("none of the {all} for {name} compiles"),
                    "check the compiler and its flags",
                ),
                false => (
                    format!("no student passes any case of {name}, out of {all}"),
                    "check the cases, the limits and the settings",
                ),
            };
            let mut doubt =
                Diagnostic::note("marking-nobody-passes", message).remedy(remedy).problem(name);
            if is_unproven && judged.len() >= FEWEST_FAILING {
                doubt.effect = Effect::Withholds;
                doubt.remedy +=
                    ", or name a `reference` that passes in problem.toml; then grade again";
            }
            doubts.push(doubt);
        }
        for suspect in
            grading.suspect_cases.iter().filter(|own| is_unproven && own.problem == *name)
        {
            let (case, agreeing) = (&suspect.case, suspect.agreeing.len());
            if !works().any(|work| work.outcome.vouches_for(case)) {
                let message = format!(
                    "no otherwise right submission passes {case} of {name}, and {agreeing} agree on another answer"
                );
                let remedy = "correct the case, or name a `reference` that passes it in problem.toml; then grade again";
                doubts.push(
                    Diagnostic::withholds("marking-suspect-case", message, remedy)
                        .problem(name)
                        .case(case),
                );
            }
        }
    }
    doubts
}

fn failed(work: &Work) -> impl Iterator<Item = usize> {
    (0..work.outcome.cases.len()).filter(|&at| work.outcome.cases[at].verdict.is_failure())
}

/// Equal for two works that fail alike.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Symptoms {
    verdict: Verdict,
    cause: Option<String>,
    failures: Vec<FailedCase>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct FailedCase {
    case: usize,
    verdict: Verdict,
    /// A wrong answer's digest, or what is wrong with one that is too large to have any.
    output: Option<String>,
    /// The signal, the exit code and the cause of a crash.
    ending: Option<(Option<i32>, Option<i32>, Option<String>)>,
}

fn symptoms(work: &Work) -> Option<Symptoms> {
    let failure = |at: usize| {
        let case = &work.outcome.cases[at];
        FailedCase {
            case: at,
            verdict: case.verdict,
            output: (case.verdict == Verdict::Wa)
                .then(|| case.output_digest.clone().unwrap_or_else(|| case.words())),
            ending: (case.verdict == Verdict::Re)
                .then(|| (case.signal, case.exit_code, cause(case))),
        }
    };
    let failures: Vec<FailedCase> = failed(work).map(failure).collect();
    let mut failed_cases = failed(work).map(|at| &work.outcome.cases[at]);
    let cause = match (&work.outcome.state, &work.outcome.cause) {
        (State::CompileError(_), Some(cause)) => Some(cause.text.clone()),
        (State::CompileError(words), None) => Some(first_error(words)?),
        _ if failures.is_empty() => return None,
        _ => failed_cases.find_map(cause),
    };
    Some(Symptoms { verdict: work.verdict, cause, failures })
}

/// The compiler's first error, without the file and the line that stand before it.
fn first_error(words: &str) -> Option<String> {
    const STARTS: [&str; 7] = [
        "undefined reference",
        "error:",
        "error[",
        "SyntaxError",
        "IndentationError",
        "TabError",
        "syntax error",
    ];
    let error = |line: &str| {
        let start = STARTS.iter().find_map(|start| line.find(start))?;
        Some(line[start..].to_owned())
    };
    words.lines().find_map(error)
}

fn cause(case: &CaseResult) -> Option<String> {
    if let Some(cause) = &case.cause {
        return Some(cause.text.clone());
    }
    // Many faults end in one exit code, and only the program's last words tell them apart.
    let mut lines = case.stderr().lines().map(str::trim);
    let exception = lines.rfind(|line| line.contains("Error") || line.contains("Exception"));
    (case.verdict == Verdict::Re).then(|| exception.map_or_else(|| case.words(), str::to_owned))
}

fn cluster(problem: &ProblemInfo, results: &[Marked]) -> Vec<Cluster> {
    let mut alike = BTreeMap::<Symptoms, Vec<Marked>>::new();
    for &(entry, work) in results {
        if let Some(symptoms) = symptoms(work) {
            alike.entry(symptoms).or_default().push((entry, work));
        }
    }
    let mut clusters = Vec::new();
    for (symptoms, members) in alike.into_iter().filter(|(_, members)| members.len() > 1) {
        let cases = symptoms.failures.iter().map(|failure| &problem.cases[failure.case]);
        let smallest = cases.min_by_key(|case| case.input_bytes);
        let mut hints = members[0].1.outcome.hints.clone();
        hints.retain(|hint| members.iter().all(|(_, work)| work.outcome.hints.contains(hint)));
        clusters.push(Cluster {
            problem: problem.name.clone(),
            verdict: symptoms.verdict,
            submissions: members.iter().map(|(entry, _)| entry.name.clone()).collect(),
            cause: symptoms.cause,
            failed_cases: symptoms.failures.len(),
            smallest_case: smallest.map(|case| case.name.clone()).unwrap_or_default(),
            hints,
        });
    }
    clusters.sort_by_key(|cluster| std::cmp::Reverse(cluster.submissions.len()));
    clusters
}

/// A submission is otherwise right when it passes all but a tenth of the other cases.
fn suspect(problem: &ProblemInfo, results: &[Marked]) -> Vec<SuspectCase> {
    let allowed = problem.cases.len() / 10;
    let failures = Vec::from_iter(results.iter().map(|(_, work)| failed(work).count()));
    let examine = |at: usize| {
        let is_right = |&((_, work), &all): &(&Marked, &usize)| {
            all - usize::from(work.outcome.cases[at].verdict.is_failure()) <= allowed
        };
        let right = Vec::from_iter(results.iter().zip(&failures).filter(is_right));
        let mut by_output = BTreeMap::<&str, Vec<StudentId>>::new();
        for ((entry, work), _) in &right {
            if let Some(digest) = &work.outcome.cases[at].output_digest {
                by_output.entry(digest).or_default().push(entry.name.clone());
            }
        }
        let agreeing = by_output
            .into_values()
            .find(|names| names.len() >= FEWEST_AGREEING && 2 * names.len() > right.len())?;
        Some(SuspectCase {
            problem: problem.name.clone(),
            case: problem.cases[at].name.clone(),
            agreeing,
            otherwise_right: right.len(),
        })
    };
    (0..problem.cases.len()).filter(|_| problem.cases.len() > 1).filter_map(examine).collect()
}
