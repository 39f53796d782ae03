//! From what the user named to the files of one program, and from those files to text.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use walkdir::WalkDir;

use super::kind;
use super::lexer::Syntax;
use super::node::Node;
use crate::base::model::{SourceFile, SourceText};
use crate::base::{caps, fs, text};

/// A folder's files; or one file, with the headers and modules beside it that it uses.
///
/// Only the problem's own programs are `trusted` to draw in code from outside their folder.
pub fn files_at(path: &Path, trusted: bool) -> Result<Vec<SourceFile>> {
    files_reaching(path, trusted, &[])
}

/// Any program may also draw in code from the `readable` folders.
pub fn files_reaching(path: &Path, trusted: bool, readable: &[PathBuf]) -> Result<Vec<SourceFile>> {
    let real = path
        .canonicalize()
        .with_context(|| format!("cannot read {}; check the path", path.display()))?;
    if !real.is_dir() {
        ensure!(real.is_file(), "{} is not a file or a folder", path.display());
        let folder = fs::parent(path).canonicalize()?;
        return Ok(with_neighbours(folder.join(path.file_name().unwrap_or_default()), &|real| {
            trusted || readable.iter().chain([&folder]).any(|own| real.starts_with(own))
        }));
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

/// The named file comes first. Only code is followed, so that a source cannot draw in an expected file.
fn with_neighbours(first: PathBuf, may_reach: &dyn Fn(&Path) -> bool) -> Vec<SourceFile> {
    let (mut paths, mut next) = (vec![first], 0);
    while let Some(path) = paths.get(next).cloned().filter(|_| paths.len() < caps::SOURCE_FILES) {
        next += 1;
        for used in paths_named_by(&path) {
            let is_code = |real: PathBuf| {
                let extension = fs::extension(&real);
                real.is_file()
                    && may_reach(&real)
                    && extension == fs::extension(&used)
                    && Syntax::for_extension(&extension).is_some()
            };
            let tidy = fs::parent(&used)
                .canonicalize()
                .map(|folder| folder.join(used.file_name().unwrap_or_default()));
            paths
                .extend(tidy.ok().filter(|tidy| {
                    !paths.contains(tidy) && used.canonicalize().is_ok_and(is_code)
                }));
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

/// Where the files that a source includes or imports would lie.
fn paths_named_by(path: &Path) -> Vec<PathBuf> {
    let (node, folder) = (Node::new(SourceFile::at(path)), fs::parent(path));
    let (outline, extension) = (node.outline(), fs::extension(&node.name));
    let headers = outline.includes.iter().filter(|(_, is_system)| !is_system);
    let mut found = Vec::from_iter(headers.map(|(name, _)| folder.join(name)));
    let Some(syntax) = node.syntax.filter(|syntax| !syntax.family().is_linked()) else {
        return found;
    };
    let mut folders = vec![folder.to_owned()];
    while let Some(folder) = folders.pop() {
        let names = outline.imports.iter().map(String::as_str).chain([syntax.package_file]);
        found.extend(names.map(|name| folder.join(format!("{name}.{extension}"))));
        let inner = outline
            .imports
            .iter()
            .filter(|name| !name.starts_with('.'))
            .map(|name| folder.join(name));
        folders.extend(inner.filter(|inner| inner.is_dir() && !inner.is_symlink()));
    }
    found
}

/// The text of a submission, as much as a report shows.
pub fn shown_sources(files: &[SourceFile]) -> Vec<SourceText> {
    let mut room = caps::SHOWN_SOURCE_BYTES;
    let mut files = Vec::from_iter(files);
    files.sort_by_key(|file| Syntax::for_extension(&fs::extension(&file.name)).is_none());
    let shown = files.into_iter().filter_map(|file| {
        let source = (room > 0).then(|| kind::source_text(file))??;
        let (text, cut) = (text::excerpt(source.as_bytes(), room), source.len() > room);
        room = room.saturating_sub(text.len().max(256));
        Some(SourceText { name: text::name(&file.name), text, cut })
    });
    shown.collect()
}

/// The text of each file that is text.
pub fn whole_sources(files: &[&SourceFile]) -> Vec<SourceText> {
    let text = |file: &&SourceFile| {
        Some(SourceText {
            name: text::name(&file.name),
            text: kind::read_text(&file.path)?,
            cut: false,
        })
    };
    files.iter().filter_map(text).collect()
}
