//! Takes problems from the Competitive Companion extension, on this machine only.

use std::io::Read;
use std::net::Ipv4Addr;
use std::sync::mpsc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use serde_json::Value;
use tiny_http::{Method, Request, Response, Server};

use super::{Draft, SOURCE_BYTES, companion};
use crate::base::units::show_size;
use crate::exec::Cancel;

/// The extension itself gives up after half a second.
const REQUEST_TIME: Duration = Duration::from_secs(5);
const POLL: Duration = Duration::from_millis(25);

pub struct Listener(Server);

pub struct Received {
    pub draft: Draft,
    /// How many problems are being sent together, as those of a contest are.
    pub batch: usize,
}

impl Listener {
    pub fn on(port: u16) -> Result<Self> {
        Server::http((Ipv4Addr::LOCALHOST, port)).map(Self).map_err(|error| {
            anyhow!(
                "cannot listen on port {port}; choose another of the extension's with --port: \
                 1327, 4244, 6174, 10042, 10043, 10045 or 27121: {error}"
            )
        })
    }

    pub fn address(&self) -> Result<String> {
        Ok(self.0.server_addr().to_string())
    }

    /// The next request, or `None` once `cancel` is set. A bad request does no harm to later ones.
    pub fn next(&self, cancel: &Cancel) -> Option<Result<Received>> {
        while !cancel.is_set() {
            let Ok(Some(mut request)) = self.0.recv_timeout(POLL) else { continue };
            // A sender that stalls holds up only this thread.
            let (done, outcome) = mpsc::channel();
            std::thread::spawn(move || {
                let received = receive(&mut request);
                _ = request.respond(Response::empty(if received.is_ok() { 200 } else { 400 }));
                _ = done.send(received);
            });
            return Some(outcome.recv_timeout(REQUEST_TIME).context("it stalled").flatten());
        }
        None
    }
}

fn receive(request: &mut Request) -> Result<Received> {
    ensure!(*request.method() == Method::Post, "it is not a POST request");
    // Any page that is open in the browser can post here, but cannot hide that it is one.
    for origin in request.headers().iter().filter(|header| header.field.equiv("Origin")) {
        let is_page = origin.value.as_str().starts_with("http") || origin.value == "null";
        ensure!(!is_page, "it comes from a web page, not from the extension");
    }
    let mut body = Vec::new();
    request.as_reader().take(SOURCE_BYTES + 1).read_to_end(&mut body)?;
    ensure!(body.len() as u64 <= SOURCE_BYTES, "it is larger than {}", show_size(SOURCE_BYTES));
    let json: Value = serde_json::from_slice(&body).context("it is not valid JSON")?;
    Ok(Received {
        draft: companion::read(&json, companion::EXTENSION)?,
        batch: json["batch"]["size"].as_u64().unwrap_or(1) as usize,
    })
}
