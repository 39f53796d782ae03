//! `verify`: can this problem be trusted? Each question is some jobs, and a reading of their outcomes.

mod checks;
mod expectations;
pub mod lint;

use std::fmt::Display;

use anyhow::{Context as _, Result};

use super::session::{Machine, Selection, Session};
use super::{Context, UNSAVED, exit_for, rerun};
use crate::engine::{Job, Options};
use crate::judge::OVERRUN;
use crate::marking;
use crate::model::{
    Check, Event, Exit, Finding, Grading, Outcome, Shard, ShardInfo, State, Verdict, Work, Workflow,
};
use crate::problem::{Declared, Expectation, Problem};
use crate::store::Hasher;
use crate::view::grid;
use crate::view::terminal::Live;

/// Faults that one check lists.
const LISTED: usize = 20;

pub struct Request {
    pub selection: Selection,
    pub machine: Machine,
    pub shard: Option<Shard>,
    /// A too-slow solution runs on after its first timeout.
    pub every_case: bool,
    pub fail_fast: bool,
}

/// An error means that one of the problem's programs broke down.
type Reading<'p> = Box<dyn FnOnce(Vec<Outcome>, &mut Answer) -> Result<()> + 'p>;

struct Question<'p> {
    name: String,
    jobs: Vec<Job<'p>>,
    read: Reading<'p>,
}

#[derive(Default)]
struct Answer {
    faults: Vec<String>,
    warnings: Vec<String>,
    /// A declared solution's result, and its place among those of all shards.
    work: Option<(Work, usize)>,
}

impl<'p> Question<'p> {
    fn new(
        name: &str,
        jobs: Vec<Job<'p>>,
        read: impl FnOnce(Vec<Outcome>, &mut Answer) -> Result<()> + 'p,
    ) -> Self {
        Self {
            name: name.to_owned(),
            jobs,
            read: Box::new(read),
        }
    }
}

impl Answer {
    fn fail(&mut self, fault: impl Display) {
        self.faults.push(fault.to_string());
    }

    fn warn(&mut self, remark: impl Display) {
        self.warnings.push(remark.to_string());
    }
}

/// The grading so far, and the counts by which shards deal out the work.
struct Verification<'a> {
    request: &'a Request,
    session: &'a Session,
    grading: Grading,
    questions: usize,
    solutions: usize,
    places: Vec<usize>,
}

pub fn run(request: &Request, context: &Context) -> Result<Exit> {
    let console = &context.console;
    let mut session = request.selection.load()?.start(&request.machine, context)?;
    console.begin(session.suite.problems.len(), "problems built");
    for (done, problem) in session
        .suite
        .problems
        .iter()
        .enumerate()
        .filter(|_| request.shard.is_none())
    {
        console.advance(done);
        // Solutions are built ahead only if some are to be timed before the rest can run.
        let timed = problem
            .jury
            .solutions
            .iter()
            .filter(|_| problem.timing.derive_step_ms.is_some());
        session.engine.build_ahead(
            problem,
            &Vec::from_iter(timed.map(|declared| &declared.solution)),
        );
    }
    session.settle_time_limits()?;
    let mut verification = Verification {
        request,
        session: &session,
        grading: session.grading(Workflow::Verify),
        questions: 0,
        solutions: 0,
        places: Vec::new(),
    };
    let mut live = Live::new(console, true);
    for (at, problem) in session.suite.problems.iter().enumerate() {
        verification.verify(problem, &mut |event| live.hear(event))?;
        if request.fail_fast && exit_for(&verification.grading) != Exit::Passed {
            verification.grading.problems.truncate(at + 1);
            break;
        }
    }
    console.end();
    let Verification {
        mut grading,
        solutions,
        places,
        ..
    } = verification;
    grading.coverage.is_interrupted = context.cancel.is_set();
    grading.coverage.shard = request.shard.map(|shard| {
        let mut names = Hasher::new("solutions");
        for declared in session
            .suite
            .problems
            .iter()
            .flat_map(|problem| &problem.jury.solutions)
        {
            names.bytes(&declared.solution.name);
        }
        ShardInfo {
            shard,
            places,
            results: solutions,
            digests: session.digests(&names),
        }
    });
    grid::show(console, &grading);
    grading
        .warnings
        .iter()
        .for_each(|warning| console.warn(warning));
    grid::summary(console, &grading);
    context.outputs.write(console, &grading).context(UNSAVED)?;
    Ok(exit_for(&grading))
}

impl<'a> Verification<'a> {
    /// All jobs run as one batch. A question is answered if its own have finished, whatever the rest did.
    fn verify(&mut self, problem: &'a Problem, listen: &mut dyn FnMut(Event)) -> Result<()> {
        let mut all = checks::for_problem(&self.session.engine, problem)?;
        all.extend(
            declared(problem)
                .into_iter()
                .map(|declared| self.solution(problem, declared)),
        );
        let first = self.questions;
        self.questions += all.len();
        let is_own = |(place, _): &(usize, Question)| {
            self.request.shard.is_none_or(|shard| shard.owns(*place))
        };
        let own: Vec<(usize, Question)> = (first..).zip(all).filter(is_own).collect();
        let jobs: Vec<Job> = own
            .iter()
            .flat_map(|(_, question)| question.jobs.clone())
            .collect();
        let mut outcomes = self
            .session
            .engine
            .run(&jobs, Options::FRESH, listen)
            .into_iter();
        for (place, question) in own {
            let outcomes: Vec<Outcome> = outcomes.by_ref().take(question.jobs.len()).collect();
            if outcomes
                .iter()
                .all(|outcome| outcome.state != State::Unfinished)
            {
                self.record(problem, place, question, outcomes);
            }
        }
        Ok(())
    }

    fn record(
        &mut self,
        problem: &Problem,
        place: usize,
        question: Question,
        outcomes: Vec<Outcome>,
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
        grading.warnings.extend(
            answer
                .warnings
                .iter()
                .map(|warning| format!("{}: {warning}", problem.name)),
        );
        if let Some((work, place)) = answer.work {
            grading.entries.push(marking::entry(
                question.name.as_str().into(),
                None,
                vec![work],
            ));
            self.places.push(place);
        }
        grading.checks.push(Check {
            problem: problem.name.clone(),
            name: question.name,
            finding,
            place,
        });
    }

    fn solution(&mut self, problem: &'a Problem, declared: Declared) -> Question<'a> {
        let rules = || declared.expectations.iter();
        let needs_every_case = rules().any(|rule| {
            rule.cases.is_some() || rule.score.is_some() || rule.partial || rule.message.is_some()
        });
        let mut job = Job::judging(problem, declared.solution.clone());
        if rules().any(expectations::must_time_out) {
            job.overrun = problem.timing.below_slow.max(OVERRUN);
        }
        job.until_timeout = !self.request.every_case
            && !needs_every_case
            && rules().any(|rule| rule.required.contains(&Verdict::Tle));
        let (name, place, typed) = (
            declared.solution.name.clone(),
            self.solutions,
            &self.session.typed,
        );
        self.solutions += 1;
        Question::new(&name, vec![job], move |mut outcomes, answer| {
            rerun::add(problem, &declared.solution, typed, &mut outcomes[0]);
            let info = problem.info();
            let work = marking::work(&info, outcomes.remove(0));
            answer.faults = expectations::faults(&declared, &info, &work);
            answer
                .warnings
                .extend(expectations::timing_warning(problem, &declared, &work));
            answer.work = Some((work, place));
            Ok(())
        })
    }
}

/// The reference, which must be right, and then the declared solutions.
fn declared(problem: &Problem) -> Vec<Declared> {
    let mut all = problem.jury.solutions.clone();
    if let Some(reference) = &problem.jury.reference
        && !all.iter().any(|declared| declared.solution == *reference)
    {
        let right = Expectation {
            permitted: vec![Verdict::Ac],
            bounds_limit: true,
            ..Expectation::default()
        };
        all.insert(
            0,
            Declared {
                solution: reference.clone(),
                expectations: vec![right],
                hint: None,
            },
        );
    }
    all
}
