//! `import proposals`: lines that are decided here, in order.

use std::io::BufRead;

use lineage_core::value::{Name, Time};
use serde::Deserialize;

use super::bodies::{Id, name};
use super::{Tally, import, json_lines, read_json};
use crate::error::{Result, bad_request, not_found};
use crate::ledger::{Appended, Batch, Ledger, Sender, Undo};

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ProposalLine {
    id: Id,
    at: Time,
    pub user: Id,
    pub role: Name,
    intent: Option<Name>,
    #[serde(default)]
    params: serde_json::Value,
    parent: Option<Id>,
    reverse: Option<Id>,
    reason: Option<String>,
    invariant: Option<Name>,
}

impl ProposalLine {
    pub fn take(self, batch: &mut Batch, domain: &str) -> Result<Appended> {
        let (effect_id, user, role, at) = (Some(self.id.0), Some(self.user.0), Some(self.role), Some(self.at));
        let sender = Sender { effect_id, user, role, at, parent: name(self.parent), ..Sender::default() };
        match (self.intent, name(self.reverse)) {
            (Some(intent), None) => batch.propose(domain, &sender, &intent, &self.params),
            (None, Some(target)) => {
                batch
                    .book(domain)?
                    .effect(&target)?
                    .ok_or_else(|| not_found(format!("there is no decision {target:?} to reverse")))?;
                batch.reverse(
                    domain,
                    &Undo { sender, target, reason: self.reason.unwrap_or_default(), invariant: self.invariant },
                )
            }
            _ => Err(bad_request("a line needs either `intent` or `reverse`")),
        }
    }
}

pub fn import_proposals(ledger: &Ledger, domain: &str, source: impl BufRead, tally: &mut Tally) -> Result<()> {
    // The parser counts lines within the one that it was given.
    let parse = |line: Vec<u8>| {
        read_json(&line).map_err(|error| bad_request(error.message.replace("at line 1 column", "at column")))
    };
    let lines = json_lines(source).map(|(number, line)| (number, line.and_then(parse)));
    import(ledger, lines, tally, |batch, line: ProposalLine| line.take(batch, domain))
}
