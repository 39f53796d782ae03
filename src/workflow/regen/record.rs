//! Which inputs and answers `regen` has written. It renews those, and no others.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::step::FileStep;
use crate::base::fs::ledger::{Ledger, digest};
use crate::base::store::Hasher;
use crate::base::{fs, text};
use crate::problem::{Case, Problem};
use crate::view::regen::Change;

pub const LIST: &str = ".generated-inputs";
/// An answer in `problem.toml` is listed under its case's name or, since numbers shift, its input.
const INLINE: &str = "problem.toml#";

pub struct Authorship<'a> {
    problem: &'a Problem,
    pub ledger: Ledger,
    /// The inline answers whose cases are no longer there.
    pub adrift: Vec<PathBuf>,
}

impl<'a> Authorship<'a> {
    pub fn read(problem: &'a Problem) -> Result<Self> {
        let ledger = Ledger::read(&problem.folder, LIST)?;
        let answers = problem.all_cases().filter(|case| case.scene.entry.is_some());
        let answers = answers.flat_map(Case::answers).filter(Case::is_answer_inline);
        let present: HashSet<PathBuf> = answers.map(|case| inline_name(&case)).collect();
        let is_adrift =
            |name: &&Path| text::name(name).starts_with(INLINE) && !present.contains(*name);
        let adrift = ledger.names().filter(is_adrift).map(Path::to_owned).collect();
        Ok(Self { problem, ledger, adrift })
    }

    /// A file's path from the problem's folder. A link goes by what it leads to, if that lies there.
    pub fn name_of_file(&self, file: &Path) -> PathBuf {
        let folder = &self.problem.folder;
        let linked = || {
            let real = file.is_symlink().then(|| file.canonicalize().ok())??;
            Some(real.strip_prefix(folder.canonicalize().ok()?).ok()?.to_owned())
        };
        linked().unwrap_or_else(|| file.strip_prefix(folder).unwrap_or(file).iter().collect())
    }

    pub fn name(&self, step: &FileStep) -> PathBuf {
        if step.is_inline() { inline_name(&step.case) } else { self.name_of_file(&step.file) }
    }

    /// The digest of what the step's file holds, if `regen` wrote that.
    pub fn own(&self, step: &FileStep) -> Option<blake3::Hash> {
        digest(&step.file).ok().filter(|&old| self.ledger.has(self.name(step), old))
    }

    /// The files of generated cases that the problem no longer lists.
    pub fn leftovers(&self) -> Vec<FileStep> {
        let problem = self.problem;
        let lists_its_own =
            !problem.jury.is_regenerated && problem.folder.join("problem.toml").exists();
        let is_gone = |case: &&Case| {
            lists_its_own
                && fs::extension(&case.input) == "in"
                && case.scene.entry.is_none()
                && !problem.jury.origins.contains_key(&case.name)
                && !case.input.is_symlink()
                && self.ledger.is_untouched(self.name_of_file(&case.input))
        };
        let (gone, listed): (Vec<&Case>, Vec<&Case>) = problem.cases.iter().partition(is_gone);
        let used = listed.into_iter().chain(&problem.left_out).flat_map(Case::paths);
        let used: HashSet<PathBuf> = used.map(|file| self.name_of_file(file)).collect();
        let mut files = Vec::new();
        for case in gone {
            files.extend([&case.input, &case.expected].map(|file| (case, file.clone())));
        }
        // A package lists its cases, so such files are no cases of it.
        if let Some(any) = problem.cases.first().filter(|_| problem.jury.is_regenerated) {
            let own = self.ledger.names().filter(|name| !used.contains(*name));
            let own = own.filter(|name| self.ledger.is_untouched(name));
            files.extend(own.map(|name| (any, problem.folder.join(name))));
        }
        files.retain(|(_, file)| file.exists() && !used.contains(&self.name_of_file(file)));
        files.into_iter().map(|(case, file)| FileStep::on(case, file, Change::Removed)).collect()
    }
}

fn inline_name(case: &Case) -> PathBuf {
    let mut given = Hasher::new("inline");
    if case.name.trim_start_matches("case-").parse::<usize>().is_ok() {
        _ = given.file(&case.input);
        // Not by a key of the cache, which changes with each release.
        given.value((&case.options.args, serde_json::to_string(&case.scene.files).ok()));
    } else {
        given.bytes(&*case.name);
    }
    given.value(&case.answer_file);
    format!("{INLINE}{}", &given.finish().to_string()[..16]).into()
}
