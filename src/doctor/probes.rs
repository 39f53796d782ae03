//! Proves confinement: a small program tries forbidden things on files and a server made for it.

use std::ffi::OsString;
use std::fs::{File, Permissions};
use std::net::{TcpListener, TcpStream};
use std::os::unix::fs::PermissionsExt;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Result;

use crate::exec::{Cancel, Command, Confinement, Launcher};
use crate::fs;
use crate::model::{Limits, Sandbox};

/// The argument that makes this executable a probe.
pub const ARGUMENT: &str = "__probe";
const REFUSED: u8 = 9;

pub struct Probe {
    pub attempt: &'static str,
    /// Unless it succeeds unconfined, its failure proves nothing.
    pub works_unconfined: bool,
    pub is_stopped: bool,
}

pub fn run(level: Sandbox, cancel: &Cancel) -> Result<Vec<Probe>> {
    let folder = fs::temporary_folder()?;
    let file = folder.path().join("expected.out");
    std::fs::write(&file, "42\n")?;
    let server = TcpListener::bind("127.0.0.1:0")
        .and_then(|server| Ok((server.local_addr()?.port(), server)));
    let attempts = [
        ("read a file of yours", "read", file.display().to_string()),
        (
            "create a file outside its folder",
            "write",
            folder.path().join("new").display().to_string(),
        ),
        ("change a file's mode", "chmod", file.display().to_string()),
        (
            "connect to a local server",
            "connect",
            server.as_ref().map_or(0, |(port, _)| *port).to_string(),
        ),
        (
            "signal another process",
            "signal",
            std::process::id().to_string(),
        ),
    ];
    let own = std::env::current_exe()?.canonicalize()?;
    let command = Arc::new(Command {
        executable: own.clone().into(),
        arguments: vec!["casejudge".into(), ARGUMENT.into()],
        readable: vec![own],
        ..Command::default()
    });
    let exit_codes = |level| {
        let mut launcher = Launcher::new(&Confinement::new(level, Vec::new()), cancel)?;
        let attempt = |(_, kind, target): &(&str, &str, String)| {
            let output = launcher.start(
                &command,
                &[(*kind).to_owned(), target.clone()],
                Limits::default().into(),
                &File::open("/dev/null")?,
                1024,
            )?;
            anyhow::Ok(output.finish()?.0.exit_code)
        };
        attempts.iter().map(attempt).collect::<Result<Vec<_>>>()
    };
    let outcomes = exit_codes(Sandbox::Off)?
        .into_iter()
        .zip(exit_codes(level)?);
    let probe = |((attempt, ..), (open, confined)): (&(&'static str, _, _), _)| Probe {
        attempt,
        works_unconfined: open == Some(0),
        is_stopped: confined == Some(REFUSED.into()),
    };
    Ok(attempts.iter().zip(outcomes).map(probe).collect())
}

/// The probe itself. Its signal is number 0, which asks for leave and sends nothing.
pub fn attempt(arguments: &[OsString]) -> ExitCode {
    let [kind, target] = arguments else {
        return ExitCode::FAILURE;
    };
    let number: i32 = target.to_string_lossy().parse().unwrap_or(0);
    let succeeded = match kind.to_str() {
        Some("read") => std::fs::read(target).is_ok(),
        Some("write") => File::options()
            .append(true)
            .create(true)
            .open(target)
            .is_ok(),
        Some("chmod") => std::fs::set_permissions(target, Permissions::from_mode(0o600)).is_ok(),
        Some("connect") => TcpStream::connect(("127.0.0.1", number as u16)).is_ok(),
        Some("signal") => rustix::process::Pid::from_raw(number.max(0))
            .is_some_and(|pid| rustix::process::test_kill_process(pid).is_ok()),
        _ => return ExitCode::FAILURE,
    };
    ExitCode::from(if succeeded { 0 } else { REFUSED })
}
