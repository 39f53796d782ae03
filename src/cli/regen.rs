//! `casejudge regen`

use std::path::PathBuf;

use anyhow::Result;

use super::flags::{CaseFlags, RunFlags, SolutionFlags};
use crate::base::model::Exit;
use crate::workflow::{Context, regen};

/// Make inputs from their generators, and expected outputs from the reference
#[derive(clap::Args)]
#[command(after_help = "Examples:
  casejudge regen --check
  casejudge regen cases/castle-defense --missing
  casejudge regen tests -s model.py")]
pub struct Args {
    /// Folders or input files [default: `cases` in config.toml, else . if it is a problem, else ./cases]
    cases: Vec<PathBuf>,

    #[command(flatten)]
    program: SolutionFlags,

    /// Write nothing; exit 1 if a file is stale or missing
    #[arg(long)]
    check: bool,

    /// Write only the files that do not exist
    #[arg(long)]
    missing: bool,

    /// Also replace answers that regen did not write, keeping a copy
    #[arg(long, conflicts_with_all = ["check", "missing"])]
    force: bool,

    #[command(flatten)]
    limits: CaseFlags,

    #[command(flatten)]
    running: RunFlags,
}

pub fn run(args: &Args, context: &Context) -> Result<Exit> {
    let request = regen::Request {
        selection: args.limits.selection(&args.cases),
        machine: args.running.machine(),
        solution: args.program.given()?,
        aim: regen::Aim { check: args.check, missing: args.missing, force: args.force },
    };
    regen::run(&request, context)
}
