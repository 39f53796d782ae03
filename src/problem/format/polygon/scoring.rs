//! Points, groups and their dependencies.

use anyhow::{Context, Result, bail};

use super::element::Element;
use super::testset::ScoredTest;
use crate::base::model::{Group, Scoring};
use crate::problem::format::points;

/// `None` for a problem without points.
pub fn groups(testset: Element, tests: &[ScoredTest]) -> Result<Option<Vec<Group>>> {
    let mut by_group: Vec<Vec<&ScoredTest>> = Vec::new();
    for test in tests {
        match by_group.iter_mut().find(|members| members[0].group == test.group) {
            Some(members) => members.push(test),
            None => by_group.push(vec![test]),
        }
    }
    let described = testset.all("groups/group");
    let mut groups = Vec::new();
    for members in &by_group {
        let name = &members[0].group;
        let element = described.iter().find(|group| group.attribute("name") == name);
        let made = group(element.copied().unwrap_or_default(), members, tests);
        groups.extend(made.with_context(|| format!("the group `{name}`"))?);
    }
    let has_points = groups.iter().any(|group| group.points != Some(0.0));
    Ok(has_points.then_some(groups))
}

/// Tests that are paid for one by one, and unequally, each become a group.
fn group(element: Element, members: &[&ScoredTest], all: &[ScoredTest]) -> Result<Vec<Group>> {
    let mut requires = Vec::new();
    for dependency in element.all("dependencies/dependency") {
        let name = dependency.attribute("group");
        let Some(member) = all.iter().find(|test| test.group == name) else {
            bail!("it depends on `{name}`, which has no tests");
        };
        requires.push(member.folder.clone());
    }
    let worth = |test: &&ScoredTest| test.points.unwrap_or(0.0);
    let mut whole = Group {
        name: members[0].folder.clone(),
        points: Some(members.iter().map(worth).sum()),
        size: members.len(),
        requires,
        ..Group::default()
    };
    match element.attribute("points-policy") {
        "complete-group" => {
            whole.scoring = Scoring::Min;
            if !element.attribute("points").is_empty() {
                whole.points = Some(points("points", element.attribute("points"))?);
            }
        }
        "each-test" | "" if members.iter().all(|test| worth(test) == worth(&members[0])) => {}
        "each-test" | "" => {
            let alone = |test: &&ScoredTest| Group {
                name: test.case.to_string(),
                points: Some(worth(test)),
                size: 1,
                ..whole.clone()
            };
            return Ok(members.iter().map(alone).collect());
        }
        other => {
            bail!("the points-policy `{other}` is not supported, only complete-group and each-test")
        }
    }
    Ok(vec![whole])
}
