//! The HTTP side of `review`: who gets in, and what they may ask.

use std::io::Read;
use std::net::Ipv4Addr;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use anyhow::{Result, anyhow};
use serde_json::json;
use tiny_http::{Header, Method, Request, Response, Server};

use super::desk::Desk;
use crate::base::units::MIB;
use crate::view::page;

const REQUEST_BYTES: u64 = 8 * MIB;
const HTML: &str = "text/html; charset=utf-8";
const GUARDS: [(&str, &str); 5] = [
    ("Cache-Control", "no-store"),
    ("Referrer-Policy", "same-origin"),
    ("X-Content-Type-Options", "nosniff"),
    ("Content-Security-Policy", "frame-ancestors 'none'"),
    ("Cross-Origin-Resource-Policy", "same-origin"),
];

pub struct Gate {
    server: Server,
    host: String,
    secret: String,
    /// Other users can read a browser's arguments, so it is started with this, which works once.
    ticket: String,
    is_ticket_used: AtomicBool,
}

fn random_word() -> Result<String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(|error| anyhow!("cannot make a secret: {error}"))?;
    Ok(format!("{:032x}", u128::from_le_bytes(bytes)))
}

/// In a time that tells nothing about either.
fn is_same(given: &str, secret: &str) -> bool {
    blake3::hash(given.as_bytes()) == blake3::hash(secret.as_bytes())
}

impl Gate {
    pub fn on(port: u16) -> Result<Self> {
        let server = Server::http((Ipv4Addr::LOCALHOST, port)).map_err(|error| {
            anyhow!("cannot listen on port {port}: {error}; choose another --port")
        })?;
        let host = server.server_addr().to_string();
        Ok(Self {
            server,
            host,
            secret: random_word()?,
            ticket: random_word()?,
            is_ticket_used: false.into(),
        })
    }

    pub fn address(&self) -> String {
        format!("http://{}/{}/", self.host, self.secret)
    }

    pub fn address_for_once(&self) -> String {
        format!("http://{}/{}", self.host, self.ticket)
    }

    /// Each request has a thread, so one that stalls holds up no other.
    pub fn serve(self: Arc<Self>, desk: Arc<Mutex<Desk>>) {
        for mut request in self.server.incoming_requests() {
            let (gate, desk) = (self.clone(), desk.clone());
            _ = std::thread::Builder::new().spawn(move || {
                let (status, header, body) = gate.answer(&mut request, &desk);
                let mut response = Response::from_data(body).with_status_code(status);
                for (name, value) in GUARDS.into_iter().chain([(header.0, &*header.1)]) {
                    Header::from_bytes(name, value)
                        .into_iter()
                        .for_each(|one| response.add_header(one));
                }
                _ = request.respond(response);
            });
        }
    }

    /// Another host's name may have been pointed at this machine, and any page may send a request.
    fn is_from_here(&self, request: &Request) -> bool {
        let values = |name| {
            let named = request.headers().iter().filter(move |header| header.field.equiv(name));
            named.map(|header| header.value.as_str())
        };
        let [host] = Vec::from_iter(values("Host"))[..] else { return false };
        host.replace("localhost", "127.0.0.1") == self.host
            && values("Origin").all(|origin| origin.strip_prefix("http://") == Some(host))
    }

    fn answer(
        &self,
        request: &mut Request,
        desk: &Mutex<Desk>,
    ) -> (u16, (&'static str, String), Vec<u8>) {
        let reply =
            |status, kind: &str, body: Vec<u8>| (status, ("Content-Type", kind.to_owned()), body);
        let url = request.url().trim_start_matches('/').to_owned();
        let (word, name) =
            url.split_once('/').map_or((&*url, None), |(word, name)| (word, Some(name)));
        let is_ticket =
            || is_same(word, &self.ticket) && !self.is_ticket_used.swap(true, Ordering::SeqCst);
        if !self.is_from_here(request) || !(is_same(word, &self.secret) || is_ticket()) {
            return reply(
                403,
                "text/plain",
                "Open the address that `casejudge review` printed.\n".into(),
            );
        }
        let desk = || super::lock(desk);
        match (request.method(), name.filter(|_| word == self.secret)) {
            (_, None) => (303, ("Location", format!("/{}/", self.secret)), Vec::new()),
            (Method::Get, Some("" | "index.html")) => {
                reply(200, HTML, page::served(&desk().changes(0)).into())
            }
            (Method::Get, Some(page::similar::NAME)) => {
                match std::fs::read(desk().results.join(page::similar::NAME)) {
                    Ok(page) => reply(200, HTML, page),
                    Err(error) => reply(404, "text/plain", error.to_string().into()),
                }
            }
            (Method::Post, Some("desk")) => {
                let asked = serde_json::from_reader(std::io::BufReader::new(
                    request.as_reader().take(REQUEST_BYTES),
                ));
                let (status, answer) =
                    match asked.map_err(Into::into).and_then(|asked| desk().answer(asked)) {
                        Ok(answer) => (200, answer),
                        Err(error) => (400, json!({ "error": format!("{error:#}") })),
                    };
                reply(status, "application/json", answer.to_string().into())
            }
            _ => reply(404, "text/plain", "There is no such page.\n".into()),
        }
    }
}
