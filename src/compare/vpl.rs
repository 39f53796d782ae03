//! Moodle VPL's comparison, in which the shape of an expected text says how it is compared.
//!
//! The rules are those of VPL's two evaluators, BIOTES and GIOTES, oddities included, since an
//! imported problem is to give the marks that it gave there.

use super::Mismatch;
use super::whole::quote;
use crate::base::model::{Comparison, Mode, Pattern};

/// Parts the texts of which any one will do.
pub const OR: &str = "\n--- or ---\n";
const RELATIVE_ERROR: f64 = 1e-4;

#[derive(Clone, Copy, Debug, PartialEq)]
enum VplNumber {
    Whole(i64),
    Real(f64),
}

impl VplNumber {
    /// As a C++ stream reads it, which makes 0 of a lone sign and of an unfinished exponent.
    fn read(word: &str) -> Option<Self> {
        let unsigned = |word| str::strip_prefix(word, ['+', '-']).unwrap_or(word);
        let is_digits = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
        let body = unsigned(word);
        if is_digits(body) {
            return Some(Self::Whole(word.parse().unwrap_or(word.parse().unwrap_or(0.0) as i64)));
        }
        let (mantissa, exponent) = body.split_once(['e', 'E']).unwrap_or((body, ""));
        let digits = mantissa.replacen('.', "", 1);
        let is_real = is_digits(&digits)
            && is_digits(unsigned(exponent))
            && (!digits.is_empty() || word.len() == 2 && body == ".");
        is_real.then(|| Self::Real(word.parse().unwrap_or(0.0)))
    }

    fn admits(self, printed: Self) -> bool {
        let Self::Real(wanted) = self else { return self == printed };
        let value = match printed {
            Self::Whole(whole) => whole as f64,
            Self::Real(real) => real,
        };
        ((wanted - value) / if wanted == 0.0 { 1.0 } else { wanted }).abs() < RELATIVE_ERROR
    }
}

fn numbers(text: &str, is_giotes: bool) -> Vec<(&str, VplNumber)> {
    let runs = text.split(|c: char| !c.is_ascii_digit() && !"+-.eE".contains(c));
    let words = runs.map(|run| run.trim_start_matches(['e', 'E']));
    let counts = |word: &&str| {
        let ends_text = word.as_bytes().as_ptr_range().end == text.as_bytes().as_ptr_range().end;
        !word.is_empty() && (!is_giotes || ends_text || word.contains(|c: char| c.is_ascii_digit()))
    };
    words.filter(counts).filter_map(|word| Some((word, VplNumber::read(word)?))).collect()
}

fn words(text: &str) -> Vec<&str> {
    let words = text.split(|c: char| c.is_ascii() && !c.is_ascii_alphanumeric());
    words.filter(|word| !word.is_empty()).collect()
}

enum Shape<'a> {
    Quoted(&'a str),
    /// In the syntax of `compare = "pattern"`.
    Regex(&'a str),
    Numbers,
    LastWords,
}

fn shape(expected: &str) -> Shape<'_> {
    let trimmed = expected.trim_ascii();
    let between =
        |text, sign| str::strip_prefix(text, sign).and_then(|rest| rest.strip_suffix(sign));
    let mut parts = trimmed.split(|c: char| c.is_ascii_whitespace() || c == '*');
    if let Some(text) =
        between(trimmed, '"')
            .or(between(trimmed.strip_prefix('*').unwrap_or(""), '"')
                .filter(|text| !text.is_empty()))
    {
        Shape::Quoted(text)
    } else if let Some(source) = between(trimmed, '/').filter(|source| !source.is_empty()) {
        Shape::Regex(source)
    } else if parts.all(|word| VplNumber::read(word).is_some()) {
        Shape::Numbers
    } else {
        Shape::LastWords
    }
}

/// Fails if no output could be judged by this expected text.
pub fn admit(expected: &str) -> Result<(), String> {
    expected.split(OR).try_for_each(|one| match shape(one) {
        Shape::Regex(source) => Pattern::new(source).map(drop),
        _ => Ok(()),
    })
}

/// How the output differs from the first expected text, unless it fits any.
pub fn check(expected: &str, output: &str, is_giotes: bool) -> Option<Mismatch> {
    let output = output.replace('\r', if output.contains('\n') { "" } else { "\n" });
    let each = expected.split(OR).map(|one| check_one(one, &output, is_giotes));
    each.collect::<Option<Vec<_>>>()?.into_iter().next()
}

fn check_one(expected: &str, output: &str, is_giotes: bool) -> Option<Mismatch> {
    let is_the_end = expected.trim_ascii().starts_with('*');
    let message = match shape(expected) {
        Shape::Quoted(text) => {
            let is_end_free = !text.is_empty() && !text.ends_with('\n');
            let output = output.strip_suffix('\n').filter(|_| is_end_free).unwrap_or(output);
            if !is_the_end {
                let exact = Comparison { mode: Mode::Exact, ..Comparison::default() };
                return super::compare(text.as_bytes(), output.as_bytes(), &exact).ok()?;
            }
            (!output.ends_with(text))
                .then(|| format!("the output should end with {}", quote(text)))?
        }
        Shape::Regex(source) => {
            let is_found = Pattern::new(source).is_ok_and(|own| own.regex().is_match(output));
            (!is_found).then(|| format!("nothing in the output matches {}", quote(source)))?
        }
        Shape::Numbers => {
            let (wanted, printed) = (numbers(expected, is_giotes), numbers(output, is_giotes));
            let first = if is_the_end { printed.len().saturating_sub(wanted.len()) } else { 0 };
            let printed = &printed[first..];
            let fits = wanted.len() == printed.len()
                && wanted.iter().zip(printed).all(|(wanted, printed)| wanted.1.admits(printed.1));
            let listed = |all: &[(&str, VplNumber)]| {
                quote(&Vec::from_iter(all.iter().map(|one| one.0)).join(" "))
            };
            let which = if is_the_end { "last numbers" } else { "numbers" };
            (!fits).then(|| {
                format!(
                    "the output's {which} are {}, and should be {}",
                    listed(printed),
                    listed(&wanted)
                )
            })?
        }
        Shape::LastWords => {
            let (wanted, printed) = (words(expected), words(output));
            let printed = printed[printed.len().saturating_sub(wanted.len())..].join(" ");
            let wanted = wanted.join(" ");
            (!wanted.eq_ignore_ascii_case(&printed)).then(|| {
                format!(
                    "the output's last words are {}, and should be {}",
                    quote(&printed),
                    quote(&wanted)
                )
            })?
        }
    };
    Some(message.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shape_of_the_expected_text_picks_the_comparison() {
        let rows: [(&str, &[&str], &[&str]); 10] = [
            ("\"a b\"", &["a b", "a b\r\n"], &["a b \n", "a b\n\n", "A b", "x a b"]),
            ("*\"b\"", &["a b\n"], &["b a"]),
            ("/(?is-m)^h.$/", &["HI"], &["hi\n", "x\nhi"]),
            (
                "100000 2.5",
                &["x=100000, y=2.5002\n"],
                &["100001 2.5", "100000.0 2.5", "0 100000 2.5"],
            ),
            ("0.00002 0.0", &["2e-5 0.00009"], &["0.00009 0"]),
            ("* 4 0.5", &["Enter 2 numbers: 4 and .5!"], &["14 0.5", "4-0.5", "4 0.5 1", "4e 0.5"]),
            ("2 * 3", &["2 x 3"], &["2 - 3"]),
            ("It is Évén", &["Number? it is: ÉVéN.\n"], &["it is évén", "bit is Évén"]),
            ("yes\n--- or ---\n\"1\"", &["Oh, YES!", "1\n"], &["eyes", "1 "]),
            ("", &["nothing."], &["0"]),
        ];
        for (expected, right, wrong) in rows {
            for output in right.iter().chain(wrong) {
                let passes = check(expected, output, false).is_none();
                assert_eq!(passes, right.contains(output), "{output:?} for {expected:?}");
            }
        }
        assert!(check("2 3", "2 - 3\n", true).is_none());
    }
}
