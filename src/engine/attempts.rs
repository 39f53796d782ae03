//! Every reason to run a case again, and which of its runs counts. Nothing here runs anything.

use super::judge::OVERRUN;
use crate::base::model::{CaseResult, Reason, Verdict};
use crate::exec::Trouble;

/// No case is run more often.
const MOST: usize = 5;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Approach {
    /// With the quick paths.
    pub is_quick: bool,
    /// On the input as it would have been had it been saved plainly.
    pub is_clean: bool,
    /// While nothing else runs.
    pub is_alone: bool,
}

pub struct Attempt {
    pub approach: Approach,
    pub result: CaseResult,
    pub trouble: Trouble,
}

/// What bears on a further attempt besides the earlier ones.
#[derive(Clone, Copy)]
pub struct Circumstances {
    /// The input has a flaw of saving, and its bytes are not meant.
    pub has_clean_form: bool,
    /// The plain path has failed this program just as the quick one did.
    pub is_quick_confirmed: bool,
    /// The time limit, if other work ran beside the case and it is judged by its time.
    pub crowded_limit_ms: Option<f64>,
}

impl Attempt {
    /// A shortage leaves a failure unproven.
    pub fn new(approach: Approach, mut result: CaseResult, trouble: Trouble) -> Self {
        if let Some(shortage) = trouble.shortage.filter(|_| result.verdict.is_failure()) {
            result = CaseResult::new(&result.name, Verdict::Je, Some(Reason::Shortage(shortage)));
        }
        Self { approach, result, trouble }
    }

    /// Whether its result is the program's own doing, whatever the load.
    fn is_telling(&self) -> bool {
        !self.trouble.is_from_outside()
            && matches!(self.result.verdict, Verdict::Ac | Verdict::Wa | Verdict::Re)
    }
}

/// How to run the case once more, if it is worth that. The first reason that applies decides.
pub fn next(attempts: &[Attempt], circumstances: Circumstances) -> Option<Approach> {
    let last = attempts.last().filter(|last| last.result.verdict.is_failure())?;
    let plain = Approach { is_quick: false, is_alone: false, ..last.approach };
    let alike = || attempts.iter().filter(|one| one.approach.is_clean == plain.is_clean);
    let is_narrowly_slow = circumstances.crowded_limit_ms.is_some_and(|limit_ms| {
        let share = last.result.cpu_ms / limit_ms;
        last.result.verdict == Verdict::Tle && share > 1.0 && share <= OVERRUN
    });
    // A quick path may cost memory, but it makes no loop or flood, and those cost most to repeat.
    let is_unconfirmed = last.approach.is_quick
        && match last.result.verdict {
            Verdict::Tle => {
                !matches!(last.result.message, Some(Reason::Stopped { .. } | Reason::Slow { .. }))
            }
            Verdict::Ole => false,
            Verdict::Wa | Verdict::Re => !circumstances.is_quick_confirmed,
            _ => true,
        };
    if attempts.len() >= MOST {
        None
    } else if last.result.verdict == Verdict::Je {
        let faults = attempts.iter().filter(|one| one.result.verdict == Verdict::Je);
        (faults.count() < 2).then_some(plain)
    } else if is_narrowly_slow && !alike().any(|one| one.approach.is_alone) {
        Some(Approach { is_alone: true, ..plain })
    } else if is_unconfirmed || alike().count() < last.trouble.tries_called_for() {
        Some(plain)
    } else {
        let other = Approach {
            is_clean: !plain.is_clean,
            is_quick: attempts[0].approach.is_quick && circumstances.is_quick_confirmed,
            ..plain
        };
        (circumstances.has_clean_form && alike().count() == attempts.len()).then_some(other)
    }
}

/// Inputs are promised byte for byte, so the clean form counts only where it does better.
pub fn result(attempts: Vec<Attempt>) -> CaseResult {
    let (clean, given): (Vec<_>, Vec<_>) =
        attempts.into_iter().partition(|one| one.approach.is_clean);
    let is_better = |clean: &CaseResult, given: &CaseResult| {
        given.verdict.is_failure()
            && (!clean.verdict.is_failure() || (clean.credit.is_some() && given.credit.is_none()))
    };
    match (of_one_input(clean), of_one_input(given)) {
        (Some(clean), Some(given)) if !is_better(&clean, &given) => given,
        (Some(clean), _) => CaseResult { clean_input: true, ..clean },
        (None, given) => given.expect("a case is tried at least once"),
    }
}

/// Whether the plain path has failed a case just as the quick one did.
pub fn confirm_the_quick_path(attempts: &[Attempt]) -> bool {
    matches!(attempts, [quick, plain] if quick.approach.is_quick && !plain.approach.is_quick && quick.approach.is_clean == plain.approach.is_clean && agree(&quick.result, &plain.result))
}

fn agree(one: &CaseResult, other: &CaseResult) -> bool {
    (one.verdict, &one.output_digest) == (other.verdict, &other.output_digest)
}

/// The last counts, but of two that are too slow the faster.
fn of_one_input(attempts: Vec<Attempt>) -> Option<CaseResult> {
    let mut told = attempts.iter().filter(|one| one.is_telling()).map(|one| &one.result);
    let unstable = told.next().is_some_and(|first| told.any(|own| !agree(own, first)));
    let rerun_alone = attempts.iter().any(|one| one.approach.is_alone);
    let counting = attempts.into_iter().map(|one| one.result).reduce(|earlier, later| {
        let are_slow = earlier.verdict == Verdict::Tle && later.verdict == Verdict::Tle;
        if rerun_alone && are_slow && earlier.cpu_ms < later.cpu_ms { earlier } else { later }
    })?;
    Some(CaseResult { unstable, rerun_alone, ..counting })
}

#[cfg(test)]
mod tests {
    use Verdict::{Ac, Je, Ole, Re, Tle, Wa};

    use super::*;
    use crate::exec::Disturbance;

    const USUAL: Circumstances = Circumstances {
        has_clean_form: false,
        is_quick_confirmed: false,
        crowded_limit_ms: Some(1000.0),
    };
    const FLAWED: Circumstances = Circumstances { has_clean_form: true, ..USUAL };

    /// Plays a case whose runs end as listed, the last of them for ever. Each approach is a letter.
    fn play(
        is_quick: bool,
        around: Circumstances,
        runs: &[(Verdict, f64, Option<Disturbance>)],
    ) -> (String, CaseResult) {
        let (mut attempts, mut letters) = (Vec::new(), String::new());
        let mut approach = Some(Approach { is_quick, ..Approach::default() });
        while let Some(now) = approach {
            let (verdict, cpu_ms, doubt) = runs[attempts.len().min(runs.len() - 1)];
            let slow = (verdict == Tle).then_some(Reason::Stopped { limit: Default::default() });
            let result = CaseResult { cpu_ms, ..CaseResult::new(&"1".into(), verdict, slow) };
            attempts.push(Attempt::new(now, result, Trouble { doubt, shortage: None }));
            let named =
                [(now.is_quick, 'q'), (now.is_alone, 'a'), (now.is_clean, 'c'), (true, 'p')];
            letters.extend(named.iter().find(|(is, _)| *is).map(|(_, letter)| letter));
            approach = next(&attempts, around);
        }
        (letters, result(attempts))
    }

    #[test]
    fn each_doubt_gets_its_own_further_try_and_no_other() {
        let signalled = Some(Disturbance::Signalled);
        for (is_quick, around, runs, approaches, verdict) in [
            (true, FLAWED, &[(Ac, 1.0, None)][..], "q", Ac),
            (false, USUAL, &[(Wa, 1.0, None)], "p", Wa),
            (true, USUAL, &[(Wa, 1.0, None)], "qp", Wa),
            (
                true,
                Circumstances { is_quick_confirmed: true, ..USUAL },
                &[(Wa, 1.0, None)],
                "q",
                Wa,
            ),
            (false, FLAWED, &[(Re, 1.0, None), (Ac, 1.0, None)], "pc", Ac),
            (false, FLAWED, &[(Re, 1.0, None), (Wa, 1.0, None)], "pc", Re),
            (false, FLAWED, &[(Je, 0.0, None)], "pp", Je),
            (false, USUAL, &[(Re, 1.0, signalled), (Ac, 1.0, None)], "pp", Ac),
            (true, FLAWED, &[(Re, 1.0, signalled)], "qppcc", Re),
            (true, USUAL, &[(Tle, 1100.0, None), (Ac, 990.0, None)], "qa", Ac),
            (false, USUAL, &[(Tle, 1100.0, None)], "pa", Tle),
            (true, USUAL, &[(Tle, 9000.0, None)], "q", Tle),
            (true, USUAL, &[(Ole, 1.0, None)], "q", Ole),
        ] {
            let (played, result) = play(is_quick, around, runs);
            assert_eq!((&*played, result.verdict, result.unstable), (approaches, verdict, false));
        }
    }

    #[test]
    fn the_faster_of_two_slow_runs_counts_and_a_change_of_answer_is_unstable() {
        let (_, slow) = play(false, USUAL, &[(Tle, 1050.0, None), (Tle, 1100.0, None)]);
        assert_eq!((slow.cpu_ms, slow.rerun_alone), (1050.0, true));
        assert!(play(true, USUAL, &[(Wa, 1.0, None), (Ac, 1.0, None)]).1.unstable);
    }
}
