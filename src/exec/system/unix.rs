//! Linux and macOS.

use std::ffi::OsString;
use std::fs::{File, Metadata, Permissions};
use std::io;
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

/// As `source::kind` names what an executable was built for.
pub const NAME: &str = match (cfg!(target_os = "macos"), cfg!(target_arch = "aarch64")) {
    (true, _) => "macOS",
    (false, true) => "Linux on Arm",
    (false, false) => "Linux",
};
/// The name of a file that is always empty.
pub const NOTHING: &str = "/dev/null";

/// The file that the user's shell would run for this word.
pub fn find_tool(word: &str) -> Option<PathBuf> {
    std::path::absolute(which::which(word).ok()?).ok()
}

/// The folders of the system's own programs.
pub fn program_folders() -> Vec<String> {
    ["/usr/local/bin", "/usr/bin", "/bin"].map(str::to_owned).into()
}

pub fn header_folders() -> Vec<PathBuf> {
    below_usr("include")
}

pub fn library_folders() -> Vec<PathBuf> {
    [below_usr("lib"), below_usr("lib64")].concat()
}

/// Where interpreters look for packages, besides the folders that they name when asked.
pub fn package_folders() -> Vec<PathBuf> {
    below_usr("share/nodejs")
}

fn below_usr(name: &str) -> Vec<PathBuf> {
    let (usual, machine) = (Path::new("/usr").join(name), std::env::consts::ARCH);
    vec![usual.join(format!("{machine}-linux-gnu")), usual, Path::new("/usr/local").join(name)]
}

/// Makes a name that leads to the standard input of whoever opens it.
pub fn link_to_stdin(name: &Path) -> io::Result<()> {
    std::fs::create_dir_all(name.parent().unwrap_or(name))?;
    std::os::unix::fs::symlink("/dev/stdin", name)
}

/// Where this user's programs keep what they can make again.
pub fn cache_folder() -> Option<PathBuf> {
    let given = std::env::var_os("XDG_CACHE_HOME").map(PathBuf::from);
    given.filter(|path| path.is_absolute()).or_else(|| Some(std::env::home_dir()?.join(".cache")))
}

/// A path's text as it is stored and shown, with `/` between its parts.
pub fn with_slashes(path: String) -> String {
    path
}

/// The inverse of `as_encoded_bytes`.
pub fn os_string(bytes: Vec<u8>) -> OsString {
    OsString::from_vec(bytes)
}

pub fn host_name() -> Vec<u8> {
    rustix::system::uname().nodename().to_bytes().to_vec()
}

pub fn is_executable(file: &Metadata) -> bool {
    file.mode() & 0o100 != 0
}

/// Lets everyone read a file and its owner write it, and says whether it may be run.
pub fn set_executable(file: &Path, is_executable: bool) -> io::Result<()> {
    let mode = if is_executable { 0o755 } else { 0o644 };
    std::fs::set_permissions(file, Permissions::from_mode(mode))
}

/// For a new temporary file or folder, where the system has modes.
pub fn permissions(mode: u32) -> Option<Permissions> {
    Some(Permissions::from_mode(mode))
}

/// Makes a folder, if it is not there, that only this user can enter. It fails if they cannot write in it.
pub fn make_private_folder(path: &Path) -> io::Result<()> {
    std::fs::DirBuilder::new().recursive(true).mode(0o700).create(path)?;
    Ok(rustix::fs::access(path, rustix::fs::Access::WRITE_OK)?)
}

/// Opens a file or a folder for reading. It neither follows a link nor waits for a pipe's writer.
pub fn open_unfollowed(path: &Path) -> io::Result<File> {
    File::options().read(true).custom_flags(libc::O_NOFOLLOW | libc::O_NONBLOCK).open(path)
}

pub fn is_own(file: &Metadata) -> bool {
    file.uid() == rustix::process::geteuid().as_raw()
}

/// Sets the time of a file or a folder to now.
pub fn touch(path: &Path) -> io::Result<()> {
    File::open(path)?.set_modified(std::time::SystemTime::now())
}

/// Where files can be in use, it waits a moment for that to end.
pub use std::fs::rename;
