//! `mcp`.

use std::net::TcpListener;
use std::sync::Arc;

use axum::http::{HeaderValue, Uri};
use lineage_api::ErrorReply;
use lineage_audit::{Transport, escape};
use lineage_intake::mcp::{Folder, Log, McpSettings, Proxy, Route};
use lineage_ledger::error::{Class, Result, bad_request, internal};
use lineage_proof::log::Digest;
use serde_json::Value as Json;

use super::client::Server;
use super::import::open_with;
use super::output::say;
use super::place::{Data, Remote};
use crate::http::{self, Limits};
use crate::mcp::listener::{Access, Listener, PATH};
use crate::mcp::{Target, stdio};

#[derive(clap::Args)]
pub struct Args {
    /// The domain that keeps the calls. With --addr, they go to that server and not to --data
    #[arg(long)]
    domain: String,
    #[command(flatten)]
    settings: McpSettings,
    /// Serve clients by Streamable HTTP, and not on stdio. If LINEAGE_MCP_TOKEN is set, they must send it
    #[arg(long, value_name = "ADDR", num_args = 0..=1, default_missing_value = "127.0.0.1:7646")]
    listen: Option<String>,
    /// A web page that may call it there, such as https://chat.example.com; repeatable
    #[arg(long, value_name = "ORIGIN", requires = "listen", value_parser = origin)]
    allow_origin: Vec<HeaderValue>,
    #[command(flatten)]
    data: Data,
    #[command(flatten)]
    target: Target,
}

fn origin(text: &str) -> Result<HeaderValue, &'static str> {
    let text = text.trim_end_matches('/').to_lowercase();
    let written = |uri: Uri| Some(format!("{}://{}", uri.scheme_str()?, uri.authority()?));
    let is_origin = text.parse().ok().and_then(written).is_some_and(|origin| origin == text) && !text.contains('*');
    text.parse().ok().filter(|_| is_origin).ok_or("expected an origin such as https://chat.example.com")
}

/// A domain on a Lineage server.
struct RemoteLog {
    server: Server,
    /// The domain's routes are under this.
    base: String,
}

impl Log for RemoteLog {
    fn send(&self, route: Route, body: &Json) -> Result<Json> {
        let path = format!("{}/{}", self.base, route.path());
        let sent = pollster::block_on(Transport::send(&self.server, &path, Some(body.to_string())));
        let reply = sent.map_err(|cause| Class::Unavailable.because(cause))?;
        if reply.status == 200 {
            return serde_json::from_slice(&reply.body).map_err(internal);
        }
        match serde_json::from_slice::<ErrorReply>(&reply.body) {
            Ok(refusal) if reply.status < 500 => Err(bad_request(refusal.error.message)),
            Ok(failure) => Err(Class::Unavailable.because(failure.error.message)),
            Err(_) => Err(Class::Unavailable.because(format!("{path} answered with the status {}", reply.status))),
        }
    }
}

impl Args {
    pub fn run(self, remote: &Remote) -> Result<()> {
        self.target.headers()?;
        let log: Box<dyn Log> = if remote.addr.is_some() {
            let log = RemoteLog { server: remote.server(), base: format!("/api/agent/{}", escape(&self.domain)) };
            // An empty array records nothing, and finds a wrong address or token before the first call does.
            log.server.call(&format!("{}/record", log.base), Some("[]".into()))?;
            Box::new(log)
        } else {
            Box::new(Folder { ledger: open_with(&self.data, &self.domain)?, domain: self.domain })
        };
        let proxy = Arc::new(Proxy::new(self.settings, log)?);
        match self.listen {
            Some(address) => listen(proxy, self.target, &address, self.allow_origin),
            None => stdio::run(proxy, &self.target),
        }
    }
}

fn listen(proxy: Arc<Proxy>, target: Target, address: &str, origins: Vec<HeaderValue>) -> Result<()> {
    // It has no flag, since other users of the machine can read a command line.
    let token = std::env::var("LINEAGE_MCP_TOKEN").ok().filter(|token| !token.trim().is_empty());
    let address = address.parse::<u16>().map_or(address.to_owned(), |port| format!("127.0.0.1:{port}"));
    let unusable =
        |cause: std::io::Error| Class::Startup.because(format!("cannot listen on {address}: {cause}; see --listen"));
    let places: Vec<_> = std::net::ToSocketAddrs::to_socket_addrs(address.as_str()).map_err(unusable)?.collect();
    if token.is_none() && places.iter().any(|place| !place.ip().is_loopback()) {
        let advice = "set LINEAGE_MCP_TOKEN to a secret that clients must send";
        return Err(Class::Startup.because(format!("anyone who reaches {address} could call the tools; {advice}")));
    }
    let socket = TcpListener::bind(&places[..]).map_err(unusable)?;
    let url = format!("http://{}{PATH}", socket.local_addr()?);
    let listener = Listener::new(proxy, target, Access { token: token.map(|token| Digest::of(token.trim())), origins });
    let served = http::listen(socket, listener.router(), Limits::FIXED, || say(format!("Lineage is at {url}")));
    listener.stop();
    served
}
