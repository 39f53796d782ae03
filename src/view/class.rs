//! The class at a glance: who fails alike, and which expected files are in doubt.

use std::collections::BTreeMap;

use crate::model::{Cluster, ProblemInfo, Report, SubmissionResult, SuspectCase, Verdict};

/// Fewer than this who agree may have copied from each other.
const FEWEST_AGREEING: usize = 3;

pub fn analyse(report: &mut Report) {
    let (mut clusters, mut suspects) = (Vec::new(), Vec::new());
    for problem in &report.problems {
        let was_run = |result: &&SubmissionResult| {
            result.problem == problem.name
                && result.cases.len() == problem.cases.len()
                && result.message.is_none()
                && !matches!(
                    result.verdict,
                    Verdict::Je | Verdict::Missing | Verdict::Skip
                )
        };
        let results: Vec<&SubmissionResult> = report.results.iter().filter(was_run).collect();
        clusters.extend(cluster(problem, &results));
        suspects.extend(suspect(problem, &results));
    }
    (report.clusters, report.suspect_cases) = (clusters, suspects);
}

fn failed(result: &SubmissionResult) -> impl Iterator<Item = usize> {
    (0..result.cases.len()).filter(|&at| result.cases[at].verdict.is_failure())
}

fn cluster(problem: &ProblemInfo, results: &[&SubmissionResult]) -> Vec<Cluster> {
    let mut alike = BTreeMap::<Vec<_>, Vec<&SubmissionResult>>::new();
    for &result in results {
        let way = failed(result).map(|at| {
            (
                at,
                result.cases[at].verdict,
                result.cases[at].output_digest.as_deref(),
            )
        });
        alike.entry(way.collect()).or_default().push(result);
    }
    let describe = |(way, members): (Vec<(usize, _, _)>, Vec<&SubmissionResult>)| {
        let smallest = way
            .iter()
            .map(|(at, ..)| &problem.cases[*at])
            .min_by_key(|case| case.input_bytes)?;
        let shared = members[0]
            .hints
            .iter()
            .filter(|hint| members.iter().all(|member| member.hints.contains(hint)));
        (members.len() > 1).then(|| Cluster {
            problem: problem.name.clone(),
            verdict: members[0].verdict,
            submissions: members
                .iter()
                .map(|member| member.submission.clone())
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
fn suspect(problem: &ProblemInfo, results: &[&SubmissionResult]) -> Vec<SuspectCase> {
    let allowed = problem.cases.len() / 10;
    let counted: Vec<_> = results
        .iter()
        .map(|&result| (result, failed(result).count()))
        .collect();
    let examine = |at: usize| {
        let is_right = |(result, failures): &&(&SubmissionResult, usize)| {
            failures - usize::from(result.cases[at].verdict.is_failure()) <= allowed
        };
        let right: Vec<&SubmissionResult> = counted
            .iter()
            .filter(is_right)
            .map(|(result, _)| *result)
            .collect();
        let mut by_output = BTreeMap::<&str, Vec<String>>::new();
        for result in &right {
            result.cases[at].output_digest.iter().for_each(|digest| {
                by_output
                    .entry(digest)
                    .or_default()
                    .push(result.submission.clone())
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
