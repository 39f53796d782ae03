//! `casejudge stress`

use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering::SeqCst;
use std::time::{Duration, Instant};

use anyhow::{Context as _, Result, bail, ensure};

use super::flags::{CaseFlags, RunFlags};
use super::session::{self, SolutionFlags};
use super::{Context, Fault, UNSAVED};
use crate::build::Failure;
use crate::model::{Exit, Verdict};
use crate::problem::Problem;
use crate::units::{self, count, show_millis};
use crate::view::Console;
use crate::view::failure::{self, Reader};
use crate::view::style::{self, BOLD, DIM, GOOD, paint};
use crate::workflow::stress::{Finding, Origin, Stress};
use crate::{fs, text};

const PROBLEM_AT_FAULT: Fault = Fault("the problem is at fault, not the solution");

/// Find a small input on which a solution disagrees with the reference
#[derive(clap::Args)]
#[command(after_help = "Examples:
  casejudge stress cases/castle-defense -s solution.py
  casejudge stress cases/new-game/secret/ends-at-1000.in -s solution.cpp
  casejudge stress cases/new-game -s Main.java --seed 7 --save found.in")]
pub struct Args {
    /// A problem; or one of its inputs that already fails, to start from
    cases: Option<PathBuf>,

    #[command(flatten)]
    program: SolutionFlags,

    /// The same seed gives the same result
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,

    /// How many inputs to generate [default: 5000, within the budget]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    runs: Option<u32>,

    /// The time for the search, and again for shrinking [default: 30s, or no limit with --runs]
    #[arg(long, value_name = "TIME", value_parser = units::parse_duration)]
    budget: Option<Duration>,

    /// Keep the input as a new case, with its expected output beside it
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,

    #[command(flatten)]
    limits: CaseFlags,

    #[command(flatten)]
    running: RunFlags,
}

pub fn run(args: &Args, context: &Context) -> Result<Exit> {
    const USUAL_BUDGET: Duration = Duration::from_secs(30);
    let console = &context.console;
    let solution = args
        .program
        .given()?
        .context("name the solution to test with -s")?;
    let (mut loaded, folder) = (
        session::load(args.cases.as_slice(), &args.limits)?,
        fs::temporary_folder()?,
    );
    let [problem] = &loaded.suite.problems[..] else {
        bail!(
            "stress takes one problem; name one of {}",
            text::listed(
                loaded
                    .suite
                    .problems
                    .iter()
                    .map(|problem| problem.origin().display())
            )
        );
    };
    ensure!(
        problem.reference.is_some() || problem.interactor.is_some(),
        "{} has no reference to compare with; set `reference` in its problem.toml",
        problem.origin().display()
    );
    let saved = args
        .save
        .as_ref()
        .map(|input| [input.clone(), problem.expected_for(input)]);
    ensure!(
        saved
            .as_ref()
            .is_none_or(|[input, expected]| input != expected),
        "--save takes the name of an input, such as found.in"
    );
    if let Some(taken) = saved
        .iter()
        .flatten()
        .find(|file| file.metadata().is_ok_and(|meta| meta.len() > 0))
    {
        bail!(
            "{} exists, and --save never overwrites; choose another name",
            taken.display()
        );
    }
    loaded.secrets.push(folder.path().to_owned());
    let mut session = loaded.start(
        &args.running,
        args.program.language.as_ref(),
        console,
        &context.cancel,
    )?;
    session.settle_time_limits()?;
    let (engine, problem) = (&session.engine, &session.suite.problems[0]);
    let built = engine.with_worker(|worker| {
        engine.builder.build(
            &engine.plan(problem, &solution)?,
            problem.limits,
            worker.solution.confined()?,
        )
    });
    let program = match built {
        Ok(program) => program,
        Err(Failure::Judge(cause)) => {
            return Err(anyhow::anyhow!(cause).context(Fault("cannot build the solution")));
        }
        Err(failure) => {
            console.line(format!(
                "{} {}\n{}",
                style::verdict(Verdict::Ce),
                text::visible(&solution.name),
                text::visible_lines(failure.message())
            ));
            return Ok(Exit::Failed);
        }
    };
    let stress = Stress::new(engine, problem, program, folder.path()).context(PROBLEM_AT_FAULT)?;
    let from_case = args
        .cases
        .as_ref()
        .is_some_and(|path| path.is_file() && problem.archive.is_none())
        || !args.limits.filter.is_empty();
    ensure!(
        stress.can_generate() || stress.can_validate(),
        "{} has no generator; set generator = \"gen.py\" in its problem.toml, a program that is called with SEED SIZE",
        problem.origin().display()
    );
    let (runs, started) = (args.runs.unwrap_or(5000) as usize, Instant::now());
    let within = |budget: Option<Duration>, since: Instant, before: usize| {
        console.advance(stress.tried.load(SeqCst) - before);
        budget.is_none_or(|budget| since.elapsed() < budget)
    };
    let budget = args.budget.or(args.runs.is_none().then_some(USUAL_BUDGET));
    console.begin(runs, "inputs");
    let generated = || {
        if stress.can_generate() {
            stress.search(args.seed, runs, &|| within(budget, started, 0))
        } else {
            Ok(None)
        }
    };
    let given = || stress.among_cases(&|| true);
    let order: [&dyn Fn() -> Result<Option<Finding>>; 2] = if from_case {
        [&given, &generated]
    } else {
        [&generated, &given]
    };
    let found = order
        .into_iter()
        .find_map(|look| look().transpose())
        .transpose()
        .context(PROBLEM_AT_FAULT)?;
    let (searched, shrinking) = (stress.tried.load(SeqCst), Instant::now());
    let Some(found) = found else {
        console.end();
        let effort = format!(
            "{} in {}, the problem's own cases included",
            count(searched, "input"),
            show_millis(units::millis(started.elapsed()))
        );
        console.wrapped(format!(
            "{} Tried {effort}, with seed {}. For more, raise --runs or change --seed.",
            paint(GOOD.bold(), "No failing input found."),
            args.seed
        ));
        return Ok(Exit::Passed);
    };
    let (before, budget) = (found.input.len(), args.budget.unwrap_or(USUAL_BUDGET));
    console.begin_open("smaller inputs tried");
    let best = stress.shrink(found, args.seed, &|| {
        within(Some(budget), shrinking, searched)
    });
    console.end();
    let origin = match &best.origin {
        Origin::Generated { seed, size } => format!(
            "Generated with seed {} (generator seed {seed}, size {size})",
            args.seed
        ),
        Origin::Case(name) => format!("From the case {}", text::visible(name)),
    };
    let cut = if shrinking.elapsed() >= budget {
        " before the --budget ran out"
    } else if stress.can_validate() {
        ""
    } else {
        "; a validator would let it shrink further"
    };
    let shrunk = match best.input.len() {
        after if after < before => format!(", and shrunk from {before} to {after} bytes"),
        _ => "; nothing shorter was found".to_owned(),
    };
    show(console, &best);
    console.wrapped(paint(DIM, format!("{origin}{shrunk}{cut}.")));
    if let Some([input, expected]) = &saved {
        fs::write(expected, &best.expected)
            .and_then(|()| fs::write(input, &best.input))
            .context(UNSAVED)?;
    }
    next_steps(
        console,
        problem,
        &best,
        saved.as_ref().map(|[input, _]| &**input),
    );
    Ok(Exit::Failed)
}

fn show(console: &Console, found: &Finding) {
    let (room, mut result) = (console.columns - 12, found.result.clone());
    let block = |bytes: &[u8]| failure::block(&text::excerpt(bytes, 1 << 16), 60, room, false);
    result.name = "on a small input".into();
    let has_diff = result.detail.as_mut().is_some_and(|detail| {
        detail.input.clear();
        detail.difference.is_some()
    });
    console.print(&failure::explain(&result, Reader::Staff, console.columns));
    if !has_diff {
        console.print(&failure::labelled("expected", &block(&found.expected)));
    }
    console.print(&failure::labelled(
        "input",
        &block(&found.input)
            .lines()
            .map(|line| paint(BOLD, line) + "\n")
            .collect::<String>(),
    ));
}

fn next_steps(console: &Console, problem: &Problem, found: &Finding, saved: Option<&Path>) {
    let file = saved.map(|file| text::visible(&text::shell_path(file)).into_owned());
    console.line(paint(
        DIM,
        file.as_ref()
            .map_or("--save FILE keeps it as a case.".into(), |file| {
                format!("Saved as {file}, with its expected output.")
            }),
    ));
    if let Some(solver) = problem.solver() {
        let words = text::lossy(&found.input)
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ");
        let trace = format!("casejudge solve {} --trace", solver.name);
        let command = file.map_or(format!("echo {words} | {trace}"), |file| {
            format!("{trace} < {file}")
        });
        console.line(format!(
            "{}\n  {command}",
            paint(DIM, "To see the right game turn by turn:")
        ));
    }
}
