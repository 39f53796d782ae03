//! One side of a comparison: a sliding buffer that can look a little way back and ahead.

use std::io::{self, Read};

use crate::base::caps::NUMBER_BYTES;

/// Bytes kept behind the cursor: enough to find the start of a number, or of a diff.
const HISTORY: usize = NUMBER_BYTES + 1;
/// The buffer starts small, because most outputs are a few bytes.
const SMALLEST: usize = 256;
/// Two of these fit in a core's own cache.
const LARGEST: usize = 128 * 1024 + HISTORY;

pub struct Stream<'a> {
    reader: &'a mut dyn Read,
    buffer: Vec<u8>,
    cursor: usize,
    end: usize,
    exhausted: bool,
    /// Where the buffer starts in the whole text.
    start: Position,
}

/// A position in a text, counted from 0.
#[derive(Clone, Copy, Default)]
pub struct Position {
    pub offset: u64,
    pub line: u64,
    /// In characters.
    pub column: u64,
}

impl Position {
    pub fn after(self, bytes: &[u8]) -> Self {
        let lines = memchr::memchr_iter(b'\n', bytes).count() as u64;
        let line_end = (lines > 0).then(|| memchr::memrchr(b'\n', bytes));
        Self {
            offset: self.offset + bytes.len() as u64,
            line: self.line + lines,
            column: match line_end.flatten() {
                Some(at) => characters(&bytes[at + 1..]),
                None => self.column + characters(bytes),
            },
        }
    }
}

fn characters(bytes: &[u8]) -> u64 {
    if bytes.is_ascii() {
        return bytes.len() as u64;
    }
    // Sums that fit a byte compile to vector instructions.
    let starts = |part: &[u8]| part.iter().map(|&b| u8::from(!continues(b))).sum::<u8>();
    bytes.chunks(192).map(|part| u64::from(starts(part))).sum()
}

/// Whether a byte lies inside a UTF-8 character.
pub fn continues(byte: u8) -> bool {
    byte & 0xc0 == 0x80
}

impl<'a> Stream<'a> {
    pub fn new(reader: &'a mut dyn Read) -> Self {
        Self {
            reader,
            buffer: vec![0; SMALLEST],
            cursor: 0,
            end: 0,
            exhausted: false,
            start: Position::default(),
        }
    }

    /// The bytes from the cursor on: at least `wanted`, unless the text ends first.
    #[inline]
    pub fn ahead(&mut self, wanted: usize) -> io::Result<&[u8]> {
        while self.end - self.cursor < wanted && !self.exhausted {
            self.refill()?;
        }
        Ok(&self.buffer[self.cursor..self.end])
    }

    /// The bytes before the cursor: at least [`HISTORY`], unless the text starts later.
    #[inline]
    pub fn behind(&self) -> &[u8] {
        &self.buffer[..self.cursor]
    }

    /// The word around the cursor, up to `reach` bytes each way, and how many of them lie ahead.
    pub fn word(&mut self, reach: usize) -> io::Result<(&[u8], usize)> {
        let in_word = |byte: &&u8| !is_space(**byte);
        let after = self.ahead(reach)?.iter().take(reach);
        let after = after.take_while(in_word).count();
        let before = self.behind().iter().rev().take(reach);
        let before = before.take_while(in_word).count();
        Ok((&self.buffer[self.cursor - before..self.cursor + after], after))
    }

    #[inline]
    pub fn advance(&mut self, bytes: usize) {
        self.cursor += bytes;
    }

    /// Moves to the first byte that `skipped` refuses, and returns it.
    #[inline]
    pub fn skip(&mut self, skipped: impl Fn(u8) -> bool) -> io::Result<Option<u8>> {
        loop {
            let ahead = self.ahead(1)?;
            let run = ahead.iter().take_while(|&&byte| skipped(byte)).count();
            let next = ahead.get(run).copied();
            self.cursor += run;
            if next.is_some() || run == 0 {
                return Ok(next);
            }
        }
    }

    #[inline]
    pub fn offset(&self) -> u64 {
        self.start.offset + self.cursor as u64
    }

    /// Goes back to an earlier offset, unless that is more than [`HISTORY`] bytes ago.
    pub fn rewind(&mut self, offset: u64) {
        let distance = self.offset() - offset;
        if distance <= self.cursor.min(HISTORY) as u64 {
            self.cursor -= distance as usize;
        }
    }

    /// Goes back to the start of the character that the cursor is in.
    pub fn align(&mut self) -> io::Result<()> {
        if self.ahead(1)?.first().is_some_and(|&byte| continues(byte)) {
            let mut before = self.behind().iter().rev().take(3);
            let back = before.position(|&byte| !continues(byte));
            if let Some(back) = back.filter(|back| self.buffer[self.cursor - back - 1] >= 0xc0) {
                self.cursor -= back + 1;
            }
        }
        Ok(())
    }

    pub fn place(&self) -> Position {
        self.start.after(self.behind())
    }

    /// Forgets the first bytes, as if the text began after them.
    pub fn drop_start(&mut self, bytes: usize) {
        self.buffer.copy_within(bytes..self.end, 0);
        self.end -= bytes;
    }

    #[cold]
    fn refill(&mut self) -> io::Result<()> {
        let size = self.buffer.len();
        if size < LARGEST {
            if self.end == size {
                self.buffer.resize((size * 8).min(LARGEST), 0);
            }
        } else if self.end > size / 2 && self.cursor > HISTORY {
            let dropped = self.cursor - HISTORY;
            self.start = self.start.after(&self.buffer[..dropped]);
            self.drop_start(dropped);
            self.cursor = HISTORY;
        }
        match self.reader.read(&mut self.buffer[self.end..]) {
            Ok(0) => self.exhausted = true,
            Ok(bytes) => self.end += bytes,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
        Ok(())
    }
}

/// Hands the rest of the text to a decoder.
impl Read for Stream<'_> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let bytes = self.ahead(1)?.read(into)?;
        self.advance(bytes);
        Ok(bytes)
    }
}

/// How many bytes two slices share at their start.
#[inline]
pub fn common_prefix(left: &[u8], right: &[u8]) -> usize {
    const NEAR: usize = 64;
    const BLOCK: usize = 2048;
    let length = left.len().min(right.len());
    // Forgiven differences, such as CRLF, come every few bytes: too soon for a call to memcmp.
    let mut shared = by_words(&left[..length.min(NEAR)], &right[..length.min(NEAR)]);
    if shared < NEAR {
        return shared;
    }
    while shared + BLOCK <= length && left[shared..][..BLOCK] == right[shared..][..BLOCK] {
        shared += BLOCK;
    }
    shared + by_words(&left[shared..length], &right[shared..length])
}

#[inline]
fn by_words(left: &[u8], right: &[u8]) -> usize {
    let ((left_words, left_rest), (right_words, right_rest)) =
        (left.as_chunks(), right.as_chunks());
    for (index, (l, r)) in left_words.iter().zip(right_words).enumerate() {
        let different = u64::from_le_bytes(*l) ^ u64::from_le_bytes(*r);
        if different != 0 {
            return index * 8 + different.trailing_zeros() as usize / 8;
        }
    }
    let rest = left_rest.iter().zip(right_rest);
    left_words.len() * 8 + rest.take_while(|(l, r)| l == r).count()
}

/// White space as C's `isspace` has it.
#[inline]
pub fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

/// What `lines` ignores at the end of a line.
#[inline]
pub fn is_blank(byte: u8) -> bool {
    is_space(byte) && byte != b'\n'
}
