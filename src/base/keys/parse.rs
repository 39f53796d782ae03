//! Reads TOML and YAML, with errors that name the file, the line and the nearest valid key.

use std::path::Path;

use anyhow::{Result, anyhow};
use serde::de::DeserializeOwned;
use toml::de::{DeTable, DeValue};

use crate::base::{caps, fs, text};

/// The text of a settings file, whatever encoding and line ends it was saved with.
pub fn read_text(path: &Path) -> Result<String> {
    Ok(text::plain_text(&fs::read_bounded(path, caps::SETTINGS_FILE_BYTES)?))
}

pub fn parse_toml<T: DeserializeOwned>(path: &Path, text: &str) -> Result<T> {
    parse_toml_around(path, text, &[])
}

/// `defaults` are the keys that belong under `[defaults]`, and that people put at the top.
pub fn parse_toml_around<T: DeserializeOwned>(
    path: &Path,
    text: &str,
    defaults: &[&str],
) -> Result<T> {
    toml::from_str(text).map_err(|error| {
        let line = error.span().map(|span| line_at(text, span.start));
        // A value of several forms adds the path of keys to its message.
        let cause = error.message().split("\nin `").next().unwrap_or_default().trim();
        let message = misspelling(cause, defaults).unwrap_or_else(|| {
            let advice = line.and_then(|line| toml_advice(text.lines().nth(line - 1)?));
            advice.map_or(cause.to_owned(), |advice| format!("{cause}; {advice}"))
        });
        located(path, text, line, &message)
    })
}

/// A file with nothing but comments gives the default.
pub fn parse_yaml<T: DeserializeOwned + Default>(path: &Path, text: &str) -> Result<T> {
    let parsed = serde_saphyr::from_str::<Option<T>>(text);
    parsed.map(Option::unwrap_or_default).map_err(|error| {
        let line = error.location().map(|at| at.line() as usize);
        let message = error.without_snippet().to_string();
        let message = message.split(" at line ").next().unwrap_or(&message);
        let message = misspelling(message, &[]).unwrap_or_else(|| message.to_owned());
        located(path, text, line, &message)
    })
}

/// A value that was read well and cannot be used. Its keys lead to its line.
#[derive(Debug)]
pub struct Refusal {
    /// From the top of the file; a number picks an item of a list.
    keys: Vec<String>,
    message: String,
}

impl Refusal {
    pub fn at(keys: &[&str], message: impl Into<String>) -> Self {
        Self { keys: keys.iter().map(|key| (*key).to_owned()).collect(), message: message.into() }
    }

    pub fn of_case(index: usize, key: &str, message: impl Into<String>) -> Self {
        Self::at(&["cases", &index.to_string(), key], message)
    }

    /// The error at the value's line in `file`, or at that of the nearest table around it.
    pub fn in_file(&self, file: &Path) -> anyhow::Error {
        let text = read_text(file).unwrap_or_default();
        let line = self.start_in(&text).map(|at| line_at(&text, at));
        located(file, &text, line, &self.message)
    }

    fn start_in(&self, text: &str) -> Option<usize> {
        let root = DeValue::Table(DeTable::parse(text).ok()?.into_inner());
        let (mut value, mut start) = (&root, None);
        for key in &self.keys {
            let item = || value.get(key.parse::<usize>().ok()?);
            let Some(inner) = value.get(key.as_str()).or_else(item) else {
                break;
            };
            (value, start) = (inner.get_ref(), Some(inner.span().start));
        }
        start
    }
}

impl std::fmt::Display for Refusal {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Refusal {}

fn line_at(text: &str, offset: usize) -> usize {
    text.bytes().take(offset).filter(|&byte| byte == b'\n').count() + 1
}

fn located(path: &Path, text: &str, line: Option<usize>, message: &str) -> anyhow::Error {
    let path = text::name(path);
    let message = text::excerpt(message.as_bytes(), 600);
    let Some(line) = line.filter(|&line| line > 0) else {
        return anyhow!("{path}: {message}");
    };
    match text.lines().nth(line - 1).map(str::trim_end) {
        Some(shown) if !shown.is_empty() => {
            let shown = text::excerpt(shown.as_bytes(), 100);
            anyhow!("{path}:{line}: {message}\n  line {line}: {shown}")
        }
        _ => anyhow!("{path}:{line}: {message}"),
    }
}

/// Rewords serde's "unknown field `x`, expected one of `a`, `b`".
fn misspelling(message: &str, defaults: &[&str]) -> Option<String> {
    let (kind, rest) = match message.strip_prefix("unknown field `") {
        Some(rest) => ("key", rest),
        None => ("value", message.strip_prefix("unknown variant `")?),
    };
    let (word, valid) = rest.rsplit_once("`, expected ")?;
    let valid = valid.trim_start_matches("one of ").split([',', ' ', '`']);
    let valid: Vec<&str> = valid.filter(|w| !matches!(*w, "" | "or")).collect();
    if valid.contains(&"defaults") {
        let key = nearest(word, valid.iter().chain(defaults).copied())?;
        if !valid.contains(&key) {
            return Some(format!("unknown key `{word}`; did you mean `{key}` under [defaults]?"));
        }
    }
    let best = nearest(word, valid.iter().copied())?;
    Some(if likeness(word, best) >= 0.5 {
        format!("unknown {kind} `{word}`; did you mean `{best}`?")
    } else {
        let all = valid.join(", ");
        format!("unknown {kind} `{word}`; the nearest is `{best}` (valid here: {all})")
    })
}

/// The candidate that is most like `word`.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let scored = candidates.into_iter().map(|c| (likeness(word, c), c));
    let best = scored.reduce(|best, next| if next.0 > best.0 { next } else { best });
    best.map(|(_, candidate)| candidate)
}

fn likeness(word: &str, candidate: &str) -> f64 {
    let word: String = word.to_lowercase().chars().take(64).collect();
    let candidate = candidate.to_lowercase();
    let edits = strsim::normalized_damerau_levenshtein(&word, &candidate);
    // `time` is nearer to `time_limit` than to `title`.
    let is_start = word.len() >= 3 && candidate.starts_with(&word);
    if is_start { edits.max(0.75) } else { edits }
}

/// The usual reasons why a line that looks right is not TOML.
fn toml_advice(line: &str) -> Option<&'static str> {
    let value = line.split_once('=').map(|(_, value)| value.trim());
    let parses = |value: &str| format!("v = {value}").parse::<toml::Table>().is_ok();
    if value.is_some_and(parses) {
        None
    } else if line.contains(['“', '”', '‘', '’']) {
        Some("write straight quotes (\"), not curly ones")
    } else if line.contains(['\u{a0}', '\u{3000}', '\u{200b}', '\u{feff}']) {
        Some("the line holds an unusual space; type it again")
    } else if line.contains('\\') && ["extract", "expected"].iter().any(|key| line.contains(key)) {
        Some("put a regular expression in single quotes, as in '\\d+'")
    } else if line.contains('\\') {
        Some("write / between the parts of a path")
    } else if value.is_some_and(|value| value.starts_with(char::is_alphanumeric)) {
        Some("put the value in quotes")
    } else if value.is_none() && line.contains(':') {
        Some("write key = \"value\"")
    } else {
        None
    }
}
