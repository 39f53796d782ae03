//! Runs a language's commands: the compiler in a scratch folder, the program from the cache.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};

use super::Failure;
use crate::base::model::{Limits, signal};
use crate::base::units::{MIB, show_duration, show_size};
use crate::base::{caps, fs, text};
use crate::exec::{Bounds, Command, Execution, Launcher, SCRATCH, Stop};
use crate::system;

use crate::source::language::Language;
use crate::source::reading::Recipe;

/// Where a compiler's own leavings go, within its working folder.
pub const TEMP: &str = ".tmp";
const OUTPUT: &str = "program.bin";
/// A tenth of a small C build goes into getting memory page by page. What is built stays the same.
const LARGE_PAGES: &str = "GLIBC_TUNABLES=glibc.malloc.hugetlb=1:glibc.malloc.top_pad=8388608";

/// What the `{names}` in a language's commands stand for.
#[derive(Default)]
pub struct Placeholders {
    pub sources: Vec<OsString>,
    pub single: Vec<(&'static str, OsString)>,
}

impl Placeholders {
    /// For a program whose files lie in `folder`. No name can then be taken for a flag.
    pub fn of(recipe: &Recipe, folder: &Path) -> Self {
        let units = recipe.files.iter().filter(|placed| placed.is_unit);
        Self {
            sources: units.map(|placed| folder.join(&placed.name).into()).collect(),
            single: vec![
                ("output", folder.join(OUTPUT).into()),
                ("folder", folder.into()),
                ("main", folder.join(&recipe.main).into()),
                ("class", recipe.class.trim_start_matches(['-', '@']).into()),
            ],
        }
    }

    pub fn with_memory(mut self, bytes: u64) -> Self {
        let mib = (bytes / MIB).max(8);
        let stack = (mib / 2).min(1000);
        let sizes = [
            ("memory_mib", mib),
            ("half_memory_mib", mib / 2),
            ("stack_mib", stack),
            ("stack_kib", stack * 1024),
        ];
        self.single.extend(sizes.map(|(name, size)| (name, size.to_string().into())));
        self
    }

    /// Braces in a file's name are never read as placeholders, since each word is passed over once.
    pub fn fill(&self, words: &[String]) -> Vec<OsString> {
        let fill = |word: &String| {
            let mut pieces = word.split('{');
            let mut filled = OsString::from(pieces.next().unwrap_or_default());
            for piece in pieces {
                let known = |(name, value): &'_ (&str, OsString)| {
                    Some((value.clone(), piece.strip_prefix(name)?.strip_prefix('}')?))
                };
                let (value, rest) =
                    self.single.iter().find_map(known).unwrap_or(("{".into(), piece));
                filled.extend([value, rest.into()]);
            }
            filled
        };
        words
            .iter()
            .flat_map(
                |word| {
                    if word == "{sources}" { self.sources.clone() } else { vec![fill(word)] }
                },
            )
            .collect()
    }
}

/// One of a language's commands, with its placeholders filled.
#[derive(Clone)]
pub struct Invocation {
    pub words: Vec<OsString>,
    /// What it may read, besides the toolchain.
    pub readable: Vec<PathBuf>,
}

impl Invocation {
    /// It has nothing of the user's environment.
    pub fn command(mut self, language: &Language, temp: &str) -> Result<Command, Failure> {
        let toolchain = language.toolchain().map_err(Failure::Judge)?;
        let first = self.words[0].to_str();
        if let Some(tool) = first.and_then(|word| toolchain.tools.get(word)) {
            self.words[0] = tool.into();
        }
        let mut environment = BTreeMap::from([
            ("PATH", &*toolchain.search_path),
            ("HOME", temp),
            ("TMPDIR", temp),
            ("LANG", "C.UTF-8"),
        ]);
        for (name, value) in toolchain.env.iter().chain(&language.env) {
            environment.insert(name, value);
        }
        let pair = |(name, value)| format!("{name}={value}").into();
        self.readable.extend_from_slice(&toolchain.folders);
        Ok(Command {
            executable: self.words[0].clone(),
            arguments: self.words,
            environment: environment.into_iter().map(pair).collect(),
            readable: self.readable,
            ..Command::default()
        })
    }
}

pub fn lay_out(recipe: &Recipe, folder: &Path) -> io::Result<()> {
    for placed in &recipe.files {
        let target = folder.join(&placed.name);
        std::fs::create_dir_all(fs::parent(&target))?;
        std::fs::copy(&placed.file.path, &target)?;
        system::set_executable(&target, true)?;
    }
    Ok(())
}

/// An empty working folder for the compiler.
pub fn prepare(launcher: &mut Launcher) -> Result<PathBuf> {
    let folder = launcher.prepare(caps::COMPILER_SCRATCH_BYTES)?;
    std::fs::create_dir(folder.join(TEMP))?;
    Ok(folder)
}

/// Runs the compiler on what is in the launcher's working folder, and returns what it said.
pub fn run(
    launcher: &mut Launcher,
    invocation: Invocation,
    language: &Language,
) -> Result<String, Failure> {
    let limits = language.compile_limits;
    let mut command = invocation.command(language, &format!("{SCRATCH}/{TEMP}"))?;
    command.environment.extend(language.has_warnings().then(|| LARGE_PAGES.into()));
    let command = Arc::new(command);
    let bounds = Bounds {
        scratch_bytes: caps::COMPILER_SCRATCH_BYTES,
        stderr_bytes: caps::COMPILER_MESSAGE_BYTES,
        rough: true,
        ..Bounds::from(limits)
    };
    let mut start = || {
        let mut output = launcher.start(&command, &[], bounds, &system::nothing()?, 64 * MIB)?;
        let mut printed = Vec::new();
        output.by_ref().take(caps::COMPILER_MESSAGE_BYTES as u64).read_to_end(&mut printed)?;
        anyhow::Ok((output.finish()?.0, printed))
    };
    let (execution, printed) = start().context("cannot run the compiler")?;
    let said = (text::lossy(&printed) + &execution.stderr).trim_end().to_owned();
    match execution.succeeded() {
        true => Ok(said),
        false => Err(failure(&execution, said, limits)),
    }
}

/// Goes by how the compiler ended, and never by its words, which a source can dictate.
fn failure(execution: &Execution, said: String, limits: Limits) -> Failure {
    let stopped = |cause: String| {
        let message = format!("the compiler was stopped: {cause}\n{said}");
        Failure::Strained(message.trim_end().to_owned())
    };
    match execution.stop {
        Some(Stop::Cancelled) => Failure::Cancelled,
        Some(Stop::Cpu | Stop::Wall) => {
            stopped(format!("it took longer than {}", show_duration(limits.time())))
        }
        Some(Stop::Memory) => {
            stopped(format!("it used more than {}", show_size(limits.memory_bytes)))
        }
        Some(Stop::Tasks | Stop::Scratch | Stop::Killed | Stop::Waiting) => {
            stopped("it made too many processes or files, or too much output".into())
        }
        Some(Stop::Machine) => {
            Failure::Judge("the compiler was killed, as the machine ran out of memory".into())
        }
        None if execution.signal == Some(signal::KILL) => Failure::Judge(
            "the compiler was killed from outside; the machine may be out of memory".into(),
        ),
        None if said.is_empty() => Failure::Compile("the compiler failed and said nothing".into()),
        None => Failure::Compile(said),
    }
}

/// A compiler's message with the author's own file names.
pub fn with_own_names(message: &str, recipe: &Recipe) -> String {
    recipe.files.iter().fold(message.to_owned(), |message, placed| {
        let [given, own] = [&placed.name, &placed.file.name].map(text::name);
        message.replace(&format!("./{given}"), &own)
    })
}
