//! Just enough reading of source code to find entry points and the files that it uses.

/// Words and punctuation, without comments and literals, for languages that write those as C does.
pub fn tokens(source: &str) -> Vec<&str> {
    let is_word = |c: char| c.is_alphanumeric() || c == '_' || c == '$';
    let (mut rest, mut tokens) = (source.trim_start(), Vec::new());
    while let Some(first) = rest.chars().next() {
        let past = |end: &str, from: usize| {
            rest[from..]
                .find(end)
                .map_or(rest.len(), |at| from + at + end.len())
        };
        let length = if rest.starts_with("//") {
            past("\n", 2)
        } else if rest.starts_with("/*") {
            past("*/", 2)
        } else if rest.starts_with("\"\"\"") {
            past("\"\"\"", 3)
        } else if let Some(length) = literal(rest) {
            length
        } else {
            let word = rest.find(|c| !is_word(c)).unwrap_or(rest.len());
            tokens.push(&rest[..word.max(first.len_utf8())]);
            word.max(first.len_utf8())
        };
        rest = rest[length..].trim_start();
    }
    tokens
}

/// The length of the string or character at the start. A lone `'` is a lifetime or in a number.
fn literal(text: &str) -> Option<usize> {
    let (quote, reach) = match text.as_bytes() {
        [b'"', ..] => ('"', usize::MAX),
        [b'\'', b'\\', ..] => ('\'', 12),
        [b'\'', ..] => ('\'', 2),
        _ => return None,
    };
    let mut escaped = false;
    for (at, c) in text.char_indices().skip(1).take(reach) {
        if !escaped && (c == quote || c == '\n') {
            return Some(at + 1);
        }
        escaped = !escaped && c == '\\';
    }
    (quote == '"').then_some(text.len())
}

pub fn has_words(source: &str, words: &str) -> bool {
    let words = tokens(words);
    !words.is_empty()
        && tokens(source)
            .windows(words.len())
            .any(|window| window == words)
}

pub fn begins_with(source: &str, words: &str) -> bool {
    tokens(source).starts_with(&tokens(words))
}

/// The paths in `#include "…"` lines.
pub fn includes(source: &str) -> impl Iterator<Item = &str> {
    source.lines().filter_map(|line| {
        let rest = line
            .trim_start()
            .strip_prefix('#')?
            .trim_start()
            .strip_prefix("include")?;
        rest.trim_start().strip_prefix('"')?.split('"').next()
    })
}

/// The words of the lines that bring in other files, in any language.
pub fn imports(source: &str) -> impl Iterator<Item = &str> {
    let starts = ["import ", "from ", "mod ", "pub mod ", "source ", ". "];
    let brings_in = move |line: &&str| {
        starts.iter().any(|start| line.starts_with(start)) || line.contains("require(")
    };
    let lines = source.lines().map(str::trim_start).filter(brings_in);
    lines
        .flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '-'))
        .filter(|word| !word.is_empty())
}

#[derive(Debug, Default, PartialEq)]
pub struct JavaFile {
    /// `javac` insists that the file be named after it.
    pub public_class: Option<String>,
    /// The classes with a `main` method, as `java` names them.
    pub main_classes: Vec<String>,
}

pub fn java(source: &str) -> JavaFile {
    let (tokens, mut file) = (tokens(source), JavaFile::default());
    let mut package = String::new();
    // For each open brace, the class that it opened.
    let mut open: Vec<Option<&str>> = Vec::new();
    let (mut declared, mut public, mut is_static) = (None, false, false);
    for (at, &token) in tokens.iter().enumerate() {
        match (token, &tokens[at + 1..]) {
            ("package", rest) if open.is_empty() && package.is_empty() => {
                package = rest
                    .iter()
                    .copied()
                    .take_while(|&part| part != ";")
                    .chain(["."])
                    .collect();
            }
            ("public", _) => public = true,
            ("static", _) => is_static = true,
            ("class" | "enum" | "interface", [name, ..]) | ("record", [name, "(" | "<", ..])
                if at == 0 || tokens[at - 1] != "." =>
            {
                declared = Some(*name);
                if public && open.is_empty() {
                    file.public_class = Some((*name).to_owned());
                }
            }
            ("void", ["main", "(", ..]) if is_static || open.len() == 1 => {
                let path: Option<Vec<&str>> = open.iter().take(64).copied().collect();
                let path = path.filter(|path| !path.is_empty());
                file.main_classes
                    .extend(path.map(|path| format!("{package}{}", path.join("$"))));
            }
            ("{", _) => open.push(declared.take()),
            ("}", _) => drop(open.pop()),
            _ => {}
        }
        if matches!(token, ";" | "{" | "}") {
            (public, is_static) = (false, false);
        }
    }
    file.main_classes.dedup();
    file
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_and_literals_hide_nothing_and_invent_nothing() {
        assert!(!has_words(
            "// main(\n/* main( */ \"main(\\\" main(\"",
            "main ("
        ));
        assert!(has_words("fn f<'a>(c: '\"') {} fn main() {}", "fn main ("));
        assert!(begins_with(
            "/* by s01 */\n# include<bits/stdc++.h>",
            "#include <bits/stdc++.h>"
        ));
        assert!(!begins_with(
            "#define X\n#include <bits/stdc++.h>",
            "#include <bits/stdc++.h>"
        ));
    }

    #[test]
    fn java_classes_are_named_as_the_launcher_names_them() {
        let source = "package a.b; class H { Object o = H.class; } public final class Outer {
            char c = '}'; static class In { public static void main(String[] a) {} } }";
        assert_eq!(java(source).public_class.as_deref(), Some("Outer"));
        assert_eq!(java(source).main_classes, ["a.b.Outer$In"]);
    }
}
