//! Which programs are alike. It gives evidence, and decides nothing.
//!
//! A program is reduced to `symbols` that disguises leave alone, and these to short `runs`. An
//! `index` of the runs weighs each by its rarity and finds the pairs worth a score. `pairs` turns
//! those scores into pairs and groups of people, and `passages` shows what a pair shares.

pub mod behaviour;
mod index;
mod pairs;
mod passages;
mod program;
mod report;
mod runs;
mod symbols;
#[cfg(test)]
mod tests;
mod unused;

use index::RunIndex;
pub use pairs::{Pair, Ring, Spread};
pub use passages::{LineRange, Passage};
pub use program::{ComparedFile, Specimen, Year};
pub use report::{Findings, Leading};
use runs::Starter;

/// With fewer tokens of its own than this, a program is like others by chance.
pub const FEWEST_TOKENS: usize = 30;

/// A comparison to which programs are still being added.
pub struct Pool {
    programs: Vec<Specimen>,
    starter: Starter,
    index: index::Indexer,
}

/// Pairs and groups name programs by their places in `programs`.
pub struct Ranking {
    pub programs: Vec<Specimen>,
    /// Highest score first.
    pub pairs: Vec<Pair>,
    /// Largest first.
    pub groups: Vec<Ring>,
    pub spread: Spread,
    starter: Starter,
    index: RunIndex,
}

impl Pool {
    pub fn new(starter: &[ComparedFile]) -> Self {
        Self {
            programs: Vec::new(),
            starter: Starter::new(starter),
            index: index::Indexer::default(),
        }
    }

    pub fn add(&mut self, program: Specimen) {
        let symbols = self.starter.mask(symbols::of(&program.files));
        self.index.add(&runs::of(&symbols, &self.starter), program.files.len());
        self.programs.push(program);
    }

    /// Pairs that score below `min_score` are left out, but still count in the spread.
    pub fn finish(self, min_score: f64) -> Ranking {
        let Self { programs, starter, index } = self;
        let index = index.finish();
        let matches = index.matches(|program| programs[program].year == Year::This);
        let (mut pairs, spread) = pairs::expand(&programs, &index, &matches);
        pairs.retain(|pair| pair.score >= min_score);
        let groups = pairs::groups(programs.len(), &pairs);
        Ranking { programs, pairs, groups, spread, starter, index }
    }
}

impl Ranking {
    /// The passages that a pair shares, in the order of its first program.
    pub fn passages(&self, pair: &Pair) -> Vec<Passage> {
        let symbols = |at: usize| self.starter.mask(symbols::of(&self.programs[at].files));
        passages::find(&symbols(pair.a), &symbols(pair.b), &self.starter, &self.index)
    }

    /// About how many tokens of a program are neither starter code nor common in the class.
    pub fn own_tokens(&self, program: usize) -> usize {
        self.index.weight_of(program) as usize / runs::PER_TOKEN
    }

    /// [`Self::own_tokens`] of this year's median program.
    pub fn typical_tokens(&self) -> usize {
        let of_this_year =
            (0..self.programs.len()).filter(|&at| self.programs[at].year == Year::This);
        let mut sizes: Vec<usize> = of_this_year.map(|at| self.own_tokens(at)).collect();
        sizes.sort_unstable();
        sizes.get(sizes.len() / 2).copied().unwrap_or(0)
    }

    pub fn is_too_short(&self) -> bool {
        self.typical_tokens() < FEWEST_TOKENS
    }
}
