//! `verify`: can this problem be trusted? It passes only what it has checked.

mod checks;
mod expectations;
pub mod lint;
mod question;
mod solutions;

use anyhow::{Context as _, Result};

use super::assess::{self, Stage};
use super::planner::Order;
use super::session::{Machine, Selection, Session};
use super::{Context, UNSAVED, exit_for, rerun, timing};
use crate::base::diagnostic::{Diagnostic, Effect};
use crate::base::model::{
    CaseResult, Check, Exit, Finding, Grading, Outcome, Shard, ShardInfo, State, Verdict, Work,
    Workflow,
};
use crate::base::store::Hasher;
use crate::engine::Options;
use crate::engine::judge::OVERRUN;
use crate::marks;
use crate::problem::{Declared, Problem, Solution};
use crate::view::Console;
use crate::view::grid::{self, Grid};
use crate::view::regen::progress;
use question::{Inquiry, Response};

/// Faults that one check lists.
const LISTED: usize = 20;
/// From this share of its limit on, a time is measured anew.
const NEAR: f64 = 0.5;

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

/// The grading so far, and the counts by which shards deal out the work.
struct Verification<'a> {
    request: &'a Request,
    console: &'a Console,
    is_cancelled: &'a dyn Fn() -> bool,
    /// What the readers found that would withhold marks.
    doubts: Vec<Diagnostic>,
    grading: Grading,
    questions: usize,
    solutions: usize,
    places: Vec<usize>,
}

pub fn run(request: &Request, context: &Context) -> Result<Exit> {
    let console = &context.console;
    let mut loaded = request.selection.load()?;
    let chosen = solutions::choose(&mut loaded.set.problems, &request.solutions)?;
    loaded.set.problems.iter().try_for_each(timing::ensure_made)?;
    let mut session = loaded.start(&request.machine, context)?;
    let mut grading = session.grading(Workflow::Verify);
    let is_doubt =
        |one: &mut Diagnostic| one.effect == Effect::Withholds && request.solutions.is_empty();
    let mut verification = Verification {
        request,
        console,
        is_cancelled: &|| context.cancel.is_set(),
        doubts: grading.diagnostics.extract_if(.., is_doubt).collect(),
        grading,
        questions: 0,
        solutions: 0,
        places: Vec::new(),
    };
    assess::list_tests(&mut session, None)?;
    for (at, declared) in chosen.into_iter().enumerate() {
        let (planner, problem) = (&session.planner, &mut session.set.problems[at]);
        if request.shard.is_none() && request.solutions.is_empty() && !problem.cases.is_empty() {
            console.begin_open("programs built");
            planner.build_ahead(problem, &Vec::from_iter(declared.iter().map(|one| &one.solution)));
        }
        let timed = timing::derive(planner, problem, &mut progress(console, "cases timed"))?;
        verification.grading.problems[at] = problem.info();
        verification.verify(&session, &session.set.problems[at], &declared, &timed);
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
        for declared in session.set.problems.iter().flat_map(|problem| &problem.jury.solutions) {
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
    /// Each question is shown as soon as it is answered.
    fn verify(
        &mut self,
        session: &Session,
        problem: &Problem,
        declared: &[Declared],
        timed: &[(Solution, Outcome)],
    ) {
        let (planner, is_whole) = (&session.planner, self.request.solutions.is_empty());
        let doubts =
            self.doubts.extract_if(.., |one| one.about.problem.as_ref() == Some(&problem.name));
        let inquiry = Inquiry { planner, console: self.console, problem, doubts: doubts.collect() };
        let names = declared.iter().map(|declared| &*declared.solution.name);
        let mut grid = Grid::begin(self.console, &problem.info(), names);
        for (name, ask) in checks::for_problem(problem).into_iter().filter(|_| is_whole) {
            if self.takes_next() {
                let mut reply = Response::default();
                reply.breakdown = ask(&inquiry, &mut reply).err();
                self.record(problem, name, reply, None, &mut grid);
            }
        }
        let stage = [Stage::new(planner, problem)];
        for one in declared {
            self.solutions += 1;
            if self.takes_next() {
                let earlier = timed.iter().find(|(solution, _)| *solution == one.solution);
                let earlier = earlier.and_then(|(solution, outcome)| {
                    solutions::still_true(planner, problem, solution, outcome)
                });
                let mut outcome = earlier.unwrap_or_else(|| self.judge(&inquiry, &stage, one));
                rerun::add(problem, &one.solution, &session.typed, &mut outcome);
                // A missing compiler is no fault of a problem that expects nothing of the solution.
                if let State::Fault(cause) = &outcome.state
                    && one.expectations.is_empty()
                {
                    outcome.state = State::CompileError(cause.clone());
                }
                let work = marks::work(&stage[0].info, outcome);
                let reply =
                    expectations::weigh(problem, one, &stage[0].info, &work, &self.grading.checks);
                self.record(problem, &one.solution.name, reply, Some(work), &mut grid);
            }
        }

        if is_whole && !declared.iter().any(Declared::is_right) && self.takes_next() {
            let reply =
                expectations::passed_by_some(problem, &self.grading, self.request.shard.is_some());
            self.record(problem, "each case is passed by some solution", reply, None, &mut grid);
        }
        self.console.end();
        let has_all_times = is_whole && self.request.shard.is_none() && !planner.cancel.is_set();
        let suggest = || solutions::suggest_limit(planner, problem, declared, &self.grading);
        grid.end(has_all_times.then(suggest).flatten());
    }

    /// Counts one more question, and says whether it is this shard's.
    fn takes_next(&mut self) -> bool {
        self.questions += 1;
        !(self.is_cancelled)()
            && self.request.shard.is_none_or(|shard| shard.owns(self.questions - 1))
    }

    fn record(
        &mut self,
        problem: &Problem,
        name: &str,
        mut reply: Response,
        work: Option<Work>,
        grid: &mut Grid,
    ) {
        if (self.is_cancelled)() {
            return;
        }
        if reply.faults.len() > LISTED {
            let more = reply.faults.drain(LISTED..).count();
            reply.faults.push(format!("and {more} more"));
        }
        let finding = match (reply.breakdown, reply.open) {
            (Some(error), _) => {
                Finding::Breakdown(question::once(&format!("{error:#}"), &self.grading.checks))
            }
            (None, Some(why)) if reply.faults.is_empty() => Finding::Open(why),
            (None, _) => Finding::of(reply.faults),
        };
        let (grading, place) = (&mut self.grading, self.questions - 1);
        grading.diagnostics.append(&mut reply.notes);
        let check = Check { problem: problem.name.clone(), name: name.to_owned(), finding, place };
        self.console.end();
        grid.check(&check, work.as_ref());
        if let Some(work) = work {
            grading.entries.push(marks::entry(name.into(), None, vec![work]));
            self.places.push(self.solutions - 1);
        }
        grading.checks.push(check);
    }

    /// Results come from the cache, but for times that are near enough to a limit to tell another way.
    fn judge(&self, inquiry: &Inquiry, stage: &[Stage], declared: &Declared) -> Outcome {
        let (planner, problem, rules) =
            (inquiry.planner, inquiry.problem, || declared.expectations.iter());
        let needs_every_case = rules().any(|rule| {
            rule.cases.is_some() || rule.score.is_some() || rule.partial || rule.message.is_some()
        });
        let mut order = Order::judging(problem, declared.solution.clone());
        if rules().any(expectations::must_time_out) {
            order.extent.overrun = problem.timing.below_slow.max(OVERRUN);
        }
        order.extent.until_timeout = !self.request.every_case
            && !needs_every_case
            && rules().any(|rule| rule.required.contains(&Verdict::Tle));
        let listen = &mut progress(self.console, "cases");
        let mut outcome =
            assess::judge(planner, stage, std::slice::from_ref(&order), Options::CACHED, listen)
                .remove(0);
        let is_near = |case: &CaseResult| {
            let share = case.cpu_ms / case.limits.unwrap_or(outcome.limits).time_ms as f64;
            case.cached && (NEAR..order.extent.overrun).contains(&share)
        };
        let own = outcome.cases.iter().take(problem.cases.len());
        let near = Vec::from_iter(own.zip(0..).filter(|(case, _)| is_near(case)).map(|(_, at)| at));
        if near.is_empty() {
            return outcome;
        }
        if order.extent.until_timeout {
            // Were its first timeout to pass now, the later cases would be due.
            return assess::judge(planner, stage, &[order], Options::FRESH, listen).remove(0);
        }
        let again =
            planner.run(&[order.only(Some(near.clone()))], Options::FRESH, listen).remove(0);
        near.into_iter().for_each(|at| outcome.cases[at] = again.cases[at].clone());
        outcome
    }
}
