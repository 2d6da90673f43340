//! Clients that come by Streamable HTTP. Each handshake gets a connection of its own to the server.

use std::collections::HashMap;
use std::convert::Infallible;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, Request, State};
use axum::http::{HeaderMap, HeaderName, HeaderValue, Method, StatusCode, header};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::sse::{Event, KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use lineage_intake::mcp::Proxy;
use lineage_intake::mcp::message::{self, INTERNAL_ERROR, INVALID_REQUEST, PARSE_ERROR, members, version_of};
use lineage_intake::read_json;
use lineage_ledger::error::{Class, Result, internal};
use lineage_ledger::random;
use lineage_proof::log::Digest;
use serde_json::Value as Json;
use tokio::task::spawn_blocking;
use tower_http::cors::{AllowHeaders, CorsLayer};

use super::session::{Session, Stream};
use super::upstream::Target;
use super::{headers, locked};
use crate::http::MAX_BODY;
use crate::outbound::is_loopback;

pub const PATH: &str = "/mcp";
const HEADER_MISMATCH: i32 = -32020;
/// Each may be a process.
const MAX_SESSIONS: usize = 64;
/// Many clients never end their session.
const MAX_IDLE: Duration = Duration::from_secs(30 * 60);
const SWEEP_EVERY: Duration = Duration::from_secs(60);
/// The id of the session that clients with no handshake share.
const SHARED: &str = "";

/// Who may call.
pub struct Access {
    /// The digest of the bearer token that clients must send. With none, only this machine's names are served.
    pub token: Option<Digest>,
    /// The web pages that may call.
    pub origins: Vec<HeaderValue>,
}

pub struct Listener {
    proxy: Arc<Proxy>,
    target: Target,
    access: Access,
    sessions: Mutex<HashMap<String, Arc<Session>>>,
}

/// An HTTP status, with a JSON-RPC error.
struct Refusal(StatusCode, Json);

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let challenge = (self.0 == StatusCode::UNAUTHORIZED).then_some([(header::WWW_AUTHENTICATE, "Bearer")]);
        (self.0, challenge, axum::Json(self.1)).into_response()
    }
}

fn refusal(status: StatusCode, text: &str) -> Refusal {
    Refusal(status, message::error(&Json::Null, INVALID_REQUEST, text))
}

fn text_of<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name).map(|value| value.to_str().unwrap_or_default())
}

fn end_in_background(session: Arc<Session>) {
    std::thread::spawn(move || session.connection.stop("TERM"));
}

impl Listener {
    pub fn new(proxy: Arc<Proxy>, target: Target, access: Access) -> Arc<Self> {
        let listener = Arc::new(Self { proxy, target, access, sessions: Mutex::default() });
        let swept = Arc::downgrade(&listener);
        std::thread::spawn(move || {
            while let Some(()) = swept.upgrade().map(|listener| sweep(&mut locked(&listener.sessions))) {
                std::thread::sleep(SWEEP_EVERY);
            }
        });
        listener
    }

    pub fn router(self: &Arc<Self>) -> axum::Router {
        let cors = CorsLayer::new()
            .allow_origin(self.access.origins.clone())
            .allow_methods([Method::GET, Method::POST, Method::DELETE])
            .allow_headers(AllowHeaders::mirror_request())
            .expose_headers([HeaderName::from_static(headers::SESSION)]);
        axum::Router::new()
            .route(PATH, post(take_message).get(open_stream).delete(end_session))
            .layer(DefaultBodyLimit::max(MAX_BODY))
            .layer(from_fn_with_state(self.clone(), admit))
            .layer(cors)
            .with_state(self.clone())
    }

    /// Ends every server, and waits for that.
    pub fn stop(&self) {
        let sessions = std::mem::take(&mut *locked(&self.sessions));
        std::thread::scope(|scope| {
            for session in sessions.values() {
                scope.spawn(move || session.connection.stop("TERM"));
            }
        });
    }

    /// Finds or starts the session. At the limit, the one that has been idle longest makes room.
    fn session(&self, id: &str) -> Result<Arc<Session>> {
        let mut sessions = locked(&self.sessions);
        sweep(&mut sessions);
        if let Some(session) = sessions.get(id) {
            return Ok(session.clone());
        }
        if sessions.len() >= MAX_SESSIONS {
            let idle = sessions.iter().filter_map(|(id, session)| Some((session.idle_since()?, id.clone()))).min();
            let evicted = idle.and_then(|(_, id)| sessions.remove(&id));
            end_in_background(evicted.ok_or_else(|| Class::Unavailable.because("too many sessions are in use"))?);
        }
        let session = Arc::new(Session::open(self.proxy.clone(), &self.target, id == SHARED)?);
        sessions.insert(id.to_owned(), session.clone());
        Ok(session)
    }

    fn named_session(&self, headers: &HeaderMap) -> Result<Arc<Session>, Refusal> {
        let id = text_of(headers, headers::SESSION).filter(|id| *id != SHARED);
        let id =
            id.ok_or_else(|| refusal(StatusCode::BAD_REQUEST, "send `initialize`, and then its Mcp-Session-Id"))?;
        let session = locked(&self.sessions).get(id).filter(|session| !session.is_closed()).cloned();
        session.ok_or_else(|| refusal(StatusCode::NOT_FOUND, "this session has ended; send `initialize` again"))
    }
}

fn sweep(sessions: &mut HashMap<String, Arc<Session>>) {
    let is_over =
        |session: &Session| session.is_closed() || session.idle_since().is_some_and(|since| since.elapsed() > MAX_IDLE);
    sessions.extract_if(|_, session| is_over(session)).for_each(|(_, session)| end_in_background(session));
}

impl Access {
    /// A page from anywhere can send requests to this machine, and can point a name of its own at it.
    fn check(&self, headers: &HeaderMap) -> Result<(), Refusal> {
        if headers.get_all(header::ORIGIN).iter().any(|origin| !self.origins.contains(origin)) {
            return Err(refusal(StatusCode::FORBIDDEN, "this origin may not call; see --allow-origin"));
        }
        let Some(token) = self.token else {
            let is_local = text_of(headers, "host").is_some_and(|host| is_loopback(&format!("http://{host}")));
            let advice = "without LINEAGE_MCP_TOKEN, the proxy answers only as localhost";
            return if is_local { Ok(()) } else { Err(refusal(StatusCode::FORBIDDEN, advice)) };
        };
        let sent = text_of(headers, "authorization").and_then(|value| value.split_once(' '));
        match sent {
            Some((scheme, sent)) if scheme.eq_ignore_ascii_case("bearer") && Digest::of(sent.trim()) == token => Ok(()),
            _ => Err(refusal(StatusCode::UNAUTHORIZED, "send the proxy's token as `Authorization: Bearer TOKEN`")),
        }
    }
}

async fn admit(State(listener): State<Arc<Listener>>, request: Request, next: Next) -> Result<Response, Refusal> {
    listener.access.check(request.headers())?;
    Ok(next.run(request).await)
}

fn events(stream: Stream) -> Response {
    let events = futures_util::stream::unfold(stream, |mut stream| async move {
        let message = stream.messages.recv().await?;
        Some((Ok::<_, Infallible>(Event::default().event("message").data(message)), stream))
    });
    Sse::new(events).keep_alive(KeepAlive::default()).into_response()
}

fn read_message(headers: &HeaderMap, body: &[u8]) -> Result<Json, Refusal> {
    if !text_of(headers, "content-type").is_some_and(|kind| kind.to_lowercase().starts_with("application/json")) {
        return Err(refusal(StatusCode::UNSUPPORTED_MEDIA_TYPE, "send `Content-Type: application/json`"));
    }
    match read_json::<Json>(body) {
        Ok(message) if message.is_object() => Ok(message),
        Ok(_) => Err(refusal(StatusCode::BAD_REQUEST, "send one JSON-RPC message, and no batch")),
        Err(cause) => Err(Refusal(StatusCode::BAD_REQUEST, message::error(&Json::Null, PARSE_ERROR, &cause.message))),
    }
}

/// Whether the request names its own revision, and so has no session. Its headers must then say what it says.
fn stands_alone(headers: &HeaderMap, request: &Json) -> Result<bool, Refusal> {
    let read = members(&request.to_string()).unwrap_or_default();
    let Some(version) = version_of(&read) else { return Ok(false) };
    let mut expected = headers::of_request(&read).into_iter().chain([(headers::VERSION.to_owned(), version)]);
    match expected.find(|(name, value)| text_of(headers, name).is_some_and(|sent| sent != value)) {
        Some((name, _)) => {
            let error = message::error(&request["id"], HEADER_MISMATCH, &format!("{name} differs from the message"));
            Err(Refusal(StatusCode::BAD_REQUEST, error))
        }
        None => Ok(true),
    }
}

async fn take_message(
    State(listener): State<Arc<Listener>>,
    headers: HeaderMap,
    body: Bytes,
) -> Result<Response, Refusal> {
    let message = read_message(&headers, &body)?;
    if message.get("id").is_none() || message.get("method").is_none() {
        let session = listener.named_session(&headers)?;
        spawn_blocking(move || session.pass(&message)).await.ok();
        return Ok(StatusCode::ACCEPTED.into_response());
    }
    let id = message["id"].clone();
    let failed = |status: StatusCode, cause: lineage_ledger::error::Error| {
        Refusal(status, message::error(&id, INTERNAL_ERROR, &cause.message))
    };
    let own_session = match message["method"] == "initialize" {
        true => Some(hex::encode(random::<16>().map_err(|cause| failed(StatusCode::SERVICE_UNAVAILABLE, cause))?)),
        false => None,
    };
    let session = if own_session.is_some() || stands_alone(&headers, &message)? {
        let wanted = own_session.clone().unwrap_or(SHARED.to_owned());
        let started = spawn_blocking(move || listener.session(&wanted)).await.map_err(internal);
        started.and_then(|session| session).map_err(|cause| failed(StatusCode::SERVICE_UNAVAILABLE, cause))?
    } else {
        listener.named_session(&headers)?
    };
    let (stream, request) = session.expect_answer(message).map_err(|cause| failed(StatusCode::BAD_REQUEST, cause))?;
    // It goes on if the client hangs up, so that a call whose start is logged is also made.
    drop(spawn_blocking(move || session.pass(&request)));
    Ok((own_session.map(|id| [(headers::SESSION, id)]), events(stream)).into_response())
}

async fn open_stream(State(listener): State<Arc<Listener>>, headers: HeaderMap) -> Result<Response, Refusal> {
    if !headers.contains_key(headers::SESSION) {
        return Err(refusal(StatusCode::METHOD_NOT_ALLOWED, "only a session has a stream of its own"));
    }
    Ok(events(listener.named_session(&headers)?.standing_stream()))
}

async fn end_session(State(listener): State<Arc<Listener>>, headers: HeaderMap) -> Result<StatusCode, Refusal> {
    let session = listener.named_session(&headers)?;
    locked(&listener.sessions).retain(|_, other| !Arc::ptr_eq(other, &session));
    end_in_background(session);
    Ok(StatusCode::NO_CONTENT)
}
