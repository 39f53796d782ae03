//! Judges readings of hand-ins on every part of their problem.

use super::checks;
use super::parts::{PartResult, PartResults, unbuilt};
use super::suites::Harness;
use crate::base::model::{CaseResult, Event, Outcome, ProblemInfo, State, Verdict};
use crate::engine::compile::{Failure, Planned};
use crate::engine::{FailFast, Options};
use crate::marks::score;
use crate::problem::{Part, Problem, Solution};
use crate::workflow::planner::choose::Showing;
use crate::workflow::planner::field::{self, Field, Reading, Telling};
use crate::workflow::planner::{Order, Planner};

/// A problem, made ready for judging.
pub struct Stage<'a> {
    pub problem: &'a Problem,
    pub info: ProblemInfo,
    pub telling: Telling,
    /// One for each suite, or why it cannot be run.
    harnesses: Vec<Result<Harness<'a>, String>>,
}

/// A solution that is to be judged.
pub struct Entrant<'a> {
    pub stage: &'a Stage<'a>,
    pub solution: &'a Solution,
    pub order: Order<'a>,
}

impl<'a> Stage<'a> {
    pub fn new(planner: &'a Planner, problem: &'a Problem) -> Self {
        let harness =
            |suite| Harness::new(planner, problem, suite).map_err(|error| format!("{error:#}"));
        let suites = problem.parts().filter(|part| matches!(part, Part::Suite(_)));
        Self {
            problem,
            info: problem.info(),
            telling: Telling::of(problem, &Vec::from_iter(suites.flat_map(Part::cases))),
            harnesses: problem.suites.iter().map(harness).collect(),
        }
    }

    /// Every program that a solution could be.
    pub fn field(&self, planner: &Planner, solution: &Solution) -> Result<Field, Failure> {
        let problem = self.problem;
        let on_cases = (!problem.cases.is_empty()).then(|| planner.subject(problem, solution));
        let on_suites = Vec::from_iter(self.harnesses.iter().map(|harness| match harness {
            Ok(harness) => planner.read_with(problem, solution, &harness.building),
            Err(cause) => Err(Failure::Judge(cause.clone())),
        }));
        let reads = Vec::from_iter(on_cases.iter().map(|subject| &subject.read).chain(&on_suites));
        Field::of(&reads, &self.telling)
    }

    /// The results of all parts as one. A part that does not compile costs only its own cases.
    pub fn join(&self, trial: &[PartResult]) -> Outcome {
        let outcomes = || trial.iter().map(|part| &part.outcome);
        let passes = outcomes().any(Outcome::passes_a_case);
        let mut whole = Outcome { cases: Vec::new(), ..trial[0].outcome.clone() };
        whole.language = outcomes().find_map(|own| own.language.clone());
        for (part, own) in self.problem.parts().zip(outcomes()) {
            let mut results = match &own.state {
                State::CompileError(said) if passes => {
                    whole.state = State::Judged;
                    unbuilt(&part.cases(), "the program does not compile", said)
                }
                _ => own.cases.clone(),
            };
            if matches!(own.state, State::Held(_) | State::Unfinished) && whole.state.has_run() {
                whole.state = own.state.clone();
            }
            whole.cases.append(&mut results);
            let new =
                Vec::from_iter(own.decisions.iter().filter(|one| !whole.decisions.contains(one)));
            whole.decisions.extend(new.into_iter().cloned());
        }
        whole
    }
}

/// All cases go to the engine as one batch, and then each further part of each problem.
pub fn judge(
    planner: &Planner,
    entrants: &[(&Entrant, &Reading)],
    options: Options,
    listen: &mut dyn FnMut(Event),
) -> Vec<(Showing, PartResults)> {
    let with_cases = entrants.iter().filter(|(entrant, _)| !entrant.stage.problem.cases.is_empty());
    let programs =
        Vec::from_iter(with_cases.map(|(entrant, reading)| (&entrant.order, &reading[0][..])));
    let mut judged = planner.judge_cases(&programs, options, listen).into_iter();
    let mut trials = Vec::from_iter(entrants.iter().map(|(entrant, _)| {
        let own = judged.by_ref().take(usize::from(!entrant.stage.problem.cases.is_empty()));
        PartResults::from_iter(own.map(|(spec, outcome)| PartResult { spec: Some(spec), outcome }))
    }));

    let mut progress = |event: Event| {
        if event.is_progress() {
            listen(event)
        }
    };
    let mut places = Vec::from_iter(0..entrants.len());
    places.sort_by_key(|&at| &entrants[at].0.stage.problem.name);
    for places in places.chunk_by(|&a, &b| std::ptr::eq(entrants[a].0.stage, entrants[b].0.stage)) {
        judge_further_parts(planner, entrants, places, &mut trials, options, &mut progress);
    }

    let shown = |((entrant, _), mut trial): (&(&Entrant, _), PartResults)| {
        let Stage { problem, info, telling, .. } = entrant.stage;
        let mut showing = telling.showing(trial.iter().map(|part| &part.outcome), 0.0);
        if !problem.cases.is_empty() {
            // Cases that were filtered out have served as evidence.
            trial[0].outcome.cases.truncate(problem.cases.len());
        }
        let results =
            Vec::from_iter(trial.iter().flat_map(|part| part.outcome.cases.iter().cloned()));
        showing.score = score::points(info, &results).score;
        (showing, trial)
    };
    entrants.iter().zip(trials).map(shown).collect()
}

/// Adds the suites and the checks to the trials at these places, which are all of one problem.
fn judge_further_parts(
    planner: &Planner,
    entrants: &[(&Entrant, &Reading)],
    places: &[usize],
    trials: &mut [PartResults],
    options: Options,
    listen: &mut dyn FnMut(Event),
) {
    let stage = entrants[places[0]].0.stage;
    let (problem, mut harnesses) = (stage.problem, stage.harnesses.iter());
    let each = Options { fail_fast: FailFast::Never, ..options };
    for (index, part) in problem.parts().enumerate() {
        let mut due = Vec::new();
        for &at in places.iter().filter(|_| !matches!(part, Part::Cases(_))) {
            match reason_to_skip(&entrants[at].0.order, &trials[at], options) {
                Some(state) => {
                    let cases =
                        part.cases().iter().map(|case| CaseResult::skipped(&case.name)).collect();
                    let outcome =
                        Outcome { state, cases, limits: problem.limits, ..Outcome::default() };
                    trials[at].push(PartResult { spec: None, outcome });
                }
                None => due.push(at),
            }
        }
        let results: Vec<PartResult> = match part {
            Part::Cases(_) => continue,
            Part::Suite(suite) => {
                let harness = harnesses.next().expect("each suite has one");
                let run = |ways: &[(usize, &Planned)]| {
                    let programs =
                        ways.iter().map(|&(at, way)| (entrants[due[at]].0.solution, way));
                    super::suites::judge(harness, suite, &Vec::from_iter(programs), each, listen)
                };
                let ways = Vec::from_iter(due.iter().map(|&at| &entrants[at].1[index][..]));
                let judged = field::best_ways(&ways, run, |_, _| 0.0).into_iter();
                let limits = problem.limits;
                judged
                    .map(|(spec, outcome)| PartResult {
                        spec: Some(spec),
                        outcome: Outcome { limits, ..outcome },
                    })
                    .collect()
            }
            Part::Check(check) => {
                let programs = Vec::from_iter(
                    due.iter().map(|&at| (entrants[at].0.solution, &trials[at][..])),
                );
                let outcome = |result: CaseResult| Outcome {
                    state: if result.verdict == Verdict::Skip {
                        State::Unfinished
                    } else {
                        State::Judged
                    },
                    cases: vec![result],
                    ..Outcome::default()
                };
                let results = checks::judge(planner, problem, check, &programs, each).into_iter();
                results.map(|result| PartResult { spec: None, outcome: outcome(result) }).collect()
            }
        };
        due.into_iter().zip(results).for_each(|(at, result)| trials[at].push(result));
    }
}

/// The state of a part that is not to be run after these.
fn reason_to_skip(order: &Order, earlier: &[PartResult], options: Options) -> Option<State> {
    let outcomes = || earlier.iter().map(|part| &part.outcome);
    let has_failed = outcomes().any(|own| {
        own.state != State::Judged || own.cases.iter().any(|case| case.verdict.is_failure())
    });
    let is_over = has_failed && options.fail_fast != FailFast::Never && !order.extent.runs_all;
    let is_open = |own: &Outcome| !matches!(own.state, State::Judged | State::CompileError(_));
    match order.extent.only {
        // Only the first shard has all the cases, on which a check depends.
        Some(_) => Some(State::Unfinished),
        None => (is_over || outcomes().any(is_open)).then_some(State::Judged),
    }
}
