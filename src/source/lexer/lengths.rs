//! How far each kind of token reaches. Each function is given text that starts with the token.
//!
//! What is never closed runs to the end of its line or of the text, so nothing is read twice.

use super::syntax::Quote;

/// Up to the end of the line.
pub fn line(text: &str) -> usize {
    text.find(['\n', '\r']).unwrap_or(text.len())
}

/// A backslash and the line end after it.
pub fn continuation(text: &str) -> Option<usize> {
    match text.as_bytes() {
        [b'\\', b'\r', b'\n', ..] => Some(3),
        [b'\\', b'\n' | b'\r', ..] => Some(2),
        _ => None,
    }
}

/// Up to the first line end that no backslash stands before.
pub fn continued_line(text: &str) -> usize {
    let mut end = line(text);
    while text[..end].ends_with('\\')
        && let Some(length) = continuation(&text[end - 1..])
    {
        end += length - 1;
        end += line(&text[end..]);
    }
    end
}

pub fn block_comment(text: &str, [open, close]: [&str; 2], nests: bool) -> usize {
    let (mut at, mut depth) = (open.len(), 1);
    while at < text.len() && depth > 0 {
        (at, depth) = match &text.as_bytes()[at..] {
            rest if rest.starts_with(close.as_bytes()) => (at + close.len(), depth - 1),
            rest if nests && rest.starts_with(open.as_bytes()) => (at + open.len(), depth + 1),
            _ => (at + 1, depth),
        };
    }
    at
}

/// The name in `# include`, and the length of the whole.
pub fn directive(text: &str) -> (&str, usize) {
    let named = text[1..].trim_start_matches([' ', '\t']);
    let after = named.trim_start_matches(|c: char| c.is_ascii_alphabetic() || c == '_');
    match &named[..named.len() - after.len()] {
        "" => ("", 1),
        name => (name, text.len() - after.len()),
    }
}

/// From `#if 0` to the end of the line with its `#else`, `#elif` or `#endif`.
pub fn turned_off(text: &str) -> Option<usize> {
    let (name, length) = directive(text);
    let condition = text[length..line(text)].split('/').next()?;
    if name != "if" || condition.trim() != "0" {
        return None;
    }
    let (mut at, mut depth) = (0, 0);
    for whole in text.split_inclusive(['\n', '\r']) {
        let words = whole.trim_start();
        match words.starts_with('#').then(|| directive(words).0) {
            Some("if" | "ifdef" | "ifndef") => depth += 1,
            Some("else" | "elif" | "endif") if depth == 1 => return Some(at + line(whole)),
            Some("endif") => depth -= 1,
            _ => {}
        }
        at += whole.len();
    }
    Some(at)
}

/// `<stdio.h>` or `"dir\own.h"`, in which a backslash escapes nothing.
pub fn header(text: &str) -> usize {
    let end = line(text);
    text[1..end].find(['>', '"']).map_or(end, |at| at + 2)
}

#[derive(PartialEq)]
pub enum Stop {
    End,
    Hole,
}

/// A string whose contents start at `from`, up to its end or past the opener of a hole.
pub fn string(text: &str, from: usize, quote: Quote) -> (usize, Stop) {
    let bytes = text.as_bytes();
    let hole = quote.hole.map(|(open, _)| open);
    // Python writes a plain brace by doubling it, and a backslash does not hide one.
    let doubles_braces = hole == Some("{");
    let mut at = from;
    while at < bytes.len() {
        let rest = &bytes[at..];
        if rest.starts_with(quote.close.as_bytes()) {
            return (at + quote.close.len(), Stop::End);
        }
        at += match rest {
            [b'\n' | b'\r', ..] if !quote.spans_lines => return (at, Stop::End),
            [b'\\', b'{', ..] if doubles_braces => 1,
            [b'{', b'{', ..] if doubles_braces => 2,
            [b'\\', b'\r', b'\n', ..] if quote.has_escapes => 3,
            [b'\\', ..] if quote.has_escapes => 2,
            _ => match hole {
                Some(open) if rest.starts_with(open.as_bytes()) => {
                    return (at + open.len(), Stop::Hole);
                }
                _ => 1,
            },
        };
    }
    (bytes.len(), Stop::End)
}

/// `"tag(…)tag"`, after an `R`.
pub fn cpp_raw_string(text: &str) -> Option<usize> {
    const LONGEST_TAG: usize = 16;
    let inside = text.strip_prefix('"')?;
    let tag = inside.bytes().take(LONGEST_TAG + 1).position(|byte| byte == b'(')?;
    Some(past(text, tag + 2, &format!("){}\"", &inside[..tag])))
}

/// `##"…"##`, after an `r`.
pub fn rust_raw_string(text: &str) -> Option<usize> {
    let hashes = text.len() - text.trim_start_matches('#').len();
    let close = format!("\"{}", &text[..hashes]);
    text[hashes..].starts_with('"').then(|| past(text, hashes + 1, &close))
}

fn past(text: &str, from: usize, close: &str) -> usize {
    text[from..].find(close).map_or(text.len(), |at| from + at + close.len())
}

/// Whether this `'` opens no character, as in `&'a str`.
pub fn is_lifetime(text: &str) -> bool {
    let mut after = text[1..].chars();
    after.next() != Some('\\') && after.next() != Some('\'')
}

pub fn regular_expression(text: &str) -> usize {
    let (mut in_class, mut escaped) = (false, false);
    for (at, byte) in text.bytes().enumerate().skip(1) {
        match byte {
            b'\n' | b'\r' => return at,
            _ if escaped => {}
            b'[' => in_class = true,
            b']' => in_class = false,
            b'/' if !in_class => {
                let flags = text[at + 1..].bytes().take_while(u8::is_ascii_lowercase);
                return at + 1 + flags.count();
            }
            _ => {}
        }
        escaped = !escaped && byte == b'\\';
    }
    text.len()
}

/// A number with its base, fraction, exponent and suffix. The dots of `0..n` and `1.max(2)` stay out.
pub fn number(text: &str, has_quote_separator: bool) -> Option<usize> {
    let bytes = text.as_bytes();
    if !matches!(bytes, [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..]) {
        return None;
    }
    let is_hex = matches!(bytes, [b'0', b'x' | b'X', ..]);
    let mut at = 1;
    loop {
        at += match &bytes[at..] {
            [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] if !is_hex => 3,
            [b'.', b'0'..=b'9', ..] => 2,
            [b'\'', next, ..] if has_quote_separator && next.is_ascii_hexdigit() => 2,
            [byte, ..] if byte.is_ascii_alphanumeric() || *byte == b'_' => 1,
            _ => return Some(at),
        };
    }
}

/// The `END` of `<<-'END'`, given what follows the `<<`. In `$((1 << n))` there is none.
pub fn document_word(text: &str) -> Option<&str> {
    let word = text.strip_prefix('-').unwrap_or(text).trim_start_matches([' ', '\t']);
    let word = word.strip_prefix(['\'', '"', '\\']).unwrap_or(word);
    let after = word.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_');
    let is_shift = after.trim_start_matches(' ').starts_with([')', '+', '*']);
    let is_word = word.starts_with(|c: char| c.is_alphabetic() || c == '_');
    (is_word && !is_shift).then(|| &word[..word.len() - after.len()])
}

/// Up to the end of the line that holds `word` alone.
pub fn here_document(text: &str, word: &str) -> usize {
    let mut at = 0;
    for whole in text.split_inclusive('\n') {
        if whole.trim() == word {
            return at + whole.trim_end().len();
        }
        at += whole.len();
    }
    at
}
