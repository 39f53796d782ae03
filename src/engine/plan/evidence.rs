//! Which candidate the evidence speaks for. Hidden cases can show that there is no doubt, but never decide one.

use std::path::Path;

use crate::base::model::{Outcome, State, Verdict};
use crate::engine::compile::{Candidate, Planned, Rank};

/// How one candidate did, built in its best way.
#[derive(Clone, Debug)]
pub struct Showing {
    pub name: String,
    pub rank: Rank,
    pub passed: usize,
    pub builds: bool,
    /// What kept it from a fair trial.
    pub fault: Option<String>,
}

#[derive(Debug, PartialEq)]
pub enum Finding {
    /// This candidate passes more cases than any other.
    Best(usize),
    /// Others pass as many, but its place or name is the plainer.
    Plainest(usize),
    Tied(Vec<usize>),
    /// This candidate might have done best, had it been tried fairly.
    Untried(usize),
}

impl Showing {
    pub fn of(candidate: &Candidate<Planned>, outcome: &Outcome) -> Self {
        let passed = outcome.cases.iter().filter(|case| case.verdict == Verdict::Ac);
        Self {
            name: candidate.name.clone(),
            rank: candidate.rank,
            passed: passed.count(),
            builds: outcome.state == State::Judged,
            fault: outcome.fault(),
        }
    }
}

/// Whether it is a file of the same name in a deeper folder.
fn lies_below(showing: &Showing, other: &Showing) -> bool {
    let [own, others] = [showing, other].map(|showing| Path::new(&showing.name).file_name());
    own == others && showing.rank.depth > other.rank.depth
}

/// `showings` are in the order of their ranks, and each was tried on so many `cases`.
pub fn weigh(showings: &[Showing], cases: usize) -> Finding {
    let most = showings.iter().map(|showing| showing.passed).max().unwrap_or(0);
    let mut best: Vec<usize> =
        (0..showings.len()).filter(|&at| showings[at].passed == most).collect();
    let first = showings[best[0]].rank;
    let was_cheated =
        |showing: &Showing| showing.fault.is_some() && showing.rank.standing <= first.standing;
    if let Some(at) = showings.iter().position(was_cheated).filter(|_| most < cases) {
        return Finding::Untried(at);
    }
    if let [only] = best[..] {
        return Finding::Best(only);
    }
    best.retain(|&at| showings[at].rank.standing == first.standing);
    if cases == 0 {
        best.retain(|&at| showings[at].rank == first);
    } else if most > 0 {
        // Among programs that all fail, the one at the top may well be the untouched starter.
        let tied = best.clone();
        best.retain(|&at| !tied.iter().any(|&other| lies_below(&showings[at], &showings[other])));
    }
    match best[..] {
        [only] => Finding::Plainest(only),
        _ => Finding::Tied(best),
    }
}
