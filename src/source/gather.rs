//! From what the user named to the files of one program, and from those files to text.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use walkdir::WalkDir;

use super::reading::notebook;
use super::scan;
use crate::base::model::{SourceFile, SourceText};
use crate::base::units::show_size;
use crate::base::{caps, fs, text};
use crate::source::lexer::{self, Syntax};

/// Only code is followed from an `#include`, so that a source cannot draw in an expected file.
const HEADERS: [&str; 9] = ["h", "hh", "hpp", "hxx", "inc", "ipp", "c", "cc", "cpp"];

/// A folder's files; or one file, with the headers and modules beside it that it uses.
///
/// Only the problem's own programs are `trusted` to draw in code from outside their folder.
pub fn files_at(path: &Path, trusted: bool) -> Result<Vec<SourceFile>> {
    let real = path
        .canonicalize()
        .with_context(|| format!("cannot read {}; check the path", path.display()))?;
    if !real.is_dir() {
        ensure!(real.is_file(), "{} is not a file or a folder", path.display());
        let folder = fs::parent(path).canonicalize()?;
        return Ok(with_neighbours(
            folder.join(path.file_name().unwrap_or_default()),
            if trusted { Path::new("/") } else { &folder },
        ));
    }
    let is_wanted =
        |entry: &walkdir::DirEntry| entry.depth() == 0 || !fs::is_litter(entry.file_name());
    let walk = WalkDir::new(&real).max_depth(caps::ARCHIVE_DEPTH).sort_by_file_name();
    let mut files = Vec::new();
    for entry in walk.into_iter().filter_entry(is_wanted) {
        let path = entry?.into_path();
        let is_link = path.is_symlink();
        // Packages share code by links. A link to anything else could be to an expected file.
        let is_code = || {
            path.canonicalize().is_ok_and(|target| {
                fs::extension(&target) == fs::extension(&path)
                    && !["in", "out", "ans", "txt", ""].contains(&&*fs::extension(&target))
            })
        };
        if path.is_file() && (!is_link || (trusted && is_code())) {
            files.push(SourceFile { name: path.strip_prefix(&real)?.to_owned(), path });
        }
        ensure!(
            files.len() <= caps::SOURCE_FILES,
            "{} holds more than {} files; name the source file itself",
            real.display(),
            caps::SOURCE_FILES
        );
    }
    Ok(files)
}

/// The named file comes first.
fn with_neighbours(first: PathBuf, reach: &Path) -> Vec<SourceFile> {
    let (mut paths, mut next) = (vec![first], 0);
    while let Some(path) = paths.get(next).cloned().filter(|_| paths.len() < caps::SOURCE_FILES) {
        next += 1;
        let Some(source) = read_text(&path) else {
            continue;
        };
        let (folder, own) = (fs::parent(&path), fs::extension(&path));
        let code = lexer::code(&source, Syntax::for_extension(&own).unwrap_or(Syntax::of("c")));
        let includes = scan::includes(&code).into_iter().filter(|include| !include.is_system);
        let headers =
            includes.map(|include| folder.join(include.path)).filter(|header| is_header(header));
        let imports = scan::imports(&source, &code).into_iter();
        let modules = imports.filter(|_| ["py", "rs", "js", "mjs", "sh"].contains(&&*own));
        for used in headers.chain(modules.map(|name| folder.join(format!("{name}.{own}")))) {
            let same_kind = |real: PathBuf| {
                real.is_file()
                    && real.starts_with(reach)
                    && fs::extension(&real) == fs::extension(&used)
            };
            let tidy = fs::parent(&used)
                .canonicalize()
                .map(|folder| folder.join(used.file_name().unwrap_or_default()));
            if let Ok(tidy) = tidy
                && used.canonicalize().is_ok_and(same_kind)
                && !paths.contains(&tidy)
            {
                paths.push(tidy);
            }
        }
    }
    let root =
        paths[0].ancestors().skip(1).find(|root| paths.iter().all(|path| path.starts_with(root)));
    let root = root.unwrap_or(Path::new("/"));
    let named = |path: &PathBuf| SourceFile {
        name: path.strip_prefix(root).unwrap_or(path).to_owned(),
        path: path.clone(),
    };
    paths.iter().map(named).collect()
}

pub fn check_size(files: &[SourceFile]) -> Result<(), String> {
    let bytes: u64 =
        files.iter().flat_map(|file| file.path.metadata()).map(|meta| meta.len()).sum();
    match bytes > caps::SOURCE_BYTES {
        true => Err(format!(
            "its files are larger than {}, the limit for a program",
            show_size(caps::SOURCE_BYTES)
        )),
        false => Ok(()),
    }
}

/// `None` for a file that is large, unreadable or not text.
pub fn read_text(path: &Path) -> Option<String> {
    let start = fs::read_start(path, 1024).ok()?;
    if start.contains(&0) && text::sniff(&start).is_none() {
        return None;
    }
    let bytes = fs::read_bounded(path, caps::SOURCE_TEXT_BYTES).ok()?;
    Some(text::plain_text(&bytes))
}

/// A notebook is mostly its pictures, so it may be larger than a source.
pub fn read_notebook(path: &Path) -> Option<String> {
    let bytes = fs::read_bounded(path, caps::SUBMISSION_BYTES).ok()?;
    notebook::program(&text::decode(&bytes))
}

/// Writes a source without the marks and line ends of Windows, which some compilers and all shells refuse.
pub fn write_clean(from: &Path, to: &Path) -> std::io::Result<()> {
    let text = fs::read_bounded(from, caps::SOURCE_TEXT_BYTES).ok();
    let Some(bytes) = text.filter(|bytes| !bytes.contains(&0)) else {
        return std::fs::copy(from, to).map(drop);
    };
    std::fs::write(to, text::plain_lines(&bytes))
}

pub fn is_header(name: &Path) -> bool {
    HEADERS.contains(&&*fs::extension(name))
}

/// The text of a submission, as much as a report shows.
pub fn shown_sources(files: &[SourceFile]) -> Vec<SourceText> {
    let mut room = caps::SHOWN_SOURCE_BYTES;
    let mut files = Vec::from_iter(files);
    files.sort_by_key(|file| Syntax::for_extension(&fs::extension(&file.name)).is_none());
    let shown = files.into_iter().filter_map(|file| {
        let source = match &*fs::extension(&file.name) {
            _ if room == 0 => None,
            "ipynb" => read_notebook(&file.path),
            _ => read_text(&file.path),
        }?;
        let (text, cut) = (text::excerpt(source.as_bytes(), room), source.len() > room);
        room = room.saturating_sub(text.len().max(256));
        Some(SourceText { name: text::name(&file.name), text, cut })
    });
    shown.collect()
}

/// The text of each file that is text.
pub fn whole_sources(files: &[&SourceFile]) -> Vec<SourceText> {
    let text = |file: &&SourceFile| {
        Some(SourceText { name: text::name(&file.name), text: read_text(&file.path)?, cut: false })
    };
    files.iter().filter_map(text).collect()
}
