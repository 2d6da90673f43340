//! One index for every question of the form "which entries…?".
//!
//! A key is stored as 64 bits of its hash. A collision can only add entries, so callers check what they fetch.

use std::ops::Range;

use lineage_proof::log::Digest;
use lineage_proof::value::RowKey;
use lineage_rules::engine::{Key, Side};

use super::Db;
use crate::error::Result;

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
    /// The erasures that destroyed parts of an entry.
    Erased(u64),
    Record(Digest),
    EntryHash(Digest),
    World(Digest),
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
            Self::Erased(entry) => short_hash(&[b"erased", &entry.to_be_bytes()]),
            Self::Record(digest) => short_hash(&[b"record", &digest.0]),
            Self::EntryHash(digest) => short_hash(&[b"entry", &digest.0]),
            Self::World(digest) => short_hash(&[b"world", &digest.0]),
        }
    }
}

impl Db {
    pub fn post(&self, posting: Posting, entry: u64) -> Result<()> {
        self.sql
            .run("INSERT INTO postings VALUES ($1, $2) ON CONFLICT DO NOTHING", &[posting.key().into(), entry.into()])
            .map(drop)
    }

    pub fn posted_within(&self, posting: Posting, range: Range<u64>, order: Order, limit: usize) -> Result<Vec<u64>> {
        let statement = match order {
            Order::Oldest => {
                "SELECT entry FROM postings WHERE key = $1 AND entry >= $2 AND entry < $3 ORDER BY entry LIMIT $4"
            }
            Order::Newest => {
                "SELECT entry FROM postings WHERE key = $1 AND entry >= $2 AND entry < $3 ORDER BY entry DESC LIMIT $4"
            }
        };
        let params = [posting.key().into(), range.start.into(), range.end.into(), (limit as u64).into()];
        self.sql.query(statement, &params)?.iter().map(|row| row.index(0)).collect()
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
