//! Source code as tokens, in every built-in language, and the functions that it defines.
//!
//! Nothing here needs the code to compile. Any text gives tokens, in time linear in its length.

mod braceless;
mod calls;
mod functions;
mod lengths;
mod scan;
mod syntax;
#[cfg(test)]
mod tests;

pub use calls::{Call, calls};
pub use functions::{Function, functions};
pub(super) use syntax::ROWS;
pub use syntax::{Crlf, Family, Syntax};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Name,
    /// A word that the language reserves. Library names such as `print` are not.
    Keyword,
    Number,
    /// A string, character, regular expression or header name, with its quotes. Code inside a
    /// string, as in `f"{x}"`, has tokens of its own between the pieces of text.
    Text,
    /// An operator, a bracket, or any character that is nothing else.
    Sign,
    /// The `#include` or `# define` that opens a preprocessor line.
    Directive,
    /// A comment, or the lines that `#if 0` turns off.
    Comment,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    /// The offset of its first byte in the source.
    pub start: usize,
    /// The line on which it starts, from 1.
    pub line: usize,
    /// How many bytes stand before it on that line.
    pub column: usize,
    /// Whether no code stands before it on its line. A backslash joins two lines into one.
    pub starts_line: bool,
    /// Whether it is part of a preprocessor line.
    pub in_directive: bool,
}

impl Token<'_> {
    /// The offset just past its last byte.
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    pub fn is_word(&self) -> bool {
        matches!(self.kind, Kind::Name | Kind::Keyword)
    }
}

/// Every token of the source, comments included.
pub fn tokens<'a>(source: &'a str, syntax: &Syntax) -> Vec<Token<'a>> {
    scan::Scanner::new(source, syntax).run()
}

/// The tokens of the source without its comments.
pub fn code<'a>(source: &'a str, syntax: &Syntax) -> Vec<Token<'a>> {
    let mut tokens = tokens(source, syntax);
    tokens.retain(|token| token.kind != Kind::Comment);
    tokens
}

/// For each opening bracket, the place of the one that closes it, and the reverse.
///
/// In broken code braces win: a `}` closes its `{` across any `(` left open.
pub fn partners(code: &[Token]) -> Vec<Option<usize>> {
    let mut partners = vec![None; code.len()];
    let mut open: Vec<usize> = Vec::new();
    let mut open_braces = 0;
    for (at, token) in code.iter().enumerate() {
        if token.kind != Kind::Sign {
            continue;
        }
        let opener = match token.text {
            "(" | "[" | "{" => {
                open_braces += usize::from(token.text == "{");
                open.push(at);
                continue;
            }
            ")" => open.pop_if(|last| code[*last].text == "("),
            "]" => open.pop_if(|last| code[*last].text == "["),
            "}" if open_braces > 0 => {
                open_braces -= 1;
                while open.pop_if(|last| code[*last].text != "{").is_some() {}
                open.pop()
            }
            _ => None,
        };
        if let Some(opener) = opener {
            partners[opener] = Some(at);
            partners[at] = Some(opener);
        }
    }
    partners
}
