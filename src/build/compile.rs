//! Runs a language's commands: the compiler in a scratch folder, the program from the cache.

use std::ffi::OsString;
use std::fs::{File, Permissions};
use std::io::{self, Read};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};

use super::recipe::Recipe;
use super::{Failure, gather};
use crate::exec::{Bounds, Command, Execution, Launcher, SCRATCH, Stop};
use crate::language::{Language, Toolchain};
use crate::model::{Limits, Sandbox};
use crate::units::{MIB, show_duration, show_size};
use crate::{caps, fs, text};

/// Where a compiler's own leavings go, within its working folder.
pub const TEMP: &str = ".tmp";
const OUTPUT: &str = "program.bin";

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
            sources: units
                .map(|placed| folder.join(&placed.name).into())
                .collect(),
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
        self.single
            .extend(sizes.map(|(name, size)| (name, size.to_string().into())));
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
                let (value, rest) = self
                    .single
                    .iter()
                    .find_map(known)
                    .unwrap_or(("{".into(), piece));
                filled.extend([value, rest.into()]);
            }
            filled
        };
        words
            .iter()
            .flat_map(|word| {
                if word == "{sources}" {
                    self.sources.clone()
                } else {
                    vec![fill(word)]
                }
            })
            .collect()
    }
}

/// A command with nothing of the user's environment.
pub fn command(
    mut words: Vec<OsString>,
    language: &Language,
    toolchain: &Toolchain,
    temp: &str,
    mut readable: Vec<PathBuf>,
) -> Command {
    if let Some(tool) = words[0].to_str().and_then(|word| toolchain.tools.get(word)) {
        words[0] = tool.into();
    }
    let usual = [
        ("PATH", &*toolchain.search_path()),
        ("HOME", temp),
        ("TMPDIR", temp),
        ("LANG", "C.UTF-8"),
    ];
    let mut environment = std::collections::BTreeMap::from(
        usual.map(|(name, value)| (name.to_owned(), value.to_owned())),
    );
    environment.extend(language.env.clone());
    readable.extend_from_slice(&toolchain.folders);
    Command {
        executable: words[0].clone(),
        arguments: words,
        environment: environment
            .iter()
            .map(|(name, value)| format!("{name}={value}").into())
            .collect(),
        readable,
        folder: None,
        start: Default::default(),
    }
}

pub fn lay_out(recipe: &Recipe, folder: &Path) -> io::Result<()> {
    for placed in &recipe.files {
        let target = folder.join(&placed.name);
        std::fs::create_dir_all(fs::parent(&target))?;
        match placed.is_code {
            true => gather::write_clean(&placed.file.path, &target)?,
            false => std::fs::copy(&placed.file.path, &target).map(drop)?,
        }
        std::fs::set_permissions(target, Permissions::from_mode(0o755))?;
    }
    Ok(())
}

/// An empty working folder for the compiler.
pub fn prepare(launcher: &mut Launcher) -> Result<PathBuf> {
    let folder = launcher.prepare(caps::COMPILER_SCRATCH_BYTES)?;
    std::fs::create_dir(folder.join(TEMP))?;
    Ok(folder)
}

/// Runs the compiler on what is in the launcher's working folder.
pub fn run(
    launcher: &mut Launcher,
    words: Vec<OsString>,
    language: &Language,
    toolchain: &Toolchain,
    readable: Vec<PathBuf>,
) -> Result<(), Failure> {
    let limits = language.compile_limits;
    let command = Arc::new(command(
        words,
        language,
        toolchain,
        &format!("{SCRATCH}/{TEMP}"),
        readable,
    ));
    let bounds = Bounds {
        scratch_bytes: caps::COMPILER_SCRATCH_BYTES,
        stderr_bytes: caps::COMPILER_MESSAGE_BYTES,
        ..Bounds::from(limits)
    };
    let mut start = || {
        let mut output =
            launcher.start(&command, &[], bounds, &File::open("/dev/null")?, 64 * MIB)?;
        let mut printed = Vec::new();
        output
            .by_ref()
            .take(caps::COMPILER_MESSAGE_BYTES as u64)
            .read_to_end(&mut printed)?;
        anyhow::Ok((output.finish()?.0, printed))
    };
    let (mut execution, printed) = start().context("cannot run the compiler")?;
    if execution.succeeded() {
        return Ok(());
    }
    let said = text::lossy(&printed) + &execution.stderr;
    if launcher.level() == Sandbox::Full && said.contains("No space left on device") {
        // At this level the space is the compiler's own, not the machine's.
        execution.stop.get_or_insert(Stop::Scratch);
    }
    Err(failure(&execution, &said, limits))
}

fn failure(execution: &Execution, said: &str, limits: Limits) -> Failure {
    let said = said.trim_end();
    let stopped = |cause: String| {
        Failure::Strained(
            format!("the compiler was stopped: {cause}\n{said}")
                .trim_end()
                .to_owned(),
        )
    };
    // A line that quotes the source is indented, so a source cannot pass these words off as the tool's.
    let reports = |words: &str| {
        said.lines().any(|line| {
            !line.starts_with(' ') && !line.contains("error: #") && line.contains(words)
        })
    };
    match execution.stop {
        Some(Stop::Cancelled) => Failure::Cancelled,
        Some(Stop::Cpu | Stop::Wall) => stopped(format!(
            "it took longer than {}",
            show_duration(limits.time())
        )),
        Some(Stop::Memory) => stopped(format!(
            "it used more than {}",
            show_size(limits.memory_bytes)
        )),
        Some(Stop::Tasks | Stop::Scratch | Stop::Killed) => {
            stopped("it made too many processes or files, or too much output".into())
        }
        Some(Stop::Machine) | None
            if execution.signal == Some(libc::SIGKILL) || reports("Killed signal terminated") =>
        {
            Failure::Judge(
                "the compiler was killed from outside; the machine may be out of memory".into(),
            )
        }
        None if [
            "No space left on device",
            "error while loading shared libraries",
            "cannot execute '",
        ]
        .into_iter()
        .any(reports) =>
        {
            Failure::Judge(format!(
                "the compiler could not do its work; free some space, or see `casejudge doctor`\n{said}"
            ))
        }
        None if said.is_empty() => Failure::Compile("the compiler failed and said nothing".into()),
        _ => Failure::Compile(said.to_owned()),
    }
}

/// A compiler's message with the author's own file names.
pub fn with_own_names(message: &str, recipe: &Recipe) -> String {
    recipe
        .files
        .iter()
        .fold(message.to_owned(), |message, placed| {
            let [given, own] = [&placed.name, &placed.file.name].map(text::name);
            message.replace(&format!("./{given}"), &own)
        })
}
