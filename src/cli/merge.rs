//! `casejudge merge`

use std::path::PathBuf;

use anyhow::{Context as _, Result};

use super::flags::{ReportFlags, SheetFlags};
use super::{Context, UNSAVED, session};
use crate::model::{Exit, Report, ReportKind, Verdict};
use crate::text;
use crate::view::{Gradebook, ResultsFolder, class, grid, marks, stored, terminal};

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
    let (report, sheets) = (stored::merge(&args.sources)?, args.sheets.load()?);
    deliver(context, report, &ResultsFolder::open(&args.out)?, &sheets)
}

/// Shows a finished report and writes its results folder.
pub fn deliver(
    context: &Context,
    mut report: Report,
    folder: &ResultsFolder,
    sheets: &[Gradebook],
) -> Result<Exit> {
    let console = &context.console;
    if report.command == ReportKind::Grade {
        class::analyse(&mut report);
    }
    let mut warnings = report.warnings.clone();
    let (written, reported) = (
        folder.write(&report, sheets, &mut warnings),
        context.outputs.write(console, &report),
    );
    match report.command {
        ReportKind::Grade => {
            marks::table(console, &report);
            marks::overview(console, &report);
            folder
                .earlier_marks()
                .filter(|_| report.complete)
                .iter()
                .for_each(|earlier| marks::moved(console, &report, earlier));
        }
        ReportKind::Run => terminal::summary(console, &report),
        ReportKind::Verify => {
            grid::show(console, &report);
            grid::summary(console, &report);
        }
    }
    let faults = report
        .results
        .iter()
        .filter(|result| result.verdict == Verdict::Je);
    let mut causes: Vec<&String> = faults
        .filter_map(|result| {
            result.message.as_ref().or(result
                .cases
                .iter()
                .find(|case| case.verdict == Verdict::Je)?
                .message
                .as_ref())
        })
        .collect();
    causes.sort();
    causes.dedup();
    causes
        .iter()
        .take(5)
        .for_each(|cause| console.warn(&format!("JE, so left unmarked: {cause}")));
    // The sheets' warnings are in no file, so none of them is cut.
    let of_sheets = warnings.split_off(report.warnings.len());
    console.warn_all(&warnings, "the page");
    of_sheets.iter().for_each(|warning| console.warn(warning));
    let written = reported.and(written).context(UNSAVED)?;
    let state = if report.complete {
        "Results"
    } else {
        "Interrupted; the same command carries on. Partial results"
    };
    console.wrapped(format!(
        "{state}: {}, with grades.csv and feedback/ beside it.",
        text::visible(&text::name(written.join("index.html")))
    ));
    Ok(session::exit_for(&report))
}
