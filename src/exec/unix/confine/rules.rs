//! Which files a program may read and write, as a Landlock ruleset.

use std::io::{ErrorKind, IsTerminal};
use std::os::fd::{BorrowedFd, OwnedFd};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use landlock::{
    ABI, Access, AccessFs, BitFlags, PathBeneath, Ruleset, RulesetAttr, RulesetCreated,
    RulesetCreatedAttr, Scope,
};
use rustix::fs::{Mode, OFlags};

use crate::exec::unix::scratch::Scratch;

/// The versions of Landlock that brought what we rely on.
pub const MOVING: i32 = 2;
pub const TRUNCATION: i32 = 3;
pub const SIGNALS: i32 = 6;
pub const NAMED_SOCKETS: i32 = 9;

/// Not all of `/usr` or `/etc`: people keep their own work in `/usr/src`, and keys in `/etc`.
const SYSTEM: &str = "/bin /sbin /lib /lib32 /lib64 /nix/store /gnu/store \
    /usr/bin /usr/sbin /usr/lib /usr/lib32 /usr/lib64 /usr/libexec /usr/include /usr/share \
    /usr/local/bin /usr/local/lib /usr/local/lib64 /usr/local/libexec /usr/local/include \
    /usr/local/share /proc /sys/devices/system/cpu /sys/devices/system/node /sys/fs/cgroup \
    /sys/kernel/mm/transparent_hugepage /dev/random /dev/urandom";
/// Beginnings of names in `/etc`.
const SETTINGS: &str = "alternatives crypto-policies debian_version group java kotlin ld- ld.so \
    locale localtime mime.types mono nsswitch.conf os-release passwd perl php pypy python \
    timezone";
/// A program has a session of its own, so `/dev/tty` is no terminal but one that was made for it.
const DEVICES: [&str; 4] = ["/dev/null", "/dev/zero", "/dev/full", "/dev/tty"];

/// The paths that may be read. `locate` gives the name by which a path can be listed just now.
pub fn allowed(
    readable: &[PathBuf],
    secrets: &[PathBuf],
    locate: &dyn Fn(&Path) -> PathBuf,
) -> Vec<PathBuf> {
    let is_setting = |path: &PathBuf| {
        let name = path.file_name().unwrap_or_default().as_encoded_bytes();
        SETTINGS.split(' ').any(|start| name.starts_with(start.as_bytes()))
    };
    let settings = std::fs::read_dir("/etc").into_iter().flatten().flatten();
    let settings = settings.map(|entry| entry.path()).filter(is_setting);
    let system =
        SYSTEM.split(' ').chain(["/etc/ssl/openssl.cnf"]).map(PathBuf::from).chain(settings);
    let mut pending: Vec<PathBuf> = system.flat_map(|path| path.canonicalize()).collect();
    let (mut allowed, folders): (Vec<_>, Vec<_>) =
        readable.iter().cloned().partition(|path| locate(path).is_file());
    pending.extend(folders);
    // Landlock can only allow. A folder that holds a secret gives way to the rest of its entries.
    while let Some(path) = pending.pop() {
        let splits = secrets.iter().any(|secret| secret.starts_with(&path));
        if !splits {
            allowed.push(path);
        } else if !secrets.contains(&path) {
            let entries = std::fs::read_dir(locate(&path)).into_iter().flatten().flatten();
            let real =
                entries.filter(|entry| entry.file_type().is_ok_and(|kind| !kind.is_symlink()));
            pending.extend(real.map(|entry| path.join(entry.file_name())));
        }
    }
    allowed.sort();
    allowed.dedup_by(|inner, outer| inner.starts_with(outer));
    allowed
}

/// The version of Landlock that the kernel says it has; 0 or less without one.
pub fn reported_version() -> i32 {
    const ASK_VERSION: u32 = 1;
    let call = libc::SYS_landlock_create_ruleset;
    // SAFETY: with this flag the call takes a null pointer and only returns a number.
    unsafe { libc::syscall(call, 0usize, 0usize, ASK_VERSION) as i32 }
}

/// The latest version whose rules the kernel really takes. Some report one that they have in part.
pub fn working_version(reported: i32) -> Result<i32> {
    let mut abi = reported;
    loop {
        match empty_ruleset(abi) {
            Ok(_) => return Ok(abi),
            Err(_) if abi > 1 => abi -= 1,
            Err(error) => return Err(error).context("this kernel refuses Landlock's rules"),
        }
    }
}

fn empty_ruleset(abi: i32) -> Result<RulesetCreated> {
    let mut ruleset = Ruleset::default().handle_access(AccessFs::from_all(ABI::from(abi)))?;
    if abi >= SIGNALS {
        ruleset = ruleset.scope(Scope::Signal | Scope::AbstractUnixSocket)?;
    }
    Ok(ruleset.create()?)
}

/// `stdin` is a terminal or a file that the program may open again.
pub fn ruleset(
    abi: i32,
    allowed: &[PathBuf],
    scratch: &Scratch,
    stdin: Option<BorrowedFd>,
) -> Result<OwnedFd> {
    let version = ABI::from(abi);
    let everything = AccessFs::from_all(version);
    let make = || {
        let mut ruleset = empty_ruleset(abi)?.add_rule(PathBeneath::new(scratch, everything))?;
        for path in allowed {
            ruleset = allow(ruleset, path, AccessFs::from_read(version))?;
        }
        ruleset = allow(ruleset, "/proc".as_ref(), AccessFs::ReadDir.into())?;
        for device in DEVICES {
            ruleset = allow(ruleset, device.as_ref(), everything)?;
        }
        if let Some(stdin) = stdin {
            let access = match stdin.is_terminal() {
                true => AccessFs::from_file(version),
                false => AccessFs::ReadFile.into(),
            };
            ruleset = ruleset.add_rule(PathBeneath::new(stdin, access))?;
        }
        Option::from(ruleset).context("Landlock is not enabled")
    };
    make().context("cannot make the Landlock rules")
}

/// A path that is not there needs no rule. Any other trouble must not pass in silence, or a
/// program would fail for want of its own files.
fn allow(
    ruleset: RulesetCreated,
    path: &Path,
    access: BitFlags<AccessFs>,
) -> Result<RulesetCreated> {
    use ErrorKind::{NotADirectory, NotFound, PermissionDenied};
    match rustix::fs::open(path, OFlags::PATH | OFlags::CLOEXEC, Mode::empty()) {
        Ok(file) => Ok(ruleset.add_rule(PathBeneath::new(file, access))?),
        Err(error) if matches!(error.kind(), NotFound | NotADirectory | PermissionDenied) => {
            Ok(ruleset)
        }
        Err(error) => Err(error.into()),
    }
}
