//! One connection to the server, and the HTTP streams on which its messages go out.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Instant;

use lineage_intake::mcp::Proxy;
use lineage_intake::mcp::message::{INTERNAL_ERROR, Members, error, is_response, member, messages, request_key};
use lineage_ledger::error::{Result, bad_request};
use serde_json::value::to_raw_value;
use serde_json::{Value as Json, json};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

use super::connection::{Connection, Downstream};
use super::locked;
use super::upstream::Target;

const PROGRESS_TOKEN: &str = "/params/_meta/progressToken";
/// Where a notification names the request that it is about.
const ABOUT_PROGRESS: &str = "/params/progressToken";
const ABOUT_SUBSCRIPTION: &str = "/params/_meta/io.modelcontextprotocol~1subscriptionId";

pub struct Session {
    pub connection: Connection,
    streams: Arc<Streams>,
    /// Counts the requests of a shared session.
    last_id: AtomicU64,
}

struct Streams {
    /// Clients that have no handshake share a session. Their ids may clash, so the server is sent ours.
    is_shared: bool,
    open: Mutex<Open>,
}

struct Open {
    /// Oldest first.
    waiting: Vec<Waiting>,
    /// The stream that a GET opened, for what belongs to no request.
    standing: Option<UnboundedSender<String>>,
    last_used: Instant,
    is_closed: bool,
}

/// A request whose stream ends with its answer.
struct Waiting {
    /// Of its id as the server knows it.
    key: String,
    /// As the client sent them.
    id: Json,
    progress_token: Json,
    stream: UnboundedSender<String>,
}

/// The messages for one HTTP reply.
pub struct Stream {
    pub messages: UnboundedReceiver<String>,
    /// The session and the request's id there, to cancel it if the client hangs up.
    cancels: Option<(Arc<Session>, Json)>,
}

impl Drop for Stream {
    /// With no handshake, hanging up is how a client cancels.
    fn drop(&mut self) {
        let Some((session, id)) = self.cancels.take() else { return };
        if session.streams.take_waiting(&id).is_some() {
            let cancel = json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": id}});
            std::thread::spawn(move || session.pass(&cancel));
        }
    }
}

impl Session {
    pub fn open(proxy: Arc<Proxy>, target: &Target, is_shared: bool) -> Result<Self> {
        let open = Open { waiting: Vec::new(), standing: None, last_used: Instant::now(), is_closed: false };
        let streams = Arc::new(Streams { is_shared, open: Mutex::new(open) });
        Ok(Self { connection: Connection::open(proxy, target, streams.clone())?, streams, last_id: AtomicU64::new(0) })
    }

    /// Opens the stream for a request's answer, and gives the request as it is to be passed on.
    pub fn expect_answer(self: &Arc<Self>, mut request: Json) -> Result<(Stream, Json)> {
        let (id, progress_token) = (request["id"].clone(), request.pointer(PROGRESS_TOKEN).cloned());
        if self.streams.is_shared {
            let ours = Json::from(self.last_id.fetch_add(1, Ordering::Relaxed) + 1);
            if let Some(token) = request.pointer_mut(PROGRESS_TOKEN) {
                *token = ours.clone();
            }
            request["id"] = ours;
        }
        let (key, (stream, messages)) = (request_key(&request["id"]), unbounded_channel());
        let mut open = locked(&self.streams.open);
        if open.is_closed {
            return Err(bad_request("the MCP server has stopped"));
        }
        if open.waiting.iter().any(|waiting| waiting.key == key) {
            return Err(bad_request("another request with this id has not been answered yet"));
        }
        open.waiting.push(Waiting { key, id, progress_token: progress_token.unwrap_or_default(), stream });
        let cancels = self.streams.is_shared.then(|| (self.clone(), request["id"].clone()));
        Ok((Stream { messages, cancels }, request))
    }

    /// It takes the place of any earlier one.
    pub fn standing_stream(&self) -> Stream {
        let (stream, messages) = unbounded_channel();
        locked(&self.streams.open).standing = Some(stream);
        Stream { messages, cancels: None }
    }

    /// This blocks.
    pub fn pass(&self, message: &Json) {
        locked(&self.streams.open).last_used = Instant::now();
        if message["method"] == "notifications/cancelled" {
            self.streams.take_waiting(&message["params"]["requestId"]);
        }
        self.connection.pass(format!("{message}\n").as_bytes());
    }

    pub fn is_closed(&self) -> bool {
        locked(&self.streams.open).is_closed
    }

    /// `None` while a request is under way, or a client listens.
    pub fn idle_since(&self) -> Option<Instant> {
        let open = locked(&self.streams.open);
        let is_heard = open.standing.as_ref().is_some_and(|stream| !stream.is_closed());
        let is_busy = open.waiting.iter().any(|waiting| !waiting.stream.is_closed());
        (!is_heard && !is_busy).then_some(open.last_used)
    }
}

impl Streams {
    fn take_waiting(&self, id: &Json) -> Option<Waiting> {
        let (mut open, key) = (locked(&self.open), request_key(id));
        let position = open.waiting.iter().position(|waiting| waiting.key == key)?;
        open.last_used = Instant::now();
        Some(open.waiting.remove(position))
    }

    fn answer(&self, mut response: Members) -> Option<()> {
        let waiting = self.take_waiting(&member(&response, "id"))?;
        response.insert("id".into(), to_raw_value(&waiting.id).ok()?);
        waiting.stream.send(serde_json::to_string(&response).ok()?).ok()
    }

    /// All of a session's streams go to one client, so any will do. A request's own keeps its messages in order.
    fn tell_client(&self, message: &Members) -> Option<()> {
        let open = locked(&self.open);
        let mut streams = open.waiting.iter().rev().map(|waiting| &waiting.stream).chain(&open.standing);
        streams.find(|stream| !stream.is_closed())?.send(serde_json::to_string(message).ok()?).ok()
    }

    /// A message that names no request could be about another client's, so nobody gets it.
    fn tell_requester(&self, message: &Members) -> Option<()> {
        let mut message: Json = serde_json::from_str(&serde_json::to_string(message).ok()?).ok()?;
        let place = [ABOUT_SUBSCRIPTION, ABOUT_PROGRESS].into_iter().find(|place| message.pointer(place).is_some())?;
        let named = message.pointer_mut(place)?;
        let (open, key) = (locked(&self.open), request_key(named));
        let waiting = open.waiting.iter().find(|waiting| waiting.key == key)?;
        *named = if place == ABOUT_PROGRESS { waiting.progress_token.clone() } else { waiting.id.clone() };
        waiting.stream.send(message.to_string()).ok()
    }
}

impl Downstream for Streams {
    fn send(&self, line: &[u8]) {
        // A line break would end an event, and in JSON it can only stand between tokens.
        let line = String::from_utf8_lossy(line).replace(['\r', '\n'], " ");
        for message in messages(&line).unwrap_or_default() {
            match (is_response(&message), self.is_shared) {
                (true, _) => self.answer(message),
                (false, true) => self.tell_requester(&message),
                (false, false) => self.tell_client(&message),
            };
        }
    }

    fn close(&self) {
        let mut open = locked(&self.open);
        (open.is_closed, open.standing) = (true, None);
        for waiting in open.waiting.drain(..) {
            waiting.stream.send(error(&waiting.id, INTERNAL_ERROR, "The MCP server has stopped").to_string()).ok();
        }
    }
}
