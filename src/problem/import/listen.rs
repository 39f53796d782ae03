//! Takes problems from the Competitive Companion extension, on this machine only.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

use super::{Draft, SOURCE_BYTES, companion};
use crate::exec::Cancel;

const HEADER_BYTES: u64 = 16 * 1024;
/// The extension itself gives up after half a second.
const REQUEST_TIME: Duration = Duration::from_secs(5);
const POLL: Duration = Duration::from_millis(25);

pub struct Listener(TcpListener);

pub struct Received {
    pub draft: Draft,
    /// How many problems are being sent together, as those of a contest are.
    pub batch: usize,
}

impl Listener {
    pub fn on(port: u16) -> Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).with_context(|| {
            format!(
                "cannot listen on port {port}; choose another of the extension's with --port: \
                 1327, 4244, 6174, 10042, 10043, 10045 or 27121"
            )
        })?;
        listener.set_nonblocking(true)?;
        Ok(Self(listener))
    }

    pub fn address(&self) -> Result<String> {
        Ok(self.0.local_addr()?.to_string())
    }

    /// The next request, or `None` once `cancel` is set. A bad request does no harm to later ones.
    pub fn next(&self, cancel: &Cancel) -> Option<Result<Received>> {
        while !cancel.is_set() {
            let Ok((mut stream, _)) = self.0.accept() else {
                std::thread::sleep(POLL);
                continue;
            };
            let received = receive(&stream);
            let status = if received.is_ok() { "200 OK" } else { "400 Bad Request" };
            let _ = write!(
                stream,
                "HTTP/1.1 {status}\r\nContent-Length: 0\r\nConnection: close\r\n\r\n"
            );
            return Some(received);
        }
        None
    }
}

/// Gives up at a deadline, however slowly the bytes come.
struct Timed<'a>(&'a TcpStream, Instant);

impl Read for Timed<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let left = self.1.checked_duration_since(Instant::now()).ok_or(io::ErrorKind::TimedOut)?;
        self.0.set_read_timeout(Some(left))?;
        self.0.read(buffer)
    }
}

fn receive(stream: &TcpStream) -> Result<Received> {
    stream.set_nonblocking(false)?;
    let mut reader = BufReader::new(Timed(stream, Instant::now() + REQUEST_TIME));
    let length = read_head(&mut reader.by_ref().take(HEADER_BYTES))?;
    let mut body = Vec::new();
    reader.take(length).read_to_end(&mut body).context("it did not arrive whole")?;
    let json: Value = serde_json::from_slice(&body).context("it is not valid JSON")?;
    Ok(Received {
        draft: companion::read(&json, companion::EXTENSION)?,
        batch: json["batch"]["size"].as_u64().unwrap_or(1) as usize,
    })
}

/// Returns the length of the body.
fn read_head(head: &mut dyn BufRead) -> Result<u64> {
    let mut lines = head.lines();
    let mut next = || -> Result<String> {
        let line = lines.next().context("it is not an HTTP request")?;
        Ok(line.context("it did not arrive whole")?.to_lowercase())
    };
    ensure!(next()?.starts_with("post "), "it is not a POST request");
    let mut length = None;
    while let Some((name, value)) = next()?.split_once(':') {
        match (name, value.trim()) {
            ("content-length", value) => length = value.parse::<u64>().ok(),
            // Any page that is open in the browser can post here, but cannot hide that it is one.
            ("origin", origin) if origin.starts_with("http") || origin == "null" => {
                bail!("it comes from a web page, not from the extension")
            }
            _ => {}
        }
    }
    let length = length.context("it does not state its length")?;
    ensure!(
        length <= SOURCE_BYTES,
        "it is larger than {}",
        crate::base::units::show_size(SOURCE_BYTES)
    );
    Ok(length)
}
