//! The MCP server behind the proxy.

use std::ffi::OsString;
use std::sync::Arc;

use lineage_ledger::error::{Result, bad_request};
use serde_json::Value as Json;
use ureq::http::{HeaderName, HeaderValue, Uri};

use super::child::ChildServer;
use super::remote::RemoteServer;

#[derive(Clone, clap::Args)]
pub struct Target {
    /// The address of an MCP server that speaks Streamable HTTP, in place of a command
    #[arg(long, value_name = "URL", value_parser = web_address, conflicts_with = "command")]
    url: Option<String>,
    /// A header for that server, as 'Authorization: Bearer TOKEN'; repeatable
    #[arg(long, env = "LINEAGE_MCP_HEADER", hide_env_values = true)]
    header: Vec<String>,
    /// The MCP server to start
    #[arg(last = true, required_unless_present = "url", value_name = "COMMAND")]
    command: Vec<OsString>,
}

fn web_address(text: &str) -> Result<String, &'static str> {
    let uri = text.parse::<Uri>().ok().filter(|uri| matches!(uri.scheme_str(), Some("http" | "https")));
    uri.map(|_| text.to_owned()).ok_or("expected an address such as https://tools.example.com/mcp")
}

pub enum Event {
    /// A message or a batch, with the line's end if it had one.
    Line(Vec<u8>),
    /// The request with this id will get no answer.
    NoAnswer {
        id: Json,
        cause: String,
    },
    Closed,
}

/// Called from any thread.
pub type OnEvent = Arc<dyn Fn(Event) + Send + Sync>;

pub trait Upstream: Send + Sync {
    /// Sends one line, at most once.
    fn send(&self, line: &[u8]);
    /// The client has no more to say. [`Event::Closed`] follows when the server is done.
    fn end_input(&self);
    /// Ends the server within some seconds, first by asking with `signal`, such as `TERM`.
    fn stop(&self, signal: &str);
    /// Waits for the server to end, and fails if it did.
    fn wait(&self) -> Result<()>;
}

impl Target {
    /// The error does not quote the header, which may hold a secret.
    pub fn headers(&self) -> Result<Vec<(HeaderName, HeaderValue)>> {
        let read = |header: &String| -> Option<(HeaderName, HeaderValue)> {
            let (name, value) = header.split_once(':')?;
            Some((name.trim().parse().ok()?, value.trim().parse().ok()?))
        };
        let headers: Option<Vec<_>> = self.header.iter().filter(|header| !header.is_empty()).map(read).collect();
        headers.ok_or_else(|| bad_request("write each --header as 'Name: value'"))
    }

    pub(super) fn open(&self, on_event: OnEvent) -> Result<Box<dyn Upstream>> {
        match (&self.url, self.command.split_first()) {
            (Some(url), _) => Ok(Box::new(RemoteServer::new(url, self.headers()?, on_event))),
            (None, Some((program, arguments))) => match ChildServer::start(program, arguments, on_event) {
                Ok(server) => Ok(Box::new(server)),
                Err(error) => Err(bad_request(error).at(program.display())),
            },
            (None, None) => Err(bad_request("name a command after --, or give --url")),
        }
    }
}
