//! The passages that two programs share, for a person to read.

use std::collections::HashMap;

use super::index::Index;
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
    pub sides: [Lines; 2],
    pub is_common: bool,
}

pub struct Lines {
    /// The place among its program's files.
    pub file: usize,
    pub first: usize,
    pub last: usize,
}

/// One program's symbols, and which of them no passage may take any more.
struct Side<'a> {
    symbols: &'a [Symbol],
    is_taken: Vec<bool>,
}

impl<'a> Side<'a> {
    fn new(symbols: &'a [Symbol]) -> Self {
        Self {
            symbols,
            is_taken: symbols.iter().map(|symbol| symbol.is_starter).collect(),
        }
    }

    /// The shapes from here to the end of the part, or to the first symbol that is taken.
    fn shapes(&self, start: usize) -> impl Iterator<Item = u32> {
        let part = self.symbols[start].part;
        let places = start..self.symbols.len();
        let free =
            places.take_while(move |&at| !self.is_taken[at] && self.symbols[at].part == part);
        free.map(|at| self.symbols[at].shape)
    }

    fn take(&mut self, start: usize, length: usize) -> Lines {
        self.is_taken[start..start + length].fill(true);
        let (first, last) = (&self.symbols[start], &self.symbols[start + length - 1]);
        Lines {
            file: first.file,
            first: first.line,
            last: last.line,
        }
    }
}

pub fn find(a: &[Symbol], b: &[Symbol], starter: &Starter, index: &Index) -> Vec<Passage> {
    let mut starts_in_b = HashMap::<u64, Vec<usize>>::new();
    for run in runs::of(b, starter) {
        starts_in_b.entry(run.hash).or_default().push(run.start);
    }
    let mut runs = runs::of(a, starter);
    runs.retain(|run| starts_in_b.contains_key(&run.hash));
    runs.sort_by_key(|run| run.start);

    let (mut a, mut b) = (Side::new(a), Side::new(b));
    let mut passages = Vec::new();
    for shortest in ROUNDS {
        for (at, run) in runs.iter().enumerate() {
            let reach = |start: usize| {
                let shapes = a.shapes(run.start).zip(b.shapes(start));
                (shapes.take_while(|(x, y)| x == y).count(), start)
            };
            let tried = starts_in_b[&run.hash].iter().copied().take(MOST_TRIES);
            let longest = tried
                .map(reach)
                .min_by_key(|&(length, _)| std::cmp::Reverse(length));
            if let Some((length, start)) = longest.filter(|&(length, _)| length >= shortest) {
                let is_common = mean_rarity(&runs[at..], run.start + length, index) < COMMON;
                let sides = [a.take(run.start, length), b.take(start, length)];
                passages.push(Passage { sides, is_common });
            }
        }
    }
    passages.sort_by_key(|passage| (passage.sides[0].file, passage.sides[0].first));
    passages
}

/// Of the runs at the front that start before `end`.
fn mean_rarity(runs: &[Run], end: usize, index: &Index) -> f32 {
    let within = &runs[..runs.partition_point(|run| run.start < end)];
    within
        .iter()
        .map(|run| index.rarity_of(run.hash))
        .sum::<f32>()
        / within.len() as f32
}
