//! The only place where a program may write.

use std::ffi::CString;
use std::fs::Permissions;
use std::io::{self, Write};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rustix::fs::{AtFlags, Mode, StatVfsMountFlags};
use walkdir::os::unix::MetadataExt;

use crate::base::fs::leftovers;
use crate::base::model::Sandbox;
use crate::base::units::{GIB, MIB};
use crate::base::{caps, fs};
use crate::system::tree::{empty_folder, names, open_folder, remove, remove_tree};

/// The working folder's name within the scratch space. Temporary files lie beside it.
pub const WORK: &str = "box";
pub const IN_MEMORY: &str = "/dev/shm";
/// With less room than this, a program can fill the disk and free it again between two looks.
const NEARLY_FULL_BYTES: u64 = 16 * MIB;
const NEARLY_FULL_FILES: u64 = 64;

pub struct Scratch {
    root: OwnedFd,
    /// As programs see it.
    path: PathBuf,
    /// It is a file system of its own, with others mounted in it, not a folder of the machine's.
    is_private: bool,
}

#[derive(Default)]
pub struct Usage {
    pub bytes: u64,
    /// Counting stops past the limit.
    pub files: u64,
    pub largest_file_bytes: u64,
}

impl Scratch {
    /// A new folder, in memory if there is room: making and removing files there is far quicker.
    pub fn create(temp: &Path) -> Result<Self> {
        let memory = Path::new(IN_MEMORY);
        let roomy = rustix::fs::statvfs(memory).is_ok_and(|space| {
            space.f_bavail * space.f_frsize >= 2 * GIB
                && !space.f_flag.intersects(unusable_mounts())
        });
        let make = |parent: &Path| {
            let (folder, lock) = leftovers::locked_folder_in(&parent.canonicalize()?)?;
            let scratch = Self::adopt(lock.into(), folder.path().to_owned(), Sandbox::Basic);
            scratch.empty()?;
            let _ = folder.keep();
            io::Result::Ok(scratch)
        };
        (roomy.then(|| make(memory).ok()).flatten()).map_or_else(|| make(temp), Ok).with_context(
            || {
                let temp = temp.display();
                format!("cannot make a scratch folder in {temp}; set TMPDIR to a folder with room")
            },
        )
    }

    pub fn adopt(root: OwnedFd, path: PathBuf, level: Sandbox) -> Self {
        Self { root, path, is_private: level == Sandbox::Full }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// A name for the working folder that is good in this process, whatever its namespaces.
    pub fn working_folder(&self) -> PathBuf {
        match cfg!(target_os = "linux") {
            true => format!("/proc/self/fd/{}/{WORK}", self.root.as_raw_fd()).into(),
            false => self.path.join(WORK),
        }
    }

    /// A program's words without the path of its folder, which means nothing to its author.
    pub fn with_own_names(&self, words: &str) -> String {
        words.replace(&format!("{}/{WORK}/", self.path.display()), "")
    }

    /// Leaves nothing but an empty working folder, and what the helper has mounted.
    pub fn empty(&self) -> io::Result<()> {
        let root = self.root.as_fd();
        let own = rustix::fs::fstat(root)?;
        if own.st_mode & 0o700 != 0o700 {
            rustix::fs::fchmod(root, Mode::RWXU)?;
        }
        let mut has_work = false;
        for name in names(root)? {
            let stat = rustix::fs::statat(root, &name, AtFlags::SYMLINK_NOFOLLOW)?;
            if name.to_bytes() == WORK.as_bytes() && stat.st_mode == libc::S_IFDIR | 0o700 {
                // On a disk, keeping the folder saves more than a whole launch costs.
                empty_folder(open_folder(root, &name)?.as_fd())?;
                has_work = true;
            } else if !self.is_private || stat.st_dev == own.st_dev {
                remove(root, &name)?;
            }
        }
        if !has_work {
            rustix::fs::mkdirat(root, WORK, Mode::RWXU)?;
        }
        Ok(())
    }

    pub fn usage(&self) -> Usage {
        let mut usage = Usage::default();
        let entries = walkdir::WalkDir::new(&self.path).same_file_system(true);
        for entry in entries.into_iter().take(caps::SCRATCH_FILES as usize + 1) {
            usage.files += 1;
            match entry.and_then(|entry| entry.metadata()) {
                Ok(file) => {
                    usage.bytes = usage.bytes.saturating_add(file.blocks() * 512);
                    if file.is_file() {
                        usage.largest_file_bytes = usage.largest_file_bytes.max(file.len());
                    }
                }
                // What cannot be seen, such as a path too long to name, could be of any size.
                Err(error) => {
                    let errno = error.io_error().and_then(io::Error::raw_os_error);
                    if errno == Some(libc::ENAMETOOLONG) {
                        usage.bytes = u64::MAX;
                    }
                }
            }
        }
        usage
    }

    /// Whether the machine's disk has next to no room. A private space is the program's to fill.
    pub fn is_nearly_full(&self) -> bool {
        !self.is_private
            && rustix::fs::fstatvfs(&self.root).is_ok_and(|disk| {
                (disk.f_blocks > 0 && disk.f_bavail * disk.f_frsize < NEARLY_FULL_BYTES)
                    || (disk.f_files > 0 && disk.f_favail < NEARLY_FULL_FILES)
            })
    }

    /// Whether the user's quota is used up, which shows only to a write.
    pub fn is_past_quota(&self) -> bool {
        let write = || tempfile::tempfile_in(&self.path)?.write_all(&[0; 1 << 16]);
        !self.is_private && write().is_err_and(|error| error.kind() == io::ErrorKind::QuotaExceeded)
    }

    /// Makes the programs and scripts in the working folder executable, for a linker that could not.
    pub fn mark_executables(&self) {
        for entry in walkdir::WalkDir::new(self.working_folder()).into_iter().flatten() {
            let is_executable = entry.file_type().is_file()
                && fs::read_start(entry.path(), 4)
                    .is_ok_and(|start| start == b"\x7fELF" || start.starts_with(b"#!"));
            if is_executable {
                let _ = std::fs::set_permissions(entry.path(), Permissions::from_mode(0o755));
            }
        }
    }

    pub fn remove(&self) {
        if !self.is_private {
            let _ = remove_tree(&self.path);
        }
    }
}

impl AsFd for Scratch {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.root.as_fd()
    }
}

fn unusable_mounts() -> StatVfsMountFlags {
    #[cfg(target_os = "linux")]
    return StatVfsMountFlags::RDONLY | StatVfsMountFlags::NOEXEC;
    #[cfg(not(target_os = "linux"))]
    return StatVfsMountFlags::RDONLY;
}

pub fn make_named_pipe(path: &Path) -> io::Result<()> {
    let name = CString::new(path.as_os_str().as_encoded_bytes())?;
    // SAFETY: the name ends in a zero, and outlives the call.
    let failed = unsafe { libc::mkfifo(name.as_ptr(), 0o600) };
    if failed == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
}
