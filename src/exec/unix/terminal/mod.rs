//! A pseudo-terminal for a program. The helper types on it, and the grader reads the session.

mod modes;
mod typist;
mod waiting;

use std::ffi::{CStr, OsStr};
use std::fs::File;
use std::io::{self, Read, Seek};
use std::os::fd::{AsFd, AsRawFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::OpenOptionsExt;
use std::sync::Mutex;

use modes::{modes, succeeds};
use rustix::event::{PollFd, PollFlags, poll};
pub(super) use typist::Typist;

/// So wide that no line editor wraps a line.
const COLUMNS: u16 = 1000;

pub(super) struct Terminal {
    /// The side with the keyboard and the screen.
    pub outer: File,
    /// The program's side.
    pub inner: File,
}

impl Terminal {
    pub fn open() -> io::Result<Self> {
        /// `ptsname` answers in a buffer of its own.
        static NAMING: Mutex<()> = Mutex::new(());
        let mut options = File::options();
        options.read(true).write(true).custom_flags(libc::O_NOCTTY);
        let outer = options.open("/dev/ptmx")?;
        let fd = outer.as_raw_fd();
        let naming = NAMING.lock().unwrap();
        // SAFETY: the descriptor is open. The name is checked for null, and is used under the lock.
        let name = unsafe {
            succeeds(libc::grantpt(fd))?;
            succeeds(libc::unlockpt(fd))?;
            let name = libc::ptsname(fd);
            if name.is_null() {
                return Err(io::Error::last_os_error());
            }
            CStr::from_ptr(name)
        };
        let inner = options.open(OsStr::from_bytes(name.to_bytes()))?;
        drop(naming);
        let mut modes = modes(inner.as_fd())?;
        modes.c_oflag &= !libc::OPOST;
        modes.c_iflag = modes.c_iflag & !libc::IXON | libc::IUTF8;
        let size = libc::winsize { ws_row: 24, ws_col: COLUMNS, ws_xpixel: 0, ws_ypixel: 0 };
        // SAFETY: each call only reads the structure that it is defined with.
        unsafe {
            succeeds(libc::tcsetattr(inner.as_raw_fd(), libc::TCSANOW, &modes))?;
            succeeds(libc::ioctl(fd, libc::TIOCSWINSZ, &raw const size))?;
        }
        Ok(Self { outer, inner })
    }

    /// What is typed no longer shows.
    pub fn stop_echo(&self) -> io::Result<()> {
        let mut modes = modes(self.inner.as_fd())?;
        modes.c_lflag &= !libc::ECHO;
        // SAFETY: the call only reads the structure.
        succeeds(unsafe { libc::tcsetattr(self.inner.as_raw_fd(), libc::TCSANOW, &modes) })
    }
}

/// Reads a session from `output`, which comes from `screen`. Returns its text, and the offsets in
/// that at which a line of `input` was typed, or its end for the first time.
///
/// The typist counts those in the offset of `input`. It types only when nothing is unread, so the
/// count cannot change between the arrival of some output and the reading of it.
pub(super) fn record(
    output: &mut impl Read,
    screen: &File,
    mut input: &File,
) -> io::Result<(Vec<u8>, Vec<usize>)> {
    let (mut text, mut sent, mut waits) = (Vec::new(), Vec::new(), Vec::new());
    let mut buffer = [0; 4096];
    loop {
        rustix::io::retry_on_intr(|| poll(&mut [PollFd::new(screen, PollFlags::IN)], None))?;
        for _ in waits.len() as u64..input.stream_position()? {
            text.extend(plain(&std::mem::take(&mut sent)));
            waits.push(text.len());
        }
        match output.read(&mut buffer)? {
            0 => return Ok(([text, plain(&sent)].concat(), waits)),
            read => sent.extend(&buffer[..read]),
        }
    }
}

/// What a reader of the screen would copy down.
fn plain(sent: &[u8]) -> Vec<u8> {
    let mut text = Vec::with_capacity(sent.len());
    let mut rest = sent;
    while let [byte, after @ ..] = rest {
        rest = after;
        match (byte, after) {
            // A control sequence: parameters, and then one letter or sign.
            (0x1b, [b'[', sequence @ ..]) => {
                let parameters = sequence.iter().take_while(|b| (0x20..0x40).contains(*b));
                rest = sequence.get(parameters.count() + 1..).unwrap_or_default();
            }
            (b'\n', _) => {
                while text.pop_if(|last| *last == b'\r').is_some() {}
                text.push(b'\n');
            }
            _ => text.push(*byte),
        }
    }
    text
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_session_loses_its_carriage_returns_and_control_sequences() {
        let sent = b"\x1b[1G\x1b[0JName? \x1b[7GAda\r\r\n\x1b[1;31mHi\x1b[0m\r\n\x1b[";
        assert_eq!(super::plain(sent), b"Name? Ada\nHi\n");
    }
}
