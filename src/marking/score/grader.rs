//! The default grader of legacy Kattis packages.

use std::collections::HashMap;

use crate::model::{
    Accept, CaseResult, Combine, Credit, GraderGroup, ProblemInfo, Verdict, folders_of,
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
    let case = |index: usize| {
        let case = cases.get(index).filter(|c| c.verdict == Verdict::Ac)?;
        Some(case.credit)
    };
    let graded = Tree::new(groups, problem).root(&case)?;
    (graded.accepted && !cases.is_empty()).then_some(graded.score)
}

/// The top of the root's range, or else the score for passing every case.
pub fn best(groups: &[GraderGroup], problem: &ProblemInfo) -> f64 {
    let root = groups.iter().find(|group| group.name.is_empty());
    root.and_then(|root| root.highest).unwrap_or_else(|| {
        let graded = Tree::new(groups, problem).root(&|_| Some(None));
        graded.map_or(0.0, |graded| graded.score)
    })
}

/// For an accepted case, the checker's score if it gave one.
type Outcome<'a> = &'a dyn Fn(usize) -> Option<Option<Credit>>;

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

    fn root(&self, outcome: Outcome) -> Option<Graded> {
        let root = self.groups.iter().position(|group| group.name.is_empty())?;
        Some(self.group(root, outcome))
    }

    fn group(&self, place: usize, outcome: Outcome) -> Graded {
        let group = &self.groups[place];
        let mut results = Vec::new();
        for &member in &self.members[place] {
            let (result, counts) = match member {
                Member::Case(index) => (grade_case(group, outcome(index)), true),
                Member::Group(inner) => (
                    self.group(inner, outcome),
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
        let scores = results.iter().map(|result| result.score);
        let score = match group.combine {
            _ if !accepted || results.is_empty() => 0.0,
            Combine::Sum => scores.sum(),
            Combine::Avg => scores.sum::<f64>() / results.len() as f64,
            Combine::Min => scores.fold(f64::MAX, f64::min),
            Combine::Max => scores.fold(f64::MIN, f64::max),
        };
        Graded { accepted, score }
    }
}

fn grade_case(group: &GraderGroup, outcome: Option<Option<Credit>>) -> Graded {
    let score = match outcome {
        None => group.reject_score,
        Some(None) => group.accept_score,
        Some(Some(Credit::Fraction(part))) => part * group.accept_score,
        Some(Some(Credit::Points(points))) => points,
    };
    Graded {
        accepted: outcome.is_some(),
        score,
    }
}
