//! Carries bytes one way between two programs, and keeps a transcript.
//!
//! Neither side ever meets a broken pipe: what is sent to one that has gone is dropped. So each is
//! judged by what it did itself, and the order in which they fell silent is known for certain.

use std::collections::VecDeque;
use std::io;
use std::os::fd::OwnedFd;
use std::path::PathBuf;

use rustix::event::{PollFd, PollFlags};
use rustix::fs::{Mode, OFlags};
use rustix::io::Errno;

use crate::base::{caps, text};

const BUFFER_BYTES: usize = 1 << 20;

pub struct Relay {
    from: Option<OwnedFd>,
    to: Option<OwnedFd>,
    /// The name of `to`, if it is a named pipe, which its reader may not have opened yet.
    named: Option<PathBuf>,
    waiting: VecDeque<u8>,
    mark: char,
    pub bytes: u64,
}

impl Relay {
    pub fn new(from: OwnedFd, to: OwnedFd, named: Option<PathBuf>, mark: char) -> io::Result<Self> {
        rustix::io::ioctl_fionbio(&from, true)?;
        rustix::io::ioctl_fionbio(&to, true)?;
        Ok(Self { from: Some(from), to: Some(to), named, waiting: VecDeque::new(), mark, bytes: 0 })
    }

    /// What to wait for: something to read, and room to write.
    pub fn polls(&self) -> impl Iterator<Item = PollFd<'_>> {
        let read = self
            .from
            .as_ref()
            .filter(|_| self.waiting.len() < BUFFER_BYTES)
            .map(|fd| PollFd::new(fd, PollFlags::IN));
        read.into_iter().chain(
            self.to
                .as_ref()
                .filter(|_| !self.waiting.is_empty())
                .map(|fd| PollFd::new(fd, PollFlags::OUT)),
        )
    }

    pub fn is_silent(&self) -> bool {
        self.from.is_none()
    }

    pub fn has_unread(&self) -> bool {
        !self.waiting.is_empty()
            || self
                .to
                .as_ref()
                .is_some_and(|to| rustix::io::ioctl_fionread(to).is_ok_and(|bytes| bytes > 0))
    }

    pub fn receiver_has_gone(&mut self) {
        (self.to, self.named) = (None, None);
    }

    /// Reads what is there. A named pipe reads as ended before it is opened, hence `may_end`.
    pub fn take(&mut self, transcript: &mut Transcript, may_end: bool) {
        let mut buffer = [std::mem::MaybeUninit::uninit(); 1 << 16];
        let Some(from) = self.from.as_ref().filter(|_| self.waiting.len() < BUFFER_BYTES) else {
            return;
        };
        match rustix::io::read(from, &mut buffer) {
            Err(Errno::AGAIN | Errno::INTR) => {}
            Ok((read, _)) if !read.is_empty() => {
                self.bytes += read.len() as u64;
                transcript.add(self.mark, read);
                self.waiting.extend(&*read);
            }
            _ if may_end || self.bytes > 0 || self.has_hung_up() => self.from = None,
            _ => {}
        }
    }

    fn has_hung_up(&self) -> bool {
        let mut polls: Vec<PollFd> =
            self.from.iter().map(|fd| PollFd::new(fd, PollFlags::IN)).collect();
        let _ = rustix::event::poll(&mut polls, Some(&rustix::event::Timespec::default()));
        polls.iter().any(|poll| poll.revents() == PollFlags::HUP)
    }

    /// Writes what fits, and passes on the end of the stream.
    pub fn give(&mut self) {
        match self
            .to
            .as_ref()
            .filter(|_| !self.waiting.is_empty())
            .map(|to| rustix::io::write(to, self.waiting.as_slices().0))
        {
            Some(Ok(written)) => drop(self.waiting.drain(..written)),
            None | Some(Err(Errno::AGAIN | Errno::INTR)) => {}
            Some(Err(_)) => self.to = None,
        }
        if self.to.is_none() {
            self.waiting.clear();
        }
        if self.from.is_none()
            && self.waiting.is_empty()
            && (self.named.is_none() || !self.has_unread())
        {
            self.to = None;
            // A reader that is still opening the pipe waits for a writer to come by.
            let flags = OFlags::WRONLY | OFlags::NONBLOCK | OFlags::NOFOLLOW | OFlags::CLOEXEC;
            self.named.iter().for_each(|name| drop(rustix::fs::open(name, flags, Mode::empty())));
        }
    }
}

/// The first and the last lines of a conversation.
#[derive(Default)]
pub struct Transcript {
    first: Vec<(char, Vec<u8>)>,
    last: VecDeque<(char, Vec<u8>)>,
    left_out: u64,
}

impl Transcript {
    fn add(&mut self, mark: char, bytes: &[u8]) {
        for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
            if self
                .last
                .back()
                .is_none_or(|(speaker, line)| *speaker != mark || line.ends_with(b"\n"))
            {
                self.last.push_back((mark, Vec::new()));
            }
            if let Some((_, line)) = self.last.back_mut() {
                line.extend(
                    piece.iter().take((caps::DIFF_LINE_BYTES + 1).saturating_sub(line.len())),
                );
                line.extend(piece.last().filter(|&&end| end == b'\n' && !line.ends_with(b"\n")));
            }
            if self.last.len() > caps::TRANSCRIPT_LINES
                && let Some(oldest) = self.last.pop_front()
            {
                match self.first.len() < caps::TRANSCRIPT_LINES {
                    true => self.first.push(oldest),
                    false => self.left_out += 1,
                }
            }
        }
    }

    pub fn text(&self) -> String {
        let show = |(mark, line): &(char, Vec<u8>)| {
            format!("{mark} {}\n", text::excerpt(line.trim_ascii_end(), caps::DIFF_LINE_BYTES))
        };
        let gap = (self.left_out > 0).then(|| format!("… {} lines left out …\n", self.left_out));
        self.first.iter().map(show).chain(gap).chain(self.last.iter().map(show)).collect()
    }
}
