//! `casejudge doctor`

use std::path::PathBuf;

use anyhow::Result;

use crate::config::Config;
use crate::doctor::{self, probes};
use crate::engine;
use crate::exec::{self, Confinement, Launcher};
use crate::language::{Language, Languages};
use crate::model::{Exit, Sandbox};
use crate::text::visible;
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
    console.line(style::wrap(
        &format!("  {label:<11} {styled}"),
        console.columns,
        14,
    ));
}

pub fn run(args: &Args, context: &Context) -> Result<Exit> {
    let (console, languages) = (
        &context.console,
        Languages::new(&Config::load(args.config.as_deref())?)?,
    );
    // Read before our own work adds to the load.
    let noise = doctor::noise();
    let holds = confinement(context)?;
    console.line(format!("\n{}", paint(BOLD, "Toolchains")));
    std::thread::scope(|scope| {
        let asked: Vec<_> = languages
            .all()
            .iter()
            .map(|language| (language, scope.spawn(|| describe(language))))
            .collect();
        asked.into_iter().for_each(|(language, answer)| {
            row(
                console,
                &visible(&language.title),
                &answer.join().unwrap_or_default(),
            )
        });
    });
    console.line(format!("\n{}", paint(BOLD, "Timing")));
    row(
        console,
        "jobs",
        &format!("{} by default", engine::default_jobs(None)),
    );
    noise.iter().for_each(|(what, remedy)| {
        row(
            console,
            "noise",
            &format!("{}: {remedy}", paint(CAUTION, what)),
        )
    });
    if noise.is_empty() {
        row(console, "noise", "no known source");
    }
    Ok(if holds { Exit::Passed } else { Exit::Failed })
}

/// Returns whether every probe was stopped at every level that is available.
fn confinement(context: &Context) -> Result<bool> {
    let (console, mut best, mut holds) = (&context.console, Sandbox::Off, true);
    console.line(paint(BOLD, "Confinement"));
    for level in [Sandbox::Full, Sandbox::Basic] {
        if let Err(error) = Launcher::new(&Confinement::new(level, Vec::new()), &context.cancel) {
            row(
                console,
                &level.to_string(),
                &format!(
                    "{}: {}",
                    paint(CAUTION, "not available"),
                    visible(&format!("{error:#}"))
                ),
            );
            continue;
        }
        best = best.max(level);
        row(console, &level.to_string(), &paint(GOOD, "available"));
        for probe in probes::run(level, &context.cancel)? {
            holds &= probe.is_stopped;
            let outcome = match (probe.is_stopped, probe.works_unconfined) {
                (true, true) => paint(GOOD, "stopped"),
                (true, false) => paint(CAUTION, "not proved, since it fails unconfined too"),
                (false, _) => paint(BAD.bold(), "NOT STOPPED"),
            };
            row(console, "", &format!("{outcome}: {}", probe.attempt));
        }
    }
    row(console, "auto", &format!("takes {}", paint(BOLD, best)));
    exec::kernel_notes(&Confinement::new(best, Vec::new()))
        .iter()
        .for_each(|note| row(console, "kernel", note));
    Ok(holds)
}

fn describe(language: &Language) -> String {
    match language
        .toolchain()
        .and_then(|toolchain| Ok((toolchain.version(language)?, toolchain)))
    {
        Ok((version, toolchain)) => {
            let tool = language
                .compile
                .iter()
                .chain(&language.run)
                .find_map(|word| toolchain.tools.get(word));
            format!(
                "{} {}",
                visible(&version),
                paint(
                    style::DIM,
                    visible(&tool.map(crate::text::name).unwrap_or_default())
                )
            )
        }
        Err(cause) => paint(CAUTION, visible(&cause)),
    }
}
