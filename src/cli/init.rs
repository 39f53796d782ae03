//! `casejudge init`

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use include_dir::{Dir, DirEntry, include_dir};

use crate::model::Exit;
use crate::view::Console;
use crate::{fs, text};

static BUILT_IN: Dir = include_dir!("$CARGO_MANIFEST_DIR/cases");
static STARTER: Dir = include_dir!("$CARGO_MANIFEST_DIR/examples/best-run");

/// Start a problem that runs and verifies at once, or write out the built-in ones
#[derive(clap::Args)]
#[command(after_help = "Examples:
  casejudge init cases/homework-1
  casejudge init castle-defense
  casejudge init --builtin")]
pub struct Args {
    /// Where it goes. A folder named after a built-in problem gets that problem
    /// [default: cases/best-run; with --builtin, cases]
    folder: Option<PathBuf>,

    /// Write all three built-in problems, with their cases, below the folder
    #[arg(long)]
    builtin: bool,
}

pub fn run(args: &Args, console: &Console) -> Result<Exit> {
    let folder = args.folder.as_deref().unwrap_or(Path::new(if args.builtin {
        "cases"
    } else {
        "cases/best-run"
    }));
    let named = folder.file_name().and_then(|name| BUILT_IN.get_dir(name));
    let source = if args.builtin {
        &BUILT_IN
    } else {
        named.unwrap_or(&STARTER)
    };
    let (mut pending, mut files) = (vec![source], Vec::new());
    while let Some(next) = pending.pop() {
        for entry in next
            .entries()
            .iter()
            .filter(|entry| !entry.path().iter().any(fs::is_litter))
        {
            match entry {
                DirEntry::Dir(inner) => pending.push(inner),
                DirEntry::File(file) => files.push((
                    folder.join(file.path().strip_prefix(source.path())?),
                    file.contents(),
                )),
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
    files
        .iter()
        .try_for_each(|(path, bytes)| fs::write(path, bytes))?;
    let shown = text::visible(&text::shell_path(folder)).into_owned();
    console.line(format!(
        "Wrote {} files to {shown}. Next:\n  casejudge run {shown}\n  casejudge verify {shown}",
        files.len()
    ));
    Ok(Exit::Passed)
}
