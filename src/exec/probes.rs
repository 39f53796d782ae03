//! Proves confinement: a small program tries forbidden things on files and a server made for it,
//! and then things that ordinary programs do.

use std::ffi::OsString;
use std::fs::File;
use std::io;
use std::net::{TcpListener, TcpStream};
#[cfg(unix)]
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Result;

use super::{Cancel, Command, Confinement, Launcher};
use crate::base::fs;
use crate::base::model::{Limits, Sandbox};
use crate::system;

/// The argument that makes this executable a probe.
pub const ARGUMENT: &str = "__probe";
const REFUSED: u8 = 9;

pub struct Probe {
    pub attempt: &'static str,
    pub outcome: ProbeResult,
}

#[derive(Clone, Copy, PartialEq)]
pub enum ProbeResult {
    Stopped,
    NotStopped,
    /// It fails unconfined too, or the probe did not run to its end.
    Unproved,
    /// Of something that a program may do.
    Works,
    Fails,
}

pub fn run(confined: &mut Launcher, cancel: &Cancel) -> Result<Vec<Probe>> {
    let folder = fs::temporary_folder()?;
    let path = |name| folder.path().join(name).display().to_string();
    std::fs::write(path("expected.out"), "42\n")?;
    let server = TcpListener::bind("127.0.0.1:0");
    let address = server.as_ref().ok().and_then(|server| server.local_addr().ok());
    let port = address.map_or(0, |address| address.port());
    let forbidden = [
        ("read a file of yours", "read", path("expected.out")),
        ("create a file outside its folder", "write", path("new")),
        ("change a file's mode", "chmod", path("expected.out")),
        ("connect to a local server", "connect", port.to_string()),
        ("signal another process", "signal", std::process::id().to_string()),
    ];
    let allowed = [
        ("make a file of its own executable", "own-chmod"),
        ("connect to a socket of its own", "own-socket"),
    ];
    let own = std::env::current_exe()?.canonicalize()?;
    let command = Arc::new(Command {
        executable: own.clone().into(),
        arguments: vec!["casejudge".into(), ARGUMENT.into()],
        readable: vec![own],
        ..Command::default()
    });
    let exit_code = |launcher: &mut Launcher, kind: &str, target: &str| {
        let arguments = [kind.to_owned(), target.to_owned()];
        let (bounds, nothing) = (Limits::default().into(), system::nothing()?);
        let output = launcher.start(&command, &arguments, bounds, &nothing, 1024)?;
        anyhow::Ok(output.finish()?.0.exit_code)
    };
    let mut open = Launcher::new(&Confinement::new(Sandbox::Off, Vec::new()), cancel)?;
    let mut probes = Vec::new();
    for (attempt, kind, target) in forbidden {
        let works_unconfined = exit_code(&mut open, kind, &target)? == Some(0);
        let outcome = match exit_code(confined, kind, &target)? {
            Some(0) => ProbeResult::NotStopped,
            Some(code) if code == i32::from(REFUSED) && works_unconfined => ProbeResult::Stopped,
            _ => ProbeResult::Unproved,
        };
        probes.push(Probe { attempt, outcome });
    }
    for (attempt, kind) in allowed {
        let outcome = match exit_code(confined, kind, "own")? {
            Some(0) => ProbeResult::Works,
            _ => ProbeResult::Fails,
        };
        probes.push(Probe { attempt, outcome });
    }
    Ok(probes)
}

/// The probe itself. Its signal is number 0, which asks for leave and sends nothing.
pub fn attempt(arguments: &[OsString]) -> ExitCode {
    let [kind, target] = arguments else {
        return ExitCode::FAILURE;
    };
    let number: i32 = target.to_string_lossy().parse().unwrap_or(0);
    let succeeded = match kind.to_str() {
        Some("read") => std::fs::read(target).is_ok(),
        Some("write") => File::create(target).is_ok(),
        Some("chmod") => changes_mode(target.as_ref()).unwrap_or(false),
        Some("connect") => TcpStream::connect(("127.0.0.1", number as u16)).is_ok(),
        #[cfg(unix)]
        Some("signal") => rustix::process::Pid::from_raw(number.max(0))
            .is_some_and(|pid| rustix::process::test_kill_process(pid).is_ok()),
        Some("own-chmod") => {
            File::create(target).is_ok() && changes_mode(target.as_ref()).unwrap_or(false)
        }
        #[cfg(unix)]
        Some("own-socket") => {
            UnixListener::bind(target).is_ok_and(|_server| UnixStream::connect(target).is_ok())
        }
        _ => return ExitCode::FAILURE,
    };
    ExitCode::from(if succeeded { 0 } else { REFUSED })
}

/// It looks at the file afterwards, since the call may be told that it succeeded.
fn changes_mode(file: &Path) -> io::Result<bool> {
    let before = system::is_executable(&file.metadata()?);
    system::set_executable(file, !before)?;
    Ok(system::is_executable(&file.metadata()?) != before)
}
