//! Which reading of a hand-in counts, and which of its repairs. Nothing here runs anything.
//!
//! Hidden cases can show that there is no doubt between programs, but never decide one.

use std::path::Path;

use crate::base::model::{Hold, HoldKind, Outcome, Verdict};
use crate::base::text;
use crate::engine::compile::Rank;

/// One reading of a hand-in.
pub struct Rival {
    pub name: String,
    pub rank: Rank,
    /// `None` until it has been tried.
    pub showing: Option<Showing>,
}

/// How a reading did on all parts of a problem.
#[derive(Clone, Default)]
pub struct Showing {
    /// Among the cases and tests that serve as evidence.
    pub passed: usize,
    pub score: f64,
    pub builds: bool,
    /// What kept it from a fair trial.
    pub fault: Option<String>,
}

pub struct Contest {
    /// By rank. There is at least one.
    pub rivals: Vec<Rival>,
    /// Files that are as likely to be the program, but too many to try.
    pub untried: Vec<String>,
    /// Why the work is held if no reading passes anything.
    pub doubt: Option<Hold>,
    /// How many cases and tests serve as evidence, and what they are called.
    pub evidence: (usize, String),
}

#[derive(Debug, PartialEq)]
pub enum Step {
    Try(Vec<usize>),
    /// With the reason.
    Take(usize, String),
    Hold(Hold),
    /// A reading that might have done best could not be tried.
    Fault(String),
}

impl Contest {
    pub fn next(&self) -> Step {
        let (rivals, (telling, words)) = (&self.rivals, &self.evidence);
        let is_full = |showing: &Showing| showing.builds && showing.passed == *telling;
        // Most often the likeliest is right, and nothing else need be built.
        let Some(first) = &rivals[0].showing else { return Step::Try(vec![0]) };
        if is_full(first)
            && rivals.get(1).is_none_or(|next| next.rank.standing > rivals[0].rank.standing)
        {
            return self
                .take(0, format!(", and its place and name put it before {}", self.others(0)));
        }
        let Some(showings): Option<Vec<_>> =
            rivals.iter().map(|own| own.showing.as_ref()).collect()
        else {
            return Step::Try((1..rivals.len()).collect());
        };
        if !self.untried.is_empty() && !showings.iter().any(|own| is_full(own)) {
            let all = self.others(usize::MAX);
            return held(format!(
                "too many files could be the program, and the likeliest fail cases: {all}"
            ));
        }
        let fails_all = |own: &&Showing| own.passed == 0 && own.score == 0.0 && own.fault.is_none();
        if let Some(doubt) =
            self.doubt.as_ref().filter(|_| *telling > 0 && showings.iter().all(fails_all))
        {
            let finding =
                format!("{} passes none of {words}, and {}", rivals[0].name, doubt.finding);
            return Step::Hold(Hold::new(doubt.kind, finding));
        }
        match rivals.len() {
            1 => self.take(0, String::new()),
            _ => self.by_evidence(&showings),
        }
    }

    fn by_evidence(&self, showings: &[&Showing]) -> Step {
        let (rivals, telling) = (&self.rivals, self.evidence.0);
        let most = showings.iter().map(|own| own.passed).max().unwrap_or(0);
        let mut best = Vec::from_iter((0..rivals.len()).filter(|&at| showings[at].passed == most));
        let first = rivals[best[0]].rank;
        let as_likely = (0..rivals.len()).filter(|&at| rivals[at].rank.standing <= first.standing);
        if let Some(unfair) = self.unfair(showings, as_likely).filter(|_| most < telling) {
            return unfair;
        }
        if let [only] = best[..] {
            let others = (0..rivals.len()).filter(|&at| at != only);
            let others =
                others.map(|at| format!("{} passes {}", rivals[at].name, showings[at].passed));
            return self.take(only, format!("; {}", text::listed(others)));
        }
        best.retain(|&at| rivals[at].rank.standing == first.standing);
        if telling == 0 {
            best.retain(|&at| rivals[at].rank == first);
        } else if most > 0 {
            // Among programs that all fail, the one at the top may well be the untouched starter.
            let tied = best.clone();
            best.retain(|&at| !tied.iter().any(|&other| rivals[at].lies_below(&rivals[other])));
        }
        match best[..] {
            [only] => self.take(
                only,
                format!(
                    "; no other does better, and its place and name put it before {}",
                    self.others(only)
                ),
            ),
            _ => self.by_marks(showings, best),
        }
    }

    fn by_marks(&self, showings: &[&Showing], mut tied: Vec<usize>) -> Step {
        let (names, all) = (text::listed(tied.iter().map(|&at| &self.rivals[at].name)), tied.len());
        if self.evidence.0 == 0 {
            return held(format!(
                "there is more than one entry point, and no case to try them on: {names}"
            ));
        }
        if let Some(unfair) = self.unfair(showings, tied.iter().copied()) {
            return unfair;
        }
        let differ =
            |tied: &[usize]| tied.iter().any(|&at| showings[at].score != showings[tied[0]].score);
        if differ(&tied) && tied.iter().any(|&at| showings[at].builds) {
            tied.retain(|&at| showings[at].builds);
        }
        if differ(&tied) {
            let words = &self.evidence.1;
            return held(format!(
                "these do equally well on {words}, but would earn different marks: {names}"
            ));
        }
        let or_else = if tied.len() < all { ", or do not compile" } else { "" };
        Step::Take(tied[0], format!("all of these would earn the same mark{or_else}: {names}"))
    }

    fn unfair(
        &self,
        showings: &[&Showing],
        mut among: impl Iterator<Item = usize>,
    ) -> Option<Step> {
        let (at, fault) = among.find_map(|at| Some((at, showings[at].fault.as_ref()?)))?;
        Some(Step::Fault(format!(
            "{} could be the program, but cannot be tried: {fault}",
            self.rivals[at].name
        )))
    }

    fn take(&self, at: usize, more: String) -> Step {
        let passed = self.rivals[at].showing.as_ref().map_or(0, |own| own.passed);
        Step::Take(at, format!("it passes {passed} of {}{more}", self.evidence.1))
    }

    fn others(&self, but: usize) -> String {
        let others = self.rivals.iter().enumerate().filter(|&(at, _)| at != but);
        text::listed(others.map(|(_, rival)| &rival.name).chain(&self.untried))
    }
}

impl Rival {
    /// Whether it is a file of the same name in a deeper folder.
    fn lies_below(&self, other: &Self) -> bool {
        Path::new(&self.name).file_name() == Path::new(&other.name).file_name()
            && self.rank.depth > other.rank.depth
    }
}

fn held(finding: String) -> Step {
    Step::Hold(Hold::new(HoldKind::SeveralPrograms, finding))
}

/// A repair can only help: it counts if it earns more, or if only it gets the program to an answer.
pub fn helps(repair: &Outcome, best: &Outcome, score: impl Fn(&Outcome) -> f64) -> bool {
    let merit = |outcome: &Outcome| {
        let with = |verdict| outcome.cases.iter().filter(|case| case.verdict == verdict).count();
        (score(outcome), with(Verdict::Ac), with(Verdict::Wa) > 0 || outcome.passes_all())
    };
    match best.fault() {
        // What it would have earned is not known.
        Some(_) => repair.passes_all(),
        None => repair.fault().is_none() && merit(repair) > merit(best),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::model::{CaseResult, State};
    use crate::engine::compile::Readings;

    /// Each rival is its name, and the visible cases and the score that it gets when it is tried.
    fn play(rivals: &[(&str, usize, f64)], doubt: Option<Hold>) -> Step {
        let plain = Readings::certain(()).candidates[0].rank;
        let rival = |&(name, ..): &(&str, _, _)| {
            let rank = Rank { depth: name.matches('/').count(), ..plain };
            Rival { name: name.into(), rank, showing: None }
        };
        let mut contest = Contest {
            rivals: rivals.iter().map(rival).collect(),
            untried: Vec::new(),
            doubt,
            evidence: (2, "2 cases".into()),
        };
        loop {
            let places = match contest.next() {
                Step::Try(places) => places,
                step => return step,
            };
            for at in places {
                let (name, passed, score) = rivals[at];
                let fault = name.ends_with(".kt").then(|| "no compiler".into());
                contest.rivals[at].showing = Some(Showing { passed, score, builds: true, fault });
            }
        }
    }

    #[test]
    fn visible_evidence_chooses_and_hidden_evidence_only_holds() {
        let taken = |rivals: &[_]| match play(rivals, None) {
            Step::Take(at, _) => rivals[at].0,
            Step::Hold(_) => "held",
            _ => "fault",
        };
        assert_eq!(taken(&[("a.py", 1, 90.0), ("b.py", 2, 40.0)]), "b.py");
        assert_eq!(taken(&[("a.py", 2, 50.0), ("b.py", 2, 50.0)]), "a.py");
        assert_eq!(taken(&[("a.py", 2, 50.0), ("b.py", 2, 90.0)]), "held");
        assert_eq!(taken(&[("a.py", 2, 50.0), ("v/a.py", 2, 90.0)]), "a.py");
        assert_eq!(taken(&[("a.py", 0, 0.0), ("v/a.py", 0, 50.0)]), "held");
        assert_eq!(taken(&[("a.py", 1, 50.0), ("b.kt", 0, 0.0)]), "fault");
        assert_eq!(taken(&[("a.py", 2, 50.0), ("b.kt", 0, 0.0)]), "a.py");
    }

    #[test]
    fn what_was_left_out_holds_only_work_that_passes_nothing() {
        let doubt = || Some(Hold::new(HoldKind::NoProgram, "b.txt was left out"));
        assert!(matches!(play(&[("a.py", 0, 0.0)], doubt()), Step::Hold(_)));
        assert!(matches!(play(&[("a.py", 1, 50.0)], doubt()), Step::Take(0, _)));
    }

    #[test]
    fn a_failure_that_arises_only_under_a_repair_never_counts() {
        use Verdict::{Ac, Je, Re, Wa};
        let ran = |verdicts: [Verdict; 2]| Outcome {
            state: State::Judged,
            cases: verdicts.map(|verdict| CaseResult::new(&"1".into(), verdict, None)).into(),
            ..Outcome::default()
        };
        let unbuilt = Outcome { state: State::CompileError("".into()), ..Outcome::default() };
        let counts = |repair, best: &Outcome| helps(&ran(repair), best, |_| 0.0);
        assert!(counts([Ac, Wa], &ran([Wa, Wa])) && counts([Wa, Wa], &unbuilt));
        assert!(!counts([Re, Re], &unbuilt) && !counts([Ac, Re], &ran([Ac, Wa])));
        assert!(!counts([Ac, Je], &ran([Wa, Wa])) && !counts([Ac, Wa], &ran([Je, Wa])));
    }
}
