//! Unit tests as cases. Each suite is built apart, so a hidden one's source is in no other run.

mod listing;

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
pub use listing::list_tests;

use super::parts;
use crate::base::model::{CaseResult, Event, Hold, HoldKind, Outcome, Source, State, Verdict};
use crate::base::text;
use crate::engine::compile::{BuildSpec, Planned};
use crate::engine::judge::Action;
use crate::engine::unit::protocol::Status;
use crate::engine::unit::rig::Rig;
use crate::engine::unit::tally::Tally;
use crate::engine::unit::{forgery, junit};
use crate::engine::{Job, Options};
use crate::problem::config::{Framework, ListedTest, Runner, SuiteLayout, TestSettings};
use crate::problem::{Case, Listing, Part, Problem, Solution, TestSuite};
use crate::source::causes::Subject;
use crate::source::gather;
use crate::workflow::planner::Planner;

type Tested<'a> = (&'a Solution, &'a Planned);

/// A suite, ready to be run on the programs of its problem.
pub struct Harness<'a> {
    planner: &'a Planner,
    problem: &'a Problem,
    rig: Rig<'a>,
}

/// One program on its way through the tests.
struct Progress<'a> {
    tally: Tally<'a>,
    /// Each test that is left gets a process of its own.
    is_isolated: bool,
    outcome: Outcome,
}

impl<'a> std::ops::Deref for Harness<'a> {
    type Target = Rig<'a>;

    fn deref(&self) -> &Rig<'a> {
        &self.rig
    }
}

fn is_pass(result: &CaseResult) -> bool {
    result.verdict == Verdict::Ac
}

fn reference_path(problem: &Problem) -> Option<&Path> {
    match &problem.jury.reference.as_ref()?.source {
        Source::Path(path) => Some(path),
        _ => None,
    }
}

fn rig<'a>(
    planner: &'a Planner,
    problem: &'a Problem,
    settings: &'a TestSettings,
    layout: &SuiteLayout,
) -> Result<Rig<'a>> {
    let usual = (&problem.building, problem.limits);
    Rig::new(settings, usual, layout, reference_path(problem), planner.private())
}

impl<'a> Harness<'a> {
    pub fn new(planner: &'a Planner, problem: &'a Problem, suite: &'a TestSuite) -> Result<Self> {
        let rig = |layout: &SuiteLayout| rig(planner, problem, &suite.settings, layout);
        let rig = match &suite.listing {
            Some(Ok(Listing { layout, run: Some((_, run)), .. })) => rig(layout)?.after(run),
            Some(Ok(Listing { layout, .. })) => rig(layout)?,
            Some(Err(cause)) => bail!("{cause}"),
            None => rig(&SuiteLayout::default())?,
        };
        Ok(Self { planner, problem, rig })
    }

    /// A run of these tests, or with none of all.
    fn case(&self, program: &Planned, only: &[&ListedTest]) -> Result<Case> {
        let limits = program.as_ref().map_or(self.limits, |spec| spec.allow(self.limits));
        self.run_of(only, limits.time())
    }

    fn job<'j>(
        &'j self,
        (solution, program): Tested<'j>,
        runs: &'j [Case],
        tests: usize,
    ) -> Job<'j> {
        let (names, limits) = ((&self.problem.name, &*solution.name), self.limits_of_run(tests));
        Job::new(names, Action::Capture, program.clone(), &self.judging, runs, limits)
    }

    /// Runs round after round, each carrying on after the test that ended the last.
    fn run(
        &self,
        listing: &Listing,
        programs: &[Tested],
        options: Options,
        listen: &mut dyn FnMut(Event),
    ) -> Result<Vec<Outcome>> {
        let tests = &listing.tests;
        let mut all = Vec::from_iter(programs.iter().map(|(_, program)| {
            let is_isolated = self.settings.keys.isolate == Some(true);
            let outcome = Outcome { state: State::Judged, ..Outcome::default() };
            let mut progress = Progress { tally: Tally::new(tests), is_isolated, outcome };
            // A command is run anew, which shows the titles that change from run to run.
            if let (Ok(spec), Some((key, run))) = (program, &listing.run)
                && spec.key() == *key
                && self.has_driver()
                && !is_isolated
            {
                self.take(&mut progress, &Vec::from_iter(0..tests.len()), run, listing);
            }
            progress
        }));
        for round in 0.. {
            let mut due = Vec::new();
            for (at, progress) in all.iter().enumerate() {
                let pending = progress.tally.pending();
                let size = if progress.is_isolated { 1 } else { tests.len() };
                let asked = Vec::from_iter(pending.chunks(size).map(<[usize]>::to_vec));
                let case = |asked: &Vec<usize>| {
                    let is_all = asked.len() == tests.len() && !progress.is_isolated;
                    let only = asked.iter().filter(|_| !is_all).map(|&test| &tests[test]);
                    self.case(programs[at].1, &Vec::from_iter(only))
                };
                if !asked.is_empty() && progress.outcome.state == State::Judged {
                    due.push((at, asked.iter().map(case).collect::<Result<Vec<_>>>()?, asked));
                }
            }
            if due.is_empty() {
                break;
            }
            let jobs =
                due.iter().map(|(at, runs, asked)| self.job(programs[*at], runs, asked[0].len()));
            let mut first_only = |event: Event| {
                if round == 0 {
                    listen(event)
                }
            };
            let outcomes = self.planner.judge(&Vec::from_iter(jobs), options, &mut first_only);
            for ((at, _, asked), outcome) in due.iter().zip(outcomes) {
                for (asked, run) in asked.iter().zip(&outcome.cases) {
                    self.take(&mut all[*at], asked, run, listing);
                }
                all[*at].outcome = outcome;
            }
        }
        // What the reference does too is part of the assignment.
        let usual = listing.run.iter().flat_map(|(_, run)| self.records(run));
        let usual = Vec::from_iter(usual.filter(|record| record.status == Status::Doubt));
        let concluded = |(mut progress, (_, program)): (Progress, &Tested)| {
            progress.tally.doubts.retain(|doubt| usual.iter().all(|own| own.id != doubt.0));
            self.conclude(progress, program, listing)
        };
        Ok(all.into_iter().zip(programs).map(concluded).collect())
    }

    fn take(&self, progress: &mut Progress, asked: &[usize], run: &CaseResult, listing: &Listing) {
        let (tally, was_isolated) = (&mut progress.tally, progress.is_isolated);
        let left = tally.pending().len();
        if matches!(run.verdict, Verdict::Skip | Verdict::Je) {
            return tally.give_up(asked, run);
        }
        // Memory is measured now and then, so only a run of one test shows which took too much.
        if run.verdict == Verdict::Mle && self.has_driver() {
            progress.is_isolated = true;
            return tally.give_up(if was_isolated { asked } else { &[] }, run);
        }
        tally.add(asked, run, self.records(run));
        if self.has_driver() || was_isolated {
            if tally.pending().len() == left {
                tally.give_up(asked, run);
            }
            return;
        }
        let ends_well = |run: &CaseResult| is_pass(run) && run.exit_code == Some(0);
        let passes = |result: &Option<CaseResult>| result.as_ref().is_some_and(is_pass);
        let should_end_well = listing.run.as_ref().is_some_and(|(_, own)| ends_well(own));
        if should_end_well && !ends_well(run) && tally.results.iter().all(passes) {
            let words = "every test is reported as passed, but the command fails";
            tally.doubts.push((String::new(), words.into()));
        }
        let inseparable = asked.iter().copied().filter(|&at| listing.tests[at].select.is_none());
        tally.give_up(&Vec::from_iter(inseparable), run);
        progress.is_isolated = true;
    }

    fn conclude(&self, progress: Progress, program: &Planned, listing: &Listing) -> Outcome {
        let Progress { tally, mut outcome, .. } = progress;
        let result =
            |own: Option<CaseResult>| own.unwrap_or_else(|| CaseResult::skipped(&"".into()));
        outcome.cases = tally.results.into_iter().map(result).collect();
        let Ok(spec) = program else {
            return outcome;
        };
        // The engine has not seen a program that is the reference's twin.
        outcome.language = spec.language().map(|language| language.title.clone());
        outcome.decisions = spec.decisions().to_vec();
        if outcome.state == State::Judged
            && outcome.cases.iter().all(|case| case.verdict == Verdict::Ce)
        {
            outcome.state = State::CompileError(outcome.cases[0].stderr().to_owned());
        }
        self.explain(&mut outcome, spec);
        // A kit cannot know what the reference does.
        let is_rival = listing.run.as_ref().is_some_and(|(key, _)| *key != spec.key());
        if is_rival && outcome.state == State::Judged && outcome.cases.iter().any(is_pass) {
            let mut evidence = Vec::from_iter(tally.doubts.into_iter().map(|(_, words)| words));
            if !listing.names_its_tests {
                evidence.extend(forgery::signs(&self.rig, spec, &listing.tests));
            }
            if !evidence.is_empty() {
                let (suite, evidence) = (&self.settings.name, text::listed(evidence));
                let finding = format!("its passes in {suite} may not be earned: {evidence}");
                outcome.state = State::Held(Hold::new(HoldKind::Doubt, finding));
            }
        }
        outcome
    }

    fn explain(&self, outcome: &mut Outcome, spec: &BuildSpec) {
        if outcome.cases.iter().all(is_pass) {
            return;
        }
        let sources = gather::whole_sources(&spec.own_files());
        let language = spec.language().map_or("", |language| &language.name);
        let subject = Subject { language, sources: &sources };
        if let State::CompileError(said) = &outcome.state {
            outcome.cause = subject.compile_error(said);
        }
        for case in &mut outcome.cases {
            // A test's exception is told as one that nothing caught.
            let uncaught = CaseResult { exit_code: Some(1), ..case.clone() };
            let cause = match case.verdict {
                Verdict::Ce => subject.compile_error(case.stderr()),
                _ => subject.failure(&uncaught, self.limits.time_ms as f64, false),
            };
            case.cause = cause.map(Box::new);
        }
    }
}

/// For each program, a result for each test. What keeps the suite from running costs no other part.
pub fn judge(
    harness: &Result<Harness, String>,
    suite: &TestSuite,
    programs: &[Tested],
    options: Options,
    listen: &mut dyn FnMut(Event),
) -> Vec<Outcome> {
    let outcomes = match (&suite.listing, harness) {
        (Some(Ok(listing)), Ok(harness)) => {
            harness.run(listing, programs, options, listen).map_err(|error| format!("{error:#}"))
        }
        (Some(Err(cause)), _) | (_, Err(cause)) => Err(cause.clone()),
        (None, _) => Ok(vec![Outcome::default(); programs.len()]),
    };
    let fault =
        |cause| vec![Outcome { state: State::Fault(cause), ..Outcome::default() }; programs.len()];
    let (mut outcomes, tests) = (outcomes.unwrap_or_else(fault), Part::Suite(suite).cases());
    for outcome in &mut outcomes {
        match outcome.state.clone() {
            State::Fault(cause) => {
                outcome.cases =
                    vec![CaseResult::new(&"".into(), Verdict::Je, Some(cause.into())); tests.len()];
                outcome.state = State::Judged;
            }
            State::CompileError(said) => {
                let words = "the program does not compile together with the tests";
                outcome.cases = parts::unbuilt(&tests, words, &said);
                for case in &mut outcome.cases {
                    case.cause = outcome.cause.clone().map(Box::new);
                }
                // A compiler quotes the tests' lines.
                if tests.iter().any(|test| test.hidden) {
                    (outcome.state, outcome.cause) = (State::Judged, None);
                }
            }
            _ => {}
        }
        outcome.cases.iter_mut().zip(&tests).for_each(|(case, test)| case.name = test.name.clone());
    }
    outcomes
}

/// What programs must be able to read for these tests.
pub fn readable(problems: &[Problem]) -> Vec<PathBuf> {
    let mut suites = problems.iter().flat_map(|problem| &problem.suites);
    let needs_junit =
        suites.any(|suite| matches!(suite.settings.runner, Runner::Framework(Framework::Junit)));
    let jars = needs_junit.then(junit::jars).flatten().unwrap_or_default();
    jars.into_iter().filter(|jar| !jar.starts_with("/usr")).collect()
}
