//! Runs the problem's own programs: checkers, validators and generators.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::facts::{Facts, fault};
use super::protocol::{self, Ruling};
use super::trial::open;
use super::{Seat, Trial};
use crate::build::Program;
use crate::exec::{self, Bounds, Execution, Launcher, Stop};
use crate::model::{Protocol, Verdict};
use crate::problem::{Case, Problem, Tool};
use crate::{caps, fs, text};

/// Names in a checker's working folder.
pub const INPUT: &str = "case.in";
pub const ANSWER: &str = "case.ans";
pub const OUTPUT: &str = "program.out";
pub const FEEDBACK: &str = "feedback/";

/// What judging needs of a problem, built.
#[derive(Clone, Default)]
pub struct Tools {
    pub checkers: Vec<Built>,
    pub interactor: Option<Built>,
}

#[derive(Clone)]
pub struct Built {
    pub tool: Tool,
    pub program: Program,
}

/// Returned in place of a ruling when the work is interrupted.
#[derive(Debug)]
pub struct Interrupted;

impl std::fmt::Display for Interrupted {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("interrupted")
    }
}

impl std::error::Error for Interrupted {}

/// A checker's working folder, which lasts from one pass to the next.
pub struct Desk<'a> {
    pub launcher: &'a mut Launcher,
    pub folder: PathBuf,
    bytes: u64,
}

impl<'a> Desk<'a> {
    pub fn new(seat: &'a mut Seat, case: &Case, output_limit: u64) -> Result<Self> {
        let expected_bytes = case.expected.metadata().map_or(0, |meta| meta.len());
        // In whole steps, so that the space is seldom resized.
        let bytes = (case.input_bytes + expected_bytes + output_limit)
            .next_multiple_of(caps::SCRATCH_BYTES)
            + caps::SCRATCH_BYTES;
        let launcher = seat.confined()?;
        let folder = launcher.prepare(bytes)?;
        case.options
            .files
            .iter()
            .try_for_each(|files| fs::copy_tree(files, &folder, &[]))?;
        std::fs::create_dir(folder.join(FEEDBACK))?;
        io::copy(
            &mut open(&case.input)?,
            &mut File::create(folder.join(INPUT))?,
        )?;
        let mut answer = File::create(folder.join(ANSWER))?;
        if case.has_expected {
            let mut clean = encoding_rs_io::DecodeReaderBytesBuilder::new();
            io::copy(
                &mut clean
                    .utf8_passthru(true)
                    .strip_bom(true)
                    .build(open(&case.expected)?),
                &mut answer,
            )?;
        }
        Ok(Self {
            launcher,
            folder,
            bytes,
        })
    }

    /// The bounds for a tool that is to find the folder as it is now.
    pub fn keep_for(&mut self, built: &Built) -> Bounds {
        self.launcher.keep();
        Bounds {
            scratch_bytes: self.bytes,
            ..Bounds::from(built.program.limits)
        }
    }

    pub fn file(&self, name: &str) -> Result<File> {
        fs::open_plain(&self.folder.join(name))
            .with_context(|| format!("the checker's file {name} is gone"))
    }

    /// A new file, whatever a tool has left under that name.
    pub fn create(&self, name: &str) -> io::Result<File> {
        let _ = std::fs::remove_file(self.folder.join(name));
        File::create_new(self.folder.join(name))
    }

    /// Asks each checker about the output in the folder, until one rejects it.
    pub fn check(&mut self, trial: &Trial) -> Result<Ruling> {
        let mut ruling = Ruling::accept();
        for built in &trial.tools.checkers {
            let (files, stdin) = match built.tool.protocol {
                Some(Protocol::Testlib) => ([INPUT, OUTPUT, ANSWER], File::open("/dev/null")?),
                Some(Protocol::Cms) => ([INPUT, ANSWER, OUTPUT], File::open("/dev/null")?),
                _ => ([INPUT, ANSWER, FEEDBACK], self.file(OUTPUT)?),
            };
            let bounds = self.keep_for(built);
            let (execution, printed) = capture(
                self.launcher,
                &built.program,
                &arguments(&files, trial.case),
                bounds,
                &stdin,
                4096,
            )?;
            ruling = protocol::read(built, "checker", trial, &execution, &printed, &self.folder)?;
            if ruling.verdict != Verdict::Ac {
                break;
            }
        }
        Ok(ruling)
    }
}

pub fn arguments(files: &[&str], case: &Case) -> Vec<String> {
    let files = files.iter().map(|name| format!("{}/{name}", exec::SCRATCH));
    files
        .chain(case.options.checker_args.iter().cloned())
        .collect()
}

/// Runs a tool, and returns the first `keep` bytes that it printed.
fn capture(
    launcher: &mut Launcher,
    program: &Program,
    arguments: &[String],
    bounds: Bounds,
    stdin: &File,
    keep: u64,
) -> Result<(Execution, Vec<u8>)> {
    let mut output = launcher.start(
        &program.command,
        arguments,
        bounds,
        stdin,
        caps::SCRATCH_BYTES,
    )?;
    let mut printed = Vec::new();
    output.by_ref().take(keep).read_to_end(&mut printed)?;
    let execution = output.finish()?.0;
    if execution.stop == Some(Stop::Cancelled) {
        bail!(Interrupted);
    }
    Ok((execution, printed))
}

/// The first complaint about an input, from the built-in solver or from a validator.
pub fn validate(
    seat: &mut Seat,
    problem: &Problem,
    validators: &[Built],
    case: &Case,
) -> Result<Option<String>> {
    if let Some(solver) = problem.solver()
        && let Err(complaint) = solver.validate(&fs::read_start(
            &case.input,
            caps::SOLVER_INPUT_BYTES as usize,
        )?)
    {
        return Ok(Some(format!("{complaint:#}")));
    }
    validators
        .iter()
        .find_map(|validator| validator.validate(seat, case).transpose())
        .transpose()
}

impl Built {
    /// How it failed, if it did not end by itself within its limits.
    pub fn breakdown(&self, execution: &Execution) -> Option<String> {
        let ended = Execution {
            exit_code: execution.exit_code.map(|_| 0),
            ..execution.clone()
        };
        fault(
            &Facts {
                execution: ended,
                overflowed: None,
            },
            self.program.limits,
        )
        .map(|(_, how)| how)
    }

    /// Runs an input validator. Returns its complaint, if it has one.
    fn validate(&self, seat: &mut Seat, case: &Case) -> Result<Option<String>> {
        let (launcher, bounds, options) = (
            seat.confined()?,
            Bounds::from(self.program.limits),
            &case.options,
        );
        let folder = launcher.prepare(bounds.scratch_bytes)?;
        options
            .files
            .iter()
            .try_for_each(|files| fs::copy_tree(files, &folder, &[]))?;
        let path = Path::new(&self.tool.name);
        let names =
            [path.file_name(), path.file_stem()].map(|name| text::name(name.unwrap_or_default()));
        let own = names
            .iter()
            .map(String::as_str)
            .chain([""])
            .find_map(|name| options.validator_args.get(name));
        let arguments = [own.map_or(&[][..], Vec::as_slice), &options.args].concat();
        let stdin = exec::input_for(launcher.level(), open(&case.input)?)?;
        let (execution, printed) =
            capture(launcher, &self.program, &arguments, bounds, &stdin, 1024)?;
        if execution.stop.is_some() {
            bail!(
                "the validator {} failed: {}",
                self.tool.name,
                self.breakdown(&execution).unwrap_or_default()
            );
        }
        let passing: &[i32] = match self.tool.protocol {
            Some(Protocol::Kattis) => &[42],
            Some(_) => &[0],
            None => &[0, 42],
        };
        let said = text::lossy(&printed) + &execution.stderr;
        let ending = || {
            self.breakdown(&execution)
                .unwrap_or(format!("exit code {}", execution.exit_code.unwrap_or(0)))
        };
        let complaint = || {
            said.lines()
                .rfind(|line| !line.trim().is_empty())
                .map_or_else(ending, str::to_owned)
        };
        Ok(execution
            .exit_code
            .is_none_or(|code| !passing.contains(&code))
            .then(|| format!("{}: {}", self.tool.name, complaint().trim())))
    }

    pub fn generate(&self, seat: &mut Seat, seed: u64, size: usize) -> Result<Vec<u8>> {
        let (arguments, limits) = ([seed.to_string(), size.to_string()], self.program.limits);
        let limit = caps::GENERATED_INPUT_BYTES;
        let (execution, input) = capture(
            seat.confined()?,
            &self.program,
            &arguments,
            limits.into(),
            &File::open("/dev/null")?,
            limit + 1,
        )?;
        let facts = Facts {
            execution,
            overflowed: (input.len() as u64 > limit).then_some(limit),
        };
        if let Some((_, how)) = fault(&facts, limits) {
            bail!(
                "the generator {} failed for seed {seed} and size {size}: {how}\n{}",
                self.tool.name,
                facts.execution.stderr.trim_end()
            );
        }
        Ok(input)
    }
}
