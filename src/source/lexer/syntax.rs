//! How each language is written, from the `syntax` of its row in `builtin.toml`.

use std::sync::LazyLock;

use serde::Deserialize;
use serde_json::{Map, Value};

/// The rows of the built-in languages.
pub static ROWS: LazyLock<Map<String, Value>> = LazyLock::new(|| {
    toml::from_str(include_str!("../language/builtin.toml")).expect("a fixed table")
});

/// Its lists of words have spaces between them. What a row leaves out is much as in C.
#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Syntax {
    /// The built-in language, or `other`.
    pub name: &'static str,
    /// Without it, `entry_words` tell a linked language from a script.
    family: Option<Family>,
    pub entry_words: &'static str,
    pub headers: &'static str,
    /// Another language, whose sources its compiler takes too.
    pub links: &'static str,
    /// Its compiler reads no other encoding.
    pub needs_utf8: bool,
    pub crlf: Crlf,
    /// A line end does not end a statement.
    pub has_semicolons: bool,
    /// A call may be written `f<T>(x)`.
    pub(super) has_type_arguments: bool,
    /// A line with one of these words brings in other files.
    pub imports: &'static str,
    /// The stem of a file that is imported by its folder's name.
    pub package_file: &'static str,
    pub(super) keywords: &'static str,
    /// Operators of several characters, besides those that all languages share.
    pub(super) signs: &'static str,
    /// What a name may hold after its first character, besides letters, digits and `_`.
    pub(super) name_signs: &'static str,
    pub(super) line_comment: &'static str,
    /// What opens and closes each kind.
    pub(super) block_comments: Vec<[&'static str; 2]>,
    pub(super) comments_nest: bool,
    /// Where one opener begins another, the longer comes first.
    pub(super) quotes: Vec<Quote>,
    pub(super) quirk: Quirk,
    /// The keyword that defines a function, if there is one.
    pub(super) defines: Option<&'static str>,
    /// Whether `name(…) {` defines a function.
    pub(super) has_declarators: bool,
}

/// Languages whose programs are put together in the same way.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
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
    pub fn is_linked(self) -> bool {
        matches!(self, Self::C | Self::Java | Self::Go | Self::Linked)
    }

    /// Whether a program starts at the top of its file.
    pub fn is_script(self) -> bool {
        matches!(self, Self::Python | Self::Script)
    }
}

/// What a compiler makes of the line ends of Windows.
#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Crlf {
    Ignored,
    /// They stay in a string of several lines.
    Kept,
    Refused,
}

/// What a language does that the rest of its row cannot say.
#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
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
    /// `run { … }` is a call, and `fun f() = …` a definition.
    Kotlin,
    /// A body runs to its `end`, and a call needs no brackets.
    Ruby,
    /// As Ruby, and letter case does not matter.
    Pascal,
    /// A function is its equations, as they are laid out.
    Haskell,
    /// A function is a value, whose body needs no braces.
    R,
    /// Here-documents, `#` inside a word, and calls without brackets.
    Shell,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(from = "&'static str")]
pub(super) struct Quote {
    pub open: &'static str,
    pub close: &'static str,
    pub has_escapes: bool,
    pub spans_lines: bool,
    /// What opens and closes code inside the string.
    pub hole: Option<(&'static str, u8)>,
}

/// Reads the opener, and then any of `long`, `raw` and what opens a hole.
impl From<&'static str> for Quote {
    fn from(written: &'static str) -> Self {
        let open = written.split(' ').next().unwrap_or(written);
        let hole = written.split(' ').find(|word| word.ends_with(['{', '(']));
        Self {
            open,
            close: open.trim_start_matches(['$', '@']),
            has_escapes: !written.contains("raw"),
            spans_lines: written.contains("long"),
            hole: hole.map(|open| (open, if open.ends_with('{') { b'}' } else { b')' })),
        }
    }
}

impl Default for Syntax {
    fn default() -> Self {
        Self {
            name: "other",
            family: None,
            entry_words: "",
            headers: "",
            links: "",
            needs_utf8: false,
            crlf: Crlf::Refused,
            has_semicolons: false,
            has_type_arguments: false,
            imports: "import require include use source",
            package_file: "",
            keywords: "break case catch char class const continue default do double else enum \
                false float for foreach if int long new private public return static struct \
                switch this throw true try using void while",
            signs: "++ -- :: =>",
            name_signs: "$",
            line_comment: "//",
            block_comments: vec![["/*", "*/"]],
            comments_nest: false,
            quotes: vec!["\"".into(), "'".into()],
            quirk: Quirk::None,
            defines: None,
            has_declarators: true,
        }
    }
}

static OTHER: LazyLock<Syntax> = LazyLock::new(Syntax::default);

static ALL: LazyLock<Vec<Syntax>> = LazyLock::new(|| {
    let read = |(name, row): (&'static String, &'static Value)| {
        let syntax = Syntax::deserialize(row.get("syntax")?).expect("a fixed table");
        Some(Syntax { name, entry_words: row["entry_words"].as_str().unwrap_or(""), ..syntax })
    };
    ROWS.iter().filter_map(read).collect()
});

/// The name of the row that has `word` in its list `key`.
fn row_listing(key: &str, word: &str) -> Option<&'static str> {
    let has_it =
        |row: &Value| row[key].as_array().is_some_and(|all| all.iter().any(|own| own == word));
    ROWS.iter().find(|(_, row)| has_it(row)).map(|(name, _)| &**name)
}

impl Syntax {
    #[cfg(any(test, fuzzing))]
    pub fn all() -> &'static [Self] {
        &ALL
    }

    /// The syntax of a language by its name in the settings. An unknown one is read like C.
    pub fn of(language: &str) -> &'static Self {
        let name = ROWS.get(language).and_then(|row| row["like"].as_str()).unwrap_or(language);
        ALL.iter().find(|syntax| syntax.name == name).unwrap_or(&OTHER)
    }

    /// The syntax of the built-in language whose sources or headers have this extension.
    pub fn for_extension(extension: &str) -> Option<&'static Self> {
        row_listing("extensions", extension).map(Self::of).or_else(|| Self::of_header(extension))
    }

    /// The syntax of the built-in language that a `#!` line names, in any version.
    pub fn for_interpreter(line: &str) -> Option<&'static Self> {
        let mut words = line.strip_prefix("#!")?.split_whitespace();
        words.find_map(|word| {
            let name = word.rsplit('/').next()?.trim_end_matches(|c: char| !c.is_alphabetic());
            row_listing("interpreters", name).map(Self::of)
        })
    }

    /// What Kattis packages call the built-in languages that take a file with this extension.
    pub fn codes_for(extension: &str) -> Vec<&'static str> {
        let by_header =
            Self::of_header(extension).into_iter().flat_map(|own| [own.links, own.name]);
        let names = row_listing("extensions", extension).into_iter().chain(by_header);
        names.map(|name| ROWS[name]["fixed"]["code"].as_str().unwrap_or(name)).collect()
    }

    pub fn of_header(extension: &str) -> Option<&'static Self> {
        ALL.iter().find(|syntax| crate::base::text::among(syntax.headers, extension))
    }

    pub fn family(&self) -> Family {
        self.family_with(self.entry_words)
    }

    /// A settings file may give a language other `entry_words`.
    pub fn family_with(&self, entry_words: &str) -> Family {
        self.family.unwrap_or(if entry_words.is_empty() { Family::Script } else { Family::Linked })
    }

    /// The function at which a program starts, unless it is a script.
    pub fn entry_point(&self) -> Option<&'static str> {
        self.entry_words.split(' ').rev().nth(1)
    }

    pub fn ignores_case(&self) -> bool {
        self.quirk == Quirk::Pascal
    }

    /// Whether each file keeps its functions to itself, though all are linked.
    pub fn has_modules(&self) -> bool {
        self.quirk == Quirk::Haskell
    }

    /// Whether blocks are made by indentation.
    pub fn indents(&self) -> bool {
        self.quirk == Quirk::Python
    }
}
