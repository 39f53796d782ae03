//! Puts an answer into `problem.toml`. Only the bytes of that value change.

use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::{Content, Settings, parse_toml};
use crate::base::{caps, fs};

/// Sets `expected`, or the expected file `name`, of the case at `index`.
pub fn write_answer(file: &Path, index: usize, name: Option<&str>, answer: &str) -> Result<()> {
    let bytes = fs::read_bounded(file, caps::SETTINGS_FILE_BYTES)?;
    let old = String::from_utf8(bytes).ok().context("it is not UTF-8; save it so")?;
    let new = with_answer(&old, index, name, answer)
        .context("the case is no longer there; give the command again")?;
    ensure!(
        new.len() as u64 <= caps::SETTINGS_FILE_BYTES,
        "it would grow too large; write {{ from = \"PATH\" }} for its long answers"
    );
    // The teacher's file is replaced only by one that reads back as meant.
    let settings: Settings = parse_toml(file, &new.replace("\r\n", "\n"))?;
    let stored = settings.cases.get(index).and_then(|case| match name {
        Some(name) => case.expected_files.get(name),
        None => case.expected.as_ref(),
    });
    ensure!(
        stored == Some(&Content::Text(answer.to_owned())),
        "the answer cannot be placed in it; add expected = \"\" to the case"
    );
    fs::write(file, new.as_bytes())
}

fn with_answer(text: &str, index: usize, name: Option<&str>, answer: &str) -> Option<String> {
    let root = DeValue::Table(DeTable::parse(text).ok()?.into_inner());
    let case = root.get("cases")?.get_ref().get(index)?;
    let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let old = match name {
        Some(name) => Some(case.get_ref().get("expected_files")?.get_ref().get(name)?),
        None => case.get_ref().get("expected"),
    };
    let is_in_braces = text[case.span()].starts_with('{');
    let is_block = answer.lines().count() > 1 && name.is_none() && !is_in_braces;
    let value = literal(answer, is_block).replace('\n', newline);
    let (place, written): (Range<usize>, String) = match old {
        Some(old) => (old.span(), value),
        None if is_in_braces => {
            let end = end_of_keys(text, case);
            (end..end, format!(", expected = {value}"))
        }
        None => {
            let last = end_of_keys(text, case);
            let line_start = text[..last].rfind('\n').map_or(0, |at| at + 1);
            let indent: String =
                text[line_start..].chars().take_while(|c| matches!(c, ' ' | '\t')).collect();
            let end = text[last..].find(['\r', '\n']).map_or(text.len(), |at| last + at);
            (end..end, format!("{newline}{indent}expected = {value}"))
        }
    };
    Some([&text[..place.start], &written, &text[place.end..]].concat())
}

/// Where the last value that is written directly in a table ends.
fn end_of_keys(text: &str, table: &Spanned<DeValue>) -> usize {
    let values = table.get_ref().as_table().into_iter().flat_map(|table| table.values());
    let end = |value: &Spanned<DeValue>| match (value.get_ref(), text[value.span()].chars().next())
    {
        // A table with a header of its own, such as `[cases.files]`, starts after these keys.
        (DeValue::Table(_), Some('[')) => None,
        (DeValue::Table(_), Some('{')) => Some(value.span().end),
        (DeValue::Table(_), _) => Some(end_of_keys(text, value)),
        _ => Some(value.span().end),
    };
    values.filter_map(end).max().unwrap_or(table.span().end)
}

/// A TOML string. A block has a line of the file for each line of the text.
fn literal(text: &str, is_block: bool) -> String {
    let mut body = String::new();
    let mut letters = text.chars().peekable();
    while let Some(letter) = letters.next() {
        match letter {
            '\n' if is_block => body.push('\n'),
            // An editor would trim a blank at the end of a line.
            ' ' if is_block && letters.peek() == Some(&'\n') => body += "\\u0020",
            '"' if is_block && !matches!(letters.peek(), None | Some('"')) => body.push('"'),
            '\n' | '\r' | '\t' | '"' | '\\' => body.extend(letter.escape_default()),
            _ if letter.is_control() => body += &format!("\\u{:04x}", letter as u32),
            _ => body.push(letter),
        }
    }
    match is_block {
        true => format!("\"\"\"\n{body}\"\"\""),
        false => format!("\"{body}\""),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_answer_changes() {
        let table = [
            ("[[cases]]\nexpected  = 'x' # old\n", "[[cases]]\nexpected  = \"3\\n\" # old\n"),
            (
                "\u{feff}[[cases]]\r\n  input = '1' # a\r\n\r\n# b\r\n",
                "\u{feff}[[cases]]\r\n  input = '1' # a\r\n  expected = \"3\\n\"\r\n\r\n# b\r\n",
            ),
            (
                "[[cases]]\nfiles.a = 'x'\n[cases.expected_files]\nb = ''",
                "[[cases]]\nfiles.a = 'x'\nexpected = \"3\\n\"\n[cases.expected_files]\nb = ''",
            ),
            ("cases = [{ input = '1' }]", "cases = [{ input = '1', expected = \"3\\n\" }]"),
        ];
        for (old, new) in table {
            assert_eq!(with_answer(old, 0, None, "3\n").unwrap(), new);
        }
    }

    #[test]
    fn any_text_reads_back() {
        for text in ["a\"\"\"b\n\"", "\n\\ \n\r\n\0\x7f\t", "é \"q\" \n2\n", ""] {
            for is_block in [false, true] {
                let table: toml::Table =
                    format!("v = {}", literal(text, is_block)).parse().unwrap();
                assert_eq!(table["v"].as_str(), Some(text));
            }
        }
    }
}
