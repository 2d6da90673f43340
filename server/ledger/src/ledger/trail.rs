//! The postings that an erasure follows.

use lineage_proof::record::Record;
use lineage_proof::value::{Name, RowKey};
use lineage_proof::verify::Verified;
use lineage_rules::engine::{Key, Side};
use lineage_rules::erasure::Trail;

use super::Book;
use crate::store::Posting;

impl Book<'_> {
    fn entries_under(&self, postings: &[Posting]) -> Vec<u64> {
        postings.iter().flat_map(|posting| self.snapshot.or_note(self.snapshot.db.posted(*posting))).collect()
    }
}

/// Unlike a what-if, an erasure has no limit on the records that it reads: it must never be refused for its size.
impl Trail for Book<'_> {
    fn record(&self, entry: u64) -> Option<Verified<Record>> {
        self.snapshot.or_note(self.stored(entry)).map(|stored| stored.record)
    }

    fn posted(&self, side: Side, key: &Key) -> Vec<u64> {
        let posting = |side| Posting::Need(&self.name, side, key);
        match (side, key) {
            (Side::Readers, Key::Row(_)) => self.entries_under(&[posting(Side::Writers), posting(Side::Readers)]),
            _ => self.entries_under(&[posting(side)]),
        }
    }

    fn naming(&self, user: &Name) -> Vec<u64> {
        let domain = &self.name;
        self.entries_under(&[Posting::Own(domain, user), Posting::Owner(domain, user), Posting::Intended(domain, user)])
    }

    fn attempting(&self, group: &Key) -> Vec<u64> {
        self.entries_under(&[Posting::Attempted(&self.name, group)])
    }

    fn turned_away(&self, row: &RowKey) -> Vec<u64> {
        self.entries_under(&[Posting::TurnedAway(&self.name, row)])
    }
}
