//! The one loop that turns text into tokens.

use std::collections::{HashMap, HashSet, VecDeque};

use super::lengths::{self, Stop};
use super::syntax::{Quirk, Quote, Syntax};
use super::{Kind, Token};

const SHARED_SIGNS: &str = "== != <= >= && || << >> -> += -= *= /= %= &= |= ^= <<= >>=";

/// Code inside a string, as in `f"{x}"`.
struct Hole {
    quote: Quote,
    open_brackets: usize,
}

pub struct Scanner<'a, 's> {
    source: &'a str,
    syntax: &'s Syntax,
    keywords: HashSet<&'static str>,
    signs: Vec<&'static str>,
    /// Where letter case does not matter, the one spelling that each word's tokens get.
    spellings: HashMap<String, &'a str>,
    tokens: Vec<Token<'a>>,
    last_code: Option<Token<'a>>,
    at: usize,
    line: usize,
    line_start: usize,
    starts_line: bool,
    in_directive: bool,
    holes: Vec<Hole>,
    /// The words that end the here-documents announced on this line.
    documents: VecDeque<&'a str>,
}

impl<'a, 's> Scanner<'a, 's> {
    pub fn new(source: &'a str, syntax: &'s Syntax) -> Self {
        Self {
            source,
            syntax,
            keywords: syntax.keywords.split_whitespace().collect(),
            signs: SHARED_SIGNS.split(' ').chain(syntax.signs.split(' ')).collect(),
            spellings: HashMap::new(),
            tokens: Vec::with_capacity(source.len() / 4),
            last_code: None,
            at: 0,
            line: 1,
            line_start: 0,
            starts_line: true,
            in_directive: false,
            holes: Vec::new(),
            documents: VecDeque::new(),
        }
    }

    pub fn run(mut self) -> Vec<Token<'a>> {
        if self.source.starts_with("#!") && !self.source.starts_with("#![") {
            self.take(Kind::Comment, lengths::line(self.source));
        }
        while let Some(first) = self.rest().chars().next() {
            if matches!(first, '\n' | '\r') {
                self.end_line();
            } else if first.is_whitespace() || first == '\u{feff}' {
                self.at += first.len_utf8();
            } else if let Some(length) = lengths::continuation(self.rest()) {
                self.skip(length);
            } else {
                self.token(first);
            }
        }
        self.tokens
    }

    fn rest(&self) -> &'a str {
        &self.source[self.at..]
    }

    fn skip(&mut self, length: usize) {
        let bytes = self.source.as_bytes();
        for at in self.at..self.at + length {
            if bytes[at] == b'\n' || (bytes[at] == b'\r' && bytes.get(at + 1) != Some(&b'\n')) {
                self.line += 1;
                self.line_start = at + 1;
            }
        }
        self.at += length;
    }

    fn take(&mut self, kind: Kind, length: usize) {
        self.take_as(kind, &self.rest()[..length]);
    }

    fn take_as(&mut self, kind: Kind, text: &'a str) {
        let token = Token {
            kind,
            text,
            start: self.at,
            line: self.line,
            column: self.at - self.line_start,
            starts_line: self.starts_line,
            in_directive: self.in_directive,
        };
        self.tokens.push(token);
        if kind != Kind::Comment {
            self.starts_line = false;
            self.last_code = Some(token);
        }
        self.skip(text.len());
    }

    fn end_line(&mut self) {
        self.skip(if self.rest().starts_with("\r\n") { 2 } else { 1 });
        if let Some(word) = self.documents.pop_front()
            && !self.rest().is_empty()
        {
            self.take(Kind::Text, lengths::here_document(self.rest(), word));
        }
        self.starts_line = true;
        self.in_directive = false;
    }

    fn token(&mut self, first: char) {
        let rest = self.rest();
        if self.closes_hole(first) {
            let hole = self.holes.pop().expect("a hole is open");
            self.string(hole.quote, 1);
        } else if let Some(length) = self.comment() {
            self.take(Kind::Comment, length);
        } else if first == '#' && self.starts_line && self.syntax.quirk == Quirk::C {
            self.directive();
        } else if let Some((kind, length)) = self.peculiar(first) {
            self.take(kind, length);
        } else if let Some(quote) = self.quote(rest) {
            self.string(quote, quote.open.len());
        } else if let Some(length) = lengths::number(rest, self.syntax.quirk == Quirk::C) {
            self.take(Kind::Number, length);
        } else if self.starts_name(first) {
            self.word();
        } else {
            self.sign(first);
        }
    }

    fn closes_hole(&self, first: char) -> bool {
        let Some(Hole { quote, open_brackets: 0 }) = self.holes.last() else {
            return false;
        };
        // What follows the colon in `f"{x:'^9}"` is a format, not code.
        let starts_format = first == ':' && self.syntax.quirk == Quirk::Python;
        starts_format || quote.hole.is_some_and(|(_, close)| first == char::from(close))
    }

    fn comment(&self) -> Option<usize> {
        let (rest, syntax) = (self.rest(), self.syntax);
        if let Some(marks) = syntax.block_comments.iter().find(|[open, _]| rest.starts_with(open)) {
            return Some(lengths::block_comment(rest, *marks, syntax.comments_nest));
        }
        if !rest.starts_with(syntax.line_comment) {
            return None;
        }
        match syntax.quirk {
            Quirk::C => Some(lengths::continued_line(rest)),
            Quirk::Shell => {
                let before = self.source[..self.at].chars().next_back();
                let starts_word = before.is_none_or(|c| c.is_whitespace() || ";&|".contains(c));
                starts_word.then(|| lengths::line(rest))
            }
            _ => Some(lengths::line(rest)),
        }
    }

    fn directive(&mut self) {
        let (name, length) = lengths::directive(self.rest());
        if let Some(length) = lengths::turned_off(self.rest()) {
            return self.take(Kind::Comment, length);
        }
        self.in_directive = true;
        self.take(Kind::Directive, length);
        let header = self.rest().trim_start_matches([' ', '\t']);
        if name.starts_with("include") && header.starts_with(['<', '"']) {
            self.skip(self.rest().len() - header.len());
            self.take(Kind::Text, lengths::header(header));
        }
    }

    /// A token that only this language has.
    fn peculiar(&self, first: char) -> Option<(Kind, usize)> {
        let rest = self.rest();
        match (self.syntax.quirk, first) {
            (Quirk::Rust, '\'') if lengths::is_lifetime(rest) => Some((Kind::Sign, 1)),
            (Quirk::JavaScript, '/') if self.expects_value() => {
                Some((Kind::Text, lengths::regular_expression(rest)))
            }
            (Quirk::Shell, '\\') => {
                let escaped = rest[1..].chars().next().map_or(0, char::len_utf8);
                Some((Kind::Text, 1 + escaped))
            }
            _ => None,
        }
    }

    fn expects_value(&self) -> bool {
        self.last_code.is_none_or(|last| match last.kind {
            Kind::Sign => !matches!(last.text, ")" | "]" | "}" | "++" | "--"),
            Kind::Keyword => !matches!(last.text, "this" | "true" | "false" | "null"),
            Kind::Text => last.text.ends_with("${"),
            _ => false,
        })
    }

    fn quote(&self, text: &str) -> Option<Quote> {
        let mut quotes = self.syntax.quotes.iter();
        quotes.find(|quote| text.starts_with(quote.open)).copied()
    }

    /// Takes a string up to its end or its next hole. `opener` bytes stand before its contents.
    fn string(&mut self, quote: Quote, opener: usize) {
        let (length, stop) = lengths::string(self.rest(), opener, quote);
        self.take(Kind::Text, length);
        if stop == Stop::Hole {
            self.holes.push(Hole { quote, open_brackets: 0 });
        }
    }

    fn starts_name(&self, first: char) -> bool {
        first.is_alphabetic() || first == '_' || (first == '$' && self.syntax.name_signs == "$")
    }

    fn word(&mut self) {
        let rest = self.rest();
        let goes_on =
            |c: char| c.is_alphanumeric() || c == '_' || self.syntax.name_signs.contains(c);
        let (word, after) = rest.split_at(rest.find(|c| !goes_on(c)).unwrap_or(rest.len()));
        if after.starts_with(['"', '\'', '#']) && self.prefixed_string(word, after) {
            return;
        }
        let mut word = word;
        if self.syntax.ignores_case() {
            let small = word.to_ascii_lowercase();
            let keyword = self.keywords.get(&*small).copied();
            word = keyword.unwrap_or_else(|| self.spellings.entry(small).or_insert(word));
        }
        self.take_as(if self.keywords.contains(word) { Kind::Keyword } else { Kind::Name }, word);
    }

    /// Takes a string such as `r"…"`, if `word` is the prefix of one.
    fn prefixed_string(&mut self, word: &str, after: &str) -> bool {
        let raw = match (self.syntax.quirk, word) {
            (Quirk::C, "R" | "LR" | "uR" | "UR" | "u8R") => lengths::cpp_raw_string(after),
            (Quirk::Rust, "r" | "br" | "cr") => lengths::rust_raw_string(after),
            _ => None,
        };
        if let Some(length) = raw {
            self.take(Kind::Text, word.len() + length);
            return true;
        }
        let is_python = self.syntax.quirk == Quirk::Python;
        let is_prefix = match self.syntax.quirk {
            Quirk::C => matches!(word, "L" | "u" | "U" | "u8"),
            Quirk::Rust => matches!(word, "b" | "c"),
            _ => is_python && word.len() <= 2 && word.chars().all(|c| "rRbBuUfFtT".contains(c)),
        };
        let Some(mut quote) = self.quote(after).filter(|_| is_prefix) else {
            return false;
        };
        if is_python && word.contains(['f', 'F', 't', 'T']) {
            quote.hole = Some(("{", b'}'));
        }
        self.string(quote, word.len() + quote.open.len());
        true
    }

    fn sign(&mut self, first: char) {
        let rest = self.rest();
        let mut length = first.len_utf8();
        if !"()[]{};,".contains(first) || rest.starts_with(";;") {
            for sign in &self.signs {
                if sign.len() > length && rest.starts_with(sign) {
                    length = sign.len();
                }
            }
        }
        if let Some(hole) = self.holes.last_mut() {
            match first {
                '(' | '[' | '{' => hole.open_brackets += 1,
                ')' | ']' | '}' => hole.open_brackets = hole.open_brackets.saturating_sub(1),
                _ => {}
            }
        }
        if self.syntax.quirk == Quirk::Shell && &rest[..length] == "<<" {
            self.documents.extend(lengths::document_word(&rest[2..]));
        }
        self.take(Kind::Sign, length);
    }
}
