//! One run of a solution on one input.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::facts::{Facts, fault};
use super::tools::Tools;
use super::worker::Station;
use super::{call, files};
use crate::base::model::{ExitRule, Reason, RunMode, Verdict};
use crate::base::{fs, text};
use crate::system;

use crate::engine::compile::Program;
use crate::exec::{self, Bounds, Execution, Launcher, Stop};
use crate::problem::{Case, Judging};
use crate::source::causes;

/// A program is stopped at this many time limits, so that a narrow miss shows as one.
pub const OVERRUN: f64 = 1.25;

#[derive(Clone, Copy)]
pub struct Trial<'a> {
    pub judging: &'a Judging,
    pub case: &'a Case,
    pub tools: &'a Tools,
    pub program: &'a Program,
    pub args: &'a [String],
    pub overrun: f64,
}

impl Trial<'_> {
    pub(super) fn bounds(&self) -> Bounds {
        let usual = Bounds::from(self.program.limits);
        let cpu = usual.cpu.mul_f64(self.overrun);
        let options = &self.case.options;
        Bounds {
            cpu,
            wall: usual.wall.max(cpu + usual.cpu / 2),
            stderr_bytes: usual.stderr_bytes * if self.looks_for_leaks() { 16 } else { 1 },
            ends_at_wait: options.exit_code == ExitRule::Waiting,
            hides_typing: options.comparison.mode.is_vpl(),
            ..usual
        }
    }

    /// Its standard error is then what it is run for.
    pub(super) fn looks_for_leaks(&self) -> bool {
        let mut settings = self.program.command.environment.iter();
        settings.any(|setting| setting.as_encoded_bytes().starts_with(b"LSAN_OPTIONS="))
    }

    pub(super) fn arguments(&self) -> Vec<String> {
        [self.args, &self.case.options.args].concat()
    }

    /// Puts down the program's own files, and over them those that come with the case.
    pub(super) fn place_files(&self, launcher: &mut Launcher, scratch_bytes: u64) -> Result<()> {
        let (judging, case) = (self.judging, self.case);
        let named = judging.input_file.iter().chain(&judging.output_file);
        let prelude = (judging.prelude.as_ref()).filter(|_| case.options.mode == RunMode::Call);
        if self.program.command.folder.is_some() {
            ensure!(
                !case.uses_files() && named.count() == 0 && prelude.is_none(),
                "this problem gives the program files in a folder of its own; name the program with -s, not after --"
            );
            return Ok(());
        }
        let own = case.scene.files.iter().chain(&case.scene.expected_files);
        let reserved = named.chain(own.map(|file| &file.name)).map(Path::new);
        let folder = self.program.lay_out(launcher, scratch_bytes, &Vec::from_iter(reserved))?;
        if let Some(prelude) = prelude {
            std::fs::copy(prelude, folder.join(call::PRELUDE))
                .context("cannot copy the prelude")?;
        }
        let shared = case.options.files.as_ref();
        shared
            .map_or(Ok(()), |files| fs::copy_tree(files, &folder, &[]))
            .and_then(|()| files::place(&case.scene.files, &folder))
            .context("cannot copy the case's files")
    }

    /// Runs the solution, and gives its output to `consume`, which need not read it all. That is
    /// the output as an answer is stored: a call's is typed, and prompts that do not count are out.
    pub fn produce<T>(
        &self,
        station: &mut Station,
        input: File,
        consume: impl FnOnce(&mut dyn Read) -> io::Result<T>,
    ) -> Result<(Facts, T)> {
        let (rule, is_compared) = (self.case.options.rule(), self.judging.checkers.is_empty());
        if self.case.answer_file.is_some()
            || !(rule.is_call || (is_compared && rule.forgives_prompts()))
        {
            let (facts, _, consumed) = self.produce_counted(station, input, consume)?;
            return Ok((facts, consumed));
        }
        let (mut facts, _, output) = self.read(station, input)?;
        let answer = match rule.is_call {
            true => {
                let is_typed = is_compared && !rule.selects();
                call::answer(&text::lossy(&output), is_typed, &mut facts.execution)?
            }
            false => rule.answer(&self.dialogues(station, &mut facts, &output, "")?[0]),
        };
        Ok((facts, consume(&mut answer.as_bytes())?))
    }

    pub(super) fn read(&self, station: &mut Station, input: File) -> Result<(Facts, u64, Vec<u8>)> {
        self.produce_counted(station, input, |output| {
            let mut all = Vec::new();
            output.read_to_end(&mut all).map(|_| all)
        })
    }

    /// Gives `consume` the output as it is, and also tells its size.
    pub(super) fn produce_counted<T>(
        &self,
        station: &mut Station,
        mut input: File,
        consume: impl FnOnce(&mut dyn Read) -> io::Result<T>,
    ) -> Result<(Facts, u64, T)> {
        let (judging, case) = (self.judging, self.case);
        let launcher = station.launcher_for(self.program)?;
        let limit = self.program.limits.output_for(case.expected_bytes());
        let answer_file = case.answer_file.as_ref().or(judging.output_file.as_ref());
        let mut bounds = self.bounds();
        bounds.scratch_bytes += judging.input_file.as_ref().map_or(0, |_| case.input_bytes);
        bounds.scratch_bytes += answer_file.map_or(0, |_| limit);
        bounds.scratch_bytes +=
            files::size(&case.scene.files) + files::size(&case.scene.expected_files);
        self.place_files(launcher, bounds.scratch_bytes)?;
        if let Some(name) = &judging.input_file {
            io::copy(&mut input, &mut File::create(launcher.folder().join(name))?)?;
            input = system::nothing()?;
        }
        let mut unwritten = None;
        let mut waits = Vec::new();
        let (execution, bytes, consumed) = match answer_file {
            None => self.run(launcher, input, bounds, limit, &mut waits, consume)?,
            Some(name) => {
                let (execution, printed, ()) =
                    self.run(launcher, input, bounds, limit, &mut waits, |_| Ok(()))?;
                let file = files::open_left(&launcher.folder(), name);
                unwritten = file.is_none().then(|| name.clone());
                let file = file.map_or_else(system::nothing, Ok)?;
                let bytes = printed.max(file.metadata()?.len());
                (execution, bytes, consume(&mut file.take(limit))?)
            }
        };
        let stderr_bytes = if judging.limits_stderr { execution.stderr_bytes } else { 0 };
        let facts = self.facts(execution, (bytes + stderr_bytes > limit).then_some(limit));
        Ok((Facts { unwritten, waits, ..facts }, bytes, consumed))
    }

    /// Starts the program in the case's mode, and waits for its end.
    fn run<T>(
        &self,
        launcher: &mut Launcher,
        input: File,
        bounds: Bounds,
        limit: u64,
        waits: &mut Vec<usize>,
        consume: impl FnOnce(&mut dyn Read) -> io::Result<T>,
    ) -> Result<(Execution, u64, T)> {
        let (mode, mut arguments) = (self.case.options.mode, self.arguments());
        let command = match mode {
            RunMode::Pipe => &self.program.command,
            RunMode::Call => {
                arguments.insert(0, call::manner(self.case));
                &call::command(&self.program.command)?
            }
            RunMode::Terminal => {
                let mut session =
                    launcher.converse(&self.program.command, &arguments, bounds, &input, limit)?;
                if session.execution.stop == Some(Stop::Waiting) {
                    // What follows is its answer to the end of the input.
                    session.text.truncate(session.waits.pop().unwrap_or(usize::MAX));
                } else if self.looks_for_leaks() {
                    let end = session.text.len().saturating_sub(2 * bounds.stderr_bytes);
                    session.execution.stderr = text::lossy(&session.text[end..]);
                }
                *waits = session.waits;
                return Ok((session.execution, session.bytes, consume(&mut &session.text[..])?));
            }
        };
        let stdin = match self.judging.input_file {
            Some(_) => input,
            None => exec::input_for(launcher.level(), input).context("cannot copy the input")?,
        };
        let mut output = launcher.start(command, &arguments, bounds, &stdin, limit)?;
        let opening = match mode {
            RunMode::Call => call::read_opening(&mut output),
            _ => Ok(()),
        };
        let consumed = consume(&mut output)?;
        let (execution, bytes) = output.finish()?;
        opening.map(|()| (execution, bytes, consumed))
    }

    /// Why a run fails whatever it printed, given the exit code that the case asks for.
    pub(super) fn fault(&self, facts: &Facts) -> Option<(Verdict, Reason)> {
        let wanted = self.case.options.exit_code;
        let is_crash = |code| causes::is_crash(code, &facts.execution.stderr);
        let code = match fault(facts, self.program.limits) {
            None if facts.execution.stop == Some(Stop::Waiting) => return None,
            None => 0,
            Some((_, Reason::ExitCode(code)))
                if wanted != ExitRule::default() && !is_crash(code) =>
            {
                code
            }
            other => return other,
        };
        let wrong = || format!("ended with exit code {code}, where {wanted} is expected");
        (!wanted.admits(code)).then(|| (Verdict::Wa, wrong().into()))
    }

    pub(super) fn facts(&self, execution: Execution, overflowed: Option<u64>) -> Facts {
        Facts { execution, overflowed, ..Facts::default() }
    }
}

/// Keeps the start of what is read through it.
pub struct Head<'a> {
    pub inner: &'a mut dyn Read,
    pub start: Vec<u8>,
}

impl Head<'_> {
    /// One byte more than a small output has, so that a larger one shows as such.
    const KEPT: usize = crate::base::caps::WHOLE_OUTPUT_BYTES + 1;

    pub fn finish(mut self) -> io::Result<Vec<u8>> {
        self.inner.take((Self::KEPT - self.start.len()) as u64).read_to_end(&mut self.start)?;
        Ok(self.start)
    }
}

impl Read for Head<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.inner.read(buffer)?;
        self.start.extend_from_slice(&buffer[..read.min(Self::KEPT - self.start.len())]);
        Ok(read)
    }
}
