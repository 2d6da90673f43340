//! A count of all that a reader sees, a slice at a time. It goes from the newest record back, so that it meets each
//! reversal and review before its decision.

use std::collections::BTreeSet;

use lineage_api::CountProgress;
use lineage_explain::outcomes::{Counter, Outcomes};
use lineage_explain::words::Words;

use super::{Query, View};
use crate::error::{Class, Error, Result};
use crate::ledger::{PastRows, Stored, unwatched};
use crate::store::{Order, Posting};

/// A slice ends after this many records, or this weight of them.
const SLICE: usize = 1_000;
const SLICE_WEIGHT: usize = 32 << 20;
/// A filter that leaves fewer people than this tells of each of them, so its count is logged as a read.
const CROWD: usize = 10;
/// More decisions than this are taken to be a crowd's.
const MAX_OF_FEW: usize = 2_000;

/// A count under way. It holds no snapshot.
pub struct Count {
    counter: Counter,
    past: PastRows,
    audits: bool,
    /// The entries that the reader could see, unless any could be.
    candidates: Option<BTreeSet<u64>>,
    /// The entries that a filter has matched, while they could be those of a few people.
    matched: Option<Vec<u64>>,
    size: u64,
    /// The entries before this one are still to be read.
    left: u64,
}

impl Count {
    pub fn progress(&self) -> CountProgress {
        CountProgress { done: self.size - self.left, size: self.size }
    }

    pub fn is_done(&self) -> bool {
        self.left == 0
    }

    pub fn finish(self, words: Words) -> Outcomes {
        self.counter.finish(self.size, words)
    }
}

impl View<'_> {
    /// Takes `where` and `size` from the query.
    pub fn start_count(&self, query: &Query) -> Result<Count> {
        let size = self.size_for(query)?;
        let filter = query.filter.as_ref().map(|source| self.filter(source).map(|filter| (source.clone(), filter)));
        let audits = self.sight().is_unlimited();
        Ok(Count {
            counter: Counter::new(self.book.versions, filter.transpose()?, audits),
            past: PastRows::new(self.book.versions),
            audits,
            candidates: self.candidates()?,
            matched: query.filter.is_some().then(Vec::new),
            size,
            left: size,
        })
    }

    /// The view may be of a later snapshot than the count's first.
    pub fn count_slice(&self, count: &mut Count) -> Result<()> {
        self.read_slice(count)?;
        count.matched.take_if(|matched| matched.len() > MAX_OF_FEW);
        match &count.matched {
            Some(matched) if count.is_done() => self.note_if_few(matched),
            _ => Ok(()),
        }
    }

    fn note_if_few(&self, entries: &[u64]) -> Result<()> {
        let (book, sight) = (&self.book, self.sight());
        let mut people = BTreeSet::new();
        for entry in entries {
            let Some(Stored { record, .. }) = book.stored(*entry)? else { continue };
            people.extend(book.people_in(&record, &unwatched(|| sight.shown_parts(&record))));
            if people.len() >= CROWD {
                return Ok(());
            }
        }
        for entry in entries {
            let Some(Stored { record, .. }) = book.stored(*entry)? else { continue };
            book.note_record(&record, &unwatched(|| sight.shown_parts(&record)));
        }
        Ok(())
    }

    fn read_slice(&self, count: &mut Count) -> Result<()> {
        let (book, sight) = (&self.book, self.sight());
        if sight.is_unlimited() != count.audits {
            return Err(Class::Conflict.because("what this role sees changed during the count; ask again"));
        }
        let entries = match &count.candidates {
            Some(entries) => entries.range(..count.left).rev().take(SLICE).copied().collect(),
            None => book.snapshot.db.posted_within(Posting::Listed(&book.name), 0..count.left, Order::Newest, SLICE)?,
        };
        let budget = book.long_budget();
        let mut weight = 0;
        for entry in &entries {
            if weight > SLICE_WEIGHT {
                return Ok(());
            }
            count.left = *entry;
            let Some(stored) = book.stored(*entry)? else { continue };
            weight += stored.weight();
            if stored.record.kind().is_listed() && sight.sees(&stored.record) {
                let shown = unwatched(|| sight.masked(&stored.record));
                count.counter.note(shown.verified());
                let counted = budget.run(|| count.counter.count(&shown, &mut |row| count.past.at(book, row, *entry)));
                let is_counted = counted.map_err(|out| Error::from(out).at("the count"))?;
                if let Some(matched) = count.matched.as_mut().filter(|_| is_counted) {
                    matched.push(*entry);
                }
            }
        }
        if entries.len() < SLICE {
            count.left = 0;
        }
        Ok(())
    }
}
