//! The default grader of legacy Kattis packages.

use std::collections::HashMap;

use crate::base::model::{
    Accept, CaseResult, Combine, Credit, GraderGroup, ProblemInfo, Scheme, Verdict, folders_of,
};

#[derive(Clone, Copy)]
enum Member {
    Case(usize),
    Group(usize),
}

struct Tree<'a> {
    groups: &'a [GraderGroup],
    /// Each group's members, in case order.
    members: Vec<Vec<Member>>,
}

#[derive(Clone, Copy)]
struct Graded {
    accepted: bool,
    score: f64,
}

/// The score, or `None` when the grader rejects the submission.
pub fn grade(groups: &[GraderGroup], problem: &ProblemInfo, cases: &[CaseResult]) -> Option<f64> {
    let root = root_of(groups)?;
    let graded = Tree::new(groups, problem).group(root, &|index| credit(cases, index));
    let score = graded.score.min(groups[root].highest.unwrap_or(f64::MAX));
    (graded.accepted && !cases.is_empty()).then_some(score)
}

fn credit(cases: &[CaseResult], index: usize) -> Option<Option<Credit>> {
    Some(cases.get(index).filter(|case| case.verdict == Verdict::Ac)?.credit)
}

/// A score that the package itself rules out is the package's fault.
pub fn outside_range(problem: &ProblemInfo, cases: &[CaseResult]) -> Option<String> {
    let Scheme::Grader(groups) = &problem.scheme else { return None };
    let (tree, ran_all) =
        (Tree::new(groups, problem), cases.iter().all(|case| case.verdict != Verdict::Skip));
    groups.iter().enumerate().filter(|&(at, _)| !tree.members[at].is_empty()).find_map(
        |(at, group)| {
            let Graded { accepted, score } = tree.group(at, &|index| credit(cases, index));
            let (lowest, highest) =
                (group.lowest.unwrap_or(f64::NEG_INFINITY), group.highest.unwrap_or(f64::INFINITY));
            let name = if group.name.is_empty() { "data" } else { &group.name };
            (accepted && (score > highest + 1e-6 || (ran_all && score < lowest - 1e-6))).then(
                || {
                    format!(
                        "the group {name} scores {score}, outside its range {lowest} to {highest}"
                    )
                },
            )
        },
    )
}

fn root_of(groups: &[GraderGroup]) -> Option<usize> {
    groups.iter().position(|group| group.name.is_empty())
}

/// The top of the root's range, or else the most that can be scored; 0 when there is no most.
pub fn best(groups: &[GraderGroup], problem: &ProblemInfo) -> f64 {
    let tree = Tree::new(groups, problem);
    let best = root_of(groups).map(|root| match groups[root].highest {
        Some(highest) => highest,
        None if groups[root].checker_scores => tree.bound(root),
        None => tree.group(root, &|_| Some(None)).score,
    });
    best.filter(|best| best.is_finite()).unwrap_or(0.0)
}

/// For an accepted case, the checker's score if it gave one.
type Credits<'a> = &'a dyn Fn(usize) -> Option<Option<Credit>>;

impl<'a> Tree<'a> {
    fn new(groups: &'a [GraderGroup], problem: &ProblemInfo) -> Self {
        let places: HashMap<&str, usize> = groups.iter().map(|g| &*g.name).zip(0..).collect();
        let mut members = vec![Vec::new(); groups.len()];
        for (index, case) in problem.cases.iter().enumerate() {
            let mut member = Member::Case(index);
            // A group joins its parent when it gets its first member.
            for &place in folders_of(&case.name).filter_map(|folder| places.get(folder)) {
                members[place].push(member);
                if members[place].len() > 1 {
                    break;
                }
                member = Member::Group(place);
            }
        }
        Self { groups, members }
    }

    fn group(&self, place: usize, credits: Credits) -> Graded {
        let group = &self.groups[place];
        let mut results = Vec::new();
        for &member in &self.members[place] {
            let (result, counts) = match member {
                Member::Case(index) => (grade_case(group, credits(index)), true),
                Member::Group(inner) => (
                    self.group(inner, credits),
                    !(group.ignore_sample && self.groups[inner].name == "sample"),
                ),
            };
            results.extend(counts.then_some(result));
            if group.stop_on_reject && !result.accepted {
                if !counts {
                    results.push(result);
                }
                break;
            }
        }
        let accepted = match group.accept {
            Accept::All => results.iter().all(|result| result.accepted),
            Accept::Any => results.is_empty() || results.iter().any(|result| result.accepted),
            Accept::Always => true,
        };
        let scores = Vec::from_iter(results.iter().map(|result| result.score));
        let score = if accepted { combine(group, &scores) } else { 0.0 };
        Graded { accepted, score }
    }

    /// The most that a group can score when the checker may give a case any score.
    fn bound(&self, place: usize) -> f64 {
        let group = &self.groups[place];
        let mut bounds = Vec::new();
        for &member in &self.members[place] {
            match member {
                Member::Case(_) => bounds.push(f64::INFINITY),
                Member::Group(inner)
                    if group.ignore_sample && self.groups[inner].name == "sample" => {}
                Member::Group(inner) => bounds.push(self.bound(inner)),
            }
        }
        combine(group, &bounds).min(group.highest.unwrap_or(f64::INFINITY))
    }
}

fn combine(group: &GraderGroup, scores: &[f64]) -> f64 {
    let all = scores.iter().copied();
    match group.combine {
        _ if scores.is_empty() => 0.0,
        Combine::Sum => all.sum(),
        Combine::Avg => all.sum::<f64>() / scores.len() as f64,
        Combine::Min => all.fold(f64::INFINITY, f64::min),
        Combine::Max => all.fold(f64::NEG_INFINITY, f64::max),
    }
}

fn grade_case(group: &GraderGroup, credits: Option<Option<Credit>>) -> Graded {
    let score = match credits {
        None => group.reject_score,
        Some(None) => group.accept_score,
        Some(Some(Credit::Fraction(part))) => part * group.accept_score,
        Some(Some(Credit::Points(points))) => points,
    };
    Graded { accepted: credits.is_some(), score }
}
