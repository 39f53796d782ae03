//! `casejudge similar`, and the flags that `grade` and `merge` share with it.

use std::path::PathBuf;

use anyhow::Result;

use super::flags::PlatformFlag;
use crate::base::model::Exit;
use crate::view::{Format, Outputs};
use crate::workflow::Context;
use crate::workflow::similar::{self, Background, Request};

/// Rank the pairs of submissions that are most alike
#[derive(clap::Args)]
#[command(after_help = "Examples:
  casejudge similar submissions.zip
  casejudge similar submissions --starter handout --earlier 2025.zip")]
pub struct Args {
    /// A folder or archive of submissions, as for `grade`
    submissions: PathBuf,

    #[command(flatten)]
    background: BackgroundFlags,

    #[command(flatten)]
    platform: PlatformFlag,

    /// A CSV or .xlsx of the class, which may tell its teams
    #[arg(long, value_name = "FILE")]
    roster: Option<PathBuf>,

    /// The teacher's decisions, of which only the teams are used
    #[arg(long, value_name = "FILE")]
    adjust: Option<PathBuf>,

    /// Settings whose [grading] names the sheet of decisions and its columns
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,

    /// Where the page goes [default: similarity, unless --json is given]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,

    /// Write the pairs as JSON; `-` is standard output
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
}

#[derive(clap::Args)]
struct BackgroundFlags {
    /// Code that the students were given, which counts for nothing. May be repeated
    #[arg(long, value_name = "PATH")]
    starter: Vec<PathBuf>,

    /// The submissions of a past year, to compare this class with. May be repeated
    #[arg(long, value_name = "PATH")]
    earlier: Vec<PathBuf>,

    /// Leave out the pairs that score below this, from 0 to 1
    #[arg(long, value_name = "X", value_parser = score)]
    min_score: Option<f64>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Similarity")]
pub struct SimilarFlags {
    /// Also report which programs are alike, in similar.html. It changes no mark
    #[arg(long = "similar")]
    pub is_wanted: bool,

    #[command(flatten)]
    background: BackgroundFlags,
}

fn score(word: &str) -> Result<f64, &'static str> {
    let number = word.parse().ok().filter(|number| (0.0..=1.0).contains(number));
    number.ok_or("give a number from 0 to 1, such as 0.5")
}

impl BackgroundFlags {
    fn load(&self, submissions: Option<&PathBuf>) -> Result<Background> {
        Background::load(
            &self.starter,
            &self.earlier,
            self.min_score.unwrap_or(0.0),
            submissions.map(PathBuf::as_path),
        )
    }
}

impl SimilarFlags {
    pub fn load(&self, submissions: Option<&PathBuf>) -> Result<Option<Background>> {
        let BackgroundFlags { starter, earlier, min_score } = &self.background;
        anyhow::ensure!(
            self.is_wanted || (starter.is_empty() && earlier.is_empty() && min_score.is_none()),
            "--starter, --earlier and --min-score belong to the similarity report; add --similar"
        );
        self.is_wanted.then(|| self.background.load(submissions)).transpose()
    }
}

impl Args {
    pub fn outputs(&self) -> Outputs {
        Outputs(self.json.iter().map(|path| (Format::Json, path.clone())).collect())
    }
}

pub fn run(args: &Args, context: &Context) -> Result<Exit> {
    let default_out = args.json.is_none().then(|| "similarity".into());
    let request = Request {
        submissions: args.submissions.clone(),
        platform: args.platform.stated(),
        roster: args.roster.clone(),
        adjust: args.adjust.clone(),
        config: args.config.clone(),
        background: args.background.load(Some(&args.submissions))?,
        out: args.out.clone().or(default_out),
        json: args.json.clone(),
    };
    similar::run(&request, context)
}
