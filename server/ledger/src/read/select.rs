//! Which records answer a query.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use lineage_audit::spellings;
use lineage_explain::document::sample_rank;
use lineage_proof::log::Kind;
use lineage_proof::record::Disclosed;
use lineage_proof::value::RowKey;
use lineage_rules::access::Sight;
use lineage_rules::engine::Key;

use super::{Query, View};
use crate::error::{Class, Result, bad_request, forbidden, not_found};
use crate::ledger::Stored;
use crate::store::{Order, Posting};

/// The most that the records of a page weigh, unless one alone does: about 4 MiB of text.
pub(super) const PAGE_WEIGHT: usize = 8 << 20;
/// A sample has no pages, so it is refused past this.
const SAMPLE_WEIGHT: usize = 32 << 20;

pub(super) type Records<'a> = Box<dyn Iterator<Item = Result<Stored>> + 'a>;

/// Records that the reader sees, with all their parts.
pub struct Selection {
    pub subject: Option<RowKey>,
    /// In log order.
    pub items: Vec<Stored>,
    /// What reversed, appealed against, reviewed or erased them.
    pub related: Vec<Stored>,
    pub next: Option<u64>,
    /// How many entries were in reach.
    pub size: u64,
}

impl View<'_> {
    /// The row that an id names, if the reader sees it.
    pub fn row(&self, row: &RowKey) -> Result<RowKey> {
        spellings(row).into_iter().find(|row| self.sight().sees_row(row)).ok_or_else(|| not_found("row not found"))
    }

    /// How many entries are in reach.
    pub(super) fn size_for(&self, query: &Query) -> Result<u64> {
        let newest = self.book.snapshot.checkpoint.size;
        let size = query.size.unwrap_or(newest);
        if size > newest {
            return Err(bad_request(format!("`size` is {size}, but the log has {newest} entries")));
        }
        Ok(size)
    }

    /// One page.
    pub fn select(&self, query: &Query) -> Result<Selection> {
        self.select_up_to(query, PAGE_WEIGHT)
    }

    /// It ends at the query's `limit`, or before its records weigh more than `weight`.
    pub(super) fn select_up_to(&self, query: &Query, weight: usize) -> Result<Selection> {
        query.check()?;
        let sight = self.sight();
        if query.attempts && !sight.is_unlimited() {
            return Err(forbidden("only an auditor may ask for `attempts`"));
        }
        let size = self.size_for(query)?;
        let range = match (query.after.filter(|_| query.sample.is_none()), query.order) {
            (None, _) => 0..size,
            (Some(after), Order::Oldest) => after.saturating_add(1)..size,
            (Some(after), Order::Newest) => 0..after.min(size),
        };
        let subject = query.row.as_ref().map(|row| self.row(row)).transpose()?;
        let key = subject.clone().map(Key::Row);
        let records: Records = match (&key, &query.effect_id) {
            (Some(Key::Row(row)), _) if query.attempts => self.with_attempts(row, range, query.order)?,
            (Some(key), _) => Box::new(self.book.lineage(key, range, query.order)),
            (None, Some(effect_id)) => {
                let found = Some(self.decision(effect_id)?).filter(|stored| stored.record.index < size);
                Box::new(std::iter::once(found.ok_or_else(|| not_found("decision not found"))))
            }
            (None, None) => self.listed(&sight, query, range)?,
        };
        let records = match &query.filter {
            Some(source) => self.filtered(records, &sight, source, size)?,
            None => records,
        };
        let (mut items, next) = match &query.sample {
            None => Self::page(records, query.limit, weight)?,
            Some((count, seed)) => (self.sample(records, *count, seed, weight.max(SAMPLE_WEIGHT))?, None),
        };
        items.sort_by_key(|stored| stored.record.index);
        Ok(Selection { subject, related: self.related(&items, &sight, size)?, items, next, size })
    }

    /// Those of `entries` within `range`, in `order`.
    fn among(&self, entries: BTreeSet<u64>, range: Range<u64>, order: Order) -> Records<'_> {
        let mut entries: Vec<_> = entries.into_iter().filter(|entry| range.contains(entry)).collect();
        if order == Order::Newest {
            entries.reverse();
        }
        Box::new(entries.into_iter().filter_map(|entry| self.book.stored(entry).transpose()))
    }

    fn with_attempts<'b>(&'b self, row: &'b RowKey, range: Range<u64>, order: Order) -> Result<Records<'b>> {
        let (db, name) = (self.book.snapshot.db, &self.book.name);
        let lineage = db.posted(Posting::Need(name, lineage_rules::engine::Side::Writers, &Key::Row(row.clone())))?;
        let entries = lineage.into_iter().chain(db.posted(Posting::TurnedAway(name, row))?).collect();
        let names_it = |stored: &Stored| {
            stored.record.parts.iter().any(|part| part.label.tag.is_identity() && part.row().as_ref() == Some(row))
        };
        Ok(Box::new(self.among(entries, range, order).filter(move |stored| stored.as_ref().map_or(true, names_it))))
    }

    fn listed<'b>(&'b self, sight: &'b Sight, query: &Query, range: Range<u64>) -> Result<Records<'b>> {
        let order = query.order;
        let candidates = match &query.person {
            Some(user) => Some(self.person(user)?.entries),
            None => self.candidates()?,
        };
        let records: Records = match candidates {
            Some(entries) => self.among(entries, range, order),
            None => {
                let entries = self.entries_to_test(query, range)?;
                Box::new(entries.filter_map(|entry| entry.and_then(|entry| self.book.stored(entry)).transpose()))
            }
        };
        let is_listed = |stored: &Stored| stored.record.kind().is_listed() && sight.sees(&stored.record);
        Ok(Box::new(records.filter(move |stored| stored.as_ref().map_or(true, is_listed))))
    }

    /// The first records, at least one, and the entry after which more follow.
    fn page(records: Records, limit: usize, most_weight: usize) -> Result<(Vec<Stored>, Option<u64>)> {
        let mut items: Vec<Stored> = Vec::new();
        let mut weight = 0;
        for stored in records {
            let stored = stored?;
            weight += stored.weight();
            if items.len() == limit || (weight > most_weight && !items.is_empty()) {
                let next = items.last().map(|last| last.record.index);
                return Ok((items, next));
            }
            items.push(stored);
        }
        Ok((items, None))
    }

    fn sample(&self, records: Records, count: usize, seed: &str, most_weight: usize) -> Result<Vec<Stored>> {
        let mut drawn = BTreeMap::new();
        for stored in records {
            let stored = stored?;
            drawn.insert(sample_rank(seed, stored.record.digest), (stored.record.index, stored.weight()));
            if drawn.len() > count {
                drawn.pop_last();
            }
        }
        if drawn.values().map(|(_, weight)| weight).sum::<usize>() > most_weight {
            let limit = format!("a sample holds at most {} MiB of records; ask for fewer", most_weight >> 20);
            return Err(Class::TooMuchWork.because(limit));
        }
        self.book.load(drawn.into_values().map(|(entry, _)| entry))
    }

    /// An erasure is included whatever `size` is, since the parts that it names are gone.
    pub fn related(&self, items: &[Stored], sight: &Sight, size: u64) -> Result<Vec<Stored>> {
        let own: BTreeSet<_> = items.iter().map(|stored| stored.record.index).collect();
        let mut related = self.about(items.iter(), &own, sight, size)?;
        // A review's decision is part of the case, and so is its reversal.
        let held = own.iter().copied().chain(related.iter().map(|stored| stored.record.index)).collect();
        let decided_again = related.iter().filter(|stored| stored.record.kind() == Kind::Decision);
        let about_those = self.about(decided_again, &held, sight, size)?;
        related.extend(about_those);
        let erasures = self.erasures(items.iter().chain(&related))?;
        related.extend(erasures.into_iter().filter(|stored| !own.contains(&stored.record.index)));
        Ok(related)
    }

    /// The records that the reader sees and that concern one of `decisions`, apart from the entries already `held`.
    fn about<'b>(
        &self,
        decisions: impl Iterator<Item = &'b Stored>,
        held: &BTreeSet<u64>,
        sight: &Sight,
        size: u64,
    ) -> Result<Vec<Stored>> {
        let effects: BTreeSet<_> = decisions.map(|stored| stored.record.effect_id()).collect();
        let mut entries = BTreeSet::new();
        for effect_id in &effects {
            entries.extend(
                self.book.concerning(effect_id)?.into_iter().filter(|entry| *entry < size && !held.contains(entry)),
            );
        }
        let mut found = self.book.snapshot.holding(|| self.book.load(entries))?;
        found.retain(|Stored { record, .. }| {
            let is_listed = |decision| matches!(decision, Disclosed::Open(effect_id) if effects.contains(effect_id));
            record.concerns().into_iter().any(is_listed) && sight.sees(record)
        });
        Ok(found)
    }

    /// The erasures that account for the missing parts of `records`, and of each other.
    pub fn erasures<'b>(&self, records: impl Iterator<Item = &'b Stored>) -> Result<Vec<Stored>> {
        let has_lost = |stored: &Stored| (!stored.sealed.erased().is_empty()).then_some(stored.record.index);
        let (mut open, mut found): (Vec<_>, _) = (records.filter_map(has_lost).collect(), BTreeMap::new());
        while let Some(entry) = open.pop() {
            let new = self
                .book
                .snapshot
                .db
                .posted(Posting::Erased(entry))?
                .into_iter()
                .filter(|erasure| !found.contains_key(erasure));
            for stored in self.book.load(new.collect::<Vec<_>>())? {
                open.extend(has_lost(&stored));
                found.insert(stored.record.index, stored);
            }
        }
        Ok(found.into_values().collect())
    }
}
