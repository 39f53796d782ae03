//! `casejudge stress`

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context as _, Result};

use super::flags::{CaseFlags, RunFlags, SolutionFlags};
use crate::base::model::Exit;
use crate::base::units;
use crate::workflow::{Context, stress};

/// Find a small input on which a solution disagrees with the reference
#[derive(clap::Args)]
#[command(after_help = "Examples:
  casejudge stress -s quick.cpp --reference slow.py --generator gen.py
  casejudge stress cases/castle-defense -s solution.py
  casejudge stress cases/new-game/secret/ends-at-1000.in -s solution.cpp
  casejudge stress cases/new-game -s Main.java --seed 7 --save found.in")]
pub struct Args {
    /// A problem; or one of its inputs that already fails, to start from. Not needed with --reference and --generator
    cases: Option<PathBuf>,

    #[command(flatten)]
    program: SolutionFlags,

    /// A right program to compare with, in place of the problem's own
    #[arg(long, value_name = "PROGRAM")]
    reference: Option<PathBuf>,

    /// A program that prints an input when called with SEED SIZE, in place of the problem's own
    #[arg(long, value_name = "PROGRAM")]
    generator: Option<PathBuf>,

    /// A program that ends with exit code 0 for a valid input, so that inputs can be shrunk
    #[arg(long, value_name = "PROGRAM")]
    validator: Option<PathBuf>,

    /// A testlib checker to judge with, where several outputs are right
    #[arg(long, value_name = "PROGRAM")]
    checker: Option<PathBuf>,

    /// The same seed gives the same result
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,

    /// How many inputs to generate [default: 5000, within the budget]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    runs: Option<u32>,

    /// The time for the search, and again for shrinking [default: 30s, or no limit with --runs]
    #[arg(long, value_name = "TIME", value_parser = units::parse_duration)]
    budget: Option<Duration>,

    /// Keep the input as a new case, with its expected output beside it
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,

    #[command(flatten)]
    limits: CaseFlags,

    #[command(flatten)]
    running: RunFlags,
}

pub fn run(args: &Args, context: &Context) -> Result<Exit> {
    let request = stress::Request {
        selection: args.limits.selection(args.cases.as_slice()),
        machine: args.running.machine(),
        solution: args.program.given()?.context("name the solution to test with -s")?,
        reference: args.reference.clone(),
        generator: args.generator.clone(),
        validator: args.validator.clone(),
        checker: args.checker.clone(),
        seed: args.seed,
        runs: args.runs.map(|runs| runs as usize),
        budget: args.budget,
        save: args.save.clone(),
    };
    stress::run(request, context)
}
