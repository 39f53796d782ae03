//! Cuts the few lines around a difference out of one side.

use std::io;

use super::stream::{Position, Stream, continues, is_blank};
use crate::base::caps::{DIFF_LINE_BYTES, DIFF_LINES_AFTER, DIFF_LINES_BEFORE};
use crate::base::model::Window;
use crate::base::text;

/// How far to look each way. It is fixed, so that the sizes of reads cannot change a report.
const REACH: usize = 4096;

/// What one side holds around its cursor.
pub struct Vicinity {
    pub place: Position,
    pub behind: Vec<u8>,
    pub ahead: Vec<u8>,
    /// Nothing follows `ahead`.
    pub ends: bool,
}

impl Vicinity {
    pub fn of(side: &mut Stream) -> io::Result<Self> {
        let ahead = side.ahead(REACH + 1)?.to_vec();
        Ok(Self::new(side.place(), side.behind(), &ahead))
    }

    pub fn within(text: &str, at: usize) -> Self {
        let (behind, ahead) = text.as_bytes().split_at(at);
        Self::new(Position::default().after(behind), behind, ahead)
    }

    fn new(place: Position, behind: &[u8], ahead: &[u8]) -> Self {
        Self {
            place,
            behind: behind[behind.len().saturating_sub(REACH)..].to_vec(),
            ahead: ahead[..ahead.len().min(REACH)].to_vec(),
            ends: ahead.len() <= REACH,
        }
    }

    /// The part of the cursor's line that lies behind it.
    pub fn line_so_far(&self) -> &[u8] {
        self.behind.rsplit(|&b| b == b'\n').next().unwrap_or(&[])
    }

    /// Moves to the start of a line that is not there, for a side that has ended.
    pub fn step_past_end(&mut self) {
        self.ahead.clear();
        if self.place.column > 0 {
            self.behind.push(b'\n');
            self.place.line += 1;
            self.place.column = 0;
        }
    }

    /// `trims` leaves out the blanks at the ends of lines, for modes in which they do not count.
    pub fn window(&self, trims: bool) -> Window {
        let trim = |line| if trims { trim_end(line) } else { line };
        let whole = |line| text::excerpt(trim(line), DIFF_LINE_BYTES);

        let mut before: Vec<&[u8]> = self.behind.split(|&b| b == b'\n').collect();
        let start = before.pop().unwrap_or(&[]);
        let first_is_cut = self.place.offset > self.behind.len() as u64;
        let skipped = before.len().saturating_sub(DIFF_LINES_BEFORE);
        let before = before.iter().skip(skipped.max(first_is_cut.into()));
        let mut lines: Vec<String> = before.map(|line| whole(*line)).collect();
        let focus = lines.len();

        let mut after = self.ahead.split(|&b| b == b'\n');
        let rest = trim(after.next().unwrap_or(&[]));
        let mut after: Vec<&[u8]> = after.collect();
        // The last piece is what follows the final newline, or a line that is not all in reach.
        after.pop_if(|last| last.is_empty() || !self.ends);
        let ends = self.ends && after.len() <= DIFF_LINES_AFTER;

        let start = if rest.is_empty() { trim(start) } else { start };
        let room = DIFF_LINE_BYTES - rest.len().min(DIFF_LINE_BYTES / 2);
        let mut line = tail(start, room);
        let offset = line.len();
        line += &text::excerpt(rest, DIFF_LINE_BYTES - start.len().min(room));
        if self.place.column > 0 || !self.ahead.is_empty() {
            lines.push(line);
            lines.extend(after.into_iter().take(DIFF_LINES_AFTER).map(whole));
        }
        Window { first_line: self.place.line + 1 - focus as u64, lines, focus, offset, ends }
    }
}

fn trim_end(line: &[u8]) -> &[u8] {
    let blanks = line.iter().rev().take_while(|&&byte| is_blank(byte));
    &line[..line.len() - blanks.count()]
}

/// The last `limit` bytes as text, starting with `…` when there were more.
pub fn tail(bytes: &[u8], limit: usize) -> String {
    if bytes.len() <= limit {
        return text::lossy(bytes);
    }
    let kept = &bytes[bytes.len() - limit..];
    let partial = kept.iter().take(3).take_while(|&&byte| continues(byte));
    format!("…{}", text::lossy(&kept[partial.count()..]))
}
