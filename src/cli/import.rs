//! `casejudge import`

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::base::model::Exit;
use crate::base::text;
use crate::base::units::count;
use crate::problem::import::{self, Activity, Draft, Listener, Received};
use crate::view::Console;
use crate::workflow::Context;

/// Turn another tool's tests into a problem, or receive samples from a browser
#[derive(clap::Args)]
#[command(after_help = "Examples:
  casejudge import vpl_evaluate.cases --out cases/homework-1
  casejudge import starter-repository --out cases/homework-2
  casejudge import --listen")]
pub struct Args {
    /// VPL's vpl_evaluate.cases; Classroom's autograding.json or workflow; Classroom 50's
    /// tests.json or assignments.json; CPH's .prob; or a folder that holds one
    #[arg(required_unless_present = "listen", conflicts_with = "listen", requires = "out")]
    source: Option<PathBuf>,

    /// The folder for the problem. Several problems each get a folder within it
    /// [default with --listen: cases]
    #[arg(short, long, value_name = "DIR")]
    out: Option<PathBuf>,

    /// VPL: the activity's maximum mark
    #[arg(long, value_name = "POINTS", default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..))]
    out_of: u32,

    /// VPL: the variation whose cases are wanted
    #[arg(long, value_name = "NAME")]
    variation: Option<String>,

    /// Wait for problems from the Competitive Companion extension, on this machine only
    #[arg(long)]
    listen: bool,

    /// The port to listen on; 0 takes any that is free
    #[arg(long, default_value_t = 10043, conflicts_with = "source")]
    port: u16,

    /// Stop listening after one problem, or one contest
    #[arg(long, conflicts_with = "source")]
    once: bool,
}

pub fn run(args: &Args, context: &Context) -> Result<Exit> {
    let out = args.out.as_deref().unwrap_or(Path::new("cases"));
    let Some(source) = &args.source else {
        return listen(args, out, context);
    };
    let activity = Activity { out_of: args.out_of.into(), variation: args.variation.clone() };
    let imported = import::read(source, &activity)?;
    for refusal in &imported.refusals {
        context.console.warn(&format!("{refusal:#}"));
    }
    match &imported.drafts[..] {
        [only] => write(only, out, &context.console)?,
        several => {
            for draft in several {
                write(draft, &draft.free_folder(out), &context.console)?;
            }
        }
    }
    Ok(Exit::Passed)
}

fn listen(args: &Args, out: &Path, context: &Context) -> Result<Exit> {
    let (console, listener) = (&context.console, Listener::on(args.port)?);
    console.line(format!(
        "Listening on {}. Press the extension's button on a problem's page; Ctrl-C stops.",
        listener.address()?
    ));
    let mut written = 0;
    while let Some(request) = listener.next(&context.cancel) {
        match request {
            Ok(Received { draft, batch }) => {
                write(&draft, &draft.free_folder(out), console)?;
                written += 1;
                if args.once && written >= batch {
                    break;
                }
            }
            Err(error) => console.warn(&format!("a request was refused: {error:#}")),
        }
    }
    Ok(Exit::Passed)
}

fn write(draft: &Draft, folder: &Path, console: &Console) -> Result<()> {
    draft.write(folder)?;
    let mut parts = vec![count(draft.case_count(), "case")];
    parts.extend((!draft.unit_tests.is_empty()).then(|| "unit tests".to_owned()));
    let folder = text::shell_path(folder);
    console.line(format!("Wrote {folder}: {} from {}.", parts.join(" and "), draft.origin));
    draft.notes.iter().for_each(|note| console.warn(note));
    console.command(&format!("casejudge run {folder} -s SOLUTION"));
    Ok(())
}
