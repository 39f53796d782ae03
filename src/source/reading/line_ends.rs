//! A source that was saved on Windows is tried without its marks and line ends where they can matter.

use std::path::Path;

use anyhow::Result;

use super::copies::Copies;
use super::recipe::Recipe;
use crate::base::{caps, fs, text};
use crate::source::lexer::{Crlf, Syntax};

/// The recipe as it is, and cleaned. That comes first where a tool would refuse the sources as they
/// are, since the problem's own programs get only the first way.
pub fn ways(recipe: Recipe, copies: &Copies) -> Result<Vec<Recipe>> {
    let (mut cleaned, mut names, mut is_refused) = (recipe.clone(), Vec::new(), false);
    for placed in cleaned.files.iter_mut().filter(|placed| placed.is_code) {
        let bytes =
            fs::read_bounded(&placed.file.path, caps::SOURCE_TEXT_BYTES).unwrap_or_default();
        let (plain, crlf) = (text::plain_lines(&bytes), crlf_of(&placed.name, &bytes));
        let has_only_crlf =
            bytes.len() - plain.len() == memchr::memmem::find_iter(&bytes, "\r\n").count();
        let is_harmless = crlf == Crlf::Ignored && has_only_crlf && bytes.contains(&b'\n');
        if plain != bytes && !is_harmless && !bytes.contains(&0) {
            placed.file.path = copies.holding(&plain)?;
            names.push(text::name(&placed.file.name));
            is_refused |= crlf != Crlf::Kept;
        }
    }
    if names.is_empty() {
        return Ok(vec![recipe]);
    } else if is_refused {
        return Ok(vec![cleaned, recipe]);
    }
    cleaned.decide(
        "line ends",
        text::listed(names),
        "it does better without the marks and line ends of Windows",
    );
    Ok(vec![recipe, cleaned])
}

fn crlf_of(name: &Path, bytes: &[u8]) -> Crlf {
    // The system itself may have to read a `#!` line.
    let syntax = Syntax::for_extension(&fs::extension(name)).filter(|_| !bytes.starts_with(b"#!"));
    syntax.map_or(Crlf::Refused, |syntax| syntax.crlf)
}
