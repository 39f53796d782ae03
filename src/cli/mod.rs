//! Flags in, exit code out. One file per command.

mod cache;
mod doctor;
mod flags;
mod grade;
mod import;
mod init;
mod kit;
mod list;
mod manual;
mod merge;
mod regen;
mod review;
mod run;

mod shard;
mod similar;
mod slurm;
mod solve;
mod stress;
mod verify;

use std::ffi::OsString;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Result;
use clap::{ColorChoice, Parser, Subcommand};

use crate::base::model::{Exit, signal};
use crate::engine::judge::Interrupted;
use crate::exec::{self, Cancel, probes};
use crate::view::{Console, Outputs};

use crate::workflow::{Context, Fault};

/// Judge programs on cases: one solution, a whole class, or a problem itself
#[derive(Parser)]
#[command(
    name = "casejudge",
    version,
    max_term_width = 100,
    args_override_self = true,
    after_help = "Examples:
  casejudge run solution.py
  casejudge grade download.zip --cases tests
  casejudge init hw && casejudge verify hw

Exit codes: 0 passed, 1 failed, 2 bad flags, settings or cases, 3 judge error, 128+N interrupted"
)]
struct Cli {
    #[command(subcommand)]
    command: Command,

    /// When to use colour
    #[arg(
        long,
        global = true,
        value_name = "WHEN",
        default_value = "auto",
        help_heading = "Display"
    )]
    color: ColorChoice,
}

#[derive(Subcommand)]
enum Command {
    Run(run::Args),
    Grade(grade::Args),
    Review(review::Args),
    Similar(similar::Args),
    Regen(regen::Args),
    Verify(verify::Args),
    Stress(stress::Args),
    Solve(solve::Args),
    Merge(merge::Args),
    Kit(kit::Args),
    List(list::Args),
    Init(init::Args),
    Import(import::Args),
    Doctor(doctor::Args),
    Cache(cache::Args),
    Completions(manual::Completions),
    Man(manual::Pages),
}

/// Runs the command line of this process and returns its exit code.
pub fn main() -> ExitCode {
    let words: Vec<OsString> = std::env::args_os().collect();
    match words.get(1).and_then(|word| word.to_str()) {
        Some(exec::HELPER_ARGUMENT) => return exec::serve(),
        Some(probes::ARGUMENT) => return probes::attempt(&words[2..]),
        _ => {}
    }
    let cli = Cli::parse_from(words);
    match cli.color {
        ColorChoice::Auto => {}
        ColorChoice::Always => anstream::ColorChoice::Always.write_global(),
        ColorChoice::Never => anstream::ColorChoice::Never.write_global(),
    }
    let outputs = match &cli.command {
        Command::Run(args) => args.reports.outputs(args.gradescope.as_ref()),
        Command::Grade(args) => args.reports.outputs(args.gradescope.as_ref()),
        Command::Verify(args) => args.reports.outputs(None),
        Command::Merge(args) => args.reports.outputs(None),
        Command::Similar(args) => args.outputs(),
        // Their standard output is data, and they need no more than that.
        Command::Solve(args) => return plainly(solve::run(args)),
        Command::Completions(args) => return plainly(manual::completions(args)),
        _ => Outputs(Vec::new()),
    };
    env_logger::Builder::new().parse_env("CASEJUDGE_LOG").init();
    let cancel = match Cancel::new() {
        Ok(cancel) => Arc::new(cancel),
        Err(error) => return plainly(Err(error.into())),
    };
    let context = Context { console: Console::new(outputs.uses_stdout()), cancel, outputs };
    let exit = dispatch(&cli.command, &context).unwrap_or_else(|error| {
        context.console.end();
        if !error.is::<Interrupted>() {
            context.console.error(&error);
        }
        if error.is::<Fault>() { Exit::JudgeError } else { Exit::Refused }
    });
    let closed =
        (context.console.is_closed() && context.cancel.is_set()).then_some(signal::PIPE as u8);
    ExitCode::from(context.cancel.signal().or(closed).map_or(exit as u8, |signal| 128 + signal))
}

fn plainly(outcome: Result<Exit>) -> ExitCode {
    ExitCode::from(
        outcome.inspect_err(|error| Console::new(true).error(error)).unwrap_or(Exit::Refused) as u8,
    )
}

fn dispatch(command: &Command, context: &Context) -> Result<Exit> {
    context.outputs.check()?;
    if !matches!(command, Command::List(_) | Command::Cache(_)) {
        context.cancel.catch_signals()?;
    }
    exec::prepare_process();
    let console = &context.console;
    match command {
        Command::Run(args) => run::run(args, context),
        Command::Grade(args) => grade::run(args, context),
        Command::Similar(args) => similar::run(args, context),
        Command::Review(args) => review::run(args, context),
        Command::Regen(args) => regen::run(args, context),
        Command::Verify(args) => verify::run(args, context),
        Command::Stress(args) => stress::run(args, context),
        Command::Merge(args) => merge::run(args, context),
        Command::Kit(args) => kit::run(args, context),
        Command::List(args) => list::run(args, console),
        Command::Init(args) => init::run(args, console),
        Command::Import(args) => import::run(args, context),
        Command::Doctor(args) => doctor::run(args, context),
        Command::Cache(args) => cache::run(args, console),
        Command::Man(args) => manual::pages(args, console),
        Command::Solve(args) => solve::run(args),
        Command::Completions(args) => manual::completions(args),
    }
}
