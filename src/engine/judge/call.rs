//! `mode = "call"`: starts `call.py` on the student's source, in place of that source itself.

use std::io::Read;
use std::sync::Arc;

use anyhow::{Context, Result, bail};

use crate::base::{caps, text};
use crate::compare::CallReport;
use crate::exec::{Command, Execution};
use crate::problem::Case;

const RUNNER: &str = include_str!("call.py");
/// The name in the working folder under which the runner looks for the prelude.
pub const PRELUDE: &str = ".prelude.py";

pub fn command(program: &Command) -> Result<Arc<Command>> {
    let name = program.arguments.first().map(text::name).unwrap_or_default();
    let is_python = ["python", "pypy"].iter().any(|python| name.contains(python));
    let source = (program.arguments.len().checked_sub(1)).filter(|&last| last > 0 && is_python);
    let source = source.context("mode = \"call\" needs a Python source file; name one with -s")?;
    let mut command = program.clone();
    command.arguments.splice(source..source, ["-c".into(), RUNNER.into()]);
    Ok(Arc::new(command))
}

/// Reads the runner's word on the case. What follows it is the report.
pub fn read_opening(output: &mut dyn Read) -> Result<()> {
    let mut first = [0];
    if output.read(&mut first)? == 1 && first == *b"!" {
        let mut cause = Vec::new();
        output.take(caps::TOOL_MESSAGE_BYTES as u64).read_to_end(&mut cause)?;
        bail!("{}", text::lossy(&cause));
    }
    Ok(())
}

/// The runner's first argument. It watches what a call prints and changes only where that may count.
pub fn manner(case: &Case) -> String {
    let expected = std::fs::read(&case.expected).unwrap_or_default();
    let has_effects =
        CallReport::of(&text::decode(&expected)).is_some_and(|call| call.has_effects());
    if has_effects || !case.has_expected { "watch" } else { "call" }.into()
}

/// A report as it is stored as an answer: typed, or as the value prints.
pub fn answer(report: &str, is_typed: bool, run: &mut Execution) -> Result<String> {
    let call = CallReport::of(report).unwrap_or_default();
    if !is_typed {
        return Ok(call.printed().unwrap_or_default());
    }
    call.admit()?;
    if call.throws() {
        run.exit_code = Some(0);
    }
    Ok(call.typed())
}
