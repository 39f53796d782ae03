//! Marks the words that differ between two lines.

use std::ops::Range;

use super::{Span, align};
use crate::base::model::{Marks, Window};
use crate::base::text;

/// In a longer word only the differing characters are marked, so that they can be found.
const LONG_WORD_BYTES: usize = 16;

#[derive(Clone, Copy)]
pub struct ShownLine<'a> {
    pub text: &'a str,
    /// The bytes before this are known to match.
    offset: usize,
}

impl<'a> ShownLine<'a> {
    pub fn of(window: &'a Window, index: Option<usize>) -> Self {
        let text = index.map_or("", |index| &window.lines[index]);
        let offset = if index == Some(window.focus) { window.offset } else { 0 };
        Self { text, offset: text.floor_char_boundary(offset) }
    }

    /// Its words and, if `with_spaces`, the runs between them, from the word at `offset` on.
    fn pieces(self, with_spaces: bool) -> Vec<Range<usize>> {
        let bytes = self.text.as_bytes();
        let is_space = u8::is_ascii_whitespace;
        let mut start = bytes[..self.offset].iter().rposition(is_space).map_or(0, |at| at + 1);
        let mut pieces = Vec::new();
        for run in bytes[start..].chunk_by(|a, b| is_space(a) == is_space(b)) {
            if with_spaces || !is_space(&run[0]) {
                pieces.push(start..start + run.len());
            }
            start += run.len();
        }
        pieces
    }
}

pub fn plain(line: &str) -> Vec<Span> {
    spans(line, &[])
}

pub fn mark(left: ShownLine, right: ShownLine, marks: Marks) -> (Vec<Span>, Vec<Span>) {
    let on_space = |side: ShownLine| side.text[side.offset..].starts_with([' ', '\t', '\r', '\n']);
    let with_spaces = match marks {
        Marks::Text => true,
        Marks::Words => false,
        Marks::First => on_space(left) || on_space(right),
    };
    let pieces = [left.pieces(with_spaces), right.pieces(with_spaces)];
    let [left_words, right_words] =
        [(left, &pieces[0]), (right, &pieces[1])].map(|(side, pieces)| {
            pieces.iter().map(|piece| &side.text[piece.clone()]).collect::<Vec<_>>()
        });
    let mut pairs = align(&left_words, &right_words);
    let same = |&(l, r): &(Option<usize>, Option<usize>)| {
        l.map(|l| left_words[l]) == r.map(|r| right_words[r])
    };
    let first = pairs.iter().position(|pair| !same(pair)).unwrap_or(0);
    if marks == Marks::First {
        pairs.truncate(first + 1);
    } else if left.text.ends_with('…') || right.text.ends_with('…') {
        // Long lines are cut at different words, so their ends say nothing.
        let last = pairs.iter().rposition(|pair| {
            same(pair) && pair.0.is_some_and(|l| !left_words[l].trim().is_empty())
        });
        pairs.truncate(last.unwrap_or(0).max(first) + 1);
    }

    let (mut left_marks, mut right_marks) = (Vec::new(), Vec::new());
    for &(l, r) in pairs.iter().filter(|pair| !same(pair)) {
        let (mut l, mut r) = (l.map(|l| pieces[0][l].clone()), r.map(|r| pieces[1][r].clone()));
        if let (Some(l), Some(r)) = (&mut l, &mut r)
            && l.len().max(r.len()) > LONG_WORD_BYTES
        {
            narrow((left, l), (right, r));
        }
        left_marks.extend(l);
        right_marks.extend(r);
    }
    (spans(left.text, &left_marks), spans(right.text, &right_marks))
}

/// Takes what two words share at their start and end out of their marks.
fn narrow((left, l): (ShownLine, &mut Range<usize>), (right, r): (ShownLine, &mut Range<usize>)) {
    l.start = left.offset.clamp(l.start, l.end);
    r.start = right.offset.clamp(r.start, r.end);
    let (a, b) = (&left.text[l.clone()], &right.text[r.clone()]);
    let start = shared(a.chars().zip(b.chars()));
    let end = shared(a[start..].chars().rev().zip(b[start..].chars().rev()));
    *l = l.start + start..l.end - end;
    *r = r.start + start..r.end - end;
}

fn shared(pairs: impl Iterator<Item = (char, char)>) -> usize {
    pairs.take_while(|(a, b)| a == b).map(|(c, _)| c.len_utf8()).sum()
}

fn spans(line: &str, marks: &[Range<usize>]) -> Vec<Span> {
    let mut spans = Vec::new();
    let mut push = |part: &str, marked: bool| {
        let mut text = text::visible(part).into_owned();
        if marked && part.trim().is_empty() {
            text = text.replace(' ', "·");
        }
        if !text.is_empty() {
            spans.push(Span { text, marked });
        }
    };
    let mut done = 0;
    for run in marks.chunk_by(|one, next| one.end == next.start) {
        let (start, end) = (run[0].start, run[run.len() - 1].end);
        push(&line[done..start], false);
        push(&line[start..end], true);
        done = end;
    }
    push(&line[done..], false);
    spans
}
