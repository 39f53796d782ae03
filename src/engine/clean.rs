//! How an input was saved trips many right programs, so its clean form is tried too.

use std::io::{Read, Seek, SeekFrom};

use super::Engine;
use crate::base::model::{Kept, RunMode};
use crate::base::{caps, fs, text};
use crate::problem::Case;

/// An input shows its encoding and its line ends within this many bytes.
const START_BYTES: usize = 4096;

impl Engine {
    /// The case with its input as UTF-8, with a plain end to every line. `None` if it is that already.
    pub(super) fn clean_form(&self, case: &Case) -> Option<(Case, Kept)> {
        let (start, mut last) = (fs::read_start(&case.input, START_BYTES).ok()?, [0]);
        let mut file = std::fs::File::open(&case.input).ok()?;
        file.seek(SeekFrom::End(-1)).and_then(|_| file.read_exact(&mut last)).ok()?;
        let is_marked = text::sniff(&start).is_some();
        let is_unended = last != *b"\n" && case.options.mode == RunMode::Pipe;
        if !is_marked && (start.contains(&0) || !(is_unended || start.contains(&b'\r'))) {
            return None;
        }
        let mut bytes = fs::read_bounded(&case.input, caps::GENERATED_INPUT_BYTES).ok()?;
        if is_marked {
            bytes = text::decode(&bytes).into_owned().into_bytes();
        }
        let mut plain = text::plain_lines(&bytes);
        if plain.last().is_some_and(|&last| last != b'\n') {
            plain.push(b'\n');
        }
        let input = self.keep(&plain).ok()?;
        Some((
            Case { input: input.to_path_buf(), input_bytes: plain.len() as u64, ..case.clone() },
            input,
        ))
    }
}
