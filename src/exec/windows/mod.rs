//! Windows. There is no confinement, and no helper: a job object holds each program's processes.

mod cancel;
mod drain;
mod job;
mod line;
pub mod relay;
mod running;

use std::fs::File;
use std::io;
use std::process::ExitCode;

use anyhow::{Result, bail};
use windows_sys::Win32::System::Diagnostics::Debug::{
    SEM_FAILCRITICALERRORS, SEM_NOGPFAULTERRORBOX, SetErrorMode,
};
use windows_sys::Win32::System::SystemInformation::{GlobalMemoryStatusEx, MEMORYSTATUSEX};

pub use cancel::Cancel;
pub use drain::{Drain, pipe};
pub use line::Line;
pub use running::Running;

use super::run::{Launch, TerminalRun};
use crate::base::model::{Limits, LowLimit, Sandbox};

pub const HELPER_ARGUMENT: &str = "__helper";

pub fn serve() -> ExitCode {
    ExitCode::FAILURE
}

pub fn converse(_: &mut Line, _: Launch, _: &File, _: u64) -> Result<TerminalRun> {
    bail!("this case needs a terminal, which casejudge cannot give a program on Windows; use WSL 2")
}

pub fn prepare_process() {
    // SAFETY: the call takes flags. Programs inherit them, so no crash waits for a click.
    unsafe { SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX) };
    crate::base::fs::leftovers::sweep_once(&std::env::temp_dir());
}

pub fn available_memory() -> Option<u64> {
    let mut memory =
        MEMORYSTATUSEX { dwLength: size_of::<MEMORYSTATUSEX>() as u32, ..Default::default() };
    // SAFETY: the call fills in the structure, whose size it is told.
    (unsafe { GlobalMemoryStatusEx(&mut memory) } != 0).then_some(memory.ullAvailPhys)
}

pub fn explain(error: &anyhow::Error) -> String {
    format!("{error:#}")
}

pub fn input_for(_: Sandbox, input: File) -> io::Result<File> {
    Ok(input)
}

pub fn low_limits(_: Limits) -> Vec<LowLimit> {
    Vec::new()
}
