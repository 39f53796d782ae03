//! `casejudge solve`

use std::io::{self, IsTerminal, Read, Write};

use anyhow::{Context, Result, ensure};

use crate::base::caps::SOLVER_INPUT_BYTES;
use crate::base::model::Exit;
use crate::base::units::show_size;
use crate::problem::solvers;

/// Run a built-in solver on standard input
#[derive(clap::Args)]
#[command(after_help = "Examples:
  casejudge solve castle-defense < cases/castle-defense/sample/1.in
  casejudge solve new-game-2 --trace < cases/new-game-2/sample/5.in | less")]
pub struct Args {
    #[arg(help = names())]
    name: String,

    /// Draw the game turn by turn before the answer
    #[arg(long)]
    trace: bool,
}

fn names() -> String {
    let names: Vec<&str> = solvers::all().iter().map(|solver| solver.name).collect();
    format!("The problem: {}", names.join(", "))
}

pub fn run(args: &Args) -> Result<Exit> {
    let solver = solvers::find(&args.name)?;
    let input = read_input()?;
    let invalid = || format!("standard input is not a valid {} input", solver.title);
    let answer = solver.solve(&input).with_context(invalid)?;
    let drawing = if args.trace { solver.trace(&input)? } else { String::new() };
    match anstream::stdout().write_all((drawing + &answer).as_bytes()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(error).context("cannot write to standard output")
        }
        _ => Ok(Exit::Passed),
    }
}

fn read_input() -> Result<Vec<u8>> {
    if io::stdin().is_terminal() {
        anstream::eprintln!("Type or paste the input, then press Ctrl-D on a line of its own.");
    }
    let mut input = Vec::new();
    io::stdin()
        .take(SOLVER_INPUT_BYTES + 1)
        .read_to_end(&mut input)
        .context("cannot read standard input")?;
    ensure!(
        input.len() as u64 <= SOLVER_INPUT_BYTES,
        "standard input is larger than {}, and no valid input is; check that it is the right file",
        show_size(SOLVER_INPUT_BYTES)
    );
    Ok(input)
}
