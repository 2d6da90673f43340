//! One client's way to one server, with the calls on it followed.

use std::sync::{Arc, Mutex};

use lineage_intake::mcp::message::{INTERNAL_ERROR, error};
use lineage_intake::mcp::{Calls, Proxy, Step};
use lineage_ledger::error::Result;

use super::locked;
use super::upstream::{Event, Target, Upstream};

/// The client's end. Its methods are called from any thread.
pub trait Downstream: Send + Sync {
    /// Takes a line, with its end.
    fn send(&self, line: &[u8]);
    /// The server has gone.
    fn close(&self);
}

pub struct Connection {
    calls: Arc<Mutex<Calls>>,
    client: Arc<dyn Downstream>,
    pub server: Box<dyn Upstream>,
}

impl Connection {
    pub fn open(proxy: Arc<Proxy>, target: &Target, client: Arc<dyn Downstream>) -> Result<Self> {
        let calls = Arc::new(Mutex::new(Calls::new(proxy)));
        let (followed, told) = (calls.clone(), client.clone());
        let server = target.open(Arc::new(move |event| take(&followed, &*told, event)))?;
        Ok(Self { calls, client, server })
    }

    /// Takes a line from the client, with its end. It returns once the line has been sent on, or answered.
    pub fn pass(&self, line: &[u8]) {
        let step = locked(&self.calls).request(&String::from_utf8_lossy(line));
        match step {
            Step::Pass => self.server.send(line),
            Step::Send(line) => self.server.send(format!("{line}\n").as_bytes()),
            Step::Answer(answer) => self.client.send(format!("{answer}\n").as_bytes()),
            Step::Ignore => {}
        }
    }

    /// Ends the server, and then records the calls that it left open.
    pub fn stop(&self, signal: &str) {
        self.server.stop(signal);
        take(&self.calls, &*self.client, Event::Closed);
    }
}

/// If the client has gone, the answers that it will miss are still recorded.
fn take(calls: &Mutex<Calls>, client: &dyn Downstream, event: Event) {
    match event {
        Event::Line(line) => {
            let changed = locked(calls).reply(&String::from_utf8_lossy(&line));
            client.send(&changed.map_or(line, |changed| format!("{changed}\n").into_bytes()));
        }
        Event::NoAnswer { id, cause } => {
            locked(calls).lose(&id);
            let answer = error(&id, INTERNAL_ERROR, &format!("The MCP server gave no answer: {cause}"));
            client.send(format!("{answer}\n").as_bytes());
        }
        Event::Closed => {
            locked(calls).close();
            client.close();
        }
    }
}
