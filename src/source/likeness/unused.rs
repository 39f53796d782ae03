//! Finds the code that a program never uses. Padding a copy with it should change nothing.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use crate::source::lexer::{self, Family, Kind, Syntax, Token};

/// Functions that the language or its library calls, so that the program need not name them.
const CALLED_FROM_OUTSIDE: &str = "main init run call operator constructor compare compareTo \
    equals hashCode toString iterator hasNext next cmp partial_cmp eq fmt Len Less Swap String";

/// If less than this is reached, the entry point is elsewhere, as in the teacher's driver.
const FEWEST_REACHED: usize = 60;

/// One file's tokens, cut where its functions and macros start and end.
pub struct Sketch<'a> {
    pub code: Vec<Token<'a>>,
    pub syntax: &'static Syntax,
    pub parts: Vec<Stretch<'a>>,
}

pub struct Stretch<'a> {
    pub tokens: Range<usize>,
    /// The function or macro that it defines; none for the code between them.
    pub name: Option<&'a str>,
    pub is_used: bool,
}

impl<'a> Sketch<'a> {
    pub fn new(source: &'a str, syntax: &'static Syntax) -> Self {
        let code = lexer::code(source, syntax);
        let functions = lexer::functions(&code, syntax).into_iter();
        let mut definitions: Vec<_> = functions.map(|it| (it.whole, it.name)).collect();
        definitions.extend(macros(&code));
        definitions.sort_by_key(|(tokens, _)| tokens.start);

        let mut parts = Vec::new();
        let mut add = |tokens, name| parts.push(Stretch { tokens, name, is_used: true });
        let mut end = 0;
        for (tokens, name) in definitions {
            if tokens.start >= end {
                add(end..tokens.start, None);
                end = tokens.end;
                add(tokens, Some(name));
            }
        }
        add(end..code.len(), None);
        Self { code, syntax, parts }
    }

    /// The names that a part uses. Between functions, `int f(int);` and `class A` use none.
    fn mentions(&self, part: &Stretch) -> impl Iterator<Item = &'a str> {
        let only_declares = matches!(self.syntax.family(), Family::C | Family::Java);
        let is_between = part.name.is_none();
        part.tokens.clone().filter_map(move |at| {
            let before = at.checked_sub(1).map(|at| &self.code[at]);
            let is_declared = before.is_some_and(|before| match before.text {
                "class" | "struct" => true,
                "new" => false,
                text => only_declares && (before.is_word() || text == "*"),
            });
            let token = &self.code[at];
            (token.kind == Kind::Name && !(is_between && is_declared)).then_some(token.text)
        })
    }

    fn is_entry(&self, part: &Stretch) -> bool {
        part.name.is_none_or(|name| {
            let is_annotated = matches!(self.code[part.tokens.start].text, "@" | "#");
            is_annotated
                || name.starts_with("__")
                || CALLED_FROM_OUTSIDE.split(' ').any(|own| own == name)
        })
    }
}

fn macros<'a>(code: &[Token<'a>]) -> Vec<(Range<usize>, &'a str)> {
    let mut macros = Vec::new();
    for (at, token) in code.iter().enumerate() {
        if token.kind == Kind::Directive && token.text.ends_with("define") {
            let rest = code[at + 1..].iter().take_while(|token| !token.starts_line).count();
            macros.extend((rest > 0).then(|| (at..at + 1 + rest, code[at + 1].text)));
        }
    }
    macros
}

/// Clears `is_used` of each definition whose name no used code mentions.
pub fn mark_definitions(sketches: &mut [Sketch]) {
    let mut waiting = HashMap::<&str, Vec<(usize, usize)>>::new();
    let mut reached = Vec::new();
    let mut has_start = false;
    for (file, sketch) in sketches.iter().enumerate() {
        for (at, part) in sketch.parts.iter().enumerate() {
            has_start |= part.name == Some("main");
            match part.name.filter(|_| !sketch.is_entry(part)) {
                Some(name) => waiting.entry(name).or_default().push((file, at)),
                None => reached.push((file, at)),
            }
        }
        // A script starts at its top.
        has_start |= sketch.syntax.family().is_script();
    }
    let mut reached_tokens = 0;
    while let Some((file, at)) = reached.pop() {
        let part = &sketches[file].parts[at];
        reached_tokens += part.tokens.len();
        for name in sketches[file].mentions(part) {
            reached.extend(waiting.remove(name).unwrap_or_default());
        }
    }
    if has_start && reached_tokens >= FEWEST_REACHED {
        for (file, at) in waiting.into_values().flatten() {
            sketches[file].parts[at].is_used = false;
        }
    }
}

/// The names that occur only once in the whole program.
pub fn lone_names<'a>(sketches: &[Sketch<'a>]) -> HashSet<&'a str> {
    let mut is_lone = HashMap::new();
    for token in sketches.iter().flat_map(|sketch| &sketch.code) {
        if token.kind == Kind::Name {
            is_lone.entry(token.text).and_modify(|lone| *lone = false).or_insert(true);
        }
    }
    is_lone.retain(|_, lone| *lone);
    is_lone.into_keys().collect()
}

/// Whether a statement only sets up a variable that nothing reads, as `int spare = 3;` does.
pub fn is_idle(statement: &[Token], lone_names: &HashSet<&str>) -> bool {
    let head = statement.iter().take_while(|token| token.is_word()).count();
    let declares = match statement.get(head).map(|token| token.text) {
        Some("=" | ":=") => head >= 1,
        Some(";") => head >= 2,
        _ => false,
    };
    declares
        && lone_names.contains(statement[head - 1].text)
        && statement.iter().all(|token| !matches!(token.text, "(" | "," | "{"))
}
