//! The passages that two programs share, for a person to read.

use super::index::RunIndex;
use super::runs::{self, Run, Starter};
use super::symbols::Symbol;

/// The fewest symbols of a passage, in each round. Long ones go first, so that a chance likeness
/// cannot take a piece out of one.
const ROUNDS: [usize; 3] = [48, 16, 8];
/// How many places are tried for a run that repeats.
const MOST_TRIES: usize = 16;
/// A passage whose runs weigh less than this on average is one that much of the class has.
const COMMON: f32 = 0.35;

pub struct Passage {
    pub sides: [LineRange; 2],
    pub is_common: bool,
}

pub struct LineRange {
    /// The place among its program's files.
    pub file: usize,
    pub first: usize,
    pub last: usize,
}

/// One program's symbols, and which of them no passage may take any more.
struct Unclaimed<'a> {
    symbols: &'a [Symbol],
    is_taken: Vec<bool>,
}

impl<'a> Unclaimed<'a> {
    fn new(symbols: &'a [Symbol]) -> Self {
        Self { symbols, is_taken: symbols.iter().map(|symbol| symbol.is_starter).collect() }
    }

    /// The shapes from here to the end of the part, or to the first symbol that is taken.
    fn shapes(&self, start: usize) -> impl Iterator<Item = u32> {
        let part = self.symbols[start].part;
        let places = start..self.symbols.len();
        let free =
            places.take_while(move |&at| !self.is_taken[at] && self.symbols[at].part == part);
        free.map(|at| self.symbols[at].shape)
    }

    fn take(&mut self, start: usize, length: usize) -> LineRange {
        self.is_taken[start..start + length].fill(true);
        let (first, last) = (&self.symbols[start], &self.symbols[start + length - 1]);
        LineRange { file: first.file, first: first.line, last: last.line }
    }
}

/// A run of the first program that the second holds too.
struct Seed<'a> {
    run: Run,
    in_other: &'a [Run],
    /// No passage from here is longer. It only shrinks, as other passages take their symbols.
    reach: usize,
}

pub fn find(a: &[Symbol], b: &[Symbol], starter: &Starter, index: &RunIndex) -> Vec<Passage> {
    let mut runs_of_b = runs::of(b, starter);
    runs_of_b.sort_unstable_by_key(|run| (run.hash, run.start));
    let seed = |run: Run| {
        let from = &runs_of_b[runs_of_b.partition_point(|other| other.hash < run.hash)..];
        let same = from.iter().take(MOST_TRIES).take_while(|other| other.hash == run.hash).count();
        (same > 0).then(|| Seed { run, in_other: &from[..same], reach: usize::MAX })
    };
    let mut seeds: Vec<Seed> = runs::of(a, starter).into_iter().filter_map(seed).collect();
    seeds.sort_by_key(|seed| seed.run.start);

    let (mut a, mut b) = (Unclaimed::new(a), Unclaimed::new(b));
    let mut passages = Vec::new();
    for shortest in ROUNDS {
        for at in 0..seeds.len() {
            let seed = &mut seeds[at];
            if seed.reach < shortest {
                continue;
            }
            let (length, start_in_b) = longest(seed, &a, &b);
            seed.reach = length;
            if length >= shortest {
                let start = seed.run.start;
                let is_common = mean_rarity(&seeds[at..], start + length, index) < COMMON;
                let sides = [a.take(start, length), b.take(start_in_b, length)];
                passages.push(Passage { sides, is_common });
            }
        }
    }
    passages.sort_by_key(|passage| (passage.sides[0].file, passage.sides[0].first));
    passages
}

/// The length of the longest passage that starts at a seed, and where it starts in `b`.
fn longest(seed: &Seed, a: &Unclaimed, b: &Unclaimed) -> (usize, usize) {
    let mut best = (0, 0);
    for other in seed.in_other {
        let shapes = a.shapes(seed.run.start).zip(b.shapes(other.start));
        let length = shapes.take_while(|(x, y)| x == y).count();
        if length > best.0 {
            best = (length, other.start);
        }
    }
    best
}

/// Of the seeds at the front that start before `end`.
fn mean_rarity(seeds: &[Seed], end: usize, index: &RunIndex) -> f32 {
    let within = &seeds[..seeds.partition_point(|seed| seed.run.start < end)];
    let sum: f32 = within.iter().map(|seed| index.rarity_of(seed.run.hash)).sum();
    sum / within.len() as f32
}
