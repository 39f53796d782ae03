//! The table: how each language writes comments, strings, names and functions.

pub struct Syntax {
    /// The built-in language, or `other`. PyPy is `python`.
    pub name: &'static str,
    /// The extensions of its sources and headers.
    extensions: &'static str,
    pub(super) keywords: &'static str,
    /// Operators of several characters, besides those that all languages share.
    pub(super) signs: &'static [&'static str],
    /// What a name may hold after its first character, besides letters, digits and `_`.
    pub(super) name_signs: &'static str,
    pub(super) line_comment: &'static str,
    pub(super) block_comments: BlockComments,
    /// Where one opener begins another, the longer comes first.
    pub(super) quotes: &'static [Quote],
    pub(super) quirk: Quirk,
    /// The keyword that defines a function, if there is one.
    pub(super) defines: Option<&'static str>,
    /// Whether `name(…) {` defines a function.
    pub(super) has_declarators: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum BlockComments {
    None,
    Flat,
    Nested,
}

/// What a language does that the rest of its row cannot say.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Quirk {
    None,
    /// Preprocessor lines, `R"x(…)x"` and `1'000`.
    C,
    /// `r#"…"#` and lifetimes.
    Rust,
    /// Letters before a quote, and blocks by indentation.
    Python,
    /// Regular expressions between slashes.
    JavaScript,
    /// Here-documents, `#` inside a word, and calls without brackets.
    Shell,
}

#[derive(Clone, Copy)]
pub(super) struct Quote {
    pub open: &'static str,
    pub close: &'static str,
    pub has_escapes: bool,
    pub spans_lines: bool,
    /// What opens and closes code inside the string.
    pub hole: Option<(&'static str, u8)>,
}

impl Quote {
    const fn new(mark: &'static str) -> Self {
        Self { open: mark, close: mark, has_escapes: true, spans_lines: false, hole: None }
    }

    const fn long(self) -> Self {
        Self { spans_lines: true, ..self }
    }

    const fn raw(self) -> Self {
        Self { has_escapes: false, ..self }
    }

    pub const fn with_hole(self, open: &'static str, close: u8) -> Self {
        Self { hole: Some((open, close)), ..self }
    }
}

const SINGLE: Quote = Quote::new("'");
const DOUBLE: Quote = Quote::new("\"");
const TRIPLE: Quote = Quote::new("\"\"\"").long();
const BACKTICK: Quote = Quote::new("`").long();

const C_LIKE: Syntax = Syntax {
    name: "other",
    extensions: "",
    keywords: "break case catch char class const continue default do double else enum false \
        float for foreach if int long new private public return static struct switch this throw \
        true try using void while",
    signs: &["++", "--", "::", "=>"],
    name_signs: "$",
    line_comment: "//",
    block_comments: BlockComments::Flat,
    quotes: &[DOUBLE, SINGLE],
    quirk: Quirk::None,
    defines: None,
    has_declarators: true,
};

static LANGUAGES: [Syntax; 9] = [
    Syntax {
        name: "c",
        extensions: "c",
        keywords: "_Bool auto bool break case char const continue default do double else enum \
            extern false float for goto if inline int long register restrict return short signed \
            sizeof static struct switch true typedef union unsigned void volatile while",
        signs: &["++", "--", "..."],
        quirk: Quirk::C,
        ..C_LIKE
    },
    Syntax {
        name: "cpp",
        extensions: "cpp cc cxx c++ C h hh hpp hxx",
        keywords: "alignof and auto bool break case catch char class const constexpr continue \
            decltype default delete do double else enum explicit extern false float for friend \
            goto if inline int long mutable namespace new noexcept not nullptr operator or \
            private protected public register return short signed sizeof static static_assert \
            struct switch template this throw true try typedef typename union unsigned using \
            virtual void volatile while",
        signs: &["++", "--", "...", "::", "<=>"],
        quirk: Quirk::C,
        ..C_LIKE
    },
    Syntax {
        name: "java",
        extensions: "java",
        keywords: "abstract assert boolean break byte case catch char class continue default do \
            double else enum extends false final finally float for if implements import \
            instanceof int interface long native new null package private protected public \
            return short static super switch synchronized this throw throws transient true try \
            void volatile while",
        signs: &["++", "--", "...", "::", ">>>"],
        quotes: &[TRIPLE, DOUBLE, SINGLE],
        ..C_LIKE
    },
    Syntax {
        name: "kotlin",
        extensions: "kt kts",
        keywords: "as break catch class continue do else false finally for fun if import in \
            interface is null object override package private return super this throw true try \
            typealias val var when while",
        signs: &["++", "--", "..", "::", "?.", "?:", "===", "!=="],
        block_comments: BlockComments::Nested,
        quotes: &[TRIPLE.raw().with_hole("${", b'}'), DOUBLE.with_hole("${", b'}'), SINGLE],
        defines: Some("fun"),
        has_declarators: false,
        ..C_LIKE
    },
    Syntax {
        name: "python",
        extensions: "py py3 pypy",
        keywords: "False None True and as assert async await break class continue def del elif \
            else except finally for from global if import in is lambda nonlocal not or pass \
            raise return try while with yield",
        signs: &["**", "//", "**=", "//=", ":=", "..."],
        name_signs: "",
        line_comment: "#",
        block_comments: BlockComments::None,
        quotes: &[TRIPLE, Quote::new("'''").long(), DOUBLE, SINGLE],
        quirk: Quirk::Python,
        defines: Some("def"),
        has_declarators: false,
    },
    Syntax {
        name: "rust",
        extensions: "rs",
        keywords: "as async await break const continue crate dyn else enum extern false fn for \
            if impl in let loop match mod move mut pub ref return static struct super trait true \
            type unsafe use where while",
        signs: &["::", "=>", "..", "..="],
        name_signs: "",
        block_comments: BlockComments::Nested,
        quotes: &[DOUBLE.long(), SINGLE],
        quirk: Quirk::Rust,
        defines: Some("fn"),
        has_declarators: false,
        ..C_LIKE
    },
    Syntax {
        name: "go",
        extensions: "go",
        keywords: "break case chan const continue default defer else fallthrough for func go \
            goto if import interface map package range return select struct switch type var",
        signs: &["++", "--", ":=", "...", "<-"],
        quotes: &[DOUBLE, SINGLE, BACKTICK.raw()],
        defines: Some("func"),
        has_declarators: false,
        ..C_LIKE
    },
    Syntax {
        name: "javascript",
        extensions: "js mjs cjs",
        keywords: "async await break case catch class const continue default delete do else \
            export extends false finally for function if import in instanceof let new null of \
            return static super switch this throw true try typeof var void while with yield",
        signs: &["++", "--", "=>", "===", "!==", "...", "**", "?.", "??", ">>>"],
        quotes: &[DOUBLE, SINGLE, BACKTICK.with_hole("${", b'}')],
        quirk: Quirk::JavaScript,
        defines: Some("function"),
        ..C_LIKE
    },
    Syntax {
        name: "shell",
        extensions: "sh bash",
        keywords: "case do done elif else esac fi for function if in select then time until while",
        signs: &["++", "--", ";;", "<<<"],
        name_signs: "-",
        line_comment: "#",
        block_comments: BlockComments::None,
        quotes: &[
            DOUBLE.long().with_hole("$(", b')'),
            SINGLE.long().raw(),
            Quote { open: "$'", ..SINGLE.long() },
        ],
        quirk: Quirk::Shell,
        defines: Some("function"),
        has_declarators: true,
    },
];

impl Syntax {
    /// The syntax of a language by its name in the settings. An unknown one is read like C.
    pub fn of(language: &str) -> &'static Self {
        let name = if language == "pypy" { "python" } else { language };
        let known = LANGUAGES.iter().find(|syntax| syntax.name == name);
        known.unwrap_or(&C_LIKE)
    }

    /// The syntax of the built-in language whose sources or headers have this extension.
    pub fn for_extension(extension: &str) -> Option<&'static Self> {
        let has_it = |syntax: &&Syntax| syntax.extensions.split(' ').any(|own| own == extension);
        LANGUAGES.iter().find(has_it)
    }

    /// Whether blocks are made by indentation.
    pub fn indents(&self) -> bool {
        self.quirk == Quirk::Python
    }
}
