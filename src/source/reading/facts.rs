//! What one source file says of itself. Each is read once, however many candidates there are.

use std::collections::{BTreeSet, HashSet};

use crate::source::language::Language;
use crate::source::lexer::{self, Function, Kind, Syntax, Token};
use crate::source::scan::{self, Include, JavaFile};

/// Languages whose programs are put together in the same way.
#[derive(Clone, Copy, PartialEq)]
pub enum Family {
    C,
    Java,
    Go,
    /// The compiler is given every source, and one of them has the entry point.
    Linked,
    Rust,
    Python,
    /// Any file can be started.
    Script,
}

impl Family {
    pub fn of(language: &Language) -> Self {
        match &*language.name {
            "c" | "cpp" => Self::C,
            "java" => Self::Java,
            "go" => Self::Go,
            "rust" => Self::Rust,
            "python" | "pypy" => Self::Python,
            _ if language.entry_words.is_empty() => Self::Script,
            _ => Self::Linked,
        }
    }

    pub fn is_linked(self) -> bool {
        matches!(self, Self::C | Self::Java | Self::Go | Self::Linked)
    }
}

/// Among [`Facts::defines`], an entry point of which a program can have only one.
pub const MAIN: &str = "main";
const FRAMEWORKS: &str = "unittest pytest junit testng gtest catch catch2 catch_amalgamated \
                          doctest unity criterion cmocka CUnit jest mocha chai vitest";
const READERS: &str = "input stdin scanf cin getchar Scanner BufferedReader readLine readln";

#[derive(Default)]
pub struct Facts {
    /// It has an entry point or, in a script, a statement that does something.
    pub starts: bool,
    /// No other file of the program may define any of these.
    pub defines: Vec<String>,
    /// The names of its functions or types, and those that it may need from other files.
    pub offers: Vec<String>,
    pub wants: BTreeSet<String>,
    pub includes: Vec<Include>,
    pub imports: HashSet<String>,
    pub imports_relatively: bool,
    pub java: JavaFile,
    /// It uses a test framework, and reads no input.
    pub is_test: bool,
    /// Something outside its comments is not ASCII.
    pub has_foreign_text: bool,
    /// Words that could be names of files, and those of them that it turns into standard input.
    pub file_names: HashSet<String>,
    pub redirects: HashSet<String>,
    /// Whatever outside its comments could name another source.
    pub words: HashSet<String>,
}

impl Facts {
    pub fn read(source: &str, language: &Language) -> Self {
        let (family, syntax) = (Family::of(language), Syntax::of(&language.name));
        let code = lexer::code(source, syntax);
        let mut facts = Self {
            includes: scan::includes(&code),
            imports: scan::imports(source, &code).into_iter().map(str::to_owned).collect(),
            has_foreign_text: code.iter().any(|token| !token.text.is_ascii()),
            words: words(source, &code),
            ..Self::default()
        };
        match family {
            Family::Java => facts.read_java(&code),
            Family::Python => facts.read_python(&code),
            Family::Script => facts.starts = !code.is_empty(),
            _ => facts.read_functions(&code, language),
        }
        facts.read_file_names(source);
        let reads_input =
            code.iter().any(|token| READERS.split(' ').any(|word| word == token.text));
        facts.is_test = facts.uses_framework(family) && !reads_input;
        facts
    }

    fn uses_framework(&self, family: Family) -> bool {
        let mut names = FRAMEWORKS.split_whitespace();
        if family != Family::C {
            // Python's `doctest` is called from ordinary programs.
            return names
                .any(|name| !["doctest", "catch"].contains(&name) && self.imports.contains(name));
        }
        let first_word =
            |include: &Include| include.path.split(['/', '.']).next().map(str::to_owned);
        let included: HashSet<String> = self.includes.iter().filter_map(first_word).collect();
        names.any(|name| included.contains(name))
    }

    fn read_java(&mut self, code: &[Token]) {
        self.java = scan::java(code);
        self.starts = self.java.is_compact || !self.java.main_classes.is_empty();
        if !self.java.is_compact {
            self.offers = self.java.types.clone();
        }
        let qualified = |name: &String| format!("{}{name}", self.java.package);
        self.defines = self.offers.iter().map(qualified).collect();
        self.wants = names(code);
    }

    fn read_python(&mut self, code: &[Token]) {
        let is_relative = |pair: &[Token]| pair[0].text == "from" && pair[1].text.starts_with('.');
        self.imports_relatively = code.windows(2).any(is_relative);
        let acts = |statement: &[Token]| match statement[0].text {
            "import" | "from" | "def" | "async" | "class" | "@" => false,
            _ => statement.iter().any(|token| token.text == "(" || token.text == "print"),
        };
        let mut statements = code.chunk_by(|_, next| {
            !(next.starts_line && next.column == 0 && (next.is_word() || next.text == "@"))
        });
        self.starts = statements.any(acts);
    }

    fn read_functions(&mut self, code: &[Token], language: &Language) {
        let entry = scan::find_words(code, &language.entry_words);
        let is_certain = certainly_compiled(code);
        let depths = depths(code);
        self.starts = entry.is_some();
        let functions = lexer::functions(code, Syntax::of(&language.name));
        let is_c = Family::of(language) == Family::C;
        for function in &functions {
            self.offers.push(function.name.to_owned());
            if depths[function.name_at] == 0 && is_certain[function.name_at] {
                self.defines.extend(signature(code, function));
            }
        }
        if is_c {
            let is_call = |pair: &&[Token]| pair[0].kind == Kind::Name && pair[1].text == "(";
            self.wants =
                code.windows(2).filter(is_call).map(|pair| pair[0].text.to_owned()).collect();
            // A call or a method of that name is no entry point.
            let mut mains = code
                .windows(2)
                .zip(&depths)
                .filter(|(pair, _)| pair[0].text == MAIN && pair[1].text == "(");
            self.starts &= language.entry_words != "main (" || mains.any(|(_, &depth)| depth == 0);
        } else {
            let declares =
                |pair: &&[Token]| ["type", "class", "object", "interface"].contains(&pair[0].text);
            self.offers
                .extend(code.windows(2).filter(declares).map(|pair| pair[1].text.to_owned()));
            self.wants = names(code);
        }
        if self.starts && entry.is_some_and(|at| is_certain[at]) {
            self.defines.push(MAIN.to_owned());
        }
        self.wants.remove(MAIN);
    }

    fn read_file_names(&mut self, source: &str) {
        for line in source.lines() {
            let redirects = ["stdin =", "stdin=", "stdin)", "stdin )", "setIn", "rdbuf"];
            let is_redirect = redirects.iter().any(|sign| line.contains(sign));
            for word in file_words(line).filter(|word| word.contains('.')) {
                self.file_names.insert(word.to_owned());
                self.redirects.extend(is_redirect.then(|| word.to_owned()));
            }
        }
    }
}

/// The pieces of a text that a plain file name could be.
pub fn file_words(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && !"._-".contains(c))
}

fn names(code: &[Token]) -> BTreeSet<String> {
    let names: BTreeSet<&str> =
        code.iter().filter(|token| token.kind == Kind::Name).map(|token| token.text).collect();
    names.into_iter().map(str::to_owned).collect()
}

/// `./list.utils.js` gives `list`, `utils` and `js`, and also `list.utils`.
fn words(source: &str, code: &[Token]) -> HashSet<String> {
    let mut words = HashSet::new();
    for touching in code.chunk_by(|token, next| token.end() == next.start) {
        let text = &source[touching[0].start..touching[touching.len() - 1].end()];
        for name in text.split(|c: char| !c.is_alphanumeric() && !"_-.".contains(c)) {
            words.extend(name.split(['-', '.']).chain([name]));
            words.extend(name.rsplit_once('.').map(|(stem, _)| stem));
        }
    }
    words.into_iter().map(str::to_owned).collect()
}

/// `None` for a function that several files may each define.
fn signature(code: &[Token], function: &Function) -> Option<String> {
    let header = code.get(function.whole.start..function.body.start)?;
    let is_local = |token: &Token| {
        ["static", "inline", "template", "constexpr", "private"].contains(&token.text)
    };
    let is_shared = !header.iter().any(is_local) && ![MAIN, "init"].contains(&function.name);
    is_shared.then(|| Vec::from_iter(header.iter().map(|token| token.text)).join(" "))
}

/// For each token, whether it lies outside every `#if`.
fn certainly_compiled(code: &[Token]) -> Vec<bool> {
    let mut open = 0usize;
    let step = |token: &Token| {
        if token.kind == Kind::Directive {
            match token.text.trim_start_matches(['#', ' ', '\t']) {
                "if" | "ifdef" | "ifndef" => open += 1,
                "endif" => open = open.saturating_sub(1),
                _ => {}
            }
        }
        open == 0
    };
    code.iter().map(step).collect()
}

/// For each token, how many braces are open before it.
pub fn depths(code: &[Token]) -> Vec<usize> {
    let mut open = 0usize;
    let step = |token: &Token| {
        let before = open;
        match token.text {
            "{" if !token.in_directive => open += 1,
            "}" if !token.in_directive => open = open.saturating_sub(1),
            _ => {}
        }
        before
    };
    code.iter().map(step).collect()
}
