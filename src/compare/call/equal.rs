//! Compares two values as Python would, and names the place where they differ.

use std::collections::HashMap;

use super::literal::{Form, Literal};
use crate::base::model::Comparison;
use crate::base::text;
use crate::base::units::count;
use crate::compare::{compare, number};

/// So many members of a set, or keys, may need the tolerance to find their partners.
const MOST_INEXACT: usize = 1000;

pub struct Equality {
    pub comparison: Comparison,
    pub ignores_case: bool,
}

impl Equality {
    /// What follows the value's name in a sentence, as in `[2] is 1, and should be 2`.
    pub fn difference(&self, wanted: &Literal, got: &Literal) -> Option<String> {
        let is_equal = match (&wanted.kind, &got.kind) {
            (Form::Row(opener, all), Form::Row(other, own))
                if opener == other && *opener != "b" =>
            {
                let inner = all.iter().zip(own).enumerate().find_map(|(at, (wanted, got))| {
                    let found = self.difference(wanted, got)?;
                    Some(match (opener.strip_suffix('='), &wanted.kind) {
                        (Some(field), _) => format!(".{field}{found}"),
                        (_, Form::Row(field, _)) if field.ends_with('=') => found,
                        _ => format!("[{at}]{found}"),
                    })
                });
                let has =
                    || format!(" has {}, and should have {}", count(own.len(), "item"), all.len());
                return (all.len() != own.len()).then(has).or(inner);
            }
            (Form::Set(all), Form::Set(own)) => return self.partners(all, own, "").err(),
            (Form::Dict(keys, values), Form::Dict(own_keys, own)) => {
                return self.partners(keys, own_keys, "the key ").map_or_else(Some, |partners| {
                    keys.iter().zip(values).zip(partners).find_map(|((key, value), at)| {
                        let found = self.difference(value, &own[at])?;
                        Some(format!("[{}]{found}", show(key)))
                    })
                });
            }
            (Form::Text(wanted), Form::Text(got)) => self.fold(wanted) == self.fold(got),
            (Form::Printed(_), Form::Printed(_) | Form::Row(..))
            | (Form::Name | Form::Row(..), Form::Printed(_)) => {
                self.print_alike(printed(wanted), printed(got))
            }
            _ => self.key(wanted) == self.key(got) || self.is_close(wanted, got) == Some(true),
        };
        let lead = match (&wanted.kind, &got.kind) {
            _ if is_equal => return None,
            (Form::Text(_), Form::Text(_)) => "",
            (_, Form::Text(_)) => "the text ",
            _ => "",
        };
        Some(format!(" is {lead}{}, and should be {}", show(got), show(wanted)))
    }

    fn fold(&self, text: &str) -> String {
        if self.ignores_case { text.to_lowercase() } else { text.to_owned() }
    }

    /// Forms such as `Point(x=0.3)` are compared part by part.
    fn print_alike(&self, wanted: &str, got: &str) -> bool {
        let by_parts = || match (Literal::of(wanted)?, Literal::of(got)?) {
            (wanted @ Literal { kind: Form::Row(..), .. }, got) => {
                Some(self.difference(&wanted, &got).is_none())
            }
            _ => None,
        };
        let [wanted, got] = [wanted, got].map(|text| self.fold(text));
        matches!(compare(wanted.as_bytes(), got.as_bytes(), &self.comparison), Ok(None))
            || by_parts() == Some(true)
    }

    fn is_close(&self, wanted: &Literal, got: &Literal) -> Option<bool> {
        let value = |of: &Literal| match of.kind {
            Form::Whole(digits) => digits.parse::<f64>().ok().filter(|value| value.is_finite()),
            Form::Real(value) => value.is_finite().then_some(value),
            _ => None,
        };
        let (expected, actual) = (value(wanted)?, value(got)?);
        let error = (expected - actual).abs();
        Some(match (&wanted.kind, &got.kind) {
            _ if self.comparison.has_tolerance() => {
                number::within_tolerance(expected, actual, &self.comparison)
            }
            // What rounding leaves of a zero, as in sin(pi), stands for zero.
            (Form::Real(_), _) if expected == 0.0 || (1e-17..1e-14).contains(&expected.abs()) => {
                error <= if expected == 0.0 { 1e-9 } else { 1e-12 }
            }
            (Form::Real(_), _) => error <= 1e-9 * expected.abs(),
            // A large whole number must not have lost digits on a way through the reals.
            (_, Form::Real(_)) => error <= 1e-9 && expected.abs() < 1e15,
            _ => false,
        })
    }

    /// The same for values that are exactly equal.
    fn key(&self, value: &Literal) -> String {
        let keys = |items: &[Literal]| Vec::from_iter(items.iter().map(|item| self.key(item)));
        match &value.kind {
            Form::Whole(digits) => (*digits).to_owned(),
            Form::Real(real) if real.fract() == 0.0 => format!("{:.0}", real + 0.0),
            Form::Text(text) => format!("{:?}", self.fold(text)),
            Form::Row(opener, items) => format!("{opener}{})", keys(items).join(",")),
            _ => value.text.to_owned(),
        }
    }

    /// For each member that is wanted, the place of its equal among the program's own.
    fn partners(
        &self,
        wanted: &[Literal],
        own: &[Literal],
        noun: &str,
    ) -> Result<Vec<usize>, String> {
        let mut places = HashMap::<_, _>::from_iter(own.iter().map(|one| self.key(one)).zip(0..));
        let exact = Vec::from_iter(wanted.iter().map(|one| places.remove(&self.key(one))));
        let mut is_taken = vec![false; own.len()];
        exact.iter().flatten().for_each(|&at| is_taken[at] = true);
        let mut spare = Vec::from_iter((0..own.len()).filter(|&at| !is_taken[at]));
        let partner = |(one, exact): (&Literal, Option<usize>)| {
            let is_equal = |&at: &usize| self.difference(one, &own[at]).is_none();
            let near = || Some(spare.remove(spare.iter().take(MOST_INEXACT).position(is_equal)?));
            exact.or_else(near).ok_or_else(|| format!(" lacks {noun}{}", show(one)))
        };
        let partners = wanted.iter().zip(exact).map(partner).collect::<Result<_, _>>()?;
        match spare.first() {
            Some(&at) => Err(format!(" has {noun}{}, and should not", show(&own[at]))),
            None => Ok(partners),
        }
    }
}

/// As `print` shows it.
pub fn printed<'a>(value: &'a Literal) -> &'a str {
    match &value.kind {
        Form::Text(text) | Form::Printed(text) => text,
        _ => value.text,
    }
}

pub fn show(value: &Literal) -> String {
    let start = text::excerpt(printed(value).as_bytes(), 100);
    if matches!(value.kind, Form::Text(_)) { format!("{start:?}") } else { start }
}
