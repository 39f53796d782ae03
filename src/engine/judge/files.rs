//! A case's own files: those that the program finds, and those that it must leave.

use std::fs::File;
use std::io::{self, Read};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::protocol::Ruling;
use super::{Judged, Trial, open};
use crate::base::model::{Reason, Verdict};
use crate::base::{caps, fs, text};
use crate::problem::{Case, SceneFile};

/// Links below a folder are followed, as they are for the case's key.
fn members(file: &SceneFile) -> walkdir::WalkDir {
    walkdir::WalkDir::new(&file.path).follow_links(true)
}

pub fn size(files: &[SceneFile]) -> u64 {
    let entries = files.iter().flat_map(members).flatten();
    entries.flat_map(|entry| entry.metadata()).map(|meta| meta.len()).sum()
}

/// The copies may be written to, even where the teacher's files may not.
pub fn place(files: &[SceneFile], folder: &Path) -> io::Result<()> {
    for file in files {
        for entry in members(file) {
            let entry = entry?;
            let mut target = folder.join(&file.name);
            target.extend(entry.path().strip_prefix(&file.path).map_err(io::Error::other)?);
            if entry.file_type().is_dir() {
                std::fs::create_dir_all(target)?;
            } else if entry.file_type().is_file() {
                std::fs::create_dir_all(fs::parent(&target))?;
                std::fs::copy(entry.path(), &target)?;
                let mode = entry.path().metadata()?.permissions().mode() & 0o111 | 0o644;
                std::fs::set_permissions(target, std::fs::Permissions::from_mode(mode))?;
            }
        }
    }
    Ok(())
}

/// Opens what a program left. A link on the way could lead to the answers, so it counts as no file.
pub fn open_left(folder: &Path, name: &str) -> Option<File> {
    let folders = Path::new(name).ancestors().skip(1);
    let is_link = |part: &Path| !part.as_os_str().is_empty() && folder.join(part).is_symlink();
    match folders.into_iter().any(is_link) {
        true => None,
        false => fs::open_plain(&folder.join(name)),
    }
}

/// Fails a run that was right so far at the first expected file that is missing or wrong.
pub fn check(judged: &mut Judged, trial: &Trial, folder: &Path) -> Result<()> {
    let options = trial.case.options_for_files();
    for file in &trial.case.scene.expected_files {
        let expected = open(&file.path)?;
        let limit = trial.program.limits.output_for(expected.metadata()?.len());
        let Some(written) = open_left(folder, &file.name) else {
            let others = other_files(trial, folder);
            let missing = Reason::NoOutputFile(file.name.clone());
            judged.ruling = match others.is_empty() {
                true => Ruling::failed((Verdict::Wa, missing)),
                false => Ruling::new(
                    Verdict::Wa,
                    format!("{missing}; its folder holds {}", text::listed(others)),
                ),
            };
            judged.unmet = excerpt(&file.path);
            return Ok(());
        };
        if written.metadata()?.len() > limit {
            judged.ruling = Ruling::failed((Verdict::Ole, Reason::Output { limit }));
            return Ok(());
        }
        let mismatch = options.rule().check(&expected, &mut written.take(limit));
        if let Some(mismatch) =
            mismatch.with_context(|| format!("the expected file {}", file.name))?
        {
            judged.ruling =
                Ruling::new(Verdict::Wa, format!("the file {}: {}", file.name, mismatch.message));
            judged.show(mismatch.difference, &file.path);
            return Ok(());
        }
    }
    Ok(())
}

/// Before anything is run, so that a missing answer is never the program's failure.
pub fn ensure_answers(case: &Case) -> Result<()> {
    for file in &case.scene.expected_files {
        ensure!(
            file.path.exists(),
            "there is no expected file {}; {}",
            file.path.display(),
            super::how_to_answer(case)
        );
    }
    Ok(())
}

/// What lies in the working folder besides the case's own files, as a misnamed one would.
fn other_files(trial: &Trial, folder: &Path) -> Vec<String> {
    let scene = &trial.case.scene;
    let is_known = |name: &String| {
        let mut known = scene.files.iter().chain(&scene.expected_files);
        known.any(|file| Path::new(&file.name).starts_with(name))
    };
    let paths = fs::list(folder).unwrap_or_default();
    let names = paths.iter().flat_map(|path| path.file_name()).map(text::name);
    names.filter(|name| !is_known(name)).collect()
}

pub fn excerpt(path: &Path) -> String {
    let start = fs::read_start(path, caps::INPUT_EXCERPT_BYTES + 1).unwrap_or_default();
    text::excerpt(&start, caps::INPUT_EXCERPT_BYTES)
}
