//! The results folder of `grade` and `merge`. Its files change together or not at all.

mod lock;
mod origin;

use std::collections::HashSet;

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use crate::base::diagnostic::Diagnostic;
use crate::base::fs;
use crate::base::fs::batch::{self, Batch};
use crate::base::fs::ledger::Ledger;
use crate::base::model::{Gap, Grading, Workflow};
use crate::marks::report;
use crate::view::gradebook::{returns, template};

use crate::view::{Gradebook, feedback, grades, likeness, page};
use lock::Lock;
pub use origin::Origin;

/// Lists the files that are casejudge's own. No others are ever removed.
const LIST: &str = ".casejudge-files";
/// Where a part goes when more than that is already there.
const PARTIAL: &str = "partial";
const GRADES: &str = "grades.csv";
const MAIN: [&str; 3] = [report::FILE_NAME, GRADES, "index.html"];
const SHEETS: [&str; 2] = ["canvas.csv", "moodle.csv"];

/// What goes into the results besides the grading.
#[derive(Default)]
pub struct Enclosures<'a> {
    pub sheets: &'a [Gradebook],
    pub similar: Vec<(&'static str, Vec<u8>)>,
    /// The sheet of decisions that is in use.
    pub adjust: Option<&'a Path>,
    pub command: Option<Origin>,
}

pub struct ResultsFolder {
    path: PathBuf,
    /// What it holds now, without the cases and the sources.
    pub earlier: Option<Grading>,
    _lock: Lock,
}

impl ResultsFolder {
    /// Fails now, rather than after the grading, if the results could not be written.
    /// While another command writes there, `wait` is called, and may give up with an error.
    pub fn open(path: &Path, wait: &mut dyn FnMut() -> Result<()>) -> Result<Self> {
        let unwritable =
            || format!("cannot write results to {}; choose another --out", path.display());

        let lock = loop {
            match Lock::try_take(path).with_context(unwritable)? {
                Some(lock) => break lock,
                None => wait()?,
            }
            std::thread::sleep(Duration::from_millis(50));
        };
        batch::finish(path)?;
        let mut earlier = report::read(path).ok();
        for name in MAIN.map(|name| path.join(name)) {
            ensure!(
                earlier.is_some() || !name.exists(),
                "{} is not part of results that casejudge can read; move it, or choose another --out",
                name.display()
            );
        }
        for entry in earlier.iter_mut().flat_map(|earlier| &mut earlier.entries) {
            for work in &mut entry.works {
                (work.outcome.cases, work.outcome.sources) = (Vec::new(), Vec::new());
            }
            entry.standing.files = Vec::new();
        }
        Ok(Self { path: path.to_owned(), earlier, _lock: lock })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn origin(&self) -> Option<Origin> {
        Origin::read(&self.path)
    }

    /// The gradebooks that were filled last time, as they were exported.
    pub fn exports(&self) -> Result<Vec<Gradebook>> {
        origin::exports(&self.path)
    }

    /// A part never takes the place of a whole, nor an interrupted grading that of a finished one.
    pub fn takes(&self, grading: &Grading) -> bool {
        self.earlier.as_ref().is_none_or(|earlier| {
            let (old, new) = (&earlier.coverage, &grading.coverage);
            new.is_whole() || old.is_interrupted || !(old.is_whole() || new.is_interrupted)
        })
    }

    /// Returns the folder that was written.
    pub fn write(
        &self,
        grading: &Grading,
        enclosures: &Enclosures,
        notes: &mut Vec<Diagnostic>,
    ) -> Result<PathBuf> {
        let folder = self.path.display();
        if !self.takes(grading) {
            let message = format!(
                "the earlier results in {folder} cover more than this grading, so they stay as they are"
            );
            notes.push(Diagnostic::note("earlier-results-kept", message));
            return Self::open(&self.path.join(PARTIAL), &mut || Ok(()))?
                .write(grading, enclosures, notes);
        }
        self.replace(grading, enclosures, notes).with_context(|| {
            format!(
                "the results are not in {folder}; free some space and give the same command again"
            )
        })?;
        Ok(self.path.clone())
    }

    fn replace(
        &self,
        grading: &Grading,
        enclosures: &Enclosures,
        notes: &mut Vec<Diagnostic>,
    ) -> Result<()> {
        let mut batch = Batch::begin(&self.path, LIST)?;
        let is_listed = self.path.join(LIST).exists();
        if let Some(earlier) = self.earlier.as_ref().filter(|_| !is_listed) {
            // Release 0.1 kept no list, but its report tells what it wrote.
            let parts = (0..earlier.entries.len()).map(page::part_name);
            let names = MAIN.map(PathBuf::from).into_iter().chain(feedback::file_names(earlier));
            batch.ledger.adopt(names.chain(parts), &self.path.join(report::FILE_NAME));
        }
        fs::write_with(&batch.place(report::FILE_NAME)?, |out| report::write(out, grading))?;
        stage(&mut batch, grading, enclosures, notes)?;
        // These come from one command only, and stay until it is given again.
        let stays = |name: &Path| {
            [origin::COMMAND, page::similar::NAME, likeness::JSON_NAME]
                .iter()
                .any(|own| name == *own)
        };
        let has_similar =
            !enclosures.similar.is_empty() || self.path.join(page::similar::NAME).exists();
        page::write(grading, has_similar, &mut |name, text| batch.write(name, text.as_bytes()))?;
        let template = self.path.join(template::FILE_NAME);
        if enclosures
            .adjust
            .is_some_and(|sheet| sheet.canonicalize().ok() == template.canonicalize().ok())
        {
            batch.ledger.forget(template::FILE_NAME);
            let message =
                format!("{} holds your decisions, so it is left as it is", template.display());
            notes.push(
                Diagnostic::note("template-in-use", message)
                    .remedy("move it out of the results to get a fresh one"),
            );
        } else if grading.workflow == Workflow::Grade {
            batch.write(template::FILE_NAME, &template::template(grading)?)?;
        }
        for name in SHEETS
            .iter()
            .filter(|name| self.path.join(name).exists() && !batch.path().join(name).exists())
        {
            let fate = match batch.ledger.names().any(|own| own == *name) {
                true => "held earlier marks, and is removed",
                false if !is_listed && self.earlier.is_some() => {
                    "is not from this grading, so do not import it"
                }
                false => continue,
            };
            let remedy =
                "to fill it again, give `casejudge merge` the results and the exported sheet";
            notes.push(
                Diagnostic::note(
                    "stale-sheet",
                    format!("{} {fate}", self.path.join(name).display()),
                )
                .remedy(remedy),
            );
        }
        for name in batch.ledger.clone().names().filter(|name| !stays(name)) {
            batch.remove(name);
        }
        notes.extend(batch.commit()?);
        clear(&self.path.join(PARTIAL), notes)
    }
}

/// Removes the results in a folder, if it has any.
fn clear(folder: &Path, notes: &mut Vec<Diagnostic>) -> Result<()> {
    if folder.join(LIST).exists() {
        let mut batch = Batch::begin(folder, LIST)?;
        batch.remove_rest();
        notes.extend(batch.commit()?);
        std::fs::remove_file(folder.join(LIST))?;
        let _ = std::fs::remove_dir(folder);
    }
    Ok(())
}

/// The files and subfolders that earlier gradings wrote into a folder.
pub fn own_paths(folder: &Path) -> Vec<PathBuf> {
    let ledger = Ledger::read(folder, LIST);
    let tops = ledger.iter().flat_map(Ledger::names).flat_map(|name| name.iter().next());
    let partial = folder.join(PARTIAL).join(LIST).exists().then_some(PARTIAL.as_ref());
    HashSet::<_>::from_iter(tops.chain(partial)).into_iter().map(|top| folder.join(top)).collect()
}

fn stage(
    batch: &mut Batch,
    grading: &Grading,
    enclosures: &Enclosures,
    notes: &mut Vec<Diagnostic>,
) -> Result<()> {
    let mut sheet = Vec::new();
    grades::write(&mut sheet, grading)?;
    batch.write(GRADES, &sheet)?;
    for (entry, name) in grading.entries.iter().zip(feedback::file_names(grading)) {
        batch.write(name, feedback::for_student(grading, entry).as_bytes())?;
    }
    let gaps = grading.coverage.gaps();
    for sheet in enclosures.sheets {
        // The marks of some students are true marks. Those on some cases are not.
        match gaps.iter().find(|gap| !matches!(gap, Gap::Students(_))) {
            Some(gap) => {
                let message = format!(
                    "{} is not written, since this grading is not whole: {gap}",
                    sheet.file_name()
                );
                notes.push(Diagnostic::note("sheet-not-filled", message));
            }
            None => batch.write(sheet.file_name(), &sheet.fill(grading, notes)?)?,
        }
    }
    if grading.workflow == Workflow::Grade
        && gaps.is_empty()
        && let Some((name, zip)) = returns::zip(grading, notes)?
    {
        batch.write(name, &zip)?;
    }
    for (name, bytes) in &enclosures.similar {
        batch.write(name, bytes)?;
    }
    if let Some(command) = &enclosures.command {
        batch.write(origin::COMMAND, &serde_json::to_vec(command)?)?;
    }
    origin::keep_exports(batch, enclosures.sheets)
}
