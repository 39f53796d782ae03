//! The rule for the report of a call.

use anyhow::Result;

use super::Rule;
use crate::base::model::Mode;
use crate::compare::Mismatch;
use crate::compare::call::{CallReport, Equality};

impl Rule<'_> {
    /// A typed answer is compared as data. Any other passes on the value, or on how that prints.
    pub fn check_call(&self, expected: &str, report: &str) -> Result<Option<Mismatch>> {
        let Some(call) = CallReport::of(report) else {
            return self.check_text(expected, report);
        };
        let equality = Equality { comparison: self.comparison, ignores_case: self.ignores_case };
        let found = match (CallReport::of(expected), call.printed()) {
            // An answer that is not typed may happen to look so.
            (_, Some(own)) if own.trim_end() == expected.trim_end() => None,
            (Some(wanted), _) => call.difference(&wanted, &equality, |wanted, own| {
                Some(self.compare_plainly(wanted, own).ok()??.0.message)
            }),
            (None, None) => Some(call.ending()),
            (None, Some(own)) => {
                let Some(as_text) = self.check_text(expected, &own)? else { return Ok(None) };
                let is_data = !self.selects() && self.comparison.mode != Mode::Exact;
                match call.difference_from(expected, &equality).filter(|_| is_data) {
                    Some(found) => found,
                    None => return Ok(Some(as_text)),
                }
            }
        };
        Ok(found.map(Mismatch::from))
    }
}
