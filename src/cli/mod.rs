//! Flags in, exit code out. One file per command.

mod solve;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::model::Exit;
use crate::text;

/// Judge programs on input and expected-output cases.
#[derive(Parser)]
#[command(name = "casejudge", version, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Solve(solve::Args),
}

/// Runs the command line of this process and returns its exit code.
pub fn main() -> ExitCode {
    let outcome = dispatch(Cli::parse().command);
    let exit = outcome.unwrap_or_else(|error| {
        anstream::eprintln!("error: {}", text::visible_lines(&format!("{error:#}")));
        Exit::Refused
    });
    ExitCode::from(exit as u8)
}

fn dispatch(command: Command) -> anyhow::Result<Exit> {
    match command {
        Command::Solve(args) => solve::run(&args),
    }
}
