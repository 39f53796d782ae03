//! The grader's side of a run on a terminal.

use std::fs::File;

use anyhow::{Context, Result};

use super::drain::Drain;
use super::line::Line;
use super::running::Running;
use super::terminal::{self, Terminal};
use crate::base::text;
use crate::exec::output::Output;
use crate::exec::run::{Launch, TerminalRun};

pub fn converse(
    line: &mut Line,
    launch: Launch,
    input: &File,
    output_limit: u64,
) -> Result<TerminalRun> {
    let bounds = launch.bounds;
    let terminal = Terminal::open().context("cannot open a terminal")?;
    if bounds.hides_typing {
        terminal.stop_echo()?;
    }
    let Terminal { outer, inner } = terminal;
    let screen = outer.try_clone()?;
    let running = Running::start(line, launch, &[input, &inner, &outer])?;
    drop(inner);
    let mut output = Output::new(running, Drain::new(outer), output_limit);
    let (text, waits) = terminal::record(&mut output, &screen, input)?;
    let (mut execution, bytes) = output.finish()?;
    if execution.stop.is_none() && execution.exit_code != Some(0) {
        // Its last words went to the terminal like the rest.
        let last = text::lossy(&text[text.len().saturating_sub(bounds.stderr_bytes)..]);
        execution.stderr = line.scratch().with_own_names(&last);
    }
    Ok(TerminalRun { execution, text, waits, bytes })
}
