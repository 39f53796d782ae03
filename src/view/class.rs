//! The class at a glance: who fails alike, and which expected files are in doubt.

use std::collections::BTreeMap;

use crate::model::{
    Cluster, Entry, Grading, ProblemInfo, State, Status, StudentId, SuspectCase, Work,
};

/// Fewer than this who agree may have copied from each other.
const FEWEST_AGREEING: usize = 3;

type Judged<'a> = (&'a Entry, &'a Work);

pub fn analyse(grading: &mut Grading) {
    let (mut clusters, mut suspects) = (Vec::new(), Vec::new());
    for problem in &grading.problems {
        let was_run = |(_, work): &Judged| {
            work.problem == problem.name
                && work.outcome.cases.len() == problem.cases.len()
                && work.outcome.state == State::Judged
                && work.mark.status == Status::Final
        };
        let results: Vec<Judged> = grading.works().filter(was_run).collect();
        clusters.extend(cluster(problem, &results));
        suspects.extend(suspect(problem, &results));
    }
    (grading.clusters, grading.suspect_cases) = (clusters, suspects);
}

fn failed(work: &Work) -> impl Iterator<Item = usize> {
    (0..work.outcome.cases.len()).filter(|&at| work.outcome.cases[at].verdict.is_failure())
}

fn cluster(problem: &ProblemInfo, results: &[Judged]) -> Vec<Cluster> {
    let mut alike = BTreeMap::<Vec<_>, Vec<Judged>>::new();
    for &(entry, work) in results {
        let way = failed(work).map(|at| {
            (
                at,
                work.outcome.cases[at].verdict,
                work.outcome.cases[at].output_digest.as_deref(),
            )
        });
        alike.entry(way.collect()).or_default().push((entry, work));
    }
    let describe = |(way, members): (Vec<(usize, _, _)>, Vec<Judged>)| {
        let smallest = way
            .iter()
            .map(|(at, ..)| &problem.cases[*at])
            .min_by_key(|case| case.input_bytes)?;
        let shared = members[0].1.outcome.hints.iter().filter(|hint| {
            members
                .iter()
                .all(|(_, work)| work.outcome.hints.contains(hint))
        });
        (members.len() > 1).then(|| Cluster {
            problem: problem.name.clone(),
            verdict: members[0].1.verdict,
            submissions: members
                .iter()
                .map(|(entry, _)| entry.name.clone())
                .collect(),
            failed_cases: way.len(),
            smallest_case: smallest.name.clone(),
            hints: shared.cloned().collect(),
        })
    };
    let mut clusters: Vec<Cluster> = alike.into_iter().filter_map(describe).collect();
    clusters.sort_by_key(|cluster| std::cmp::Reverse(cluster.submissions.len()));
    clusters
}

/// A submission is otherwise right when it passes all but a tenth of the other cases.
fn suspect(problem: &ProblemInfo, results: &[Judged]) -> Vec<SuspectCase> {
    let allowed = problem.cases.len() / 10;
    let counted: Vec<_> = results
        .iter()
        .map(|&(entry, work)| ((entry, work), failed(work).count()))
        .collect();
    let examine = |at: usize| {
        let is_right = |((_, work), failures): &&(Judged, usize)| {
            failures - usize::from(work.outcome.cases[at].verdict.is_failure()) <= allowed
        };
        let right: Vec<Judged> = counted
            .iter()
            .filter(is_right)
            .map(|(judged, _)| *judged)
            .collect();
        let mut by_output = BTreeMap::<&str, Vec<StudentId>>::new();
        for (entry, work) in &right {
            work.outcome.cases[at]
                .output_digest
                .iter()
                .for_each(|digest| {
                    by_output
                        .entry(digest)
                        .or_default()
                        .push(entry.name.clone())
                });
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
    (0..problem.cases.len())
        .filter(|_| problem.cases.len() > 1)
        .filter_map(examine)
        .collect()
}
