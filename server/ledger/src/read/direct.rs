//! The routes that an audit uses, answered from a store with no server between.

use lineage_api::{NeedsBody, to_json};
use lineage_audit::{Reply, Transport};

use super::{Query, View, session, tlog};
use crate::auth::{ActingAs, Caller};
use crate::error::{Class, Result, bad_request, not_found};
use crate::ledger::{Ledger, Snapshot};

/// Reads as the operator.
#[derive(Clone, Copy)]
pub struct Direct<'a>(pub &'a Ledger);

fn answer(snapshot: &Snapshot, path: &str, body: Option<String>) -> Result<Vec<u8>> {
    let (path, query) = path.split_once('?').unwrap_or((path, ""));
    let query = Query::parse(query)?;
    let view = |domain| View::open(snapshot, &Caller::Operator, domain, &ActingAs::default());
    match path.splitn(5, '/').collect::<Vec<_>>()[1..] {
        ["api", "session"] => Ok(to_json(&session(snapshot, &Caller::Operator)).into()),
        ["api", "sealed", domain, "range"] => Ok(view(domain)?.range(&query)?.to_bytes()),
        ["api", "sealed", domain, "needs"] => {
            let needs: NeedsBody = serde_json::from_str(&body.unwrap_or_default()).map_err(bad_request)?;
            Ok(view(domain)?.needs(&needs, &query)?.to_bytes())
        }
        _ => tlog::tile(snapshot, path.strip_prefix("/tlog/tile/").ok_or_else(|| not_found("route not found"))?),
    }
}

impl Transport for Direct<'_> {
    async fn send(&self, path: &str, body: Option<String>) -> Result<Reply, String> {
        let answered = match path {
            "/tlog/checkpoint" => self.0.stored_note().map(String::into_bytes),
            _ => self.0.read(|snapshot| answer(snapshot, path, body)),
        };
        match answered {
            Ok(body) => Ok(Reply { status: 200, body }),
            Err(error) if matches!(error.class, Class::Damaged(_)) => {
                Ok(Reply { status: error.class.status(), body: error.envelope().to_string().into() })
            }
            Err(error) => Err(error.message),
        }
    }
}
