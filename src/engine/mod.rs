//! Every workflow hands its jobs to this engine, which builds, caches and schedules them.

mod attempts;
mod cache;
mod clean;
mod collect;
pub mod compile;
mod job;
pub mod judge;
mod paths;
mod plan;
mod proof;
mod schedule;
pub mod unit;

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use anyhow::{Result, anyhow};
use tempfile::TempDir;

pub use job::{Extent, FailFast, Job, Options};

use crate::base::fs;
use crate::base::model::{Kept, Sandbox};
use crate::base::store::Store;
use crate::engine::compile::{BuildSpec, Builder};
use crate::engine::judge::Worker;
use crate::exec::{self, Cancel, Confinement, Launcher};

use crate::source::language::Languages;

pub struct Engine {
    pub builder: Builder,
    pub cancel: Arc<Cancel>,
    pub jobs: usize,

    proofs: proof::Proofs,
    confinement: Arc<Confinement>,
    /// Workers that no thread is using. Their helpers live on, ready for the next task.
    idle: Mutex<Vec<Worker>>,
    /// Holds the copies of sources and the outputs that are kept.
    private: TempDir,
}

pub struct Setup {
    /// `None` takes the best there is.
    pub sandbox: Option<Sandbox>,
    pub jobs: Option<usize>,
    pub readable: Vec<PathBuf>,
    /// Out of every program's reach, besides the cache.
    pub secrets: Vec<PathBuf>,
    /// The largest limit that a program will have.
    pub most_memory: Option<u64>,
    pub languages: Languages,
    pub store: Store,
}

impl Engine {
    pub fn new(setup: Setup, cancel: &Arc<Cancel>) -> Result<Self> {
        let private = fs::temporary_folder()?;
        // Casejudge itself holds the built-in solvers and their cases.
        let own = setup
            .secrets
            .into_iter()
            .chain(setup.store.folders())
            .chain([private.path().to_owned()])
            .chain(std::env::current_exe());
        let secrets = Vec::from_iter(own.flat_map(|path| path.canonicalize()));
        for folder in &setup.readable {
            if let Some(secret) = secrets.iter().find(|secret| folder.starts_with(secret)) {
                anyhow::bail!(
                    "--allow-read {} lies within {}, which programs may not read; move it elsewhere",
                    folder.display(),
                    secret.display()
                );
            }
        }
        let start = |level| {
            let confinement = Confinement::new(level, secrets.clone());
            Launcher::new(&confinement, cancel).map(|launcher| (Arc::new(confinement), launcher))
        };
        let (confinement, launcher) = match setup.sandbox {
            Some(level) => start(level).map_err(|error| anyhow!("--sandbox {level} is not available: {error:#}\nRun `casejudge doctor` to see what is, or use --sandbox auto"))?,
            None => start(Sandbox::Full).or_else(|_| start(Sandbox::Basic)).or_else(|_| start(Sandbox::Off))?,
        };
        log::debug!("sandbox {}", confinement.level);

        let jobs = setup.jobs.unwrap_or_else(|| default_jobs(setup.most_memory));
        setup.languages.stop_on(cancel);
        Ok(Self {
            builder: Builder::new(
                setup.languages,
                setup.store,
                confinement.level,
                setup.readable,
                private.path(),
                jobs,
            ),
            jobs,
            idle: Mutex::new(vec![Worker::new(&confinement, cancel, Some(launcher))]),
            cancel: Arc::clone(cancel),
            confinement,

            proofs: proof::Proofs::default(),
            private,
        })
    }

    pub fn sandbox(&self) -> Sandbox {
        self.confinement.level
    }

    /// A folder that lasts as long as the engine, and that no program can read.
    pub fn private(&self) -> &Path {
        self.private.path()
    }

    /// Bytes as a file, for a case that is made on the spot.
    pub fn keep(&self, bytes: &[u8]) -> Result<Kept> {
        let mut file = tempfile::NamedTempFile::new_in(self.private())?;
        std::io::Write::write_all(&mut file, bytes)?;
        Ok(Arc::new(file.into_temp_path()))
    }

    /// What the compiler warned of in a program that has been built.
    pub fn compiler_warnings(&self, spec: &BuildSpec) -> String {
        let build = |worker: &mut Worker| {
            self.builder.build(spec, Default::default(), worker.solution.confined().ok()?).ok()
        };
        self.with_worker(build).map(|program| program.warnings.to_string()).unwrap_or_default()
    }

    fn with_worker<T>(&self, work: impl FnOnce(&mut Worker) -> T) -> T {
        let idle = self.idle.lock().unwrap().pop();
        let mut worker = idle.unwrap_or_else(|| Worker::new(&self.confinement, &self.cancel, None));
        let outcome = work(&mut worker);
        self.idle.lock().unwrap().push(worker);
        outcome
    }

    /// Does `work` for each item in parallel. The results keep the items' order.
    pub fn map<I: Sync, T: Send>(
        &self,
        items: &[I],
        work: impl Fn(&mut Worker, &I) -> T + Sync,
    ) -> Vec<T> {
        let (next, done) = (AtomicUsize::new(0), Mutex::new(Vec::with_capacity(items.len())));
        let serve = |worker: &mut Worker| {
            while let at = next.fetch_add(1, Relaxed)
                && let Some(item) = items.get(at)
            {
                let result = work(worker, item);
                done.lock().unwrap().push((at, result));
            }
        };
        std::thread::scope(|scope| {
            for _ in 1..self.jobs.min(items.len()) {
                // Where the machine has no thread to spare, this one does all the work.
                let _ = std::thread::Builder::new().spawn_scoped(scope, || self.with_worker(serve));
            }
            self.with_worker(serve);
        });
        let mut done = done.into_inner().unwrap();
        done.sort_by_key(|(at, _)| *at);
        done.into_iter().map(|(_, result)| result).collect()
    }
}

/// As many as there are cores to use, and memory for programs that each go to their limit.
pub fn default_jobs(memory_limit: Option<u64>) -> usize {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let each = memory_limit.unwrap_or(0).max(crate::base::model::Limits::default().memory_bytes);
    exec::available_memory().map_or(cores, |bytes| cores.min((bytes / each).max(1) as usize))
}
