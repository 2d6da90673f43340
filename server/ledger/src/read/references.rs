//! "What refers to this?" and "which entry is this?", from indexes alone.

use std::collections::BTreeSet;

use lineage_audit::commit::Commit;
use lineage_audit::walk::wire::{Found, Items, Match, SealedCheck};
use lineage_audit::walk::{ShortHash, Via, spellings};
use lineage_proof::log::{Digest, Kind, World};

use super::LogView;
use crate::error::{Class, Result, bad_request};
use crate::ledger::{Book, Stored};
use crate::store::{Order, Posting, Referrer};

/// How many matches of each kind a search gives.
const MATCHES: usize = 5;
const FINDINGS: usize = 100;
/// No index holds the hashes of sealed records in order, so a short one is looked for in this many of the newest leaves.
const SCANNED: u64 = 10_000;
const NEWEST: Referrer = (u64::MAX, None);

fn plain(entry: u64, via: Via) -> Match {
    Match { entry, via, object: None, name: None }
}

/// A cursor is `way.entry.holder`, the way being a position in [`Via::REFERRING`].
fn cursor(text: &str) -> Option<(usize, Referrer)> {
    let (way, rest) = text.split_once('.')?;
    let (entry, holder) = rest.split_once('.')?;
    Some((way.parse().ok()?, (entry.parse().ok()?, holder.parse().ok())))
}

/// The entry from which the domain's listed records use no version before the entry `version`. That is not where the
/// version was logged, if it waited. Versions only ever succeed each other, so the log is searched by halves.
fn first_under(book: &Book, version: u64) -> Result<u64> {
    let mut unknown = version..book.snapshot.checkpoint.size;
    while !unknown.is_empty() {
        let middle = unknown.start.midpoint(unknown.end);
        let next = book.snapshot.db.posted_within(Posting::Listed(&book.name), middle..u64::MAX, Order::Oldest, 1)?;
        let is_earlier = |stored: &Stored| book.versions.of(&stored.record).is_some_and(|used| used.index < version);
        unknown = if book.load(next)?.iter().any(is_earlier) { middle + 1..unknown.end } else { unknown.start..middle };
    }
    Ok(unknown.start)
}

impl LogView<'_> {
    /// The sealed records before entry `before` that name `target`. Their entries are derived, so `refs` has no rows for them.
    fn sealed_naming(&self, target: Digest, via: Via, before: u64, limit: usize) -> Result<Vec<u64>> {
        let (snapshot, db) = (self.snapshot, self.snapshot.db);
        let found = match via {
            Via::EntryHash => snapshot.first_with(Posting::EntryHash(target))?,
            Via::World => snapshot.first_with(Posting::World(target))?,
            Via::TransitionRef => snapshot.first_with(Posting::Record(target))?,
            Via::PrevEntryHash => snapshot.first_with(Posting::EntryHash(target))?.map(|index| index + 1),
            Via::TransitionFn => {
                let Some(rules) =
                    snapshot.sealed_entry(target)?.filter(|entry| entry.leaf.known_kind() == Some(Kind::Domain))
                else {
                    return Ok(Vec::new());
                };
                let Ok(book) = snapshot.book(&rules.leaf.domain) else { return Ok(Vec::new()) };
                let used = first_under(&book, rules.index)?..first_under(&book, rules.index + 1)?.min(before);
                return db.posted_within(Posting::Listed(&book.name), used, Order::Newest, limit);
            }
            _ => None,
        };
        let Some(index) = found.filter(|index| *index < before) else { return Ok(Vec::new()) };
        let is_sealed = db.leaves(index..index + 1)?.iter().any(|leaf| leaf.known_kind().is_some_and(Kind::is_sealed));
        Ok(Vec::from_iter(is_sealed.then_some(index)))
    }

    /// Newest first.
    fn naming(&self, target: Digest, via: Via, before: Referrer, limit: usize) -> Result<Vec<Match>> {
        if !via.is_public() && !self.reads_world() {
            return Ok(Vec::new());
        }
        let mut places = self.snapshot.db.references(target, via, before, limit)?;
        places.extend(self.sealed_naming(target, via, before.0, limit)?.into_iter().map(|entry| (entry, None)));
        places.sort_by(|a, b| b.cmp(a));
        let described = places.into_iter().take(limit).map(|(entry, object)| {
            let labels = object.map(|hash| self.snapshot.db.object(hash)).transpose()?.flatten();
            Ok(Match { entry, via, object, name: labels.map(|labels| labels.semantic_id) })
        });
        described.collect()
    }

    /// The closest kinds of reference first, and within each kind the newest.
    pub fn referrers(&self, target: Digest, after: Option<&str>, limit: usize) -> Result<Items<Match>> {
        let after = after.map(|after| cursor(after).ok_or_else(|| bad_request("`after` must be the `next` of a page")));
        let (first, place) = after.transpose()?.unwrap_or((0, NEWEST));
        let mut found = Vec::new();
        for (way, via) in Via::REFERRING.into_iter().enumerate().skip(first) {
            let page = self.naming(target, via, if way == first { place } else { NEWEST }, limit + 1 - found.len())?;
            found.extend(page.into_iter().map(|item| (way, item)));
        }
        let next = found.get(limit).and(found.get(limit.saturating_sub(1))).map(|(way, last)| {
            format!("{way}.{}.{}", last.entry, last.object.map(|holder| holder.to_string()).unwrap_or_default())
        });
        Ok(Items { items: found.into_iter().take(limit).map(|(_, item)| item).collect(), next })
    }

    /// The decisions that the caller sees with this effect id, or with `domain/id`.
    fn decisions(&self, words: &str) -> Result<Vec<Match>> {
        let mut matches = Vec::new();
        for versions in self.snapshot.domains() {
            let domain = &versions.newest().name;
            let Some(view) = self.view(domain)? else { continue };
            match view.decision(&words.strip_prefix(&format!("{domain}/")).unwrap_or(words).into()) {
                Err(error) if error.class == Class::NotFound => {}
                found => matches.push(plain(found?.record.index, Via::EffectId)),
            }
        }
        Ok(matches)
    }

    pub fn search(&self, words: &str) -> Result<Found> {
        let (size, mut matches) = (self.snapshot.checkpoint.size, Vec::new());
        if let Ok(hash) = words.parse() {
            for via in Via::REFERRING {
                matches.extend(self.naming(hash, via, NEWEST, MATCHES)?);
            }
        } else {
            let index =
                if words == "head" { size.checked_sub(1) } else { words.parse().ok().filter(|index| *index < size) };
            matches.extend(index.map(|index| plain(index, Via::Index)));
            if Commit::is_receipt_id(words) {
                matches.extend(self.snapshot.db.receipt(words)?.map(|index| plain(index, Via::Receipt)));
            }
            matches.extend(self.naming(Digest::of(words), Via::Invocation, NEWEST, MATCHES)?);
            matches.extend(self.decisions(words)?);
            for name in spellings(words) {
                matches.extend(self.naming(Digest::of(name), Via::Name, NEWEST, MATCHES)?);
            }
        }
        let short = ShortHash::parse(words).filter(|_| matches.is_empty());
        let completions = short.map(|short| self.completions(&short)).transpose()?.unwrap_or_default();
        Ok(Found { key: self.snapshot.key().to_string(), matches, completions })
    }

    /// The hashes that start so, among those by which the caller would find an entry.
    fn completions(&self, short: &ShortHash) -> Result<Vec<Digest>> {
        let (db, size) = (self.snapshot.db, self.snapshot.checkpoint.size);
        let mut hashes = BTreeSet::from_iter(db.targets_within(short.range(), MATCHES)?);
        hashes.extend(self.snapshot.domains().flat_map(|versions| versions.all()).map(|version| version.digest));
        let newest = size.saturating_sub(SCANNED)..size;
        for (index, leaf) in newest.clone().zip(db.leaves(newest)?) {
            let world = World::derived(index as i64, leaf.record, leaf.entry).reference;
            hashes.extend([leaf.record, leaf.entry, world].into_iter().filter(|hash| short.matches(*hash)));
        }
        let mut found = Vec::new();
        for hash in hashes.into_iter().filter(|hash| short.matches(*hash)) {
            if !self.search(&hash.to_string())?.matches.is_empty() {
                found.push(hash);
            }
        }
        Ok(found)
    }

    /// The confirmations of any of `refs`, from entry `from`, that the caller may read.
    pub fn confirmations(&self, refs: &[Digest], from: u64) -> Result<Items<SealedCheck>> {
        let (db, mut entries, mut items) = (self.snapshot.db, BTreeSet::new(), Vec::new());
        for target in refs {
            entries.extend(
                db.references(*target, Via::Confirmation, NEWEST, usize::MAX)?.into_iter().map(|(entry, _)| entry),
            );
        }
        for entry in entries.range(from..) {
            let Some(check) = self.check(&db.entry(*entry)?)? else { continue };
            if items.len() == FINDINGS {
                return Ok(Items { items, next: Some(entry.to_string()) });
            }
            items.push(check);
        }
        Ok(Items { items, next: None })
    }
}
