//! `casejudge run --watch`

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, mpsc};
use std::time::Duration;

use anyhow::{Context as _, Result};
use notify::event::ModifyKind;
use notify::{ErrorKind, EventKind, RecommendedWatcher, RecursiveMode, Watcher};

use super::{Context, given_or_reference, run};
use crate::base::fs;
use crate::base::model::{CaseId, Exit, ProblemId, Source, Verdict};
use crate::engine::compile;
use crate::problem::{Case, Problem, ProblemSet};
use crate::view::Console;
use crate::view::style::{DIM, paint};

/// An editor's save is several events. The run starts when they have stopped for this long.
const SETTLED: Duration = Duration::from_millis(80);

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Stir {
    /// Some other file has come or gone. It counts only if it turns out to be a case or a source.
    Inventory,
    Save,
}

/// The files, and the folders of files, whose changes count.
#[derive(Default)]
struct Interest {
    paths: HashSet<PathBuf>,
    /// Our own reports, which would set off run after run.
    written: Vec<PathBuf>,
}

impl Interest {
    fn counts(&self, changed: &Path) -> bool {
        let is_backup = changed.as_os_str().as_encoded_bytes().ends_with(b"~");
        let within = |path: &PathBuf| {
            changed.strip_prefix(path).is_ok_and(|rest| !rest.iter().any(fs::is_litter))
        };
        !is_backup
            && !self.written.iter().any(|path| path == changed)
            && self.paths.iter().any(within)
    }

    /// A folder that is moved or removed takes its files along, with no event of their own.
    fn lies_in(&self, folder: &Path) -> bool {
        self.paths.iter().any(|path| path != folder && path.starts_with(folder))
    }
}

/// The folders that are watched. One stays here when it is removed, since it may be made again.
struct Folders<'a> {
    watcher: RecommendedWatcher,
    console: &'a Console,
    all: BTreeMap<PathBuf, RecursiveMode>,
    absent: Vec<PathBuf>,
}

impl Folders<'_> {
    fn add(&mut self, folder: &Path, mode: RecursiveMode) {
        let is_whole = |outer: &Path| self.all.get(outer) == Some(&RecursiveMode::Recursive);
        if folder.ancestors().any(is_whole) || self.all.get(folder) == Some(&mode) {
            return;
        }
        self.all.insert(folder.to_owned(), mode);
        match self.watcher.watch(folder, mode) {
            Ok(()) => {}
            Err(error) if matches!(error.kind, ErrorKind::PathNotFound) || !folder.is_dir() => {
                self.absent.push(folder.to_owned())
            }
            Err(error) => self.console.warn(&format!("cannot watch {}: {error}", folder.display())),
        }
    }

    /// A watch holds on to a folder and not to its name, which another folder may bear by now.
    fn renew(&mut self) {
        let all = std::mem::take(&mut self.all);
        self.absent.clear();
        for folder in all.keys() {
            let _ = self.watcher.unwatch(folder);
        }
        for (folder, mode) in all {
            self.add(&folder, mode);
        }
    }

    fn has_one_back(&self) -> bool {
        self.absent.iter().any(|folder| folder.is_dir())
    }
}

/// `None` also for our own copies of inline texts and of a zip's files, which go when a run ends.
fn real(path: &Path) -> Option<PathBuf> {
    let in_folder = || Some(fs::parent(path).canonicalize().ok()?.join(path.file_name()?));
    path.canonicalize().ok().or_else(in_folder).filter(|real| !fs::leftovers::is_temporary(real))
}

/// The folders in which a new case would be judged too.
fn case_folders(request: &run::Request, set: &ProblemSet) -> Vec<PathBuf> {
    let takes_folders = request.selection.paths.iter().all(|path| path.is_dir());
    let folders = set.problems.iter().filter(|_| takes_folders);
    folders.filter_map(|problem| real(&problem.folder)).collect()
}

/// What a new file can add to: the cases, or the sources, as a helper that was missing does.
#[derive(PartialEq)]
struct Inventory {
    cases: BTreeSet<(ProblemId, CaseId)>,
    sources: Vec<PathBuf>,
}

fn inventory(request: &run::Request, set: &ProblemSet) -> Inventory {
    let (mut cases, mut sources) = (BTreeSet::new(), Vec::new());
    for problem in &set.problems {
        let names = problem.cases.iter().map(|case| case.name.clone());
        cases.extend(names.map(|name| (problem.name.clone(), name)));
        let files = sources_of(request, problem);
        // By name, since a zip's programs are unpacked to a new place each time.
        sources.extend(files.filter_map(|file| file.file_name().map(PathBuf::from)));
    }
    Inventory { cases, sources }
}

/// The files of the solution, and of the programs that judge it.
fn sources_of(request: &run::Request, problem: &Problem) -> impl Iterator<Item = PathBuf> {
    let solution = given_or_reference(request.solution.as_ref(), problem);
    let tools = problem.judging.tools().map(|tool| tool.source.clone());
    let checker = request.checker.clone().map(Source::Path);
    tools.chain(checker).chain(solution.map(|own| own.source)).flat_map(files_of)
}

fn files_of(source: Source) -> Vec<PathBuf> {
    match source {
        Source::Path(path) if path.is_dir() => vec![path],
        Source::Path(path) => {
            let files = compile::files_at(&path, true).into_iter().flatten();
            files.map(|file| file.path).chain([path]).collect()
        }
        Source::Command(words) => {
            let paths = words.into_iter().map(PathBuf::from);
            paths.filter(|path| path.is_file()).collect()
        }
        _ => Vec::new(),
    }
}

/// Returns when a file that counts has been saved, the inventory is another, or the user has left.
fn wait(
    request: &run::Request,
    context: &Context,
    changes: &mpsc::Receiver<Stir>,
    folders: &Folders,
    listed: Option<&Inventory>,
) {
    loop {
        let strongest = std::iter::from_fn(|| changes.recv_timeout(SETTLED).ok()).max();
        let has_other_inventory = || {
            request.selection.load().ok().map(|loaded| inventory(request, &loaded.set)).as_ref()
                != listed
        };
        if context.cancel.is_set()
            || context.console.is_closed()
            || folders.has_one_back()
            || strongest.is_some_and(|change| change == Stir::Save || has_other_inventory())
        {
            return;
        }
    }
}

fn paths_of(request: &run::Request, set: &ProblemSet) -> Vec<PathBuf> {
    let mut paths = vec![request.selection.config.clone().unwrap_or("config.toml".into())];
    for problem in &set.problems {
        let settings = ["problem.toml", "problem.yaml", "problem.xml", "task.yaml"];
        paths.extend(settings.map(|name| problem.folder.join(name)));
        paths.extend(problem.cases.iter().flat_map(Case::paths).map(Path::to_owned));
        paths.extend(problem.suites.iter().flat_map(|suite| suite.settings.files.clone()));
        let building = &problem.building;
        paths.extend(
            building.provide.iter().chain(&building.driver).chain(&problem.archive).cloned(),
        );
        paths.extend(sources_of(request, problem));
    }
    paths.iter().filter_map(|path| real(path)).collect()
}

pub fn run(request: &run::Request, context: &Context) -> Result<Exit> {
    let (console, cancel) = (&context.console, &context.cancel);
    let written = context.outputs.0.iter().filter_map(|(_, path)| real(path)).collect();
    let interest = Arc::new(Mutex::new(Interest { written, ..Interest::default() }));
    let (sender, changes) = mpsc::channel();
    let (shared, outdated) = (Arc::clone(&interest), Arc::clone(cancel));
    let watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
        let Some(event) = event.ok().filter(|event| !event.kind.is_access()) else {
            return;
        };
        let is_move =
            matches!(event.kind, EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_)));
        let interest = shared.lock().unwrap();
        let counts = |path: &PathBuf| interest.counts(path) || (is_move && interest.lies_in(path));
        if event.paths.iter().any(counts) {
            outdated.cancel();
            let _ = sender.send(Stir::Save);
        } else if let EventKind::Create(_) | EventKind::Modify(ModifyKind::Name(_)) = event.kind {
            let _ = sender.send(Stir::Inventory);
        }
    })
    .context("cannot watch files; raise fs.inotify.max_user_instances")?;
    let mut folders = Folders { watcher, console, all: BTreeMap::new(), absent: Vec::new() };
    let mut failed = HashSet::new();
    loop {
        folders.renew();
        let mut listed = None;
        let outcome = request.selection.load().and_then(|mut loaded| {
            let set = &mut loaded.set;
            listed = Some(inventory(request, set));
            for folder in case_folders(request, set) {
                folders.add(&folder, RecursiveMode::Recursive);
            }
            for path in paths_of(request, set) {
                // The folder is watched, not the file, which an editor may replace by another.
                match path.is_dir() {
                    true => folders.add(&path, RecursiveMode::Recursive),
                    false => folders.add(fs::parent(&path), RecursiveMode::NonRecursive),
                }
                interest.lock().unwrap().paths.insert(path);
            }
            for problem in &mut set.problems {
                problem.cases.sort_by_key(|case| {
                    !failed.contains(&(problem.name.clone(), case.name.clone()))
                });
            }
            run::judge(request, loaded, context)
        });
        match outcome {
            Ok((session, grading)) if !grading.coverage.is_interrupted => {
                for (_, work) in grading.works() {
                    for case in &work.outcome.cases {
                        let key = (work.problem.clone(), case.name.clone());
                        match case.verdict {
                            Verdict::Ac => _ = failed.remove(&key),
                            Verdict::Skip => {}
                            _ => _ = failed.insert(key),
                        }
                    }
                }
                run::conclude(request, context, &session, &grading)?;
            }
            Ok(_) => {}
            Err(error) if folders.all.is_empty() => return Err(error),
            Err(error) => console.error(&error),
        }
        if !cancel.is_set() {
            console.line(paint(DIM, "Watching for changes. Ctrl-C ends."));
        }
        wait(request, context, &changes, &folders, listed.as_ref());
        if cancel.signal().is_some() || console.is_closed() {
            return Ok(Exit::Passed);
        }
        cancel.reset();
        console.line(format!(
            "\n{}",
            paint(DIM, format!("── Changed {}", "─".repeat(console.columns.min(60) - 11)))
        ));
    }
}
