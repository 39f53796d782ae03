//! Where one launcher's programs run, and how they are called.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::cancel::Cancel;
use crate::base::fs;
use crate::base::model::{KernelGap, Sandbox};
use crate::exec::run::{Confinement, Launch};
use crate::exec::trouble::Trouble;
use crate::system;

/// Without these, parts of Windows and of the C library fail to start.
const INHERITED: [&str; 4] = ["SystemRoot", "SystemDrive", "ComSpec", "PATHEXT"];

pub struct Line {
    scratch: Scratch,
    pub cancel: Cancel,
    pub broken: bool,
    pub gaps: Vec<KernelGap>,
    pub trouble: Trouble,
}

pub struct Scratch(tempfile::TempDir);

impl Line {
    pub fn open(confinement: &Confinement, cancel: &Cancel) -> Result<Self> {
        ensure!(
            confinement.level == Sandbox::Off,
            "confinement needs Linux, which on Windows is to be had through WSL 2"
        );
        let scratch = Scratch(fs::temporary_folder()?);
        scratch.empty()?;
        let (broken, gaps, trouble) = Default::default();
        Ok(Self { scratch, cancel: cancel.clone(), broken, gaps, trouble })
    }

    pub fn scratch(&self) -> &Scratch {
        &self.scratch
    }

    pub fn reserve(&mut self, _: u64) -> Result<()> {
        Ok(())
    }

    pub fn command(&self, launch: &Launch) -> std::process::Command {
        let top = self.scratch.working_folder();
        let folder =
            launch.command.folder.as_ref().map_or_else(|| top.join(&launch.home), PathBuf::from);
        let fill = |word: &OsString| plain(&launch.fill(word, top.as_os_str()));
        let executable = folder.join(fill(&launch.command.executable));
        if executable.starts_with(&top) {
            let _ = set_stack(&executable, launch.bounds.memory_bytes);
        }
        let mut command = std::process::Command::new(executable);
        command.args(launch.arguments(top.as_os_str())[1..].iter().map(|word| plain(word)));
        command.current_dir(folder).env_clear();
        command.envs(INHERITED.iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
        if launch.command.folder.is_none() {
            // Python would read and write the local code page.
            command
                .envs(["TEMP", "TMP", "USERPROFILE"].map(|name| (name, self.scratch.0.path())))
                .env("PYTHONUTF8", "1");
        }
        for pair in launch.command.environment.iter().map(fill) {
            command
                .envs(pair.to_string_lossy().split_once('=').filter(|(name, _)| !name.is_empty()));
        }
        command
    }
}

impl Scratch {
    pub fn working_folder(&self) -> PathBuf {
        self.0.path().join("box")
    }

    pub fn empty(&self) -> io::Result<()> {
        std::fs::read_dir(self.0.path())?
            .try_for_each(|entry| system::remove_tree(&entry?.path()))?;
        std::fs::create_dir(self.working_folder())
    }

    pub fn is_past_quota(&self) -> bool {
        false
    }

    /// A program's words without the path of its folder, which means nothing to its author.
    pub fn with_own_names(&self, words: &str) -> String {
        let top = self.working_folder().display().to_string();
        words.replace(&format!("{top}\\"), "").replace(&format!("{top}/"), "").replace("\r\n", "\n")
    }
}

/// Few programs understand the form that `canonicalize` gives a path.
fn plain(word: &OsStr) -> OsString {
    word.to_str()
        .map_or(word.to_owned(), |word| word.replace(r"\\?\UNC", r"\").replace(r"\\?\", "").into())
}

/// Lets the stack grow to the memory limit, as on other systems. Its size is in the file's header.
fn set_stack(executable: &Path, bytes: u64) -> io::Result<()> {
    let mut file = File::options().read(true).write(true).open(executable)?;
    let mut start = [0; 1024];
    file.read_exact(&mut start)?;
    let header = usize::from(u16::from_le_bytes([start[60], start[61]]));
    let is_64_bit = |pe: &[u8]| pe.starts_with(b"PE\0\0") && pe.get(24..26) == Some(&[0x0b, 0x02]);
    if start.starts_with(b"MZ") && start.get(header..).is_some_and(is_64_bit) {
        file.seek(SeekFrom::Start(header as u64 + 96))?;
        file.write_all(&bytes.to_le_bytes())?;
    }
    Ok(())
}
