//! The rule for an output that may hold prompts. They neither cost marks nor earn them.

use anyhow::Result;

use super::{REREAD_BYTES, Rule};
use crate::base::model::{Manner, Mode};
use crate::compare::extract::Extracted;
use crate::compare::prompts::{Dialogue, SIGNS, Speech, is_spelt_out};
use crate::compare::{Mismatch, numbers};

impl Rule<'_> {
    /// Whether it looks for an answer among words that the program may choose.
    pub fn forgives_prompts(&self) -> bool {
        let mode = self.comparison.mode;
        mode.is_contains()
            || (self.selects() && mode != Mode::Exact && mode.way() != Manner::Sought)
    }

    fn passes(&self, expected: &str, output: &str) -> bool {
        matches!(self.check_text(expected, output), Ok(None))
    }

    /// Whether it would change nothing to know which parts of an output are prompts.
    pub fn is_settled(&self, expected: &str, output: &str) -> bool {
        match output.rsplit_once(SIGNS) {
            _ if output.trim() == expected.trim() => true,
            Some((_, end)) => {
                end.ends_with('\n') && self.passes(expected, end) && self.passes(expected, output)
            }
            None => !output.contains(char::is_alphabetic),
        }
    }

    /// Compares what is left without the prompts, and returns that too. Where it is open what is
    /// a prompt, each reading is tried.
    pub fn check_dialogue(
        &self,
        expected: &str,
        input: &str,
        said: &Dialogue,
    ) -> Result<(Option<Mismatch>, String)> {
        let skips_echo = self.comparison.mode == Mode::Numbers && self.extract.is_none();
        let passes = |least| {
            let text = said.text(least, "");
            let answer =
                numbers::after_echo(&text, input).filter(|_| skips_echo && least >= Speech::Offer);
            self.passes(expected, &text)
                || answer.is_some_and(|answer| self.passes(expected, answer))
        };
        let is_sought = self.comparison.mode.is_contains();
        let shown = match is_sought {
            true => said.text(Speech::Offer, expected),
            false => said.text(Speech::Unsure, ""),
        };
        let mut found = self.check_text(expected, &shown)?;
        if let Some(mismatch) = found.as_mut().filter(|_| shown.len() < REREAD_BYTES) {
            // An expected text may hold the prompts too, but they alone are no answer.
            let has_prompts = said.0.iter().any(|piece| piece.0 < Speech::Offer);
            let with_prompts = has_prompts
                && [Speech::Opening, Speech::Prompt, Speech::Typed].into_iter().any(passes);
            let has_answer = || {
                self.count_answers(said, Speech::Offer, expected) > 0
                    || self.count_answers(said, Speech::Opening, expected) > 1
            };
            let without =
                || [Speech::Answer, Speech::Unsure, Speech::Offer].into_iter().any(passes);
            if !is_sought && ((with_prompts && has_answer()) || without()) {
                found = None;
            } else if with_prompts {
                mismatch.message += "; what it prints as it asks for input does not count";
            }
        }
        Ok((found, shown))
    }

    /// How many of the numbers or captures lie in pieces from `least` up.
    fn count_answers(&self, said: &Dialogue, least: Speech, expected: &str) -> usize {
        let (whole, mut counted, mut end) = (said.text(Speech::Typed, ""), 0, 0);
        let starts: Vec<usize> = match self.extract {
            Some(pattern) => {
                let found = Extracted::of(&whole, pattern, 1000, false);
                found.starts.iter().map(|start| start.1).collect()
            }
            None => numbers::starts(&whole).collect(),
        };
        let before = |place| starts.partition_point(|&at| at < place);
        for (role, piece) in &said.0 {
            end += piece.len();
            if *role >= least || is_spelt_out(piece, expected) {
                counted += before(end) - before(end - piece.len());
            }
        }
        counted
    }

    /// What of the reference's output is stored as the answer.
    pub fn answer(&self, said: &Dialogue) -> String {
        let answer = said.text(Speech::Unsure, "");
        let is_whole = self.comparison.mode.is_contains()
            || answer.trim().is_empty()
            || self.admit(&answer).is_err();
        if is_whole { said.text(Speech::Typed, "") } else { answer }
    }
}
