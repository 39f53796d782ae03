//! From each run to the programs that hold it. Each program is scored only against the few that
//! its rarest runs lead to, so the work grows with the class and not with its square.
//!
//! Programs with the very same runs enter once, as one *version*. So a ring of copies neither
//! slows the search nor makes its own code look common.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use super::runs::{HASH_BITS, Run};

/// What a shared run counts for in unused code. One that is not shared counts for nothing there.
const UNUSED: f32 = 0.15;
/// A program is taken to weigh at least this much, so that a few shared runs are no high score.
const LEAST_WEIGHT: f32 = 30.0;
/// As if the class had this many more programs, so that in a class of three nothing is common.
const UNSEEN_PROGRAMS: f32 = 4.0;

/// The score of a program that lies whole among the files of another, whatever else those hold.
const CONTAINED: f32 = 0.9;
/// A lighter program may lie inside another by chance.
const LEAST_CONTAINED_WEIGHT: f32 = 100.0;

/// Each version is scored against this many others at least, and against more in a small class.
const CANDIDATES_EACH: usize = 20;
const CANDIDATES_IN_ALL: usize = 100_000;
/// How many entries of the index are read for each candidate that is wanted.
const READS_PER_CANDIDATE: usize = 1000;

const VERSION_BITS: u32 = u64::BITS - HASH_BITS - 1;

/// A run's hash, the version that holds it, and whether it is in use there.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Posting(u64);

impl Posting {
    fn new(hash: u64, version: usize, is_used: bool) -> Self {
        Self((hash << VERSION_BITS | version as u64) << 1 | u64::from(!is_used))
    }

    fn hash(self) -> u64 {
        self.0 >> (VERSION_BITS + 1)
    }

    fn version(self) -> usize {
        (self.0 >> 1) as usize & ((1 << VERSION_BITS) - 1)
    }

    fn is_used(self) -> bool {
        self.0 & 1 == 0
    }
}

#[derive(Default)]
struct Version {
    programs: Vec<usize>,
    /// The places in [`RunIndex::shared`] of its runs that others hold too, in used and unused code.
    used: Vec<u32>,
    unused: Vec<u32>,
    /// Of all the runs in its used code.
    weight: f32,
    has_several_files: bool,
}

#[derive(Default)]
pub struct Indexer {
    entries: Vec<Posting>,
    versions: Vec<Version>,
    version_of: Vec<usize>,
    by_digest: HashMap<u64, usize>,
}

impl Indexer {
    pub fn add(&mut self, runs: &[Run], files: usize) {
        let next = self.versions.len();
        let mut entries: Vec<Posting> =
            runs.iter().map(|run| Posting::new(run.hash, next, run.is_used)).collect();
        // A run that is both used and unused sorts first as used.
        entries.sort_unstable();
        entries.dedup_by_key(|entry| entry.hash());
        let mut digest = DefaultHasher::new();
        for entry in &entries {
            (entry.hash() << 1 | u64::from(entry.is_used())).hash(&mut digest);
        }
        let version = *self.by_digest.entry(digest.finish()).or_insert(next);
        if version == next {
            self.versions.push(Version::default());
            self.entries.extend(entries);
        }
        self.versions[version].programs.push(self.version_of.len());
        self.versions[version].has_several_files |= files > 1;
        self.version_of.push(version);
    }

    pub fn finish(self) -> RunIndex {
        let Self { mut entries, mut versions, version_of, .. } = self;
        entries.sort_unstable();
        let (mut shared, mut start) = (Vec::new(), 0);
        for holders in entries.chunk_by(|a, b| a.hash() == b.hash()) {
            let weight = rarity(holders.len(), versions.len());
            for entry in holders.iter().filter(|entry| entry.is_used()) {
                versions[entry.version()].weight += weight;
            }
            if holders.len() > 1 {
                shared.push(SharedRun { entries: start..start + holders.len(), weight });
            }
            start += holders.len();
        }
        shared.sort_by_key(|run| run.entries.len());
        for (place, run) in shared.iter().enumerate() {
            for entry in &entries[run.entries.clone()] {
                let version = &mut versions[entry.version()];
                let list = if entry.is_used() { &mut version.used } else { &mut version.unused };
                list.push(place as u32);
            }
        }
        RunIndex { entries, shared, versions, version_of }
    }
}

/// 1 for a run that only a pair holds, falling to nearly 0 for one that everybody holds.
fn rarity(holders: usize, versions: usize) -> f32 {
    let class = versions as f32 + UNSEEN_PROGRAMS;
    let others = holders.saturating_sub(2) as f32;
    let surprise = (class / (others + 1.0)).ln() / class.ln();
    // Or else a long template that nearly all hold would outweigh a short solution inside it.
    let popularity = others / versions as f32;
    surprise * (1.0 - popularity * popularity)
}

/// A run that several versions hold.
struct SharedRun {
    entries: Range<usize>,
    weight: f32,
}

pub struct RunIndex {
    entries: Vec<Posting>,
    /// Rarest first.
    shared: Vec<SharedRun>,
    versions: Vec<Version>,
    version_of: Vec<usize>,
}

/// Two versions, or one version twice, with the part of each that the other holds.
pub struct Match {
    pub versions: [usize; 2],
    pub shares: [f32; 2],
    pub score: f64,
}

fn score([a, b]: [&Version; 2], shares: [f32; 2]) -> f64 {
    // Tests or last week's work may lie beside a copy, and nothing tells which file is meant.
    let contained = |share: f32, own: &Version, other: &Version| {
        let counts = other.has_several_files && own.weight >= LEAST_CONTAINED_WEIGHT;
        if counts { CONTAINED * share.powi(4) } else { 0.0 }
    };
    let best_contained = contained(shares[0], a, b).max(contained(shares[1], b, a));
    f64::from(shares[0] * shares[1]).sqrt().max(best_contained.into())
}

impl RunIndex {
    pub fn programs_of(&self, version: usize) -> &[usize] {
        &self.versions[version].programs
    }

    pub fn weight_of(&self, program: usize) -> f32 {
        self.versions[self.version_of[program]].weight
    }

    pub fn rarity_of(&self, hash: u64) -> f32 {
        let first = self.entries.partition_point(|entry| entry.hash() < hash);
        let holders = self.entries[first..].partition_point(|entry| entry.hash() == hash);
        rarity(holders, self.versions.len())
    }

    /// The best matches of each version that has a wanted program, highest score first.
    pub fn matches(&self, is_wanted: impl Fn(usize) -> bool) -> Vec<Match> {
        let (mut pairs, mut sums) = (Vec::new(), vec![0.0; self.versions.len()]);
        for (at, version) in self.versions.iter().enumerate() {
            if version.programs.iter().any(|&program| is_wanted(program)) {
                let itself = (version.programs.len() > 1).then_some(at);
                let others = self.candidates(at, &mut sums).into_iter().chain(itself);
                pairs.extend(others.map(|other| [at.min(other), at.max(other)]));
            }
        }
        pairs.sort_unstable();
        pairs.dedup();

        let (mut matches, mut held) = (Vec::new(), vec![Weight::default(); self.shared.len()]);
        for with_one_first in pairs.chunk_by(|a, b| a[0] == b[0]) {
            let own = &self.versions[with_one_first[0][0]];
            self.hold(own, &mut held);
            for &versions in with_one_first {
                let shares = match versions[0] == versions[1] {
                    true => [share(own.weight, 0.0, own); 2],
                    false => shares(own, &self.versions[versions[1]], &held),
                };
                let score = score(versions.map(|at| &self.versions[at]), shares);
                matches.push(Match { versions, shares, score });
            }
            for &place in own.used.iter().chain(&own.unused) {
                held[place as usize] = Weight::default();
            }
        }
        matches.sort_by(|a, b| b.score.total_cmp(&a.score));
        matches
    }

    /// Writes the weights of a version's shared runs at their places.
    fn hold(&self, version: &Version, held: &mut [Weight]) {
        for place in version.used.iter().map(|&place| place as usize) {
            held[place].used = self.shared[place].weight;
        }
        for place in version.unused.iter().map(|&place| place as usize) {
            held[place].unused = self.shared[place].weight;
        }
    }

    /// The versions that hold most of this one's rarest runs. `sums` is all zero before and after.
    fn candidates(&self, version: usize, sums: &mut [f32]) -> Vec<usize> {
        let wanted = CANDIDATES_EACH.max(CANDIDATES_IN_ALL / self.versions.len());
        let mut met = Vec::new();
        let own = &self.versions[version];
        for (places, factor) in [(&own.used, 1.0), (&own.unused, UNUSED)] {
            let mut reads = 0;
            for run in places.iter().map(|&place| &self.shared[place as usize]) {
                if reads > wanted * READS_PER_CANDIDATE {
                    break;
                }
                reads += run.entries.len();
                for other in self.entries[run.entries.clone()].iter().map(|entry| entry.version()) {
                    if sums[other] == 0.0 && other != version {
                        met.push(other);
                    }
                    sums[other] += run.weight * factor;
                }
            }
        }
        sums[version] = 0.0;
        let promise = |other: usize| {
            let size = self.versions[other].weight.max(LEAST_WEIGHT);
            (std::mem::take(&mut sums[other]) / size.sqrt(), other)
        };
        let mut ranked: Vec<(f32, usize)> = met.into_iter().map(promise).collect();
        if ranked.len() > wanted {
            ranked.select_nth_unstable_by(wanted, |a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
            ranked.truncate(wanted);
        }
        ranked.into_iter().map(|(_, other)| other).collect()
    }
}

/// The weight of runs in one version's used code, and in its unused code.
#[derive(Clone, Copy, Default)]
struct Weight {
    used: f32,
    unused: f32,
}

/// `held` has the runs of `own`.
fn shares(own: &Version, other: &Version, held: &[Weight]) -> [f32; 2] {
    let weigh = |places: &[u32]| {
        let mut sum = Weight::default();
        for &place in places {
            sum.used += held[place as usize].used;
            sum.unused += held[place as usize].unused;
        }
        sum
    };
    let (in_used, in_unused) = (weigh(&other.used), weigh(&other.unused));
    [
        share(in_used.used + in_unused.used, in_used.unused + in_unused.unused, own),
        share(in_used.used + in_used.unused, in_unused.used + in_unused.unused, other),
    ]
}

/// The part of a version that is shared, given the shared weight in its used and its unused code.
fn share(used: f32, unused: f32, version: &Version) -> f32 {
    let whole = (version.weight + UNUSED * unused).max(LEAST_WEIGHT);
    ((used + UNUSED * unused) / whole).min(1.0)
}
