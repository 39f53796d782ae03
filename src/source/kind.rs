//! What a file is, by its name and by its bytes.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::language::{Language, Languages};
use super::lexer::Syntax;
use super::notebook;
use super::unfit::Unfit;
use crate::base::model::{HoldKind, SourceFile};
use crate::base::text::{self, among};
use crate::base::{caps, fs};
use crate::system;

/// The endings of sources that cannot be judged without more settings.
const OTHER_LANGUAGES: &str = "ada adb asm bas clj d dart erl ex exs f f90 f95 fs groovy jl jsx lisp \
    lua m ml nim pl ps1 rkt scala scm sql swift tsx vb zig";
const DOCUMENTS: &str =
    "md rst pdf doc docx odt rtf ppt pptx xls xlsx tex html png jpg jpeg gif svg mp4 mov zip ipynb";
/// A folder with one of these is the top of a project.
const PROJECT_FILES: &str =
    "makefile gnumakefile cmakelists.txt pom.xml build.gradle cargo.toml go.mod package.json";
/// So much of a text is looked at to tell code from prose.
const START_BYTES: usize = 4096;

pub fn is_header(name: &Path) -> bool {
    Syntax::of_header(&fs::extension(name)).is_some()
}

pub fn is_in_another_language(name: &Path) -> bool {
    among(OTHER_LANGUAGES, &fs::extension(name))
}

/// Whether it is for people to read.
pub fn is_document(name: &Path) -> bool {
    let stem = text::name(name.file_stem().unwrap_or_default()).to_lowercase();
    among(DOCUMENTS, &fs::extension(name)) || among("readme license", &stem)
}

pub fn is_project_file(name: &Path) -> bool {
    among(PROJECT_FILES, &text::name(name.file_name().unwrap_or_default()).to_lowercase())
}

/// The name that a notebook, or a source such as `hw.py.txt`, has as a source.
pub fn source_name(name: &Path) -> Option<PathBuf> {
    let meant = match &*fs::extension(name) {
        "ipynb" | "pyw" => name.with_extension("py"),
        "txt" => name.with_extension(""),
        _ => return None,
    };
    Syntax::for_extension(&fs::extension(&meant)).map(|_| meant)
}

/// Whether a file is a source in a known language, a script, or an executable for any system.
pub fn is_program(languages: &Languages, file: &SourceFile) -> bool {
    languages.of_file(&source_name(&file.name).unwrap_or(file.name.clone())).is_some()
        || !matches!(by_content(file, languages), Ok(None))
}

/// `None` for a file that is large, unreadable or not text.
pub fn read_text(path: &Path) -> Option<String> {
    let start = fs::read_start(path, 1024).ok()?;
    if start.contains(&0) && text::sniff(&start).is_none() {
        return None;
    }
    Some(text::plain_text(&fs::read_bounded(path, caps::SOURCE_TEXT_BYTES).ok()?))
}

/// Whether its first bytes show a document, a picture or an archive, whatever it is called.
pub fn is_no_source(path: &Path) -> bool {
    let marks: [&[u8]; 9] = [
        b"%PDF",
        b"{\\rtf",
        b"PK\x03\x04",
        b"\x1f\x8b",
        b"Rar!",
        b"7z\xbc",
        b"\xd0\xcf\x11",
        b"\x89PNG",
        b"\xff\xd8\xff",
    ];
    let start = fs::read_start(path, 64).unwrap_or_default();
    let is_page = start.trim_ascii_start().to_ascii_lowercase().starts_with(b"<!doctype html");
    is_page
        || matches!(start[..], [1..=255, 0, 1..=255, 0, ..])
        || marks.iter().any(|mark| start.starts_with(mark))
}

/// The code of a notebook, under whatever name it was saved.
pub fn notebook_code(path: &Path) -> Option<String> {
    let start = fs::read_start(path, 16).ok()?;
    text::decode(&start).trim_start().strip_prefix('{')?;
    // It is mostly its pictures, so it may be larger than a source.
    notebook::program(&text::decode(&fs::read_bounded(path, caps::SUBMISSION_BYTES).ok()?))
}

pub fn source_text(file: &SourceFile) -> Option<String> {
    notebook_code(&file.path).or_else(|| read_text(&file.path))
}

/// Tells code in no known language, or saved as plain text, from prose and data.
pub fn looks_like_code(file: &SourceFile) -> bool {
    if !["", "txt", "text"].contains(&&*fs::extension(&file.name)) {
        return is_in_another_language(&file.name)
            || Syntax::for_extension(&fs::extension(&file.name)).is_some();
    }
    let start = fs::read_start(&file.path, START_BYTES).unwrap_or_default();
    if start.contains(&0) {
        return false;
    }
    let start = text::decode(&start);
    let lines: Vec<&str> = start.lines().filter(|line| !line.trim().is_empty()).collect();
    let calls = lines.iter().filter(|line| has_a_call(line)).count();
    calls > 0 && calls * 5 >= lines.len()
}

/// Prose puts a space before a bracket.
fn has_a_call(line: &str) -> bool {
    let mut pairs = line.as_bytes().windows(3);
    pairs.any(|bytes| bytes[..2].iter().all(u8::is_ascii_alphabetic) && bytes[2] == b'(')
}

/// Whether a compiler made it, for this system or another.
pub fn is_compiled(file: &SourceFile) -> bool {
    let start = fs::read_start(&file.path, 64).unwrap_or_default();
    built_for(&start).is_some() || start.starts_with(b"\xca\xfe\xba\xbe")
}

/// The system of an executable, by its first bytes.
pub fn built_for(start: &[u8]) -> Option<&'static str> {
    Some(match start {
        [0x7f, b'E', b'L', b'F', ..] => match start.get(18) {
            Some(0x3e) => "Linux",
            Some(0xb7) => "Linux on Arm",
            _ => "another kind of processor",
        },
        [0xcf, 0xfa, 0xed, 0xfe, ..] | [0xca, 0xfe, 0xba, 0xbe, 0, 0, 0, ..] => "macOS",
        [b'M', b'Z', ..] if start.contains(&0) => "Windows",
        _ => return None,
    })
}

/// An executable, or a script with a `#!` line.
pub fn by_content(
    file: &SourceFile,
    languages: &Languages,
) -> Result<Option<Arc<Language>>, Unfit> {
    let name = text::name(&file.name);
    let start = fs::read_start(&file.path, 256)
        .map_err(|error| Unfit::Judge(format!("cannot read {name}: {error}")))?;
    match built_for(&start) {
        Some(system::NAME) => {
            return Ok(Some(Language::improvised("executable", Vec::new(), vec!["{main}".into()])));
        }
        Some(other) => {
            let finding = format!(
                "{name} was built for {other} and cannot run here; give its source instead"
            );
            return Err(Unfit::held(HoldKind::NoProgram, finding));
        }
        None => {}
    }
    let start = text::decode(&start);
    let line = start.lines().next().and_then(|line| line.strip_prefix("#!")).unwrap_or_default();
    let mut words =
        line.split_whitespace().skip_while(|word| word.ends_with("/env") || *word == "-S");
    let Some(interpreter) = words.next() else {
        return Ok(None);
    };
    let base = interpreter.rsplit('/').next().unwrap_or(interpreter);
    // `#!/usr/bin/env pypy3` in a .py file chooses PyPy.
    // A source that is translated for that interpreter first stays in its own language.
    let by_name = languages.of_file(&file.name);
    let is_translated = |own: &&Arc<Language>| own.run.first().is_some_and(|tool| tool == base);
    let named = by_name.filter(is_translated).or(languages.of_interpreter(base));
    if let Some(language) = named.or(by_name) {
        return Ok(Some(Arc::clone(language)));
    }
    // An interpreter's folder becomes readable, so a script may name only one of the system's.
    let places =
        Vec::from_iter(system::program_folders().iter().map(|folder| format!("{folder}/{base}")));
    let Some(program) = places.iter().find(|path| base != "casejudge" && Path::new(path).is_file())
    else {
        return Err(Unfit::Judge(format!(
            "{name} needs {base}, which is not in /usr/bin; install it, or add its language in \
             config.toml"
        )));
    };
    let run = [program.as_str()].into_iter().chain(words).chain(["{main}"]);
    Ok(Some(Language::improvised(base, Vec::new(), run.map(str::to_owned).collect())))
}
