//! `casejudge grade`

use std::path::PathBuf;

use anyhow::Result;

use super::flags::{CaseFlags, PlatformFlag, ReportFlags, RunFlags, SheetFlags};
use super::shard::ShardFlag;
use super::slurm;
use crate::base::fs;
use crate::base::model::Exit;
use crate::view::gradescope;
use crate::workflow::session::Selection;
use crate::workflow::{Context, Fault, grade};

/// Judge a folder or zip of submissions, and write marks, feedback and a page
#[derive(clap::Args)]
#[command(after_help = "Examples:
  casejudge grade submissions.zip --cases cases/castle-defense
  casejudge grade submissions --roster class.csv --dry-run
  casejudge grade download.zip --canvas exported.csv --column 'Homework 3'
  casejudge grade submissions --slurm 8")]
pub struct Args {
    /// A folder or archive with a file, folder or archive per student, or a course platform's download
    submissions: PathBuf,

    /// The cases; may be repeated [default: `cases` in config.toml, else . if it is a problem, else ./cases]
    #[arg(long, value_name = "CASES")]
    cases: Vec<PathBuf>,

    /// Take each subfolder of CASES as a problem, not as a group of cases
    #[arg(long)]
    each_folder: bool,

    #[command(flatten)]
    platform: PlatformFlag,

    /// Where the results go
    #[arg(long, value_name = "DIR", default_value = "results")]
    pub out: PathBuf,

    /// A CSV or .xlsx of the class; those who handed in nothing are added as MISSING
    #[arg(long, value_name = "FILE")]
    roster: Option<PathBuf>,

    /// A CSV or .xlsx of your decisions: teams, extensions, manual points, overrides [default: `adjust` under [grading]]
    #[arg(long, value_name = "FILE")]
    adjust: Option<PathBuf>,

    /// Exit with 1 while any work is held
    #[arg(long)]
    pub strict: bool,

    /// Grade only this student, and keep everyone else's results in --out; may be repeated
    #[arg(long, value_name = "STUDENT", conflicts_with_all = ["shard", "slurm", "gradescope"])]
    only: Vec<String>,

    /// Keep the policy, the decisions and the gradebooks that the results have, as `review` must
    #[arg(long, hide = true, requires = "only")]
    stored_terms: bool,

    /// Show who was found, what would be built and what is still open, and stop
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

    #[command(flatten)]
    similar: super::similar::SimilarFlags,
}

pub fn run(args: &Args, context: &Context) -> Result<Exit> {
    // Gradescope needs its file even when the grading is refused or killed.
    let unfinished = |why: &str| {
        let output = format!(
            "The grader stopped before it could mark your work. That is not your fault: tell your teacher.\n{why}"
        );
        let results = gradescope::without_score(&output);
        let file = args.gradescope.as_ref().filter(|file| *file != "-" && !args.dry_run);
        file.map_or(Ok(()), |file| fs::write(file, results.to_string().as_bytes()))
    };
    unfinished("")?;
    let ended = grade(args, context);
    if let Err(error) = &ended
        && !error.is::<Fault>()
    {
        // Students read this, and the later lines may quote the teacher's code.
        unfinished(error.to_string().lines().next().unwrap_or_default())?;
    }
    ended
}

fn grade(args: &Args, context: &Context) -> Result<Exit> {
    let shard = args.shard.resolve()?;
    anyhow::ensure!(
        !args.similar.is_wanted || (shard.is_none() && args.slurm.is_none()),
        "--similar needs the whole class; give it to `casejudge merge` once the shards are done"
    );
    let out = match shard.zip(args.out.to_str()) {
        Some((shard, out)) => out.replace("{shard}", &shard.index.to_string()).into(),
        None => args.out.clone(),
    };
    let request = grade::Request {
        similar: args.similar.load(Some(&args.submissions))?,
        submissions: args.submissions.clone(),

        roster: args.roster.clone(),
        adjust: args.adjust.clone(),
        platform: args.gradescope.as_ref().map(|_| "gradescope".into()).or(args.platform.stated()),
        strict: args.strict,
        selection: Selection {
            each_folder: args.each_folder,
            ..args.limits.selection(&args.cases)
        },
        machine: args.running.machine(),
        out,
        sheets: args.sheets.load()?,
        only: args.only.clone(),
        keeps_terms: args.stored_terms,
        shard,
        dry_run: args.dry_run,
        fail_fast: args.fail_fast,
    };
    match args.slurm {
        Some(shards) => {
            grade::check(&request, context)?;
            let merging =
                args.sheets.words().into_iter().chain(args.strict.then(|| "--strict".into()));
            slurm::submit(&args.out, args.running.jobs, merging.collect(), shards, &context.console)
        }
        None => grade::run(&request, context),
    }
}
