//! A server that is reached by Streamable HTTP.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader, Read};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use lineage_intake::mcp::message::{Members, inner, is_response, member, members, messages, request_key, version_of};
use lineage_ledger::error::Result;
use serde_json::Value as Json;
use ureq::Body;
use ureq::http::{HeaderName, HeaderValue, Request, Response, request};

use super::headers::{self, Schemas};
use super::locked;
use super::upstream::{Event, OnEvent, Upstream};

const MAX_MESSAGE: u64 = 64 << 20;
/// For connecting, and for whatever is not a request. A tool may take as long as it likes.
const PATIENCE: Duration = Duration::from_secs(30);
const GOODBYE: Duration = Duration::from_secs(5);
/// Before a stream is opened again, unless the server names a time.
const USUAL_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(60);
/// How often in a row a stream may fail to open again.
const RETRIES: usize = 3;

pub struct RemoteServer(Arc<Link>);

struct Link {
    agent: ureq::Agent,
    url: String,
    headers: Vec<(HeaderName, HeaderValue)>,
    on_event: OnEvent,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    session: Option<HeaderValue>,
    /// What the handshake agreed on.
    version: Option<String>,
    schemas: Schemas,
    /// The requests whose answers someone waits for, by key.
    awaited: BTreeSet<String>,
    /// Those of them that the server never answers.
    subscriptions: BTreeSet<String>,
    is_closed: bool,
}

/// Where a stream of events has got to.
struct Place {
    last_event: Option<String>,
    pause: Duration,
}

impl RemoteServer {
    pub fn new(url: &str, headers: Vec<(HeaderName, HeaderValue)>, on_event: OnEvent) -> Self {
        // A call is never sent twice, so it must not be lost on a connection that the server was about to close.
        let config = crate::outbound::config(url, PATIENCE).timeout_global(None).timeout_connect(Some(PATIENCE));
        let agent = config.max_idle_connections(0).max_redirects(0).build().into();
        Self(Arc::new(Link { agent, url: url.to_owned(), headers, on_event, state: Mutex::default() }))
    }
}

impl Upstream for RemoteServer {
    fn send(&self, line: &[u8]) {
        let line = String::from_utf8_lossy(line).trim().to_owned();
        let all = messages(&line).unwrap_or_default();
        let requests = all.iter().filter(|message| message.contains_key("method") && message.contains_key("id"));
        let ids: Vec<_> = requests.map(|request| member(request, "id")).collect();
        let Some(first) = all.into_iter().next() else { return };
        if ids.is_empty() {
            // On this thread, so that it arrives before whatever the client sends next.
            return self.0.notify(&line, &first);
        }
        let mut state = locked(&self.0.state);
        state.awaited.extend(ids.iter().map(request_key));
        if member(&first, "method") == "subscriptions/listen" {
            state.subscriptions.extend(ids.iter().map(request_key));
        }
        let link = self.0.clone();
        std::thread::spawn(move || link.request(&line, &first, ids));
    }

    fn end_input(&self) {
        let is_busy = |state: &State| !state.is_closed && !state.awaited.is_subset(&state.subscriptions);
        while is_busy(&locked(&self.0.state)) {
            std::thread::sleep(Duration::from_millis(10));
        }
        self.0.close();
    }

    fn stop(&self, _signal: &str) {
        self.0.close();
    }

    fn wait(&self) -> Result<()> {
        Ok(())
    }
}

impl Link {
    /// `version` is that which a request names for itself.
    fn prepare(&self, method: &str, version: Option<String>) -> request::Builder {
        let state = locked(&self.state);
        let mut request = Request::builder().method(method).uri(&self.url);
        for (name, value) in &self.headers {
            request = request.header(name, value);
        }
        if let Some(session) = &state.session {
            request = request.header(headers::SESSION, session);
        }
        if let Some(version) = version.or(state.version.clone()) {
            request = request.header(headers::VERSION, version);
        }
        request.header("accept", "application/json, text/event-stream")
    }

    fn post(&self, line: &str, message: &Members, timeout: Option<Duration>) -> Result<Response<Body>, ureq::Error> {
        let version = version_of(message);
        let mut repeated = Vec::new();
        if version.is_some() {
            repeated = headers::of_request(message);
            if member(message, "method") == "tools/call" {
                repeated.extend(locked(&self.state).schemas.of_call(&inner(message, "params")));
            }
        }
        let request = self.prepare("POST", version).header("content-type", "application/json");
        let request = repeated.into_iter().fold(request, |request, (name, value)| request.header(name, value));
        let request = self.agent.configure_request(request.body(line.to_owned())?).timeout_global(timeout).build();
        self.agent.run(request)
    }

    /// Sends a notification, or the client's answer to the server.
    fn notify(self: &Arc<Self>, line: &str, message: &Members) {
        let method = member(message, "method");
        if method == "notifications/cancelled" {
            let mut state = locked(&self.state);
            state.awaited.remove(&request_key(&member(&inner(message, "params"), "requestId")));
            // With no handshake, a request is cancelled by closing its stream.
            if state.version.is_none() {
                return;
            }
        }
        match self.post(line, message, Some(PATIENCE)) {
            Ok(response) if !response.status().is_success() => {
                eprintln!("lineage: the MCP server answered a notification with {}", response.status());
            }
            Ok(_) if method == "notifications/initialized" => {
                let link = self.clone();
                let mut place = Place { last_event: None, pause: USUAL_PAUSE };
                std::thread::spawn(move || link.follow(&mut place, &|| !locked(&link.state).is_closed));
            }
            Ok(_) => {}
            Err(cause) => eprintln!("lineage: the MCP server did not take a notification: {cause}"),
        }
    }

    fn request(&self, line: &str, first: &Members, ids: Vec<Json>) {
        let is_awaited = || {
            let state = locked(&self.state);
            !state.is_closed && ids.iter().any(|id| state.awaited.contains(&request_key(id)))
        };
        let had_session = locked(&self.state).session.is_some();
        let (cause, has_expired) = match self.post(line, first, None) {
            Ok(response) => {
                let status = response.status();
                self.read_answer(response, &is_awaited);
                (format!("its reply, with the status {status}, held no answer"), had_session && status == 404)
            }
            Err(cause) => (cause.to_string(), false),
        };
        for id in ids.iter().filter(|id| locked(&self.state).awaited.contains(&request_key(id))) {
            (self.on_event)(Event::NoAnswer { id: id.clone(), cause: cause.clone() });
            locked(&self.state).awaited.remove(&request_key(id));
        }
        if has_expired {
            self.close();
        }
    }

    fn read_answer(&self, response: Response<Body>, is_awaited: &dyn Fn() -> bool) {
        if let Some(session) = response.headers().get(headers::SESSION).filter(|_| response.status().is_success()) {
            locked(&self.state).session.get_or_insert_with(|| session.clone());
        }
        let mut body = response.into_body();
        if body.mime_type() != Some("text/event-stream") {
            let text = body.with_config().limit(MAX_MESSAGE).read_to_string().unwrap_or_default();
            // An error that names no request is of no use to a client on stdio.
            let is_awaited_answer = |message: &Members| {
                is_response(message) && locked(&self.state).awaited.contains(&request_key(&member(message, "id")))
            };
            if messages(&text).is_some_and(|all| all.iter().any(is_awaited_answer)) {
                self.deliver(&text);
            }
            return;
        }
        let mut place = Place { last_event: None, pause: USUAL_PAUSE };
        self.read_events(body, &mut place, is_awaited);
        // A server that numbers its events may close the stream, and go on in another.
        if place.last_event.is_some() && is_awaited() {
            std::thread::sleep(place.pause);
            self.follow(&mut place, is_awaited);
        }
    }

    /// Reads the server's events from `place` on, while they are wanted and it offers them.
    fn follow(&self, place: &mut Place, is_wanted: &dyn Fn() -> bool) {
        let mut failures = 0;
        while failures < RETRIES && is_wanted() {
            let mut request = self.prepare("GET", None);
            if let Some(id) = &place.last_event {
                request = request.header("last-event-id", id);
            }
            match request.body(()).map_err(ureq::Error::from).and_then(|request| self.agent.run(request)) {
                Ok(response) if response.body().mime_type() == Some("text/event-stream") => {
                    failures = 0;
                    self.read_events(response.into_body(), place, is_wanted);
                }
                Ok(_) => return,
                Err(_) => failures += 1,
            }
            if is_wanted() {
                std::thread::sleep(place.pause);
            }
        }
    }

    /// Server-sent events, as in the HTML standard, section 9.2.6.
    fn read_events(&self, body: Body, place: &mut Place, is_wanted: &dyn Fn() -> bool) {
        let mut stream = BufReader::new(body.into_reader());
        let (mut data, mut id, mut line) = (String::new(), None, String::new());
        while is_wanted() {
            line.clear();
            let room = MAX_MESSAGE.saturating_sub(data.len() as u64);
            if stream.by_ref().take(room).read_line(&mut line).is_err() || !line.ends_with('\n') {
                return;
            }
            match line.trim_end().split_once(':') {
                Some(("data", more)) => data.push_str(more),
                Some(("id", given)) => id = Some(given.trim().to_owned()),
                Some(("retry", ms)) => {
                    place.pause = ms.trim().parse().map_or(place.pause, Duration::from_millis).min(LONGEST_PAUSE);
                }
                None if line.trim_end().is_empty() => {
                    place.last_event = id.take().or(place.last_event.take());
                    self.deliver(&std::mem::take(&mut data));
                }
                _ => {}
            }
        }
    }

    fn deliver(&self, text: &str) {
        let Some(all) = messages(text) else { return };
        let answers = || all.iter().filter(|message| is_response(message));
        for result in answers().filter_map(|answer| members(answer.get("result")?.get())) {
            let mut state = locked(&self.state);
            state.schemas.learn(&result);
            if result.contains_key("capabilities") && state.version.is_none() {
                state.version = member(&result, "protocolVersion").as_str().map(str::to_owned);
            }
        }
        // In JSON a line break can only stand between tokens.
        let line = format!("{}\n", text.trim().replace(['\r', '\n'], " "));
        (self.on_event)(Event::Line(line.into_bytes()));
        answers().for_each(|answer| _ = locked(&self.state).awaited.remove(&request_key(&member(answer, "id"))));
    }

    fn close(&self) {
        if std::mem::replace(&mut locked(&self.state).is_closed, true) {
            return;
        }
        let has_session = locked(&self.state).session.is_some();
        if has_session && let Ok(request) = self.prepare("DELETE", None).body(()) {
            self.agent.run(self.agent.configure_request(request).timeout_global(Some(GOODBYE)).build()).ok();
        }
        (self.on_event)(Event::Closed);
    }
}
