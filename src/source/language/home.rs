//! `{home}` in a built-in command, for compilers that must be told where their own parts lie.

use std::path::{Path, PathBuf};

use crate::base::{fs, text};

/// The words that `word` stands for. Below `{home}`, `{newest}` is the folder of the highest
/// version, and `{each}.dll` gives a word for each such file. There is none if the parts are missing.
pub fn expand(word: &str, home: Option<&Path>) -> Vec<String> {
    let Some((flag, below)) = word.split_once("{home}/") else {
        return vec![word.to_owned()];
    };
    let mut paths = Vec::from_iter(home.map(Path::to_owned));
    for part in below.split('/') {
        paths = paths.iter().flat_map(|folder| step(folder, part)).collect();
    }
    paths.iter().map(|path| flag.to_owned() + &text::name(path)).collect()
}

fn step(folder: &Path, part: &str) -> Vec<PathBuf> {
    let listed = || fs::list(folder).unwrap_or_default().into_iter();
    let is_version = |path: &PathBuf| text::name(path).ends_with(|c: char| c.is_ascii_digit());
    match part.strip_prefix("{each}.") {
        Some(extension) => listed().filter(|path| fs::extension(path) == extension).collect(),
        None if part == "{newest}" => Vec::from_iter(listed().rfind(is_version)),
        None => vec![folder.join(part)],
    }
}
