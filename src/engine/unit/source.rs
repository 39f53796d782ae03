//! Checks that read a program's code. Only code that can run counts, and no comment or string.

use std::collections::{HashMap, HashSet};

use crate::base::model::SourceText;
use crate::base::text::among;
use crate::source::kind;
use crate::source::lexer::{self, Family, Function, Kind, Syntax, Token};
use crate::source::reach::{self, Start};

pub struct Code<'a> {
    syntax: &'static Syntax,
    files: Vec<File<'a>>,
}

struct File<'a> {
    source: &'a SourceText,
    code: Vec<Token<'a>>,
    functions: Vec<Function<'a>>,
    /// For each token.
    runs: Vec<bool>,
}

impl File<'_> {
    fn function_around(&self, at: usize) -> Option<&Function<'_>> {
        self.functions.iter().rfind(|function| function.whole.contains(&at))
    }
}

/// A file, and a line of it from 1.
pub type Spot<'a> = (&'a SourceText, usize);

/// Without types, not every call can be traced, so the student is given the doubt either way.
#[derive(Clone, Copy)]
pub enum Tracing {
    Certain,
    Possible,
}

impl<'a> Code<'a> {
    /// Files in other languages, and data, are not the program's code.
    pub fn of(
        sources: &'a [SourceText],
        language: &str,
        extensions: &[String],
        start: &Start,
    ) -> Self {
        let syntax = Syntax::of(language);
        let is_code = |source: &&SourceText| {
            let extension = source.name.rsplit('.').next().unwrap_or_default();
            let is_header = syntax.family() == Family::C && kind::is_header(source.name.as_ref());
            sources.len() == 1
                || is_header
                || extensions.iter().any(|own| own.eq_ignore_ascii_case(extension))
                || Syntax::for_extension(extension).is_some_and(|other| other.name == syntax.name)
        };
        let sources = Vec::from_iter(sources.iter().filter(is_code));
        let codes = Vec::from_iter(sources.iter().map(|source| lexer::code(&source.text, syntax)));
        let runs = reach::running(&Vec::from_iter(codes.iter().map(Vec::as_slice)), syntax, start);
        let files = sources.into_iter().zip(codes).zip(runs).map(|((source, code), runs)| File {
            source,
            functions: lexer::functions(&code, syntax),
            code,
            runs,
        });
        Self { syntax, files: files.collect() }
    }

    /// Where these words first stand together, however they are spaced.
    pub fn find(&self, words: &str) -> Option<Spot<'a>> {
        self.first(words, |_, _| true)
    }

    /// As [`Self::find`], but a lone name does not count where it is the program's own.
    pub fn find_borrowed(&self, words: &str) -> Option<Spot<'a>> {
        let wanted = lexer::code(words, self.syntax);
        let mut names =
            (0..).zip(&wanted).filter(|(_, token)| token.text != "." && token.text != "(");
        let name =
            names.next().filter(|(_, token)| token.kind == Kind::Name && names.next().is_none());
        self.first(words, |file, at| name.is_none_or(|(offset, _)| !self.is_own(file, at + offset)))
    }

    fn first(&self, words: &str, counts: impl Fn(&File, usize) -> bool) -> Option<Spot<'a>> {
        let wanted = lexer::code(words, self.syntax);
        // A header's name is one token in an #include, and several elsewhere.
        let is_header = |token: &Token| {
            token.in_directive
                && token.kind == Kind::Text
                && token.text.trim_matches(['<', '>', '"']) == words.trim_matches(['<', '>', '"'])
        };
        let is_same = |(own, word): (&Token, &Token)| {
            own.text == word.text
                || self.syntax.ignores_case() && own.text.eq_ignore_ascii_case(word.text)
        };
        self.files.iter().find_map(|file| {
            let fits = |at: usize| {
                let own = file.code.get(at..at + wanted.len()).filter(|own| !own.is_empty());
                own.is_some_and(|own| own.iter().zip(&wanted).all(is_same)) && counts(file, at)
            };
            let at = (0..file.code.len())
                .find(|&at| file.runs[at] && (fits(at) || is_header(&file.code[at])))?;
            Some((file.source, file.code[at].line))
        })
    }

    /// Whether the name at this place stands for something that the program itself defines.
    fn is_own(&self, file: &File, at: usize) -> bool {
        let (name, code) = (file.code[at].text, &file.code);
        let (before, after) = (text(code, at.wrapping_sub(1)), text(code, at + 1));
        let around = file.function_around(at);
        let is_defined = |is_wanted: &dyn Fn(&File, &Function) -> bool| {
            let has_it = |own: &File| {
                own.functions.iter().any(|one| one.name == name && is_wanted(own, one))
            };
            self.files.iter().any(has_it)
        };
        let is_bound_anywhere =
            || self.files.iter().any(|own| (0..own.code.len()).any(|at| binds(own, at, name)));
        if around.is_some_and(|function| function.name_at == at) {
            return true;
        }
        if [".", "->", "::", "?."].contains(&before) {
            let receiver = text(code, at.wrapping_sub(2));
            return match after {
                _ if ["self", "this"].contains(&receiver) || self.is_own_class(receiver) => {
                    is_defined(&|_, _| true) || is_bound_anywhere()
                }
                _ if is_library(receiver, file.source) => false,
                // Within its own `sort`, a `.sort(` is taken to be the library's.
                "(" => {
                    around.is_none_or(|function| function.name != name)
                        && is_defined(&|own, one| reach::is_method(&own.code, one))
                }
                _ => before != "::" && is_bound_anywhere(),
            };
        }
        // In Python a method hides no function.
        let hides = |own: &File, one: &Function| {
            !self.syntax.indents() || !matches!(text(&own.code, one.name_at + 2), "self" | "cls")
        };
        let is_macro = |own: &File| {
            own.code.windows(2).any(|pair| pair[0].text.ends_with("define") && pair[1].text == name)
        };
        let is_in_sight =
            |place| file.function_around(place).is_none_or(|own| own.whole.contains(&at));
        let is_variable = |place: usize| {
            binds(file, place, name)
                && text(code, place.wrapping_sub(1)) != "."
                && is_in_sight(place)
        };
        is_defined(&hides)
            || self.is_own_class(name)
            || self.files.iter().any(is_macro)
            || (after != "(" && (0..code.len()).any(is_variable))
    }

    /// A function that calls itself, directly or through others.
    pub fn recursion(&self, tracing: Tracing) -> Option<Spot<'a>> {
        let (mut calls, mut defined) = (HashMap::<&str, Vec<&str>>::new(), Vec::new());
        for File { source, code, functions, runs } in &self.files {
            for function in functions.iter().filter(|one| runs.get(one.body.start) == Some(&true)) {
                let is_overloaded =
                    |name: &str| functions.iter().filter(|other| other.name == name).count() > 1;
                let counts = |call: &lexer::Call| match (call.receiver, tracing) {
                    (None | Some("self" | "this"), Tracing::Certain) => !is_overloaded(call.name),
                    (None | Some("self" | "this"), Tracing::Possible) => true,
                    (Some(_), Tracing::Certain) => false,
                    // `left.size()` may well be this method, but `math.gcd()` is never the student's.
                    (Some(receiver), Tracing::Possible) => {
                        self.is_own_class(receiver)
                            || (reach::is_method(code, function) && !is_library(receiver, source))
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
        let mut pairs = self.files.iter().flat_map(|file| file.code.windows(2));
        name == "Self"
            || pairs.any(|pair| {
                ["class", "struct", "impl", "object"].contains(&pair[0].text)
                    && pair[1].text == name
            })
    }
}

fn text<'a>(code: &[Token<'a>], at: usize) -> &'a str {
    code.get(at).map_or("", |token| token.text)
}

/// Whether the token at this place makes `name` a variable or a parameter.
fn binds(file: &File, at: usize, name: &str) -> bool {
    const DECLARING: &str =
        "let var val const mut for int long short double float char bool boolean auto";
    let code = &file.code;
    if code[at].text != name {
        return false;
    }
    // In `a, min, b = …` and `int a, min;` the ends of the list tell.
    let is_listed = |comma: usize, other: usize| {
        text(code, comma) == "," && code.get(other).is_some_and(|token| token.kind == Kind::Name)
    };
    let (mut first, mut last) = (at, at);
    while is_listed(first.wrapping_sub(1), first.wrapping_sub(2)) {
        first -= 2;
    }
    while is_listed(last + 1, last + 2) {
        last += 2;
    }
    let (before, after) = (text(code, first.wrapping_sub(1)), text(code, last + 1));
    let follows_type = first > 0 && !code[first].starts_line && code[first - 1].kind == Kind::Name;
    let is_declared = follows_type || among(DECLARING, before);
    let is_parameter = file.functions.iter().any(|one| (one.name_at..one.body.start).contains(&at));
    match after {
        "=" | ":=" => {
            let is_alias = ["require", "import", name].contains(&text(code, last + 2));
            !is_alias && (last == at || before != "(")
        }
        "," | ";" | ")" | "[" | ":" | "in" | "of" if is_declared => true,
        "," | ")" | ":" | "int" => is_parameter && ["(", ",", "*", "&"].contains(&before),
        _ => before == "var",
    }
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
        let line = |language, text, words| {
            Code::of(&one(text), language, &[], &Start::default()).find(words).map(|(_, line)| line)
        };
        let python = "# sorted\nx = 'sorted'\nunsorted = f\"{sum(y)}\"\ny . sort ()\n";
        let lines =
            ["sorted", "sum", ".sort(", "#", "SUM"].map(|words| line("python", python, words));
        assert_eq!(lines, [None, Some(3), Some(4), None, None]);
        for words in ["string.h", "<string.h>"] {
            assert_eq!(line("c", "#include <string.h>\nint main() {}", words), Some(1));
        }
        assert_eq!(line("pascal", "begin\n  WriteLn(1)\nend.", "writeln"), Some(2));
    }

    #[test]
    fn recursion_may_be_mutual_and_a_namesake_is_none() {
        let start = Start { is_only_called: true, callers: "a depth size gcd pop".into() };
        let recurses = |text| {
            Code::of(&one(text), "python", &[], &start).recursion(Tracing::Possible).is_some()
        };
        assert!(recurses("def a(n):\n    return b(n)\ndef b(n):\n    return a(n - 1)\n"));
        assert!(recurses("class T:\n    def depth(self):\n        return self.left.depth()\n"));
        assert!(recurses("class T:\n    def size(self):\n        return self.next.size()\n"));
        assert!(!recurses("import math\ndef gcd(a, b):\n    return math.gcd(a, b)\n"));
        let wrapper = one("class S:\n    def pop(self):\n        return self.items.pop()\n");
        assert!(Code::of(&wrapper, "python", &[], &start).recursion(Tracing::Certain).is_none());
        assert!(!recurses("def sort(x):\n    x.sort()\ndef main():\n    sort([])\nmain()\n"));
    }

    #[test]
    fn a_name_of_the_programs_own_is_not_the_forbidden_one() {
        let start = Start { is_only_called: true, callers: "f()".into() };
        for (language, words, is_used, source) in [
            ("python", "min", false, "def f(x):\n    min = x[0]\n    return min\n"),
            ("python", "min", false, "def f(x):\n    min, max = x\n    return min\n"),
            ("python", "min", false, "def f(min, x):\n    return min\n"),
            ("python", "min", false, "def f(x):\n    for min in x: pass\n    return min\n"),
            ("python", "min", false, "def min(a, b): return a\ndef f(x): return min(*x)\n"),
            (
                "python",
                "min",
                false,
                "class B:\n    def f(self):\n        self.min = 0\n        return self.min\n",
            ),
            ("python", "sort", false, "class B:\n    def sort(self): pass\ndef f(b): b.sort()\n"),
            (
                "python",
                "min",
                true,
                "def g():\n    min = 1\ndef f(x):\n    return reduce(min, x)\n",
            ),
            ("python", "min", true, "def f(x):\n    return reduce(g, min, start=1)\n"),
            ("python", "min", true, "min = min\ndef f(x): return min(x)\n"),
            ("python", "min", true, "class B:\n    def min(self): pass\ndef f(x): return min(x)\n"),
            ("python", "sort", true, "def sort(x): x.sort()\ndef f(x): sort(x)\n"),
            ("python", ".sort(", true, "def f(sort): sort.sort()\n"),
            ("python", "sqrt", true, "from math import floor, sqrt\n"),
            ("python", "for", true, "def f(x): return [y for y in x]\n"),
            ("c", "min", false, "int f(int *x) { int max, min; min = *x; return min; }"),
            ("c", "min", false, "#define min(a, b) a\nint f(int x) { return min(x, 1); }"),
            ("cpp", "min", true, "int f(int x) { int min = std::min(x, 1); return min; }"),
            ("cpp", "vector", true, "int f(const vector<int> &x) { return 0; }"),
            ("java", "min", false, "class A { int f(int[] x) { int min = x[0]; return min; } }"),
            (
                "java",
                "min",
                true,
                "class A { int f(int x) { int min = Math.min(x, 1); return min; } }",
            ),
            ("java", "ArrayList", true, "class A { int f() { var x = new ArrayList<>(); } }"),
            ("javascript", "fs", true, "const fs = require('fs');"),
        ] {
            let found =
                Code::of(&one(source), language, &[], &start).find_borrowed(words).is_some();
            assert_eq!(found, is_used, "{source}");
        }
    }

    #[test]
    fn only_code_that_is_led_to_counts() {
        for (language, callers, is_found, source) in [
            ("python", "f()", false, "def f(): pass\ndef old(): return old() + x\n"),
            ("python", "f()", false, "def f(): x\ndef f(): pass\n"),
            (
                "python",
                "f()",
                false,
                "def f(): pass\ndef t(): x\nif __name__ == '__main__':\n    t(x)\nprint(x)\n",
            ),
            ("python", "f()", true, "def f(): return map(g, [])\ndef g(): x\n"),
            ("python", "A()", true, "class A:\n    def __init__(self): x\n"),
            ("python", "", true, "def t(): x\nif __name__ == '__main__':\n    t()\n"),
            ("c", "", false, "int old(void);\nint main() {}\nint old(void) { return x; }"),
            ("c", "", true, "int cmp() { return x; }\nint main() { qsort(0, cmp); }"),
            ("c", "int main() { f(); }", false, "int f() {}\nint main() { return x; }"),
            ("java", "", true, "class A { public String toString() { return x; } }"),
            ("rust", "", true, "fn main() { x }"),
        ] {
            let start = Start { is_only_called: !callers.is_empty(), callers: callers.into() };
            let found = Code::of(&one(source), language, &[], &start).find("x").is_some();
            assert_eq!(found, is_found, "{source}");
        }
    }
}
