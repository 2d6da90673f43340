//! A decision that is not logged, shown as it would be if it were.

use std::sync::Arc;

use lineage_explain::document::{Item, Options};
use lineage_proof::record::{Draft, Record};
use lineage_proof::value::{Map, Name, Row, RowKey};
use lineage_proof::verify::Verified;
use lineage_rules::access::{Archive, Sight};
use lineage_rules::engine::fold_row;
use lineage_rules::language::State;
use lineage_rules::language::index::Lookup;
use lineage_rules::language::steps::{Budget, OutOfSteps};

use super::View;
use crate::error::{Result, internal};
use crate::ledger::{Book, Sender, random};

impl View<'_> {
    /// Decides a proposal on the state as it stands, and stores nothing.
    pub fn dry_run(&self, sender: &Sender, intent: &str, params: &serde_json::Value, options: Options) -> Result<Item> {
        let (size, now) = (self.book.snapshot.checkpoint.size, self.book.snapshot.log_time()?);
        // Its id is not looked up, not even if it runs out of steps.
        let sender = &Sender { key: None, ..sender.clone() };
        let (draft, _) = self.book.draft_decision(sender, intent, params, size, now)?;
        let (record, _) = Verified::seal(draft, size, random()?, now);
        // Who sees what depends on the rows as the decision leaves them: it may add the one that makes it theirs.
        let after = After::new(&self.book, &record);
        let sight = Sight::new(self.book.versions, &after, &self.reader);
        self.item_in(&sight, &record, options)?.ok_or_else(|| internal("a record gave no item"))
    }
}

/// A domain with one more record folded in.
pub(super) struct After<'a> {
    book: &'a Book<'a>,
    record: &'a Verified<Record>,
    rows: Map<RowKey, Arc<Row>>,
}

impl<'a> After<'a> {
    pub(super) fn new(book: &'a Book<'a>, record: &'a Verified<Record>) -> Self {
        let folded = |key: RowKey| {
            let mut row = book.row(&key).map_or_else(|| Row::ghost(key.clone()), Arc::unwrap_or_clone);
            fold_row(&mut row, record);
            (key, Arc::new(row))
        };
        Self { book, record, rows: record.links().map(|link| folded(link.row)).collect() }
    }

    fn is_own(&self, effect_id: &Name) -> bool {
        self.record.effect_id() == *effect_id
    }
}

impl State for After<'_> {
    fn row(&self, key: &RowKey) -> Option<Arc<Row>> {
        self.rows.get(key).cloned().or_else(|| self.book.row(key))
    }

    fn scan(&self, entity: &Name, lookup: Option<&Lookup>) -> Vec<Arc<Row>> {
        let mut rows = self.book.scan(entity, lookup);
        rows.retain(|row| !self.rows.contains_key(&row.key));
        rows.extend(self.rows.values().filter(|row| row.key.entity == *entity).cloned());
        rows
    }

    fn stands(&self, effect_id: &Name) -> bool {
        if self.is_own(effect_id) { self.record.stands() } else { self.book.stands(effect_id) }
    }
}

impl Archive for After<'_> {
    fn decision(&self, effect_id: &Name) -> Option<Arc<Record>> {
        if self.is_own(effect_id) { Some(self.record.shared()) } else { self.book.decision(effect_id) }
    }

    fn concerning(&self, effect_id: &Name) -> Vec<Arc<Record>> {
        Archive::concerning(self.book, effect_id)
    }

    fn budget(&self) -> Budget {
        self.book.budget()
    }

    fn ran_out(&self, out: OutOfSteps) {
        self.book.ran_out(out);
    }

    fn showing_record(&self, record: &Draft, shown: &[bool]) {
        self.book.showing_record(record, shown);
    }

    fn showing_row(&self, row: &Row) {
        self.book.showing_row(row);
    }
}
