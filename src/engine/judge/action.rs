//! The things that can be done with a case. The engine schedules and caches them all alike.

use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use serde::Serialize;

use super::facts::{Facts, fault};
use super::protocol::Ruling;
use super::tool_folder::ToolFolder;
use super::tools::OUTPUT;
use super::{Interrupted, Judged, Tools, Trial, Worker, open};
use crate::base::model::{CaseResult, Detail, Limits, OwnLimits, Protocol, Reason, Verdict};
use crate::base::{caps, fs, text};
use crate::engine::compile::{BuildSpec, Builder, Program};
use crate::exec::Execution;
use crate::problem::{Case, Judging, Tool};

#[derive(Clone, Debug, PartialEq, Serialize)]
pub enum Action {
    /// Run the program, and rule on what it does.
    Judge,
    /// Run the program, and keep its output. `AC` is a clean run.
    Keep,
    /// Run the program, and put what it prints in the result. `AC` is any exit of its own accord.
    Capture,
    /// Run the program as this input validator. `WA` is an input that is not valid.
    Validate(Tool),
    /// Run no program, and rule on the output that comes with the case.
    Check,
}

/// A job whose programs are built.
pub struct Ready<'a> {
    pub action: &'a Action,
    pub judging: &'a Judging,
    pub tools: Tools,
    pub program: Option<Program>,
    /// How `program` was made, and from which limits.
    pub build: Option<(&'a Builder, &'a BuildSpec, Limits)>,
    pub args: &'a [String],
    pub overrun: f64,
    /// Where outputs are kept.
    pub private: &'a Path,
}

impl Ready<'_> {
    /// A fault of the grader, the case or the machine gives `JE`.
    pub fn perform(&self, worker: &mut Worker, case: &Case) -> CaseResult {
        self.attempt(worker, case).unwrap_or_else(|error| match error.is::<Interrupted>() {
            true => CaseResult::skipped(&case.name),
            false => CaseResult::new(&case.name, Verdict::Je, Some(format!("{error:#}").into())),
        })
    }

    /// Whether its programs are still in the cache as they were built.
    pub fn is_intact(&self) -> bool {
        let tools = self.tools.checkers.iter().chain(&self.tools.interactor);
        let programs = tools.map(|built| &built.program).chain(&self.program);
        programs.flat_map(|program| &program.folder).all(|folder| folder.is_intact())
    }

    fn attempt(&self, worker: &mut Worker, case: &Case) -> Result<CaseResult> {
        let Some(program) = &self.program else {
            return self.check(worker, case);
        };
        let trial = Trial {
            judging: self.judging,
            case,
            tools: &self.tools,
            program,
            args: self.args,
            overrun: self.overrun,
        };
        if let Action::Validate(validator) = self.action {
            let case = &case.for_tool();
            return validate(worker, Trial { case, ..trial }, validator);
        }
        let own = self.under_own_limits(worker, program, case)?;
        let trial = Trial { program: own.as_ref().unwrap_or(program), ..trial };
        let mut result = match self.action {
            Action::Keep => self.keep(worker, &trial)?,
            Action::Capture => capture(worker, &trial)?,
            _ => super::judge(worker, &trial)?.into_result(&trial),
        };
        result.limits = own.map(|own| own.limits);
        Ok(result)
    }

    /// The program as a case with limits of its own starts it. A language adds its allowance to
    /// those too, and may have the memory limit in its command.
    fn under_own_limits(
        &self,
        worker: &mut Worker,
        usual: &Program,
        case: &Case,
    ) -> Result<Option<Program>> {
        let own = case.options.limits;
        let Some((builder, spec, limits)) = self.build.filter(|_| own != OwnLimits::default())
        else {
            return Ok(None);
        };
        let built = builder.build(spec, own.over(limits), worker.solution.confined()?);
        let mut program =
            built.ok().context("the program could not be made ready for this case's limits")?;
        if usual.plain.is_none() {
            program.make_plain();
        }
        Ok(Some(program))
    }

    fn keep(&self, worker: &mut Worker, trial: &Trial) -> Result<CaseResult> {
        let mut file = tempfile::NamedTempFile::new_in(self.private)
            .context("cannot make a temporary file; set TMPDIR to a folder with room")?;
        if let Some(interactor) = &self.tools.interactor {
            let (facts, ruling) = super::interact::record(worker, trial, interactor, &mut file)?;
            let output = (ruling.verdict == Verdict::Ac).then(|| Arc::new(file.into_temp_path()));
            let result = Judged::bare(facts, ruling).into_result(trial);
            return Ok(CaseResult { output, ..result });
        }
        let facts =
            run_untimed(worker, trial, &mut |output| io::copy(output, &mut file).map(drop))?;
        let unwritten =
            facts.unwritten.clone().map(|name| (Verdict::Wa, Reason::NoOutputFile(name)));
        let ruling = trial.fault(&facts).or(unwritten).map_or_else(Ruling::accept, Ruling::failed);
        let output = (ruling.verdict == Verdict::Ac).then(|| Arc::new(file.into_temp_path()));
        Ok(CaseResult { output, ..Judged::bare(facts, ruling).into_result(trial) })
    }

    fn check(&self, worker: &mut Worker, case: &Case) -> Result<CaseResult> {
        let mut output = open(case.output.as_ref().context("the case has no output to check")?)?;
        let ruling = if self.tools.checkers.is_empty() {
            let mismatch = case.options.rule().check(&open(&case.expected)?, &mut output)?;
            mismatch
                .map_or_else(Ruling::accept, |mismatch| Ruling::new(Verdict::Wa, mismatch.message))
        } else {
            let mut folder = ToolFolder::new(&mut worker.tool, case, output.metadata()?.len())?;
            io::copy(&mut output, &mut folder.create(OUTPUT)?)?;
            folder.check(&self.tools.checkers, self.judging, case)?
        };
        let detail = Detail { staff_message: ruling.staff_message, ..Detail::default() };
        Ok(CaseResult {
            detail: Some(Box::new(detail)),
            ..CaseResult::new(&case.name, ruling.verdict, ruling.reason)
        })
    }
}

fn capture(worker: &mut Worker, trial: &Trial) -> Result<CaseResult> {
    let mut printed = Vec::new();
    let (facts, _) = trial.produce(&mut worker.solution, open(&trial.case.input)?, |output| {
        output.read_to_end(&mut printed)
    })?;
    if facts.overflowed.is_some() {
        printed.truncate(caps::CAPTURED_BYTES as usize);
    }
    let detail = Detail {
        output: text::lossy(&printed),
        stderr: facts.execution.stderr.clone(),
        ..Detail::default()
    };
    let ruling = match fault(&facts, trial.program.limits) {
        None | Some((_, Reason::ExitCode(_))) => Ruling::accept(),
        Some(fault) => Ruling::failed(fault),
    };
    Ok(CaseResult {
        detail: Some(Box::new(detail)),
        ..Judged::bare(facts, ruling).into_result(trial)
    })
}

/// Runs a program for its output alone, which a built-in one gives without a process.
fn run_untimed(
    worker: &mut Worker,
    trial: &Trial,
    consume: &mut dyn FnMut(&mut dyn Read) -> io::Result<()>,
) -> Result<Facts> {
    let Some((solver, part)) = trial.program.built_in else {
        return Ok(trial.produce(&mut worker.solution, open(&trial.case.input)?, consume)?.0);
    };
    let input = fs::read_start(&trial.case.input, caps::SOLVER_INPUT_BYTES as usize)?;
    let (output, stderr, code) = match solver.serve(part, &trial.arguments(), &input) {
        Ok(output) => (output, String::new(), 0),
        Err(complaint) => (String::new(), format!("{complaint:#}"), 2),
    };
    consume(&mut output.as_bytes())?;
    let execution = Execution { exit_code: Some(code), stderr, ..Execution::default() };
    Ok(trial.facts(execution, None))
}

fn validate(worker: &mut Worker, trial: Trial, validator: &Tool) -> Result<CaseResult> {
    let (path, by_name) = (Path::new(&validator.name), &trial.case.options.validator_args);
    let names =
        [path.file_name(), path.file_stem(), None].map(|name| text::name(name.unwrap_or_default()));
    let args = names.iter().find_map(|name| by_name.get(name)).map_or(&[][..], Vec::as_slice);
    let (trial, mut printed) = (Trial { args, ..trial }, Vec::new());
    let facts = run_untimed(worker, &trial, &mut |output| {
        output.take(1024).read_to_end(&mut printed).map(drop)
    })?;
    let passing: &[i32] = match validator.protocol {
        Some(Protocol::Kattis) => &[42],
        Some(_) => &[0],
        None => &[0, 42],
    };
    let (run, name) = (&facts.execution, &validator.name);
    let ruling = match fault(&facts, trial.program.limits) {
        Some((Verdict::Skip, _)) => Ruling::new(Verdict::Skip, ""),
        Some((verdict, how)) if verdict != Verdict::Re || run.stop.is_some() => {
            Ruling::new(Verdict::Je, format!("the validator {name} failed: {how}"))
        }
        _ if run.exit_code.is_some_and(|code| passing.contains(&code)) => Ruling::accept(),
        ending => {
            let said = text::lossy(&printed) + &run.stderr;
            let last_line = said.lines().map(str::trim).rfind(|line| !line.is_empty());
            let ending = ending.map_or(Reason::ExitCode(0), |(_, how)| how).to_string();
            Ruling::new(Verdict::Wa, format!("{name}: {}", last_line.unwrap_or(&ending)))
        }
    };
    Ok(CaseResult::new(&trial.case.name, ruling.verdict, ruling.reason))
}
