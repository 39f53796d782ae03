//! The readings of a hand-in across all parts of a problem, and the loop that tries them.

use std::collections::HashSet;
use std::path::Path;

use super::choose::{self, Contest, Rival, Showing, Step};
use crate::base::model::{CaseId, CaseInfo, Decision, Hold, Outcome, State, Verdict};

use crate::base::units::count;
use crate::engine::compile::{Candidate, Failure, Planned, Readings};
use crate::problem::{Case, Problem};

/// Where nothing is visible, so many cases serve as evidence.
const FIRST_CASES: usize = 3;
/// No more readings are tried for one entry point.
const MOST_READINGS: usize = 8;

pub type Read = Result<Readings<Planned>, Failure>;

/// The cases and tests by which a problem's programs are told apart.
pub struct Telling {
    pub names: HashSet<CaseId>,
    words: String,
}

impl Telling {
    /// Cases that a filter left out count too, so that it cannot change the choice.
    pub fn of(problem: &Problem, tests: &[CaseInfo]) -> Self {
        let can_tell = |case: &&Case| !case.lacks_answer() || !problem.judging.needs_expected();
        let cases = problem.cases.iter().chain(&problem.left_out).filter(can_tell);
        let mut all = Vec::from_iter(cases.map(|case| (&case.name, case.hidden)));
        all.sort_by(|a, b| alphanumeric_sort::compare_str(&**a.0, &**b.0));
        all.extend(tests.iter().map(|test| (&test.name, test.hidden)));
        let words = if all.iter().any(|(_, is_hidden)| !is_hidden) {
            all.retain(|(_, is_hidden)| !is_hidden);
            count(all.len(), "visible case")
        } else {
            all.truncate(FIRST_CASES);
            format!("the first {}", count(all.len(), "case"))
        };
        Self { names: all.into_iter().map(|(name, _)| name.clone()).collect(), words }
    }

    pub fn showing<'a>(
        &self,
        parts: impl Iterator<Item = &'a Outcome> + Clone,
        score: f64,
    ) -> Showing {
        let results = || parts.clone().flat_map(|part| &part.cases);
        let passes = results().filter(|case| case.verdict == Verdict::Ac);
        Showing {
            passed: passes.filter(|case| self.names.contains(&case.name)).count(),
            score,
            builds: parts.clone().all(|part| part.state.has_run())
                && results().all(|case| case.verdict != Verdict::Ce),
            fault: parts.clone().find_map(Outcome::fault),
        }
    }
}

/// One program: for each part that builds it, the ways to do so. The first is as it was handed in.
pub type Reading = Vec<Vec<Planned>>;

pub struct Field {
    pub contest: Contest,
    /// One for each of the contest's rivals.
    pub readings: Vec<Reading>,
    /// Why the work is held unless it passes everything.
    unsure: Option<Hold>,
    decisions: Vec<Decision>,
}

/// The reading that counts with its trial, or else why the work has none.
pub struct Choice<T> {
    pub trial: Result<T, Failure>,
    pub unsure: Option<Hold>,
    pub decisions: Vec<Decision>,
}

/// The candidates of another part that may belong with this entry point: itself, or those beside it.
pub fn nearest<'a>(
    name: &str,
    candidates: &'a [Candidate<Planned>],
) -> Vec<&'a Candidate<Planned>> {
    let nearness = |own: &Candidate<Planned>| {
        let [ours, theirs] =
            [name, &own.name].map(|name| Path::new(name).parent().into_iter().flatten());
        (own.name == name, ours.zip(theirs).take_while(|(a, b)| a == b).count())
    };
    let best = candidates.iter().map(nearness).max();
    candidates.iter().filter(|own| Some(nearness(own)) == best).collect()
}

impl Field {
    /// `parts` are the hand-in as each part reads it. The first says which programs there are.
    pub fn of(parts: &[&Read], telling: &Telling) -> Result<Self, Failure> {
        let lead = parts[0].as_ref().map_err(Failure::clone)?;
        let (mut all, mut untried) = (Vec::new(), lead.untried.clone());
        for first in &lead.candidates {
            let mut own = vec![(first.name.clone(), first.rank, vec![first.ways.clone()])];
            for part in &parts[1..] {
                let choices = match part {
                    Ok(part) => nearest(&first.name, &part.candidates),
                    Err(failure) => {
                        own.iter_mut().for_each(|(.., ways)| ways.push(vec![Err(failure.clone())]));
                        continue;
                    }
                };
                let mut longer = Vec::new();
                for (name, rank, ways) in &own {
                    // A file that an earlier part has taken is taken here too.
                    let taken =
                        choices.iter().find(|next| name.ends_with(&format!(" with {}", next.name)));
                    for next in taken.map_or(&choices[..], std::slice::from_ref) {
                        let ways = [&ways[..], std::slice::from_ref(&next.ways)].concat();
                        longer.push(match choices.len() == 1 || taken.is_some() {
                            true => (name.clone(), *rank, ways),
                            false => {
                                (format!("{name} with {}", next.name), next.rank.max(*rank), ways)
                            }
                        });
                    }
                }
                untried
                    .extend(longer.drain(MOST_READINGS.min(longer.len())..).map(|(name, ..)| name));
                own = longer;
            }
            all.extend(own);
        }
        all.sort_by_key(|&(_, rank, _)| rank);
        let (rivals, readings) = all
            .into_iter()
            .map(|(name, rank, ways)| (Rival { name, rank, showing: None }, ways))
            .unzip();
        let doubt = lead.doubt.clone();
        let evidence = (telling.names.len(), telling.words.clone());
        Ok(Self {
            contest: Contest { rivals, untried, doubt, evidence },
            readings,
            unsure: lead.unsure.clone(),
            decisions: lead.decisions.clone(),
        })
    }

    /// Whether there is one program, and nothing that could hold it.
    pub fn is_certain(&self) -> bool {
        self.readings.len() == 1 && self.contest.untried.is_empty() && self.contest.doubt.is_none()
    }
}

/// Tries readings until each field has its choice. All are tried together, to keep the workers busy.
///
/// `judge` gets each reading after the place of its field.
pub fn settle<T>(
    mut fields: Vec<Field>,
    mut judge: impl FnMut(&[(usize, &Reading)]) -> Vec<(Showing, T)>,
) -> Vec<Choice<T>> {
    let mut trials = Vec::from_iter(fields.iter().map(|_| Vec::new()));
    loop {
        let steps = Vec::from_iter(fields.iter().map(|field| field.contest.next()));
        let mut due = Vec::new();
        for (place, step) in steps.iter().enumerate() {
            if let Step::Try(rivals) = step {
                due.extend(rivals.iter().map(|&at| (place, at)));
            }
        }
        if due.is_empty() {
            return fields
                .into_iter()
                .zip(steps)
                .zip(trials)
                .map(|((field, step), trials)| choice(field, step, trials))
                .collect();
        }
        let judged = judge(&Vec::from_iter(
            due.iter().map(|&(place, at)| (place, &fields[place].readings[at])),
        ));
        for ((place, at), (showing, trial)) in due.into_iter().zip(judged) {
            fields[place].contest.rivals[at].showing = Some(showing);
            trials[place].push(trial);
        }
    }
}

fn choice<T>(
    Field { contest, mut decisions, unsure, .. }: Field,
    last: Step,
    mut trials: Vec<T>,
) -> Choice<T> {
    let trial = match last {
        Step::Take(at, why) => {
            if contest.rivals.len() + contest.untried.len() > 1 {
                decisions.insert(0, Decision::new("entry", &contest.rivals[at].name, why));
            }
            Ok(trials.swap_remove(at))
        }
        Step::Hold(hold) => Err(Failure::Unclear(hold)),
        Step::Fault(cause) => Err(Failure::Judge(cause)),
        Step::Try(_) => Err(Failure::Cancelled),
    };
    Choice { trial, unsure, decisions }
}

/// For each program, the way of building it that counts. A repair is tried only after a failure.
///
/// `run` gets each way after the place of its program, and `score` an outcome after that place.
pub fn best_ways(
    programs: &[&[Planned]],
    mut run: impl FnMut(&[(usize, &Planned)]) -> Vec<Outcome>,
    score: impl Fn(usize, &Outcome) -> f64,
) -> Vec<(Planned, Outcome)> {
    let mut best: Vec<(Planned, Outcome)> = Vec::new();
    for way in 0.. {
        let is_open = |at: usize| {
            best.get(at).is_none_or(|(_, own)| !own.passes_all() && own.state != State::Unfinished)
        };
        let due = (0..programs.len()).filter(|&at| is_open(at));
        let due = Vec::from_iter(due.filter_map(|at| Some((at, programs[at].get(way)?))));
        if due.is_empty() {
            break;
        }
        for (&(at, spec), outcome) in due.iter().zip(run(&due)) {
            if way == 0 {
                best.push((spec.clone(), outcome));
            } else if outcome.state == State::Unfinished
                || choose::helps(&outcome, &best[at].1, |own| score(at, own))
            {
                best[at] = (spec.clone(), outcome);
            }
        }
    }
    best
}
