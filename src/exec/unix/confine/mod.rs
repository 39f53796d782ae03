//! What a confined program cannot do. All that can be shared is set up once per helper.

mod broker;
mod caller;
mod demand;
mod filters;
mod namespaces;
mod own_files;
mod own_proc;
mod rules;
mod seccomp;

use std::fs::File;
use std::io::IsTerminal;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};

pub use seccomp::allow_signals_to_self_only;

use super::plan::Bonds;
use super::scratch::Scratch;
use super::shortage::Demand;
use super::surroundings::Ceilings;
use super::{footprint, input};
use crate::base::model::{KernelGap, Sandbox};
use crate::exec::run::Confinement;
use demand::Demands;
use namespaces::Mounts;
use rules::{MOVING, NAMED_SOCKETS, SIGNALS, TRUNCATION};

const KEPT_ACCESSES: usize = 4;

pub struct Jail {
    abi: i32,
    gaps: Vec<KernelGap>,
    secrets: Vec<PathBuf>,
    /// `/proc` shows the whole machine, so the broker opens what a program may read of it.
    brokers_proc: bool,
    mounts: Option<Mounts>,
    /// Where there is a broker to take note of them.
    demands: Option<Arc<Demands>>,
    /// The latest comes last. A worker takes turns between a few, such as a compiler and its programs.
    accesses: Vec<Access>,
    /// For one run whose standard input needs a rule of its own.
    single_use: Option<OwnedFd>,
}

/// What one program may read, and the ruleset for that.
struct Access {
    /// Rules and mounts stick to files, not to names. So a folder that was made anew needs new ones.
    made_for: Vec<(PathBuf, Option<(u64, u64)>)>,
    allowed: Vec<PathBuf>,
    ruleset: OwnedFd,
}

impl Jail {
    /// At `full`, this returns in a new process, which is the first of its own namespaces.
    pub fn enter(confinement: &Confinement, ceilings: &Ceilings) -> Result<(Scratch, Self)> {
        let level = confinement.level;
        let reported = rules::reported_version().min(confinement.landlock_cap.unwrap_or(i32::MAX));
        ensure!(
            reported > 0,
            "this kernel does not offer Landlock; it needs Linux 5.13 or later with `landlock` \
             in its `lsm=` list, and in a container, Docker 23 or later"
        );
        let abi = rules::working_version(reported)?;
        let (scratch, mounts) = if level == Sandbox::Full {
            let mounts = namespaces::enter()?;
            let root = File::open(namespaces::TEMP)?;
            let scratch = Scratch::adopt(root.into(), namespaces::TEMP.into(), level);
            scratch.empty()?;
            (scratch, Some(mounts))
        } else {
            (Scratch::create(Path::new(&confinement.temp))?, None)
        };
        // When memory runs out, the kernel is to take a program before anything of the user's.
        let _ = std::fs::write("/proc/self/oom_score_adj", "1000");
        let demands = Arc::new(Demands::new(ceilings));
        let has_broker =
            filters::install(level, abi, &scratch, &demands).inspect_err(|_| scratch.remove())?;
        let jail = Self {
            abi,
            gaps: gaps(level, reported, abi, has_broker),
            secrets: confinement.secrets.clone(),
            brokers_proc: has_broker && level == Sandbox::Basic,
            mounts,
            demands: has_broker.then_some(demands),
            accesses: Vec::new(),
            single_use: None,
        };
        Ok((scratch, jail))
    }

    pub fn gaps(&self) -> &[KernelGap] {
        &self.gaps
    }

    pub fn reserve(&self, bytes: u64) -> Result<()> {
        self.mounts.as_ref().map_or(Ok(()), |_| namespaces::resize(bytes))
    }

    /// What programs have asked for since the last call.
    pub fn take_demand(&self) -> Option<Demand> {
        self.demands.as_deref().map(Demands::take)
    }

    /// Makes ready for a program that may read these paths.
    pub fn admit(
        &mut self,
        readable: &[PathBuf],
        scratch: &Scratch,
        stdin: BorrowedFd,
    ) -> Result<Bonds<'_>> {
        let identify = |path: &PathBuf| {
            let file = self.locate(path).metadata().ok();
            (path.clone(), file.map(|file| (file.dev(), file.ino())))
        };
        let wanted: Vec<_> = readable.iter().map(identify).collect();
        let access = match self.accesses.iter().position(|known| known.made_for == wanted) {
            Some(at) => {
                let known = self.accesses.remove(at);
                if at < self.accesses.len() {
                    self.expose(&known.allowed)?;
                }
                known
            }
            None => {
                let mut allowed =
                    rules::allowed(readable, &self.secrets, &|path| self.locate(path));
                allowed.retain(|path| !self.brokers_proc || path != "/proc");
                self.expose(&allowed)?;
                footprint::note_growth();
                let ruleset = rules::ruleset(self.abi, &allowed, scratch, None)
                    .inspect_err(|_| self.accesses.clear())?;
                Access { made_for: wanted, allowed, ruleset }
            }
        };
        self.accesses.drain(..self.accesses.len().saturating_sub(KEPT_ACCESSES - 1));
        let access = self.accesses.push_mut(access);
        // Programs open their input again by the name /dev/stdin.
        self.single_use = match input::is_large_file(stdin) || stdin.is_terminal() {
            true => Some(rules::ruleset(self.abi, &access.allowed, scratch, Some(stdin))?),
            false => None,
        };

        Ok(Bonds {
            rules: self.single_use.as_ref().unwrap_or(&access.ruleset).as_fd(),
            signals_itself_only: self.gaps.contains(&KernelGap::Signals),
        })
    }

    /// After a failure, what is mounted is no longer what the latest access needs.
    fn expose(&mut self, allowed: &[PathBuf]) -> Result<()> {
        let exposed = self.mounts.as_mut().map_or(Ok(()), |mounts| mounts.expose(allowed));
        exposed.inspect_err(|_| self.accesses.clear()).context("cannot mount the program's files")
    }

    /// The name by which a path can be reached just now.
    fn locate(&self, path: &Path) -> PathBuf {
        match &self.mounts {
            Some(mounts) => mounts.uncovered(path),
            None => path.to_owned(),
        }
    }

    /// The same file, read-only and with no path to be seen.
    pub fn view(&self, file: BorrowedFd) -> Result<File> {
        self.mounts.as_ref().context("that needs namespaces")?.view(file)
    }
}

fn gaps(level: Sandbox, reported: i32, abi: i32, has_broker: bool) -> Vec<KernelGap> {
    let is_bare = !has_broker && level == Sandbox::Basic;
    let all = [
        (KernelGap::Landlock { reported, used: abi }, abi < reported),
        (KernelGap::MovingFiles, abi < MOVING),
        (KernelGap::Truncating, abi < TRUNCATION),
        (KernelGap::Listener, !has_broker),
        (KernelGap::NamedSockets, !has_broker && abi < NAMED_SOCKETS),
        (KernelGap::Modes, is_bare),
        (KernelGap::CommandLines, is_bare),
        (KernelGap::TemporaryFiles, is_bare),
        (KernelGap::Signals, is_bare && abi < SIGNALS),
    ];
    let present = all.into_iter().filter(|&(_, is_present)| is_present);
    present.map(|(gap, _)| gap).collect()
}
