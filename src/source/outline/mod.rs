//! What one source says of itself. This is the only reading of a source for its ties to others.

mod java;

use std::collections::{BTreeSet, HashSet};

pub use java::JavaFile;

use super::lexer::{self, Family, Function, Kind, Syntax, Token};
use crate::base::text::among;

/// Among [`Outline::defines`], an entry point of which a program can have only one.
pub const MAIN: &str = "main";

const FRAMEWORKS: &str = "unittest pytest junit testng gtest catch catch2 catch_amalgamated \
    doctest unity criterion cmocka CUnit jest mocha chai vitest";
const READERS: &str = "input stdin scanf cin getchar Scanner BufferedReader readLine readln";

#[derive(Default)]
pub struct Outline {
    /// It has an entry point or, in a script, a statement that does something.
    pub starts: bool,
    /// No other file of the program may define any of these.
    pub defines: Vec<String>,
    /// The names of its functions or types, and those that it may need from other files.
    pub offers: BTreeSet<String>,
    pub wants: BTreeSet<String>,
    /// Each path, and whether it is written `<so>`.
    pub includes: Vec<(String, bool)>,
    /// The words of the lines that bring in other files.
    pub imports: BTreeSet<String>,
    /// What in those lines or in a string could be a path, such as `src.till` or `./a.txt`.
    pub paths: BTreeSet<String>,
    /// Whatever outside its comments could name another file.
    pub words: BTreeSet<String>,
    /// The words of the lines that turn a file into standard input.
    pub redirects: HashSet<String>,
    pub imports_relatively: bool,
    pub java: JavaFile,
    /// It uses a test framework, and reads no input.
    pub is_test: bool,
    /// Something outside its comments is not ASCII.
    pub has_foreign_text: bool,
}

impl Outline {
    pub fn read(source: &str, syntax: &Syntax, entry_words: &str) -> Self {
        let (code, family) = (lexer::code(source, syntax), syntax.family_with(entry_words));
        let mut outline = Self::default();
        for line in code.chunk_by(|_, next| !next.starts_line) {
            outline.read_line(source, line, syntax);
        }
        let functions = lexer::functions(&code, syntax);
        outline.offers = functions.iter().map(|function| function.name.to_owned()).collect();
        // In C, only a call shows a need. A header declares much that no program uses.
        let is_wanted = |(pair, depth): &(&[Token], usize)| {
            let is_call = pair[1].text == "(" && (*depth > 0 || pair[0].in_directive);
            pair[0].kind == Kind::Name && (family != Family::C || is_call)
        };
        let wanted = code.windows(2).zip(depths(&code)).filter(is_wanted);
        outline.wants = wanted.map(|(pair, _)| pair[0].text.into()).collect();
        outline.wants.remove(MAIN);
        match family {
            Family::Java => outline.read_java(&code),
            Family::Python => outline.starts = python_acts(&code),
            Family::Script => outline.starts = !code.is_empty(),
            _ if syntax.has_modules() => outline.read_definitions(&code, &[], family, entry_words),
            _ => outline.read_definitions(&code, &functions, family, entry_words),
        }
        let headers = outline.includes.iter().flat_map(|(path, _)| path.split(['/', '.']).next());
        // Python's `doctest` is called from ordinary programs.
        let modules =
            outline.imports.iter().map(|word| &**word).filter(|word| !among("doctest catch", word));
        outline.is_test = headers.chain(modules).any(|name| among(FRAMEWORKS, name))
            && !READERS.split(' ').any(|word| code.iter().any(|token| token.text == word));
        outline.has_foreign_text = code.iter().any(|token| !token.text.is_ascii());
        outline
    }

    /// Whether it can name the types of a Java package. Other sources all have the empty one.
    pub fn sees(&self, package: &str) -> bool {
        let is_named = || {
            self.words
                .range(package.to_owned()..)
                .next()
                .is_some_and(|word| word.starts_with(package))
        };
        package == self.java.package || (!package.is_empty() && is_named())
    }

    fn read_line(&mut self, source: &str, line: &[Token], syntax: &Syntax) {
        let text_of = |tokens: &[Token]| &source[tokens[0].start..tokens[tokens.len() - 1].end()];
        if let [directive, path, ..] = line {
            if directive.kind == Kind::Directive && directive.text.ends_with("include") {
                let name = path.text.trim_matches(['"', '<', '>']);
                return self.includes.push((name.to_owned(), path.text.starts_with('<')));
            }
            self.imports_relatively |= directive.text == "from" && path.text.starts_with('.');
        }
        let is_import = among(syntax.imports, line[0].text)
            || line.iter().any(|token| token.is_word() && among(syntax.imports, token.text));
        let redirects = ["stdin =", "stdin=", "stdin)", "stdin )", "setIn", "rdbuf"];
        let is_redirect = redirects.iter().any(|sign| text_of(line).contains(sign));
        for touching in line.chunk_by(|token, next| token.end() == next.start) {
            let is_text = touching.iter().any(|token| token.kind == Kind::Text);
            for path in paths(text_of(touching)) {
                self.paths.extend((is_import || is_text).then(|| path.to_owned()));
                for name in path.split('/') {
                    // `list.utils.js` gives `list`, `utils` and `js`, and also `list.utils`.
                    let stem = name.rsplit_once('.').map(|(stem, _)| stem);
                    for word in
                        name.split('.').chain([name]).chain(stem).filter(|word| !word.is_empty())
                    {
                        self.words.extend((!self.words.contains(word)).then(|| word.to_owned()));
                        self.imports.extend(is_import.then(|| word.to_owned()));
                        self.redirects.extend(is_redirect.then(|| word.to_owned()));
                    }
                }
            }
        }
    }

    fn read_java(&mut self, code: &[Token]) {
        self.java = JavaFile::read(code);
        self.starts = self.java.is_compact || !self.java.main_classes.is_empty();
        self.offers = self.java.types.iter().filter(|_| !self.java.is_compact).cloned().collect();
        self.defines = self.offers.iter().map(|name| self.java.package.clone() + name).collect();
    }

    fn read_definitions(
        &mut self,
        code: &[Token],
        functions: &[Function],
        family: Family,
        entry_words: &str,
    ) {
        let (is_certain, depths) = (certainly_compiled(code), depths(code));
        let outermost = |at: usize| depths[at] == 0;
        let shared =
            functions.iter().filter(|own| outermost(own.name_at) && is_certain[own.name_at]);
        self.defines.extend(shared.filter_map(|function| signature(code, function)));
        let declares = |pair: &&[Token]| {
            family != Family::C && among("type class object interface", pair[0].text)
        };
        self.offers.extend(code.windows(2).filter(declares).map(|pair| pair[1].text.to_owned()));
        let words = lexer::code(entry_words, Syntax::of(""));
        let is_entry = |&at: &usize| {
            let same = words.iter().zip(&code[at..]).filter(|(a, b)| a.text == b.text).count();
            // In C, a call or a method of that name is no entry point.
            same == words.len() && (family != Family::C || outermost(at))
        };
        let entry = (0..code.len()).find(is_entry);
        self.starts = entry.is_some();
        self.defines.extend(entry.filter(|&at| is_certain[at]).map(|_| MAIN.to_owned()));
    }
}

/// The pieces of a text that a plain path could be.
pub fn paths(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && !"._-/".contains(c))
        .filter(|path| !path.is_empty())
}

fn python_acts(code: &[Token]) -> bool {
    let acts = |statement: &[Token]| {
        !among("import from def async class @", statement[0].text)
            && statement.iter().any(|token| token.text == "(" || token.text == "print")
    };
    let opens =
        |next: &Token| next.starts_line && next.column == 0 && (next.is_word() || next.text == "@");
    code.chunk_by(|_, next| !opens(next)).any(acts)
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
pub fn certainly_compiled(code: &[Token]) -> Vec<bool> {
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
