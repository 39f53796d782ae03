//! Puts casejudge itself into a kit, with a launcher for each system.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::base::fs::batch::Batch;
use crate::base::{fs, text};
use crate::problem::hidden::files_below;
use crate::source::kind::built_for;
use crate::system;

/// A zip or a course site may have taken away the right to run a file, and macOS marks a download.
const FOR_SHELLS: &str = r#"#!/bin/sh
# Judges your program on the kit's cases. README.md says how.
kit=$(dirname "$0")
system=$(uname -s | tr A-Z a-z)-$(uname -m | sed s/arm64/aarch64/)
program=$kit/bin/casejudge-$system
case $system in mingw* | msys* | cygwin*) program=$kit/bin/casejudge.exe ;; esac
chmod +x "$program" 2>/dev/null
xattr -d com.apple.quarantine "$program" 2>/dev/null
[ -f "$program" ] || program=$kit/tool/bin/casejudge
[ -f "$program" ] || program=$(command -v casejudge) ||
    { echo "This kit has no casejudge for $system. README.md says how to get one." >&2; exit 2; }
[ $# -gt 0 ] || { echo "Name your source file or its folder, as in: sh $0 main.py" >&2; exit 2; }
cases=$kit/cases
if [ $# -gt 1 ] && [ -d "$cases/$1" ]; then cases=$cases/$1; shift; fi
exec "$program" run "$cases" -s "$@"
"#;
const FOR_WINDOWS: &str = r#"@echo off
rem Judges your program on the kit's cases. README.md says how.
setlocal
set "program=%~dp0bin\casejudge.exe"
if not exist "%program%" set "program=%~dp0tool\bin\casejudge.exe"
if not exist "%program%" set "program=casejudge"
if "%~1"=="" goto usage
set "cases=%~dp0cases"
if "%~2"=="" goto judge
if not exist "%cases%\%~1\" goto judge
set "cases=%cases%\%~1"
shift
:judge
"%program%" run "%cases%" -s %1 %2 %3 %4 %5 %6 %7 %8 %9
exit /b %errorlevel%
:usage
echo Name your source file or its folder, as in: .\check.cmd main.py
exit /b 2
"#;

/// The system and the name in the kit, by an executable's first bytes.
fn kind(start: &[u8]) -> Option<(&'static str, &'static str)> {
    Some(match (built_for(start)?, start.get(4)?) {
        ("Windows", _) => ("Windows", "casejudge.exe"),
        ("Linux", _) => ("Linux", "casejudge-linux-x86_64"),
        ("Linux on Arm", _) => ("Linux on Arm", "casejudge-linux-aarch64"),
        ("macOS", 7) => ("macOS on Intel", "casejudge-darwin-x86_64"),
        ("macOS", 12) => ("macOS on Apple silicon", "casejudge-darwin-aarch64"),
        _ => return None,
    })
}

/// Returns the systems that are served.
pub fn add(folder: &Path, batch: &mut Batch) -> Result<BTreeSet<&'static str>> {
    let mut systems = BTreeSet::new();
    let is_ours = |file: &Path| {
        file.file_name().is_some_and(|name| text::name(name).starts_with("casejudge"))
    };
    for file in files_below(folder).filter(|file| is_ours(file)) {
        let unreadable = || format!("cannot copy {}", text::name(&file));
        let Some((served, name)) = kind(&fs::read_start(&file, 20).with_context(unreadable)?)
        else {
            continue;
        };
        ensure!(
            systems.insert(served),
            "--binaries: {} has two for {served}; keep one",
            text::name(folder)
        );
        let place = batch.place(Path::new("bin").join(name))?;
        std::fs::copy(&file, &place).with_context(unreadable)?;
        system::set_executable(&place, true)?;
    }
    ensure!(
        !systems.is_empty(),
        "--binaries: {} holds no casejudge for Linux, macOS or Windows; unpack the release's archives there",
        text::name(folder)
    );
    batch.write("check.cmd", FOR_WINDOWS.replace('\n', "\r\n").as_bytes())?;
    batch.write("check", FOR_SHELLS.as_bytes())?;
    system::set_executable(&batch.path().join("check"), true)?;
    Ok(systems)
}
