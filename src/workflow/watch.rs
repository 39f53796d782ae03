//! `casejudge run --watch`

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, mpsc};
use std::time::Duration;

use anyhow::{Context as _, Result};
use notify::event::ModifyKind;
use notify::{EventKind, RecursiveMode, Watcher};

use super::{Context, given_or_reference, run};
use crate::model::{CaseId, Exit, ProblemId, Source, Verdict};
use crate::problem::Suite;
use crate::view::style::{DIM, paint};
use crate::{build, fs};

/// An editor's save is several events. The run starts when they have stopped for this long.
const SETTLED: Duration = Duration::from_millis(80);

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Change {
    /// Some other file has come or gone. It counts only if it turns out to be a case.
    Listing,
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
            changed
                .strip_prefix(path)
                .is_ok_and(|rest| !rest.iter().any(fs::is_litter))
        };
        !is_backup
            && !self.written.iter().any(|path| path == changed)
            && self.paths.iter().any(within)
    }
}

fn real(path: &Path) -> Option<PathBuf> {
    path.canonicalize().ok().or_else(|| {
        Some(
            fs::parent(path)
                .canonicalize()
                .ok()?
                .join(path.file_name()?),
        )
    })
}

/// The folders in which a new case would be judged too.
fn case_folders(request: &run::Request, suite: &Suite) -> Vec<PathBuf> {
    let takes_folders = request.selection.paths.iter().all(|path| path.is_dir());
    let folders = suite.problems.iter().filter(|_| takes_folders);
    folders
        .filter_map(|problem| real(&problem.folder))
        .collect()
}

fn listing(suite: &Suite) -> BTreeSet<(ProblemId, CaseId)> {
    let mut names = BTreeSet::new();
    for problem in &suite.problems {
        names.extend(
            problem
                .cases
                .iter()
                .map(|case| (problem.name.clone(), case.name.clone())),
        );
    }
    names
}

/// Returns when a file that counts has been saved, the cases are other ones, or the user has left.
fn wait(
    request: &run::Request,
    context: &Context,
    changes: &mpsc::Receiver<Change>,
    listed: Option<&BTreeSet<(ProblemId, CaseId)>>,
) {
    loop {
        let mut strongest = None;
        while let Ok(change) = changes.recv_timeout(SETTLED) {
            if strongest < Some(change) {
                strongest = Some(change);
            }
        }
        let has_other_cases = || {
            request
                .selection
                .load()
                .ok()
                .map(|loaded| listing(&loaded.suite))
                .as_ref()
                != listed
        };
        if context.cancel.is_set()
            || context.console.is_closed()
            || strongest.is_some_and(|change| change == Change::Save || has_other_cases())
        {
            return;
        }
    }
}

fn paths_of(request: &run::Request, suite: &Suite) -> Vec<PathBuf> {
    let mut paths = vec![
        request
            .selection
            .config
            .clone()
            .unwrap_or("config.toml".into()),
    ];
    for problem in &suite.problems {
        let settings = ["problem.toml", "problem.yaml", "problem.xml", "task.yaml"];
        paths.extend(settings.map(|name| problem.folder.join(name)));
        paths.extend(
            problem
                .cases
                .iter()
                .flat_map(|case| [case.input.clone(), case.expected.clone()]),
        );
        let tools = problem.judging.tools().map(|tool| tool.source.clone());
        for source in tools.chain(
            given_or_reference(request.solution.as_ref(), problem).map(|solution| solution.source),
        ) {
            match source {
                Source::Path(path) if path.is_dir() => paths.push(path),
                Source::Path(path) => paths.extend(
                    build::files_at(&path, true)
                        .into_iter()
                        .flatten()
                        .map(|file| file.path)
                        .chain([path]),
                ),
                Source::Command(words) => paths.extend(
                    words
                        .into_iter()
                        .map(PathBuf::from)
                        .filter(|path| path.is_file()),
                ),
                _ => {}
            }
        }
    }
    paths.iter().filter_map(|path| real(path)).collect()
}

pub fn run(request: &run::Request, context: &Context) -> Result<Exit> {
    let (console, cancel) = (&context.console, &context.cancel);
    let written = context
        .outputs
        .0
        .iter()
        .filter_map(|(_, path)| real(path))
        .collect();
    let interest = Arc::new(Mutex::new(Interest {
        written,
        ..Interest::default()
    }));
    let (sender, changes) = mpsc::channel();
    let (shared, outdated) = (Arc::clone(&interest), Arc::clone(cancel));
    let mut watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
        let Some(event) = event.ok().filter(|event| !event.kind.is_access()) else {
            return;
        };
        if event
            .paths
            .iter()
            .any(|path| shared.lock().unwrap().counts(path))
        {
            outdated.cancel();
            let _ = sender.send(Change::Save);
        } else if let EventKind::Create(_) | EventKind::Modify(ModifyKind::Name(_)) = event.kind {
            let _ = sender.send(Change::Listing);
        }
    })
    .context("cannot watch files; raise fs.inotify.max_user_instances")?;
    let (mut failed, mut watched) = (HashSet::new(), HashSet::new());
    let mut whole_folders = Vec::new();
    loop {
        let mut listed = None;
        let outcome = request.selection.load().and_then(|mut loaded| {
            let suite = &mut loaded.suite;
            listed = Some(listing(suite));
            for folder in case_folders(request, suite) {
                if watched.insert(folder.clone()) {
                    match watcher.watch(&folder, RecursiveMode::Recursive) {
                        Ok(()) => whole_folders.push(folder),
                        Err(error) => {
                            console.warn(&format!("cannot watch {}: {error}", folder.display()))
                        }
                    }
                }
            }
            for path in paths_of(request, suite) {
                // The folder is watched, not the file, which an editor may replace by another.
                let (folder, mode) = if path.is_dir() {
                    (&*path, RecursiveMode::Recursive)
                } else {
                    (fs::parent(&path), RecursiveMode::NonRecursive)
                };
                if !whole_folders.iter().any(|whole| folder.starts_with(whole))
                    && watched.insert(folder.to_owned())
                    && let Err(error) = watcher.watch(folder, mode)
                {
                    console.warn(&format!("cannot watch {}: {error}", folder.display()));
                }
                interest.lock().unwrap().paths.insert(path);
            }
            for problem in &mut suite.problems {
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
            Err(error) if watched.is_empty() => return Err(error),
            Err(error) => console.error(&error),
        }
        if !cancel.is_set() {
            console.line(paint(DIM, "Watching for changes. Ctrl-C ends."));
        }
        wait(request, context, &changes, listed.as_ref());
        if cancel.signal().is_some() || console.is_closed() {
            return Ok(Exit::Passed);
        }
        cancel.reset();
        console.line(format!(
            "\n{}",
            paint(
                DIM,
                format!("── Changed {}", "─".repeat(console.columns.min(60) - 11))
            )
        ));
    }
}
