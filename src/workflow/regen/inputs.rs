//! Runs the generators, and finds out how their inputs stand to those on disk.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result};

use super::record::Authorship;
use super::runs::for_call;
use super::step::FileStep;
use crate::base::fs::ledger::digest;
use crate::base::model::{CaseResult, Event, Limits, Reason};
use crate::base::store::{Hasher, Key};
use crate::base::units::GIB;
use crate::base::{fs, text};
use crate::engine::judge::Action;
use crate::engine::{Job, Options};
use crate::problem::{Case, InputOrigin, Judging, Problem, ToolCall};
use crate::system::NOTHING;
use crate::view::regen::Change;
use crate::workflow::must_have_run;
use crate::workflow::planner::Planner;

const MAX_INPUT_BYTES: u64 = GIB;
const FOREIGN: &str =
    "is not what its generator makes, and regen did not write it; remove it to have it made again";
const EMPTIED: &str = "is not replaced, since its generator prints nothing; if it is meant to be \
                       empty, remove it first";

/// The cache keeps the runs of each purpose apart, so that a check does not hear an echo.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Purpose {
    Make,
    Check,
    /// These runs are never cached.
    Confirm,
}

pub struct Generators<'a> {
    pub planner: &'a Planner,
    pub problem: &'a Problem,
    pub record: &'a Authorship<'a>,
}

impl Generators<'_> {
    /// One for each of these cases, which must all have an origin.
    pub fn steps(
        &self,
        cases: &[&Case],
        purpose: Purpose,
        listen: &mut dyn FnMut(Event),
    ) -> Result<Vec<FileStep>> {
        let mut steps = self.run(cases, purpose, listen)?;
        let changes = self.planner.map(&steps, |_, step| self.compare(step));
        for (step, change) in steps.iter_mut().zip(changes) {
            match change {
                Ok(Some(found)) => (step.change, step.own) = found,
                Ok(None) => {}
                Err(error) => step.fail(format!("{error:#}")),
            }
        }
        if purpose == Purpose::Check {
            self.find_unseeded(&mut steps, listen)?;
        }
        Ok(steps)
    }

    /// An input that differs from the one on disk is made once more, to tell why.
    fn find_unseeded(&self, steps: &mut [FileStep], listen: &mut dyn FnMut(Event)) -> Result<()> {
        let differs =
            |step: &&mut FileStep| matches!(step.change, Change::Replaced(_) | Change::Kept(_));
        let doubted = Vec::from_iter(steps.iter_mut().filter(differs));
        let cases = Vec::from_iter(doubted.iter().map(|step| &step.case));
        if !cases.is_empty() {
            // A generator that is seeded by the clock repeats itself within one second.
            std::thread::sleep(std::time::Duration::from_secs(1));
        }
        let again = self.run(&cases, Purpose::Confirm, listen)?;
        for (step, again) in doubted.into_iter().zip(again) {
            let made = |step: &FileStep| content(step.fresh.as_ref()?).ok();
            if let Some(call) = self.origin(&step.case).call()
                && made(step) != made(&again)
            {
                step.change = Change::Kept(format!(
                    "cannot be made again, since `{call}` prints another input on each run; \
                     seed it from its arguments"
                ));
            }
        }
        Ok(())
    }

    fn origin(&self, case: &Case) -> &InputOrigin {
        &self.problem.jury.origins[&case.name]
    }

    /// The change, and [`FileStep::own`]. An input that is made elsewhere may differ in its line ends.
    fn compare(&self, step: &FileStep) -> Result<Option<(Change, Option<blake3::Hash>)>> {
        let Some(fresh) = &step.fresh else { return Ok(None) };
        let new = content(fresh)?;
        Ok(if !step.file.exists() {
            Some((Change::Added, None))
        } else if content(&step.file)? == new {
            Some((Change::None, Some(digest(fresh)?)))
        } else if let own @ Some(_) = self.record.own(step) {
            Some((
                if fs::size(fresh) == 0 {
                    Change::Kept(EMPTIED.into())
                } else {
                    Change::Replaced(None)
                },
                own,
            ))
        } else {
            (digest(&step.file)? != digest(fresh)?).then(|| (Change::Kept(FOREIGN.into()), None))
        })
    }

    fn run(
        &self,
        cases: &[&Case],
        purpose: Purpose,
        listen: &mut dyn FnMut(Event),
    ) -> Result<Vec<FileStep>> {
        let unchanged = |case: &&Case| FileStep::on(case, case.input.clone(), Change::None);
        let mut steps = Vec::from_iter(cases.iter().map(unchanged));
        let mut due = BTreeMap::<_, Vec<(usize, &ToolCall)>>::new();
        for (at, case) in cases.iter().enumerate() {
            let (call, files) = match self.origin(case) {
                InputOrigin::Printed(call) => (call, vec![None]),
                InputOrigin::Written(call, names) => (call, names.iter().map(Some).collect()),
                InputOrigin::Copy(original) => {
                    steps[at].fresh = Some(original.clone());
                    continue;
                }
            };
            due.entry((&call.tool.name, files)).or_default().push((at, call));
        }
        for ((_, files), mut open) in due {
            // A generator that writes files is asked for each name in turn, until it has left one.
            for file in files {
                let runs =
                    self.call(open.iter().map(|own| own.1).collect(), file, purpose, listen)?;
                for ((at, call), run) in std::mem::take(&mut open).into_iter().zip(runs) {
                    open.extend(
                        matches!(run.message, Some(Reason::NoOutputFile(_))).then_some((at, call)),
                    );
                    steps[at] = unchanged(&cases[at]).after(run, format!("`{call}`: "));
                }
            }
        }
        Ok(steps)
    }

    /// Runs one generator. A run is keyed by its arguments, so it is cached wherever its case moves.
    fn call(
        &self,
        calls: Vec<&ToolCall>,
        file: Option<&String>,
        purpose: Purpose,
        listen: &mut dyn FnMut(Event),
    ) -> Result<Vec<CaseResult>> {
        let Some(ToolCall { tool, .. }) = calls.first() else { return Ok(Vec::new()) };
        let problem = self.problem;
        let cases = Vec::from_iter(calls.iter().map(|call| Case {
            name: format!("{purpose:?}").into(),
            ..for_call(problem, call, Path::new(NOTHING), None)
        }));

        let (names, program) =
            ((&problem.name, &*tool.name), self.planner.tool_spec(problem, tool));
        let judging = Judging { output_file: file.cloned(), ..Judging::default() };
        let limits = Limits { output_bytes: Some(MAX_INPUT_BYTES), ..problem.judging.tool_limits };
        let job = Job::new(names, Action::Keep, program, &judging, &cases, limits);
        let options = if purpose == Purpose::Confirm { Options::FRESH } else { Options::CACHED };
        Ok(must_have_run(&tool.name, self.planner.judge(&[job], options, listen).remove(0))?.cases)
    }
}

pub fn content(file: &Path) -> Result<Key> {
    let key = Hasher::new("content").file(file).map(|hasher| hasher.finish());
    key.with_context(|| format!("cannot read {}", text::name(file)))
}
