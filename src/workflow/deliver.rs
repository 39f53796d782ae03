//! How `grade` and `merge` end: the results folder, the reports and the summary.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Once;

use anyhow::{Context as _, Result, bail};

use super::{Context, UNSAVED, exit_for};
use crate::judge::Interrupted;
use crate::model::{Exit, Grading, Workflow};
use crate::results::ResultsFolder;
use crate::view::{Gradebook, class, grid, marks, terminal};
use crate::{report, text};

/// Waits for any other command that is writing there.
pub fn open(path: &Path, context: &Context) -> Result<ResultsFolder> {
    let told = Once::new();
    ResultsFolder::open(path, &mut || {
        told.call_once(|| {
            context.console.warn(&format!(
                "waiting for another casejudge to finish with {}",
                path.display()
            ))
        });
        if context.cancel.is_set() {
            bail!(Interrupted);
        }
        Ok(())
    })
}

/// Joins the reports of shards, or renders one report again.
pub fn merge(
    sources: &[PathBuf],
    out: &Path,
    sheets: &[Gradebook],
    context: &Context,
) -> Result<Exit> {
    // A folder that is also a source must not change while it is read. Bad sources make no new one.
    let existing = out.is_dir().then(|| open(out, context)).transpose()?;
    let grading = report::merge(sources)?;
    let folder = existing.map_or_else(|| open(out, context), Ok)?;
    deliver(context, grading, &folder, sheets)
}

pub fn deliver(
    context: &Context,
    mut grading: Grading,
    folder: &ResultsFolder,
    sheets: &[Gradebook],
) -> Result<Exit> {
    let (console, mut notices) = (&context.console, Vec::new());
    if grading.workflow == Workflow::Grade {
        class::analyse(&mut grading);
    }
    let written = folder.write(&grading, sheets, &mut notices);
    let reported = context.outputs.write(console, &grading);
    show(context, &grading, folder);
    // These are in no file, so none of them is cut.
    notices
        .iter()
        .for_each(|notice| console.warn(&notice.to_string()));
    let written = reported.and(written).context(UNSAVED)?;
    let heading = match &grading.coverage {
        coverage if coverage.is_whole() => "Results",
        coverage if coverage.is_interrupted => {
            "Interrupted; the same command carries on. Partial results"
        }
        _ => "Partial results",
    };
    let page = text::name(written.join("index.html"));
    console.wrapped(format!(
        "{heading}: {}, with grades.csv and feedback/ beside it.",
        text::visible(&page)
    ));
    Ok(exit_for(&grading))
}

fn show(context: &Context, grading: &Grading, folder: &ResultsFolder) {
    let console = &context.console;
    match grading.workflow {
        Workflow::Grade => {
            marks::table(console, grading);
            marks::overview(console, grading);
            if let Some(earlier) = &folder.earlier
                && folder.takes(grading)
                && !earlier.coverage.is_interrupted
            {
                marks::moved(console, grading, earlier);
            }
            for gap in grading.coverage.gaps() {
                console.warn(&format!("these marks are not the whole: {gap}"));
            }
        }
        Workflow::Run => terminal::summary(console, grading),
        Workflow::Verify => {
            grid::show(console, grading);
            grid::summary(console, grading);
        }
    }
    let faults: BTreeSet<String> = grading
        .works()
        .filter_map(|(_, work)| work.outcome.fault())
        .collect();
    for cause in faults.iter().take(5) {
        console.warn(&format!("JE, so left unmarked: {cause}"));
    }
    console.warn_all(&grading.warnings, "the page");
}
