//! Files and paths, where systems differ. Only this folder and `exec` know which system they are on.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod native;
#[cfg(unix)]
pub mod tree;

use std::fs::File;
use std::io;

pub use native::*;
#[cfg(unix)]
pub use tree::remove_tree;

/// An empty input.
pub fn nothing() -> io::Result<File> {
    File::open(NOTHING)
}

/// Joins paths as `PATH` and a class path do.
pub fn path_list(paths: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    Vec::from_iter(paths.into_iter().map(|path| path.as_ref().to_owned())).join(LIST_SEPARATOR)
}
