//! Reversals. The replay runs outside the write lock, and is checked again under it.

use std::ops::Range;

use lineage_proof::log::Kind;
use lineage_proof::record::Record;
use lineage_proof::value::{Name, Set, Time, Value};
use lineage_proof::verify::Verified;
use lineage_rules::engine::{Key, Side};
use lineage_rules::language::suggest;
use lineage_rules::whatif::{DecidedReversal, ReversalRequest};

use super::deferral::Deferred;
use super::{Appended, Batch, Book, Ledger, LongWrite, Sender, now, random};
use crate::error::{Result, bad_request};
use crate::store::{Order, Posting};

#[derive(Clone, Debug)]
pub struct Undo {
    pub sender: Sender,
    pub target: Name,
    pub reason: String,
    pub invariant: Option<Name>,
}

pub struct Reversing {
    domain: Name,
    pub(super) undo: Undo,
}

impl Book<'_> {
    fn reversal(&self, undo: &Undo, size: u64, now: Time) -> Result<DecidedReversal> {
        let (domain, invariant) = (self.domain(), undo.invariant.clone());
        let known = || domain.invariants.iter().map(|invariant| invariant.name.as_str());
        if let Some(unknown) = invariant.as_ref().filter(|name| known().all(|known| known != *name)) {
            let suggestion = suggest(unknown, known()).unwrap_or("it has none".into());
            return Err(bad_request(format!("{} has no invariant {unknown:?} ({suggestion})", self.name)));
        }
        if undo.reason.trim().is_empty() {
            return Err(bad_request("a reversal needs a `reason`"));
        }
        let reason =
            Value::from_json(&undo.reason.as_str().into(), &lineage_proof::value::Type::Text).map_err(bad_request)?;
        let request =
            ReversalRequest { origin: undo.sender.origin(size, now)?, target: undo.target.clone(), reason, invariant };
        self.snapshot.holding(|| self.settle_reversal(size, domain, &request, |_| {}))
    }

    /// What a reversal would be. It is sealed so that it can be shown, and is never stored.
    pub fn rehearse(&self, undo: &Undo) -> Result<Verified<Record>> {
        let size = self.snapshot.checkpoint.size;
        Ok(Verified::seal(self.reversal(undo, size, now())?.draft, size, random()?, now()).0)
    }
}

impl Batch<'_> {
    pub fn reverse(&mut self, domain: &str, undo: &Undo) -> Result<Appended> {
        match self.briefly(|| self.book(domain)?.reversal(undo, self.size(), self.now))? {
            Some(reversal) => self.append_reversal(undo, reversal),
            None => Err(self.put_off(Deferred::Reversal(Reversing { domain: domain.into(), undo: undo.clone() }))),
        }
    }

    fn append_reversal(&mut self, undo: &Undo, reversal: DecidedReversal) -> Result<Appended> {
        let appended =
            self.append_once(&undo.sender, reversal.draft, Set::from_iter([Key::Effect(undo.target.clone())]))?;
        let (domain, index) = (&appended.record.envelope.domain, appended.record.index);
        for key in reversal.shaken.iter().filter(|_| !appended.repeated) {
            self.db.post(Posting::Need(domain, Side::Writers, key), index)?;
        }
        Ok(appended)
    }
}

impl LongWrite for Reversing {
    type Plan = DecidedReversal;
    type Outcome = Appended;

    fn domain(&self) -> &str {
        &self.domain
    }

    fn plan(&self, book: &Book, size: u64, now: Time) -> Result<DecidedReversal> {
        book.reversal(&self.undo, size, now)
    }

    /// It does unless something that it rests on was written.
    fn still_holds(&self, book: &Book, reversal: &DecidedReversal, written: Range<u64>) -> Result<bool> {
        let rewrites = |kind| matches!(kind, Kind::Domain | Kind::Reversal | Kind::Erasure);
        if book.has_leaf(written.clone(), |leaf| leaf.known_kind().is_some_and(rewrites))? {
            return Ok(false);
        }
        for (side, key) in &reversal.footing {
            let posting = Posting::Need(&book.name, *side, key);
            if !book.snapshot.db.posted_within(posting, written.clone(), Order::Oldest, 1)?.is_empty() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn apply(&self, batch: &mut Batch, reversal: DecidedReversal) -> Result<Appended> {
        batch.append_reversal(&self.undo, reversal)
    }
}

impl Ledger {
    pub fn reverse(&self, domain: &str, undo: &Undo) -> Result<Appended> {
        self.write_long(Reversing { domain: domain.into(), undo: undo.clone() })
    }
}
