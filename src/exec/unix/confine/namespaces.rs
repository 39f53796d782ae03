//! The namespaces of `full`, and the in-memory `/tmp` that is a program's scratch space there.

use std::fs::File;
use std::io::{self, Seek, SeekFrom};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use rustix::fs::{CWD, OFlags};
use rustix::mount::{
    self, MountFlags, MountPropagationFlags, MoveMountFlags, OpenTreeFlags, UnmountFlags,
};
use rustix::process::{self, Pid, Resource, WaitOptions};
use rustix::thread::UnshareFlags;

use crate::base::caps;
use crate::exec::unix::{plan, scratch};
use crate::system::remove_tree;

pub const TEMP: &str = "/tmp";
const SHARED_MEMORY: &str = "/dev/shm";
const PLAIN: MountFlags = MountFlags::NOSUID.union(MountFlags::NODEV);

pub struct Mounts {
    /// The machine's own temporary folders, which ours now cover.
    covered: Vec<(PathBuf, File)>,
    /// What is mounted directly below our `/tmp`.
    exposed: Vec<PathBuf>,
}

pub fn enter() -> Result<Mounts> {
    let denied = "user namespaces are not allowed here, as is usual in containers and on \
                  Ubuntu 24.04 (see kernel.apparmor_restrict_unprivileged_userns)";
    unshare().context(denied)?;
    become_first_process().context("cannot start a process")?;
    let private = MountPropagationFlags::PRIVATE | MountPropagationFlags::REC;
    mount::mount_change("/", private).context(denied)?;
    mount::mount("proc", "/proc", "proc", PLAIN | MountFlags::NOEXEC, None)
        .context("a new /proc cannot be mounted, as is usual in containers")?;
    limit_tasks()?;
    let folders = [TEMP, SHARED_MEMORY].into_iter().flat_map(std::fs::canonicalize);
    let covered = folders.map(|path| Ok((path.clone(), File::open(path)?)));
    let covered: Vec<_> = covered.collect::<io::Result<_>>()?;
    mount::mount("tmpfs", TEMP, "tmpfs", PLAIN, c"mode=700")
        .context("cannot mount a tmpfs on /tmp")?;
    resize(caps::SCRATCH_BYTES)?;
    if covered.len() > 1 {
        // As peers, the two show the same mounts below them.
        mount::mount_change(TEMP, MountPropagationFlags::SHARED)?;
        mount::mount_bind(TEMP, SHARED_MEMORY)?;
    }
    // Programs are given their files this way, and some containers allow only the older calls.
    read_only_copy(Path::new(TEMP)).context("mounts cannot be copied here")?;
    Ok(Mounts { covered, exposed: Vec::new() })
}

fn unshare() -> io::Result<()> {
    let (user, group) = (process::geteuid().as_raw(), process::getegid().as_raw());
    let flags = UnshareFlags::NEWUSER
        | UnshareFlags::NEWNS
        | UnshareFlags::NEWNET
        | UnshareFlags::NEWIPC
        | UnshareFlags::NEWPID;
    // SAFETY: only unsharing the table of open files is unsafe, and that is not among the flags.
    unsafe { rustix::thread::unshare_unsafe(flags) }?;
    std::fs::write("/proc/self/setgroups", "deny")?;
    std::fs::write("/proc/self/uid_map", format!("{user} {user} 1"))?;
    std::fs::write("/proc/self/gid_map", format!("{group} {group} 1"))
}

/// Only a child is in the new PID namespace. The parent stays behind to pass on how it ended.
fn become_first_process() -> io::Result<()> {
    // SAFETY: the helper has one thread, or the kernel would have refused the user namespace.
    let pid = unsafe { libc::fork() };
    if pid < 0 {
        return Err(io::Error::last_os_error());
    }
    if let Some(child) = Pid::from_raw(pid) {
        let ended =
            rustix::io::retry_on_intr(|| process::waitpid(Some(child), WaitOptions::empty()));
        let code = ended.ok().flatten().and_then(|(_, status)| status.exit_status());
        std::process::exit(code.unwrap_or(1));
    }
    Ok(())
}

fn limit_tasks() -> Result<()> {
    let release = rustix::system::uname().release().to_string_lossy().into_owned();
    let version: Vec<u32> = release.split(['.', '-']).take(2).flat_map(str::parse).collect();
    // Before these versions, both limits were shared with the rest of the machine. This is the
    // one thing that cannot be tried: the trial would set the machine's own limit.
    if version >= vec![5, 14] {
        plan::set_limit(Resource::Nproc, caps::TASKS + 16)?;
    }
    if version >= vec![6, 14] {
        // Root is exempt from the limit above. Ids below 300 are never used twice.
        let _ = std::fs::write("/proc/sys/kernel/pid_max", (caps::TASKS + 316).to_string());
    }
    Ok(())
}

pub fn resize(bytes: u64) -> Result<()> {
    let options = format!("size={bytes},nr_inodes={}", caps::SCRATCH_FILES);
    mount::mount_remount(TEMP, PLAIN, options).context("cannot size the scratch space")
}

/// Makes every file outside the scratch space read-only, so that no mode or owner can be changed.
pub fn freeze() -> io::Result<()> {
    set_read_only(File::open("/")?.as_fd(), true)?;
    for own in [TEMP, SHARED_MEMORY, "/proc"].into_iter().flat_map(File::open) {
        set_read_only(own.as_fd(), false)?;
    }
    Ok(())
}

impl Mounts {
    /// The same file, opened through a read-only mount of it alone, which shows no path.
    pub fn view(&self, file: BorrowedFd) -> Result<File> {
        let name = |fd: BorrowedFd| PathBuf::from(format!("/proc/self/fd/{}", fd.as_raw_fd()));
        let source = self.uncovered(&name(file).read_link()?);
        let mount = read_only_copy(&source)?;
        let flags = libc::O_NONBLOCK | libc::O_NOCTTY;
        let mut view = File::options().read(true).custom_flags(flags).open(name(mount.as_fd()))?;
        let (given, found) = (rustix::fs::fstat(file)?, rustix::fs::fstat(&view)?);
        ensure!(
            (given.st_dev, given.st_ino) == (found.st_dev, found.st_ino),
            "its name leads to another file"
        );
        rustix::fs::fcntl_setfl(&view, OFlags::empty())?;
        view.seek(SeekFrom::Start(rustix::fs::tell(file)?))?;
        Ok(view)
    }

    /// The covered folder that holds `path`, and the rest of the path.
    fn split<'a>(&self, path: &'a Path) -> Option<(&File, &'a Path)> {
        (self.covered.iter())
            .find_map(|(name, folder)| Some((folder, path.strip_prefix(name).ok()?)))
    }

    /// A name for `path` that reaches it even below a covered folder.
    pub fn uncovered(&self, path: &Path) -> PathBuf {
        self.split(path).map_or(path.to_owned(), |(folder, rest)| {
            Path::new(&format!("/proc/self/fd/{}/.", folder.as_raw_fd())).join(rest)
        })
    }

    /// Brings back, read-only, those of `allowed` that our `/tmp` covers, and hides earlier ones.
    pub fn expose(&mut self, allowed: &[PathBuf]) -> Result<()> {
        for top in std::mem::take(&mut self.exposed) {
            mount::unmount(&top, UnmountFlags::DETACH)?;
            remove_tree(&top)?;
        }
        let mut skeletons = Vec::new();
        for path in allowed {
            let Some((_, rest)) = self.split(path) else {
                continue;
            };
            let (source, target) = (self.uncovered(path), Path::new(TEMP).join(rest));
            let (Some(first), Ok(kind)) = (rest.iter().next(), source.metadata()) else {
                continue;
            };
            ensure!(first != scratch::WORK, "{} is in the way; move it elsewhere", path.display());
            let top = Path::new(TEMP).join(first);
            if !self.exposed.contains(&top) {
                if top != target {
                    // Folders on the way are a file system of their own, which no program can change.
                    std::fs::create_dir(&top)?;
                    mount::mount("tmpfs", &top, "tmpfs", PLAIN, c"mode=755")?;
                    skeletons.push(top.clone());
                }
                self.exposed.push(top);
            }
            std::fs::create_dir_all(if kind.is_dir() {
                &target
            } else {
                crate::base::fs::parent(&target)
            })?;
            if !kind.is_dir() {
                File::create(&target)?;
            }
            let flags = MoveMountFlags::MOVE_MOUNT_F_EMPTY_PATH;
            mount::move_mount(read_only_copy(&source)?, "", CWD, &target, flags)?;
        }
        for top in skeletons {
            mount::mount_remount(&top, PLAIN | MountFlags::RDONLY, "")?;
        }
        Ok(())
    }
}

fn read_only_copy(source: &Path) -> io::Result<OwnedFd> {
    let flags = OpenTreeFlags::OPEN_TREE_CLONE
        | OpenTreeFlags::OPEN_TREE_CLOEXEC
        | OpenTreeFlags::AT_RECURSIVE;
    let tree = mount::open_tree(CWD, source, flags)?;
    set_read_only(tree.as_fd(), true)?;
    Ok(tree)
}

/// For a mount and all those below it.
fn set_read_only(tree: BorrowedFd, is_read_only: bool) -> io::Result<()> {
    let (attr_set, attr_clr) = match is_read_only {
        true => (libc::MOUNT_ATTR_RDONLY, 0),
        false => (0, libc::MOUNT_ATTR_RDONLY),
    };
    let change = libc::mount_attr { attr_set, attr_clr, propagation: 0, userns_fd: 0 };
    let (whole, size) = (libc::AT_EMPTY_PATH | libc::AT_RECURSIVE, size_of_val(&change));
    // SAFETY: the name and the structure outlive the call, which only reads them.
    let failed = unsafe {
        libc::syscall(
            libc::SYS_mount_setattr,
            tree.as_raw_fd(),
            c"".as_ptr(),
            whole,
            &raw const change,
            size,
        )
    };
    if failed == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
}
