//! The only place where a program may write, and the read-only copy of its input.

use std::ffi::{CStr, CString};
use std::fs::File;
use std::io;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rustix::fs::{AtFlags, Dir, Mode, OFlags, StatVfsMountFlags};
use rustix::io::Errno;
use walkdir::os::unix::MetadataExt;

use crate::model::Sandbox;
use crate::units::GIB;

/// The working folder's name within the scratch space. Temporary files lie beside it.
pub const WORK: &str = "box";

pub struct Scratch {
    root: OwnedFd,
    /// As programs see it.
    path: PathBuf,
}

impl Scratch {
    /// A new folder, in memory if there is room: making and removing files there is far quicker.
    pub fn create(temp: &Path) -> Result<Self> {
        let memory = Path::new("/dev/shm");
        let roomy = rustix::fs::statvfs(memory).is_ok_and(|space| {
            space.f_bavail * space.f_frsize >= 2 * GIB
                && !space.f_flag.intersects(unusable_mounts())
        });
        let make = |parent: &Path| {
            let mut builder = tempfile::Builder::new();
            builder
                .prefix("casejudge-")
                .tempdir_in(parent.canonicalize()?)
        };
        let folder = (roomy.then(|| make(memory).ok()).flatten())
            .map_or_else(|| make(temp), Ok)
            .with_context(|| {
                let temp = temp.display();
                format!("cannot make a scratch folder in {temp}; set TMPDIR to a folder with room")
            })?;
        std::fs::set_permissions(&folder, std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
        Self::at(&folder.keep())
    }

    pub fn at(path: &Path) -> Result<Self> {
        let scratch = Self::adopt(File::open(path)?.into(), path.to_owned());
        scratch.empty()?;
        Ok(scratch)
    }

    pub fn adopt(root: OwnedFd, path: PathBuf) -> Self {
        Self { root, path }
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
            } else if stat.st_dev == own.st_dev {
                remove(root, &name)?;
            }
        }
        if !has_work {
            rustix::fs::mkdirat(root, WORK, Mode::RWXU)?;
        }
        Ok(())
    }

    /// The bytes and the number of files in it. Counting stops past `most_files`.
    pub fn usage(&self, most_files: u64) -> (u64, u64) {
        let entries = walkdir::WalkDir::new(&self.path).into_iter();
        let sizes = entries.take(most_files as usize + 1).map(|entry| {
            match entry.and_then(|entry| entry.metadata()) {
                Ok(meta) => meta.blocks() * 512,
                // What cannot be seen, such as a path too long to name, could be of any size.
                Err(error) => match error.io_error().and_then(io::Error::raw_os_error) {
                    Some(libc::ENAMETOOLONG) => u64::MAX,
                    _ => 0,
                },
            }
        });
        sizes.fold((0, 0), |(bytes, files), size| {
            (size.saturating_add(bytes), files + 1)
        })
    }

    pub fn remove(self) {
        let _ = remove_tree(&self.path);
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

/// Removes a folder, whatever the modes and the depth of what it holds. Links are not followed.
pub fn remove_tree(path: &Path) -> io::Result<()> {
    let name = CString::new(path.as_os_str().as_encoded_bytes())?;
    remove(rustix::fs::CWD, &name)
}

fn remove(parent: BorrowedFd, name: &CStr) -> io::Result<()> {
    if !unlink(parent, name)? {
        empty_folder(open_folder(parent, name)?.as_fd())?;
        rustix::fs::unlinkat(parent, name, AtFlags::REMOVEDIR)?;
    }
    Ok(())
}

/// Deeper folders are moved up rather than entered, so depth costs neither stack nor descriptors.
fn empty_folder(top: BorrowedFd) -> io::Result<()> {
    let mut pending = names(top)?;
    let mut moved = 0u64;
    while let Some(name) = pending.pop() {
        if unlink(top, &name)? {
            continue;
        }
        let folder = open_folder(top, &name)?;
        for inner in names(folder.as_fd())? {
            if unlink(folder.as_fd(), &inner)? {
                continue;
            }
            let free = loop {
                moved += 1;
                let free = CString::new(format!(".{moved}"))?;
                if rustix::fs::statat(top, &free, AtFlags::SYMLINK_NOFOLLOW).is_err() {
                    break free;
                }
            };
            rustix::fs::renameat(&folder, &inner, top, &free)?;
            pending.push(free);
        }
        rustix::fs::unlinkat(top, &name, AtFlags::REMOVEDIR)?;
    }
    Ok(())
}

/// Removes anything but a folder. A folder is only opened up to its owner, and gives false.
fn unlink(parent: BorrowedFd, name: &CStr) -> io::Result<bool> {
    match rustix::fs::unlinkat(parent, name, AtFlags::empty()) {
        Ok(()) | Err(Errno::NOENT) => Ok(true),
        Err(Errno::ISDIR | Errno::PERM) => {
            let _ = rustix::fs::chmodat(parent, name, Mode::RWXU, AtFlags::empty());
            Ok(false)
        }
        Err(error) => Err(error.into()),
    }
}

fn open_folder(parent: BorrowedFd, name: &CStr) -> io::Result<OwnedFd> {
    let flags = OFlags::RDONLY | OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC;
    Ok(rustix::fs::openat(parent, name, flags, Mode::empty())?)
}

fn names(folder: BorrowedFd) -> io::Result<Vec<CString>> {
    let mut names = Vec::new();
    for entry in Dir::read_from(folder)? {
        let entry = entry?;
        if !matches!(entry.file_name().to_bytes(), b"." | b"..") {
            names.push(entry.file_name().to_owned());
        }
    }
    Ok(names)
}

pub fn make_named_pipe(path: &Path) -> io::Result<()> {
    let name = CString::new(path.as_os_str().as_encoded_bytes())?;
    // SAFETY: the name ends in a zero, and outlives the call.
    let failed = unsafe { libc::mkfifo(name.as_ptr(), 0o600) };
    if failed == 0 {
        Ok(())
    } else {
        Err(io::Error::last_os_error())
    }
}

/// Standard input for a program at this level.
///
/// A confined program gets a sealed copy. It can seek, map and reopen that, and learns nothing of
/// where the case lies.
pub fn input_for(level: Sandbox, mut input: File) -> io::Result<File> {
    #[cfg(target_os = "linux")]
    if level != Sandbox::Off {
        use rustix::fs::{MemfdFlags, SealFlags};
        let flags = MemfdFlags::CLOEXEC | MemfdFlags::ALLOW_SEALING;
        let mut copy = File::from(rustix::fs::memfd_create("input", flags)?);
        loop {
            match rustix::fs::sendfile(&copy, &input, None, 1 << 30) {
                Ok(0) => break,
                Ok(_) | Err(Errno::INTR) => {}
                Err(_) => break io::copy(&mut input, &mut copy).map(drop)?,
            }
        }
        let seals = SealFlags::WRITE | SealFlags::GROW | SealFlags::SHRINK | SealFlags::SEAL;
        rustix::fs::fcntl_add_seals(&copy, seals)?;
        // Older kernels refuse a shared mapping of a sealed file that is open for writing.
        return File::open(format!("/proc/self/fd/{}", copy.as_raw_fd()));
    }
    #[cfg(not(target_os = "linux"))]
    let _ = (level, &mut input);
    Ok(input)
}
