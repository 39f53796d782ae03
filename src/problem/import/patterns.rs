//! Other tools' regular expressions in the form that `compare = "pattern"` takes.

use crate::base::model::Pattern;

#[derive(Clone, Copy, PartialEq)]
pub enum Flavour {
    /// POSIX extended, as VPL uses it.
    Posix {
        by_lines: bool,
    },
    /// Searched for in an output whose ends were trimmed, as Classroom does.
    JavaScript,
    Python,
}

/// A pattern that matches just this text. A line end at its end would be dropped, so each is spelt out.
pub fn literal(text: &str) -> String {
    regex::escape(text).replace('\n', r"\n").replace('\r', r"\r")
}

/// Fails, with the cause, for what takes more than linear time: look-around and back-references.
pub fn translate(source: &str, dialect: Flavour) -> Result<String, String> {
    let (mut pattern, mut rest) = (String::new(), source);
    let is_posix = matches!(dialect, Flavour::Posix { .. });
    while let Some(c) = rest.chars().next() {
        rest = &rest[c.len_utf8()..];
        match c {
            '\\' => {
                let escaped = rest.chars().next().ok_or("it ends in a backslash")?;
                rest = &rest[escaped.len_utf8()..];
                match escaped {
                    'Z' if dialect == Flavour::Python => pattern.push_str(r"\z"),
                    '<' | '>' if !is_posix => pattern.push(escaped),
                    // To the C library, words are of ASCII only, and `\d` and `\n` are letters.
                    '<' | '>' | 'b' | 'B' | 'w' | 's' if is_posix => {
                        pattern += &format!(r"(?-u:\{escaped})")
                    }
                    'W' if is_posix => pattern.push_str("[[:^word:]]"),
                    _ if is_posix && escaped.is_alphabetic() && escaped != 'S' => {
                        pattern.push(escaped)
                    }
                    _ if escaped.is_ascii() => pattern.extend(['\\', escaped]),
                    _ => pattern.push(escaped),
                }
            }
            '+' if is_posix && rest.starts_with('?') => pattern.push('*'),
            _ if is_posix && !c.is_ascii() => pattern += &format!("(?-i:{c})"),
            '[' => rest = class(rest, dialect, &mut pattern)?,
            '{' if !is_repetition(rest) => pattern.push_str(r"\{"),
            '^' if dialect == Flavour::JavaScript => pattern.push_str(r"\A\s*"),
            '$' if dialect == Flavour::JavaScript => pattern.push_str(r"\s*\z"),
            '\n' => pattern.push_str(r"\n"),
            '\r' if rest.starts_with('\n') => {}
            _ => pattern.push(c),
        }
    }
    Pattern::new(&pattern).map(|_| pattern)
}

fn is_repetition(rest: &str) -> bool {
    let counts = rest.split_once('}').map_or("", |(counts, _)| counts);
    counts.starts_with(|c: char| c.is_ascii_digit())
        && counts.chars().all(|c| c.is_ascii_digit() || c == ',')
}

/// Copies a class such as `[^a-z]`, whose `[` has been read, and returns what follows it.
fn class<'a>(mut rest: &'a str, dialect: Flavour, pattern: &mut String) -> Result<&'a str, String> {
    let is_posix = matches!(dialect, Flavour::Posix { .. });
    let is_within_line = dialect == Flavour::Posix { by_lines: true } && rest.starts_with('^');
    pattern.push_str(if is_within_line { r"[[^\n]&&[" } else { "[" });
    if let Some(after) = rest.strip_prefix('^') {
        pattern.push('^');
        rest = after;
    }
    let start = rest.len();
    loop {
        let named = rest.strip_prefix("[:").and_then(|name| name.find(":]")).filter(|_| is_posix);
        if let Some(length) = named {
            pattern.push_str(&rest[..length + 4]);
            rest = &rest[length + 4..];
            continue;
        }
        let is_first = rest.len() == start;
        let mut chars = rest.chars();
        match chars.next().ok_or("a [ is never closed")? {
            ']' if !is_first => {
                pattern.push_str(if is_within_line { "]]" } else { "]" });
                return Ok(chars.as_str());
            }
            '\\' if !is_posix => pattern.extend(['\\'].into_iter().chain(chars.next())),
            c @ ('\\' | '[' | ']' | '&' | '~') => pattern.extend(['\\', c]),
            c => pattern.push(c),
        }
        rest = chars.as_str();
    }
}

#[cfg(test)]
mod tests {
    use super::Flavour::*;
    use super::*;

    #[test]
    fn patterns_match_what_they_matched_before() {
        for (source, dialect, yes, no) in [
            (r"^a{b}[[&]$", JavaScript, "\n a{b}[\n", "x\na{b}["),
            (r"[]\[:digit:]]x{2}", Posix { by_lines: false }, r"\xx", "axx"),
            (r"\d[^a]b+?$", Posix { by_lines: true }, "dx", "1xb d\n"),
            (r"(?i)\<xÉ", Posix { by_lines: false }, "éXÉ", "xé"),
            (r"a\Z", Python, "a", "a\n"),
        ] {
            let pattern = Pattern::new(&translate(source, dialect).unwrap()).unwrap();
            assert!(pattern.regex().is_match(yes) && !pattern.regex().is_match(no), "{source}");
        }
        assert!(translate("a(?=b)", JavaScript).is_err());
    }
}
