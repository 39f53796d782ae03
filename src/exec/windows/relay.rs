//! Carries bytes one way between two programs, on a thread, since these pipes cannot be polled.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use super::drain::Drain;
use super::running::Running;
use crate::exec::run::Command;
use crate::exec::transcript::Transcript;

enum News {
    Said(Vec<u8>),
    /// With the pipe to the receiver, who learns of the end only once that has been noted.
    Ended(File),
}

pub struct Relay {
    news: Arc<Mutex<VecDeque<News>>>,
    to_close: Option<File>,
    is_silent: bool,
    mark: char,
    pub bytes: u64,
}

impl Relay {
    pub fn new(from: File, mut to: File, mark: char) -> io::Result<Self> {
        let (news, caller) = (Arc::<Mutex<VecDeque<News>>>::default(), thread::current());
        let theirs = Arc::clone(&news);
        let tell = move |news| {
            theirs.lock().unwrap().push_back(news);
            caller.unpark();
        };
        thread::Builder::new().spawn(move || {
            let (mut from, mut buffer) = (Drain::new(from), vec![0; 1 << 16]);
            while let Ok(read @ 1..) = from.read(&mut buffer) {
                tell(News::Said(buffer[..read].to_vec()));
                // What is sent to one that has gone is dropped.
                let _ = to.write_all(&buffer[..read]);
            }
            tell(News::Ended(to));
        })?;
        Ok(Self { news, to_close: None, is_silent: false, mark, bytes: 0 })
    }

    pub fn by_names(_: (File, &Path), _: (&Path, File)) -> io::Result<[Self; 2]> {
        Err(io::Error::other(
            "a CMS manager needs named pipes of a kind that Windows does not have; use WSL 2",
        ))
    }

    pub fn is_silent(&self) -> bool {
        self.is_silent
    }

    pub fn has_unread(&self) -> bool {
        false
    }

    pub fn receiver_has_gone(&mut self) {}

    pub fn take(&mut self, transcript: &mut Transcript, _: bool) {
        for news in std::mem::take(&mut *self.news.lock().unwrap()) {
            match news {
                News::Said(bytes) => {
                    self.bytes += bytes.len() as u64;
                    transcript.add(self.mark, &bytes);
                }
                News::Ended(to) => (self.to_close, self.is_silent) = (Some(to), true),
            }
        }
    }

    pub fn give(&mut self) {
        self.to_close = None;
    }
}

/// Waits until a relay has news or a program has ended, and says which have ended. `None` if the
/// time ran out first.
pub fn wait(
    running: [Option<&Running>; 2],
    relays: [&Relay; 2],
    patience: Duration,
) -> Option<[bool; 2]> {
    let started = Instant::now();
    loop {
        let ends = running.map(|each| each.is_some_and(Running::has_ended));
        if ends.contains(&true) || relays.iter().any(|relay| !relay.news.lock().unwrap().is_empty())
        {
            return Some(ends);
        }
        thread::park_timeout(patience.checked_sub(started.elapsed())?);
    }
}

/// These two serve only a talk by named pipes, which is refused above.
pub const OWN_PIPES: [&str; 2] = ["", ""];

pub fn beside_its_streams(command: &Command) -> Command {
    command.clone()
}
