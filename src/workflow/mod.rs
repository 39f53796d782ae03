//! What each command does, from its settings to its exit code.

mod assess;
mod consent;
pub mod deliver;

pub mod grade;
pub mod kit;

mod planner;
pub mod regen;
mod rerun;
pub mod review;
pub mod run;
pub mod session;
pub mod similar;
pub mod stress;
mod timing;
pub mod verify;
pub mod watch;

use std::sync::Arc;

use anyhow::{Context as _, Result, bail};

use crate::base::model::{Check, Exit, Grading, Outcome, State, Verdict, Workflow};
use crate::engine::judge::Interrupted;
use crate::exec::Cancel;
use crate::problem::{Problem, Solution};
use crate::view::{Console, Outputs};

/// What a command works with besides its flags.
pub struct Context {
    pub console: Console,
    pub cancel: Arc<Cancel>,
    pub outputs: Outputs,
}

/// Marks an error as the fault of the machine or the problem, not of the flags.
#[derive(Debug)]
pub struct Fault(&'static str);

impl std::fmt::Display for Fault {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.0)
    }
}

const UNSAVED: Fault = Fault("the work is done, but not saved");

/// It follows from the grading alone, so `merge` ends as the command that made the report did.
fn exit_for(grading: &Grading) -> Exit {
    let works = || grading.works().map(|(_, work)| work.verdict);
    let checks = || grading.checks.iter().map(Check::verdict);
    let has_failure = match grading.workflow {
        Workflow::Run => works().any(Verdict::is_failure),
        Workflow::Verify => checks().any(Verdict::is_failure),
        Workflow::Grade => false,
    };
    match works().chain(checks()).any(|verdict| verdict == Verdict::Je) {
        true => Exit::JudgeError,
        false if has_failure => Exit::Failed,
        false => Exit::Passed,
    }
}

/// The solution that the user named, or else the problem's reference.
fn given_or_reference(given: Option<&Solution>, problem: &Problem) -> Result<Solution> {
    let missing = || {
        format!(
            "{} has no reference solution; name a program with -s, or set `reference` in its problem.toml",
            problem.origin().display()
        )
    };
    given.or(problem.jury.reference.as_ref()).cloned().with_context(missing)
}

/// The outcome of a program that the work cannot go on without, if it ran to the end.
fn must_have_run(name: &str, outcome: Outcome) -> Result<Outcome> {
    match &outcome.state {
        State::Judged => Ok(outcome),
        State::Unfinished => bail!(Interrupted),
        State::CompileError(words) => bail!("{name} does not build:\n{words}"),
        state => bail!("{name}: {}", state.message().unwrap_or_default()),
    }
}
