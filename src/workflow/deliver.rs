//! How `grade` and `merge` end: the results folder, the reports and the summary.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Once;

use anyhow::{Context as _, Result, bail, ensure};

use super::similar::{Addition, Background};
use super::{Context, UNSAVED, exit_for};
use crate::base::diagnostic::{Diagnostic, Effect};
use crate::base::model::{Entry, Exit, Grading, Workflow};
use crate::base::text;
use crate::engine::judge::Interrupted;
use crate::marks::remarks::Books;
use crate::marks::{alike, doubts, policy, terms};
use crate::view::results::{self, Enclosures, GradeCommand, ResultsFolder};
use crate::view::{Gradebook, grid, marks, terminal};

/// Waits for any other command that is writing there.
pub fn open(path: &Path, context: &Context) -> Result<ResultsFolder> {
    let told = Once::new();
    ResultsFolder::open(path, &mut || {
        told.call_once(|| {
            context
                .console
                .warn(&format!("waiting for another casejudge to finish with {}", path.display()))
        });
        if context.cancel.is_set() {
            bail!(Interrupted);
        }
        Ok(())
    })
}

/// What goes with a grading into the results.
pub struct Handover<'a> {
    /// With it, the results also say which programs are alike.
    pub similar: Option<&'a Background>,
    pub sheets: &'a [Gradebook],
    /// The sheet of decisions that was read.
    pub adjust: Option<&'a Path>,
    /// Held work is a failure.
    pub strict: bool,
    /// Of a `grade` of the whole class.
    pub command: Option<GradeCommand>,
    /// What this command has to say of its settings and sheets.
    pub notices: Vec<Diagnostic>,
}

pub fn deliver(
    context: &Context,
    mut grading: Grading,
    folder: &mut ResultsFolder,
    mut handover: Handover,
) -> Result<Exit> {
    let (console, notices) = (&context.console, &mut handover.notices);
    if grading.workflow == Workflow::Grade {
        folder.make_room(notices)?;
        mark(&mut grading, folder, notices)?;
    }
    refuse_overwriting(context, &grading, folder)?;
    let similar = Addition::new(&grading, handover.similar, context);
    let enclosures = Enclosures {
        sheets: handover.sheets,
        similar: similar.files(),
        adjust: handover.adjust,
        command: handover.command,
    };
    let written = folder.write(&mut grading, &enclosures, notices);
    let reported = context.outputs.write(console, &grading);
    show(context, &grading, folder, notices);
    let written = reported.and(written).context(UNSAVED)?;
    similar.show(&written, context);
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
    if grading.workflow == Workflow::Grade {
        marks::held(console, &grading);
    }
    let is_held = grading.entries.iter().any(|entry| entry.is_held());
    Ok(match exit_for(&grading) {
        Exit::Passed if handover.strict && is_held => Exit::Failed,
        exit => exit,
    })
}

fn mark(
    grading: &mut Grading,
    folder: &ResultsFolder,
    notices: &mut Vec<Diagnostic>,
) -> Result<()> {
    grading.retract("marking-");
    grading.retract("results-");
    Books::read(folder.path())?.lay_over(grading);
    doubts::drop_disproved(grading);
    terms::apply(grading, folder.earlier.as_ref(), notices);
    (grading.clusters, grading.suspect_cases) = alike::analyse(grading);
    let (notes, withholding): (Vec<_>, Vec<_>) =
        alike::doubts(grading).into_iter().partition(|one| one.effect == Effect::Note);
    notices.extend(notes);
    grading.record(withholding);
    policy::apply(grading);
    Ok(())
}

/// Marks the folder's own grading again and renews all its files, without a word.
pub fn publish(grading: &mut Grading, folder: &ResultsFolder) -> Result<()> {
    let mut notices = Vec::new();
    mark(grading, folder, &mut notices)?;
    let sheets = &folder.exports()?;
    folder.write(grading, &Enclosures { sheets, ..Enclosures::default() }, &mut notices).map(drop)
}

/// Neither a part nor another command's report may take the place of a class's results.
fn refuse_overwriting(context: &Context, grading: &Grading, folder: &ResultsFolder) -> Result<()> {
    let holds_a_class =
        folder.earlier.as_ref().is_some_and(|earlier| earlier.workflow == Workflow::Grade);
    ensure!(
        grading.workflow == Workflow::Grade || !holds_a_class,
        "{} holds the results of a class; choose another --out",
        folder.path().display()
    );
    if !folder.takes(grading) {
        let own: Vec<_> =
            results::own_paths(folder.path()).iter().flat_map(|path| path.canonicalize()).collect();
        for (_, path) in &context.outputs.0 {
            let is_own = path.canonicalize().is_ok_and(|real| own.contains(&real));
            ensure!(
                !is_own,
                "{} is part of earlier results that cover more; write the report elsewhere",
                path.display()
            );
        }
    }
    Ok(())
}

fn show(context: &Context, grading: &Grading, folder: &ResultsFolder, notices: &[Diagnostic]) {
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
    let faults = BTreeSet::from_iter(grading.entries.iter().flat_map(Entry::faults));
    for cause in faults.iter().take(5) {
        console.warn(&format!("JE, so left unmarked: {cause}"));
    }
    // In a class's results, one that withholds is told last, with those whom it still holds.
    let is_told_here = |one: &&Diagnostic| {
        (one.effect == Effect::Note || grading.workflow != Workflow::Grade)
            && !notices.contains(one)
    };
    console.tell_all(
        &Vec::from_iter(grading.diagnostics.iter().filter(is_told_here).cloned()),
        "the page",
    );
    // Those on the gradebook must be read before it is imported, so none of these is cut.
    notices.iter().for_each(|notice| console.tell(notice));
}
