//! `casejudge merge`

use std::path::PathBuf;

use anyhow::Result;

use super::flags::{ReportFlags, SheetFlags};
use crate::model::Exit;
use crate::workflow::{Context, deliver};

/// Join the results of shards, or render a stored report again
#[derive(clap::Args)]
#[command(after_help = "Examples:
  casejudge merge shards/1 shards/2 shards/3 --out results
  casejudge merge results --out results --canvas exported.csv")]
pub struct Args {
    /// Results folders, or files made by --json
    #[arg(required = true, value_name = "REPORT")]
    sources: Vec<PathBuf>,

    /// Where the results go
    #[arg(long, value_name = "DIR", default_value = "results")]
    out: PathBuf,

    #[command(flatten)]
    sheets: SheetFlags,

    #[command(flatten)]
    pub reports: ReportFlags,
}

pub fn run(args: &Args, context: &Context) -> Result<Exit> {
    deliver::merge(&args.sources, &args.out, &args.sheets.load()?, context)
}
