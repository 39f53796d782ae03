//! One switch that stops every running program.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use windows_sys::Win32::System::Console::SetConsoleCtrlHandler;

static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);

#[derive(Clone)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    pub fn new() -> io::Result<Self> {
        Ok(Self(Arc::default()))
    }

    /// From now on Ctrl-C cancels the work and leaves the process alive.
    pub fn catch_signals(&self) -> io::Result<()> {
        extern "system" fn note(_: u32) -> i32 {
            IS_INTERRUPTED.store(true, SeqCst);
            1
        }
        // SAFETY: the handler only sets a flag. Without a console there is nothing to catch.
        unsafe { SetConsoleCtrlHandler(Some(note), 1) };
        Ok(())
    }

    pub fn cancel(&self) {
        self.0.store(true, SeqCst);
    }

    /// Undoes [`Self::cancel`], but not Ctrl-C.
    pub fn reset(&self) {
        self.0.store(false, SeqCst);
    }

    pub fn is_set(&self) -> bool {
        self.0.load(SeqCst) || self.signal().is_some()
    }

    /// Ctrl-C counts as SIGINT.
    pub fn signal(&self) -> Option<u8> {
        IS_INTERRUPTED.load(SeqCst).then_some(2)
    }
}
