//! Fetches the records that a what-if or a reversal depends on.

use std::collections::BTreeSet;
use std::ops::Range;

use lineage_audit::MAX_HELD;
use lineage_proof::value::{Row, RowKey, Set};
use lineage_rules::domain::Version;
use lineage_rules::engine::{Key, Side, fold_row, unfold_row};
use lineage_rules::language::State;
use lineage_rules::language::steps::Budget;
use lineage_rules::whatif::{DecidedReversal, Held, Missing, ReversalRequest};

use super::{Book, Stored, too_much};
use crate::error::{Class, Error, Result};
use crate::store::{Order, Posting};

/// A row with more records than this before a reversal's target is not read from its start.
const SHORT_PAST: usize = 32;

/// What a reversal does with the reversals that came before its target.
#[derive(Clone, Copy, PartialEq, Eq)]
enum EarlierReversals {
    /// Goes back to what they undid, as an audit does.
    Replayed,
    /// Takes the changes that they logged.
    Adopted,
}

impl Book<'_> {
    /// The records on one side of `keys` among the first `size` entries, as [`Side`] defines them.
    pub fn needed(&self, side: Side, keys: &[Key], size: u64) -> Result<Vec<Stored>> {
        Fetcher::new(self, 0..size, Vec::new()).fetch(side, keys)
    }

    /// Runs `work` on the first `size` entries, loading what it lacks until it has an answer.
    pub fn settle<T>(&self, size: u64, work: impl Fn(&Held) -> Result<T, Missing>) -> Result<T> {
        let (mut held, budget) = (Held::new(self.versions.clone()), self.long_budget());
        let mut fetcher = Fetcher::new(self, 0..size, Vec::new());
        loop {
            match budget.run(|| work(&held))? {
                Ok(answer) => return Ok(answer),
                Err(missing) => fetcher.supply(&mut held, missing)?,
            }
        }
    }

    /// Decides a reversal after the first `size` entries, at a cost that follows what came after its target.
    /// `inspect` is shown the records that it rested on.
    pub fn settle_reversal(
        &self,
        size: u64,
        version: &Version,
        request: &ReversalRequest,
        inspect: impl FnOnce(&Held),
    ) -> Result<DecidedReversal> {
        let target = self.effect(&request.target)?.map_or(size, |stored| stored.record.index.min(size));
        let budget = self.long_budget();
        let attempt = |earlier| self.reverse_within(target..size, earlier, version, request, &budget);
        // Not for want of steps, since a flag sets those and a rebuild must take the same way.
        let holds_too_many = |error: &Error| error.class == Class::TooMuchWork && !budget.is_used_up();
        let (reversal, held) = match attempt(EarlierReversals::Replayed) {
            Err(error) if holds_too_many(&error) && self.has_reversal_before(target)? => {
                attempt(EarlierReversals::Adopted)?
            }
            settled => settled?,
        };
        inspect(&held);
        Ok(reversal)
    }

    fn has_reversal_before(&self, entry: u64) -> Result<bool> {
        Ok(!self.snapshot.db.posted_within(Posting::Reversals(&self.name), 0..entry, Order::Oldest, 1)?.is_empty())
    }

    /// Begins again further back whenever it meets a reversal that undid something before `span`.
    fn reverse_within(
        &self,
        mut span: Range<u64>,
        earlier: EarlierReversals,
        version: &Version,
        request: &ReversalRequest,
        budget: &Budget,
    ) -> Result<(DecidedReversal, Held)> {
        loop {
            let reversals = match earlier {
                EarlierReversals::Replayed => {
                    let posting = Posting::Reversals(&self.name);
                    self.snapshot.db.posted_within(posting, 0..span.start, Order::Oldest, usize::MAX)?
                }
                EarlierReversals::Adopted => Vec::new(),
            };
            let counted_from = if earlier == EarlierReversals::Replayed { 0 } else { span.start };
            let mut held = Held::since(self.versions.clone(), span.start);
            let mut fetcher = Fetcher::new(self, span.clone(), reversals);
            span.start = loop {
                if let Some(undone) = self.earliest_undone(&held, counted_from, span.start)? {
                    break undone;
                }
                match budget.run(|| held.reverse(version, request))? {
                    Ok(reversal) => return Ok((reversal, held)),
                    Err(missing) => fetcher.supply(&mut held, missing)?,
                }
            };
        }
    }

    /// The earliest decision before entry `cut` that a held reversal from entry `from` on undid. What falls with a
    /// reversal's target comes after it, so the target is enough to ask for.
    fn earliest_undone(&self, held: &Held, from: u64, cut: u64) -> Result<Option<u64>> {
        let mut earliest = None;
        for record in held.records().filter(|record| record.index >= from) {
            let Some(target) = record.undone().named.first().copied() else { continue };
            let posted = self.concerning(target)?.into_iter().next();
            earliest = earliest.into_iter().chain(posted.filter(|entry| *entry < cut)).min();
        }
        Ok(earliest)
    }
}

struct Fetcher<'a> {
    book: &'a Book<'a>,
    /// Nothing before it is decided again, and nothing after it is read.
    span: Range<u64>,
    /// The reversals before the span that must be held with any row that they touched.
    reversals: Vec<u64>,
    /// The rows whose past is too long to load, and those of them that no [`Held`] was given yet.
    long_rows: Set<RowKey>,
    unsupplied: Vec<RowKey>,
}

impl<'a> Fetcher<'a> {
    fn new(book: &'a Book<'a>, span: Range<u64>, reversals: Vec<u64>) -> Self {
        Self { book, span, reversals, long_rows: Set::default(), unsupplied: Vec::new() }
    }

    fn supply(&mut self, held: &mut Held, missing: Missing) -> Result<()> {
        for (side, keys) in Held::by_side(missing) {
            held.add(side, &keys, self.fetch(side, &keys)?.into_iter().map(|stored| stored.record));
        }
        for key in std::mem::take(&mut self.unsupplied) {
            held.start_with(self.row_at_start(key)?);
        }
        if held.count() > MAX_HELD { Err(too_much()) } else { Ok(()) }
    }

    fn fetch(&mut self, side: Side, keys: &[Key]) -> Result<Vec<Stored>> {
        let (mut entries, mut joinings, mut crowds) = (BTreeSet::new(), BTreeSet::new(), Set::default());
        for key in keys {
            match (side, key) {
                (Side::Writers, Key::Row(row)) => entries.extend(self.lineage(row)?),
                (Side::Writers, Key::Effect(_)) => entries.extend(self.posted(side, key, 0..self.span.end)?),
                (Side::Writers, Key::Group(entity, _) | Key::Entity(entity)) => {
                    joinings.extend(self.posted(side, key, 0..self.span.end)?);
                    crowds.insert(entity);
                }
                (Side::Readers, _) => entries.extend(self.posted(side, key, self.span.clone())?),
            }
            if side == Side::Readers && matches!(key, Key::Row(_)) {
                entries.extend(self.posted(Side::Writers, key, self.span.clone())?);
            }
            within_limit(&entries)?;
            within_limit(&joinings)?;
        }
        let mut found = self.book.load(joinings.iter().copied())?;
        let links = found.iter().flat_map(|stored| stored.record.links());
        let members: BTreeSet<_> = links.map(|link| link.row).filter(|row| crowds.contains(&row.entity)).collect();
        entries.extend(&joinings);
        for row in &members {
            entries.extend(self.lineage(row)?);
            within_limit(&entries)?;
        }
        found.extend(self.book.load(entries.difference(&joinings).copied())?);
        found.sort_by_key(|stored| stored.record.index);
        Ok(found)
    }

    fn posted(&self, side: Side, key: &Key, range: Range<u64>) -> Result<Vec<u64>> {
        self.posted_up_to(MAX_HELD + 1, side, key, range)
    }

    fn posted_up_to(&self, limit: usize, side: Side, key: &Key, range: Range<u64>) -> Result<Vec<u64>> {
        self.book.snapshot.db.posted_within(Posting::Need(&self.book.name, side, key), range, Order::Oldest, limit)
    }

    /// All of a row's lineage, unless its past is long: its state at the start of the span then stands for that.
    fn lineage(&mut self, row: &RowKey) -> Result<Vec<u64>> {
        let key = Key::Row(row.clone());
        let mut entries = self.posted(Side::Writers, &key, self.span.clone())?;
        if self.span.start == 0 || self.long_rows.contains(row) {
            return Ok(entries);
        }
        let past = self.posted_up_to(SHORT_PAST + 1, Side::Writers, &key, 0..self.span.start)?;
        if past.len() <= SHORT_PAST {
            return Ok([past, entries].concat());
        }
        self.long_rows.insert(row.clone());
        self.unsupplied.push(row.clone());
        for reversal in &self.reversals {
            entries.extend(self.posted(Side::Writers, &key, *reversal..reversal + 1)?);
        }
        Ok(entries)
    }

    /// Goes back from the row as it is now. Where the records do not allow that, folds its past one record at a time.
    fn row_at_start(&self, row_key: RowKey) -> Result<Row> {
        let key = Key::Row(row_key.clone());
        let mut row = self.book.row(&row_key).map(|row| (*row).clone());
        for stored in self.book.lineage(&key, self.span.start..u64::MAX, Order::Newest) {
            let Some(later) = row else { break };
            row = unfold_row(later, &stored?.record);
        }
        if let Some(row) = row {
            return Ok(row);
        }
        let mut row = Row::ghost(row_key);
        for stored in self.book.lineage(&key, 0..self.span.start, Order::Oldest) {
            fold_row(&mut row, &stored?.record);
        }
        Ok(row)
    }
}

fn within_limit(entries: &BTreeSet<u64>) -> Result<()> {
    if entries.len() > MAX_HELD { Err(too_much()) } else { Ok(()) }
}
