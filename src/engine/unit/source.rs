//! Checks that read a program's code. Words in comments and strings do not count.

use std::collections::{HashMap, HashSet};

use crate::base::model::SourceText;
use crate::source::lexer::{self, Syntax, Token};

pub struct Code<'a> {
    syntax: &'static Syntax,
    files: Vec<(&'a SourceText, Vec<Token<'a>>)>,
}

/// A file, and a line of it from 1.
pub type Spot<'a> = (&'a SourceText, usize);

/// Without types, not every call can be traced, so the student is given the doubt either way.
#[derive(Clone, Copy)]
pub enum Evidence {
    Certain,
    Possible,
}

impl<'a> Code<'a> {
    /// Files in other languages, and data, are not the program's code.
    pub fn of(sources: &'a [SourceText], language: &str, extensions: &[String]) -> Self {
        let syntax = Syntax::of(language);
        let is_code = |source: &&SourceText| {
            let extension = source.name.rsplit('.').next().unwrap_or_default();
            let is_header = ["c", "cpp"].contains(&language)
                && ["h", "hh", "hpp", "hxx", "inc"].contains(&extension);
            sources.len() == 1
                || is_header
                || extensions.iter().any(|own| own.eq_ignore_ascii_case(extension))
                || Syntax::for_extension(extension).is_some_and(|other| other.name == syntax.name)
        };
        let files = sources
            .iter()
            .filter(is_code)
            .map(|source| (source, lexer::code(&source.text, syntax)));
        Self { syntax, files: files.collect() }
    }

    /// Where these words first stand together, however they are spaced.
    pub fn find(&self, words: &str) -> Option<Spot<'a>> {
        let wanted = lexer::code(words, self.syntax);
        let fits = |window: &&[Token]| {
            window.iter().zip(&wanted).all(|(own, word)| {
                own.text == word.text
                    || (own.in_directive && own.text.trim_matches(['<', '>']) == word.text)
            })
        };
        // A header's name is one token in an #include, and several elsewhere.
        let is_header = |token: &&Token| {
            token.in_directive
                && token.text.trim_matches(['<', '>', '"']) == words.trim_matches(['<', '>', '"'])
        };
        self.files.iter().find_map(|(source, code)| {
            let in_code =
                code.windows(wanted.len().max(1)).filter(|_| !wanted.is_empty()).find(fits);
            let first = in_code.map(|window| &window[0]).or(code.iter().find(is_header))?;
            Some((*source, first.line))
        })
    }

    /// A function that calls itself, directly or through others.
    pub fn recursion(&self, evidence: Evidence) -> Option<Spot<'a>> {
        let (mut calls, mut defined) = (HashMap::<&str, Vec<&str>>::new(), Vec::new());
        for (source, code) in &self.files {
            let functions = lexer::functions(code, self.syntax);
            for function in &functions {
                let is_overloaded =
                    |name: &str| functions.iter().filter(|other| other.name == name).count() > 1;
                let counts = |call: &lexer::Call| match (call.receiver, evidence) {
                    (None | Some("self" | "this"), Evidence::Certain) => !is_overloaded(call.name),
                    (None | Some("self" | "this"), Evidence::Possible) => true,
                    (Some(_), Evidence::Certain) => false,
                    // `left.size()` may well be this method, but `math.gcd()` is never the student's.
                    (Some(receiver), Evidence::Possible) => {
                        self.is_own_class(receiver)
                            || (is_method(source, code, function) && !is_library(receiver, source))
                    }
                };
                let called = lexer::calls(&code[function.body.clone()], self.syntax)
                    .into_iter()
                    .filter(counts);
                calls.entry(function.name).or_default().extend(called.map(|call| call.name));
                defined.push((function.name, (*source, code[function.name_at].line)));
            }
        }
        defined.into_iter().find(|(name, _)| reaches_itself(name, &calls)).map(|(_, spot)| spot)
    }

    fn is_own_class(&self, name: &str) -> bool {
        let mut pairs = self.files.iter().flat_map(|(_, code)| code.windows(2));
        name == "Self"
            || pairs.any(|pair| {
                ["class", "struct", "impl", "object"].contains(&pair[0].text)
                    && pair[1].text == name
            })
    }
}

fn is_method(source: &SourceText, code: &[Token], function: &lexer::Function) -> bool {
    let (before, line) = (&code[..function.name_at], code[function.name_at].line);
    let mut header = before.iter().rev().take_while(|token| token.line == line);
    let is_indented =
        source.text.lines().nth(line - 1).is_some_and(|text| text.starts_with([' ', '\t']));
    // Go and C++ name the type before the method.
    let follows_its_type = before.last().is_some_and(|token| [")", "::"].contains(&token.text));
    (is_indented || follows_its_type) && !header.any(|token| token.text == "static")
}

/// A class that the program does not define, a module that it imports, or its base class.
fn is_library(receiver: &str, source: &SourceText) -> bool {
    let mut imports = source.text.lines().filter(|line| line.trim_start().starts_with("import "));
    ["std", "super"].contains(&receiver)
        || receiver.starts_with(char::is_uppercase)
        || imports.any(|line| line.split([' ', ',', '"']).any(|word| word == receiver))
}

fn reaches_itself(name: &str, calls: &HashMap<&str, Vec<&str>>) -> bool {
    let (mut pending, mut seen) = (calls[name].clone(), HashSet::new());
    while let Some(next) = pending.pop() {
        if next == name {
            return true;
        }
        if seen.insert(next) {
            pending.extend(calls.get(next).into_iter().flatten());
        }
    }
    false
}

#[cfg(test)]
mod tests {
    use super::*;

    fn one(text: &str) -> [SourceText; 1] {
        [SourceText { name: "a".into(), text: text.into(), cut: false }]
    }

    #[test]
    fn only_whole_words_of_code_are_found() {
        let sources = one("# sorted\nx = 'sorted'\nunsorted = f\"{sum(y)}\"\ny . sort ()\n");
        let line = |words| Code::of(&sources, "python", &[]).find(words).map(|(_, line)| line);
        assert_eq!(["sorted", "sum", ".sort(", "#"].map(line), [None, Some(3), Some(4), None]);
        let sources = one("#include <string.h>\nint main() {}");
        assert!(
            ["string.h", "<string.h>"]
                .iter()
                .all(|words| Code::of(&sources, "c", &[]).find(words).is_some())
        );
    }

    #[test]
    fn recursion_may_be_mutual_and_a_namesake_is_none() {
        let recurses =
            |text| Code::of(&one(text), "python", &[]).recursion(Evidence::Possible).is_some();
        assert!(recurses("def a(n):\n    return b(n)\ndef b(n):\n    return a(n - 1)\n"));
        assert!(recurses("class T:\n    def depth(self):\n        return self.left.depth()\n"));
        assert!(recurses("class T:\n    def size(self):\n        return self.next.size()\n"));
        assert!(!recurses("import math\ndef gcd(a, b):\n    return math.gcd(a, b)\n"));
        let wrapper = one("class S:\n    def pop(self):\n        return self.items.pop()\n");
        assert!(Code::of(&wrapper, "python", &[]).recursion(Evidence::Certain).is_none());
        assert!(!recurses("def sort(x):\n    x.sort()\ndef main():\n    sort([])\nmain()\n"));
    }
}
