//! All that the views show of one comparison.

use super::behaviour::{Behaviour, SameMistake};
use super::{FEWEST_TOKENS, Pair, Ranking};
use crate::base::model::ProblemId;

/// People are shown this many of the highest pairs, and only these get further evidence.
const MOST_LEADING: usize = 300;

pub struct Findings {
    /// Where a grading has several, each is compared by itself.
    pub problem: Option<ProblemId>,
    pub ranking: Ranking,
    pub leading: Vec<Leading>,
}

/// One of the highest pairs.
pub struct Leading {
    /// Its place in [`Ranking::pairs`].
    pub place: usize,
    pub same_mistakes: Vec<SameMistake>,
    /// One of the two is too short to tell, though the exercise is not.
    pub is_short: bool,
}

impl Findings {
    pub fn new(problem: Option<ProblemId>, ranking: Ranking, behaviour: &Behaviour) -> Self {
        let is_too_short = ranking.is_too_short();
        let lead = |(place, pair): (usize, &Pair)| {
            let fewest = ranking.own_tokens(pair.a).min(ranking.own_tokens(pair.b));
            Leading {
                place,
                same_mistakes: behaviour.same_mistakes(pair.a, pair.b),
                is_short: fewest < FEWEST_TOKENS && !is_too_short,
            }
        };
        let (mut is_listed, mut distinct) = (vec![false; ranking.programs.len()], 0);
        let is_leading = |(_, pair): &(usize, &Pair)| {
            distinct += usize::from(!pair.is_repeat);
            // Nobody's best pair is left out while a lower one of theirs could be listed.
            let is_a_best = !(is_listed[pair.a] && is_listed[pair.b]);
            (is_listed[pair.a], is_listed[pair.b]) = (true, true);
            (distinct <= MOST_LEADING && (is_a_best || !pair.is_repeat))
                || (is_a_best && pair.stands_out)
        };
        let leading = ranking.pairs.iter().enumerate().filter(is_leading).map(lead).collect();
        Self { problem, ranking, leading }
    }

    pub fn pair(&self, leading: &Leading) -> &Pair {
        &self.ranking.pairs[leading.place]
    }

    pub fn names(&self, pair: &Pair) -> [&str; 2] {
        [pair.a, pair.b].map(|at| self.ranking.programs[at].name.as_str())
    }
}
