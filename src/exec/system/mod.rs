//! Files and paths, where systems differ.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod native;
#[cfg(unix)]
pub mod tree;

use std::fs::File;
use std::io;
use std::path::Path;

use same_file::Handle;

pub use native::*;
#[cfg(unix)]
pub use tree::remove_tree;

/// An empty input.
pub fn nothing() -> io::Result<File> {
    File::open(NOTHING)
}

/// Whether `path` still leads to this open file.
pub fn is_named(file: &File, path: &Path) -> bool {
    let own = file.try_clone().and_then(Handle::from_file);
    own.is_ok_and(|own| Handle::from_path(path).is_ok_and(|named| named == own))
}
