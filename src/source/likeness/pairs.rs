//! From the scores of versions to pairs and groups of people.

use std::collections::HashMap;

use super::index::{Match, RunIndex};
use super::program::{Specimen, Year};

/// A pair stands out from this score on, if it also has twice the median score of a larger class.
const NOTABLE: f64 = 0.4;
/// With fewer pairs than this, their median says nothing about honest work.
const FEWEST_FOR_MEDIAN: usize = 28;
/// A score that stands out whatever the median is.
const ALWAYS_NOTABLE: f64 = 0.8;

/// Two versions with many copies make many pairs, and these bound how many are listed.
const MOST_PAIRS_OF_ONE_MATCH: usize = 5000;
const MOST_PAIRS: usize = 500_000;
/// Of more pairs than this with the same two versions, people are shown only the first.
const MOST_SHOWN_OF_ONE_MATCH: usize = 6;

pub struct Pair {
    /// Always of this year.
    pub a: usize,
    pub b: usize,
    /// From 0 to 1, to four places.
    pub score: f64,
    /// The part of `a` that is in `b`, and of `b` that is in `a`.
    pub shares: [f32; 2],
    /// Its place among all pairs, from 1. Pairs of the same two texts share one.
    pub rank: usize,
    pub stands_out: bool,
    /// Whether a pair before it shows the same two texts.
    pub is_repeat: bool,
}

/// Three or more programs that pairs which stand out join together.
pub struct Ring {
    pub members: Vec<usize>,
    /// The lowest and the highest score among those pairs.
    pub scores: [f64; 2],
}

/// The scores of all pairs, listed or not. One that the index did not lead to counts as 0.
pub struct Spread {
    pub pairs: usize,
    pub median: f64,
    /// How many pairs fall into each twentieth of the range of scores.
    pub counts: [usize; 20],
    /// The score from which a pair stands out.
    pub notable: f64,
    pub standing_out: usize,
}

/// Who may be paired with whom.
struct Pairing<'a>(&'a [Specimen]);

impl Pairing<'_> {
    fn allow(&self, a: usize, b: usize) -> bool {
        let (a, b) = (&self.0[a], &self.0[b]);
        match (a.year, b.year) {
            (Year::This, Year::This) => a.team.is_none() || a.team != b.team,
            (Year::Earlier, Year::Earlier) => false,
            _ => true,
        }
    }

    /// How many pairs there are within a set of programs.
    fn count(&self, members: impl Iterator<Item = usize>) -> usize {
        let among = |count: usize| count * count.saturating_sub(1) / 2;
        let (mut all, mut earlier, mut teams) = (0, 0, HashMap::new());
        for program in members.map(|at| &self.0[at]) {
            all += 1;
            match (program.year, &program.team) {
                (Year::Earlier, _) => earlier += 1,
                (Year::This, Some(team)) => *teams.entry(team).or_insert(0) += 1,
                (Year::This, None) => {}
            }
        }
        among(all) - among(earlier) - teams.into_values().map(among).sum::<usize>()
    }
}

pub fn expand(programs: &[Specimen], index: &RunIndex, matches: &[Match]) -> (Vec<Pair>, Spread) {
    let rules = Pairing(programs);
    let (mut pairs, mut counted) = (Vec::new(), Vec::new());
    let mut rank = 1;
    for found in matches {
        let score = (found.score * 1e4).round() / 1e4;
        if score == 0.0 {
            break;
        }
        let room = MOST_PAIRS_OF_ONE_MATCH.min(MOST_PAIRS.saturating_sub(pairs.len()));
        let (people, count) = people(&rules, index, found, room);
        counted.push((score, count));
        for (at, &[a, b]) in people.iter().enumerate() {
            let is_repeat = at > 0 && count > MOST_SHOWN_OF_ONE_MATCH;
            let mut pair =
                Pair { a, b, score, shares: found.shares, rank, stands_out: false, is_repeat };
            if (programs[a].year == Year::Earlier, a) > (programs[b].year == Year::Earlier, b) {
                (pair.a, pair.b) = (b, a);
                pair.shares.reverse();
            }
            pairs.push(pair);
        }
        rank += count;
    }
    let spread = Spread::new(&counted, rules.count(0..programs.len()));
    for pair in &mut pairs {
        pair.stands_out = pair.score >= spread.notable;
    }
    (pairs, spread)
}

/// The pairs of people behind a match, and how many there are. If there is no room for all, the
/// holders of one version are each paired once, and two versions give a single pair.
fn people(
    rules: &Pairing,
    index: &RunIndex,
    found: &Match,
    room: usize,
) -> (Vec<[usize; 2]>, usize) {
    let [left, right] = found.versions.map(|version| index.programs_of(version));
    let is_one_version = found.versions[0] == found.versions[1];
    let every = left.iter().flat_map(|&a| right.iter().map(move |&b| [a, b]));
    let mut allowed = every.filter(|&[a, b]| (a < b || !is_one_version) && rules.allow(a, b));
    if !is_one_version && left.len() * right.len() > room {
        return (allowed.next().into_iter().collect(), left.len() * right.len());
    }
    if is_one_version
        && let count = rules.count(left.iter().copied())
        && count > room
    {
        let partner = |&b: &usize| {
            left.iter().find(|&&a| a != b && rules.allow(a, b)).map(|&a| [a.min(b), a.max(b)])
        };
        let mut people: Vec<[usize; 2]> = left.iter().filter_map(partner).collect();
        people.sort_unstable();
        people.dedup();
        return (people, count);
    }
    let people: Vec<[usize; 2]> = allowed.collect();
    let count = people.len();
    (people, count)
}

impl Spread {
    /// `counted` holds scores, highest first, each with how many pairs have it.
    fn new(counted: &[(f64, usize)], pairs: usize) -> Self {
        let (mut counts, mut median, mut above) = ([0; 20], 0.0, 0);
        for &(score, count) in counted {
            counts[((score * 20.0) as usize).min(19)] += count;
            if (above..above + count).contains(&(pairs / 2)) {
                median = score;
            }
            above += count;
        }
        counts[0] += pairs.saturating_sub(above);
        let notable = match pairs < FEWEST_FOR_MEDIAN {
            true => NOTABLE,
            false => (2.0 * median).clamp(NOTABLE, ALWAYS_NOTABLE),
        };
        let high = counted.iter().take_while(|(score, _)| *score >= notable);
        let standing_out = high.map(|(_, count)| count).sum();
        Self { pairs, median, counts, notable, standing_out }
    }
}

pub fn groups(programs: usize, pairs: &[Pair]) -> Vec<Ring> {
    let mut links = vec![Vec::new(); programs];
    for pair in pairs.iter().filter(|pair| pair.stands_out) {
        links[pair.a].push((pair.b, pair.score));
        links[pair.b].push((pair.a, pair.score));
    }
    let (mut groups, mut is_taken) = (Vec::new(), vec![false; programs]);
    for first in 0..programs {
        let mut group = Ring { members: Vec::new(), scores: [1.0, 0.0] };
        let mut waiting = vec![first];
        while let Some(member) = waiting.pop() {
            if std::mem::replace(&mut is_taken[member], true) {
                continue;
            }
            group.members.push(member);
            for &(other, score) in &links[member] {
                group.scores = [group.scores[0].min(score), group.scores[1].max(score)];
                waiting.push(other);
            }
        }
        if group.members.len() > 2 {
            group.members.sort_unstable();
            groups.push(group);
        }
    }
    groups.sort_by_key(|group| std::cmp::Reverse(group.members.len()));
    groups
}
