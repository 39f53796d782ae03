//! One run and its ruling, and how they are cut down to a result.

use std::path::Path;

use anyhow::Result;

use super::facts::Facts;
use super::files::{excerpt, open};
use super::protocol::Ruling;
use super::trial::{Head, Trial};
use super::worker::Worker;
use crate::base::model::{CaseResult, Detail, Difference, Reason, Verdict, Window};
use crate::base::store::Hasher;
use crate::base::units::millis;
use crate::base::{caps, fs, text};
use crate::compare::diff;
use crate::problem::Case;

/// How many of a case's files a failure shows.
const SHOWN_FILES: usize = 3;

pub struct Judged {
    pub facts: Facts,
    pub ruling: Ruling,
    pub difference: Option<Difference>,
    /// The difference lies between the whole output and the whole expected output.
    pub differs_plainly: bool,
    /// The start of an expected text that no difference shows.
    pub unmet: String,
    /// The start of the output.
    pub head: Vec<u8>,
    pub output_bytes: u64,
    pub transcript: String,
}

impl Judged {
    /// Runs the program, and compares its output.
    pub fn by_comparison(worker: &mut Worker, trial: &Trial) -> Result<Judged> {
        let (case, rule) = (trial.case, trial.case.options.rule());
        let expected = (!case.ignores_output).then(|| open(&case.expected)).transpose()?;
        let (facts, output_bytes, (mismatch, head)) =
            trial.produce_counted(&mut worker.solution, open(&case.input)?, |output| {
                let mut head = Head { inner: output, start: Vec::new() };
                let mismatch =
                    expected.map_or(Ok(None), |expected| rule.check(&expected, &mut head));
                Ok((mismatch, head.finish()?))
            })?;
        let (fault, unwritten) = (trial.fault(&facts), facts.unwritten.clone());
        let mut judged = Judged { head, output_bytes, ..Judged::bare(facts, Ruling::accept()) };
        // A fault of the expected text comes first, so that it is never charged to a program.
        match (fault, mismatch?, unwritten) {
            (Some(fault), ..) => judged.ruling = Ruling::failed(fault),
            (None, Some(_), Some(name)) => {
                judged.ruling = Ruling::failed((Verdict::Wa, Reason::NoOutputFile(name)));
            }
            (None, Some(mismatch), None) => {
                judged.ruling = Ruling::new(Verdict::Wa, mismatch.message);
                judged.show(mismatch.difference, &case.expected);
                judged.differs_plainly = rule.is_plain();
            }
            (None, None, _) => {}
        }
        Ok(judged)
    }

    pub fn bare(facts: Facts, ruling: Ruling) -> Self {
        Self {
            facts,
            ruling,
            difference: None,
            differs_plainly: false,
            unmet: String::new(),
            head: Vec::new(),
            output_bytes: 0,
            transcript: String::new(),
        }
    }

    /// Keeps a difference or, where it has no place, the text that was expected.
    pub fn show(&mut self, difference: Difference, expected: &Path) {
        match difference == Difference::default() {
            true => self.unmet = excerpt(expected),
            false => self.difference = Some(difference),
        }
    }

    pub fn into_result(self, trial: &Trial) -> CaseResult {
        let (case, verdict) = (trial.case, self.ruling.verdict);
        if verdict == Verdict::Skip {
            return CaseResult::skipped(&case.name);
        }
        let run = &self.facts.execution;
        let detail = match verdict.is_failure() {
            true => Some(self.detail(case)),
            false => (trial.judging.keeps_stderr && !run.stderr.is_empty())
                .then(|| Detail { stderr: run.stderr.clone(), ..Detail::default() }),
        };
        // Where the output is not what failed, equal outputs are not equal mistakes.
        let has_digest = verdict == Verdict::Wa
            && self.head.len() <= caps::WHOLE_OUTPUT_BYTES
            && trial.judging.interactor.is_none()
            && case.scene.expected_files.is_empty()
            && !case.ignores_output;
        let explains = verdict != Verdict::Ac || self.ruling.credit.is_some();
        CaseResult {
            cpu_ms: millis(run.cpu),
            wall_ms: millis(run.wall),
            memory_bytes: run.memory_bytes,
            exit_code: run.exit_code,
            // The signal with which the grader stopped it is not the program's doing.
            signal: run.signal.filter(|_| run.stop.is_none()),
            left_running: run.left_running,
            credit: self.ruling.credit,
            output_digest: has_digest.then(|| digest(&self.head)),
            detail: detail.map(Box::new),
            ..CaseResult::new(&case.name, verdict, self.ruling.reason.filter(|_| explains))
        }
    }

    fn detail(&self, case: &Case) -> Detail {
        let given = case.scene.files.iter().filter(|file| file.path.is_file());
        let mut detail = Detail {
            difference: self.difference.clone(),
            expected: self.unmet.clone(),
            arguments: Vec::from_iter(case.options.args.iter().map(text::shell_word)).join(" "),
            files: (given.take(SHOWN_FILES))
                .map(|file| (file.name.clone(), excerpt(&file.path)))
                .collect(),
            input: excerpt(&case.input),
            input_bytes: case.input_bytes,
            output_bytes: self.output_bytes,
            stderr: self.facts.execution.stderr.clone(),
            staff_message: self.ruling.staff_message.clone(),
            transcript: self.transcript.clone(),
            ..Detail::default()
        };
        let Some(difference) = &self.difference else {
            detail.output = text::excerpt(&self.head, caps::INPUT_EXCERPT_BYTES);
            return detail;
        };
        if let Some(expected) = self.whole_expected(case) {
            detail.hint = diff::explain(&expected, &self.head).unwrap_or_default().to_owned();
            detail.lines_after = Some([
                lines_after(&difference.expected, &expected),
                lines_after(&difference.actual, &self.head),
            ]);
        }
        detail
    }

    /// The expected output, if it and the output are both small enough to be looked at whole.
    fn whole_expected(&self, case: &Case) -> Option<Vec<u8>> {
        if !self.differs_plainly || self.head.len() > caps::WHOLE_OUTPUT_BYTES {
            return None;
        }
        let expected = fs::read_start(&case.expected, caps::WHOLE_OUTPUT_BYTES + 1).ok()?;
        (expected.len() <= caps::WHOLE_OUTPUT_BYTES).then_some(expected)
    }
}

fn lines_after(window: &Window, whole: &[u8]) -> u64 {
    let lines = text::decode(whole).trim_end().lines().count() as u64;
    (lines + 1).saturating_sub(window.first_line + window.lines.len() as u64)
}

/// Equal for outputs that have the same words.
fn digest(output: &[u8]) -> String {
    let mut hasher = Hasher::new("output");
    output
        .split(u8::is_ascii_whitespace)
        .filter(|word| !word.is_empty())
        .for_each(|word| _ = hasher.bytes(word));
    hasher.finish().to_string()[..16].to_owned()
}
