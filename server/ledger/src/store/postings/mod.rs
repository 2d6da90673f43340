//! One index for every question of the form "which entries…?".
//!
//! A key is stored as 64 bits of its hash. A collision can only add entries, so callers check what they fetch.

mod block;
mod compare;
mod levels;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::ops::{Range, RangeInclusive};

use block::Posted;
use lineage_proof::log::Digest;
use lineage_proof::record::Status;
use lineage_proof::value::RowKey;
use lineage_rules::engine::{Key, Side};

use super::Db;
use crate::error::Result;

/// The largest number that both engines store.
const LAST_ENTRY: u64 = i64::MAX as u64;

/// Where a variant holds a `&str` first, that is the domain.
#[derive(Clone, Copy, Debug)]
pub enum Posting<'a> {
    /// The versions of every domain.
    Versions,
    /// A domain's decisions, reversals, appeals and reviews.
    Listed(&'a str),
    Need(&'a str, Side, &'a Key),
    /// What a user proposed or sent.
    Own(&'a str, &'a str),
    /// The records that gave a user a row of an undeclared entity.
    Owner(&'a str, &'a str),
    /// By sender and key.
    Idempotency(&'a str, &'a str, &'a str),
    /// The refusals at stage 1 or 2 that named a row.
    TurnedAway(&'a str, &'a RowKey),
    /// The refusals at stage 1 or 2 that would have given a user a row.
    Intended(&'a str, &'a str),
    /// A domain's confirmed reversals.
    Reversals(&'a str),
    /// The refusals whose attempted row would have joined a group.
    Attempted(&'a str, &'a Key),
    /// The records with a word in a personal field or, with no entity, a parameter.
    Term {
        domain: &'a str,
        entity: &'a str,
        name: &'a str,
        term: &'a str,
    },
    /// The first records of the rows whose id has capitals, by that id in lower case.
    Cased {
        domain: &'a str,
        entity: &'a str,
        id: &'a str,
    },
    Intent(&'a str, &'a str),
    /// As it was logged, so never `reversed`.
    Status(&'a str, Status),
    /// The records with a reason or a failed check of this name.
    Reason(&'a str, &'a str),
    /// By the whole second. One clock's keys are in the order of time, so a period is one range of them.
    Second(&'a str, Clock, i64),
    /// The erasures that destroyed parts of an entry.
    Erased(u64),
    Record(Digest),
    EntryHash(Digest),
    World(Digest),
}

/// One of an envelope's two times.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Clock {
    At,
    Logged,
}

/// A transaction's own postings. They are stored as it commits, all in one merge.
#[derive(Default)]
pub(super) struct NewPostings {
    all: BTreeSet<Posted>,
    /// Each that came or went, in order, so that a job can be undone.
    changes: Vec<Posted>,
}

impl NewPostings {
    pub fn changes(&self) -> usize {
        self.changes.len()
    }

    /// Undoes all but the first `changes`.
    pub fn go_back_to(&mut self, changes: usize) {
        for posted in self.changes.drain(changes..) {
            if !self.all.remove(&posted) {
                self.all.insert(posted);
            }
        }
    }

    fn add(&mut self, posted: Posted) {
        if self.all.insert(posted) {
            self.changes.push(posted);
        }
    }

    fn remove(&mut self, going: &BTreeSet<Posted>) {
        for posted in going {
            if self.all.remove(posted) {
                self.changes.push(*posted);
            }
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Order {
    #[default]
    Oldest,
    Newest,
}

/// The pieces cannot run into each other, since each is preceded by its length.
pub(super) fn short_hash(pieces: &[&[u8]]) -> i64 {
    let mut bytes = Vec::with_capacity(128);
    pieces.iter().for_each(|piece| lineage_proof::record::bytes::put_bytes(&mut bytes, piece));
    Digest::of(bytes).0.first_chunk().map_or(0, |first| i64::from_be_bytes(*first))
}

fn pieces(key: &Key) -> [&[u8]; 3] {
    match key {
        Key::Row(row) => [b"row", row.entity.as_bytes(), row.id.as_bytes()],
        Key::Group(_, group) => [b"group", group, b""],
        Key::Entity(entity) => [b"entity", entity.as_bytes(), b""],
        Key::Effect(effect_id) => [b"effect", effect_id.as_bytes(), b""],
    }
}

impl Posting<'_> {
    pub(super) fn key(&self) -> i64 {
        let of_key = |kind: &[u8], domain: &str, key| {
            let [a, b, c] = pieces(key);
            short_hash(&[kind, domain.as_bytes(), a, b, c])
        };
        match *self {
            Self::Versions => short_hash(&[b"versions"]),
            Self::Listed(domain) => short_hash(&[b"listed", domain.as_bytes()]),
            Self::Need(domain, Side::Writers, key) => of_key(b"writes", domain, key),
            Self::Need(domain, Side::Readers, key) => of_key(b"reads", domain, key),
            Self::Own(domain, user) => short_hash(&[b"own", domain.as_bytes(), user.as_bytes()]),
            Self::Owner(domain, user) => short_hash(&[b"owner", domain.as_bytes(), user.as_bytes()]),
            Self::Idempotency(domain, user, key) => {
                short_hash(&[b"key", domain.as_bytes(), user.as_bytes(), key.as_bytes()])
            }
            Self::TurnedAway(domain, row) => {
                short_hash(&[b"named", domain.as_bytes(), row.entity.as_bytes(), row.id.as_bytes()])
            }
            Self::Intended(domain, user) => short_hash(&[b"intended", domain.as_bytes(), user.as_bytes()]),
            Self::Reversals(domain) => short_hash(&[b"reversals", domain.as_bytes()]),
            Self::Attempted(domain, key) => of_key(b"attempts", domain, key),
            Self::Term { domain, entity, name, term } => {
                short_hash(&["term", domain, entity, name, term].map(str::as_bytes))
            }
            Self::Cased { domain, entity, id } => short_hash(&["cased", domain, entity, id].map(str::as_bytes)),
            Self::Intent(domain, intent) => short_hash(&["intent", domain, intent].map(str::as_bytes)),
            Self::Status(domain, status) => short_hash(&["status", domain, status.name()].map(str::as_bytes)),
            Self::Reason(domain, reason) => short_hash(&["reason", domain, reason].map(str::as_bytes)),
            Self::Second(domain, clock, second) => {
                (short_hash(&[b"second", domain.as_bytes(), &[clock as u8]]) / 2).saturating_add(second)
            }
            Self::Erased(entry) => short_hash(&[b"erased", &entry.to_be_bytes()]),
            Self::Record(digest) => short_hash(&[b"record", &digest.0]),
            Self::EntryHash(digest) => short_hash(&[b"entry", &digest.0]),
            Self::World(digest) => short_hash(&[b"world", &digest.0]),
        }
    }
}

impl Db {
    pub fn post(&self, posting: Posting, entry: u64) -> Result<()> {
        self.new_postings.borrow_mut().add((posting.key(), entry));
        self.sql.check()
    }

    /// Takes postings out of every level.
    pub fn unpost<'a>(&self, postings: impl IntoIterator<Item = (Posting<'a>, u64)>) -> Result<()> {
        let going: BTreeSet<Posted> = postings.into_iter().map(|(posting, entry)| (posting.key(), entry)).collect();
        self.new_postings.borrow_mut().remove(&going);
        self.remove_postings(&Vec::from_iter(going))
    }

    pub(super) fn store_new_postings(&self) -> Result<()> {
        self.store_postings(&Vec::from_iter(self.new_postings.take().all))
    }

    /// The first `limit`, in the order of their keys and then their entries, or against it.
    fn postings_in(&self, span: RangeInclusive<Posted>, order: Order, limit: usize) -> Result<Vec<u64>> {
        if span.is_empty() {
            return Ok(Vec::new());
        }
        let mut found = self.stored_postings(&span, order, limit)?;
        let new = self.new_postings.borrow();
        match order {
            Order::Oldest => found.extend(new.all.range(span).take(limit)),
            Order::Newest => found.extend(new.all.range(span).rev().take(limit)),
        }
        found.sort();
        found.dedup();
        if order == Order::Newest {
            found.reverse();
        }
        found.truncate(limit);
        self.sql.count_postings(found.len());
        Ok(found.into_iter().map(|(_, entry)| entry).collect())
    }

    pub fn posted_within(&self, posting: Posting, range: Range<u64>, order: Order, limit: usize) -> Result<Vec<u64>> {
        let key = posting.key();
        let Some(last) = range.end.min(LAST_ENTRY).checked_sub(1) else { return Ok(Vec::new()) };
        self.postings_in((key, range.start)..=(key, last), order, limit)
    }

    /// The entries of a period, in the order of their time.
    pub fn posted_during(
        &self,
        domain: &str,
        clock: Clock,
        seconds: RangeInclusive<i64>,
        limit: usize,
    ) -> Result<Vec<u64>> {
        let key = |second: &i64| Posting::Second(domain, clock, *second).key();
        self.postings_in((key(seconds.start()), 0)..=(key(seconds.end()), LAST_ENTRY), Order::Oldest, limit)
    }

    /// All of them, oldest first.
    pub fn posted(&self, posting: Posting) -> Result<Vec<u64>> {
        self.posted_within(posting, 0..u64::MAX, Order::Oldest, usize::MAX)
    }

    /// All of them within `range`, read a page at a time as they are needed.
    pub fn walk<'a>(
        &'a self,
        posting: Posting<'a>,
        mut range: Range<u64>,
        order: Order,
    ) -> impl Iterator<Item = Result<u64>> + 'a {
        const PAGE: usize = 256;
        let pages = std::iter::from_fn(move || {
            let page = (!range.is_empty()).then(|| self.posted_within(posting, range.clone(), order, PAGE))?;
            range = match (page.as_ref().ok().and_then(|page| page.get(PAGE - 1)), order) {
                (Some(last), Order::Oldest) => last + 1..range.end,
                (Some(last), Order::Newest) => range.start..*last,
                (None, _) => 0..0,
            };
            Some(page.map_or_else(|error| vec![Err(error)], |page| page.into_iter().map(Ok).collect()))
        });
        pages.flatten()
    }
}
