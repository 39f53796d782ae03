//! Just enough reading of source code to find entry points and the files that it uses.

use crate::source::lexer::{self, Kind, Syntax, Token};

/// Whether these words stand in the code, one after another.
pub fn find_words(code: &[Token], words: &str) -> Option<usize> {
    let words = lexer::code(words, Syntax::of(""));
    let same = |window: &[Token]| window.iter().zip(&words).all(|(a, b)| a.text == b.text);
    code.windows(words.len().max(1)).position(|window| !words.is_empty() && same(window))
}

#[derive(Clone, Debug, PartialEq)]
pub struct Include {
    pub path: String,
    /// It is written `<so>`.
    pub is_system: bool,
}

pub fn includes(code: &[Token]) -> Vec<Include> {
    let include = |pair: &[Token]| {
        let is_include = pair[0].kind == Kind::Directive && pair[0].text.ends_with("include");
        (is_include && pair[1].kind == Kind::Text).then(|| Include {
            path: pair[1].text.trim_matches(['"', '<', '>']).to_owned(),
            is_system: pair[1].text.starts_with('<'),
        })
    };
    code.windows(2).filter_map(include).collect()
}

/// The words of the lines that bring in other files, in any language.
pub fn imports<'a>(source: &'a str, code: &[Token]) -> Vec<&'a str> {
    let mut words = Vec::new();
    for line in code.chunk_by(|_, next| !next.starts_line) {
        let opens = ["import", "from", "mod", "use", "source", "."].contains(&line[0].text);
        if opens || line.iter().any(|token| ["require", "mod", "from"].contains(&token.text)) {
            let text = &source[line[0].start..line[line.len() - 1].end()];
            let pieces = text.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '-');
            words.extend(pieces.filter(|word| !word.is_empty()));
        }
    }
    words
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct JavaFile {
    /// With a dot at its end, unless it is empty.
    pub package: String,
    /// `javac` insists that the file be named after it.
    pub public_class: Option<String>,
    /// Those that lie in no other.
    pub types: Vec<String>,
    /// The classes with a `main` method, as `java` names them.
    pub main_classes: Vec<String>,
    /// Its `main` lies in no class, so the class is named after the file.
    pub is_compact: bool,
}

pub fn java(code: &[Token]) -> JavaFile {
    let tokens: Vec<&str> = code.iter().map(|token| token.text).collect();
    let mut file = JavaFile::default();
    // For each open brace, the class that it opened.
    let mut open: Vec<Option<&str>> = Vec::new();
    let (mut declared, mut public, mut is_static) = (None, false, false);
    for (at, &token) in tokens.iter().enumerate() {
        match (token, &tokens[at + 1..]) {
            ("package", rest) if open.is_empty() && file.package.is_empty() => {
                let parts = rest.iter().copied().take_while(|&part| part != ";");
                file.package = parts.chain(["."]).collect();
            }
            ("public", _) => public = true,
            ("static", _) => is_static = true,
            ("class" | "enum" | "interface", [name, ..]) | ("record", [name, "(" | "<", ..])
                if at == 0 || tokens[at - 1] != "." =>
            {
                declared = Some(*name);
                if open.is_empty() {
                    file.types.push((*name).to_owned());
                }
                if public && open.is_empty() {
                    file.public_class = Some((*name).to_owned());
                }
            }
            ("void", ["main", "(", ..]) if open.is_empty() => file.is_compact = true,
            ("void", ["main", "(", ..]) if is_static || open.len() == 1 => {
                let path: Option<Vec<&str>> = open.iter().take(64).copied().collect();
                let class = path.map(|path| format!("{}{}", file.package, path.join("$")));
                file.main_classes.extend(class);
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
    // A stray brace leaves `main` outside its class too, and the compiler should say so.
    file.is_compact &= !tokens.windows(3).any(|words| words == ["static", "void", "main"])
        || file.types.is_empty();
    file
}

#[cfg(test)]
mod tests {
    use super::*;

    fn c(source: &str) -> Vec<Token<'_>> {
        lexer::code(source, Syntax::of("c"))
    }

    #[test]
    fn comments_and_literals_hide_nothing_and_invent_nothing() {
        assert_eq!(find_words(&c("// main(\n/* main( */ \"main(\\\" main(\""), "main ("), None);
        assert_eq!(find_words(&c("int main(void) {}"), "main ("), Some(1));
        let found = includes(&c(
            "/*\n#include \"a.c\"\n*/\n# include \"b.h\"\n#if 0\n#include \"c.h\"\n#endif\n",
        ));
        assert_eq!(Vec::from_iter(found.iter().map(|include| &*include.path)), ["b.h"]);
    }

    #[test]
    fn java_classes_are_named_as_the_launcher_names_them() {
        let read = |source| java(&lexer::code(source, Syntax::of("java")));
        let file = read(
            "package a.b; class H { Object o = H.class; } public final class Outer {
            char c = '}'; static class In { public static void main(String[] a) {} } }",
        );
        assert_eq!(file.public_class.as_deref(), Some("Outer"));
        assert_eq!(file.types, ["H", "Outer"]);
        assert_eq!(file.main_classes, ["a.b.Outer$In"]);
        assert!(!file.is_compact);
        assert!(read("record P(int x) {} void main() {}").is_compact);
    }
}
