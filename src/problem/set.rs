//! Finds problems and their cases, and resolves their settings.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use globset::{Glob, GlobSetBuilder};
use tempfile::TempDir;

use super::format::{Opener, Package, built_in, plain, unread};
use super::{Case, Problem, hidden, points, settings, subtasks, walk};

use crate::base::diagnostic::{self, Diagnostic, Effect};
use crate::base::model::folders_of;
use crate::base::{caps, fs, text};
use crate::class::archive;
use crate::problem::config::{Config, Rules, Settings};

const UNPRICED: &str = "no-points";

#[derive(Default)]
pub struct ProblemSet {
    pub problems: Vec<Problem>,
    pub warnings: Vec<Diagnostic>,
    /// How many cases were not asked for, those of problems that are left out included.
    pub left_out: usize,
    /// Unpacked zips, and programs with constants filled in.
    temporary: Vec<TempDir>,
}

/// A problem's folder, and the part of it that was asked for.
struct Located {
    folder: PathBuf,
    depth: usize,
    /// Files and folders without links; empty for the whole problem.
    parts: Vec<PathBuf>,
    archive: Option<PathBuf>,
}

fn whole(folder: PathBuf) -> Located {
    Located { folder, depth: caps::ARCHIVE_DEPTH, parts: Vec::new(), archive: None }
}

impl ProblemSet {
    pub fn load(
        paths: &[PathBuf],
        config: &Config,
        flags: &Rules,
        filters: &[String],
    ) -> Result<Self> {
        let default = [config.cases().to_owned()];
        ensure!(
            !paths.is_empty() || default[0].exists(),
            "there is no folder {}; name the folder of the cases (`.` for this one), or start one with `casejudge init`",
            default[0].display()
        );
        let paths = if paths.is_empty() { &default } else { paths };
        let (mut set, mut all) = (Self::default(), Vec::<Located>::new());
        for path in paths {
            for found in set.find(path)? {
                match all.iter_mut().find(|old| {
                    same_file::is_same_file(&old.folder, &found.folder).unwrap_or(false)
                }) {
                    Some(old) if old.parts.is_empty() || found.parts.is_empty() => {
                        (old.parts, old.depth) = (Vec::new(), caps::ARCHIVE_DEPTH)
                    }
                    Some(old) => old.parts.extend(found.parts),
                    None => all.push(found),
                }
            }
        }
        set.read_all(&all, config, flags, filters)
    }

    /// Takes each folder as one whole problem, wherever it lies.
    pub fn of_folders(
        folders: &[PathBuf],
        config: &Config,
        flags: &Rules,
        filters: &[String],
    ) -> Result<Self> {
        let all = Vec::from_iter(folders.iter().cloned().map(whole));
        Self::default().read_all(&all, config, flags, filters)
    }

    fn read_all(
        mut self,
        all: &[Located],
        config: &Config,
        flags: &Rules,
        filters: &[String],
    ) -> Result<Self> {
        let read = all.iter().map(|found| self.read(found, config, flags));
        let warnings: Vec<_>;
        (self.problems, warnings) = read.collect::<Result<_>>()?;
        self.name_apart();
        for (problem, own) in self.problems.iter().zip(warnings) {
            self.warnings.extend(own.into_iter().map(|one| one.problem(&problem.name)));
        }
        let whole_size =
            |problem: &Problem| problem.size() + problem.left_out.len() + problem.parts_left_out;
        let found: usize = self.problems.iter().map(whole_size).sum();
        self.filter(filters)?;
        self.left_out = found - self.problems.iter().map(Problem::size).sum::<usize>();
        Ok(self)
    }

    /// Points that were forgotten do no harm until a class is marked.
    pub fn refuse_unpriced(&self) -> Result<(), Diagnostic> {
        let found = self.warnings.iter().find(|one| one.code == UNPRICED).cloned();
        found.map_or(Ok(()), |one| Err(Diagnostic { effect: Effect::Refuses, ..one }))
    }

    pub fn case_count(&self) -> usize {
        self.problems.iter().map(|problem| problem.info().cases.len()).sum()
    }

    fn find(&mut self, path: &Path) -> Result<Vec<Located>> {
        path.metadata()
            .with_context(|| format!("cannot read {}; check the path", path.display()))?;
        if path.is_file() && (archive::is_zip(path) || fs::extension(path) == "kpp") {
            let temporary = fs::temporary_folder()?;
            let mut root = temporary.path().join(path.file_stem().unwrap_or_default());
            std::fs::create_dir(&root)?;
            archive::unpack(path, &root)?;
            self.temporary.push(temporary);
            if let [only] = &fs::list(&root)?[..]
                && only.is_dir()
                && !only.ends_with("in")
                && !only.ends_with("input")
            {
                root = only.clone();
            }
            let found = self.find(&root)?.into_iter();
            return Ok(found
                .map(|found| Located { archive: Some(path.to_owned()), ..found })
                .collect());
        }
        if path.is_dir() && !walk::is_problem(&path.canonicalize()?) {
            let (loose, problems) = walk::scan(path, caps::ARCHIVE_DEPTH)?;
            if !problems.is_empty() {
                let inputs = loose.iter().filter(|file| fs::extension(file) == "in");
                let loose = text::listed(inputs.map(|file| text::name(path.join(file))));
                if !loose.is_empty() {
                    let message = format!("in no problem's folder, so not judged: {loose}");
                    self.warnings.push(Diagnostic::note("outside-problems", message));
                }
                return Ok(problems.into_iter().map(whole).collect());
            }
        }
        let real = match path.is_dir() {
            true => path.canonicalize()?,
            false => fs::parent(path).canonicalize()?.join(path.file_name().unwrap_or_default()),
        };
        Ok(vec![match walk::enclosing_problem(path) {
            Some(folder) if folder.canonicalize()? == real => whole(folder),
            Some(folder) => Located { parts: vec![real], ..whole(folder) },
            None if path.is_dir() => whole(path.to_owned()),
            None => {
                let folder = fs::parent(path);
                let is_split = ["in", "input"].iter().any(|name| folder.ends_with(name));
                let (folder, depth) = if is_split { (fs::parent(folder), 2) } else { (folder, 1) };
                Located { depth, parts: vec![real], ..whole(folder.to_owned()) }
            }
        }])
    }

    fn read(
        &mut self,
        found: &Located,
        config: &Config,
        flags: &Rules,
    ) -> Result<(Problem, Vec<Diagnostic>)> {
        let (folder, file) = (&found.folder, found.folder.join("problem.toml"));
        let own = if file.exists() { Settings::load(&file)? } else { Settings::default() };
        let chosen = Settings::from(flags).over(&own);
        let mut opener = Opener {
            folder,
            own: &own,
            defaults: &config.defaults,
            warnings: Vec::new(),
            temporary: &mut self.temporary,
        };
        let package = Package::of(folder);
        let from_package = package.map_or(Ok(None), |package| package.read(&mut opener))?;
        let mut warnings = opener.warnings;
        let (mut problem, mut settings) = match from_package {
            Some(problem) => (problem, chosen),
            None => {
                let settings = chosen.over(&config.defaults);
                let problem = plain::load(folder, found.depth, &settings, &mut warnings)?;
                (problem, settings)
            }
        };
        let unread = unread::notices(&problem, package);
        diagnostic::refuse_on(&unread)?;
        let real = folder.canonicalize()?;
        problem.name =
            text::name(folder.file_name().or(real.file_name()).unwrap_or("cases".as_ref())).into();
        problem.archive = found.archive.clone();
        hidden::settle_tables(&mut settings, folder);
        settings::apply(&mut problem, &settings)
            .and_then(|()| subtasks::check_groups(&problem, &own))
            .and_then(|()| subtasks::apply(&mut problem, &settings))
            .with_context(|| format!("the settings of {}", problem.origin().display()))?;
        built_in::adopt(&mut problem);
        warnings.extend(own.unfinished(&file));
        let unpriced = points::unpriced(&problem, &settings);
        if package.is_none() && !unpriced.is_empty() {
            let (name, unpriced) = (text::name(&file), text::listed(unpriced));
            let message =
                format!("{name} gives no points to {unpriced}, so failing there costs nothing");
            let remedy = "write `points` there, or `points = 0` for what is not to count";
            warnings.push(Diagnostic::note(UNPRICED, message).remedy(remedy).file(&file));
        }
        if !found.parts.is_empty() {
            warnings.retain(|one| one.effect != Effect::Note || one.code == "package-replaced");
            let asked = |case: &Case| {
                case.place().strip_prefix(folder).is_ok_and(|rest| {
                    found.parts.iter().any(|part| real.join(rest).starts_with(part))
                })
            };
            problem.keep_cases(asked);
        }
        if !problem.has_cases() {
            let mut seen = walk::files(folder, found.depth)?;
            if let Some(part) = found.parts.first() {
                seen.retain(|file| real.join(file).starts_with(part));
            }
            let seen = if seen.is_empty() {
                "no files".into()
            } else {
                text::listed(seen.iter().map(text::name))
            };
            let place = found.parts.first().map_or(problem.origin(), PathBuf::as_path);
            bail!(
                "no cases in {}\nLooked for NAME.in with NAME.out or NAME.ans, and the other known layouts; saw {seen}.\n\
                 For other names, set input_pattern and expected_pattern in problem.toml.\n\
                 To try a program with no case, give `run` the flag --input{}",
                place.display(),
                String::from_iter(unread.iter().map(|note| format!("\n{note}")))
            );
        }
        Ok((problem, [unread, warnings].concat()))
    }

    /// Problems whose folders have one name go by their paths.
    fn name_apart(&mut self) {
        let mut seen = HashSet::new();
        let names = self.problems.iter().map(|problem| problem.name.clone());
        let repeated = HashSet::<_>::from_iter(names.filter(|name| !seen.insert(name.clone())));
        for problem in self.problems.iter_mut().filter(|problem| repeated.contains(&problem.name)) {
            problem.name = text::name(&problem.folder).into();
        }
    }

    fn filter(&mut self, filters: &[String]) -> Result<()> {
        if filters.is_empty() {
            return Ok(());
        }
        let mut globs = GlobSetBuilder::new();
        for filter in filters {
            globs.add(
                Glob::new(filter.trim_end_matches('/'))
                    .with_context(|| format!("--filter {filter:?} is not a pattern"))?,
            );
        }
        let globs = globs.build()?;
        let seen = text::listed(
            self.problems.iter().flat_map(|problem| &problem.cases).map(|case| &case.name),
        );
        for problem in &mut self.problems {
            let name = problem.name.clone();
            problem.keep_cases(|case| {
                let full = format!("{name}/{}", case.name);
                let own = [&*case.name, &full, case.name.rsplit('/').next().unwrap_or_default()];
                own.into_iter()
                    .chain(folders_of(&case.name))
                    .chain(folders_of(&full))
                    .any(|name| !name.is_empty() && globs.is_match(name))
            });
        }
        self.problems.retain(Problem::has_cases);
        ensure!(
            !self.problems.is_empty(),
            "--filter {} matches no case; the cases are {seen}",
            filters.join(", ")
        );
        Ok(())
    }

    /// Where the cases really lie, links followed. No program may read these.
    pub fn secrets(&self) -> Vec<PathBuf> {
        let mut places = BTreeSet::new();
        for problem in &self.problems {
            places.extend([&*problem.folder, problem.origin()]);
            for file in problem.cases.iter().flat_map(Case::paths) {
                places.insert(if file.is_symlink() { file } else { fs::parent(file) });
            }
        }
        let mut secrets: Vec<PathBuf> = places.into_iter().flat_map(Path::canonicalize).collect();
        secrets.extend(self.temporary.iter().flat_map(|folder| folder.path().canonicalize()));
        secrets.sort();
        secrets.dedup_by(|inner, outer| inner.starts_with(outer));
        secrets
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn load(files: &[&str], filters: &[String]) -> ProblemSet {
        let folder = tempfile::tempdir().unwrap();
        for file in files {
            fs::write(&folder.path().join(file), b"").unwrap();
        }
        let paths = [folder.path().to_owned()];
        ProblemSet::load(&paths, &Config::default(), &Rules::default(), filters).unwrap()
    }

    #[test]
    fn cases_are_paired_in_natural_order_and_strays_are_named() {
        let set = load(&["10.in", "10.out", "2.in", "2.out", "3.in", "4.out", "._2.in"], &[]);
        let cases = set.problems[0].cases.iter().map(|case| (&*case.name, case.has_expected));
        assert_eq!(Vec::from_iter(cases), [("2", true), ("3", false), ("10", true)]);
        assert!(matches!(&set.warnings[..], [stray] if stray.message.contains("4.out has no")));
    }

    #[test]
    fn a_filter_counts_what_it_leaves_out_of_every_problem() {
        let files = ["a/problem.toml", "a/x/1.in", "a/y/1.in", "b/problem.toml", "b/1.in"];
        let set = load(&files, &["x".into()]);
        assert_eq!((set.problems.len(), set.case_count(), set.left_out), (1, 1, 2));
        assert_eq!(&*set.problems[0].left_out[0].name, "y/1");
    }
}
