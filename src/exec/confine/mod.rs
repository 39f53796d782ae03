//! What a confined program cannot do. All that can be shared is set up once per helper.

mod broker;
mod filters;
mod namespaces;
mod rules;

use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::Confinement;
use super::scratch::Scratch;
use crate::model::Sandbox;
use namespaces::Mounts;

/// The versions of Landlock that brought what we rely on.
const TRUNCATION: i32 = 3;
const SIGNALS: i32 = 6;
const NAMED_SOCKETS: i32 = 9;

pub struct Jail {
    abi: i32,
    secrets: Vec<PathBuf>,
    mounts: Option<Mounts>,
    /// The last ruleset, and what it was made for. A worker runs one program many times.
    current: Option<(Vec<PathBuf>, OwnedFd)>,
}

impl Jail {
    /// At `full`, this returns in a new process, which is the first of its own namespaces.
    pub fn enter(confinement: &Confinement) -> Result<(Scratch, Self)> {
        let abi = abi(confinement);
        ensure!(
            abi > 0,
            "this kernel does not offer Landlock; it needs Linux 5.13 or later with `landlock` \
             in its `lsm=` list, and in a container, Docker 23 or later"
        );
        let (scratch, mounts) = if confinement.level == Sandbox::Full {
            let mounts = namespaces::enter()?;
            (Scratch::at(Path::new(namespaces::TEMP))?, Some(mounts))
        } else {
            (Scratch::create(Path::new(&confinement.temp))?, None)
        };
        // When memory runs out, the kernel is to take a program before anything of the user's.
        let _ = std::fs::write("/proc/self/oom_score_adj", "1000");
        if let Err(error) = filters::install(confinement.level, abi, &scratch) {
            if mounts.is_none() {
                scratch.remove();
            }
            return Err(error).context("this kernel or container refuses seccomp filters");
        }
        let jail = Self {
            abi,
            secrets: confinement.secrets.clone(),
            mounts,
            current: None,
        };
        Ok((scratch, jail))
    }

    pub fn reserve(&self, bytes: u64) -> Result<()> {
        self.mounts
            .as_ref()
            .map_or(Ok(()), |_| namespaces::resize(bytes))
    }

    /// The Landlock ruleset for a program that may read these paths.
    pub fn rules_for(&mut self, readable: &[PathBuf], scratch: &Scratch) -> Result<BorrowedFd<'_>> {
        let current = match self
            .current
            .take()
            .filter(|(made_for, _)| made_for == readable)
        {
            Some(current) => current,
            None => {
                let locate = |path: &Path| match &self.mounts {
                    Some(mounts) => mounts.uncovered(path),
                    None => path.to_owned(),
                };
                let allowed = rules::allowed(readable, &self.secrets, &locate);
                if let Some(mounts) = &mut self.mounts {
                    mounts
                        .expose(&allowed)
                        .context("cannot mount the program's files")?;
                }
                let ruleset = rules::ruleset(self.abi, &allowed, scratch);
                super::spawn::shed_memory();
                (
                    readable.to_vec(),
                    ruleset.context("cannot make the Landlock rules")?,
                )
            }
        };
        Ok(self.current.insert(current).1.as_fd())
    }
}

/// The version of Landlock to use; 0 or less without one.
fn abi(confinement: &Confinement) -> i32 {
    const ASK_VERSION: u32 = 1;
    // SAFETY: with this flag the call takes a null pointer and only returns a number.
    let version = unsafe {
        libc::syscall(
            libc::SYS_landlock_create_ruleset,
            0usize,
            0usize,
            ASK_VERSION,
        )
    };
    (version as i32).min(confinement.landlock_cap.unwrap_or(i32::MAX))
}

pub fn notes(confinement: &Confinement) -> Vec<String> {
    let abi = abi(confinement);
    let gaps = [
        (
            2,
            "a program cannot move or link a file between its own folders",
        ),
        (
            TRUNCATION,
            "truncating a file by name is refused, in the scratch folder too",
        ),
        (
            SIGNALS,
            "under basic, the helper checks each signal that a program sends",
        ),
        (
            NAMED_SOCKETS,
            "named Unix sockets are refused, so Python's multiprocessing works only by fork",
        ),
    ];
    let missing = gaps.iter().filter(|(since, _)| (1..*since).contains(&abi));
    missing
        .map(|(since, effect)| format!("Landlock {abi} is older than {since}: {effect}"))
        .collect()
}
