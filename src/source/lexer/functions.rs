//! Finds the functions and methods that a source defines, lambdas that get a name included.

use std::ops::Range;

use super::syntax::{Quirk, Syntax};
use super::{Kind, Token, braceless, calls, partners};

/// The most tokens looked at between a name and its body. It keeps broken code linear.
const LONGEST_HEADER: usize = 64;

/// All places are among the tokens that [`functions`] was given.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Function<'a> {
    pub name: &'a str,
    pub name_at: usize,
    /// The definition, from its first modifier or annotation to the end of its body.
    pub whole: Range<usize>,
    /// The body, with its braces if it has any.
    pub body: Range<usize>,
}

/// The definitions among tokens without comments, in their order. One may lie inside another.
pub fn functions<'a>(code: &[Token<'a>], syntax: &Syntax) -> Vec<Function<'a>> {
    let finder = Finder::new(code, syntax);
    let mut found: Vec<Function> = Vec::new();
    let (mut header_end, mut outermost_end) = (0, 0);
    for (at, token) in code.iter().enumerate() {
        if at < header_end || !token.is_word() || token.in_directive {
            continue;
        }
        let Some((name_at, body)) = finder.definition(at, at < outermost_end) else {
            continue;
        };
        let is_same =
            |one: &Function| one.body.contains(&at) && code[one.name_at].column == token.column;
        if syntax.quirk == Quirk::Haskell
            && found.iter().rfind(|one| one.name == token.text).is_some_and(is_same)
        {
            // It is a further equation of that function.
            continue;
        }
        let whole = finder.start(at).max(header_end)..body.end;
        header_end = body.start;
        outermost_end = outermost_end.max(body.end);
        found.push(Function { name: code[name_at].text, name_at, whole, body });
    }
    found
}

struct Finder<'t, 'a> {
    code: &'t [Token<'a>],
    syntax: &'t Syntax,
    partners: Vec<Option<usize>>,
    /// For each token, where an expression that starts there ends.
    expression_ends: Vec<usize>,
    /// For the first token of each Python statement, where the block under it ends.
    block_ends: Vec<usize>,
}

impl<'t, 'a> Finder<'t, 'a> {
    fn new(code: &'t [Token<'a>], syntax: &'t Syntax) -> Self {
        let mut finder = Self {
            code,
            syntax,
            partners: partners(code),
            expression_ends: Vec::new(),
            block_ends: Vec::new(),
        };
        finder.expression_ends = finder.expression_ends();
        if syntax.indents() {
            finder.block_ends = finder.block_ends();
        }
        finder
    }

    fn text(&self, at: usize) -> &'a str {
        self.code.get(at).map_or("", |token| token.text)
    }

    fn is_name(&self, at: usize) -> bool {
        self.code.get(at).is_some_and(|token| token.kind == Kind::Name)
    }

    /// The place after this token, or after all that it encloses.
    fn after(&self, at: usize) -> usize {
        let partner = self.partners.get(at).copied().flatten();
        partner.unwrap_or(at).max(at) + 1
    }

    fn expression_ends(&self) -> Vec<usize> {
        let is_operator =
            |token: &Token| token.kind == Kind::Sign && !"()[]{}".contains(token.text);
        let mut ends = vec![self.code.len(); self.code.len() + 1];
        for (at, token) in self.code.iter().enumerate().rev() {
            let next = self.after(at);
            let line_ends_it = self.code.get(next).is_some_and(|following| {
                let goes_on = is_operator(&self.code[next - 1])
                    || (is_operator(following) && following.text != "@")
                    || following.text == "else"
                    || self.text(next - 1) == "else"
                    || (token.text == "(" && at > 0 && self.text(at - 1) == "if");
                following.starts_line && (self.syntax.indents() || !goes_on)
            });
            ends[at] = match token.text {
                ";" | "," | ")" | "]" | "}" => at,
                _ if line_ends_it => next,
                _ => ends[next],
            };
        }
        ends
    }

    fn block_ends(&self) -> Vec<usize> {
        let mut ends = vec![self.code.len(); self.code.len()];
        let mut open: Vec<usize> = Vec::new();
        let mut at = 0;
        while let Some(token) = self.code.get(at) {
            if token.starts_line {
                while let Some(ended) =
                    open.pop_if(|first| self.code[*first].column >= token.column)
                {
                    ends[ended] = at;
                }
                open.push(at);
            }
            at = self.after(at);
        }
        ends
    }

    /// The name and the body of a function whose definition shows at this word.
    fn definition(&self, at: usize, is_inside_function: bool) -> Option<(usize, Range<usize>)> {
        if matches!(self.syntax.quirk, Quirk::Ruby | Quirk::Pascal | Quirk::Haskell) {
            return braceless::definition(self.code, at, self.syntax.quirk);
        }
        if self.syntax.defines == Some(self.text(at)) {
            let name = self.name_after_keyword(at)?;
            return match self.syntax.indents() {
                true => Some((name, self.indented_body(at)?)),
                false => Some((name, self.body(name + 1)?)),
            };
        }
        let is_operator = self.text(at) == "operator" && self.syntax.quirk == Quirk::C;
        if is_operator {
            let parameters = (at + 2..at + 5).find(|&at| self.text(at) == "(")?;
            return Some((at, self.declarator_body(parameters)?));
        }
        if !self.is_name(at) {
            return None;
        }
        let body = match self.text(at + 1) {
            "(" if self.may_declare(at, is_inside_function) => self.declarator_body(at + 1),
            "<" if self.syntax.has_type_arguments && self.may_declare(at, is_inside_function) => {
                self.declarator_body(at + 1 + calls::past_type_arguments(&self.code[at + 1..])?)
            }
            "=" | ":=" | "<-" => self.lambda_body(at + 2),
            ":" if self.syntax.quirk == Quirk::JavaScript => self.lambda_body(at + 2),
            _ => None,
        };
        Some((at, body?))
    }

    fn name_after_keyword(&self, keyword: usize) -> Option<usize> {
        let next = keyword + 1;
        let name = match (self.text(keyword), self.text(next)) {
            // `func (s *Stack) Push(`
            ("func", "(") => Some(self.after(next)).filter(|name| self.text(name + 1) == "(")?,
            ("function", "*") => next + 1,
            // `fun <T> List<T>.second(`
            ("fun", _) => {
                let mut header = next..next + LONGEST_HEADER;
                header.find(|&at| matches!(self.text(at), "(" | "{"))? - 1
            }
            _ => next,
        };
        self.is_name(name).then_some(name)
    }

    fn indented_body(&self, def: usize) -> Option<Range<usize>> {
        let first = if self.code[def].starts_line { def } else { def.checked_sub(1)? };
        let colon = self.header(def).find(|&at| self.text(at) == ":")?;
        Some(colon + 1..self.block_ends[first].max(colon + 1))
    }

    /// The places from here on, passing over whatever is in brackets.
    fn header(&self, from: usize) -> impl Iterator<Item = usize> {
        let places = std::iter::successors(Some(from), |&at| Some(self.after(at)));
        places.take(LONGEST_HEADER).take_while(|&at| at < self.code.len())
    }

    /// A body that is never closed runs to the end of the source.
    fn braces(&self, open: usize) -> Range<usize> {
        open..self.partners[open].map_or(self.code.len(), |close| close + 1)
    }

    /// The body that follows the parameters and the result type, where a keyword went before.
    fn body(&self, from: usize) -> Option<Range<usize>> {
        for at in self.header(from) {
            match self.text(at) {
                "{" if matches!(self.text(at - 1), "struct" | "interface") => {}
                "{" => return Some(self.braces(at)),
                "=" if self.syntax.quirk == Quirk::Kotlin => return Some(self.expression(at + 1)),
                ";" | "}" | ")" | "fun" | "val" | "var" | "class" => return None,
                _ => {}
            }
        }
        None
    }

    fn expression(&self, from: usize) -> Range<usize> {
        from..self.expression_ends[from]
    }

    /// Whether `name(` here could be a definition. A loop macro, `rep(i, n) {`, has no type.
    fn may_declare(&self, name: usize, is_inside_function: bool) -> bool {
        let before = name.checked_sub(1).map(|at| &self.code[at]);
        let Some(before) = before.filter(|token| !token.in_directive) else {
            return self.syntax.has_declarators && !is_inside_function;
        };
        let is_value =
            matches!(before.text, "new" | "." | "else" | "do" | "return" | "record" | "@");
        let has_type = before.is_word() || matches!(before.text, "*" | "&" | ">" | ">>" | "]");
        let needs_type = is_inside_function && self.syntax.quirk == Quirk::C;
        self.syntax.has_declarators && !is_value && (has_type || !needs_type)
    }

    /// The body of `name(…) const {`, `name(…) throws E {` or `Name(…) : a(1), b{2} {`.
    fn declarator_body(&self, parameters: usize) -> Option<Range<usize>> {
        let next = self.past_result_type(self.partners[parameters]? + 1);
        if self.text(next) == "=>" && self.syntax.has_semicolons {
            return Some(self.expression(next + 1));
        }
        let is_c = self.syntax.quirk == Quirk::C;
        let initialises = self.text(next) == ":" && is_c;
        let goes_on = match self.text(next) {
            "{" | "throws" => true,
            "const" | "noexcept" | "override" | "final" | "mutable" | "->" | ":" => is_c,
            _ => false,
        };
        for at in self.header(next).filter(|_| goes_on) {
            match self.text(at) {
                "{" if initialises && self.is_name(at - 1) => {}
                "{" => return Some(self.braces(at)),
                ";" | "}" | ")" | "=" => return None,
                _ => {}
            }
        }
        None
    }

    /// Passes over the `: number` that TypeScript may have between parameters and a body.
    fn past_result_type(&self, at: usize) -> usize {
        let is_typed = self.syntax.quirk == Quirk::JavaScript
            && self.syntax.has_type_arguments
            && self.text(at) == ":"
            && self.text(at + 1) != "{";
        let mut line = self
            .header(at)
            .take_while(|&at| is_typed && !self.code[at].starts_line && self.text(at) != ";");
        line.find(|&at| matches!(self.text(at), "{" | "=>")).unwrap_or(at)
    }

    /// The body of a function that is the value starting at `value`.
    fn lambda_body(&self, value: usize) -> Option<Range<usize>> {
        let value = value + usize::from(self.text(value) == "async");
        let next = self.past_result_type(self.after(value));
        match self.text(value) {
            "function" if self.syntax.quirk == Quirk::R && self.text(next) == "(" => {
                Some(self.expression(self.after(next)))
            }
            "function" | "func" if self.syntax.defines == Some(self.text(value)) => self.body(next),
            "lambda" if self.syntax.indents() => {
                let colon = self.header(value).find(|&at| self.text(at) == ":")?;
                Some(self.expression(colon + 1))
            }
            "[" if self.syntax.quirk == Quirk::C && self.text(next) == "(" => {
                self.declarator_body(next)
            }
            _ if self.syntax.quirk == Quirk::JavaScript && self.text(next) == "=>" => {
                match self.text(next + 1) {
                    "{" => Some(self.braces(next + 1)),
                    _ => Some(self.expression(next + 1)),
                }
            }
            _ => None,
        }
    }

    /// Goes back from a definition over its type, its modifiers and its annotations.
    fn start(&self, definition: usize) -> usize {
        let ends_with_semicolons = self.syntax.has_semicolons
            || (self.syntax.has_declarators && self.syntax.defines.is_none());
        let mut start = definition;
        for at in (definition.saturating_sub(LONGEST_HEADER)..definition).rev() {
            let token = &self.code[at];
            if token.in_directive || matches!(token.text, ";" | "{" | "}" | ":") {
                break;
            }
            // Elsewhere a line end may end a statement, so only annotations are taken from above.
            let is_same_line = token.line == self.code[definition].line;
            let is_annotation = token.starts_line && token.text == "@";
            if ends_with_semicolons || is_annotation || (is_same_line && token.is_word()) {
                start = at;
            } else if token.starts_line || is_same_line {
                break;
            }
        }
        start
    }
}
