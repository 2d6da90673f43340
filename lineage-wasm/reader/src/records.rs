//! The claims about a page's records that need no rule.

use lineage_proof::log::{Checkpoint, Digest};
use lineage_proof::record::Record;
use lineage_proof::value::{Name, RowKey};
use lineage_proof::verify::{
    Claim, Claims, Entitlement, Extension, Fault, KeySource, Masked, Passed, Swept, Verified, check_alone, check_chain,
    check_unlinked,
};
use serde_json::Value as Json;

/// A row's lineage, one decision, or a listing.
#[derive(Clone, Copy)]
pub struct Records<'a> {
    /// With one, the items are its newest records. Otherwise nothing is claimed of what lies between them.
    pub subject: Option<&'a RowKey>,
    /// In log order.
    pub items: &'a [Masked],
    /// Those that came to explain the items.
    pub related: &'a [Masked],
}

pub fn counted(count: usize) -> String {
    if count == 1 { "1 record".into() } else { format!("{count} records") }
}

pub fn unknown_entry(entry: u64) -> Claims {
    Claims::unchecked(&format!("Entry {entry} is of a kind or version that this reader does not know."))
}

impl<'a> Records<'a> {
    pub(crate) fn all(self) -> impl Iterator<Item = &'a Verified<Record>> {
        self.items.iter().chain(self.related).map(Masked::verified)
    }

    pub fn claim_intact(self, intact: Passed, claims: &mut Claims) {
        claims.hold(intact, format!("The bytes of {} match the hashes.", counted(self.items.len())));
    }

    /// `definition` is that of the newest domain version, which is entry `rules`.
    pub fn claim_complete(
        self,
        definition: &Json,
        rules: u64,
        role: &Name,
        claims: &mut Claims,
    ) -> Result<Entitlement, Fault> {
        let entitlement = Entitlement::read(definition, role, self.subject)
            .ok_or(Claim::Complete.fails(None, "the reader's role is not in the domain"))?;
        let role = if role == lineage_proof::verify::OPERATOR { "operator" } else { role };
        claims.hold(
            entitlement.check(self.all())?,
            format!(
                "The role {role} was sent every part that it is owed by the rules of entry {rules}. That those are in \
                 force is the server's word. That {role} is your role is the server's word."
            ),
        );
        Ok(entitlement)
    }

    /// Gives the entry before the first one held, which there may be only if `has_more` pages.
    pub fn claim_no_gaps(self, has_more: bool, claims: &mut Claims) -> Result<Option<u64>, Fault> {
        let Some(key) = self.subject else {
            let reason = "Which decisions a list holds is the server's word. Open a row to check its links.";
            claims.leave(Claim::NoGaps, reason);
            return Ok(None);
        };
        let chain = check_chain(key, self.items.iter().map(Masked::verified))?;
        if let Some(missing) = chain.earlier.filter(|_| !has_more) {
            return Err(Claim::NoGaps.fails(missing, format!("it belongs to {key}, but was not sent")));
        }
        let reach = if chain.earlier.is_some() { "newest " } else { "" };
        let count = counted(self.items.len());
        let last = self.items.last().map_or(0, |newest| newest.index);
        let reason = format!("The links between the {reach}{count} of {key} are unbroken, up to entry {last}.");
        claims.hold(chain.passed, reason);
        Ok(chain.earlier)
    }

    /// For one decision whose row could not be opened. `why` says what stood in the way.
    pub fn stand_alone(self, why: &str, claims: &mut Claims) {
        if !claims.holds(Claim::Intact) {
            return;
        }
        let history: Vec<_> = self.items.iter().map(|item| item.verified().clone()).collect();
        if let Some(passed) = check_unlinked(&history) {
            claims.hold(passed, "It joins no row, so it has no link to break.");
        } else if let Some(alone) = check_alone(&history).filter(|_| history.len() == 1) {
            claims.excuse_links(alone, format!("{why}, so no link was checked."));
        }
    }

    /// A receipt that the reader holds shows a dropped last record, which no link can.
    pub fn check_receipt(self, record: Digest) -> Result<(), Fault> {
        if self.items.iter().any(|item| item.digest == record) {
            return Ok(());
        }
        Err(Claim::NoGaps.fails(None, format!("the record {record}, for which you hold a receipt, was not sent")))
    }
}

/// The claims that a sweep of `records` records proves, or what can be said if it did not get to its end.
pub fn swept_claims(
    swept: &Swept,
    records: u64,
    checkpoint: &Checkpoint,
    key: KeySource,
    extends: Option<Extension>,
) -> Claims {
    let (intact, logged, no_gaps, complete) = match *swept {
        Swept::Whole { intact, logged, no_gaps, complete, .. } => (intact, logged, no_gaps, complete),
        Swept::Empty => return Claims::unchecked("The log holds no record of this domain."),
        Swept::Unknown(entry) => {
            let reason =
                format!("Entry {entry} or one after it is of a kind or version that this reader does not know.");
            return Claims::unchecked(&reason);
        }
    };
    let mut claims = Claims::of_checkpoint(logged, checkpoint.size, key, extends);
    claims.hold(intact, format!("The bytes of {} match the hashes.", counted(records as usize)));
    claims.hold(no_gaps, "Every entry whose leaf names this domain was sent, and every link was computed again.");
    claims.hold(complete, "Every part was sent, or is named by a logged erasure.");
    claims
}
