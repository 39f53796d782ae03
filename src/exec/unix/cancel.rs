//! One switch that stops every running program.

use std::io::{self, Read, Write};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

/// Helpers watch a socket, so that a signal handler can reach them all with one write.
pub struct Cancel {
    watched: UnixStream,
    trigger: UnixStream,
    asked: AtomicBool,
    signal: Arc<AtomicUsize>,
}

impl Cancel {
    pub fn new() -> io::Result<Self> {
        let (watched, trigger) = UnixStream::pair()?;
        watched.set_nonblocking(true)?;
        Ok(Self { watched, trigger, asked: AtomicBool::new(false), signal: Arc::default() })
    }

    /// From now on Ctrl-C, SIGTERM and SIGHUP cancel the work and leave the process alive.
    pub fn catch_signals(&self) -> io::Result<()> {
        for signal in [SIGINT, SIGTERM, SIGHUP] {
            if signal == SIGHUP && hangup_is_ignored() {
                continue;
            }
            signal_hook::flag::register_usize(signal, Arc::clone(&self.signal), signal as usize)?;
            signal_hook::low_level::pipe::register(signal, self.trigger.try_clone()?)?;
        }
        Ok(())
    }

    pub fn cancel(&self) {
        if !self.asked.swap(true, SeqCst) {
            let _ = (&self.trigger).write(&[0]);
        }
    }

    /// Undoes [`Self::cancel`], but not a signal.
    pub fn reset(&self) {
        if self.asked.swap(false, SeqCst) {
            let _ = (&self.watched).read(&mut [0]);
        }
    }

    pub fn is_set(&self) -> bool {
        self.asked.load(SeqCst) || self.signal().is_some()
    }

    pub fn signal(&self) -> Option<u8> {
        Some(self.signal.load(SeqCst) as u8).filter(|&signal| signal != 0)
    }

    pub(super) fn watched(&self) -> BorrowedFd<'_> {
        self.watched.as_fd()
    }
}

/// True under `nohup`.
fn hangup_is_ignored() -> bool {
    // SAFETY: all zeros is a valid `sigaction`, and a null new action only reads the current one.
    unsafe {
        let mut current: libc::sigaction = std::mem::zeroed();
        libc::sigaction(SIGHUP, std::ptr::null(), &mut current);
        current.sa_sigaction == libc::SIG_IGN
    }
}
