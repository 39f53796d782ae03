//! `casejudge init`

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use include_dir::{Dir, DirEntry, include_dir};

use crate::base::model::Exit;
use crate::base::{fs, text};
use crate::view::Console;
use crate::workflow::regen;

static BUILT_IN: Dir = include_dir!("$CARGO_MANIFEST_DIR/cases");
static STARTER: Dir = include_dir!("$CARGO_MANIFEST_DIR/examples/best-run");
static KINDS: Dir = include_dir!("$CARGO_MANIFEST_DIR/examples/kinds");

/// Each has a folder of its name among the examples.
#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Example {
    /// Inputs and outputs, written in problem.toml
    Plain,
    /// Only the numbers or some words count, so prompts cost nothing
    Prompts,
    /// Only one phrase of the output counts
    Extract,
    /// A session at a terminal, as a handout shows it
    Terminal,
    /// Arguments and exit codes
    Arguments,
    /// Files that the program reads and writes
    Files,
    /// Python functions and classes
    Call,
    /// Functions in any language, called by the teacher's program
    Driver,
    /// A project with a Makefile
    Project,
    /// Unit tests in Python
    Pytest,
    /// Unit tests in Java
    Junit,
    /// Points for recursion, and for doing without certain words
    Checks,
}

/// Start a problem that runs and verifies at once, or write out the built-in ones
#[derive(clap::Args)]
#[command(after_help = "Examples:
  casejudge init cases/homework-1
  casejudge init --kind terminal hw2
  casejudge init castle-defense
  casejudge init --builtin")]
pub struct Args {
    /// Where it goes. A folder named after a built-in problem gets that problem
    /// [default: cases/best-run; with --kind, cases/KIND; with --builtin, cases]
    folder: Option<PathBuf>,

    /// Write a small example of this kind of assignment
    #[arg(long, conflicts_with = "builtin")]
    kind: Option<Example>,

    /// Write all three built-in problems, with their cases, below the folder
    #[arg(long)]
    builtin: bool,
}

pub fn run(args: &Args, console: &Console) -> Result<Exit> {
    let kind = args.kind.map(|kind| format!("{kind:?}").to_lowercase());
    let usual = match args.builtin {
        true => PathBuf::from("cases"),
        false => Path::new("cases").join(kind.as_deref().unwrap_or("best-run")),
    };
    let folder = args.folder.as_ref().unwrap_or(&usual);
    let named = folder.file_name().and_then(|name| BUILT_IN.get_dir(name));
    let source = match &kind {
        Some(kind) => KINDS.get_dir(kind).context("this build lacks that example")?,
        None if args.builtin => &BUILT_IN,
        None => named.unwrap_or(&STARTER),
    };
    let (mut pending, mut files) = (vec![source], Vec::new());
    while let Some(next) = pending.pop() {
        // The list of generated files lets `regen` renew them once the problem is changed.
        let is_litter = |name: &OsStr| fs::is_litter(name) && name != regen::LIST;
        for entry in next.entries().iter().filter(|entry| !entry.path().iter().any(is_litter)) {
            match entry {
                DirEntry::Dir(inner) => pending.push(inner),
                DirEntry::File(file) => files
                    .push((folder.join(file.path().strip_prefix(source.path())?), file.contents())),
            }
        }
    }
    for (path, _) in &files {
        ensure!(
            path.symlink_metadata().is_err(),
            "{} exists, and init never overwrites; choose another folder",
            path.display()
        );
    }
    files.iter().try_for_each(|(path, bytes)| fs::write(path, bytes))?;
    let shown = text::visible(&text::shell_path(folder)).into_owned();
    console.line(format!(
        "Wrote {} files to {shown}. Next:\n  casejudge run {shown}\n  casejudge verify {shown}",
        files.len()
    ));
    Ok(Exit::Passed)
}
