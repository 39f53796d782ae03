//! Runs a solution on a case, and turns what happened into a verdict.

mod action;
mod facts;
mod interact;
mod protocol;
mod relay;
mod tools;
mod trial;
mod worker;

use std::io;

use anyhow::{Context, Result, ensure};

pub use action::{Action, Ready};
use protocol::Ruling;
pub use tools::{Built, Interrupted, Tools};
pub use trial::OVERRUN;
use trial::{Trial, open};
use worker::Station;
pub use worker::Worker;

use crate::model::{CaseResult, Detail, Difference, Reason, Verdict};
use crate::store::Hasher;
use crate::units::millis;
use crate::{caps, compare, diff, fs, text};
use facts::{Facts, fault};
use protocol::NEXT_PASS;
use relay::Transcript;
use tools::{INPUT, OUTPUT, ToolFolder};
use trial::Head;

/// One run and its ruling, before they are cut down to a result.
struct Judged {
    facts: Facts,
    ruling: Ruling,
    difference: Option<Difference>,
    /// The start of the output.
    head: Vec<u8>,
    transcript: String,
}

fn judge(worker: &mut Worker, trial: &Trial) -> Result<Judged> {
    let (case, tools) = (trial.case, trial.tools);
    ensure!(
        case.has_expected || !trial.judging.needs_expected(),
        "there is no expected output {}; write it, or run `casejudge regen --missing`",
        case.expected.display()
    );
    if tools.interactor.is_some() || !tools.checkers.is_empty() {
        return with_tools(worker, trial);
    }
    let expected = open(&case.expected)?;
    let (facts, (mismatch, head)) =
        trial.produce(&mut worker.solution, open(&case.input)?, |output| {
            let mut head = Head {
                inner: output,
                start: Vec::new(),
            };
            Ok((
                compare::compare(&expected, &mut head, &case.options.comparison)?,
                head.finish()?,
            ))
        })?;
    let (ruling, difference) = match (fault(&facts, trial.program.limits), mismatch) {
        (Some(fault), _) => (Ruling::failed(fault), None),
        (None, Some(_)) if let Some(name) = facts.unwritten.clone() => (
            Ruling::failed((Verdict::Wa, Reason::NoOutputFile(name))),
            None,
        ),
        (None, Some(mismatch)) => (
            Ruling::new(Verdict::Wa, mismatch.message),
            Some(mismatch.difference),
        ),
        (None, None) => (Ruling::accept(), None),
    };
    Ok(Judged {
        facts,
        ruling,
        difference,
        head,
        transcript: String::new(),
    })
}

fn with_tools(worker: &mut Worker, trial: &Trial) -> Result<Judged> {
    let mut folder = ToolFolder::new(
        &mut worker.tool,
        trial.case,
        trial.program.limits.output_for(trial.case.expected_bytes()),
    )?;
    let (mut transcript, mut head, mut most) = (
        Transcript::default(),
        Vec::new(),
        Facts::default().execution,
    );
    for pass in 1.. {
        let (mut facts, mut ruling) = match &trial.tools.interactor {
            Some(interactor) => interact::run(
                &mut worker.solution,
                &mut folder,
                trial,
                interactor,
                &mut transcript,
            )?,
            None => {
                let mut file = folder.create(OUTPUT)?;
                let (facts, _) =
                    trial.produce(&mut worker.solution, folder.file(INPUT)?, |output| {
                        io::copy(output, &mut file)
                    })?;
                head = fs::read_start(&folder.path.join(OUTPUT), caps::WHOLE_OUTPUT_BYTES + 1)?;
                let ruling =
                    fault(&facts, trial.program.limits).map_or_else(Ruling::accept, Ruling::failed);
                (facts, ruling)
            }
        };
        if ruling.verdict == Verdict::Ac && !trial.tools.checkers.is_empty() {
            ruling = folder.check(&trial.tools.checkers, trial.judging, trial.case)?;
        }
        // The limits hold for each pass, so the largest figures are the ones that count.
        let run = &mut facts.execution;
        (run.cpu, run.wall, run.memory_bytes) = (
            run.cpu.max(most.cpu),
            run.wall.max(most.wall),
            run.memory_bytes.max(most.memory_bytes),
        );
        most = run.clone();
        if ruling.verdict != Verdict::Ac || !folder.path.join(NEXT_PASS).exists() {
            return Ok(Judged {
                facts,
                ruling,
                difference: None,
                head,
                transcript: transcript.text(),
            });
        }
        if pass >= trial.judging.passes {
            break;
        }
        std::fs::rename(folder.path.join(NEXT_PASS), folder.path.join(INPUT))
            .context("cannot take the next pass's input")?;
    }
    anyhow::bail!(
        "the checker asks for more than {} passes; raise validation_passes, or `passes` in problem.toml",
        trial.judging.passes
    )
}

impl Judged {
    fn bare(facts: Facts, ruling: Ruling) -> Self {
        Self {
            facts,
            ruling,
            difference: None,
            head: Vec::new(),
            transcript: String::new(),
        }
    }

    fn into_result(self, trial: &Trial) -> CaseResult {
        let (case, run, ruling) = (trial.case, self.facts.execution, self.ruling);
        if ruling.verdict == Verdict::Skip {
            return CaseResult::skipped(&case.name);
        }
        let start = |path, limit| fs::read_start(path, limit + 1).unwrap_or_default();
        let is_whole = ruling.verdict == Verdict::Wa
            && self.head.len() <= caps::WHOLE_OUTPUT_BYTES
            && trial.judging.interactor.is_none();
        let detail = ruling.verdict.is_failure().then(|| {
            let expected = (is_whole && self.difference.is_some())
                .then(|| start(&case.expected, caps::WHOLE_OUTPUT_BYTES));
            let expected = expected.filter(|expected| expected.len() <= caps::WHOLE_OUTPUT_BYTES);
            Box::new(Detail {
                hint: expected
                    .and_then(|expected| diff::explain(&expected, &self.head))
                    .unwrap_or_default()
                    .to_owned(),
                input: text::excerpt(
                    &start(&case.input, caps::INPUT_EXCERPT_BYTES),
                    caps::INPUT_EXCERPT_BYTES,
                ),
                output: if self.difference.is_some() {
                    String::new()
                } else {
                    text::excerpt(&self.head, caps::INPUT_EXCERPT_BYTES)
                },
                difference: self.difference,
                stderr: run.stderr,
                staff_message: ruling.staff_message,
                transcript: self.transcript,
                ..Detail::default()
            })
        });
        let explains = ruling.verdict != Verdict::Ac || ruling.credit.is_some();
        CaseResult {
            cpu_ms: millis(run.cpu),
            wall_ms: millis(run.wall),
            memory_bytes: run.memory_bytes,
            exit_code: run.exit_code,
            // The signal with which the grader stopped it is not the program's doing.
            signal: run.signal.filter(|_| run.stop.is_none()),
            credit: ruling.credit,
            output_digest: is_whole.then(|| digest(&self.head)),
            detail,
            ..CaseResult::new(
                &case.name,
                ruling.verdict,
                ruling.reason.filter(|_| explains),
            )
        }
    }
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
