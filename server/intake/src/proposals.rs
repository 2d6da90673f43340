//! `import proposals`: lines that are decided here, in order.

use std::io::Read;

use lineage_ledger::error::{Result, bad_request, not_found};
use lineage_ledger::{Appended, Batch, Ledger, Sender, Undo};
use lineage_proof::value::{Name, Time, Type};
use serde::Deserialize;

use super::bodies::{Id, name};
use super::import::is_rounded;
use super::lines::json_lines;
use super::{Import, Importable, Tally, text};

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ProposalLine {
    id: Id,
    /// Only a mapped row may lack it, and is then decided now.
    at: Option<Time>,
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

impl Importable for ProposalLine {
    fn bytes(&self) -> usize {
        self.params.bytes() + self.reason.as_ref().map_or(0, String::len)
    }
}

impl ProposalLine {
    /// Whether a parameter that is declared as a number has more places than one holds.
    fn loses_digits(&self, batch: &Batch, domain: &str) -> Result<bool> {
        for (name, _) in self.params.as_object().into_iter().flatten().filter(|(_, value)| is_rounded(value)) {
            let book = batch.book(domain)?;
            let intent = self.intent.as_ref().and_then(|intent| book.domain().intent(intent));
            if intent.and_then(|intent| intent.param(name)).is_some_and(|param| param.field.kind == Type::Number) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub fn take(self, batch: &mut Batch, domain: &str) -> Result<Appended> {
        let (effect_id, user, role, at) = (Some(self.id.0), Some(self.user.0), Some(self.role), self.at);
        let is_mixed = match self.reverse {
            Some(_) => self.parent.is_some() || !self.params.is_null(),
            None => self.reason.is_some() || self.invariant.is_some(),
        };
        if is_mixed {
            return Err(bad_request(
                "`params` and `parent` go with `intent`; `reason` and `invariant` go with `reverse`",
            ));
        }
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

pub fn import_proposals(ledger: &Ledger, domain: &str, source: impl Read, tally: &mut Tally) -> Result<()> {
    let mut rounded = 0;
    let lines = json_lines(text::decoded(source, None));
    let outcome = Import::new(ledger).run(lines, tally, |batch, line: ProposalLine| {
        line.at.ok_or_else(|| bad_request("missing field `at`"))?;
        rounded += u64::from(line.loses_digits(batch, domain)?);
        line.take(batch, domain)
    });
    tally.rounded += rounded;
    outcome
}
