//! What the cases are worth, from the `points` at the top, on groups and on cases.

use std::collections::{BTreeMap, BTreeSet};

use super::{Case, Problem};
use crate::base::model::{Group, Scheme, Scoring, folders_of, lies_in};
use crate::problem::config::{GroupSettings, Refusal, Settings};

pub fn apply(problem: &mut Problem, settings: &Settings) -> Result<(), Refusal> {
    let holds_cases = |name: &str| problem.cases.iter().any(|case| lies_in(&case.name, name));
    let any_points = problem.cases.iter().any(|case| case.scene.points.is_some())
        || (settings.groups.iter())
            .any(|(name, group)| group.points.is_some() && holds_cases(name));
    let any_scoring = settings.scoring.is_some() || settings.groups.values().any(is_scored_apart);
    if !any_points && !any_scoring && settings.points.is_none() {
        return Ok(());
    }
    let mut table = settings.groups.clone();
    let root = table.entry(String::new()).or_default();
    root.points = settings.points.or(Some(if any_points { 0.0 } else { 100.0 }));
    root.scoring = settings.scoring;
    let shares = Shares { table, problem };
    let (mut groups, single) = (shares.of_folders(), shares.of_cases()?);
    groups.extend(single);
    shares.check_totals(settings, &groups)?;
    problem.scheme = Scheme::Sum(groups);
    Ok(())
}

fn is_scored_apart(group: &GroupSettings) -> bool {
    group.scoring.is_some() || group.requires.is_some()
}

struct Shares<'a> {
    /// The groups by folder, with the whole problem under the empty name.
    table: BTreeMap<String, GroupSettings>,
    problem: &'a Problem,
}

impl Shares<'_> {
    fn innermost<'c>(&self, case: &'c Case, has: impl Fn(&GroupSettings) -> bool) -> &'c str {
        let mut folders = folders_of(&case.name);
        folders.find(|folder| self.table.get(*folder).is_some_and(&has)).unwrap_or("")
    }

    /// The folder whose points a case shares in.
    fn owner<'c>(&self, case: &'c Case) -> &'c str {
        self.innermost(case, |group| group.points.is_some())
    }

    /// The folder with whose cases it is scored.
    fn unit<'c>(&self, case: &'c Case) -> &'c str {
        self.innermost(case, |group| group.points.is_some() || is_scored_apart(group))
    }

    fn scoring(&self, folder: &str) -> Scoring {
        let word = self.table[folder].scoring.or(self.table[""].scoring);
        word.map_or(Scoring::Each, |word| word.0)
    }

    fn sharing_cases(&self) -> impl Iterator<Item = &Case> {
        (self.problem.cases.iter()).filter(|case| case.scene.points.is_none())
    }

    /// A folder with its own `scoring` but no `points` gets its cases' share of the points around it.
    fn of_folders(&self) -> Vec<Group> {
        let mut owned = BTreeMap::<&str, usize>::new();
        let mut units = BTreeMap::<&str, (&str, usize)>::new();
        for case in self.sharing_cases() {
            let owner = self.owner(case);
            *owned.entry(owner).or_default() += 1;
            units.entry(self.unit(case)).or_insert((owner, 0)).1 += 1;
        }
        let group = |(name, (owner, size)): (&str, (&str, usize))| Group {
            name: name.to_owned(),
            points: (self.table[owner].points)
                .map(|points| points * size as f64 / owned[owner] as f64),
            scoring: self.scoring(name),
            size,
            ..Group::default()
        };
        units.into_iter().map(group).collect()
    }

    /// A case with points of its own is a group of one.
    fn of_cases(&self) -> Result<Vec<Group>, Refusal> {
        let folders =
            BTreeSet::from_iter(self.problem.cases.iter().flat_map(|case| folders_of(&case.name)));
        let mut groups = Vec::new();
        for case in &self.problem.cases {
            let (Some(points), Some(entry)) = (case.scene.points, &case.scene.entry) else {
                continue;
            };
            let refuse = |message| Err(Refusal::of_case(entry.index, "points", message));
            if self.scoring(self.unit(case)) != Scoring::Each {
                return refuse(
                    "this case is scored together with others, by `scoring`; give the points to \
                     their group",
                );
            }
            if folders.contains(&*case.name) {
                return refuse(
                    "a folder of cases has this case's name, so the points could be either's; \
                     rename one",
                );
            }
            groups.push(Group {
                name: case.name.to_string(),
                points: Some(points),
                size: 1,
                ..Group::default()
            });
        }
        Ok(groups)
    }

    /// Points that no case shares in must be the sum of what lies below them, or they would be lost.
    fn check_totals(&self, settings: &Settings, groups: &[Group]) -> Result<(), Refusal> {
        let of_groups = (settings.groups.iter()).map(|(name, group)| (name.as_str(), group.points));
        for (folder, points) in [("", settings.points)].into_iter().chain(of_groups) {
            let Some(points) = points else { continue };
            let owns_single =
                |case: &Case| case.scene.points.is_some() && self.owner(case) == folder;
            let is_in_doubt = match folder {
                "" => !self.problem.cases.is_empty(),
                _ => self.problem.cases.iter().any(owns_single),
            };
            if !is_in_doubt || self.sharing_cases().any(|case| self.owner(case) == folder) {
                continue;
            }
            let below = groups.iter().filter(|group| lies_in(&group.name, folder));
            let total: f64 = below.flat_map(|group| group.points).sum();
            if (points - total).abs() >= 1e-6 {
                let keys =
                    if folder.is_empty() { &["points"][..] } else { &["groups", folder, "points"] };
                return Err(Refusal::at(
                    keys,
                    "these `points` are for the cases outside groups with points that have none \
                     of their own, and there are none; remove it",
                ));
            }
        }
        Ok(())
    }
}

/// The cases and checks that earn nothing only because their `points` were left out.
pub fn unpriced(problem: &Problem, settings: &Settings) -> Vec<String> {
    let groups = match &problem.scheme {
        Scheme::Sum(groups) if settings.points.is_none() => &groups[..],
        _ => &[],
    };
    let required = Vec::from_iter(groups.iter().flat_map(|group| &group.requires));
    let is_priced = |case: &Case| {
        let has_points =
            |folder| settings.groups.get(folder).is_some_and(|own| own.points.is_some());

        case.scene.points.is_some()
            || folders_of(&case.name).any(has_points)
            || required.iter().any(|folder| lies_in(&case.name, folder))
            || is_sample(&case.name)
    };
    let worth = BTreeMap::from_iter(groups.iter().map(|group| (&*group.name, group.points)));
    let is_forgotten = |case: &&Case| {
        folders_of(&case.name).find_map(|name| worth.get(name)) == Some(&Some(0.0))
            && !is_priced(case)
    };
    let cases = problem.cases.iter().filter(is_forgotten).map(|case| case.name.to_string());
    let checks = settings.checks.iter().filter(|check| check.keys.points.is_none());
    cases.chain(checks.map(|check| check.name.clone())).collect()
}

fn is_sample(name: &str) -> bool {
    let name = name.to_lowercase();
    name.split('/').any(|part| part.starts_with("sample") || part.starts_with("example"))
}
