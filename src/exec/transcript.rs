//! What two programs said to each other.

use std::collections::VecDeque;

use crate::base::{caps, text};

/// The first and the last lines of a conversation.
#[derive(Default)]
pub struct Transcript {
    first: Vec<(char, Vec<u8>)>,
    last: VecDeque<(char, Vec<u8>)>,
    left_out: u64,
}

impl Transcript {
    pub(super) fn add(&mut self, mark: char, bytes: &[u8]) {
        for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
            if self
                .last
                .back()
                .is_none_or(|(speaker, line)| *speaker != mark || line.ends_with(b"\n"))
            {
                self.last.push_back((mark, Vec::new()));
            }
            if let Some((_, line)) = self.last.back_mut() {
                line.extend(
                    piece.iter().take((caps::DIFF_LINE_BYTES + 1).saturating_sub(line.len())),
                );
                line.extend(piece.last().filter(|&&end| end == b'\n' && !line.ends_with(b"\n")));
            }
            if self.last.len() > caps::TRANSCRIPT_LINES
                && let Some(oldest) = self.last.pop_front()
            {
                match self.first.len() < caps::TRANSCRIPT_LINES {
                    true => self.first.push(oldest),
                    false => self.left_out += 1,
                }
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.last.is_empty()
    }

    pub fn text(&self) -> String {
        let show = |(mark, line): &(char, Vec<u8>)| {
            format!("{mark} {}\n", text::excerpt(line.trim_ascii_end(), caps::DIFF_LINE_BYTES))
        };
        let gap = (self.left_out > 0).then(|| format!("… {} lines left out …\n", self.left_out));
        self.first.iter().map(show).chain(gap).chain(self.last.iter().map(show)).collect()
    }
}
