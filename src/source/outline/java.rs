//! The package and the classes of a Java source.

use crate::source::lexer::Token;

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

impl JavaFile {
    pub fn read(code: &[Token]) -> Self {
        let tokens: Vec<&str> = code.iter().map(|token| token.text).collect();
        let mut file = Self::default();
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
                ("class" | "enum" | "interface", [name, ..])
                | ("record", [name, "(" | "<", ..])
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
}

#[cfg(test)]
mod tests {
    use super::*;

    use crate::source::lexer::{self, Syntax};

    #[test]
    fn java_classes_are_named_as_the_launcher_names_them() {
        let read = |source| JavaFile::read(&lexer::code(source, Syntax::of("java")));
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
