//! `casejudge merge`

use std::path::PathBuf;

use anyhow::Result;

use super::flags::{ReportFlags, SheetFlags};
use crate::base::model::Exit;
use crate::workflow::Context;
use crate::workflow::grade::merge;

/// Apply a changed policy or decisions to stored results, or join the results of shards
#[derive(clap::Args)]
#[command(after_help = "Examples:
  casejudge merge results --adjust adjust.csv
  casejudge merge shards/1 shards/2 shards/3 --out results
  casejudge merge results --out results --canvas exported.csv")]
pub struct Args {
    /// Results folders, or files made by --json
    #[arg(required = true, value_name = "REPORT")]
    sources: Vec<PathBuf>,

    /// Where the results go [default: results; with --adjust or --config, the one folder that is given]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,

    /// Replace the stored policy with the [grading] of this file and of problem.toml, and read the sheet that it names
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,

    /// Replace the stored decisions with those in this sheet (CSV or .xlsx)
    #[arg(long, value_name = "FILE")]
    adjust: Option<PathBuf>,

    /// Exit with 1 while any work is held
    #[arg(long)]
    strict: bool,

    #[command(flatten)]
    sheets: SheetFlags,

    #[command(flatten)]
    pub reports: ReportFlags,

    #[command(flatten)]
    similar: super::similar::SimilarFlags,
}

pub fn run(args: &Args, context: &Context) -> Result<Exit> {
    let in_place = match &args.sources[..] {
        [only] if only.is_dir() && (args.adjust.is_some() || args.config.is_some()) => Some(only),
        _ => None,
    };
    let request = merge::Request {
        similar: args.similar.load(None)?,
        sources: args.sources.clone(),
        out: args.out.as_ref().or(in_place).cloned().unwrap_or("results".into()),
        sheets: args.sheets.load()?,
        config: args.config.clone(),
        adjust: args.adjust.clone(),
        strict: args.strict,
    };
    merge::run(&request, context)
}
