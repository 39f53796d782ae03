//! Tries a batch of inputs: each is validated, answered by the reference, and put to the solution.

use std::sync::Arc;

use anyhow::{Context, Result, anyhow};

use crate::base::model::{CaseResult, Kept, Verdict};
use crate::base::{fs, text};
use crate::engine::{FailFast, Options};
use crate::problem::{Case, CaseOptions, Problem, Solution, Tool};
use crate::view::stress::Origin;
use crate::workflow::must_have_run;
use crate::workflow::planner::{Order, Planner, Task};

/// An input, and in time its answer and the solution's result.
pub struct Attempt {
    pub case: Case,
    pub origin: Origin,
    pub result: CaseResult,
    /// The case's files, where they are temporary.
    files: Vec<Kept>,
}

/// An error is an input that could not be made, is not valid or has no answer.
pub type Batch = Vec<Result<Attempt>>;

pub struct Bench<'a> {
    pub engine: &'a Planner,
    pub problem: &'a Problem,
    pub solution: &'a Solution,
    /// Those that can be run.
    pub validators: Vec<&'a Tool>,
}

impl Attempt {
    pub fn of(case: Case, origin: Origin) -> Self {
        Self { result: CaseResult::skipped(&case.name), case, origin, files: Vec::new() }
    }

    /// A new input, with the settings of the case that it is like.
    pub fn like(case: &Case, input: Kept, origin: Origin) -> Self {
        let case = Case::new("input", input.to_path_buf(), "/dev/null".into(), &case.options);
        Self { files: vec![input], ..Self::of(case, origin) }
    }

    fn failed(&self, cause: String) -> anyhow::Error {
        let start = fs::read_start(&self.case.input, 61).unwrap_or_default();
        anyhow!(cause).context(match self.origin {
            Origin::Generated { seed, size } => format!(
                "with the input for seed {seed} and size {size}, which begins {:?}",
                text::excerpt(&start, 60)
            ),
            Origin::Case(_) => format!("with {}", self.case.input.display()),
        })
    }
}

impl Bench<'_> {
    pub fn run(&self, job: Order, fail_fast: FailFast) -> Result<Vec<CaseResult>> {
        let jobs = [job];
        let outcome =
            self.engine.run(&jobs, Options { fail_fast, ..Options::FRESH }, &mut |_| {}).remove(0);
        Ok(must_have_run(jobs[0].program_name(), outcome)?.cases)
    }

    /// An input for each seed and size.
    pub fn generate(&self, wanted: &[(u64, usize)]) -> Result<Batch> {
        let generator = self.problem.jury.generator.as_ref().context("there is no generator")?;
        let call = |(seed, size): &(u64, usize)| {
            let options = CaseOptions {
                args: vec![seed.to_string(), size.to_string()],
                ..CaseOptions::default()
            };
            Case::new("call", "/dev/null".into(), "/dev/null".into(), &Arc::new(options))
        };
        let job = Order::new(
            self.problem,
            Task::Call(generator.clone()),
            Vec::from_iter(wanted.iter().map(call)),
        );
        let mut known = self.problem.cases.iter().chain(&self.problem.left_out);
        let model = known.next().context("there is no case to take the settings from")?;
        let made =
            |(&(seed, size), result): (&(u64, usize), CaseResult)| match result.output.clone() {
                Some(input) => Ok(Attempt::like(model, input, Origin::Generated { seed, size })),
                None => Err(anyhow!(
                    "the generator {} failed for seed {seed} and size {size}: {}\n{}",
                    generator.name,
                    result.words(),
                    result.stderr().trim_end()
                )),
            };
        Ok(wanted.iter().zip(self.run(job, FailFast::Never)?).map(made).collect())
    }

    /// Gives each attempt its result. With `FailFast::Job`, those after the first failure get none.
    pub fn try_all(&self, batch: &mut Batch, fail_fast: FailFast) -> Result<()> {
        let problem = self.problem;
        for &validator in &self.validators {
            let job = Order::new(problem, Task::Validate(validator.clone()), cases(batch));
            self.step(batch, job, FailFast::Never, |_, result| {
                (result.verdict != Verdict::Ac)
                    .then(|| format!("the input is not valid: {}", result.words()))
            })?;
        }
        if let Some(reference) = &problem.jury.reference {
            self.answer(batch, reference)?;
        }
        let job = Order::new(problem, Task::Judge(self.solution.clone()), cases(batch));
        self.step(batch, job, fail_fast, |attempt, result| {
            attempt.result = result;
            (attempt.result.verdict == Verdict::Je).then(|| attempt.result.words())
        })
    }

    /// In a dialogue no output is the answer, so the reference shows instead that the input can be passed.
    fn answer(&self, batch: &mut Batch, reference: &Solution) -> Result<()> {
        let (problem, name) = (self.problem, &reference.name);
        let (job, advice) = match problem.judging.is_dialogue() {
            true => (
                Order::new(problem, Task::Judge(reference.clone()), cases(batch)),
                "; if the interactor reads an answer file, stress cannot make one",
            ),
            false => (Order::answering(problem, reference.clone(), &cases(batch)), ""),
        };
        self.step(batch, job, FailFast::Never, |attempt, result| {
            if let Some(answer) = &result.output {
                (attempt.case.expected, attempt.case.has_expected) = (answer.to_path_buf(), true);
                attempt.files.push(Arc::clone(answer));
            }
            (result.verdict != Verdict::Ac).then(|| {
                format!(
                    "the reference {name} failed: {}{advice}\n{}",
                    result.words(),
                    result.stderr().trim_end()
                )
            })
        })
    }

    /// `take` gets each remaining attempt's result, and returns why the attempt drops out, if it does.
    fn step(
        &self,
        batch: &mut Batch,
        job: Order,
        fail_fast: FailFast,
        take: impl Fn(&mut Attempt, CaseResult) -> Option<String>,
    ) -> Result<()> {
        let remaining = batch.iter_mut().filter(|attempt| attempt.is_ok());
        for (slot, result) in remaining.zip(self.run(job, fail_fast)?) {
            if let Ok(attempt) = slot
                && let Some(cause) = take(attempt, result)
            {
                *slot = Err(attempt.failed(cause));
            }
        }
        Ok(())
    }
}

fn cases(batch: &Batch) -> Vec<Case> {
    batch.iter().flatten().map(|attempt| attempt.case.clone()).collect()
}
