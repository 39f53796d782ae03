//! How cases turn into a mark. It is stored in the report, so that shards can be marked again.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Scheme {
    /// 100 points, shared evenly among the cases.
    #[default]
    Even,
    /// The sum of the groups' marks. A case counts in the innermost group that holds it.
    Sum(Vec<Group>),
    /// The lowest of the groups' marks.
    Lowest(Vec<Group>),
    /// The default grader of legacy Kattis packages: a tree, whose root has the empty name.
    Grader(Vec<GraderGroup>),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Group {
    /// Its folder below the problem, or the name of its one case; empty for the problem's own folder.
    pub name: String,
    /// `None` when there is no most: each case is worth what the checker says.
    pub points: Option<f64>,
    pub scoring: Scoring,
    /// How many cases it has before any filter.
    pub size: usize,
    /// It earns nothing unless every case in these folders passes, and in those that they require.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub requires: Vec<String>,
    /// The cases in these folders also count when its worst case is sought.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub includes: Vec<String>,
    /// The sum of the groups is rounded to so many, with ties to even.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decimals: Option<u8>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Scoring {
    /// The points are shared among the cases.
    #[default]
    Each,
    /// All or nothing.
    All,
    /// The worst case decides what part of the points is earned.
    Min,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct GraderGroup {
    pub name: String,
    /// Members after the first rejected one do not count.
    pub stop_on_reject: bool,
    pub accept_score: f64,
    pub reject_score: f64,
    pub lowest: Option<f64>,
    pub highest: Option<f64>,
    pub combine: Combine,
    pub accept: Accept,
    pub ignore_sample: bool,
    /// The checker gives each case its score, so only a range bounds it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub checker_scores: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Combine {
    #[default]
    Sum,
    Avg,
    Min,
    Max,
}

/// How many members of a group must be accepted for the group to be.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Accept {
    #[default]
    All,
    Any,
    Always,
}

impl Scheme {
    /// Those that have points.
    pub fn groups(&self) -> &[Group] {
        match self {
            Self::Sum(groups) | Self::Lowest(groups) => groups,
            Self::Even | Self::Grader(_) => &[],
        }
    }
}

/// The folders that hold a case, innermost first, ending with the empty name of the problem's own.
pub fn folders_of(case: &str) -> impl Iterator<Item = &str> {
    let inner = case.rmatch_indices('/').map(|(at, _)| &case[..at]);
    inner.chain([""])
}

/// Whether a case lies in a folder, at any depth.
pub fn lies_in(case: &str, folder: &str) -> bool {
    folders_of(case).any(|holder| holder == folder)
}
