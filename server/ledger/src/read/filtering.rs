//! `where`. It runs on each record as the reader is sent it, so it cannot test a hidden value.

use std::collections::hash_map::Entry;

use lineage_explain::document::Filter;
use lineage_explain::document::facets::{Circumstances, ReviewResult, follows_up, is_request, last_decision, standing};
use lineage_proof::record::{Record, Status};
use lineage_proof::value::{Map, Name, Set};
use lineage_proof::verify::Masked;
use lineage_rules::access::Sight;
use lineage_rules::review::Case;

use super::View;
use super::select::Records;
use crate::error::{Error, Result, bad_request};
use crate::ledger::{PastRows, Stored, instant, now, start_of_day, unwatched, zone};

/// Looks up those of a record's circumstances that a filter tests.
struct Lookups<'a> {
    view: &'a View<'a>,
    sight: &'a Sight<'a>,
    /// Later entries are out of reach.
    size: u64,
    reads_status: bool,
    reads_review: bool,
    reads_standing: bool,
    /// If the filter tests groups, and the reader may have them.
    past: Option<PastRows>,
    /// What each entry that was read undoes. One reversal may undo thousands of decisions.
    undone: Map<u64, Set<Name>>,
}

impl View<'_> {
    pub(super) fn filter(&self, source: &str) -> Result<Filter> {
        let domain = self.book.domain();
        let zone = zone(domain)?;
        let local = |text: &str| {
            Some(instant(text.parse::<jiff::civil::DateTime>().ok()?.to_zoned_datetime(zone.clone()).ok()?.timestamp()))
        };
        let times = (now(), start_of_day(domain, now())?);
        let filter = Filter::compile(source, self.book.versions, &self.reader, times, &local);
        filter.map_err(|error| bad_request(format!("`where`, at character {}: {error}", error.offset + 1)))
    }

    pub(super) fn filtered<'b>(
        &'b self,
        records: Records<'b>,
        sight: &'b Sight,
        source: &str,
        size: u64,
    ) -> Result<Records<'b>> {
        let filter = self.filter(source)?;
        let mut lookups = Lookups {
            view: self,
            sight,
            size,
            reads_status: filter.reads("status"),
            reads_review: filter.reads("review"),
            reads_standing: filter.reads("standing"),
            past: (filter.reads("groups") && sight.is_unlimited()).then(|| PastRows::new(self.book.versions)),
            undone: Map::default(),
        };
        let budget = self.book.long_budget();
        let mut keeps = move |stored: Stored| {
            let shown = unwatched(|| sight.masked(&stored.record));
            let circumstances = lookups.of(&shown)?;
            let matches = budget.run(|| filter.matches(&shown, &circumstances));
            Ok(matches.map_err(|out| Error::from(out).at("`where`"))?.then_some(stored))
        };
        Ok(Box::new(records.filter_map(move |stored| stored.and_then(&mut keeps).transpose())))
    }
}

impl Lookups<'_> {
    fn of(&mut self, record: &Record) -> Result<Circumstances> {
        let book = &self.view.book;
        let groups = self.past.as_mut().map(|past| {
            let attributes = past.attributes.clone();
            attributes.iter().filter_map(|it| it.of(record, &mut |row| past.at(book, row, record.index))).collect()
        });
        Ok(Circumstances {
            is_reversed: self.reads_status && record.stands() && self.is_reversed(record)?,
            review: if self.reads_review && is_request(record) { self.review(record)? } else { None },
            standing: if self.reads_standing && is_request(record) { Some(self.standing(record)?) } else { None },
            groups,
        })
    }

    fn later(&self, record: &Record) -> Result<Vec<u64>> {
        let mut entries = self.view.book.concerning(&record.effect_id())?;
        entries.retain(|entry| *entry < self.size && *entry != record.index);
        Ok(entries)
    }

    /// Whether a reversal that the reader sees has undone it.
    fn is_reversed(&mut self, record: &Record) -> Result<bool> {
        let effect_id = record.effect_id();
        for entry in self.later(record)? {
            let named = match self.undone.entry(entry) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => {
                    let seen = self.view.book.stored(entry)?.filter(|other| self.sight.sees(&other.record));
                    new.insert(seen.iter().flat_map(|other| other.record.undone().named).cloned().collect())
                }
            };
            if named.contains(&effect_id) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn follow_ups(&self, record: &Record) -> Result<Vec<Masked>> {
        let later = self.view.book.load(self.later(record)?)?;
        let seen = later.iter().filter(|stored| follows_up(&stored.record) && self.sight.sees(&stored.record));
        Ok(unwatched(|| seen.map(|stored| self.sight.masked(&stored.record)).collect()))
    }

    fn standing(&mut self, record: &Record) -> Result<Status> {
        let shown = self.follow_ups(record)?;
        let case = Case::new(record, shown.iter().map(|record| -> &Record { record }));
        let last = last_decision(&case);
        Ok(standing(&case, last.stands() && self.is_reversed(last)?))
    }

    fn review(&self, record: &Record) -> Result<Option<ReviewResult>> {
        let shown = self.follow_ups(record)?;
        Ok(ReviewResult::of(&Case::new(record, shown.iter().map(|record| -> &Record { record }))))
    }
}
