//! `casejudge verify`

use std::path::PathBuf;

use anyhow::{Context as _, Result};

use super::flags::{CaseFlags, ReportFlags, RunFlags};
use super::shard::{self, ShardFlag};
use super::{Context, UNSAVED, session};
use crate::model::{Exit, ReportKind, Shard};
use crate::store::Hasher;
use crate::view::grid;
use crate::view::terminal::Live;
use crate::workflow::verify::Verification;

/// Check a problem itself: its inputs, answers, checker and declared solutions
#[derive(clap::Args)]
#[command(after_help = "Examples:
  casejudge verify
  casejudge verify contest/A.zip --junit verify.xml")]
pub struct Args {
    /// Folders or zips [default: `cases` in config.toml, else ./cases]
    cases: Vec<PathBuf>,

    /// Run a too-slow solution on every case, not only until it times out
    #[arg(long)]
    every_case: bool,

    /// Stop after the first problem that has a fault
    #[arg(long, conflicts_with = "shard")]
    fail_fast: bool,

    #[command(flatten)]
    limits: CaseFlags,

    #[command(flatten)]
    running: RunFlags,

    #[command(flatten)]
    shard: ShardFlag,

    #[command(flatten)]
    pub reports: ReportFlags,
}

pub fn run(args: &Args, context: &Context) -> Result<Exit> {
    let (console, shard) = (&context.console, args.shard.resolve()?);
    let mut session = session::load(&args.cases, &args.limits)?.start(
        &args.running,
        None,
        console,
        &context.cancel,
    )?;
    console.begin(session.suite.problems.len(), "problems built");
    for (done, problem) in session
        .suite
        .problems
        .iter()
        .enumerate()
        .filter(|_| shard.is_none())
    {
        console.advance(done);
        Verification::build(&session.engine, problem);
    }
    session.settle_time_limits()?;
    let (engine, problems) = (&session.engine, &session.suite.problems);
    let mut work = Verification::new(
        engine,
        session.report(ReportKind::Verify),
        shard.unwrap_or(Shard { index: 1, count: 1 }),
    );
    work.every_case = args.every_case;
    let mut live = Live::new(console, true);
    for (at, problem) in problems.iter().enumerate() {
        work.verify(problem, &mut |event| live.hear(event));
        if args.fail_fast && session::exit_for(&work.report) != Exit::Passed {
            work.report.problems.truncate(at + 1);
            break;
        }
    }
    console.end();
    let mut report = work.report;
    report.complete = !context.cancel.is_set();
    report.shard = shard.map(|shard| {
        let names: Vec<_> = problems
            .iter()
            .flat_map(|problem| &problem.solutions)
            .map(|declared| &declared.solution.name)
            .collect();
        shard::info(
            shard,
            engine,
            problems,
            Hasher::new("solutions").value(names).finish().to_string(),
            work.places,
            work.results,
        )
    });
    grid::show(console, &report);
    report
        .warnings
        .iter()
        .for_each(|warning| console.warn(warning));
    grid::summary(console, &report);
    context.outputs.write(console, &report).context(UNSAVED)?;
    Ok(if work.has_breakdown {
        Exit::JudgeError
    } else {
        session::exit_for(&report)
    })
}
