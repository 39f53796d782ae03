//! `stress` and `run --input` in a terminal.

use std::path::Path;
use std::time::Duration;

use super::Console;
use super::failure::{self, Reader};
use super::style::{self, BOLD, DIM, GOOD, paint};
use crate::base::model::{CaseId, CaseResult, State, Verdict};
use crate::base::text;
use crate::base::units::{count, millis, show_millis};

pub struct Counterexample {
    pub input: Vec<u8>,
    pub expected: Vec<u8>,
    pub result: CaseResult,
    pub origin: Provenance,
    /// The input's size before shrinking.
    pub first_bytes: u64,
    pub shrinking: Shrinking,
}

#[derive(Clone)]
pub enum Provenance {
    Generated { command: String, size: usize },
    Case(CaseId),
}

/// How shrinking ended.
pub enum Shrinking {
    Done,
    OutOfTime,
    NoValidator,
}

pub fn unbuilt(console: &Console, name: &str, state: &State) {
    let why = text::visible_lines(state.message().unwrap_or_default());
    console.line(format!("{} {}\n{why}", style::verdict(Verdict::Ce), text::visible(name)));
}

pub fn ask_for_input(console: &Console) {
    console.line(paint(DIM, "Type the input, then Ctrl-D (on Windows, Ctrl-Z and Enter)."));
}

/// What a program wrote to standard error, and why it did not end normally.
pub fn ended(console: &Console, result: &CaseResult) {
    match result.verdict {
        Verdict::Ac => {
            text::visible_lines(result.stderr()).lines().for_each(|line| console.line(line))
        }
        _ => console.print(&failure::explain(result, Reader::Staff, console.columns)),
    }
}

pub fn none_found(console: &Console, generated: usize, own: usize, took: Duration, seed: u64) {
    let included = if own > 0 { ", the problem's own cases included," } else { "" };
    console.wrapped(format!(
        "{} Tried {} in {}{included} with seed {seed}. For more, raise --budget and --runs, or change --seed.",
        paint(GOOD.bold(), "No failing input found."),
        count(generated + own, "input"),
        show_millis(millis(took))
    ));
}

pub fn none_generated(console: &Console, own: usize) {
    console.wrapped(format!(
        "{} The solution passes the problem's own {}, and there is no generator to make others. \
         Write {{seed}} in a `generate` line, or name a program that is called with SEED SIZE with --generator.",
        paint(BOLD, "Nothing was generated."),
        count(own, "case")
    ));
}

pub fn found(console: &Console, found: &Counterexample, seed: u64) {
    show(console, found);
    let origin = match &found.origin {
        Provenance::Generated { command, .. } => {
            format!("Generated with seed {seed}, by `{}`", text::visible(command))
        }
        Provenance::Case(name) => format!("From the case {}", text::visible(name)),
    };
    let shrunk = match (found.first_bytes, found.input.len() as u64) {
        (before, after) if after < before => format!(", and shrunk from {before} to {after} bytes"),
        _ => "; nothing shorter was found".to_owned(),
    };
    let cut = match found.shrinking {
        Shrinking::Done => "",
        Shrinking::OutOfTime => " before the --budget ran out",
        Shrinking::NoValidator => "; a validator would let it shrink further",
    };
    console.wrapped(paint(DIM, format!("{origin}{shrunk}{cut}.")));
}

fn show(console: &Console, found: &Counterexample) {
    let (room, mut result) = (console.columns - 12, found.result.clone());
    let block = |bytes: &[u8]| failure::block(&text::excerpt(bytes, 1 << 16), 60, room, false);
    result.name = "on a small input".into();
    let has_diff = result.detail.as_mut().is_some_and(|detail| {
        detail.input.clear();
        detail.difference.is_some()
    });
    console.print(&failure::explain(&result, Reader::Staff, console.columns));
    if !has_diff {
        console.print(&failure::labelled("expected", &block(&found.expected)));
    }
    console.print(&failure::labelled(
        "input",
        &block(&found.input).lines().map(|line| paint(BOLD, line) + "\n").collect::<String>(),
    ));
}

pub fn next_steps(
    console: &Console,
    found: &Counterexample,
    saved: Option<&Path>,
    trace: Option<&str>,
) {
    let file = saved.map(|file| text::visible(&text::shell_path(file)).into_owned());
    console.line(paint(
        DIM,
        file.as_ref().map_or("--save FILE keeps it as a case.".into(), |file| {
            format!("Saved as {file}, with its expected output.")
        }),
    ));
    if let Some(trace) = trace {
        let words = text::lossy(&found.input).split_whitespace().collect::<Vec<_>>().join(" ");

        let command =
            file.map_or(format!("echo {words} | {trace}"), |file| format!("{trace} < {file}"));
        console.line(format!("{}\n  {command}", paint(DIM, "To see the right game turn by turn:")));
    }
}
