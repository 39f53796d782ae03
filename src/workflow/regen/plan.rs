//! Works out what `regen` is to change in one problem. Nothing is written here.

use std::collections::{HashMap, HashSet};

use anyhow::Result;

use super::answers;
use super::inputs::{Generators, Purpose};
use super::record::{Authorship, LIST};
use super::step::{Aim, FileStep};
use super::validation::Validation;
use crate::base::fs::ledger::digest;
use crate::base::model::{CaseId, Mode};
use crate::problem::{Case, Problem, Solution};
use crate::view::Console;
use crate::view::regen::{Change, progress};
use crate::workflow::planner::Planner;

const UNANSWERED: &str = "is not written, since the answer to another input would stay beside it";

pub struct Planning<'a> {
    planner: &'a Planner,
    console: &'a Console,
    problem: &'a Problem,
    aim: Aim,
    pub(super) record: Authorship<'a>,
}

/// One case on its way through the stages.
struct CaseSteps<'a> {
    case: &'a Case,
    input: Option<FileStep>,
    /// An answer on disk may have been made for another input.
    has_other_input: bool,
    answers: Vec<FileStep>,
}

impl CaseSteps<'_> {
    /// The case with the input that it is to have; none if it cannot have a valid one.
    fn ready(&self) -> Option<Case> {
        match &self.input {
            Some(FileStep { change: Change::Failed(..) | Change::Invalid(_), .. }) => None,
            Some(step @ FileStep { fresh: Some(fresh), .. }) if step.writes() => {
                Some(self.case.with_input(fresh))
            }
            _ => Some(self.case.clone()),
        }
    }

    fn replaces_input(&self) -> bool {
        self.input.as_ref().is_some_and(|step| matches!(step.change, Change::Replaced(_)))
    }

    /// An input and its answers change together or not at all.
    fn into_steps(mut self, aim: Aim) -> impl Iterator<Item = FileStep> {
        let stays_stale = |answer: &FileStep| match answer.change {
            Change::Failed(..) => answer.case.has_expected,
            Change::Disputed(_) => true,
            Change::Replaced(_) => aim.missing,
            _ => false,
        };
        if let Some(input) = self.input.as_mut().filter(|_| self.has_other_input)
            && self.answers.iter().any(stays_stale)
        {
            input.change = Change::Kept(UNANSWERED.into());
            self.answers.retain(|answer| !answer.writes());
        }
        self.input.into_iter().chain(self.answers)
    }
}

impl<'a> Planning<'a> {
    pub fn new(
        planner: &'a Planner,
        console: &'a Console,
        problem: &'a Problem,
        aim: Aim,
    ) -> Result<Self> {
        Ok(Self { planner, console, problem, aim, record: Authorship::read(problem)? })
    }

    /// Whether any of a problem's files is generated, or has been.
    pub fn is_due(problem: &Problem) -> bool {
        !problem.jury.origins.is_empty() || problem.folder.join(LIST).exists()
    }

    /// `solution` is `None` for a problem that has no answers.
    pub(super) fn steps(&self, solution: Option<&Solution>) -> Result<Vec<FileStep>> {
        let (mut rows, leftovers) = self.generate()?;
        let lacks_a_file = |row: &CaseSteps| row.input.is_some() || row.case.lacks_answer();
        rows.retain(|row| !self.aim.missing || lacks_a_file(row));
        self.validate(&mut rows)?;
        if let Some(solution) = solution {
            self.answer(solution, &mut rows)?;
        }
        self.console.end();
        Ok(rows.into_iter().flat_map(|row| row.into_steps(self.aim)).chain(leftovers).collect())
    }

    /// What `regen --check` would report, but for what judging the reference shows as well.
    pub fn stale(&self) -> Result<Vec<String>> {
        let (rows, leftovers) = self.generate()?;
        let forgives_layout = |case: &Case| {
            let is_strict = matches!(case.options.comparison.mode, Mode::Lines | Mode::Exact);
            !is_strict && self.record.own(&FileStep::of_answer(case)).is_some()
        };
        let settled =
            rows.iter().filter(|row| !row.has_other_input).flat_map(|row| row.case.answers());
        let loose = Vec::from_iter(settled.filter(forgives_layout));
        let mut steps = Vec::from_iter(rows.into_iter().flat_map(|row| row.input).chain(leftovers));
        if let Some(reference) = &self.problem.jury.reference
            && !loose.is_empty()
            && self.problem.judging.checkers.is_empty()
        {
            let listen = &mut progress(self.console, "answers made");
            let made = answers::make(self.planner, self.problem, reference, &loose, listen);
            for mut step in made.unwrap_or_default() {
                let change =
                    |is_strict| answers::change(&step, step.fresh.as_ref()?, is_strict).ok();
                if let (Some(Change::None), Some(strict)) = (change(false), change(true)) {
                    step.change = strict;
                    steps.push(step);
                }
            }
        }
        Ok(steps.iter().filter_map(|step| step.change.complaint(&step.place)).collect())
    }

    /// The cases with their inputs, and the files of those that are no longer listed.
    fn generate(&self) -> Result<(Vec<CaseSteps<'a>>, Vec<FileStep>)> {
        let (problem, record, aim) = (self.problem, &self.record, self.aim);
        let mut leftovers = record.leftovers();
        let gone: HashSet<_> = leftovers.iter().map(|step| &step.file).collect();
        let cases = Vec::from_iter(problem.cases.iter().filter(|case| !gone.contains(&case.input)));
        let is_due = |case: &&Case| {
            problem.jury.origins.contains_key(&case.name) && !(aim.missing && case.input.exists())
        };
        let due = Vec::from_iter(cases.iter().copied().filter(is_due));
        let purpose = if aim.check { Purpose::Check } else { Purpose::Make };
        let generators = Generators { planner: self.planner, problem, record };
        let made = generators.steps(&due, purpose, &mut progress(self.console, "inputs made"))?;
        let mut made: HashMap<CaseId, FileStep> =
            made.into_iter().map(|step| (step.case.name.clone(), step)).collect();
        let is_other = |step: &FileStep| match (&step.change, &step.fresh) {
            (Change::Replaced(_), _) => true,
            (Change::Added, Some(fresh)) => {
                !digest(fresh).is_ok_and(|new| record.ledger.has(record.name(step), new))
            }
            _ => false,
        };
        let row = |case: &'a Case| {
            let input = made.remove(&case.name);
            CaseSteps {
                case,
                has_other_input: input.as_ref().is_some_and(is_other),
                input,
                answers: Vec::new(),
            }
        };
        let rows = cases.into_iter().map(row).collect();
        leftovers.retain(|_| !aim.missing);
        Ok((rows, leftovers))
    }

    fn validate(&self, rows: &mut [CaseSteps]) -> Result<()> {
        let ready = rows.iter_mut().filter_map(|row| Some((row.ready()?, row)));
        let (cases, rows): (Vec<Case>, Vec<&mut CaseSteps>) = ready.unzip();
        let validation = Validation::new(self.planner, self.problem);
        validation.unsupported.iter().for_each(|note| self.console.tell(note));
        let listen = &mut progress(self.console, "inputs validated");
        for (row, objection) in rows.into_iter().zip(validation.objections(&cases, listen)?) {
            if let Some(objection) = objection {
                row.input =
                    Some(FileStep::on(row.case, row.case.place(), Change::Invalid(objection)));
            }
        }
        Ok(())
    }

    fn answer(&self, solution: &Solution, rows: &mut [CaseSteps]) -> Result<()> {
        let (planner, problem) = (self.planner, self.problem);
        let mut cases = Vec::new();
        for row in rows.iter() {
            let is_due =
                |case: &Case| !self.aim.missing || row.has_other_input || answers::is_missing(case);
            cases.extend(row.ready().iter().flat_map(Case::answers).filter(is_due));
        }
        let listen = &mut progress(self.console, "answers made");
        let mut steps = answers::make(planner, problem, solution, &cases, listen)?;
        self.compare(&mut steps);
        let places: HashMap<CaseId, usize> =
            rows.iter().map(|row| row.case.name.clone()).zip(0..).collect();
        let row = |step: &FileStep| &rows[places[&step.case.name]];
        let differs = |step: &&mut FileStep| matches!(step.change, Change::Replaced(_));
        let may_still_hold = |step: &&mut FileStep| {
            let is_outdated = row(step).has_other_input && step.own.is_some();
            !row(step).replaces_input() && !is_outdated
        };
        answers::ask_checker(
            planner,
            problem,
            steps.iter_mut().filter(differs).filter(may_still_hold).collect(),
        )?;
        answers::spare_shared_files(problem, &mut steps);
        let outdated = steps
            .iter_mut()
            .filter(differs)
            .filter(|step| step.own.is_none() && row(step).replaces_input());
        self.recognise(solution, outdated.map(|step| (row(step).case, step)).collect());
        for mut step in steps {
            if let Change::Replaced(Some(difference)) = &step.change
                && step.own.is_none()
                && !self.aim.force
            {
                step.change = Change::Disputed(difference.clone());
            }
            rows[places[&step.case.name]].answers.push(step);
        }
        Ok(())
    }

    /// An answer from elsewhere stands for as long as the reference passes it.
    fn compare(&self, steps: &mut [FileStep]) {
        let is_strict = self.aim.force || !self.problem.judging.checkers.is_empty();
        let found = self.planner.map(steps, |_, step| {
            let (fresh, own) = (step.fresh.as_ref()?, self.record.own(step));
            Some((own, answers::change(step, fresh, own.is_some() || is_strict)))
        });
        for (step, found) in steps.iter_mut().zip(found) {
            match found {
                Some((own, Ok(change))) => (step.own, step.change) = (own, change),
                Some((_, Err(error))) => step.fail(format!("{error:#}")),
                None => {}
            }
        }
    }

    /// Release 0.2 listed no answers. One that the reference gives to the old generated input is ours.
    fn recognise(&self, solution: &Solution, outdated: Vec<(&Case, &mut FileStep)>) {
        let cases =
            Vec::from_iter(outdated.iter().map(|(old, step)| step.case.with_input(&old.input)));
        let made = answers::make(self.planner, self.problem, solution, &cases, &mut |_| {});
        for ((_, step), old) in outdated.into_iter().zip(made.unwrap_or_default()) {
            let given = old.fresh.as_ref().and_then(|fresh| digest(fresh).ok());
            step.own = given.filter(|_| given == digest(&step.file).ok());
        }
    }
}
