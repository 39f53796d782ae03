//! Where a hand-in could be several programs, unit tests and checks are evidence too.
//!
//! The likeliest reading has been judged already. If that leaves a doubt, so are the others.

use super::{Judged, checks, suites};
use crate::base::model::{Decision, Hold, HoldKind, Outcome, ProblemInfo, State, Verdict};
use crate::base::text;
use crate::base::units::count;
use crate::engine::{Engine, FIRST_CASES, Finding, Pick, Rivals, Showing, weigh};
use crate::marks::score;
use crate::problem::Problem;

/// One reading of a hand-in, with all its results.
pub struct Trial {
    pub pick: Pick,
    pub outcome: Outcome,
}

pub struct Contest {
    rivals: Rivals,
    /// Where the tests that serve as evidence are among an outcome's cases.
    telling: Vec<usize>,
}

impl Contest {
    /// `None` where the hand-in can be read in one way only.
    pub fn of(
        engine: &Engine,
        problem: &Problem,
        info: &ProblemInfo,
        program: &Judged,
    ) -> Option<Self> {
        let mut buildings = suites::buildings(engine, problem);
        let has_tests = !buildings.is_empty();
        if !has_tests {
            buildings.push(checks::as_handed_in(problem));
        }
        let each = buildings.iter();
        let each = each.flat_map(|building| engine.rivals(problem, program.solution, building));
        let mut rivals = each.max_by_key(|rivals| rivals.picks.len())?;
        if !has_tests {
            // Checks only tell whether those that the cases left tied would earn the same.
            let left = &rivals.left_by_cases;
            (rivals.picks).retain(|pick| pick.way == 0 && left.contains(&pick.name));
        }
        let tests = problem.cases.len()..info.cases.len() - problem.extras.checks.len();
        let mut telling = Vec::from_iter(tests.clone().filter(|&at| !info.cases[at].hidden));
        if telling.is_empty() && rivals.left_by_cases.is_empty() {
            telling.extend(tests.take(FIRST_CASES));
        }
        let has_doubt = rivals.picks.len() > 1 || !rivals.untried.is_empty();
        has_doubt.then_some(Self { rivals, telling })
    }

    pub fn likeliest(&self) -> &Pick {
        &self.rivals.picks[0]
    }

    /// The readings that could still beat the likeliest, which has this outcome.
    pub fn others(&self, outcome: &Outcome) -> Vec<Pick> {
        let first = self.likeliest();
        let is_perfect = outcome.cases.iter().all(|case| case.verdict != Verdict::Ce)
            && self.passed(outcome) == self.telling.len();
        let left = &self.rivals.left_by_cases;
        let could_win = |pick: &&Pick| match left.is_empty() {
            _ if !is_perfect => true,
            _ if pick.name == first.name => false,
            true => pick.rank.standing <= first.rank.standing,
            false => left.contains(&pick.name),
        };
        let others = self.rivals.picks[1..].iter();
        others.filter(could_win).cloned().collect()
    }

    /// The outcome that counts. The likeliest reading is the first of `trials`.
    pub fn settle(&self, info: &ProblemInfo, trials: Vec<Trial>) -> Outcome {
        let mut trials = self.best_way_of_each(trials);
        let is_open = |trial: &Trial| trial.outcome.state == State::Unfinished;
        if let Some(at) = trials.iter().position(is_open) {
            return trials.swap_remove(at).outcome;
        }
        match self.winner(info, &trials) {
            Ok((at, why)) => {
                let Trial { pick, mut outcome } = trials.swap_remove(at);
                let is_recorded = self.rivals.left_by_cases.first() == Some(&pick.name);
                if !is_recorded && self.rivals.picks.iter().any(|own| own.name != pick.name) {
                    let about = match self.rivals.left_by_cases.is_empty() {
                        true if outcome.decisions.iter().all(|own| own.about != "entry") => "entry",
                        _ => "entry for the tests",
                    };
                    outcome.decisions.push(Decision::new(about, pick.name, why));
                }
                outcome
            }
            Err(finding) => Outcome {
                state: State::Held(Hold::new(HoldKind::SeveralPrograms, finding)),
                ..trials.swap_remove(0).outcome
            },
        }
    }

    fn passed(&self, outcome: &Outcome) -> usize {
        let results = self.telling.iter().flat_map(|&at| outcome.cases.get(at));
        results.filter(|case| case.verdict == Verdict::Ac).count()
    }

    fn showing(&self, trial: &Trial) -> Showing {
        let mut cases = trial.outcome.cases.iter();
        Showing {
            name: trial.pick.name.clone(),
            rank: trial.pick.rank,
            passed: self.passed(&trial.outcome),
            builds: cases.all(|case| case.verdict != Verdict::Ce),
            fault: trial.outcome.fault(),
        }
    }

    /// In the order of their ranks.
    fn best_way_of_each(&self, trials: Vec<Trial>) -> Vec<Trial> {
        let merit = |trial: &Trial| {
            let showing = self.showing(trial);
            (showing.passed, showing.builds)
        };
        let mut best: Vec<Trial> = Vec::new();
        for trial in trials {
            match best.iter_mut().find(|old| old.pick.name == trial.pick.name) {
                Some(old) if merit(&trial) > merit(old) => *old = trial,
                Some(_) => {}
                None => best.push(trial),
            }
        }
        best.sort_by_key(|trial| trial.pick.rank);
        best
    }

    /// The place of the trial that counts and the reason, or why the teacher must decide.
    fn winner(&self, info: &ProblemInfo, trials: &[Trial]) -> Result<(usize, String), String> {
        let showings = Vec::from_iter(trials.iter().map(|trial| self.showing(trial)));
        let most = showings.iter().map(|own| own.passed).max().unwrap_or(0);
        let tests = count(self.telling.len(), "test");
        if !self.rivals.untried.is_empty() && most < self.telling.len() {
            let others = text::listed(&self.rivals.untried);
            return Err(format!(
                "too many files could be the program, and the likeliest fail tests; there is also {others}"
            ));
        }
        // The ordinary cases have their say before places and names do.
        let is_left = |&at: &usize| {
            showings[at].passed == most && self.rivals.left_by_cases.contains(&showings[at].name)
        };
        let left = Vec::from_iter((0..trials.len()).filter(is_left));
        let tied = match weigh(&showings, self.telling.len()) {
            Finding::Untried(at) => vec![at],
            _ if !left.is_empty() => left,
            Finding::Best(at) | Finding::Plainest(at) => vec![at],
            Finding::Tied(tied) => tied,
        };
        let mark = |&at: &usize| score::points(info, &trials[at].outcome.cases).score;
        if tied.iter().any(|other| mark(other) != mark(&tied[0])) {
            let names = text::listed(tied.iter().map(|&at| &showings[at].name));
            return Err(format!(
                "these do equally well on what is visible, but would earn different marks: {names}"
            ));
        }
        let others = self.rivals.picks.iter();
        let others = others.filter(|pick| pick.way == 0 && pick.name != showings[tied[0]].name);
        let why = format!(
            "it passes {} of {tests}, and none of these does better: {}",
            showings[tied[0]].passed,
            text::listed(others.map(|pick| &pick.name))
        );
        Ok((tied[0], why))
    }
}
