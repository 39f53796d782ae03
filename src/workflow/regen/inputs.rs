//! Runs the generators, and finds out how their inputs stand to those on disk.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;

use super::record::{Digest, Record};
use crate::base::model::Limits;
use crate::base::model::{CaseResult, Event, Kept, Reason, Verdict};
use crate::base::units::GIB;
use crate::engine::Job;
use crate::engine::Options;
use crate::engine::judge::Action;
use crate::problem::{Call, Case, Judging, Origin, Problem};
use crate::view::regen::Change;
use crate::workflow::must_have_run;
use crate::workflow::planner::{Order, Planner, Task};
use crate::workflow::verify::validation::for_call;

const MAX_INPUT_BYTES: u64 = GIB;

/// An input as its origin gives it now.
pub struct Fresh {
    pub file: PathBuf,
    pub digest: Digest,
    /// Keeps a temporary file in being.
    _kept: Option<Kept>,
}

/// What is to become of a case's input.
pub enum Input {
    /// It is written by hand, or made elsewhere and alike but for its line ends.
    Given,
    Same(Fresh),
    New(Fresh),
    Outdated(Fresh),
    /// Its origin gives another, but `regen` did not make this one.
    Foreign,
    Failed(Change),
}

/// One for each of the problem's cases. With `only_missing`, inputs that exist are taken as they are.
pub fn make(
    engine: &Planner,
    problem: &Problem,
    record: &Record,
    only_missing: bool,
    listen: &mut dyn FnMut(Event),
) -> Result<Vec<Input>> {
    let origin = |case: &Case| {
        let is_wanted = !(only_missing && case.input.exists());
        problem.jury.origins.get(&case.name).filter(|_| is_wanted)
    };
    let origins = Vec::from_iter(problem.cases.iter().map(origin));
    let runs = run_generators(engine, problem, &origins, listen)?;
    let all = Vec::from_iter(problem.cases.iter().zip(origins).zip(runs));
    Ok(engine.map(&all, |_, ((case, origin), run)| {
        let (file, kept) = match (origin, run) {
            (Some(Origin::Copy(file)), _) => (file.clone(), None),
            (Some(Origin::Printed(call) | Origin::Written(call, _)), Some(run)) => {
                match &run.output {
                    Some(output) => (output.to_path_buf(), Some(Arc::clone(output))),
                    None => return Input::Failed(Change::Unmade(call.to_string(), run.clone())),
                }
            }
            _ => return Input::Given,
        };
        compare(&case.input, file, kept, record)
            .unwrap_or_else(|error| Input::Failed(super::broken(case, format!("{error:#}"))))
    }))
}

fn compare(input: &Path, file: PathBuf, kept: Option<Kept>, record: &Record) -> Result<Input> {
    let digest = |file: &Path| {
        Digest::of(file).map_err(|error| anyhow::anyhow!("cannot read {}: {error}", file.display()))
    };
    let fresh = Fresh { digest: digest(&file)?, file, _kept: kept };
    if !input.exists() {
        return Ok(Input::New(fresh));
    }
    let old = digest(input)?;
    Ok(if old.exact == fresh.digest.exact {
        Input::Same(fresh)
    } else if record.has(input, old) {
        match fresh.file.metadata()?.len() {
            0 => Input::Failed(Change::Emptied),
            _ => Input::Outdated(fresh),
        }
    } else if old.as_text == fresh.digest.as_text {
        Input::Given
    } else {
        Input::Foreign
    })
}

/// A run is keyed by its generator and arguments alone, so it is cached wherever its case moves.
fn run_generators(
    engine: &Planner,
    problem: &Problem,
    origins: &[Option<&Origin>],
    listen: &mut dyn FnMut(Event),
) -> Result<Vec<Option<CaseResult>>> {
    let as_case = |call: &Call| for_call(problem, call, Path::new("/dev/null"), None);
    let mut runs = vec![None; origins.len()];
    let mut by_generator = BTreeMap::<&str, (Order, Vec<usize>)>::new();
    for (at, origin) in origins.iter().enumerate() {
        match origin {
            Some(Origin::Printed(call)) => {
                let (job, places) = by_generator.entry(&call.tool.name).or_insert_with(|| {
                    let mut job = Order::new(problem, Task::Call(call.tool.clone()), Vec::new());
                    job.extent.limits.output_bytes = Some(MAX_INPUT_BYTES);
                    (job, Vec::new())
                });
                job.cases.to_mut().push(as_case(call));
                places.push(at);
            }
            Some(Origin::Written(call, names)) => {
                runs[at] = written(engine, problem, call, names, &as_case(call))?;
            }
            Some(Origin::Copy(_)) | None => {}
        }
    }
    let (jobs, places): (Vec<Order>, Vec<Vec<usize>>) = by_generator.into_values().unzip();
    let outcomes = engine.run(&jobs, Options::CACHED, listen);
    for ((job, places), outcome) in jobs.iter().zip(places).zip(outcomes) {
        let results = must_have_run(job.program_name(), outcome)?.cases;
        for (at, result) in places.into_iter().zip(results) {
            runs[at] = Some(result);
        }
    }
    Ok(runs)
}

/// Runs a generator that writes files, and keeps the first of these that it leaves.
fn written(
    engine: &Planner,
    problem: &Problem,
    call: &Call,
    names: &[String],
    case: &Case,
) -> Result<Option<CaseResult>> {
    let generator = &call.tool;
    let limits = Limits { output_bytes: Some(MAX_INPUT_BYTES), ..problem.judging.tool_limits };
    let mut first = None;
    for name in names {
        let judging = Judging { output_file: Some(name.clone()), ..Judging::default() };
        let (program, cases) = (engine.tool_spec(problem, generator), std::slice::from_ref(case));
        let job = Job::new(
            (&problem.name, &generator.name),
            Action::Keep,
            program,
            &judging,
            cases,
            limits,
        );
        let outcome = engine.judge(&[job], Options::CACHED, &mut |_| {}).remove(0);
        let result = must_have_run(&generator.name, outcome)?.cases.remove(0);
        if !matches!(
            (result.verdict, &result.message),
            (Verdict::Wa, Some(Reason::NoOutputFile(_)))
        ) {
            return Ok(Some(result));
        }
        first.get_or_insert(result);
    }
    Ok(first)
}
