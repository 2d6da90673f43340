//! When a link stops working. One of the default length outlasts the cases that it reaches.

use std::collections::BTreeSet;

use lineage_proof::log::{Digest, Kind};
use lineage_proof::record::Record;
use lineage_proof::value::{Name, Time};
use lineage_rules::access::Confinement;
use lineage_rules::engine::{Key, Side};
use lineage_rules::review::Case;

use crate::auth::Terms;
use crate::error::Result;
use crate::ledger::{Book, Snapshot, now};
use crate::store::{Order, Posting};

const DAY: i64 = 86_400;
/// How long a person has to read a reviewer's answer.
const TIME_TO_READ: i64 = 30 * DAY;
/// How many of a row's or a person's newest records are searched for cases.
const SEARCHED: usize = 200;

impl Terms {
    /// As things stand. An appeal, or a late answer, moves it on.
    pub fn end(&self, snapshot: &Snapshot) -> Result<Option<Time>> {
        let (Some(expires), [domain], true) = (self.expires, &self.domains[..], self.outlasts_cases) else {
            return Ok(self.expires);
        };
        let (book, mut end) = (snapshot.book(domain)?, expires.seconds());
        for effect_id in self.cases(&book)? {
            let held = book.load(book.concerning(&effect_id)?)?;
            let records: Vec<&Record> = held.iter().map(|stored| &*stored.record).collect();
            end = end.max(end_for_case(&book, &effect_id, &records, expires.seconds()));
        }
        Ok(if end == expires.seconds() { Some(expires) } else { Time::new(end, 0) })
    }

    /// Most requests come before `expires`, and need no search.
    pub fn has_ended(&self, snapshot: &Snapshot) -> Result<bool> {
        Ok(self.has_expired() && self.end(snapshot)?.is_some_and(|end| end <= now()))
    }

    /// For a listing: with its present end as `expires`. It is not to be saved.
    pub fn into_present(self, snapshot: &Snapshot) -> Result<Self> {
        Ok(Self { expires: self.end(snapshot)?, ..self })
    }

    /// Whether `token` was issued for `domain`, whatever has become of it.
    pub fn once_covered(snapshot: &Snapshot, token: &str, domain: &str) -> Result<bool> {
        let terms = Self::stored(snapshot, Digest::of(token.to_ascii_lowercase()))?;
        Ok(terms.is_some_and(|terms| terms.domains.iter().any(|covered| covered == domain)))
    }

    /// The decisions within its reach that may have a case.
    fn cases(&self, book: &Book) -> Result<BTreeSet<Name>> {
        let row;
        let posting = match &self.within {
            Some(Confinement::Decision(effect_id)) => return Ok(BTreeSet::from([effect_id.clone()])),
            Some(Confinement::Row(key)) => {
                row = Key::Row(key.clone());
                Posting::Need(&book.name, Side::Writers, &row)
            }
            None => Posting::Own(&book.name, &self.user),
        };
        let mut cases = BTreeSet::new();
        for entry in book.snapshot.db.walk(posting, 0..book.snapshot.checkpoint.size, Order::Newest).take(SEARCHED) {
            cases.extend(book.stored(entry?)?.and_then(|stored| Case::moved_by(&stored.record)));
        }
        Ok(cases)
    }
}

/// In seconds, as is `end`. A round of review that began after the link had ended does not revive it.
fn end_for_case(book: &Book, effect_id: &Name, records: &[&Record], mut end: i64) -> i64 {
    let mut is_waiting = false;
    let opens_or_settles = |record: &Record| !matches!(record.kind(), Kind::Message | Kind::Assignment);
    let steps = records.iter().filter(|record| Case::moved_by(record).as_ref() == Some(effect_id));
    for record in steps.filter(|record| opens_or_settles(record)) {
        let logged = record.envelope.logged.seconds();
        if !is_waiting && logged > end {
            return end;
        }
        is_waiting = record.kind() != Kind::Review;
        if !is_waiting {
            end = end.max(logged + TIME_TO_READ);
        }
    }
    let decision = records.iter().find(|record| is_waiting && record.effect_id() == *effect_id);
    match decision.and_then(|decision| Case::new(decision, records.iter().copied()).due(book.versions)) {
        Some(due) => end.max((due.number() * DAY).max(now().seconds()) + TIME_TO_READ),
        None => end,
    }
}
