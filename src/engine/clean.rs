//! An input as Windows saves it trips many right programs, so its clean form is tried too.

use std::path::Path;

use super::Engine;
use crate::base::model::Kept;
use crate::base::{caps, fs, text};

/// An input shows how it was saved within this many bytes.
const START_BYTES: usize = 4096;

impl Engine {
    /// The input as UTF-8 with plain line ends and no byte-order mark. `None` if it is that already.
    pub(super) fn clean_input(&self, input: &Path) -> Option<Kept> {
        let start = fs::read_start(input, START_BYTES).ok()?;
        let is_marked = text::sniff(&start).is_some();
        if !is_marked && (start.contains(&0) || memchr::memmem::find(&start, b"\r\n").is_none()) {
            return None;
        }
        let mut bytes = fs::read_bounded(input, caps::GENERATED_INPUT_BYTES).ok()?;
        if is_marked {
            bytes = text::decode(&bytes).into_owned().into_bytes();
        }
        let lines = bytes.split_inclusive(|&byte| byte == b'\n');
        let plain = lines
            .flat_map(|line| line.strip_suffix(b"\r\n").map_or([line, b""], |text| [text, b"\n"]));
        self.keep(&Vec::from_iter(plain).concat()).ok()
    }
}
