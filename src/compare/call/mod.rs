//! What a call does, as typed data. The runner reports it and a case stores it in the same form:
//!
//! ```text
//! returns None
//! prints 'Sorted\n'
//! leaves argument 1 = [1, 2, 3]
//! ```

mod equal;
mod literal;

use anyhow::{Result, ensure};
pub(super) use equal::Equality;
use equal::{printed, show};
use literal::{Form, Literal};

/// A report also has `shows` for the printed form, `keeps` for an argument that is unchanged,
/// `raises` for each base class of an exception, and `throws` if the program's own code raised it.
const VERBS: [&str; 7] = ["returns", "raises", "prints", "leaves", "keeps", "shows", "throws"];

/// Each fact is a verb, what it is about, and a value.
#[derive(Default)]
pub struct CallReport<'a>(Vec<(&'a str, &'a str, Literal<'a>)>);

impl<'a> CallReport<'a> {
    /// `None` for any other text, such as an answer that is not typed.
    pub fn of(mut rest: &'a str) -> Option<Self> {
        let mut facts = Vec::new();
        while !rest.trim_start().is_empty() {
            let (verb, mut about);
            (verb, rest) =
                rest.trim_start().split_once(' ').filter(|line| VERBS.contains(&line.0))?;
            about = "";
            if matches!(verb, "leaves" | "keeps") {
                (about, rest) = rest.split_once(" = ")?;
            }
            facts.push((verb, about, Literal::take(&mut rest, 0)?));
        }
        (!facts.is_empty()).then_some(Self(facts))
    }

    fn get(&self, verb: &str) -> Option<&Literal<'a>> {
        self.0.iter().find(|fact| fact.0 == verb).map(|fact| &fact.2)
    }

    pub fn raises(&self) -> bool {
        self.get("raises").is_some()
    }

    /// Whether it raises an exception that can be meant as an answer.
    pub fn throws(&self) -> bool {
        self.get("throws").is_some()
    }

    pub fn has_effects(&self) -> bool {
        self.get("prints").or(self.get("leaves")).is_some()
    }

    /// Its value as `print` shows it.
    pub fn printed(&self) -> Option<String> {
        Some(format!("{}\n", printed(self.get("shows").or(self.get("returns"))?)))
    }

    /// What of a report is an answer.
    pub fn typed(&self) -> String {
        let line = |(at, (verb, about, value)): (usize, &(&str, &str, Literal))| match *verb {
            "leaves" => Some(format!("leaves {about} = {}\n", value.text)),
            _ => (at == 0 || *verb == "prints").then(|| format!("{verb} {}\n", value.text)),
        };
        self.0.iter().enumerate().filter_map(line).collect()
    }

    /// Fails if no other run could give this value.
    pub fn admit(&self) -> Result<()> {
        let value = self.get("returns").map_or("", |value| value.text);
        ensure!(
            !(value.contains("printed('<") && value.contains(" at 0x")),
            "its value is an object that prints only its address; end the input in an expression \
             for its parts, such as (p.x, p.y)"
        );
        Ok(())
    }

    /// How it differs from a typed answer. `text` compares what is printed.
    pub(super) fn difference(
        &self,
        wanted: &Self,
        equality: &Equality,
        text: impl Fn(&str, &str) -> Option<String>,
    ) -> Option<String> {
        wanted.0.iter().find_map(|(verb, about, value)| {
            let is_own = |fact: &&(&str, &str, Literal)| match *verb {
                "leaves" => fact.1 == *about,
                "raises" => fact.0 == *verb && fact.2.text == value.text,
                _ => fact.0 == *verb,
            };
            match (*verb, self.0.iter().find(is_own).map(|fact| &fact.2)) {
                ("raises", Some(_)) => None,
                ("prints", own) => text(printed(value), own.map_or("", printed))
                    .map(|how| format!("what it prints differs: {how}")),
                ("leaves", Some(own)) => equality
                    .difference(value, own)
                    .map(|how| format!("after the call, {about}{how}")),
                (_, Some(own)) => equality.difference(value, own).map(|how| format!("result{how}")),
                (_, None) => Some(format!(
                    "{}, and should {} {}",
                    self.ending(),
                    &verb[..verb.len() - 1],
                    show(value)
                )),
            }
        })
    }

    /// How its value differs from an answer that is not typed, if both can be read as data.
    pub(super) fn difference_from(
        &self,
        expected: &str,
        equality: &Equality,
    ) -> Option<Option<String>> {
        let own = self.get("returns").filter(|own| !matches!(own.kind, Form::Printed(_)))?;
        let found = equality.difference(&Literal::of(expected)?, own);
        (found.is_none() || !matches!(own.kind, Form::Text(_)))
            .then(|| found.map(|how| format!("result{how}")))
    }

    pub(super) fn ending(&self) -> String {
        let first = self.0.first();
        first.map_or("it gives no value".into(), |fact| format!("it {} {}", fact.0, show(&fact.2)))
    }
}
