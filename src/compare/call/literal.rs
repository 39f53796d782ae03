//! Reads a value that is written as Python writes it.

const DEEPEST: usize = 150;

pub struct Literal<'a> {
    pub text: &'a str,
    pub kind: Form<'a>,
}

pub enum Form<'a> {
    /// Such as `None`, or the name of an exception.
    Name,
    /// Its digits, at any length. A truth value is 0 or 1.
    Whole(&'a str),
    Real(f64),
    Text(String),
    /// An object that has no other form, as it prints.
    Printed(String),
    /// Values in order, with what opens them: `[`, `(`, `Point(`, `x=`, or `b` for bytes.
    Row(&'a str, Vec<Literal<'a>>),
    Set(Vec<Literal<'a>>),
    /// The keys, and the values.
    Dict(Vec<Literal<'a>>, Vec<Literal<'a>>),
}

impl<'a> Literal<'a> {
    pub fn of(mut text: &'a str) -> Option<Self> {
        Self::take(&mut text, 0).filter(|_| text.trim().is_empty())
    }

    /// Reads one value from the start of `rest`.
    pub fn take(rest: &mut &'a str, depth: usize) -> Option<Self> {
        let start = Some(rest.trim_start()).filter(|_| depth < DEEPEST)?;
        *rest = start.trim_start_matches(|c: char| c.is_alphanumeric() || "_.+-".contains(c));
        let word = &start[..start.len() - rest.len()];
        let kind = match (word, rest.chars().next()) {
            ("", Some('\'' | '"')) => Form::Text(quoted(rest)?),
            ("b", Some('\'' | '"')) => Form::Row(word, vec![Self::take(rest, depth + 1)?]),
            (_, Some('(' | '[' | '{' | '=')) => {
                *rest = &rest[1..];
                enclosed(&start[..=word.len()], rest, depth + 1)?
            }
            _ => scalar(word)?,
        };
        Some(Self { text: &start[..start.len() - rest.len()], kind })
    }
}

fn scalar(word: &str) -> Option<Form<'_>> {
    let digits = word.strip_prefix('-').unwrap_or(word);
    Some(match word {
        "True" => Form::Whole("1"),
        "False" | "0" => Form::Whole("0"),
        _ if digits.bytes().all(|byte| byte.is_ascii_digit()) => {
            digits.starts_with(|first| first != '0').then_some(Form::Whole(word))?
        }
        _ => word.parse().map_or(Form::Name, Form::Real),
    })
}

fn eat(rest: &mut &str, sign: char) -> bool {
    rest.trim_start().strip_prefix(sign).map(|after| *rest = after).is_some()
}

fn enclosed<'a>(opener: &'a str, rest: &mut &'a str, depth: usize) -> Option<Form<'a>> {
    let closer = match opener.chars().last()? {
        '=' => return Some(Form::Row(opener, vec![Literal::take(rest, depth)?])),
        '(' => ')',
        '[' => ']',
        _ => '}',
    };
    let (mut items, mut values, mut has_comma) = (Vec::new(), Vec::new(), true);
    while !eat(rest, closer) {
        items.push(Literal::take(rest, depth).filter(|_| has_comma)?);
        if opener == "{" && eat(rest, ':') {
            values.push(Literal::take(rest, depth)?);
        }
        has_comma = eat(rest, ',');
    }
    Some(match (opener, items.len()) {
        ("{", keys) if keys == values.len() => Form::Dict(items, values),
        ("{", _) | ("set(", 0) => values.is_empty().then_some(Form::Set(items))?,
        ("(" | "frozenset(" | "Counter(", 1) if !has_comma => items.pop()?.kind,
        ("printed(", 1) => Form::Printed(quoted(&mut items[0].text)?),
        _ => Form::Row(opener, items),
    })
}

fn quoted(rest: &mut &str) -> Option<String> {
    let (mut chars, mut text) = (rest.chars(), String::new());
    let quote = chars.next()?;
    while let next = chars.next()?
        && next != quote
    {
        text.push(match (next == '\\').then(|| chars.next()).flatten() {
            None => next,
            Some('n') => '\n',
            Some('t') => '\t',
            Some('r') => '\r',
            Some(form @ ('x' | 'u' | 'U')) => {
                let digits = String::from_iter(chars.by_ref().take(2 << "xuU".find(form)?));
                char::from_u32(u32::from_str_radix(&digits, 16).ok()?).unwrap_or('\u{fffd}')
            }
            Some(sign) => sign,
        });
    }
    *rest = chars.as_str();
    Some(text)
}
