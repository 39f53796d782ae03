//! Tells a run's prompts from its answers, for which the program may be run again with its input typed.

use std::io::{self, Read, Seek};

use anyhow::Result;

use super::facts::Facts;
use super::files;
use super::tools::Interrupted;
use super::trial::Trial;
use super::worker::Station;
use crate::base::model::{Reason, RunMode, Verdict};
use crate::base::{fs, text};
use crate::compare::Dialogue;
use crate::exec;
use crate::problem::{Case, CaseOptions};

/// A longer input is not one that a person types.
const TYPED_LINES: usize = 1000;
const TYPED_BYTES: usize = 64 << 10;
/// What runtimes say when a program asks for a line after the last.
const NO_MORE_LINES: [&str; 3] = ["EOFError", "No line found", "Cannot read keys"];

impl Trial<'_> {
    /// The input, or enough of it to show that it is too long to type.
    pub(super) fn typed_input(&self) -> Result<String> {
        Ok(text::lossy(&fs::read_start(&self.case.input, TYPED_BYTES + 1)?))
    }

    /// Each way to read a run's `output`. A typed run is one too, since a program may be right only
    /// at a keyboard. If only that run ends well, `facts` become its own.
    pub(super) fn dialogues(
        &self,
        station: &mut Station,
        facts: &mut Facts,
        output: &[u8],
        expected: &str,
    ) -> Result<Vec<Dialogue>> {
        let (case, rule) = (self.case, self.case.options.rule());
        let input = self.typed_input()?;
        if case.options.mode == RunMode::Terminal {
            return Ok(vec![Dialogue::of(output, &facts.waits, &input)]);
        }
        let printed = rule.seen(&text::lossy(output));
        let fault = self.fault(facts);
        if !self.can_type(&input) || (fault.is_none() && rule.is_settled(expected, &printed)) {
            return Ok(vec![Dialogue::whole(printed)]);
        }
        if let Some((_, reason)) = fault {
            let session = match reason {
                Reason::ExitCode(_) => self.rescue(station, facts, &input, &printed, expected)?,
                _ => None,
            };
            return Ok(vec![session.unwrap_or_else(|| Dialogue::whole(printed))]);
        }
        let (typed, session) = self.type_in(station, &input, "")?;
        let mut readings = vec![session.laid_over(&printed)];
        match self.fault(&typed) {
            // A terminal shows standard error too, which must earn nothing.
            None if facts.execution.stderr.is_empty() => readings.push(session),
            // The files that count are those of the run that ended well.
            Some(_) if !case.scene.expected_files.is_empty() => {
                self.read(station, files::open(&case.input)?)?;
            }
            _ => {}
        }
        Ok(readings)
    }

    /// For a run that ended in an error. A pipe gives one reader all the lines at once, and nobody is
    /// there to press Enter at the end.
    fn rescue(
        &self,
        station: &mut Station,
        facts: &mut Facts,
        input: &str,
        printed: &str,
        expected: &str,
    ) -> Result<Option<Dialogue>> {
        if input.trim().contains('\n') {
            let (typed, session) = self.type_in(station, input, "")?;
            if self.fault(&typed).is_none() {
                *facts = typed;
                return Ok(Some(session));
            }
        }
        if !NO_MORE_LINES.iter().any(|words| facts.execution.stderr.contains(words)) {
            return Ok(None);
        }
        let enter = if input.ends_with('\n') { "\n" } else { "\n\n" };
        let (typed, session) = self.type_in(station, input, enter)?;
        // Only what it printed before that counts, or a program that reads a line too many could pass.
        let before = session.laid_over(printed);
        let (mismatch, _) = self.case.options.rule().check_dialogue(expected, input, &before)?;
        if self.fault(&typed).is_some() || mismatch.is_some() {
            return Ok(None);
        }
        *facts = typed;
        Ok(Some(before))
    }

    fn can_type(&self, input: &str) -> bool {
        exec::HAS_TERMINAL
            && self.judging.input_file.is_none()
            && self.judging.output_file.is_none()
            && !self.looks_for_leaks()
            && (1..=TYPED_LINES).contains(&input.trim().lines().count())
            && input.len() <= TYPED_BYTES
            && !input.contains(|c: char| c.is_control() && !c.is_whitespace())
    }

    /// Types the case's input, of which `input` is the text, and then `more`.
    fn type_in(&self, station: &mut Station, input: &str, more: &str) -> Result<(Facts, Dialogue)> {
        let mut keys = tempfile::tempfile()?;
        io::copy(&mut files::open(&self.case.input)?.chain(more.as_bytes()), &mut keys)?;
        keys.rewind()?;
        let options =
            CaseOptions { mode: RunMode::Terminal, ..CaseOptions::clone(&self.case.options) };
        let typing =
            Trial { case: &Case { options: options.into(), ..self.case.clone() }, ..*self };
        let (typed, _, session) = typing.read(station, keys)?;
        if matches!(self.fault(&typed), Some((Verdict::Skip, _))) {
            return Err(Interrupted.into());
        }
        let session = Dialogue::of(&session, &typed.waits, &[input, more].concat());
        Ok((typed, session))
    }
}
