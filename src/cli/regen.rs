//! `casejudge regen`

use std::path::PathBuf;

use anyhow::Result;

use super::Context;
use super::flags::{CaseFlags, RunFlags};
use super::session::{self, SolutionFlags};
use crate::model::{Exit, Verdict};
use crate::text;
use crate::view::style::{self, BAD, BOLD, CAUTION, GOOD, paint};
use crate::view::{Console, failure};
use crate::workflow::regen::{self, Change, Request};

/// Changes whose diff is shown.
const EXPLAINED: usize = 10;

/// Rewrite expected outputs from the reference
#[derive(clap::Args)]
#[command(after_help = "Examples:
  casejudge regen --check
  casejudge regen cases/castle-defense --missing
  casejudge regen tests -s model.py")]
pub struct Args {
    /// Folders or input files [default: `cases` in config.toml, else ./cases]
    cases: Vec<PathBuf>,

    #[command(flatten)]
    program: SolutionFlags,

    /// Write nothing; exit 1 if a file is stale or missing
    #[arg(long)]
    check: bool,

    /// Write only the expected files that do not exist
    #[arg(long)]
    missing: bool,

    #[command(flatten)]
    limits: CaseFlags,

    #[command(flatten)]
    running: RunFlags,
}

#[derive(Default)]
struct Tally {
    same: usize,
    added: usize,
    replaced: usize,
    failed: Vec<Verdict>,
}

pub fn run(args: &Args, context: &Context) -> Result<Exit> {
    let console = &context.console;
    let loaded = session::load(&args.cases, &args.limits)?;
    let solutions = args.program.for_each_problem(&loaded.suite)?;
    console.warn_all(&loaded.suite.warnings, "`casejudge list`");
    let mut session = loaded.start(
        &args.running,
        args.program.language.as_ref(),
        console,
        &context.cancel,
    )?;
    let mut tally = Tally::default();
    for (problem, solution) in session.suite.problems.iter_mut().zip(solutions) {
        // A limit cannot be derived from answers that may be stale.
        problem
            .timing
            .derive_step_ms
            .inspect(|_| problem.limits.time_ms = crate::caps::DERIVING_SECONDS * 1000);
        console.begin(problem.cases.len(), "cases");
        let changes = regen::regenerate(
            &session.engine,
            problem,
            &solution,
            Request {
                check: args.check,
                missing: args.missing,
            },
            &|done| console.advance(done),
        )?;
        console.end();
        problem
            .cases
            .iter()
            .zip(changes)
            .for_each(|(case, change)| {
                tally.show(
                    console,
                    &text::visible(&text::name(&case.expected)),
                    change,
                    args.check,
                )
            });
    }
    let words = if args.check {
        ["stale", "missing"]
    } else {
        ["rewritten", "added"]
    };
    let failed = if tally.failed.is_empty() {
        String::new()
    } else {
        format!(", {} left untouched after a failed run", tally.failed.len())
    };
    console.wrapped(paint(
        BOLD,
        format!(
            "{} up to date, {} {}, {} {}{failed}.",
            tally.same, tally.replaced, words[0], tally.added, words[1]
        ),
    ));
    Ok(match tally.failed.iter().min() {
        Some(Verdict::Je) => Exit::JudgeError,
        None if !args.check || tally.added + tally.replaced == 0 => Exit::Passed,
        _ => Exit::Failed,
    })
}

impl Tally {
    fn show(&mut self, console: &Console, file: &str, change: Change, check: bool) {
        match change {
            Change::Skipped => {}
            Change::None => self.same += 1,
            Change::Added => {
                self.added += 1;
                console.line(format!(
                    "{} {file}",
                    if check {
                        paint(BAD, "missing  ")
                    } else {
                        paint(GOOD, "added    ")
                    }
                ));
            }
            Change::Replaced(difference) => {
                self.replaced += 1;
                console.line(format!(
                    "{} {file}",
                    if check {
                        paint(BAD, "stale    ")
                    } else {
                        paint(CAUTION, "rewritten")
                    }
                ));
                if self.replaced <= EXPLAINED {
                    console.print(&failure::show_difference(
                        &difference,
                        ["old", "new"],
                        console.columns - 12,
                    ));
                }
            }
            Change::Failed {
                verdict,
                message,
                stderr,
            } => {
                self.failed.push(verdict);
                console.wrapped(format!(
                    "{} {file} is untouched: {}",
                    style::pad(&style::verdict(verdict), 9),
                    text::visible(&message)
                ));
                if self.failed.len() <= EXPLAINED {
                    console.print(&failure::labelled(
                        "stderr",
                        &failure::block(&stderr, 10, console.columns - 12, true),
                    ));
                }
            }
        }
    }
}
