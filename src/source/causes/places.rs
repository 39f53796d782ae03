//! Finds the author's own lines: in a message that names them, and in the source itself.

use std::sync::LazyLock;

use regex::Regex;

use crate::base::model::{Place, SourceText};
use crate::base::text;
use crate::source::lexer::{self, Syntax};
use crate::source::outline;
use crate::source::reach::{self, Start};

/// A line of source is quoted up to this length.
const LINE_BYTES: usize = 200;

/// Each place in one of `sources` that `said` names, as `a.c:7`, `File "a.py", line 7` and the like.
pub fn named_in<'a>(said: &'a str, sources: &'a [SourceText]) -> impl Iterator<Item = Place> + 'a {
    static NAMED: LazyLock<Regex> = LazyLock::new(|| {
        let forms = [
            r#"(?m)(?:^|["(\t]| in )([^"(\t\n:]*(?:file://)?[^"(\t\n:]*\.\w+)(?:", line |:line | on line |:\(?|\()(\d+)"#,
            r"\(([^(),\n]+\.py), line (\d+)\)",
            r" line (\d+) of (.+)",
        ];
        Regex::new(&forms.join("|")).expect("a fixed pattern")
    });
    NAMED.captures_iter(said).filter_map(|found| {
        let [first, second] = found.extract().1;
        let (path, line) = second
            .parse()
            .map(|line| (first, line))
            .or_else(|_| first.parse().map(|line| (second, line)))
            .ok()?;
        place(own_file(path, sources)?, line)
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
            .is_some_and(|before| before.is_empty() || before.ends_with(['/', '\\', ' ']))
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
            outline::JavaFile::read(&code).types.iter().any(|own| own == class)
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
pub fn certain_lines<'a>(source: &'a SourceText, syntax: &Syntax) -> Vec<(usize, &'a str)> {
    let (lines, code) = (Vec::from_iter(source.text.lines()), lexer::code(&source.text, syntax));
    let runs = reach::running(&[&code], syntax, &Start::default()).remove(0);
    let is_compiled = outline::certainly_compiled(&code);
    let (mut certain, mut follows_condition) = (Vec::new(), false);
    for (at, token) in code.iter().enumerate().filter(|(at, token)| runs[*at] && token.starts_line)
    {
        if is_compiled[at] && !follows_condition {
            certain.extend(lines.get(token.line - 1).map(|text| (token.line, *text)));
        }
        follows_condition = ["if", "else"].contains(&token.text);
    }
    certain
}
