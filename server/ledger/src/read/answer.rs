//! The `decisions` document, built by the same core functions as in the browser.

use lineage_audit::{MAX_HELD, WhatIfRecords, answer_what_if};
use lineage_explain::document::{Document, Item, Options, Shown};
use lineage_proof::log::Digest;
use lineage_proof::record::Record;
use lineage_proof::value::{Row, RowKey};
use lineage_proof::verify::Verified;
use lineage_rules::access::Sight;
use lineage_rules::domain::Versions;
use lineage_rules::engine::{Key, fold_row};
use lineage_rules::language::{State, steps};
use lineage_rules::whatif::{Counterfactual, Question, Recourse};

use super::select::Selection;
use super::{Query, View};
use crate::auth::{Caller, no_token};
use crate::error::{Error, Result, bad_request, not_found};
use crate::ledger::{Batch, MAX_WEIGHT, Snapshot, Stored, too_heavy, too_much};
use crate::store::Order;

/// In steps: a few hundred short values.
const LIGHT_RECORD: u64 = 1_000;

/// The domain `global` spans those that the caller's token covers.
pub fn decisions(
    snapshot: &Snapshot,
    caller: &Caller,
    domain: &str,
    query: &Query,
    options: Options,
) -> Result<Document> {
    if domain != "global" {
        return View::open(snapshot, caller, domain, &query.acting_as)?.document(query, options);
    }
    if matches!(caller, Caller::Anonymous) {
        return Err(no_token());
    }
    if !query.without.is_empty() {
        return Err(bad_request("`withoutEffect` needs one domain, not `global`"));
    }
    let covered =
        snapshot.domains().map(|versions| &versions.newest().name).filter(|name| caller.book(snapshot, name).is_ok());
    let (found, refused): (Vec<_>, Vec<_>) =
        covered.map(|name| decisions(snapshot, caller, name, query, options)).partition(Result::is_ok);
    let mut refused = refused.into_iter().filter_map(Result::err);
    match Document::merge(
        found.into_iter().flatten().collect(),
        query.limit,
        query.order == Order::Newest,
        query.sample.as_ref(),
    ) {
        // A role, a row or a parameter that only some of the domains have is no error.
        Some(document) => refused.find(|error| !error.is_refusal()).map_or(Ok(document), Err),
        None => Err(refused.next().unwrap_or_else(|| not_found("domain not found"))),
    }
}

impl View<'_> {
    pub fn shown(&self, selection: &Selection) -> Result<Shown> {
        let sight = self.sight();
        let masked = |records: &[Stored]| records.iter().map(|stored| sight.masked(&stored.record)).collect();
        let current = selection.subject.as_ref().map(|key| self.row_at(key, selection.size)).transpose()?;
        Ok(Shown {
            doubts: Vec::new(),
            versions: self.book.versions.clone(),
            reader: self.reader.clone(),
            subject: selection.subject.clone(),
            items: masked(&selection.items),
            related: masked(&selection.related),
            current: current.map(|row| sight.masked_row(&row)),
            server_recourses: Vec::new(),
            next: selection.next,
            size: selection.size,
        })
    }

    pub fn document(&self, query: &Query, options: Options) -> Result<Document> {
        let selection = self.select(query)?;
        let server_recourses =
            self.server_recourses(&self.sight(), selection.items.iter().map(|stored| &stored.record), options);
        let shown = Shown { server_recourses, ..self.shown(&selection)? };
        let question = Question { subject: selection.subject, without: query.without.clone(), mode: query.mode };
        let answer = (!query.without.is_empty()).then(|| self.what_if(&question, selection.size)).transpose()?;
        Ok(Document {
            counterfactual: answer.map(|answer| shown.counterfactual(&question, answer)),
            ..shown.document(options)
        })
    }

    /// One record, which need not be stored, as its sender is answered.
    pub fn item(&self, record: &Verified<Record>, options: Options) -> Result<Option<Item>> {
        Ok(self.shown_to_sender(record, options)?.document(options).lineage.pop())
    }

    /// What [`Self::item`] is made from.
    pub fn shown_to_sender(&self, record: &Verified<Record>, options: Options) -> Result<Shown> {
        let shown = || self.shown_alone(&self.sight(), record, options);
        // The main log says who sent a stored record, so its reply is not logged as a read too.
        let is_logged = record.index < self.book.snapshot.checkpoint.size && record.is_from(&self.reader.user);
        if is_logged { crate::unwatched(shown) } else { shown() }
    }

    /// As [`Self::shown_to_sender`] for a record of `batch`, so that its reply needs no snapshot. `None` if that is more
    /// than a moment's work.
    pub fn shown_at_once(&self, batch: &Batch, record: &Verified<Record>) -> Result<Option<Shown>> {
        let weight: u64 = record.parts.iter().map(|part| steps::weight(&part.value) + 1).sum();
        let may_search_secrets =
            !record.stands() && self.book.versions.of(record).is_none_or(|version| version.has_secrets());
        if weight > LIGHT_RECORD || may_search_secrets || !record.is_from(&self.reader.user) {
            return Ok(None);
        }
        let options = Options { recourse: false, ..Options::default() };
        batch.read_briefly(|| crate::unwatched(|| self.shown_alone(&self.sight(), record, options)))
    }

    pub(super) fn item_in(&self, sight: &Sight, record: &Verified<Record>, options: Options) -> Result<Option<Item>> {
        Ok(self.shown_alone(sight, record, options)?.document(options).lineage.pop())
    }

    fn shown_alone(&self, sight: &Sight, record: &Verified<Record>, options: Options) -> Result<Shown> {
        let selection =
            Selection { subject: None, items: Vec::new(), related: Vec::new(), next: None, size: record.index + 1 };
        let server_recourses = self.server_recourses(sight, [record], options);
        Ok(Shown { items: vec![sight.masked(record)], server_recourses, ..self.shown(&selection)? })
    }

    fn server_recourses<'r>(
        &self,
        sight: &Sight,
        records: impl IntoIterator<Item = &'r Verified<Record>>,
        options: Options,
    ) -> Vec<(Digest, Recourse)> {
        let wanted = records.into_iter().filter(|_| options.recourse);
        Recourse::all_through_secrets(self.book.versions, sight, wanted)
    }

    fn row_at(&self, key: &RowKey, size: u64) -> Result<Row> {
        if let Some(row) = self.book.row(key).filter(|row| row.last < size) {
            return Ok((*row).clone());
        }
        let (mut row, key) = (Row::ghost(key.clone()), Key::Row(key.clone()));
        self.book
            .lineage(&key, 0..size, Order::Oldest)
            .try_for_each(|stored| stored.map(|stored| fold_row(&mut row, &stored.record)))?;
        Ok(row)
    }

    fn what_if(&self, question: &Question, size: u64) -> Result<Counterfactual> {
        question.without.iter().try_for_each(|effect_id| self.decision(effect_id).map(drop))?;
        pollster::block_on(answer_what_if(StoredRecords { view: self, size }, question))
    }
}

/// What a reader sees of the log's first `size` entries.
struct StoredRecords<'a> {
    view: &'a View<'a>,
    size: u64,
}

impl StoredRecords<'_> {
    /// Of one row, or of all.
    fn masked(&self, row: Option<RowKey>) -> Result<Vec<Verified<Record>>> {
        let query = Query { row, size: Some(self.size), limit: MAX_HELD, ..Query::from_pairs(Vec::new())? };
        let selection = self.view.select_up_to(&query, MAX_WEIGHT)?;
        if selection.next.is_some() {
            return Err(if selection.items.len() == MAX_HELD { too_much() } else { too_heavy() });
        }
        let sight = self.view.sight();
        Ok(selection.items.into_iter().map(|stored| sight.masked(&stored.record).verified().clone()).collect())
    }
}

impl WhatIfRecords for StoredRecords<'_> {
    type Error = Error;

    fn versions(&self) -> &Versions {
        self.view.book.versions
    }

    fn sees_everything(&self) -> bool {
        self.view.sight().is_unlimited()
    }

    async fn of_row(&mut self, row: &RowKey) -> Result<Vec<Verified<Record>>> {
        self.masked(Some(row.clone()))
    }

    async fn all_seen(&mut self) -> Result<Vec<Verified<Record>>> {
        self.masked(None)
    }

    async fn replay_dependants(&mut self, question: &Question) -> Result<Counterfactual> {
        let book = &self.view.book;
        book.snapshot.holding(|| book.settle(self.size, |held| held.replay(question)))
    }

    fn within_limits(&self, replay: impl FnOnce() -> Counterfactual) -> Result<Counterfactual> {
        Ok(self.view.book.long_budget().run(replay)?)
    }
}
