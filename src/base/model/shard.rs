//! One part of a job that is split among machines.

use std::fmt;

use serde::{Deserialize, Serialize};

/// Part `index` of `count`, from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shard {
    pub index: usize,
    pub count: usize,
}

impl Shard {
    /// Whether the piece of work at `place`, from 0, is this shard's. Pieces are dealt like cards,
    /// so that a stretch of slow ones is shared out.
    pub fn owns(self, place: usize) -> bool {
        place % self.count + 1 == self.index
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

/// What `merge` needs to know of a shard's report.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ShardInfo {
    #[serde(flatten)]
    pub shard: Shard,
    /// Where each of its results stands in the whole report, from 0.
    pub places: Vec<usize>,
    /// How many results the whole report has.
    pub results: usize,
    pub digests: Digests,
}

/// Equal in all shards of one job, wherever their files lie.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Digests {
    pub cases: String,
    pub settings: String,
    pub submissions: String,
}
