//! Where checkers and interactors run.

use std::fs::File;
use std::io::{self, Read};
use std::path::PathBuf;

use anyhow::{Context, Result};

use super::files::open;
use super::protocol::{self, Ruling};
use super::tools::{ANSWER, Built, FEEDBACK, INPUT, OUTPUT};
use super::worker::Station;
use crate::base::model::{Protocol, Verdict};
use crate::base::{caps, fs};
use crate::exec::{self, Bounds, Launcher};
use crate::problem::{Case, Judging};
use crate::system;

/// A checker's working folder, which lasts from one pass to the next.
pub struct ToolFolder<'a> {
    pub launcher: &'a mut Launcher,
    pub path: PathBuf,
    bytes: u64,
}

impl<'a> ToolFolder<'a> {
    pub fn new(station: &'a mut Station, case: &Case, output_limit: u64) -> Result<Self> {
        // In whole steps, so that the space is seldom resized.
        let bytes = (case.input_bytes + case.expected_bytes() + output_limit)
            .next_multiple_of(caps::SCRATCH_BYTES)
            + caps::SCRATCH_BYTES;
        let launcher = station.confined()?;
        let folder = launcher.prepare(bytes)?;
        case.options.files.iter().try_for_each(|files| fs::copy_tree(files, &folder, &[]))?;
        std::fs::create_dir(folder.join(FEEDBACK))?;
        io::copy(&mut open(&case.input)?, &mut File::create(folder.join(INPUT))?)?;
        let mut answer = File::create(folder.join(ANSWER))?;
        if case.has_expected {
            let mut clean = encoding_rs_io::DecodeReaderBytesBuilder::new();
            io::copy(
                &mut clean.utf8_passthru(true).strip_bom(true).build(open(&case.expected)?),
                &mut answer,
            )?;
        }
        Ok(Self { launcher, path: folder, bytes })
    }

    /// The bounds for a tool that is to find the folder as it is now.
    pub fn keep_for(&mut self, built: &Built) -> Bounds {
        self.launcher.keep();
        Bounds { scratch_bytes: self.bytes, ..Bounds::from(built.program.limits) }
    }

    pub fn file(&self, name: &str) -> Result<File> {
        fs::open_plain(&self.path.join(name))
            .with_context(|| format!("the checker's file {name} is gone"))
    }

    /// A new file, whatever a tool has left under that name.
    pub fn create(&self, name: &str) -> io::Result<File> {
        let _ = std::fs::remove_file(self.path.join(name));
        File::create_new(self.path.join(name))
    }

    /// Asks each checker about the output in the folder, until one rejects it.
    pub fn check(&mut self, checkers: &[Built], judging: &Judging, case: &Case) -> Result<Ruling> {
        let mut ruling = Ruling::accept();
        for built in checkers {
            let (files, stdin) = match built.tool.protocol {
                Some(Protocol::Testlib) => ([INPUT, OUTPUT, ANSWER], system::nothing()?),
                Some(Protocol::Cms) => ([INPUT, ANSWER, OUTPUT], system::nothing()?),
                _ => ([INPUT, ANSWER, FEEDBACK], self.file(OUTPUT)?),
            };
            let bounds = self.keep_for(built);
            let arguments = arguments(&files, case);
            let mut output = self.launcher.start(
                &built.program.as_tool,
                &arguments,
                bounds,
                &stdin,
                caps::SCRATCH_BYTES,
            )?;
            let mut printed = Vec::new();
            output.by_ref().take(4096).read_to_end(&mut printed)?;
            let execution = output.finish()?.0;
            ruling = protocol::read(built, judging, case, &execution, &printed, &self.path)?;
            if ruling.verdict != Verdict::Ac {
                break;
            }
        }
        Ok(ruling)
    }
}

pub fn arguments(files: &[&str], case: &Case) -> Vec<String> {
    let files = files.iter().map(|name| format!("{}/{name}", exec::SCRATCH));
    files.chain(case.options.checker_args.iter().cloned()).collect()
}
