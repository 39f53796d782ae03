//! Files that look like code, but that no known language takes. One of them may be the real work.

use super::item::Item;
use super::standing::Standing;
use super::{data, project};
use crate::{fs, text};

const OTHER_LANGUAGES: &str = "ada adb asm bas clj cs d dart erl ex exs f f90 f95 fs groovy hs jl jsx \
                               lisp lua m ml nim pas php pl ps1 r rb rkt scala scm swift ts tsx vb zig";
/// So much of a text is looked at.
const START_BYTES: usize = 4096;

pub fn among(items: &[Item]) -> Vec<String> {
    let unknown = items
        .iter()
        .filter(|item| !item.is_code() && item.standing == Standing::Plain);
    unknown
        .filter(|item| looks_like_code(item))
        .map(Item::label)
        .collect()
}

fn looks_like_code(item: &Item) -> bool {
    let extension = fs::extension(&item.name);
    if !["", "txt", "text"].contains(&&*extension) {
        return OTHER_LANGUAGES
            .split_whitespace()
            .any(|known| known == extension);
    }
    let start = fs::read_start(&item.file.path, START_BYTES).unwrap_or_default();
    if start.contains(&0) || data::is_document(&item.name) || project::is_project_file(&item.name) {
        return false;
    }
    let start = text::decode(&start);
    let lines: Vec<&str> = start
        .lines()
        .filter(|line| !line.trim().is_empty())
        .collect();
    let calls = lines.iter().filter(|line| has_a_call(line)).count();
    calls > 0 && calls * 5 >= lines.len()
}

/// Prose puts a space before a bracket.
fn has_a_call(line: &str) -> bool {
    let mut pairs = line.as_bytes().windows(3);
    pairs.any(|bytes| bytes[..2].iter().all(u8::is_ascii_alphabetic) && bytes[2] == b'(')
}
