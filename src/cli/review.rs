//! `casejudge review`

use std::path::PathBuf;

use anyhow::Result;

use crate::base::model::Exit;
use crate::workflow::{Context, review};

/// Mark by hand in the results page: remarks on lines, held work, extensions and overrides
#[derive(clap::Args)]
#[command(after_help = "Examples:
  casejudge review
  casejudge review lab3/results --port 8123 --no-open")]
pub struct Args {
    /// The results folder that `grade` wrote
    #[arg(default_value = "results")]
    results: PathBuf,

    /// The port on this machine [default: any free one]
    #[arg(long, value_name = "N")]
    port: Option<u16>,

    /// Only print the address, and open no browser
    #[arg(long)]
    no_open: bool,
}

pub fn run(args: &Args, context: &Context) -> Result<Exit> {
    review::run(&args.results, args.port.unwrap_or(0), !args.no_open, context)
}
