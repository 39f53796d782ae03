//! The results folder of `grade` and `merge`. Earlier results stay whole until the new ones are.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::marks::Earlier;
use super::{Gradebook, feedback, grades, page, stored};
use crate::fs;
use crate::model::{Report, Verdict};

pub const REPORT: &str = "report.json";
const STAGING: &str = ".casejudge-staging";
/// Where an interrupted run goes when finished results are already there.
const PARTIAL: &str = "partial";

/// The little of an earlier report that a new run needs.
#[derive(Deserialize)]
struct Previous {
    complete: bool,
    results: Vec<PreviousMark>,
}

#[derive(Deserialize)]
struct PreviousMark {
    submission: String,
    problem: String,
    verdict: Verdict,
    score: f64,
}

pub struct ResultsFolder {
    path: PathBuf,
    previous: Option<Previous>,
}

impl ResultsFolder {
    /// Fails now, rather than after the grading, if the results could not be written.
    pub fn open(path: &Path) -> Result<Self> {
        let previous: Option<Previous> = stored::parse(&path.join(REPORT)).ok();
        for name in [REPORT, "grades.csv", "index.html"].map(|name| path.join(name)) {
            ensure!(
                previous.is_some() || !name.exists(),
                "{} is not part of results that casejudge can read; move it, or choose another --out",
                name.display()
            );
        }
        let writable = || std::fs::create_dir_all(path).and_then(|()| tempfile::tempfile_in(path));
        writable().with_context(|| {
            format!(
                "cannot write results to {}; choose another --out",
                path.display()
            )
        })?;
        Ok(Self {
            path: path.to_owned(),
            previous,
        })
    }

    pub fn earlier_marks(&self) -> Option<Earlier> {
        let marks = self
            .previous
            .as_ref()
            .filter(|previous| previous.complete)?
            .results
            .iter();
        Some(
            marks
                .map(|mark| {
                    (
                        (mark.submission.clone(), mark.problem.clone()),
                        (mark.verdict, mark.score),
                    )
                })
                .collect(),
        )
    }

    /// Returns the folder that was written, and adds the sheets' warnings to `warnings`.
    pub fn write(
        &self,
        report: &Report,
        sheets: &[Gradebook],
        warnings: &mut Vec<String>,
    ) -> Result<PathBuf> {
        if !report.complete
            && self
                .previous
                .as_ref()
                .is_some_and(|previous| previous.complete)
        {
            return Self::open(&self.path.join(PARTIAL))?.write(report, sheets, warnings);
        }
        let staging = self.path.join(STAGING);
        let _ = std::fs::remove_dir_all(&staging);
        let written = stage(&staging, report, sheets, warnings)
            .and_then(|names| self.publish(&staging, &names));
        let _ = std::fs::remove_dir_all(&staging);
        written.with_context(|| {
            format!(
                "the results are not in {}; free some space and give the same command again",
                self.path.display()
            )
        })?;
        Ok(self.path.clone())
    }

    fn publish(&self, staging: &Path, names: &[PathBuf]) -> Result<()> {
        for name in names {
            std::fs::create_dir_all(fs::parent(&self.path.join(name)))?;
            std::fs::rename(staging.join(name), self.path.join(name))?;
        }
        // Only what an earlier run wrote is taken away: the files of students who are gone.
        let mut earlier: Vec<&str> = self
            .previous
            .iter()
            .flat_map(|previous| &previous.results)
            .map(|mark| &*mark.submission)
            .collect();
        earlier.dedup();
        let old_feedback = feedback::file_names(earlier.iter().copied())
            .into_iter()
            .map(|name| Path::new("feedback").join(name));
        let kept: std::collections::HashSet<&PathBuf> = names.iter().collect();
        for name in old_feedback
            .chain((0..earlier.len()).map(page::part_name))
            .filter(|name| !kept.contains(name))
        {
            let _ = std::fs::remove_file(self.path.join(name));
        }
        Ok(())
    }
}

/// Writes every file below `staging`, and returns their names.
fn stage(
    staging: &Path,
    report: &Report,
    sheets: &[Gradebook],
    warnings: &mut Vec<String>,
) -> Result<Vec<PathBuf>> {
    let mut names = Vec::new();
    let mut add = |name: PathBuf, fill: &mut dyn FnMut(&mut dyn Write) -> Result<()>| {
        let path = staging.join(names.push_mut(name));
        std::fs::create_dir_all(fs::parent(&path))?;
        let mut out = std::io::BufWriter::new(std::fs::File::create(path)?);
        fill(&mut out)?;
        anyhow::Ok(out.flush()?)
    };
    add(REPORT.into(), &mut |out| stored::write(out, report))?;
    add("grades.csv".into(), &mut |out| grades::write(out, report))?;
    let files = feedback::file_names(
        report
            .by_submission()
            .map(|results| &*results[0].submission),
    );
    for (results, file) in report.by_submission().zip(files) {
        add(Path::new("feedback").join(file), &mut |out| {
            Ok(out.write_all(feedback::for_student(report, results).as_bytes())?)
        })?;
    }
    for sheet in sheets.iter().filter(|_| report.complete) {
        add(sheet.file_name.into(), &mut |out| {
            Ok(out.write_all(&sheet.fill(report, warnings)?)?)
        })?;
    }
    page::write(report, &mut |name, text| {
        add(name, &mut |out| Ok(out.write_all(text.as_bytes())?))
    })?;
    Ok(names)
}
