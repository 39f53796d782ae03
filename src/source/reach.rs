//! Which code of a program can run. A function is reached when reached code names it.

use std::collections::{HashMap, HashSet};

use crate::base::text::among;
use crate::source::lexer::{self, Family, Function, Kind, Syntax, Token};

/// The language or its library calls methods of these names.
const IMPLICIT: &str = "constructor toString valueOf equals hashCode compareTo compare clone \
    run call close iterator next hasNext apply accept test get fmt drop cmp partial_cmp eq hash \
    add sub mul div neg index deref from default into_iter String Error Len Less Swap Push Pop initialize to_s inspect each method_missing \
    Dispose CompareTo GetEnumerator";
const IMPLICIT_STARTS: [&str; 3] = ["__", "visit", "do_"];

/// How a program is set going.
#[derive(Default)]
pub struct Start {
    /// Its own `main` and its own trials are not run.
    pub is_only_called: bool,
    /// The teacher's code that calls it.
    pub callers: String,
}

/// For each token of each file, whether it can run. A function's header always can.
pub fn running(files: &[&[Token]], syntax: &Syntax, start: &Start) -> Vec<Vec<bool>> {
    let functions = Vec::from_iter(files.iter().map(|code| lexer::functions(code, syntax)));
    let mut runs = Vec::from_iter(files.iter().map(|code| vec![true; code.len()]));
    // What each function names, by its own name. The top level has none.
    let mut named = HashMap::<&str, Vec<&str>>::new();
    for ((code, functions), runs) in files.iter().zip(&functions).zip(&mut runs) {
        if start.is_only_called && syntax.indents() {
            leave_out_trials(code, runs);
        }
        let mut owners = vec![""; code.len()];
        for (at, function) in functions.iter().enumerate() {
            owners[function.body.clone()].fill(function.name);
            owners[function.name_at] = function.name;
            let is_top = |one: &Function| syntax.indents() && code[one.whole.start].column == 0;
            let replaces = |later: &Function| later.name == function.name && is_top(later);
            if is_top(function) && functions[at + 1..].iter().any(replaces) {
                runs[function.body.clone()].fill(false);
            }
            if is_implicit(code, function) {
                named.entry("").or_default().push(function.name);
            }
        }
        for (at, token) in code.iter().enumerate().filter(|(at, _)| runs[*at]) {
            let is_prototype = syntax.family() == Family::C
                && owners[at].is_empty()
                && !token.in_directive
                && code.get(at + 1).is_some_and(|next| next.text == "(")
                && code[..at]
                    .last()
                    .is_some_and(|last| last.is_word() || ["*", "&", ">"].contains(&last.text));
            if !is_prototype && matches!(token.kind, Kind::Name | Kind::Text) {
                named.entry(owners[at]).or_default().push(token.text.trim_matches(['"', '\'']));
            }
        }
    }
    let callers = lexer::code(&start.callers, syntax);
    let mut pending =
        Vec::from_iter(callers.iter().map(|token| token.text.trim_matches(['"', '\''])));
    pending.retain(|name| Some(*name) != syntax.entry_point());
    pending.push("");
    pending.extend(syntax.entry_point().filter(|_| !start.is_only_called));
    let mut reached = HashSet::new();
    while let Some(name) = pending.pop() {
        if reached.insert(name) {
            pending.extend(named.get(name).into_iter().flatten());
        }
    }
    for (functions, runs) in functions.iter().zip(&mut runs) {
        for function in functions.iter().filter(|function| !reached.contains(function.name)) {
            runs[function.body.clone()].fill(false);
        }
    }
    runs
}

fn is_implicit(code: &[Token], function: &Function) -> bool {
    let header = &code[function.whole.start..function.body.start];

    let is_known = among(IMPLICIT, function.name)
        || IMPLICIT_STARTS.iter().any(|start| function.name.starts_with(start));
    (is_known && is_method(code, function))
        || header.iter().any(|token| among("Override override register operator init", token.text))
}

/// It is indented or, as in Go and C++, follows its type.
pub fn is_method(code: &[Token], function: &Function) -> bool {
    let before = &code[function.whole.start..function.name_at];
    let follows_its_type =
        code[..function.name_at].last().is_some_and(|token| [")", "::"].contains(&token.text));
    (code[function.whole.start].column > 0 || follows_its_type)
        && !before.iter().any(|token| token.text == "static")
}

/// Python's `if __name__ == "__main__":` block, and `print` and `assert` at the top level.
fn leave_out_trials(code: &[Token], runs: &mut [bool]) {
    let (mut trial_from, mut depth) = (None, 0);
    for (at, token) in code.iter().enumerate() {
        if token.starts_line && token.column == 0 && depth <= 0 {
            let is_guard =
                token.text == "if" && code[at..].iter().take(5).any(|next| next.text == "__name__");
            let is_trial = ["print", "assert"].contains(&token.text);
            trial_from = is_guard.then_some(at + 4).or(is_trial.then_some(at));
        }
        depth += i32::from(["(", "[", "{"].contains(&token.text));
        depth -= i32::from([")", "]", "}"].contains(&token.text));
        runs[at] = trial_from.is_none_or(|from| at < from);
    }
}
