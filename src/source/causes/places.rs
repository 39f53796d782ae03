//! Finds the author's own lines: in a message that names them, and in the source itself.

use std::sync::LazyLock;

use regex::Regex;

use crate::base::model::{Place, SourceText};
use crate::base::text;
use crate::source::lexer::{self, Kind, Syntax};
use crate::source::reach::{self, Start};

/// A line of source is quoted up to this length.
const LINE_BYTES: usize = 200;

/// Each place in one of `sources` that `said` names, as `a.c:7` or `File "a.py", line 7`.
pub fn named_in<'a>(said: &'a str, sources: &'a [SourceText]) -> impl Iterator<Item = Place> + 'a {
    static NAMED: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?m)(?:^|["(\t])([^"(\t\n:]*(?:file://)?[^"(\t\n:]*\.\w+)(?:", line |:)(\d+)|\(([^(),\n]+\.py), line (\d+)\)"#).expect("a fixed pattern")
    });
    NAMED.captures_iter(said).filter_map(|found| {
        let (path, line) = (found.get(1).or(found.get(3))?, found.get(2).or(found.get(4))?);
        place(own_file(path.as_str(), sources)?, line.as_str().parse().ok()?)
    })
}

/// A library's file may have the name of one of the author's, but it lies at an absolute path.
fn own_file<'a>(words: &str, sources: &'a [SourceText]) -> Option<&'a SourceText> {
    let is_elsewhere = |word: &str| {
        ["/usr/", "/lib/", "site-packages/", "../"].iter().any(|part| word.contains(part))
    };
    if words.rsplit(' ').next().is_some_and(is_elsewhere) {
        return None;
    }
    let ends_with = |name: &str| {
        words
            .strip_suffix(name)
            .is_some_and(|before| before.is_empty() || before.ends_with(['/', ' ']))
    };
    let by_path = sources
        .iter()
        .filter(|source| ends_with(&source.name))
        .max_by_key(|source| source.name.len());
    // Java names a file without its folders, and after its public class.
    let by_class = || {
        let class = words.strip_suffix(".java")?.rsplit(['/', ' ']).next()?;
        let declares = |source: &&SourceText| {
            let code = lexer::code(&source.text, Syntax::of("java"));
            code.windows(2).any(|pair| {
                ["class", "enum", "record", "interface"].contains(&pair[0].text)
                    && pair[1].text == class
            })
        };
        sources.iter().find(declares)
    };
    by_path.or_else(by_class)
}

pub fn place(source: &SourceText, line: usize) -> Option<Place> {
    let quoted = source.text.lines().nth(line.checked_sub(1)?)?.trim();
    Some(Place {
        file: source.name.clone(),
        line,
        source: text::excerpt(quoted.as_bytes(), LINE_BYTES),
    })
}

/// The lines that begin with code, by number, apart from those that an `#if` may leave out or nothing calls.
pub fn certain_lines<'a>(source: &'a SourceText, language: &str) -> Vec<(usize, &'a str)> {
    let (lines, mut depth, mut certain) =
        (Vec::from_iter(source.text.lines()), 0_usize, Vec::new());
    let code = lexer::code(&source.text, Syntax::of(language));
    let runs = reach::running(&[&code], Syntax::of(language), &Start::default()).remove(0);
    let is_reached = |at: &usize| runs[*at];
    let mut follows_condition = false;
    for token in
        (0..code.len()).filter(is_reached).map(|at| &code[at]).filter(|token| token.starts_line)
    {
        let line = token.line;
        match token.text.trim_start_matches(['#', ' ']) {
            "if" | "ifdef" | "ifndef" if token.kind == Kind::Directive => depth += 1,
            "endif" if token.kind == Kind::Directive => depth = depth.saturating_sub(1),
            _ if depth == 0 && !follows_condition => {
                certain.extend(lines.get(line - 1).map(|text| (line, *text)))
            }
            _ => {}
        }
        follows_condition = token.kind != Kind::Directive && ["if", "else"].contains(&token.text);
    }
    certain
}
