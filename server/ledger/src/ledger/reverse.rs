//! Reversals. The replay runs outside the write lock, and is checked again under it.

use lineage_proof::log::Kind;
use lineage_proof::record::Record;
use lineage_proof::value::{Name, Set, Time, Value};
use lineage_proof::verify::Verified;
use lineage_rules::engine::{Key, Side};
use lineage_rules::language::suggest;
use lineage_rules::whatif::{Reversal, ReversalRequest};

use super::{Appended, Batch, Book, Ledger, Sender, now, random};
use crate::error::{Result, bad_request};
use crate::store::{Order, Posting};

/// After this many replays were overtaken by other writers, the next runs under the lock. It is known to be within the limit.
const ATTEMPTS: usize = 3;

#[derive(Clone, Debug)]
pub struct Undo {
    pub sender: Sender,
    pub target: Name,
    pub reason: String,
    pub invariant: Option<Name>,
}

impl Book<'_> {
    fn reversal(&self, undo: &Undo, size: u64, now: Time) -> Result<Reversal> {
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
        self.settle(size, |held| held.reverse(domain, &request))
    }

    /// What a reversal would be. It is sealed so that it can be shown, and is never stored.
    pub fn rehearse(&self, undo: &Undo) -> Result<Verified<Record>> {
        let size = self.snapshot.checkpoint.size;
        Ok(Verified::seal(self.reversal(undo, size, now())?.draft, size, random()?, now()).0)
    }

    /// Whether nothing that a reversal rests on has been written from entry `since` on.
    fn is_unmoved(&self, reversal: &Reversal, since: u64, size: u64) -> Result<bool> {
        let db = self.snapshot.db;
        let rewrites = |kind| matches!(kind, Kind::Domain | Kind::Reversal | Kind::Erasure);
        if db
            .leaves(since..size)?
            .iter()
            .any(|leaf| leaf.domain == self.name && leaf.known_kind().is_some_and(rewrites))
        {
            return Ok(false);
        }
        for (side, key) in reversal.footing.iter().filter(|_| since < size) {
            if !db.posted_within(Posting::Need(&self.name, *side, key), since..size, Order::Oldest, 1)?.is_empty() {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

impl Batch<'_> {
    pub fn reverse(&mut self, domain: &str, undo: &Undo) -> Result<Appended> {
        let reversal = self.book(domain)?.reversal(undo, self.size(), self.now)?;
        self.append_reversal(undo, reversal)
    }

    fn append_reversal(&mut self, undo: &Undo, reversal: Reversal) -> Result<Appended> {
        let appended =
            self.append_once(&undo.sender, reversal.draft, Set::from_iter([Key::Effect(undo.target.clone())]))?;
        let (domain, index) = (&appended.record.envelope.domain, appended.record.index);
        for key in reversal.shaken.iter().filter(|_| !appended.repeated) {
            self.db.post(Posting::Need(domain, Side::Writers, key), index)?;
        }
        Ok(appended)
    }
}

impl Ledger {
    pub fn reverse(&self, domain: &str, undo: &Undo) -> Result<Appended> {
        for _ in 0..ATTEMPTS {
            let (since, reversal) = self.read(|snapshot| {
                let size = snapshot.checkpoint.size;
                Ok((size, snapshot.book(domain)?.reversal(undo, size, now())?))
            })?;
            let (domain, undo) = (domain.to_owned(), undo.clone());
            let appended = self.write(move |batch| {
                let is_unmoved = batch.book(&domain)?.is_unmoved(&reversal, since, batch.size())?;
                is_unmoved.then(|| batch.append_reversal(&undo, reversal)).transpose()
            })?;
            if let Some(appended) = appended {
                return Ok(appended);
            }
        }
        self.write_alone(|batch| batch.reverse(domain, undo))
    }
}
