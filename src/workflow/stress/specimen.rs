//! Tries a batch of inputs: each is validated, answered by the reference, and put to the solution.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};

use super::calls::SeededLines;
use crate::base::model::{CaseResult, Kept, Verdict};
use crate::base::{fs, text};
use crate::engine::{FailFast, Options};
use crate::problem::{Case, Problem, Solution, ToolCall};
use crate::system::NOTHING;
use crate::view::Console;
use crate::view::stress::Provenance;

use crate::workflow::planner::{Order, Planner, Task};
use crate::workflow::regen::runs::{for_call, results};
use crate::workflow::regen::validation::Validation;

/// An input, and in time its answer and the solution's result.
pub struct Specimen {
    pub case: Case,
    pub origin: Provenance,
    pub result: CaseResult,
    /// The case's files, where they are temporary.
    files: Vec<Kept>,
}

/// An error is an input that could not be made, is not valid or has no answer.
pub type Specimens = Vec<Result<Specimen>>;

pub struct Bench<'a> {
    pub planner: &'a Planner,
    pub problem: &'a Problem,
    pub solution: &'a Solution,
    pub console: &'a Console,
    pub calls: SeededLines<'a>,
    pub validation: Validation<'a>,
}

impl Specimen {
    pub fn of(case: Case, origin: Provenance) -> Self {
        Self { result: CaseResult::skipped(&case.name), case, origin, files: Vec::new() }
    }

    /// A new input, with the settings of the case that it is like.
    pub fn like(case: &Case, input: Kept, origin: Provenance) -> Self {
        let case = Case::new(&case.name, input.to_path_buf(), NOTHING.into(), &case.options);
        Self { files: vec![input], ..Self::of(case, origin) }
    }

    fn failed(&self, cause: String) -> anyhow::Error {
        let start = fs::read_start(&self.case.input, 61).unwrap_or_default();
        anyhow!(cause).context(match &self.origin {
            Provenance::Generated { command, .. } => format!(
                "with the input from `{command}`, which begins {:?}",
                text::excerpt(&start, 60)
            ),
            Provenance::Case(_) => format!("with {}", self.case.input.display()),
        })
    }
}

impl Bench<'_> {
    pub fn run(&self, order: Order, fail_fast: FailFast) -> Result<Vec<CaseResult>> {
        results(self.planner, order, Options { fail_fast, ..Options::FRESH }, &mut |_| {})
    }

    /// An input for each seed and size.
    pub fn generate(&self, wanted: &[(u64, usize)]) -> Result<Specimens> {
        let calls = wanted.iter().map(|&(seed, size)| self.calls.call(seed, size));
        let calls: Vec<_> = calls.collect::<Option<_>>().context("there is no generator")?;
        let as_case =
            |(call, _): &(ToolCall, _)| for_call(self.problem, call, Path::new(NOTHING), None);
        let mut runs = Vec::new();
        for alike in calls.chunk_by(|(a, _), (b, _)| a.tool == b.tool) {
            let (task, cases) =
                (Task::Call(alike[0].0.tool.clone()), Vec::from_iter(alike.iter().map(as_case)));
            runs.extend(self.run(Order::new(self.problem, task, cases), FailFast::Never)?);
        }
        let mut batch = Specimens::new();
        for (at, run) in runs.into_iter().enumerate() {
            let (command, model) = (calls[at].0.to_string(), calls[at].1);
            batch.push(match run.output.clone() {
                Some(input) => Ok(Specimen::like(
                    model,
                    input,
                    Provenance::Generated { command, size: wanted[at].1 },
                )),
                None => Err(anyhow!(
                    "the generator failed as `{command}`: {}\n{}",
                    run.words(),
                    run.stderr().trim_end()
                )),
            });
        }
        Ok(batch)
    }

    /// Gives each specimen its result. With `FailFast::Job`, those after the first failure get none.
    pub fn try_all(&self, batch: &mut Specimens, fail_fast: FailFast) -> Result<()> {
        let problem = self.problem;
        let objections = self.validation.objections(&cases(batch), &mut |_| {})?;
        sift(batch, objections, |_, said| {
            said.map(|said| format!("the input is not valid: {said}"))
        });
        if let Some(reference) = &problem.jury.reference {
            self.answer(batch, reference)?;
        }
        let job = Order::new(problem, Task::Judge(self.solution.clone()), cases(batch));
        sift(batch, self.run(job, fail_fast)?, |specimen, result| {
            specimen.result = result;
            (specimen.result.verdict == Verdict::Je).then(|| specimen.result.words())
        });
        Ok(())
    }

    /// In a dialogue no output is the answer, so the reference shows instead that the input can be passed.
    fn answer(&self, batch: &mut Specimens, reference: &Solution) -> Result<()> {
        let (problem, name) = (self.problem, &reference.name);
        let (job, advice) = match problem.judging.is_dialogue() {
            true => (
                Order::new(problem, Task::Judge(reference.clone()), cases(batch)),
                "; if the interactor reads an answer file, stress cannot make one",
            ),
            false => (Order::answering(problem, reference.clone(), &cases(batch)), ""),
        };
        sift(batch, self.run(job, FailFast::Never)?, |specimen, result| {
            if let Some(answer) = &result.output {
                (specimen.case.expected, specimen.case.has_expected) = (answer.to_path_buf(), true);
                specimen.files.push(Arc::clone(answer));
            }
            (result.verdict != Verdict::Ac).then(|| {
                format!(
                    "the reference {name} failed: {}{advice}\n{}",
                    result.words(),
                    result.stderr().trim_end()
                )
            })
        });
        Ok(())
    }
}

/// `take` gets each remaining specimen's result, and returns why the specimen drops out, if it does.
fn sift<T>(
    batch: &mut Specimens,
    results: Vec<T>,
    take: impl Fn(&mut Specimen, T) -> Option<String>,
) {
    for (slot, result) in batch.iter_mut().filter(|specimen| specimen.is_ok()).zip(results) {
        if let Ok(specimen) = slot
            && let Some(cause) = take(specimen, result)
        {
            *slot = Err(specimen.failed(cause));
        }
    }
}

fn cases(batch: &Specimens) -> Vec<Case> {
    batch.iter().flatten().map(|specimen| specimen.case.clone()).collect()
}
