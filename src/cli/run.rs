//! `casejudge run`

use std::path::PathBuf;

use anyhow::{Context as _, Result};

use super::flags::{CaseFlags, ReportFlags, RunFlags};
use super::session::{self, Session, SolutionFlags};
use super::shard::{self, ShardFlag};
use super::{Context, UNSAVED};
use crate::engine::{FailFast, Job, Manner};
use crate::model::{Exit, Report, ReportKind, Sandbox, Verdict};
use crate::problem::Suite;
use crate::store::Hasher;
use crate::text;
use crate::view::Console;
use crate::view::style::{DIM, paint};
use crate::view::terminal::{self, Live};

/// Judge one solution; with none, judge each problem's reference
#[derive(clap::Args)]
#[command(after_help = "Examples:
  casejudge run
  casejudge run cases/castle-defense -s solution.cpp
  casejudge run tests -s Main.java --time-limit 1s --watch
  casejudge run tests --junit report.xml -- python3 solve.py")]
pub struct Args {
    /// Folders, zips or input files [default: `cases` in config.toml, else ./cases]
    pub cases: Vec<PathBuf>,

    #[command(flatten)]
    pub program: SolutionFlags,

    /// Stop at the first case that fails
    #[arg(long)]
    fail_fast: bool,

    /// Run again whenever the solution or the cases are saved, failing cases first
    #[arg(short, long, conflicts_with = "shard")]
    pub watch: bool,

    /// Explain every failure, not only the first few
    #[arg(short, long)]
    verbose: bool,

    /// Leave out the line for each case
    #[arg(short, long)]
    quiet: bool,

    #[command(flatten)]
    pub limits: CaseFlags,

    #[command(flatten)]
    running: RunFlags,

    #[command(flatten)]
    shard: ShardFlag,

    #[command(flatten)]
    pub reports: ReportFlags,

    /// Write Gradescope's results.json
    #[arg(long, value_name = "FILE")]
    pub gradescope: Option<PathBuf>,
}

pub fn run(args: &Args, context: &Context) -> Result<Exit> {
    let (session, report) = judge(args, context, &mut |_| {})?;
    conclude(args, context, &session, &report)
}

/// `arrange` may look at the suite, and put its cases in another order.
pub fn judge(
    args: &Args,
    context: &Context,
    arrange: &mut dyn FnMut(&mut Suite),
) -> Result<(Session, Report)> {
    let (console, shard) = (&context.console, args.shard.resolve()?);
    let mut loaded = session::load(&args.cases, &args.limits)?;
    arrange(&mut loaded.suite);
    let solutions = args.program.for_each_problem(&loaded.suite)?;
    console.warn_all(&loaded.suite.warnings, "`casejudge list`");
    let mut session = loaded.start(
        &args.running,
        args.program.language.as_ref(),
        console,
        &context.cancel,
    )?;
    session.settle_time_limits()?;
    let (engine, problems) = (&session.engine, &session.suite.problems);
    let mut jobs: Vec<Job> = problems
        .iter()
        .zip(solutions)
        .map(|(problem, solution)| Job::new(problem, solution))
        .collect();
    let mut dealt = 0;
    for job in &mut jobs {
        job.only = shard.map(|shard| {
            (0..job.problem.cases.len())
                .filter(|at| shard.owns(dealt + at))
                .collect()
        });
        dealt += job.problem.cases.len();
    }
    let manner = Manner {
        reuse: false,
        fail_fast: if args.fail_fast {
            FailFast::All
        } else {
            FailFast::Never
        },
    };
    let (mut report, mut live) = (
        session.report(ReportKind::Run),
        Live::new(console, args.quiet),
    );
    report.results = engine.judge(&jobs, manner, &mut |event| {
        live.hear(event);
        if console.is_closed() && context.outputs.0.is_empty() {
            context.cancel.cancel();
        }
    });
    console.end();
    report.complete = !context.cancel.is_set();
    if !args.program.command.is_empty() {
        report.sandbox = Sandbox::Off;
    }
    for (problem, result) in problems.iter().zip(&mut report.results) {
        engine.add_hints(problem, &mut [result]);
    }
    report.shard = shard.map(|shard| {
        let mut programs = Hasher::new("solutions");
        for job in &jobs {
            let plan = job
                .solution
                .as_ref()
                .and_then(|solution| engine.plan(job.problem, solution).ok());
            match plan
                .as_ref()
                .map(|plan| plan.files())
                .filter(|files| !files.is_empty())
            {
                Some(files) => files.iter().for_each(|file| _ = programs.file(&file.path)),
                None => _ = programs.bytes(&job.result.submission),
            }
        }
        shard::info(
            shard,
            engine,
            problems,
            programs.finish().to_string(),
            (0..jobs.len()).collect(),
            jobs.len(),
        )
    });
    drop(jobs);
    Ok((session, report))
}

pub fn conclude(
    args: &Args,
    context: &Context,
    session: &Session,
    report: &Report,
) -> Result<Exit> {
    terminal::failures(&context.console, report, args.verbose);
    terminal::summary(&context.console, report);
    suggest_stress(&context.console, session, report);
    context
        .outputs
        .write(&context.console, report)
        .context(UNSAVED)?;
    Ok(session::exit_for(report))
}

fn suggest_stress(console: &Console, session: &Session, report: &Report) {
    let mut suggestions = session
        .suite
        .problems
        .iter()
        .zip(&report.results)
        .filter_map(|(problem, result)| {
            let can_shrink = problem.reference.is_some()
                && (problem.solver().is_some()
                    || problem.generator.is_some()
                    || !problem.validators.is_empty());
            let failed = result
                .cases
                .iter()
                .zip(&problem.cases)
                .filter(|(result, _)| {
                    can_shrink && matches!(result.verdict, Verdict::Wa | Verdict::Re)
                });
            let (smallest, _) = failed.min_by_key(|(_, case)| case.input_bytes)?;
            smallest
                .detail
                .as_ref()?
                .rerun
                .strip_prefix("casejudge run")
        });
    if let Some(rest) = suggestions.next() {
        console.line(format!(
            "{}\n  casejudge stress{}",
            paint(DIM, "To shrink a failing input:"),
            text::visible(rest)
        ));
    }
}
