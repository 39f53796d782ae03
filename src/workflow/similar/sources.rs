//! From the files of a hand-in to the sources that are compared.

use std::path::Path;

use crate::base::diagnostic::Diagnostic;
use crate::base::model::{SourceFile, SourceText};
use crate::base::units::{MIB, show_size};
use crate::base::{fs, text};
use crate::engine::compile;
use crate::source::kind;
use crate::source::lexer::Syntax;
use crate::source::likeness::ComparedFile;

/// The most source that is read of one hand-in.
pub const MOST_BYTES: u64 = MIB;
/// Languages that are not built in, but write comments, strings and functions much as C does.
const LIKE_C: [&str; 5] = ["d", "dart", "scala", "swift", "zig"];

fn by_extension(name: &Path) -> Option<&'static Syntax> {
    let extension = fs::extension(&kind::source_name(name).unwrap_or(name.into()));
    let like_c = || LIKE_C.contains(&&*extension).then(|| Syntax::of(&extension));
    Syntax::for_extension(&extension).or_else(like_c)
}

fn by_first_line(start: &[u8]) -> Option<&'static Syntax> {
    Syntax::for_interpreter(&text::lossy(start.split(|&byte| byte == b'\n').next()?))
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

fn source(name: String, text: &str, syntax: &'static Syntax) -> ComparedFile {
    ComparedFile { name, text: text.replace("\r\n", "\n").replace('\r', "\n"), syntax }
}

pub fn not_compared(words: String) -> Diagnostic {
    Diagnostic::note("not-compared", words)
}

pub fn without_source(prefix: &str, names: &[String]) -> Option<Diagnostic> {
    let why = "not compared, since no source file could be read";
    (!names.is_empty()).then(|| not_compared(format!("{prefix}{why}: {}", text::listed(names))))
}

pub fn read(who: &str, files: &[SourceFile], notes: &mut Vec<Diagnostic>) -> Vec<ComparedFile> {
    let (mut sources, mut room) = (Vec::new(), MOST_BYTES as usize);
    for (file, syntax) in with_syntax(files, |file| &file.name, of_script) {
        let name = text::name(&file.name);
        let read = match &*fs::extension(&file.name) {
            // Its code cells, as much of them as a grading keeps.
            "ipynb" => match compile::shown_sources(std::slice::from_ref(file)).pop() {
                Some(cells) => {
                    let words = || format!("{who}: only the start of {name} is compared");
                    notes.extend(cells.cut.then(words).map(not_compared));
                    Ok(cells.text)
                }
                None => Err("it cannot be read: it is not a Python notebook".into()),
            },
            _ => match fs::read_start(&file.path, room + 1) {
                Ok(bytes) if bytes.len() <= room => {
                    room -= bytes.len();
                    Ok(text::decode(&bytes).into_owned())
                }
                Ok(_) => Err(format!(
                    "at most {} of one hand-in's source is read",
                    show_size(MOST_BYTES)
                )),
                Err(error) => Err(format!("it cannot be read: {error}")),
            },
        };
        match read {
            Ok(text) => sources.push(source(name, &text, syntax)),
            Err(why) => {
                notes.push(not_compared(format!("{who}: {name} is not compared, since {why}")))
            }
        }
    }
    sources
}

/// The sources that a grading kept. `language` is that in which it built them.
pub fn stored(texts: &[SourceText], language: Option<&str>) -> Vec<ComparedFile> {
    let script =
        |stored: &SourceText| by_first_line(stored.text.as_bytes()).or(language.map(Syntax::of));
    let known = with_syntax(texts, |stored| Path::new(&stored.name), script).into_iter();
    known.map(|(stored, syntax)| source(stored.name.clone(), &stored.text, syntax)).collect()
}
