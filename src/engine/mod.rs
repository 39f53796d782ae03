//! Spreads builds and cases over the cores, and announces results in a stable order.

mod collect;
mod hints;
mod job;
mod schedule;
mod timing;

use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result, anyhow};

pub use job::Job;

use crate::build::{self, Builder, Failure, Plan, Program};
use crate::exec::{self, Cancel, Confinement, Launcher};
use crate::judge::{Built, Tools, Worker};
use crate::language::Languages;
use crate::model::Sandbox;
use crate::problem::{Problem, Solution, Suite, Tool};
use crate::store::Store;

pub struct Engine {
    pub builder: Builder,
    pub cancel: Arc<Cancel>,
    pub jobs: usize,
    /// The user's flags that bear on a verdict, for commands that are shown.
    pub flags: String,
    confinement: Arc<Confinement>,
    /// Workers that no thread is using. Their helpers live on, ready for the next task.
    idle: Mutex<Vec<Worker>>,
}

pub struct Setup {
    /// `None` takes the best there is.
    pub sandbox: Option<Sandbox>,
    pub jobs: Option<usize>,
    pub readable: Vec<PathBuf>,
    /// Out of every program's reach, besides the cases and the cache.
    pub secrets: Vec<PathBuf>,
    pub languages: Languages,
    pub store: Store,
    pub flags: String,
}

/// How a batch of jobs is judged.
#[derive(Clone, Copy, Default)]
pub struct Manner {
    /// Results are taken from the cache, and added to it.
    pub reuse: bool,
    pub fail_fast: FailFast,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum FailFast {
    #[default]
    Never,
    /// A failure ends its own job.
    Job,
    All,
}

impl Engine {
    pub fn new(setup: Setup, suite: &Suite, cancel: &Arc<Cancel>) -> Result<Self> {
        let mut secrets = suite.secrets();
        // Casejudge itself holds the built-in solvers and their cases.
        let own = setup
            .secrets
            .into_iter()
            .chain(setup.store.folders())
            .chain(std::env::current_exe());
        secrets.extend(own.flat_map(|path| path.canonicalize()));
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
        Ok(Self {
            builder: Builder::new(
                setup.languages,
                setup.store,
                confinement.level,
                setup.readable,
            ),
            jobs: setup.jobs.unwrap_or_else(|| {
                default_jobs(
                    suite
                        .problems
                        .iter()
                        .map(|problem| problem.limits.memory_bytes)
                        .max(),
                )
            }),
            idle: Mutex::new(vec![Worker::new(&confinement, cancel, Some(launcher))]),
            cancel: Arc::clone(cancel),
            confinement,
            flags: setup.flags,
        })
    }

    pub fn sandbox(&self) -> Sandbox {
        self.confinement.level
    }

    pub fn with_worker<T>(&self, work: impl FnOnce(&mut Worker) -> T) -> T {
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
        let (next, done) = (
            AtomicUsize::new(0),
            Mutex::new(Vec::with_capacity(items.len())),
        );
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
                scope.spawn(|| self.with_worker(serve));
            }
            self.with_worker(serve);
        });
        let mut done = done.into_inner().unwrap();
        done.sort_by_key(|(at, _)| *at);
        done.into_iter().map(|(_, result)| result).collect()
    }

    pub fn plan(&self, problem: &Problem, solution: &Solution) -> Result<Plan, Failure> {
        let options = build::Options {
            language: solution.language.clone(),
            entry: solution.entry.clone(),
            include: problem.rules.include.clone(),
            is_tool: false,
            is_jurys: problem
                .reference
                .iter()
                .chain(problem.solutions.iter().map(|declared| &declared.solution))
                .any(|own| own.source == solution.source),
        };
        self.builder.plan(&solution.source, &options)
    }

    /// A solution that the work cannot go on without.
    pub fn program(
        &self,
        worker: &mut Worker,
        problem: &Problem,
        solution: &Solution,
    ) -> Result<Program> {
        let launcher = worker.solution.confined()?;
        let built = self
            .plan(problem, solution)
            .and_then(|plan| self.builder.build(&plan, problem.limits, launcher));
        built.map_err(|failure| unbuilt(&solution.name, &failure))
    }

    fn plan_tool(&self, tool: &Tool) -> Result<Plan, Failure> {
        self.builder.plan(
            &tool.source,
            &build::Options {
                is_tool: true,
                ..build::Options::default()
            },
        )
    }

    pub fn tool(&self, worker: &mut Worker, problem: &Problem, tool: &Tool) -> Result<Built> {
        let launcher = worker.solution.confined()?;
        let built = self
            .plan_tool(tool)
            .and_then(|plan| self.builder.build(&plan, problem.tool_limits, launcher));
        let place = || problem.origin().join(&tool.name).display().to_string();
        Ok(Built {
            tool: tool.clone(),
            program: built.map_err(|failure| unbuilt(&place(), &failure))?,
        })
    }

    /// Builds a problem's tools and these solutions side by side. Failures show when each is needed.
    pub fn build_ahead(&self, problem: &Problem, solutions: &[Solution]) {
        let tools = problem
            .checkers
            .iter()
            .chain(&problem.interactor)
            .chain(&problem.validators);
        let wanted: Vec<Result<&Tool, &Solution>> =
            tools.map(Ok).chain(solutions.iter().map(Err)).collect();
        let plans = self.map(&wanted, |_, program| {
            program
                .map_or_else(
                    |solution| self.plan(problem, solution),
                    |tool| self.plan_tool(tool),
                )
                .ok()
        });
        let order = self
            .builder
            .expect(&Vec::from_iter(plans.iter().map(Option::as_ref)));
        self.map(&order, |worker, &at| {
            self.builder
                .build(
                    plans[at].as_ref()?,
                    problem.limits,
                    worker.solution.confined().ok()?,
                )
                .ok()
        });
    }

    /// Whether a tool is in a language that the table has.
    pub fn knows(&self, tool: &Tool) -> bool {
        !matches!(self.plan_tool(tool), Err(Failure::Unclear(_)))
    }

    pub fn tools(&self, worker: &mut Worker, problem: &Problem) -> Result<Tools> {
        let mut build = |tool| self.tool(worker, problem, tool);
        Ok(Tools {
            checkers: problem
                .checkers
                .iter()
                .map(&mut build)
                .collect::<Result<_>>()
                .context("the checker cannot be used")?,
            interactor: problem
                .interactor
                .as_ref()
                .map(build)
                .transpose()
                .context("the interactor cannot be used")?,
        })
    }
}

fn unbuilt(name: &str, failure: &Failure) -> anyhow::Error {
    match failure {
        Failure::Cancelled => crate::judge::Interrupted.into(),
        Failure::Compile(words) | Failure::Strained(words) => {
            anyhow!("{name} does not build:\n{words}")
        }
        _ => anyhow!("{name}: {}", failure.message()),
    }
}

/// As many as there are cores to use, and memory for programs that each go to their limit.
pub fn default_jobs(memory_limit: Option<u64>) -> usize {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let each = memory_limit
        .unwrap_or(0)
        .max(crate::model::Limits::default().memory_bytes);
    exec::available_memory().map_or(cores, |bytes| cores.min((bytes / each).max(1) as usize))
}
