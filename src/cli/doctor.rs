//! `casejudge doctor`

use std::path::PathBuf;

use anyhow::Result;

use crate::base::model::{Exit, Limits, Sandbox};
use crate::base::text::visible;
use crate::engine;
use crate::engine::unit;
use crate::exec::probes::{self, ProbeResult};
use crate::exec::{self, Confinement, Launcher};
use crate::problem::config::Config;
use crate::source::language::{Language, Languages};
use crate::view::Console;
use crate::view::style::{self, BAD, BOLD, CAUTION, GOOD, paint};
use crate::workflow::Context;

/// Show the confinement, toolchains and sources of timing noise on this machine
#[derive(clap::Args)]
#[command(after_help = "Examples:
  casejudge doctor
  casejudge doctor --config course.toml")]
pub struct Args {
    /// Read settings from this file [default: ./config.toml]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

fn row(console: &Console, label: &str, styled: &str) {
    console.line(style::wrap(&format!("  {label:<11} {styled}"), console.columns, 14));
}

pub fn run(args: &Args, context: &Context) -> Result<Exit> {
    let (console, languages) =
        (&context.console, Languages::new(&Config::load(args.config.as_deref())?)?);
    languages.stop_on(&context.cancel);
    // Read before our own work adds to the load.
    let noise = exec::noise();
    let holds = confinement(context)?;
    inherited_limits(console);
    console.line(format!("\n{}", paint(BOLD, "Toolchains")));
    std::thread::scope(|scope| {
        let ask =
            |language| std::thread::Builder::new().spawn_scoped(scope, move || describe(language));
        let asked: Vec<_> = languages.all().iter().map(|language| ask(language)).collect();
        for (language, answer) in languages.all().iter().zip(asked) {
            // Where no thread is to be had, this one asks.
            let answer = answer
                .map_or_else(|_| describe(language), |thread| thread.join().unwrap_or_default());
            row(console, &visible(&language.title), &answer);
        }
    });
    console.line(format!("\n{}", paint(BOLD, "Test frameworks")));
    for (name, found) in
        [("pytest", unit::pytest_version(&languages)), ("JUnit", unit::junit::place())]
    {
        row(
            console,
            name,
            &found.map_or_else(
                |cause| paint(CAUTION, visible(&cause)),
                |found| visible(&found).into_owned(),
            ),
        );
    }
    console.line(format!("\n{}", paint(BOLD, "Timing")));
    row(console, "jobs", &format!("{} by default", engine::default_jobs(None)));
    noise.iter().for_each(|(what, remedy)| {
        row(console, "noise", &format!("{}: {remedy}", paint(CAUTION, what)))
    });
    if noise.is_empty() {
        row(console, "noise", "no known source");
    }
    Ok(if holds { Exit::Passed } else { Exit::Failed })
}

/// Returns whether no probe got through at any level that is available.
fn confinement(context: &Context) -> Result<bool> {
    let (console, mut best, mut holds) = (&context.console, Sandbox::Off, true);
    console.line(paint(BOLD, "Confinement"));
    for level in [Sandbox::Full, Sandbox::Basic] {
        let label = level.to_string();
        let mut launcher =
            match Launcher::new(&Confinement::new(level, Vec::new()), &context.cancel) {
                Ok(launcher) => launcher,
                Err(error) => {
                    let cause = visible(&format!("{error:#}")).to_string();
                    row(console, &label, &format!("{}: {cause}", paint(CAUTION, "not available")));
                    continue;
                }
            };
        best = best.max(level);
        row(console, &label, &paint(GOOD, "available"));
        for probe in probes::run(&mut launcher, &context.cancel)? {
            holds &= probe.outcome != ProbeResult::NotStopped;
            let outcome = match probe.outcome {
                ProbeResult::Stopped => paint(GOOD, "stopped"),
                ProbeResult::NotStopped => paint(BAD.bold(), "NOT STOPPED"),
                ProbeResult::Unproved => paint(CAUTION, "not proved, since the probe itself fails"),
                ProbeResult::Works => paint(GOOD, "works"),
                ProbeResult::Fails => paint(CAUTION, "fails"),
            };
            row(console, "", &format!("{outcome}: {}", probe.attempt));
        }
        for gap in launcher.gaps() {
            row(console, "", &format!("{}: {gap}", paint(CAUTION, "kernel")));
        }
    }
    row(console, "auto", &format!("takes {}", paint(BOLD, best)));
    Ok(holds)
}

fn inherited_limits(console: &Console) {
    console.line(format!("\n{}", paint(BOLD, "Inherited limits")));
    let low = exec::low_limits(Limits::default());
    for limit in &low {
        row(console, "low", &paint(CAUTION, limit));
    }
    if low.is_empty() {
        row(console, "ok", "they leave room for the default time and memory limits");
    }
}

fn describe(language: &Language) -> String {
    match language.toolchain().and_then(|toolchain| Ok((toolchain.version(language)?, toolchain))) {
        Ok((version, toolchain)) => {
            let tool = language
                .compile
                .iter()
                .chain(&language.run)
                .find_map(|word| toolchain.tools.get(word));
            format!(
                "{} {}",
                visible(&version),
                paint(style::DIM, visible(&tool.map(crate::base::text::name).unwrap_or_default()))
            )
        }
        Err(cause) => paint(CAUTION, visible(&cause)),
    }
}
