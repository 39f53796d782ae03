//! All that the views show of one comparison.

use super::behaviour::{Behaviour, SameMistake};
use super::{FEWEST_TOKENS, Pair, Ranking};
use crate::base::model::ProblemId;

/// People are shown this many of the highest pairs, and only these get further evidence.
const MOST_LEADING: usize = 300;

pub struct Report {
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

impl Report {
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
        let distinct = ranking.pairs.iter().enumerate().filter(|(_, pair)| !pair.is_repeat);
        let leading = distinct.take(MOST_LEADING).map(lead).collect();
        Self { problem, ranking, leading }
    }

    pub fn pair(&self, leading: &Leading) -> &Pair {
        &self.ranking.pairs[leading.place]
    }

    pub fn names(&self, pair: &Pair) -> [&str; 2] {
        [pair.a, pair.b].map(|at| self.ranking.programs[at].name.as_str())
    }
}
