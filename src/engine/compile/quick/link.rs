//! Spares the linker what it would read for nothing. That is a quarter of a small C build's link.
//!
//! The linker stays the same. Another would lay the program out otherwise, and so change what a
//! stray index hits.

use std::ffi::OsString;

use crate::base::fs;
use crate::source::reading::Recipe;

/// The first leaves out a plug-in for link-time optimisation, and the second a shared library that
/// C does not use.
const FLAGS: [&str; 2] = ["-fno-use-linker-plugin", "-static-libgcc"];
const MATHS_HEADERS: [&str; 3] = ["math.h", "complex.h", "fenv.h"];
const START_BYTES: usize = 64 << 10;

/// Returns whether it changed the command.
pub fn lean_link(recipe: &Recipe, words: &mut Vec<OsString>) -> bool {
    let language = &recipe.language;
    if !language.quick.lean_link || language.accepts(&FLAGS) != Ok(true) {
        return false;
    }
    words.extend(FLAGS.map(OsString::from));
    if !seems_to_use_maths(recipe) {
        words.retain(|word| word != "-lm");
    }
    true
}

/// A wrong guess costs only a second build.
fn seems_to_use_maths(recipe: &Recipe) -> bool {
    let mut sources = recipe.files.iter().filter(|placed| placed.is_code);
    sources.any(|placed| {
        let source = fs::read_start(&placed.file.path, START_BYTES).unwrap_or_default();
        let is_named = |header: &&str| memchr::memmem::find(&source, header.as_bytes()).is_some();
        MATHS_HEADERS.iter().any(is_named)
    })
}
