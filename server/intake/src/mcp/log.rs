//! Where a proxy keeps its records.

use lineage_explain::document::Options;
use lineage_ledger::Ledger;
use lineage_ledger::auth::Caller;
use lineage_ledger::error::{Result, internal};
use serde_json::Value as Json;

use super::gate;
use crate::read_value;

#[derive(Clone, Copy, Debug)]
pub enum Route {
    Note,
    Decide,
    History,
}

impl Route {
    /// Under `/api/agent/{domain}`.
    pub fn path(self) -> &'static str {
        match self {
            Self::Note => "calls",
            Self::Decide => "calls/decide",
            Self::History => "calls/history",
        }
    }
}

pub trait Log: Send + Sync {
    /// Gives the route's reply. What it wrote is durable by then.
    fn send(&self, route: Route, body: &Json) -> Result<Json>;
}

/// A domain of a log that this process has opened.
pub struct Folder {
    pub ledger: Ledger,
    pub domain: String,
}

impl Log for Folder {
    fn send(&self, route: Route, body: &Json) -> Result<Json> {
        let (ledger, domain, caller) = (&self.ledger, self.domain.as_str(), &Caller::Operator);
        let reply = match route {
            Route::Note => {
                let body = read_value(body)?;
                let record = ledger.write_alone(|batch| gate::note(batch, caller, domain, body))?;
                serde_json::to_value(ledger.read(|snapshot| Ok(gate::note_reply(snapshot, &record)))?)
            }
            Route::Decide => {
                let body = read_value(body)?;
                let gated = ledger.write_alone(|batch| gate::decide(batch, caller, domain, &body))?;
                serde_json::to_value(ledger.read(|snapshot| gated.reply(snapshot, domain, Options::default()))?)
            }
            Route::History => {
                let body = read_value(body)?;
                let page =
                    ledger.read(|snapshot| gate::history(snapshot, caller, domain, &body, Options::default()))?;
                serde_json::to_value(page)
            }
        };
        reply.map_err(internal)
    }
}
