//! Asks a server for its tools.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use lineage_intake::mcp::message::VERSION_KEY;
use lineage_ledger::error::{Result, bad_request};
use serde_json::{Value as Json, json};

use super::upstream::{Event, Target, Upstream};

const WITH_HANDSHAKE: &str = "2025-11-25";
const WITHOUT_HANDSHAKE: &str = "2026-07-28";
/// `npx` may first have to download the server.
const PATIENCE: Duration = Duration::from_secs(120);
const MAX_PAGES: usize = 1_000;

struct Client {
    server: Box<dyn Upstream>,
    events: Receiver<Event>,
    last_id: u64,
}

pub fn fetch(target: &Target) -> Result<Vec<Json>> {
    let (sender, events) = channel();
    let server = target.open(Arc::new(move |event| _ = sender.send(event)))?;
    let mut client = Client { server, events, last_id: 0 };
    let tools = client.tools();
    client.server.stop("TERM");
    tools
}

impl Client {
    fn tools(&mut self) -> Result<Vec<Json>> {
        let mut params = self.greet();
        let mut tools = Vec::new();
        for _ in 0..MAX_PAGES {
            let page = self.ask("tools/list", &params)?;
            tools.extend(page["tools"].as_array().into_iter().flatten().cloned());
            if page["nextCursor"].is_null() {
                return Ok(tools);
            }
            params["cursor"] = page["nextCursor"].clone();
        }
        Err(bad_request(format!("the MCP server's list of tools has more than {MAX_PAGES} pages")))
    }

    /// Gives the parameters that every later request needs. A server may know only the revisions with no handshake.
    fn greet(&mut self) -> Json {
        let about = json!({"name": "lineage", "version": env!("CARGO_PKG_VERSION")});
        let greeting = json!({"protocolVersion": WITH_HANDSHAKE, "capabilities": {}, "clientInfo": about});
        if self.ask("initialize", &greeting).is_ok() {
            self.send(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
            return json!({});
        }
        json!({"_meta": {
            VERSION_KEY: WITHOUT_HANDSHAKE,
            "io.modelcontextprotocol/clientCapabilities": {},
            "io.modelcontextprotocol/clientInfo": about,
        }})
    }

    fn send(&self, message: &Json) {
        self.server.send(format!("{message}\n").as_bytes());
    }

    fn ask(&mut self, method: &str, params: &Json) -> Result<Json> {
        self.last_id += 1;
        self.send(&json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params}));
        let deadline = Instant::now() + PATIENCE;
        let cause = loop {
            let line = match self.events.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
                Ok(Event::Line(line)) => line,
                Ok(Event::NoAnswer { cause, .. }) => break cause,
                Ok(Event::Closed) => break "it stopped".into(),
                Err(_) => break "it took too long".into(),
            };
            let mut message: Json = serde_json::from_slice(&line).unwrap_or_default();
            if message["id"] != self.last_id || message.get("method").is_some() {
                continue;
            }
            match message.get_mut("result") {
                Some(result) => return Ok(result.take()),
                None => break message["error"]["message"].as_str().unwrap_or("it gave an error").to_owned(),
            }
        };
        Err(bad_request(format!("the MCP server did not answer {method}: {cause}")))
    }
}
