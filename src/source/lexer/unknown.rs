//! Tells code in no known language, or saved as plain text, from prose and data.

use std::path::Path;

use crate::base::{fs, text};

const OTHER_LANGUAGES: &str = "ada adb asm bas clj cs d dart erl ex exs f f90 f95 fs groovy hs jl jsx \
                               lisp lua m ml nim pas php pl ps1 r rb rkt scala scm swift ts tsx vb zig";
/// So much of a text is looked at.
const START_BYTES: usize = 4096;

/// `name` is what the file at `path` was handed in as.
pub fn looks_like_code(name: &Path, path: &Path) -> bool {
    let extension = fs::extension(name);
    if !["", "txt", "text"].contains(&&*extension) {
        return OTHER_LANGUAGES.split_whitespace().any(|known| known == extension);
    }
    let start = fs::read_start(path, START_BYTES).unwrap_or_default();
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
