//! `casejudge verify`

use std::path::PathBuf;

use anyhow::Result;

use super::flags::{CaseFlags, ReportFlags, RunFlags};
use super::shard::ShardFlag;
use crate::base::model::Exit;
use crate::workflow::{Context, verify};

/// Check a problem itself: its inputs, answers, checker and declared solutions
#[derive(clap::Args)]
#[command(after_help = "Examples:
  casejudge verify
  casejudge verify sums -s greedy.cpp
  casejudge verify contest/A.zip --junit verify.xml")]
pub struct Args {
    /// Folders or zips [default: `cases` in config.toml, else . if it is a problem, else ./cases]
    cases: Vec<PathBuf>,

    /// Check this solution alone: a declared one's name, or a file. May be repeated
    #[arg(short, long, value_name = "NAME", conflicts_with = "shard")]
    solution: Vec<String>,

    /// Run a too-slow solution on every case, not only until it times out
    #[arg(long)]
    every_case: bool,

    /// Stop after the first problem that has a fault
    #[arg(long, conflicts_with = "shard")]
    fail_fast: bool,

    #[command(flatten)]
    limits: CaseFlags,

    #[command(flatten)]
    running: RunFlags,

    #[command(flatten)]
    shard: ShardFlag,

    #[command(flatten)]
    pub reports: ReportFlags,
}

pub fn run(args: &Args, context: &Context) -> Result<Exit> {
    let request = verify::Request {
        selection: args.limits.selection(&args.cases),
        machine: args.running.machine(),
        shard: args.shard.resolve()?,
        solutions: args.solution.clone(),
        every_case: args.every_case,
        fail_fast: args.fail_fast,
    };
    verify::run(&request, context)
}
