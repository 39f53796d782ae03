//! What every command that judges sets up first.

use std::path::PathBuf;

use anyhow::{Context as _, Result, bail, ensure};

use super::planner::Planner;
use super::{Context, consent, timing};
use crate::base::diagnostic::Diagnostic;
use crate::base::model::{Digests, Grading, Limits, Sandbox, Workflow};
use crate::base::store::{Hasher, Key, Store};
use crate::base::{caps, fs};
use crate::engine::{Engine, Setup};
use crate::problem::config::{Config, Rules, Settings};
use crate::problem::{Problem, ProblemSet};
use crate::source::language::Languages;
use crate::view::Console;

/// Which cases there are, and what a program is held to.
pub struct Selection {
    pub paths: Vec<PathBuf>,
    pub config: Option<PathBuf>,
    pub overrides: Rules,
    pub filter: Vec<String>,
    /// Each subfolder of the paths is a problem.
    pub each_folder: bool,
    /// The flags that bear on a verdict, as they would be typed again.
    pub typed: String,
}

/// How programs are run.
#[derive(Default)]
pub struct Machine {
    /// `None` takes the best there is.
    pub sandbox: Option<Sandbox>,
    pub jobs: Option<usize>,
    pub readable: Vec<PathBuf>,
    pub cache_dir: Option<PathBuf>,
    pub no_cache: bool,
    pub typed: String,
}

/// The problems and the settings, before anything is started.
pub struct Loaded {
    pub set: ProblemSet,
    pub languages: Languages,
    pub config: Config,
    typed: String,
    /// Out of programs' reach, besides the cases.
    pub secrets: Vec<PathBuf>,
}

pub struct Session {
    pub set: ProblemSet,
    pub planner: Planner,
    pub typed: String,
    /// About the machine.
    notes: Vec<Diagnostic>,
    cache_limit: u64,
}

impl Selection {
    pub fn load(&self) -> Result<Loaded> {
        self.load_with(Config::load(self.config.as_deref())?)
    }

    pub fn load_with(&self, mut config: Config) -> Result<Loaded> {
        let set = if self.each_folder {
            let folders = self.subfolders(&mut config)?;
            ProblemSet::of_folders(&folders, &config, &self.overrides, &self.filter)?
        } else {
            ProblemSet::load(&self.paths, &config, &self.overrides, &self.filter)?
        };
        Ok(Loaded {
            set,
            languages: Languages::new(&config)?,
            config,
            typed: self.typed.clone(),
            secrets: Vec::new(),
        })
    }

    /// A `problem.toml` beside them holds for all of them, so it goes into the defaults.
    fn subfolders(&self, config: &mut Config) -> Result<Vec<PathBuf>> {
        let (usual, mut all) = ([config.cases().to_owned()], Vec::new());
        for parent in if self.paths.is_empty() { &usual[..] } else { &self.paths } {
            let (folders, files): (Vec<_>, Vec<_>) =
                fs::list(parent)?.into_iter().partition(|path| path.is_dir());
            ensure!(
                !folders.is_empty(),
                "--each-folder: {} has no folders; name the folder that holds one for each problem",
                parent.display()
            );
            if let Some(stray) = files.iter().find(|file| fs::extension(file) == "in") {
                bail!(
                    "--each-folder: {} is in no problem's folder; move it into one",
                    stray.display()
                );
            }
            all.extend(folders);
            let file = parent.join("problem.toml");
            if file.exists() {
                let mut shared = Settings::load(&file)?;
                let is_of_one_problem = !(shared.groups.is_empty()
                    && shared.cases.is_empty()
                    && shared.tests.is_empty());
                ensure!(
                    !is_of_one_problem && self.paths.len() < 2,
                    "--each-folder: the settings in {} cannot hold for every problem; \
                     move them into the problems' own folders",
                    file.display()
                );
                (shared.title, shared.aliases) = (None, None);
                config.defaults = shared.over(&config.defaults);
            }
        }
        Ok(all)
    }
}

impl Loaded {
    pub fn start(self, machine: &Machine, context: &Context) -> Result<Session> {
        let session = self.start_unasked(machine, context)?;
        if session.planner.sandbox() == Sandbox::Off && machine.sandbox.is_none() {
            consent::to_run_unconfined(&context.console)?;
        }
        Ok(session)
    }

    /// The caller sees to it that nothing runs unconfined.
    pub fn start_unasked(self, machine: &Machine, context: &Context) -> Result<Session> {
        let real = |folder: &PathBuf| {
            folder.canonicalize().with_context(|| {
                format!("--allow-read {}: cannot read it; check the path", folder.display())
            })
        };
        let limits = self.set.problems.iter().map(|problem| problem.limits);
        let widest = limits.max_by_key(|limits| limits.memory_bytes);
        let setup = Setup {
            sandbox: machine.sandbox,
            jobs: machine.jobs,
            readable: machine
                .readable
                .iter()
                .chain(&super::assess::readable(&self.set.problems))
                .map(real)
                .collect::<Result<_>>()?,
            secrets: [self.secrets, self.set.secrets()].concat(),
            most_memory: widest.map(|limits| limits.memory_bytes),
            languages: self.languages,
            store: store(machine, &context.console)?,
        };
        // A run that meets such a limit is `JE`.
        let low = widest.into_iter().flat_map(crate::exec::low_limits);
        let notes = Vec::from_iter(low.map(|low| Diagnostic::note("low-limit", low.to_string())));
        notes.iter().for_each(|note| context.console.tell(note));
        let planner = Planner::new(Engine::new(setup, &context.cancel)?);

        Ok(Session {
            set: self.set,
            planner,
            notes,
            typed: self.typed + &machine.typed,
            cache_limit: self.config.cache_limit.unwrap_or(caps::CACHE_BYTES),
        })
    }

    /// Refuses a `--language` that is none.
    pub fn check_language(&self, given: Option<&crate::problem::Solution>) -> Result<()> {
        let named = given.and_then(|solution| solution.language.as_ref());
        named.map_or(Ok(()), |name| self.languages.named(name).map(drop))
    }

    pub fn show_warnings(&self, console: &Console) {
        console.tell_all(&self.set.warnings, "`casejudge list`");
    }
}

fn store(machine: &Machine, console: &Console) -> Result<Store> {
    match &machine.cache_dir {
        _ if machine.no_cache => Store::temporary(),
        Some(folder) => Store::open(folder),
        None => Store::default_root()
            .context("there is no home folder for a cache")
            .and_then(|folder| Store::open(&folder))
            .or_else(|error| {
                console.warn(&format!("{error:#}; going on without one"));
                Store::temporary()
            }),
    }
}

impl Session {
    /// Gives a time limit to each package that has none.
    pub fn settle_time_limits(&mut self) -> Result<()> {
        self.set.problems.iter_mut().try_for_each(|problem| timing::settle(&self.planner, problem))
    }

    /// A grading of these problems, with nothing in it yet.
    pub fn grading(&self, workflow: Workflow) -> Grading {
        let mut grading = Grading::new(workflow, self.planner.sandbox());
        grading.problems = self.set.problems.iter().map(Problem::info).collect();
        grading.diagnostics = [&self.set.warnings[..], &self.notes].concat();
        grading.coverage.cases_left_out = self.set.left_out;
        grading
    }

    /// Equal for the same cases, settings and programs, wherever the files lie.
    pub fn digests(&self, submissions: &Hasher) -> Digests {
        let (mut cases, mut settings) = (Hasher::new("cases"), Hasher::new("settings"));
        for problem in &self.set.problems {
            let keys = self.planner.map(&problem.cases, |_, case| Key::of(case).ok());
            cases.bytes(&*problem.name).value(keys);
            settings.bytes(problem.digest());
            for tool in
                problem.judging.tools().flat_map(|tool| self.planner.tool_spec(problem, tool))
            {
                tool.files().iter().for_each(|file| _ = settings.file(&file.path));
            }
        }
        for language in self.planner.builder.languages.all() {
            settings.value((
                &language.compile,
                &language.run,
                &language.extensions,
                language.allow(Limits::default()),
            ));
        }
        let [cases, settings, submissions] =
            [&cases, &settings, submissions].map(|hasher| hasher.finish().to_string());
        // The digests of 0.2 were made otherwise, and have no such start.
        Digests { cases: format!("3:{cases}"), settings, submissions }
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.planner.builder.store.trim(self.cache_limit);
    }
}
