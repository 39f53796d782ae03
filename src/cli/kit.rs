//! `casejudge kit`

use std::path::PathBuf;

use anyhow::Result;

use super::flags::{CaseFlags, RunFlags};
use crate::base::model::Exit;
use crate::workflow::session::Selection;
use crate::workflow::{Context, kit};

/// Write a folder for students to check their work with: nothing hidden, and no solution
#[derive(clap::Args)]
#[command(after_help = "Examples:
  casejudge kit cases/castle-defense --out kit
  casejudge kit exercises --each-folder --out week-3")]
pub struct Args {
    /// The cases [default: `cases` in config.toml, else . if it is a problem, else ./cases]
    cases: Vec<PathBuf>,

    /// Where the kit goes: a new folder, or an earlier kit
    #[arg(long, value_name = "DIR", default_value = "kit")]
    out: PathBuf,

    /// Put the casejudge binaries in DIR into the kit, so that students need only run `check`
    #[arg(long, value_name = "DIR")]
    binaries: Option<PathBuf>,

    /// Take each subfolder of CASES as a problem, not as a group of cases
    #[arg(long)]
    each_folder: bool,

    #[command(flatten)]
    limits: CaseFlags,

    #[command(flatten)]
    machine: RunFlags,
}

pub fn run(args: &Args, context: &Context) -> Result<Exit> {
    let selection =
        Selection { each_folder: args.each_folder, ..args.limits.selection(&args.cases) };
    kit::run(&selection, &args.machine.machine(), &args.out, args.binaries.as_deref(), context)
}
