//! `regen`: makes inputs and expected outputs. A file changes only to what a clean run has produced.

mod answers;
mod inputs;
mod record;

use std::collections::HashSet;
use std::fs::File;
use std::io;
use std::path::Path;

use anyhow::{Result, ensure};

use super::session::{Machine, Selection};
use super::verify::validation::Validation;
use super::{Context, given_or_reference};
use crate::base::caps;
use crate::base::fs::Staged;
use crate::base::model::{CaseResult, Exit, Kept, Verdict};
use crate::engine::Options;
use crate::problem::{Case, Problem, Solution};
use crate::view::Console;
use crate::view::regen::{Change, Tally};
use crate::view::terminal::Live;
use crate::workflow::planner::Planner;
use inputs::Input;
use record::Record;

pub struct Request {
    pub selection: Selection,
    pub machine: Machine,
    /// `None` takes each problem's reference.
    pub solution: Option<Solution>,
    /// Nothing is written.
    pub check: bool,
    /// Only files that do not exist are made.
    pub missing: bool,
}

/// One case on its way through the steps. Nothing is written until all are done.
struct Plan<'a> {
    case: &'a Case,
    input: Input,
    /// An answer on disk may have been made for another input.
    is_other_input: bool,
    objection: Option<CaseResult>,
    answers: Vec<Answer>,
}

/// One expected file: the case that stands for it, its change, and what it is to hold.
struct Answer {
    case: Case,
    change: Change,
    fresh: Option<Kept>,
}

struct Regeneration<'a> {
    request: &'a Request,
    engine: &'a Planner,
    console: &'a Console,
    tally: Tally<'a>,
    exit: Exit,
}

pub fn run(request: &Request, context: &Context) -> Result<Exit> {
    let (console, given) = (&context.console, request.solution.as_ref());
    let mut loaded = request.selection.load()?;
    let mut solutions = Vec::new();
    for problem in &mut loaded.suite.problems {
        let origin = problem.origin().display();
        let has_answers = !problem.judging.is_dialogue() || problem.jury.answers_by_interactor;
        ensure!(
            has_answers || problem.jury.is_regenerated || !problem.jury.origins.is_empty(),
            "{origin} is interactive or multi-pass, so no single output is its answer"
        );
        ensure!(
            problem.archive.is_none() || request.check,
            "files within {origin} cannot be rewritten; unpack it first"
        );
        solutions.push(has_answers.then(|| given_or_reference(given, problem)).transpose()?);
        // A limit cannot be derived from answers that may be stale.
        if problem.timing.derive_step_ms.is_some() {
            problem.limits.time_ms = caps::DERIVING_SECONDS * 1000;
        }
    }
    loaded.check_language(given)?;
    loaded.show_warnings(console);
    let session = loaded.start(&request.machine, context)?;
    let mut regeneration = Regeneration {
        request,
        engine: &session.engine,
        console,
        tally: Tally::new(console, request.check),
        exit: Exit::Passed,
    };
    for (problem, solution) in session.suite.problems.iter().zip(solutions) {
        regeneration.problem(problem, solution)?;
    }
    regeneration.tally.finish();
    Ok(regeneration.exit)
}

impl Plan<'_> {
    /// The case with the input that it is to have; none if it cannot have a valid one.
    fn ready(&self) -> Option<Case> {
        match &self.input {
            _ if self.objection.is_some() => None,
            Input::Failed(_) => None,
            Input::Given | Input::Same(_) | Input::Foreign => Some(self.case.clone()),
            Input::New(fresh) | Input::Outdated(fresh) => Some(Case {
                input_bytes: fresh.file.metadata().map_or(0, |meta| meta.len()),
                input: fresh.file.clone(),
                ..self.case.clone()
            }),
        }
    }
}

impl Regeneration<'_> {
    fn problem(&mut self, problem: &Problem, solution: Option<Solution>) -> Result<()> {
        let (mut record, mut live) =
            (Record::read(&problem.folder)?, Live::new(self.console, true));
        let missing = self.request.missing;
        let inputs =
            inputs::make(self.engine, problem, &record, missing, &mut |event| live.hear(event))?;
        let mut plans = Vec::new();
        for (case, input) in problem.cases.iter().zip(inputs) {
            let is_whole = !case.lacks_answer() && matches!(input, Input::Given);
            let is_other_input = match &input {
                Input::Outdated(_) => true,
                Input::New(fresh) => !record.has(&case.input, fresh.digest),
                _ => false,
            };
            if !(missing && is_whole) {
                plans.push(Plan {
                    case,
                    input,
                    is_other_input,
                    objection: None,
                    answers: Vec::new(),
                });
            }
        }
        self.validate(problem, &mut plans, &mut live)?;
        if let Some(solution) = solution {
            self.answer(problem, solution, &mut plans, &mut live)?;
        }
        self.console.end();
        for plan in plans {
            self.carry_out(plan, &mut record);
        }
        if self.request.check { Ok(()) } else { record.save() }
    }

    fn validate(&self, problem: &Problem, plans: &mut [Plan], live: &mut Live) -> Result<()> {
        let ready = plans.iter_mut().filter_map(|plan| Some((plan.ready()?, plan)));
        let (cases, plans): (Vec<Case>, Vec<&mut Plan>) = ready.unzip();
        let validation = Validation::new(self.engine, problem, &cases)?;
        validation.unsupported.iter().for_each(|note| self.console.tell(note));
        let outcomes =
            self.engine.run(&validation.jobs, Options::CACHED, &mut |event| live.hear(event));
        for (plan, objection) in plans.into_iter().zip(validation.objections(outcomes)?) {
            plan.objection = objection;
        }
        Ok(())
    }

    fn answer(
        &self,
        problem: &Problem,
        solution: Solution,
        plans: &mut [Plan],
        live: &mut Live,
    ) -> Result<()> {
        let (mut cases, mut owners) = (Vec::new(), Vec::new());
        for (at, plan) in plans.iter().enumerate() {
            for case in plan.ready().iter().flat_map(Case::answers) {
                if plan.is_other_input || !(self.request.missing && case.has_expected) {
                    cases.push(case);
                    owners.push(at);
                }
            }
        }
        let results =
            answers::make(self.engine, problem, solution, &cases, &mut |event| live.hear(event))?;
        let others = plans.iter().filter(|plan| plan.is_other_input);
        let others: HashSet<_> = others.map(|plan| plan.case.name.clone()).collect();
        let has_other_input = |case: &Case| others.contains(&case.name);
        let mut changes =
            answers::changes(self.engine, problem, &cases, &results, &has_other_input)?;
        answers::spare_shared_files(problem, &cases, &results, &mut changes);
        for (at, change) in changes.into_iter().enumerate() {
            let (case, fresh) = (cases[at].clone(), results[at].output.clone());
            plans[owners[at]].answers.push(Answer { case, change, fresh });
        }
        Ok(())
    }

    fn carry_out(&mut self, plan: Plan, record: &mut Record) {
        let case = plan.case;
        if let Some(objection) = plan.objection {
            return self.show(&case.place(), Change::Invalid(objection));
        }
        // A new input beside the answer to the old one would give wrong verdicts.
        let stays_stale = |answer: &Answer| match answer.change {
            Change::Failed(_) => answer.case.has_expected,
            Change::Replaced(_) => self.request.missing,
            _ => false,
        };
        if plan.is_other_input && plan.answers.iter().any(stays_stale) {
            self.show(&case.input, Change::Unanswered);
            for answer in plan.answers {
                if matches!(answer.change, Change::Failed(_)) {
                    self.show(&answer.case.answer_place(), answer.change);
                }
            }
            return;
        }
        let (fresh, change) = match plan.input {
            Input::Given => (None, None),
            Input::Foreign => (None, Some(Change::Foreign)),
            Input::Failed(change) => (None, Some(change)),
            Input::Outdated(fresh) => (Some(fresh), Some(Change::Replaced(None))),
            Input::New(fresh) => (Some(fresh), Some(Change::Added)),
            Input::Same(fresh) => (Some(fresh), Some(Change::None)),
        };
        if let Some(mut change) = change {
            if let Some(fresh) = fresh {
                match self.write(&change, || replace(&case.input, &fresh.file)) {
                    Ok(()) => record.add(&case.input, fresh.digest),
                    Err(error) => change = broken(case, format!("cannot write it: {error}")),
                }
            }
            let is_unwritten = matches!(change, Change::Failed(_));
            self.show(&case.input, change);
            if is_unwritten {
                return;
            }
        }
        for Answer { case, mut change, fresh } in plan.answers {
            if let Some(fresh) = fresh
                && let Err(error) = self.write(&change, || write_answer(&case, &fresh))
            {
                change = broken(&case, format!("cannot write it: {error}"));
            }
            self.show(&case.answer_place(), change);
        }
    }

    fn show(&mut self, file: &Path, change: Change) {
        self.exit = self.exit.max(match &change {
            Change::Failed(run) | Change::Unmade(_, run) if run.verdict == Verdict::Je => {
                Exit::JudgeError
            }
            Change::None => Exit::Passed,
            Change::Added | Change::Replaced(_) if !self.request.check => Exit::Passed,
            _ => Exit::Failed,
        });
        self.tally.show(file, change);
    }

    fn write(&self, change: &Change, write: impl FnOnce() -> Result<()>) -> Result<()> {
        match change {
            Change::Added | Change::Replaced(_) if !self.request.check => write(),
            _ => Ok(()),
        }
    }
}

fn broken(case: &Case, cause: String) -> Change {
    Change::Failed(CaseResult::new(&case.name, Verdict::Je, Some(cause.into())))
}

fn write_answer(case: &Case, fresh: &Path) -> Result<()> {
    match case.is_answer_inline() {
        true => case.write_inline_answer(fresh),
        false => replace(&case.expected, fresh),
    }
}

fn replace(file: &Path, fresh: &Path) -> Result<()> {
    let staged = Staged::new(file)?;
    io::copy(&mut File::open(fresh)?, &mut staged.file())?;
    // A crash of the machine must not leave an empty file under the old name.
    staged.file().sync_data()?;
    Ok(staged.commit()?)
}
