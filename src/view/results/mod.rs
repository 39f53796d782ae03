//! The results folder of `grade` and `merge`. Its files change together or not at all.

mod lock;
mod publish;

use std::collections::HashSet;
use std::io::Write;
use std::path::{Component, Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use crate::base::fs;
use crate::base::model::{Grading, Workflow};
use crate::marks::report;
use crate::view::gradebook::{returns, template};
use crate::view::words::Delivery;
use crate::view::{Gradebook, feedback, grades, page};
use lock::Lock;

/// Lists the files that are casejudge's own. No others are ever removed.
const LIST: &str = ".casejudge-files";
/// Where a part goes when more than that is already there.
const PARTIAL: &str = "partial";
const GRADES: &str = "grades.csv";
const SHEETS: [&str; 2] = ["canvas.csv", "moodle.csv"];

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
        std::fs::create_dir_all(path).with_context(unwritable)?;
        let lock = loop {
            match Lock::try_take(path).with_context(unwritable)? {
                Some(lock) => break lock,
                None => wait()?,
            }
            std::thread::sleep(Duration::from_millis(50));
        };
        publish::finish(path).with_context(unwritable)?;
        let mut earlier = report::read(path).ok();
        for name in [report::FILE_NAME, GRADES, "index.html"].map(|name| path.join(name)) {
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
        }
        Ok(Self { path: path.to_owned(), earlier, _lock: lock })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// A part never takes the place of a whole, nor an interrupted grading that of a finished one.
    pub fn takes(&self, grading: &Grading) -> bool {
        self.earlier.as_ref().is_none_or(|earlier| {
            let (old, new) = (&earlier.coverage, &grading.coverage);
            new.is_whole() || old.is_interrupted || !(old.is_whole() || new.is_interrupted)
        })
    }

    /// Returns the folder that was written. `adjust` is the sheet of decisions that is in use.
    pub fn write(
        &self,
        grading: &Grading,
        sheets: &[Gradebook],
        similar: &[(&str, Vec<u8>)],
        adjust: Option<&Path>,
        notices: &mut Vec<Delivery>,
    ) -> Result<PathBuf> {
        if !self.takes(grading) {
            notices.push(Delivery::EarlierKept(self.path.clone()));
            return Self::open(&self.path.join(PARTIAL), &mut || Ok(()))?
                .write(grading, sheets, similar, adjust, notices);
        }
        let staged = stage(&publish::staging(&self.path), grading, sheets, similar, notices);
        let written = staged.and_then(|names| self.replace_with(names, adjust, notices));
        written.inspect_err(|_| _ = publish::finish(&self.path)).with_context(|| {
            format!(
                "the results are not in {}; free some space and give the same command again",
                self.path.display()
            )
        })?;
        Ok(self.path.clone())
    }

    /// A template that has been filled in is the teacher's, and is never overwritten.
    fn disown_edited_template(
        &self,
        old: &mut Vec<PathBuf>,
        new: &mut Vec<PathBuf>,
        adjust: Option<&Path>,
        notices: &mut Vec<Delivery>,
    ) {
        let path = self.path.join(template::FILE_NAME);
        if has_edited_template(&self.path, self.earlier.as_ref()) {
            old.retain(|name| name != template::FILE_NAME);
        }
        if adjust.is_some_and(|sheet| sheet.canonicalize().ok() == path.canonicalize().ok()) {
            old.retain(|name| name != template::FILE_NAME);
            new.retain(|name| name != template::FILE_NAME);
            notices.push(Delivery::TemplateInUse(path));
        }
    }

    fn replace_with(
        &self,
        mut new: Vec<PathBuf>,
        adjust: Option<&Path>,
        notices: &mut Vec<Delivery>,
    ) -> Result<()> {
        let mut old = own_files(&self.path, self.earlier.as_ref());
        self.disown_edited_template(&mut old, &mut new, adjust, notices);
        let partial = self.path.join(PARTIAL);
        let part = report::read(&partial).ok();
        let mut of_partial = own_files(&partial, part.as_ref());
        if has_edited_template(&partial, part.as_ref()) {
            of_partial.retain(|name| name != template::FILE_NAME);
        }
        old.extend(of_partial.iter().map(|name| Path::new(PARTIAL).join(name)));
        let ours: HashSet<&PathBuf> = old.iter().collect();
        let is_of_first_release = self.earlier.is_some() && !self.path.join(LIST).exists();
        for sheet in SHEETS.map(PathBuf::from).iter().filter(|sheet| !new.contains(sheet)) {
            let path = self.path.join(sheet);
            if ours.contains(sheet) && path.exists() {
                notices.push(Delivery::SheetRemoved(path));
            } else if is_of_first_release && path.exists() {
                notices.push(Delivery::SheetStale(path));
            }
        }
        for name in new.iter().filter(|name| !ours.contains(name)) {
            let path = self.path.join(name);
            if path.symlink_metadata().is_ok() {
                let mut aside = path.with_added_extension("kept");
                while aside.exists() {
                    aside.add_extension("kept");
                }
                std::fs::rename(&path, &aside)?;
                notices.push(Delivery::MovedAside(path, aside));
            }
        }
        publish::swap(&self.path, &old, &new)
    }
}

fn has_edited_template(folder: &Path, earlier: Option<&Grading>) -> bool {
    let present = std::fs::read(folder.join(template::FILE_NAME));
    present.is_ok_and(|present| {
        earlier.and_then(|earlier| template::template(earlier).ok()) != Some(present)
    })
}

/// The files and subfolders that earlier gradings wrote into a folder.
pub fn own_paths(folder: &Path) -> Vec<PathBuf> {
    let files = own_files(folder, None);
    let tops: HashSet<_> = files.iter().flat_map(|name| name.iter().next()).collect();
    let partial = folder.join(PARTIAL);
    let mut paths: Vec<PathBuf> = tops.into_iter().map(|top| folder.join(top)).collect();
    paths.extend(partial.join(LIST).exists().then_some(partial));
    paths
}

/// The files that an earlier grading wrote, with the report first.
fn own_files(folder: &Path, earlier: Option<&Grading>) -> Vec<PathBuf> {
    if let Ok(list) = std::fs::read_to_string(folder.join(LIST)) {
        let stays_inside = |name: &PathBuf| {
            name.file_name().is_some()
                && name.components().all(|part| matches!(part, Component::Normal(_)))
        };
        return list.lines().map(PathBuf::from).filter(stays_inside).collect();
    }
    // Release 0.1 kept no list, but its report tells what it wrote.
    let Some(earlier) = earlier else {
        return Vec::new();
    };
    let fixed = [report::FILE_NAME, GRADES, "index.html"].map(PathBuf::from);
    let parts = (0..earlier.entries.len()).map(page::part_name);
    fixed.into_iter().chain(feedback::file_names(earlier)).chain(parts).collect()
}

/// Writes every file below `staging`, and returns their names with the report first.
fn stage(
    staging: &Path,
    grading: &Grading,
    sheets: &[Gradebook],
    similar: &[(&str, Vec<u8>)],
    notices: &mut Vec<Delivery>,
) -> Result<Vec<PathBuf>> {
    let mut names = Vec::new();
    let mut add = |name: PathBuf, fill: &mut dyn FnMut(&mut dyn Write) -> Result<()>| {
        let path = staging.join(names.push_mut(name));
        std::fs::create_dir_all(fs::parent(&path))?;
        let mut out = std::io::BufWriter::new(std::fs::File::create(path)?);
        fill(&mut out)?;
        anyhow::Ok(out.flush()?)
    };
    add(report::FILE_NAME.into(), &mut |out| report::write(out, grading))?;
    add(GRADES.into(), &mut |out| grades::write(out, grading))?;
    let mut add_bytes = |name, bytes: &[u8]| add(name, &mut |out| Ok(out.write_all(bytes)?));
    for (entry, name) in grading.entries.iter().zip(feedback::file_names(grading)) {
        add_bytes(name, feedback::for_student(grading, entry).as_bytes())?;
    }
    let coverage = &grading.coverage;
    for sheet in sheets {
        if coverage.is_interrupted || coverage.shard.is_some() {
            notices.push(Delivery::SheetNotFilled(sheet.file_name()));
            continue;
        }
        let mut remarks = Vec::new();
        add_bytes(sheet.file_name().into(), &sheet.fill(grading, &mut remarks)?)?;
        notices.extend(remarks.into_iter().map(Delivery::Row));
        notices.extend((!coverage.is_whole()).then_some(Delivery::SheetOfPart(sheet.file_name())));
    }
    if grading.workflow == Workflow::Grade {
        add_bytes(template::FILE_NAME.into(), &template::template(grading)?)?;
        let mut remarks = Vec::new();
        if coverage.is_whole()
            && let Some((name, zip)) = returns::zip(grading, &mut remarks)?
        {
            add_bytes(name.into(), &zip)?;
        }
        notices.extend(remarks.into_iter().map(Delivery::Row));
    }
    for (name, bytes) in similar {
        add_bytes(name.into(), bytes)?;
    }
    page::write(grading, !similar.is_empty(), &mut |name, text| add_bytes(name, text.as_bytes()))?;
    names.push(LIST.into());
    let list: String = names.iter().map(|name| format!("{}\n", name.display())).collect();
    std::fs::write(staging.join(LIST), list)?;
    Ok(names)
}
