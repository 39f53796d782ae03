//! `verify`: can this problem be trusted? Each question is some jobs, and a reading of their outcomes.

mod checks;
mod expectations;
pub mod lint;
mod solutions;
pub mod validation;

use std::collections::VecDeque;
use std::fmt::Display;

use anyhow::{Context as _, Result};

use super::session::{Machine, Selection, Session};
use super::{Context, UNSAVED, exit_for, rerun, timing};
use crate::base::diagnostic::Diagnostic;
use crate::base::model::{
    Check, Event, Exit, Finding, Grading, Outcome, Shard, ShardInfo, State, Verdict, Work, Workflow,
};
use crate::base::store::Hasher;
use crate::engine::Options;
use crate::engine::judge::OVERRUN;
use crate::marks;
use crate::problem::{Declared, Problem, Solution};
use crate::view::Console;
use crate::view::grid::{self, Grid};
use crate::view::terminal::Live;
use crate::workflow::planner::Order;

/// Faults that one check lists.
const LISTED: usize = 20;

pub struct Request {
    pub selection: Selection,
    pub machine: Machine,
    pub shard: Option<Shard>,
    /// Only these are checked, if there are any.
    pub solutions: Vec<String>,
    /// A too-slow solution runs on after its first timeout.
    pub every_case: bool,
    pub fail_fast: bool,
}

/// An error means that one of the problem's programs broke down.
type Reading<'p> = Box<dyn FnOnce(Vec<Outcome>, &mut Answer) -> Result<()> + 'p>;

struct Question<'p> {
    name: String,
    jobs: Vec<Order<'p>>,
    read: Reading<'p>,
}

#[derive(Default)]
struct Answer {
    faults: Vec<String>,
    notes: Vec<Diagnostic>,
    /// A declared solution's result, and its place among those of all shards.
    work: Option<(Work, usize)>,
}

impl<'p> Question<'p> {
    fn new(
        name: &str,
        jobs: Vec<Order<'p>>,
        read: impl FnOnce(Vec<Outcome>, &mut Answer) -> Result<()> + 'p,
    ) -> Self {
        Self { name: name.to_owned(), jobs, read: Box::new(read) }
    }
}

impl Answer {
    fn fail(&mut self, fault: impl Display) {
        self.faults.push(fault.to_string());
    }
}

/// The grading so far, and the counts by which shards deal out the work.
struct Verification<'a> {
    request: &'a Request,
    console: &'a Console,
    grading: Grading,
    questions: usize,
    solutions: usize,
    places: Vec<usize>,
}

pub fn run(request: &Request, context: &Context) -> Result<Exit> {
    let console = &context.console;
    let mut loaded = request.selection.load()?;
    let chosen = solutions::choose(&mut loaded.suite.problems, &request.solutions)?;
    loaded.suite.problems.iter().try_for_each(timing::ensure_made)?;
    let mut session = loaded.start(&request.machine, context)?;
    let mut verification = Verification {
        request,
        console,
        grading: session.grading(Workflow::Verify),
        questions: 0,
        solutions: 0,
        places: Vec::new(),
    };
    for (at, declared) in chosen.into_iter().enumerate() {
        let (engine, problem) = (&session.engine, &mut session.suite.problems[at]);
        let mut live = Live::new(console, true);
        if problem.timing.derive_step_ms.is_some()
            && request.shard.is_none()
            && request.solutions.is_empty()
        {
            // Some solutions are timed before the rest can run, so all are built side by side first.
            console.begin_open("programs built");
            engine.build_ahead(problem, &Vec::from_iter(declared.iter().map(|one| &one.solution)));
        }
        let timed = timing::derive(engine, problem, &mut |event| live.hear(event))?;
        verification.grading.problems[at] = problem.info();
        verification.verify(&session, &session.suite.problems[at], &declared, timed)?;
        let has_fault = exit_for(&verification.grading) != Exit::Passed;
        if context.cancel.is_set() || (request.fail_fast && has_fault) {
            verification.grading.problems.truncate(at + 1);
            break;
        }
    }
    console.end();
    let Verification { mut grading, solutions, places, .. } = verification;
    grading.coverage.is_interrupted = context.cancel.is_set();
    grading.coverage.shard = request.shard.map(|shard| {
        let mut names = Hasher::new("solutions");
        for declared in session.suite.problems.iter().flat_map(|problem| &problem.jury.solutions) {
            names.bytes(&declared.solution.name);
        }
        ShardInfo { shard, places, results: solutions, digests: session.digests(&names) }
    });
    grading.diagnostics.iter().for_each(|one| console.tell(one));
    grid::summary(console, &grading);
    context.outputs.write(console, &grading).context(UNSAVED)?;
    Ok(exit_for(&grading))
}

impl Verification<'_> {
    /// All jobs run as one batch. A question is answered and shown as soon as its own have ended.
    fn verify(
        &mut self,
        session: &Session,
        problem: &Problem,
        declared: &[Declared],
        timed: Vec<(Solution, Outcome)>,
    ) -> Result<()> {
        let (engine, is_whole) = (&session.engine, self.request.solutions.is_empty());
        let mut all = if is_whole { checks::for_problem(engine, problem)? } else { Vec::new() };
        for declared in declared {
            let earlier = timed.iter().find(|(solution, _)| *solution == declared.solution);
            let earlier = earlier.and_then(|(solution, outcome)| {
                solutions::still_true(engine, problem, solution, outcome)
            });
            all.push(self.solution(session, problem, declared, earlier));
        }
        let first = self.questions;
        self.questions += all.len();
        let is_own = |(place, _): &(usize, Question)| {
            self.request.shard.is_none_or(|shard| shard.owns(*place))
        };
        let mut open: VecDeque<(usize, Question)> = (first..).zip(all).filter(is_own).collect();
        let jobs = Vec::from_iter(open.iter().flat_map(|(_, question)| question.jobs.clone()));

        let names = declared.iter().map(|declared| &*declared.solution.name);
        let mut grid = Grid::begin(self.console, &problem.info(), names);
        let (mut live, mut ended) = (Live::new(self.console, true), Vec::new());
        let mut answer_ready = |ended: &mut Vec<Outcome>| {
            while let Some((place, question)) =
                open.pop_front_if(|(_, next)| next.jobs.len() <= ended.len())
            {
                let outcomes: Vec<Outcome> = ended.drain(..question.jobs.len()).collect();
                if outcomes.iter().all(|outcome| outcome.state != State::Unfinished) {
                    self.record(problem, place, question, outcomes, &mut grid);
                }
            }
        };
        answer_ready(&mut ended);
        engine.run(&jobs, Options::FRESH, &mut |event| match event {
            Event::Ended(_, outcome) => {
                ended.push(outcome.clone());
                answer_ready(&mut ended);
            }
            _ => live.hear(event),
        });
        self.console.end();
        let has_all_times = is_whole && self.request.shard.is_none() && !engine.cancel.is_set();
        let suggest = || solutions::suggest_limit(engine, problem, declared, &self.grading);
        grid.end(has_all_times.then(suggest).flatten());
        Ok(())
    }

    fn record(
        &mut self,
        problem: &Problem,
        place: usize,
        question: Question,
        outcomes: Vec<Outcome>,
        grid: &mut Grid,
    ) {
        let mut answer = Answer::default();
        let read = (question.read)(outcomes, &mut answer);
        if answer.faults.len() > LISTED {
            let more = answer.faults.drain(LISTED..).count();
            answer.fail(format!("and {more} more"));
        }
        let finding = match read {
            Ok(()) => Finding::of(answer.faults),
            Err(error) => Finding::Breakdown(format!("{error:#}")),
        };
        let grading = &mut self.grading;
        grading.diagnostics.append(&mut answer.notes);
        let check = Check { problem: problem.name.clone(), name: question.name, finding, place };
        grid.check(&check, answer.work.as_ref().map(|(work, _)| work));
        if let Some((work, place)) = answer.work {
            grading.entries.push(marks::entry(check.name.as_str().into(), None, vec![work]));
            self.places.push(place);
        }
        grading.checks.push(check);
    }

    /// `earlier` is its outcome, where it has already been timed.
    fn solution<'p>(
        &mut self,
        session: &'p Session,
        problem: &'p Problem,
        declared: &'p Declared,
        earlier: Option<Outcome>,
    ) -> Question<'p> {
        let rules = || declared.expectations.iter();
        let needs_every_case = rules().any(|rule| {
            rule.cases.is_some() || rule.score.is_some() || rule.partial || rule.message.is_some()
        });
        let mut job = Order::judging(problem, declared.solution.clone());
        if rules().any(expectations::must_time_out) {
            job.extent.overrun = problem.timing.below_slow.max(OVERRUN);
        }
        job.extent.until_timeout = !self.request.every_case
            && !needs_every_case
            && rules().any(|rule| rule.required.contains(&Verdict::Tle));
        let (solution, place) = (&declared.solution, self.solutions);
        self.solutions += 1;
        let jobs = Vec::from_iter(earlier.is_none().then_some(job));
        Question::new(&solution.name, jobs, move |mut outcomes, answer| {
            let mut outcome = earlier.unwrap_or_else(|| outcomes.remove(0));
            if let Some(cause) =
                outcome.state.message().filter(|_| declared.expectations.is_empty())
            {
                let remark = format!(
                    "{} was not run: {}",
                    solution.name,
                    cause.lines().next().unwrap_or_default()
                );
                answer.notes.push(lint::note(problem, "solution-not-run", remark));
                // A missing compiler for it is no fault of the problem.
                if let State::Fault(cause) = &outcome.state {
                    outcome.state = State::CompileError(cause.clone());
                }
            }
            rerun::add(problem, solution, &session.typed, &mut outcome);
            let info = problem.info();
            let work = marks::work(&info, outcome);
            answer.faults = expectations::faults(declared, &info, &work);
            let near = expectations::near_limit(problem, declared, &work);
            answer.notes.extend(near.map(|remark| lint::note(problem, "near-limit", remark)));
            answer.work = Some((work, place));
            Ok(())
        })
    }
}
