//! `casejudge grade`

use std::path::PathBuf;

use anyhow::Result;

use super::flags::{CaseFlags, ReportFlags, RunFlags, SheetFlags};
use super::shard::ShardFlag;
use super::slurm;
use crate::model::Exit;
use crate::workflow::{Context, grade};

/// Judge a folder or zip of submissions, and write marks, feedback and a page
#[derive(clap::Args)]
#[command(after_help = "Examples:
  casejudge grade submissions.zip --cases cases/castle-defense
  casejudge grade submissions --roster class.csv --dry-run
  casejudge grade download.zip --canvas exported.csv --column 'Homework 3'
  casejudge grade submissions --slurm 8")]
pub struct Args {
    /// A folder or zip with a file, folder or zip per student, or a course platform's download
    submissions: PathBuf,

    /// The cases; may be repeated [default: `cases` in config.toml, else ./cases]
    #[arg(long, value_name = "CASES")]
    cases: Vec<PathBuf>,

    /// Where the results go; {shard} stands for the shard's number
    #[arg(long, value_name = "DIR", default_value = "results")]
    pub out: PathBuf,

    /// A CSV of the class; those who handed in nothing are added as MISSING
    #[arg(long, value_name = "FILE")]
    roster: Option<PathBuf>,

    /// Grade only this student, and keep everyone else's results in --out; may be repeated
    #[arg(long, value_name = "STUDENT", conflicts_with_all = ["shard", "slurm", "gradescope"])]
    only: Vec<String>,

    /// Show who was found and what would be built, and stop
    #[arg(long)]
    dry_run: bool,

    /// Stop judging a submission at its first failing case; the rest then earn nothing
    #[arg(long)]
    fail_fast: bool,

    #[command(flatten)]
    limits: CaseFlags,

    #[command(flatten)]
    pub running: RunFlags,

    #[command(flatten)]
    shard: ShardFlag,

    /// Submit to Slurm: an array of N shards, then a job that merges them
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=10_000), conflicts_with_all = ["shard", "dry_run", "json", "junit", "markdown", "gradescope"])]
    slurm: Option<u16>,

    #[command(flatten)]
    pub sheets: SheetFlags,

    /// Take SUBMISSIONS as one student's files, and write Gradescope's results.json
    #[arg(long, value_name = "FILE", conflicts_with_all = ["roster", "shard"])]
    pub gradescope: Option<PathBuf>,

    #[command(flatten)]
    pub reports: ReportFlags,
}

pub fn run(args: &Args, context: &Context) -> Result<Exit> {
    let shard = args.shard.resolve()?;
    let out = match shard.zip(args.out.to_str()) {
        Some((shard, out)) => out.replace("{shard}", &shard.index.to_string()).into(),
        None => args.out.clone(),
    };
    let request = grade::Request {
        submissions: args.submissions.clone(),
        is_single: args.gradescope.is_some(),
        roster: args.roster.clone(),
        selection: args.limits.selection(&args.cases),
        machine: args.running.machine(),
        out,
        sheets: args.sheets.load()?,
        only: args.only.clone(),
        shard,
        dry_run: args.dry_run,
        fail_fast: args.fail_fast,
    };
    match args.slurm {
        Some(shards) => grade::check(&request, context)
            .and_then(|()| slurm::submit(args, shards, &context.console)),
        None => grade::run(&request, context),
    }
}
