//! The names that a stretch of code calls.

use super::syntax::{Quirk, Syntax};
use super::{Kind, Token, braceless};

/// The most tokens between the `<` and `>` of a call such as `max<long long>(a, b)`.
const LONGEST_TYPE_ARGUMENTS: usize = 24;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Call<'a> {
    pub name: &'a str,
    /// The place of the name among the tokens that [`calls`] was given.
    pub at: usize,
    /// The token before the `.`, `->` or `::`: `self` in `self.f()`, and `)` in `g().f()`.
    pub receiver: Option<&'a str>,
}

/// The calls among tokens without comments, such as the body of a function.
pub fn calls<'a>(code: &[Token<'a>], syntax: &Syntax) -> Vec<Call<'a>> {
    let mut calls = Vec::new();
    for (at, token) in code.iter().enumerate() {
        let before = |back: usize| at.checked_sub(back).map(|at| code[at].text);
        let is_defined_here = before(1).is_some() && before(1) == syntax.defines;
        if token.kind != Kind::Name || is_defined_here {
            continue;
        }
        let is_called = match syntax.quirk {
            Quirk::Shell => is_command(code, at),
            Quirk::Haskell => braceless::is_bare_call(code, at, syntax.quirk),
            quirk => {
                has_arguments(&code[at + 1..], syntax) || braceless::is_bare_call(code, at, quirk)
            }
        };
        let is_member = match before(1) {
            Some("." | "?." | "::") => true,
            Some("->") => syntax.quirk == Quirk::C,
            _ => false,
        };
        if is_called {
            let receiver = before(2).filter(|_| is_member);
            calls.push(Call { name: token.text, at, receiver });
        }
    }
    calls
}

fn has_arguments(after: &[Token], syntax: &Syntax) -> bool {
    let text = |at: usize| after.get(at).map_or("", |token| token.text);
    match (text(0), text(1)) {
        ("(", _) => !(syntax.indents() && after[0].starts_line),
        ("!", "(" | "[" | "{") => syntax.quirk == Quirk::Rust,
        ("{", _) => syntax.quirk == Quirk::Kotlin,
        ("::", "<") => past_type_arguments(&after[1..]).is_some(),
        ("<", _) => syntax.has_type_arguments && past_type_arguments(after).is_some(),
        _ => false,
    }
}

/// The place of the `(` that follows `<…>`, if one does.
pub fn past_type_arguments(tokens: &[Token]) -> Option<usize> {
    let mut depth = 0;
    for (at, pair) in tokens.windows(2).take(LONGEST_TYPE_ARGUMENTS).enumerate() {
        match pair[0].text {
            "<" => depth += 1,
            ">" => depth -= 1,
            ">>" => depth -= 2,
            "," | "::" | "*" | "&" => {}
            _ if pair[0].kind == Kind::Sign => return None,
            _ => {}
        }
        if depth <= 0 {
            return (pair[1].text == "(").then_some(at + 1);
        }
    }
    None
}

/// Whether this word of a shell script stands where a command does.
fn is_command(code: &[Token], at: usize) -> bool {
    let next = code.get(at + 1).filter(|next| next.start == code[at].end());
    if next.is_some_and(|next| matches!(next.text, "=" | "+=" | "(" | "[")) {
        return false;
    }
    let Some(before) = at.checked_sub(1).map(|at| &code[at]) else {
        return true;
    };
    let follows_opener = match before.text {
        ";" | "|" | "||" | "&&" | "&" | "(" | ")" | "`" | "!" => true,
        "if" | "then" | "elif" | "else" | "while" | "until" | "do" | "time" => true,
        // In `${name}` it touches the brace.
        "{" => before.end() < code[at].start,
        text => text.ends_with("$("),
    };
    code[at].starts_line || follows_opener
}
