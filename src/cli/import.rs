//! `casejudge import`

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::base::diagnostic::Diagnostic;
use crate::base::model::Exit;
use crate::base::text;
use crate::base::units::count;
use crate::problem::import::{self, Draft, Imported, Listener, Received, VplActivity};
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

    /// The folder for the problem, or its earlier import. Several problems each get a folder within it
    /// [default with --listen: cases]
    #[arg(short, long, value_name = "DIR")]
    out: Option<PathBuf>,

    /// VPL: the activity's maximum mark [default: 10]
    #[arg(long, value_name = "POINTS", value_parser = clap::value_parser!(u32).range(1..))]
    out_of: Option<u32>,

    /// VPL: the activity's evaluator [default: as the file shows]
    #[arg(long, value_name = "NAME", value_parser = ["biotes", "giotes"])]
    evaluator: Option<String>,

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
    let activity = VplActivity {
        out_of: args.out_of.map(f64::from),
        variation: args.variation.clone(),
        is_giotes: args.evaluator.as_ref().map(|name| name == "giotes"),
    };
    let Imported { drafts, refusals } = import::read(source, &activity)?;
    for refusal in &refusals {
        context.console.tell(&Diagnostic::note("not-imported", format!("{refusal:#}")));
    }
    let mut taken = Vec::new();
    for draft in &drafts {
        taken.push(write(draft, draft.folder(out, drafts.len() == 1, &taken), &context.console)?);
    }
    let is_whole = drafts.iter().all(|draft| draft.settings.to_do.is_empty());
    Ok(if is_whole { Exit::Passed } else { Exit::Failed })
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
                write(&draft, draft.folder(out, false, &[]), console)?;
                written += 1;
                if args.once && written >= batch {
                    break;
                }
            }
            Err(error) => console.tell(&Diagnostic::note(
                "not-imported",
                format!("a request was refused: {error:#}"),
            )),
        }
    }
    Ok(Exit::Passed)
}

fn write(draft: &Draft, folder: PathBuf, console: &Console) -> Result<PathBuf> {
    let done = if folder.join("problem.toml").exists() { "Updated" } else { "Wrote" };
    let (edits, place) = (draft.write(&folder)?, text::shell_path(&folder));
    let tests = if draft.settings.tests.is_empty() { "" } else { " and unit tests" };
    let cases = count(draft.case_count(), "case");
    console.line(format!("{done} {place}: {cases}{tests} from {}.", draft.origin));
    let notes = draft.notes.iter().map(|note| Diagnostic::note("import-differs", note));
    notes
        .chain(edits)
        .chain(draft.settings.unfinished(&folder.join("problem.toml")))
        .for_each(|one| console.tell(&one));
    console.line(format!("Next:\n  casejudge run {place} -s SOLUTION"));
    Ok(folder)
}
