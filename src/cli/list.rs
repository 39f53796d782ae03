//! `casejudge list`

use std::path::PathBuf;

use anyhow::Result;

use super::flags::CaseFlags;
use crate::base::model::Exit;
use crate::view::{Console, list};
use crate::workflow::verify::lint;

/// Show the cases found and the settings in force
#[derive(clap::Args)]
#[command(after_help = "Examples:
  casejudge list
  casejudge list tests.zip --filter 'sample/*'")]
pub struct Args {
    /// Folders, zips or input files [default: `cases` in config.toml, else . if it is a problem, else ./cases]
    cases: Vec<PathBuf>,

    #[command(flatten)]
    limits: CaseFlags,
}

pub fn run(args: &Args, console: &Console) -> Result<Exit> {
    let suite = args.limits.selection(&args.cases).load()?.set;
    suite.problems.iter().for_each(|problem| list::show(console, problem));
    let hazards = Vec::from_iter(suite.problems.iter().flat_map(lint::input_hazards));
    suite.warnings.iter().chain(&hazards).for_each(|one| console.tell(one));
    Ok(Exit::Passed)
}
