//! Puts questions to the user's tools: within bounds, stopped by a signal, and each only once.

use std::collections::HashMap;
use std::ffi::OsString;
use std::io::Read;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use anyhow::{Context, Result};

use crate::base::model::{Limits, Sandbox};
use crate::base::units::{KIB, show_duration};
use crate::base::{caps, fs, text};
use crate::exec::{self, Bounds, Cancel, Command, Confinement, Execution, Launcher, Stop};
use crate::system;

pub const INTERRUPTED: &str = "interrupted";
/// Kotlin's compiler takes seconds to say its version, and more on a busy machine.
const PATIENCE: Duration = Duration::from_secs(30);
const ANSWER_BYTES: u64 = 64 * KIB;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Question {
    pub words: Vec<String>,
    pub trust: Trust,
    /// The language may do without the tool that it is put to.
    pub is_optional: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Trust {
    /// Our own words. They run as the user would run them, since a shim may need that.
    BuiltIn,
    /// A settings file chose some word. It may read, and can neither write nor reach the network.
    Confined,
}

impl Question {
    pub fn new(words: Vec<String>, trust: Trust) -> Self {
        Self { words, trust, is_optional: false }
    }

    /// An empty list turns the question off.
    pub fn from_settings(words: &[String]) -> Option<Self> {
        (!words.is_empty()).then(|| Self::new(words.to_vec(), Trust::Confined))
    }

    /// The same question for a tool that a settings file names.
    pub fn put_to(mut self, tool: &str) -> Self {
        self.words[0] = tool.to_owned();
        self.trust = Trust::Confined;
        self
    }
}

#[derive(Clone)]
pub enum Answer {
    Said(String),
    /// The tool is not there, or ended in failure. This says which.
    Refused(String),
}

type Remembered = Arc<Mutex<Option<Result<Answer, String>>>>;

#[derive(Default)]
pub struct Prober {
    cancel: OnceLock<Arc<Cancel>>,
    answers: Mutex<HashMap<(PathBuf, Question), Remembered>>,
    idle: Mutex<HashMap<Trust, Vec<Launcher>>>,
}

impl Prober {
    pub fn stop_on(&self, cancel: &Arc<Cancel>) {
        self.cancel.get_or_init(|| Arc::clone(cancel));
    }

    pub fn is_interrupted(&self) -> bool {
        self.cancel.get().is_some_and(|cancel| cancel.is_set())
    }

    /// `tool` is the file for the question's first word, where that is known already.
    /// An error means that no answer was had, which says nothing of what the tool can do.
    pub fn ask(&self, question: &Question, tool: Option<&PathBuf>) -> Result<Answer, String> {
        let name = &question.words[0];
        let Some(tool) = tool.cloned().or_else(|| system::find_tool(name)) else {
            return Ok(Answer::Refused(format!("{name} is not installed or not on PATH")));
        };
        let key = (tool.clone(), question.clone());
        let slot = Arc::clone(self.answers.lock().unwrap().entry(key).or_default());
        let mut remembered = slot.lock().unwrap();
        if let Some(answer) = &*remembered {
            return answer.clone();
        }
        let answer = match self.run(question, tool) {
            Ok((execution, printed)) => understand(name, &execution, &printed),
            Err(error) => Err(format!("{name} does not start: {}", exec::explain(&error))),
        };
        if self.is_interrupted() {
            return Err(INTERRUPTED.to_owned());
        }
        remembered.insert(answer).clone()
    }

    fn run(&self, question: &Question, tool: PathBuf) -> Result<(Execution, Vec<u8>)> {
        let mut arguments: Vec<OsString> = question.words.iter().map(OsString::from).collect();
        arguments[0] = tool.clone().into();
        // A shim chooses by the user's folder and environment. Finding a toolchain's folders is
        // what a question is for, so it cannot be told beforehand which ones it may read.
        let command = Arc::new(Command {
            executable: tool.into(),
            arguments,
            environment: users_environment(),
            readable: vec![PathBuf::from("/")],
            folder: Some(std::env::current_dir()?.into()),
            ..Command::default()
        });
        let bounds = Bounds {
            wall: PATIENCE,
            rough: true,
            stderr_bytes: ANSWER_BYTES as usize,
            ..Bounds::from(Limits {
                time_ms: PATIENCE.as_millis() as u64,
                memory_bytes: caps::COMPILER_MEMORY_BYTES,
                output_bytes: None,
            })
        };
        let idle = self.idle.lock().unwrap().entry(question.trust).or_default().pop();
        let mut launcher = idle.map_or_else(|| self.launcher(question.trust), Ok)?;
        let nothing = system::nothing()?;
        let mut output = launcher.start(&command, &[], bounds, &nothing, ANSWER_BYTES)?;
        let mut printed = Vec::new();
        output.read_to_end(&mut printed)?;
        let execution = output.finish()?.0;
        if !launcher.is_broken() {
            self.idle.lock().unwrap().entry(question.trust).or_default().push(launcher);
        }
        Ok((execution, printed))
    }

    fn launcher(&self, trust: Trust) -> Result<Launcher> {
        let cancel = self.cancel.get().context("toolchains are not to be asked yet")?;
        let start = |level| Launcher::new(&Confinement::new(level, Vec::new()), cancel);
        match trust {
            Trust::BuiltIn if !folder_chooses_tools() => start(Sandbox::Off),
            // `full` would hide a toolchain in /tmp. Where there is no `basic`, there is no
            // confinement for the students' programs either, and the user is told.
            _ => start(Sandbox::Basic).or_else(|_| start(Sandbox::Off)),
        }
    }
}

/// rustup and asdf run whatever path a file in or above the current folder names. That folder may
/// be a student's.
fn folder_chooses_tools() -> bool {
    let here = std::env::current_dir().unwrap_or_default();
    let names_a_path = |file: PathBuf| {
        let start =
            file.is_file().then(|| fs::read_start(&file, caps::SETTINGS_FILE_BYTES as usize));
        // In TOML the word may be spelt with escapes.
        matches!(start, Some(Ok(start)) if text::lossy(&start).contains("path") || start.contains(&b'\\'))
    };
    let files = ["rust-toolchain", "rust-toolchain.toml", ".tool-versions"];
    here.ancestors().any(|folder| files.iter().any(|name| names_a_path(folder.join(name))))
}

fn users_environment() -> Vec<OsString> {
    let mut environment: Vec<OsString> = std::env::vars_os()
        .filter(|(name, _)| name != "GOTOOLCHAIN")
        .map(|(name, value)| OsString::from_iter([name, "=".into(), value]))
        .collect();
    // Or else a go.mod in the user's folder could make Go download another Go.
    environment.push("GOTOOLCHAIN=local".into());
    environment
}

fn understand(name: &str, execution: &Execution, printed: &[u8]) -> Result<Answer, String> {
    let said = match printed {
        [] => execution.stderr.clone(),
        _ => text::lossy(printed),
    };
    match (execution.stop, execution.exit_code) {
        (None, Some(0)) => Ok(Answer::Said(said)),
        (None, Some(code)) => {
            let words = execution.stderr.lines().chain(said.lines()).next();
            let cause = words.map_or_else(|| format!("exit code {code}"), str::to_owned);
            Ok(Answer::Refused(format!("{name} does not work: {cause}")))
        }
        (Some(Stop::Cpu | Stop::Wall), _) => Err(format!(
            "{name} gave no answer within {} when asked about itself; try it by hand",
            show_duration(PATIENCE)
        )),
        _ => Err(format!(
            "{name} crashed or had to be stopped when asked about itself; try it by hand"
        )),
    }
}
