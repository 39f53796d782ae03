//! A results folder shows one assignment. Those that it showed before lie below it, in `earlier/`.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::base::fs;
use crate::base::fs::ledger::Ledger;
use crate::base::model::Grading;
use crate::marks::{remarks, report};

/// Lists the files that are casejudge's own. No others are ever removed.
pub const LIST: &str = ".casejudge-files";
/// Where a part goes when more than that is already there.
pub const PARTIAL: &str = "partial";
const EARLIER: &str = "earlier";

/// The results in a folder, without the cases and the sources.
pub fn outline(folder: &Path) -> Option<Grading> {
    let mut grading = report::read(folder).ok()?;
    for entry in &mut grading.entries {
        for work in &mut entry.works {
            (work.outcome.cases, work.outcome.sources) = (Vec::new(), Vec::new());
        }
        entry.standing.files = Vec::new();
    }
    Some(grading)
}

/// The results folders directly below `parent`.
pub fn below(parent: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::list(parent)
        .into_iter()
        .flatten()
        .filter(|inner| inner.join(report::FILE_NAME).exists())
        .take(100)
}

pub fn shelved(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    below(&folder.join(EARLIER))
}

/// The files and subfolders that hold the results that a folder shows.
fn shown(folder: &Path) -> Vec<PathBuf> {
    let ledger = Ledger::read(folder, LIST);
    let tops = ledger.iter().flat_map(Ledger::names).flat_map(|name| name.iter().next());
    let partial = folder.join(PARTIAL).join(LIST).exists().then_some(PARTIAL.as_ref());
    let mut tops = Vec::from_iter(tops.chain(partial).map(|top| folder.join(top)));
    tops.dedup();
    tops
}

/// The files and subfolders that gradings wrote into a folder.
pub fn own_paths(folder: &Path) -> Vec<PathBuf> {
    let mut paths = shown(folder);
    if !paths.is_empty() {
        paths.extend([EARLIER, remarks::FOLDER].map(|name| folder.join(name)));
    }
    paths
}

/// A free place below `earlier/`, or the one that a command that was killed had begun to fill.
pub fn place_for(folder: &Path, problem: &str) -> PathBuf {
    let name = problem.replace(|c: char| !c.is_alphanumeric() && c != '-', "_");
    let names = [name.clone()].into_iter().chain((2..).map(|number| format!("{name}-{number}")));
    let mut places = names.map(|name| folder.join(EARLIER).join(name));
    places.find(|place| !place.join(report::FILE_NAME).exists()).expect("they have no end")
}

/// The report goes last, so the results are where it is, and the next command can carry on.
pub fn carry(from: &Path, to: &Path) -> Result<()> {
    std::fs::create_dir_all(to)?;
    let mut paths = shown(from);
    paths.retain(|path| !path.ends_with(report::FILE_NAME));
    let rest = [
        "feedback",
        "grades.csv",
        "index.html",
        "index_files",
        remarks::FOLDER,
        LIST,
        report::FILE_NAME,
    ];
    for path in
        paths.into_iter().chain(rest.map(|name| from.join(name))).filter(|path| path.exists())
    {
        let target = to.join(path.file_name().unwrap_or_default());
        let mut free = target.clone();
        while free.exists() {
            free.add_extension("kept");
        }
        if free != target {
            std::fs::rename(&target, free)?;
        }
        std::fs::rename(&path, target)?;
    }
    Ok(())
}
