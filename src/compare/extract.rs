//! `extract`: cuts a text down to the captures of a regular expression.

use super::whole::quote;
use crate::base::model::Pattern;

/// A line for each match, with a space between its captures.
#[derive(Default)]
pub struct Extracted {
    pub text: String,
    pub matches: usize,
    /// Where each capture starts in `text`, and where in the original.
    starts: Vec<(usize, usize)>,
}

impl Extracted {
    /// Each search is linear, so taking at most `most` matches keeps the whole of it so.
    pub fn of(original: &str, pattern: &Pattern, most: usize) -> Self {
        let (regex, mut extracted) = (pattern.regex(), Self::default());
        // Without a group, the whole match is the capture.
        let skipped = usize::from(regex.captures_len() > 1);
        for captures in regex.captures_iter(original) {
            let parts = captures.iter().skip(skipped).flatten();
            let mut parts = parts.filter(|part| !part.is_empty()).peekable();
            if parts.peek().is_none() {
                continue;
            }
            while let Some(part) = parts.next() {
                extracted.starts.push((extracted.text.len(), part.start()));
                extracted.text += part.as_str();
                extracted.text += if parts.peek().is_some() { " " } else { "\n" };
            }
            extracted.matches += 1;
            if extracted.matches == most {
                break;
            }
        }
        extracted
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
