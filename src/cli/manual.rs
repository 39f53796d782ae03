//! `casejudge completions` and `casejudge man`, both made from the definitions of the flags.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::CommandFactory;

use super::Cli;
use crate::base::model::Exit;
use crate::base::text;
use crate::view::{self, Console};

/// Print shell completions
#[derive(clap::Args)]
#[command(after_help = "Examples:
  casejudge completions bash > ~/.local/share/bash-completion/completions/casejudge
  casejudge completions fish | source")]
pub struct Completions {
    shell: clap_complete::Shell,
}

/// Write the man pages
#[derive(clap::Args)]
#[command(after_help = "Examples:
  casejudge man ~/.local/share/man/man1")]
pub struct Pages {
    /// Where they go
    folder: PathBuf,
}

pub fn completions(args: &Completions) -> Result<Exit> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "casejudge", &mut script);
    view::write_to("-".as_ref(), |out| Ok(out.write_all(&script)?)).map(|()| Exit::Passed)
}

pub fn pages(args: &Pages, console: &Console) -> Result<Exit> {
    let written = std::fs::create_dir_all(&args.folder)
        .and_then(|()| clap_mangen::generate_to(Cli::command(), &args.folder));
    written.with_context(|| format!("cannot write to {}", args.folder.display()))?;
    console.line(format!("Wrote the man pages to {}.", text::visible(&text::name(&args.folder))));
    Ok(Exit::Passed)
}
