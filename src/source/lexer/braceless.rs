//! Definitions and calls in the languages whose bodies lie between words, or follow from the layout.

use std::ops::Range;

use super::syntax::Quirk;
use super::{Kind, Token};
use crate::base::text::among;

/// The most tokens looked at for one body. It keeps broken code linear.
const LONGEST_BODY: usize = 4096;

/// The name and the body of a function whose definition shows at this word.
pub fn definition(code: &[Token], at: usize, quirk: Quirk) -> Option<(usize, Range<usize>)> {
    let code = &code[..code.len().min(at + LONGEST_BODY)];
    // As in `def self.f` and `procedure TStack.Push`.
    let name = if text(code, at + 2) == "." { at + 3 } else { at + 1 };
    let end = match (quirk, code[at].text) {
        (Quirk::Ruby, "def") => ruby_end(code, at),
        (Quirk::Pascal, "function" | "procedure") => pascal_end(code, at),
        (Quirk::Haskell, _) if is_equation(code, at) => return Some((at, equations(code, at))),
        _ => None,
    }?;
    (name < end && code[name].kind == Kind::Name).then_some((name, name + 1..end))
}

/// Whether a name with no brackets after it is called all the same.
pub fn is_bare_call(code: &[Token], at: usize, quirk: Quirk) -> bool {
    let before = text(code, at.wrapping_sub(1));
    match quirk {
        Quirk::Haskell => !is_equation(code, at),
        // What is given a value is a variable.
        Quirk::Ruby => {
            let mut pairs = code.windows(2).take(LONGEST_BODY);
            before != "@" && !pairs.any(|pair| pair[0].text == code[at].text && pair[1].text == "=")
        }
        // Within an expression, a function's name stands for its result.
        Quirk::Pascal => {
            among("; begin then else do repeat", before)
                && among("; end else until", text(code, at + 1))
        }
        _ => false,
    }
}

fn text<'a>(code: &[Token<'a>], at: usize) -> &'a str {
    code.get(at).map_or("", |token| token.text)
}

/// The place after the `end` of the block that opens at `from`.
fn block_end(code: &[Token], from: usize, mut opens: impl FnMut(usize) -> bool) -> Option<usize> {
    let mut depth = 0;
    let is_closed = |&at: &usize| {
        if code[at].kind == Kind::Keyword && text(code, at.wrapping_sub(1)) != "." {
            depth += i32::from(opens(at)) - i32::from(code[at].text == "end");
        }
        depth <= 0
    };
    Some((from..code.len()).find(is_closed)? + 1)
}

fn ruby_end(code: &[Token], def: usize) -> Option<usize> {
    let line_end = (def + 1..code.len()).find(|&at| code[at].starts_line).unwrap_or(code.len());
    let mut line = code[def..line_end].split(|token| token.text == ";").take(1).flatten();
    if line.find(|token| token.text == ")").and(line.next()).is_some_and(|next| next.text == "=") {
        return Some(line_end);
    }
    let mut loop_line = 0;
    block_end(code, def, |at| {
        // After a statement, `if` and `while` only qualify it.
        let leads = code[at].starts_line || among("= ( ; << +=", text(code, at.wrapping_sub(1)));
        if leads && among("while until for", code[at].text) {
            loop_line = code[at].line;
        }
        among("def class module begin case", code[at].text)
            || (leads && among("if unless while until for", code[at].text))
            || (code[at].text == "do" && code[at].line != loop_line)
    })
}

/// Each routine that is defined before its `begin` has a block of its own.
fn pascal_end(code: &[Token], heading: usize) -> Option<usize> {
    let (mut at, mut routines) = (heading, 0);
    loop {
        match code.get(at)?.text {
            "function" | "procedure" if code.get(at + 1)?.kind == Kind::Name => routines += 1,
            "forward" | "external" if routines > 1 => routines -= 1,
            "forward" | "external" | "implementation" => return None,
            "begin" => {
                at = block_end(code, at, |at| among("begin case try asm", code[at].text))?;
                routines -= 1;
            }
            _ => {}
        }
        if routines <= 0 {
            return Some(at);
        }
        at += 1;
    }
}

/// The tokens after `first`, up to a line that starts no further right.
fn laid_out<'t, 'a>(code: &'t [Token<'a>], first: usize) -> impl Iterator<Item = &'t Token<'a>> {
    let rest = code[first + 1..].iter().take(LONGEST_BODY);
    rest.take_while(move |token| !token.starts_line || token.column > code[first].column)
}

fn is_equation(code: &[Token], at: usize) -> bool {
    let leads = code[at].starts_line || among("where let", text(code, at.wrapping_sub(1)));
    let ends_patterns =
        |token: &&Token| token.kind == Kind::Keyword || among("= | :: <- -> $", token.text);
    leads
        && code[at].kind == Kind::Name
        && laid_out(code, at).find(ends_patterns).is_some_and(|sign| {
            // The bar of a list comprehension lies within its bracket.
            let before = laid_out(code, at).take_while(|token| token.start < sign.start);
            let open: i32 = before
                .map(|token| i32::from(token.text == "[") - i32::from(token.text == "]"))
                .sum();
            among("= |", sign.text) && open == 0
        })
}

/// All that follows a function's name in its first equation, and its further equations.
fn equations(code: &[Token], name: usize) -> Range<usize> {
    let mut end = name;
    while code
        .get(end)
        .is_some_and(|next| (next.text, next.column) == (code[name].text, code[name].column))
    {
        end += 1 + laid_out(code, end).count();
    }
    name + 1..end
}
