//! A case's whole rule of comparison. The plain modes stream; the rest read both sides into memory.

mod calls;
mod dialogue;

use std::fs::File;
use std::io::{Read, Seek};

use anyhow::{Result, anyhow, ensure};

use super::extract::Extracted;
use super::numbers::Comma;
use super::stream::Stream;
use super::whole::{Miss, fold, quote, uncoloured};
use super::{Cursors, Mismatch, compare, contains, numbers, prompts, vpl};
use crate::base::model::{Comparison, Mode, Pattern};
use crate::base::text;
use crate::base::units::count;

/// Matches of `extract` that an output may have beyond those of the expected text.
const SURPLUS_MATCHES: usize = 100;
/// A longer output is no formatted text, and is read in one way only.
const REREAD_BYTES: usize = 1 << 20;

#[derive(Clone, Copy, Default)]
pub struct Rule<'a> {
    pub comparison: Comparison,
    pub ignores_case: bool,
    pub extract: Option<&'a Pattern>,
    /// The output is the report of a call.
    pub is_call: bool,
}

impl Rule<'_> {
    /// Whether all of the output counts, as it is printed.
    pub fn is_plain(&self) -> bool {
        !self.ignores_case && !self.is_call && !self.selects()
    }

    /// Whether only parts of the output count.
    pub fn selects(&self) -> bool {
        self.extract.is_some() || self.comparison.mode.is_selective()
    }

    /// The first difference that counts. An error is a fault of the expected text, or of reading.
    pub fn check(&self, mut expected: &File, actual: &mut dyn Read) -> Result<Option<Mismatch>> {
        if self.is_plain() {
            let mut start = Vec::new();
            if self.comparison.mode == Mode::Exact {
                expected.take(4).read_to_end(&mut start)?;
            }
            if text::sniff(&start).is_none() {
                return Ok(compare(start.chain(expected), actual, &self.comparison)?);
            }
        }
        let (mut saved, mut printed) = (Vec::new(), Vec::new());
        expected.rewind()?;
        expected.read_to_end(&mut saved)?;
        actual.read_to_end(&mut printed)?;
        let check = match (self.is_plain(), self.is_call) {
            (true, _) => return self.check_marked(&saved, &printed),
            (_, true) => Self::check_call,
            _ => Self::check_text,
        };
        check(self, &text::decode(&saved), &String::from_utf8_lossy(&printed))
    }

    /// An output or an expected text without what nobody sees.
    pub fn seen(&self, text: &str) -> String {
        if self.comparison.mode == Mode::Exact {
            return text.to_owned();
        }
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        if self.forgives_prompts() { uncoloured(text) } else { text }
    }

    /// Under `exact`, the encoding that an editor gave the expected file is not the program's to match.
    fn check_marked(&self, saved: &[u8], printed: &[u8]) -> Result<Option<Mismatch>> {
        let expected = match text::sniff(saved) == text::sniff(printed) {
            true => saved.to_vec(),
            false => text::decode(saved).into_owned().into_bytes(),
        };
        Ok(compare(&expected[..], printed, &self.comparison)?)
    }

    /// Fails if no output could be judged by this expected text, or every output would pass.
    pub fn admit(&self, expected: &str) -> Result<()> {
        self.check_text(expected, "").map(drop)
    }

    /// A second reading of either side can only help, so a failure is told by the first.
    pub fn check_text(&self, expected: &str, actual: &str) -> Result<Option<Mismatch>> {
        if self.comparison.mode.is_vpl() {
            vpl::admit(expected).map_err(|cause| anyhow!(cause))?;
            return Ok(vpl::check(expected, actual, self.comparison.mode == Mode::VplGiotes));
        }
        let (expected, actual) = (self.seen(expected), self.seen(actual));
        if !self.selects() {
            return Ok(self.compare_plainly(&expected, &actual)?.map(|found| found.0));
        }
        let miss = self.select(&expected, &actual)?;
        let may_reread = self.forgives_prompts() && actual.len() + expected.len() < REREAD_BYTES;
        let miss = miss.filter(|_| !(may_reread && self.passes_reread(&expected, &actual)));
        Ok(miss.map(|miss| miss.into_mismatch(&expected, &actual)))
    }

    /// With separators taken as parts of numbers, or without prompts that were stored with the answer.
    fn passes_reread(&self, expected: &str, actual: &str) -> bool {
        let passes = |wanted: &str, own: &str| {
            (wanted, own) != (expected, actual)
                && !wanted.trim().is_empty()
                && matches!(self.select(wanted, own), Ok(None))
        };
        let bare = match self.comparison.mode.is_contains() {
            true => expected.into(),
            false => prompts::without_prompts(expected),
        };
        let outputs = [Comma::Thousands, Comma::Decimal, Comma::Either]
            .map(|comma| numbers::joined(actual, comma));
        [expected, &bare].into_iter().any(|wanted| {
            let joined = numbers::joined(wanted, Comma::Either);
            // Both at once would make the pairs (3,4) and (3,40) equal.
            let are_reals = self.comparison.has_tolerance();
            passes(wanted, actual)
                || passes(&joined, actual)
                || outputs
                    .iter()
                    .any(|own| passes(wanted, own) || (are_reals && passes(&joined, own)))
        })
    }

    fn select(&self, expected: &str, actual: &str) -> Result<Option<Miss>> {
        match self.extract {
            Some(pattern) => self.compare_extracts(expected, actual, pattern),
            None => self.compare(expected, actual),
        }
    }

    fn compare(&self, expected: &str, actual: &str) -> Result<Option<Miss>> {
        let is_blank = expected.trim().is_empty();
        Ok(match self.comparison.mode {
            Mode::Numbers => {
                ensure!(
                    is_blank || numbers::starts(expected).next().is_some(),
                    "the expected text has no number, so `numbers` would pass any words; give \
                     this case compare = \"contains\""
                );
                numbers::compare(expected, actual, &self.comparison)
            }
            Mode::Contains | Mode::Affirms | Mode::Pattern if is_blank => {
                anyhow::bail!(
                    "the expected text is empty, so every output would pass; write what to look \
                     for"
                )
            }
            mode if mode.is_contains() => {
                contains::compare(expected, actual, self.ignores_case, mode == Mode::Affirms)
            }
            Mode::Pattern => self.search(expected.trim_end_matches('\n'), actual)?,
            _ => self.compare_plainly(expected, actual)?.map(|found| found.1),
        })
    }

    fn search(&self, pattern: &str, actual: &str) -> Result<Option<Miss>> {
        let compiled = Pattern::with_case(pattern, self.ignores_case)
            .map_err(|cause| anyhow!("the expected text cannot be used: {cause}"))?;
        let what = format!("nothing in the output matches the pattern {}", quote(pattern));
        Ok((!compiled.regex().is_match(actual)).then(|| Miss::nowhere(what)))
    }

    /// By lines, tokens or bytes. The difference comes both as it is shown and as offsets.
    fn compare_plainly(&self, expected: &str, actual: &str) -> Result<Option<(Mismatch, Miss)>> {
        // The comparison itself forgives the case of ASCII letters, which then show as printed.
        let [expected, actual] =
            [expected, actual].map(|text| fold(text, |c| self.ignores_case && !c.is_ascii()));
        let (mut expected, mut actual) = (expected.as_bytes(), actual.as_bytes());
        let (expected, actual) = (Stream::new(&mut expected), Stream::new(&mut actual));
        let mut pair = Cursors::new(expected, actual, &self.comparison);
        pair.ignores_case |= self.ignores_case;
        Ok(pair.first_mismatch()?.map(|mismatch| {
            let (expected, actual) = (pair.expected.offset(), pair.actual.offset());
            (mismatch, Miss::at(expected as usize, actual as usize, String::new()))
        }))
    }

    fn compare_extracts(
        &self,
        expected: &str,
        actual: &str,
        pattern: &Pattern,
    ) -> Result<Option<Miss>> {
        let form = quote(pattern.as_str());
        let wanted = Extracted::of(expected, pattern, usize::MAX, false);
        // An expression that cuts words or numbers of the expected text is meant to.
        let keeps_whole = Extracted::of(expected, pattern, usize::MAX, true).text == wanted.text;
        ensure!(
            !wanted.matches.is_empty(),
            "`extract` finds nothing in the expected text; make {form} match it, or give this \
             case extract = \"\""
        );
        let most = wanted.matches.len() + SURPLUS_MATCHES;
        let printed = Extracted::of(actual, pattern, most + 1, keeps_whole);
        let miss = self.compare(&wanted.text, &printed.text)?;
        if printed.matches.is_empty() || printed.matches.len() > most {
            return Ok(Some(Miss::nowhere(match printed.matches.len() {
                0 => format!("nothing in the output has the form {form}"),
                _ => format!("the output has the form {form} more than {most} times"),
            })));
        }
        let is_same = |wanted: &str, own: &str| matches!(self.compare(wanted, own), Ok(None));
        let Some(miss) = miss.filter(|_| !printed.repeats(&wanted, is_same)) else {
            return Ok(None);
        };
        let Some((expected_at, actual_at)) = miss.at else {
            return Ok(Some(miss));
        };
        let what = match (wanted.quote_at(expected_at), printed.quote_at(actual_at)) {
            (Some(wanted), Some(printed)) if wanted != printed => {
                format!("expected {wanted}, got {printed}")
            }
            _ => format!(
                "the output has the form {form} {}, and should have it {}",
                count(printed.matches.len(), "time"),
                count(wanted.matches.len(), "time")
            ),
        };
        Ok(Some(Miss::at(wanted.origin(expected_at), printed.origin(actual_at), what)))
    }
}

#[cfg(test)]
mod tests;
