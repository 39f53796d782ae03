//! One run of a solution on one input.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::facts::Facts;
use super::{Station, Tools};
use crate::build::Program;
use crate::exec::{self, Bounds, Launcher};
use crate::problem::{Case, Judging};
use crate::{fs, text};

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

pub fn open(path: &Path) -> Result<File> {
    File::open(path).with_context(|| format!("cannot read {}", path.display()))
}

impl Trial<'_> {
    pub(super) fn bounds(&self) -> Bounds {
        let usual = Bounds::from(self.program.limits);
        let cpu = usual.cpu.mul_f64(self.overrun);
        Bounds {
            cpu,
            wall: usual.wall.max(cpu + usual.cpu / 2),
            ..usual
        }
    }

    pub(super) fn arguments(&self) -> Vec<String> {
        [self.args, &self.case.options.args].concat()
    }

    /// Puts down the files that come with the case.
    pub(super) fn place_files(&self, launcher: &mut Launcher, scratch_bytes: u64) -> Result<()> {
        let (judging, files) = (self.judging, &self.case.options.files);
        if self.program.command.folder.is_some() {
            let uses_files =
                files.is_some() || judging.input_file.is_some() || judging.output_file.is_some();
            ensure!(
                !uses_files,
                "this problem gives the program files in a folder of its own; name the program with -s, not after --"
            );
            return Ok(());
        }
        let folder = launcher.prepare(scratch_bytes)?;
        let named = judging.input_file.iter().chain(&judging.output_file);
        self.program
            .place_files(&folder, &Vec::from_iter(named.map(Path::new)))
            .context("cannot copy the program's own files")?;
        files
            .iter()
            .try_for_each(|files| fs::copy_tree(files, &folder, &[]))
            .context("cannot copy the case's files")
    }

    /// Runs the solution, and gives its output to `consume`, which need not read it all.
    pub fn produce<T>(
        &self,
        station: &mut Station,
        mut input: File,
        consume: impl FnOnce(&mut dyn Read) -> io::Result<T>,
    ) -> Result<(Facts, T)> {
        let (judging, launcher) = (self.judging, station.launcher_for(self.program)?);
        let (limit, mut bounds) = (
            self.program.limits.output_for(self.case.expected_bytes()),
            self.bounds(),
        );
        bounds.scratch_bytes += judging
            .input_file
            .as_ref()
            .map_or(0, |_| self.case.input_bytes);
        bounds.scratch_bytes += judging.output_file.as_ref().map_or(0, |_| limit);
        self.place_files(launcher, bounds.scratch_bytes)?;
        let stdin = match &judging.input_file {
            Some(name) => {
                io::copy(&mut input, &mut File::create(launcher.folder().join(name))?)?;
                File::open("/dev/null")?
            }
            None => exec::input_for(launcher.level(), input).context("cannot copy the input")?,
        };
        let mut output = launcher.start(
            &self.program.command,
            &self.arguments(),
            bounds,
            &stdin,
            limit,
        )?;
        let mut unwritten = None;
        let (execution, bytes, consumed) = match &judging.output_file {
            None => {
                let consumed = consume(&mut output)?;
                let (execution, bytes) = output.finish()?;
                (execution, bytes, consumed)
            }
            Some(name) => {
                let (execution, printed) = output.finish()?;
                let file = fs::open_plain(&launcher.folder().join(name));
                unwritten = file.is_none().then(|| name.clone());
                let file = file.map_or_else(|| File::open("/dev/null"), Ok)?;
                (
                    execution,
                    printed.max(file.metadata()?.len()),
                    consume(&mut file.take(limit))?,
                )
            }
        };
        let counted = bytes
            + if judging.limits_stderr {
                execution.stderr_bytes
            } else {
                0
            };
        let facts = self.facts(execution, (counted > limit).then_some(limit));
        Ok((Facts { unwritten, ..facts }, consumed))
    }

    pub(super) fn facts(&self, mut execution: exec::Execution, overflowed: Option<u64>) -> Facts {
        if let Some(folder) = self
            .program
            .folder
            .as_ref()
            .filter(|_| !execution.stderr.is_empty())
        {
            execution.stderr = execution
                .stderr
                .replace(&(text::name(&folder.path) + "/"), "");
        }
        Facts {
            execution,
            overflowed,
            unwritten: None,
        }
    }
}

/// Keeps the start of what is read through it.
pub struct Head<'a> {
    pub inner: &'a mut dyn Read,
    pub start: Vec<u8>,
}

impl Head<'_> {
    /// One byte more than a small output has, so that a larger one shows as such.
    const KEPT: usize = crate::caps::WHOLE_OUTPUT_BYTES + 1;

    pub fn finish(mut self) -> io::Result<Vec<u8>> {
        self.inner
            .take((Self::KEPT - self.start.len()) as u64)
            .read_to_end(&mut self.start)?;
        Ok(self.start)
    }
}

impl Read for Head<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.inner.read(buffer)?;
        self.start
            .extend_from_slice(&buffer[..read.min(Self::KEPT - self.start.len())]);
        Ok(read)
    }
}
