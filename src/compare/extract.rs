//! `extract`: cuts a text down to the captures of a regular expression.

use std::ops::Range;

use super::numbers;
use super::whole::{cuts_word, quote};
use crate::base::model::Pattern;

/// So many matches may be passed over for being empty, or for cutting a word.
const MOST_SKIPPED: usize = 1 << 16;

/// A line for each match, with a space between its captures.
#[derive(Default)]
pub struct Extracted {
    pub text: String,
    /// Where each match lies in `text`.
    pub matches: Vec<Range<usize>>,
    /// Where each capture starts in `text`, and where in the original.
    pub starts: Vec<(usize, usize)>,
    /// A match has text beside its captures.
    has_phrase: bool,
}

impl Extracted {
    /// Each search is linear, so taking at most `most` matches keeps the whole of it so.
    ///
    /// If it `keeps_whole`, a capture at the edge of a match takes in the rest of a number that it
    /// cuts, and a match that cuts a word there is none.
    pub fn of(original: &str, pattern: &Pattern, most: usize, keeps_whole: bool) -> Self {
        let (regex, mut extracted, mut done) = (pattern.regex(), Self::default(), 0);
        // Without a group, the whole match is the capture.
        let skipped = usize::from(regex.captures_len() > 1);
        for captures in regex.captures_iter(original).take(most.saturating_add(MOST_SKIPPED)) {
            let whole = captures.get(0).map_or(0..0, |whole| whole.range());
            let parts = captures.iter().skip(skipped).flatten().filter(|part| !part.is_empty());
            let mut parts = Vec::from_iter(parts.map(|part| part.range()));
            extracted.has_phrase |= parts.first().is_some_and(|first| *first != whole);
            let mut is_cut = whole.start < done;
            for part in parts.iter_mut().filter(|_| keeps_whole) {
                let number = |at| numbers::around(original.as_bytes(), at);
                if part.start == whole.start {
                    is_cut |= cuts_word(original, part.start);
                    let around = number(part.start).filter(|span| span.end > part.start);
                    part.start = around.map_or(part.start, |span| span.start);
                }
                if part.end == whole.end {
                    is_cut |= cuts_word(original, part.end);
                    // `6.0` is still 6.
                    let has_more = |span: &Range<usize>| {
                        let rest = &original[part.end..span.end];
                        span.start < part.end && !matches!(rest.trim_end_matches('0'), ".")
                    };
                    part.end = number(part.end).filter(has_more).map_or(part.end, |span| span.end);
                }
            }
            let Some(last) = parts.last().filter(|_| !is_cut) else { continue };
            done = last.end;
            let start = extracted.text.len();
            for part in parts {
                extracted.starts.push((extracted.text.len(), part.start));
                extracted.text.extend([&original[part], " "]);
            }
            extracted.text.pop();
            extracted.text.push('\n');
            extracted.matches.push(start..extracted.text.len());
            if extracted.matches.len() == most {
                break;
            }
        }
        extracted
    }

    fn answers(&self) -> impl Iterator<Item = &str> + Clone {
        self.matches.iter().map(|span| &self.text[span.clone()])
    }

    /// Whether it gives the answers of `wanted`, and besides only repeats them. Among several bare
    /// values a repeat is one value too many.
    pub fn repeats(&self, wanted: &Self, is_same: impl Fn(&str, &str) -> bool) -> bool {
        let (mut left, mut last) = (wanted.answers().peekable(), None);
        let in_place = self.answers().all(|own| {
            last = left.next_if(|next| is_same(next, own)).or(last);
            last.is_some_and(|last| is_same(last, own))
        });
        let as_a_whole = self.matches.len().is_multiple_of(wanted.matches.len())
            && wanted.answers().cycle().zip(self.answers()).all(|(one, own)| is_same(one, own));
        (wanted.has_phrase || wanted.matches.len() == 1)
            && (as_a_whole || (in_place && left.next().is_none()))
    }

    /// The offset in the original of the capture at or before an offset of `text`.
    pub fn origin(&self, at: usize) -> usize {
        let following = self.starts.partition_point(|&(start, _)| start <= at);
        self.starts.get(following.saturating_sub(1)).map_or(0, |start| start.1)
    }

    /// The match at an offset of `text`, in quotes; `None` past the last one.
    pub fn quote_at(&self, at: usize) -> Option<String> {
        let at = self.text.floor_char_boundary(at);
        let start = self.text[..at].rfind('\n').map_or(0, |end| end + 1);
        self.text[start..].lines().next().map(quote)
    }
}
