//! Carries bytes one way between two programs, and keeps a transcript.
//!
//! Neither side ever meets a broken pipe: what is sent to one that has gone is dropped. So each is
//! judged by what it did itself, and the order in which they fell silent is known for certain.

use std::collections::VecDeque;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags};
use rustix::fs::{Mode, OFlags};
use rustix::io::Errno;

use super::running::Running;
use super::scratch::make_named_pipe;
use crate::exec::run::Command;
use crate::exec::transcript::Transcript;

const BUFFER_BYTES: usize = 1 << 20;

pub struct Relay {
    from: Option<File>,
    to: Option<File>,
    /// The name of `to`, if it is a named pipe, which its reader may not have opened yet.
    named: Option<PathBuf>,
    waiting: VecDeque<u8>,
    mark: char,
    pub bytes: u64,
}

impl Relay {
    pub fn new(from: File, to: File, mark: char) -> io::Result<Self> {
        rustix::io::ioctl_fionbio(&from, true)?;
        rustix::io::ioctl_fionbio(&to, true)?;
        Ok(Self {
            from: Some(from),
            to: Some(to),
            named: None,
            waiting: VecDeque::new(),
            mark,
            bytes: 0,
        })
    }

    /// Makes a named pipe for each way, and returns the relays from and to the other program.
    pub fn by_names(
        (from_program, to_reader): (File, &Path),
        (from_writer, to_program): (&Path, File),
    ) -> io::Result<[Self; 2]> {
        let open = |path: &Path, access: OFlags| {
            let _ = std::fs::remove_file(path);
            make_named_pipe(path)?;
            let flags = access | OFlags::NONBLOCK | OFlags::CLOEXEC;
            io::Result::Ok(rustix::fs::open(path, flags, Mode::empty())?.into())
        };
        let named = Some(to_reader.to_owned());
        Ok([
            Self { named, ..Self::new(from_program, open(to_reader, OFlags::RDWR)?, '>')? },
            Self::new(open(from_writer, OFlags::RDONLY)?, to_program, '<')?,
        ])
    }

    /// What to wait for: something to read, and room to write.
    fn polls(&self) -> impl Iterator<Item = PollFd<'_>> {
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

/// Waits until a relay has work or a program has ended, and says which have ended. `None` if the
/// time ran out first.
pub fn wait(
    running: [Option<&Running>; 2],
    relays: [&Relay; 2],
    patience: Duration,
) -> Option<[bool; 2]> {
    let endings = running.iter().flatten();
    let endings = endings.map(|program| PollFd::from_borrowed_fd(program.ending(), PollFlags::IN));
    let mut polls = Vec::from_iter(endings.chain(relays.into_iter().flat_map(Relay::polls)));
    let ready = rustix::event::poll(&mut polls, patience.try_into().ok().as_ref());
    let mut events = polls.iter().map(|poll| !poll.revents().is_empty());
    (ready != Ok(0)).then(|| running.map(|each| each.is_some() && events.next() == Some(true)))
}

/// The names by which a program from [`beside_its_streams`] hears and answers.
pub const OWN_PIPES: [&str; 2] = ["/dev/fd/3", "/dev/fd/4"];

/// The same program, with its talk moved off its standard streams, which then lead nowhere.
pub fn beside_its_streams(command: &Command) -> Command {
    const MOVE: &str = r#"exec "$@" 3<&0 4>&1 </dev/null >/dev/null"#;
    let mut moved = Command { executable: "/bin/sh".into(), ..command.clone() };
    moved.arguments[0] = command.executable.clone();
    moved.arguments.splice(..0, ["sh", "-c", MOVE, "sh"].map(Into::into));
    moved
}
