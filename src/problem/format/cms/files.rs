//! Where things lie in a task's folder.

use std::path::{Path, PathBuf};

use crate::base::{fs, text};
use crate::problem::VALIDATED_FILE;
use crate::problem::format::Opener;

/// The folder of the inputs, with which the names of the cases begin.
pub const INPUTS: &str = "input";

pub fn input_file(opener: &Opener, place: usize) -> PathBuf {
    opener.folder.join(format!("{INPUTS}/input{place}.txt"))
}

/// CMS starts generators and validators in the task's folder. What `regen` writes there, the
/// solutions and the printed statement are left out, so that a change to them remakes no input.
pub fn tool_files(opener: &Opener) -> Vec<(String, PathBuf)> {
    let apart =
        ["input", "output", "sol", "bin", VALIDATED_FILE].map(|name| opener.folder.join(name));
    let written = Vec::from_iter(apart[..2].iter().flat_map(|folder| folder.canonicalize()));
    let is_given = |entry: &walkdir::DirEntry| {
        let (path, real) =
            (entry.path(), entry.path_is_symlink().then(|| entry.path().canonicalize()));
        let is_written = real
            .and_then(Result::ok)
            .is_some_and(|real| written.iter().any(|own| real.starts_with(own)));
        !(apart.iter().any(|own| own == path)
            || is_written
            || fs::is_litter(entry.file_name())
            || fs::extension(path) == "pdf")
    };
    let walk = walkdir::WalkDir::new(opener.folder).min_depth(1).sort_by_file_name().into_iter();
    let files = walk.filter_entry(is_given).flatten().map(|entry| entry.into_path());
    let mut named =
        Vec::from_iter(files.filter(|file| file.is_file()).map(|file| (opener.name(&file), file)));
    // task-maker lays these two beside the program.
    for name in ["limiti.yaml", "constraints.yaml"] {
        let file = opener.folder.join("gen").join(name);
        if file.is_file() && !opener.folder.join(name).exists() {
            named.push((name.into(), file));
        }
    }
    named
}

/// The program at one of these paths, with any extension. A source is preferred to what was built from it.
pub fn program(opener: &Opener, stems: &[&str]) -> Option<PathBuf> {
    let mut found = Vec::new();
    for stem in stems.iter().map(|stem| opener.folder.join(stem)) {
        let files = fs::list(fs::parent(&stem)).unwrap_or_default().into_iter();
        found.extend(files.filter(|file| file.with_extension("") == stem && is_program(file)));
    }
    found.into_iter().min_by_key(|file| match &*fs::extension(file) {
        "cpp" | "cc" => 0,
        "c" => 1,
        "py" => 2,
        "" => 4,
        _ => 3,
    })
}

pub fn is_program(file: &Path) -> bool {
    file.is_file()
        && !text::among("h hpp o exe class pyc orig txt md yaml toml", &fs::extension(file))
}
