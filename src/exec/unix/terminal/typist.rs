//! Types a program's input as a patient person would: each line when the program waits for one.

use std::fs::File;
use std::io::{self, Seek, Write};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::fs::{FileExt, MetadataExt};
use std::time::{Duration, Instant};

use rustix::event::PollFlags;
use rustix::process::Pid;

use super::waiting::{self, State};
use crate::exec::unix::processes::{TICK, is_ready};

/// A terminal holds a line of 4095 bytes at most, so a longer one is typed in pieces.
const PIECE_BYTES: usize = 1000;
/// How long other threads get to finish what they print, once one waits for input.
const GRACE: Duration = Duration::from_millis(100);
const SHORTEST_PAUSE: Duration = Duration::from_micros(200);

pub struct Typist<'a> {
    /// Its offset tells the grader how often the program has been answered.
    input: File,
    typed_bytes: u64,
    keyboard: File,
    /// The program's side of the terminal.
    terminal: BorrowedFd<'a>,
    device: u64,
    /// A line has been begun, and Enter is still to come.
    is_within_line: bool,
    /// The end of the input has been typed.
    has_ended: bool,
    typed: Instant,
    looked: Instant,
    /// Since when the program has seemed to wait, without being sure to.
    doubtful_since: Option<Instant>,
}

impl<'a> Typist<'a> {
    pub fn new(input: File, keyboard: File, terminal: BorrowedFd<'a>) -> io::Result<Self> {
        Ok(Self {
            input,
            typed_bytes: 0,
            keyboard,
            terminal,
            device: File::from(terminal.try_clone_to_owned()?).metadata()?.rdev(),
            is_within_line: false,
            has_ended: false,
            typed: Instant::now(),
            looked: Instant::now(),
            doubtful_since: None,
        })
    }

    /// How long until the next look. Most programs soon ask again, or not for a long time.
    pub fn pause(&self) -> Duration {
        let pause = ((self.looked - self.typed) / 4).clamp(SHORTEST_PAUSE, TICK);
        pause.saturating_sub(self.looked.elapsed())
    }

    /// Whether the program has asked for more than the input holds.
    pub fn has_ended(&self) -> bool {
        self.has_ended
    }

    /// Whether the grader has yet to read some of the session.
    pub fn is_unread(&self) -> bool {
        is_ready(self.keyboard.as_fd(), PollFlags::IN)
    }

    /// Types if it is time to. Returns how long the program may have waited for a line.
    pub fn attend(&mut self, leader: Pid) -> io::Result<Duration> {
        if !self.pause().is_zero() {
            return Ok(Duration::ZERO);
        }
        let last_look = std::mem::replace(&mut self.looked, Instant::now());
        // In this order: once all that was typed has been read, a wait is for more.
        if is_ready(self.terminal, PollFlags::IN) || self.is_unread() {
            return Ok(Duration::ZERO);
        }
        let patience = match waiting::state(leader, self.device) {
            State::Waiting => Duration::ZERO,
            State::Doubtful => GRACE,
            State::Ticking => waiting::SHORT_TIMER + GRACE,
            State::Elsewhere => {
                self.doubtful_since = None;
                return Ok(Duration::ZERO);
            }
        };
        // Time for which a line is held back is never the program's.
        let waited = if self.has_ended { Duration::ZERO } else { last_look.elapsed() };
        // It may have printed its prompt since the look above.
        if self.doubtful_since.get_or_insert(last_look).elapsed() < patience || self.is_unread() {
            return Ok(waited);
        }
        self.doubtful_since = None;
        self.has_ended = !self.type_next()?;
        (self.typed, self.looked) = (Instant::now(), Instant::now());
        Ok(waited)
    }

    /// Past the end of the input, it types the key that says so, and returns false.
    fn type_next(&mut self) -> io::Result<bool> {
        let modes = super::modes::modes(self.terminal)?;
        let end_of_input = modes.c_cc[libc::VEOF];
        if !self.is_within_line && !self.has_ended {
            self.input.seek_relative(1)?;
        }
        let mut keys = vec![0; PIECE_BYTES];
        let read = self.input.read_at(&mut keys, self.typed_bytes)?;
        keys.truncate(memchr::memchr(b'\n', &keys).map_or(read, |end| end + 1));
        self.typed_bytes += keys.len() as u64;
        let had_more = read > 0 || self.is_within_line;
        self.is_within_line = keys.len() == PIECE_BYTES && !keys.ends_with(b"\n");
        keys.retain(|key| !b"\r\n".contains(key));
        if !had_more {
            keys.push(end_of_input);
        } else if !self.is_within_line {
            keys.push(b'\r');
        } else if modes.c_lflag & libc::ICANON != 0 && !keys.is_empty() {
            // After other keys, this one only hands them over.
            keys.push(end_of_input);
        }
        self.keyboard.write_all(&keys)?;
        Ok(had_more)
    }
}
