//! Cases' results to points.

mod grader;

use std::collections::{HashMap, HashSet};

pub use grader::outside_range;

use crate::base::model::{
    CaseResult, Credit, Group, Points, ProblemInfo, Scheme, Scoring, Verdict, folders_of, lies_in,
};

/// `cases` is parallel to `problem.cases`. Cases beyond its end earn nothing.
pub fn points(problem: &ProblemInfo, cases: &[CaseResult]) -> Points {
    let Points { score, max } = total(problem, cases);
    let (score, max) =
        problem.out_of.map_or((score, max), |most| ((most - (max - score)).max(0.0), most));
    Points { score: tidy(score), max: tidy(max) }
}

/// Each case's part of the mark. Where cases earn points only together, the parts are equal.
pub fn case_points(problem: &ProblemInfo, cases: &[CaseResult]) -> Vec<Points> {
    let count = problem.cases.len();
    let groups = match &problem.scheme {
        Scheme::Even => &[even(problem)],
        Scheme::Sum(groups) => &groups[..],
        Scheme::Lowest(_) | Scheme::Grader(_) => {
            return vec![total(problem, cases).part_of(count); count];
        }
    };
    let mut points = vec![Points::default(); count];
    for tally in tallies(groups, problem, cases) {
        let shared = tally.total().part_of(tally.members.len());
        for &(index, own) in &tally.members {
            points[index] = match tally.group.scoring {
                Scoring::Each => own,
                Scoring::All | Scoring::Min => shared,
            };
        }
    }
    points
}

/// The mark of each group that has a case, by name.
pub fn group_points(problem: &ProblemInfo, cases: &[CaseResult]) -> Vec<(String, Points)> {
    let named = |tally: GroupScore| (tally.group.name.clone(), tally.total());
    tallies(problem.scheme.groups(), problem, cases).map(named).collect()
}

/// A sentence for each group that lost points through `requires`. One that would earn nothing anyway is left out.
pub fn voided_groups(problem: &ProblemInfo, cases: &[CaseResult]) -> Vec<String> {
    let voided = |tally: GroupScore| {
        let (group, failed) = (tally.group, tally.closed_by?);
        let would_earn = |&(at, _): &(usize, Points)| earned(group, cases.get(at)).score > 0.0;
        tally.members.iter().any(would_earn).then(|| {
            format!("The group {} earns no points until every case of {failed} passes.", group.name)
        })
    };
    tallies(problem.scheme.groups(), problem, cases).filter_map(voided).collect()
}

/// Whether the problem's own grader calls these results accepted, as it may despite failed cases.
pub fn is_accepted(problem: &ProblemInfo, cases: &[CaseResult]) -> bool {
    match &problem.scheme {
        Scheme::Grader(groups) => grader::grade(groups, problem, cases).is_some(),
        _ => Verdict::overall(cases.iter().map(|case| case.verdict)) == Verdict::Ac,
    }
}

fn total(problem: &ProblemInfo, cases: &[CaseResult]) -> Points {
    let fold = |groups: &[Group], join: fn(f64, f64) -> f64| {
        let totals = tallies(groups, problem, cases).map(|tally| tally.total());
        let joined =
            totals.reduce(|a, b| Points { score: join(a.score, b.score), max: join(a.max, b.max) });
        let mut points = joined.unwrap_or_default();
        if groups.iter().any(|group| group.points.is_none()) {
            points.max = 0.0;
        }
        if let Some(decimals) = groups.iter().find_map(|group| group.decimals) {
            let round =
                |points: f64| format!("{points:.0$}", decimals.into()).parse().unwrap_or(points);
            points = Points { score: round(points.score), max: round(points.max) };
        }
        points
    };
    match &problem.scheme {
        Scheme::Even => fold(&[even(problem)], |a, b| a + b),
        Scheme::Sum(groups) => fold(groups, |a, b| a + b),
        Scheme::Lowest(groups) => fold(groups, f64::min),
        Scheme::Grader(groups) => Points {
            score: grader::grade(groups, problem, cases).unwrap_or(0.0),
            max: grader::best(groups, problem),
        },
    }
}

fn even(problem: &ProblemInfo) -> Group {
    Group { points: Some(100.0), size: problem.cases.len(), ..Group::default() }
}

/// A group's cases, each with its place in the problem and what it earned.
struct GroupScore<'a> {
    group: &'a Group,
    members: Vec<(usize, Points)>,
    /// The largest part of its points that the cases of the included folders leave it.
    ceiling: f64,
    /// The required folder whose failure leaves it nothing.
    closed_by: Option<&'a str>,
}

fn tallies<'a>(
    groups: &'a [Group],
    problem: &ProblemInfo,
    cases: &[CaseResult],
) -> impl Iterator<Item = GroupScore<'a>> + use<'a> {
    let closed = closed_groups(groups, problem, cases);
    let places: HashMap<&str, usize> = groups.iter().map(|g| &*g.name).zip(0..).collect();
    let names = problem.cases.iter().map(|case| &*case.name);
    let folders: HashSet<&str> = names.clone().flat_map(folders_of).collect();
    let mut tallies =
        Vec::from_iter(groups.iter().zip(closed).map(|(group, closed_by)| GroupScore {
            group,
            closed_by,
            members: Vec::new(),
            ceiling: ceiling(group, problem, cases),
        }));
    for (index, name) in names.enumerate() {
        // A name that both a case and a folder bear means the folder.
        let own = Some(name).filter(|name| !folders.contains(name));
        let mut holders = own.into_iter().chain(folders_of(name));
        if let Some(&place) = holders.find_map(|holder| places.get(holder)) {
            let result = cases.get(index).filter(|_| tallies[place].closed_by.is_none());
            let points = earned(&groups[place], result);
            tallies[place].members.push((index, points));
        }
    }
    tallies.iter_mut().for_each(|tally| tally.weigh(problem));
    tallies.into_iter().filter(|tally| {
        let only_includes = tally.group.size == 0 && !tally.group.includes.is_empty();
        only_includes || !tally.members.is_empty()
    })
}

/// For each group, the failed folder for want of which it earns nothing. A closed group counts as
/// failed in its turn, and passes on the folder that closed it.
fn closed_groups<'a>(
    groups: &'a [Group],
    problem: &ProblemInfo,
    cases: &[CaseResult],
) -> Vec<Option<&'a str>> {
    let mut closed = vec![None; groups.len()];
    if groups.iter().all(|group| group.requires.is_empty()) {
        return closed;
    }
    let mut failed = HashSet::new();
    for (index, case) in problem.cases.iter().enumerate() {
        if cases.get(index).is_none_or(|c| c.verdict != Verdict::Ac) {
            failed.extend(folders_of(&case.name));
        }
    }
    let required = groups.iter().flat_map(|group| &group.requires);
    let mut causes: HashMap<&str, &str> = required
        .map(String::as_str)
        .filter(|name| failed.contains(name))
        .map(|name| (name, name))
        .collect();
    while let Some((at, cause)) =
        (0..groups.len()).filter(|&at| closed[at].is_none()).find_map(|at| {
            let mut required = groups[at].requires.iter();
            required.find_map(|name| Some((at, *causes.get(&**name)?)))
        })
    {
        closed[at] = Some(cause);
        let name = &*groups[at].name;
        for holder in folders_of(name).chain([name]) {
            causes.entry(holder).or_insert(cause);
        }
    }
    closed
}

fn ceiling(group: &Group, problem: &ProblemInfo, cases: &[CaseResult]) -> f64 {
    let whole = Group { points: Some(1.0), ..Group::default() };
    let mut lowest = 1.0_f64;
    for folder in &group.includes {
        for (index, case) in problem.cases.iter().enumerate() {
            if lies_in(&case.name, folder) {
                lowest = lowest.min(earned(&whole, cases.get(index)).score);
            }
        }
    }
    lowest
}

/// The most that one case of a group can earn.
pub fn case_worth(group: &Group) -> Option<f64> {
    group.points.map(|points| match group.scoring {
        Scoring::Each => points / group.size.max(1) as f64,
        Scoring::All | Scoring::Min => points,
    })
}

fn earned(group: &Group, result: Option<&CaseResult>) -> Points {
    let worth = case_worth(group);
    let max_score = worth.unwrap_or(0.0);
    let judged = result.filter(|case| matches!(case.verdict, Verdict::Ac | Verdict::Wa));
    let score = judged.map_or(0.0, |case| match case.credit {
        Some(Credit::Fraction(part)) => part.clamp(0.0, 1.0) * max_score,
        Some(Credit::Points(points)) => points.max(0.0).min(worth.unwrap_or(f64::MAX)),
        None if case.verdict == Verdict::Ac => max_score,
        None => 0.0,
    });
    Points { score, max: max_score }
}

impl GroupScore<'_> {
    /// Shares the members' points among them anew, by their weights.
    fn weigh(&mut self, problem: &ProblemInfo) {
        let weight = |at: usize| problem.cases[at].weight.unwrap_or(1.0);
        let mean =
            self.members.iter().map(|&(at, _)| weight(at)).sum::<f64>() / self.members.len() as f64;
        for (at, points) in
            self.members.iter_mut().filter(|_| self.group.scoring == Scoring::Each && mean > 0.0)
        {
            let factor = weight(*at) / mean;
            *points = Points { score: points.score * factor, max: points.max * factor };
        }
    }

    fn total(&self) -> Points {
        let scores = self.members.iter().map(|(_, points)| points.score);
        let points = self.group.points.unwrap_or(0.0);

        let is_full =
            self.group.points.is_some() && self.members.iter().all(|(_, own)| own.score == own.max);
        let max_score = match self.group.scoring {
            Scoring::Each => points * self.members.len() as f64 / self.group.size.max(1) as f64,
            Scoring::All | Scoring::Min => points,
        };
        let score = match self.group.scoring {
            // Thirds of 100 do not add up to 100.
            _ if is_full => max_score,
            Scoring::Each => scores.sum(),
            Scoring::All => 0.0,
            Scoring::Min => scores.fold(f64::MAX, f64::min),
        };
        Points {
            score: match self.group.includes.is_empty() {
                true => score,
                false => score.min(self.ceiling * max_score),
            },
            max: max_score,
        }
    }
}

impl Points {
    fn part_of(self, parts: usize) -> Self {
        Self { score: self.score / parts as f64, max: self.max / parts as f64 }
    }
}

/// Drops the noise that sums of fractions leave.
fn tidy(score: f64) -> f64 {
    match score.abs() {
        ..1e9 => (score * 1e6).round() / 1e6 + 0.0,
        _ => score,
    }
}

#[cfg(test)]
mod tests;
