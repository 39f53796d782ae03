//! What a program finds in its working folder before the case's own files are put there.

use std::io;
use std::path::Path;

use crate::base::fs;
use crate::engine::compile::Program;

/// Within a build, the folder of the data files. No handed-in name starts with a dot.
pub const DATA: &str = ".data";
/// A build that holds this file runs in a copy of itself.
pub const WHOLE: &str = ".whole";

impl Program {
    /// Copies its data files into `folder`. Nothing is left under the names that the case `reserves`.
    pub fn place_files(&self, folder: &Path, reserves: &[&Path]) -> io::Result<()> {
        let Some(built) = self.folder.as_ref().map(|built| &built.path) else {
            return Ok(());
        };
        if built.join(WHOLE).exists() {
            fs::copy_tree(built, folder, &[WHOLE])?;
        } else if built.join(DATA).exists() {
            fs::copy_tree(&built.join(DATA), folder, &[])?;
        } else {
            return Ok(());
        }
        reserves.iter().try_for_each(|name| clear(folder, name))
    }
}

/// Removes what has this name, and any file that lies where one of its folders must be.
fn clear(folder: &Path, name: &Path) -> io::Result<()> {
    if folder.join(name).is_dir() {
        return std::fs::remove_dir_all(folder.join(name));
    }
    let mut places = name.ancestors().map(|part| folder.join(part));
    places.find(|place| place.is_file()).map_or(Ok(()), std::fs::remove_file)
}
