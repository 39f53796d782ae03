//! `casejudge cache`

use anyhow::{Context, Result};

use super::flags::CacheFlag;
use crate::base::model::Exit;
use crate::base::store::Store;
use crate::base::text;
use crate::base::units::show_size;
use crate::view::Console;

/// Show the size of the cache, or clear it
#[derive(clap::Args)]
#[command(after_help = "Examples:
  casejudge cache
  casejudge cache clear")]
pub struct Args {
    /// `clear` removes every stored build and result
    #[arg(value_parser = ["clear"])]
    action: Option<String>,

    #[command(flatten)]
    cache: CacheFlag,
}

pub fn run(args: &Args, console: &Console) -> Result<Exit> {
    let root = args
        .cache
        .cache_dir
        .clone()
        .or_else(Store::default_root)
        .context("there is no home folder; name the cache with --cache-dir")?;
    let store = Store::open(&root)?;
    let (entries, bytes) = store.usage();
    args.action.iter().try_for_each(|_| store.clear())?;
    let verb = if args.action.is_some() { "Cleared" } else { "Holding" };
    console.line(format!(
        "{verb} {} ({entries} builds and results) in {}",
        show_size(bytes),
        text::visible(&text::name(root))
    ));
    Ok(Exit::Passed)
}
