//! Flags that several commands share.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use clap::builder::PossibleValuesParser;

use crate::base::keys::values::{Spelt, size};
use crate::base::model::{Mode, Sandbox, Source};
use crate::base::text;
use crate::base::units;
use crate::class::platform;
use crate::problem::Solution;
use crate::problem::config::{self, Rules};
use crate::problem::solvers;
use crate::view::{Format, Gradebook, Outputs};
use crate::workflow::session::{Machine, Selection};

/// What decides which cases there are, and what a program is held to.
#[derive(clap::Args)]
#[command(next_help_heading = "Cases and limits")]
pub struct CaseFlags {
    /// CPU time for each case: 2s, 500ms; a bare number is seconds [default: 2s]
    #[arg(long, value_name = "TIME", value_parser = units::parse_duration, allow_hyphen_values = true)]
    time_limit: Option<Duration>,

    /// Resident memory: 256MiB; a bare number is MiB [default: 512MiB]
    #[arg(long, value_name = "SIZE", value_parser = units::parse_size, allow_hyphen_values = true)]
    memory_limit: Option<u64>,

    /// Output for each case [default: 64MiB, or twice the expected file if larger]
    #[arg(long, value_name = "SIZE", value_parser = units::parse_size, allow_hyphen_values = true)]
    output_limit: Option<u64>,

    /// How outputs are compared: lines, tokens, line-tokens, exact, numbers, contains or pattern [default: lines]
    #[arg(long, value_name = "MODE", value_parser = Mode::parse)]
    compare: Option<Mode>,

    /// Numbers match within this error, such as 1e-6: absolute under numbers, else absolute or relative
    #[arg(long, value_name = "ERROR", value_parser = config::parse_tolerance, allow_hyphen_values = true)]
    tolerance: Option<f64>,

    /// Take only the cases whose name, group or problem matches; may be repeated
    #[arg(long, value_name = "GLOB")]
    filter: Vec<String>,

    /// Read settings from this file [default: ./config.toml]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

impl CaseFlags {
    pub fn selection(&self, paths: &[PathBuf]) -> Selection {
        let Self { time_limit, memory_limit, output_limit, compare, tolerance, .. } = *self;
        Selection {
            paths: paths.to_vec(),
            config: self.config.clone(),
            overrides: Rules {
                time_limit,
                memory_limit,
                output_limit,
                compare,
                tolerance,
                ..Rules::default()
            },
            filter: self.filter.clone(),
            each_folder: false,
            typed: self.shown(),
        }
    }

    /// As they would be typed again, each with a space before it.
    fn shown(&self) -> String {
        spell([
            ("time-limit", self.time_limit.map(|time| time.spelling())),
            ("memory-limit", self.memory_limit.map(size::spelling)),
            ("output-limit", self.output_limit.map(size::spelling)),
            ("compare", self.compare.map(|mode| mode.spelling())),
            ("tolerance", self.tolerance.map(|tolerance| format!("{tolerance:e}"))),
            ("config", self.config.as_deref().map(text::shell_path)),
        ])
    }
}

fn spell(flags: impl IntoIterator<Item = (&'static str, Option<String>)>) -> String {
    flags.into_iter().filter_map(|(name, value)| Some(format!(" --{name} {}", value?))).collect()
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum SandboxChoice {
    Auto,
    Full,
    Basic,
    Off,
}

/// How programs are run.
#[derive(clap::Args)]
#[command(next_help_heading = "Running")]
pub struct RunFlags {
    /// Programs to run at once [default: the cores and memory that are available]
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub jobs: Option<u16>,

    /// How programs are confined; auto takes the best there is
    #[arg(long, value_name = "LEVEL", default_value = "auto", env = "CASEJUDGE_SANDBOX")]
    sandbox: SandboxChoice,

    /// Let confined programs and compilers read this folder too; may be repeated
    #[arg(long, value_name = "DIR")]
    pub allow_read: Vec<PathBuf>,

    #[command(flatten)]
    pub cache: CacheFlag,

    /// Build and run everything afresh, and store nothing
    #[arg(long)]
    pub no_cache: bool,
}

#[derive(clap::Args)]
pub struct CacheFlag {
    /// Where builds and results are kept [default: ~/.cache/casejudge]
    #[arg(long, value_name = "DIR", env = "CASEJUDGE_CACHE_DIR", hide_env_values = true)]
    pub cache_dir: Option<PathBuf>,
}

impl RunFlags {
    pub fn machine(&self) -> Machine {
        Machine {
            sandbox: self.sandbox(),
            jobs: self.jobs.map(usize::from),
            readable: self.allow_read.clone(),
            cache_dir: self.cache.cache_dir.clone(),
            no_cache: self.no_cache,
            typed: self.shown(),
        }
    }

    fn sandbox(&self) -> Option<Sandbox> {
        match self.sandbox {
            SandboxChoice::Auto => None,
            SandboxChoice::Full => Some(Sandbox::Full),
            SandboxChoice::Basic => Some(Sandbox::Basic),
            SandboxChoice::Off => Some(Sandbox::Off),
        }
    }

    fn shown(&self) -> String {
        let readable =
            self.allow_read.iter().map(|folder| ("allow-read", Some(text::shell_path(folder))));
        spell(readable.chain([("sandbox", self.sandbox().map(|level| level.to_string()))]))
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Reports (- is standard output, which then carries nothing else)")]
pub struct ReportFlags {
    /// Write the report as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,

    /// Write the report as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,

    /// Write the report as Markdown
    #[arg(long, value_name = "FILE")]
    markdown: Option<PathBuf>,
}

impl ReportFlags {
    pub fn outputs(&self, gradescope: Option<&PathBuf>) -> Outputs {
        let all = [
            (Format::Json, self.json.as_ref()),
            (Format::Junit, self.junit.as_ref()),
            (Format::Markdown, self.markdown.as_ref()),
            (Format::Gradescope, gradescope),
        ];
        Outputs(
            all.into_iter().filter_map(|(format, path)| Some((format, path?.clone()))).collect(),
        )
    }
}

#[derive(clap::Args)]
pub struct PlatformFlag {
    /// How the hand-ins are named; auto detects the platform from the names
    #[arg(long, value_name = "NAME", default_value = "auto", value_parser = platforms())]
    platform: String,
}

fn platforms() -> PossibleValuesParser {
    let of_classes = platform::ALL.iter().filter(|one| !one.is_single());
    PossibleValuesParser::new(of_classes.map(|one| &*one.word().leak()).chain(["auto"]))
}

impl PlatformFlag {
    pub fn stated(&self) -> Option<String> {
        Some(self.platform.clone()).filter(|word| word != "auto")
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Gradebooks")]
pub struct SheetFlags {
    /// Fill the marks into this exported Canvas gradebook, as canvas.csv
    #[arg(long, value_name = "FILE")]
    canvas: Option<PathBuf>,

    /// Fill the marks into this Moodle grading worksheet, as moodle.csv
    #[arg(long, value_name = "FILE")]
    moodle: Option<PathBuf>,

    /// The heading of the column that takes the marks, where there are several
    #[arg(long, value_name = "HEADING")]
    column: Option<String>,
}

impl SheetFlags {
    pub fn load(&self) -> Result<Vec<Gradebook>> {
        let column = self.column.as_deref();
        let canvas = self.canvas.iter().map(|path| Gradebook::canvas(path, column));
        canvas.chain(self.moodle.iter().map(|path| Gradebook::moodle(path, column))).collect()
    }

    pub fn words(&self) -> Vec<OsString> {
        let named = [
            ("--canvas", self.canvas.clone()),
            ("--moodle", self.moodle.clone()),
            ("--column", self.column.clone().map(PathBuf::from)),
        ];
        named
            .into_iter()
            .filter_map(|(flag, value)| Some([flag.into(), value?.into()]))
            .flatten()
            .collect()
    }
}

/// The program that the user names.
#[derive(clap::Args)]
pub struct SolutionFlags {
    /// A source file, an executable, a folder of sources, or builtin:NAME
    #[arg(short, long, value_name = "SOLUTION", allow_hyphen_values = true)]
    solution: Option<PathBuf>,

    /// The solution's language, where its extension does not tell, such as pypy
    #[arg(long, value_name = "NAME", requires = "solution")]
    language: Option<String>,

    /// Your own command line: run in this folder with your environment, limited but not confined
    #[arg(last = true, value_name = "COMMAND", conflicts_with = "solution")]
    command: Vec<OsString>,
}

impl SolutionFlags {
    pub fn given(&self) -> Result<Option<Solution>> {
        let source = match &self.solution {
            Some(solution) => Source::parse(solution, Path::new("")),
            None if self.command.is_empty() => return Ok(None),
            None => Source::Command(self.command.clone()),
        };
        match &source {
            Source::Builtin(name, _) => _ = solvers::find(name)?,
            Source::Path(path) => {
                _ = path.metadata().with_context(|| {
                    format!("cannot read the solution {}; check the path", path.display())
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
}
