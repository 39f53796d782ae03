//! Spares the linker what it would read for nothing, and leaves the program the same to the byte.
//!
//! The linker stays the same. Another would lay the program out otherwise, and so change what a
//! stray index hits.

use std::ffi::OsString;

use crate::source::reading::Recipe;

/// The first leaves out a plug-in for link-time optimisation, and the second a shared library that
/// C does not use.
const FLAGS: [&str; 2] = ["-fno-use-linker-plugin", "-static-libgcc"];

/// Returns whether it changed the command.
pub fn lean_link(recipe: &Recipe, words: &mut Vec<OsString>) -> bool {
    let language = &recipe.language;
    if !language.quick.lean_link || language.accepts(&FLAGS) != Ok(true) {
        return false;
    }
    words.extend(FLAGS.map(OsString::from));
    true
}
