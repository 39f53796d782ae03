//! Runs of neighbouring symbols, which are what programs are compared by.
//!
//! A short run survives moved and inserted statements, and holds the details so that it still
//! says something. A long run holds only the shape, so it survives new messages and constants.

use std::collections::HashSet;

use super::program::ComparedFile;
use super::symbols::{self, Symbol};

pub const SHORT: usize = 5;
pub const LONG: usize = 12;
/// One run of each length starts at a token.
pub const PER_TOKEN: usize = 2;
/// The index packs a run and its program into one word.
pub const HASH_BITS: u32 = 40;

#[derive(Clone, Copy)]
pub struct Run {
    pub hash: u64,
    /// The place of its first symbol.
    pub start: usize,
    pub is_used: bool,
}

/// The runs of a program, without those of the starter code.
pub fn of(symbols: &[Symbol], starter: &Starter) -> Vec<Run> {
    let mut runs = Vec::with_capacity(symbols.len() * PER_TOKEN);
    for length in [SHORT, LONG] {
        for (start, window) in windows(symbols, length) {
            let given = window.iter().filter(|symbol| symbol.is_starter).count();
            let hash = hash(window);
            if 2 * given < length && !starter.hashes.contains(&hash) {
                runs.push(Run { hash, start, is_used: window[0].is_used });
            }
        }
    }
    runs
}

fn windows(symbols: &[Symbol], length: usize) -> impl Iterator<Item = (usize, &[Symbol])> {
    let all = symbols.windows(length).enumerate();
    all.filter(move |(_, window)| window[0].part == window[length - 1].part)
}

fn hash(window: &[Symbol]) -> u64 {
    let mut hash = window.len() as u64;
    for (at, symbol) in window.iter().enumerate() {
        let spelling = if window.len() == SHORT { symbol.detail } else { symbol.shape };
        let repeats = symbol.last_seen.filter(|&back| back <= at).unwrap_or(0);
        let word = u64::from(spelling) << 8 | repeats as u64;
        hash = (hash.rotate_left(23) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    }
    hash >> (u64::BITS - HASH_BITS)
}

/// The code that the teacher gave out.
pub struct Starter {
    hashes: HashSet<u64>,
}

impl Starter {
    pub fn new(files: &[ComparedFile]) -> Self {
        let mut hashes = HashSet::new();
        for symbols in [symbols::of(files), symbols::with_idle_variables(files)] {
            for length in [SHORT, LONG] {
                hashes.extend(windows(&symbols, length).map(|(_, window)| hash(window)));
            }
        }
        Self { hashes }
    }

    /// Sets `is_starter` wherever a long run of the starter code stands.
    pub fn mask(&self, mut symbols: Vec<Symbol>) -> Vec<Symbol> {
        if self.hashes.is_empty() {
            return symbols;
        }
        let given =
            windows(&symbols, LONG).filter(|(_, window)| self.hashes.contains(&hash(window)));
        for start in given.map(|(start, _)| start).collect::<Vec<_>>() {
            for symbol in &mut symbols[start..start + LONG] {
                symbol.is_starter = true;
            }
        }
        symbols
    }
}
