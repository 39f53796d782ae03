//! No program runs unconfined unless the user has said so.

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use anyhow::{Result, ensure};

use crate::base::fs;
use crate::view::Console;

const REMEDY: &str = "if you trust the programs, give --sandbox off or set CASEJUDGE_SANDBOX=off; \
    `casejudge doctor` says why they cannot be confined";

/// Not in the cache, which may be shared or cleared.
fn answer_file() -> Option<PathBuf> {
    let chosen =
        std::env::var_os("XDG_CONFIG_HOME").map(PathBuf::from).filter(|own| own.is_absolute());
    Some(
        chosen
            .or_else(|| Some(std::env::home_dir()?.join(".config")))?
            .join("casejudge")
            .join("run-unconfined"),
    )
}

/// Asks at a terminal, once for each user.
pub fn to_run_unconfined(console: &Console) -> Result<()> {
    let file = answer_file();
    if let Some(file) = &file
        && let Ok(answer) = std::fs::read_to_string(file)
    {
        ensure!(
            answer.trim() == "yes",
            "refusing to run programs unconfined, as {} says; remove it to be asked again or, {REMEDY}",
            file.display()
        );
        return Ok(());
    }
    let is_attended = io::stdin().is_terminal() && io::stderr().is_terminal();
    ensure!(is_attended, "refusing to run programs unconfined; {REMEDY}");
    console
        .warn("programs cannot be confined here, so they could read or change any of your files.");
    console.ask("Run them all the same, now and from now on? [y/N] ");
    let answer = io::stdin().lines().next().transpose()?.unwrap_or_default().trim().to_lowercase();
    let agrees = matches!(&*answer, "y" | "yes");
    // A bare Enter decides only for now.
    if let Some(file) = file.filter(|_| agrees || matches!(&*answer, "n" | "no")) {
        _ = std::fs::create_dir_all(fs::parent(&file));
        match fs::write(&file, if agrees { b"yes\n" } else { b"no\n" }) {
            Ok(_) => console.warn(&format!("remove {} to be asked again", file.display())),
            Err(error) => console.warn(&format!("the answer is not remembered: {error:#}")),
        }
    }
    ensure!(agrees, "nothing was run; {REMEDY}");
    Ok(())
}
