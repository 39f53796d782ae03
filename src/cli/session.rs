//! What every command that judges sets up first, and how it ends.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use super::flags::{CaseFlags, RunFlags};
use crate::config::Config;
use crate::engine::{Engine, Setup};
use crate::exec::Cancel;
use crate::language::Languages;
use crate::model::{Exit, Report, ReportKind, Sandbox, Source, Verdict};
use crate::problem::{Problem, Solution, Suite};
use crate::store::Store;
use crate::view::Console;
use crate::{caps, solvers, text};

pub struct Session {
    pub suite: Suite,
    pub engine: Engine,
    cache_limit: u64,
}

/// The problems and the settings, before anything is started.
pub struct Loaded {
    pub suite: Suite,
    pub languages: Languages,
    config: Config,
    flags: String,
    /// Out of programs' reach, besides the cases.
    pub secrets: Vec<PathBuf>,
}

pub fn load(paths: &[PathBuf], flags: &CaseFlags) -> Result<Loaded> {
    let config = flags.config()?;
    let suite = Suite::load(paths, &config, &flags.overrides(), &flags.filter)?;
    Ok(Loaded {
        suite,
        languages: Languages::new(&config)?,
        config,
        flags: flags.shown(),
        secrets: Vec::new(),
    })
}

impl Loaded {
    pub fn start(
        self,
        flags: &RunFlags,
        language: Option<&String>,
        console: &Console,
        cancel: &Arc<Cancel>,
    ) -> Result<Session> {
        let real = |folder: &PathBuf| {
            folder.canonicalize().with_context(|| {
                format!(
                    "--allow-read {}: cannot read it; check the path",
                    folder.display()
                )
            })
        };
        let language = language
            .map(|name| {
                self.languages
                    .named(name)
                    .map(|language| format!(" --language {}", language.name))
            })
            .transpose()?;
        let setup = Setup {
            sandbox: flags.sandbox(),
            jobs: flags.jobs.map(usize::from),
            readable: flags.allow_read.iter().map(real).collect::<Result<_>>()?,
            secrets: self.secrets,
            languages: self.languages,
            store: store(flags, console)?,
            flags: self.flags + &flags.shown() + &language.unwrap_or_default(),
        };
        let engine = Engine::new(setup, &self.suite, cancel)?;
        if engine.sandbox() == Sandbox::Off && flags.sandbox().is_none() {
            console.warn("no confinement is available here, so the sandbox is off; `casejudge doctor` says why");
        }
        Ok(Session {
            suite: self.suite,
            engine,
            cache_limit: self.config.cache_limit.unwrap_or(caps::CACHE_BYTES),
        })
    }
}

fn store(flags: &RunFlags, console: &Console) -> Result<Store> {
    match &flags.cache.cache_dir {
        _ if flags.no_cache => Store::temporary(),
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
        self.suite
            .problems
            .iter_mut()
            .try_for_each(|problem| self.engine.settle_time_limit(problem))
    }

    pub fn report(&self, kind: ReportKind) -> Report {
        Report {
            problems: self.suite.problems.iter().map(Problem::info).collect(),
            warnings: self.suite.warnings.clone(),
            ..Report::new(kind, self.engine.sandbox())
        }
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.engine.builder.store.trim(self.cache_limit);
    }
}

/// The program that the user names.
#[derive(clap::Args)]
pub struct SolutionFlags {
    /// A source file, an executable, a folder of sources, or builtin:NAME
    #[arg(short, long, value_name = "SOLUTION", allow_hyphen_values = true)]
    pub solution: Option<PathBuf>,

    /// The solution's language, where its extension does not tell, such as pypy
    #[arg(long, value_name = "NAME", requires = "solution")]
    pub language: Option<String>,

    /// Your own command line: run in this folder with your environment, limited but not confined
    #[arg(last = true, value_name = "COMMAND", conflicts_with = "solution")]
    pub command: Vec<OsString>,
}

impl SolutionFlags {
    pub fn given(&self) -> Result<Option<Solution>> {
        let source = match &self.solution {
            Some(solution) => Source::parse(solution, Path::new("")),
            None if self.command.is_empty() => return Ok(None),
            None => Source::Command(self.command.clone()),
        };
        match &source {
            Source::Builtin(name) => _ = solvers::find(name)?,
            Source::Path(path) => {
                _ = path.metadata().with_context(|| {
                    format!(
                        "cannot read the solution {}; check the path",
                        path.display()
                    )
                })?
            }
            _ => {
                let (name, word) = (&self.command[0], text::shell_word(&self.command[0]));
                ensure!(
                    which::which(name).is_ok() || !Path::new(name).is_file(),
                    "{word} is not a command that can be run; use `-s {word}` to build and run it"
                );
                ensure!(
                    which::which(name).is_ok(),
                    "there is no command {word}; check the name and PATH"
                );
            }
        }
        Ok(Some(Solution {
            language: self.language.clone(),
            ..Solution::new(source.to_string(), source)
        }))
    }

    pub fn for_each_problem(&self, suite: &Suite) -> Result<Vec<Solution>> {
        suite
            .problems
            .iter()
            .map(|problem| self.for_problem(problem))
            .collect()
    }

    /// The one that was given, or else the problem's reference.
    pub fn for_problem(&self, problem: &Problem) -> Result<Solution> {
        let missing = || {
            format!(
                "{} has no reference solution; name a program with -s, or set `reference` in its problem.toml",
                problem.origin().display()
            )
        };
        self.given()?
            .or(problem.reference.clone())
            .with_context(missing)
    }
}

pub fn exit_for(report: &Report) -> Exit {
    let has_failure = match report.command {
        ReportKind::Run => report
            .results
            .iter()
            .any(|result| result.verdict.is_failure()),
        ReportKind::Verify => report.checks.iter().any(|check| !check.faults.is_empty()),
        ReportKind::Grade => false,
    };
    match report
        .results
        .iter()
        .any(|result| result.verdict == Verdict::Je)
    {
        true => Exit::JudgeError,
        false if has_failure => Exit::Failed,
        false => Exit::Passed,
    }
}
