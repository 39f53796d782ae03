//! From the files of a hand-in to the sources that are compared.

use std::path::Path;

use crate::base::model::{SourceFile, SourceText};
use crate::base::units::MIB;
use crate::base::{fs, text};
use crate::engine::compile;
use crate::source::lexer::Syntax;
use crate::source::likeness::File;
use crate::view::words::likeness::Omission;

/// The most source that is read of one hand-in.
pub const MOST_BYTES: u64 = MIB;
/// Languages that are not built in, but write comments, strings and functions much as C does.
const LIKE_C: [&str; 8] = ["cs", "d", "dart", "php", "scala", "swift", "ts", "zig"];

fn by_extension(name: &Path) -> Option<&'static Syntax> {
    let extension = match &*fs::extension(name) {
        "ipynb" => "py".to_owned(),
        // As in `hw.py.txt`.
        "txt" => fs::extension(&name.with_extension("")),
        extension => extension.to_owned(),
    };
    let like_c = || LIKE_C.contains(&&*extension).then(|| Syntax::of(&extension));
    Syntax::for_extension(&extension).or_else(like_c)
}

fn by_first_line(start: &[u8]) -> Option<&'static Syntax> {
    let line = start.strip_prefix(b"#!")?.split(|&byte| byte == b'\n').next()?;
    let interpreters =
        [("python", "python"), ("pypy", "python"), ("node", "javascript"), ("sh", "shell")];
    let (_, language) =
        interpreters.iter().find(|(program, _)| text::lossy(line).contains(program))?;
    Some(Syntax::of(language))
}

fn of_script(file: &SourceFile) -> Option<&'static Syntax> {
    by_first_line(&fs::read_start(&file.path, 128).ok()?)
}

pub fn is_source(file: &SourceFile) -> bool {
    by_extension(&file.name).or_else(|| of_script(file)).is_some()
}

/// The files that have a source's extension. Only where none has do scripts count, so that a
/// build tool's `gradlew` is not taken for the student's work.
fn with_syntax<T>(
    files: &[T],
    name: impl Fn(&T) -> &Path,
    script: impl Fn(&T) -> Option<&'static Syntax>,
) -> Vec<(&T, &'static Syntax)> {
    let named: Vec<_> =
        files.iter().filter_map(|file| Some((file, by_extension(name(file))?))).collect();
    if named.is_empty() {
        return files.iter().filter_map(|file| Some((file, script(file)?))).collect();
    }
    named
}

fn source(name: String, text: &str, syntax: &'static Syntax) -> File {
    File { name, text: text.replace("\r\n", "\n").replace('\r', "\n"), syntax }
}

pub fn read(who: &str, files: &[SourceFile], omissions: &mut Vec<Omission>) -> Vec<File> {
    let (mut sources, mut room) = (Vec::new(), MOST_BYTES as usize);
    for (file, syntax) in with_syntax(files, |file| &file.name, of_script) {
        let name = text::name(&file.name);
        if fs::extension(&file.name) == "ipynb" {
            sources.extend(notebook(who, file, omissions));
            continue;
        }
        match fs::read_start(&file.path, room + 1) {
            Ok(bytes) if bytes.len() <= room => {
                room -= bytes.len();
                sources.push(source(name, &text::decode(&bytes), syntax));
            }
            Ok(_) => {
                omissions.push(Omission::TooLarge { who: who.into(), file: name, most: MOST_BYTES })
            }
            Err(error) => {
                omissions.push(Omission::Unreadable { who: who.into(), file: name, error })
            }
        }
    }
    sources
}

/// Its code cells, as much of them as a grading keeps.
fn notebook(who: &str, file: &SourceFile, omissions: &mut Vec<Omission>) -> Option<File> {
    let name = text::name(&file.name);
    let Some(cells) = compile::shown_sources(std::slice::from_ref(file)).pop() else {
        let error = std::io::Error::other("it is not a Python notebook");
        omissions.push(Omission::Unreadable { who: who.into(), file: name, error });
        return None;
    };
    if cells.text.ends_with('…') {
        omissions.push(Omission::LongNotebook { who: who.into(), file: name.clone() });
    }
    Some(source(name, &cells.text, Syntax::of("python")))
}

/// The sources that a grading kept. `language` is that in which it built them.
pub fn stored(texts: &[SourceText], language: Option<&str>) -> Vec<File> {
    let script =
        |stored: &SourceText| by_first_line(stored.text.as_bytes()).or(language.map(Syntax::of));
    let known = with_syntax(texts, |stored| Path::new(&stored.name), script).into_iter();
    known.map(|(stored, syntax)| source(stored.name.clone(), &stored.text, syntax)).collect()
}
