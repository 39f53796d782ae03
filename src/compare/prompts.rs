//! Tells a program's prompts from its answers, by where it waited for input.

use std::borrow::Cow;
use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;

use super::whole::fixed;

/// What ends a question.
pub const SIGNS: [char; 6] = [':', '?', '>', '=', '：', '？'];
const ASKING: &str = r"((?i-u:\b(?:please,? |now,? )*(?:enter|type|give|choose|select) ))";

/// What a piece of output is, from the surest prompt to the surest answer.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Speech {
    Typed,
    Prompt,
    /// It came before any input was read.
    Opening,
    /// A menu or a second request, which may hold an answer such as "Invalid, try again".
    Offer,
    /// The last words before a wait, which do not plainly ask.
    Unsure,
    Answer,
}

/// An output in pieces.
#[derive(Default)]
pub struct Dialogue(pub(super) Vec<(Speech, String)>);

impl Dialogue {
    /// An output of which nothing is known to be a prompt.
    pub fn whole(output: String) -> Self {
        Self(vec![(Speech::Answer, output)])
    }

    /// `waits` are the offsets in `session` at which each line of `input` was typed.
    pub fn of(session: &[u8], waits: &[usize], input: &str) -> Self {
        let (mut dialogue, mut typed, mut opening) = (Self::default(), input.lines(), None);
        let ends = waits.iter().copied().chain([session.len()]);
        for (turn, (&start, end)) in [0].iter().chain(waits).zip(ends).enumerate() {
            let said = String::from_utf8_lossy(&session[start..end]);
            let echo = opening.and_then(|_| typed.next()).map(|line| format!("{line}\n"));
            let echo = echo.filter(|echo| said.starts_with(echo));
            let said = &said[echo.as_ref().map_or(0, String::len)..];
            dialogue.0.extend(echo.map(|echo| (Speech::Typed, echo)));
            dialogue.add(said, opening, turn < waits.len());
            opening.get_or_insert(dialogue.0.len());
        }
        // A line that is worded like an answer is one, as when a sum is printed within its loop.
        let answers = dialogue.0.iter().filter(|piece| piece.0 == Speech::Answer);
        let answers = HashSet::<String>::from_iter(answers.map(|piece| wording(&piece.1)));
        for (role, piece) in &mut dialogue.0[opening.unwrap_or(0)..] {
            if *role == Speech::Unsure && piece.ends_with('\n') && answers.contains(&wording(piece))
            {
                *role = Speech::Answer;
            }
        }
        dialogue
    }

    /// Adds what is said between two waits. So many `opening` pieces came before any input.
    fn add(&mut self, said: &str, opening: Option<usize>, then_waits: bool) {
        static ASKS: LazyLock<Regex> = LazyLock::new(|| fixed(&format!("(?:^ *|[0-9] +){ASKING}")));
        // As in "Invalid, enter a number:".
        static AFTER_COMPLAINT: LazyLock<Regex> =
            LazyLock::new(|| fixed(r"(?i-u:[,;-] +(please|re-?enter|enter|type)\b)"));
        static ITEM: LazyLock<Regex> =
            LazyLock::new(|| fixed(r"^[\t (\[]*[0-9]+ ?[.):\]-] *[^0-9]{3,}$"));
        static VALUE: LazyLock<Regex> = LazyLock::new(|| fixed(r"[:=][ $-]*[0-9][0-9.,]*\s*$"));
        let mut left = said.trim_end().len();
        for line in said.split_inclusive('\n') {
            let is_last = then_waits && (1..=line.len()).contains(&left);
            left = left.saturating_sub(line.len());
            let is_open = !line.ends_with('\n');
            // Only the last sentence asks, as in "The sum is 5. Again?"
            let stop = [". ", "! "].iter().filter_map(|stop| line.trim_end().rfind(stop)).max();
            let start = stop.map_or(0, |stop| stop + 2);
            let request =
                ASKS.captures(&line[start..]).or_else(|| AFTER_COMPLAINT.captures(&line[start..]));
            let verb = request.and_then(|found| found.get(1));
            let asks = is_last && (verb.is_some() || line.trim_end().ends_with(SIGNS));
            let mut start = start + verb.map_or(0, |verb| verb.start());

            let first = &self.0[..opening.unwrap_or(0)];
            let repeated = first.iter().take(100).find(|piece| piece.1 == line);
            let may_ask = is_last && line.contains(char::is_alphabetic);
            let role = match (repeated, first.last()) {
                (Some(piece), _) if then_waits || is_open => piece.0,
                _ if !then_waits => Speech::Answer,
                _ if opening.is_none() && !asks && VALUE.is_match(line) => Speech::Unsure,
                _ if opening.is_none() && !asks => Speech::Opening,
                _ if asks && (opening.is_none() || !line.to_lowercase().contains("again")) => {
                    Speech::Prompt
                }
                _ if asks || verb.is_some() || ITEM.is_match(line) => Speech::Offer,
                (_, Some(piece)) if may_ask && is_open && !piece.1.ends_with('\n') => Speech::Offer,
                (_, asked) if may_ask && (is_open || asked.is_some()) => Speech::Unsure,
                _ => Speech::Answer,
            };
            if !asks || opening.is_none() || repeated.is_some() {
                start = 0;
            }
            self.0.extend((start > 0).then(|| (Speech::Unsure, line[..start].to_owned())));
            self.0.push((role, line[start..].to_owned()));
        }
    }

    /// The same roles for what the program printed into a pipe, without standard error.
    pub fn laid_over(&self, output: &str) -> Self {
        let (mut rest, mut pieces) = (output, Vec::new());
        for piece in self.0.iter().filter(|piece| piece.0 != Speech::Typed) {
            if let Some(after) = rest.strip_prefix(&piece.1) {
                pieces.push(piece.clone());
                rest = after;
            }
        }
        pieces.push((Speech::Answer, rest.to_owned()));
        Self(pieces)
    }

    /// The pieces from `least` up, and the prompts that `expected` spells out, with what was typed
    /// at them.
    pub(super) fn text(&self, least: Speech, expected: &str) -> String {
        let (mut text, mut is_spelt) = (String::new(), false);
        for (role, piece) in &self.0 {
            is_spelt = match role {
                Speech::Typed => is_spelt && !text.ends_with('\n'),
                _ => *role < least && is_spelt_out(piece, expected),
            };
            if *role >= least || is_spelt {
                text += piece;
            } else if !text.is_empty() && !text.ends_with('\n') {
                text.push('\n');
            }
        }
        text
    }
}

/// A line's words, without its numbers.
fn wording(line: &str) -> String {
    line.chars().filter(|c| c.is_alphabetic()).collect()
}

/// Whether the expected text has this prompt, or its end with the sign.
pub fn is_spelt_out(prompt: &str, expected: &str) -> bool {
    let prompt = prompt.trim();
    let ends_it = |line: &str| {
        line.trim()
            .split_inclusive(SIGNS)
            .any(|part| part.ends_with(SIGNS) && prompt.ends_with(part))
    };
    prompt.contains(char::is_alphabetic)
        && (expected.contains(prompt) || expected.lines().any(ends_it))
}

/// An answer that was stored with the reference's prompts in it, without them.
pub fn without_prompts(expected: &str) -> Cow<'_, str> {
    static STORED: LazyLock<Regex> = LazyLock::new(|| {
        let in_a_row = r"\A(?:[A-Za-z][^:?>\n]*[:?>] ){2,}";
        fixed(&format!(r"(?m){in_a_row}|(?:^{ASKING}[^:?>\n]*(?:[:?>] *|\n))+"))
    });
    STORED.replace_all(expected, "\n")
}
