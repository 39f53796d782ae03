//! One run and its ruling, and how they are cut down to a result.

use std::io::Read;
use std::path::Path;

use anyhow::Result;

use super::facts::Facts;
use super::files::{excerpt, open};
use super::protocol::Ruling;
use super::trial::{Head, Trial};
use super::worker::{Station, Worker};
use crate::base::model::{CaseResult, Detail, Difference, ExitRule, Reason, Verdict, Window};
use crate::base::store::Hasher;
use crate::base::units::millis;
use crate::base::{caps, fs, text};
use crate::compare::{CallReport, Mismatch, diff};
use crate::problem::Case;

/// How many of a case's files a failure shows.
const SHOWN_FILES: usize = 3;

pub struct Judged {
    pub facts: Facts,
    pub ruling: Ruling,
    pub difference: Option<Difference>,
    /// The difference lies between the whole output and the whole expected output.
    pub differs_plainly: bool,
    pub is_output_right: bool,
    /// The start of an expected text that no difference shows.
    pub unmet: String,
    /// The start of the output.
    pub head: Vec<u8>,
    pub output_bytes: u64,
    pub transcript: String,
}

impl Judged {
    /// Runs the program, and compares its output.
    pub fn by_comparison(worker: &mut Worker, trial: &Trial) -> Result<Self> {
        let (case, rule) = (trial.case, trial.case.options.rule());
        let (mut judged, mismatch) = match case.ignores_output || rule.is_plain() {
            true => Self::streamed(&mut worker.solution, trial)?,
            false => Self::read_whole(&mut worker.solution, trial)?,
        };
        let suffices = matches!(case.options.exit_code, ExitRule::Suffices(code)
            if judged.facts.execution.exit_code == Some(code.into()));
        let mismatch = mismatch.filter(|_| !suffices);
        match (trial.fault(&judged.facts), mismatch, judged.facts.unwritten.clone()) {
            (Some(fault), mismatch, _) => {
                judged.is_output_right =
                    mismatch.is_none() && !judged.head.is_empty() && !case.ignores_output;
                judged.ruling = Ruling::failed(fault);
            }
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

    fn streamed(station: &mut Station, trial: &Trial) -> Result<(Self, Option<Mismatch>)> {
        let (case, rule) = (trial.case, trial.case.options.rule());
        let expected = (!case.ignores_output).then(|| open(&case.expected)).transpose()?;
        let (facts, output_bytes, (mismatch, head)) =
            trial.produce_counted(station, open(&case.input)?, |output| {
                let mut head = Head { inner: output, start: Vec::new() };
                let mismatch =
                    expected.map_or(Ok(None), |expected| rule.check(&expected, &mut head));
                Ok((mismatch, head.finish()?))
            })?;
        Ok((Self { head, output_bytes, ..Self::bare(facts, Ruling::accept()) }, mismatch?))
    }

    /// Its `head` is what counts of the output.
    fn read_whole(station: &mut Station, trial: &Trial) -> Result<(Self, Option<Mismatch>)> {
        let (case, rule) = (trial.case, trial.case.options.rule());
        let mut expected = Vec::new();
        open(&case.expected)?.read_to_end(&mut expected)?;
        let expected = text::decode(&expected);
        let (mut facts, mut output_bytes, output) = trial.read(station, open(&case.input)?)?;
        let input = trial.typed_input()?;
        let printed = String::from_utf8_lossy(&output);
        let (mismatch, shown) = if rule.is_call {
            let mismatch = rule.check_call(&expected, &printed)?;
            let call = CallReport::of(&printed).unwrap_or_default();
            if mismatch.is_none() && call.raises() {
                facts.execution.exit_code = Some(0);
            }
            (mismatch, call.typed())
        } else if rule.forgives_prompts() {
            let readings = trial.dialogues(station, &mut facts, &output, &expected)?;
            let checked = readings.iter().map(|said| rule.check_dialogue(&expected, &input, said));
            let checked = checked.collect::<Result<Vec<_>>>()?.into_iter();
            checked.min_by_key(|(mismatch, _)| mismatch.is_some()).unwrap_or_default()
        } else {
            let mut mismatch = rule.check_text(&expected, &printed)?;
            // VPL also takes what follows the last of several lines.
            if rule.comparison.mode.is_vpl()
                && let Some(&last) =
                    facts.waits.iter().take(input.lines().count()).skip(1).next_back()
                && rule.check_text(&expected, &text::lossy(&output[last..]))?.is_none()
            {
                mismatch = None;
            }
            (mismatch, printed.into_owned())
        };
        let mut head = shown.into_bytes();
        if facts.overflowed.is_none() {
            output_bytes = head.len() as u64;
        }
        head.truncate(caps::WHOLE_OUTPUT_BYTES + 1);
        Ok((Self { head, output_bytes, ..Self::bare(facts, Ruling::accept()) }, mismatch))
    }

    pub fn bare(facts: Facts, ruling: Ruling) -> Self {
        Self {
            facts,
            ruling,
            difference: None,
            differs_plainly: false,
            is_output_right: false,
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
            false => ((trial.judging.keeps_stderr || trial.looks_for_leaks())
                && !run.stderr.is_empty())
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
            is_output_right: self.is_output_right,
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
