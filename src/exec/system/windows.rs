//! Windows. `unix.rs` says what each of these is for.

use std::ffi::OsString;
use std::fs::{File, Metadata, Permissions};
use std::io;
use std::os::windows::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;
use std::time::{Duration, SystemTime};

use windows_sys::Win32::Storage::FileSystem::{
    FILE_FLAG_BACKUP_SEMANTICS, FILE_FLAG_OPEN_REPARSE_POINT, FILE_WRITE_ATTRIBUTES,
};

pub const NAME: &str = "Windows";
pub const NOTHING: &str = "NUL";

pub fn find_tool(word: &str) -> Option<PathBuf> {
    /// Python goes by three names, and the first two may be a stub that only points to the Store.
    static PYTHON: LazyLock<Option<PathBuf>> = LazyLock::new(|| {
        const ASK: &str = "import sys; sys.stdout.buffer.write(sys.executable.encode())";
        [&["python3"][..], &["python"], &["py", "-3"]].into_iter().find_map(|words| {
            let mut command = Command::new(which::which(words[0]).ok()?);
            let answer = command
                .args(&words[1..])
                .args(["-I", "-c", ASK])
                .stdin(Stdio::null())
                .output()
                .ok()?;
            answer.status.success().then(|| os_string(answer.stdout).into())
        })
    });
    if word == "python3" {
        return PYTHON.clone();
    }
    // The system's own `bash` only starts WSL, where the program's folder has another name.
    let is_wsl = |file: &PathBuf| word == "bash" && !file.with_file_name("sh.exe").exists();
    std::path::absolute(which::which_all(word).ok()?.find(|file| !is_wsl(file))?).ok()
}

pub fn program_folders() -> Vec<String> {
    let root = std::env::var("SystemRoot").unwrap_or_else(|_| r"C:\Windows".to_owned());
    vec![format!(r"{root}\System32"), root]
}

pub fn header_folders() -> Vec<PathBuf> {
    Vec::new()
}

pub use {header_folders as library_folders, header_folders as package_folders};

pub fn link_to_stdin(_: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

pub fn cache_folder() -> Option<PathBuf> {
    std::env::var_os("LOCALAPPDATA").map(PathBuf::from)
}

pub fn with_slashes(path: String) -> String {
    path.replace(r"\\?\UNC", r"\").replace(r"\\?\", "").replace('\\', "/")
}

pub fn os_string(bytes: Vec<u8>) -> OsString {
    String::from_utf8_lossy(&bytes).into_owned().into()
}

pub fn host_name() -> Vec<u8> {
    std::env::var("COMPUTERNAME").unwrap_or_default().into_bytes()
}

pub fn is_executable(_: &Metadata) -> bool {
    false
}

#[expect(clippy::permissions_set_readonly_false, reason = "here it clears one attribute")]
pub fn set_executable(file: &Path, _: bool) -> io::Result<()> {
    let mut permissions = file.metadata()?.permissions();
    permissions.set_readonly(false);
    std::fs::set_permissions(file, permissions)
}

pub fn permissions(_: u32) -> Option<Permissions> {
    None
}

pub fn make_private_folder(path: &Path) -> io::Result<()> {
    std::fs::create_dir_all(path)
}

pub fn open_unfollowed(path: &Path) -> io::Result<File> {
    File::options()
        .read(true)
        .custom_flags(FILE_FLAG_BACKUP_SEMANTICS | FILE_FLAG_OPEN_REPARSE_POINT)
        .open(path)
}

/// Each user has temporary folders of their own.
pub fn is_own(_: &Metadata) -> bool {
    true
}

pub fn touch(path: &Path) -> io::Result<()> {
    let mut options = File::options();
    options.access_mode(FILE_WRITE_ATTRIBUTES).custom_flags(FILE_FLAG_BACKUP_SEMANTICS);
    options.open(path)?.set_modified(SystemTime::now())
}

pub fn remove_tree(path: &Path) -> io::Result<()> {
    patiently(|| {
        if path.is_dir() { std::fs::remove_dir_all(path) } else { std::fs::remove_file(path) }
    })
}

pub fn rename(from: &Path, to: &Path) -> io::Result<()> {
    patiently(|| std::fs::rename(from, to))
}

/// A virus scanner, or a process that is still ending, holds a file for a moment.
fn patiently(act: impl Fn() -> io::Result<()>) -> io::Result<()> {
    for pause_ms in [1, 10, 50, 200, 1000] {
        match act() {
            Err(error) if error.kind() != io::ErrorKind::NotFound => {
                std::thread::sleep(Duration::from_millis(pause_ms))
            }
            done => return done,
        }
    }
    act()
}
