//! Which files a program may read and write, as a Landlock ruleset.

use std::fs::File;
use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use landlock::{
    ABI, Access, AccessFs, PathBeneath, Ruleset, RulesetAttr, RulesetCreatedAttr, Scope,
    path_beneath_rules,
};

use crate::exec::scratch::Scratch;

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
const SINKS: [&str; 3] = ["/dev/null", "/dev/zero", "/dev/full"];

/// The paths that may be read. `locate` gives the name by which a path can be listed just now.
pub fn allowed(
    readable: &[PathBuf],
    secrets: &[PathBuf],
    locate: &dyn Fn(&Path) -> PathBuf,
) -> Vec<PathBuf> {
    let is_setting = |path: &PathBuf| {
        let name = path.file_name().unwrap_or_default().as_encoded_bytes();
        SETTINGS
            .split(' ')
            .any(|start| name.starts_with(start.as_bytes()))
    };
    let settings = std::fs::read_dir("/etc").into_iter().flatten().flatten();
    let settings = settings.map(|entry| entry.path()).filter(is_setting);
    let system = SYSTEM
        .split(' ')
        .chain(["/etc/ssl/openssl.cnf"])
        .map(PathBuf::from)
        .chain(settings);
    let mut pending: Vec<PathBuf> = system.flat_map(|path| path.canonicalize()).collect();
    let (mut allowed, folders): (Vec<_>, Vec<_>) = readable
        .iter()
        .cloned()
        .partition(|path| locate(path).is_file());
    pending.extend(folders);
    // Landlock can only allow. A folder that holds a secret gives way to the rest of its entries.
    while let Some(path) = pending.pop() {
        let splits = secrets.iter().any(|secret| secret.starts_with(&path));
        if !splits {
            allowed.push(path);
        } else if !secrets.contains(&path) {
            let entries = std::fs::read_dir(locate(&path))
                .into_iter()
                .flatten()
                .flatten();
            let real =
                entries.filter(|entry| entry.file_type().is_ok_and(|kind| !kind.is_symlink()));
            pending.extend(real.map(|entry| path.join(entry.file_name())));
        }
    }
    allowed.sort();
    allowed.dedup_by(|inner, outer| inner.starts_with(outer));
    allowed
}

pub fn ruleset(abi: i32, allowed: &[PathBuf], scratch: &Scratch) -> Result<OwnedFd> {
    let version = ABI::from(abi);
    let everything = AccessFs::from_all(version);
    let mut ruleset = Ruleset::default().handle_access(everything)?;
    if abi >= super::SIGNALS {
        ruleset = ruleset.scope(Scope::Signal | Scope::AbstractUnixSocket)?;
    }
    let own = PathBeneath::new(File::open(scratch.path())?, everything);
    let created = (ruleset.create()?.add_rule(own)?)
        .add_rules(path_beneath_rules(allowed, AccessFs::from_read(version)))?
        .add_rules(path_beneath_rules(SINKS, everything))?;
    Option::from(created).context("Landlock is not enabled")
}
