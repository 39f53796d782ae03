//! Puts answers into `problem.toml`. Only the bytes of those values change.

use std::collections::{HashMap, VecDeque};
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use toml::de::{DeTable, DeValue};
use toml::{Spanned, Table, Value};

use super::step::FileStep;
use crate::base::units::KIB;
use crate::base::{caps, fs, keys, text};
use crate::problem::Problem;

/// A longer answer belongs in a file of its own.
const ANSWER_BYTES: usize = 64 * KIB as usize;

/// The `[[cases]]` tables as they were when the problem was read. The file may be saved meanwhile.
pub struct InlineCases {
    pub file: PathBuf,
    cases: Vec<Value>,
}

impl InlineCases {
    pub fn read(problem: &Problem) -> Result<Self> {
        let file = problem.folder.join("problem.toml");
        let cases = if file.exists() { cases_in(&keys::read_text(&file)?)? } else { Vec::new() };
        Ok(Self { file, cases })
    }

    /// The file as it is now, with each answer in the table that it was made for.
    pub fn with_answers(&self, steps: &[&FileStep]) -> Result<String> {
        self.rewritten(steps).with_context(|| format!("cannot write {}", text::name(&self.file)))
    }

    fn rewritten(&self, steps: &[&FileStep]) -> Result<String> {
        let bytes = fs::read_bounded(&self.file, caps::SETTINGS_FILE_BYTES)?;
        let old = String::from_utf8(bytes).ok().context("it is not UTF-8; save it so")?;
        let mut meant = cases_in(&old)?;
        let mut free = HashMap::<String, VecDeque<usize>>::new();
        for (at, table) in meant.iter().enumerate() {
            free.entry(table.to_string()).or_default().push_back(at);
        }
        let moved = |table: &Value| free.get_mut(&table.to_string())?.pop_front();
        let places = Vec::from_iter(self.cases.iter().map(moved));
        let mut answers = Vec::new();
        for FileStep { case, fresh, .. } in steps {
            let place = case.scene.entry.as_ref().and_then(|entry| *places.get(entry.index)?);
            let (at, fresh) = place.zip(fresh.as_ref()).with_context(|| {
                format!("the case {} was edited meanwhile; give the command again", case.name)
            })?;
            let (name, answer) = (case.answer_file.as_deref(), text_of(fresh)?);
            let (table, key) = match name {
                Some(name) => (meant[at].get_mut("expected_files"), name),
                None => (Some(&mut meant[at]), "expected"),
            };
            table
                .and_then(Value::as_table_mut)
                .map(|own| own.insert(key.into(), (&*answer).into()));
            answers.push((at, name, answer));
        }
        // The teacher's file is replaced only by one that reads back as meant.
        let new =
            with_answers(&old, &answers).filter(|new| cases_in(new).is_ok_and(|own| own == meant));
        let new =
            new.context("its answers cannot be placed; write { from = \"PATH\" } for them")?;
        ensure!(
            new.len() as u64 <= caps::SETTINGS_FILE_BYTES,
            "it would grow too large; write {{ from = \"PATH\" }} for its long answers"
        );
        Ok(new)
    }
}

pub fn text_of(fresh: &Path) -> Result<String> {
    let bytes = fs::read_start(fresh, ANSWER_BYTES + 1)?;
    String::from_utf8(bytes).ok().filter(|text| text.len() <= ANSWER_BYTES).context(
        "the answer is too long for problem.toml, or is not UTF-8; write { from = \"PATH\" } for it",
    )
}

fn cases_in(text: &str) -> Result<Vec<Value>> {
    Ok(match text.replace("\r\n", "\n").parse::<Table>()?.remove("cases") {
        Some(Value::Array(cases)) => cases,
        _ => Vec::new(),
    })
}

/// Each answer comes with its table's place, and the name of its expected file if it is one.
fn with_answers(text: &str, answers: &[(usize, Option<&str>, String)]) -> Option<String> {
    let root = DeValue::Table(DeTable::parse(text).ok()?.into_inner());
    let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let mut edits = Vec::new();
    for (at, name, answer) in answers {
        edits.push(edit(text, newline, root.get("cases")?.get_ref().get(*at)?, *name, answer)?);
    }
    edits.sort_by_key(|(place, _)| place.start);
    let (mut new, mut done) = (String::new(), 0);
    for (place, written) in edits {
        new.extend([text.get(done..place.start)?, &written]);
        done = place.end;
    }
    Some(new + &text[done..])
}

fn edit(
    text: &str,
    newline: &str,
    case: &Spanned<DeValue>,
    name: Option<&str>,
    answer: &str,
) -> Option<(Range<usize>, String)> {
    let old = match name {
        Some(name) => Some(case.get_ref().get("expected_files")?.get_ref().get(name)?),
        None => case.get_ref().get("expected"),
    };
    let is_in_braces = text[case.span()].starts_with('{');
    let is_block = answer.lines().count() > 1 && name.is_none() && !is_in_braces;
    let value = literal(answer, is_block).replace('\n', newline);
    Some(match old {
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
    })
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
            assert_eq!(with_answers(old, &[(0, None, "3\n".into())]).unwrap(), new);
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
