//! The results folder of `grade` and `merge`. Its files change together or not at all.

mod lock;
mod origin;
mod shelf;

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use crate::base::diagnostic::Diagnostic;
use crate::base::fs;
use crate::base::fs::batch::{self, Batch};

use crate::base::model::{Entry, Gap, Grading, ProblemId, Workflow};
use crate::class::platform;
use crate::marks::assignment::{self, HandIns};
use crate::marks::report;
use crate::view::gradebook::{returns, template};

use crate::view::{Gradebook, feedback, grades, likeness, page};
use lock::Lock;
pub use origin::GradeCommand;
pub use shelf::own_paths;
use shelf::{LIST, PARTIAL};

const GRADES: &str = "grades.csv";
const MAIN: [&str; 3] = [report::FILE_NAME, GRADES, "index.html"];

/// What goes into the results besides the grading.
#[derive(Default)]
pub struct Enclosures<'a> {
    pub sheets: &'a [Gradebook],
    pub similar: Vec<(&'static str, Vec<u8>)>,
    /// The sheet of decisions that is in use.
    pub adjust: Option<&'a Path>,
    pub command: Option<GradeCommand>,
}

pub struct ResultsFolder {
    path: PathBuf,
    /// The last results of the assignment, without the cases and the sources.
    pub earlier: Option<Grading>,
    /// Where those lie, unless they are of other students.
    pub home: Option<PathBuf>,
    /// The results of other assignments, in this folder and beside it.
    pub others: Vec<Grading>,
    /// The problem whose results must leave to make room.
    leaving: Option<ProblemId>,
    /// Those results hold decisions, and differ from this grading only in their cases.
    pub may_be_own: bool,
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
        let earlier = shelf::outline(path);
        for name in MAIN.map(|name| path.join(name)) {
            ensure!(
                earlier.is_some() || !name.exists(),
                "{} is not part of results that casejudge can read; move it, or choose another --out",
                name.display()
            );
        }
        let home = earlier.as_ref().map(|_| path.to_owned());
        Ok(Self {
            path: path.to_owned(),
            earlier,
            home,
            others: Vec::new(),
            leaving: None,
            may_be_own: false,
            _lock: lock,
        })
    }

    /// Finds the last results of the grading's assignment, and gives it their name. Nothing moves yet.
    pub fn turn_to(&mut self, grading: &mut Grading, hand_ins: &HandIns, looks_around: bool) {
        let is_same = |old: &Grading| {
            assignment::is_same(old, grading, hand_ins)
                || (!old.assignment.is_empty()
                    && old.assignment == grading.assignment
                    && old.basis == grading.basis)
        };
        let is_own = |old: &Grading| {
            is_same(old) && old.entries.iter().any(|entry| hand_ins.contains_key(&entry.name))
        };
        let shown = self.earlier.take_if(|shown| shown.workflow == Workflow::Grade);
        let mut places = Vec::from_iter(
            shelf::shelved(&self.path)
                .filter(|_| looks_around || !shown.as_ref().is_some_and(is_own)),
        );
        let inside = places.len();
        if looks_around && let Ok(real) = self.path.canonicalize() {
            places.extend(shelf::below(fs::parent(&real)).filter(|beside| *beside != real));
        }
        let read = places.into_iter().enumerate().filter_map(|(at, place)| {
            Some((shelf::outline(&place)?, (at < inside).then_some(place)))
        });
        self.leaving = shown.iter().find_map(|shown| Some(shown.problems.first()?.name.clone()));
        self.may_be_own = shown.iter().any(|old| {
            let is_decided = |entry: &Entry| !entry.standing.adjustment.is_empty();
            !is_same(old)
                && assignment::likeness(old, grading, hand_ins) == (true, Some(true))
                && old.entries.iter().any(is_decided)
        });
        let known = shown.map(|shown| (shown, Some(self.path.clone()))).into_iter().chain(read);
        let (mut same, others): (Vec<_>, Vec<_>) = known
            .filter(|(old, _)| old.workflow == Workflow::Grade)
            .partition(|(old, _)| is_same(old));
        same.sort_by_key(|(old, place)| (place.is_none(), !is_own(old)));
        let home = same.first().filter(|(old, _)| is_own(old)).and_then(|(_, place)| place.clone());
        self.others = others.into_iter().map(|(old, _)| old).collect();
        for other in self.others.iter_mut().filter(|other| other.assignment.is_empty()) {
            other.assignment = assignment::name(other);
        }
        let stored = same
            .iter()
            .map(|(old, _)| &old.assignment)
            .chain([&grading.assignment])
            .find(|name| !name.is_empty());
        let mut name = stored.cloned().unwrap_or_else(|| assignment::name(grading));
        while same.is_empty() && self.others.iter().any(|other| other.assignment == name) {
            name.push('0');
        }
        grading.assignment = name;
        self.leaving.take_if(|_| home.as_ref() == Some(&self.path));
        self.home = home;
        self.earlier = same
            .into_iter()
            .next()
            .filter(|(_, place)| place.is_some())
            .map(|(old, _)| old)
            .or(self.earlier.take());
    }

    /// Shelves the results of another assignment, and fetches this one's from the shelf.
    pub fn make_room(&mut self, notes: &mut Vec<Diagnostic>) -> Result<()> {
        let unmoved = || format!("cannot move the earlier results in {}", self.path.display());
        if let Some(problem) = self.leaving.take() {
            let place = shelf::place_for(&self.path, &problem);
            shelf::carry(&self.path, &place).with_context(unmoved)?;
            let message =
                format!("the earlier results, of {problem}, are kept in {}", place.display());
            notes.push(Diagnostic::note("results-shelved", message).file(&place));
            self.earlier.take_if(|_| self.home.is_none());
        }
        if let Some(home) = self.home.take_if(|home| *home != self.path) {
            shelf::carry(&home, &self.path).with_context(unmoved)?;
            let _ = std::fs::remove_dir(home);
        }
        Ok(())
    }

    pub fn path(&self) -> &Path {
        &self.path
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

    /// Returns the folder that was written. The `notes`, with those on its files, are stored in the grading.
    pub fn write(
        &self,
        grading: &mut Grading,
        enclosures: &Enclosures,
        notes: &mut Vec<Diagnostic>,
    ) -> Result<PathBuf> {
        let folder = self.path.display();
        if !self.takes(grading) {
            let message = format!(
                "the earlier results in {folder} cover more than this grading, so they stay as they are"
            );
            notes.push(Diagnostic::note("results-kept", message));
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
        grading: &mut Grading,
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
        let report_file = batch.place(report::FILE_NAME)?;
        stage(&mut batch, grading, enclosures, notes)?;
        // These come from one command only, and stay until it is given again.
        let stays = |name: &Path| {
            [origin::COMMAND, page::similar::NAME, likeness::JSON_NAME]
                .iter()
                .any(|own| name == *own)
        };

        let template = self.path.join(template::FILE_NAME);
        if enclosures.adjust.is_some_and(|sheet| {
            sheet.exists() && sheet.canonicalize().ok() == template.canonicalize().ok()
        }) {
            batch.ledger.forget(template::FILE_NAME);
            let message =
                format!("{} holds your decisions, so it is left as it is", template.display());
            notes.push(
                Diagnostic::note("results-template-in-use", message)
                    .remedy("move it out of the results to get a fresh one"),
            );
        } else if grading.workflow == Workflow::Grade {
            batch.write(template::FILE_NAME, &template::template(grading)?)?;
        }
        let sheets = platform::ALL.iter().map(|one| one.word() + ".csv");
        for name in
            sheets.filter(|name| self.path.join(name).exists() && !batch.path().join(name).exists())
        {
            let fate = match batch.ledger.names().any(|own| *own == *name) {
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
                    "results-stale-sheet",
                    format!("{} {fate}", self.path.join(name).display()),
                )
                .remedy(remedy),
            );
        }
        if grading.workflow == Workflow::Grade {
            grading.record(notes.iter().cloned());
        }
        fs::write_with(&report_file, |out| report::write(out, grading))?;
        let has_similar =
            !enclosures.similar.is_empty() || self.path.join(page::similar::NAME).exists();
        page::write(grading, has_similar, &mut |name, text| batch.write(name, text.as_bytes()))?;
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
        let ledger = batch.ledger.clone();
        ledger.names().filter(|name| ledger.is_untouched(name)).for_each(|name| batch.remove(name));
        notes.extend(batch.commit()?);
        std::fs::remove_file(folder.join(LIST))?;
        let _ = std::fs::remove_dir(folder);
    }
    Ok(())
}

fn stage(
    batch: &mut Batch,
    grading: &Grading,
    enclosures: &Enclosures,
    notes: &mut Vec<Diagnostic>,
) -> Result<()> {
    batch.write(GRADES, &grades::sheet(grading)?)?;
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
                notes.push(Diagnostic::note("results-sheet-not-filled", message));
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
