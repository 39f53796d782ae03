//! `casejudge run`

use std::path::PathBuf;

use anyhow::Result;

use super::flags::{CaseFlags, ReportFlags, RunFlags, SolutionFlags};
use super::shard::ShardFlag;
use crate::base::model::Exit;
use crate::workflow::{Context, run, watch};

/// Judge one solution; with none, judge each problem's reference
#[derive(clap::Args)]
#[command(after_help = "Examples:
  casejudge run
  casejudge run solution.py
  casejudge run solution.py --input -
  casejudge run cases/castle-defense -s solution.cpp
  casejudge run tests -s Main.java --time-limit 1s --watch
  casejudge run tests --junit report.xml -- python3 solve.py")]
pub struct Args {
    /// Folders, zips or input files; a source file among them is the solution [default: `cases` in config.toml, else . if it is a problem, else ./cases]
    cases: Vec<PathBuf>,

    #[command(flatten)]
    program: SolutionFlags,

    /// Run the program on this input, or on typed text for -, and show its output; no case is needed
    #[arg(long, value_name = "FILE", allow_hyphen_values = true,
          conflicts_with_all = ["checker", "watch", "shard", "json", "junit", "markdown", "gradescope"])]
    input: Option<PathBuf>,

    /// A testlib checker to judge with, where several outputs are right
    #[arg(long, value_name = "PROGRAM")]
    checker: Option<PathBuf>,

    /// Stop at the first case that fails
    #[arg(long)]
    fail_fast: bool,

    /// Run again whenever the solution or the cases are saved, failing cases first
    #[arg(short, long, conflicts_with = "shard")]
    watch: bool,

    /// Explain every failure, not only the first few, and show passing cases' standard error
    #[arg(short, long)]
    verbose: bool,

    /// Leave out the line for each case
    #[arg(short, long)]
    quiet: bool,

    #[command(flatten)]
    limits: CaseFlags,

    #[command(flatten)]
    running: RunFlags,

    #[command(flatten)]
    shard: ShardFlag,

    #[command(flatten)]
    pub reports: ReportFlags,

    /// Write Gradescope's results.json
    #[arg(long, value_name = "FILE")]
    pub gradescope: Option<PathBuf>,
}

pub fn run(args: &Args, context: &Context) -> Result<Exit> {
    let (mut cases, mut solution) = (args.cases.clone(), args.program.given()?);
    let bare = args.limits.selection(&[]);
    let is_positional = solution.is_none();
    if is_positional {
        solution = run::take_solution(&mut cases, &bare)?;
    }
    if let Some(given) = solution.as_ref().filter(|_| cases.is_empty()) {
        match run::cases_for(given, is_positional, &bare) {
            Err(_) if args.input.is_some() => {}
            found => cases.extend(found?),
        }
    }
    let request = run::Request {
        selection: args.limits.selection(&cases),
        machine: args.running.machine(),
        solution,
        shard: args.shard.resolve()?,
        checker: args.checker.clone(),
        fail_fast: args.fail_fast,
        verbose: args.verbose,
        quiet: args.quiet,
    };
    match &args.input {
        Some(input) => run::input::run(request, input, context),
        None if args.watch => watch::run(&request, context),
        None => run::run(&request, context),
    }
}
